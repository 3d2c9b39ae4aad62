# SPDX-License-Identifier: MIT
"""A measure's values over topics, as one number."""

from __future__ import annotations

from functools import reduce
from math import exp
from operator import add

from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def summarize(summary: str, values: Sequence[float]) -> float:
    if not values:
        raise InputError("there are no topics to aggregate")
    total: float = reduce(add, values)  # Left to right, as in C; `sum` is not, since Python 3.12.
    if summary == "sum":
        return total
    return exp(total / len(values)) if summary == "geometric" else total / len(values)
