# SPDX-License-Identifier: MIT
"""Numbers in, records out. Nothing here knows of runs or measures."""

from ._lazy import exports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .numerics.corrections import adjust_pvalues as adjust_pvalues
    from .numerics.models.reliability import generalizability as generalizability
    from .numerics.models.reml import mixed_model as mixed_model
    from .numerics.models.two_way import anova as anova
    from .numerics.planning import minimum_detectable_difference as minimum_detectable_difference
    from .numerics.planning import power as power
    from .numerics.planning import topics_needed as topics_needed
    from .numerics.rank_tests import sign_test as sign_test
    from .numerics.rank_tests import wilcoxon as wilcoxon
    from .numerics.simulation.nulls import AsymmetricNormal as AsymmetricNormal
    from .numerics.simulation.nulls import BetaBinomial as BetaBinomial
    from .numerics.simulation.nulls import Empirical as Empirical
    from .numerics.simulation.nulls import GeneralizedNormal as GeneralizedNormal
    from .numerics.simulation.nulls import TukeyGH as TukeyGH
    from .numerics.simulation.trials import simulate as simulate
    from .numerics.simulation.trials import type1_error as type1_error
    from .numerics.special import incomplete_beta as incomplete_beta
else:
    __all__, __getattr__, __dir__ = exports(
        globals(),
        {
            "numerics.corrections": "adjust_pvalues",
            "numerics.simulation.nulls": "AsymmetricNormal BetaBinomial Empirical GeneralizedNormal TukeyGH",
            "numerics.planning": "minimum_detectable_difference power topics_needed",
            "numerics.rank_tests": "sign_test wilcoxon",
            "numerics.models.reliability": "generalizability",
            "numerics.models.reml": "mixed_model",
            "numerics.simulation.trials": "simulate type1_error",
            "numerics.special": "incomplete_beta",
            "numerics.models.two_way": "anova",
        },
    )
