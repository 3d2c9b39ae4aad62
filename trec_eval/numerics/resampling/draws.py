# SPDX-License-Identifier: MIT
"""Draws uniform random indices in bulk, the same on every Python version."""

from __future__ import annotations

import struct
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, repeat
from math import floor, sqrt
from random import Random

BYTE_VALUES = 256


@lru_cache(maxsize=BYTE_VALUES)
def _reduction(bound: int) -> tuple[bytes, bytes]:
    fair = BYTE_VALUES - BYTE_VALUES % bound
    return bytes(value % bound for value in range(BYTE_VALUES)), bytes(range(fair, BYTE_VALUES))


def small_indices(random: Random, bound: int, count: int) -> bytes:
    """Draws `count` numbers below `bound`, at most 256. Bytes that would bias the remainder are deleted."""
    if bound == BYTE_VALUES:
        return random.randbytes(count)
    table, unfair = _reduction(bound)
    drawn = b""
    while len(drawn) < count:
        needed = (count - len(drawn)) * BYTE_VALUES // (BYTE_VALUES - len(unfair))
        drawn += random.randbytes(needed + 4 * int(sqrt(needed))).translate(table, unfair)
    return drawn[:count]


def indices(random: Random, bound: int, count: int) -> Sequence[int]:
    if bound <= BYTE_VALUES:
        return small_indices(random, bound, count)
    # From 64 bits, the bias of the remainder is below the precision of a float.
    return [value % bound for value in struct.unpack(f"<{count}Q", random.randbytes(8 * count))]


def block_counts(random: Random, sizes: Sequence[int], resamples: int) -> list[list[int]]:
    """Counts, for each resample, how many of n draws fall in each block. All blocks but the last hold 256.

    Independent Poisson counts, given their total, are multinomial. So draw them with a mean total a
    little below n, try again if it exceeds n, and add the few draws that are missing one by one.
    """
    n = sum(sizes)
    uniform, blocks = random.random, n / BYTE_VALUES
    rate = 1 - 0.5 / sqrt(n)
    tables = [_poisson_table(size * rate) for size in sizes]
    rows: list[list[int]] = []
    while len(rows) < resamples:
        counts = [bisect_right(table, uniform()) for table in tables]
        missing = n - sum(counts)
        if missing >= 0:
            for _ in repeat(None, missing):
                counts[floor(uniform() * blocks)] += 1
            rows.append(counts)
    return rows


@lru_cache(maxsize=8)
def _poisson_table(mean: float) -> list[float]:
    masses = accumulate(range(1, 2 * BYTE_VALUES), lambda mass, count: mass * mean / count, initial=1.0)
    cumulative = list(accumulate(masses))
    return [value / cumulative[-1] for value in cumulative]
