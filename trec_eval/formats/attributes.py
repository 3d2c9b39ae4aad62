# SPDX-License-Identifier: MIT
"""Tables that describe topics."""

from __future__ import annotations

from . import delimited
from .columns import require
from .score_columns import find_header
from .source import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def read_attributes(
    source: object, *, columns: Mapping[str, str] | None = None
) -> dict[str, dict[tuple[str, str], object]]:
    """{column: {(collection, topic): value}}."""
    with Source(source) as file:
        start, header, delimiter = find_header(file)
        rows = [row for batch, _ in delimited.read_rows(file, delimiter, start + 1) for row in batch if row]
    topic = require(header, "topic")
    return {name: {("", row[topic]): row[at] for row in rows} for at, name in enumerate(header) if at != topic}
