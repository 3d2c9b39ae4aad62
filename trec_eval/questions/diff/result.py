# SPDX-License-Identifier: MIT
"""The results of a diff, and their words."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import zip_longest

from ..._lazy import Any
from ..._records import Record
from ...engine.family import Outcome, Procedure
from ...errors import counted
from ...measures.spelling import Measure
from ...render.document import (
    Cell,
    Document,
    Style,
    Table,
    count,
    decimal,
    difference,
    interval,
    p_clause,
    places_for,
    score,
    sentences,
)
from ..result import Result
from ..unjudged import Unjudged
from ..wording import phrase_for_test, sentence
from ..work_sheet import WorkSheet, require_no_sheet
from .topics import Lens, Move, RankedDocument, TopicDiff

_MOST_LISTED = 10
_SIDES = ("baseline", "candidate")
_TONES = {"left": -1, "fell": -1, "entered": 1, "rose": 1}


class Overall(Record):
    """The comparison of the two runs over all topics."""

    names: Sequence[str]  # The baseline, then the candidate.
    measure: Measure
    sign: int  # -1 if lower is better.
    means: tuple[float, float]
    differences: Mapping[str, float]  # By topic. Rounding errors are 0.
    procedure: Procedure
    outcome: Outcome | None  # One topic cannot be tested.
    conditions: Sequence[str]
    notes: Sequence[str]

    @property
    def mean_diff(self) -> float:
        return self.outcome.difference if self.outcome else next(iter(self.differences.values()))

    @property
    def places(self) -> int:
        return places_for(self.means)

    def signed(self, value: float) -> str:
        return decimal(value, "+", self.places)


class _DiffResult(Result):
    """What a diff and its bounds both say: the comparison over all topics, and how safe it is."""

    _overall: Overall
    _unjudged: Unjudged | None
    _queries: Mapping[str, str]

    def write(self, path: str | os.PathLike[str], format: str | None = None, **options: Any) -> None:
        """Write the result to a file, as any result does. Raises `InputError` if that file is a judge's work sheet."""
        form = self.format_of(path, format)
        require_no_sheet(path)
        super().write(path, form, **options)

    def _title(self, subject: str) -> str:
        baseline, candidate = self._overall.names
        return f"{candidate} against {baseline} on {self._overall.measure.label}: {subject}"

    def _tables_to_judge(self) -> list[Table]:
        unjudged = self._unjudged
        if unjudged is None or not unjudged.open_topics:
            return []
        rows = unjudged.judge_next(_MOST_LISTED)
        caption = "The unjudged documents that could move the difference most come first."
        if len(rows) < unjudged.pending:
            caption += f" --judge-next FILE writes all {unjudged.pending:,}."
        return [Table(title="Judge next", header=["topic", "document"], rows=rows, caption=caption)]

    def _method(self) -> str:
        overall = self._overall
        baseline, candidate = overall.names
        scope = "; ".join([counted(len(overall.differences), "topic"), *overall.conditions])
        text = f"We compared {candidate} with {baseline} on {overall.measure.label} ({scope})"
        if overall.outcome:
            text += f" by a {phrase_for_test(overall.procedure.test)}"
        if self._unjudged:
            grades = f"grades from 0 to {self._unjudged.max_grade:g}"
            text += f", and bounded the difference over {grades} for the unjudged documents in {_tops(self._unjudged)}"
        return text

    def _notes(self) -> Sequence[str]:
        return self._overall.notes

    def _extras(self) -> dict[str, Any]:
        outcome, bounds = self._overall.outcome, None
        if self._unjudged:
            lower, upper = self._unjudged.bounds
            bounds = {"lower": lower, "upper": upper, "verdict_is_safe": self._unjudged.verdict_is_safe}
        return {"means": self._overall.means, "pvalue": outcome.raw if outcome else None, "unjudged": bounds}


