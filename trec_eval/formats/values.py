# SPDX-License-Identifier: MIT
"""What counts as an id, a score and a grade."""

from __future__ import annotations

import math

from ..errors import InputError, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

MAX_GRADE = 2**31
_DIGIT_VALUES = bytes.maketrans(b"0123456789", bytes(range(10)))


def number(value: Any) -> float:
    """The value as a float, or NaN if it is no number."""
    try:
        # float() reads "1_0" as 10, which no other tool does.
        return math.nan if isinstance(value, str) and "_" in value else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def is_number(value: object) -> bool:
    return not math.isnan(number(value))


def cell_number(cell: str) -> float:
    """As `number`, with either decimal mark. For working out what a column holds, not for reading it."""
    return number(cell.replace(",", "."))


def is_numeric(cell: str) -> bool:
    return not math.isnan(cell_number(cell))


def identifier(value: Any, what: str) -> str:
    if isinstance(value, str):
        if value:
            return str(value)
        raise InputError(f"the {what} is empty")
    if hasattr(value, "__index__") and not isinstance(value, bool):
        return str(int(value))
    raise InputError(f"the {what} {quoted(value)} must be text or an integer, not {type(value).__name__}")


def score(value: object) -> float:
    result = number(value)
    if math.isnan(result):
        hint = (
            "; decimal commas need semicolons between columns" if isinstance(value, str) and is_numeric(value) else ""
        )
        raise InputError(f"the score {quoted(value)} is not a number{hint}")
    return result


def grade(value: object) -> int:
    result = number(value)
    if not result.is_integer():
        hint = " (are the qrels and the run swapped?)" if math.isfinite(result) else ""
        raise InputError(f"the grade {quoted(value)} is not a whole number{hint}")
    if abs(result) > MAX_GRADE:
        raise InputError(f"the grade {quoted(value)} is beyond the limit of {MAX_GRADE:,}")
    return int(result)


def score_of_rank(value: object) -> float:
    result = number(value)
    if not result.is_integer():
        raise InputError(f"the rank {quoted(value)} is not a whole number")
    return -result


# The functions below convert a whole column inside built-ins. On a doubtful value they raise a bare
# ValueError or TypeError; the caller then applies the rules above one value at a time.


def identifiers(column: Sequence[Any]) -> Sequence[str]:
    types = set(map(type, column))
    if types == {int}:
        return list(map(str, column))
    if types != {str} or not all(column):
        raise TypeError
    return column


def scores(column: Sequence[Any]) -> list[float]:
    result = list(map(float, column))
    if isinstance(column[0], str):
        text = "".join(column)
        if "a" in text or "A" in text or "_" in text:  # Of all that float() reads, only "nan" has an a.
            raise ValueError
    elif math.isnan(sum(result)):
        raise ValueError
    return result


def grades(column: Sequence[Any]) -> Sequence[int]:
    if isinstance(column[0], str):
        digits = "".join(column).encode()
        if len(digits) == len(column) and digits.isdigit() and all(column):
            return digits.translate(_DIGIT_VALUES)
    known = {value: grade(value) for value in set(column)}
    return list(map(known.__getitem__, column))


def scores_of_ranks(column: Sequence[Any]) -> list[float]:
    ranks = scores(column)
    if not all(map(float.is_integer, ranks)):
        raise ValueError
    return [-rank for rank in ranks]
