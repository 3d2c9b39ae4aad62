# SPDX-License-Identifier: MIT
"""Forms thousands of integer sums at once, bit-sliced.

Bit j of every big integer belongs to sum j. A number is a list of such integers, one for each
binary place, so one `^` or `&` advances all the sums together. Scores are first turned into
integers, so that sums are exact and ties stay ties.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from math import frexp, ldexp

_MOST_STEPS = 10**6
# Rounding to this many bits errs by less than a quarter of the tolerance for equal values.
_GRID_BITS = 42
# int.bit_count arrived in Python 3.10.
count_bits: Callable[[int], int] = getattr(int, "bit_count", lambda bits: bin(bits).count("1"))


def added(columns: list[list[int]]) -> list[int]:
    """Returns the places of a total, from the masks that count at each binary place."""
    places: list[int] = []
    carries: list[int] = []
    while len(places) < len(columns) or any(carries):
        if len(places) < len(columns):
            carries += columns[len(places)]
        total = carries.pop() if len(carries) % 2 else 0
        addends = iter(carries)
        carries = []
        for first, second in zip(addends, addends):  # A full adder: three bits in, two out.
            partial = first ^ second
            carries.append((first & second) | (partial & total))
            total ^= partial
        places.append(total)
    return places


class Sums:
    """Holds many sums. Sum j is `offset` plus the number whose binary digits are bit j of each of `places`."""

    def __init__(self, places: list[int], offset: int, everyone: int) -> None:
        self.places, self.offset, self.everyone = places, offset, everyone

    @classmethod
    def weighted(cls, weights: Sequence[int], masks: Sequence[int], everyone: int) -> Sums:
        """Forms the sums in which sum j adds the weights whose mask has bit j set."""
        columns: list[list[int]] = [[] for _ in range(max(map(abs, weights)).bit_length() + 1)]
        offset = 0
        for weight, mask in zip(weights, masks):
            if weight:
                # In digits of -1, 0 and 1 (non-adjacent form) only a third are not 0, against a half
                # in binary. A digit -1 adds the complement of the mask, less one.
                triple = 3 * weight >> 1
                digits = triple ^ weight >> 1
                offset -= digits & ~triple
                complement = mask ^ everyone
                while digits:
                    digit = digits & -digits
                    columns[digit.bit_length() - 1].append(mask if triple & digit else complement)
                    digits ^= digit
        return cls(added(columns), offset, everyone)

    def negated(self) -> Sums:
        complements = [place ^ self.everyone for place in self.places]
        return Sums(complements, 1 - (1 << len(self.places)) - self.offset, self.everyone)

    def __add__(self, other: Sums) -> Sums:
        places, carry = [], 0
        for first, second in zip_longest(self.places, other.places, fillvalue=0):
            partial = first ^ second
            places.append(partial ^ carry)
            carry = (first & second) | (partial & carry)
        return Sums([*places, carry], self.offset + other.offset, self.everyone)

    def twos_complement(self, width: int) -> list[int]:
        """Returns the lowest `width` binary places of the sums themselves, offset included."""
        constant = [self.everyone * (self.offset >> place & 1) for place in range(width)]
        return (self + Sums(constant, 0, self.everyone)).places[:width]

    def above(self, bound: int) -> int:
        """Returns the mask of the sums that exceed the bound."""
        bound -= self.offset
        if bound < 0:
            return self.everyone
        greater = 0
        for place in self.places:
            greater = greater & place if bound & 1 else greater | place
            bound >>= 1
        return 0 if bound else greater


def units_per_score(values: Iterable[float], scale: float) -> float:
    """Returns what to multiply the values by before rounding.

    That is their common denominator if they have a small one (P@10, or scores kept to four
    places), which gives short integers. Otherwise it is a fine binary grid.
    """
    noise = 1e-14 * scale
    grid = ldexp(1.0, _GRID_BITS - frexp(scale)[1])
    common = 1
    for value in values:
        scaled = value * common
        if abs(scaled - round(scaled)) > noise * common:
            common *= _denominator(abs(scaled), noise * common)
            if common > _MOST_STEPS:
                return grid
    return min(common, grid)


def _denominator(value: float, noise: float) -> int:
    """Returns the denominator of the continued fraction's first convergent that is within the noise."""
    previous, current, rest = 0, 1, value % 1
    while rest > 1 / (2 * _MOST_STEPS) and current <= _MOST_STEPS:
        whole, rest = divmod(1 / rest, 1)
        previous, current = current, int(whole) * current + previous
        if abs(value * current - round(value * current)) <= noise * current:
            return current
    return _MOST_STEPS + 1


def integers(values: Iterable[float], units: float) -> list[int]:
    return [round(value * units) for value in values]
