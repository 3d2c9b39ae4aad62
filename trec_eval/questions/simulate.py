# SPDX-License-Identifier: MIT
"""Asks how often each test finds a difference that is not there, by simulation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .._checks import draws, one_of, probability, seed_or_draw, several, whole
from .._lazy import Any, Executor
from ..errors import InputError, UnknownName, listed, quoted
from ..numerics.paired import TESTS
from ..numerics.simulation.nulls import AsymmetricNormal, BetaBinomial, GeneralizedNormal, Null, TukeyGH
from ..numerics.simulation.trials import SIMULATED_TESTS, RejectionRate, Scenario, rejection_rates
from ..render.document import Cell, Document, Style, Table, count, percent
from ..render.plots import ErrorRates, Plot
from .result import Result
from .wording import sentence

_MOST_TOPICS = 1_000_000
# A rate is too high if its whole interval is above this multiple of alpha. Among many rates, some pass alpha by chance.
_TOLERATED = 1.2
_SPOKEN = {"paired_t": "the t-test", "wilcoxon": "Wilcoxon"}


class Simulation(Result):
    """What `simulate` returns. `alpha`, `seed` and `num_resamples` are as used.

    `rates` has an entry for each `null`, topic count `n` and `test`, with its `rejections`, `trials`, `rate` and
    95% Monte Carlo `interval`.
    """

    rates: tuple[RejectionRate, ...]
    alpha: float
    seed: int
    num_resamples: int

    def _document(self, style: Style) -> Document:
        nulls = dict.fromkeys(each.null for each in self.rates)
        drawn_from = next(iter(nulls)) if len(nulls) == 1 else f"{len(nulls)} distributions"
        return Document(
            title=f"False-positive rates on {drawn_from}", tables=[self._rates_table()], verdict=self._verdict()
        )

    def _verdict(self) -> list[str]:
        findings = error_clauses(self.rates, dict.fromkeys(each.test for each in self.rates), self.alpha)
        advice = "Use the paired t-test to compare means. To see these rates on your own scores, use audit."
        return [*map(sentence, findings), advice]

    def _extras(self) -> dict[str, Any]:
        return {"verdict": " ".join(self._verdict())}

    def _rates_table(self) -> Table:
        rows: dict[tuple[str, int], list[Cell | str]] = {}
        for each in self.rates:
            row = rows.setdefault((each.null, each.n), [each.null, count(each.n), count(each.trials)])
            low, high = each.interval
            row.append(Cell(text=f"{each.rate:.1%} [{100 * low:.1f}, {100 * high:.1f}]"))
        return Table(
            title="False-positive rates",
            header=["distribution", "topics", "trials", *dict.fromkeys(each.test for each in self.rates)],
            rows=list(rows.values()),
            caption="Each trial draws differences whose true mean is zero, so every finding is false. A test's column "
            "has the share of trials in which it found a difference, with its 95% Monte Carlo interval. A valid test "
            f"stays at or below {percent(self.alpha)}.",
            footnote=f"The tests are two-sided, at alpha = {self.alpha:g}; {self._draws()}.",
        )

    def _draws(self) -> str:
        if any(each.test in resampling_tests() for each in self.rates):
            return f"seed {self.seed}, {self.num_resamples:,} resamples a trial"
        return f"seed {self.seed}"

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {**each.as_dict(), "rate": each.rate, "ci_low": each.interval[0], "ci_high": each.interval[1]}
            for each in self.rates
        ]

    def _method(self) -> str:
        return (
            f"False-positive rates of two-sided tests at alpha = {self.alpha:g} were estimated by "
            f"simulating differences with mean zero ({self._draws()})"
        )

    def _settings(self) -> dict[str, Any]:
        return {"alpha": self.alpha, "resamples": self.num_resamples, "seed": self.seed}

    def _plots(self) -> list[Plot]:
        nulls: dict[str, dict[str, list[tuple[int, float, float, float]]]] = {}
        for each in self.rates:
            series = nulls.setdefault(each.null, {})
            series.setdefault(each.test, []).append((each.n, each.rate, *each.interval))
        caption = "How often each test finds a difference that is not there, with 95% Monte Carlo intervals."
        return [
            ErrorRates(title=f"Differences: {null}", caption=caption, series=each, alpha=self.alpha)
            for null, each in nulls.items()
        ]


class Type1Error(Simulation, Mapping[str, RejectionRate]):
    """What `type1_error` returns: a `Simulation` that also maps each test's name to its entry of `rates`."""

    def __getitem__(self, test: str) -> RejectionRate:
        for each in self.rates:
            if each.test == test:
                return each
        raise UnknownName(f"test {quoted(test)} was not simulated; available: {listed(self)}")

    def __iter__(self) -> Iterator[str]:
        return (each.test for each in self.rates)

    def __len__(self) -> int:
        return len(self.rates)


def simulate(
    nulls: Iterable[Null] | None = None,
    sizes: Iterable[int] = (5, 50, 500, 5000),
    tests: Iterable[str] = ("paired_t", "wilcoxon"),
    trials: int | None = None,
    alpha: float = 0.05,
    seed: int | None = None,
    *,
    num_resamples: int = 999,
    executor: Executor | None = None,
) -> Simulation:
    """How often does each two-sided test find a difference that is not there, for each null and topic count?

    `nulls` are distributions such as `TukeyGH`; by default, thirteen after Urbano (2026). `tests` may have
    "paired_t", "permutation", "bootstrap", "wilcoxon" and "sign"; those that resample do so `num_resamples` times
    in each trial. The default `trials` is 10,000, falling to 1,000 at 5,000 topics. Without a `seed`, one is drawn
    and recorded. An `executor` shares the trials among workers, with the same result.

    Raises InputError for an unknown test, and for a size below 2 or above a million.

    >>> from trec_eval.stats import TukeyGH
    >>> study = simulate([TukeyGH(skewness=3)], [10, 500], ["wilcoxon"], trials=50, seed=0)
    >>> [each.rate > 0.5 for each in study.rates]
    [False, True]
    """
    scenarios, names = _scenarios(nulls, sizes, trials), _test_names(tests)
    if not names or not scenarios:
        raise InputError("nothing to simulate: give at least one test, null and topic count")
    alpha, num_resamples = probability("alpha", alpha), draws("num_resamples", num_resamples)
    seed = seed_or_draw(seed)
    rates = rejection_rates(scenarios, names, alpha, num_resamples, seed, executor)
    return Simulation(rates=rates, alpha=alpha, seed=seed, num_resamples=num_resamples)


