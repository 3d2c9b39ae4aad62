# SPDX-License-Identifier: MIT
"""Computes exact sign-flip p-values, by counting the subsets of the weights that have a small sum."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import repeat
from math import gcd

from ...errors import InputError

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
