# SPDX-License-Identifier: MIT
"""Recognises tables that hold one mean for each collection, as papers and leaderboards publish them.

Names propose that the rows or the columns are collections, and the data must bear that out. While the rows are
sorted and checked, a column of collections stands in for the topic.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import filterfalse
from math import isnan
from shlex import quote

from ...errors import listed, quoted
from ..roles import is_id, option, plain
from ..tables.column import Column
from .log import COLLECTIONS, KNOWN, Log, MeasureNames, Series, is_known
from .summaries import is_label

_SURE_NAMES = ("benchmark", "corpus", "testset", "datasetname")  # Unlike a task, none of these can be one topic.
_PARTS = ("split", "subset", "hfsubset", "language", "lang")  # One collection has a mean for each of these.
_REVISION = "revision"
# BEIR's collections, TREC's most used ones, and common tests of language models, in the form that `plain` gives.
_WELL_KNOWN = re.compile(
    r"(?:beir)?(?:arguana|bioasq|climatefever|cqa(?:dupstack[a-z]*)?|dbpedia(?:entity)?|fever|fiqa|hotpotqa|nfcorpus|nq"
    r"|msmarco(?:dev)?|naturalquestions|quora|robust|scidocs|scifact|signal1m(?:rt)?|(?:trec)?covid|trecnews"
    r"|(?:webis)?touch[eé]|(?:trec)?dl(?=19|2)|triviaqa|squad|mmlu|hellaswag|gsm8k|winogrande|truthfulqa|humaneval"
    r"|arc(?:challenge|easy)|boolq|piqa)(?:04|19|2\d|20\d\d)?(?:retrieval)?"
)


def find_means(log: Log, names: MeasureNames) -> None:
    """Decides whether a source without a topic column has one mean for each collection, in its rows or its columns."""
    if _has_topic_column(log):
        return
    if columns := _columns_of_collections(log, names):
        log.roles.pop("collection", None)
        log.scored = {column: Series(collection=column.name) for column in columns}
        log.means = "columns"
        return
    naming = log.roles.get("collection") or _proposed_collection(log)
    if naming and not _holds_topics(log, naming):
        log.roles.pop("collection", None)
        log.roles["topic"], log.means = naming, "rows"


def _has_topic_column(log: Log) -> bool:
    """Says whether the user or a known name gives the topics. An `id` or a key may still name collections."""
    if "topic" in log.roles or log.is_our_own:
        return True
    ids = [each for each in log.free() if is_id(each.name) and not is_known(each, KNOWN["system"])]
    return any(not _are_well_known(log.labels(column)) for column in [*log.proposed("topic"), *ids])


def _are_well_known(labels: Sequence[str]) -> bool:
    """Says whether at least half of the first names, and at least two, are those of well-known collections."""
    names = [name for name in dict.fromkeys(labels[:1000]) if not is_label(name)]
    known = sum(bool(_WELL_KNOWN.fullmatch(plain(name))) for name in names)
    return known > 1 and 2 * known >= len(names)


def _columns_of_collections(log: Log, names: MeasureNames) -> list[Column]:
    """Finds the columns that are collections, in a table with a row for each system."""
    given = log.roles.get("collection", [])
    if len(given) > 1 and all(column.kind == "number" for column in given):
        return given
    if given or "collection" in log.given or "measure" in log.roles or not log.sheet.table.named:
        return []
    numbers = [each for each in log.unexplained() if each.kind == "number" and each.name and not is_label(each.name)]
    known = [column for column in numbers if _WELL_KNOWN.fullmatch(plain(column.name))]
    if len(known) < 2 or any(names.is_asked(column.name) for column in numbers):
        return []
    if others := [column.name for column in numbers if column not in known]:
        raise log.error(
            f"some columns are named like collections, but {listed(others)} may be something else. Name all that are "
            f"collections, as in {option('collection', [column.name for column in known])}"
        )
    return known


def _proposed_collection(log: Log) -> list[Column]:
    """Finds a column that names collections, by its cells or its heading. If it could name topics too, ask."""
    if "collection" in log.given:
        return []
    texts = [each for each in log.free() if isinstance(each.sample, str) and not each.is_long and each.kind == "text"]
    for column in texts:
        if is_known(column, _SURE_NAMES) or _are_well_known(log.labels(column)):
            return [column]
    for column in texts:
        is_doubtful = is_known(column, [*COLLECTIONS, "taskname"]) and not _holds_topics(log, [column])
        if is_doubtful and not _are_verdicts(log):
            raise log.error(
                f"cannot tell whether each {quoted(column.name)} is one topic or a whole collection. If the scores are "
                f"means over collections, pass {option('collection', column.name)}; if each is one topic's, pass "
                f"{option('topic', column.name)}"
            )
    return []


def _are_verdicts(log: Log) -> bool:
    """Says whether all scores are 0 or 1, which means are not."""
    columns = log.roles.get("value") or [column for column in log.free() if column.kind == "number"]
    return all(set(filterfalse(isnan, column.numbers())) <= {0, 1} for column in columns)


def _holds_topics(log: Log, naming: Sequence[Column]) -> bool:
    """Says whether most rows share their collection and system with another, though they are not its splits."""
    telling = [each for each in log.free() if is_known(each, [*_PARTS, _REVISION, *KNOWN["measure"]])]
    keys = log.keys(["system", "measure", "seed"], *naming, *log.proposed("system"), *telling)
    return 2 * len(set(keys)) <= log.sheet.rows


def leave_out_unscored(logs: Sequence[Log]) -> list[str]:
    """Leaves out the collections whose rows are empty for every system, such as tasks of another kind."""
    by_rows = [log for log in logs if log.means == "rows"]
    every: set[str] = set()
    scored: set[str] = set()
    for log in by_rows:
        filled = set().union(*(column.filled_rows() for column in log.scored))
        for group in log.groups:
            every.update(group.topics)
            scored.update(collection for row, collection in zip(group.rows, group.topics) if row in filled)
    if not scored or scored == every or len(by_rows) < len(logs):
        return []
    for log in by_rows:
        log.drop_topics(every - scored)
    return [f"Collections on which no system has a score are left out: {listed(sorted(every - scored), 8, str)}."]


def check_parts(log: Log, average_repeats: bool) -> list[str]:
    """Refuses to mix the splits or subsets of a collection, or a model's revisions. Returns notes on the revisions."""
    notes = []
    for column in log.free():
        if is_known(column, [_REVISION]):
            notes += _check_revisions(log, column)
    for column in log.free():
        if is_known(column, _PARTS):
            _check_one_part(log, column, may_average=average_repeats and plain(column.name) != "split")
    return notes