def type1_error(
    null: Null,
    n: int,
    tests: Iterable[str] = ("paired_t", "wilcoxon"),
    trials: int = 10000,
    alpha: float = 0.05,
    seed: int | None = None,
    *,
    num_resamples: int = 999,
    executor: Executor | None = None,
) -> Type1Error:
    """How often does each test reject on `n` differences drawn from `null`, whose true mean is zero?

    The other arguments and the errors are those of `simulate`.

    >>> from trec_eval.stats import TukeyGH
    >>> rates = type1_error(TukeyGH(skewness=3), n=500, trials=50, seed=0)
    >>> rates["paired_t"].rate < 0.2 < rates["wilcoxon"].rate
    True
    """
    simulation = simulate([null], [n], tests, trials, alpha, seed, num_resamples=num_resamples, executor=executor)
    return Type1Error(**simulation.as_dict())


def simulated_tests() -> tuple[str, ...]:
    """Names every test that `simulate` can run.

    >>> simulated_tests()[0]
    'paired_t'
    """
    return SIMULATED_TESTS


def resampling_tests() -> tuple[str, ...]:
    """Names the tests that resample, and so use `num_resamples` and `seed`.

    >>> "bootstrap" in resampling_tests(), "paired_t" in resampling_tests()
    (True, False)
    """
    return tuple(name for name, method in TESTS.items() if method.draws)


def error_clauses(rates: Sequence[RejectionRate], tests: Iterable[str], alpha: float) -> list[str]:
    """Words a clause for each test that errs too often, the worst first, and one for all the others."""
    by_test = {test: [each for each in rates if each.test == test] for test in tests}
    excessive = {
        test: too_high
        for test, own in by_test.items()
        if (too_high := [each for each in own if each.interval[0] > _TOLERATED * alpha])
    }
    worst = {test: max(own, key=lambda each: each.rate) for test, own in excessive.items()}
    promise = f", where {percent(alpha)} is promised"
    clauses: list[str] = []
    for test in sorted(worst, key=lambda test: -worst[test].rate):
        fault = "errs too often as well" if clauses else "too often finds a difference that is not there"
        extent = f"up to {worst[test].rate:.1%} of the time, with {worst[test].n:,} topics"
        last = max(each.n for each in excessive[test])
        larger = [each.n for each in by_test[test] if each.n > last]
        recovery = f", but not with {min(larger):,} or more" if larger else ""
        clauses.append(f"{_spoken(test)} {fault}: {extent}{recovery}{'' if clauses else promise}")
    if others := [test for test in by_test if test not in worst]:
        highest = max(each.rate for test in others for each in by_test[test])
        subject = f"{' and '.join(map(_spoken, others))} {'is' if len(others) == 1 else 'are'}"
        fault = "err too often" if clauses else "find too many differences that are not there"
        extent = f"the highest rate is {highest:.1%}{'' if clauses else promise}"
        if highest > alpha:
            extent += "; more trials would tell whether the excess is chance"
        clauses.append(f"{subject} not shown to {fault}: {extent}")
    return clauses


def _spoken(test: str) -> str:
    return _SPOKEN.get(test, f"the {test} test")


def _test_names(tests: Iterable[str]) -> list[str]:
    names = ("sign" if name == "sign_test" else name for name in several(tests))
    return list(dict.fromkeys(one_of("test", name, SIMULATED_TESTS) for name in names))


def _study_nulls() -> list[Null]:
    """Makes the default grid, after Urbano (2026)."""
    return [
        *(family(skewness=skewness) for family in (TukeyGH, AsymmetricNormal) for skewness in (3, 1.5, 0.5)),
        *(family(kurtosis=kurtosis) for family in (TukeyGH, GeneralizedNormal) for kurtosis in (3, 15)),
        GeneralizedNormal(kurtosis=0),
        BetaBinomial("P@10", sd=0.25),
        BetaBinomial("RR@10", sd=0.45),
    ]


def _scenarios(nulls: Iterable[Null] | None, sizes: Iterable[int], trials: int | None) -> list[Scenario]:
    """Crosses each null with each topic count, and numbers the nulls that share a name."""
    counts = sorted({whole("n", n, 2, _MOST_TOPICS) for n in several(sizes)})
    trials = None if trials is None else draws("trials", trials)
    found = []
    copies: Counter[str] = Counter()
    for null in _study_nulls() if nulls is None else several(nulls):
        if not isinstance(null, Null):
            raise InputError(f"null must be a distribution such as stats.TukeyGH(skewness=1); got {quoted(null)}")
        copies[null.name] += 1
        name = null.name if copies[null.name] == 1 else f"{null.name} ({copies[null.name]})"
        for n in counts:
            chosen = trials or min(max(5_000_000 // n, 200), 10_000)
            found.append(Scenario(name=name, nulls=[null], n=n, trials=chosen))
    return found
