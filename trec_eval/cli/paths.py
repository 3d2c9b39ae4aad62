# SPDX-License-Identifier: MIT
"""From the words of a command line to each system's files: NAME=PATH, wildcards, and {collection}.

A word is split into a name and a pattern, the pattern is matched with files, and files without a name get one.
A path keeps its slot through all of that, so that it stands for one system on every collection.
"""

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

    NamedPath = tuple[str, str]  # The name is empty unless the user gave one.

SLOT = "{collection}"
_WILDCARD = r"\*|\?|\[[^]]+\]"


class SystemFiles:
    """The paths of each system, in the order given, and whether the user named any system."""

    def __init__(self, paths: dict[str, list[Any]], *, any_named: bool) -> None:
        self.paths = paths
        self.any_named = any_named

    def every_path(self) -> list[str]:
        return [path for paths in self.paths.values() for path in paths]

    def by_name(self) -> dict[str, Any]:
        """Gives {name: a path or `Repeats`}, as the library takes runs and score files."""
        return {name: paths[0] if len(paths) == 1 else Repeats(paths) for name, paths in self.paths.items()}

    def as_given(self) -> dict[str, Any] | list[str]:
        """Gives the files by name if the user named any. Else the library names them, or the systems in them."""
        return self.by_name() if self.any_named else self.every_path()


def find_systems(words: Sequence[str], collections: Sequence[str] = (), *, distinct: bool = True) -> SystemFiles:
    """Finds the files that the words stand for, and gathers them by system.

    A file that is given twice is one system, unless it gets two names or `distinct` is False.
    """
    files = [file for word in words for file in _files_of_word(word, collections)]
    any_named = any(name for name, _ in files)
    paths: dict[str, list[str]] = {}
    for name, path in _with_names(_without_duplicates(files, distinct=distinct)):
        paths.setdefault(name, []).append(path)
    return SystemFiles(paths, any_named=any_named)


def find_protected_systems(options: Namespace, words: Sequence[str], *, distinct: bool = True) -> SystemFiles:
    """Finds the systems of a subcommand that knows no collections, and refuses an -o that is one of their files."""
    systems = find_systems(words, distinct=distinct)
    output.protect(options, systems.every_path())
    return systems


# Words to files.


def ways_to_split(word: str) -> list[NamedPath]:
    """Lists each way to read a word as a name and a path, the whole word first. Both may hold a = themselves."""
    signs = [at for at, letter in enumerate(word) if letter == "=" and at > 0]
    return [("", word), *((word[:at], word[at + 1 :]) for at in signs)]


def _files_of_word(word: str, collections: Sequence[str]) -> list[NamedPath]:
    """Splits a word in the first way that matches a file."""
    ways = ways_to_split(word)
    for name, pattern in ways:
        if paths := _matching_paths(pattern, collections):
            return [(name, path) for path in paths]
    if len(ways) > 1:
        raise InputError(f"there is no file {quoted(word)}, nor {listed(path for _, path in ways[1:])}")
    return [("", word)]  # Whoever reads it says that it is not there.


def _matching_paths(pattern: str, collections: Sequence[str]) -> list[str]:
    """Lists the paths that a pattern matches on any collection. A file's own name is never taken for a pattern."""
    fillings = collections if SLOT in pattern and collections else [SLOT]
    if pattern == "-" or any(os.path.exists(filled(pattern, name)) for name in fillings):
        return [pattern]
    if not re.search(_WILDCARD, pattern):
        return []
    return sorted({path for name in fillings for path in _wildcard_matches(pattern, name)})


def _wildcard_matches(pattern: str, collection: str) -> list[str]:
    """Lists the files that a pattern matches on one collection, each with the slot put back."""
    from glob import escape, glob

    around_slots = [f"({_as_expression(piece)})" for piece in os.path.normpath(pattern).split(SLOT)]
    expression = re.escape(collection).join(around_slots)
    paths = []
    for path in glob(filled(pattern, escape(collection))):
        match = re.fullmatch(expression, os.path.normpath(path))
        paths.append(SLOT.join(match.groups()) if match else path)
    return paths


def _as_expression(pattern: str) -> str:
    """Turns wildcards into a regular expression that matches at least the same paths."""
    expression = ""
    for piece in re.split(f"({_WILDCARD})", pattern):
        if re.fullmatch(_WILDCARD, piece):
            expression += ".*" if piece == "*" else "."
        else:
            expression += re.escape(piece)
    return expression


# Files to systems.


def _without_duplicates(files: list[NamedPath], *, distinct: bool) -> list[NamedPath]:
    """Drops a file that comes again under one name. With `distinct`, an unnamed file that is there already goes too."""
    named_files = {os.path.realpath(path) for name, path in files if name}
    kept, seen = [], set()
    for name, path in files:
        file = os.path.realpath(path)
        is_repeated = (name, file) in seen
        is_duplicate = is_repeated if name else distinct and (is_repeated or file in named_files)
        if not is_duplicate:
            kept.append((name, path))
            seen.add((name, file))
    return kept


def _with_names(files: list[NamedPath]) -> list[NamedPath]:
    """Gives each unnamed file a name from its path, which no other system has."""
    unnamed = [path for name, path in files if not name]
    if not unnamed:
        return files
    derived = {os.path.realpath(str(path)): _without_slot(name) for name, path in name_runs(unnamed).items()}
    taken = {name for name, _ in files}
    named_files, seen = [], set()
    for name, path in files:
        if not name:
            file = os.path.realpath(path)
            name = f"{derived[file]} (2)" if file in seen else derived[file]
            if not name or name in taken:
                raise InputError("this file needs a name of its own; write NAME=PATH", path)
            taken.add(name)
            seen.add(file)
        named_files.append((name, path))
    return named_files


# The slot.


def filled(path: str, collection: str | None) -> str:
    """Puts a collection's name in a path's slots. With None, the path stays as it is."""
    return path if collection is None else path.replace(SLOT, collection)


def collections_of(path: str) -> list[str]:
    """Lists each name that fills a path's slots so that the file exists."""
    from glob import escape, glob

    first, *others = map(re.escape, os.path.normpath(path).split(SLOT))
    expression = first + "(?P<name>.+)" + "(?P=name)".join(others)
    matches = (re.fullmatch(expression, os.path.normpath(each)) for each in glob(filled(escape(path), "*")))
    return sorted(match["name"] for match in matches if match)


def _without_slot(name: str) -> str:
    """Takes the slot out of a system's name: bm25.{collection} and {collection}/bm25 are both bm25."""
    slot = re.escape(SLOT)
    return re.sub(f"[-_./]{slot}|{slot}[-_./]?", "", name)
