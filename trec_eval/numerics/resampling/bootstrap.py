# SPDX-License-Identifier: MIT
"""Runs the studentized bootstrap, with no Python statement per draw.

With S the sum of a resample and Q its sum of squares, t rises with u = S / sqrt(n Q). That lies from
-1 to 1, and reaches either end when the variance is zero, so such resamples need no special case.

Topics form blocks of 256, so that a draw is one byte. `bytes.translate` turns a resample's draws
into base-128 digits of the rounded values, and `zlib.adler32`, whose low half is one plus the sum
of the bytes, adds them up. The rounding puts bounds on u; the few resamples that the bounds cannot
place are then summed exactly.
"""

from __future__ import annotations

import sys
from array import array
from collections import Counter
from itertools import accumulate, chain
from math import ceil, floor, fsum, inf, log, sqrt
from operator import mul
from random import Random
from struct import Struct
from zlib import adler32

from ..._tasks import resample_batches
from ..differences import largest
from .draws import BYTE_VALUES, block_counts, small_indices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import TypeVar

    from ..differences import Differences

    Number = TypeVar("Number", int, float)
    Draws = list["BlockDraws"]

# Adler-32 wraps at 65,521, which 515 digits cannot reach. A block gets more draws than that with a
# probability below 1e-40.
_BASE = 128
_DRAWS_HELD = 1 << 21


def _blocks(values: Sequence[Number]) -> list[Sequence[Number]]:
    return [values[start : start + BYTE_VALUES] for start in range(0, len(values), BYTE_VALUES)]


class BlockDraws:
    """Holds the positions that a batch of resamples drew from one block of topics."""

    def __init__(self, positions: bytes, lengths: Sequence[int]) -> None:
        self._positions, self._ends = positions, list(accumulate(lengths, initial=0))
        # Several times quicker than slicing.
        self._cut_into_rows = Struct("%ds" * len(lengths) % tuple(lengths)).unpack

    def __len__(self) -> int:
        return len(self._ends) - 1

    def row(self, resample: int) -> bytes:
        return self._positions[self._ends[resample] : self._ends[resample + 1]]

    def checksums(self, digit_of_position: bytes) -> list[int]:
        return list(map(adler32, self._cut_into_rows(self._positions.translate(digit_of_position))))


