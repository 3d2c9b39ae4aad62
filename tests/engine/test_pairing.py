"""Lining scores up by topic, and what an absent score may count as."""

import math

import pytest
from support import A, B, differing, near, scores_of, table_of

from trec_eval import Evaluator, InputError, Scores, ScoreTable

QRELS = {str(topic): {"a": 1} for topic in range(4)}


def test_skipping_uses_the_topics_that_any_run_answers():
    runs = {"x": {"0": ["a"], "1": ["a"]}, "y": {"1": ["b", "a"], "2": ["a"]}}
    result = Evaluator(QRELS, "RR", complete_set_average=False).compare_all(runs)["x", "y"]
    assert (result.n, result.mean_a, result.mean_b) == (3, near(2 / 3), near(1 / 2))


def test_empty_cells():
    table = ScoreTable(table_of({"x": [0.5, None, 0.25, 1], "y": [0.25, 0.5, 0.5, 0.5]}))
    with pytest.raises(InputError, match="'x' has no score for topic '2'"):
        table.compare_all()
    assert table.compare_all(missing="zero").mean_diffs["x"]["y"] == 0
    assert table.compare_against_baseline("y", missing="skip")["x", "score"].mean_diff == near(0.5 / 3)
    with pytest.raises(InputError, match="would reward"):
        ScoreTable(table_of({"x": [-1, None], "y": [-1, -2]})).compare_all(missing="zero")


@pytest.mark.parametrize("measure", ["utility", "rbp_resid", "unj@5", "num_nonrel_judged_ret"])
def test_a_zero_that_would_reward_is_refused(measure):
    runs = {"whole": {topic: ["a", "b"] for topic in QRELS}, "cut": {"0": ["a"], "1": ["a"]}}
    with pytest.raises(InputError, match=r"'cut' lacks topic '2', '3'.*would reward"):
        Evaluator(QRELS, measure, complete_set_average=True).compare_all(runs)


def test_what_became_of_empty_cells_is_noted():
    scores = scores_of("map", x=[0.5, None, 0.25, 1], y=[0.25, 0.5, 0.5, 0.5])
    assert scores.compare(missing="zero").notes == ("Empty cells of map score zero: 1 of 4 for x.",)
    [note] = scores.compare(missing="skip").notes
    assert note == "1 of 4 topics have an empty cell for map, and are left out: 1 for x."


def test_an_empty_cell_of_gm_map_is_the_worst_score():
    scores = scores_of("gm_map", x=[None, -1.0], y=[-2.0, -1.5])
    assert scores.compare("y", missing="zero")["x", "y", "gm_map"].mean_a == near((math.log(0.00001) - 1) / 2)


def test_a_zero_would_reward_where_the_user_says_lower_is_better():
    with pytest.raises(InputError, match="lower is better"):
        scores_of("ms", "lower", x=[90, None, 80], y=[70, 75, 60]).compare(missing="zero")


def test_a_sparse_table_is_refused_without_being_filled():
    scores = Scores({system: {"map": {2 * system: 0.5, 2 * system + 1: 0.2}} for system in range(6000)})
    for missing, message in (("error", "has no map"), ("zero", "limit"), ("skip", "two topics")):
        with pytest.raises(InputError, match=message):
            scores.compare("0", missing=missing)


LACKING = {"web": scores_of(base=B, a=A, new=A[::-1]), "news": scores_of(base=B[::-1], a=[x * 1.1 for x in A])}


def test_a_system_that_lacks_a_collection_is_an_error_that_names_both():
    for missing in ("error", "zero"):
        with pytest.raises(InputError, match=r"'new' has no scores.*'news'"):
            Scores.join(LACKING).compare("base", missing=missing)


@pytest.mark.parametrize("baselines", ["base", None])
def test_a_skipped_collection_gets_a_dash_and_no_average(baselines):
    table = Scores.join(LACKING).compare(baselines, missing="skip")
    assert [row["group"] for row in table if "new" in (row["candidate"], row["baseline"])] in (["web"], ["web", "web"])
    assert table.family_size == 1
    means = str(table).split("\n\n")[1]
    assert next(line for line in means.splitlines() if " new " in f" {line}").split()[-2:] == ["-", "-"]
    assert all(table.render(name) for name in table.FORMATS)


def test_an_incomplete_seed_is_named():
    with pytest.raises(InputError, match="seed '2' of 'a' has no score for topic '1'"):
        scores_of(a=[[1, 2, 3], [1, None, 2]], b=[0, 1, 0]).compare("b")


def test_a_system_needs_the_same_seeds_on_every_collection():
    two, three = scores_of(a=[A, B], b=B), scores_of(a=[A, B, A], b=B)
    with pytest.raises(InputError, match="same seeds"):
        Scores.join({"x": two, "y": three}).compare("b")


def test_single_runs_and_two_seeds_are_noted():
    notes = " ".join(scores_of(a=[A, B], b=B).compare("b").notes)
    assert "deterministic: b" in notes
    assert "Two seeds say little about their variance: a" in notes


def test_topics_of_weight_zero_are_left_out_even_if_their_cells_are_empty():
    table = scores_of(a=[1, 3, None], b=[0, 0, 9]).with_topics(weight={0: 2, 1: 2, 2: 0}).compare("b")
    assert (table["a", "b", "score"].n, table["a", "b", "score"].mean_diff) == (2, 2)
    assert any("weight 0" in note for note in table.notes)


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (differing(A).with_topics(cluster=lambda topic: "one"), "two clusters"),
        (differing(A).with_topics(weight=lambda topic: topic == "0"), "two topics"),
        (differing(A).with_human(differing(B[:2])), "three human-judged"),
        (Scores.join({"x": differing(A), "y": differing([1])}), "two topics.*'y'"),
    ],
    ids=["clusters", "weights", "human", "collection"],
)
def test_too_few_observations(scores, message):
    with pytest.raises(InputError, match=message):
        scores.compare("b")


def test_a_human_sample_states_its_assumption():
    notes = " ".join(differing(A).with_human(differing(B[:5])).compare("b").notes)
    assert "must be a random sample" in notes
    assert "fewer than 10 human-judged topics" in notes
