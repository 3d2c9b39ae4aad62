# SPDX-License-Identifier: MIT
"""How far two sets of judgments agree, in tables and words."""

from __future__ import annotations

from ..errors import counted
from ..render.document import Cell, Document, Table, count, decimal, number, score
from ..render.report import Report
from .wording import procedure_phrase, procedure_settings, sentence, some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..analyses.agreement import Labels, Systems
    from ..render.plots import Plot
    from ..render.report import Style

_MOST_GRADES = 12
_FEW_SYSTEMS = 10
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
            verdict.append(_on_order(labels.names, systems))
        if systems and _pairs(systems):
            tables.append(_decisions(labels.names, systems))
            verdict.append(_on_decisions(labels.names, systems))
        return Document(title=f"Agreement of {labels.names[1]} with {labels.names[0]}", tables=tables, verdict=verdict)

    def rows(self) -> list[dict[str, Any]]:
        """One, so that the rows of several judges stack into a table."""
        labels, systems = self.labels, self.systems
        low, high = labels.estimate.interval(0.95) if labels.estimate else (None, None)
        row: dict[str, Any] = {"reference": labels.names[0], "other": labels.names[1]}
        row |= {name: getattr(labels, name) for name in ("topics", "pairs", "raw_agreement", "kappa")}
        row |= {
            "kappa_low": low,
            "kappa_high": high,
            "binary_kappa": labels.binary_kappa,
            "ordinal_alpha": labels.alpha,
        }
        row |= {
            "pairs_only_reference": labels.judged[0] - labels.pairs,
            "pairs_only_other": labels.judged[1] - labels.pairs,
        }
        if systems:
            row |= {
                "measure": systems.measure.label,
                "systems": len(systems.means),
                "tau": systems.tau,
                "tau_ap": systems.tau_ap,
            }
            row |= {name: getattr(systems.decisions, name) for name in (*_DECISIONS, "precision", "recall")}
        return [row]

    def method(self) -> str:
        labels, systems = self.labels, self.systems
        text = (
            f"We compared {labels.names[1]} with {labels.names[0]} on the {counted(labels.pairs, 'pair')} that both "
            "judge, by Cohen's kappa (with a jackknife over topics) and Krippendorff's ordinal alpha"
        )
        if systems:
            text += (
                f", and on the {systems.measure.label} of {counted(len(systems.means), 'system')}, by Kendall's tau-b, "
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
        if systems and systems.tau is not None and len(systems.means) < _FEW_SYSTEMS:
            notes.append(f"With fewer than {_FEW_SYSTEMS} systems, one swap moves tau and tau_AP a long way.")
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
        label, (reference, other) = self.systems.measure.label, self.labels.names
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


def _interval(labels: Labels) -> str:
    return "[{}, {}]".format(*map(decimal, labels.estimate.interval(0.95))) if labels.estimate else "undefined"


def _statistics(labels: Labels, systems: Systems | None) -> Table:
    values = {
        "equal grades": number(labels.raw_agreement),
        "kappa": _statistic(labels.kappa),
        "95% CI of kappa": Cell(text=_interval(labels)),
        f"binary kappa (grade {labels.level:g} or more)": _statistic(labels.binary_kappa),
        "ordinal alpha": _statistic(labels.alpha),
    }
    caption = f"On the {counted(labels.pairs, 'pair')} that both judge, in {counted(labels.topics, 'topic')}. "
    caption += "For kappa and alpha, 1 is full agreement and 0 is that of chance."
    if None in (labels.kappa, labels.binary_kappa):
        caption += " They are undefined where both sides give one label throughout."
    elif labels.estimate is None:
        caption += " The interval needs a kappa with any one topic left out."
    if systems:
        values |= {"tau": _statistic(systems.tau), "tau_AP": _statistic(systems.tau_ap)}
        caption += (
            f" The taus compare the orders of {counted(len(systems.means), 'system')} by {systems.measure.label}; "
        )
        caption += "tau_AP weighs the top more."
    return Table(title="Agreement", header=["statistic", "value"], rows=list(values.items()), caption=caption)


def _confusion(labels: Labels) -> Table:
    confusion, grades = labels.confusion, labels.grades
    rows: list[list[Cell | str]] = []
    for a in grades:
        counts = [confusion.get((a, b), 0) for b in grades]
        rows.append([f"{a:g}", *(count(n).replace(bold=a == b) for b, n in zip(grades, counts)), count(sum(counts))])
    totals = [sum(confusion.get((a, b), 0) for a in grades) for b in grades]
    return Table(
        title="Pairs by grade",
        groups=["", *[labels.names[1]] * len(grades), ""],
        header=[labels.names[0], *(f"{grade:g}" for grade in grades), "all"],
        rows=[*rows, ["all", *map(count, totals), count(labels.pairs)]],
        emphasis="Bold: equal grades.",
        turnable=False,
    )


def _decisions(names: tuple[str, str], systems: Systems) -> Table:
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


def _means(names: tuple[str, str], systems: Systems) -> Table:
    label = systems.measure.label + " (lower is better)" * (systems.sign < 0)
    return Table(
        title="Systems",
        groups=["", label, label, "rank", "rank"],
        header=["system", *names, *names],
        rows=[[name, *map(score, means), *map(count, systems.ranks[name])] for name, means in systems.means.items()],
    )


def _on_labels(labels: Labels) -> str:
    other = labels.names[1]
    if labels.raw_agreement == 1:
        return "The two give the same grade to every pair that both judge."
    higher = sum(pairs for (a, b), pairs in labels.confusion.items() if b > a)
    lower = sum(pairs for (a, b), pairs in labels.confusion.items() if b < a)
    equal = labels.pairs - higher - lower
    return (
        f"The two give the same grade to {equal:,} of {counted(labels.pairs, 'pair')}; {other} is higher on "
        f"{higher:,} and lower on {lower:,}. Kappa is {_statistic(labels.kappa).text}"
        + (f", 95% CI {_interval(labels)}." if labels.estimate else ".")
    )


def _on_order(names: tuple[str, str], systems: Systems) -> str:
    if systems.tau is None:
        return "Tau is undefined: it needs systems with different means on each side."
    first, second = (some((name for name, ranks in systems.ranks.items() if ranks[side] == 1), 3) for side in (0, 1))
    leader = (
        f"Both put {first} first"
        if first == second
        else f"The best is {first} by {names[0]}, but {second} by {names[1]}"
    )
    return f"{leader}; tau over the {len(systems.means):,} systems is {decimal(systems.tau)}."


def _on_decisions(names: tuple[str, str], systems: Systems) -> str:
    decisions = systems.decisions
    if decisions.neither == _pairs(systems):
        return "Neither finds a significant difference between any systems."
    found = decisions.both_same + decisions.both_opposite + decisions.other_only
    text = f"{names[1]} finds {counted(found, 'significant difference')}"
    text += f", of which {names[0]} confirms {decisions.both_same:,}" * bool(found)
    text += f"; it misses {decisions.reference_only:,} that {names[0]} finds." if decisions.reference_only else "."
    if decisions.opposite:
        text += f" It reverses {some(f'{a} over {b}' for a, b in decisions.opposite)}."
    return text
