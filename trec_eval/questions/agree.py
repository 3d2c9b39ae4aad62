# SPDX-License-Identifier: MIT
"""Asks how far two sets of judgments agree: on labels, on the order of systems, and on significant differences."""

from __future__ import annotations

from collections import Counter
from functools import partial
from operator import eq, gt, lt

from .._checks import positive, probability
from .._records import ReadOnlyDict, Record
from ..engine.assembly import from_runs
from ..engine.family import checked_procedure
from ..engine.pairing import line_up
from ..errors import InputError, counted, listed, quoted
from ..formats.rankings.runs_and_qrels import read_qrels, require_used
from ..formats.tables.source import is_file
from ..measures.judgments import Judgments
from ..measures.spelling import select
from ..numerics import agreement
from ..numerics.differences import Estimate
from ..render.document import Cell, Document, Table, count, decimal, number, score
from ..scoring import choice
from ..scoring.naming import named_runs, names_for, repeats_of, scored
from .compare.rule import compare, shared_ranks
from .result import Result
from .wording import procedure_phrase, procedure_settings, sentence, some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..engine.family import Outcomes, Procedure
    from ..engine.panel import Panel
    from ..formats.options import ReadingOptions
    from ..formats.rankings.retrieved import Retrieved
    from ..measures.scorer import Scorer
    from ..measures.spelling import Measure
    from ..numerics.agreement import Confusion
    from ..render.document import Style
    from ..render.plots import Plot
    from ..scoring.runs import RunScorer

    Qrels = Mapping[str, Mapping[str, float]]

# With fewer, the 95% interval of kappa misses too often: 8.5% of the time from ten topics.
_FEWEST_TOPICS = 25
_MOST_GRADES = 12
_ROLES = ("reference", "other")
_OPTIONS_OF_THE_TEST = ("test", "correction", "alpha", "num_resamples", "seed", "family")
_DECISIONS = ("both_same", "both_opposite", "reference_only", "other_only", "neither")


class Decisions(Record):
    """Pairs of systems, counted by which judgments find their difference significant.

    `both_same` and `both_opposite`: both do, in the same direction or not. Then `reference_only`, `other_only` and
    `neither`. `opposite` lists the pairs of `both_opposite`, each with the reference's winner first.
    """

    both_same: int
    both_opposite: int
    reference_only: int
    other_only: int
    neither: int
    opposite: tuple[tuple[str, str], ...]

    @property
    def precision(self) -> float | None:
        """The share of the other side's findings that the reference confirms. None if it has none."""
        found = self.both_same + self.both_opposite + self.other_only
        return self.both_same / found if found else None

    @property
    def recall(self) -> float | None:
        """The share of the reference's findings that the other side repeats. None if it has none."""
        found = self.both_same + self.both_opposite + self.reference_only
        return self.both_same / found if found else None


class _SharedLabels(Record):
    """The pairs of topic and document that both sides judge."""

    sides: Sequence[str]  # The names of the reference and of the other.
    confusion: Confusion
    topics: int
    judged: Sequence[int]  # Each side's pairs, shared or not.

    @property
    def pairs(self) -> int:
        return sum(self.confusion.values())

    @property
    def grades(self) -> list[float]:
        return sorted({grade for pair in self.confusion for grade in pair})

    def share(self, relation: Callable[[float, float], bool]) -> float:
        """Gives the share of the pairs in which the other's grade has this relation to the reference's."""
        matching = (pairs for (reference, other), pairs in self.confusion.items() if relation(other, reference))
        return sum(matching) / self.pairs


class _Ranking(Record):
    """The systems' ranks under each side, and how the systems were scored and tested."""

    measure: str
    ranks: Mapping[str, tuple[int, int]]
    topics: int
    procedure: Procedure
    conditions: Sequence[str]
    notes: Sequence[str]

    @property
    def pairs(self) -> int:
        return len(self.ranks) * (len(self.ranks) - 1) // 2

    def phrases(self) -> list[str]:
        """Words the test, the topics and the conditions."""
        return [procedure_phrase(self.procedure, self.pairs), counted(self.topics, "topic"), *self.conditions]


