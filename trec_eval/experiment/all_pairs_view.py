# SPDX-License-Identifier: MIT
"""All pairs as a matrix where that fits on a page, and as a ranking where it does not."""

from __future__ import annotations

from itertools import groupby

from ..render.document import (
    HIGHER,
    LOWER,
    MARKERS,
    Cell,
    Document,
    Table,
    count,
    difference,
    interval,
    number,
    percent,
    pvalue,
)
from .comparison_view import sentence, some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..render.plots import Plot
    from .all_pairs import AllPairsMatrix

_MOST_IN_A_MATRIX = 8
_MOST_RANGES = 6


def document(matrix: AllPairsMatrix) -> Document:
    names = [matrix.systems[at] for at in matrix._order]
    tables = [_square(matrix, names), _pairs(matrix)] if len(names) <= _MOST_IN_A_MATRIX else [_ranking(matrix, names)]
    significant = sum(len(row) - row.count(0) for row in matrix._directions) // 2
    rivals = [name for name, direction in zip(names[1:], matrix._directions[0][1:]) if not direction]
    standing = f"is not significantly ahead of {some(rivals, 5)}" if rivals else "is significantly ahead of all others"
    verdict = [
        f"{significant:,} of {matrix.family_size:,} pairs differ significantly on {matrix.measure}.",
        f"{names[0]} ranks first and {standing}.",
    ]
    return Document(title=f"All pairs of {len(names):,} systems", tables=tables, verdict=verdict)


def _square(matrix: AllPairsMatrix, names: list[str]) -> Table:
    rows: list[list[Cell | str]] = []
    for rank, (name, directions) in enumerate(zip(names, matrix._directions)):
        cells = (
            "" if other == name else difference(matrix.mean_diffs[name][other], MARKERS[way])
            for other, way in zip(names, directions)
        )
        rows.append([name, number(matrix.means[name], bold=not rank), *cells])
    caption = f"{HIGHER} / {LOWER}: the row is significantly higher / lower. {sentence(*matrix._conditions())}"
    return Table(title="Row minus column", header=["system", matrix.measure, *names], rows=rows, caption=caption)


def _pairs(matrix: AllPairsMatrix) -> Table:
    level = 1 - matrix._procedure.alpha
    rows: list[list[Cell | str]] = [
        [
            row["system_a"],
            row["system_b"],
            difference(row["diff"], row["marker"]),
            interval(*matrix.confidence_interval(row["system_a"], row["system_b"], level)),
            pvalue(row["p_raw"]),
            pvalue(row["p_adj"]),
        ]
        for row in matrix._rows()
    ]
    scope = f"{matrix._procedure.test.interval_name} intervals are not corrected"
    if matrix._procedure.correction == "tukey":
        scope = "intervals hold for all pairs at once"
    header = ["a", "b", "a - b", f"{percent(level)} CI", "p_raw", "p_adj"]
    return Table(title="Tests", header=header, rows=rows, caption=f"Markers follow p_adj; the {scope}.")


def _ranking(matrix: AllPairsMatrix, names: list[str]) -> Table:
    rows: list[list[Cell | str]] = [
        [
            f"{rank}",
            name,
            number(matrix.means[name], bold=rank == 1),
            count(ways.count(1)),
            count(ways.count(-1)),
            _ranges(ways),
        ]
        for rank, (name, ways) in enumerate(zip(names, matrix._directions), 1)
    ]
    return Table(
        title="Ranking",
        header=["rank", "system", matrix.measure, HIGHER, LOWER, "not separated from ranks"],
        rows=rows,
        caption=f"{HIGHER} / {LOWER}: the number of systems that this one is significantly higher / lower than. "
        f"{sentence(*matrix._conditions())} CSV and JSON list every pair.",
    )


def _ranges(directions: list[int]) -> str:
    """The ranks without a significant difference, the system's own included."""
    spans, start = [], 1
    for separated, run in groupby(directions, bool):
        end = start + len(list(run)) - 1
        if not separated:
            spans.append((start, end))
        start = end + 1
    if len(spans) > _MOST_RANGES:
        return f"{directions.count(0)} of ranks {spans[0][0]}-{spans[-1][1]}"
    return ", ".join(f"{first}" if first == last else f"{first}-{last}" for first, last in spans)


def heat_map(matrix: AllPairsMatrix) -> Plot:
    from ..render.plots import HeatMap

    return HeatMap(
        title=f"Significant differences in {matrix.measure}",
        caption="Systems go from best to worst, down and across. Where they are many, only some are labelled.",
        systems=[matrix.systems[at] for at in matrix._order],
        directions=matrix._directions,
    )
