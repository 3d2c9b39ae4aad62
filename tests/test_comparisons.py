"""Families, pairing, stored results and the gate."""

import json
import math
import os
import pickle

import pytest
from support import DATA, near, needs_data, random_table, table_of

from trec_eval import EvalResult, Evaluator, InputError, ScoreTable, TrecEvalWarning, adjust_pvalues, report_progress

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


def dl19(*names):
    return [DATA / "dl19/qrels.txt", *(DATA / f"dl19/{name}.run" for name in names)]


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
@pytest.mark.parametrize(("runs", "status"), [("bm25 splade", 0), ("splade bm25", 1), ("bm25 bm25_rm3", 3)])
def test_dl19_gate(runs, status, command):
    assert command("gate", *dl19(*runs.split()), "-m", "ndcg@10", "--margin", "0.01").status == status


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


def test_names_stay_distinct(files, write):
    with open(files.pruned) as file:
        text = file.read()
    paths = [write("a/run.txt", text), write("b/run.txt", text), write("run.bm25", text)]
    table = Evaluator(files.qrels, "map").compare_against_baseline(paths[0], [*paths[1:], paths[0]])
    assert (table.baseline, table.candidates) == ("a/run", ("b/run", "run.bm25", "a/run (2)"))
    assert {row["p_adj"] for row in table} == {1}


QRELS = {str(topic): {"a": 1} for topic in range(4)}


def test_skipping_uses_the_topics_that_any_run_answers():
    runs = {"x": {"0": ["a"], "1": ["a"]}, "y": {"1": ["b", "a"], "2": ["a"]}}
    result = Evaluator(QRELS, "RR", complete_set_average=False).compare_all(runs)["x", "y"]
    assert (result.n, result.mean_a, result.mean_b) == (3, near(2 / 3), near(1 / 2))


def test_unlike_results_are_not_compared():
    run = {topic: ["a"] for topic in QRELS}
    result = Evaluator(QRELS, "map").evaluate(run)
    assert result.compare(Evaluator(dict(reversed(QRELS.items())), "AP").evaluate(run)).pvalue == 1
    for other, message in (
        (Evaluator({**QRELS, "0": {"a": 2}}, "map"), "different judgments"),
        (Evaluator(QRELS, "map", relevance_level=2), "relevance_level"),
        (Evaluator(QRELS, "RR"), "not evaluated"),
    ):
        with pytest.raises(InputError, match=message):
            result.compare(pickle.loads(pickle.dumps(other.evaluate(run))))
        with pytest.raises(InputError, match=message):
            other.evaluate(result)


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


def test_limits_and_warnings():
    table = ScoreTable(random_table(0, 10, 20))
    with pytest.warns(TrecEvalWarning, match="too few.*at least 900"):
        table.compare_all("permutation", num_resamples=500)
    with pytest.warns(TrecEvalWarning, match="as small as 500 resamples allow"):
        ScoreTable(random_table(0, 40, 20, gap=0.002)).compare_all("permutation", "hochberg", num_resamples=500, seed=0)
    with pytest.raises(InputError, match="all pairs only"):
        table.compare_against_baseline("s0", correction="tukey")
    with pytest.raises(InputError, match="limit of 2,000"):
        Evaluator(QRELS).compare_all(dict.fromkeys(range(2001), "never read"))


def test_progress(files):
    calls = []
    with report_progress(lambda *call: calls.append(call)):
        Evaluator(files.qrels, "map").compare_against_baseline(
            files.baseline, [files.pruned], None, "permutation", num_resamples=40_000
        )
    assert calls == [*(("runs", at, 2) for at in range(3)), *(("resamples", at, 3) for at in range(4))]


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


@pytest.mark.parametrize("name", ["saved.json", "saved.json.gz"])
def test_a_saved_result_compares_as_the_original(name, files, tmp_path):
    evaluator = Evaluator(files.qrels, ["all_trec", "RR(rel=2)@10", {"mine": lambda ranking: ranking.num_relevant}])
    original, other = evaluator.evaluate(files.baseline), evaluator.evaluate(files.reranked)
    original.save(tmp_path / name)
    restored = EvalResult.read(tmp_path / name)
    assert (restored, restored.aggregate()) == (original, original.aggregate())
    assert evaluator.evaluate(tmp_path / name) == original
    for measure in ("gm_map", "mrr@10-l2", "mine"):
        found, expected = (other.compare(each, measure, "bootstrap", 500, 1) for each in (restored, original))
        assert {**found.to_dict()[0], "name_b": ""} == {**expected.to_dict()[0], "name_b": ""}


