"""Rows and look-up in a family of comparisons."""

import pickle

import pytest
from support import A, B, near, scores_of

from trec_eval import Evaluator, InputError, Scores, adjust_pvalues

MEASURES = ["map", "ndcg@10"]


COLUMNS = [
    "candidate",
    "measure",
    "baseline_score",
    "candidate_score",
    "diff",
    "statistic",
    "p_raw",
    "p_adj",
    "significant",
]


def test_families_rows_and_look_up(files):
    evaluator = Evaluator(files.qrels, MEASURES)
    table = evaluator.compare_against_baseline(files.baseline, files.runs[1:])
    raw = [row["p_raw"] for row in table]
    assert (len(table), list(table.to_dict()[0])) == (6, COLUMNS)
    assert [row["p_adj"] for row in table] == adjust_pvalues(raw)
    separate = evaluator.compare_against_baseline(files.baseline, files.runs[1:], family="per_measure")
    assert [row["p_adj"] for row in separate] == adjust_pvalues(raw[:3]) + adjust_pvalues(raw[3:])
    single = evaluator.evaluate(files.pruned).compare(evaluator.evaluate(files.baseline), "ndcg_cut_10")
    assert table["pruned", "nDCG@10"].pvalue == single.pvalue == raw[5]
    assert pickle.loads(pickle.dumps(table)) == table


def test_all_pairs(files):
    matrix = Evaluator(files.qrels, MEASURES).compare_all(files.runs, correction="bonferroni")
    assert (matrix.measure, matrix.systems) == ("map", ("baseline", "tweaked", "reranked", "pruned"))
    assert matrix.pvalues_adjusted["pruned"]["baseline"] == near(
        6 * matrix.pvalues_raw["baseline"]["pruned"], absolute=0
    )
    assert matrix.mean_diffs["pruned"]["baseline"] == -matrix.mean_diffs["baseline"]["pruned"] < 0
    assert matrix.pvalues_adjusted["pruned"]["pruned"] == 1
    assert pickle.loads(pickle.dumps(matrix)) == matrix
    with pytest.raises(TypeError):
        matrix.pvalues_raw["pruned"]["baseline"] = 1


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_data_frames(library, files):
    frame = pytest.importorskip(library).DataFrame
    evaluator = Evaluator(files.qrels, MEASURES)
    table = evaluator.compare_against_baseline(files.baseline, files.runs[1:]).to_dataframe(backend=library)
    assert (type(table), list(table.columns), len(table)) == (frame, COLUMNS, 6)
    matrix = evaluator.compare_all(files.runs)
    assert matrix.to_dataframe(library)["pruned"].to_list() == list(matrix.pvalues_adjusted["pruned"].values())
    result = evaluator.evaluate(files.pruned)
    assert result.to_dataframe(backend=library)["map"].to_list() == list(result.to_numpy("AP"))
    tidy = result.to_dataframe("tidy", library)
    assert (list(tidy.columns), tidy["value"][1]) == (["query_id", "measure", "value"], result["q1"]["ndcg@10"])


JOINED = Scores.join({"x": scores_of("map", a=A, b=B, c=B[::-1]), "y": scores_of("map", a=B, b=A, c=A[::-1])})


def test_rows_come_overall_first_and_then_by_group():
    rows = JOINED.compare(["b", "c"]).to_dict()
    assert list(rows[0]) == ["candidate", "baseline", "measure", "group", *COLUMNS[2:]]
    assert [(row["baseline"], row["group"]) for row in rows] == [(b, group) for group in (None, "x", "y") for b in "bc"]


def test_look_up_within_a_group_and_either_way_round():
    table = JOINED.compare("b")
    assert table["a", "b", "AP", "x"].pvalue == table["b", "a", "map", "x"].pvalue == near(0.01792100596265)
    assert (table["a", "b", "map", "y"].mean_diff, table["b", "a", "map", "y"].mean_diff) == near((-0.09, 0.09))


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (("a", "c", "map"), "not tested"),
        (("z", "b", "map"), "no system 'z'"),
        (("a", "b", "P@5"), "not evaluated"),
        (("a", "b", "map", "z"), "no collection"),
        ("a", "index a table"),
    ],
)
def test_bad_look_ups(key, message):
    with pytest.raises(InputError, match=message):
        JOINED.compare("b")[key]


def test_a_one_sided_test_cannot_be_turned_round():
    with pytest.raises(InputError, match="not tested"):
        JOINED.compare("b", alternative="greater")["b", "a", "map"]


def test_a_pickled_table_gives_the_same_comparisons():
    table = JOINED.compare("b")
    text = str(table)
    assert str(pickle.loads(pickle.dumps(table))) == text


DESIGNS = {
    "collections": JOINED,
    "slices": scores_of(a=A, b=B).with_topics(by=lambda topic: int(topic) % 2),
    "clusters": scores_of(a=A, b=B).with_topics(cluster=lambda topic: int(topic) // 2),
    "weighted": scores_of(a=A, b=B).with_topics(weight=lambda topic: int(topic) + 1),
    "seeds": scores_of(a=[A, A[::-1], B], b=B),
    "human": scores_of(a=A, b=B).with_human(scores_of(a=B[:6], b=A[:6])),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_prints_in_every_format_and_states_its_method(design):
    scores = Scores(DESIGNS[design], better="higher")
    for result in (scores.compare("b"), scores.compare(), scores.table().compare_all(), scores.gate("b", "a", 0.01)):
        assert design.rstrip("s") in result.methods()
        assert all(result.render(name) for name in result.FORMATS)
