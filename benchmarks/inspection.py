"""`diff` and `check`, which may take twice as long as their "peer": our own comparing or scoring of the same runs."""

from . import inputs
from .files import LARGE, SMALL
from .timing import Outcome, command, python

_SCORE_ALL = "import sys, trec_eval; trec_eval.Evaluator(sys.argv[1], ['map', 'ndcg@10']).evaluate_many(sys.argv[2:])"
_TWICE_AS_LONG = 0.5


def diff(shape):
    files = inputs.runs(shape, 2)
    compare = command("compare", *files)
    return Outcome(command("diff", *files), {"compare": compare}, _TWICE_AS_LONG, most_megabytes=100)


def check(shape, count):
    files = inputs.runs(shape, count)
    return Outcome(command("check", *files), {"scoring": python("-c", _SCORE_ALL, *files)}, _TWICE_AS_LONG)


def jobs():
    yield "`diff`, two runs of 6,980 × 1,000", lambda: diff(LARGE)
    yield "`check`, 100 runs of 43 × 1,000", lambda: check(SMALL, 100)
