# SPDX-License-Identifier: MIT
"""False-positive rates by simulation, using the same test code as every comparison."""

from __future__ import annotations

from math import ceil, sqrt
from random import Random

from ..._checks import draws, one_of, probability, seed_or_draw, several
from ..._records import Record
from ..._tasks import run_tasks
from ...errors import InputError
from ..differences import Differences, largest
from ..paired import TESTS, PairedTest
from ..rank_tests import RANK_TESTS
from .screens import SCREENS, surely_above

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from concurrent.futures import Executor

    from .nulls import Null

SIMULATED_TESTS = (*TESTS, *RANK_TESTS)
_VALUES_PER_TASK = 100_000
_Z = 1.959963984540054  # The normal quantile for 95% intervals.


class RejectionRate(Record):
    """How many of the `trials` a `test` rejected, each on `n` differences drawn from the `null` of this name."""

    null: str
    n: int
    test: str
    rejections: int
    trials: int

    @property
    def rate(self) -> float:
        """The share of trials rejected."""
        return self.rejections / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Monte Carlo interval (Wilson, 1927)."""
        centre = self.rejections + _Z**2 / 2
        reach = _Z * sqrt(self.rejections * (1 - self.rate) + _Z**2 / 4)
        total = self.trials + _Z**2
        return min(max((centre - reach) / total, 0.0), self.rate), max(min((centre + reach) / total, 1.0), self.rate)


class Rates(Record):
    """`rates` has one entry for each null, topic count and test."""

    rates: tuple[RejectionRate, ...]
    alpha: float
    seed: int
    num_resamples: int

    @property
    def resampled(self) -> bool:
        return any(TESTS[each.test].draws for each in self.rates if each.test in TESTS)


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
    deciders = [_decider(test, alpha, resamples) for test in tests]
    rejections = [0] * len(tests)
    for trial in range(trials):
        values = sample(n, random)
        differences = Differences(values, largest(values))
        for position, rejects in enumerate(deciders):
            rejections[position] += rejects(differences, seed + trial + 1)
    return rejections


def _decider(name: str, alpha: float, resamples: int) -> Callable[[Differences, int], bool]:
    """Whether the test rejects, given the differences and a seed."""
    if rank_test := RANK_TESTS.get(name):
        return lambda differences, seed: rank_test(differences).pvalue <= alpha
    test, screen = PairedTest(name=name, resamples=resamples), SCREENS.get(name)
    if not test.method.draws:
        return lambda differences, seed: test.pvalue(differences) <= alpha

    def rejects(differences: Differences, seed: int) -> bool:
        if screen and surely_above(alpha, screen, differences, resamples, seed):
            return False
        return test.replace(seed=seed).pvalue(differences) <= alpha

    return rejects


def run_scenarios(
    scenarios: Sequence[Scenario],
    tests: Iterable[str],
    alpha: float,
    num_resamples: int,
    seed: int | None,
    executor: Executor | None,
) -> Rates:
    names = several(tests)
    tests = list(
        dict.fromkeys(one_of("test", "sign" if name == "sign_test" else name, SIMULATED_TESTS) for name in names)
    )
    if not tests or not scenarios:
        raise InputError("nothing to simulate: give at least one test, null and topic count")
    alpha, num_resamples = probability("alpha", alpha), draws("num_resamples", num_resamples)
    seed = seed_or_draw(seed)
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
    return Rates(rates=rates, alpha=alpha, seed=seed, num_resamples=num_resamples)
