# SPDX-License-Identifier: MIT
"""Find out whether one retrieval system really beats another.

>>> qrels = {"q1": {"a": 1}, "q2": {"b": 1}}
>>> evaluate(qrels, {"q1": ["a", "b"], "q2": ["a", "b"]}, ["RR"]).aggregate()
{'recip_rank': 0.75}
"""

from ._lazy import exports

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import stats as stats
    from ._progress import report_progress as report_progress
    from .errors import InputError as InputError
    from .errors import TrecEvalWarning as TrecEvalWarning
    from .experiment.all_pairs import AllPairsMatrix as AllPairsMatrix
    from .experiment.audit import Audit as Audit
    from .experiment.baseline import MultiComparisonTable as MultiComparisonTable
    from .experiment.comparison import ComparisonResult as ComparisonResult
    from .experiment.comparison import compare_scores as compare_scores
    from .experiment.evaluator import Evaluator as Evaluator
    from .experiment.evaluator import evaluate as evaluate
    from .experiment.gate import GateResult as GateResult
    from .experiment.result import EvalResult as EvalResult
    from .experiment.score_table import ScoreTable as ScoreTable
    from .measures.custom import JudgedRanking as JudgedRanking
    from .numerics.corrections import adjust_pvalues as adjust_pvalues
else:
    __all__, __getattr__, __dir__ = exports(
        globals(),
        {
            "stats": "stats",
            "_progress": "report_progress",
            "errors": "InputError TrecEvalWarning",
            "experiment.all_pairs": "AllPairsMatrix",
            "experiment.audit": "Audit",
            "experiment.baseline": "MultiComparisonTable",
            "experiment.comparison": "ComparisonResult compare_scores",
            "experiment.evaluator": "Evaluator evaluate",
            "experiment.gate": "GateResult",
            "experiment.result": "EvalResult",
            "experiment.score_table": "ScoreTable",
            "measures.custom": "JudgedRanking",
            "numerics.corrections": "adjust_pvalues",
        },
    )
