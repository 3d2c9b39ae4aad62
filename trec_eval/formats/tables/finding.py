# SPDX-License-Identifier: MIT
"""The one way from any source to its `Table`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ..._lazy import Any
from ...errors import InputError, quoted
from ..roles import Roles
from . import objects
from .batches import Table
from .source import Source

# A dict with more keys than this is not searched for the names of columns.
_MOST_COLUMNS = 200


def find(data: Any, roles: Roles, name: str, *, lone_cells: bool = False) -> Table | Mapping[Any, Any] | None:
    """`data` is an open `Source` or an object. A nested mapping stays one; text with no header gives None."""
    if isinstance(data, Source):
        if not data.is_json():
            from .delimited import table_below_header

            return table_below_header(data, roles, lone_cells=lone_cells)
        from . import json_text

        data = json_text.table_or_value(data)
        if isinstance(data, Table):
            return data
    if not isinstance(data, Mapping):
        if objects.is_frame(data):
            return objects.of_frame(name, data)
        if hasattr(data, "to_dict") and not hasattr(data, "column_names"):
            data = objects.RepeatedKeys(list(data.items())) if hasattr(data, "items") else data.to_dict()
        elif isinstance(data, Iterable) and not isinstance(data, (str, bytes)):
            return objects.of_rows(name, list(data))
    if not isinstance(data, Mapping):
        raise InputError(f"expected a path, an open file, a dict, rows or a data frame; got {quoted(data)}", name)
    return _of_mapping(data, roles, name) or data


def _of_mapping(data: Mapping[Any, Any], roles: Roles, name: str) -> Table | None:
    """A dict of columns, or a single row."""
    if len(data) < 2:
        return None
    found = roles.among(list(data)) if len(data) <= _MOST_COLUMNS else {}
    topics = data[list(data)[found["topic"]]] if "topic" in found else None
    # A log may have an `id` of its own beside its rows, or nothing but lists of objects.
    if "document" not in roles.keys and not objects.is_sequence(topics) and _has_rows_inside(data):
        return None
    if isinstance(topics, (str, int)):
        return objects.of_rows(name, [data])
    # Lists are a run's rankings, unless their keys name two roles. Lists of scores can only be columns.
    if "document" in roles.keys and len(found) < 2:
        return None
    columns = data.values()
    if all(map(objects.is_sequence, columns)):
        are_series = topics is None and any(hasattr(each, "iloc") for each in columns)
        return None if are_series else objects.of_columns(name, data, list(columns))
    # pandas writes each column as {row number: cell}.
    rows = list(topics) if isinstance(topics, Mapping) and all(isinstance(each, Mapping) for each in columns) else []
    if rows and all(str(row).isdecimal() for row in rows):
        return objects.of_columns(name, data, [list(map(each.get, rows)) for each in columns])
    return None


def _has_rows_inside(data: Mapping[Any, Any]) -> bool:
    from .documents import paths_to_rows

    return bool(paths_to_rows(data))
