# SPDX-License-Identifier: MIT
"""Numbers in, records out. Nothing here knows of runs or measures."""

from .._lazy import exports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .corrections import adjust_pvalues as adjust_pvalues
    from .nulls import AsymmetricNormal as AsymmetricNormal
    from .nulls import BetaBinomial as BetaBinomial
    from .nulls import Empirical as Empirical
    from .nulls import GeneralizedNormal as GeneralizedNormal
    from .nulls import TukeyGH as TukeyGH
    from .planning import minimum_detectable_difference as minimum_detectable_difference
    from .planning import power as power
    from .planning import topics_needed as topics_needed
    from .ranks import sign_test as sign_test
    from .ranks import wilcoxon as wilcoxon
    from .reliability import generalizability as generalizability
    from .reml import mixed_model as mixed_model
    from .simulation import simulate as simulate
    from .simulation import type1_error as type1_error
    from .special import incomplete_beta as incomplete_beta
    from .two_way import anova as anova
else:
    __all__, __getattr__, __dir__ = exports(
        globals(),
        {
            "corrections": "adjust_pvalues",
            "nulls": "AsymmetricNormal BetaBinomial Empirical GeneralizedNormal TukeyGH",
            "planning": "minimum_detectable_difference power topics_needed",
            "ranks": "sign_test wilcoxon",
            "reliability": "generalizability",
            "reml": "mixed_model",
            "simulation": "simulate type1_error",
            "special": "incomplete_beta",
            "two_way": "anova",
        },
    )
