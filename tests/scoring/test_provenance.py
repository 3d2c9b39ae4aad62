"""Unlike results are never compared."""

import pickle

import pytest

from trec_eval import Evaluator, InputError

QRELS = {str(topic): {"a": 1} for topic in range(4)}


def test_unlike_results_are_not_compared():
    run = {topic: ["a"] for topic in QRELS}
    result = Evaluator(QRELS, "map").evaluate(run)
    assert result.compare(Evaluator(dict(reversed(QRELS.items())), "AP").evaluate(run)).pvalue == 1
    for other, message in (
        (Evaluator({**QRELS, "0": {"a": 2}}, "map"), "different judgments"),
        (Evaluator(QRELS, "map", relevance_level=2), "relevance_level"),
        (Evaluator(QRELS, "RR"), "not evaluated"),
    ):
        with pytest.raises(InputError, match=message):
            result.compare(pickle.loads(pickle.dumps(other.evaluate(run))))
        with pytest.raises(InputError, match=message):
            other.evaluate(result)


def digest(qrels, measures="ndcg", **options):
    return Evaluator(qrels, measures, **options).scorer.provenance.digest


def test_the_digest_tells_fractions_apart_but_not_forms_of_a_whole_grade():
    whole, same, *fractions = (digest({"1": {"a": grade}}, fractional_grades=True) for grade in (1, 1.0, 1.25, 1.5))
    assert whole == same == digest({"1": {"a": 1}})
    assert len({whole, *fractions}) == 3


def test_the_digest_covers_the_labels_whatever_their_order():
    rows = [("1", "x", "a", 1), ("1", "y", "b", 1)]
    assert digest(rows, "NRBP") == digest(rows[::-1], "NRBP")
    others = [digest([rows[0], ("1", "x", "b", 1)], "NRBP"), digest(rows, "map_avgjg"), digest({"1": {"a": 1, "b": 1}})]
    assert len({digest(rows, "NRBP"), *others}) == 4
