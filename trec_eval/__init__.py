# SPDX-License-Identifier: MIT
"""Find out whether one retrieval system really beats another.

>>> from trec_eval import evaluate
>>> qrels = {"q1": {"a": 1}, "q2": {"b": 1}}
>>> evaluate(qrels, {"q1": ["a", "b"], "q2": ["a", "b"]}, ["RR"]).aggregate()
{'recip_rank': 0.75}
"""

from ._lazy import exports

__version__ = "0.3.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import stats as stats
    from ._tasks import report_progress as report_progress
    from .demo import demo_scores as demo_scores, write_demo as write_demo
    from .errors import InputError as InputError, TrecEvalWarning as TrecEvalWarning
    from .evaluator import (
        Evaluator as Evaluator,
        agreement as agreement,
        evaluate as evaluate,
        read_qrels as read_qrels,
        read_run as read_run,
    )
    from .measures.custom import JudgedRanking as JudgedRanking
    from .measures.spelling import Measure as Measure
    from .numerics.corrections import adjust_pvalues as adjust_pvalues
    from .questions.agree import Agreement as Agreement
    from .questions.audit import Audit as Audit
    from .questions.catalog_help import explain_measures as explain_measures, parse_measures as parse_measures
    from .questions.check import RunChecks as RunChecks, ScoresCheck as ScoresCheck, check_runs as check_runs
    from .questions.compare.results_table import (
        AllPairsMatrix as AllPairsMatrix,
        MultiComparisonTable as MultiComparisonTable,
        ResultsTable as ResultsTable,
    )
    from .questions.compare.two_systems import ComparisonResult as ComparisonResult, compare_scores as compare_scores
    from .questions.diff import RunDiff as RunDiff, UnjudgedBounds as UnjudgedBounds
    from .questions.eval_result import EvalResult as EvalResult
    from .questions.gate.result import GateResult as GateResult
    from .questions.head_to_head import HeadToHead as HeadToHead, Wins as Wins, head_to_head as head_to_head
    from .questions.pool import Pool as Pool, PooledRun as PooledRun, pool as pool
    from .questions.result import Result as Result
    from .questions.tune.result import Tuning as Tuning
    from .scores import Scores as Scores, ScoreTable as ScoreTable, check_scores as check_scores
    from .scoring.naming import Repeats as Repeats, name_runs as name_runs
else:
    __all__, __getattr__, __dir__ = exports(
        globals(),
        {
            "_tasks": "report_progress",
            "questions.agree": "Agreement",
            "questions.audit": "Audit",
            "questions.check": "RunChecks ScoresCheck check_runs",
            "questions.compare.two_systems": "ComparisonResult compare_scores",
            "demo": "demo_scores write_demo",
            "questions.diff": "RunDiff UnjudgedBounds",
            "questions.eval_result": "EvalResult",
            "evaluator": "Evaluator agreement evaluate read_qrels read_run",
            "questions.gate.result": "GateResult",
            "questions.catalog_help": "explain_measures parse_measures",
            "numerics.corrections": "adjust_pvalues",
            "questions.result": "Result",
            "questions.compare.results_table": "AllPairsMatrix MultiComparisonTable ResultsTable",
            "scores": "Scores ScoreTable check_scores",
            "questions.tune.result": "Tuning",
            "questions.pool": "Pool PooledRun pool",
            "questions.head_to_head": "HeadToHead Wins head_to_head",
            "errors": "InputError TrecEvalWarning",
            "measures.custom": "JudgedRanking",
            "measures.spelling": "Measure",
            "scoring.naming": "Repeats name_runs",
            "stats": "stats",
        },
    )
