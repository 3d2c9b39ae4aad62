# SPDX-License-Identifier: MIT
"""What the organiser of a track has before there are judgments: a list of topics, and a table of runs and teams."""

from __future__ import annotations

import io
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext

from .._lazy import Any
from ..errors import InputError, listed, quoted
from .options import ReadingOptions
from .rankings.runs_and_qrels import Findings, Qrels, column_names, read_qrels
from .roles import Roles, names_grades, plain
from .tables import delimited, finding, json_text, objects
from .tables.batches import Table
from .tables.sheet import Sheet
from .tables.source import Source, is_file, without_suffixes
from .tables.values import is_integer

TEXT_COLUMNS = ("query", "text", "query_text", "title", "question", "user_input", "description")


class TopicList(Qrels):
    """Topics that have no judgments yet."""

    queries: Mapping[str, str]  # By topic, where the list gives them.


def read_qrels_or_topics(data: Any, options: ReadingOptions) -> Qrels:
    """Reads qrels, or else a `TopicList`: ids alone, or beside their queries, in a file, a list or a table."""
    roles = Roles("qrels", column_names(options))
    if not is_file(data):
        return _topic_list(_list_in_memory(data, "topics"), roles) or read_qrels(data, options)
    with Source(data, options.encoding) as source:
        topics = _topic_list(_list_in_file(source, _topic_roles(roles)), roles)
        if topics is None and not (isinstance(data, (str, os.PathLike)) and os.path.isfile(data)):
            data = io.StringIO(source.text())  # A pipe gives its text only once.
            data.name = source.name
    return topics or read_qrels(data, options)


def _topic_roles(roles: Roles) -> Roles:
    """Gives the roles of a table of topics, which knows more names for their ids than qrels do."""
    given = roles.given("topic")
    return Roles("attributes", {"topic": given} if given else None)


def _list_in_memory(data: Any, name: str) -> Table | None:
    if objects.is_frame(data):
        return objects.of_frame(name, data)
    if isinstance(data, Mapping):
        are_queries = data and all(isinstance(text, str) for text in data.values())
        return objects.of_members(name, data, "topic", "text") if are_queries else None
    if not isinstance(data, Collection) or not len(data):
        return None
    are_ids = all(is_integer(each) or (isinstance(each, str) and not os.path.isfile(each)) for each in data)
    return objects.of_columns(name, ["topic"], [list(data)]) if are_ids else None


def _list_in_file(source: Source, roles: Roles) -> Table | None:
    """Finds the table that a file holds, unless it has no header and as many columns as qrels have."""
    if source.is_json():
        found = json_text.table_or_value(source)
        return found if isinstance(found, Table) else _list_in_memory(found, source.name)
    head = source.head()
    first_number, first_line = head[0]
    if all(len(_cells(line)) == 1 for _, line in head):
        has_header = "topic" in roles.among(_cells(first_line))
        return delimited.table(source, _delimiter(first_line, ","), ["topic"], first_number + has_header, named=True)
    if all(line.count("\t") == 1 for _, line in head) and "topic" not in roles.among(first_line.split("\t")[:1]):
        return delimited.table(source, "\t", ["topic", "text"], 1, named=True)
    return delimited.table_below_header(source, roles)


def _delimiter(line: str, otherwise: str = " ") -> str:
    return next(filter(line.__contains__, "\t;,|"), otherwise)


def _cells(line: str) -> list[str]:
    return delimited.cells(line.strip(), _delimiter(line))


def _topic_list(table: Table | None, roles: Roles) -> TopicList | None:
    """Takes a table for a list of topics if it has ids, but no documents and no grades."""
    if table is None or not table.named or names_grades(table.header):
        return None
    known = roles.among(table.header)
    if known.keys() & {"document", "grade"}:
        return None
    sheet = Sheet(table)
    names = [column.name for column in sheet.columns]
    given = roles.given("topic")
    position = _topic_roles(roles).among(names).get("topic")
    if position is None:
        return None
    topics = sheet.columns[position].ids()
    if not all(topics):
        raise sheet.error("the topic id is empty", topics.index(""))
    others = {plain(column.name): column for at, column in enumerate(sheet.columns) if at != position}
    texts = next((others[name].labels() for name in map(plain, TEXT_COLUMNS) if name in others), [])
    _require_distinct(sheet, topics)
    return TopicList(
        topics={topic: {} for topic in topics},
        queries={topic: text for topic, text in zip(topics, texts) if text},
        findings=Findings(name=table.name, used_roles=frozenset(["topic"] if given in names else [])),
    )


def _require_distinct(sheet: Sheet, topics: Sequence[str]) -> None:
    seen = set()
    for row, topic in enumerate(topics):
        if topic in seen:
            problem = f"topic {quoted(topic)} comes twice; a list of topics has each once, and qrels have grades"
            raise sheet.error(problem, row)
        seen.add(topic)


def read_teams(teams: Any, runs: Sequence[str], encoding: str = "utf-8") -> dict[str, str]:
    """Reads {run: team}, or a table of run and team, and gives the team of each of `runs` that it names.

    The table may name other runs too, unless some of `runs` lack a row: one name is then likely misspelled.
    """
    sheet, run_at, team_at = _sheet_of_teams(teams, encoding)
    wanted = set(runs)
    found: dict[str, str] = {}
    spellings: dict[str, str] = {}  # A team that is typed in two letter cases is one team.
    strangers = []
    for row, (name, team) in enumerate(zip(sheet.columns[run_at].labels(), sheet.columns[team_at].labels())):
        if not name or not team:
            raise sheet.error(f"the run {quoted(name)} has no team" if name else "the row names no run", row)
        team = spellings.setdefault(team.casefold(), team)
        run = name if name in wanted else without_suffixes(os.path.basename(name))
        if run not in wanted:
            strangers.append((row, name))
        elif found.setdefault(run, team) != team:
            raise sheet.error(f"the run {quoted(name)} has two teams, {quoted(found[run])} and {quoted(team)}", row)
    if strangers and (missing := [run for run in runs if run not in found]):
        row, name = strangers[0]
        raise sheet.error(f"there is no run {quoted(name)}, and no row gives the team of {listed(missing)}", row)
    return found


def _sheet_of_teams(teams: Any, encoding: str) -> tuple[Sheet, int, int]:
    """Gives the table, and the positions of its runs and teams. Without a header, they are its two columns."""
    roles = Roles("teams")
    with Source(teams, encoding) if is_file(teams) else nullcontext(teams) as data:
        name = data.name if isinstance(data, Source) else "teams"
        table = finding.find(data, roles, name)
        if isinstance(table, Mapping):
            table = objects.of_columns(name, ["run", "team"], [list(table), list(table.values())])
        elif table is None or (table.delimiter and not roles.among(table.header)):
            number, line = data.head(1)[0]
            has_header = bool(roles.among(_cells(line)))
            header = _cells(line) if has_header else ["run", "team"]
            table = delimited.table(
                data, _delimiter(line), header, number + has_header, named=has_header, lone_cells=True
            )
        sheet = Sheet(table)
    if not sheet.rows:
        raise InputError("expected a row for each run, with its name and its team", name)
    if not table.named and len(table.header) == 2:
        return sheet, 0, 1
    header = [column.name for column in sheet.columns]
    at = roles.among(header)
    if len(at) < 2:
        raise table.error(f"expected the columns run and team; found {listed(header)}")
    return sheet, at["run"], at["team"]
