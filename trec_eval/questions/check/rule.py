# SPDX-License-Identifier: MIT
"""Finds what is wrong or suspect in each run. Whatever scoring would refuse is an error."""

from __future__ import annotations

import os
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from math import inf
from operator import itemgetter
from tempfile import TemporaryDirectory

from ..._checks import whole
from ..._lazy import Any, Executor
from ..._records import Record
from ..._tasks import run_tasks
from ...errors import InputError, counted, listed, quoted
from ...formats.options import ReadingOptions
from ...formats.rankings.retrieved import Retrieved
from ...formats.rankings.runs_and_qrels import (
    Qrels,
    RunFindings,
    RunReader,
    ranking_options,
    require_chosen,
    require_real_systems,
    require_used,
    settle_order,
)
from ...formats.tables.source import Source, is_file
from ...formats.track import TopicList, read_qrels_or_topics
from ...measures.judgments import KINDS, load
from ...numerics.differences import mean
from ...scoring.naming import named_runs, repeats_of, scored
from ...scoring.run_scores import RunScores
from ...scoring.runs import is_stream, misses_most_topics, one_has_decimal_point
from .. import argument_types
from ..unjudged import is_judged
from .result import TOP, RunCheck, RunChecks

_NEARLY_ALL = 0.9  # Under sparse qrels, sound runs too have no judged document in many topics.
_MOST_BAD_LINES = 5
_MOST_TOPICS_NAMED = 5
_STOPPED = "the check stopped there, so later lines may have faults too"


class _Rules(Record):
    qrels: Mapping[str, Mapping[str, float]]  # The topics of a list have no judgments.
    has_relevant_documents: bool
    expect_all_topics: bool
    max_depth: int | None
    reading: ReadingOptions


