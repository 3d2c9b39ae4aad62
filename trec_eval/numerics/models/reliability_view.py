# SPDX-License-Identifier: MIT
"""The tables of a generalizability study."""

from __future__ import annotations

from ...render.document import Cell, Document, Table, count, interval, number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .reliability import Generalizability


def _span(ends: tuple[int | None, int | None]) -> Cell:
    return Cell(text=f"[{count(ends[0]).text}, {count(ends[1]).text}]")


def document(study: Generalizability) -> Document:
    studies, needs = study._studies()
    components = Table(
        title="Variance components",
        header=["source", "df", "MS", "variance", "share"],
        rows=[
            [
                row["source"],
                count(row["df"]),
                number(row["mean_square"]),
                Cell(text=f"{row['raw_variance']:.6f}"),
                Cell(text=f"{row['share']:.1%}"),
            ]
            for row in study._rows()
        ],
        caption=f"Design: {study.design}. A negative estimate counts as 0 from here on.",
    )
    reliability = Table(
        title="Reliability",
        header=["topics", "E rho^2", "95% CI", "Phi", "95% CI"],
        rows=[
            [
                count(each.topics),
                number(each.relative),
                interval(*each.relative_interval, ""),
                number(each.absolute),
                interval(*each.absolute_interval, ""),
            ]
            for each in studies
        ],
        caption="E rho^2 is the reliability of the order of the systems, and Phi that of their scores; "
        f"{study._interval_method().rstrip('.')}.",
    )
    needed = Table(
        title="Topics needed",
        header=["target", "for E rho^2", "95% CI", "for Phi", "95% CI"],
        rows=[
            [
                Cell(text=f"{each.target:.2f}"),
                count(each.relative),
                _span(each.relative_interval),
                count(each.absolute),
                _span(each.absolute_interval),
            ]
            for each in needs
        ],
    )
    now = study.reliability()
    verdict = (
        f"With these {study.topics:,} topics, the order of the systems has reliability {now.relative:.2f} and "
        f"their scores {now.absolute:.2f}."
    )
    return Document(title="Generalizability", tables=[components, reliability, needed], verdict=[verdict])
