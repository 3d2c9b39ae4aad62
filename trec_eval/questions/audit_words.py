# SPDX-License-Identifier: MIT
"""The tables and the closing sentence of an audit."""

from __future__ import annotations

from ..errors import counted
from ..render.document import Cell, Document, Table, difference, number, pvalue
from ..render.report import Report, Style
from .simulate_words import SimulationReport, rates_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..render.plots import Plot
    from .audit_rule import Findings

_MOST_LISTED = 10
_QUANTILES = {"median": 0.5, "90th percentile": 0.9, "largest": 1.0}


class AuditReport(Report):
    audit: Findings

    @property
    def _simulation(self) -> SimulationReport:
        return SimulationReport(simulation=self.audit.simulation)

    def document(self, style: Style) -> Document:
        audit = self.audit
        tables = [_shapes(audit), _rates(audit), _disagreements(audit)]
        return Document(title=f"Audit of tests on {audit.subject.measure}", tables=tables, verdict=_verdict(audit))

    def rows(self) -> list[dict[str, Any]]:
        return self._simulation.rows()

    def method(self) -> str:
        audit = self.audit
        return (
            f"{self._simulation.method()}, drawn from the differences in {audit.subject.described} of "
            f"{audit.simulated_pairs:,} of {counted(audit.total_pairs, 'pair')} of systems after exponential tilting"
        )

    def notes(self) -> Sequence[str]:
        audit = self.audit
        rough = (
            f"These rates are rough: the systems are so far apart that reweighting left {audit.effective_topics:.1f} "
            f"effective topics of {audit.topics:,}."
        )
        return audit.subject.notes if audit.faithful else (*audit.subject.notes, rough)

    def settings(self) -> dict[str, Any]:
        audit = self.audit
        counts = {"topics": audit.topics, "total_pairs": audit.total_pairs, "simulated_pairs": audit.simulated_pairs}
        return {**audit.subject.settings(), **counts, **self._simulation.settings()}

    def extras(self) -> dict[str, Any]:
        return {
            "verdict": " ".join(_verdict(self.audit)),
            "examined_pairs": len(self.audit.pairs),
            "effective_topics": self.audit.effective_topics,
            **_shape(self.audit),
            "disagreements": [pair.as_dict() for pair in self.audit.disagreements],
        }

    def plots(self) -> list[Plot]:
        return self._simulation.plots()


def _shape(audit: Findings) -> dict[str, dict[str, float | None]]:
    """Quantiles over pairs. Which system comes first sets the sign of skewness, so that is dropped."""
    series = {
        "absolute_skewness": sorted(abs(pair.skewness) for pair in audit.pairs if pair.skewness is not None),
        "excess_kurtosis": sorted(pair.kurtosis for pair in audit.pairs if pair.kurtosis is not None),
    }
    return {
        name: {
            label: values[round(share * (len(values) - 1))] if values else None for label, share in _QUANTILES.items()
        }
        for name, values in series.items()
    }


def _verdict(audit: Findings) -> list[str]:
    alpha, largest = audit.simulation.alpha, audit.simulation.rates[-1].n
    rate = {(each.test, each.n): each.rate for each in audit.simulation.rates}
    return [
        "On data shaped like yours with no true difference, Wilcoxon finds one in "
        f"{rate['wilcoxon', audit.topics]:.1%} of experiments with {audit.topics:,} topics and "
        f"{rate['wilcoxon', largest]:.1%} with {largest:,}; the t-test in {rate['paired_t', audit.topics]:.1%} and "
        f"{rate['paired_t', largest]:.1%}, where {alpha:.1%} is promised.",
        # The same advice whatever the sample: choosing a test by the data would itself distort the rate.
        "Use the paired t-test to compare means, whatever the skewness of this sample.",
    ]


def _shapes(audit: Findings) -> Table:
    sampled = "a random sample of " if len(audit.pairs) < audit.total_pairs else ""
    return Table(
        title="Shape of the differences",
        header=["over pairs", *_QUANTILES],
        rows=[[name.replace("_", " "), *map(number, values.values())] for name, values in _shape(audit).items()],
        caption=f"{audit.subject.described}, {audit.topics:,} topics, {sampled}{counted(len(audit.pairs), 'pair')} "
        "of systems. Sample skewness is noisy and understates strong skew.",
    )


def _rates(audit: Findings) -> Table:
    origin, table = "the pair with the closest means", rates_table(audit.simulation)
    if audit.faithful:
        origin = f"a sample of {audit.simulated_pairs:,} of {counted(audit.total_pairs, 'pair')}"
        origin += ", among those with close means"
    caption = f"Drawn from {origin}, reweighted to mean zero. {table.caption}"
    return table.replace(header=table.header[1:], rows=[row[1:] for row in table.rows], caption=caption)


def _disagreements(audit: Findings) -> Table:
    pairs = sorted(audit.disagreements, key=lambda pair: -abs(pair.p_t - pair.p_wilcoxon))
    rows: list[list[Cell | str]] = [
        [pair.a, pair.b, difference(pair.diff), number(pair.skewness), pvalue(pair.p_t), pvalue(pair.p_wilcoxon)]
        for pair in pairs[:_MOST_LISTED]
    ]
    only_wilcoxon = sum(pair.p_wilcoxon < pair.p_t for pair in pairs)
    caption = (
        f"They disagree on {len(pairs):,} of {counted(len(audit.pairs), 'pair')}, before correction: only Wilcoxon "
        f"rejects on {only_wilcoxon:,}, and only t on {len(pairs) - only_wilcoxon:,}."
    )
    if len(pairs) > _MOST_LISTED:
        caption += " The widest gaps are shown; JSON lists all."
    header = ["a", "b", "a - b", "skewness", "p (t)", "p (Wilcoxon)"]
    rows = rows or [["none", *[""] * 5]]
    return Table(title="Where Wilcoxon and t disagree", header=header, rows=rows, caption=caption)
