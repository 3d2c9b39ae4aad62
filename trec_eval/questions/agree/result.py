# SPDX-License-Identifier: MIT
"""The agreement of two sets of judgments, and its words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from operator import eq, gt, lt

from ..._checks import probability
from ..._lazy import Any
from ..._records import Record
from ...engine.family import Procedure
from ...errors import counted
from ...numerics.agreement import Confusion
from ...numerics.differences import Estimate
from ...render.document import (
    Cell,
    Document,
    Style,
    Table,
    count,
    decimal,
    difference,
    number,
    places_for,
    score,
    sentences,
)
from ...render.plots import Plot, Scatter
from ..result import Result
from ..wording import procedure_phrase, procedure_settings, sentence, some

# With fewer, the 95% interval of kappa misses too often: 8.5% of the time from ten topics.
FEWEST_TOPICS = 25
ROLES = ("reference", "other")
_MOST_GRADES = 12
_MOST_FINDINGS = 12
_DECISIONS = ("both_same", "both_opposite", "reference_only", "other_only", "neither")

Means = Mapping[str, tuple[float, float]]


class Decisions(Record):
    """Pairs of systems, counted by which judgments find their difference significant.

    Attributes:
        both_same: The pairs in which both sides find the same system significantly better.
        both_opposite: The pairs in which they find opposite systems significantly better.
        reference_only: The pairs that only the reference finds significant.
        other_only: The pairs that only the other side finds significant.
        neither: The pairs that neither side finds significant.
        opposite: The pairs of `both_opposite`, each with the reference's winner first.
        unconfirmed: The pairs of `other_only`, each with the other side's winner first.
        missed: The pairs of `reference_only`, each with the reference's winner first.
    """

    both_same: int
    both_opposite: int
    reference_only: int
    other_only: int
    neither: int
    opposite: tuple[tuple[str, str], ...]
    unconfirmed: tuple[tuple[str, str], ...]
    missed: tuple[tuple[str, str], ...]

    @property
    def by_reference(self) -> int:
        """How many significant differences the reference finds."""
        return self.both_same + self.both_opposite + self.reference_only

    @property
    def by_other(self) -> int:
        """How many significant differences the other side finds."""
        return self.both_same + self.both_opposite + self.other_only

    @property
    def precision(self) -> float | None:
        """The share of the other side's findings that the reference confirms. None if it has none."""
        return self.both_same / self.by_other if self.by_other else None

    @property
    def recall(self) -> float | None:
        """The share of the reference's findings that the other side repeats. None if it has none."""
        return self.both_same / self.by_reference if self.by_reference else None


class SharedLabels(Record):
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


