"""Dicts and frames in memory, against pytrec_eval."""

import functools

import trec_eval
from trec_eval.compat import pytrec_eval as compat

from . import inputs
from .files import DEEP_POOLS, MEDIUM, SHORT
from .timing import Outcome, call, optional

MEASURES = {"map", "recip_rank", "ndcg_cut.10"}


def dicts(shape, evaluator, target, prepared):
    """With `prepared`, the evaluator exists already, as when it serves many runs."""
    qrels, run = inputs.dicts(*shape)

    def timed(make):
        ready = make(qrels, MEASURES)
        return call(lambda: (ready if prepared else make(qrels, MEASURES)).evaluate(run))

    original = optional("pytrec_eval")
    return Outcome(timed(evaluator), {"pytrec_eval": timed(original.RelevanceEvaluator)} if original else {}, target)


def frame(library):
    qrels, run = inputs.dicts(*MEDIUM)
    rows = [(topic, document, score) for topic, scores in run.items() for document, score in scores.items()]
    data = (
        rows
        if library is None
        else library.DataFrame(dict(zip(["query_id", "doc_id", "score"], map(list, zip(*rows)))))
    )
    peers = {}
    if (peer := optional("ir_measures")) and optional("pytrec_eval"):
        theirs = data if library and library.__name__ == "pandas" else [peer.ScoredDoc(*row) for row in rows]
        peers["ir_measures"] = call(lambda: peer.calc_aggregate([peer.AP, peer.RR, peer.nDCG @ 10], qrels, theirs))
    return Outcome(call(lambda: trec_eval.evaluate(qrels, data, MEASURES).aggregate()), peers)


def jobs():
    for size, shape, target in (("249 × 1,000", DEEP_POOLS, 2.5), ("20,000 × 10", SHORT, 1)):
        for interface, evaluator in (("library", trec_eval.Evaluator), ("compat", compat.RelevanceEvaluator)):
            yield f"{size}, {interface}, `evaluate`", functools.partial(dicts, shape, evaluator, 0, True)
            yield f"{size}, {interface}, with set-up", functools.partial(dicts, shape, evaluator, target, False)
    yield "1,000 × 1,000, tuples", lambda: frame(None)
    for library in filter(None, map(optional, ["pandas", "polars"])):
        yield f"1,000 × 1,000, {library.__name__}", functools.partial(frame, library)
