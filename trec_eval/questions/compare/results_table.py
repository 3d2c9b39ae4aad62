# SPDX-License-Identifier: MIT
"""Gives a corrected family of comparisons as a result, with its two special cases."""

from __future__ import annotations

from functools import cached_property

from ..._checks import probability
from ..._records import ReadOnlyDict, Record
from ...engine.comparison import largest_loss
from ...errors import InputError, UnknownName, listed, quoted
from ...measures.spelling import look_up
from ...render.document import MARKERS, Style
from ...scoring.choice import one_among
from ...scoring.naming import unused
from ..result import Result
from ..wording import cautions, conditions_setting, procedure_settings
from . import leaderboard, words
from .exhibits import details, model_only
from .paper_table import how_tested, method
from .rule import Pair, compare
from .two_systems import ComparisonResult, NewCollections, comparison_result
from .verdict import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any, TypeVar

    from ...engine.comparison import Comparison
    from ...engine.family import Outcome, Outcomes, Procedure
    from ...engine.panel import Panel
    from ...render.document import Document, Table
    from ...render.plots import Plot
    from ..argument_types import Measure, Source
    from .rule import Comparisons, Findings

    Square = Mapping[str, Mapping[str, float]]
    SpecialCase = TypeVar("SpecialCase", "MultiComparisonTable", "AllPairsMatrix")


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
    _comparisons: Comparisons

    @property
    def worst(self) -> tuple[str, str, str] | None:
        """Where to look first: the (candidate, baseline, measure) with the worst mean, among those that lost a topic.

        None if there is no such comparison, and for all pairs.
        """
        comparisons = self._comparisons
        if comparisons.all_pairs:
            return None
        tested = ((each.overall, *pair) for each in comparisons.findings for pair in each.pairs())
        return largest_loss(comparisons.comparison(*each) for each in tested)

    def __len__(self) -> int:
        return sum(1 for _ in self._comparisons.tests())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(ReadOnlyDict, self.to_dict())

    def __getitem__(self, key: tuple[Any, ...]) -> ComparisonResult:
        if not isinstance(key, tuple) or len(key) not in (3, 4):
            raise InputError(f"index a table as table[a, b, measure], and perhaps a group; got {quoted(key)}")
        findings, group = self._findings(key[2]), key[3] if len(key) > 3 else None
        if group is not None and str(group) not in findings.groups:
            raise UnknownName(f"no collection or slice {quoted(group)}; available: {listed(findings.groups) or 'none'}")
        outcomes = findings.overall if group is None else findings.groups[str(group)]
        a, b = map(self._position, key[:2])
        return comparison_result(self._comparisons.comparison(outcomes, a, b))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {system: at for at, system in enumerate(self.systems)}

    def _position(self, system: object) -> int:
        if str(system) not in self._positions:
            raise UnknownName(f"no system {quoted(system)}; available: {listed(self._positions)}")
        return self._positions[str(system)]

    def _findings(self, measure: Measure | None) -> Findings:
        measures = [each.measure for each in self._comparisons.findings]
        wanted = one_among(None, measures) if measure is None else look_up(measure, measures)
        return next(each for each in self._comparisons.findings if each.measure.identity == wanted.identity)

    def to_dict(self) -> list[dict[str, Any]]:
        """A row for each test, the overall ones first. `diff` is candidate - baseline, and `group` is None overall.

        The keys are candidate, baseline, measure, group, baseline_score, candidate_score, diff, statistic, p_raw,
        p_adj and significant.
        """
        compared = self._comparisons.comparison
        return [_short_row(compared(outcomes, a, b), each) for _, outcomes, a, b, each in self._comparisons.tests()]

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
        findings = self._findings(measure)
        pair = Pair(comparisons=self._comparisons, findings=findings, a=self._position(a), b=self._position(b))
        if not findings.groups:
            raise InputError("these scores have no collections or slices; see Scores.join and with_topics")
        spread, _ = pair.heterogeneity()
        unseen = None
        if findings.unseen:
            result = comparison_result(self._comparisons.comparison(findings.unseen, pair.a, pair.b))
            unseen = NewCollections(**result.as_dict())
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
        self._comparisons.require_ranks()
        return {self.systems[each.system]: (each.best, each.worst) for each in self._findings(measure).standings}

    def leaderboard(self, measure: Measure | None = None, *, teams: Source | None = None) -> Result:
        """A row for each system, with its rank, mean, interval and `ranks`, on one measure or by default on all.

        Several measures share one table, sorted by the first. `teams` is {system: team}, or a table of runs and their
        teams, and adds a column. Raises `InputError` unless all pairs were compared.

        >>> from trec_eval import demo_scores
        >>> [row["system"] for row in demo_scores(["map"]).compare().leaderboard().to_dict()]
        ['reranked', 'baseline', 'tweaked', 'pruned']
        """
        if not self._comparisons.all_pairs:
            raise InputError("a leaderboard needs all pairs; compare without a baseline")
        findings = self._comparisons.findings if measure is None else [self._findings(measure)]
        return leaderboard.leaderboard_of(self._comparisons, findings, teams)

    @cached_property
    def _cautions(self) -> list[str]:
        return cautions(self._comparisons.doubts(self._comparisons.findings))

    def _verdict(self, style: Style) -> list[str]:
        if self._comparisons.all_pairs:
            return [*leaderboard.answers(self._comparisons), *self._cautions]
        return Verdict(self._comparisons, style).paragraphs(self._cautions)

    def _document(self, style: Style) -> Document:
        comparisons, verdict = self._comparisons, self._verdict(style)
        if comparisons.all_pairs:
            return leaderboard.document(comparisons, style.markers, verdict, words.details(comparisons))
        return words.document(comparisons, style, verdict)

    def _rows(self) -> list[dict[str, Any]]:
        comparisons, rows = self._comparisons, []
        for findings, outcomes, a, b, outcome in comparisons.tests():
            comparison = comparisons.comparison(outcomes, a, b)
            row = {**_short_row(comparison, outcome), "marker": MARKERS[outcome.direction]}
            row.update(details(comparison, comparisons.interval(outcomes, a, b, comparisons.level)))
            if self.groups and outcomes is findings.overall:
                row.update(words.across_columns(Pair(comparisons=comparisons, findings=findings, a=a, b=b)))
            rows.append({**row, **_design_columns(comparison)})
        return rows

    def _method(self) -> str:
        phrases = how_tested(self._comparisons)
        if self._comparisons.findings[0].claims_unseen:
            phrases.append(f"claims about new collections rest on {words.unseen_test(self._comparisons.findings[0])}")
        return method(self._comparisons, self._comparisons.findings, phrases)

    def _notes(self) -> Sequence[str]:
        comparisons = self._comparisons
        on_slices = words.notes_on_slices(comparisons.listed_pairs()) if comparisons.grouping == "slice" else []
        return [*comparisons.notes, *on_slices]

    def _settings(self) -> dict[str, Any]:
        baseline = {"baseline": self.baselines[0]} if len(self.baselines) == 1 else {}
        return {**baseline, **leaderboard.settings(self._comparisons.findings)}

    def _extras(self) -> dict[str, Any]:
        if self.baselines:
            return {"verdict": self._verdict(Style())}
        return {"verdict": self._verdict(Style()), "leaderboard": leaderboard.rows(self._comparisons.findings)}

    def _names(self) -> set[str]:
        return {*self.systems, *self.groups, *self.measures}

    def _plots(self) -> list[Plot]:
        if self._comparisons.all_pairs:
            return [*leaderboard.plots(self._comparisons), *words.forests(self._comparisons)]
        return words.plots(self._comparisons)

    def _appendix(self) -> list[Table]:
        return [] if self._comparisons.all_pairs else words.appendix(self._comparisons)


