# SPDX-License-Identifier: MIT
"""Asks how each test behaves on differences shaped like the user's."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from math import ceil
from random import Random

from .._checks import draws, probability, seed_or_draw
from .._lazy import Any, Executor
from .._records import Record
from ..engine.panel import Panel
from ..errors import InputError, counted
from ..numerics.differences import Differences
from ..numerics.rank_tests import signed_rank
from ..numerics.simulation.nulls import Empirical
from ..numerics.simulation.trials import SIMULATED_TESTS, Scenario, rejection_rates
from ..render.document import Cell, Document, Style, Table, difference, number, pvalue, sentences
from .power import pilot_sample
from .simulate import Simulation, error_clauses
from .wording import Subject, sentence

# Budgets, in differences, that keep an audit to seconds.
_EXAMINED, _REWEIGHTED, _SIMULATED = 1_000_000, 100_000, 1_500_000
_MOST_NULLS = 40
_LEAST_ALPHA = 0.001
# Reweighting that keeps this share of the effective topics leaves the shape much as observed.
_FAITHFUL = 0.8
_MOST_LISTED = 10
_QUANTILES = {"median": 0.5, "90th percentile": 0.9, "largest": 1.0}


class AuditedPair(Record):
    """Describes the differences `a` - `b`: their mean `diff`, their shape, and two uncorrected p-values."""

    a: str
    b: str
    diff: float
    skewness: float | None
    kurtosis: float | None
    p_t: float
    p_wilcoxon: float


class Audit(Simulation):
    """How often each test finds a difference that is not there, on data shaped like yours. See `Scores.audit`.

    `rates` has a false-positive rate for each `test` and topic count `n`, with its `rate` and `interval`.
    `pairs` has the pairs of systems that were examined, out of `total_pairs`, each with `a`, `b`, `diff`,
    `skewness`, `kurtosis`, `p_t` and `p_wilcoxon`. `disagreements` are those that only one of the two tests
    finds significant, before any correction.

    The rates were drawn from `simulated_pairs` pairs, reweighted to mean zero. That left each at least
    `effective_topics` of the `topics`; `faithful` says whether it is enough to keep their shape. `alpha`, `seed`
    and `num_resamples` are as used.

    >>> from trec_eval import ScoreTable
    >>> table = ScoreTable({"a": {1: 0.1, 2: 0.5, 3: 0.3}, "b": {1: 0.3, 2: 0.4, 3: 0.2}})
    >>> sorted({each.n for each in table.audit(trials=1, seed=0).rates})
    [3, 500, 5000]
    """

    topics: int
    total_pairs: int
    pairs: tuple[AuditedPair, ...]
    simulated_pairs: int
    effective_topics: float
    _subject: Subject

    @property
    def measure(self) -> str:
        """The measure whose differences shaped the trials."""
        return self._subject.measure

    @property
    def faithful(self) -> bool:
        """Whether reweighting left enough effective topics to keep the shape of the differences."""
        return self.effective_topics >= _FAITHFUL * self.topics

    @property
    def disagreements(self) -> list[AuditedPair]:
        """The pairs that only one of t and Wilcoxon finds significant, before any correction."""
        return [pair for pair in self.pairs if (pair.p_t <= self.alpha) != (pair.p_wilcoxon <= self.alpha)]

    def _document(self, style: Style) -> Document:
        tables = [self._rates_table(), self._shape_table(), self._disagreements_table()]
        title = f"Audit of tests on {self._subject.in_title}"
        return Document(title=title, tables=tables, verdict=self._verdict())

    def _method(self) -> str:
        return (
            f"{super()._method()}, drawn from the differences in {self._subject.described} of "
            f"{self.simulated_pairs:,} of {counted(self.total_pairs, 'pair')} of systems after exponential tilting"
        )

    def _notes(self) -> Sequence[str]:
        rough = (
            f"These rates are rough: the systems are so far apart that reweighting left {self.effective_topics:.1f} "
            f"effective topics of {self.topics:,}."
        )
        return self._subject.notes if self.faithful else (*self._subject.notes, rough)

    def _settings(self) -> dict[str, Any]:
        counts = {"topics": self.topics, "total_pairs": self.total_pairs, "simulated_pairs": self.simulated_pairs}
        return {**self._subject.settings(), **counts, **super()._settings()}

    def _extras(self) -> dict[str, Any]:
        return {
            **super()._extras(),
            "examined_pairs": len(self.pairs),
            "effective_topics": self.effective_topics,
            **self._shape(),
            "disagreements": [pair.as_dict() for pair in self.disagreements],
        }

    def _shape(self) -> dict[str, dict[str, float | None]]:
        """Gives quantiles over the pairs. Which system comes first sets the sign of skewness, so that is dropped."""
        return {
            "absolute_skewness": _quantiles(abs(pair.skewness) for pair in self.pairs if pair.skewness is not None),
            "excess_kurtosis": _quantiles(pair.kurtosis for pair in self.pairs if pair.kurtosis is not None),
        }

    def _verdict(self) -> list[str]:
        first, *others = error_clauses(self.rates, ["paired_t", "wilcoxon"], self.alpha)
        return [
            f"On data shaped like yours, {first}.",
            # The same advice whatever the sample: choosing a test by the data would itself distort the rate.
            "Use the paired t-test to compare means, and do not choose a test by the shape of your sample.",
            *map(sentence, others),
        ]

    def _shape_table(self) -> Table:
        sampled = "a random sample of " if len(self.pairs) < self.total_pairs else ""
        return Table(
            title="Shape of the differences",
            header=["over pairs", *_QUANTILES],
            rows=[[name.replace("_", " "), *map(number, values.values())] for name, values in self._shape().items()],
            caption="Skewness is how lopsided a pair's per-topic differences are, and it is what misleads Wilcoxon. "
            "Excess kurtosis is how heavy their tails are. Both are 0 for a normal distribution.",
            footnote=f"These are from {sampled}{counted(len(self.pairs), 'pair')} of systems. A sample's skewness is "
            "noisy, and understates strong skew.",
        )

    def _rates_table(self) -> Table:
        origin, table = "the pair with the closest means", super()._rates_table()
        if self.faithful:
            origin = f"a sample of {self.simulated_pairs:,} of {counted(self.total_pairs, 'pair')}"
            origin += ", among those with close means"
        footnote = sentences(
            f"Your scores are of {self._subject.described}, on {self.topics:,} topics.",
            f"Differences were drawn from {origin}, reweighted to mean zero.",
            table.footnote,
        )
        return table.replace(header=table.header[1:], rows=[row[1:] for row in table.rows], footnote=footnote)

    def _disagreements_table(self) -> Table:
        pairs = sorted(self.disagreements, key=lambda pair: -abs(pair.p_t - pair.p_wilcoxon))
        rows: list[list[Cell | str]] = [
            [pair.a, pair.b, difference(pair.diff), number(pair.skewness), pvalue(pair.p_t), pvalue(pair.p_wilcoxon)]
            for pair in pairs[:_MOST_LISTED]
        ]
        only_wilcoxon = sum(pair.p_wilcoxon < pair.p_t for pair in pairs)
        footnote = (
            f"They disagree on {len(pairs):,} of {counted(len(self.pairs), 'pair')}, before correction: only Wilcoxon "
            f"rejects on {only_wilcoxon:,}, and only t on {len(pairs) - only_wilcoxon:,}."
        )
        if len(pairs) > _MOST_LISTED:
            footnote += " The widest gaps are shown; JSON lists all."
        header = ["a", "b", "a - b", "skewness", "p (t)", "p (Wilcoxon)"]
        rows = rows or [["none", *[""] * 5]]
        caption = (
            "Only one of the two tests finds a difference between the systems a and b. The columns are their mean "
            "difference, how lopsided the per-topic differences are, and each test's p-value."
        )
        title = "Where Wilcoxon and t disagree"
        return Table(title=title, header=header, rows=rows, caption=caption, footnote=footnote)


def audit(
    panel: Panel, alpha: float, trials: int | None, seed: int | None, missing: str, executor: Executor | None
) -> Audit:
    """Simulates every test on nulls shaped like the differences between the systems, on the panel's one measure."""
    subject, sample = pilot_sample(panel, "audit", missing)
    alpha, seed = probability("alpha", alpha), seed_or_draw(seed)
    if alpha < _LEAST_ALPHA:
        raise InputError(f"alpha must be at least {_LEAST_ALPHA} for an audit, whose trials would see no rarer event")
    trials = None if trials is None else draws("trials", trials)

    names, topics = sample.systems, sample.size
    total_pairs = len(names) * (len(names) - 1) // 2
    examined = min(total_pairs, max(_EXAMINED // topics, 1))
    places = Random(seed).sample(range(total_pairs), examined)
    differences = {(a, b): sample.differences(a, b) for a, b in _pairs_at(places, len(names))}

    nulls = _nulls(differences.values(), most=min(max(_REWEIGHTED // topics, 1), _MOST_NULLS))
    name = f"shaped like your {subject.measure}"
    scenarios = [
        Scenario(name=name, nulls=nulls, n=size, trials=trials or min(max(_SIMULATED // size, 100), 3000))
        for size in _topic_counts(topics)
    ]
    # With this many resamples a p-value can equal alpha, so few are enough for a fair rate.
    resamples = max(ceil(10 / alpha) - 1, 199)
    return Audit(
        rates=rejection_rates(scenarios, SIMULATED_TESTS, alpha, resamples, seed, executor),
        alpha=alpha,
        seed=seed,
        num_resamples=resamples,
        topics=topics,
        total_pairs=total_pairs,
        pairs=tuple(_examine(names[a], names[b], each) for (a, b), each in sorted(differences.items())),
        simulated_pairs=len(nulls),
        effective_topics=min(null.effective_size for null in nulls),
        _subject=subject,
    )


def _examine(a: str, b: str, differences: Differences) -> AuditedPair:
    return AuditedPair(
        a=a,
        b=b,
        diff=differences.mean,
        skewness=differences.skewness(),
        kurtosis=differences.kurtosis(),
        p_t=differences.t_pvalue(),
        p_wilcoxon=signed_rank(differences).pvalue,
    )


def _nulls(candidates: Iterable[Differences], most: int) -> list[Empirical]:
    """Reweights the closest pairs to mean zero. Reweighting pairs that are far apart would invent skew."""
    usable = [each for each in candidates if min(each.values) < -each.tolerance and max(each.values) > each.tolerance]
    if not usable:
        raise InputError("no pair of systems has both wins and losses, so no null distribution can be shaped on them")
    # The effective share is about exp(-dz ** 2), which spares reweighting the hopeless.
    near = (Empirical(each.values) for each in usable if abs(each.effect_size) < 0.6)
    faithful = list(islice((null for null in near if null.effective_size >= _FAITHFUL * len(null.support)), most))
    return faithful or [Empirical(min(usable, key=lambda each: abs(each.effect_size)).values)]


def _pairs_at(places: Iterable[int], systems: int) -> Iterator[tuple[int, int]]:
    """Yields the pairs at these places in the order of `combinations`, without listing them all."""
    starts = list(accumulate(range(systems - 1, 0, -1), initial=0))
    for place in places:
        a = bisect_right(starts, place) - 1
        yield a, a + 1 + place - starts[a]


def _topic_counts(observed: int) -> list[int]:
    larger = [size for size in (500, 5000) if size >= 2 * observed]
    return [observed, *(larger or [2 * observed])]


def _quantiles(values: Iterable[float]) -> dict[str, float | None]:
    ordered = sorted(values)
    if not ordered:
        return dict.fromkeys(_QUANTILES)
    return {label: ordered[round(share * (len(ordered) - 1))] for label, share in _QUANTILES.items()}
