# SPDX-License-Identifier: MIT
"""Measures false-positive rates by simulation, using the same test code as every comparison.

A screen settles most trials of a resampling test from its first few resamples. A trial asks only whether p is at most
alpha. Once more than alpha of all the resamples have been extreme it is not, and under the null that comes early
(Besag and Clifford, 1991). A screen walks through the test's own draws, and counts a resample only if it is extreme by
a margin that covers rounding. So it never changes a decision: whatever it leaves open goes to the test itself.
"""

from __future__ import annotations

from itertools import compress, islice
from math import ceil, fsum, hypot, sqrt
from operator import itemgetter
from random import Random

from ..._records import Record
from ..._tasks import run_tasks
from ..differences import Differences, largest
from ..paired import TESTS, PairedTest
from ..rank_tests import RANK_TESTS
from ..resampling.bootstrap import Studentized, draw_resamples
from ..resampling.draws import BYTE_VALUES
from ..resampling.permutation import draw_masks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from concurrent.futures import Executor

    from .nulls import Null

    # For each resample of a two-sided test with this many and this seed: is it surely extreme?
    Screen = Callable[[Differences, int, int], Iterator[bool]]

SIMULATED_TESTS = (*TESTS, *RANK_TESTS)
_VALUES_PER_TASK = 100_000
_Z = 1.959963984540054  # The normal quantile for 95% intervals.
_MARGIN = 1e-9
_MOST_ROWS = 150  # Walking further is expected to cost more than the test, which sums all resamples together.
_BITS = [bytes(value >> place & 1 for value in range(BYTE_VALUES)) for place in range(8)]


class RejectionRate(Record):
    """Counts the `trials` that a `test` rejected, each on `n` differences drawn from the `null` of this name."""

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
    """Describes trials of `n` topics, shared evenly among `nulls` and reported together under `name`."""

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
    """Makes a function that says whether the test rejects, given the differences and a seed."""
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


def _sign_flips(differences: Differences, resamples: int, seed: int) -> Iterator[bool]:
    values, margin = differences.values, _MARGIN * differences.n * differences.scale
    total = fsum(values)
    low, high = min(total, 0.0) - margin, max(total, 0.0) + margin
    for masks, everyone in draw_masks(differences.n, resamples, seed):
        width = everyone.bit_length() // 8 + 1
        packed = b"".join([mask.to_bytes(width, "little") for mask in masks])
        for row in range(everyone.bit_length()):
            if not row % 8:
                octets = packed[row // 8 :: width]
            yield not low <= sum(compress(values, octets.translate(_BITS[row % 8]))) <= high


def _bootstraps(differences: Differences, resamples: int, seed: int) -> Iterator[bool]:
    test, n = Studentized(differences, "two-sided"), differences.n
    # Picking the last item, a zero, twice more makes `itemgetter` give a tuple however few were drawn.
    blocks = [[*test.centred[start : start + BYTE_VALUES], 0.0] for start in range(0, n, BYTE_VALUES)]
    bound = (test.threshold + _MARGIN) * sqrt(n)
    for draws in draw_resamples(n, resamples, seed):
        for row in range(len(draws[0])):
            total = root = 0.0
            for block, values in zip(draws, blocks):
                picked = itemgetter(-1, -1, *block.row(row))(values)
                total, root = total + sum(picked), hypot(root, hypot(*picked))
            yield abs(total) > bound * root


SCREENS: dict[str, Screen] = {"permutation": _sign_flips, "bootstrap": _bootstraps}


def surely_above(alpha: float, screen: Screen, differences: Differences, resamples: int, seed: int) -> bool:
    """Returns True only if the test's p-value, (extreme resamples + 1) / (resamples + 1), is above alpha."""
    enough = int(alpha * (resamples + 1) + _MARGIN * resamples)
    # The t-test's p-value is about the share of resamples that are extreme.
    if differences.t_pvalue() * min(resamples, _MOST_ROWS) < 1.3 * enough:
        return False
    return sum(islice(filter(None, screen(differences, resamples, seed)), enough)) == enough
