# SPDX-License-Identifier: MIT
"""Corrections for testing many hypotheses."""

from __future__ import annotations

from itertools import accumulate
from math import fsum

from .._checks import finite, one_of
from ..errors import InputError, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

CORRECTIONS = {
    "holm": "Holm correction",
    "fdr_bh": "Benjamini-Hochberg correction",
    "bonferroni": "Bonferroni correction",
    "none": "no correction",
    "hochberg": "Hochberg correction",
    "fdr_by": "Benjamini-Yekutieli correction",
}


def adjust_pvalues(pvalues: Iterable[float], method: str = "holm") -> list[float]:
    """Adjusted p-values, in the order given.

    >>> [round(p, 3) for p in adjust_pvalues([0.005, 0.032, 0.041, 0.180])]
    [0.02, 0.096, 0.096, 0.18]
    """
    one_of("method", method, CORRECTIONS)
    if isinstance(pvalues, (str, dict)) or not hasattr(pvalues, "__iter__"):
        raise InputError(f"pvalues must be a sequence of numbers; got {quoted(pvalues)}")
    raw = list(pvalues)
    for position, value in enumerate(raw):
        if type(value) is not float or not 0 <= value <= 1:
            raw[position] = finite(f"pvalues[{position}]", value)
            if not 0 <= raw[position] <= 1:
                raise InputError(f"pvalues[{position}] must lie from 0 to 1; got {quoted(value)}")
    if method == "none":
        return raw
    total = len(raw)
    order = sorted(range(total), key=raw.__getitem__)
    if method in ("fdr_bh", "fdr_by"):
        factor = total * (_harmonic(total) if method == "fdr_by" else 1)
        scaled = [factor * raw[at] / rank for rank, at in enumerate(order, 1)]
    else:
        scaled = [(total if method == "bonferroni" else total - passed) * raw[at] for passed, at in enumerate(order)]
    stepped = accumulate(scaled, max) if method == "holm" else reversed(list(accumulate(reversed(scaled), min)))
    for at, value in zip(order, stepped):
        raw[at] = value if value < 1.0 else 1.0
    return raw


def _harmonic(total: int) -> float:
    return fsum(1 / rank for rank in range(1, total + 1))


def least_inflation(method: str, total: int) -> float:
    """The factor on the smallest p-value, at best: when all the others are as small."""
    return total if method in ("holm", "bonferroni") else _harmonic(total) if method == "fdr_by" else 1
