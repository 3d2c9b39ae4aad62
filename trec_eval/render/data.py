# SPDX-License-Identifier: MIT
"""CSV and JSON, at full precision."""

from __future__ import annotations

import csv
import io
import json
import math

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def to_csv(rows: Iterable[dict[str, Any]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for index, row in enumerate(rows):
        if not index:
            writer.writerow(map(_inert, row))
        writer.writerow(map(_inert, row.values()))
    return out.getvalue()


def _inert(value: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(value, float):
        # A spreadsheet would take "-inf" for a formula too.
        return "'-inf" if value == -math.inf else value
    if not isinstance(value, str):
        return value
    # Before Python 3.13 the writer leaves a lone carriage return unquoted, which would start a row.
    text = value.replace("\r", "\\r").replace("\0", "\\x00")
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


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
        return _ENCODER.encode(value)
    except ValueError:
        return _ENCODER.encode(_spell_infinities(value))


def _spell_infinities(value: object) -> object:
    if isinstance(value, dict):
        return {key: _spell_infinities(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_spell_infinities(item) for item in value]
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value
