# SPDX-License-Identifier: MIT
"""The sheet on which people judge documents. Once it is filled in, it reads as qrels."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from .._lazy import Any
from .._records import Record
from ..errors import InputError
from ..formats.writing import write_text
from ..render import data

_HEADER = re.compile(rb"\btopic\W+(text\W+)?document\W+grade\b")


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

    def to_csv(self) -> str:
        """Gives the sheet alone. The settings and notes of a result would name the runs."""
        return data.to_csv(self.rows(), {}, self.columns())

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes the sheet as CSV, to a file that is new or empty."""
        require_new(path)
        write_text(path, self.to_csv())


def require_new(path: str | os.PathLike[str]) -> None:
    """Refuses, as the place for a sheet, a file that holds anything."""
    if os.path.isfile(path) and os.path.getsize(path):
        raise InputError("a work sheet does not overwrite a file, which may hold a judge's grades", os.fspath(path))


def require_no_sheet(path: str | os.PathLike[str]) -> None:
    """Refuses, as the place for a report, a file that starts as a work sheet does."""
    if os.path.isfile(path) and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            first_line = file.readline(1000).replace(b"\0", b"")  # A spreadsheet may have saved it as UTF-16.
        if _HEADER.search(first_line):
            raise InputError("this is a work sheet, which may hold a judge's grades; write elsewhere", os.fspath(path))
