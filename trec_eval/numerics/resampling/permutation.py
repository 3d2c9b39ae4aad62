# SPDX-License-Identifier: MIT
"""Runs the sign-flip test, on all resamples at once.

Each topic draws one big integer, whose bit j says whether resample j flips that topic. Flipping a
set of topics whose differences add up to X turns the total S into S - 2X, so a resample is at least
as extreme as the data when X is outside the range from 0 to S. `bitsums` forms every X together. A
first pass uses only the leading bits of the differences; the full ones are summed only for a
resample that is then too close to call.

The exact p-value draws nothing: it counts the subsets of the differences that have a small sum.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, repeat
from math import gcd
from random import Random

from ..._tasks import resample_batches
from ...errors import InputError
from ..differences import Differences
from .bitsums import Sums, count_bits, integers, units_per_score

_MASK_BITS_HELD = 1 << 27
_MOST_SINGLY = 60  # Summing more resamples than this one by one takes longer than summing them all.


def draw_masks(n: int, resamples: int, seed: int) -> Iterator[tuple[list[int], int]]:
    """Yields batches of one mask a topic, with the mask of all the batch's resamples."""
    random = Random(seed)
    most = min(max(_MASK_BITS_HELD // n, 256), 1 << 14)
    for size in resample_batches(resamples, most):
        yield [random.getrandbits(size) for _ in range(n)], (1 << size) - 1


def tie_slack(differences: Differences, units: float) -> int:
    """Returns how far apart two values of X may be and still tie. It covers rounding to integers too."""
    per_topic = differences.tolerance * units / 2
    return int(per_topic * len(differences.nonzero())) if per_topic * differences.n >= 1 else 0


def integer_weights(differences: Differences) -> tuple[list[int], int]:
    """Returns the differences as integers, and their `tie_slack`."""
    values = [value if abs(value) > differences.tolerance else 0.0 for value in differences.values]
    units = units_per_score(values, differences.scale)
    return integers(values, units), tie_slack(differences, units)


def _bounds(total: int, slack: int, alternative: str) -> tuple[int | None, int | None]:
    """Returns two bounds: a resample is extreme if X <= the first, or X > the second."""
    if alternative == "two-sided":
        return min(total, 0) + slack, max(total, 0) - slack - 1
    return (slack, None) if alternative == "greater" else (None, -slack - 1)


def _extreme(sums: Sums, low: int | None, high: int | None) -> int:
    below = 0 if low is None else sums.above(low) ^ sums.everyone
    return below if high is None else below | sums.above(high)


def count_extreme(differences: Differences, alternative: str, resamples: int, seed: int) -> int:
    weights, slack = integer_weights(differences)
    low, high = _bounds(sum(weights), slack, alternative)
    # Enough leading bits that few resamples lie within the error of a bound.
    shift = max(max(map(abs, weights)).bit_length() - 14 - len(weights).bit_length() // 2, 0)
    leading = [(weight + (1 << shift >> 1)) >> shift for weight in weights]
    errors = [weight - (rounded << shift) for weight, rounded in zip(weights, leading)]
    most = sum(error for error in errors if error > 0)
    least = sum(errors) - most

    def coarse(sums: Sums, low_error: int, high_error: int) -> int:
        return _extreme(
            sums,
            None if low is None else (low - low_error) >> shift,
            None if high is None else (high - high_error) >> shift,
        )

    count = 0
    for masks, everyone in draw_masks(len(weights), resamples, seed):
        sums = Sums.weighted(leading, masks, everyone)
        extreme = coarse(sums, most, least)
        unsure = shift and extreme ^ coarse(sums, least, most)
        if count_bits(unsure) > _MOST_SINGLY:
            extreme, unsure = _extreme(Sums.weighted(weights, masks, everyone), low, high), 0
        while resample := unsure & -unsure:
            unsure ^= resample
            total = sum(compress(weights, map(resample.__and__, masks)))
            extreme |= _extreme(Sums([], total, resample), low, high)
        count += count_bits(extreme)
    return count


def count_extreme_for_pairs(
    columns: Mapping[int, Sequence[float]],
    pairs: Mapping[tuple[int, int], Differences],
    alternative: str,
    resamples: int,
    seed: int,
) -> list[int]:
    """Does `count_extreme` for each pair of columns. X is linear, so each system is summed only once."""
    # One unit serves all pairs, so it must be fine enough for the smallest scores.
    scale = min((each.scale for each in pairs.values() if not each.all_zero), default=1.0)
    units = units_per_score((value for column in columns.values() for value in column), scale)
    weights = {system: integers(column, units) for system, column in columns.items()}
    totals = {system: sum(column) for system, column in weights.items()}
    bounds = [
        _bounds(totals[a] - totals[b], tie_slack(differences, units), alternative)
        for (a, b), differences in pairs.items()
    ]
    counts = [0] * len(pairs)
    for masks, everyone in draw_masks(len(next(iter(weights.values()))), resamples, seed):
        sums = {system: Sums.weighted(column, masks, everyone) for system, column in weights.items()}
        negated = {system: each.negated() for system, each in sums.items()}
        for index, (a, b) in enumerate(pairs):
            counts[index] += count_bits(_extreme(sums[a] + negated[b], *bounds[index]))
    return counts


# Each limit is a few seconds and a few hundred megabytes.
MAX_OFF_LATTICE = 44
_MOST_TABLE_BITS = 4 * 10**8
_MOST_BIT_STEPS = 6 * 10**10


def check_reach(weights: Sequence[int]) -> None:
    """Refuses weights that are out of reach in the worst case, so that running does not depend on the outcome."""
    sizes = [abs(weight) for weight in weights if weight]
    if len(sizes) > MAX_OFF_LATTICE and not _fits_table(len(sizes), sum(sizes) // gcd(*sizes) // 2):
        raise InputError(
            f'num_resamples="exact" is out of reach: {len(sizes):,} topics differ, the limit is '
            f"{MAX_OFF_LATTICE}, and the scores are not coarse enough (as P@10 is) to count on a lattice; "
            "give a number of resamples instead"
        )


def _fits_table(n: int, limit: int) -> bool:
    return n * limit <= _MOST_TABLE_BITS and n * n * limit <= _MOST_BIT_STEPS


def sign_flip_pvalue(weights: Sequence[int], slack: int, alternative: str) -> float:
    """Returns the share of sign patterns whose sum is as extreme as the weights' own, ties within 2 * slack."""
    check_reach(weights)
    sizes = sorted(abs(weight) for weight in weights if weight)
    observed = sum(weights)
    observed = abs(observed) if alternative == "two-sided" else observed if alternative == "greater" else -observed
    # Making a subset with sum X negative gives the total less 2X.
    count = _count_subsets(sizes, (sum(sizes) - observed) // 2 + slack)
    return min(count * (2 if alternative == "two-sided" else 1) / (1 << len(sizes)), 1.0)


def _count_subsets(sizes: list[int], limit: int) -> int:
    """Counts how many subsets add up to at most `limit`."""
    if limit < 0:
        return 0
    if 2 * limit >= sum(sizes):
        return (1 << len(sizes)) - _count_subsets(sizes, sum(sizes) - limit - 1)
    step = gcd(*sizes)
    sizes, limit = [size // step for size in sizes], limit // step
    n = len(sizes)
    if n > MAX_OFF_LATTICE or (_fits_table(n, limit) and n * n * limit < 2000 << n // 2):
        return _count_on_lattice(sizes, limit)
    return _meet_in_the_middle(sizes, limit)


def _count_on_lattice(sizes: list[int], limit: int) -> int:
    """Multiplies out the product of (1 + x^size), with the coefficients as lanes of one integer."""
    lane = len(sizes) + 1
    kept = (1 << lane * (limit + 1)) - 1
    product = 1
    for size in sizes:
        if size <= limit:
            product = (product + (product << lane * size)) & kept
    # As with casting out nines, this remainder is the sum of the lanes.
    return product % ((1 << lane) - 1)


def _meet_in_the_middle(sizes: list[int], limit: int) -> int:
    """Lists the sums of each half, then counts the pairs that fit (Horowitz and Sahni, 1974)."""
    # Counting once with the second size and once without saves listing half of the sums on the right.
    left, right = _subset_sums(sizes[::2], limit), _subset_sums(sizes[3::2], limit)
    rooms = (float(limit), float(limit - sizes[1]))
    return sum(sum(map(bisect_right, repeat(left), map(room.__sub__, right))) for room in rooms)


def _subset_sums(sizes: list[int], limit: int) -> list[float]:
    # Floats hold these integers exactly, and sort faster. Each sort merges two sorted runs.
    sums = [0.0]
    for size in map(float, sizes):
        sums += [total + size for total in sums[: bisect_right(sums, limit - size)]]
        sums.sort()
    return sums
