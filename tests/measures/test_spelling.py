"""From the ways people write a measure to the measure."""

import math
from math import log2

import pytest
from support import near

from trec_eval import Evaluator, InputError, evaluate, parse_measures
from trec_eval.measures.extras import WHOLE_CATALOG

# The ranking's grades are 0, 2, outside the pool, 1, pooled but unjudged. A grade 3 and a 0 are missed.
QRELS = {"t": {"a": 0, "b": 2, "d": 1, "e": -1, "x": 3, "y": 0}}
RUN = {"t": ["a", "b", "c", "d", "e"]}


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
        ("ndcg_cut_3", ["ndcg_at_3", "nDCG(cutoff=3)", "nDCG @ 3", "nDCG(gains={1:1})@3"]),
        ("relative_P_100", ["R_cap@100"]),
        ("success_10", ["HR@10", "hit_rate_at_10"]),
        ("set_relative_P", ["SetRelP", "SetP(relative=True)"]),
        ("set_F_0.5", ["SetF(beta=0.5)", "set_F.0.5"]),
        ("ndcg_2=5.0", ["nDCG(gains={0: 0, 1: 1, 2: 5})"]),
        (None, ["NumRet(rel=1)", "NumRelRet(rel=1)"]),
        (None, ["Compat", "Compat(p=0.95)"]),
        (None, ["RR@10", "mrr@10", "mrr_at_10"]),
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
        ("recip_rank.10", "RR@10"),
        ("Accuracy@5", "success@5"),
        ("Coverage@20", "StRecall@20"),
        ("AP(rel=1,rel=2)", "twice"),
        ("map(rel=1)-l2", "twice"),
        ("P(cutoff=5)@10", "cannot use cutoff=5"),
        ("NRBP(beta=2)", "beta takes a number from 0 to 1"),
        ("P_IA(alpha=0.3)@5", "cannot use alpha"),
        ("alpha_DCG@1000001", "to 1,000,000"),
        ("prefs_simp(judged_only=True)", "cannot use judged_only"),
        ("nDCG(dcg='exp-log2',gains={1:2})@5", "cannot use gains"),
        ("nDCG(gains={-1:2})@5", "0 or more"),
        ("ndcg.-3=1", "grade=gain"),
        ("RBP@10", "cannot take @10"),
        ("RBP(rel=1)@10", "cannot take @10"),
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


def test_spaces_separate_measures_but_not_their_options():
    keys = [each.key for each in parse_measures("nDCG@10  P(rel=2, judged_only=True)@5 P.1, 2")]
    assert keys == ["ndcg_cut_10", "P(rel=2,judged_only=True)@5", "P_1", "P_2"]


@pytest.mark.parametrize("spelling", ["ndeval", "all_prefs", "qrels_jg", "alpha_nDCG(alpha=0.3)", "iP", "dcg@1,2-l2"])
def test_the_labels_of_a_list_spell_its_members(spelling):
    for measure in parse_measures(spelling):
        assert [each.identity for each in parse_measures(measure.label)] == [measure.identity]


@pytest.mark.parametrize(
    ("spelling", "reach"),
    [
        ("P@7", 7),
        ("map", math.inf),
        ("num_rel", 0),
        ("P(judged_only=True)@7", math.inf),
        ("xinfAP", 1000),
        ("strec@5", 5),
    ],
)
def test_reach(spelling, reach):
    assert parse_measures(spelling)[0].reach == reach


@pytest.mark.parametrize(("name", "builtin"), [("AP", "AP"), ("map", "AP"), ("P_5", "P@5")])
def test_a_users_measure_may_not_take_the_name_of_another(name, builtin):
    for measures in ([builtin, {name: len}], [{name: len}, builtin]):
        with pytest.raises(InputError, match=f"both named '{name}'"):
            parse_measures(measures)


def test_no_name_is_hidden_by_a_shorter_one():
    for entry in WHOLE_CATALOG.values():
        for name in (entry.name, *entry.aliases.split()):
            has_cutoffs = entry.parameter and entry.parameter.each == "d"
            assert parse_measures(name + "@5" if has_cutoffs else name)[0].name == entry.name


@pytest.fixture(params=["ir_measures", "trec_eval.compat.ir_measures"])
def objects(request):
    return pytest.importorskip(request.param)


def test_an_object_keeps_its_cutoff_and_options_in_look_up(objects):
    measures = [objects.nDCG, objects.nDCG @ 2, objects.AP, objects.AP(rel=2)]
    means = evaluate(QRELS, RUN, measures).aggregate()
    assert [means[each] for each in measures[1:]] == near([2 / log2(3) / (3 + 2 / log2(3)), 1 / 3, 1 / 4])
    assert objects.nDCG @ 3 not in means


def test_an_object_keeps_its_own_defaults(objects):
    means = evaluate({"t": {"a": 1}}, {"t": ["a"]}, [objects.RBP, "rbp"]).aggregate()
    assert [means[objects.RBP], means[objects.RBP(p=0.8)], means["rbp"]] == near([0.2, 0.2, 0.1])


def test_a_level_on_an_object_counts_even_where_its_text_omits_it(objects):
    means = evaluate(QRELS, RUN, [objects.AP, objects.AP(rel=1)], relevance_level=2).aggregate()
    assert [means[objects.AP], means[objects.AP(rel=1)]] == near([1 / 4, 1 / 3])


def test_a_level_that_equals_the_evaluators_is_the_same_measure_in_look_up(objects):
    assert evaluate(QRELS, RUN, objects.AP(rel=1)).aggregate()["map"] == near(1 / 3)
    means = evaluate(QRELS, RUN, "map", relevance_level=2).aggregate()
    assert means[objects.AP(rel=2, judged_only=False)] == 1 / 4
    assert objects.AP(rel=1) not in means


def test_a_measure_defined_through_ir_measures_is_not_taken_for_ours():
    with pytest.raises(InputError, match="'AP' works on data frames"):
        parse_measures(pytest.importorskip("ir_measures").define_byquery(lambda qrels, run: 1, name="AP"))
