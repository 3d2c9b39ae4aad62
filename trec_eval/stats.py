# SPDX-License-Identifier: MIT
"""Statistics beside the comparisons: models of all systems, power, simulated error rates and rank tests."""

from ._lazy import exports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .numerics.distributions import incomplete_beta as incomplete_beta
    from .numerics.planning import minimum_detectable_difference as minimum_detectable_difference
    from .numerics.planning import power as power
    from .numerics.planning import topics_needed as topics_needed
    from .numerics.simulation.nulls import AsymmetricNormal as AsymmetricNormal
    from .numerics.simulation.nulls import BetaBinomial as BetaBinomial
    from .numerics.simulation.nulls import Empirical as Empirical
    from .numerics.simulation.nulls import GeneralizedNormal as GeneralizedNormal
    from .numerics.simulation.nulls import Null as Null
    from .numerics.simulation.nulls import TukeyGH as TukeyGH
    from .questions.models import Anova as Anova
    from .questions.models import Generalizability as Generalizability
    from .questions.models import MixedModel as MixedModel
    from .questions.models import Models as Models
    from .questions.models import anova as anova
    from .questions.models import generalizability as generalizability
    from .questions.models import mixed_model as mixed_model
    from .questions.models import models as models
    from .questions.power import PowerPlan as PowerPlan
    from .questions.power import power_plan as power_plan
    from .questions.pvalues import adjust_pvalues as adjust_pvalues
    from .questions.rank_tests import sign_test as sign_test
    from .questions.rank_tests import wilcoxon as wilcoxon
    from .questions.simulate import Simulation as Simulation
    from .questions.simulate import Type1Error as Type1Error
    from .questions.simulate import resampling_tests as resampling_tests
    from .questions.simulate import simulate as simulate
    from .questions.simulate import simulated_tests as simulated_tests
    from .questions.simulate import type1_error as type1_error
else:
    __all__, __getattr__, __dir__ = exports(
        globals(),
        {
            "questions.models": "Anova Generalizability MixedModel Models anova generalizability mixed_model models",
            "questions.power": "PowerPlan power_plan",
            "questions.rank_tests": "sign_test wilcoxon",
            "questions.simulate": "Simulation Type1Error resampling_tests simulate simulated_tests type1_error",
            "questions.pvalues": "adjust_pvalues",
            "numerics.planning": "minimum_detectable_difference power topics_needed",
            "numerics.simulation.nulls": "AsymmetricNormal BetaBinomial Empirical GeneralizedNormal Null TukeyGH",
            "numerics.distributions": "incomplete_beta",
        },
    )
