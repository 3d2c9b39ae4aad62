# SPDX-License-Identifier: MIT
"""Find out whether one retrieval system really beats another.

>>> from trec_eval import evaluate
>>> qrels = {"q1": {"a": 1}, "q2": {"b": 1}}
>>> evaluate(qrels, {"q1": ["a", "b"], "q2": ["a", "b"]}, ["RR"]).aggregate()
{'recip_rank': 0.75}
"""

from ._lazy import exports

__version__ = "0.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import stats as stats
    from ._progress import report_progress as report_progress
    from .api.agreement import Agreement as Agreement
    from .api.agreement import agreement as agreement
    from .api.audit import Audit as Audit
    from .api.check import RunChecks as RunChecks
    from .api.check import ScoresCheck as ScoresCheck
    from .api.check import check_runs as check_runs
    from .api.check import check_scores as check_scores
    from .api.comparison import ComparisonResult as ComparisonResult
    from .api.comparison import compare_scores as compare_scores
    from .api.demo import demo_scores as demo_scores
    from .api.demo import write_demo as write_demo
    from .api.diff import RunDiff as RunDiff
    from .api.diff import UnjudgedBounds as UnjudgedBounds
    from .api.eval_result import EvalResult as EvalResult
    from .api.evaluator import Evaluator as Evaluator
    from .api.evaluator import evaluate as evaluate
    from .api.gate import GateResult as GateResult
    from .api.inputs import read_qrels as read_qrels
    from .api.inputs import read_run as read_run
    from .api.measures import explain_measures as explain_measures
    from .api.measures import parse_measures as parse_measures
    from .api.naming import name_runs as name_runs
    from .api.pvalues import adjust_pvalues as adjust_pvalues
    from .api.result import Result as Result
    from .api.results_table import AllPairsMatrix as AllPairsMatrix
    from .api.results_table import MultiComparisonTable as MultiComparisonTable
    from .api.results_table import ResultsTable as ResultsTable
    from .api.score_table import ScoreTable as ScoreTable
    from .api.scores import Scores as Scores
    from .errors import InputError as InputError
    from .errors import TrecEvalWarning as TrecEvalWarning
    from .measures.custom import JudgedRanking as JudgedRanking
    from .measures.spelling import Measure as Measure
    from .scoring.naming import Repeats as Repeats
else:
    __all__, __getattr__, __dir__ = exports(
        globals(),
        {
            "_progress": "report_progress",
            "api.agreement": "Agreement agreement",
            "api.audit": "Audit",
            "api.check": "RunChecks ScoresCheck check_runs check_scores",
            "api.comparison": "ComparisonResult compare_scores",
            "api.demo": "demo_scores write_demo",
            "api.diff": "RunDiff UnjudgedBounds",
            "api.eval_result": "EvalResult",
            "api.evaluator": "Evaluator evaluate",
            "api.naming": "name_runs",
            "api.gate": "GateResult",
            "api.inputs": "read_qrels read_run",
            "api.measures": "explain_measures parse_measures",
            "api.pvalues": "adjust_pvalues",
            "api.result": "Result",
            "api.results_table": "AllPairsMatrix MultiComparisonTable ResultsTable",
            "api.score_table": "ScoreTable",
            "api.scores": "Scores",
            "errors": "InputError TrecEvalWarning",
            "measures.custom": "JudgedRanking",
            "measures.spelling": "Measure",
            "scoring.naming": "Repeats",
            "stats": "stats",
        },
    )
