# SPDX-License-Identifier: MIT
"""Made-up logs of a RAG system and of some changes to it, to try the gate on."""

from __future__ import annotations

import json
import os
from random import Random

from ._records import Record
from .formats.writing import write_text

_KINDS = ("billing", "setup", "errors")


class _Version(Record):
    """How one version of the system behaves."""

    questions: int = 400
    quality: float = 0.0  # Added to the judge's scores.
    slow_share: float = 0.0  # The requests that take seconds longer.
    judge_failures: float = 0.0  # The share of answers for which the judge gives no faithfulness.
    cost: float = 1.0


_VERSIONS = {
    "main": _Version(judge_failures=0.01),
    "new_prompt": _Version(quality=0.04),
    "small_model": _Version(quality=-0.08, cost=0.4),
    "slow_tail": _Version(quality=0.02, slow_share=0.12),
    "judge_failures": _Version(quality=0.02, judge_failures=0.1),
    "more_questions": _Version(quality=0.02, questions=450),
    "refactor": _Version(),
}


def write_logs(folder: str) -> None:
    """Saves a JSON Lines file for each version in a folder that exists."""
    for seed, (name, version) in enumerate(_VERSIONS.items()):
        questions, noise = Random(100), Random(seed)  # Every version meets the same questions.
        rows = (_row(number, version, questions, noise) for number in range(1, version.questions + 1))
        write_text(os.path.join(folder, f"{name}.jsonl"), "".join(f"{json.dumps(row)}\n" for row in rows))


def _row(number: int, version: _Version, questions: Random, noise: Random) -> dict[str, object]:
    kind, ease, length = questions.choice(_KINDS), questions.uniform(0.55, 1.0), questions.lognormvariate(0, 0.3)

    def judged(level: float) -> float:
        return round(min(max(level + version.quality + noise.gauss(0, 0.06), 0.0), 1.0), 2)

    faithfulness, correctness = judged(ease), judged(ease - 0.1)
    delay = noise.uniform(1000, 3000) if noise.random() < version.slow_share else 0
    return {
        "id": f"q{number}",
        "kind": kind,
        "faithfulness": None if noise.random() < version.judge_failures else faithfulness,
        "correctness": correctness,
        "latency_ms": round(1100 * length * noise.lognormvariate(0, 0.08) + delay),
        "cost_usd": round(0.0025 * version.cost * length * noise.uniform(0.95, 1.05), 6),
    }
