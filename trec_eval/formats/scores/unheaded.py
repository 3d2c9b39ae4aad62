# SPDX-License-Identifier: MIT
"""Sources of scores that have no header of their own, as tables: `-q` output and nested mappings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import dropwhile, islice

from ..._lazy import Any
from ..._records import Frozen
from ...errors import InputError, listed, quoted
from ..tables import delimited, objects
from ..tables.batches import Table
from ..tables.source import Source, is_file
from ..tables.values import is_value
from .log import MeasureNames

_KEYS_TO_SEE = 50
_LEVELS_TO_SEE = 4


def printed(source: Source, is_measure: Callable[[str], bool]) -> Table | None:
    """The output of `trec_eval -q` or `ir_measures -q`. A spreadsheet may have changed its tabs, or added a title."""
    head = [] if source.is_json() else source.head()
    for delimiter in "\t,; ":
        rows = [(number, delimited.cells(line, delimiter)) for number, line in head]
        rows = list(dropwhile(lambda each: len(each[1]) < 3 and not any(map(is_measure, each[1][1:])), rows))
        if not rows:
            continue
        start, first = rows[0]
        if len(first) > 3 or not (first[0] == "runid" or all(map(is_value, first[2:]))):
            if delimiter != " " and not any(map(is_value, first)):
                return None  # A header.
            continue
        counts = [sum(len(row) == 3 and is_measure(row[at]) for _, row in rows) for at in (0, 1)]
        if any(counts):
            header = ["measure", "topic", "value"] if counts[0] >= counts[1] else ["topic", "measure", "value"]
            start = 1 if delimiter == "\t" and start == head[0][0] else start
            return delimited.table(source, delimiter, header, start, named=False)
    return None


def of_mapping(data: Mapping[Any, Any], name: str, names: MeasureNames) -> Table | Mapping[Any, Any]:
    """Turns {measure: {topic: value}} and {system: {topic: value}} into tables. In any other mapping, keys are rows."""
    data = {key: _mapping(each) for key, each in data.items()} if not isinstance(data, objects.RepeatedKeys) else data
    if all(map(_is_cell, data.values())):
        if not data or any(isinstance(cell, str) and cell and not is_value(cell) for cell in data.values()):
            raise InputError(f"there are no per-topic scores here, only the keys {listed(data)}", name)
        return data
    is_flat = all(isinstance(each, Mapping) and all(map(_is_cell, each.values())) for each in data.values())
    if not is_flat or not any(data.values()):
        return data
    inner: list[Any] = list(data.values())
    outer = _outer_role(data, inner, name, names)
    return data if outer == "topic" else _long_table(data, outer, name)


def by_measure(data: Any, name: str, names: MeasureNames) -> Table | None:
    """Turns {measure: {topic: value}} into a table, if every key is named like a measure."""
    is_flat = (isinstance(each, Mapping) and all(map(_is_cell, each.values())) for each in data.values())
    return _long_table(data, "measure", name) if all(map(names.is_measure, map(str, data))) and all(is_flat) else None


def places_in(document: Mapping[Any, Any], above: str = "", depth: int = 0) -> dict[str, Any]:
    """Finds the lists and objects in the upper levels of a document, by their dotted paths."""
    places = {}
    for key, value in document.items() if len(document) <= _KEYS_TO_SEE and depth < _LEVELS_TO_SEE else ():
        if isinstance(value, (Mapping, list)) and value:
            places[f"{above}{key}"] = value
        if isinstance(value, Mapping):
            places.update(places_in(value, f"{above}{key}.", depth + 1))
    return places


def _long_table(data: Mapping[Any, Any], outer: str, name: str) -> Table:
    rows = [(key, *pair) for key, each in data.items() for pair in each.items()]
    return objects.of_rows(name, rows).replace(header=[outer, "topic", "value"], named=True, unit="")


def _mapping(value: Any) -> Any:
    """A pandas Series maps its index to its cells."""
    is_series = hasattr(value, "iloc") and not objects.is_frame(value)
    return objects.RepeatedKeys(list(zip(value.index, objects.cells(value)))) if is_series else value


def _is_cell(value: object) -> bool:
    return not (isinstance(value, Mapping) or objects.is_sequence(value) or objects.fields(value))


def _outer_role(data: Mapping[Any, Any], inner: list[Mapping[Any, Any]], name: str, names: MeasureNames) -> str:
    """The level that is named like measures holds them. If neither is, topics should be the more numerous."""
    outer_keys, inner_keys = (list(map(str, islice(keys, _KEYS_TO_SEE))) for keys in (data, max(inner, key=len)))
    outer_share, inner_share = (sum(map(names.is_measure, keys)) / len(keys) for keys in (outer_keys, inner_keys))
    if outer_share or inner_share:
        return "measure" if outer_share > inner_share else "topic"
    outer_ids, inner_ids = (all(key[-1:].isdigit() for key in keys) for keys in (outer_keys, inner_keys))
    if len(inner_keys) <= len(outer_keys) or (outer_ids and not inner_ids):
        return "topic"
    if not names.asked:
        raise InputError(
            f"cannot tell whether {quoted(outer_keys[0])} is a topic, a measure or a system; name the measure (-m)",
            name,
        )
    return "system"


def is_one_source(data: Any) -> bool:
    """Whether this is one source of scores, and not a list of sources or {name: source}. An iterator counts as one."""
    if isinstance(data, Frozen) or not isinstance(data, (Mapping, list, tuple, set, frozenset)):
        return True
    items = list(islice(data.values() if isinstance(data, Mapping) else data, _KEYS_TO_SEE))
    if isinstance(data, Mapping) and any(map(_is_number, items)):
        return True
    if any(is_file(each) or objects.is_frame(each) or isinstance(each, Frozen) for each in items):
        return False
    # Columns of one table differ in name, so Series of one name are one measure of several systems.
    names = {getattr(each, "name", None) if hasattr(each, "iloc") else None for each in items}
    if len(items) > len(names) == 1 and names.isdisjoint([None, "value", "score"]):
        return False
    # A row or a column holds cells, where a source holds rows or columns.
    return any(_is_cell(cell) for each in items for cell in _parts(each))


def _parts(value: Any) -> Iterable[Any]:
    if objects.is_sequence(value):
        return islice(value, _KEYS_TO_SEE)
    return (value if isinstance(value, Mapping) else objects.fields(value) or {}).values()


def _is_number(value: object) -> bool:
    return value is None or (hasattr(value, "__float__") and _is_cell(value))