class _Topic(Record):
    depth: int
    ties: int
    contradicts: bool | None  # None if it has no ranks to go by.
    judged: float | None  # The judged share of its top, or None if the topic has no judgments.
    unmatched: tuple[str, str] | None  # If it retrieves no judged document: an id of the run's, and one of the qrels'.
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
    complete_set_average: bool | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> RunChecks:
    """Are these runs sound? A bad run does not raise, but gets an error in its row, and the others are still checked.

    It is an error if scoring would refuse a run, or if the run passes `max_depth`. A few unanswered topics, scores that
    contradict ranks, mixed tags and copies are warnings.

    Args:
        qrels: The judgments or, before there are any, a list of topics: their ids, or a file with one on each line.
        runs: {name: run}, or a list of paths.
        max_depth: The most documents that a topic may have.
        complete_set_average: As you will give it to `Evaluator`. True or False makes it only a warning that a run
            leaves more than half of the topics unanswered.
        executor: Reads the runs in parallel.
        options: How the files are read: `Evaluator`'s `columns`, `order`, `chunks`, `encoding` and others.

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
    rules = _Rules(
        qrels=judgments.topics,
        has_relevant_documents=any(max(grades.values(), default=0) > 0 for grades in judgments.topics.values()),
        expect_all_topics=complete_set_average is None,
        max_depth=max_depth,
        reading=reading,
    )
    found, findings = _check_each(named, rules, executor)
    checks, copies = _compared_with_each_other(found)
    result = RunChecks(
        _checks=checks,
        _copies=copies,
        _has_judgments=not isinstance(judgments, TopicList),
        _topics=len(judgments.topics),
        _max_depth=max_depth,
        _notes_on_qrels=judgments.findings.notes,
    )
    if result.passed:  # Else a run that could not be read may have had the systems or the columns.
        require_chosen(findings, reading)
        require_used(reading, judgments.findings.used_roles.union(*(each.used_roles for each in findings)))
    return result


def _read_judgments(qrels: Any, reading: ReadingOptions) -> Qrels:
    """Reads ordinary qrels or a list of topics or, failing that, the highest grades of qrels by subtopic."""
    try:
        return read_qrels_or_topics(qrels, reading)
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


def _compared_with_each_other(systems: Sequence[_System]) -> tuple[list[RunCheck], dict[str, str]]:
    """Adds warnings for a system that reaches far fewer judged documents than another, or has a copy.

    Nothing shows which of two copies came first, so each is warned of the other. Also gives, for each such warning,
    the words that name all of those copies at once.
    """
    some_reach_nearly_all = any(each.reached >= _NEARLY_ALL for each in systems)
    with_digest: dict[bytes, list[str]] = {}
    for system in systems:
        with_digest.setdefault(system.digest, []).append(system.check.run)
    checks, copies = [], {}
    for system in systems:
        check, alike = system.check, with_digest[system.digest]
        if some_reach_nearly_all and 0 < system.reached < 0.5:
            share = f"{1 - system.reached:.0%} of its topics"
            problem = f"has no judged document in the top {TOP} of {share}, unlike other runs"
            check = check.replace(warnings=(*check.warnings, f"{problem}; its topic ids may be mixed up"))
        if system.digest and (others := [name for name in alike if name != check.run]):
            warning = f"has the same rankings as {', '.join(others)}"
            copies[warning] = f"{', '.join(alike[:-1])} and {alike[-1]} have the same rankings"
            check = check.replace(copy_of=others[0], warnings=(*check.warnings, warning))
        checks.append(check)
    return checks, copies


def _check_run(rules: _Rules, named_run: tuple[str, Any]) -> tuple[list[_System], RunFindings]:
    """Checks each system that a run holds."""
    name, run = named_run
    reader = RunReader(run, rules.reading, f"run {quoted(name)}", details=True)
    try:
        return _check_systems(name, run, reader, rules), reader.findings()
    except InputError as error:
        findings = reader.findings()
        # Only in a file without a header does each line stand alone, and a pipe cannot be read again.
        can_go_on = findings.layout and isinstance(run, (str, os.PathLike)) and os.path.isfile(run)
        return [_check_past(error, name, run, rules) if can_go_on else _stopped(name, [error])], findings


def _check_past(first: InputError, name: str, path: Any, rules: _Rules) -> _System:
    """Finds a file's further faults. A reader stops at a bad line, so it gets a copy in which those are blank."""
    faults = [first]
    with suppress(OSError), TemporaryDirectory() as folder:  # Without room for a copy, the check says that it stopped.
        copy = os.path.join(folder, os.path.basename(path))
        while faults[-1].line and len(faults) < _MOST_BAD_LINES:
            reader = RunReader(copy, rules.reading, details=True)
            try:
                if not _copy_without(path, {fault.line for fault in faults}, copy, rules.reading.encoding):
                    return _System(check=RunCheck(run=name, errors=_described(faults)))
                system, *_ = _check_systems(name, copy, reader, rules)
            except InputError as error:
                if error.line in {fault.line for fault in faults}:
                    break
                faults.append(error)
            else:
                # Without its bad lines it is not the run that was given, so it is compared with no other.
                return _System(check=system.check.replace(errors=(*_described(faults), *system.check.errors)))
    return _stopped(name, faults)


def _copy_without(path: Any, bad_lines: Container[int | None], copy: str, encoding: str) -> bool:
    """Copies a file's text with some lines left blank, and tells whether any text is left."""
    has_text = False
    with Source(path, encoding) as source, open(copy, "w", encoding=encoding) as file:
        for numbers, block, _ in source.blocks():
            kept = ["" if number in bad_lines else line for number, line in zip(numbers, block.split("\n"))]
            has_text = has_text or any(map(str.strip, kept))
            file.write("\n".join(kept) + "\n")
    return has_text


def _described(faults: Sequence[InputError]) -> tuple[str, ...]:
    """Words faults in the order of their lines, without the path: the run's name stands for it."""
    in_order = sorted(faults, key=lambda fault: fault.line or inf)
    return tuple(str(InputError(each.message, line=each.line, lines=each.lines)) for each in in_order)


def _stopped(name: str, faults: Sequence[InputError]) -> _System:
    """Makes the check of a run that could not be read to its end."""
    return _System(check=RunCheck(run=name, errors=(*_described(faults), *([_STOPPED] if faults[-1].line else []))))


def _check_systems(name: str, run: Any, reader: RunReader, rules: _Rules) -> list[_System]:
    """Reads a run, and checks its systems. Raises `InputError` if it cannot be read."""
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
    names = {system: name if len(systems) == 1 else f"{name}/{system}" for system in systems}
    return [_check_system(names[each], each, topics, reader, rules) for each, topics in systems.items()]


