# SPDX-License-Identifier: MIT
"""Statistics beside the comparisons: models of all systems, power, simulated error rates and rank tests."""

from ._lazy import exports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .api.models import Anova as Anova
    from .api.models import Generalizability as Generalizability
    from .api.models import MixedModel as MixedModel
    from .api.models import Models as Models
    from .api.models import anova as anova
    from .api.models import generalizability as generalizability
    from .api.models import mixed_model as mixed_model
    from .api.models import models as models
    from .api.power import PowerPlan as PowerPlan
    from .api.power import power_plan as power_plan
    from .api.pvalues import adjust_pvalues as adjust_pvalues
    from .api.rank_tests import sign_test as sign_test
    from .api.rank_tests import wilcoxon as wilcoxon
    from .api.simulation import Simulation as Simulation
    from .api.simulation import Type1Error as Type1Error
    from .api.simulation import simulate as simulate
    from .api.simulation import type1_error as type1_error
    from .numerics.planning import minimum_detectable_difference as minimum_detectable_difference
    from .numerics.planning import power as power
    from .numerics.planning import topics_needed as topics_needed
    from .numerics.simulation.nulls import AsymmetricNormal as AsymmetricNormal
    from .numerics.simulation.nulls import BetaBinomial as BetaBinomial
    from .numerics.simulation.nulls import Empirical as Empirical
    from .numerics.simulation.nulls import GeneralizedNormal as GeneralizedNormal
    from .numerics.simulation.nulls import Null as Null
    from .numerics.simulation.nulls import TukeyGH as TukeyGH
    from .numerics.special import incomplete_beta as incomplete_beta
else:
    __all__, __getattr__, __dir__ = exports(
        globals(),
        {
            "api.models": "Anova Generalizability MixedModel Models anova generalizability mixed_model models",
            "api.power": "PowerPlan power_plan",
            "api.rank_tests": "sign_test wilcoxon",
            "api.simulation": "Simulation Type1Error simulate type1_error",
            "api.pvalues": "adjust_pvalues",
            "numerics.planning": "minimum_detectable_difference power topics_needed",
            "numerics.simulation.nulls": "AsymmetricNormal BetaBinomial Empirical GeneralizedNormal Null TukeyGH",
            "numerics.special": "incomplete_beta",
        },
    )
