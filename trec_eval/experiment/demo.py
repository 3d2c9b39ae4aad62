# SPDX-License-Identifier: MIT
"""A small synthetic collection, so that the main job can run with no files at hand."""

from __future__ import annotations

import os
from random import Random

from ..errors import InputError
from .evaluator import Evaluator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .score_table import ScoreTable

_TOPICS, _POOL, _DEPTH = 50, 60, 30
# How strongly each made-up system's scores follow the grades.
_SKILL = {"baseline": 0.5, "tweaked": 0.53, "reranked": 0.8, "pruned": 0.3}


def tables(measures: Sequence[str], relevance_level: int) -> list[ScoreTable]:
    qrels, runs = collection()
    evaluator = Evaluator(qrels, measures, relevance_level)
    scores = evaluator._tables(runs, evaluator._chosen(measures), None)
    return [table._with(_notes=[*table._notes, "synthetic data, generated for this demo"]) for table in scores]


def write_files(folder: str) -> None:
    """Save the collection as TREC files, in a new folder."""
    from ..formats.writing import write_text

    try:
        os.mkdir(folder)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", folder) from None
    qrels, runs = collection()
    lines = (f"{topic} 0 {each} {grade}\n" for topic, grades in qrels.items() for each, grade in grades.items())
    write_text(os.path.join(folder, "qrels.txt"), "".join(lines))
    for name, run in runs.items():
        ranked = ((topic, rank, *pair) for topic, scores in run.items() for rank, pair in enumerate(scores.items(), 1))
        lines = (f"{topic} Q0 {document} {rank} {score} {name}\n" for topic, rank, document, score in ranked)
        write_text(os.path.join(folder, f"{name}.run"), "".join(lines))


def collection() -> tuple[dict[str, dict[str, int]], dict[str, dict[str, dict[str, float]]]]:
    """Qrels, and runs by name."""
    random = Random(7)
    qrels: dict[str, dict[str, int]] = {}
    runs: dict[str, dict[str, dict[str, float]]] = {name: {} for name in _SKILL}
    for number in range(1, _TOPICS + 1):
        topic, ease = f"q{number}", random.uniform(0.3, 1.7)
        qrels[topic] = grades = {f"d{at}": random.choices((0, 1, 2, 3), (80, 10, 6, 4))[0] for at in range(_POOL)}
        shared_noise = {document: random.gauss(0, 0.8) for document in grades}
        for name, skill in _SKILL.items():
            scores = {
                each: skill * ease * grade + shared_noise[each] + random.gauss(0, 0.5) for each, grade in grades.items()
            }
            runs[name][topic] = dict(sorted(scores.items(), key=lambda item: -item[1])[:_DEPTH])
    return qrels, runs
