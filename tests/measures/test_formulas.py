"""Formulas on ordinary qrels, against values worked out from their definitions."""

import math
import random
from math import log2

import pytest
from support import ROOT, near, python

from trec_eval import InputError, evaluate
from trec_eval.measures.extras import WHOLE_CATALOG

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
    "hits@3": 1,
    "hits": 2,
    "f1": 1 / 2,
    "dcg@2": 2 / log2(3),
    "dcg_burges": 3 / log2(3) + 1 / log2(5),
    "ndcg@4-l2": 2 / log2(3) / (3 + 2 / log2(3)),
    "nDCG(gains={0:1,2:5})@2": (1 + 5 / log2(3)) / (5 + 3 / log2(3)),
    "ndcg.-1=1": (DCG + 1 / 2) / IDEAL,
    "dcg.-2=1": DCG + 1 / log2(6),
    "ERR(max_rel=3)@5": 3 / 8 / 2 + 5 / 8 * 1 / 8 / 4,
    "SetF(beta=0.5)": 1.5 * 2 / 5 * 2 / 3 / (1 / 5 + 2 / 3),
    "NumRet(rel=2)": 1,
    "RBP(rel=1)": 0.2 * (0.8 + 0.8**3),
    "RBP(rel=2,p=0.5)": 1 / 4,
    "rbp.5": (2 / 2 + 1 / 8) / 2,
    "rbp.p=0.5,1=1,2=1,3=1": (1 / 2 + 1 / 8) / 2,
    "rbp.p=0.5,0=6": (1 + 2 / 6 / 2 + 1 / 6 / 8) / 2,
    "rbp.p=1": 0,
    "Hole@4": 1 / 4,
    # The ideal is x, b, d. The overlaps at depths 1 to 5 are 0, 1, 1, 2, 2.
    "Compat(p=0.5)": (1 / 4 + 1 / 12 + 1 / 16 + 1 / 40) / (1 + 1 / 2 + 1 / 4 + 3 / 32 + 3 / 80),
    "Compat(p=0.5,normalize=False)": (1 / 4 + 1 / 12 + 1 / 16 + 1 / 40) / (31 / 16),
    "P(judged_only=True)@3": 2 / 3,
}


@pytest.mark.parametrize("measure", WORKED)
def test_worked_example_alone_and_among_all_others(measure):
    for measures in ([measure], list(WORKED)):
        assert evaluate(QRELS, RUN, measures).aggregate()[measure] == near(WORKED[measure])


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


def test_err_refuses_high_grades():
    with pytest.raises(InputError, match=r"'ERR@5'.*topic 't'.*grade 5"):
        evaluate({"t": {"a": 5}}, RUN, "ERR@5")


def test_every_measure_explains_itself(command):
    for name, definition in WHOLE_CATALOG.items():
        assert " ".join(definition.about.split()[:4]) in command("-h", "-m", name).out


def test_the_manual_has_every_measure():
    text = (ROOT / "docs/measures.md").read_text(encoding="utf-8").replace("\\*", "*")
    rows = {line.split("`")[1]: line for line in text.splitlines() if line.startswith("| `")}
    assert [name for name, each in WHOLE_CATALOG.items() if f"| {each.about} |" not in rows.get(name, "")] == []


def test_a_hole_is_a_document_that_no_topic_judges():
    result = evaluate({"1": {"a": 1}, "2": {"b": 0}}, {"1": ["b", "z"], "2": ["b"]}, "Hole@2 unj@2")
    assert result["1"] == {"Hole@2": 0.5, "unj_2": 1}


@pytest.mark.parametrize("measure", ["nDCG(gains={0:1})@3", "rbp.p=0.5,0=1"])
def test_a_gain_for_grade_zero_is_found_without_other_measures(measure):
    assert evaluate({"t": {"a": 0}}, {"t": ["a"]}, measure)["t"][measure] == (0.5 if "rbp" in measure else 1)


def test_ordinary_scoring_loads_no_other_kind_of_measure(files):
    code = "import sys; from trec_eval.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    loaded = python("-c", code, "-m", "all_trec", "-m", "nDCG@10", files.qrels, files.baseline).stdout.split()
    found = {name.split(".")[-1] for name in loaded if name.startswith("trec_eval")}
    assert "scorer" in found
    later = "extras diversity strata preferences overlap beir_hole labelled_judgments dialects"
    later += " custom exclusion z_scores explanation"
    assert not found & set(later.split())