class Agreement(Result):
    """What `agreement` found. A statistic that is undefined, or needs runs that were not given, is None.

    Attributes:
        kappa: Cohen's kappa on the grades: 1 is full agreement, and 0 is that of chance.
        binary_kappa: Kappa on whether a grade reaches the relevance level.
        alpha: Krippendorff's ordinal alpha, in which near grades disagree less than far ones.
        means: Each system's mean under the reference and under the other, with the reference's best first.
        tau: Kendall's tau-b between the two orders of the systems.
        tau_ap: The symmetric tau_AP, in which a swap near the top counts more.
        decisions: How the two sides' significant differences agree, over all pairs of systems.
    """

    kappa: float | None
    binary_kappa: float | None
    alpha: float | None
    means: Mapping[str, tuple[float, float]] | None = None
    tau: float | None = None
    tau_ap: float | None = None
    decisions: Decisions | None = None
    _labels: _SharedLabels
    _level: float
    _kappa_error: float | None
    _notes_on_qrels: Sequence[str] = ()
    _ranking: _Ranking | None = None

    @property
    def confusion(self) -> Mapping[tuple[float, float], int]:
        """`confusion[a, b]` counts the pairs that have the grade a in the reference and b in the other."""
        return Counter(self._labels.confusion)

    def kappa_interval(self, level: float = 0.95) -> tuple[float, float] | None:
        """A t interval from the jackknife over topics. None below 25 topics, or if kappa hangs on one topic."""
        level = probability("level", level)
        if self.kappa is None or self._kappa_error is None:
            return None
        return Estimate(self.kappa, self._kappa_error, self._labels.topics - 1).interval(level)

    def _document(self, style: Style) -> Document:
        labels, ranking = self._labels, self._ranking
        tables, verdict = [self._table_of_statistics()], [_verdict_on_labels(labels)]
        if len(labels.grades) <= _MOST_GRADES:
            tables.append(_table_of_grades(labels))
        if ranking and self.means:
            tables.append(_table_of_systems(labels.sides, self.means, ranking))
        if ranking and ranking.pairs and self.decisions:
            tables.append(_table_of_decisions(labels.sides, self.decisions, ranking))
            verdict.append(_verdict_on_decisions(labels.sides, self.decisions))
        reference, other = labels.sides
        return Document(title=f"Agreement of {other} with {reference}", tables=tables, verdict=verdict)

    def _table_of_statistics(self) -> Table:
        if ends := self.kappa_interval():
            interval = "[{}, {}]".format(*map(decimal, ends))
        else:
            interval = f"needs {_FEWEST_TOPICS} topics" if self._labels.topics < _FEWEST_TOPICS else "undefined"
        values = {
            "kappa": _statistic(self.kappa),
            "95% CI of kappa": Cell(text=interval),
            f"binary kappa (grade {self._level:g} or more)": _statistic(self.binary_kappa),
            "ordinal alpha": _statistic(self.alpha),
        }
        if self._ranking:
            values |= {f"tau by {self._ranking.measure}": _statistic(self.tau), "tau_AP": _statistic(self.tau_ap)}
        caption = "1 is full agreement, and 0 is that of chance."
        return Table(title="Agreement", header=["statistic", "value"], rows=list(values.items()), caption=caption)

    def _rows(self) -> list[dict[str, Any]]:
        """Makes one row, so that those of several judges stack into a table."""
        labels = self._labels
        low, high = self.kappa_interval() or (None, None)
        row: dict[str, Any] = {
            **dict(zip(_ROLES, labels.sides)),
            "topics": labels.topics,
            "pairs": labels.pairs,
            "kappa": self.kappa,
            "binary_kappa": self.binary_kappa,
            "kappa_low": low,
            "kappa_high": high,
            "ordinal_alpha": self.alpha,
            "raw_agreement": labels.share(eq),
        }
        if self._ranking:
            row |= {"measure": self._ranking.measure, "tau": self.tau, "tau_ap": self.tau_ap}
            row |= {name: getattr(self.decisions, name) for name in (*_DECISIONS, "precision", "recall")}
        return [row]

    def _method(self) -> str:
        reference, other = self._labels.sides
        jackknife = " (with a jackknife over topics)" if self.kappa_interval() else ""
        text = (
            f"We compared {other} with {reference} on the {counted(self._labels.pairs, 'pair')} that both "
            f"judge, by Cohen's kappa{jackknife} and Krippendorff's ordinal alpha"
        )
        if ranking := self._ranking:
            text += (
                f", and on the {ranking.measure} of {counted(len(ranking.ranks), 'system')}, by Kendall's tau-b, "
                f"symmetric tau_AP and their significant differences ({'; '.join(ranking.phrases())})"
            )
        return text

    def _notes(self) -> Sequence[str]:
        labels, ranking = self._labels, self._ranking
        notes = [*self._notes_on_qrels, *_notes_on_labels(labels), *(ranking.notes if ranking else ())]
        if len(labels.grades) > _MOST_GRADES:
            notes.append(
                f"There are {len(labels.grades):,} different grades, too many for a table. Kappa counts only "
                "equal ones as agreement, so go by alpha or binary kappa."
            )
        if ranking and max(labels.judged) > labels.pairs:
            notes.append("Runs are scored on each side's own pairs, so their means reflect coverage as well as grades.")
        return notes

    def _names(self) -> set[str]:
        return {*self._labels.sides, *(self.means or ())}

    def _settings(self) -> dict[str, Any]:
        tests = procedure_settings(self._ranking.procedure, self._ranking.pairs) if self._ranking else {}
        return {"relevance_level": self._level, **tests}

    def _extras(self) -> dict[str, Any]:
        cells = [{"reference": a, "other": b, "pairs": pairs} for (a, b), pairs in self.confusion.items()]
        if self.means is None or self.decisions is None:
            return {"confusion": cells}
        means = [{"system": name, "reference": a, "other": b} for name, (a, b) in self.means.items()]
        return {"confusion": cells, "means": means, "opposite": self.decisions.opposite}

    def _plots(self) -> list[Plot]:
        from ..render.plots import Scatter

        if self.means is None or self._ranking is None:
            return []
        measure, (reference, other) = self._ranking.measure, self._labels.sides
        scatter = Scatter(
            title=f"Mean {measure} under each set of judgments",
            caption="A circle for each system. On the dashed line, both give it the same mean.",
            points=[(name, *means) for name, means in self.means.items()],
            x_axis=f"{measure} under {reference}",
            y_axis=f"{measure} under {other}",
        )
        return [scatter]


