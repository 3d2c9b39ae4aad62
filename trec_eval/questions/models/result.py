# SPDX-License-Identifier: MIT
"""Fits the models, and holds the result of each and of all together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product, repeat

from ..._checks import one_of, probability
from ..._lazy import Any
from ...engine.factors import factors_of
from ...engine.pairing import line_up
from ...engine.panel import ASSESSORS, COLLECTIONS, Panel
from ...errors import InputError, UnknownName, listed, quoted
from ...numerics.models.reliability import Components, Reliability, TopicsNeeded, components
from ...numerics.models.reml import MAX_SMALLER_SIDE, Contrast, MixedFit
from ...numerics.models.two_way import CROSSED, Design, Effect, FTest, effects
from ...render.document import Document, Style, sentences
from ...render.plots import Plot
from ..result import Result
from ..wording import Subject, some
from . import words
from .factors import FactorFindings, refuse_unhandled, weigh_factors


class _Model(Result):
    """Frames what a model has to say with the measure, the notes, and whether the systems differ."""

    _subject: Subject
    _alpha: float

    def _finding(self) -> words.Finding:
        """Words the answer and the next step."""
        raise NotImplementedError

    def _section(self) -> Document:
        """Makes the model's own title, tables and verdict."""
        raise NotImplementedError

    def _how_fitted(self) -> str:
        """Words the model's clause of the methods sentence."""
        raise NotImplementedError

    def _own_settings(self) -> dict[str, Any]:
        return {}

    def _own_extras(self) -> dict[str, Any]:
        return {}

    def _document(self, style: Style) -> Document:
        section = self._section()
        first, *others = section.tables
        footnote = sentences(f"The measure is {self._subject.described}.", self._finding().test, first.footnote)
        return section.replace(
            title=f"{section.title} of {self._subject.in_title}",
            tables=[first.replace(footnote=footnote), *others],
            verdict=self._verdict(section),
        )

    def _verdict(self, section: Document) -> list[str]:
        finding = self._finding()
        return [finding.answer, *section.verdict, finding.next_step]

    def _method(self) -> str:
        return f"For {self._subject.described}, {self._how_fitted()}"

    def _notes(self) -> Sequence[str]:
        return self._subject.notes

    def _settings(self) -> dict[str, Any]:
        return {**self._own_settings(), **self._subject.settings(), "alpha": self._alpha}

    def _extras(self) -> dict[str, Any]:
        return {"verdict": " ".join(self._verdict(self._section())), **self._own_extras()}


class Anova(_Model, Mapping[str, Effect]):
    """What `anova` returns: a mapping from "system", "topic" and "residual" to their row of the table.

    A row has `df`, `sum_of_squares` and `mean_square`. All but the residual also have `f`, `pvalue`,
    `omega_squared`, `partial_omega_squared` and `epsilon`. The p-value allows for systems that differ in variance:
    both degrees of freedom are multiplied by `epsilon` (Huynh and Feldt).

    Scores with factors have a row for each factor instead, and for each pair of them as "a:b". Such a row has no
    omegas, but `adjusted_pvalue` (Holm's), `significant`, `size` in the measure's units, and its `share` of the
    variance of the settings' means.
    """

    _effects: Mapping[str, Effect]
    _means: Mapping[str, float] = {}

    def __getitem__(self, source: str) -> Effect:
        if source not in self._effects:
            raise UnknownName(f"no effect {quoted(source)}; available: {listed(self)}")
        return self._effects[source]

    def __iter__(self) -> Iterator[str]:
        return iter(self._effects)

    def __len__(self) -> int:
        return len(self._effects)

    def _finding(self) -> words.Finding:
        system, residual = self["system"], self["residual"]
        epsilon = system.epsilon or 1.0
        test = FTest(f=system.f or 0.0, df1=epsilon * system.df, df2=epsilon * residual.df, pvalue=system.pvalue or 0.0)
        return words.whether_they_differ(test, CROSSED, self._means, self._subject, self._alpha)

    def _section(self) -> Document:
        return words.anova_document(self)

    def _rows(self) -> list[dict[str, Any]]:
        return [{"source": source, **effect.as_dict()} for source, effect in self.items()]

    def _how_fitted(self) -> str:
        return words.anova_method(self)


class _AnovaOfFactors(Anova):
    """Has the effects of factors where a plain analysis has those of systems and topics."""

    _findings: FactorFindings

    def _finding(self) -> words.Finding:
        return words.Finding(answer=self._findings.answer(), next_step=self._findings.next_step())

    def _section(self) -> Document:
        findings = self._findings
        tables = [findings.table(), *findings.level_tables(), findings.tests_table()]
        return Document(title="Factors", tables=tables)

    def _plots(self) -> list[Plot]:
        return self._findings.plots()

    def _rows(self) -> list[dict[str, Any]]:
        return self._findings.rows()

    def _how_fitted(self) -> str:
        return self._findings.method()

    def _own_extras(self) -> dict[str, Any]:
        return {"means": self._findings.means}


