# SPDX-License-Identifier: MIT
"""Two runs' rankings side by side, and what their unjudged documents could change."""

from __future__ import annotations

from heapq import nsmallest
from itertools import zip_longest

from ..errors import counted
from ..render.document import Cell, Document, Table, count, decimal, difference, interval, p_clause, score
from ..render.report import Report
from .diff_rule import NO_BOUNDS
from .wording import phrase_for_test, sentence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..render.report import Style
    from .diff_rule import Diff, RankedDocument, TopicDiff
    from .unjudged import Unjudged

_QUEUE_SHOWN = 10


class DiffReport(Report):
    diff: Diff

    def document(self, style: Style) -> Document:
        diff = self.diff
        tables = [_overview(diff), *(_side_by_side(diff, topic) for topic in diff.shown)] if diff.shown else []
        if diff.unjudged and diff.unjudged.open_topics:
            tables.append(_queue(diff.unjudged))
        title = f"{diff.names[1]} against {diff.names[0]}, topic by topic"
        return Document(title=title, tables=tables, verdict=[_outcome(diff), *_largest_loss(diff), *_safety(diff)])

    def rows(self) -> list[dict[str, Any]]:
        """One for each rank of each topic. A topic that neither run answers has one, without a rank."""
        rows = []
        for topic in self.diff.shown:
            about = {
                key: getattr(topic, key) for key in ("topic", "query", "baseline_score", "candidate_score", "diff")
            }
            about["lower"], about["upper"] = topic.bounds or (None, None)
            for pair in list(zip_longest(topic.baseline, topic.candidate)) or [(None, None)]:
                sides = {
                    f"{side}_{field}": getattr(each, field, None)
                    for side, each in zip(("baseline", "candidate"), pair)
                    for field in ("document", "grade", "other_rank")
                }
                rows.append({**about, "rank": getattr(pair[0] or pair[1], "rank", None), **sides})
        return rows

    def method(self) -> str:
        diff = self.diff
        scope = "; ".join([counted(len(diff.differences), "topic"), *diff.conditions])
        text = f"We compared {diff.names[1]} with {diff.names[0]} on {diff.measure.label} ({scope})"
        if diff.outcome:
            text += f" by a {phrase_for_test(diff.procedure.test)}"
        if diff.unjudged:
            text += f", and bounded the difference over grades from 0 to {diff.unjudged.top:g} for unjudged documents"
        return text

    def notes(self) -> Sequence[str]:
        return self.diff.notes

    def settings(self) -> dict[str, Any]:
        return {"baseline": self.diff.names[0], "candidate": self.diff.names[1], "measure": self.diff.measure.label}

    def extras(self) -> dict[str, Any]:
        outcome, unjudged = self.diff.outcome, self.diff.unjudged
        bounds = unjudged and dict(zip(("lower", "upper"), unjudged.bounds), verdict_is_safe=unjudged.verdict_is_safe)
        return {"means": self.diff.means, "pvalue": outcome and outcome.raw, "unjudged": bounds}


class UnjudgedReport(DiffReport):
    """Its rows are a judge's work sheet. They do not tell which run found a document, which could sway the judge."""

    unjudged: Unjudged

    def document(self, style: Style) -> Document:
        return DiffReport(diff=self.diff.replace(shown=())).document(style)

    def columns(self) -> list[str]:
        return ["topic", *["text"] * bool(self.diff.queries), "document", "grade"]

    def rows(self) -> list[dict[str, Any]]:
        queries = self.diff.queries
        return [
            {"topic": topic, **({"text": queries.get(topic)} if queries else {}), "document": document, "grade": None}
            for _, _, topic, document in sorted(self.unjudged.queue())
        ]

    def settings(self) -> dict[str, Any]:
        return {}


def _outcome(diff: Diff) -> str:
    (baseline, candidate), (before, after), outcome = diff.names, diff.means, diff.outcome
    if not any(diff.differences.values()):
        return f"{candidate} and {baseline} have the same {diff.measure.label} on every topic."
    text = f"On {diff.measure.label}, {candidate} scores {decimal(after)} and {baseline} {decimal(before)}"
    if outcome is None:
        return f"{text}. One topic is too few for a test."
    finding = "significant" if outcome.direction else "not significant"
    return (
        f"{text}: the difference of {decimal(outcome.difference, '+')} is {finding} ({p_clause(outcome.raw)}, paired "
        f"t-test, not corrected; alpha = {diff.procedure.alpha:g})."
    )


