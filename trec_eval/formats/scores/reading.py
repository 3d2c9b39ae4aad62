# SPDX-License-Identifier: MIT
"""How score files were read, for the user to see and for the gate to check."""

from __future__ import annotations

from ..._records import Record
from ...errors import InputError, listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Sequence

_MOST_COLUMNS_SHOWN = 24


class ColumnReading(Record):
    """One column of a source, as the user is shown it."""

    name: str
    kind: str  # What its cells hold, such as "number" or "text".
    role: str  # Such as "topic" or "measure"; "" for a column that is not used.
    sample: str  # Its first filled cell, cut short.


class SourceReading(Record):
    """The rows and columns that were found in one source."""

    name: str
    rows: int
    columns: Sequence[ColumnReading]

    def described(self) -> str:
        """Lists the columns on one line, for an error."""
        shown = (
            f"{each.name!r} ({', '.join(filter(None, [each.kind, each.role]))}: {each.sample})" for each in self.columns
        )
        return listed(shown, _MOST_COLUMNS_SHOWN, str)


class Reading(Record):
    """What the reader made of one call's score files."""

    line: str = ""  # A sentence on the rows, the topic, the systems and the measures, which every result shows.
    other_columns: Sequence[str] = ()  # All but the topic, the system and the design. Text and nested ones count.
    number_columns: Sequence[str] = ()  # Those of `other_columns` that hold numbers.
    sources: Sequence[SourceReading] = ()
    arguments: Sequence[Sequence[str]] = ()  # Options that say the same outright, such as ("--column", "topic=id").
    used_roles: frozenset[str] = frozenset()  # The user's column roles that had an effect.

    def joined(self, other: Reading) -> Reading:
        """Merges the readings of two collections that were read apart."""
        return Reading(
            line=self.line if self.line == other.line else " ".join(filter(None, [self.line, other.line])),
            other_columns=_union(self.other_columns, other.other_columns),
            number_columns=_union(self.number_columns, other.number_columns),
            sources=[*self.sources, *other.sources],
            arguments=list(dict.fromkeys(map(tuple, [*self.arguments, *other.arguments]))),
            used_roles=self.used_roles | other.used_roles,
        )

    def without(self, design_columns: Container[str]) -> Reading:
        """Takes the columns that now give the design out of the other columns."""
        return self.replace(
            other_columns=[name for name in self.other_columns if name not in design_columns],
            number_columns=[name for name in self.number_columns if name not in design_columns],
        )


class LayoutError(InputError):
    """The columns were read, but their roles are in doubt. `sources` has them, with the roles found so far."""

    sources: Sequence[SourceReading] = ()
    problem: str = ""  # The message without the columns.


def _union(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))