class MixedModel(_Model):
    """What `mixed_model` returns.

    `systems` has their names, and `variance` the components "topic" and "residual". `criterion` is -2 times
    the restricted log-likelihood.
    """

    systems: tuple[str, ...]
    variance: Mapping[str, float]
    criterion: float
    _fit: MixedFit

    def contrast(self, a: str, b: str) -> Contrast:
        """The difference a - b, with `estimate`, `se`, `df`, `statistic`, `pvalue` and `confidence_interval()`.

        The p-value is not corrected for other contrasts. Raises InputError for an unknown name, or one given twice.
        """
        return self._fit.contrast(a, b)

    def mean(self, system: str) -> Contrast:
        """A system's mean over all topics, those that it lacks included. It has the members of a `contrast`.

        Its `confidence_interval()` is Student's, which misses too often on skewed scores. Report `mean_interval`.
        """
        return self._fit.mean(system)

    def mean_interval(self, system: str, level: float = 0.95) -> tuple[float, float] | None:
        """The interval that the report prints for a system's mean, which allows for skew.

        It is Clopper and Pearson's for scores of 0 or 1, and otherwise Hall's. It is None for other scores that do not
        vary, and for an estimated mean that lies outside the range of the scores.
        """
        return self._fit.mean_interval(system, level)

    @property
    def f_test(self) -> FTest:
        """Do the systems differ at all? It has `f`, `df1`, `df2` and `pvalue`."""
        return self._fit.f_test

    def _finding(self) -> words.Finding:
        means = {system: mean.estimate for system, mean in self._fit.means.items()}
        return words.whether_they_differ(self.f_test, CROSSED, means, self._subject, self._alpha)

    def _plots(self) -> list[Plot]:
        return [words.mixed_plot(self._fit, 1 - self._alpha, self._subject)]

    def _section(self) -> Document:
        return words.mixed_document(self._fit, 1 - self._alpha, self._subject)

    def _rows(self) -> list[dict[str, Any]]:
        return words.mixed_rows(self._fit, 1 - self._alpha)

    def _how_fitted(self) -> str:
        return words.mixed_method(self._fit)

    def _own_settings(self) -> dict[str, Any]:
        return {f"{source}_variance": value for source, value in self.variance.items()}

    def _own_extras(self) -> dict[str, Any]:
        return {"reml_criterion": self.criterion, "f_test": self.f_test.as_dict()}


class Generalizability(_Model):
    """What `generalizability` returns.

    `variance` maps each source, such as "system" or "system:assessor", to its component, with negative estimates
    set to 0. `raw_variance` has them as estimated, from the `mean_squares`. `design` is the design's name, and
    `sizes` counts each facet; nested topics are counted by collection, as a harmonic mean. `topics` counts all.
    `f_test` asks whether the systems differ, with every other facet random. It errs too often with fewer than ten
    collections or five assessors, so the report then gives no verdict.
    """

    design: str
    sizes: Mapping[str, float]
    topics: int
    mean_squares: Mapping[str, float]
    raw_variance: Mapping[str, float]
    variance: Mapping[str, float]
    f_test: FTest
    _study: Components
    _means: Mapping[str, float]

    def reliability(
        self,
        topics: int | None = None,
        *,
        assessors: int | None = None,
        collections: int | None = None,
        level: float = 0.95,
    ) -> Reliability:
        """How reliable would a study of this size be? By default, the observed one.

        `topics` counts those of all collections, spread evenly. The result has `relative` (E rho^2, for the order
        of the systems) and `absolute` (Phi, for their scores), with `relative_interval` and `absolute_interval`
        at `level`. Raises InputError for `assessors` or `collections` if the design has none.

        The intervals are None with two systems or topics, with assessors, with fewer than ten collections, and for
        collections of another size than the observed ones.
        """
        return self._study.reliability(level, topics, assessors, collections)

    def topics_needed(
        self, target: float = 0.95, *, assessors: int | None = None, collections: int | None = None, level: float = 0.95
    ) -> TopicsNeeded:
        """The fewest topics at which each coefficient reaches `target`, or None if no number does.

        The other arguments and the result's members are those of `reliability`. With assessors or collections,
        the intervals are None.
        """
        return self._study.topics_needed(level, target, assessors, collections)

    def _finding(self) -> words.Finding:
        if facet := self._study.scarce_facet:
            return words.no_verdict(self._study, facet)
        return words.whether_they_differ(self.f_test, self.design, self._means, self._subject, self._alpha)

    def _section(self) -> Document:
        return words.reliability_document(self._study, 1 - self._alpha)

    def _rows(self) -> list[dict[str, Any]]:
        return words.component_rows(self._study)

    def _how_fitted(self) -> str:
        return words.reliability_method(self._study, 1 - self._alpha)

    def _own_settings(self) -> dict[str, Any]:
        return {"design": self.design}

    def _own_extras(self) -> dict[str, Any]:
        studies, needs = words.predictions(self._study, 1 - self._alpha)
        return {
            "f_test": self.f_test.as_dict(),
            "reliability": [each.as_dict() for each in studies],
            "topics_needed": [each.as_dict() for each in needs],
        }