class UnjudgedBounds(_DiffResult):
    """Could judging the unjudged documents in either top k change the verdict?

    Its rows are the documents to judge, so `to_csv()` is a judge's work sheet.

    Attributes:
        lower: The least that the mean of candidate - baseline can be. Some judging gives exactly this.
        upper: The most that the mean can be.
        sign_is_safe: Whether one run is ahead under every judging.
        verdict_is_safe: Whether every judging is shown to give the same verdict: the same run is significantly better
            under all of them, or the difference is significant under none.

    >>> from trec_eval import Evaluator
    >>> bounds = Evaluator({"q": {"a": 1}}, "P@2").diff({"q": ["a", "b"]}, {"q": ["c", "a"]}).unjudged
    >>> bounds.lower, bounds.upper, bounds.judge_next
    (-0.5, 0.5, (('q', 'b'), ('q', 'c')))
    """

    lower: float
    upper: float
    sign_is_safe: bool
    verdict_is_safe: bool
    _unjudged: Unjudged

    @cached_property
    def judge_next(self) -> tuple[tuple[str, str], ...]:
        """Each (topic, document) whose grade could change the difference, those with most effect first."""
        return tuple(self._unjudged.judge_next())

    def to_csv(self) -> str:
        """The work sheet: each document to judge, with an empty grade. It does not name the runs."""
        return self._sheet().to_csv()

    def _sheet(self) -> WorkSheet:
        return WorkSheet(to_judge=self.judge_next, queries=self._queries)

    def _document(self, style: Style) -> Document:
        verdict = [_answer(self._overall), _safety(self._overall, self._unjudged)]
        return Document(title=self._title("unjudged documents"), tables=self._tables_to_judge(), verdict=verdict)

    def _columns(self) -> Sequence[str]:
        return self._sheet().columns()

    def _rows(self) -> list[dict[str, Any]]:
        return self._sheet().rows()


