# SPDX-License-Identifier: MIT
"""From the words of a command line to each system's files: NAME=PATH, wildcards and placeholders.

A word is split into a name and a pattern, the pattern is matched with files, and files without a name get one.
{seed} tells a system's repeats apart, {collection} stays in the path, and the other placeholders name the system.
"""

from __future__ import annotations

import os
import re

from .. import Repeats, name_runs
from ..errors import InputError, listed, quoted
from . import output
from .patterns import SLOT, Match, PathByCollection, matches, placeholders_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Sequence
    from typing import Any

_SEED = "{seed}"


class SystemFiles:
    """The paths of each system, in the order given.

    `factors` has the levels that placeholders gave. `any_named` says whether the user named any system, and
    `has_typed_order` that no pattern gave several systems, whose order would then be that of the alphabet.
    """

    def __init__(
        self,
        paths: dict[str, list[Any]],
        *,
        any_named: bool,
        factors: dict[str, dict[str, str]] | None = None,
        has_typed_order: bool = True,
    ) -> None:
        self.paths = paths
        self.any_named = any_named
        self.factors = factors or {}
        self.has_typed_order = has_typed_order

    def every_path(self) -> list[str]:
        return [path for paths in self.paths.values() for path in paths]

    def by_name(self) -> dict[str, Any]:
        """Gives {name: a path or `Repeats`}, as the library takes runs and score files."""
        return {name: paths[0] if len(paths) == 1 else Repeats(paths) for name, paths in self.paths.items()}

    def as_given(self) -> dict[str, Any] | list[str]:
        """Gives the files by name if the user named any. Else the library names them, or the systems in them."""
        return self.by_name() if self.any_named else self.every_path()


class _File:
    """One file of a word. Its `name` is empty unless the user or a placeholder gave it one."""

    def __init__(self, word: str, name: str, match: Match) -> None:
        self.path = match.path(SLOT)
        self.real_path = os.path.realpath(self.path)
        self.real_paths = [self.real_path]  # More, if its wildcards match other text on each collection.
        self.path_of_system = match.path(SLOT, _SEED)  # All repeats of a system share it.
        self.seed = match.values.get("seed")
        self.levels = {factor: level for factor, level in match.values.items() if factor not in ("collection", "seed")}
        if name and "system" in self.levels:
            raise InputError(f"{quoted(word)} names the system twice; drop {name}= or {{system}}")
        if name and self.levels:
            self.levels = {"system": name, **self.levels}
        self.name = "/".join(self.levels.values()) or name
        self.has_placeholders = bool(self.levels or self.seed)


def find_systems(words: Sequence[str], collections: Sequence[str] = (), *, distinct: bool = True) -> SystemFiles:
    """Finds the files that the words stand for, and gathers them by system.

    A file that is given twice is one system, unless it gets two names or `distinct` is False.
    """
    by_word = [_files_of_word(word, collections) for word in words]
    files = [file for own in by_word for file in own]
    any_named = any(file.name or file.seed for file in files)
    files = _without_duplicates(files, distinct=distinct)
    _name_the_unnamed(files)
    systems: dict[str, list[_File]] = {}
    for file in files:
        systems.setdefault(file.name, []).append(file)
    for repeats in systems.values():
        _require_own_seeds(repeats)
    return SystemFiles(
        {name: [file.path for file in repeats] for name, repeats in systems.items()},
        any_named=any_named,
        factors=_factors(files),
        has_typed_order=all(len({file.name for file in own if file.name}) < 2 for own in by_word),
    )


def find_protected_systems(options: Namespace, words: Sequence[str], *, distinct: bool = True) -> SystemFiles:
    """Finds the systems of a subcommand that knows no collections, and refuses an -o that is one of their files."""
    if any(SLOT in word and not os.path.exists(word) for word in words):
        raise InputError(f"{options.command} takes the files of one collection; put its name in place of {SLOT}")
    systems = find_systems(words, distinct=distinct)
    output.protect(options, systems.every_path())
    return systems


def collections_of(words: Sequence[str]) -> list[str]:
    """Lists each name that fills the slot of some word so that a file exists."""
    found = [match for word in words for _, pattern in _ways_to_split(word) for match in matches(pattern)]
    return sorted({match.values["collection"] for match in found if "collection" in match.values})


# Words to files.


def _ways_to_split(word: str) -> list[tuple[str, str]]:
    """Lists each way to read a word as a name and a path, the whole word first. Both may hold a = themselves."""
    signs = [at for at, letter in enumerate(word) if letter == "=" and at > 0]
    return [("", word), *((word[:at], word[at + 1 :]) for at in signs)]