class Models(_Model):
    """What `models` returns. Its `anova`, `mixed` and `generalizability` are those results, or None if left out."""

    anova: Anova | None
    mixed: MixedModel | None
    generalizability: Generalizability | None
    _only: str | None  # With one model picked, the report is that model's own. Otherwise all is labelled by model.

    @property
    def _fitted(self) -> dict[str, _Model]:
        return {name: model for name in MODELS if (model := getattr(self, name)) is not None}

    def _finding(self) -> words.Finding:
        *_, most_general = self._fitted.values()
        return most_general._finding()

    def _section(self) -> Document:
        sections = [model._section() for model in self._fitted.values()]
        return Document(
            title=sections[0].title if self._only else "Models",
            tables=[table for section in sections for table in section.tables],
            verdict=sections[-1].verdict,
        )

    def _plots(self) -> list[Plot]:
        return [plot for model in self._fitted.values() for plot in model._plots()]

    def _rows(self) -> list[dict[str, Any]]:
        if self._only:
            return self._fitted[self._only]._rows()
        rows = [{"model": name, **row} for name, model in self._fitted.items() for row in model._rows()]
        blank = dict.fromkeys(key for row in rows for key in row)
        return [{**blank, **row} for row in rows]

    def _how_fitted(self) -> str:
        return "; ".join(model._how_fitted() for model in self._fitted.values())

    def _own_settings(self) -> dict[str, Any]:
        return self._fitted[self._only]._own_settings() if self._only else {}

    def _own_extras(self) -> dict[str, Any]:
        if self._only:
            return self._fitted[self._only]._own_extras()
        return {name: {**model._own_settings(), **model._own_extras()} for name, model in self._fitted.items()}


def fit(panel: Panel, only: str | None, alpha: float) -> Models:
    """Fits one model to the scores on the panel's one measure, or by default all that their design allows."""
    alpha = probability("alpha", alpha)
    if only is not None:
        one_of("only", only, MODELS)
    if factors_of(panel) and only in (None, "anova"):
        try:
            return _fit_factors(panel, alpha)
        except InputError as refusal:
            raise InputError(f"{refusal}. {_WITHOUT_FACTORS}") from None
    design = design_of(panel)
    names = allowed_models(design) if only is None else (only,)
    # Only the mixed model puts the systems in order, so only there does an assumed direction matter.
    subject = _subject_of(panel, panel.notes if "mixed" in names else panel.data_notes)

    anova = mixed = generalizability = None
    design_notes, mixed_notes, study_notes = words.design_notes(design), [], []
    if "anova" in names:
        anova = Anova(
            _effects=effects(design), _means=design.means(), _subject=_noting(subject, design_notes), _alpha=alpha
        )
    if "mixed" in names:
        fit = MixedFit(design)
        mixed_notes = words.mixed_notes(fit)
        mixed = _mixed_model(fit, _noting(subject, mixed_notes + design_notes), alpha)
    if "generalizability" in names:
        study = components(design)
        study_notes = words.reliability_notes(study)
        generalizability = _generalizability(study, design, _noting(subject, study_notes + design_notes), alpha)
    left_out = words.left_out(design, names) if only is None else []
    return Models(
        anova=anova,
        mixed=mixed,
        generalizability=generalizability,
        _only=only,
        _subject=_noting(subject, mixed_notes + study_notes + design_notes + left_out),
        _alpha=alpha,
    )


