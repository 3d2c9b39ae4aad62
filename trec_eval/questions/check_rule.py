# SPDX-License-Identifier: MIT
"""Whether runs are sound: what each holds, and what is wrong or suspect in it."""

from __future__ import annotations

import os
from contextlib import suppress
from hashlib import sha256
from operator import itemgetter

from .._records import Record
from .._tasks import run_tasks
from ..errors import InputError, counted, listed, quoted
from ..formats.rankings.runs_and_qrels import (
    Qrels,
    RunFindings,
    RunReader,
    read_qrels,
    require_chosen,
    require_real_systems,
    settle_order,
)
from ..formats.tables.source import is_file
from ..measures.judgments import KINDS, load
from ..numerics.differences import mean
from ..scoring.naming import repeats_of, scored
from ..scoring.run_scores import RunScores
from ..scoring.tasks import is_stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..formats.options import ReadingOptions
    from ..formats.rankings.retrieved import Retrieved

TOP = 10
_NEARLY_ALL = 0.9  # Under sparse qrels, sound runs too have no judged document in many topics.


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
        """ "error", "warning" or "ok"."""
        return "error" if self.errors else "warning" if self.warnings else "ok"


class Rules(Record):
    qrels: Mapping[str, Mapping[str, float]]
    max_depth: int | None
    reading: ReadingOptions


class _Topic(Record):
    depth: int
    ties: int
    contradicts: bool | None
    judged: float | None
    digest: bytes


class _System(Record):
    check: RunCheck
    digest: bytes = b""  # Of its rankings. It is empty if they could not be read.
    reached: float = 0.0  # The share of its judged topics that have a judged document at the top.


def judged(qrels: Any, reading: ReadingOptions) -> Qrels:
    """Ordinary qrels or, failing that, the highest grades of qrels by subtopic, if they can be read again."""
    try:
        return read_qrels(qrels, reading)
    except InputError:
        if not is_stream(qrels) and (not is_file(qrels) or os.path.isfile(qrels)):
            with suppress(InputError):
                subtopics = load(KINDS["subtopics"].home).read(qrels, None, "", reading)
                return Qrels(topics=dict(subtopics.qrels), findings=subtopics.source.findings)
        raise


def check(rules: Rules, runs: Mapping[str, Any], executor: Executor | None) -> tuple[list[RunCheck], set[str]]:
    """Also returns the roles whose columns were found under the user's names."""
    members = [
        (f"{name} ({seed})" if seed else name, scored(run))
        for name, source in runs.items()
        for seed, run in repeats_of(source).items()
    ]
    if any(is_stream(run) for _, run in members):
        executor = None  # An open file cannot travel to a worker.
    read = list(run_tasks(_check_run, rules, members, executor, "runs"))
    found = [each for systems, _ in read for each in systems]
    if not any(each.check.errors for each in found):  # Else a run that could not be read may have had the systems.
        require_chosen([findings for _, findings in read], rules.reading)
    best = max(each.reached for each in found)
    first: dict[bytes, str] = {}
    checks = []
    for system in found:
        each = system.check
        if 0 < system.reached < 0.5 and best >= _NEARLY_ALL:
            share = f"{1 - system.reached:.0%} of its topics"
            problem = f"has no judged document in the top {TOP} of {share}, unlike other runs"
            each = each.replace(warnings=(*each.warnings, f"{problem}; its topic ids may be mixed up"))
        original = first.setdefault(system.digest, each.run)
        if system.digest and original != each.run:
            each = each.replace(copy_of=original, warnings=(*each.warnings, f"has the same rankings as {original}"))
        checks.append(each)
    return checks, {role for _, findings in read for role in findings.used_roles}


def _check_run(rules: Rules, named_run: tuple[str, Any]) -> tuple[list[_System], RunFindings]:
    """Checks each system that a run holds."""
    name, run = named_run
    reader = RunReader(run, rules.reading, f"run {quoted(name)}", details=True)
    try:
        systems = {} if isinstance(run, RunScores) else _read(reader, rules.qrels)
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


def _check_system(name: str, system: str, topics: Mapping[str, _Topic], reader: RunReader, rules: Rules) -> _System:
    try:
        _, order_notes = settle_order(reader.findings(), system, rules.reading)
    except InputError as error:
        return _System(check=RunCheck(run=name, errors=(str(error),)))
    summary = _summary(name, topics, reader, rules)
    reached = [each.judged > 0 for each in topics.values() if each.judged is not None]
    return _System(
        check=summary.replace(warnings=(*summary.warnings, *order_notes)),
        digest=sha256(b"".join(sorted(each.digest for each in topics.values()))).digest(),
        reached=mean(reached or [0]),
    )


def _read(reader: RunReader, qrels: Mapping[str, Mapping[str, float]]) -> dict[str, dict[str, _Topic]]:
    """Sums up each topic, by system."""
    systems: dict[str, dict[str, _Topic]] = {}
    for system, topics in reader.by_system():
        for topic, retrieved in topics:
            if retrieved.scores:
                systems.setdefault(system, {})[topic] = _topic(topic, retrieved, reader.ranks, qrels.get(topic))
    return systems


def _topic(topic: str, retrieved: Retrieved, ranks: Sequence[Any], grades: Mapping[str, float] | None) -> _Topic:
    ranking, scores = retrieved.best_first(), retrieved.scores
    top = ranking[:TOP]
    return _Topic(
        depth=len(scores),
        ties=len(scores) - len(set(scores)),
        contradicts=_contradicts(ranks, scores) if ranks else None,
        judged=None if grades is None else sum(grades.get(document, -1) >= 0 for document in top) / len(top),
        digest=sha256("\0".join([topic, *ranking]).encode(errors="surrogatepass")).digest(),
    )


def _contradicts(cells: Sequence[Any], scores: list[float]) -> bool | None:
    try:
        ranks = list(map(float, cells))
    except (TypeError, ValueError, OverflowError):
        return None
    best_first = sorted(scores, reverse=True)
    if scores == best_first and ranks == sorted(ranks):
        return False
    by_score = sorted(zip(ranks, scores), key=itemgetter(1), reverse=True)
    return [score for _, score in sorted(by_score, key=itemgetter(0))] != best_first


def _summary(name: str, topics: Mapping[str, _Topic], reader: RunReader, rules: Rules) -> RunCheck:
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
        warnings.append(f"does not answer {_some(unanswered)}")
    if rules.max_depth and max(depths) > rules.max_depth:
        deep = sorted(topic for topic, each in topics.items() if each.depth > rules.max_depth)
        errors.append(f"has more than {counted(rules.max_depth, 'document')} in {_some(deep)}")
    # Qrels without a relevant document are only a list of topics.
    if shares and not any(shares) and any(max(grades.values()) > 0 for grades in qrels.values()):
        warnings.append(f"has no judged document in any top {TOP}; its ids may be of another kind than the qrels'")
    if contradicting:
        warnings.append(f"scores contradict ranks in {_some(contradicting)}; the scores decide, unless --order rank")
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


def _some(topics: Sequence[str]) -> str:
    return f"{counted(len(topics), 'topic')} ({listed(topics, 3)})"
