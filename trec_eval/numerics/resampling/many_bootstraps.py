# SPDX-License-Identifier: MIT
"""Runs the two-sided bootstrap of many pairs of few systems, on all resamples at once.

It uses the draws of `bootstrap`, and gives its counts. A resample is known by how often it drew each
topic. Those counts are held bit-sliced, so `bitsums` forms a weighted sum for every resample together.

A resample is extreme if S ** 2 >= n u ** 2 Q, where S is its sum, Q its sum of squares and u the
threshold. S is linear, so each system is summed once; a pair subtracts two such sums and squares the
leading bits. Only Q is summed for each pair, from weights of a few bits. The rounding has known
bounds, and the few resamples that lie within them are summed exactly.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import frexp, fsum, ldexp
from operator import mul

from ..differences import Differences, largest, mean
from .bitsums import Sums, added, count_bits
from .bootstrap import Studentized, count_extreme, draw_resamples
from .draws import BYTE_VALUES

_COUNTS_HELD = 1 << 23
_MOST_ROWS = 1 << 14
_SCORE_BITS = 30
# Counting the draws by topic costs about as much as twenty single tests. With more topics than this, so few
# resamples fit in a batch that little is gained.
_FEWEST_PAIRS, _MOST_TOPICS = 20, 2048
# Finer rounding costs more additions, and coarser more exact sums.
_SUM_BITS, _SQUARE_BITS = 11, 8
_BINARY_DIGITS = [bytes(b"01"[count >> place & 1] for count in range(BYTE_VALUES)) for place in range(8)]


def _counted(n: int, resamples: int, seed: int) -> Iterator[list[bytearray]]:
    """Yields batches of rows, each with how often one resample drew each topic."""
    rows: list[bytearray] = []
    for draws in draw_resamples(n, resamples, seed):
        if rows and len(rows) + len(draws[0]) > min(_COUNTS_HELD // n, _MOST_ROWS):
            yield rows
            rows = []
        for resample in range(len(draws[0])):
            row = bytearray()
            for block in draws:
                counts = [0] * min(n - len(row), BYTE_VALUES)
                for position in block.row(resample):
                    counts[position] += 1
                row.extend(counts)
            rows.append(row)
    yield rows


class _Batch:
    def __init__(self, rows: list[bytearray]) -> None:
        self.rows, self.everyone = rows, (1 << len(rows)) - 1
        n, flat = len(rows[0]), b"".join(reversed(rows))
        # Each mask has the resamples whose count of one topic has a 1 at one binary place.
        self._masks: list[int] = []
        self._meanings: list[tuple[int, int]] = []
        for topic in range(n):
            counts = flat[topic::n]
            for place, digits in enumerate(_BINARY_DIGITS):
                if b"1" in (bits := counts.translate(digits)):
                    self._masks.append(int(bits, 2))
                    self._meanings.append((topic, place))

    def sums(self, weights: Sequence[int]) -> Sums:
        return Sums.weighted([weights[topic] << place for topic, place in self._meanings], self._masks, self.everyone)


def _magnitudes(a: Sequence[int], b: Sequence[int]) -> list[int]:
    """Returns the places of |a - b|, or of one less, from two's complements."""
    places, borrow = [], 0
    for first, second in zip(a, b):
        differ = first ^ second
        places.append(differ ^ borrow)
        borrow ^= differ & (second ^ borrow)
    return [place ^ places[-1] for place in places[:-1]]


def _squared(places: Sequence[int], dropped: int, everyone: int) -> Sums:
    """Squares in units of 2 ** dropped. The products below that are left out, and sum to under `dropped` units."""
    columns: list[list[int]] = [[] for _ in range(2 * len(places))]
    for at, place in enumerate(places):
        columns[2 * at].append(place)
        for other in range(max(dropped - at - 1, 0), at):
            columns[at + other + 1].append(place & places[other])
    return Sums(added(columns[dropped:]), 0, everyone)


def _count(test: Studentized, tolerance: float, units: float, a: list[int], b: list[int], batch: _Batch) -> int:
    """Counts the extreme resamples of a pair. `a` and `b` sum centred scores, each times `units` and rounded."""
    centred, everyone, n = test.centred, batch.everyone, len(test.centred)
    squares = list(map(mul, centred, centred))
    # The |S| that is just extreme is `factor` times the root of Q / n, and so is at most `highest`.
    factor, spread, widest = test.threshold * n * units / test.unit, mean(squares), largest(centred)
    shift = min(max(frexp(factor * spread / widest)[1] - _SUM_BITS, 0), len(a) - 2)
    factor = ldexp(factor, -shift)
    highest = factor * widest
    sum_error = 2 + ldexp(n * (1.01 + 2 * tolerance * units), -shift)
    places = _magnitudes(a[shift:], b[shift:])
    kept = int(highest + sum_error).bit_length()
    huge = 0
    for place in places[kept:]:
        huge |= place

    dropped = max(frexp(factor * factor * spread / n)[1] - _SQUARE_BITS, 0)
    per_square = ldexp(factor * factor / n, -dropped)
    excess = _squared(places[:kept], dropped, everyone) + batch.sums([-round(per_square * each) for each in squares])
    error = int(n / 2 + ldexp((2 * highest + 3 * sum_error) * sum_error, -dropped)) + 2
    sure = excess.above(error) | huge
    unsure = (excess.above(-error - dropped) | sure) ^ sure

    count = count_bits(sure)
    while unsure:
        resample = unsure.bit_length() - 1
        unsure ^= 1 << resample
        row = batch.rows[resample]
        count += test.u(fsum(map(mul, row, centred)), fsum(map(mul, row, squares))) >= test.threshold
    return count


def count_extreme_for_pairs(
    columns: Mapping[int, Sequence[float]],
    pairs: Mapping[tuple[int, int], Differences],
    alternative: str,
    resamples: int,
    seed: int,
) -> list[int]:
    """Does `bootstrap.count_extreme` for each pair of columns."""
    n = next(iter(pairs.values())).n
    units = ldexp(1.0, _SCORE_BITS - frexp(max(each.scale for each in pairs.values()))[1])
    # One unit serves all pairs. Those that it is too coarse for are tested singly.
    shared = {pair for pair, each in pairs.items() if each.sd * units > 1 << _SCORE_BITS // 2}
    if alternative != "two-sided" or len(shared) < _FEWEST_PAIRS or n > _MOST_TOPICS:
        shared = set()
    counts = dict.fromkeys(pairs, 0)
    if single := [pair for pair in pairs if pair not in shared]:
        counts.update(zip(single, count_extreme([pairs[pair] for pair in single], alternative, resamples, seed)))
    if not shared:
        return list(counts.values())
    centres = {system: mean(columns[system]) for pair in shared for system in pair}
    weights = {
        system: [round((score - centre) * units) for score in columns[system]] for system, centre in centres.items()
    }
    width = _SCORE_BITS + 3 + n.bit_length()
    for rows in _counted(n, resamples, seed):
        batch = _Batch(rows)
        sums = {system: batch.sums(column).twos_complement(width) for system, column in weights.items()}
        for a, b in shared:
            test = Studentized(pairs[a, b], alternative)
            tolerance = pairs[a, b].tolerance
            counts[a, b] += _count(test, tolerance, units, sums[a], sums[b], batch) if test.threshold > 0 else len(rows)
    return list(counts.values())
