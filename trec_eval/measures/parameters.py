# SPDX-License-Identifier: MIT
"""The parameters that measures take, read from the text after the name. Each raises ValueError."""

from __future__ import annotations

import math

from .._records import Record
from ..formats.values import number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Parameter(Record):
    parse: Callable[[str], Any]
    expects: str
    # With `each`, a comma-separated list gives one measure per item, named by this format.
    each: str = ""


def _within(text: str, least: float, most: float) -> float:
    value = number(text)
    if not least <= value <= most or math.isinf(value):
        raise ValueError(text)
    return value


def _cutoff(text: str) -> int:
    # The C tool drops a fraction here, and its own tests rely on that.
    return int(_within(text, 1, 2**62))


def _recall_level(text: str) -> float:
    return _within(text, 0, 1)


def _multiple(text: str) -> float:
    return _within(text, 0, 1e9)


def _recall_levels(text: str) -> tuple[float, ...]:
    return tuple(sorted(map(_recall_level, text.split(","))))


def _weight(text: str) -> float:
    return _within(text, -1e100, 1e100)


def _four_weights(text: str) -> tuple[float, ...]:
    hit, false_alarm, miss, rejection = map(_weight, text.split(","))
    return hit, false_alarm, miss, rejection


def _gains(text: str) -> tuple[tuple[int, float], ...]:
    pairs = [(int(grade), _weight(gain)) for grade, gain in (item.split("=") for item in text.split(","))]
    if len(dict(pairs)) < len(pairs) or min(pairs)[0] < 0:
        raise ValueError(text)
    return tuple(sorted(pairs))


def _persistence(text: str) -> float:
    value = _within(text.lower().removeprefix("p="), 0, 1)
    if value == 1:
        raise ValueError(text)
    return value


CUTOFFS = Parameter(parse=_cutoff, expects="whole cutoffs of 1 or more", each="d")
RECALL_POINTS = Parameter(parse=_recall_level, expects="recall levels from 0 to 1", each=".2f")
MULTIPLES = Parameter(parse=_multiple, expects="multiples of R, 0 or more", each=".2f")
RECALL_LIST = Parameter(parse=_recall_levels, expects="recall levels from 0 to 1")
LENGTH = Parameter(parse=_cutoff, expects="a length of 1 or more")
RECALL_WEIGHT = Parameter(parse=_multiple, expects="a weight of 0 or more")
UTILITIES = Parameter(parse=_four_weights, expects="four weights, as in utility.1,-1,0,0")
GAINS = Parameter(parse=_gains, expects="grade=gain pairs, as in ndcg.1=1,2=3 (a cutoff is written @10)")
PERSISTENCE = Parameter(parse=_persistence, expects="a persistence from 0 to below 1, as in rbp.p=0.8")
