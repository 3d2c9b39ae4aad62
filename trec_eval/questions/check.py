# SPDX-License-Identifier: MIT
"""Asks whether input is sound: what is wrong or suspect in each run, and how score files are read."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress
from hashlib import sha256
from operator import itemgetter

from .._checks import whole
from .._records import Record
from .._tasks import run_tasks
from ..errors import InputError, counted, listed, quoted
from ..formats.rankings.runs_and_qrels import (
    Qrels,
    RunFindings,
    RunReader,
    ranking_options,
    read_qrels,
    require_chosen,
    require_real_systems,
    require_used,
    settle_order,
)
from ..formats.tables.source import is_file
from ..measures.judgments import KINDS, load
from ..numerics.differences import mean
from ..render.document import Cell, Document, Table, count, number
from ..scoring.naming import named_runs, repeats_of, scored
from ..scoring.run_scores import RunScores
from ..scoring.runs import is_stream
from .result import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..engine.panel import Panel
    from ..formats.options import ReadingOptions
    from ..formats.rankings.retrieved import Retrieved
    from ..formats.scores.reading import SourceReading
    from ..render.document import Style
    from . import argument_types

_TOP = 10
_NEARLY_ALL = 0.9  # Under sparse qrels, sound runs too have no judged document in many topics.
_TONES = {"ok": 1, "warning": 0, "error": -1}


class RunCheck(Record):
    """What one run holds. A figure is None where the run cannot be read, or has nothing to base it on.

    Attributes:
        errors: Why the run cannot be used, if so.
        warnings: What is legal, but may not be meant.
        answered: How many of the qrels' topics it answers.
        unknown: Its topics that the qrels lack.
        min_depth: The fewest documents in one of its topics; likewise `max_depth`.
        judged_at_10: The judged share of its top ten, averaged over the answered topics.
        ties: Documents that have the score of the one above them.
        contradictions: Topics in which a better rank has a worse score.
        tags: The names that a TREC run gives itself.
        copy_of: The first run that ranks the same documents in the same order on every topic.
    """

    run: str
    errors: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    answered: int | None = None
    unknown: int | None = None
    min_depth: int | None = None
    max_depth: int | None = None
    judged_at_10: float | None = None
    ties: int | None = None
    contradictions: int | None = None
    tags: tuple[str, ...] = ()
    copy_of: str | None = None

    @property
    def status(self) -> str:
        """The worst that was found: "error", "warning" or "ok"."""
        return "error" if self.errors else "warning" if self.warnings else "ok"


class _Check(Result):
    """A result that passes unless it found bad input."""

    @property
    def passed(self) -> bool:
        """Whether no error was found. It is also the truth value of the result."""
        raise NotImplementedError

    @property
    def exit_code(self) -> int:
        """The status for a shell: 0 if it passed, else 2."""
        return 0 if self.passed else 2

    def __bool__(self) -> bool:
        return self.passed


class RunChecks(_Check):
    """What `check_runs` found. It has a row for each run."""

    _checks: Sequence[RunCheck]  # A system within one run may have the name of another run.
    _topics: int
    _max_depth: int | None
    _notes_on_qrels: Sequence[str]

    @property
    def runs(self) -> Mapping[str, RunCheck]:
        """Each run's figures, errors and warnings, by name."""
        return {each.run: each for each in self._checks}

    @property
    def passed(self) -> bool:
        """Whether no run has an error. Warnings do not count. It is also the truth value of the result."""
        return not any(each.errors for each in self._checks)

    def _document(self, style: Style) -> Document:
        statuses = [each.status for each in self._checks]
        tally = f"{statuses.count('error'):,} with errors, {statuses.count('warning'):,} with warnings only"
        verdict = [f"Checked {counted(len(statuses), 'run')}: {tally}, {statuses.count('ok'):,} ok."]
        verdict += [_full_stop(f"Error in {each.run}: {text}") for each in self._checks for text in each.errors]
        verdict += [_full_stop(f"Warning in {each.run}: {text}") for each in self._checks for text in each.warnings]
        table = Table(
            title="Runs",
            groups=["", "", *["topics"] * 2, *["depth"] * 2, *[""] * 5],
            header=[
                *("run", "status", "answered", "unknown", "min", "max"),
                *(f"judged@{_TOP}", "ties", "misranked", "tags", "copy of"),
            ],
            rows=list(map(_cells, self._checks)),
            caption=f"The qrels have {counted(self._topics, 'topic')}; unknown ones are not scored. Ties: documents "
            "with the score of the one above, which are ordered by id. Misranked: topics whose scores contradict their "
            "ranks.",
            turnable=False,
        )
        return Document(title="Check of runs", tables=[table], verdict=verdict)

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for each in self._checks:
            fields = each.as_dict()
            problems = {name: "; ".join(fields.pop(name)) for name in ("errors", "warnings")}
            rows.append({"run": each.run, "status": each.status, **fields, "tags": " ".join(each.tags), **problems})
        return rows

    def _method(self) -> str:
        limit = f", with at most {counted(self._max_depth, 'document')} a topic" if self._max_depth else ""
        return f"We checked {counted(len(self._checks), 'run')} against {counted(self._topics, 'judged topic')}{limit}"

    def _notes(self) -> Sequence[str]:
        return self._notes_on_qrels


