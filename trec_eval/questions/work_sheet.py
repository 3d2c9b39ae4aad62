# SPDX-License-Identifier: MIT
"""A judge's work sheet, and the texts of the queries that it shows."""

from __future__ import annotations

from collections.abc import Mapping

from .._records import Record
from ..errors import InputError, listed
from ..formats.roles import plain
from ..formats.scores.attributes import read_attributes
from ..formats.tables.values import identifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_TEXT_COLUMNS = ("query", "text", "query_text", "title", "question", "user_input", "description")


class WorkSheet(Record):
    """Documents to judge, each with an empty grade. It does not tell which run found one, which could sway a judge."""

    to_judge: Sequence[tuple[str, str]]  # Each topic and document, in the order to show.
    queries: Mapping[str, str]  # By topic. Without any, the sheet has no column of text.

    def columns(self) -> list[str]:
        return ["topic", "text", "document", "grade"] if self.queries else ["topic", "document", "grade"]

    def rows(self) -> list[dict[str, Any]]:
        if not self.queries:
            return [{"topic": topic, "document": document, "grade": None} for topic, document in self.to_judge]
        return [
            {"topic": topic, "text": self.queries.get(topic), "document": document, "grade": None}
            for topic, document in self.to_judge
        ]


def read_queries(source: Any, columns: Mapping[str, Any], used_roles: set[str]) -> dict[str, str]:
    """Reads each topic's query from {topic: text} or a table. `used_roles` are those that other files have had."""
    if isinstance(source, Mapping) and all(isinstance(text, str) for text in source.values()):
        return {identifier(topic, "topic id"): text for topic, text in source.items()}
    table = read_attributes(source, columns=columns, used_columns=used_roles)
    column = next((name for known in _TEXT_COLUMNS for name in table if plain(name) == plain(known)), None)
    if column is None:
        raise InputError(f"the topics have no column of text, such as query or text; found {listed(table)}")
    return {topic: str(text) for (_, topic), text in table[column].items()}
