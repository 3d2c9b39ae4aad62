# SPDX-License-Identifier: MIT
"""How far two sets of judgments agree, in tables and words."""

from __future__ import annotations

from operator import eq, gt, lt

from ..errors import counted
from ..render.document import Cell, Document, Table, count, decimal, number, score
from ..render.report import Report
from .agree_rule import FEWEST_TOPICS
from .wording import procedure_phrase, procedure_settings, sentence, some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..render.plots import Plot
    from ..render.report import Style
    from .agree_rule import Decisions, Labels, Systems

_MOST_GRADES = 12
_DECISIONS = ("both_same", "both_opposite", "reference_only", "other_only", "neither")


class AgreementReport(Report):
    labels: Labels
    systems: Systems | None
    remarks: Sequence[str] = ()

    def document(self, style: Style) -> Document:
        labels, systems = self.labels, self.systems
        tables, verdict = [_statistics(labels, systems)], [_on_labels(labels)]
        if len(labels.grades) <= _MOST_GRADES:
            tables.append(_confusion(labels))
        if systems:
            tables.append(_means(labels.names, systems))
        if systems and _pairs(systems):
            tables.append(_decisions(labels.names, systems))
            verdict.append(_on_decisions(labels.names, systems.decisions))
        return Document(title=f"Agreement of {labels.names[1]} with {labels.names[0]}", tables=tables, verdict=verdict)

    def rows(self) -> list[dict[str, Any]]:
        """One, so that the rows of several judges stack into a table."""
        labels, systems = self.labels, self.systems
        low, high = labels.estimate.interval(0.95) if labels.estimate else (None, None)
        row: dict[str, Any] = dict(zip(("reference", "other"), labels.names))
        row |= {name: getattr(labels, name) for name in ("topics", "pairs", "kappa", "binary_kappa")}
        row |= {
            "kappa_low": low,
            "kappa_high": high,
            "ordinal_alpha": labels.alpha,
            "raw_agreement": _shares(labels)[1],
        }
        if systems:
            row |= {name: getattr(systems, name) for name in ("measure", "tau", "tau_ap")}
            row |= {name: getattr(systems.decisions, name) for name in (*_DECISIONS, "precision", "recall")}
        return [row]

    def method(self) -> str:
        labels, systems = self.labels, self.systems
        jackknife = " (with a jackknife over topics)" if labels.estimate else ""
        text = (
            f"We compared {labels.names[1]} with {labels.names[0]} on the {counted(labels.pairs, 'pair')} that both "
            f"judge, by Cohen's kappa{jackknife} and Krippendorff's ordinal alpha"
        )
        if systems:
            text += (
                f", and on the {systems.measure} of {counted(len(systems.means), 'system')}, by Kendall's tau-b, "
                f"symmetric tau_AP and their significant differences ({'; '.join(_test_phrases(systems))})"
            )
        return text

    def notes(self) -> Sequence[str]:
        systems = self.systems
        notes = [*self.remarks, *self.labels.notes, *(systems.notes if systems else ())]
        if len(self.labels.grades) > _MOST_GRADES:
            notes.append(
                f"There are {len(self.labels.grades):,} different grades, too many for a table. Kappa counts only "
                "equal ones as agreement, so go by alpha or binary kappa."
            )
        if systems and max(self.labels.judged) > self.labels.pairs:
            notes.append("Runs are scored on each side's own pairs, so their means reflect coverage as well as grades.")
        return notes

    def names(self) -> set[str]:
        return {*self.labels.names, *(self.systems.means if self.systems else ())}

    def settings(self) -> dict[str, Any]:
        tests = procedure_settings(self.systems.procedure, _pairs(self.systems)) if self.systems else {}
        return {"relevance_level": self.labels.level, **tests}

    def extras(self) -> dict[str, Any]:
        cells = [{"reference": a, "other": b, "pairs": pairs} for (a, b), pairs in self.labels.confusion.items()]
        if self.systems is None:
            return {"confusion": cells}
        means = [{"system": name, "reference": a, "other": b} for name, (a, b) in self.systems.means.items()]
        return {"confusion": cells, "means": means, "opposite": self.systems.decisions.opposite}

    def plots(self) -> list[Plot]:
        from ..render.plots import Scatter

        if self.systems is None:
            return []
        label, (reference, other) = self.systems.measure, self.labels.names
        scatter = Scatter(
            title=f"Mean {label} under each set of judgments",
            caption="A circle for each system. On the dashed line, both give it the same mean.",
            points=[(name, *means) for name, means in self.systems.means.items()],
            x_axis=f"{label} under {reference}",
            y_axis=f"{label} under {other}",
        )
        return [scatter]