def _cells(each: RunCheck) -> list[Cell | str]:
    def counts(*values: int | None) -> list[Cell]:
        return [Cell(text="-") if value is None else count(value) for value in values]

    return [
        each.run,
        Cell(text=each.status, tone=_TONES[each.status], bold=each.status != "ok"),
        *counts(each.answered, each.unknown, each.min_depth, each.max_depth),
        Cell(text="-") if each.judged_at_10 is None else number(each.judged_at_10),
        *counts(each.ties, each.contradictions, len(each.tags) or None),
        each.copy_of or "",
    ]


def _full_stop(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."


class _Rules(Record):
    qrels: Mapping[str, Mapping[str, float]]
    max_depth: int | None
    reading: ReadingOptions


class _Topic(Record):
    depth: int
    ties: int
    contradicts: bool | None  # None if it has no ranks to go by.
    judged: float | None  # The judged share of its top, or None if the qrels lack the topic.
    digest: bytes


class _System(Record):
    """The check of one system, with what it takes to compare it with the others."""

    check: RunCheck
    digest: bytes = b""  # Of its rankings. It is empty if they could not be read.
    reached: float = 0.0  # The share of its judged topics that have a judged document at the top.


def check_runs(
    qrels: argument_types.Qrels,
    runs: argument_types.Runs,
    *,
    max_depth: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> RunChecks:
    """Are these runs sound? A bad run does not raise, but gets an error in its row, and the others are still checked.

    It is an error if a run cannot be read, is empty, shares no topic with the qrels, or passes `max_depth`. Unanswered
    topics, scores that contradict ranks, mixed tags and copies of an earlier run are warnings.

    Args:
        runs: {name: run}, or a list of paths.
        max_depth: The most documents that a topic may have.
        executor: Reads the runs in parallel.
        options: How the files are read: `Evaluator`'s `columns`, `order`, `fractional_grades`, `encoding` and others.

    Raises:
        InputError: The qrels cannot be read, or an argument is not legal.

    >>> result = check_runs({"q": {"a": 1}}, {"good": {"q": ["a", "b"]}, "deep": {"q": ["a", "b", "c"]}}, max_depth=2)
    >>> result.passed, result.runs["good"].judged_at_10, result.runs["deep"].errors
    (False, 0.5, ("has more than 2 documents in 1 topic ('q')",))
    """
    max_depth = None if max_depth is None else whole("max_depth", max_depth, 1)
    reading = ranking_options(**options)
    named = named_runs(runs, "runs")
    judgments = _read_judgments(qrels, reading)
    rules = _Rules(qrels=judgments.topics, max_depth=max_depth, reading=reading)
    found, findings = _check_each(named, rules, executor)
    result = RunChecks(
        _checks=_compared_with_each_other(found),
        _topics=len(judgments.topics),
        _max_depth=max_depth,
        _notes_on_qrels=judgments.findings.notes,
    )
    if result.passed:  # Else a run that could not be read may have had the systems or the columns.
        require_chosen(findings, reading)
        require_used(reading, judgments.findings.used_roles.union(*(each.used_roles for each in findings)))
    return result


def _read_judgments(qrels: Any, reading: ReadingOptions) -> Qrels:
    """Reads ordinary qrels or, failing that, the highest grades of qrels by subtopic."""
    try:
        return read_qrels(qrels, reading)
    except InputError:
        can_be_read_again = not is_stream(qrels) and (not is_file(qrels) or os.path.isfile(qrels))
        if can_be_read_again:
            with suppress(InputError):
                subtopics = load(KINDS["subtopics"].home).read(qrels, None, "", reading)
                return Qrels(topics=dict(subtopics.qrels), findings=subtopics.source.findings)
        raise


def _check_each(
    runs: Mapping[str, Any], rules: _Rules, executor: Executor | None
) -> tuple[list[_System], list[RunFindings]]:
    """Checks every system on its own, and gives what the reader found in each run."""
    members = [
        (f"{name} ({seed})" if seed else name, scored(run))
        for name, source in runs.items()
        for seed, run in repeats_of(source).items()
    ]
    if any(is_stream(run) for _, run in members):
        executor = None  # An open file cannot travel to a worker.
    read = list(run_tasks(_check_run, rules, members, executor, "runs"))
    return [system for systems, _ in read for system in systems], [findings for _, findings in read]


def _compared_with_each_other(systems: Sequence[_System]) -> list[RunCheck]:
    """Adds warnings for a system that reaches far fewer judged documents than another, or copies an earlier one."""
    some_reach_nearly_all = any(each.reached >= _NEARLY_ALL for each in systems)
    first_with_digest: dict[bytes, str] = {}
    checks = []
    for system in systems:
        check = system.check
        if some_reach_nearly_all and 0 < system.reached < 0.5:
            share = f"{1 - system.reached:.0%} of its topics"
            problem = f"has no judged document in the top {_TOP} of {share}, unlike other runs"
            check = check.replace(warnings=(*check.warnings, f"{problem}; its topic ids may be mixed up"))
        original = first_with_digest.setdefault(system.digest, check.run)
        if system.digest and original != check.run:
            check = check.replace(copy_of=original, warnings=(*check.warnings, f"has the same rankings as {original}"))
        checks.append(check)
    return checks


def _check_run(rules: _Rules, named_run: tuple[str, Any]) -> tuple[list[_System], RunFindings]:
    """Checks each system that a run holds."""
    name, run = named_run
    reader = RunReader(run, rules.reading, f"run {quoted(name)}", details=True)
    try:
        systems = {} if isinstance(run, RunScores) else _read_topics(reader, rules.qrels)
        findings = reader.findings()
        if isinstance(run, RunScores) or findings.saved is not None:
            raise InputError("this is a saved result, which holds scores but no rankings; give the run itself")
        if not systems:
            if findings.systems:
                require_chosen([findings], rules.reading)
            raise InputError("the run is empty: it ranks no documents")
        if len(systems) > 1:
            depth = max(each.depth for topics in systems.values() for each in topics.values())
            require_real_systems(findings, systems, depth, rules.reading)
    except InputError as error:
        return [_System(check=RunCheck(run=name, errors=(str(error),)))], reader.findings()
    names = {system: name if len(systems) == 1 else f"{name}/{system}" for system in systems}
    return [_check_system(names[each], each, topics, reader, rules) for each, topics in systems.items()], findings


def _check_system(name: str, system: str, topics: Mapping[str, _Topic], reader: RunReader, rules: _Rules) -> _System:
    try:
        _, order_notes = settle_order(reader.findings(), system, rules.reading)
    except InputError as error:
        return _System(check=RunCheck(run=name, errors=(str(error),)))
    summary = _check_topics(name, topics, reader, rules)
    reached = [each.judged > 0 for each in topics.values() if each.judged is not None]
    return _System(
        check=summary.replace(warnings=(*summary.warnings, *order_notes)),
        digest=sha256(b"".join(sorted(each.digest for each in topics.values()))).digest(),
        reached=mean(reached or [0]),
    )


def _read_topics(reader: RunReader, qrels: Mapping[str, Mapping[str, float]]) -> dict[str, dict[str, _Topic]]:
    """Sums up each topic, by system."""
    systems: dict[str, dict[str, _Topic]] = {}
    for system, topics in reader.by_system():
        for topic, retrieved in topics:
            if retrieved.scores:
                systems.setdefault(system, {})[topic] = _sum_up_topic(topic, retrieved, reader.ranks, qrels.get(topic))
    return systems


def _sum_up_topic(topic: str, retrieved: Retrieved, ranks: Sequence[Any], grades: Mapping[str, float] | None) -> _Topic:
    ranking, scores = retrieved.best_first(), list(retrieved.scores)
    top = ranking[:_TOP]
    return _Topic(
        depth=len(scores),
        ties=len(scores) - len(set(scores)),
        contradicts=_contradicts(ranks, scores) if ranks else None,
        judged=None if grades is None else sum(grades.get(document, -1) >= 0 for document in top) / len(top),
        digest=sha256("\0".join([topic, *ranking]).encode(errors="surrogatepass")).digest(),
    )


def _contradicts(cells: Sequence[Any], scores: list[float]) -> bool | None:
    """Tells whether some better rank has a worse score, or gives None if the ranks are not numbers."""
    try:
        ranks = list(map(float, cells))
    except (TypeError, ValueError, OverflowError):
        return None
    best_first = sorted(scores, reverse=True)
    if scores == best_first and ranks == sorted(ranks):
        return False
    # The second sort is stable, so documents of one rank cannot contradict each other.
    by_score = sorted(zip(ranks, scores), key=itemgetter(1), reverse=True)
    return [score for _, score in sorted(by_score, key=itemgetter(0))] != best_first


def _check_topics(name: str, topics: Mapping[str, _Topic], reader: RunReader, rules: _Rules) -> RunCheck:
    qrels, tags = rules.qrels, tuple(sorted(reader.tags))
    depths = [each.depth for each in topics.values()]
    shares = [each.judged for each in topics.values() if each.judged is not None]
    unanswered, unknown = sorted(qrels.keys() - topics.keys()), sorted(topics.keys() - qrels.keys())
    contradicting = sorted(topic for topic, each in topics.items() if each.contradicts)
    errors, warnings = [], []
    if not shares:
        theirs, ours = quoted(unknown[0]), quoted(unanswered[0])
        errors.append(f"no topic in common: the run has ids such as {theirs}, and the qrels such as {ours}")
    elif unanswered:
        warnings.append(f"does not answer {_topics_listed(unanswered)}")
    if rules.max_depth and max(depths) > rules.max_depth:
        deep = sorted(topic for topic, each in topics.items() if each.depth > rules.max_depth)
        errors.append(f"has more than {counted(rules.max_depth, 'document')} in {_topics_listed(deep)}")
    # Qrels without a relevant document are only a list of topics.
    if shares and not any(shares) and any(max(grades.values()) > 0 for grades in qrels.values()):
        warnings.append(f"has no judged document in any top {_TOP}; its ids may be of another kind than the qrels'")
    if contradicting:
        warnings.append(
            f"scores contradict ranks in {_topics_listed(contradicting)}; the scores decide, unless --order rank"
        )
    if len(tags) > 1:
        warnings.append(f"has {len(tags):,} tags ({listed(tags, 3)}), so it may be several runs in one file")
    return RunCheck(
        run=name,
        errors=tuple(errors),
        warnings=(*warnings, *reader.findings().notes),
        answered=len(shares),
        unknown=len(unknown),
        min_depth=min(depths),
        max_depth=max(depths),
        judged_at_10=mean(shares) if shares else None,
        ties=sum(each.ties for each in topics.values()),
        contradictions=None if all(each.contradicts is None for each in topics.values()) else len(contradicting),
        tags=tags,
    )


def _topics_listed(topics: Sequence[str]) -> str:
    return f"{counted(len(topics), 'topic')} ({listed(topics, 3)})"


class ScoresCheck(_Check):
    """What `check_scores` found. It has a row for each column of each source, with its kind, role and a sample.

    Attributes:
        arguments: The words of a command line that state this reading outright. There are none after an error.
        error: Why the columns could not be given their roles, or None if they could.
    """

    arguments: tuple[str, ...] = ()
    error: str | None = None
    _sources: Sequence[SourceReading]
    _summary: str = ""
    _notes_on_scores: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        """Whether the sources can be read as they are. It is also the truth value of the result."""
        return self.error is None

    def _document(self, style: Style) -> Document:
        verdict = self._summary if self.error is None else _full_stop(f"Error: {self.error}")
        tables = list(map(_table_of_columns, _alike(self._sources)))
        return Document(title="Check of score files", tables=tables, verdict=[verdict])

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"source": source.name, "column": each.name, "kind": each.kind, "role": each.role, "sample": each.sample}
            for source in self._sources
            for each in source.columns
        ]

    def _columns(self) -> Sequence[str]:
        return ("source", "column", "kind", "role", "sample")

    def _extras(self) -> dict[str, Any]:
        return {"reading": self._summary, "arguments": list(self.arguments), "error": self.error}

    def _method(self) -> str:
        return f"We checked the columns of {counted(len(self._sources), 'source')} of scores"

    def _notes(self) -> Sequence[str]:
        return self._notes_on_scores