def _files_of_word(word: str, collections: Sequence[str]) -> list[_File]:
    """Splits a word in the first way that matches a file. A system's files on all collections count as one."""
    ways = _ways_to_split(word)
    for name, pattern in ways:
        if found := matches(pattern, collections):
            by_pattern: dict[str, list[Match]] = {}
            for match in found:
                by_pattern.setdefault(match.pattern(), []).append(match)
            return sorted((file for alike in by_pattern.values() for file in _files_of(word, name, alike)), key=_place)
    if placeholders_in(word):
        raise InputError(f"no file matches {quoted(word)}")
    if len(ways) > 1:
        raise InputError(f"there is no file {quoted(word)}, nor {listed(path for _, path in ways[1:])}")
    return [_File(word, "", Match([""], [word]))]  # Whoever reads it says that it is not there.


def _files_of(word: str, name: str, alike: Sequence[Match]) -> list[_File]:
    """Makes the files of matches that differ only in their collection and in what the wildcards matched.

    Files pair up across collections by that text, unless the system has a name and one file on each collection.
    """
    files = list({match.path(SLOT): _File(word, name, match) for match in alike}.values())
    by_collection = {match.values.get("collection", ""): match.path() for match in alike}
    if len(files) == 1 or not files[0].name or len(by_collection) < len(alike):
        return files
    files[0].path = path = PathByCollection(alike[0].pattern())
    path.files = by_collection
    files[0].real_paths = [file.real_path for file in files]
    return files[:1]


def _place(file: _File) -> tuple[list[tuple[float, str]], str]:
    """Orders a pattern's files by their levels, with numbers by size, and then by their paths."""
    levels = [(float(level) if re.fullmatch(r"-?\d*\.?\d+", level) else 0.0, level) for level in file.levels.values()]
    return levels, file.path


# Files to systems.


def _without_duplicates(files: list[_File], *, distinct: bool) -> list[_File]:
    """Drops a file that comes again under one name. With `distinct`, an unnamed file that is there already goes too."""
    if distinct:
        # A file that is typed before its pattern, to be the baseline, keeps that place.
        matched = {path: file for file in files if file.has_placeholders for path in file.real_paths}
        files = [file if file.name else matched.get(file.real_path, file) for file in files]
    named_files = {path for file in files if file.name for path in file.real_paths}
    kept, seen = [], set()
    for file in files:
        is_repeated = (file.name, file.real_path) in seen
        is_duplicate = is_repeated if file.name else distinct and (is_repeated or file.real_path in named_files)
        if not is_duplicate:
            kept.append(file)
            seen.add((file.name, file.real_path))
    return kept


def _name_the_unnamed(files: list[_File]) -> None:
    """Gives each unnamed file a name from its path, which no other system has."""
    unnamed = [file for file in files if not file.name]
    if not unnamed:
        return
    names = name_runs([file.path_of_system for file in unnamed])
    derived = {os.path.realpath(str(path)): _without_placeholders(name) for name, path in names.items()}
    owners = {file.name: "" for file in files}  # The path that each name was derived from, if any.
    seen = set()
    for file in unnamed:
        system = os.path.realpath(file.path_of_system)
        file.name = f"{derived[system]} (2)" if file.real_path in seen else derived[system]
        is_taken = owners.setdefault(file.name, system) != system
        if is_taken:
            raise InputError("this file needs a name of its own; write NAME=PATH", file.path)
        seen.add(file.real_path)


def _without_placeholders(name: str) -> str:
    """Takes the slot and the seed out of a system's name: bm25.{collection} and {seed}/bm25 are both bm25."""
    either = f"(?:{re.escape(SLOT)}|{re.escape(_SEED)})"
    return re.sub(f"[-_./]{either}|{either}[-_./]?", "", name)


def _require_own_seeds(repeats: Sequence[_File]) -> None:
    """Refuses files that placeholders make one system, unless {seed} tells them apart. They would be averaged."""
    if not any(file.has_placeholders for file in repeats):
        return
    for position, file in enumerate(repeats):
        for earlier in repeats[:position]:
            if file.seed is None or earlier.seed in (None, file.seed):
                raise InputError(
                    f"{quoted(earlier.path)} and {quoted(file.path)} would both be the system {quoted(file.name)}; "
                    f"add a placeholder for the part in which they differ, which is {_SEED} if they are repeats"
                )


def _factors(files: Sequence[_File]) -> dict[str, dict[str, str]]:
    """Gives the levels of each system that has a factor. The system's own name is one where it varies."""
    settings = {file.name: dict(file.levels) for file in files if file.levels.keys() - {"system"}}
    if len({levels.get("system") for levels in settings.values()}) == 1:
        for levels in settings.values():
            levels.pop("system", None)
    return settings
