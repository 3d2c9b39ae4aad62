"""Measures on preferences and on judgment groups."""

import random
from itertools import combinations

import pytest
from support import near

from trec_eval import Evaluator, InputError, evaluate


def test_preferences_are_closed_and_counted_once():
    # a > b > c by two subgroups, and a > b again by a third.
    rows = [
        ("t", "g", at, each, level) for at, pair in enumerate(["ab", "bc", "ab"]) for each, level in zip(pair, (2, 1))
    ]
    values = evaluate(rows, {"t": ["b", "a"]}, "all_prefs")["t"]
    assert (values["prefs_num_prefs_poss"], values["prefs_num_prefs_ful"]) == (3, 2)
    assert (values["prefs_simp_ret"], values["prefs_simp_imp"]) == (0, 2 / 3)


def test_ties_go_by_ascending_id():
    rows = [("t", "g", "a", 1), ("t", "g", "b", 0)]
    assert evaluate(rows, {"t": {"a": 1.0, "b": 1.0}}, "prefs_simp")["t"] == {"prefs_simp": 1}


def test_against_a_count_of_pairs():
    for seed in range(60):
        rng = random.Random(seed)
        groups = [{each: rng.choice([0, 0.5, 1, 2]) for each in rng.sample("abcdefgh", 5)} for _ in range(3)]
        ranking = rng.sample("abcdefghz", rng.randint(1, 7))
        rows = [("t", f"g{at}", *pair) for at, levels in enumerate(groups) for pair in levels.items()]
        values = evaluate(rows, {"t": ranking}, "all_prefs")["t"]
        for scope, least in (("", 0), ("_imp", 1), ("_ret", 2)):
            votes = [
                [
                    levels[a] > levels[b] and a in ranking
                    for levels in groups
                    if {a, b} <= levels.keys() and levels[a] != levels[b]
                ]
                for a, b in combinations(dict.fromkeys([*ranking, *"abcdefgh"]), 2)
                if (a in ranking) + (b in ranking) >= least
            ]
            votes = list(filter(None, votes)) or [[False]]
            assert values[f"prefs_simp{scope}"] == near(sum(map(sum, votes)) / sum(map(len, votes)))
            assert values[f"prefs_pair{scope}"] == near(sum(sum(each) / len(each) for each in votes) / len(votes))


def test_non_relevant_documents_are_added_to_match_the_relevant():
    rows = [("t", "g", "a", 1), ("t", "g", "b", 1), ("t", "g", "c", 0)]
    assert evaluate(rows, {"t": ["c", "a"]}, "prefs_avgjg_Rnonrel")["t"] == {"prefs_avgjg_Rnonrel": 1 / 4}


def test_an_unanswered_topic_keeps_its_preferences():
    rows = [(topic, "g", each, level) for topic in "tu" for each, level in (("a", 1), ("b", 0))]
    assert set(evaluate(rows, {"t": ["a"]}, "prefs", complete_set_average=True)["u"].items()) >= {
        ("prefs_num_prefs_poss", 1),
        ("prefs_simp", 0),
    }


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("t g 3 c 2\nt g 3 a 1\n", r"prefs, line 5: topic 't', group 'g': the preferences form a cycle: '.', '.', '.'"),
        ("t g 3 c 0\nt g 3 d 1\n", r"line 5: .*both level 0 and a higher level: 'c'"),
        ("t g 3 c -1\n", "line 5: the level of a preference must be 0 or more"),
        ("t g 2 c 1\n", "line 5: topic 't', group 'g', subgroup '2': the document 'c' is judged twice"),
    ],
)
def test_bad_preferences_are_named_with_their_place(last, message, write):
    with pytest.raises(InputError, match=message):
        Evaluator(write("prefs", "t g 1 a 2\nt g 1 b 1\nt g 2 b 2\nt g 2 c 1\n" + last), "prefs")


def test_groups_are_scored_alone_and_averaged():
    rows = [("t", "ann", "a", 1), ("t", "bob", "a", 0), ("t", "bob", "b", 2), ("t", "cy", "a", 0)]
    run = {"t": ["z", "a", "b"]}
    assert evaluate(rows, run, "map_avgjg")["t"] == near({"map_avgjg": (1 / 2 + 1 / 3) / 3})
    assert evaluate(rows, run, "P_avgjg.2", 2, judged_docs_only=True)["t"] == near({"P_avgjg_2": 1 / 6})