def _check_system(name: str, system: str, topics: Mapping[str, _Topic], reader: RunReader, rules: _Rules) -> _System:
    figures = _figures(name, topics, reader, rules)
    errors, warnings = _faults(figures, topics, rules)
    try:
        warnings += [*_misranking(figures), *settle_order(reader.findings(), system, rules.reading)[1]]
    except InputError as error:
        errors += _described([error])
    reached = [each.judged > 0 for each in topics.values() if each.judged is not None]
    return _System(
        check=figures.replace(errors=tuple(errors), warnings=(*warnings, *reader.findings().notes)),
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
    top, unmatched = ranking[:TOP], None
    if grades and grades.keys().isdisjoint(ranking):
        unmatched = retrieved.documents[0], next(iter(grades))
    return _Topic(
        depth=len(scores),
        ties=len(scores) - len(set(scores)),
        contradicts=_contradicts(ranks, scores) if ranks else None,
        judged=sum(is_judged(grades, document) for document in top) / len(top) if grades else None,
        unmatched=unmatched,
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


def _figures(name: str, topics: Mapping[str, _Topic], reader: RunReader, rules: _Rules) -> RunCheck:
    depths = [each.depth for each in topics.values()]
    shares = [each.judged for each in topics.values() if each.judged is not None]
    unknown = sorted(topics.keys() - rules.qrels.keys())
    misranked = sorted(topic for topic, each in topics.items() if each.contradicts)
    return RunCheck(
        run=name,
        answered=len(topics) - len(unknown),
        unknown=len(unknown),
        min_depth=min(depths),
        max_depth=max(depths),
        judged_at_10=mean(shares) if shares else None,
        ties=sum(each.ties for each in topics.values()),
        contradictions=None if all(each.contradicts is None for each in topics.values()) else len(misranked),
        tags=tuple(sorted(reader.tags)),
        unanswered_topics=tuple(sorted(rules.qrels.keys() - topics.keys())),
        unknown_topics=tuple(unknown),
        deep_topics=tuple(sorted(topic for topic, each in topics.items() if each.depth > (rules.max_depth or inf))),
        misranked_topics=tuple(misranked),
    )


def _misranking(run: RunCheck) -> list[str]:
    """Warns of topics whose ranks and scores disagree, in a run that is not refused for that."""
    if not run.misranked_topics:
        return []
    return [
        f"scores contradict ranks in {_topics_listed(run.misranked_topics)}; the scores decide, unless --order rank"
    ]


def _faults(run: RunCheck, topics: Mapping[str, _Topic], rules: _Rules) -> tuple[list[str], list[str]]:
    """Gives the errors and the warnings that follow from a run's figures."""
    errors, warnings = [], []
    unanswered, expected = run.unanswered_topics, len(rules.qrels)
    if not run.answered:
        theirs, ours = quoted(run.unknown_topics[0]), quoted(unanswered[0])
        errors.append(f"no topic in common: the run has ids such as {theirs}, where ids such as {ours} are expected")
    elif unanswered:
        problem = f"does not answer {len(unanswered):,} of {expected:,} topics ({_ids(unanswered)})"
        if rules.expect_all_topics and misses_most_topics(len(unanswered), expected):
            advice = "pass -c to score them zero or --skip-missing to leave them out, here and when you score it"
            errors.append(f"{problem}; if that is meant, {advice}")
        else:
            warnings.append(problem)
    if rules.max_depth and run.deep_topics:
        errors.append(f"has more than {counted(rules.max_depth, 'document')} in {_topics_listed(run.deep_topics)}")
    unmatched = [each.unmatched for each in topics.values() if each.judged is not None]
    if unmatched and all(unmatched) and (ids := unmatched[-1]) and one_has_decimal_point(ids):
        theirs, ours = map(quoted, ids)
        errors.append(f"has ids such as {theirs}, and the qrels such as {ours}: one side's were saved as decimals")
    elif run.judged_at_10 == 0 and rules.has_relevant_documents:
        warnings.append(f"has no judged document in any top {TOP}; its ids may be of another kind than the qrels'")
    if len(run.tags) > 1:
        warnings.append(f"has {len(run.tags):,} tags ({listed(run.tags, 3)}), so it may be several runs in one file")
    return errors, warnings


def _topics_listed(topics: Sequence[str]) -> str:
    return f"{counted(len(topics), 'topic')} ({_ids(topics)})"


def _ids(topics: Sequence[str]) -> str:
    return listed(topics, _MOST_TOPICS_NAMED) + ("; --full lists them all" if len(topics) > _MOST_TOPICS_NAMED else "")
