# SPDX-License-Identifier: MIT
"""Writes rows for programs, at full precision: as CSV, as JSON, or as a pandas or polars frame."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Sequence
from importlib import import_module

from .._checks import one_of
from .._lazy import Any
from ..errors import visible


def to_csv(rows: Sequence[dict[str, Any]], shared: dict[str, Any], columns: Sequence[str] = ()) -> str:
    """`shared` follows each row, so that a row that is filtered or pasted elsewhere keeps it."""
    names = [name for name in column_names(rows) or columns if name not in shared]
    ending = list(map(_inert, shared.values()))
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_inert, [*names, *shared]))
    if not rows and shared.get("notes"):
        writer.writerow([*[""] * len(names), *ending])
    writer.writerows([*map(_inert, map(row.get, names)), *ending] for row in rows)
    return out.getvalue()


def _inert(value: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(value, float):
        # A spreadsheet would take "-inf" for a formula too.
        return "'-inf" if value == -math.inf else value
    if not isinstance(value, str):
        return value
    text = visible(value)
    # Text that looks guarded already is guarded again, so that a reader can always take one apostrophe off.
    return "'" + text if text.lstrip("'").lstrip().startswith(("=", "+", "-", "@")) else text


def to_json(data: dict[str, Any]) -> str:
    """One key to a line, and one row to a line: easy to read and to diff."""
    entries = []
    for key, value in data.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            text = "[\n    " + ",\n    ".join(map(_dumps, value)) + "\n  ]"
        else:
            text = _dumps(value)
        entries.append(f"  {_dumps(key)}: {text}")
    return "{\n" + ",\n".join(entries) + "\n}\n"


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def _dumps(value: object) -> str:
    try:
        text = _ENCODER.encode(value)
    except ValueError:
        text = _ENCODER.encode(_spell_infinities(value))
    # The encoder escapes only the control characters of ASCII.
    return text if text.isprintable() else "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def _spell_infinities(value: object) -> object:
    if isinstance(value, dict):
        return {key: _spell_infinities(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_spell_infinities(item) for item in value]
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value


def column_names(rows: Sequence[dict[str, Any]]) -> list[str]:
    """Every key of any row, in order of appearance."""
    return list(dict.fromkeys(name for names in dict.fromkeys(map(tuple, rows)) for name in names))


def data_frame(columns: dict[str, list[Any]], backend: str | None, index: str | None = None) -> Any:
    """The `index` column becomes pandas' index. Polars has none, so there it stays a column."""
    names = ["pandas", "polars"] if backend is None else [one_of("backend", backend, ("pandas", "polars"))]
    for name in names:
        try:
            library = import_module(name)
        except ImportError:
            continue
        if name == "polars":
            return library.DataFrame(columns, strict=False)
        frame = library.DataFrame(columns)
        return frame if index is None else frame.set_index(index)
    raise ImportError(f"to_dataframe needs {' or '.join(names)}; install it, or use to_dict() or to_csv()")
