# SPDX-License-Identifier: MIT
"""Settle most simulated trials of a resampling test from its first few resamples.

A trial asks only whether p is at most alpha. Once more than alpha of all the resamples have been
extreme it is not, and under the null that comes early (Besag and Clifford, 1991). A screen walks
through the test's own draws, and counts a resample only if it is extreme by a margin that covers
rounding. So it never changes a decision: whatever it leaves open goes to the test itself.
"""

from __future__ import annotations

from itertools import compress, islice
from math import fsum, hypot, sqrt
from operator import itemgetter

from ..resampling.bootstrap import Studentized, draw_resamples
from ..resampling.draws import BYTE_VALUES
from ..resampling.permutation import draw_masks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ..differences import Differences

    # For each resample of a two-sided test with this many and this seed: is it surely extreme?
    Screen = Callable[[Differences, int, int], Iterator[bool]]

_MARGIN = 1e-9
_MOST_ROWS = 150  # Walking further is expected to cost more than the test, which sums all resamples together.
_BITS = [bytes(value >> place & 1 for value in range(BYTE_VALUES)) for place in range(8)]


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
    """True only if the test's p-value, (extreme resamples + 1) / (resamples + 1), is above alpha."""
    enough = int(alpha * (resamples + 1) + _MARGIN * resamples)
    # The t-test's p-value is about the share of resamples that are extreme.
    if differences.t_pvalue() * min(resamples, _MOST_ROWS) < 1.3 * enough:
        return False
    return sum(islice(filter(None, screen(differences, resamples, seed)), enough)) == enough
