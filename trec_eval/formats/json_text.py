# SPDX-License-Identifier: MIT
"""JSON and JSON Lines."""

from __future__ import annotations

import json

from ..errors import InputError, quoted
from . import columns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from .source import Source


class RepeatedKeys(dict[str, object]):
    """A JSON object that has a key twice. `items` gives every pair, so readers see the repeat."""

    def __init__(self, pairs: list[tuple[str, object]]) -> None:
        super().__init__(pairs)
        self._pairs = pairs

    def items(self) -> Any:
        return self._pairs


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    result = dict(pairs)
    return result if len(result) == len(pairs) else RepeatedKeys(pairs)


def _parse(text: str, source: Source, line: int | None = None) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise source.error(f"invalid JSON: {error.msg} (column {error.colno})", line or error.lineno) from None
    except RecursionError:
        raise source.error("the JSON is nested too deeply", line) from None
    except ValueError as error:
        raise source.error(f"invalid JSON: {error}", line) from None


def read(source: Source) -> Any:
    return _parse(source.text(), source)


def first_record(source: Source) -> dict[str, Any] | None:
    """The first line's object if the file is JSON Lines, else None."""
    try:
        head = source.head(2)
        record = _parse(head[0][1], source)
        if not isinstance(record, dict):
            return None
        topic = columns.find(record, "topic")
    except InputError:
        return None
    is_row = topic is not None and not isinstance(list(record.values())[topic], (dict, list))
    return record if is_row or len(head) > 1 else None


def read_records(source: Source) -> Iterator[tuple[list[dict[str, Any]], Sequence[int]]]:
    """Batches of the objects in a JSON Lines file, with their lines."""
    for numbers, block, _ in source.blocks():
        # One call for the block is several times faster than one for each line.
        try:
            records = json.loads("[" + block[:-1].replace("\n", ",\n") + "]", object_pairs_hook=_object)
        except (ValueError, RecursionError):
            records = []
        if len(records) == len(numbers) and set(map(type, records)) == {dict}:
            yield records, numbers
        else:
            filled = [pair for pair in zip(numbers, block.split("\n")) if pair[1].strip()]
            yield [_record(source, *pair) for pair in filled], [number for number, _ in filled]


def _record(source: Source, number: int, line: str) -> dict[str, Any]:
    record = _parse(line, source, number)
    if type(record) is not dict:
        raise source.error(f"expected a JSON object with distinct keys; found {quoted(line)}", number)
    return record
