# SPDX-License-Identifier: MIT
"""JSON and JSON Lines.

The lines of a run mostly differ in their values alone. A pattern made from a block's first line then cuts the block
into columns, and no dict is made. Any block that the pattern does not cover whole goes to `json`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..._lazy import Any
from ...errors import InputError, quoted
from . import objects
from .source import MAX_LOG_LINE, Source

Records = tuple[Any, Sequence[int]]  # A list of rows, or a dict of their columns; and their lines.

_LARGE_TEXT, _SAMPLE = 1 << 21, 1 << 18  # Characters.
_LEAST_DISTINCT = 0.98  # Of the sample's keys. Below it, sharing them saves more memory than the time is worth.
_MOST_TITLES = 2
_FIRST_ROWS = _MOST_TITLES + 2  # Enough to tell titles from rows.
_SHORT_LINE = 200  # Characters. `json` reads long text more quickly than a pattern does.
_TEXT = r'[^"\\\x00-\x1f]*'  # What stands for itself between quotes.
_WORD = r"[-+.0-9A-Za-z]+"  # A number, true, false or null, if `json` agrees.
_BLANKS = " \t\n\r"


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    result = dict(pairs)
    return result if len(result) == len(pairs) else objects.RepeatedKeys(pairs)


def _by_member(text: str) -> dict[str, object] | None:
    """An object of objects whose keys seldom recur, as a run on a large corpus is. None for any other text.

    To share equal keys, `json` holds them all in a table until its call ends. For such a run, that doubles the time.
    """
    if text.find("}", 0, _SAMPLE) < 0:  # Too long a member to sample, such as a column from pandas.
        return None
    lead = re.compile(rf'[{_BLANKS}]*([{{,])[{_BLANKS}]*("(?:[^"\\]|\\.)*")[{_BLANKS}]*:[{_BLANKS}]*(?={{)')
    decode, at, is_sampled = json.JSONDecoder(object_pairs_hook=_object).raw_decode, 0, False
    pairs: list[tuple[str, Any]] = []
    while (found := lead.match(text, at)) and found[1] == ("," if pairs else "{"):
        if at > _SAMPLE and not is_sampled:
            keys, is_sampled = [key for _, member in pairs for key in member], True
            if len(set(keys)) < _LEAST_DISTINCT * len(keys):
                return None
        key, _ = decode(text, found.start(2))
        value, at = decode(text, found.end())
        pairs.append((key, value))
    return _object(pairs) if pairs and text[at:].strip(_BLANKS) == "}" else None


def _parse(text: str, source: Source, line: int | None = None) -> Any:
    try:
        return (len(text) > _LARGE_TEXT and _by_member(text)) or json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise source.error(f"invalid JSON: {error.msg} (column {error.colno})", line or error.lineno) from None
    except RecursionError:
        raise source.error("the JSON is nested too deeply", line) from None
    except ValueError as error:
        raise source.error(f"invalid JSON: {error}", line) from None


def read(source: Source) -> Any:
    return _parse(source.text(), source)


def table_or_value(source: Source) -> Any:
    """JSON Lines as a `Table`; otherwise the file's one value."""
    if not _starts_with_two_records(source):
        try:
            return read(source)
        except InputError:
            source.longest_line = MAX_LOG_LINE
            if not _starts_with_two_records(source):
                raise
    source.longest_line = MAX_LOG_LINE
    return objects.of_records(source.name, lambda: _without_titles(_records(source)), unit="line")


def _starts_with_two_records(source: Source) -> bool:
    with suppress(InputError):
        head = source.head(2)
        return len(head) == 2 and isinstance(_parse(head[0][1], source), dict)
    return False


