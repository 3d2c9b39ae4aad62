# SPDX-License-Identifier: MIT
"""From the words of a command line to named files: NAME=PATH, patterns, and {collection}."""

from __future__ import annotations

import os
import re

from .. import Repeats, name_runs
from ..errors import InputError, listed, quoted
from . import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Sequence
    from typing import Any

SLOT = "{collection}"
_WILDCARD = r"\*|\?|\[[^]]+\]"


class Systems:
    """The files of each system, in the order given. Among `collections`, a path may still hold the SLOT.

    A file that is named twice is one system, unless it gets two names or `distinct` is False.
    """

    def __init__(self, words: Sequence[str], collections: Sequence[str] = (), *, distinct: bool = True) -> None:
        pairs = [(name, path) for word in words for name, paths in [_split(word, collections)] for path in paths]
        self.any_named = any(name for name, _ in pairs)
        taken = {os.path.realpath(path) for name, path in pairs if name and distinct}
        pairs = [(name, path) for name, path in pairs if name or os.path.realpath(path) not in taken]
        unnamed = [path for name, path in pairs if not name]
        derived = {os.path.realpath(str(path)): name for name, path in name_runs(unnamed).items()} if unnamed else {}
        self.paths: dict[str, list[str]] = {}
        chosen, seen = {name for name, _ in pairs}, set()
        for name, path in pairs:
            real = os.path.realpath(path)
            if (name, real) in seen and (name or distinct):
                continue
            again = " (2)" * ((name, real) in seen)
            seen.add((name, real))
            if not name:
                name = _without_slot(derived[real]) + again
                if not name or name in chosen or name in self.paths:
                    raise InputError("this file needs a name of its own; write NAME=PATH", path)
            self.paths.setdefault(name, []).append(path)

    def every_path(self) -> list[str]:
        return [path for paths in self.paths.values() for path in paths]


def as_sources(paths: dict[str, list[Any]]) -> dict[str, Any]:
    """As the library takes them."""
    return {name: each[0] if len(each) == 1 else Repeats(each) for name, each in paths.items()}


def runs(options: Namespace, words: Sequence[str], *, distinct: bool = True) -> dict[str, Any]:
    """{name: a path or Repeats}, for a subcommand that knows no collections."""
    systems = Systems(words, distinct=distinct)
    output.protect(options, systems.every_path())
    return as_sources(systems.paths)


def paths_of(named: dict[str, Any]) -> list[str]:
    """The files of what `runs` returned."""
    return [path for each in named.values() for path in (each.members if isinstance(each, Repeats) else [each])]


def filled(path: str, collection: str) -> str:
    return path.replace(SLOT, collection)


def collections_of(path: str) -> list[str]:
    """Whatever fills the SLOT so that the file exists."""
    from glob import escape, glob

    first, *others = map(re.escape, os.path.normpath(path).split(SLOT))
    pattern = first + "(?P<name>.+)" + "(?P=name)".join(others)
    matches = (re.fullmatch(pattern, os.path.normpath(each)) for each in glob(filled(escape(path), "*")))
    return sorted(match["name"] for match in matches if match)


def readings(word: str) -> list[tuple[str, str]]:
    """Each way to read a word as a name, which may be empty, and a path. Both may hold a = themselves."""
    return [("", word), *((word[:at], word[at + 1 :]) for at, sign in enumerate(word) if sign == "=" and at)]


def _split(word: str, collections: Sequence[str]) -> tuple[str, list[str]]:
    ways = readings(word)
    for name, path in ways:
        if paths := _matches(path, collections):
            return name, paths
    if len(ways) > 1:
        raise InputError(f"there is no file {quoted(word)}, nor {listed(path for _, path in ways[1:])}")
    return "", [word]  # Whoever reads it says that it is not there.


def _matches(pattern: str, collections: Sequence[str]) -> list[str]:
    names = collections if SLOT in pattern and collections else [SLOT]
    if pattern == "-" or any(os.path.exists(filled(pattern, name)) for name in names):
        return [pattern]
    if not re.search(_WILDCARD, pattern):
        return []
    from glob import escape, glob

    # A match gets its SLOT back, so that it stands for one system, or one seed, on all the collections.
    pieces = [f"({_as_expression(piece)})" for piece in os.path.normpath(pattern).split(SLOT)]
    found = set()
    for name in names:
        for path in glob(filled(pattern, escape(name))):
            match = re.fullmatch(re.escape(name).join(pieces), os.path.normpath(path))
            found.add(SLOT.join(match.groups()) if match else path)
    return sorted(found)


def _as_expression(pattern: str) -> str:
    pieces = re.split(f"({_WILDCARD})", pattern)
    return "".join((".*" if piece == "*" else ".") if at % 2 else re.escape(piece) for at, piece in enumerate(pieces))


def _without_slot(name: str) -> str:
    """bm25.{collection} and {collection}/bm25 are both bm25."""
    slot = re.escape(SLOT)
    return re.sub(f"[-_./]{slot}|{slot}[-_./]?", "", name) if SLOT in name else name
