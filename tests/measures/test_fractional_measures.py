"""Fractional grades through the measures."""

import random
from math import log2

import pytest
from support import near

from trec_eval import Evaluator, InputError, evaluate

QRELS, RUN = {"t": {"a": 0.5, "b": 2.5, "c": 0.0, "d": 1.25}}, {"t": ["a", "b", "c"]}
DCG = 0.5 + 2.5 / log2(3)
WORKED = {
    "dcg": DCG,
    "ndcg@2": DCG / (2.5 + 1.25 / log2(3)),
    "dcg.0.5=1": DCG + 0.5,
    "dcg_burges": 2**0.5 - 1 + (2**2.5 - 1) / log2(3),
    "ndcg_rel": (0.5 / 2.5 + DCG / (2.5 + 1.25 / log2(3)) + DCG / (2.75 + 1.25 / log2(3))) / 3,
    "G": (0.5 / log2(4) + 2.5 / log2(2.75)) / 4.25,
    "rbp.p=0.5": (0.2 + 0.5) / 2,
    "ERR@1": (2**0.5 - 1) / 16,
    "Compat(p=0.5)": (1 / 4 + 1 / 6) / 1.75,
    "AP(rel=0.5)": 2 / 3,
    "RR(rel=0.51)": 1 / 2,
}


@pytest.mark.parametrize("measure", WORKED)
def test_worked_example(measure):
    assert evaluate(QRELS, RUN, measure, fractional_grades=True)["t"][measure] == near(WORKED[measure])


def test_relstring_marks_fractions():
    assert evaluate(QRELS, RUN, "relstring", fractional_grades=True)["t"] == {"relstring": "~~0"}


def test_a_measure_that_uses_a_level_needs_one():
    with pytest.raises(InputError, match=r"'P@2' needs.*relevance_level"):
        Evaluator(QRELS, "ndcg P@2", fractional_grades=True)
    with pytest.raises(InputError, match=r"'map' needs.*relevance_level"):
        Evaluator(QRELS, "ndcg num_q", fractional_grades=True).scores({"a": RUN}, "map")
    assert evaluate(QRELS, RUN, "num_rel", 1.25, fractional_grades=True)["t"] == {"num_rel": 2}


def test_a_fractional_level_needs_fractional_grades():
    with pytest.raises(InputError, match="relevance_level must be a whole number"):
        Evaluator({"t": {"a": 1}}, "map", 0.5)


def test_ndcg_equals_scikit_learns():
    metrics = pytest.importorskip("sklearn.metrics")
    rng = random.Random(0)
    for _ in range(50):
        documents = list(map(str, range(rng.randint(2, 30))))
        grades, scores = (
            [rng.choice([0, rng.random(), 3 * rng.random()]) for _ in documents],
            [rng.random() for _ in documents],
        )
        qrels, run = ({"t": dict(zip(documents, values))} for values in (grades, scores))
        found = evaluate(qrels, run, "ndcg ndcg@5", fractional_grades=True)["t"]
        assert list(found.values()) == near([metrics.ndcg_score([grades], [scores], k=k) for k in (None, 5)])
