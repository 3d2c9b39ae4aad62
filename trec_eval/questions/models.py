# SPDX-License-Identifier: MIT
"""Models that describe all systems at once."""

from __future__ import annotations

from collections.abc import Mapping

from ..engine.panel import Panel
from ..engine.score_files import read_panel
from ..errors import UnknownName, listed, quoted
from ..numerics.models.two_way import Effect
from ..scores import ScoreTable
from .models_rule import fit
from .models_words import ModelsReport
from .result import ReportResult as Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..numerics.models.reliability import Components, Reliability, TopicsNeeded
    from ..numerics.models.reml import Contrast, MixedFit
    from ..numerics.models.two_way import FTest
    from ..scores import Scores
    from .argument_types import Source
    from .models_rule import Fits


def _panel(table: Any) -> Panel:
    if isinstance(panel := getattr(table, "panel", None), Panel):
        return panel
    if isinstance(table, Mapping):
        return ScoreTable(table).panel
    panel = read_panel(table, None, None)
    # Beside the score, long rows may have other numbers, such as a query's length.
    scores = [measure for measure in panel.measures if measure.label.lower() in ("score", "value")]
    return panel.keeping(scores) if scores else panel


def _alone(fits: Fits, only: str) -> ModelsReport:
    others = dict.fromkeys({"anova", "mixed", "generalizability"} - {only})
    return ModelsReport(fits=fits.replace(only=only, **others))


class Anova(Result, Mapping[str, Effect]):
    """What `anova` returns: a mapping from "system", "topic" and "residual" to their row of the table.

    A row has `df`, `sum_of_squares` and `mean_square`. All but the residual also have `f`, `pvalue`,
    `omega_squared`, `partial_omega_squared` and `epsilon`. The p-value allows for systems that differ in variance:
    both degrees of freedom are multiplied by `epsilon` (Huynh and Feldt).
    """

    _effects: Mapping[str, Effect]

    def __init__(self, fits: Fits) -> None:
        super().__init__(_alone(fits, "anova"))
        vars(self).update(_effects=fits.anova)

    def __getitem__(self, source: str) -> Effect:
        if source not in self._effects:
            raise UnknownName(f"no effect {quoted(source)}; available: {listed(self)}")
        return self._effects[source]

    def __iter__(self) -> Iterator[str]:
        return iter(self._effects)

    def __len__(self) -> int:
        return len(self._effects)


class MixedModel(Result):
    """What `mixed_model` returns.

    `systems` has their names, and `variance` the components "topic" and "residual". `criterion` is -2 times
    the restricted log-likelihood.
    """

    systems: tuple[str, ...]
    variance: Mapping[str, float]
    criterion: float
    _fit: MixedFit

    def __init__(self, fits: Fits) -> None:
        super().__init__(_alone(fits, "mixed"))
        names = ("systems", "variance", "criterion")
        vars(self).update({name: getattr(fits.mixed, name) for name in names}, _fit=fits.mixed)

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

        It is Clopper and Pearson's for scores of 0 or 1, and otherwise Hall's. Other scores that do not vary give None.
        """
        return self._fit.mean_interval(system, level)

    @property
    def f_test(self) -> FTest:
        """Do the systems differ at all? It has `f`, `df1`, `df2` and `pvalue`."""
        return self._fit.f_test


class Generalizability(Result):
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

    def __init__(self, fits: Fits) -> None:
        super().__init__(_alone(fits, "generalizability"))
        names = ("design", "sizes", "topics", "mean_squares", "raw_variance", "variance", "f_test")
        vars(self).update({name: getattr(fits.generalizability, name) for name in names}, _study=fits.generalizability)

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


class Models(Result):
    """What `models` returns. Its `anova`, `mixed` and `generalizability` are those results, or None if left out."""

    anova: Anova | None
    mixed: MixedModel | None
    generalizability: Generalizability | None

    def __init__(self, fits: Fits) -> None:
        super().__init__(ModelsReport(fits=fits))
        vars(self).update(
            anova=fits.anova and Anova(fits),
            mixed=fits.mixed and MixedModel(fits),
            generalizability=fits.generalizability and Generalizability(fits),
        )


def models(table: ScoreTable | Scores | Source, *, only: str | None = None, alpha: float = 0.05) -> Models:
    """Do the systems differ, and are there enough topics? One report of every model that the design allows.

    `table` is a `ScoreTable`, {system: {topic: score}}, or a score file, frame or rows with `system`, `topic`,
    `score` and perhaps `assessor` or `collection`. `only` picks "anova", "mixed" or "generalizability". `alpha` is
    the level of the report's test, and its intervals cover 1 - alpha.

    Raises InputError for several measures, for fewer than two systems or topics, and for scores with clusters,
    weights, slices, repeats or a human sample.

    >>> report = models({"a": {1: 0.1, 2: 0.2, 3: 0.3}, "b": {1: 0.3, 2: 0.4, 3: 0.8}})
    >>> round(report.anova["system"].pvalue, 3), round(report.generalizability.reliability().relative, 3)
    (0.095, 0.889)
    """
    return Models(fit(_panel(table), only, alpha))


def anova(table: ScoreTable | Scores | Source, *, alpha: float = 0.05) -> Anova:
    """Do the systems differ at all, and how much does that matter beside the topics? Fits score = system + topic.

    The arguments and errors are those of `models`. An empty cell, assessors and collections are errors too.

    >>> round(anova({"a": {1: 0.1, 2: 0.2, 3: 0.3}, "b": {1: 0.3, 2: 0.4, 3: 0.8}})["system"].f, 6)
    9.0
    """
    return Anova(fit(_panel(table), "anova", alpha))


def mixed_model(table: ScoreTable | Scores | Source, *, alpha: float = 0.05) -> MixedModel:
    """How do the systems compare when some cells are missing at random? Systems are fixed and topics random.

    The fit is by REML, with sandwich errors by topic. The arguments and errors are those of `models`. Assessors,
    collections, a system with one score, and more than 500 of both systems and topics are errors too.

    >>> model = mixed_model({"a": {1: 0.1, 2: 0.2, 3: 0.6, 4: 0.9}, "b": {1: 0.3, 2: 0.3, 3: 0.9}})
    >>> round(model.contrast("b", "a").estimate, 2)
    0.2
    """
    return MixedModel(fit(_panel(table), "mixed", alpha))


def generalizability(table: ScoreTable | Scores | Source, *, alpha: float = 0.05) -> Generalizability:
    """How well would the systems' order and scores hold on other topics, assessors or collections?

    The arguments and errors are those of `models`. An empty cell is an error too. Collections may differ in
    size; each then counts once.

    >>> study = generalizability({"a": {1: 0.1, 2: 0.2, 3: 0.3}, "b": {1: 0.3, 2: 0.4, 3: 0.8}})
    >>> study.topics_needed(0.9).relative
    4
    """
    return Generalizability(fit(_panel(table), "generalizability", alpha))
