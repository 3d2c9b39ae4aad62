"""Estimates from a stratified sample."""

import random
from math import log2

import pytest
from support import near, random_collection, triples

from trec_eval import evaluate

# The second stratum has four documents, and two are judged, so R is estimated as 1 + 2.
QRELS = [("t", "0", *row) for row in [("a", 1, 2), ("b", 2, 1), ("c", 2, 0), ("d", 2, -1), ("e", 2, -1), ("f", 3, -1)]]
RUN = {"t": ["a", "other", "d", "b"]}
WORKED = {
    "inum_rel": 3,
    "inum_rel(rel=2)": 1,
    "inum_rel_ret": 3,
    "iP@3": (1 + 1 / 3) / 3,
    "xinfAP": (1 + 2 * (1 + 4 / 3) / 4) / 3,
    "infNDCG": (2 + 2 / log2(5)) / (2 + 1 / log2(3) + 1 / 2),
}


@pytest.mark.parametrize("measure", WORKED)
def test_worked_example(measure):
    assert evaluate(QRELS, RUN, measure)["t"][measure] == near(WORKED[measure], 1e-4)


def test_a_whole_pool_gives_the_ordinary_measures():
    for seed in range(20):
        qrels, run = random_collection(random.Random(seed), grades=(0, 0, 1, 2, 10))
        rows = [(topic, "0", document, len(document), grade) for topic, document, grade in triples(qrels)]
        for values in evaluate(rows, run, "xinfAP map infNDCG ndcg").values():
            assert [values["xinfAP"], values["infNDCG"]] == near([values["map"], values["ndcg"]], 1e-4)


def test_the_ranking_and_r_stop_at_1000():
    documents = [f"d{at}" for at in range(1200)]
    values = evaluate(
        [("t", "0", each, "s", 1) for each in documents], {"t": documents}, "xinfAP inum_rel_ret infNDCG"
    )["t"]
    assert list(values.values()) == near([1, 1000, 1], 1e-6)