def _safety(diff: Diff) -> list[str]:
    unjudged = diff.unjudged
    if unjudged is None:
        return [sentence(NO_BOUNDS)]
    if not unjudged.open_topics:
        return ["The verdict is safe: no unjudged document could change the difference."]
    low, high = (decimal(end, "+") for end in unjudged.bounds)
    span = (
        f"Grades from 0 to {unjudged.top:g} for {counted(unjudged.pending, 'unjudged document')} in "
        f"{counted(len(unjudged.open_topics), 'topic')} could put the difference anywhere from {low} to {high}."
    )
    ahead, verdict = diff.names[unjudged.sign > 0], "may change: neither run is sure to be ahead"
    if unjudged.verdict_is_safe:
        verdict = f"is safe: {ahead} is significantly better however they are judged"
    elif unjudged.sign:
        verdict = f"may change: {ahead} is ahead however they are judged, but perhaps not significantly"
    return [span, f"The verdict {verdict}."]


def _unjudged(ranking: Sequence[RankedDocument]) -> int:
    return sum(each.grade is None for each in ranking)


def _holdings(diff: Diff, topic: TopicDiff, mark: str = "") -> str:
    clauses = []
    for name, ranking in zip(diff.names, (topic.baseline, topic.candidate)):
        relevant = sum(each.grade is not None and each.grade >= diff.level for each in ranking)
        held = f"has {relevant:,} relevant and {_unjudged(ranking):,} unjudged{mark} in its top {len(ranking):,}"
        clauses.append(f"{name} {held if ranking else 'ranks nothing'}")
    return ", and ".join(clauses)


def _largest_loss(diff: Diff) -> list[str]:
    if diff.named or not diff.shown or diff.shown[0].diff * diff.sign > 0:
        return []
    return [f"The largest loss is on topic {diff.shown[0].topic}: {_holdings(diff, diff.shown[0])}."]


def _overview(diff: Diff) -> Table:
    has_bounds = diff.unjudged is not None
    label = diff.measure.label + " (lower is better)" * (diff.sign < 0)
    rows: list[list[Cell | str]] = [
        [
            each.topic,
            score(each.baseline_score),
            score(each.candidate_score),
            difference(each.diff),
            *([interval(*each.bounds)] if each.bounds else []),
            count(_unjudged(each.baseline)),
            count(_unjudged(each.candidate)),
        ]
        for each in diff.shown
    ]
    caption = [f"unjudged: documents in the top {diff.depth:,}"]
    caption += ["if judged: the range of diff over every judging of the unjudged documents"] * has_bounds
    return Table(
        title="Topics" if diff.named else "Topics that lost most, then those that gained most",
        groups=[""] + [label] * (3 + has_bounds) + ["unjudged"] * 2,
        header=["topic", *diff.names, "diff", *["if judged"] * has_bounds, *diff.names],
        rows=rows,
        caption=sentence(*caption, *diff.conditions),
        turnable=False,
    )


def _side_by_side(diff: Diff, topic: TopicDiff) -> Table:
    def cells(each: RankedDocument | None) -> list[Cell | str]:
        if each is None:
            return ["", "", ""]
        grade = Cell(text="?") if each.grade is None else Cell(text=f"{each.grade:g}", bold=each.grade >= diff.level)
        absent = f">{diff.followed}" if each.may_be_deeper else "-"
        return [each.document, grade, count(each.other_rank) if each.other_rank else Cell(text=absent)]

    (baseline, candidate), pairs = diff.names, zip_longest(topic.baseline, topic.candidate)
    caption = _holdings(diff, topic, " (?)") + "."
    if diff.measure.reach > diff.depth and max(len(topic.baseline), len(topic.candidate)) == diff.depth:
        caption += f" Lower ranks count too in {diff.measure.label}; --depth shows more."
    return Table(
        title=f"Topic {topic.topic} ({decimal(topic.diff, '+')})" + (f": {topic.query}" if topic.query else ""),
        groups=["", *[baseline] * 3, *[candidate] * 3],
        header=["rank", "document", "grade", f"rank in {candidate}", "document", "grade", f"rank in {baseline}"],
        rows=[[str(rank), *cells(old), *cells(new)] for rank, (old, new) in enumerate(pairs, 1)],
        caption=caption,
        folded=True,
        turnable=False,
    )


def _queue(unjudged: Unjudged) -> Table:
    rows = [[topic, document] for _, _, topic, document in nsmallest(_QUEUE_SHOWN, unjudged.queue())]
    caption = f"The {len(rows)} of {unjudged.pending:,} with most effect. --judge-next FILE writes them all."
    return Table(title="Judge next", header=["topic", "document"], rows=rows, caption=caption)
