"""Diversity measures on rows in memory, against pyndeval. Both compute ndeval's 21 usual values."""

import functools
import random

import trec_eval

from . import inputs
from .timing import Outcome, call, optional

SHAPE = (200, 1000, 200)


def collection(topics, depth, judged):
    """Each topic has 3 to 8 subtopics, and a line for each of them and each judged document, as in TREC's Web track."""
    rng, qrels, run = random.Random(0), [], []
    for topic, grades, scores in inputs.topics(topics, depth, judged):
        for subtopic in map(str, range(1, rng.randint(3, 8) + 1)):
            qrels += [(topic, subtopic, document, int(rng.random() < 0.1)) for document in grades]
        run += [(topic, document, score) for document, score in scores.items()]
    return qrels, run


def measures(shape, prepared):
    """With `prepared`, the evaluator exists already, as when it serves many runs."""
    qrels, run = collection(*shape)

    def timed(make):
        ready = make()
        return call(lambda: (ready if prepared else make()).evaluate(run))

    peer = optional("pyndeval")
    peers = {"pyndeval": timed(lambda: peer.RelevanceEvaluator(qrels))} if peer else {}
    return Outcome(timed(lambda: trec_eval.Evaluator(qrels, "ndeval")), peers, 1)


def jobs():
    yield "200 × 1,000, diversity, `evaluate`", functools.partial(measures, SHAPE, True)
    yield "200 × 1,000, diversity, with set-up", functools.partial(measures, SHAPE, False)
