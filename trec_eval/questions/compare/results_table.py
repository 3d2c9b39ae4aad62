# SPDX-License-Identifier: MIT
"""A corrected family of comparisons, and its two special cases."""

from __future__ import annotations

from functools import cached_property

from ..._checks import probability
from ..._records import ReadOnlyDict, Record
from ...engine.comparison import largest_loss
from ...errors import InputError, UnknownName, listed, quoted
from ...measures.spelling import look_up
from ...scoring.choice import one_among
from ...scoring.naming import unused
from ..result import ReportResult as Result
from .rule import compare
from .two_systems import ComparisonResult, NewCollections
from .words import ComparisonsReport, MatrixReport

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from ..argument_types import Measure
    from .rule import Comparisons, Findings

    Square = Mapping[str, Mapping[str, float]]


class Across(Record):
    """How a difference varies between collections or slices. A statistic that is undefined is None.

    `heterogeneity_pvalue` is Welch's test that the true difference is the same in all, and `i_squared` the share of
    its variation that is beyond chance. `tau_squared` is the variance of the true differences. `new_collections` is
    None for slices.
    """

    heterogeneity_pvalue: float | None
    i_squared: float | None
    tau_squared: float | None
    new_collections: NewCollections | None


class ResultsTable(Result):
    """Which systems differ, once all the comparisons are allowed for? It comes from `Scores.compare`.

    Iterating gives rows, as in `to_dict`. `table[a, b, measure]` is the `ComparisonResult` of a - b overall, and
    `table[a, b, measure, group]` that within a collection or slice. Unknown names raise `InputError`.

    `systems` are the `baselines` (none for all pairs) and then the `candidates`. `groups` are the collections, or the
    slices that could be tested. `family_size` counts the overall comparisons that were corrected together. `seed`
    gives this result again; it is None where nothing is drawn.

    >>> from trec_eval import demo_scores
    >>> table = demo_scores(["map"]).compare("baseline")
    >>> [(row["candidate"], row["significant"]) for row in table]
    [('tweaked', False), ('reranked', True), ('pruned', True)]
    >>> table["reranked", "baseline", "map"].wins
    46
    """

    systems: tuple[str, ...]
    baselines: tuple[str, ...]
    candidates: tuple[str, ...]
    measures: tuple[str, ...]
    groups: tuple[str, ...]
    family_size: int
    seed: int | None
    _result: Comparisons
    _view: ComparisonsReport

    def __init__(self, result: Comparisons, view: type[ComparisonsReport] = ComparisonsReport) -> None:
        report, systems, count = view(result=result), tuple(result.systems), result.baselines or 0
        super().__init__(report)
        vars(self).update(
            systems=systems,
            baselines=systems[:count],
            candidates=systems[count:],
            measures=tuple(each.measure.label for each in result.findings),
            groups=tuple(result.groups),
            family_size=result.findings[0].overall.family_size,
            seed=result.procedure.seed if result.procedure.resamples else None,
            _result=result,
            _view=report,
        )

    @property
    def worst(self) -> tuple[str, str, str] | None:
        """Where to look first: the (candidate, baseline, measure) with the worst mean, among those that lost a topic.

        None if there is no such comparison, and for all pairs.
        """
        result = self._result
        tested = ((each.overall, *pair) for each in result.findings for pair in each.pairs())
        return largest_loss(result.comparison(*each) for each in tested) if result.baselines else None

    def __len__(self) -> int:
        return sum(1 for _ in self._view.entries())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(ReadOnlyDict, self.to_dict())

    def __getitem__(self, key: tuple[Any, ...]) -> ComparisonResult:
        if not isinstance(key, tuple) or len(key) not in (3, 4):
            raise InputError(f"index a table as table[a, b, measure], and perhaps a group; got {quoted(key)}")
        findings, group = self._findings(key[2]), key[3] if len(key) > 3 else None
        if group is not None and str(group) not in findings.groups:
            raise UnknownName(f"no collection or slice {quoted(group)}; available: {listed(findings.groups) or 'none'}")
        outcomes = findings.overall if group is None else findings.groups[str(group)]
        return ComparisonResult(self._result.comparison(outcomes, self._position(key[0]), self._position(key[1])))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {system: at for at, system in enumerate(self._result.systems)}

    def _position(self, system: object) -> int:
        if str(system) not in self._positions:
            raise UnknownName(f"no system {quoted(system)}; available: {listed(self._positions)}")
        return self._positions[str(system)]

    def _findings(self, measure: Measure | None) -> Findings:
        measures = [each.measure for each in self._result.findings]
        wanted = one_among(None, measures) if measure is None else look_up(measure, measures)
        return next(each for each in self._result.findings if each.measure.identity == wanted.identity)

    def to_dict(self) -> list[dict[str, Any]]:
        """A row for each test, the overall ones first. `diff` is candidate - baseline, and `group` is None overall.

        The keys are candidate, baseline, measure, group, baseline_score, candidate_score, diff, statistic, p_raw,
        p_adj and significant.
        """
        compared = self._result.comparison
        return [self._view.row(compared(outcomes, a, b), each) for _, outcomes, a, b, each in self._view.entries()]

    def to_dataframe(self, backend: str | None = None) -> Any:
        """The rows of `to_dict` as a "pandas" or "polars" frame; by default, the first of these that is installed."""
        from ...render.data import data_frame

        rows = self.to_dict()
        return data_frame({name: [row[name] for row in rows] for name in rows[0]}, backend)

    def across(self, a: str, b: str, measure: Measure | None = None) -> Across:
        """Does a - b vary between the collections or slices, and would it hold on new collections?

        Raises `InputError` if the scores have neither.

        >>> from trec_eval import demo_scores
        >>> table = demo_scores(["map"], collections=True).compare("baseline")
        >>> table.across("reranked", "baseline").new_collections.wins
        6
        """
        findings, pair = self._findings(measure), (self._position(a), self._position(b))
        if not findings.groups:
            raise InputError("these scores have no collections or slices; see Scores.join and with_topics")
        spread, _ = findings.heterogeneity(*pair)
        unseen = NewCollections(self._result.comparison(findings.unseen, *pair)) if findings.unseen else None
        return Across(
            heterogeneity_pvalue=spread.pvalue if spread else None,
            i_squared=spread.i_squared if spread else None,
            tau_squared=spread.tau_squared if spread else None,
            new_collections=unseen,
        )

    def ranks(self, measure: Measure | None = None) -> dict[str, tuple[int, int]]:
        """{system: (best, worst)}: the ranks that each may truly have, for all systems at once.

        Raises `InputError` unless all pairs were compared, under a correction for the chance of any false finding.

        >>> from trec_eval import demo_scores
        >>> demo_scores(["map"]).compare().ranks()
        {'reranked': (1, 1), 'baseline': (2, 3), 'tweaked': (2, 3), 'pruned': (4, 4)}
        """
        self._result.require_ranks()
        return {
            self._result.systems[each.system]: (each.best, each.worst) for each in self._findings(measure).standings
        }

    def leaderboard(self, measure: Measure | None = None) -> Result:
        """A row for each system, with its rank, mean, interval and `ranks`, on one measure or by default on all.

        Raises `InputError` unless all pairs were compared.

        >>> from trec_eval import demo_scores
        >>> [row["system"] for row in demo_scores(["map"]).compare().leaderboard().to_dict()]
        ['reranked', 'baseline', 'tweaked', 'pruned']
        """
        from .leaderboard import LeaderboardReport

        if self._result.baselines is not None:
            raise InputError("a leaderboard needs all pairs; compare without a baseline")
        findings = self._result.findings if measure is None else [self._findings(measure)]
        return Result(LeaderboardReport(result=self._result, findings=findings))