class MultiComparisonTable(ResultsTable):
    """A `ResultsTable` with one baseline, from `compare_against_baseline`. Index it as `table[candidate, measure]`.

    >>> from trec_eval import demo_scores
    >>> table = demo_scores().table("map").compare_against_baseline("baseline")
    >>> table.baseline, table["pruned", "map"].significant()
    ('baseline', True)
    """

    @property
    def baseline(self) -> str:
        """The name of the baseline."""
        return self.systems[0]

    def __getitem__(self, key: tuple[Any, ...]) -> ComparisonResult:
        if not isinstance(key, tuple) or len(key) < 2:
            raise InputError(f"index a table as table[candidate, measure], or use to_dict(); got {quoted(key)}")
        if len(key) == 2 and str(key[0]) not in self.candidates:
            raise UnknownName(f"no candidate {quoted(key[0])}; available: {listed(self.candidates)}")
        return super().__getitem__((key[0], self.baseline, key[1]) if len(key) == 2 else key)

    def to_dict(self) -> list[dict[str, Any]]:
        """The rows of `ResultsTable.to_dict` without `baseline`, and without `group` unless there are groups."""
        dropped = ("baseline",) if self.groups else ("baseline", "group")
        return [{name: value for name, value in row.items() if name not in dropped} for row in super().to_dict()]


