# SPDX-License-Identifier: MIT
"""How score files were read, for the user to see and for the gate to check."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence

from ..._notes import note
from ..._records import Record
from ...errors import InputError, counted, listed
from ..roles import plain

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

    def lines(self) -> list[str]:
        """Lays out the columns for an error. Those with a role or with numbers come first if not all fit."""
        by_interest = sorted(self.columns, key=lambda each: not each.role and each.kind not in ("number", "verdict"))
        shown = self.columns if len(self.columns) <= _MOST_COLUMNS_SHOWN else by_interest[:_MOST_COLUMNS_SHOWN]
        rows = [("column", "kind", "role", "sample"), *((c.name[:40], c.kind, c.role or "-", c.sample) for c in shown)]
        widths = [max(map(len, cells)) for cells in zip(*rows)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        hidden = len(self.columns) - len(shown)
        return [*lines, f"and {hidden:,} more"] if hidden else lines


class Reading(Record):
    """What the reader made of one call's score files."""

    rows: int = 0
    selection: str = ""  # Words for which rows they are, such as "under samples".
    roles: Mapping[str, Sequence[str]] = {}  # What gives each role, which may differ between sources.
    systems: Sequence[str] = ()
    measures: Sequence[str] = ()
    other_columns: Sequence[str] = ()  # All but the topic, the system and the design. Text and nested ones count.
    number_columns: Sequence[str] = ()  # Those of `other_columns` that hold numbers.
    sources: Sequence[SourceReading] = ()
    arguments: Sequence[Sequence[str]] = ()  # Options that say the same outright, such as ("--column", "topic=id").
    used_roles: frozenset[str] = frozenset()  # The user's column roles that had an effect.
    unread_columns: Sequence[str] = ()  # Those that have no role and gave no scores.
    of_means: bool = False  # Each score is the mean of a whole collection.
    shared_source: bool = False  # Some source holds several systems, so their order says nothing.
    system_parts: Mapping[str, Mapping[str, str]] = {}  # By system: its cell in each of the columns that name it.

    @property
    def line(self) -> str:
        """A sentence on the rows, the topic, the systems and the measures, which every result shows."""
        if not self.rows:
            return ""
        by = {role: " or ".join(columns) for role, columns in self.roles.items() if columns}
        origin = f" (by {by.pop('system')})" if "system" in by else ""
        unit = f"topics by {by.pop('topic', 'position')}"
        parts = [
            f"one mean for each collection (by {by.pop('collection')})" if self.of_means else unit,
            f"{'system' if len(self.systems) == 1 else 'systems'} {listed(self.systems, 4, str)}{origin}",
            f"{'measure' if len(self.measures) == 1 else 'measures'} {listed(self.measures, 6, str)}",
            *(f"{role}s by {columns}" for role, columns in by.items()),
        ]
        rows = f"{counted(self.rows, 'row')} {self.selection}".rstrip()
        return f"Read {rows}: {'; '.join(parts)}."

    @property
    def notes(self) -> list[str]:
        """The line, and the columns that were not used."""
        unread = f"Columns not read as scores: {listed(self.unread_columns)}." if self.unread_columns else ""
        return [note("reading", sentence=each) for each in (self.line, unread) if each]

    def joined(self, other: Reading) -> Reading:
        """Merges the readings of two collections that were read apart."""
        roles = _union(self.roles, other.roles)
        return Reading(
            rows=self.rows + other.rows,
            selection=self.selection if self.selection == other.selection else "",
            roles={role: _union(self.roles.get(role, ()), other.roles.get(role, ())) for role in roles},
            systems=_union(self.systems, other.systems),
            measures=_union(self.measures, other.measures),
            other_columns=_union(self.other_columns, other.other_columns),
            number_columns=_union(self.number_columns, other.number_columns),
            sources=[*self.sources, *other.sources],
            arguments=list(dict.fromkeys(map(tuple, [*self.arguments, *other.arguments]))),
            used_roles=self.used_roles | other.used_roles,
            unread_columns=_union(self.unread_columns, other.unread_columns),
            of_means=self.of_means and other.of_means,
            shared_source=self.shared_source or other.shared_source,
            system_parts={**self.system_parts, **other.system_parts},
        )

    def without(self, design_columns: Container[str]) -> Reading:
        """Takes the columns that now give the design out of the others. They are named as `plain` gives them."""

        def kept(names: Sequence[str]) -> list[str]:
            return [name for name in names if plain(name) not in design_columns]

        return self.replace(
            other_columns=kept(self.other_columns),
            number_columns=kept(self.number_columns),
            unread_columns=kept(self.unread_columns),
            measures=kept(self.measures),
        )


class LayoutError(InputError):
    """The columns were read, but their roles are in doubt. `sources` has them, with the roles found so far."""

    sources: Sequence[SourceReading] = ()
    problem: str = ""  # The message without the columns.


def _union(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))