class Standings(Record):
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

    @property
    def best(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The systems of rank 1 under the reference, and under the other."""
        ours = tuple(name for name, (rank, _) in self.ranks.items() if rank == 1)
        theirs = tuple(name for name, (_, rank) in self.ranks.items() if rank == 1)
        return ours, theirs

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
    _labels: SharedLabels
    _level: float
    _kappa_error: float | None
    _notes_on_qrels: Sequence[str] = ()
    _standings: Standings | None = None

    @property
    def confusion(self) -> Mapping[tuple[float, float], int]:
        """`confusion[a, b]` counts the pairs that have the grade a in the reference and b in the other."""
        return Counter(self._labels.confusion)

    @property
    def best(self) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
        """The best system under the reference, and under the other. Each is a tuple, since systems may tie."""
        return self._standings.best if self._standings else None

    def kappa_interval(self, level: float = 0.95) -> tuple[float, float] | None:
        """A t interval from the jackknife over topics. None below 25 topics, or if kappa hangs on one topic."""
        level = probability("level", level)
        if self.kappa is None or self._kappa_error is None:
            return None
        return Estimate(self.kappa, self._kappa_error, self._labels.topics - 1).interval(level)

    def _document(self, style: Style) -> Document:
        labels, standings, means, decisions = self._labels, self._standings, self.means, self.decisions
        reference, other = _in_a_sentence(labels.sides)
        title = f"Can {other} stand in for {reference}?"
        on_labels = [self._table_of_statistics()]
        if len(labels.grades) <= _MOST_GRADES:
            on_labels.append(_table_of_grades(labels))
        if not (standings and means and decisions):
            return Document(title=title, tables=on_labels, verdict=_verdict_on_labels(labels))
        systems = _table_of_systems(labels.sides, means, standings)
        if not standings.pairs:
            return Document(
                title=title, tables=[*on_labels, systems.replace(essential=True)], verdict=_verdict_on_labels(labels)
            )
        first, *others = [*_tables_of_findings(labels.sides, means, decisions), systems]
        kappa = f"Kappa on the grades is {_statistic(self.kappa).text}, where 1 is full agreement and 0 is chance."
        first = first.replace(footnote=sentences(first.footnote, sentence(*standings.phrases()), kappa))
        return Document(
            title=f"{title} {counted(len(means), 'system')} on {standings.measure}",
            tables=[first, *others, _table_of_decisions(labels.sides, decisions), *on_labels],
            verdict=_verdict_on_systems(labels.sides, standings, decisions),
        )

    def _table_of_statistics(self) -> Table:
        if ends := self.kappa_interval():
            interval = "[{}, {}]".format(*map(decimal, ends))
        else:
            interval = f"needs {FEWEST_TOPICS} topics" if self._labels.topics < FEWEST_TOPICS else "undefined"
        rows: list[list[Cell | str]] = [
            ["kappa", _statistic(self.kappa), "equal grades"],
            ["95% CI of kappa", Cell(text=interval), "equal grades, on other such topics"],
            ["binary kappa", _statistic(self.binary_kappa), f"whether a grade is {self._level:g} or more"],
            ["ordinal alpha", _statistic(self.alpha), "grades, with a near miss counting less"],
        ]
        if self._standings:
            order = f"the order of the systems by {self._standings.measure}"
            rows.append(["tau", _statistic(self.tau), order])
            rows.append(["tau_AP", _statistic(self.tau_ap), "that order, with the top counting more"])
        caption = "1 is full agreement, and 0 is what chance would give."
        return Table(title="Agreement", header=["statistic", "value", "agreement on"], rows=rows, caption=caption)

    def _rows(self) -> list[dict[str, Any]]:
        """Makes one row, so that those of several judges stack into a table."""
        labels = self._labels
        low, high = self.kappa_interval() or (None, None)
        row: dict[str, Any] = {
            **dict(zip(ROLES, labels.sides)),
            "topics": labels.topics,
            "pairs": labels.pairs,
            "kappa": self.kappa,
            "binary_kappa": self.binary_kappa,
            "kappa_low": low,
            "kappa_high": high,
            "ordinal_alpha": self.alpha,
            "raw_agreement": labels.share(eq),
        }
        if self._standings:
            row |= {"measure": self._standings.measure, "tau": self.tau, "tau_ap": self.tau_ap}
            row |= {name: getattr(self.decisions, name) for name in (*_DECISIONS, "precision", "recall")}
        return [row]

    def _method(self) -> str:
        reference, other = self._labels.sides
        jackknife = " (with a jackknife over topics)" if self.kappa_interval() else ""
        text = (
            f"We compared {other} with {reference} on the {counted(self._labels.pairs, 'pair')} that both "
            f"judge, by Cohen's kappa{jackknife} and Krippendorff's ordinal alpha"
        )
        if standings := self._standings:
            text += (
                f", and on the {standings.measure} of {counted(len(standings.ranks), 'system')}, by Kendall's tau-b, "
                f"symmetric tau_AP and their significant differences ({'; '.join(standings.phrases())})"
            )
        return text

    def _notes(self) -> Sequence[str]:
        labels, standings = self._labels, self._standings
        notes = [*self._notes_on_qrels, *_notes_on_labels(labels), *(standings.notes if standings else ())]
        if len(labels.grades) > _MOST_GRADES:
            notes.append(
                f"There are {len(labels.grades):,} different grades, too many for a table. Kappa counts only "
                "equal ones as agreement, so go by alpha or binary kappa."
            )
        if standings and max(labels.judged) > labels.pairs:
            notes.append("Runs are scored on each side's own judgments, so means reflect coverage too.")
        return notes

    def _names(self) -> set[str]:
        return {*self._labels.sides, *(self.means or ())}

    def _settings(self) -> dict[str, Any]:
        tests = procedure_settings(self._standings.procedure, self._standings.pairs) if self._standings else {}
        return {"relevance_level": self._level, **tests}

    def _extras(self) -> dict[str, Any]:
        cells = [{"reference": a, "other": b, "pairs": pairs} for (a, b), pairs in self.confusion.items()]
        if self.means is None or self.decisions is None:
            return {"confusion": cells}
        means = [{"system": name, "reference": a, "other": b} for name, (a, b) in self.means.items()]
        findings = {kind: getattr(self.decisions, kind) for kind in ("opposite", "unconfirmed", "missed")}
        return {"confusion": cells, "means": means, "best": dict(zip(ROLES, self.best or ())), **findings}

    def _plots(self) -> list[Plot]:
        if self.means is None or self._standings is None:
            return []
        measure, (reference, other) = self._standings.measure, self._labels.sides
        scatter = Scatter(
            title=f"Mean {measure} under each set of judgments",
            caption="A circle for each system. On the dashed line, both give it the same mean.",
            points=[(name, *means) for name, means in self.means.items()],
            x_axis=f"{measure} under {reference}",
            y_axis=f"{measure} under {other}",
        )
        return [scatter]


def _statistic(value: float | None) -> Cell:
    return Cell(text="undefined") if value is None else number(value)


def _table_of_grades(labels: SharedLabels) -> Table:
    confusion, grades = labels.confusion, labels.grades
    reference, other = labels.sides
    return Table(
        title="Pairs by grade",
        groups=["", *[other] * len(grades)],
        header=[reference, *(f"{grade:g}" for grade in grades)],
        rows=[[f"{a:g}", *(count(confusion.get((a, b), 0)).replace(bold=a == b) for b in grades)] for a in grades],
        caption=f"Each cell counts the pairs of topic and document with that grade in {reference} and in {other}.",
        emphasis="Bold: equal grades.",
        turnable=False,
    )


def _table_of_systems(sides: Sequence[str], means: Means, standings: Standings) -> Table:
    places = _places(means)
    return Table(
        title="Systems",
        groups=["", standings.measure, standings.measure, "rank", "rank"],
        header=["system", *sides, *sides],
        rows=[
            [name, *(score(mean, places) for mean in means[name]), *map(count, ranks)]
            for name, ranks in standings.ranks.items()
        ],
        caption="Each system has a mean and a rank under each set of judgments.",
    )


def _places(means: Means) -> int:
    return places_for(mean for both in means.values() for mean in both)


def _tables_of_findings(sides: Sequence[str], means: Means, decisions: Decisions) -> list[Table]:
    """Makes the table of the findings that differ, or none if all are the same."""
    reference, other = sides
    kinds = [
        (decisions.opposite, f"reversed by {other}"),
        (decisions.unconfirmed, f"only under {other}"),
        (decisions.missed, f"only under {reference}"),
    ]

    def differences(winner: str, loser: str) -> list[Cell]:
        return [difference(a - b, places=places) for a, b in zip(means[winner], means[loser])]

    # Each kind gets its share of the rows, so that many of one do not hide the others.
    places, total = _places(means), sum(len(pairs) for pairs, _ in kinds)
    each_kind = total if total <= _MOST_FINDINGS else _MOST_FINDINGS // sum(bool(pairs) for pairs, _ in kinds)
    rows: list[list[Cell | str]] = [
        [f"{winner} over {loser}", *differences(winner, loser), kind]
        for pairs, kind in kinds
        for winner, loser in pairs[:each_kind]
    ]
    cut_short = f"These are {len(rows)} of {total:,}, those of the best systems first; JSON has them all."
    table = Table(
        title="Findings that differ",
        groups=["", "difference", "difference", ""],
        header=["finding", *sides, "significant"],
        rows=rows,
        caption="The difference is the first system's mean minus the second's, under each set of judgments.",
        footnote=cut_short if len(rows) < total else "",
        turnable=False,
    )
    return [table] if rows else []


def _table_of_decisions(sides: Sequence[str], decisions: Decisions) -> Table:
    reference, other = sides
    kinds = ["both, the same way", "both, opposite ways", f"{reference} only", f"{other} only", "neither"]
    precision, recall = (_statistic(each).text for each in (decisions.precision, decisions.recall))
    return Table(
        title="Significant differences",
        header=["significant under", "pairs of systems"],
        rows=[[kind, count(getattr(decisions, name))] for kind, name in zip(kinds, _DECISIONS)],
        caption=f"Precision, the share of the findings of {other} that {reference} confirms, is {precision}. "
        f"Recall, the share of the findings of {reference} that {other} repeats, is {recall}.",
    )


def _in_a_sentence(sides: Sequence[str]) -> list[str]:
    """Names the sides for a sentence, in which a side that has only its role needs an article."""
    return [{"reference": "the reference", "other": "the other set"}.get(side, side) for side in sides]


def _verdict_on_labels(labels: SharedLabels) -> list[str]:
    reference, other = _in_a_sentence(labels.sides)
    lower, equal, higher = map(labels.share, (lt, eq, gt))
    judged = f"{counted(labels.pairs, 'document')} that both judge, in {counted(labels.topics, 'topic')}"
    return [
        f"Of the {judged}, {other} grades {equal:.1%} the same as {reference}, "
        f"{higher:.1%} higher and {lower:.1%} lower.",
        "Grades alone do not show whether both would lead to the same conclusions. To see that, add two or more runs.",
    ]


def _verdict_on_systems(sides: Sequence[str], standings: Standings, decisions: Decisions) -> list[str]:
    """Words whether both sides lead to the same conclusions, which findings differ, and what to do."""
    reference, other = _in_a_sentence(sides)
    ours, theirs = standings.best
    if ours == theirs:
        best = f"{_tied(ours)} under both"
    else:
        best = f"{_tied(ours)} under {reference}, but {_tied(theirs)} under {other}"
        if not _separates(decisions, ours, theirs):
            best += ", though neither finds a significant difference between these"
    have_people_judge = f"Do not rely on {other} alone: correct it with a human-judged sample (compare --human)."
    if ours != theirs or decisions.opposite:
        answer, next_step = f"No: {other} leads to other conclusions than {reference}.", have_people_judge
    elif decisions.unconfirmed or decisions.missed:
        answer, next_step = f"In part: some findings differ between {other} and {reference}.", have_people_judge
    elif decisions.both_same:
        answer = f"Yes, for these systems: {other} leads to the same conclusions as {reference}."
        next_step = "Check again before you rely on it for systems that are closer, or of another kind."
    else:
        answer = f"These runs cannot show whether {other} can stand in for {reference}."
        next_step = "Add runs that differ more, or more topics."
    return [f"{answer} On {standings.measure}, the best system is {best}.", next_step, _findings(sides, decisions)]


def _separates(decisions: Decisions, ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Says whether either side finds its own best system significantly better than the other side's best."""
    by_reference = any(winner in ours and loser in theirs for winner, loser in (*decisions.opposite, *decisions.missed))
    return by_reference or any(winner in theirs and loser in ours for winner, loser in decisions.unconfirmed)


def _tied(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"a tie of {some(names, 3)}"


def _findings(sides: Sequence[str], decisions: Decisions) -> str:
    """Words how the significant differences of the two sides compare."""
    reference, other = _in_a_sentence(sides)
    if not decisions.by_reference and not decisions.by_other:
        return "Neither finds a significant difference between any two systems."
    faults = []
    if decisions.opposite:
        winner, loser = decisions.opposite[0]
        such_as = ", such as" if decisions.both_opposite > 1 else ":"
        faults.append(f"reverses {decisions.both_opposite:,}{such_as} {winner} over {loser}")
    if decisions.missed:
        faults.append(f"misses {decisions.reference_only:,}")
    if decisions.unconfirmed:
        faults.append(f"adds {decisions.other_only:,} that {reference} does not confirm")
    found = f"Between the systems, {reference} finds {counted(decisions.by_reference, 'significant difference')}"
    return f"{found}; {other} {', and '.join(faults) if faults else 'finds the same, and no more'}."


def _notes_on_labels(labels: SharedLabels) -> list[str]:
    reference, other = labels.sides
    notes = []
    lone = [
        f"{judged - labels.pairs:,} in {side}"
        for side, judged in zip(labels.sides, labels.judged)
        if judged > labels.pairs
    ]
    if lone:
        notes.append(f"The agreement on grades leaves out the judgments that only one side has: {' and '.join(lone)}.")
    reference_top, other_top = map(max, zip(*labels.confusion))
    if reference_top != other_top:
        notes.append(
            f"Shared grades go up to {reference_top:g} in {reference} and to {other_top:g} in {other}. "
            "If those are different scales, only binary kappa is meaningful."
        )
    return notes
