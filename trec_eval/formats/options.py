# SPDX-License-Identifier: MIT
"""What the user has said about how the input is to be read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._checks import several
from .._lazy import Any
from .._records import Record
from ..errors import InputError, quoted


class ReadingOptions(Record):
    """The reading options of one call. The record goes down whole to the readers, and each takes what applies to it."""

    encoding: str = "utf-8"
    columns: Mapping[str, Sequence[str]] = {}  # By role. No names say that no column has the role.
    shared_roles: Sequence[str] = ()  # Roles in `columns` that may be meant for other files than these.
    systems: Sequence[str] | None = None  # The systems to read, of those that a source holds.

    # For runs and qrels.
    order: str | None = None
    strict_order: bool = True
    fractional_grades: bool = False
    chunks: Any = None  # A `rankings.chunks.Chunks`, where runs rank chunks of the judged documents.

    # For scores.
    rows: str | None = None  # The dotted path to the rows in a JSON document.
    where: Mapping[str, object] = {}  # Only rows with these values, by column, are read.
    average_repeats: bool = False
    attributes: Sequence[str] = ()  # Columns that describe the topics, and so are neither systems nor measures.


def reading_options(**given: Any) -> ReadingOptions:
    """Checks the keywords of a public call, and makes their record. A keyword that is None takes its default."""
    given = {name: value for name, value in given.items() if value is not None}
    for name in ("encoding", "rows"):
        if not isinstance(given.get(name, ""), str):
            raise InputError(f"{name} must be text; got {quoted(given[name])}")
    if not hasattr(given.get("where", {}), "items"):
        raise InputError(f"where must map columns to values, as in {{'split': 'test'}}; got {quoted(given['where'])}")
    if "columns" in given:
        given["columns"] = _names_by_role(given["columns"])
    for name in given.keys() & {"systems", "attributes", "shared_roles"}:
        given[name] = list(dict.fromkeys(map(str, several(given[name]))))
    if given.get("systems") == []:
        raise InputError("systems is empty: name one, or give None for all")
    return ReadingOptions(**given)


def _names_by_role(columns: Any) -> dict[str, list[str]]:
    if hasattr(columns, "items"):
        names = {role: several(held) for role, held in columns.items()}
        if all(isinstance(name, str) for each in names.values() for name in each):
            return {role: list(filter(None, each)) for role, each in names.items()}
    raise InputError(f"columns must map roles to column names, as in {{'topic': 'id'}}; got {quoted(columns)}")
