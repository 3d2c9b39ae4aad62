# SPDX-License-Identifier: MIT
"""Names for runs and score files that come without one."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping

from .._checks import several
from .._records import Frozen
from ..errors import InputError, quoted
from ..formats.tables.source import display_name, is_file, without_suffixes
from ..formats.tables.values import identifier
from .run_scores import RunScores

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Hashable, Iterable, Sequence
    from typing import IO, Any, Union

    # This is `File` of the public types, which lie in a later layer.
    File = Union[str, os.PathLike[str], IO[str], IO[bytes]]


class Repeats(Frozen):
    """One system, run several times: with different training seeds, say, or sampled from a model.

    It serves wherever one run, or one system's scores, do. Comparisons average the repeats, and add their
    variance to that of the topics. Raises `InputError` if there are none, or a file is given twice.

    >>> from trec_eval import ScoreTable
    >>> seeds = Repeats([{"q1": 0.5, "q2": 0.7, "q3": 0.4}, {"q1": 0.7, "q2": 0.8, "q3": 0.6}])
    >>> table = ScoreTable({"old": {"q1": 0.4, "q2": 0.6, "q3": 0.4}, "new": seeds})
    >>> round(table.compare_against_baseline("old")["new", "score"].standard_error, 4)
    0.0866
    """

    members: tuple[Any, ...]

    def __init__(self, members: Iterable[Any]) -> None:
        items = [] if is_file(members) or hasattr(members, "items") else several(members)
        if not items or any(isinstance(each, Repeats) for each in items):
            raise InputError(f"Repeats takes a list of runs, or of one system's scores; got {quoted(members)}")
        if len(distinct(items)) < len(items):
            raise InputError(
                f"the same file is among the repeats twice, which would hide their variance: {quoted(items)}"
            )
        vars(self).update(members=tuple(items))


def repeats_of(source: Any) -> dict[str, Any]:
    """Gives a system's sources by seed. A single source has the seed ""."""
    if isinstance(source, Repeats):
        return {str(number): member for number, member in enumerate(source.members, 1)}
    return {"": source}


def distinct(sources: Iterable[Any]) -> list[Any]:
    """Keeps each file once, by whatever paths it is named."""
    kept: dict[Hashable, Any] = {}
    for position, source in enumerate(sources):
        kept.setdefault(os.path.realpath(source) if isinstance(source, (str, os.PathLike)) else position, source)
    return list(kept.values())


def names_for(runs: Sequence[Any]) -> list[str]:
    """Names files without their suffixes, with as many folders as it takes to tell them apart."""
    paths = [_path(run, position) for position, run in enumerate(runs, 1)]
    names = ["/".join(path[-1:]) for path in paths]
    for depth in range(2, max(map(len, paths), default=0) + 1):
        different = Counter(name for name, _ in set(zip(names, paths)))
        names = [name if different[name] == 1 else "/".join(path[-depth:]) for name, path in zip(names, paths)]
    unique: dict[str, None] = {}
    for name in names:
        unique[unused(name, unique)] = None
    return list(unique)


def unused(name: str, taken: Container[str]) -> str:
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = f"{name} ({copy})"
    return candidate


def scored(run: Any) -> Any:
    """Gives the `RunScores` inside a public result, or else the run as it is."""
    record = vars(run).get("scored") if isinstance(run, Frozen) else None
    return record if isinstance(record, RunScores) else run


def has_name(run: Any) -> bool:
    return is_file(run) or (isinstance(scored(run), RunScores) and run.name != "run")


def _path(run: Any, position: int) -> tuple[str, ...]:
    if is_file(run):
        return tuple(without_suffixes(os.path.normpath(display_name(run))).split(os.sep))
    return (run.name if isinstance(scored(run), RunScores) else f"run {position}",)


def named_runs(runs: Any, argument: str) -> dict[str, Any]:
    if is_file(runs) or isinstance(scored(runs), (RunScores, Repeats)):
        runs = [runs]
    if isinstance(runs, Mapping):
        named = {identifier(name, "run name"): run for name, run in runs.items()}
        if len(named) < len(runs):
            raise InputError(f"{argument} has a name twice")
    elif hasattr(runs, "__iter__") and not hasattr(runs, "columns"):
        items = distinct(sorted(runs, key=str) if isinstance(runs, (set, frozenset)) else runs)
        named = dict(zip(names_for(items), items))
    else:
        raise InputError(f"{argument} must map names to runs, or be a list of paths; got {quoted(runs)}")
    if not named:
        raise InputError(f"{argument} is empty")
    return named


def with_baseline(baseline: Any, candidates: Any) -> dict[str, Any]:
    """Gives all runs by name, the baseline first."""
    if is_file(baseline) and isinstance(candidates, (list, tuple)) and candidates:
        return named_runs([baseline, *candidates], "candidates")
    named = named_runs(candidates, "candidates")
    name = names_for([baseline])[0] if has_name(baseline) else "baseline"
    return {unused("baseline" if name in named else name, named): baseline, **named}


def named_pair(baseline: Any, candidate: Any) -> dict[str, Any]:
    """Always two systems, even if they are one file."""
    if is_file(baseline) and has_name(candidate):
        return dict(zip(names_for([baseline, candidate]), (baseline, candidate)))
    return with_baseline(baseline, [candidate] if has_name(candidate) else {"candidate": candidate})


def name_runs(paths: Sequence[File]) -> dict[str, File]:
    """Gives {name: path}, as a list of runs or score files would be named. A file that is given twice is kept once.

    Names are those of the files without their suffixes, with as many folders as it takes to tell them apart.

    >>> list(name_runs(["old/bm25.run", "new/bm25.run", "splade.run.gz", "./splade.run.gz"]))
    ['old/bm25', 'new/bm25', 'splade']
    """
    return named_runs(paths, "paths")