class AllPairsMatrix(ResultsTable):
    """A `ResultsTable` of all pairs on one measure, from `compare_all`. `matrix[a, b]` is the `ComparisonResult`.

    >>> from trec_eval import demo_scores
    >>> matrix = demo_scores().table("map").compare_all()
    >>> matrix.pvalues_adjusted["reranked"]["pruned"] < 0.05, matrix.ranks()["reranked"]
    (True, (1, 1))
    """

    @property
    def measure(self) -> str:
        """The measure, as it was spelled."""
        return self.measures[0]

    @property
    def _outcomes(self) -> Outcomes:
        return self._comparisons.findings[0].overall

    @cached_property
    def means(self) -> Mapping[str, float]:
        """The mean of each system."""
        sample = self._outcomes.sample
        return ReadOnlyDict((sample.systems[at], mean) for at, mean in sample.means.items())

    def _nested(self, square: Sequence[float]) -> Square:
        names, present = self.systems, self._outcomes.sample.present
        columns = ((a, square[a :: len(names)]) for a in present)
        return ReadOnlyDict((names[a], ReadOnlyDict((names[b], column[b]) for b in present)) for a, column in columns)

    @cached_property
    def pvalues_raw(self) -> Square:
        """The p-values before correction, indexed [a][b]."""
        return self._nested(self._outcomes.raw)

    @cached_property
    def pvalues_adjusted(self) -> Square:
        """The p-values after correction, indexed [a][b]."""
        return self._nested(self._outcomes.adjusted)

    @cached_property
    def mean_diffs(self) -> Square:
        """The mean differences a - b, indexed [a][b]."""
        return self._nested(self._outcomes.differences)

    def __getitem__(self, key: tuple[Any, ...]) -> ComparisonResult:
        if not isinstance(key, tuple) or len(key) < 2:
            raise InputError(f"index a matrix as matrix[a, b]; got {quoted(key)}")
        return super().__getitem__((*key, None) if len(key) == 2 else key)

    def confidence_interval(self, a: str, b: str, level: float = 0.95) -> tuple[float, float]:
        """Bounds a - b. With correction="tukey" the intervals hold for all pairs at once; otherwise each alone."""
        outcomes = self._outcomes
        return self._comparisons.interval(outcomes, self._position(a), self._position(b), probability("level", level))

    def summary_table(self) -> str:
        """The text that `print` shows."""
        return str(self)

    def to_dict(self) -> list[dict[str, Any]]:
        """A row for each pair, the better system first."""
        return self._rows()

    def to_dataframe(self, backend: str | None = None) -> Any:
        """The square of adjusted p-values, as a "pandas" or "polars" frame."""
        from ...render.data import data_frame

        square = self.pvalues_adjusted
        label = unused("system", square)
        columns: dict[str, list[Any]] = {name: list(row.values()) for name, row in square.items()}
        return data_frame({label: list(square), **columns}, backend, index=label)

    def _rows(self) -> list[dict[str, Any]]:
        # A row for a pair is short here, since there may be millions.
        comparisons, rows = self._comparisons, []
        if comparisons.groups:
            return super()._rows()
        outcomes = self._outcomes
        names, means = comparisons.systems, outcomes.sample.means
        for a, b, gap, raw, adjusted, direction in outcomes.listed(comparisons.findings[0].pairs()):
            row = {
                "system_a": names[a],
                "system_b": names[b],
                "mean_a": means[a],
                "mean_b": means[b],
                "diff": gap,
                "p_raw": raw,
                "p_adj": adjusted,
                "significant": bool(direction),
                "marker": MARKERS[direction],
            }
            if comparisons.procedure.correction.reach:
                row["ci_low"], row["ci_high"] = comparisons.interval(outcomes, a, b, comparisons.level)
            rows.append(row)
        return rows

    def _settings(self) -> dict[str, Any]:
        outcomes = self._outcomes
        settings = procedure_settings(self._comparisons.procedure, outcomes.family_size)
        sample = outcomes.sample
        return {"measure": sample.measure, **settings, "topics": sample.size, **conditions_setting([sample])}


