# SPDX-License-Identifier: MIT
"""False-positive rates by simulation, using the same test code as every comparison."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from math import ceil, sqrt
from random import Random

from ..._checks import draws, one_of, probability, seed_or_draw, several, whole
from ..._records import Record
from ..._tasks import run_tasks
from ...errors import InputError, UnknownName, listed, quoted
from ...render.document import Cell, Document, Table, count
from ...render.presentable import Presentable
from ..differences import Differences, largest
from ..paired import TESTS, PairedTest
from ..rank_tests import signed_rank, signs
from .nulls import AsymmetricNormal, BetaBinomial, GeneralizedNormal, Null, TukeyGH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ...render.plots import Plot

SIMULATED_TESTS = (*TESTS, "wilcoxon", "sign")
STUDY_SIZES = (5, 50, 500, 5000)
MAX_TOPICS = 1_000_000
_VALUES_PER_TASK = 100_000
_Z = 1.959963984540054  # The normal quantile for 95% intervals.


class RejectionRate(Record):
    null: str
    n: int
    test: str
    rejections: int
    trials: int

    @property
    def rate(self) -> float:
        return self.rejections / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Monte Carlo interval (Wilson, 1927)."""
        centre = self.rejections + _Z**2 / 2
        reach = _Z * sqrt(self.rejections * (1 - self.rate) + _Z**2 / 4)
        total = self.trials + _Z**2
        return min(max((centre - reach) / total, 0.0), self.rate), max(min((centre + reach) / total, 1.0), self.rate)


class Simulation(Presentable, Record):
    """`rates` has one entry for each null, topic count and test."""

    rates: tuple[RejectionRate, ...]
    alpha: float
    seed: int
    num_resamples: int

    def _method(self) -> str:
        return (
            f"False-positive rates of two-sided tests at alpha = {self.alpha:g} were estimated by simulating "
            f"differences with mean zero ({self._draws()})"
        )

    def _draws(self) -> str:
        resampled = any(each.test in ("permutation", "bootstrap") for each in self.rates)
        return f"seed {self.seed}" + (f", {self.num_resamples:,} resamples a trial" if resampled else "")

    def _settings(self) -> dict[str, Any]:
        return {"alpha": self.alpha, "resamples": self.num_resamples, "seed": self.seed}

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {**each.as_dict(), "rate": each.rate, "ci_low": each.interval[0], "ci_high": each.interval[1]}
            for each in self.rates
        ]

    def _document(self) -> Document:
        rows: dict[tuple[str, int], list[Cell | str]] = {}
        for each in self.rates:
            row = rows.setdefault((each.null, each.n), [each.null, count(each.n), count(each.trials)])
            row.append(Cell(text="{:.3f} [{:.3f}, {:.3f}]".format(each.rate, *each.interval)))
        table = Table(
            title="False-positive rates",
            header=["null", "topics", "trials", *dict.fromkeys(each.test for each in self.rates)],
            rows=list(rows.values()),
            caption=f"Two-sided tests at alpha = {self.alpha:g}, with 95% Monte Carlo intervals; {self._draws()}. "
            f"The true mean difference is zero, so a valid test stays at or below {self.alpha:g}.",
        )
        return Document(title="Type I error", tables=[table])

    def _plots(self) -> list[Plot]:
        from ...render.plots import ErrorRates

        nulls: dict[str, dict[str, list[tuple[int, float, float, float]]]] = {}
        for each in self.rates:
            nulls.setdefault(each.null, {}).setdefault(each.test, []).append((each.n, each.rate, *each.interval))
        caption = "Share of true null hypotheses rejected, with 95% Monte Carlo intervals."
        return [
            ErrorRates(title=null, caption=caption, series=series, alpha=self.alpha) for null, series in nulls.items()
        ]


class Type1Error(Simulation, Mapping[str, RejectionRate]):
    """One null at one topic count: a mapping from test to its `RejectionRate`."""

    def __getitem__(self, test: str) -> RejectionRate:
        for each in self.rates:
            if each.test == test:
                return each
        raise UnknownName(f"test {quoted(test)} was not simulated; available: {listed(self)}")

    def __iter__(self) -> Iterator[str]:
        return (each.test for each in self.rates)

    def __len__(self) -> int:
        return len(self.rates)


class Scenario(Record):
    """Trials of `n` topics, shared evenly among `nulls` and reported together under `name`."""

    name: str
    nulls: Sequence[Null]
    n: int
    trials: int


