"""Measures on qrels by subtopic."""

import math
import random
from fractions import Fraction
from math import log2

import pytest
from support import near

from trec_eval import evaluate

# Subtopic z is covered by nothing. The novelties are 1, 0, 1.5, and those of the ideal 2, 0.5, 0.5.
QRELS = [("t", "x", "a", 1), ("t", "x", "b", 3), ("t", "y", "b", 1), ("t", "y", "c", 1), ("t", "z", "a", 0)]
RUN = {"t": ["a", "other", "b"]}
WORKED = {
    "alpha_nDCG@3": 1.75 / (2.25 + 0.5 / log2(3)),
    "alpha_DCG@3": 1.75 / (2.25 + 1 / log2(3)),
    "alpha_DCG@1": 1 / 2,
    "nERR_IA@3": 1.5 / (2.25 + 1 / 6),
    "ERR_IA@30": 1.5 / (2 * math.fsum(0.5 ** (rank - 1) / rank for rank in range(1, 31))),
    "NRBP": 1.375 * 0.75 / 2,
    "nNRBP": 1.375 / 2.375,
    "nNRBP(alpha=1,beta=1)": 1,
    "nNRBP(beta=0)": 1 / 2,
    "P_IA@4": 3 / 8,
    "StRecall@2": 1 / 2,
    "StRecall(judged_only=True)@2": 1,
    "AP_IA": (5 / 6 + 1 / 6) / 2,
    "AP_IA(rel=2)": 1 / 3,
    "dcg": 1 + 3 / 2,
}


@pytest.mark.parametrize("measure", WORKED)
def test_worked_example(measure):
    assert evaluate(QRELS, RUN, [measure, "NRBP"])["t"][measure] == near(WORKED[measure])


def test_a_topic_that_nothing_covers_is_zero_and_counts():
    result = evaluate([*QRELS, ("u", "x", "a", -1)], {**RUN, "u": ["a"]}, "ndeval")
    assert set(result["u"].values()) == {0}
    assert result.aggregate()["strec@5"] == 0.5


def plain_greedy(covers, alpha):
    seen, order = [], []
    while len(order) < len(covers):
        left = covers.keys() - order
        order.append(max(left, key=lambda each: (sum((1 - alpha) ** seen.count(s) for s in covers[each]), each)))
        seen += covers[order[-1]]
    return order


@pytest.mark.parametrize("alpha", [0, 0.5, 0.75, 1])
def test_the_plain_greedy_ranking_scores_one(alpha):
    measures = [f"alpha_nDCG(alpha={alpha})@2,5,30", f"nNRBP(alpha={alpha},beta=0.9)"]
    for seed in range(60):
        rng = random.Random(seed)
        covers = {f"d{at}": rng.sample("123456", rng.randint(1, 3)) for at in range(rng.randint(1, 25))}
        qrels = [("t", subtopic, document, 1) for document in covers for subtopic in covers[document]]
        assert list(evaluate(qrels, {"t": plain_greedy(covers, Fraction(alpha))}, measures)["t"].values()) == near(
            [1] * 4
        )


def test_a_ranking_may_beat_the_greedy_one():
    covers = {"a": "123", "b": "456", "c": "1245"}
    qrels = [("t", subtopic, document, 1) for document in covers for subtopic in covers[document]]
    assert evaluate(qrels, {"t": ["a", "b"]}, "alpha_nDCG(alpha=1)@2").aggregate()["alpha_nDCG(alpha=1)@2"] == near(
        (3 + 3 / log2(3)) / (4 + 1 / log2(3))
    )