def agree(
    sources: Sequence[Any],
    runs: object,
    measure: object,
    *,
    relevance_level: float | None,
    reading: ReadingOptions,
    options: Mapping[str, Any],
    scorer_for: Callable[..., RunScorer],
    executor: Executor | None,
) -> Agreement:
    """Compares the reference qrels with the other, as `agreement` describes.

    `scorer_for(qrels, measure, **options)` prepares judgments, with those of the `options` that are not the test's.
    """
    idle = list(options) if measure is None else ["measure", *options]
    if runs is None and idle:
        raise InputError(f"without runs, there is no use for {listed(idle, 8, str)}")
    if reading.fractional_grades and relevance_level is None:
        raise InputError("with fractional grades, binary kappa needs a relevance_level (-l)")
    level = positive("relevance_level", 1 if relevance_level is None else relevance_level, or_zero=True)
    of_the_test = {name: value for name, value in options.items() if name in _OPTIONS_OF_THE_TEST}
    of_scoring = {name: value for name, value in options.items() if name not in of_the_test}
    procedure = checked_procedure(**of_the_test, all_pairs=True)

    sides = _names_of_sides(sources)
    read = [read_qrels(each, reading) for each in sources]
    reference, other = (each.topics for each in read)
    notes = [note for each in read for note in each.findings.notes]
    used_roles = {role for each in read for role in each.findings.used_roles}
    on_labels = _compare_labels(sides, reference, other, level)
    if runs is None:
        require_used(reading, used_roles)
        return on_labels.replace(_notes_on_qrels=notes)

    named = named_runs(runs, "runs")
    chosen = choice.only(choice.comparable(select("ndcg@10" if measure is None else measure)), named=True)
    shared = [topic for topic in reference if topic in other]
    notes += [
        f"Of the {counted(len(qrels), 'topic')} in {side}, the runs' scores leave out {len(qrels) - len(shared):,} "
        "that the other side lacks."
        for side, qrels in zip(sides, (reference, other))
        if len(qrels) > len(shared)
    ]
    reference, other = ({topic: qrels[topic] for topic in shared} for qrels in (reference, other))
    scorer = scorer_for(reference, chosen, **of_scoring).replace(used_roles=used_roles)
    panels = _score_under_both(scorer, other, named, chosen, executor)
    return _with_systems(on_labels.replace(_notes_on_qrels=notes), panels, chosen, procedure, executor)