def check_reading(read: Callable[[], Panel]) -> ScoresCheck:
    """Calls `read`, and shows what it made of the columns or, if their roles are in doubt, how far it got."""
    from ..formats.scores.reading import LayoutError, Reading  # A check of runs need not load it.

    try:
        panel = read()
    except LayoutError as error:
        return ScoresCheck(error=error.problem, _sources=error.sources)
    reading = panel.reading or Reading()
    words = [word for option in reading.arguments for word in _as_words(*option)]
    measures = [measure.label for measure in panel.measures]
    result = ScoresCheck(
        arguments=tuple(words),
        _sources=reading.sources,
        _summary=reading.line or f"Read the saved scores of {listed(panel.systems)} on {listed(measures)}.",
        _notes_on_scores=[note for note in panel.notes if note != reading.line],
    )
    return result.with_hint("These options say the same outright:", shlex.join(words)) if words else result


def _as_words(flag: str, value: str | None = None) -> list[str]:
    """Joins a value that starts with a dash to its flag, since it would otherwise be taken for another flag."""
    if value is None:
        return [flag]
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def _alike(sources: Sequence[SourceReading]) -> list[list[SourceReading]]:
    """Groups the sources whose columns have the same names, kinds and roles, so that one table serves each group."""
    groups: dict[object, list[SourceReading]] = {}
    for source in sources:
        layout = frozenset((each.name, each.kind, each.role) for each in source.columns)
        groups.setdefault(layout, []).append(source)
    return list(groups.values())


def _table_of_columns(sources: Sequence[SourceReading]) -> Table:
    first = sources[0]
    names = listed((f"{each.name} ({counted(each.rows, 'row')})" for each in sources), show=str)
    return Table(
        title=f"Columns of {names}",
        header=["column", "kind", "role", "sample"],
        rows=[[each.name, each.kind, each.role or "not used", each.sample] for each in first.columns],
        caption=f"The samples are from {first.name}." if len(sources) > 1 else "",
        turnable=False,
    )
