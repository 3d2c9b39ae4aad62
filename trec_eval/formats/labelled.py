# SPDX-License-Identifier: MIT
"""Qrels whose lines have labels beside the topic: a subtopic, a stratum, or a group and perhaps a subgroup."""

from __future__ import annotations

from . import whitespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .source import Source


def split_lines(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The number and the fields of each line that is neither blank nor a comment."""
    for numbers, block, _ in source.blocks():
        for number, line in zip(numbers, block.split("\n")):
            if row := whitespace.fields(line):
                yield number, row
