# SPDX-License-Identifier: MIT
"""Judgments whose lines have labels: a subtopic, a stratum or a group. The measures over groups are here too."""

from __future__ import annotations

from itertools import compress

from ..formats.rankings.labelled_qrels import LabelledQrels, read_labelled
from . import binary
from .judgments import Judgments
from .ranking import Ranking
from .spelling import summarize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from ..formats.options import ReadingOptions
    from ..formats.rankings.retrieved import Retrieved
    from .judgments import Prepared
    from .ranking import View


class LabelledJudgments(Judgments):
    """`labelled` is {topic: {labels: {document: grade}}}."""

    shapes: tuple[str, ...]  # The columns that a file without a header may have.

    def __init__(self, source: LabelledQrels) -> None:
        self.source, self.labelled = source, source.topics
        super().__init__({topic: _highest_grades(list(parts.values())) for topic, parts in self.labelled.items()})

    @classmethod
    def read(cls, data: object, qrels_format: str | None, need: str, options: ReadingOptions) -> LabelledJudgments:
        """Reads this kind of judgments. `need` says who wants them, for an error."""
        shapes = cls.shapes_for(qrels_format)
        return cls(read_labelled(data, shapes, need=need, may_be_ordinary=qrels_format is not None, options=options))

    @classmethod
    def shapes_for(cls, qrels_format: str | None) -> tuple[str, ...]:
        return cls.shapes

    def named_grades(self) -> Iterator[tuple[Any, Mapping[str, float]]]:
        for topic, parts in sorted(self.labelled.items()):
            for labels in sorted(parts):
                yield [self.kind, topic, labels], parts[labels]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.source,)


def _highest_grades(parts: list[dict[str, float]]) -> dict[str, float]:
    highest: dict[str, float] = {}
    for grades in parts:
        highest.update(grades)
    has_negatives = min(highest.values(), default=0) < 0  # Otherwise a grade of 0 can raise none.
    for grades in parts[:-1]:
        for document in grades if has_negatives else compress(grades, grades.values()):
            highest[document] = max(highest[document], grades[document])
    return highest


class Groups(LabelledJudgments):
    """Holds the qrels of each assessor for a topic. A measure is the mean over these groups."""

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