class RunDiff(_DiffResult):
    """Two runs' rankings side by side, as `Evaluator.diff` returns them. It has a row for each topic and rank.

    Attributes:
        topics: The topics shown, by id: those that were named, or those that lost most and then those that gained most.
        mean_diff: Candidate - baseline, over all topics.
    """

    topics: Mapping[str, TopicDiff]
    mean_diff: float
    _topics_were_named: bool
    _lens: Lens

    @cached_property
    def unjudged(self) -> UnjudgedBounds | None:
        """What the unjudged documents could change. None unless the measure is P@k or nDCG@k, with those kept in."""
        if self._unjudged is None:
            return None
        lower, upper = self._unjudged.bounds
        return UnjudgedBounds(
            lower=lower,
            upper=upper,
            sign_is_safe=self._unjudged.sign != 0,
            verdict_is_safe=self._unjudged.verdict_is_safe,
            _overall=self._overall,
            _unjudged=self._unjudged,
            _queries=self._queries,
        )

    def _document(self, style: Style) -> Document:
        shown, named = list(self.topics.values()), self._topics_were_named
        is_settled = self._unjudged is None or self._unjudged.verdict_is_safe
        next_step = "--topic ID shows both rankings of a topic." if shown and is_settled and not named else ""
        verdict, tables = [_answer(self._overall), sentences(_safety(self._overall, self._unjudged), next_step)], []
        if shown:
            verdict.insert(1 if named else 2, self._explanation(shown[0]))
            # The reader wants to know about the topics that they named, or else about the largest loss.
            asked, others = (shown, []) if named else (shown[:1], shown[1:])
            tables += [self._overview(), *self._tables_of_moves(asked, essential=True)]
            tables += [*self._tables_of_moves(others, essential=False), *map(self._side_by_side, shown)]
        subject = f"topic {shown[0].topic}" if named and len(shown) == 1 else "topic by topic"
        return Document(title=self._title(subject), tables=[*tables, *self._tables_to_judge()], verdict=verdict)

    def _rows(self) -> list[dict[str, Any]]:
        """Makes a row for each rank of each topic. A topic that neither run answers has one, without a rank."""
        fields = ["document", "grade", "other_rank", *(["chunk"] if self._has_chunks else [])]
        rows = []
        for topic in self.topics.values():
            about = {
                key: getattr(topic, key) for key in ("topic", "query", "baseline_score", "candidate_score", "diff")
            }
            about["lower"], about["upper"] = topic.bounds or (None, None)
            for pair in list(zip_longest(topic.baseline, topic.candidate)) or [(None, None)]:
                old, new = pair
                sides = {
                    f"{side}_{key}": getattr(each, key, None) for side, each in zip(_SIDES, pair) for key in fields
                }
                rows.append({**about, "rank": getattr(old or new, "rank", None), **sides})
        return rows

    def _settings(self) -> dict[str, Any]:
        return {**dict(zip(_SIDES, self._overall.names)), "measure": self._overall.measure.label}

    def _extras(self) -> dict[str, Any]:
        moved = [{"topic": each.topic, **move.as_dict()} for each in self.topics.values() for move in each.moved]
        return {**super()._extras(), "moved": moved}

    @cached_property
    def _has_chunks(self) -> bool:
        return any(each.chunk for topic in self.topics.values() for each in (*topic.baseline, *topic.candidate))

    def _explanation(self, topic: TopicDiff) -> str:
        """Words how a topic changed, and why."""
        overall = self._overall
        change, gain = overall.signed(topic.diff), topic.diff * overall.sign
        if not gain:
            opening = f"Topic {topic.topic} scores the same"
        elif self._topics_were_named or len(overall.differences) == 1:
            opening = f"Topic {topic.topic} {'gains' if gain > 0 else 'loses'} ({change})"
        elif gain < 0:
            losses = sum(each * overall.sign < 0 for each in overall.differences.values())
            opening = f"It loses on {losses:,} of {len(overall.differences):,} topics, most on {topic.topic} ({change})"
        else:
            opening = f"It loses on no topic, and gains most on {topic.topic} ({change})"
        return f"{opening}: {self._cause(topic)}."

    def _cause(self, topic: TopicDiff) -> str:
        """Words what happened to a topic's relevant documents, and how many unjudged ones could hide others."""
        for name, ranking in zip(self._overall.names, (topic.baseline, topic.candidate)):
            if not ranking:
                return f"{name} ranks nothing"
        text = _first_relevant(topic) if self._lens.sees_only_the_first and topic.moved else _moves(topic, self._lens)
        if topic.cutoff and any(topic.unjudged):
            before, after = topic.unjudged
            text += f"; unjudged ones there went from {before:,} to {after:,}"
        return text

    def _overview(self) -> Table:
        overall, places = self._overall, self._overall.places
        label = overall.measure.label + (" (lower is better)" if overall.sign < 0 else "")
        is_open = self._unjudged is not None and bool(self._unjudged.open_topics)
        of_the_measure = [*overall.names, "diff", *(["if judged"] if is_open else [])]
        rows: list[list[Cell | str]] = [
            [
                each.topic,
                score(each.baseline_score, places),
                score(each.candidate_score, places),
                difference(each.diff, places=places),
                *([interval(*each.bounds, places=places)] if is_open and each.bounds else []),
                count(each.count("left")),
                count(each.count("entered")),
                *map(count, each.unjudged),
            ]
            for each in self.topics.values()
        ]
        places_seen = {_seen(each) for each in self.topics.values()}
        seen = places_seen.pop() if len(places_seen) == 1 else "the ranks that the measure reads"
        baseline, candidate = overall.names
        caption = sentences(
            f"Diff is {candidate} minus {baseline}.",
            "If judged: the range of diff over every judging of the unjudged documents." if is_open else "",
            f"Relevant: the relevant documents that left or entered {seen}. Unjudged: the unjudged documents there.",
        )
        return Table(
            title="Topics" if self._topics_were_named else "Topics that lost most, then those that gained most",
            groups=["", *[label] * len(of_the_measure), "relevant", "relevant", "unjudged", "unjudged"],
            header=["topic", *of_the_measure, "left", "entered", *overall.names],
            rows=rows,
            caption=caption,
            footnote=_basis(overall),
            turnable=False,
        )

    def _tables_of_moves(self, topics: Sequence[TopicDiff], *, essential: bool) -> list[Table]:
        """Makes one table of the relevant documents that moved in these topics, or none if none moved."""
        rows: list[list[Cell | str]] = [
            [topic.topic if at == 0 else "", *self._cells_of_move(move)]
            for topic in topics
            for at, move in enumerate(topic.moved[:_MOST_LISTED])
        ]
        if not rows:
            return []
        names, moves = self._overall.names, sum(len(topic.moved) for topic in topics)
        by_run = ["rank", "best chunk"] if self._has_chunks else ["rank"]
        table = Table(
            title="Relevant documents that moved" + ("" if essential else " in the other topics"),
            groups=["", "", "", "", *(group for group in by_run for _ in names)],
            header=["topic", "document", "grade", "move", *(name for _ in by_run for name in names)],
            rows=rows,
            caption="The moves that change 1/rank most come first. A dash means that the run does not retrieve the "
            "document.",
            footnote=f"These are {len(rows):,} of {moves:,} moves; JSON has them all." if len(rows) < moves else "",
            essential=essential,
            folded=not essential,
            grouped_rows=True,
            turnable=False,
        )
        return [table]

    def _cells_of_move(self, move: Move) -> list[Cell | str]:
        ranks = [count(rank) if rank else Cell(text="-") for rank in (move.baseline_rank, move.candidate_rank)]
        chunks = [move.baseline_chunk or "-", move.candidate_chunk or "-"] if self._has_chunks else []
        kind = Cell(text=move.kind, tone=_TONES[move.kind])
        return [move.document, Cell(text=f"{move.grade:g}"), kind, *ranks, *chunks]

    def _side_by_side(self, topic: TopicDiff) -> Table:
        baseline, candidate = self._overall.names
        pairs = list(zip_longest(topic.baseline, topic.candidate))
        columns = ["document", *(["best chunk"] if self._has_chunks else []), "grade"]
        caption = "A grade of ? is unjudged, and a rank of - is not retrieved."
        if any(each.may_be_deeper for each in (*topic.baseline, *topic.candidate)):
            caption += f" >{self._lens.followed} is not in that run's top {self._lens.followed}."
        depth = self._lens.depth
        if len(pairs) == depth and (topic.cutoff is None or topic.cutoff > depth):
            caption += f" Lower ranks count too in {self._overall.measure.label}; --depth shows more."
        query = f": {topic.query}" if topic.query else ""
        return Table(
            title=f"Topic {topic.topic} ({self._overall.signed(topic.diff)}){query}",
            groups=["", *(name for name in (baseline, candidate) for _ in range(len(columns) + 1))],
            header=["rank", *columns, f"rank in {candidate}", *columns, f"rank in {baseline}"],
            rows=[[str(rank), *self._cells(old), *self._cells(new)] for rank, (old, new) in enumerate(pairs, 1)],
            caption=caption,
            emphasis="Bold grades are relevant.",
            essential=self._topics_were_named,
            folded=not self._topics_were_named,
            turnable=False,
        )

    def _cells(self, each: RankedDocument | None) -> list[Cell | str]:
        if each is None:
            return [""] * (4 if self._has_chunks else 3)
        if each.grade is None:
            grade = Cell(text="?")
        else:
            grade = Cell(text=f"{each.grade:g}", bold=self._lens.is_relevant(each.grade))
        absent = f">{self._lens.followed}" if each.may_be_deeper else "-"
        chunk = [each.chunk or ""] if self._has_chunks else []
        return [each.document, *chunk, grade, count(each.other_rank) if each.other_rank else Cell(text=absent)]


