# SPDX-License-Identifier: MIT
"""The named options of formulas, as in `NRBP(beta=0.8)`. Each `parse` raises ValueError."""

from __future__ import annotations

from .._records import Record
from .graded import GDEVAL_TOP_GRADE
from .parameters import gain_pairs, not_negative, share, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .parameters import Gains


class Setting(Record):
    parse: Callable[[str], Any]
    expects: str
    default: Any


def _level(text: str) -> float:
    value = within(text, 0, 2**62)
    return int(value) if value.is_integer() else value


def _truth(text: str) -> bool:
    return bool(("false", "true").index(text))


def _gains_in_braces(text: str) -> Gains:
    if text[:1] + text[-1:] != "{}":
        raise ValueError(text)
    pairs = gain_pairs(list(filter(None, text[1:-1].split(","))), ":")
    # ir_measures prints only the pairs that change something.
    return not_negative(tuple((grade, gain) for grade, gain in pairs if gain != max(grade, 0) and gain != grade))


_FROM_0_TO_1, _TRUE_OR_FALSE = "a number from 0 to 1", "True or False"
SETTINGS = {
    "rel": Setting(parse=_level, expects="a grade of 0 or more", default=None),
    "judged_only": Setting(parse=_truth, expects=_TRUE_OR_FALSE, default=None),
    "gains": Setting(parse=_gains_in_braces, expects="grades and gains of 0 or more, as in {1:1,2:5}", default=()),
    "least_grade": Setting(parse=_level, expects="the lowest grade that has a gain", default=0),
    "max_rel": Setting(
        parse=lambda text: within(text, 1, 1000), expects="a top grade from 1 to 1,000", default=GDEVAL_TOP_GRADE
    ),
    "alpha": Setting(parse=share, expects=_FROM_0_TO_1, default=0.5),
    "beta": Setting(parse=share, expects=_FROM_0_TO_1, default=0.5),
    "p": Setting(parse=share, expects=_FROM_0_TO_1, default=0.95),
    "normalize": Setting(parse=_truth, expects=_TRUE_OR_FALSE, default=True),
}