def _names_of_sides(sources: Sequence[Any]) -> list[str]:
    """Names each side after its file, or by its role, which says more than a file that is just called qrels."""
    stems = [name.removesuffix(".qrels") for name in names_for(sources)]
    return [stem if is_file(each) and stem != "qrels" else role for stem, each, role in zip(stems, sources, _ROLES)]


def _compare_labels(sides: Sequence[str], reference: Qrels, other: Qrels, level: float) -> Agreement:
    by_topic = []
    total: Counter[tuple[float, float]] = Counter()
    for topic in sorted(reference.keys() & other.keys()):
        other_grades = other[topic]
        pairs = ((grade, other_grades.get(document, -1)) for document, grade in reference[topic].items())
        # A negative grade means pooled but not judged.
        if confusion := Counter(pair for pair in pairs if pair[0] >= 0 and pair[1] >= 0):
            by_topic.append(confusion)
            total.update(confusion)
    if not by_topic:
        ours, theirs = (quoted((min(qrels), min(qrels[min(qrels)]))) for qrels in (reference, other))
        raise InputError(
            f"the two qrels judge nothing in common: their topics and documents are like {ours} and {theirs}"
        )
    judged = [sum(grade >= 0 for grades in qrels.values() for grade in grades.values()) for qrels in (reference, other)]
    return Agreement(
        kappa=agreement.kappa(total),
        binary_kappa=agreement.kappa(agreement.binary(total, level)),
        alpha=agreement.ordinal_alpha(total),
        _labels=_SharedLabels(sides=sides, confusion=dict(sorted(total.items())), topics=len(by_topic), judged=judged),
        _level=level,
        _kappa_error=agreement.kappa_standard_error(total, by_topic) if len(by_topic) >= _FEWEST_TOPICS else None,
    )


def _score_under_both(
    reference: RunScorer, other: Qrels, runs: Mapping[str, Any], measure: Measure, executor: Executor | None
) -> list[Panel]:
    """Scores the runs under two qrels that have the same topics. Each run is read once, as it may be a pipe."""
    members = [(name, seed, scored(run)) for name, source in runs.items() for seed, run in repeats_of(source).items()]
    other_scorer = reference.replace(judgments=Judgments(other)).scorer([measure])
    named = [(name, run) for name, _, run in members]
    ours = reference.score(named, [measure], executor, observe=partial(_score_topic, other_scorer))
    theirs = [each.replace(rows={**each.observed, **other_scorer.unanswered(each.missing_topics)}) for each in ours]
    return [
        from_runs([(name, seed, each) for (name, seed, _), each in zip(members, side)], [measure])
        for side in (ours, theirs)
    ]


def _score_topic(scorer: Scorer, topic: str, retrieved: Retrieved) -> Any:
    return scorer.score([(topic, retrieved)]).rows[topic]


def _with_systems(
    on_labels: Agreement, panels: Sequence[Panel], measure: Measure, procedure: Procedure, executor: Executor | None
) -> Agreement:
    """Adds how the two sides' panels agree on the order of the systems, and on their significant differences."""
    names = panels[0].systems
    reference, other = samples = [line_up(panel, measure, "error") for panel in panels]
    reference_ranks, other_ranks = (shared_ranks(each.means, each.sign) for each in samples)
    best_first = list(reference_ranks)
    merits = ([each.sign * each.means[at] for at in best_first] for each in samples)
    tau, tau_ap = agreement.rank_correlations(*merits) or (None, None)
    tested = [compare(panel, None, procedure, "error", executor) for panel in panels if len(names) > 1]
    return on_labels.replace(
        means=ReadOnlyDict({names[at]: (reference.means[at], other.means[at]) for at in best_first}),
        tau=tau,
        tau_ap=tau_ap,
        decisions=_count_decisions(names, best_first, [each.findings[0].overall for each in tested]),
        _ranking=_Ranking(
            measure=measure.label,
            ranks={names[at]: (reference_ranks[at], other_ranks[at]) for at in best_first},
            topics=reference.size,
            procedure=procedure,
            conditions=reference.conditions,
            notes=[*panels[0].notes, *(note for each in tested for note in each.notes)],
        ),
    )


