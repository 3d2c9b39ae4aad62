# SPDX-License-Identifier: MIT
"""A small synthetic collection, so that the main job can run with no files at hand."""

from __future__ import annotations

import os
from random import Random

from ._notes import note
from .errors import InputError
from .evaluator import Evaluator
from .scores import Scores

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .questions.argument_types import Measures

_POOL, _DEPTH = 60, 30
# How strongly each made-up system's scores follow the grades.
_SKILL = {"baseline": 0.5, "tweaked": 0.53, "reranked": 0.8, "pruned": 0.3}
# A made-up sweep: the skill of each ranker, and the little that each value of k adds to it.
_RANKERS = {"bm25": 0.4, "dense": 0.53, "hybrid": 0.58}
_VALUES_OF_K = {10: -0.02, 20: 0.0, 50: 0.01, 100: 0.0}
# Made-up collections: their topics, how much of the difference in skill shows on each, and a seed.
_COLLECTIONS = {
    "web": (50, 1.0, 7),
    "news": (30, 0.5, 8),
    "legal": (25, 0.9, 9),
    "code": (40, 0.2, 10),
    "forum": (80, 1.3, 11),
    "qa": (60, 0.7, 12),
}


def demo_scores(measures: Measures | None = None, relevance_level: int = 1, *, collections: bool = False) -> Scores:
    """Scores of four made-up runs, to try things on: by default map and ndcg@10 on 50 synthetic topics.

    With `collections`, there are six collections of different sizes.

    >>> demo_scores().systems
    ('baseline', 'tweaked', 'reranked', 'pruned')
    """

    def scored(*settings: Any) -> Scores:
        qrels, runs = collection(*settings)
        return Evaluator(qrels, ["map", "ndcg@10"] if measures is None else measures, relevance_level).scores(runs)

    if collections:
        scores = Scores.join({name: scored(*settings) for name, settings in _COLLECTIONS.items()})
    else:
        scores = scored()
    panel = scores.panel
    parts = [part.replace(conditions=[*part.conditions, note("synthetic")]) for part in panel.parts]
    return Scores(panel.replace(parts=parts))


def write_demo(folder: str, *, collections: bool = False) -> None:
    """Save the qrels and runs of `demo_scores` as TREC files: with `collections`, in a folder for each.

    Without `collections`, folders inside it hold the other samples that the manual uses. Raises `InputError` if the
    `folder` exists.
    """
    from .demo_logs import write_logs

    _make(folder)
    if collections:
        for name, settings in _COLLECTIONS.items():
            _make(os.path.join(folder, name))
            _write(os.path.join(folder, name), *collection(*settings))
    else:
        _write(folder, *collection())
        _write_sweep(os.path.join(folder, "sweep"))
        _make(os.path.join(folder, "logs"))
        write_logs(os.path.join(folder, "logs"))


def _write_sweep(folder: str) -> None:
    _make(folder)
    settings = {f"{ranker}_{k}": skill + gain for ranker, skill in _RANKERS.items() for k, gain in _VALUES_OF_K.items()}
    _write_runs(folder, collection(settings=settings)[1])


def _make(folder: str) -> None:
    try:
        os.mkdir(folder)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", folder) from None


def _write(folder: str, qrels: dict[str, dict[str, int]], runs: dict[str, dict[str, dict[str, float]]]) -> None:
    from .formats.writing import write_text

    lines = (f"{topic} 0 {each} {grade}\n" for topic, grades in qrels.items() for each, grade in grades.items())
    write_text(os.path.join(folder, "qrels.txt"), "".join(lines))
    _write_runs(folder, runs)


def _write_runs(folder: str, runs: dict[str, dict[str, dict[str, float]]]) -> None:
    from .formats.writing import write_text

    for name, run in runs.items():
        ranked = ((topic, rank, *pair) for topic, scores in run.items() for rank, pair in enumerate(scores.items(), 1))
        lines = (f"{topic} Q0 {document} {rank} {score} {name}\n" for topic, rank, document, score in ranked)
        write_text(os.path.join(folder, f"{name}.run"), "".join(lines))


def collection(
    topics: int = 50, contrast: float = 1.0, seed: int = 7, settings: dict[str, float] | None = None
) -> tuple[dict[str, dict[str, int]], dict[str, dict[str, dict[str, float]]]]:
    """Makes up one collection: its qrels, and its runs by name.

    With `settings`, which is {name: skill}, the runs are theirs. The qrels stay the same.
    """
    random, for_settings = Random(seed), Random(seed + 2)
    qrels: dict[str, dict[str, int]] = {}
    runs: dict[str, dict[str, dict[str, float]]] = {name: {} for name in [*_SKILL, *(settings or ())]}
    for number in range(1, topics + 1):
        topic, ease = f"q{number}", random.uniform(0.3, 1.7)
        qrels[topic] = grades = {f"d{at}": random.choices((0, 1, 2, 3), (80, 10, 6, 4))[0] for at in range(_POOL)}
        shared_noise = {document: random.gauss(0, 0.8) for document in grades}
        for name, full_skill in _SKILL.items():
            skill = contrast * full_skill + (1 - contrast) * _SKILL["baseline"]
            runs[name][topic] = _ranking(grades, skill * ease, shared_noise, random)
        for name, skill in (settings or {}).items():
            runs[name][topic] = _ranking(grades, skill * ease, shared_noise, for_settings)
    return qrels, {name: runs[name] for name in settings or _SKILL}


def _ranking(grades: dict[str, int], skill: float, shared_noise: dict[str, float], random: Random) -> dict[str, float]:
    scores = {each: skill * grade + shared_noise[each] + random.gauss(0, 0.5) for each, grade in grades.items()}
    return dict(sorted(scores.items(), key=lambda item: -item[1])[:_DEPTH])
