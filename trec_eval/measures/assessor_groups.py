# SPDX-License-Identifier: MIT
"""Judgment groups: each is one assessor's own qrels for a topic, and a measure is the mean over them."""

from __future__ import annotations

from . import binary
from .judgments import Judgments
from .labelled_judgments import LabelledJudgments
from .ranking import Ranking
from .scorer import summarize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..formats.rankings.retrieved import Retrieved
    from .judgments import Prepared
    from .ranking import View


class Groups(LabelledJudgments):
    kind = "groups"
    shapes = ("topic group document grade",)


def _prepared(judgments: Groups, topic: str) -> list[Prepared]:
    groups = Judgments({group: grades for (group,), grades in judgments.labelled[topic].items()})
    return list(map(groups.prepare, sorted(groups.qrels)))


def view(judgments: Groups, topic: str, retrieved: Retrieved, seen: View) -> list[Ranking]:
    rankings = []
    for grades, _, pool in judgments.keep(_prepared, topic):
        kept = seen.narrow(retrieved, grades)
        rankings.append(Ranking(len(kept.scores), kept.ranks_of(grades), pool, seen.level))
    return rankings


def average_precision(rankings: list[Ranking], _: None) -> float:
    return summarize("mean", [binary.average_precision(ranking, None) for ranking in rankings])


def precision(rankings: list[Ranking], cutoff: int) -> float:
    return summarize("mean", [binary.precision(ranking, cutoff) for ranking in rankings])


def precision_at_multiple(rankings: list[Ranking], multiple: float) -> float:
    return summarize("mean", [binary.precision_at_multiple(ranking, multiple) for ranking in rankings])
