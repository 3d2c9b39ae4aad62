"""Formulas against values worked out from their definitions; ranking; spellings; users' own measures."""

import math
import pickle
import random
from math import log2

import pytest
from support import near, random_collection

from trec_eval import Evaluator, InputError, TrecEvalWarning, evaluate
from trec_eval.measures.catalog import CATALOG

# The ranking's grades are 0, 2, outside the pool, 1, pooled but unjudged. A grade 3 and a 0 are missed.
QRELS = {"t": {"a": 0, "b": 2, "d": 1, "e": -1, "x": 3, "y": 0}}
RUN = {"t": ["a", "b", "c", "d", "e"]}
DCG, IDEAL = 2 / log2(3) + 1 / log2(5), 3 + 2 / log2(3) + 1 / 2
WORKED = {
    "num_ret": 5,
    "num_rel": 3,
    "num_rel_ret": 2,
    "num_nonrel_judged_ret": 1,
    "map": 1 / 3,
    "map@2": 1 / 6,
    "gm_map": 1 / 3,
    "Rprec": 1 / 3,
    "bpref": 1 / 3,
    "gm_bpref": 1 / 3,
    "RR": 1 / 2,
    "RR@1": 0,
    "P@4": 1 / 2,
    "P@10": 1 / 5,
    "recall@2": 1 / 3,
    "relative_P@4": 2 / 3,
    "success@1": 0,
    "success@2": 1,
    "f1@4": 4 / 7,
    "iprec_at_recall.0.8": 1 / 2,
    "iprec_at_recall.0.9": 0,
    "11pt_avg": 4.5 / 11,
    "Rprec_mult.2": 1 / 3,
    "infAP": (1 / 2 + 1 / 2 * 1e-5 / (1 + 2e-5) + 1 / 4 + 2 / 4 * 1 / 2) / 3,
    "utility": -1,
    "binG": (1 / log2(3) + 1 / 2) / 3,
    "G": (2 / log2(5) + 1 / log2(6)) / 6,
    "dcg": DCG,
    "ideal_dcg": IDEAL,
    "ndcg": DCG / IDEAL,
    "ndcg@2": 2 / log2(3) / (3 + 2 / log2(3)),
    "ndcg_rel": (2 / log2(3) / (3 + 2 / log2(3)) + 2 * DCG / IDEAL) / 3,
    "Rndcg": (2 / log2(3) / (3 + 2 / log2(3)) + (2 / log2(3) + DCG) / IDEAL) / 4,
    "ndcg_burges@5": (3 / log2(3) + 1 / log2(5)) / (7 + 3 / log2(3) + 1 / 2),
    "ERR@5": 3 / 16 / 2 + 13 / 16 * 1 / 16 / 4,
    "Judged@10": 3 / 5,
    "unj@10": 2 / 10,
    "rbp.p=0.5": (2 / 3 / 2 + 1 / 3 / 8) / 2,
    "rbp_resid.p=0.5": (1 / 4 + 1 / 16) / 2 + 1 / 32,
    "yaap": math.log(2 / 3),
    "set_P": 2 / 5,
    "set_recall": 2 / 3,
    "set_relative_P": 2 / 3,
    "set_map": 4 / 15,
    "set_F": 1 / 2,
    "AP(rel=2)": 1 / 4,
    "P(judged_only=True)@3": 2 / 3,
}


@pytest.mark.parametrize("measure", WORKED)
def test_worked_example_alone_and_among_all_others(measure):
    for measures in ([measure], list(WORKED)):
        assert evaluate(QRELS, RUN, measures).aggregate()[measure] == near(WORKED[measure])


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


def test_an_emptied_ranking_gives_no_nan():
    values = evaluate({"t": {"a": 1}}, {"t": ["z"]}, ["all_trec", "Judged", "yaap"], judged_docs_only=True).aggregate()
    assert all(map(math.isfinite, values.values()))
    assert values["11pt_avg"] == 0


def test_recall_levels_round_halves_up():
    qrels = {"t": dict.fromkeys("abcde", 1)}
    assert evaluate(qrels, {"t": list("abzc")}, "iprec_at_recall.0.5")["t"] == {"iprec_at_recall_0.50": 3 / 4}


def test_a_perfect_ranking_scores_one_whatever_the_gains():
    rng = random.Random(1)
    for _ in range(50):
        gains = {grade: rng.random() for grade in (0, 1, 2, 3)}
        spelling = "ndcg." + ",".join(f"{grade}={gain}" for grade, gain in gains.items())
        run = {"t": {str(grade): gain for grade, gain in gains.items()}}
        assert evaluate({"t": {str(grade): grade for grade in gains}}, run, spelling)["t"][spelling] == near(1)


