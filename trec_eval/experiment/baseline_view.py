# SPDX-License-Identifier: MIT
"""The paper table, the table of tests, and the verdict of a comparison against a baseline."""

from __future__ import annotations

from math import isclose

from ..render.document import (
    HIGHER,
    LOWER,
    MARKERS,
    Cell,
    Document,
    Table,
    difference,
    interval,
    number,
    percent,
    pvalue,
)
from .comparison_view import sentence, some, tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .baseline import MultiComparisonTable

_LEGENDS = {
    "two-sided": f"{HIGHER} / {LOWER}: significantly higher / lower",
    "greater": f"{HIGHER}: significantly higher",
    "less": f"{LOWER}: significantly lower",
}
_NOT_SIGNIFICANT = {
    "two-sided": "Not significant, which does not show equality",
    "greater": "Not significantly higher (lower was not tested)",
    "less": "Not significantly lower (higher was not tested)",
}


def document(table: MultiComparisonTable) -> Document:
    return Document(
        title=f"Comparison with {table.baseline}", tables=[_scores(table), _tests(table)], verdict=_verdict(table)
    )


def _scores(table: MultiComparisonTable) -> Table:
    columns = []
    for measure in table._measures:
        entries = [entry for entry in table._entries if entry.comparison.measure == measure.label]
        marks = [(entries[0].comparison.mean_b, 0), *((entry.comparison.mean_a, entry.direction) for entry in entries)]
        best = (min if measure.definition.lower_is_better else max)(score for score, _ in marks)
        columns.append(
            [number(score, bold=isclose(score, best, rel_tol=1e-12), marker=MARKERS[way]) for score, way in marks]
        )
    legend = _LEGENDS[table._procedure.test.alternative]
    return Table(
        title="Mean scores",
        header=["system", *table.measures],
        rows=[[name, *cells] for name, *cells in zip((table.baseline, *table.candidates), *columns)],
        caption=f"{legend} than {table.baseline}. {sentence(*table._conditions())}",
    )


def _tests(table: MultiComparisonTable) -> Table:
    with_t = table._procedure.test.name != "permutation"
    rows: list[list[Cell | str]] = []
    for entry in table._entries:
        each = entry.comparison
        rows.append(
            [
                each.name_a,
                each.measure or "",
                difference(each.mean_diff, MARKERS[entry.direction]),
                interval(*each.confidence_interval(table._level)),
                *[number(each.statistic)] * with_t,
                pvalue(each.pvalue),
                pvalue(entry.adjusted),
                tally(each),
            ]
        )
    return Table(
        title="Tests",
        header=[
            "candidate",
            "measure",
            "diff",
            f"{percent(table._level)} CI",
            *["t"] * with_t,
            "p_raw",
            "p_adj",
            "W/T/L",
        ],
        rows=rows,
        caption=f"Markers follow p_adj; the {table._procedure.test.interval_name} intervals are not "
        "corrected. W/T/L: topics won, tied and lost.",
    )


def _verdict(table: MultiComparisonTable) -> list[str]:
    sentences = []
    for direction, opening in (
        (1, f"Significantly higher than {table.baseline}"),
        (-1, f"Significantly lower than {table.baseline}"),
        (0, _NOT_SIGNIFICANT[table._procedure.test.alternative]),
    ):
        measures: dict[str, list[str]] = {}
        for entry in table._entries:
            if entry.direction == direction:
                measures.setdefault(entry.comparison.name_a, []).append(entry.comparison.measure or "")
        if measures:
            sentences.append(f"{opening}: {some([f'{name} ({some(each, 4)})' for name, each in measures.items()])}.")
    return sentences
