# SPDX-License-Identifier: MIT
"""The parameters that measures take, read from the text after the name. Each raises ValueError."""

from __future__ import annotations

import math
from collections.abc import Callable

from .._lazy import Any
from .._records import Record
from ..formats.tables.values import number

# (grade, gain) pairs that replace gain = grade.
Gains = tuple[tuple[float, float], ...]

# In the C tool's gains, these two stand for kinds of document, and not for grades.
OUTSIDE_POOL, NOT_JUDGED = -1, -2


class Parameter(Record):
    parse: Callable[[str], Any]
    expects: str
    # With `each`, a comma-separated list gives one measure per item, named by this format.
    each: str = ""


def within(text: str, least: float, most: float) -> float:
    value = number(text)
    if not least <= value <= most or math.isinf(value):
        raise ValueError(text)
    return value


def _cutoff(text: str) -> int:
    # The C tool drops a fraction here, and its own tests rely on that.
    return int(within(text, 1, 2**62))


def _short_cutoff(text: str) -> int:
    return int(within(text, 1, 10**6))


def share(text: str) -> float:
    return within(text, 0, 1)


def _multiple(text: str) -> float:
    return within(text, 0, 1e9)


def _recall_levels(text: str) -> tuple[float, ...]:
    return tuple(sorted(map(share, text.split(","))))


def _weight(text: str) -> float:
    return within(text, -1e100, 1e100)


def _four_weights(text: str) -> tuple[float, ...]:
    hit, false_alarm, miss, rejection = map(_weight, text.split(","))
    return hit, false_alarm, miss, rejection


def gain_pairs(items: list[str], mark: str) -> Gains:
    pairs = [(_weight(grade), _weight(gain)) for grade, gain in (item.split(mark) for item in items)]
    if len(dict(pairs)) < len(pairs):
        raise ValueError(items)
    return tuple(sorted(pairs))


def _gains(text: str) -> Gains:
    gains = gain_pairs(text.split(","), "=")
    if any(grade < 0 and grade not in (OUTSIDE_POOL, NOT_JUDGED) for grade, _ in gains):
        raise ValueError(text)
    return gains


def not_negative(gains: Gains) -> Gains:
    if any(min(pair) < 0 for pair in gains):
        raise ValueError(gains)
    return gains


def _persistence(text: str) -> float:
    return share(text.lower().removeprefix("p="))


def _persistence_and_gains(text: str) -> tuple[float, Gains]:
    items = text.split(",")
    pairs = [item for item in items if "=" in item and item[0] not in "pP"]
    [persistence] = [item for item in items if item not in pairs] or ["0.9"]
    gains = _gains(",".join(pairs)) if pairs else ()
    if any(gain < 0 for _, gain in gains):
        raise ValueError(text)
    return _persistence(persistence), gains


def _decimals(text: str) -> float:
    if not text.isdecimal():
        raise ValueError(text)
    return float("0." + text)


CUTOFFS = Parameter(parse=_cutoff, expects="whole cutoffs of 1 or more", each="d")
SHORT_CUTOFFS = Parameter(parse=_short_cutoff, expects="whole cutoffs from 1 to 1,000,000", each="d")
RECALL_POINTS = Parameter(parse=share, expects="recall levels from 0 to 1", each=".2f")
MULTIPLES = Parameter(parse=_multiple, expects="multiples of R, 0 or more", each=".2f")
RECALL_LIST = Parameter(parse=_recall_levels, expects="recall levels from 0 to 1")
LENGTH = Parameter(parse=_cutoff, expects="a length of 1 or more")
RECALL_WEIGHT = Parameter(parse=_multiple, expects="a weight of 0 or more")
UTILITIES = Parameter(parse=_four_weights, expects="four weights, as in utility.1,-1,0,0")
GAINS = Parameter(parse=_gains, expects="grade=gain pairs, as in ndcg.1=1,2=3 (a cutoff is written @10)")
PERSISTENCE = Parameter(parse=_persistence, expects="a persistence from 0 to 1, as in p=0.8")
PERSISTENCE_AND_GAINS = Parameter(
    parse=_persistence_and_gains,
    expects="a persistence from 0 to 1 and grade=gain pairs with gains of 0 or more, as in rbp.p=0.8,2=1",
)
DECIMALS = Parameter(parse=_decimals, expects="the decimals of a persistence, as in rbp.95")