def draw_resamples(n: int, resamples: int, seed: int) -> Iterator[Draws]:
    random = Random(seed)
    sizes = list(map(len, _blocks(range(n))))
    most = min(max(_DRAWS_HELD // n, 32), 1 << 13)
    for rows in resample_batches(resamples, most):
        counts = [(n,) * rows] if len(sizes) == 1 else list(zip(*block_counts(random, sizes, rows)))
        yield [BlockDraws(small_indices(random, size, sum(lengths)), lengths) for size, lengths in zip(sizes, counts)]


class _RoundedSums:
    """Holds sums of `values` over resamples: each is `origin + step * count`, give or take `error`."""

    def __init__(self, values: list[float], coarsest_step: float) -> None:
        least, n = min(values), len(values)
        span = max(values) - least or 1.0
        digits = min(max(ceil(log(span / coarsest_step + 1, _BASE)), 1), 4)
        self.step = span / (_BASE**digits - 1)
        self.origin = n * least
        self.error = n * self.step * 0.500001
        rounded = [round((value - least) / self.step) for value in values]
        self._tables = [
            [bytes([level >> 7 * place & 127 for level in block]).ljust(BYTE_VALUES) for place in range(digits)]
            for block in _blocks(rounded)
        ]

    def counts(self, draws: Draws) -> Sequence[int]:
        # The resamples' totals are the 64-bit lanes of one integer.
        rows = len(draws[0])
        ones = int.from_bytes(array("Q", [1]) * rows, sys.byteorder)
        low_halves = ones * 0xFFFF
        total = 0
        for block, tables in zip(draws, self._tables):
            for place, table in enumerate(tables):
                checksums = array("Q", block.checksums(table))
                total += (int.from_bytes(checksums, sys.byteorder) & low_halves) - ones << 7 * place
        return array("Q", total.to_bytes(8 * rows, sys.byteorder)).tolist()


class Studentized:
    """Holds what is resampled: the differences times `unit`, `centred`.

    A resample is extreme if its u, or |u| if two-sided, reaches the `threshold`.
    """

    def __init__(self, differences: Differences, alternative: str) -> None:
        self._n = n = differences.n
        self._two_sided = alternative == "two-sided"
        self.unit = unit = (-1 if alternative == "less" else 1) / (largest(differences.values) or 1.0)
        observed = [value * unit for value in differences.values]
        tolerance = differences.tolerance * abs(unit)
        centre, least = differences.mean * unit, tolerance if differences.sd else inf
        self.centred = [value - centre if abs(value - centre) > least else 0.0 for value in observed]
        squares = fsum(map(mul, observed, observed))
        self.threshold = self.u(fsum(observed), squares) - tolerance / (sqrt(squares / n) or 1.0)

    def u(self, total: float, squares: float) -> float:
        return (abs(total) if self._two_sided else total) / sqrt(self._n * squares) if squares else 0.0


class Bootstrap(Studentized):
    def __init__(self, differences: Differences, alternative: str) -> None:
        super().__init__(differences, alternative)
        n, centred, sd = self._n, self.centred, differences.sd * abs(self.unit) or 1.0
        self._centred = _blocks(centred)
        # These steps leave a few resamples in a hundred to be summed exactly, which costs as much as
        # one more digit would.
        self._sums = _RoundedSums(centred, 0.07 * sd / sqrt(n))
        self._squares = _RoundedSums([value * value for value in centred], 0.15 * sd * sd)

    def _exact(self, draws: Draws, row: int) -> float:
        picked = (map(values.__getitem__, block.row(row)) for values, block in zip(self._centred, draws))
        values = list(chain.from_iterable(picked))
        return self.u(fsum(values), fsum(map(mul, values, values)))

    def _rounded_sums(self, counts: Iterable[int]) -> list[float]:
        origin, step = self._sums.origin, self._sums.step
        sums = [origin + step * count for count in counts]
        return list(map(abs, sums)) if self._two_sided else sums

    def _cut(self, u: float, side: int, square_counts: Iterable[int]) -> dict[int, float]:
        """Maps each rounded Q to the rounded S above which the true u surely exceeds `u` (side 1), or below
        which it surely does not reach it (side -1)."""
        squares, error = self._squares, side * self._sums.error
        origin = squares.origin + (side if u > 0 else -side) * squares.error
        step, n = squares.step, self._n
        return {count: u * sqrt(n * max(origin + step * count, 0.0)) + error for count in square_counts}

    def _split(self, draws: Draws, low: float, high: float) -> tuple[int, list[float]]:
        """Returns how many resamples are surely above `high`, and the exact u of those that may be between."""
        counts, squares = self._sums.counts(draws), self._squares.counts(draws)
        # Most resamples fall short of `low` whatever their Q, and need no closer look.
        lowest = min(self._cut(low, -1, (min(squares), max(squares))).values())
        above = floor((lowest - self._sums.origin) / self._sums.step)
        below = ceil((-lowest - self._sums.origin) / self._sums.step) if self._two_sided else -1
        near = [row for row, count in enumerate(counts) if count >= above or count <= below]
        near_squares = list(map(squares.__getitem__, near))
        floors, ceilings = self._cut(low, -1, set(near_squares)), self._cut(high, 1, set(near_squares))
        sure, unsure = 0, []
        for row, total, square in zip(near, self._rounded_sums(map(counts.__getitem__, near)), near_squares):
            if total > ceilings[square]:
                sure += 1
            elif total >= floors[square]:
                unsure.append(self._exact(draws, row))
        return sure, unsure

    def count_extreme(self, draws: Draws) -> int:
        if self._two_sided and self.threshold <= 0:
            return len(draws[0])
        sure, unsure = self._split(draws, self.threshold, self.threshold)
        return sure + sum(u >= self.threshold for u in unsure)

    def critical_value(self, alpha: float, resamples: int, seed: int) -> float:
        """Returns the t beyond which the test rejects at `alpha`, from the same resamples as the p-value."""
        rank = int(alpha * (resamples + 1) + 1e-9)
        if not 1 <= rank <= resamples:
            return inf
        low, high = self._bracket(rank, draw_resamples(self._n, resamples, seed))
        # Bins keep memory flat. Each remembers its largest value, so the interval errs only outward,
        # and by less than 1/65,536 of the bracket.
        counts: Counter[int] = Counter()
        tops: dict[int, float] = {}
        for draws in draw_resamples(self._n, resamples, seed):
            sure, unsure = self._split(draws, low, high)
            rank -= sure
            for u in unsure:
                position = floor((u - low) / (high - low) * 65536)
                counts[position] += 1
                tops[position] = max(u, tops.get(position, u))
        u = tops[_nth_largest(counts, rank)]
        return u * sqrt((self._n - 1) / (1 - u * u)) if abs(u) < 1 - 1e-13 else u * inf

    def _bracket(self, rank: int, batches: Iterable[Draws]) -> tuple[float, float]:
        """Returns bounds on the u of that rank, from the rounded sums alone."""
        bins = 256 * sqrt(self._n)
        lows: Counter[int] = Counter()
        highs: Counter[int] = Counter()
        squares, error, n = self._squares, self._sums.error, self._n
        for draws in batches:
            sums, counts = self._rounded_sums(self._sums.counts(draws)), squares.counts(draws)
            roots = {
                count: [
                    sqrt(n * max(squares.origin + squares.step * count + side, 1e-200)) / bins
                    for side in (-squares.error, squares.error)
                ]
                for count in set(counts)
            }
            spans = list(map(roots.__getitem__, counts))
            lows.update([floor((s - error) / root[s > error]) for s, root in zip(sums, spans)])
            highs.update([ceil((s + error) / root[s < -error]) for s, root in zip(sums, spans)])
        return max(_nth_largest(lows, rank) / bins, -1.0) - 1e-9, min(_nth_largest(highs, rank) / bins, 1.0) + 1e-9


def _nth_largest(counts: Counter[int], rank: int) -> int:
    values = sorted(counts, reverse=True)
    return next(value for value, seen in zip(values, accumulate(map(counts.__getitem__, values))) if seen >= rank)


def count_extreme(pairs: Sequence[Differences], alternative: str, resamples: int, seed: int) -> list[int]:
    """Counts the resamples at least as extreme as the data, for each set of differences. All are equally long."""
    bootstraps = [Bootstrap(differences, alternative) for differences in pairs]
    counts = [0] * len(pairs)
    for draws in draw_resamples(pairs[0].n, resamples, seed):
        for index, bootstrap in enumerate(bootstraps):
            counts[index] += bootstrap.count_extreme(draws)
    return counts
