"""Making scores, narrowing them, and drawing from them."""

import json
import math
import random

import pytest
from support import A, differing, near, random_table, scores_of, within_monte_carlo

from trec_eval import Evaluator, InputError, Repeats, Scores, ScoreTable, stats


def test_choice_of_measures(files):
    official = Evaluator(files.qrels).compare_against_baseline(files.baseline, [files.pruned])
    assert {"map", "P_10"} < set(official.measures)
    assert not {"runid", "num_q", "num_ret"} & set(official.measures)
    geometric = Evaluator(files.qrels, "gm_map").evaluate(files.pruned).aggregate()["gm_map"]
    assert official["pruned", "gm_map"].mean_a == near(math.log(geometric))
    assert "gm_map as the mean of logarithms" in official.methods()
    with pytest.raises(InputError, match="one measure is needed"):
        Evaluator(files.qrels, ["P@5", "RR"]).compare_all(files.runs)
    for name in ("runid", "num_q", "relstring"):
        with pytest.raises(InputError, match="cannot be compared"):
            Evaluator(files.qrels, name).compare_all(files.runs)


def test_audit():
    rng = random.Random(0)
    base = {topic: rng.random() for topic in range(60)}
    table = {"base": base, "skewed": {topic: x + rng.expovariate(10) - 0.1 for topic, x in base.items()}}
    audit = ScoreTable(table).audit(trials=60, seed=0)
    rates = {each.test: each.rate for each in audit.rates if each.n == 5000}
    assert rates["wilcoxon"] > 0.9 > 0.2 > rates["paired_t"]
    assert "Use the paired t-test" in " ".join(str(audit).split("\n\n")[0].split())
    with pytest.raises(InputError, match="both wins and losses"):
        ScoreTable(random_table(0, 2, 10, gap=1)).audit()


def test_runs_and_their_saved_scores_give_one_table(files, write):
    scores = Evaluator(files.qrels, ["map", "P@5"]).scores(files.runs)
    assert Scores.read(write("long.csv", scores.to_csv())).compare().to_dict() == scores.compare().to_dict()


def test_a_name_may_hold_repeats_of_runs_or_of_files(files, write):
    evaluator = Evaluator(files.qrels, "map")
    paths = [write(f"{at}.json", json.dumps(evaluator.evaluate(run).per_query())) for at, run in enumerate(files.runs)]
    from_runs = evaluator.compare_against_baseline(files.baseline, {"new": Repeats(files.runs[1:])})["new", "map"]
    from_files = Scores.read({"old": paths[0], "new": Repeats(paths[1:])}).compare("old")["new", "old", "map"]
    assert (from_runs.mean_a, from_runs.pvalue) == (near((0.4175 + 0.5707 + 0.2968) / 3, 1e-3), near(from_files.pvalue))
    assert from_runs.df < 3


def test_repeats_have_no_single_result(files):
    with pytest.raises(InputError, match="scores"):
        Evaluator(files.qrels).evaluate(Repeats(files.runs))


def test_a_named_source_holds_one_system(write):
    with pytest.raises(InputError, match="several systems"):
        Scores.read({"one": write("long.csv", "system,topic,score\na,1,0.1\nb,1,0.2\na,2,0.3\nb,2,0.5\n")})
    log = Scores.read({"one": write("log.csv", "topic,a,b\n1,0.1,0.2\n2,0.3,0.5\n")})
    assert (log.systems, log.measures) == (("one",), ("a", "b"))


def test_pilot_power_uses_the_differences_of_all_pairs():
    # The three pairs' differences have the variances 1, 4 and 1.
    plan = scores_of(a=[0, 0, 0], b=[1, 2, 3], c=[2, 4, 6]).table().power([1.0])
    assert plan.to_dict()[0]["topics_needed"] == stats.topics_needed(1.0, math.sqrt(2))


def test_drawn_topics_are_seeded_and_uniform():
    scores = differing(A)
    assert scores.draw_topics(5, seed=1) == scores.draw_topics(5, seed=1) != scores.draw_topics(5, seed=2)
    assert within_monte_carlo(sum("0" in scores.draw_topics(3, seed) for seed in range(1000)) / 1000, 0.25, 1000)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({}, "expected"),
        ({"a": {"q1": 0.5}}, "ScoreTable"),
        ({"a": {"map": {1: "high"}}}, "finite"),
        ({1: {}, "1": {}}, "once"),
    ],
)
def test_bad_mappings(mapping, message):
    with pytest.raises(InputError, match=message):
        Scores(mapping)
