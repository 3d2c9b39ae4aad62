# SPDX-License-Identifier: MIT
"""Candidates against one baseline, as one corrected family."""

from __future__ import annotations

from .._records import ReadOnlyDict, Record
from ..errors import InputError, UnknownName, listed, quoted
from ..measures.spelling import Measure, look_up
from ..render.document import MARKERS
from ..render.presentable import Presentable
from .comparison import ComparisonResult, compared
from .pairing import pair_systems
from .procedure import Procedure, run_family

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..render.document import Document, Table
    from ..render.plots import Plot
    from .score_table import ScoreTable


class Corrected(Record):
    comparison: ComparisonResult
    adjusted: float
    direction: int


class MultiComparisonTable(Presentable, Record):
    """Iterates over rows, as dicts. `table[candidate, measure]` is the `ComparisonResult`."""

    baseline: str
    candidates: tuple[str, ...]
    _measures: Sequence[Measure]
    _entries: Sequence[Corrected]  # Measure by measure.
    _procedure: Procedure

    @property
    def measures(self) -> tuple[str, ...]:
        return tuple(measure.label for measure in self._measures)

    @property
    def family_size(self) -> int:
        return len(self if self._procedure.family == "all" else self.candidates)

    @property
    def seed(self) -> int | None:
        return self._entries[0].comparison.seed

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(ReadOnlyDict, self.to_dict())

    def __getitem__(self, key: tuple[str, str]) -> ComparisonResult:
        if not isinstance(key, tuple) or len(key) != 2:
            raise InputError(f"index a table as table[candidate, measure], or use to_dict(); got {quoted(key)}")
        candidate, measure = key
        if candidate not in self.candidates:
            raise UnknownName(f"no candidate {quoted(candidate)}; available: {listed(self.candidates)}")
        start = self._measures.index(look_up(measure, self._measures)) * len(self.candidates)
        return self._entries[start + self.candidates.index(candidate)].comparison

    def to_dict(self) -> list[dict[str, Any]]:
        """A list of rows. Differences are candidate - baseline."""
        return [
            {
                "candidate": entry.comparison.name_a,
                "measure": entry.comparison.measure,
                "baseline_score": entry.comparison.mean_b,
                "candidate_score": entry.comparison.mean_a,
                "diff": entry.comparison.mean_diff,
                "statistic": entry.comparison.statistic,
                "p_raw": entry.comparison.pvalue,
                "p_adj": entry.adjusted,
                "significant": bool(entry.direction),
            }
            for entry in self._entries
        ]

    @property
    def _level(self) -> float:
        return 1 - self._procedure.alpha

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {**row, "marker": MARKERS[entry.direction], **entry.comparison._details(self._level)}
            for row, entry in zip(self.to_dict(), self._entries)
        ]

    def _settings(self) -> dict[str, Any]:
        return {"baseline": self.baseline, **self._procedure.settings(self.family_size), "ci_level": self._level}

    def _conditions(self) -> list[str]:
        counts = sorted({entry.comparison.n for entry in self._entries})
        topics = f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")
        notes = dict.fromkeys(note for entry in self._entries for note in entry.comparison._notes)
        return [self._procedure.describe(self.family_size), f"{topics} topics", *notes]

    def _method(self) -> str:
        conditions = "; ".join(self._conditions())
        return f"Each system was compared with {self.baseline} on {', '.join(self.measures)} ({conditions})"

    def _document(self) -> Document:
        from .baseline_view import document

        return document(self)

    def _plots(self) -> list[Plot]:
        from .comparison_view import MOST_TOPIC_PLOTS, interval_plot, topic_plot

        marks = [(entry.comparison, entry.direction) for entry in self._entries]
        return [
            interval_plot(self.baseline, marks, self._level),
            *(topic_plot(each) for each, _ in marks[:MOST_TOPIC_PLOTS]),
        ]

    def _appendix(self) -> list[Table]:
        from .comparison_view import worst_topics

        return worst_topics([entry.comparison for entry in self._entries], 3 if len(self) <= 12 else 1)


def compare_against_baseline(
    tables: Sequence[ScoreTable],
    baseline: str,
    procedure: Procedure,
    missing: str = "error",
    executor: Executor | None = None,
) -> MultiComparisonTable:
    names = list(dict.fromkeys([baseline, *(name for table in tables for name in table)]))
    panels = [pair_systems(table, names, missing) for table in tables]
    size = len(names)
    if size < 2:
        raise InputError(f"there is no candidate to compare with {quoted(baseline)}")
    outcomes = run_family(
        procedure.test,
        [column for panel in panels for column in panel.columns],
        [[(start + candidate, start)] for start in range(0, size * len(panels), size) for candidate in range(1, size)],
        lambda a, _: f"{quoted(names[a % size])} on {panels[a // size].measure.label}",
        executor,
    )
    raw = [outcome[2] for outcome in outcomes]
    step = len(raw) if procedure.family == "all" else size - 1
    adjusted = [value for start in range(0, len(raw), step) for value in procedure.adjust(raw[start : start + step])]
    places = [(panel, candidate) for panel in panels for candidate in range(1, size)]
    entries = [
        Corrected(
            comparison=compared(panel, names, candidate, 0, procedure.test, outcome[2]),
            adjusted=pvalue,
            direction=procedure.direction(outcome[0], pvalue),
        )
        for (panel, candidate), outcome, pvalue in zip(places, outcomes, adjusted)
    ]
    return MultiComparisonTable(
        baseline=baseline,
        candidates=tuple(names[1:]),
        _measures=[panel.measure for panel in panels],
        _entries=entries,
        _procedure=procedure,
    )
