# SPDX-License-Identifier: MIT
"""Holds the table of corrections for testing many hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from math import fsum, inf

from .._checks import finite, one_of
from .._records import Record
from ..errors import InputError, quoted

Columns = Sequence[Sequence[float]]


class Evidence(Record):
    """Holds what a correction sees of a family. Only one that is `pooled` gets more than the p-values."""

    pvalues: Sequence[float]
    differences: Sequence[float] = ()
    pairs: Sequence[tuple[int, int]] = ()
    columns: Columns = ()
    resamples: int = 0
    seed: int = 0


class Correction(Record):
    title: str
    adjust: Callable[[Evidence], list[float]]
    aliases: tuple[str, ...] = ()
    corrects: bool = True
    familywise: bool = True  # It controls the chance of any false finding.
    # The factor on the smallest p-value of a family of this size, at best: when all the others are as small.
    # None stands for 1.
    least_inflation: Callable[[int], float] | None = None
    pooled: bool = False  # It works on the scores of all pairs of systems on one measure.
    draws: bool = False
    reach: Callable[[Columns, float], float] | None = None  # At an alpha, of intervals that hold all at once.


def _stepped(pvalues: Sequence[float], scale: Callable[[float, int], float], *, down: bool = False) -> list[float]:
    """Scales each p-value by its rank from the smallest, then keeps them in order, from one end or the other."""
    order = sorted(range(len(pvalues)), key=pvalues.__getitem__)
    scaled = map(scale, map(pvalues.__getitem__, order), range(1, len(order) + 1))
    stepped = accumulate(scaled, max) if down else reversed(list(accumulate(reversed(list(scaled)), min)))
    adjusted = [1.0] * len(order)
    for at, value in zip(order, stepped):
        if value < 1.0:
            adjusted[at] = value
    return adjusted


def _holm(family: Evidence) -> list[float]:
    beyond = len(family.pvalues) + 1
    return _stepped(family.pvalues, lambda p, rank: (beyond - rank) * p, down=True)


def _hochberg(family: Evidence) -> list[float]:
    beyond = len(family.pvalues) + 1
    return _stepped(family.pvalues, lambda p, rank: (beyond - rank) * p)


def _bonferroni(family: Evidence) -> list[float]:
    size = len(family.pvalues)
    return [min(size * p, 1.0) for p in family.pvalues]


def _false_discoveries(family: Evidence, dependence: float = 1.0) -> list[float]:
    factor = len(family.pvalues) * dependence
    return _stepped(family.pvalues, lambda p, rank: factor * p / rank)


def _harmonic(size: int) -> float:
    return fsum(1 / rank for rank in range(1, size + 1))


def _tukey(family: Evidence) -> list[float]:
    from .tukey import StudentizedRange, pooled_error

    error, df = pooled_error(family.columns)
    tail = StudentizedRange(len(family.columns), df).tail
    return [tail(each and (abs(each) / error if error else inf)) for each in family.differences]


def _tukey_reach(columns: Columns, alpha: float) -> float:
    from .tukey import critical_range, pooled_error

    error, df = pooled_error(columns)
    return critical_range(alpha, len(columns), df) * error


def _randomized_tukey(family: Evidence) -> list[float]:
    from .tukey import randomized_tukey

    return randomized_tukey(family.columns, family.pairs, family.resamples, family.seed)


CORRECTIONS = {
    "holm": Correction(title="Holm correction", adjust=_holm, least_inflation=float),
    "fdr_bh": Correction(
        title="Benjamini-Hochberg correction", adjust=_false_discoveries, aliases=("bh", "BH"), familywise=False
    ),
    "bonferroni": Correction(title="Bonferroni correction", adjust=_bonferroni, least_inflation=float),
    "none": Correction(
        title="no correction", adjust=lambda family: list(family.pvalues), corrects=False, familywise=False
    ),
    "hochberg": Correction(title="Hochberg correction", adjust=_hochberg),
    "fdr_by": Correction(
        title="Benjamini-Yekutieli correction",
        adjust=lambda family: _false_discoveries(family, _harmonic(len(family.pvalues))),
        aliases=("by", "BY"),
        familywise=False,
        least_inflation=_harmonic,
    ),
    "tukey": Correction(title="Tukey's HSD", adjust=_tukey, pooled=True, reach=_tukey_reach),
    "randomized_tukey": Correction(title="randomized Tukey HSD", adjust=_randomized_tukey, pooled=True, draws=True),
}


def correction_name(argument: str, spelling: object, *, pooled: bool) -> str:
    """Returns the table's name for a spelling. The `pooled` corrections are legal only if asked for."""
    name = next((name for name, each in CORRECTIONS.items() if str(spelling) in each.aliases), spelling)
    return one_of(argument, name, [name for name, each in CORRECTIONS.items() if pooled or not each.pooled])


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
