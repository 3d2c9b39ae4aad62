# SPDX-License-Identifier: MIT
"""What a result has to say, before any format is chosen."""

from __future__ import annotations

from .._records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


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
