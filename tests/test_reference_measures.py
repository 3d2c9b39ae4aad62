"""Outputs of C trec_eval 10.0, ir_measures and ranx on real runs."""

import json
import warnings

import pytest
from support import DATA, needs_data

import trec_eval

pytestmark = needs_data
NIST = {
    "qrels.test results.test": "out.test",
    "qrels.test.with-comments results.test": "out.test",
    "-m all_trec qrels.test results.test": "out.test.a",
    "-m all_trec -q qrels.test results.test": "out.test.aq",
    "-m all_trec -q -c qrels.test results.trunc": "out.test.aqc",
    "-m all_trec -q -c -M100 qrels.test results.trunc": "out.test.aqcM",
    "-m all_trec -mrelstring.20 -q -l2 qrels.rel_level results.test": "out.test.aql",
    "-q -miprec_at_recall..10,.20,.25,.75,.50 -m P.5,7,3 -m recall.20,2000 -m Rprec_mult.5.0,0.2,0.35 "
    "-mutility.2,-1,0,0 -m 11pt_avg..25,.5,.75 -mndcg.1=3,2=9,4=4.5 -mndcg_cut.10,20,23.4 -msuccess.2,5,20 "
    "qrels.test results.test": "out.test.meas_params",
}


@pytest.mark.parametrize("arguments", NIST)
def test_nist_outputs_byte_for_byte(arguments, command, monkeypatch):
    monkeypatch.chdir(DATA / "nist")
    assert command(*arguments.split()).out == (DATA / "nist" / NIST[arguments]).read_text()


def test_rag24_byte_for_byte(command):
    folder = DATA / "rag24"
    assert command(folder / "qrels.txt", folder / "run.txt.gz").out == (folder / "official.out").read_text()


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("run", ["ada2", "bm25", "bm25_rm3", "splade", "tasb"])
def test_dl19_every_line(run, level, command):
    out = command("-q", "-m", "all_trec", f"-l{level}", DATA / "dl19/qrels.txt", DATA / f"dl19/{run}.run").out
    lines = [line for line in out.splitlines() if not line.startswith("rbp_resid")]
    assert lines == (DATA / f"dl19/expected/{run}.l{level}.out").read_text().splitlines()


TASB = {
    "RR@10": 0.9510,
    "RR(rel=2)@10": 0.8754,
    "AP(rel=2)@100": 0.4050,
    "R(rel=2)@100": 0.6097,
    "ndcg_burges@10": 0.6558,
    "ERR@20": 0.4342,
    "Judged@10": 0.9023,
    "Judged@100": 0.4902,
    "P(rel=2,judged_only=True)@10": 0.6674,
    "f1@10": 0.2434,
    "hit_rate@1": 0.9302,
}


@pytest.mark.parametrize(
    ("qrels", "run", "expected"),
    [
        ("dl19/qrels.txt", "dl19/tasb.run", TASB),
        ("dl19/qrels.txt", "dl19/repllama.4col.tsv.gz", {"nDCG@10": 0.7384}),
        ("msmarco_small/qrels.tsv", "msmarco_small/bm25.tsv.gz", {"RR@10": 0.1591}),
        ("msmarco_small/qrels.tsv", "msmarco_small/monobert.tsv.gz", {"RR@10": 0.4027}),
        ("msmarco_small/qrels.tsv", "msmarco_small/monot5.tsv.gz", {"RR@10": 0.3904}),
        ("nist/qrels.test", "nist/results.test", {"dcg": 7.9927, "ideal_dcg": 29.8607}),
    ],
)
def test_published_figures(qrels, run, expected):
    means = trec_eval.evaluate(DATA / qrels, DATA / run, list(expected)).aggregate()
    assert {name: round(means[name], 4) for name in expected} == expected


def test_beir_qrels():
    result = trec_eval.evaluate(DATA / "scifact/qrels.beir.tsv", {"1": ["31715818"]}, "map", complete_set_average=True)
    assert (len(result), result["1"]["map"]) == (300, 1)


CASES = json.loads((DATA / "cases.json").read_text()) if DATA.is_dir() else []


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_inputs_on_which_other_tools_fail(case, write):
    qrels, run = (write(name, case[name]) if isinstance(case[name], str) else case[name] for name in ("qrels", "run"))
    if "error_names" in case:
        with pytest.raises(trec_eval.InputError) as error:
            trec_eval.evaluate(qrels, run, case["measures"], **case["options"])
        assert all(name in str(error.value) for name in case["error_names"])
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        means = trec_eval.evaluate(qrels, run, case["measures"], **case["options"]).aggregate()
    assert {name: round(value, 4) for name, value in means.items()} == case["expect"]
    assert len(caught) == (case["id"] == "missing-topic")
