# SPDX-License-Identifier: MIT
"""Per-topic scores of several systems. Every comparison starts from one."""

from __future__ import annotations

from collections.abc import Mapping

from .._records import Frozen, ReadOnlyDict
from ..errors import InputError, UnknownName, listed, quoted
from ..formats.columns import find
from ..formats.memory import is_frame
from ..formats.topic_scores import by_topic, checked_scores, filled_cells, in_pairing_order
from ..formats.values import identifier
from ..measures.spelling import Measure, recognised
from ..numerics.differences import mean
from ..render.document import Cell, Document, Table, count, number
from ..render.presentable import Presentable
from .procedure import Procedure
from .provenance import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from .all_pairs import AllPairsMatrix
    from .audit import Audit
    from .baseline import MultiComparisonTable
    from .gate import GateResult
    from .result import EvalResult


class ScoreTable(Presentable, Frozen, Mapping[str, Mapping[str, float]]):
    """A read-only mapping, system to {topic: score}, for one measure. None is an empty cell.

    Comparisons stop at an empty cell, unless `missing` is "zero" or "skip" (leave out the topic).

    >>> table = ScoreTable({"old": {"q1": 0.2, "q2": 0.5}, "new": {"q1": 0.4, "q2": 0.6}})
    >>> table.compare_all()["new", "old"].wins
    2
    """

    topics: tuple[str, ...]
    _measure: Measure
    _columns: dict[str, Mapping[str, float]]
    _notes: Sequence[str] = ()  # How the scores were computed.
    _unanswered: Mapping[str, Sequence[str]] = ReadOnlyDict()

    def __init__(self, mapping: Mapping[Any, Any], measure: str | None = None) -> None:
        if measure is not None and not isinstance(measure, str):
            raise InputError(f"measure must be a name; got {quoted(measure)}")
        if not hasattr(mapping, "items") or not len(mapping):
            raise InputError(f"a ScoreTable needs {{system: {{topic: score}}}}; got {quoted(mapping)}")
        if is_frame(mapping) and find(list(mapping), "topic") is not None:
            raise InputError("each column of a frame is a system, so make the topic column its index (set_index)")
        columns: dict[str, Mapping[str, float]] = {}
        topics: set[str] = set()
        for key, column in mapping.items():
            name = identifier(key, "system name")
            if name in columns or not hasattr(column, "items"):
                raise InputError(
                    f"system {quoted(name)} must appear once and hold {{topic: score}}; found {quoted(column)}"
                )
            cells = by_topic(quoted(name), column)
            topics.update(cells)
            filled = filled_cells(column, cells)
            columns[name] = ReadOnlyDict(zip(filled, checked_scores(quoted(name), list(filled.values()), filled)))
        if not any(columns.values()):
            raise InputError("the table is empty: no system has a score")
        inherited = vars(mapping) if isinstance(mapping, ScoreTable) else {"_measure": recognised("score")}
        vars(self).update({"topics": tuple(in_pairing_order(topics)), **inherited}, _columns=columns)
        if measure:
            vars(self).update(_measure=recognised(measure))

    @staticmethod
    def read(path: Any, measure: str | None = None) -> ScoreTable:
        """Read one score file, or a list of them. `measure` defaults to the only one, or else map."""
        from .stored import StoredScores

        return StoredScores(
            list(path) if isinstance(path, (list, tuple)) else [path], [measure] if measure else []
        ).table()

    @property
    def measure(self) -> str:
        return self._measure.label

    def __getitem__(self, system: str) -> Mapping[str, float]:
        system = str(system)
        if system not in self._columns:
            raise UnknownName(f"no system {quoted(system)}; available: {listed(self)}")
        return self._columns[system]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def _with(self, **details: Any) -> ScoreTable:
        """For the package's own constructors, before anyone else has seen the table."""
        vars(self).update(details)
        return self

    def compare_against_baseline(
        self,
        name: str,
        test: str = "paired_t",
        correction: str = "holm",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = None,
        *,
        family: str = "all",
        alternative: str = "two-sided",
        missing: str = "error",
        executor: Executor | None = None,
    ) -> MultiComparisonTable:
        """Test every other system against the one named."""
        from .baseline import compare_against_baseline

        procedure = Procedure.checked(test, correction, alpha, num_resamples, seed, alternative, family)
        return compare_against_baseline([self], str(name), procedure, missing, executor)

    def compare_all(
        self,
        test: str = "paired_t",
        correction: str = "holm",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = None,
        *,
        missing: str = "error",
        executor: Executor | None = None,
    ) -> AllPairsMatrix:
        """Test every pair of systems. `correction` may also be "tukey" or "randomized_tukey"."""
        from .all_pairs import compare_all

        return compare_all(
            self, Procedure.checked(test, correction, alpha, num_resamples, seed, all_pairs=True), missing, executor
        )

    def gate(
        self,
        baseline: str,
        candidate: str,
        margin: float,
        test: str = "paired_t",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = 0,
        *,
        missing: str = "error",
    ) -> GateResult:
        """Is the candidate shown to be less than `margin` below the baseline?"""
        from .gate import gate

        return gate(
            [self],
            str(baseline),
            str(candidate),
            margin,
            Procedure.checked(test, "holm", alpha, num_resamples, seed),
            missing,
        )

    def audit(
        self,
        alpha: float = 0.05,
        trials: int | None = None,
        seed: int | None = None,
        *,
        missing: str = "error",
        executor: Executor | None = None,
    ) -> Audit:
        """How often each test would find a difference that is not there, on data shaped like these."""
        from .audit import audit

        return audit(self, alpha, trials, seed, missing, executor)

    def _settings(self) -> dict[str, Any]:
        return {"measure": self.measure}

    def _rows(self) -> list[dict[str, Any]]:
        return [{"name": name, "qid": topic, "value": score} for name in self for topic, score in self[name].items()]

    def _method(self) -> str:
        return "; ".join(
            [f"{len(self):,} systems were scored by {self.measure} on {len(self.topics):,} topics", *self._notes]
        )

    def _document(self) -> Document:
        rows: list[list[Cell | str]] = [
            [name, count(len(column)), number(mean(list(column.values())) if column else None)]
            for name, column in self.items()
        ]
        return Document(title="Scores", tables=[Table(header=["system", "topics", f"mean {self.measure}"], rows=rows)])


def tables_from_results(results: Mapping[str, EvalResult], measures: Sequence[Measure]) -> list[ScoreTable]:
    """One table a measure. Where missing topics are skipped, only those that no run answers are left out."""
    first = next(iter(results.values()))
    for name, result in results.items():
        first._provenance.require_same(result._provenance, name)
    options = first._provenance.options
    unanswered = {name: result.missing_topics for name, result in results.items()}
    skipped = set(first.missing_topics).intersection(*unanswered.values()) if options.skip_missing else set()
    tables = []
    for measure in measures:
        columns = {name: result._column(measure) for name, result in results.items()}
        for topic in skipped:
            for column in columns.values():
                del column[topic]
        details = {"_measure": measure.replace(function=None), "_notes": describe(options), "_unanswered": unanswered}
        tables.append(ScoreTable(columns)._with(**details))
    return tables
