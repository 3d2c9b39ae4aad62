# SPDX-License-Identifier: MIT
"""The models of a set of scores as one report, which says whether the systems differ."""

from __future__ import annotations

from ..errors import counted
from ..numerics.models.facets import ASSESSORS, CROSSED, NESTED
from ..numerics.models.reliability import FEWEST
from ..numerics.models.reml import MAX_SMALLER_SIDE
from ..numerics.models.two_way import FTest
from ..render.document import Cell, Document, Table, count, interval, number, p_clause, percent, pvalue, score
from ..render.report import Report, Style
from .reliability import ReliabilityReport

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from ..numerics.models.reml import MixedFit
    from ..numerics.models.two_way import Effect
    from .models_rule import Fits

_POPULATIONS = {CROSSED: "", ASSESSORS: " over topics and assessors like these", NESTED: " over collections like these"}


class _AnovaReport(Report):
    effects: Mapping[str, Effect]

    def document(self, style: Style) -> Document:
        rows: list[list[Cell | str]] = []
        for source, each in self.effects.items():
            tested: Sequence[Cell | str] = [""] * 5
            if each.pvalue is not None:
                shares = map(number, (each.omega_squared, each.partial_omega_squared))
                tested = [number(each.f), number(each.epsilon), pvalue(each.pvalue), *shares]
            rows.append([source, count(each.df), number(each.sum_of_squares), number(each.mean_square), *tested])
        table = Table(
            title="ANOVA",
            header=["source", "df", "SS", "MS", "F", "epsilon", "p", "omega^2", "partial omega^2"],
            rows=rows,
            caption="Score = system + topic. Epsilon is the share of the degrees of freedom that p uses, since "
            "variances differ (Huynh-Feldt). Omega^2 estimates each source's share of all variance.",
        )
        system, topic = (max(self.effects[source].omega_squared or 0.0, 0.0) for source in ("system", "topic"))
        verdict = f"Systems account for {system:.1%} of the variance and topics for {topic:.1%}."
        return Document(title="Analysis of variance", tables=[table], verdict=[verdict])

    def rows(self) -> list[dict[str, Any]]:
        return [{"source": source, **effect.as_dict()} for source, effect in self.effects.items()]

    def method(self) -> str:
        return (
            f"The scores of {self.effects['system'].df + 1:,} systems on {self.effects['topic'].df + 1:,} topics were "
            "analysed by two-way ANOVA (system + topic), with Huynh and Feldt's correction"
        )


class _MixedReport(Report):
    model: MixedFit
    level: float
    lower_is_better: bool

    def document(self, style: Style) -> Document:
        rows = []
        for row in sorted(self.rows(), key=lambda row: row["estimate"], reverse=not self.lower_is_better):
            ends = number(None) if row["ci_low"] is None else interval(row["ci_low"], row["ci_high"], "")
            df = count(round(row["df"]))
            rows.append([row["system"], count(row["topics"]), score(row["estimate"]), score(row["se"]), df, ends])
        variance = self.model.variance
        table = Table(
            title="Mixed model",
            header=["system", "topics", "mean", "se", "df", f"{percent(self.level)} CI"],
            rows=rows,
            caption=f"{'Lower is better. ' if self.lower_is_better else ''}Systems fixed, topics random, REML. "
            f"Variance: topic {variance['topic']:.4g}, residual {variance['residual']:.4g}. These intervals include "
            "topic variance, which differences between systems do not: overlap does not mean that two systems tie.",
        )
        return Document(title="Mixed model", tables=[table])

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for (system, mean), topics in zip(self.model.means.items(), self.model.topics_by_system):
            low, high = self.model.mean_interval(system, self.level) or (None, None)
            rows.append({"system": system, "topics": topics, **mean.as_dict(), "ci_low": low, "ci_high": high})
        return rows

    def method(self) -> str:
        return (
            f"A linear mixed model, with {len(self.model.systems):,} systems fixed and {self.model.topics:,} "
            "topics random, was fitted by REML and tested with sandwich errors by topic"
        )

    def settings(self) -> dict[str, Any]:
        return {f"{source}_variance": value for source, value in self.model.variance.items()}

    def extras(self) -> dict[str, Any]:
        return {"reml_criterion": self.model.criterion, "f_test": self.model.f_test.as_dict()}


