"""The order of a ranking, and what is removed from it."""

import math
import random

import pytest
from support import random_collection

from trec_eval import evaluate

# The ranking's grades are 0, 2, outside the pool, 1, pooled but unjudged. A grade 3 and a 0 are missed.
QRELS = {"t": {"a": 0, "b": 2, "d": 1, "e": -1, "x": 3, "y": 0}}
RUN = {"t": ["a", "b", "c", "d", "e"]}


def test_ranking_equals_a_full_sort_by_score_then_bytes():
    for seed in range(200):
        qrels, run = random_collection(random.Random(seed))
        result = evaluate(qrels, run, ["relstring.99", "RR"])
        alone = evaluate(qrels, run, ["RR"])
        for topic, scores in run.items():
            order = sorted(scores, key=lambda document: (scores[document], document.encode()), reverse=True)
            grades = [qrels[topic].get(document) for document in order]
            assert result[topic]["relstring_99"] == "".join(
                {None: "-", -1: "."}.get(each, str(each)) for each in grades
            )
            assert alone[topic]["RR"] == next((1 / rank for rank, each in enumerate(grades, 1) if (each or 0) > 0), 0)


@pytest.mark.parametrize(
    ("scores", "rank"),
    [((0.700000004, 0.700000003), 1), ((math.inf, -math.inf), 1), ((0.0, -0.0), 2), ((2**53 + 1, 2**53), 2)],
)
def test_scores_compare_as_doubles(scores, rank):
    assert evaluate({"t": {"a": 1}}, {"t": dict(zip("ab", scores))}, "RR")["t"]["RR"] == 1 / rank


def test_depth_applies_before_judged_only():
    result = evaluate(QRELS, RUN, ["num_ret", "relstring"], judged_docs_only=True, max_docs_per_topic=3)
    assert result["t"] == {"num_ret": 2, "relstring": "02"}


def test_identical_ids_are_removed_without_changing_the_input():
    run = {"t": {"t": 9.0, "a": 1.0}}
    assert evaluate({"t": {"a": 1}}, run, "RR", ignore_identical_ids=True)["t"]["RR"] == 1
    assert evaluate({"t": {"a": 1}}, run, "RR")["t"]["RR"] == 0.5
