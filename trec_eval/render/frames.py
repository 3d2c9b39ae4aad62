# SPDX-License-Identifier: MIT
"""Columns to a pandas or polars frame."""

from __future__ import annotations

from importlib import import_module

from .._checks import one_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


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