class ModelsReport(Report):
    """With `only`, the rows and settings are that model's own; else they are labelled by model."""

    fits: Fits

    def _parts(self) -> dict[str, Report]:
        fits, level = self.fits, 1 - self.fits.alpha
        parts: dict[str, Report] = {}
        if fits.anova:
            parts["anova"] = _AnovaReport(effects=fits.anova)
        if fits.mixed:
            parts["mixed"] = _MixedReport(model=fits.mixed, level=level, lower_is_better=fits.subject.lower_is_better)
        if fits.generalizability:
            parts["generalizability"] = ReliabilityReport(study=fits.generalizability, level=level)
        return parts

    def _test(self) -> FTest:
        fits = self.fits
        if model := fits.generalizability or fits.mixed:
            return model.f_test
        system, _, residual = (fits.anova or {}).values()
        epsilon = system.epsilon or 1.0
        return FTest(f=system.f or 0.0, df1=epsilon * system.df, df2=epsilon * residual.df, pvalue=system.pvalue or 0.0)

    def _whether_they_differ(self) -> str:
        study = self.fits.generalizability
        if study and (facet := study.scarce_facet):
            advice = "use compare or pairs" if facet == "collection" else "average their scores and use pairs"
            return (
                f"There is no verdict on whether the systems differ{_POPULATIONS[study.design]}: that takes at least "
                f"{FEWEST[facet]} {facet}s. For a claim about just these {study.sizes[facet]}, {advice}."
            )
        test, alpha = self._test(), self.fits.alpha
        df1, df2 = (f"{df:.1f}".removesuffix(".0") for df in (test.df1, test.df2))
        return (
            f"The systems {'differ' if test.pvalue <= alpha else 'are not shown to differ'}"
            f"{_POPULATIONS[self.fits.design]}: F({df1}, {df2}) = {test.f:.2f}, {p_clause(test.pvalue)}, at "
            f"alpha = {alpha:g}."
        )

    def document(self, style: Style) -> Document:
        documents = [part.document(style) for part in self._parts().values()]
        first, *others = (table for each in documents for table in each.tables)
        subject = self.fits.subject
        return Document(
            title=f"{documents[0].title if self.fits.only else 'Models'} of {subject.measure}",
            tables=[first.replace(caption=f"Measure: {subject.described}. {first.caption}"), *others],
            verdict=[self._whether_they_differ(), *(line for each in documents for line in each.verdict)],
        )

    def rows(self) -> list[dict[str, Any]]:
        if self.fits.only:
            return self._parts()[self.fits.only].rows()
        rows = [{"model": name, **row} for name, part in self._parts().items() for row in part.rows()]
        blank = dict.fromkeys(key for row in rows for key in row)
        return [{**blank, **row} for row in rows]

    def method(self) -> str:
        texts = [part.method() for part in self._parts().values()]
        return f"For {self.fits.subject.described}, " + "; ".join(text[0].lower() + text[1:] for text in texts)

    def notes(self) -> Sequence[str]:
        fits = self.fits
        notes = [*fits.subject.notes, *(note for part in self._parts().values() for note in part.notes())]
        if fits.design == NESTED and fits.generalizability and not fits.generalizability.scarce_facet:
            notes.append("The collections are taken for a sample. For a claim about just these, use compare or pairs.")
            if fits.generalizability.sizes["system"] == 2:
                notes.append("With two systems, p is the larger of F's and Hall's, which allows for skew.")
        if fits.shared_ids:
            notes.append("A topic id that occurs in several collections is taken for a different topic in each.")
        if fits.design == CROSSED and fits.empty_cells:
            notes.append(
                f"The table has {counted(fits.empty_cells, 'empty cell')}, taken to be missing at random. A topic "
                "that a system failed should score zero instead."
            )
        if not fits.only and fits.design != CROSSED:
            notes.append(f"ANOVA and the mixed model are left out: they handle {CROSSED} only.")
        elif not fits.only and fits.empty_cells:
            notes.append(
                "ANOVA and generalizability, which says whether there are enough topics, are left out: they need a "
                "complete table."
            )
        elif not fits.only and not fits.mixed:
            notes.append(f"The mixed model is left out: its limit is {MAX_SMALLER_SIDE} systems or topics.")
        return notes

    def settings(self) -> dict[str, Any]:
        own = self._parts()[self.fits.only].settings() if self.fits.only else {}
        return {**own, **self.fits.subject.settings(), "alpha": self.fits.alpha}

    def extras(self) -> dict[str, Any]:
        parts = self._parts()
        verdict = {"verdict": " ".join(self.document(Style()).verdict)}
        if self.fits.only:
            return {**verdict, **parts[self.fits.only].extras()}
        return {**verdict, **{name: {**part.settings(), **part.extras()} for name, part in parts.items()}}