def _count_rejections(
    setting: tuple[Sequence[Scenario], Sequence[str], float, int], task: tuple[int, int, int, int]
) -> list[int]:
    (scenarios, tests, alpha, resamples), (scenario, null, trials, seed) = setting, task
    n, sample = scenarios[scenario].n, scenarios[scenario].nulls[null].sample
    random = Random(seed)
    rejections = [0] * len(tests)
    for trial in range(trials):
        values = sample(n, random)
        differences = Differences(values, largest(values))
        for position, test in enumerate(tests):
            if test == "paired_t":
                pvalue = differences.t_pvalue()
            elif test in TESTS:
                pvalue = PairedTest(name=test, resamples=resamples, seed=seed + trial + 1).pvalue(differences)
            else:
                pvalue = (signed_rank if test == "wilcoxon" else signs)(differences).pvalue
            rejections[position] += pvalue <= alpha
    return rejections


def run_scenarios(
    scenarios: Sequence[Scenario],
    tests: Any,
    alpha: float,
    num_resamples: int,
    seed: int | None,
    executor: Executor | None,
) -> Simulation:
    names = several(tests)
    tests = list(
        dict.fromkeys(one_of("test", "sign" if name == "sign_test" else name, SIMULATED_TESTS) for name in names)
    )
    if not tests or not scenarios:
        raise InputError("nothing to simulate: give at least one test, null and topic count")
    alpha, num_resamples, seed = (
        probability("alpha", alpha),
        draws("num_resamples", num_resamples),
        seed_or_draw(seed),
    )
    # Tasks and their seeds are fixed here, so the result cannot depend on who runs them.
    tasks = []
    for index, scenario in enumerate(scenarios):
        seeds = Random(f"{seed} {scenario.name} {scenario.n}")
        most = max(_VALUES_PER_TASK // scenario.n, ceil(scenario.trials / 2000))
        for null in range(len(scenario.nulls)):
            share = len(range(null, scenario.trials, len(scenario.nulls)))
            tasks += [(index, null, min(most, share - start), seeds.getrandbits(64)) for start in range(0, share, most)]
    outcomes = run_tasks(_count_rejections, (scenarios, tests, alpha, num_resamples), tasks, executor, "trials")
    totals = [[0] * len(tests) for _ in scenarios]
    for task, outcome in zip(tasks, outcomes):
        totals[task[0]] = [old + new for old, new in zip(totals[task[0]], outcome)]
    rates = tuple(
        RejectionRate(null=scenario.name, n=scenario.n, test=test, rejections=rejections, trials=scenario.trials)
        for scenario, counts in zip(scenarios, totals)
        for test, rejections in zip(tests, counts)
    )
    return Simulation(rates=rates, alpha=alpha, seed=seed, num_resamples=num_resamples)


def _study_nulls() -> list[Null]:
    return [
        *(family(skewness=skewness) for family in (TukeyGH, AsymmetricNormal) for skewness in (3, 1.5, 0.5)),
        *(family(kurtosis=kurtosis) for family in (TukeyGH, GeneralizedNormal) for kurtosis in (3, 15)),
        GeneralizedNormal(kurtosis=0),
        BetaBinomial("P@10", sd=0.25),
        BetaBinomial("RR@10", sd=0.45),
    ]


def simulate(
    nulls: Iterable[Null] | None = None,
    sizes: Iterable[int] = STUDY_SIZES,
    tests: Iterable[str] = ("paired_t", "wilcoxon"),
    trials: int | None = None,
    alpha: float = 0.05,
    seed: int | None = None,
    *,
    num_resamples: int = 999,
    executor: Executor | None = None,
) -> Simulation:
    """Rejection rates for each null at each topic count; by default, a grid after Urbano (2026).

    The default `trials` is 10,000, falling to 1,000 at 5,000 topics.
    """
    counts = sorted({whole("n", n, 2, MAX_TOPICS) for n in several(sizes)})
    scenarios = []
    copies: Counter[str] = Counter()
    for null in _study_nulls() if nulls is None else several(nulls):
        if not isinstance(null, Null):
            raise InputError(f"null must be a distribution such as stats.TukeyGH(skewness=1); got {quoted(null)}")
        copies[null.name] += 1
        name = null.name if copies[null.name] == 1 else f"{null.name} ({copies[null.name]})"
        for n in counts:
            chosen = min(max(5_000_000 // n, 200), 10_000) if trials is None else draws("trials", trials)
            scenarios.append(Scenario(name=name, nulls=[null], n=n, trials=chosen))
    return run_scenarios(scenarios, tests, alpha, num_resamples, seed, executor)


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
    """How often each test rejects on `n` differences drawn from `null`, whose true mean is zero."""
    result = simulate([null], [n], tests, trials, alpha, seed, num_resamples=num_resamples, executor=executor)
    return Type1Error(**result.as_dict())
