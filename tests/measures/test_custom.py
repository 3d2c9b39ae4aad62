"""A user's own measure."""

import math
import pickle

import pytest

from trec_eval import Evaluator, InputError, evaluate

# The ranking's grades are 0, 2, outside the pool, 1, pooled but unjudged. A grade 3 and a 0 are missed.
QRELS = {"t": {"a": 0, "b": 2, "d": 1, "e": -1, "x": 3, "y": 0}}
RUN = {"t": ["a", "b", "c", "d", "e"]}
TWO = {"1": {"a": 1}, "2": {"b": 1, "c": 2}}


def test_a_users_measure():
    seen = []

    def top_grade(ranking):
        seen.append(ranking)
        return ranking.grades[0] or 0

    result = evaluate(QRELS, RUN, [top_grade, {"depth": lambda ranking: len(ranking.grades)}])
    assert pickle.loads(pickle.dumps(result)).aggregate() == {"top_grade": 0, "depth": 5}
    assert (seen[0].topic, seen[0].grades, seen[0].relevant_ranks) == ("t", (0, 2, None, 1, -1), (2, 4))
    assert (seen[0].num_relevant, seen[0].ideal_grades) == (3, (3, 2, 1, 0, 0, -1))
    runs = {"x": {"1": ["a"], "2": ["c"]}, "y": {"1": ["a"], "2": ["b"]}}
    assert Evaluator(TWO, ["map", top_grade]).compare_all(runs, "top_grade").mean_diffs["x"]["y"] == 0.5


@pytest.mark.parametrize("function", [lambda _: 1 / 0, lambda _: math.nan, lambda _: None, lambda _: "1"])
def test_a_failing_measure_is_named_with_its_topic(function):
    with pytest.raises(InputError, match="measure 'mine' failed on topic 't'"):
        evaluate(QRELS, RUN, ["map", {"mine": function}])


def test_it_sees_the_documents_that_remain():
    seen = []
    options = {"exclude": {"t": ["a"]}, "max_docs_per_topic": 3, "judged_docs_only": True}
    evaluate(QRELS, RUN, {"mine": lambda ranking: seen.append(ranking) or 0}, **options)
    assert (seen[0].documents, seen[0].grades, seen[0].relevant_ranks) == (("b", "d"), (2, 1), (1, 2))