# Format version 1, as released. The digest is the SHA-256 of the text ["1", [["a", 1]]]["2", [["a", 1]]].
VERSION_1 = """{"format": "trec_eval.result", "format_version": 1, "written_by": "trec_eval 0.1.0", "run_id": "old",
"judgments_sha256": "d65bf19836172421bccb5abec78e3d950ccebd917d03c08c5ea2ce8ec3eb2a6e",
"options": {"relevance_level": 1, "judged_docs_only": false, "max_docs_per_topic": null, "num_docs_in_coll": 0,
"ignore_identical_ids": false, "skip_missing": true},
"measures": [{"key": "recip_rank", "label": "RR", "custom": false, "from_group": false}],
"missing_topics": ["2"], "unjudged_topics": [], "topics": {"1": {"recip_rank": 0.5}, "2": {"recip_rank": 0.0}}}"""


def test_format_version_1_keeps_opening(write):
    evaluator = Evaluator({"1": {"a": 1}, "2": {"a": 1}}, "MRR", complete_set_average=False)
    result = evaluator.evaluate(write("old.json", VERSION_1))
    assert (result.aggregate(), result.run_id, result.missing_topics) == ({"recip_rank": 0.5}, "old", ("2",))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('version": 1', 'version": 2', "upgrade"),
        ("0.5", "NaN", "damaged"),
        ('"topics"', '"x"', "damaged"),
        ("trec_eval.result", "", "not a saved"),
    ],
)
def test_damaged_saves(old, new, message, write):
    with pytest.raises(InputError, match=message):
        EvalResult.read(write("old.json", VERSION_1.replace(old, new)))


def test_a_failed_save_leaves_the_old_file(write, tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = write("saved.json", VERSION_1)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match="No space"):
        EvalResult.read(path).save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == [VERSION_1]


def gate_on(differences, margin, **options):
    table = ScoreTable(table_of({"old": [0.5] * len(differences), "new": [0.5 + each for each in differences]}))
    return table.gate("old", "new", margin, **options)


def test_gate_verdicts():
    # Mean -0.01, standard error 0.01, one degree of freedom: the 95% point of t is tan(0.45 pi).
    bound = 0.01 + 0.01 * math.tan(0.45 * math.pi)
    assert gate_on([0, -0.02], 0.1).checks[0].lower_bound == near(-bound)
    assert [gate_on([0, -0.02], bound + step).exit_code for step in (1e-6, -1e-6)] == [0, 3]
    assert gate_on([-0.1, -0.12, -0.11], 0.01).verdict == "regression"
    assert gate_on([-0.001, -0.0012, -0.0011], 0.01).passed
    noisy = gate_on([0.2, -0.2] * 5, 0.01)
    assert not noisy
    # The normal approximation: (1.645 + 0.842)^2 * sd^2 / margin^2.
    assert noisy.checks[0].topics_needed == near(6.1826 * 0.04 * 10 / 9 / 0.0001, 0.002)
    assert "Roughly 2,7" in str(noisy)
    with pytest.warns(TrecEvalWarning):
        assert "Use paired_t" in " ".join(str(gate_on([0] * 50 + [-0.01], 0.5, test="bootstrap")).split())


def test_dropping_topics_never_helps_the_gate():
    qrels = {str(topic): {"a": 1} for topic in range(30)}
    baseline, easy_only = {topic: ["a"] for topic in qrels}, {str(topic): ["a"] for topic in range(20)}
    for complete in (True, False):
        assert Evaluator(qrels, "RR", complete_set_average=complete).gate(baseline, easy_only, 0.01).exit_code == 1
    # The one topic that the baseline fails: answered, it adds variance; dropped, it would tie.
    for last in (1, None):
        table = ScoreTable(table_of({"old": [1] * 29 + [0], "new": [1] * 29 + [last]}))
        assert table.gate("old", "new", 0.01, missing="zero").verdict == "inconclusive"
    table = ScoreTable(table_of({"old": [0.5, 0.6, 0.9], "new": [0.5, 0.6, None]}))
    with pytest.raises(InputError, match="never help"):
        table.gate("old", "new", 0.01, missing="skip")
    with pytest.raises(InputError, match="would reward"):
        Evaluator(qrels, "utility", complete_set_average=True).gate(baseline, easy_only, 1)
    with pytest.raises(InputError, match="higher is better"):
        Evaluator(qrels, "unj@5").gate(baseline, baseline, 0.1)