def test_identical_ids_are_removed_without_changing_the_input():
    run = {"t": {"t": 9.0, "a": 1.0}}
    assert evaluate({"t": {"a": 1}}, run, "RR", ignore_identical_ids=True)["t"]["RR"] == 1
    assert evaluate({"t": {"a": 1}}, run, "RR")["t"]["RR"] == 0.5


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("P_5", ["P.5", "P_5", "p@5", "precision@5"]),
        ("map", ["AP", "MAP"]),
        ("map_cut_3", ["map@3", "AP@3", "map_cut.3"]),
        ("ndcg_cut_10", ["nDCG@10", "NDCG_CUT_10", 'nDCG(dcg="log2")@10']),
        ("recip_rank", ["RR", "MRR"]),
        ("recall_7", ["R@7", "Recall@7"]),
        ("success_1", ["Success@1", "hit_rate@1"]),
        ("Rprec", ["r-precision", "RPREC"]),
        ("rbp_p=0.8", ["rbp.p=0.8", "RBP(p=0.8)"]),
        ("iprec_at_recall_0.50", ["IPrec@0.5", "iprec_at_recall..5"]),
        (None, ["RR@10", "mrr@10"]),
        (None, ["mrr@10-l2", "RR(rel=2)@10"]),
        (None, ["ndcg_burges@3", 'nDCG(dcg="exp-log2")@3']),
    ],
)
def test_every_spelling_evaluates_and_looks_up(key, spellings):
    for spelling in spellings:
        result = evaluate(QRELS, RUN, [spelling, *spellings][:: 1 if key else len(spellings) + 1])
        [(name, value)] = result.aggregate().items()
        assert name == (key or spelling)
        assert all(result.aggregate()[other] == result["t"][other] == value for other in spellings)


def test_every_key_is_a_spelling_of_itself():
    measures = ["all_trec", "P(rel=2)@1,2", "RR@3,4-l2", "utility.2,-1,0,0", "ndcg.1=3", "11pt_avg..25,.5", "ERR"]
    for key, value in evaluate(QRELS, RUN, measures)["t"].items():
        assert evaluate(QRELS, RUN, [key])["t"] == {key: value}


@pytest.mark.parametrize(
    ("spelling", "message"),
    [
        ("ndgc@10", "did you mean ndcg@10"),
        ("P@0", "cutoffs of 1 or more"),
        ("P@2.5", "whole cutoffs"),
        ("P@", "cutoffs"),
        ("map.10", "AP@10"),
        ("R", "needs a cutoff"),
        ("bpref@5", "cannot take"),
        ("nDCG(rel=2)@10", "does not use a relevance level"),
        ("P(foo=1)@5", "foo"),
        ("rbp.p=1.5", "persistence"),
        ("utility.1,2", "four weights"),
        ("map,P@5", "by itself"),
        ("iprec_at_recall.0.101,0.102", "both named"),
        ("", "unknown measure"),
        (5, "must be a name"),
    ],
)
def test_bad_measures(spelling, message):
    with pytest.raises(InputError, match=message):
        Evaluator(QRELS, [spelling])


def test_unevaluated_measure_is_an_error_with_near_names():
    values = evaluate(QRELS, RUN, ["ndcg@10"]).aggregate()
    with pytest.raises(InputError, match="did you mean ndcg@10"):
        values["ndcg@20"]
    assert "nDCG@10" in values
    assert "map" not in values


def test_err_refuses_high_grades():
    with pytest.raises(InputError, match=r"'ERR@5'.*topic 't'.*grade 5"):
        evaluate({"t": {"a": 5}}, RUN, "ERR@5")


TWO = {"1": {"a": 1}, "2": {"b": 1, "c": 2}}


def test_unanswered_topics():
    with pytest.warns(TrecEvalWarning, match="1 of 2 judged topics") as caught:
        result = evaluate(TWO, {"1": ["a"], "9": ["a"]}, ["map", "num_rel", "gm_map", "yaap"])
    assert (len(caught), caught[0].filename) == (1, __file__)
    assert (result.missing_topics, result.unjudged_topics) == (("2",), ("9",))
    assert result["2"] == {"map": 0, "num_rel": 2, "gm_map": math.log(1e-5), "yaap": math.log(1 / 3)}
    assert evaluate(TWO, {"1": ["a"], "2": {}}, "map", complete_set_average=True).aggregate() == {"map": 0.5}
    assert evaluate(TWO, {"1": ["a"]}, "map", complete_set_average=False).aggregate() == {"map": 1}
    with pytest.raises(InputError, match=r"complete_set_average=True.*complete_set_average=False"):
        evaluate({**TWO, "3": {"a": 1}}, {"1": ["a"]})
    with pytest.raises(InputError, match=r"no topic in common.*'q1'.*'1'"):
        evaluate(TWO, {"q1": ["a"]}, complete_set_average=True)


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


def test_every_measure_explains_itself(command):
    for name, definition in CATALOG.items():
        assert " ".join(definition.about.split()[:4]) in command("-h", "-m", name).out