def _without_titles(batches: Iterator[Records]) -> Iterator[Records]:
    """Leaves out the first lines if they share no field with the rows below, which are alike: they hold settings."""
    records: list[dict[str, Any]] = []
    numbers: list[int] = []
    for more, more_numbers in batches:
        records += more
        numbers += more_numbers
        if len(records) >= _FIRST_ROWS:
            break
    titles = 0
    while titles < _MOST_TITLES and _starts_with_title(records[titles:]):
        titles += 1
    if records:
        yield records[titles:], numbers[titles:]
    yield from batches


def _starts_with_title(records: list[dict[str, Any]]) -> bool:
    has_rows = len(records) > 2 and not records[-1].keys().isdisjoint(records[-2])
    return has_rows and bool(records[0]) and set().union(*records[1:]).isdisjoint(records[0])


def _records(source: Source) -> Iterator[Records]:
    is_plain = is_alike = True
    rows = 0
    for numbers, block, _ in source.blocks():
        if is_alike and rows >= _FIRST_ROWS:
            if columns := _columns_of_like_lines(block):
                yield columns, numbers
                continue
            is_alike = False
        # One call for the block is several times faster than one for each line.
        text = "[" + block[:-1].replace("\n", ",\n") + "]"
        try:
            # The hook that finds repeated keys doubles the time, so it is used only once counting has failed.
            counted = _without_repeated_keys(text, len(numbers)) if is_plain else None
            is_plain = counted is not None
            records = counted or json.loads(text, object_pairs_hook=_object)
        except (ValueError, TypeError, RecursionError):
            records = []
        if len(records) == len(numbers) and set(map(type, records)) == {dict}:
            rows += len(records)
            yield records, numbers
        elif filled := [pair for pair in zip(numbers, block.split("\n")) if pair[1].strip()]:
            rows += len(filled)
            yield [_record(source, *pair) for pair in filled], [number for number, _ in filled]


def _columns_of_like_lines(block: str) -> dict[str, list[Any]] | None:
    """Cuts short, flat lines that differ only in their values into {key: column}. Gives None for any other block."""
    line = block[: block.index("\n") + 1]
    member = f' *"({_TEXT})" *: *(?:"({_TEXT})"|({_WORD})) *'
    if len(line) > _SHORT_LINE or not re.fullmatch(rf" *{{{member}(?:,{member})*}} *\n", line):
        return None
    is_text: dict[str, bool] = {}
    pattern, end = "", 0
    for found in re.finditer(member, line):
        key, text, _ = found.groups()
        if key in is_text:
            return None
        is_text[key] = text is not None
        start, stop = found.span(2 if is_text[key] else 3)
        pattern += f"{re.escape(line[end:start])}({_TEXT if is_text[key] else _WORD})"
        end = stop
    cells, stride = re.split(pattern + re.escape(line[end:]), block), len(is_text) + 1
    if any(cells[::stride]):  # What lies between the matches.
        return None
    columns = {}
    for at, key in enumerate(is_text, 1):
        try:
            columns[key] = cells[at::stride] if is_text[key] else json.loads(f"[{','.join(cells[at::stride])}]")
        except ValueError:
            return None
    return columns


def _without_repeated_keys(text: str, lines: int) -> list[Any] | None:
    """Parses a list of records if that loses no key, which is shown by counting them. Otherwise gives None."""
    nested: list[dict[str, Any]] = []

    def noted(found: dict[str, Any]) -> dict[str, Any]:
        nested.append(found)
        return found

    is_flat = text.count("{") == lines
    records: list[Any] = json.loads(text, object_hook=None if is_flat else noted)
    keys = sum(map(len, records if is_flat else nested))
    if text.count(":") == keys:
        return records
    has_spaced_keys = (" :" in text or "\t" in text) and re.search(r'"[ \t]+:', text)
    return records if not has_spaced_keys and text.count('":') == keys else None


def _record(source: Source, number: int, line: str) -> dict[str, Any]:
    record = _parse(line, source, number)
    if type(record) is not dict:
        raise source.error(f"expected a JSON object with distinct keys; found {quoted(line)}", number)
    return record
