# SPDX-License-Identifier: MIT
"""What counts as an id, a label, a score and a grade."""

from __future__ import annotations

import math
import sys

from ...errors import InputError, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

MAX_GRADE = 2**31
SWAPPED = "Are the qrels and the run swapped?"
TRUTH = {"true": 1, "false": 0}
EMPTY_CELLS = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"])
_MODEST_TOP_BYTES = bytes(byte for byte in range(256) if byte & 0x7F < 0x5F)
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


def is_value(cell: str) -> bool:
    """Whether a cell of text holds what a column of scores may, and a header would not."""
    return is_numeric(cell) or cell.lower() in TRUTH or (cell.lower() in EMPTY_CELLS and cell != "")


def is_integer(value: object) -> bool:
    return hasattr(value, "__index__") and not isinstance(value, bool) and not getattr(value, "ndim", 0)


def identifier(value: Any, what: str) -> str:
    if isinstance(value, str):
        if value:
            return str(value)
        raise InputError(f"the {what} is empty")
    if value is None:
        raise InputError(f"the {what} is missing")
    if is_integer(value):
        return str(int(value))
    raise InputError(f"the {what} {quoted(value)} must be text or an integer, not {type(value).__name__}")


def as_labels(cells: Sequence[Any]) -> Sequence[str]:
    """Gives cells of any type as text: "" for an absent one, and JSON for a list or an object."""
    types = set(map(type, cells))
    if types == {str}:
        return cells
    return list(map(str if types <= {str, int, bool} else _label, cells))


def _label(cell: Any) -> str:
    if is_absent(cell):
        return ""
    if not is_container(type(cell)):
        return str(cell)
    import json

    try:
        return json.dumps(cell, ensure_ascii=False, sort_keys=True, default=_plain)
    except (TypeError, ValueError):  # Keys that JSON cannot sort or write.
        return str(cell)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def is_container(kind: type) -> bool:
    return hasattr(kind, "__len__") and not issubclass(kind, (str, bytes))


def is_absent(cell: object) -> bool:
    return cell is None or (isinstance(cell, (str, float)) and (cell == "" or cell != cell))


def no_number(what: str, value: object) -> str:
    if value is None:
        return f"the {what} is missing"
    has_comma = isinstance(value, str) and "," in value and is_numeric(value)
    hint = "; its comma could mark decimals or thousands" if has_comma else ""
    return f"the {what} {quoted(value)} is not a number{hint}"


def score(value: object) -> float:
    result = number(value)
    if math.isnan(result):
        raise InputError(no_number("score", value))
    return result


def score_of_distance(value: object) -> float:
    return -score(value)


def score_of_rank(value: object) -> float:
    """Tied documents may share the mean of their ranks."""
    result = number(value)
    if not (2 * result).is_integer():
        raise InputError(f"the rank {quoted(value)} is not a whole number")
    return -result


def fractional_grade(value: object) -> float:
    """An int if the grade is whole. NTCIR writes grade 2 as L2."""
    result = number(value)
    if math.isnan(result) and isinstance(value, str):
        is_level = value[:1] == "L" and value[1:].isdecimal()
        result = number(value[1:] if is_level else TRUTH.get(value.lower()))
    if math.isnan(result):
        raise InputError(no_number("grade", value))
    if abs(result) > MAX_GRADE:
        raise InputError(f"the grade {quoted(value)} is beyond the limit of {MAX_GRADE:,}")
    return int(result) if result.is_integer() else result


def grade(value: object) -> int:
    result = fractional_grade(value)
    if not isinstance(result, int):
        raise InputError(
            f"the grade {quoted(value)} is not a whole number. {SWAPPED} If not, pass fractional_grades=True "
            "(--fractional-grades)"
        )
    return result


# The functions below convert a whole column inside built-ins. On a doubtful value they raise a bare
# ValueError or TypeError; the caller then applies the rules above one value at a time.


def identifiers(column: Iterable[Any]) -> Sequence[str]:
    column = tuple(column)
    if not column or (type(column[0]) is int and set(map(type, column)) == {int}):
        return list(map(str, column))
    # `startswith` finds an empty id, and fails on one that is not text.
    if type(column[0]) is not str or "".startswith(column):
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


def grades(column: Sequence[Any], convert: Callable[[object], float] = grade) -> Sequence[float]:
    if isinstance(column[0], str):
        digits = "".join(column).encode()
        if len(digits) == len(column) and digits.isdigit() and all(column):
            return digits.translate(_DIGIT_VALUES)
    known = {value: convert(value) for value in set(column)}
    return list(map(known.__getitem__, column))


def fractional_grades(column: Sequence[Any]) -> Sequence[float]:
    return grades(column, fractional_grade)


def scores_of_distances(column: Sequence[Any]) -> list[float]:
    return [-distance for distance in scores(column)]


def scores_of_ranks(column: Sequence[Any]) -> list[float]:
    ranks = scores(column)
    if not all(map(float.is_integer, ranks)):
        raise ValueError
    return [-rank for rank in ranks]


def are_modest(numbers: array[float]) -> bool:
    """Says whether all these doubles are below 2 ** 497 (4e149) in size, and so also finite and not NaN.

    The top byte of a double has its sign and the top of its exponent. Reading those bytes makes no floats.
    """
    top_bytes = numbers.tobytes()[7 if sys.byteorder == "little" else 0 :: 8]
    return not top_bytes.translate(None, _MODEST_TOP_BYTES)


def count_nans(numbers: array[float]) -> int:
    return 0 if are_modest(numbers) else sum(map(math.isnan, numbers))
