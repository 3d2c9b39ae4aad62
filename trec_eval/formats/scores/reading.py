# SPDX-License-Identifier: MIT
"""How score files were read, for the user to see and for the gate to check."""

from __future__ import annotations

from ..._records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Reading(Record):
    """What the reader made of one call's score files."""

    line: str = ""  # A sentence on the rows, the topic, the systems and the measures, which every result shows.
    other_columns: Sequence[str] = ()  # All but the topic, the system and the design. Text and nested ones count.
    number_columns: Sequence[str] = ()  # Those of `other_columns` that hold numbers.

    def joined(self, other: Reading) -> Reading:
        """The reading of two collections that were read apart."""
        return self.replace(
            other_columns=list(dict.fromkeys([*self.other_columns, *other.other_columns])),
            number_columns=list(dict.fromkeys([*self.number_columns, *other.number_columns])),
        )