def _cells_by_collection(log: Log, column: Column) -> dict[str, dict[str, set[str]]]:
    """Gathers a column's cells by collection, and then by system."""
    cells, found = log.labels(column), dict[str, dict[str, set[str]]]()
    for group in log.groups:
        for row, collection in zip(group.rows, group.topics):
            found.setdefault(collection, {}).setdefault(group.series.system, set()).add(cells[row])
    return found


def _check_revisions(log: Log, column: Column) -> list[str]:
    used: dict[str, set[str]] = {}
    for collection, by_system in _cells_by_collection(log, column).items():
        for system, revisions in by_system.items():
            if len(revisions) > 1:
                raise log.sheet.error(
                    f"{quoted(system)} has results for {quoted(collection)} from the revisions "
                    f"{listed(sorted(revisions))}. Give only one of them, or count each as a system with "
                    f"{option('system', [*log.names_of('system'), column.name])}"
                )
            used.setdefault(system, set()).update(revisions)
    mixed = [system for system, revisions in used.items() if len(revisions) > 1]
    return [f"Scores come from different revisions on different collections for {listed(mixed)}."] if mixed else []


def _check_one_part(log: Log, column: Column, *, may_average: bool) -> None:
    cells = _cells_by_collection(log, column)
    parts_of = {collection: set().union(*by_system.values()) for collection, by_system in cells.items()}
    for collection, by_system in cells.items():
        parts = parts_of[collection]
        short = [system for system, own in by_system.items() if own != parts]
        if len(parts) == 1 or (may_average and not short):
            continue
        problem = f"{quoted(collection)} has more than one {quoted(column.name)}: {listed(sorted(parts))}"
        if short:
            problem += f", and {quoted(short[0])} has only {listed(sorted(by_system[short[0]]))}"
        kept = "test" if "test" in parts else min(parts)
        lost = [name for name, own in parts_of.items() if kept not in own]
        raise log.sheet.error(f"{problem}. {_advice_on_parts(log, column, kept, lost, may_average=not short)}")


def _advice_on_parts(log: Log, column: Column, kept: str, lost: Sequence[str], *, may_average: bool) -> str:
    """Words the ways out. Keeping only the part `kept` would leave out the collections `lost`."""
    name = column.name
    cost = f", which leaves out {listed(lost)}" if lost else ""
    ways = [f"To keep only the rows of one, pass where={ {name: kept}!r} (--where {quote(f'{name}={kept}')}){cost}"]
    if may_average and plain(name) != "split":
        ways.append("to take their mean, average_repeats=True (--average-repeats)")
    ways.append(f"if each is a collection of its own, {option('collection', [*log.names_of('topic'), name])}")
    return "; ".join(ways)
