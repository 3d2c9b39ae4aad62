# SPDX-License-Identifier: MIT
"""The files that a path with wildcards or {placeholders} stands for, and the text that each placeholder matched.

A matched path keeps {collection}, its slot, so that it stands for one system on every collection.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from ..errors import InputError, quoted

SLOT = "{collection}"
PLACEHOLDER = r"\{[^\W\d][\w-]*\}"
_WILDCARD = r"\*|\?|\[[^]]+\]"


class Match:
    """One way in which a pattern matches a file. `texts` has what each of the pattern's `pieces` matched."""

    def __init__(self, pieces: Sequence[str], texts: Sequence[str]) -> None:
        self._pairs = list(zip(pieces, texts))
        self.values = {piece[1:-1]: text for piece, text in self._pairs if re.fullmatch(PLACEHOLDER, piece)}

    def path(self, *kept: str) -> str:
        """Gives the file's path, with these placeholders left unfilled."""
        return "".join(piece if piece in kept else text for piece, text in self._pairs)

    def pattern(self) -> str:
        """Gives the path with its slot and its wildcards left unfilled."""
        return self.path(SLOT, *(piece for piece, _ in self._pairs[1::2] if re.fullmatch(_WILDCARD, piece)))


class PathByCollection(str):
    """A pattern whose wildcards match other text on each collection, such as the date of a log."""

    files: dict[str, str]  # By collection.


def filled(path: str, collection: str | None) -> str:
    """Puts a collection's name in a path's slots. With None, the path stays as it is."""
    if isinstance(path, PathByCollection) and collection in path.files:
        return path.files[collection]
    return path if collection is None else path.replace(SLOT, collection)


def placeholders_in(path: str) -> list[str]:
    """Lists a path's placeholders other than the slot."""
    return [placeholder for placeholder in re.findall(PLACEHOLDER, path) if placeholder != SLOT]


def matches(pattern: str, collections: Sequence[str] = ()) -> list[Match]:
    """Finds the files of a pattern. The slot takes only the `collections`, if any are given.

    A file's own name is never taken for a pattern, so wildcards count only if nothing matches without them.
    """
    if pattern == "-" or os.path.exists(pattern):
        return [Match([""], [pattern])]
    found = _matches(pattern, PLACEHOLDER, collections)
    return found or _matches(pattern, f"{PLACEHOLDER}|{_WILDCARD}", collections)


def _matches(pattern: str, special: str, collections: Sequence[str]) -> list[Match]:
    """Matches a pattern in which only what the expression `special` finds is more than text."""
    if not re.search(special, pattern):
        return []
    from glob import escape, glob
    from pathlib import PurePath

    pieces = re.split(f"({special})", str(PurePath(pattern)))  # Text and special pieces take turns.
    for_glob = [re.sub(PLACEHOLDER, "*", piece) if at % 2 else escape(piece) for at, piece in enumerate(pieces)]
    found = []
    for path in sorted(glob("".join(for_glob))):
        known = [{SLOT: name} for name in collections] if collections and SLOT in pieces else [{}]
        ways = [Match(pieces, texts) for values in known for texts in _ways(pieces, path, values)]
        _require_one_reading(ways, pattern, path)
        found += ways[:1]
    return found


def _ways(pieces: Sequence[str], path: str, values: dict[str, str]) -> Iterator[list[str]]:
    """Yields each way to divide a path among the pieces. A placeholder that has a value must match it again."""
    text, *others = pieces
    if not os.path.normcase(path).startswith(os.path.normcase(text)):
        return
    rest = path[len(text) :]
    if not others:
        yield from [] if rest else [[text]]
        return
    piece, *later = others
    for taken in _starts_for(piece, rest, values):
        with_this = {**values, piece: taken} if piece.startswith("{") else values
        for texts in _ways(later, rest[len(taken) :], with_this):
            yield [text, taken, *texts]


def _starts_for(piece: str, path: str, values: dict[str, str]) -> list[str]:
    """Lists the starts of a path that a wildcard or a placeholder could match. None crosses into a folder."""
    name = path.partition(os.sep)[0]
    if piece in values:
        return [values[piece]] if path.startswith(values[piece]) else []
    starts = [name[:length] for length in range(len(name) + 1)]
    if piece == "*":
        return starts
    if piece.startswith("{"):
        return starts[1:]
    from fnmatch import fnmatch

    return [start for start in starts[1:2] if fnmatch(start, piece)]


def _require_one_reading(ways: Sequence[Match], pattern: str, path: str) -> None:
    for other in ways[1:]:
        for name, value in ways[0].values.items():
            if other.values[name] != value:
                raise InputError(
                    f"{{{name}}} in {quoted(pattern)} matches this file in two ways, as {quoted(value)} and as "
                    f"{quoted(other.values[name])}; put text that no value holds, such as a /, beside the "
                    "placeholder, narrow a * next to it (????-* for a date), or give each file as NAME=PATH",
                    path,
                )
