# SPDX-License-Identifier: MIT
"""Asks which documents to judge, and whether the judgments would score a new system fairly."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from hashlib import sha256

from .._checks import positive, whole
from .._lazy import Any, Executor
from .._records import ReadOnlyDict, Record
from ..errors import InputError, counted, quoted
from ..formats.rankings.runs_and_qrels import Qrels, ranking_options, require_used
from ..formats.track import TopicList, read_qrels_or_topics, read_teams
from ..measures.scorer import Scorer
from ..measures.spelling import select
from ..numerics.differences import RELATIVE_TOLERANCE, mean
from ..render.document import Cell, Document, Style, Table, count, decimal, difference, places_for, score
from ..render.plots import Plot, Scatter
from ..scoring import choice, pooling
from ..scoring.naming import named_runs
from .result import Result
from .wording import some
from .work_sheet import WorkSheet, require_no_sheet

_USUAL_DEPTHS = (1, 3, 5, 10, 20, 30, 50, 100)
_DEEPER = 5  # Sizes are given for depths up to so many times the chosen one.
_FAIR_LOSS = 0.05  # Of a run's score.
# With more of the pool unjudged, too few judgments are there to leave out, and any pool would look fair.
_MOST_UNJUDGED = 0.05
_MOST_OUTSIDE = 0.1  # Of the judgments.


class PooledRun(Record):
    """How a run would have fared if its team had not taken part.

    Attributes:
        team: Its team, or its own name if it has none.
        score: Its score by all the judgments.
        left_out: Its score without the judgments of the documents that only its team put in the pool.
        unique_relevant: How many of those documents are relevant.
        rank: Its place by `score`, from 1. Equal scores share the better place.
        rank_left_out: The place of `left_out` among the other runs' scores.
    """

    team: str
    score: float
    left_out: float
    unique_relevant: int
    rank: int
    rank_left_out: int


class Pool(Result):
    """Which documents are there to judge, and would a new system be scored fairly? It comes from `pool`.

    Its rows are the documents to judge, so `write("sheet.csv")` gives a judge's work sheet. JSON has the rest too.

    Attributes:
        depth: How many documents each run gave for a topic.
        size: The pairs of topic and document in the pool, judged or not.
        sizes: The size at each of several depths.
        runs: Each run's `PooledRun`. It is empty without qrels.
    """

    depth: int
    size: int
    sizes: Mapping[Any, int]
    runs: Mapping[str, PooledRun]
    _pooled: pooling.Pooled
    _queries: Mapping[str, str]
    _teams: Mapping[str, str]  # By run.
    _measure: str
    _level: float
    _sign: int  # -1 if lower scores are better.
    _judgments: int
    _remarks: Sequence[str]

    @cached_property
    def to_judge(self) -> tuple[tuple[str, str], ...]:
        """Each (topic, document) of the pool that has no grade, by topic, in an order that hides run and rank."""
        return tuple(
            (topic, document)
            for topic, documents in self._pooled.unjudged.items()
            for document in _scrambled(topic, documents)
        )

    @property
    def is_fair(self) -> bool | None:
        """Whether no run loses over 5% when its team is left out. None if the judgments cannot tell."""
        if not self.runs or self._obstacle():
            return None
        return not self._has_large_loss()

    def to_csv(self) -> str:
        """Gives the work sheet, without settings or notes, which could name the runs."""
        return self._sheet().to_csv()

    def write(self, path: str | os.PathLike[str], format: str | None = None, **options: Any) -> None:
        """Writes as any result does, but never over a work sheet. CSV, which is the sheet, needs a new file."""
        if self.format_of(path, format) == "csv":
            self._sheet().write(path)
        else:
            require_no_sheet(path)
            super().write(path, format, **options)

    def _sheet(self) -> WorkSheet:
        return WorkSheet(to_judge=self.to_judge, queries=self._queries)

    @property
    def _unjudged(self) -> int:
        return self._pooled.unjudged_sizes[self.depth]

    def _loss(self, run: PooledRun) -> float:
        return self._sign * (run.score - run.left_out)

    def _has_large_loss(self) -> bool:
        return any(self._loss(run) > _FAIR_LOSS * abs(run.score) for run in self.runs.values())

    def _obstacle(self) -> str:
        """Says why leaving teams out cannot show that the pool is fair, if there is a reason."""
        if len(set(self._teams.values())) < 2:
            return "that takes two teams or more"
        if self._unjudged > _MOST_UNJUDGED * self.size and not self._has_large_loss():
            return f"{self._unjudged / self.size:.0%} of the pool is not judged yet"
        return ""

    def _document(self, style: Style) -> Document:
        title = f"Pool of {counted(len(self._teams), 'run')} at depth {self.depth:,}"
        if not self.runs:
            return Document(title=title, tables=[self._table_of_sizes()], verdict=[self._work(), self._next_step()])
        sizes = self._table_of_sizes().replace(essential=bool(self._unjudged))
        verdict = [self._fairness(), " ".join(filter(None, [self._work(), self._next_step()])), *self._outside()]
        return Document(title=title, tables=[self._table_of_runs(), sizes], verdict=verdict)

    def _work(self) -> str:
        held = f"The pool at depth {self.depth:,} has {counted(self.size, 'document')}"
        if not self.runs:
            return f"{held} to judge, for {counted(len(self._pooled.unjudged), 'topic')}."
        return f"{held}, {self._unjudged:,} of them not judged." if self._unjudged else f"{held}, all judged."

    def _next_step(self) -> str:
        if self._unjudged:
            return "Have the work sheet of the unjudged ones graded (--judge-next FILE); it then reads as qrels."
        return "Pool deeper, or judge what a new system adds." if self.is_fair is False else ""

    def _fairness(self) -> str:
        if obstacle := self._obstacle():
            return f"Whether a new system would be scored fairly cannot be told: {obstacle}."
        answer = "would be scored about fairly" if self.is_fair else "could be scored unfairly"
        places = self._places()
        losses = {name: self._loss(run) for name, run in self.runs.items()}
        falls = {name: run.rank_left_out - run.rank for name, run in self.runs.items()}
        loser, faller = max(losses, key=losses.__getitem__), max(falls, key=falls.__getitem__)
        if losses[loser] <= 0:
            return f"A new system {answer}: no run loses on {self._measure} when its team is left out of the pool."
        fall = f"{faller} falls most, by {counted(falls[faller], 'place')}" if falls[faller] > 0 else "No rank falls"
        return (
            f"A new system {answer}: with its team left out, a run loses "
            f"{decimal(mean(list(losses.values())), places=places)} {self._measure} on average, and at most "
            f"{decimal(losses[loser], places=places)} ({loser}). {fall}."
        )

    def _outside(self) -> list[str]:
        share = 1 - (self.size - self._unjudged) / max(self._judgments, 1)
        if not self._judgments or share <= _MOST_OUTSIDE:
            return []
        return [
            f"The true losses may be smaller: {share:.0%} of the judgments lie outside this pool, so other runs helped "
            "to make them, and may have found the same documents."
        ]

    def _places(self) -> int:
        return places_for(run.score for run in self.runs.values())

    def _table_of_runs(self) -> Table:
        places = self._places()
        has_teams = any(run.team != name for name, run in self.runs.items())
        rows: list[list[Cell | str]] = [
            [
                name,
                *([run.team] if has_teams else []),
                score(run.score, places),
                score(run.left_out, places),
                difference(run.left_out - run.score, places=places),
                *map(count, (run.rank, run.rank_left_out, run.unique_relevant)),
            ]
            for name, run in sorted(self.runs.items(), key=lambda item: item[1].rank)
        ]
        names = ["run", "team"] if has_teams else ["run"]
        return Table(
            title="Each team left out",
            header=[*names, self._measure, "left out", "change", "rank", "rank left out", "unique relevant"],
            rows=rows,
            caption="Left out: the score without the documents that only the run's team put in the pool, and its "
            "rank among the others' full scores. Unique relevant: how many of those documents are relevant.",
            footnote=f"The pool is called fair if no run loses more than {_FAIR_LOSS:.0%} of its score.",
        )

    def _table_of_sizes(self) -> Table:
        topics = len(self._pooled.unjudged)
        rows: list[list[Cell | str]] = [
            [
                count(depth).replace(bold=depth == self.depth),
                count(size),
                Cell(text=f"{size / topics:,.1f}"),
                *([count(self._pooled.unjudged_sizes[depth])] if self.runs else []),
            ]
            for depth, size in self.sizes.items()
        ]
        return Table(
            title="The pool at each depth",
            header=["depth", "documents", "per topic", *(["to judge"] if self.runs else [])],
            rows=rows,
            caption="Depth: how many documents each run gives for a topic. A document counts once for each topic.",
        )

    def _plots(self) -> list[Plot]:
        if not self.runs:
            return []
        plot = Scatter(
            title="Each run with and without its team in the pool",
            caption="A run on the diagonal scores the same whether or not its team took part.",
            points=[(name, run.score, run.left_out) for name, run in self.runs.items()],
            x_axis=f"{self._measure}, all judgments",
            y_axis="with its team left out",
        )
        return [plot]

    def _columns(self) -> Sequence[str]:
        return self._sheet().columns()

    def _rows(self) -> list[dict[str, Any]]:
        return self._sheet().rows()

    def _names(self) -> set[str]:
        return {*self._teams, *self._teams.values(), self._measure}

    def _method(self) -> str:
        built = f"The pool is the union of the top {self.depth:,} documents of {counted(len(self._teams), 'run')}"
        if not self.runs:
            return built
        return (
            f"{built}; each of {counted(len(set(self._teams.values())), 'team')} was left out in turn, and its runs "
            f"were scored by {self._measure} (relevance level {self._level:g}) without the judgments of its unique "
            "documents"
        )

    def _notes(self) -> Sequence[str]:
        return self._remarks

    def _settings(self) -> dict[str, Any]:
        settings = {"depth": self.depth, "size": self.size, "to_judge": self._unjudged}
        tested = {"measure": self._measure, "relevance_level": self._level, "is_fair": self.is_fair}
        return {**settings, **tested} if self.runs else settings

    def _extras(self) -> dict[str, Any]:
        unjudged = self._pooled.unjudged_sizes
        return {
            "sizes": [
                {"depth": depth, "size": size, "to_judge": unjudged[depth]} for depth, size in self.sizes.items()
            ],
            "runs": [{"run": name, **run.as_dict()} for name, run in self.runs.items()],
        }


def _scrambled(topic: str, documents: Collection[str]) -> list[str]:
    """Orders documents by a hash. Their ids alone may follow a source, a date or the ranks of a run."""
    return sorted(documents, key=lambda each: sha256(f"{topic} {each}".encode(errors="replace")).digest())


def pool(
    runs: Any,
    depth: int,
    *,
    qrels: Any = None,
    teams: Any = None,
    measure: Any = None,
    relevance_level: float = 1,
    topics: Any = None,
    executor: Executor | None = None,
    **options: Any,
) -> Pool:
    """Which documents are there to judge, and would a new system be scored fairly?

    The pool is the union of each run's top `depth`. With qrels, each team is also left out in turn.

    Args:
        runs: {name: run}, or a list of paths.
        qrels: The judgments so far. A list of topics here serves as `topics`.
        teams: {run: team}, or a table of run and team. A run that it does not name is its own team.
        measure: The measure by which runs are scored with and without their team; ndcg@10 by default.
        relevance_level: The lowest grade that counts as relevant.
        topics: The topics to pool: a list, or a file of ids, which may have their queries for the sheet.
            By default, all that the runs answer.
        executor: Reads the runs in parallel.
        options: How the files are read: `Evaluator`'s `columns`, `order`, `chunks`, `encoding` and others.

    Raises:
        InputError: An input cannot be read, or a run shares no topic with the topics or the qrels.

    >>> runs = {"old": {"q": ["a", "b", "c"]}, "new": {"q": ["a", "d", "b"]}}
    >>> result = pool(runs, 2, qrels={"q": {"a": 1, "d": 1}}, measure="P@2")
    >>> result.size, result.to_judge, result.runs["new"].score, result.runs["new"].left_out
    (3, (('q', 'b'),), 1.0, 0.5)
    """
    depth = whole("depth", depth, 1)
    reading = ranking_options(**options)
    if reading.fractional_grades:
        relevance_level = positive("relevance_level", relevance_level, or_zero=True)
    else:
        relevance_level = whole("relevance_level", relevance_level, 0)
    chosen = choice.only(choice.comparable(select("ndcg@10" if measure is None else measure)), named=True)
    judged, listed = (None if each is None else read_qrels_or_topics(each, reading) for each in (qrels, topics))
    sources = [each.findings for each in (judged, listed) if each]
    if isinstance(judged, TopicList):
        judged, listed = None, listed or judged
    if not judged and (teams is not None or measure is not None or relevance_level != 1):
        raise InputError("teams, a measure and a relevance level are for testing judgments; give qrels (--qrels)")
    grades = _grades_of(judged, listed)
    scorer = pooling.scorer_for(grades, chosen, relevance_level)

    depths = sorted({depth, *(each for each in _USUAL_DEPTHS if each <= _DEEPER * depth)})
    job = pooling.Reading(
        options=reading,
        depth=depths[-1],
        reach=chosen.reach,
        sought=pooling.documents_that_count(scorer),
        topics=listed.topics if listed else None,
    )
    submissions, findings = pooling.read_submissions(named_runs(runs, "runs"), job, executor)
    require_used(reading, {role for each in (*sources, *findings) for role in each.used_roles})
    _require_shared_topics(submissions, listed.topics if listed else {}, grades)
    given = {} if teams is None else read_teams(teams, list(submissions), reading.encoding)
    team_of = {name: given.get(name, name) for name in submissions}
    members: dict[str, dict[str, pooling.Submission]] = {team: {} for team in team_of.values()}
    for name, team in team_of.items():
        members[team][name] = submissions[name]

    pooled = pooling.pooled({team: list(own.values()) for team, own in members.items()}, grades, depth, depths)
    longest = max(each.longest for each in submissions.values())
    sizes: dict[Any, int] = {each: size for each, size in pooled.sizes.items() if each <= max(longest, depth)}
    tested = _left_out(members, pooled, scorer) if grades else {}
    notes = [note for each in (*sources, *findings) for note in each.notes]
    notes += _notes_on_topics(submissions, listed.topics if listed else pooled.unjudged, grades)
    if grades and (alone := [name for name in submissions if name not in given]):
        subject = f"Each of {some(alone)}" if given else "Each run"
        notes.append(f"{subject} counts as its own team. Related runs hide each other's loss unless they share one.")
    return Pool(
        depth=depth,
        size=pooled.sizes[depth],
        sizes=ReadOnlyDict(sizes),
        runs=ReadOnlyDict({name: tested[name] for name in submissions if name in tested}),
        _pooled=pooled,
        _queries=listed.queries if isinstance(listed, TopicList) else {},
        _teams=team_of,
        _measure=chosen.label,
        _level=relevance_level,
        _sign=choice.catalog_direction(chosen),
        _judgments=sum(grade >= 0 for each in grades.values() for grade in each.values()),
        _remarks=notes,
    )


def _grades_of(judged: Qrels | None, listed: Qrels | None) -> pooling.Qrels:
    """Gives the judgments of the topics that are to be pooled."""
    if judged is None or listed is None:
        return judged.topics if judged else {}
    grades = {topic: each for topic, each in judged.topics.items() if topic in listed.topics}
    if not grades:
        raise _no_topic_in_common("the qrels have", judged.topics, "the list of topics", listed.topics)
    return grades


def _require_shared_topics(
    submissions: Mapping[str, pooling.Submission], listed: Collection[str], judged: Collection[str]
) -> None:
    for name, run in submissions.items():
        if not run.tops:
            raise _no_topic_in_common(f"the run {quoted(name)} has", run.other_topics, "the list of topics", listed)
        if judged and not run.judged:
            raise _no_topic_in_common(f"the run {quoted(name)} has", run.tops, "the qrels", judged)


def _no_topic_in_common(subject: str, topics: Collection[str], other: str, others: Collection[str]) -> InputError:
    ours, theirs = quoted(min(topics)), quoted(min(others))
    return InputError(f"no topic in common: {subject} ids such as {ours}, and {other} such as {theirs}")


def _left_out(
    members: Mapping[str, Mapping[str, pooling.Submission]], pooled: pooling.Pooled, scorer: Scorer
) -> dict[str, PooledRun]:
    """Scores and ranks each team's runs, with the team and without it."""
    scores: dict[str, tuple[float, float]] = {}
    for team, runs in members.items():
        scores.update(zip(runs, pooling.scores_with_and_without(scorer, list(runs.values()), pooled.unique[team])))
    [chosen] = scorer.measures
    level, _ = scorer.view(chosen)
    sign, qrels = choice.catalog_direction(chosen), scorer.judgments.qrels

    def rank(name: str, value: float) -> int:
        leads = (sign * (full - value) for other, (full, _) in scores.items() if other != name)
        return 1 + sum(lead > RELATIVE_TOLERANCE for lead in leads)

    tested = {}
    for team, runs in members.items():
        relevant = sum(qrels[topic][each] >= level for topic, unique in pooled.unique[team].items() for each in unique)
        for name in runs:
            full, left_out = scores[name]
            tested[name] = PooledRun(
                team=team,
                score=full,
                left_out=left_out,
                unique_relevant=relevant,
                rank=rank(name, full),
                rank_left_out=rank(name, left_out),
            )
    return tested


def _notes_on_topics(
    submissions: Mapping[str, pooling.Submission], topics: Collection[str], judged: Collection[str]
) -> list[str]:
    """Says which topics were passed over, went unanswered, or have no judgments."""
    notes = []
    if others := sorted({topic for run in submissions.values() for topic in run.other_topics}):
        notes.append(f"Not pooled, since the list lacks them: {counted(len(others), 'topic')} ({some(others, 3)}).")
    expected = len({*topics, *judged})
    if short := [f"{name} ({len(run.tops):,})" for name, run in submissions.items() if len(run.tops) < expected]:
        effect = " A judged topic that a run does not answer scores zero." if judged else ""
        notes.append(f"Some runs answer fewer than all {expected:,} topics: {some(short)}.{effect}")
    if judged and (new := [topic for topic in topics if topic not in judged]):
        notes.append(
            f"Pooled but not scored, since the qrels lack them: {counted(len(new), 'topic')} ({some(new, 3)}). "
            "Only the topics in a list (--topics) are pooled, if there is one."
        )
    return notes