def compare_systems(
    panel: Panel, baselines: Sequence[object] | None, procedure: Procedure, missing: str, executor: Executor | None
) -> ResultsTable:
    """Tests every other system against each of the baselines, or all pairs if those are None."""
    comparisons = compare(panel, baselines, procedure, missing, executor)
    systems, count = tuple(comparisons.systems), comparisons.baselines or 0
    return ResultsTable(
        systems=systems,
        baselines=systems[:count],
        candidates=systems[count:],
        measures=tuple(each.measure.label for each in comparisons.findings),
        groups=tuple(comparisons.groups),
        family_size=comparisons.findings[0].overall.family_size,
        seed=procedure.seed if procedure.resamples else None,
        _comparisons=comparisons,
    )


def seen_as(kind: type[SpecialCase], table: ResultsTable) -> SpecialCase:
    """Gives a table as the special case that it is: one baseline, or all pairs on one measure."""
    return kind(**table.as_dict())


def _short_row(comparison: Comparison, outcome: Outcome) -> dict[str, Any]:
    """Makes a row of `ResultsTable.to_dict`, with which the rows of CSV and JSON begin."""
    sample = comparison.sample
    return {
        "candidate": comparison.names[0],
        "baseline": comparison.names[1],
        "measure": sample.measure,
        "group": sample.group,
        "baseline_score": sample.means[comparison.b],
        "candidate_score": sample.means[comparison.a],
        "diff": outcome.difference,
        "statistic": comparison.statistic,
        "p_raw": outcome.raw,
        "p_adj": outcome.adjusted,
        "significant": bool(outcome.direction),
    }


def _design_columns(comparison: Comparison) -> dict[str, Any]:
    sample, columns = comparison.sample, dict[str, object]()
    if sample.seed_noise:
        for role, at in (("baseline", comparison.b), ("candidate", comparison.a)):
            noise = sample.seed_noise.get(at)
            columns[f"{role}_seeds"], columns[f"{role}_seed_sd"] = (noise.seeds, noise.spread) if noise else (1, None)
    if fit := comparison.assisted:
        columns.update(
            human_topics=int(fit.human_only.df) + 1, slope=fit.slope, equivalent_topics=fit.equivalent_topics
        )
        columns.update(model_only_diff=model_only(comparison).mean, human_only_diff=fit.human_only.mean)
    return columns