def _answer(overall: Overall) -> str:
    """Words which run is better, by how much, and whether that is significant."""
    baseline, candidate = overall.names
    label, outcome, change = overall.measure.label, overall.outcome, overall.mean_diff
    if not any(overall.differences.values()):
        return f"{candidate} and {baseline} have the same {label} on every topic."
    if not change:
        return f"{candidate} and {baseline} have the same mean {label}."
    is_ahead, size = change * overall.sign > 0, f"on {label} ({overall.signed(change)}"
    if outcome and outcome.direction:
        direction = "better" if is_ahead else "worse"
        return f"{candidate} is significantly {direction} than {baseline} {size}, {p_clause(outcome.raw)})."
    lead = f"{candidate} is {'ahead of' if is_ahead else 'behind'} {baseline} {size})"
    if outcome is None:
        return f"{lead}. One topic is too few for a test."
    return f"{lead}, but that is not significant ({p_clause(outcome.raw)})."


def _basis(overall: Overall) -> str:
    """Words the means and the test that the answer rests on."""
    means = (f"{name} {decimal(mean, '', overall.places)}" for name, mean in zip(overall.names, overall.means))
    test = f"paired t-test at alpha = {overall.procedure.alpha:g}, not corrected for other comparisons"
    scope = f"means over {counted(len(overall.differences), 'topic')}: {', '.join(means)}"
    return sentence(scope, *([test] if overall.outcome else []), *overall.conditions)


