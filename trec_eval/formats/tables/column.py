# SPDX-License-Identifier: MIT
"""One column of a `Sheet`, as numbers or as labels.

A column keeps its cells packed, a batch at a time, and works out nothing until it is asked. Text is packed by joining
it, which takes a tenth of the memory of separate strings, and long numbers at two characters to a byte.
Long text is not kept: it is read again if it is needed.
Only a column whose numbers are likely to be wanted reads them as the cells come, which saves unpacking them.
"""

from __future__ import annotations

import math
import re
import struct
from array import array
from binascii import hexlify, unhexlify
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain

from ..._lazy import Any
from ..._records import Record
from ...errors import InputError, quoted
from . import values
from .delimited import DECIMAL_COMMA, unguarded
from .nesting import PLAIN_TYPES, Field, Repeats
from .selection import Selection
from .values import as_labels, is_absent, is_container

_SHORT = 100  # Characters in a cell, on average.
_SLACK = 1 << 20  # So that a small table is held whole.
_LIST_SIZE = 1000  # What a list is taken to cost, in characters.
_GLIMPSE_STEP = 499
_ENOUGH_GLIMPSES = 50
_FEW_ROWS = 10_000  # Reading so many costs little.
_JOINT = "\0"
_LONG_NUMBER = 12  # Characters.
# Each character of a number as a hexadecimal digit, and any other as an x. An f fills the last byte.
_IN_NUMBERS, _AS_HEX = f"0123456789.-+e{_JOINT}".encode(), b"0123456789abcde"
_TO_HEX = bytes(dict(zip(_IN_NUMBERS, _AS_HEX)).get(byte, ord("x")) for byte in range(256))
_FROM_HEX = bytes.maketrans(_AS_HEX, _IN_NUMBERS)
_EMPTY_AT_ONCE = 10_000