class MultiComparisonTable(ResultsTable):
    """A `ResultsTable` with one baseline, from `compare_against_baseline`. Index it as `table[candidate, measure]`.

    >>> from trec_eval import demo_scores
    >>> table = demo_scores().table("map").compare_against_baseline("baseline")
    >>> table.baseline, table["pruned", "map"].significant()
    ('baseline', True)
    """

    @property
    def baseline(self) -> str:
        """Its name."""
        return self._result.systems[0]

    def __getitem__(self, key: tuple[Any, ...]) -> ComparisonResult:
        if not isinstance(key, tuple) or len(key) < 2:
            raise InputError(f"index a table as table[candidate, measure], or use to_dict(); got {quoted(key)}")
        if len(key) == 2 and str(key[0]) not in self.candidates:
            raise UnknownName(f"no candidate {quoted(key[0])}; available: {listed(self.candidates)}")
        return super().__getitem__((key[0], self.baseline, key[1]) if len(key) == 2 else key)

    def to_dict(self) -> list[dict[str, Any]]:
        """As `ResultsTable.to_dict`, without `baseline`, and without `group` unless there are groups."""
        dropped = ("baseline",) if self.groups else ("baseline", "group")
        return [{name: value for name, value in row.items() if name not in dropped} for row in super().to_dict()]


