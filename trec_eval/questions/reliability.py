# SPDX-License-Identifier: MIT
"""The tables of a generalizability study, and whether there are enough topics."""

from __future__ import annotations

from math import fsum

from ..errors import counted
from ..numerics.models.facets import ASSESSORS, CROSSED, NESTED
from ..render.document import Cell, Document, Table, count, decimal, number, percent
from ..render.report import Report, Style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from ..numerics.models.reliability import Components, Reliability, TopicsNeeded

_TARGETS = (0.9, 0.95)
_ENOUGH = 0.95  # The default target of `topics_needed`.


def _estimates(found: Reliability | TopicsNeeded, show: Callable[[Any], Cell], with_intervals: bool) -> list[Cell]:
    cells = []
    for value, ends in ((found.relative, found.relative_interval), (found.absolute, found.absolute_interval)):
        cells.append(show(value))
        if with_intervals:
            cells.append(Cell(text=f"[{show(ends[0]).text}, {show(ends[1]).text}]" if ends else "n/a"))
    return cells


class ReliabilityReport(Report):
    study: Components
    level: float

    @property
    def _predicts(self) -> bool:
        """Says whether reliability is reported. Over collections it is a prediction about new ones."""
        return self.study.scarce_facet != "collection"

    def _studies(self) -> tuple[list[Reliability], list[TopicsNeeded]]:
        study = self.study
        if not self._predicts:
            return [], []
        sizes = [None if n == study.topics else n for n in sorted({study.topics, 25, 50, 100, 200})]
        return (
            [study.reliability(self.level, n) for n in sizes],
            [study.topics_needed(self.level, target) for target in _TARGETS],
        )

    def _verdict(self) -> list[str]:
        study = self.study
        now, needed = study.reliability(self.level), study.topics_needed(self.level, _ENOUGH).relative
        goal = f"order these systems with reliability {_ENOUGH}"
        low, high = now.relative_interval or (0.0, 1.0)
        if low >= _ENOUGH:
            answer = f"There are enough topics to {goal}."
        elif now.relative >= _ENOUGH:
            doubt = f"its {percent(self.level)} interval reaches down to {decimal(low)}"
            if not now.relative_interval:
                doubt = "the estimate has no interval"
            answer = f"There may be enough topics to {goal}, but {doubt}."
        elif needed is not None:
            few = "probably too few" if high >= _ENOUGH else "too few"
            spread = ", spread evenly over the collections" if "collection" in study.sizes else ""
            answer = f"There are {few} topics to {goal}: that would take about {needed:,}{spread}."
        else:
            cause = "they are too alike"
            if study.design != CROSSED and study.variance["system"]:
                cause = f"that needs more {list(study.sizes)[-1]}s"
            answer = f"By these estimates, no number of topics would {goal}: {cause}."
        return [
            answer,
            f"With these {study.topics:,} topics, the order of the systems has reliability {decimal(now.relative)} "
            f"and their scores {decimal(now.absolute)}.",
        ]

    def document(self, style: Style) -> Document:
        rows = []
        for row in self.rows():
            variance, share = Cell(text=f"{row['raw_variance']:.6f}"), Cell(text=f"{row['share']:.1%}")
            rows.append([row["source"], count(row["df"]), number(row["mean_square"]), variance, share])
        components = Table(
            title="Variance components",
            header=["source", "df", "MS", "variance", "share"],
            rows=rows,
            caption=f"Design: {self.study.design}. A negative estimate counts as 0 from here on.",
        )
        if not self._predicts:
            return Document(title="Generalizability", tables=[components])
        return Document(title="Generalizability", tables=[components, *self._predictions()], verdict=self._verdict())

    def _predictions(self) -> list[Table]:
        studies, needs = self._studies()
        heading = [f"{percent(self.level)} CI"]
        bounded = any(each.relative_interval for each in studies)
        beside = heading if bounded else []
        reliability = Table(
            title="Reliability",
            header=["topics", "E rho^2", *beside, "Phi", *beside],
            rows=[[count(each.topics), *_estimates(each, number, bounded)] for each in studies],
            caption="E rho^2 is the reliability of the order of the systems, and Phi that of their scores.",
        )
        bounded = any(each.relative_interval for each in needs)
        beside = heading if bounded else []
        needed = Table(
            title="Topics needed",
            header=["target", "for E rho^2", *beside, "for Phi", *beside],
            rows=[[Cell(text=f"{each.target:.2f}"), *_estimates(each, count, bounded)] for each in needs],
        )
        return [reliability, needed]

    def rows(self) -> list[dict[str, Any]]:
        raw, kept = self.study.raw_variance, self.study.variance
        total = fsum(kept.values()) or 1.0
        return [
            {
                "source": name,
                "df": source.df,
                "mean_square": source.mean_square,
                "raw_variance": raw[name],
                "variance": kept[name],
                "share": kept[name] / total,
            }
            for name, source in self.study.sources.items()
        ]

    def method(self) -> str:
        study = self.study
        text = (
            f"Variance components ({study.design}; {study.sizes['system']:,} systems, {study.topics:,} topics) were "
            f"estimated from {'unweighted ' if study.effective_topics != study.topics else ''}mean squares"
        )
        if self._predicts:
            text += ", and reliability by generalizability theory"
        if study.relative_ratio:
            text += f", with {percent(self.level)} jackknife intervals"
        return text

    def _why_no_interval(self) -> list[str]:
        study = self.study
        if study.design == ASSESSORS:
            return ["Reliability has no intervals with assessors: the usual ones miss too often on real scores."]
        if self._predicts and not study.relative_ratio:
            unit = "collection" if study.design == NESTED else "topic"
            return [f"Reliability has no intervals: the systems must still vary when any system or {unit} is left out."]
        if self._predicts and study.design == NESTED:
            return ["Reliability has an interval only for collections of the observed size."]
        return []

    def notes(self) -> Sequence[str]:
        study, notes = self.study, self._why_no_interval()
        if self._predicts and study.effective_topics != study.topics:
            notes.append(
                f"The collections differ in size and each counts once, so their {study.topics:,} topics are worth "
                f"{counted(round(study.effective_topics), 'topic')} spread evenly. All other topic counts assume an "
                "even spread."
            )
        return notes

    def settings(self) -> dict[str, Any]:
        return {"design": self.study.design}

    def extras(self) -> dict[str, Any]:
        studies, needs = self._studies()
        return {
            "f_test": self.study.f_test.as_dict(),
            "reliability": [each.as_dict() for each in studies],
            "topics_needed": [each.as_dict() for each in needs],
        }