_VERDICTS: list[dict[str, float]] = [
    {"true": 1, "false": 0},
    {"yes": 1, "no": 0},
    {"pass": 1, "fail": 0},
    {"correct": 1, "incorrect": 0},
    {"c": 1, "i": 0, "p": 0.5, "n": 0},
]
_MOST_SPELLINGS = 40  # A column with more distinct words than this holds no verdicts.
_USUAL_BLANKS = {"": "nan", None: "nan", "NA": "nan", "null": "nan", "None": "nan"}
_BLANK_WORDS = "|".join(map(re.escape, sorted(values.EMPTY_CELLS)))
# Text that does not start so is no number, is not like one and is not blank. Most words and ids need no closer look.
_WORTH_A_LOOK = re.compile(rf"\s*(?:[-+−$€#.,\d]|\w+\(|(?:{_BLANK_WORDS}|true|false|inf|infinity)\s*$)", re.IGNORECASE)
# A number with a unit or a remark is no score, but must be reported and not passed over as text.
_LIKE_A_NUMBER = re.compile(
    r"(?:\w+\()?[-+−$€ ]*(?:\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)? ?(?:[%$€*±()].*)?|#.*[!?]", re.IGNORECASE
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_HUNDREDS = re.compile(r"[-+]?[1-9]\d\d")


class _Reading(Record):
    """A column's cells as numbers, and a count of what they turned out to be."""

    numbers: array[float]
    blank: int
    numeric: int
    like_numbers: int = 0

    @property
    def is_mostly_numbers(self) -> bool:
        return 2 * (self.numeric + self.like_numbers) >= len(self.numbers) - self.blank


class Column:
    """`origin` is "top", "nested", "named" for a named score, or "key" for the keys of an object of objects."""

    def __init__(self, selection: Selection, field: Field, *, expects_numbers: bool) -> None:
        self._selection, self.field = selection, field
        self.name, self.path, self.origin = field.name, field.path, field.origin
        self.is_long = False
        self.sample: Any = None  # The first filled cell.
        self._parts: list[Any] = []  # Joined text or its bytes, an array, a list, or a count of empty cells.
        self._glimpses: list[Any] = []  # Cells from all over the column.
        self._types: set[type] = set()
        self._early_numbers = array("d") if expects_numbers else None  # None once a cell is no plain number.
        self._slack = _SLACK
        self._rows = self._size = self._absent = 0

    def add(self, cells: Sequence[Any], first_row: int) -> None:
        """Takes the cells of the rows from `first_row` on. Those of any rows that were passed over are empty."""
        self.pad(first_row)
        self._rows += len(cells)
        if self.sample is None:
            self.sample = next((cell for cell in cells if not _is_blank(cell)), None)
        types: set[type] = {str} if self._selection.table.delimiter else set(map(type, cells))
        self._types |= types - {type(None)}
        if self.is_long:
            self._absent += _count_absent(cells)
            return
        self._glimpses += cells[::_GLIMPSE_STEP]
        part = self._packed(cells, types)
        self._parts.append(part)
        if self._early_numbers is not None:
            is_plain = _may_be_plain(types, [part]) and _extend(self._early_numbers, cells)
            self._early_numbers = self._early_numbers if is_plain else None
        if self._size > _SHORT * self._rows + self._slack:
            self._let_go()

    def _let_go(self) -> None:
        """Stops holding the cells, unless they are numbers with long text among them, which must be reported."""
        has_plain_cells = not all(map(is_container, self._types))
        if has_plain_cells and self._cell_by_cell(self._batches()).is_mostly_numbers:
            self._slack = 2 * self._size
        else:
            self._absent = sum(map(_count_absent, self._batches()))
            self.is_long, self._parts, self._glimpses = True, [], []

    def pad(self, rows: int) -> None:
        """Adds empty cells, up to this many rows."""
        if rows > self._rows:
            self._parts.append(rows - self._rows)
            self._early_numbers = None
            self._absent += rows - self._rows
            self._rows = rows

    def _packed(self, cells: Sequence[Any], types: set[type]) -> Any:
        if types == {float}:
            return array("d", cells)
        if types == {str}:
            text = _JOINT.join(cells)
            self._size += len(text)
            is_safe = self._selection.table.delimiter or text.count(_JOINT) == len(cells) - 1
            if not is_safe:
                return cells
            return _halved(text) if len(text) > _LONG_NUMBER * len(cells) else text
        if containers := set(filter(is_container, types)):
            self._size += _LIST_SIZE * sum(type(cell) in containers for cell in cells)
        if str in types:
            self._size += sum(len(cell) for cell in cells if type(cell) is str)
        return cells

    def _batches(self) -> Iterator[Sequence[Any]]:
        if self.is_long:
            yield from self._selection.read_again(self.field)
            return
        for part in self._parts:
            if isinstance(part, int):
                yield from ([None] * min(part - at, _EMPTY_AT_ONCE) for at in range(0, part, _EMPTY_AT_ONCE))
            elif isinstance(part, bytes):
                yield hexlify(part).translate(_FROM_HEX).decode().rstrip("f").split(_JOINT)
            else:
                yield part.split(_JOINT) if isinstance(part, str) else part

    def _raw(self) -> Iterator[Any]:
        return chain.from_iterable(self._batches())

    def error(self, message: str, row: int | None = None) -> InputError:
        """An error that names the source, this column, and the line or row."""
        return self._selection.error(f"column {quoted(self.name)}: {message}", row)

    # As labels.

    def _label_batches(self) -> Iterator[Sequence[str]]:
        for cells in self._batches():
            yield unguarded(cells) if self._selection.table.delimiter else as_labels(cells)

    def labels(self) -> list[str]:
        """The cells as exact text, with "" for an empty one."""
        return list(chain.from_iterable(self._label_batches()))

    def ids(self) -> list[str]:
        """The labels of a column that may hold only text and integers, since a float may have lost digits."""
        if not self._types <= {str, int}:
            for row, cell in enumerate(self._raw()):
                if not (_is_blank(cell) or isinstance(cell, str) or values.is_integer(cell)):
                    problem = f"the id {quoted(cell)} must be text or an integer, not {type(cell).__name__}"
                    raise self.error(problem, row)
        return self.labels()

    def digests(self) -> array[int]:
        """A hash of each label, by which long text is compared between rows and sources without being held."""
        return array("q", map(hash, chain.from_iterable(self._label_batches())))

    def cells(self) -> list[Any]:
        """The cells as the source has them, with None for an empty one, and points for decimal commas."""
        if not self._selection.table.delimiter:
            return [None if is_absent(cell) else cell for cell in self._raw()]
        if self.numeric == self.filled and self._has_decimal_commas:
            return [label.replace(",", ".") or None for label in self.labels()]
        return [label or None for label in self.labels()]

    # As numbers.

    @cached_property
    def kind(self) -> str:
        """One of "empty", "list", "verdict", "text", and "number" where half of the cells are numbers or like them."""
        if self.sample is None:
            return "empty"
        if Repeats in self._types and self.origin == "named":
            return "number"  # So that the repeat is reported, and the score is not passed over.
        if all(map(is_container, self._types)):
            return "list"
        if self.is_long:
            return "text"
        if self._verdicts is not None:
            return "verdict"
        if self._is_mostly_numbers():
            return "number"
        return "verdict" if self._is_mostly_verdicts() else "text"

    def _is_mostly_numbers(self) -> bool:
        # Where cells from all over a large column agree, the others need not be read to know what most are.
        glance = self._cell_by_cell([self._glimpses[:: len(self._glimpses) // (2 * _ENOUGH_GLIMPSES) + 1]])
        seen = len(glance.numbers) - glance.blank
        if seen >= _ENOUGH_GLIMPSES and glance.numeric + glance.like_numbers in (0, seen):
            return glance.is_mostly_numbers
        return self._reading.is_mostly_numbers

    def _is_mostly_verdicts(self) -> bool:
        """Says whether half of the filled cells are verdicts, not all alike, so that any other word is reported."""
        glimpsed = {_word(cell) for cell in self._glimpses if not _is_blank(cell)}
        if self._rows > _FEW_ROWS and glimpsed and all(map(glimpsed.isdisjoint, _VERDICTS)):
            return False
        words: Counter[str] = Counter()
        for label, count in Counter(chain.from_iterable(self._label_batches())).items():
            if not _is_blank(label):
                words[_word(label)] += count
        for verdicts in _VERDICTS:
            used = verdicts.keys() & words.keys()
            if len(used - {"p", "n"}) > 1 and 2 * sum(words[word] for word in used) >= sum(words.values()):
                return True
        return False

    @property
    def filled(self) -> int:
        return self._rows - (self._absent if self.is_long else self._reading.blank)

    def filled_rows(self) -> list[int]:
        return [row for row, cell in enumerate(self._raw()) if not _is_blank(cell)]

    @property
    def numeric(self) -> int:
        return 0 if self.is_long else self._reading.numeric

    def numbers(self) -> array[float]:
        """The cells as numbers, with NaN for one that is empty or is among the `faults`."""
        return self._reading.numbers

    def forget_numbers(self) -> None:
        """Lets go of the numbers, which are read again if they are asked for."""
        self._early_numbers = None
        for cached in ("_reading", "_verdicts"):
            vars(self).pop(cached, None)

    def faults(self) -> Iterator[tuple[int, str]]:
        """Yields the row of each filled cell that is no number, with words for an error."""
        for row, cell in self._faulty_cells():
            if isinstance(cell, Repeats):
                yield row, f"the row has the score {quoted(self.name)} more than once; give each a name of its own"
            else:
                yield row, values.no_number("score", cell)

    @property
    def fault(self) -> tuple[int, str] | None:
        """The first of the `faults`, or among verdict words the first that spoils them."""
        verdicts = next((each for each in _VERDICTS if _word(self.sample) in each), None)
        if verdicts:
            for row, cell in self._faulty_cells():
                if _word(cell) not in verdicts:
                    return row, f"the score {quoted(cell)} is not one of the verdicts {'/'.join(verdicts)}"
        return next(self.faults(), None)

    def _faulty_cells(self) -> Iterator[tuple[int, Any]]:
        if self._reading.blank + self._reading.numeric < self._rows:
            for row, (cell, number) in enumerate(zip(self._raw(), self.numbers())):
                if math.isnan(number) and not _is_blank(cell):
                    yield row, cell

    @cached_property
    def _reading(self) -> _Reading:
        return self._verdicts or self._all_at_once() or self._cell_by_cell(self._batches())

    def _all_at_once(self) -> _Reading | None:
        """Reads the usual column, of plain numbers and blanks, inside built-ins. Gives None for any other."""
        if self.is_long:
            return None
        numbers = self._early_numbers
        if numbers is None:
            numbers = array("d")
            extended = (_extend(numbers, cells) for cells in self._batches())
            if not _may_be_plain(self._types, self._parts) or not all(extended):
                return None
        blank = values.count_nans(numbers)
        return _Reading(numbers=numbers, blank=blank, numeric=len(numbers) - blank)

    @cached_property
    def _verdicts(self) -> _Reading | None:
        """Reads a column whose filled cells are all of one set of verdict words. Gives None for any other."""
        if self.is_long or not self._types <= {str, bool}:
            return None
        if not any(_word(self.sample) in each for each in _VERDICTS):
            return None
        spellings: set[Any] = set()
        for cells in self._batches():
            spellings.update(cells)
            if len(spellings) > _MOST_SPELLINGS:
                return None
        words = {cell: _word(cell) for cell in spellings if not _is_blank(cell)}
        used = set(words.values())
        verdicts = next((each for each in _VERDICTS if used <= each.keys()), None)
        # Alone, P and N may as well be positive and negative.
        if verdicts is None or used <= {"p", "n"}:
            return None
        worth = {cell: verdicts[words[cell]] if cell in words else math.nan for cell in spellings}
        numbers = array("d", map(worth.__getitem__, self._raw()))
        blank = values.count_nans(numbers)
        return _Reading(numbers=numbers, blank=blank, numeric=len(numbers) - blank)

    def _cell_by_cell(self, batches: Iterable[Sequence[Any]]) -> _Reading:
        numbers = array("d")
        blank = numeric = like_numbers = 0
        for cells in batches:
            labels = cells if self._selection.table.delimiter else as_labels(cells)
            worth = dict.fromkeys(labels, math.nan)
            candidates = list(filter(_WORTH_A_LOOK.match, worth))
            counts = Counter(labels) if candidates else {}
            for label in candidates:
                worth[label] = self._number(label)
                if not math.isnan(worth[label]):
                    numeric += counts[label]
                elif _is_blank(label):
                    blank += counts[label]
                elif _LIKE_A_NUMBER.fullmatch(label):
                    like_numbers += counts[label]
            numbers.fromlist(list(map(worth.__getitem__, labels)))
        return _Reading(numbers=numbers, blank=blank, numeric=numeric, like_numbers=like_numbers)

    def _number(self, label: str) -> float:
        if "," in label and values.is_numeric(label) and self._has_decimal_commas:
            return values.cell_number(label)
        return values.number(values.TRUTH.get(_word(label), label))

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Commas mark decimals in a file with semicolons, or once a number shows that its comma marks no thousands."""
        delimiter = self._selection.table.delimiter
        if not delimiter or self.first_with(",") is None:
            return False
        return delimiter == ";" or any(map(DECIMAL_COMMA.fullmatch, self._raw()))

    def first_with(self, mark: str) -> tuple[int, str] | None:
        """The row and the text of the first number that delimited text writes with this mark."""
        if not self._selection.table.delimiter or not any(_may_hold(mark, part) for part in self._parts):
            return None
        return next(((row, cell) for row, cell in enumerate(self._raw()) if mark in cell and _is_numeric(cell)), None)


def check_marks(columns: Sequence[Column]) -> None:
    """Refuses what may be thousands separators, as in 1.548 beside 980, in one measure's columns from all sources."""
    suspects = []
    for column in columns:
        if first := column.first_with(".") or column.first_with(","):
            marked = (cell for cell in column._raw() if ("." in cell or "," in cell) and _is_numeric(cell))
            if all(map(_THOUSANDS.fullmatch, marked)):
                suspects.append((column, *first))
    labels = (label for column in columns for batch in column._label_batches() for label in batch)
    if suspects and (whole := next(filter(_HUNDREDS.fullmatch, labels), None)):
        column, row, cell = suspects[0]
        raise column.error(
            f"{quoted(cell)} may have a thousands separator, since other numbers are like {quoted(whole)}; save the "
            "numbers without separators, or give them all decimals",
            row,
        )


def _halved(text: str) -> str | bytes:
    """Packs joined numbers at two characters to a byte. Other text stays as it is."""
    if not text.isascii() or b"x" in (digits := text.encode().translate(_TO_HEX)):
        return text
    return unhexlify(digits + b"f" if len(digits) % 2 else digits)


def _may_hold(mark: str, part: str | bytes) -> bool:
    return ord(mark) in _IN_NUMBERS if isinstance(part, bytes) else mark in part


def _word(cell: object) -> str:
    return str(cell).strip().lower()


def _count_absent(cells: Iterable[Any]) -> int:
    return sum(map(is_absent, cells))


def _is_blank(cell: object) -> bool:
    """Whether the cell is absent, or holds a word that says so."""
    return cell.strip().lower() in values.EMPTY_CELLS if isinstance(cell, str) else is_absent(cell)


def _is_numeric(cell: str) -> bool:
    return bool(_WORTH_A_LOOK.match(cell)) and values.is_numeric(cell)


def _may_be_plain(types: set[type], parts: Iterable[Any]) -> bool:
    """Says whether `float` would judge these packed cells as we do. It reads "1_0" as 10."""
    return types <= PLAIN_TYPES and not (str in types and any(map(_has_underscore, parts)))


def _extend(numbers: array[float], cells: Sequence[Any]) -> bool:
    """Adds the cells as numbers, with NaN for the usual blanks. Says whether all of them could be read so."""
    with_nans: Iterable[Any] = map(_USUAL_BLANKS.get, cells, cells)
    for each in (cells, with_nans):
        with suppress(TypeError, ValueError, OverflowError):
            # An array takes packed bytes several times as quickly as floats.
            numbers.frombytes(struct.pack(f"{len(cells)}d", *map(float, each)))
            return True
    return False


def _has_underscore(part: Any) -> bool:
    if isinstance(part, (list, tuple)):
        return any(isinstance(cell, str) and "_" in cell for cell in part)
    return isinstance(part, str) and "_" in part