class AllPairsMatrix(ResultsTable):
    """A `ResultsTable` of all pairs on one measure, from `compare_all`. `matrix[a, b]` is the `ComparisonResult`.

    >>> from trec_eval import demo_scores
    >>> matrix = demo_scores().table("map").compare_all()
    >>> matrix.pvalues_adjusted["reranked"]["pruned"] < 0.05, matrix.ranks()["reranked"]
    (True, (1, 1))
    """

    def __init__(self, result: Comparisons) -> None:
        super().__init__(result, MatrixReport)

    @property
    def measure(self) -> str:
        """As it was spelled."""
        return self.measures[0]

    @cached_property
    def means(self) -> Mapping[str, float]:
        """By system."""
        sample = self._result.findings[0].overall.sample
        return ReadOnlyDict((sample.systems[at], mean) for at, mean in sample.means.items())

    def _nested(self, square: Sequence[float]) -> Square:
        names, present = self.systems, self._result.findings[0].overall.sample.present
        columns = ((a, square[a :: len(names)]) for a in present)
        return ReadOnlyDict((names[a], ReadOnlyDict((names[b], column[b]) for b in present)) for a, column in columns)

    @cached_property
    def pvalues_raw(self) -> Square:
        """Indexed [a][b]."""
        return self._nested(self._result.findings[0].overall.raw)

    @cached_property
    def pvalues_adjusted(self) -> Square:
        """Indexed [a][b]."""
        return self._nested(self._result.findings[0].overall.adjusted)

    @cached_property
    def mean_diffs(self) -> Square:
        """a - b, indexed [a][b]."""
        return self._nested(self._result.findings[0].overall.differences)

    def __getitem__(self, key: tuple[Any, ...]) -> ComparisonResult:
        if not isinstance(key, tuple) or len(key) < 2:
            raise InputError(f"index a matrix as matrix[a, b]; got {quoted(key)}")
        return super().__getitem__((*key, None) if len(key) == 2 else key)

    def confidence_interval(self, a: str, b: str, level: float = 0.95) -> tuple[float, float]:
        """For a - b. With correction="tukey" the intervals hold for all pairs at once; otherwise each alone."""
        outcomes = self._result.findings[0].overall
        return self._result.interval(outcomes, self._position(a), self._position(b), probability("level", level))

    def summary_table(self) -> str:
        """The text that `print` shows."""
        return str(self)

    def to_dict(self) -> list[dict[str, Any]]:
        """A row for each pair, the better system first."""
        return self._view.rows()

    def to_dataframe(self, backend: str | None = None) -> Any:
        """The square of adjusted p-values, as a "pandas" or "polars" frame."""
        from ...render.data import data_frame

        square = self.pvalues_adjusted
        label = unused("system", square)
        columns: dict[str, list[Any]] = {name: list(row.values()) for name, row in square.items()}
        return data_frame({label: list(square), **columns}, backend, index=label)


def compare_systems(panel: Any, baselines: Any, procedure: Any, missing: str, executor: Any) -> ResultsTable:
    """Tests every other system against each of the baselines, or all pairs if those are None."""
    return ResultsTable(compare(panel, baselines, procedure, missing, executor))


def seen_as(kind: Any, table: ResultsTable) -> Any:
    """Gives the same findings as one of the two special cases."""
    return kind(table._result)
