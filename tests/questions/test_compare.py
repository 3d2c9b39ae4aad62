"""Comparisons on real runs, ranks, and the direction of a measure."""

import json
import warnings

import pytest
from support import DATA, B, dl19, experiment_cases, needs_data, random_table, scores_of, table_for, table_of

from trec_eval import Evaluator, InputError, Scores, ScoreTable, TrecEvalWarning, demo_scores

MEASURES = ["map", "ndcg@10"]
# From SciPy and statsmodels.
DL19 = """\
bm25_rm3 map 0.2993 0.3402 3.6974 0.0006255 0.002502
tasb map 0.2993 0.3953 2.9149 0.005684 0.01212
ada2 map 0.2993 0.4004 3.0419 0.004041 0.01212
splade map 0.2993 0.4382 3.9968 0.0002541 0.00127
bm25_rm3 ndcg@10 0.5058 0.5216 0.9175 0.3641 0.3641
tasb ndcg@10 0.5058 0.7210 5.2198 5.2e-06 3.64e-05
ada2 ndcg@10 0.5058 0.7035 4.8316 1.836e-05 0.0001101
splade ndcg@10 0.5058 0.7308 5.4726 2.269e-06 1.815e-05"""


@needs_data
def test_dl19_from_library_and_command(command):
    qrels, baseline, *candidates = paths = dl19("bm25", "bm25_rm3", "tasb", "ada2", "splade")
    line = "{candidate} {measure} {baseline_score:.4f} {candidate_score:.4f} {statistic:.4f} {p_raw:.4g} {p_adj:.4g}"
    for rows in (
        Evaluator(qrels, MEASURES).compare_against_baseline(baseline, candidates),
        json.loads(command("compare", *paths, "-m", "map", "-m", "ndcg@10", "--format", "json").out)["rows"],
    ):
        assert [line.format(**row) for row in rows] == DL19.splitlines()


@needs_data
def test_rank_sets_against_r():
    for case in experiment_cases("rank_sets"):
        columns = table_for(case, case["n"]) if "matrix" in case else table_of(dict(enumerate(case["columns"])))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TrecEvalWarning)
            ranks = ScoreTable(columns).compare_all(alpha=case["alpha"]).ranks()
        assert [list(ranks[str(name)]) for name in columns] == case["expected"]["simultaneous"], case


@needs_data
def test_six_real_collections_give_a_verdict_on_themselves_alone():
    table = Scores.read(DATA / "experiments/collections/unequal.csv.gz").compare("tasb")
    here, there, *_ = json.loads(table.to_json())["verdict"]
    assert here.startswith("On average over 6 collections, colberter is significantly higher than tasb: +0.0634")
    assert there == "No claim is made about new collections: that takes 10 or more, and there are 6."


FAR = [x + 1 + step / 100 for step, x in enumerate(B)]


@pytest.mark.parametrize(("measure", "better"), [("ms", "lower"), ("unj@5", None)])
def test_rankings_follow_the_direction(measure, better):
    table = scores_of(measure, better, slow=FAR, quick=B).compare()
    assert table.ranks() == {"quick": (1, 1), "slow": (2, 2)}
    assert [(row["system"], row["rank"]) for row in table.leaderboard().to_dict()] == [("quick", 1), ("slow", 2)]
    assert (table.to_dict()[0]["candidate"], "quick ranks first" in str(table)) == ("quick", True)


def test_bold_letters_and_the_verdict_follow_the_direction():
    scores = scores_of("ms", "lower", slow=FAR, quick=B)
    markdown = scores.compare("slow").to_markdown(brief=True)
    assert "**0.4283** ▼" in markdown
    assert "quick is significantly better than slow: -1.0550 on ms." in markdown
    assert "0.4283 a" in scores.compare("slow").styled(markers="letters").to_text(brief=True)


def test_equal_means_share_a_rank():
    board = scores_of(a=[0.1, 0.2, 0.6], b=[0.3, 0.3, 0.3], c=[0, 0.1, 0.1]).compare().leaderboard()
    assert [row["rank"] for row in board.to_dict()] == [1, 1, 3]


def test_the_leaderboard_names_and_counts_the_same_rivals():
    matrix = ScoreTable(random_table(1, 30, 12, gap=0.01)).compare_all()
    for row in matrix.leaderboard().to_dict():
        rivals = {name for name, p in matrix.pvalues_adjusted[row["system"]].items() if p > 0.05} - {row["system"]}
        assert (set(row["not_separated_from"].split("; ")), row["not_separated"]) == (rivals, len(rivals))


@pytest.mark.parametrize("correction", ["none", "fdr_bh", "fdr_by"])
def test_ranks_need_control_of_any_false_finding(correction):
    with pytest.raises(InputError, match=correction):
        demo_scores("map").compare(correction=correction).ranks()


def test_ranks_need_all_pairs():
    with pytest.raises(InputError, match="all pairs"):
        demo_scores("map").compare("baseline").ranks()


def test_letters_name_the_systems_that_are_beaten():
    text = scores_of(low=B, same=B[::-1], high=FAR).compare(["low", "same"]).to_text(brief=True)
    assert [line.split()[3:] for line in text.splitlines() if line.startswith("(")] == [[], [], ["ab"]]
