# SPDX-License-Identifier: MIT
"""What a result has to say, before any format is chosen."""

from __future__ import annotations

from .._records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .document import Document, Table
    from .plots import Plot


class Style(Record):
    """The options of `Result.styled`. Reports read `markers`; the renderers apply the rest."""

    digits: int | None = None
    percent: bool = False
    caption: str | None = None
    label: str | None = None
    markers: str | None = None
    transpose: bool | None = None
    latex_names: bool = False
    hint: tuple[str, str] | None = None  # From `Result.with_hint`.


class Report(Record):
    """A subclass gives `document` for people, `rows` for programs, and `method`. Each is made when asked for."""

    def document(self, style: Style) -> Document:
        """Without the notes, which the result adds."""
        raise NotImplementedError

    def rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def columns(self) -> Sequence[str]:
        """The keys that rows would have, if there can be none."""
        return ()

    def method(self) -> str:
        """The methods sentence, without its ending."""
        raise NotImplementedError

    def notes(self) -> Sequence[str]:
        """Whole sentences, on whatever changes the meaning of the numbers."""
        return ()

    def settings(self) -> dict[str, Any]:
        """Plain values that hold for all rows."""
        return {}

    def extras(self) -> dict[str, Any]:
        """What JSON has besides settings and rows."""
        return {}

    def names(self) -> set[str]:
        """The names of systems, measures and collections, which `latex_names` leaves as they are."""
        keys = ("system", "name", "candidate", "baseline", "run", "measure", "group", "collection")
        return {
            value
            for row in (self.settings(), *self.rows())
            for key, value in row.items()
            if isinstance(value, str) and key.startswith(keys)
        }

    def plots(self) -> list[Plot]:
        return []

    def appendix(self) -> list[Table]:
        """Tables for the HTML report alone."""
        return []