def _count_decisions(names: Sequence[str], best_first: Sequence[int], sides: Sequence[Outcomes]) -> Decisions:
    tally: Counter[tuple[int, int]] = Counter()
    opposite = []
    for place, behind in enumerate(best_first[1:], 1):
        ours, theirs = (side.gains_on(behind) for side in sides)
        for ahead in best_first[:place]:
            tally[ours[ahead], theirs[ahead]] += 1
            if ours[ahead] * theirs[ahead] < 0:
                opposite.append((names[ahead], names[behind]))
    # In the reference's own order, its gains are 1 or 0.
    return Decisions(
        both_same=tally[1, 1],
        both_opposite=tally[1, -1],
        reference_only=tally[1, 0],
        other_only=tally[0, 1] + tally[0, -1],
        neither=tally[0, 0],
        opposite=tuple(opposite),
    )


def _statistic(value: float | None) -> Cell:
    return Cell(text="undefined") if value is None else number(value)


def _table_of_grades(labels: _SharedLabels) -> Table:
    confusion, grades = labels.confusion, labels.grades
    reference, other = labels.sides
    return Table(
        title="Pairs by grade",
        groups=["", *[other] * len(grades)],
        header=[reference, *(f"{grade:g}" for grade in grades)],
        rows=[[f"{a:g}", *(count(confusion.get((a, b), 0)).replace(bold=a == b) for b in grades)] for a in grades],
        emphasis="Bold: equal grades.",
        turnable=False,
    )


def _table_of_systems(sides: Sequence[str], means: Mapping[str, tuple[float, float]], ranking: _Ranking) -> Table:
    return Table(
        title="Systems",
        groups=["", ranking.measure, ranking.measure, "rank", "rank"],
        header=["system", *sides, *sides],
        rows=[[name, *map(score, means[name]), *map(count, ranks)] for name, ranks in ranking.ranks.items()],
    )


def _table_of_decisions(sides: Sequence[str], decisions: Decisions, ranking: _Ranking) -> Table:
    reference, other = sides
    kinds = ["both, the same way", "both, opposite ways", f"{reference} only", f"{other} only", "neither"]
    precision, recall = (_statistic(each).text for each in (decisions.precision, decisions.recall))
    return Table(
        title="Significant differences",
        header=["significant under", "pairs of systems"],
        rows=[[kind, count(getattr(decisions, name))] for kind, name in zip(kinds, _DECISIONS)],
        caption=f"The precision of {other} is {precision}, and its recall {recall}. {sentence(*ranking.phrases())}",
    )


def _verdict_on_labels(labels: _SharedLabels) -> str:
    _, other = labels.sides
    lower, equal, higher = map(labels.share, (lt, eq, gt))
    return (
        f"Of the {counted(labels.pairs, 'pair')} that both judge, in {counted(labels.topics, 'topic')}, "
        f"{other} grades {equal:.1%} the same, {higher:.1%} higher and {lower:.1%} lower."
    )


def _verdict_on_decisions(sides: Sequence[str], decisions: Decisions) -> str:
    reference, other = sides
    found = decisions.both_same + decisions.both_opposite + decisions.other_only
    text = (
        f"{other} finds {counted(found, 'significant difference')} between systems; {reference} confirms "
        f"{decisions.both_same:,}, and finds {decisions.reference_only:,} more."
    )
    if decisions.opposite:
        text += f" {other} reverses {some(f'{a} over {b}' for a, b in decisions.opposite)}."
    return text


def _notes_on_labels(labels: _SharedLabels) -> list[str]:
    notes = [
        f"Of the {counted(judged, 'pair')} in {side}, the agreement on labels leaves out "
        f"{judged - labels.pairs:,} that the other side does not judge."
        for side, judged in zip(labels.sides, labels.judged)
        if judged > labels.pairs
    ]
    reference, other = labels.sides
    reference_top, other_top = map(max, zip(*labels.confusion))
    if reference_top != other_top:
        notes.append(
            f"Shared grades go up to {reference_top:g} in {reference} and to {other_top:g} in {other}. "
            "If those are different scales, only binary kappa is meaningful."
        )
    return notes
