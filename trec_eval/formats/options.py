# SPDX-License-Identifier: MIT
"""What the user has said about how the input is to be read."""

from __future__ import annotations

from .._records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


class ReadingOptions(Record):
    """The reading options of one call. The record goes down whole to the readers, and each takes what applies to it."""

    encoding: str = "utf-8"
    columns: Mapping[str, Sequence[str]] = {}  # By role. No names say that no column has the role.
    systems: Sequence[str] | None = None  # The systems to read, of those that a source holds.

    # For runs and qrels.
    order: str | None = None
    strict_order: bool = True
    fractional_grades: bool = False

    # For scores.
    rows: str | None = None  # The dotted path to the rows in a JSON document.
    where: Mapping[str, object] = {}  # Only rows with these values, by column, are read.
    average_repeats: bool = False