def _fit_factors(panel: Panel, alpha: float) -> Models:
    """Tests the factors of a grid. The other models take its settings for unrelated systems, so are left out."""
    refuse_unhandled(panel)
    [measure], settings = panel.measures, factors_of(panel)
    outside = [system for system in panel.systems if system not in settings]
    grid = panel.narrowed(list(settings))
    _refuse_empty_cells(grid)
    sample = line_up(grid, measure, "error")
    findings = weigh_factors(grid, sample, alpha)
    left_out = [f"Left out, since they have no factors: {some(outside)}."] if outside else []
    subject = _subject_of(grid, [*grid.notes, *sample.notes, *left_out])
    anova = _AnovaOfFactors(_effects=findings.effects, _findings=findings, _subject=subject, _alpha=alpha)
    return Models(anova=anova, mixed=None, generalizability=None, _only="anova", _subject=subject, _alpha=alpha)


def _refuse_empty_cells(panel: Panel) -> None:
    [measure] = panel.measures
    for part, system in product(panel.parts, panel.systems):
        topics = part.topics.get(measure.identity, ())
        [column] = part.scores.get(measure.identity, {}).get(system, {}).values() or [()]
        if len(column) < len(topics):
            lacking = next(topic for topic in topics if topic not in column)
            raise InputError(
                f"no score for the setting {quoted(system)}, topic {quoted(lacking)}{panel.where(part)}: the test of "
                "factors needs every setting on every topic"
            )


def _subject_of(panel: Panel, notes: Sequence[str]) -> Subject:
    [measure] = panel.measures
    logarithms = ["as the mean of logarithms"] if measure.definition.summary == "geometric" else []
    return Subject(
        measure=measure.label,
        conditions=(*panel.conditions, *logarithms),
        notes=tuple(notes),
        lower_is_better=panel.direction(measure) < 0,
        systems=tuple(panel.systems),
    )


def _noting(subject: Subject, notes: Sequence[str]) -> Subject:
    return subject.replace(notes=(*subject.notes, *notes))


def _mixed_model(model: MixedFit, subject: Subject, alpha: float) -> MixedModel:
    public = {name: getattr(model, name) for name in ("systems", "variance", "criterion")}
    return MixedModel(**public, _fit=model, _subject=subject, _alpha=alpha)


def _generalizability(study: Components, design: Design, subject: Subject, alpha: float) -> Generalizability:
    names = ("design", "sizes", "topics", "mean_squares", "raw_variance", "variance", "f_test")
    public = {name: getattr(study, name) for name in names}
    return Generalizability(**public, _study=study, _means=design.means(), _subject=subject, _alpha=alpha)


MODELS = ("anova", "mixed", "generalizability")
_WITHOUT_FACTORS = "The models mixed and generalizability (--model) need no grid, and take each setting for a system"


def allowed_models(design: Design) -> tuple[str, ...]:
    """Names the models that a report has if the user picks none."""
    if design.name != CROSSED:
        return ("generalizability",)
    if design.empty_cells:
        return ("mixed",)
    if min(map(len, design.levels)) > MAX_SMALLER_SIDE:
        return ("anova", "generalizability")
    return MODELS


def design_of(panel: Panel) -> Design:
    """Arranges the scores on the panel's one measure by system, topic, and perhaps assessor or collection."""
    [measure], facet = panel.measures, _third_facet(panel)
    for part in panel.parts:
        if measure.identity not in part.topics:
            raise InputError(f"the collection {quoted(part.name)} has no scores for {quoted(measure.label)}")

    def units(topics: Iterable[str], collection: str, assessor: str) -> Iterator[tuple[str, ...]]:
        if facet is None:
            return zip(topics)
        return zip(topics, repeat(collection if facet == "collection" else assessor))

    scores: dict[str, dict[tuple[str, ...], float]] = {system: {} for system in panel.systems}
    for part, system, assessor, column in panel.cells(measure):
        scores[system].update(zip(units(column, part.name, assessor), column.values()))
    topics = [part.topics[measure.identity] for part in panel.parts]
    if facet == "assessor":
        # Crossing topics with all the assessors here could square the memory of a table that is then refused.
        _, _, first_assessor, _ = next(panel.cells(measure))
        every = list(dict.fromkeys(chain(units(topics[0], "", first_assessor), *scores.values())))
    else:
        every = [unit for part, each in zip(panel.parts, topics) for unit in units(each, part.name, "")]
    return Design(scores, every, facet, measure.definition.bounds)


def _third_facet(panel: Panel) -> str | None:
    """Names the facet beside systems and topics, if there is one, and refuses a design that no model handles."""
    panel.refuse_design("a model", (COLLECTIONS, ASSESSORS), "compare and pairs do")
    if len({part.weight for part in panel.parts}) > 1:
        raise InputError("a model does not handle scores with collection weights; compare and pairs do")
    nested, assessed = len(panel.parts) > 1, ASSESSORS in panel.design
    if nested and assessed:
        raise InputError("a design with both assessors and collections is not handled; model one at a time")
    if nested:
        return "collection"
    return "assessor" if assessed else None
