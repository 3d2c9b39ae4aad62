# SPDX-License-Identifier: MIT
"""Corrections, for p-values from anywhere."""

from __future__ import annotations

from .._checks import finite
from ..errors import InputError, quoted
from ..numerics.corrections import CORRECTIONS, Evidence, correction_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def adjust_pvalues(pvalues: Iterable[float], method: str = "holm") -> list[float]:
    """Which of these p-values still count, given how many there are? Returns them adjusted, in the order given.

    `method` is "holm", "bonferroni", "hochberg", "fdr_bh", "fdr_by" or "none". Raises `InputError` for another
    method, or for a value outside 0 to 1.

    >>> [round(p, 3) for p in adjust_pvalues([0.005, 0.032, 0.041, 0.180])]
    [0.02, 0.096, 0.096, 0.18]
    """
    correction = CORRECTIONS[correction_name("method", method, pooled=False)]
    if isinstance(pvalues, (str, dict)) or not hasattr(pvalues, "__iter__"):
        raise InputError(f"pvalues must be a sequence of numbers; got {quoted(pvalues)}")
    raw = list(pvalues)
    for position, value in enumerate(raw):
        if type(value) is not float or not 0 <= value <= 1:
            raw[position] = finite(f"pvalues[{position}]", value)
            if not 0 <= raw[position] <= 1:
                raise InputError(f"pvalues[{position}] must lie from 0 to 1; got {quoted(value)}")
    return correction.adjust(Evidence(pvalues=raw))
