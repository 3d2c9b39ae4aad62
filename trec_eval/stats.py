# SPDX-License-Identifier: MIT
"""Statistics beside the comparisons: models of all systems, power, simulated error rates and rank tests."""

from __future__ import annotations

from ._lazy import exports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .numerics.corrections import adjust_pvalues as adjust_pvalues
    from .numerics.distributions import incomplete_beta as incomplete_beta
    from .numerics.planning import (
        minimum_detectable_difference as minimum_detectable_difference,
        power as power,
        topics_needed as topics_needed,
    )
    from .numerics.rank_tests import sign_test as sign_test, wilcoxon as wilcoxon
    from .numerics.simulation.nulls import (
        AsymmetricNormal as AsymmetricNormal,
        BetaBinomial as BetaBinomial,
        Empirical as Empirical,
        GeneralizedNormal as GeneralizedNormal,
        Null as Null,
        TukeyGH as TukeyGH,
    )
    from .questions.argument_types import Measure, Source
    from .questions.models.result import (
        Anova as Anova,
        Generalizability as Generalizability,
        MixedModel as MixedModel,
        Models as Models,
    )
    from .questions.power import PowerPlan as PowerPlan, power_plan as power_plan
    from .questions.simulate import (
        Simulation as Simulation,
        Type1Error as Type1Error,
        resampling_tests as resampling_tests,
        simulate as simulate,
        simulated_tests as simulated_tests,
        type1_error as type1_error,
    )
    from .scores import Scores, ScoreTable
else:
    __all__, __getattr__, __dir__ = exports(
        globals(),
        {
            "questions.models.result": "Anova Generalizability MixedModel Models",
            "questions.power": "PowerPlan power_plan",
            "numerics.rank_tests": "sign_test wilcoxon",
            "questions.simulate": "Simulation Type1Error resampling_tests simulate simulated_tests type1_error",
            "numerics.corrections": "adjust_pvalues",
            "numerics.planning": "minimum_detectable_difference power topics_needed",
            "numerics.simulation.nulls": "AsymmetricNormal BetaBinomial Empirical GeneralizedNormal Null TukeyGH",
            "numerics.distributions": "incomplete_beta",
        },
    )
    __all__ = sorted([*__all__, "anova", "generalizability", "mixed_model", "models"])


def models(
    table: ScoreTable | Scores | Source, *, measure: Measure | None = None, only: str | None = None, alpha: float = 0.05
) -> Models:
    """Do the systems differ, and are there enough topics? One report of every model that the design allows.

    `table` is `Scores`, a `ScoreTable`, {system: {topic: score}}, or a score file, frame or rows with `system`,
    `topic`, `score` and perhaps `assessor` or `collection`. `measure` chooses one of its measures: by default the
    only one, or else map. `only` picks "anova", "mixed" or "generalizability". `alpha` is the level of the report's
    test, and its intervals cover 1 - alpha. For scores with factors, the default is the ANOVA of those factors.

    Raises InputError for a measure that is not there, for fewer than two systems or topics, and for scores with
    clusters, weights, slices, repeats or a human sample.

    >>> report = models({"a": {1: 0.1, 2: 0.2, 3: 0.3}, "b": {1: 0.3, 2: 0.4, 3: 0.8}})
    >>> round(report.anova["system"].pvalue, 3), round(report.generalizability.reliability().relative, 3)
    (0.095, 0.889)
    """
    from .questions.models.result import fit

    return fit(_scores(table, measure).table(measure).panel, only, alpha)


def anova(table: ScoreTable | Scores | Source, *, measure: Measure | None = None, alpha: float = 0.05) -> Anova:
    """Do the systems differ at all, and how much does that matter beside the topics? Fits score = system + topic.

    The arguments and errors are those of `models`. An empty cell, assessors and collections are errors too.

    For scores with factors, it asks which factors and pairs of them matter. The grid must be complete. It may span
    collections, and the findings are then about their average.

    >>> round(anova({"a": {1: 0.1, 2: 0.2, 3: 0.3}, "b": {1: 0.3, 2: 0.4, 3: 0.8}})["system"].f, 6)
    9.0
    """
    result = models(table, measure=measure, only="anova", alpha=alpha).anova
    assert result is not None
    return result


def mixed_model(
    table: ScoreTable | Scores | Source, *, measure: Measure | None = None, alpha: float = 0.05
) -> MixedModel:
    """How do the systems compare when some cells are missing at random? Systems are fixed and topics random.

    The fit is by REML, with sandwich errors by topic. The arguments and errors are those of `models`. Assessors,
    collections, a system with one score, and more than 500 of both systems and topics are errors too.

    >>> model = mixed_model({"a": {1: 0.1, 2: 0.2, 3: 0.6, 4: 0.9}, "b": {1: 0.3, 2: 0.3, 3: 0.9}})
    >>> round(model.contrast("b", "a").estimate, 2)
    0.2
    """
    result = models(table, measure=measure, only="mixed", alpha=alpha).mixed
    assert result is not None
    return result


def generalizability(
    table: ScoreTable | Scores | Source, *, measure: Measure | None = None, alpha: float = 0.05
) -> Generalizability:
    """How well would the systems' order and scores hold on other topics, assessors or collections?

    The arguments and errors are those of `models`. An empty cell is an error too. Collections may differ in
    size; each then counts once.

    >>> study = generalizability({"a": {1: 0.1, 2: 0.2, 3: 0.3}, "b": {1: 0.3, 2: 0.4, 3: 0.8}})
    >>> study.topics_needed(0.9).relative
    4
    """
    result = models(table, measure=measure, only="generalizability", alpha=alpha).generalizability
    assert result is not None
    return result


def _scores(table: Any, measure: Measure | None) -> Scores:
    """Turns whatever a model takes into `Scores`."""
    from collections.abc import Mapping

    from .scores import Scores, ScoreTable

    if isinstance(table, Scores):
        return table
    if isinstance(table, Mapping):
        return Scores(ScoreTable(table))
    if measure is not None:
        return Scores.read(table, [measure])
    scores = Scores.read(table)
    # Beside the score, long rows may have other numbers, such as a query's length.
    plain = [name for name in scores.measures if name.lower() in ("score", "value")]
    return scores.select(measures=plain) if plain else scores