def _seen(topic: TopicDiff) -> str:
    return "the ranking" if topic.cutoff is None else f"the top {topic.cutoff:,}"


def _moves(topic: TopicDiff, lens: Lens) -> str:
    """Words how many relevant documents crossed the cutoff, and how many moved above it."""
    left, entered, fell, rose = map(topic.count, ("left", "entered", "fell", "rose"))
    if left or entered:
        text = f"{counted(left, 'relevant document')} left {_seen(topic)}"
        if fell or rose:
            return f"{text}, {entered:,} entered, {fell:,} moved down and {rose:,} up"
        return f"{text} and {entered:,} entered"
    if fell or rose:
        return f"{counted(fell, 'relevant document')} fell in {_seen(topic)} and {rose:,} rose"
    return f"no relevant document {'moved in' if lens.sees_order else 'left or entered'} {_seen(topic)}"


def _first_relevant(topic: TopicDiff) -> str:
    """Words the rank of each run's first relevant document, which is one over its reciprocal rank."""
    before, after = (round(1 / each) if each else None for each in (topic.baseline_score, topic.candidate_score))
    if before is None:
        return f"{_seen(topic)} had no relevant document, and now has one at rank {after:,}"
    if after is None:
        return f"{_seen(topic)} had a relevant document at rank {before:,}, and now has none"
    return f"the first relevant document in {_seen(topic)} went from rank {before:,} to rank {after:,}"


def _tops(unjudged: Unjudged) -> str:
    return f"either top {unjudged.measure.parameter:,}"


def _safety(overall: Overall, unjudged: Unjudged | None) -> str:
    """Words whether judging the unjudged documents could change the verdict, and what to do if it could."""
    if unjudged is None:
        return "To learn whether unjudged documents could change this, use plain P@k or nDCG@k, without -J."
    if not unjudged.open_topics:
        return f"No unjudged document in {_tops(unjudged)} could change this."
    low, high = map(overall.signed, unjudged.bounds)
    judging = f"Judging {counted(unjudged.pending, 'unjudged document')} in {_tops(unjudged)}"
    span = f"{judging} could give any difference from {low} to {high}"
    if unjudged.stays_significant:
        return f"{span}: the difference stays significant."
    if unjudged.stays_not_significant:
        return f"{span}: the difference stays not significant."
    if overall.outcome is None:
        doubt = "."
    elif not overall.outcome.direction:
        doubt = ": a significant difference could not be ruled out."
    elif unjudged.sign:
        doubt = ": the same run stays ahead, but a loss of significance could not be ruled out."
    else:
        doubt = ": the lead could vanish."
    return f"{span}{doubt} To settle it, judge what --judge-next FILE writes."
