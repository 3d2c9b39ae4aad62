# SPDX-License-Identifier: MIT
"""Names for runs that come without one."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping

from ..errors import InputError, quoted
from ..formats.source import display_name, is_file, without_suffixes
from ..formats.values import identifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


def names_for(runs: Sequence[Any]) -> list[str]:
    """File names without suffixes, with as many folders as it takes to tell them apart."""
    paths = [_path(run, position) for position, run in enumerate(runs, 1)]
    names = ["/".join(path[-1:]) for path in paths]
    for depth in range(2, max(map(len, paths), default=0) + 1):
        distinct = Counter(name for name, _ in set(zip(names, paths)))
        names = [name if distinct[name] == 1 else "/".join(path[-depth:]) for name, path in zip(names, paths)]
    unique: list[str] = []
    for name in names:
        unique.append(unused(name, unique))
    return unique


def unused(name: str, taken: Any) -> str:
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = f"{name} ({copy})"
    return candidate


def _path(run: Any, position: int) -> tuple[str, ...]:
    if is_file(run):
        return tuple(without_suffixes(os.path.normpath(display_name(run))).split(os.sep))
    return (run.name if hasattr(run, "missing_topics") else f"run {position}",)


def named_runs(runs: Any, argument: str) -> dict[str, Any]:
    if is_file(runs) or hasattr(runs, "missing_topics"):
        runs = [runs]
    if isinstance(runs, Mapping):
        named = {identifier(name, "run name"): run for name, run in runs.items()}
        if len(named) < len(runs):
            raise InputError(f"{argument} has a name twice")
    elif hasattr(runs, "__iter__") and not hasattr(runs, "columns"):
        items = sorted(runs, key=str) if isinstance(runs, (set, frozenset)) else list(runs)
        named = dict(zip(names_for(items), items))
    else:
        raise InputError(f"{argument} must map names to runs, or be a list of paths; got {quoted(runs)}")
    if not named:
        raise InputError(f"{argument} is empty")
    return named