def _pairs(systems: Systems) -> int:
    return len(systems.means) * (len(systems.means) - 1) // 2


def _test_phrases(systems: Systems) -> list[str]:
    return [procedure_phrase(systems.procedure, _pairs(systems)), counted(systems.topics, "topic"), *systems.conditions]


def _statistic(value: float | None) -> Cell:
    return Cell(text="undefined") if value is None else number(value)


def _shares(labels: Labels) -> list[float]:
    """Of the pairs where the other's grade is lower, equal and higher."""
    cells = labels.confusion.items()
    return [sum(n for (a, b), n in cells if holds(b, a)) / labels.pairs for holds in (lt, eq, gt)]


def _statistics(labels: Labels, systems: Systems | None) -> Table:
    ends = labels.estimate and "[{}, {}]".format(*map(decimal, labels.estimate.interval(0.95)))
    no_interval = f"needs {FEWEST_TOPICS} topics" if labels.topics < FEWEST_TOPICS else "undefined"
    values = {
        "kappa": _statistic(labels.kappa),
        "95% CI of kappa": Cell(text=ends or no_interval),
        f"binary kappa (grade {labels.level:g} or more)": _statistic(labels.binary_kappa),
        "ordinal alpha": _statistic(labels.alpha),
    }
    if systems:
        values |= {f"tau by {systems.measure}": _statistic(systems.tau), "tau_AP": _statistic(systems.tau_ap)}
    caption = "1 is full agreement, and 0 is that of chance."
    return Table(title="Agreement", header=["statistic", "value"], rows=list(values.items()), caption=caption)


def _confusion(labels: Labels) -> Table:
    confusion, grades = labels.confusion, labels.grades
    return Table(
        title="Pairs by grade",
        groups=["", *[labels.names[1]] * len(grades)],
        header=[labels.names[0], *(f"{grade:g}" for grade in grades)],
        rows=[[f"{a:g}", *(count(confusion.get((a, b), 0)).replace(bold=a == b) for b in grades)] for a in grades],
        emphasis="Bold: equal grades.",
        turnable=False,
    )


def _decisions(names: Sequence[str], systems: Systems) -> Table:
    decisions = systems.decisions
    kinds = ["both, the same way", "both, opposite ways", f"{names[0]} only", f"{names[1]} only", "neither"]
    precision, recall = (_statistic(each).text for each in (decisions.precision, decisions.recall))
    return Table(
        title="Significant differences",
        header=["significant under", "pairs of systems"],
        rows=[[kind, count(getattr(decisions, name))] for kind, name in zip(kinds, _DECISIONS)],
        caption=f"The precision of {names[1]} is {precision}, and its recall {recall}. "
        + sentence(*_test_phrases(systems)),
    )


def _means(names: Sequence[str], systems: Systems) -> Table:
    return Table(
        title="Systems",
        groups=["", systems.measure, systems.measure, "rank", "rank"],
        header=["system", *names, *names],
        rows=[[name, *map(score, means), *map(count, systems.ranks[name])] for name, means in systems.means.items()],
    )


def _on_labels(labels: Labels) -> str:
    lower, equal, higher = _shares(labels)
    return (
        f"Of the {counted(labels.pairs, 'pair')} that both judge, in {counted(labels.topics, 'topic')}, "
        f"{labels.names[1]} grades {equal:.1%} the same, {higher:.1%} higher and {lower:.1%} lower."
    )


def _on_decisions(names: Sequence[str], decisions: Decisions) -> str:
    found = decisions.both_same + decisions.both_opposite + decisions.other_only
    text = f"{names[1]} finds {counted(found, 'significant difference')} between systems; {names[0]} confirms "
    text += f"{decisions.both_same:,}, and finds {decisions.reference_only:,} more."
    if decisions.opposite:
        text += f" {names[1]} reverses {some(f'{a} over {b}' for a, b in decisions.opposite)}."
    return text
