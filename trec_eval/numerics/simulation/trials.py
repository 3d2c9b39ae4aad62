# SPDX-License-Identifier: MIT
"""False-positive rates by simulation, using the same test code as every comparison."""

from __future__ import annotations

from math import ceil, sqrt
from random import Random

from ..._records import Record
from ..._tasks import run_tasks
from ..differences import Differences, largest
from ..paired import TESTS, PairedTest
from ..rank_tests import RANK_TESTS
from .screens import SCREENS, surely_above

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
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


class Scenario(Record):
    """Trials of `n` topics, shared evenly among `nulls` and reported together under `name`."""

    name: str
    nulls: Sequence[Null]
    n: int
    trials: int


class _Batch(Record):
    """Holds one task: so many trials on one null of one scenario, each given by its position."""

    scenario: int
    null: int
    trials: int
    seed: int


def _count_rejections(setting: tuple[Sequence[Scenario], Sequence[str], float, int], batch: _Batch) -> list[int]:
    scenarios, tests, alpha, resamples = setting
    scenario = scenarios[batch.scenario]
    null, random = scenario.nulls[batch.null], Random(batch.seed)
    deciders = [_decider(test, alpha, resamples) for test in tests]
    rejections = [0] * len(tests)
    for trial in range(batch.trials):
        values = null.sample(scenario.n, random)
        differences = Differences(values, largest(values))
        for position, rejects in enumerate(deciders):
            if rejects(differences, batch.seed + trial + 1):
                rejections[position] += 1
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


def _batches(scenarios: Sequence[Scenario], seed: int) -> Iterator[_Batch]:
    """Fixes the tasks and their seeds in advance, so that the result cannot depend on who runs them."""
    for index, scenario in enumerate(scenarios):
        seeds = Random(f"{seed} {scenario.name} {scenario.n}")
        most = max(_VALUES_PER_TASK // scenario.n, ceil(scenario.trials / 2000))
        for null in range(len(scenario.nulls)):
            share = len(range(null, scenario.trials, len(scenario.nulls)))
            for start in range(0, share, most):
                yield _Batch(scenario=index, null=null, trials=min(most, share - start), seed=seeds.getrandbits(64))


def rejection_rates(
    scenarios: Sequence[Scenario],
    tests: Sequence[str],
    alpha: float,
    resamples: int,
    seed: int,
    executor: Executor | None,
) -> tuple[RejectionRate, ...]:
    """Runs the trials, and returns a rate for each scenario and test."""
    batches = list(_batches(scenarios, seed))
    outcomes = run_tasks(_count_rejections, (scenarios, tests, alpha, resamples), batches, executor, "trials")
    totals = [[0] * len(tests) for _ in scenarios]
    for batch, outcome in zip(batches, outcomes):
        totals[batch.scenario] = [old + new for old, new in zip(totals[batch.scenario], outcome)]
    return tuple(
        RejectionRate(null=scenario.name, n=scenario.n, test=test, rejections=rejections, trials=scenario.trials)
        for scenario, counts in zip(scenarios, totals)
        for test, rejections in zip(tests, counts)
    )
