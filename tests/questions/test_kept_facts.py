"""Narrowing, renaming, splitting and pickling lose nothing that decides a verdict."""

import pickle

import pytest
from support import A, B, differing, near, scores_of

from trec_eval import InputError, Scores, ScoreTable, stats

SCORES = scores_of(a=A, b=B)


def test_joining_what_was_split_keeps_the_weights():
    joined = Scores.join({"x": differing([0, 2]), "y": differing([4, 6])}, weights={"x": 3})
    assert Scores.join(joined.split()).compare("b")["a", "b", "score"].mean_diff == near((3 * 1 + 5) / 4)
    assert Scores.join(joined.split(), weights={"x": 1}).compare("b")["a", "b", "score"].mean_diff == near(3)


def test_a_renamed_measure_keeps_its_direction():
    slower = scores_of("ms", better="lower", old=[10, 11, 12, 13], new=[50, 52, 51, 55]).table()
    assert ScoreTable(slower, "score").gate("old", "new", 1, worst=60).verdict == "regression"
    with pytest.raises(InputError, match="opposite ways"):
        ScoreTable(slower, "map")


def test_a_collection_with_none_of_the_selected_systems_is_not_split_off():
    assert list(Scores.join({"x": SCORES, "y": scores_of(c=A)}).select("a").split()) == ["x"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SCORES.select([]), "systems is empty"),
        (lambda: SCORES.select(measures=[]), "measures is empty"),
        (lambda: SCORES.with_topics(by=len, columns={"topic": "id"}), "there is none"),
        (lambda: SCORES.gate("a", "b", 0.1, alpha=0.95), "chance of a false pass"),
        (lambda: SCORES.gate("a", "b", 0.1, alpha=0.5), "chance of a false pass"),
    ],
)
def test_an_argument_that_cannot_mean_what_it_says_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_plan_is_read_only_even_after_pickling():
    plan = pickle.loads(pickle.dumps(stats.power_plan(0.15, [0.05], topics=50)))
    for mapping in (plan.topics_needed, plan.power_now):
        with pytest.raises(TypeError, match="read-only"):
            mapping.clear()
