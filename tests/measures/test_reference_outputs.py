"""Outputs of C trec_eval 10.0, ndeval, sample_eval, ir_measures and ranx."""

import csv
import json
import warnings

import pytest
from support import DATA, near, needs_data

import trec_eval
from trec_eval import evaluate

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
    "-q -R qrels_jg -m qrels_jg qrels.123 results.test": "out.test.qrels_jg",
    "-q -R prefs -m all_prefs prefs.test prefs.results.test": "out.test.prefs",
    "-q -R qrels_prefs -m all_prefs qrels.test results.test": "out.test.qrels_prefs",
    "-q -m all_trec -Z zscores_file qrels.test results.test": "out.test.aqZ",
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


def test_no_output_of_nist_is_left_out():
    assert {path.name for path in (DATA / "nist").glob("out.*")} == set(NIST.values())


MORE = DATA / "more_measures"


@pytest.mark.parametrize(
    ("arguments", "output"),
    [
        ("-R qrels_jg -m qrels_jg qrels.txt", "jg.out"),
        ("-R qrels_jg -m qrels_jg -l2 -M5 -J qrels.txt", "jg.l2.M5.J.out"),
        ("-R prefs -m all_prefs prefs.txt", "prefs.out"),
        ("-R prefs -m all_prefs -M5 -J -l2 prefs.txt", "prefs.M5.out"),
        ("-R qrels_prefs -m all_prefs qrels.txt", "qrels_prefs.out"),
    ],
)
def test_groups_and_preferences_byte_for_byte(arguments, output, command, monkeypatch):
    monkeypatch.chdir(MORE / "groups")
    assert command("-q", *arguments.split(), "run.txt").out == (MORE / "groups" / output).read_text()


@pytest.mark.parametrize(
    ("output", "alpha", "beta", "depth"),
    [
        ("distinct", 0.5, 0.5, None),
        ("tied", 0.5, 0.5, None),
        ("tied.M7", 0.5, 0.5, 7),
        ("tied.alpha0", 0, 0.5, None),
        ("tied.alpha1", 1, 0.5, None),
        ("tied.alpha0.3.beta0.8", 0.3, 0.8, None),
    ],
)
def test_ndeval(output, alpha, beta, depth):
    folder = MORE / "diversity"
    rows = list(csv.DictReader((folder / f"{output}.csv").read_text().splitlines()))
    spellings = {}
    for column in list(rows[0])[2:]:
        name, at, cutoff = column.partition("@")
        options = f"alpha={alpha},beta={beta}" if "RBP" in name else f"alpha={alpha}" * ("ERR" in name or "DCG" in name)
        spellings[column] = f"{name}({options}){at}{cutoff}"
    run = folder / f"{output.split('.')[0]}.run"
    result = evaluate(folder / "qrels.txt", run, list(spellings.values()), max_docs_per_topic=depth)
    for row in rows:
        values = result.aggregate() if row["topic"] == "amean" else result[row["topic"]]
        for column, spelling in spellings.items():
            if "nan" not in row[column]:
                assert values[spelling] == near(float(row[column]), 0, 5.001e-7), (row["topic"], column)
            elif row["topic"] != "amean":
                assert (column, values[spelling]) == ("nNRBP", 0)


@pytest.mark.parametrize("level", [1, 2])
def test_pyndeval(level):
    folder = MORE / "diversity"
    expected = json.loads((folder / f"distinct.pyndeval.rel{level}.json").read_text())
    result = evaluate(folder / "qrels.txt", folder / "distinct.run", list(expected["1"]), level)
    covering = [line.split() for line in (folder / "qrels.txt").read_text().splitlines()]
    for topic, values in expected.items():
        subtopics = len({row[1] for row in covering if row[0] == topic and int(row[3]) >= level})
        for name, value in values.items():
            scale = subtopics if name in ("alpha-DCG@1", "ERR-IA@1") else 1
            assert result[topic][name] * scale == near(value or 0), (topic, name)


@pytest.mark.parametrize("edition", ["trec", "trecvid"])
def test_sample_eval(edition):
    folder = MORE / "stratified"
    rows = [line.split() for line in (folder / f"{edition}.out").read_text().splitlines()]
    names = {name: name.replace("iP", "iP@").replace("infAP", "xinfAP") for name, _, _ in rows if "iprec" not in name}
    result = evaluate(folder / "qrels.txt", folder / "run.txt", list(names.values()))
    for name, topic, value in rows:
        # Each edition has its own form of one measure. Those of AP differ only where R is above 1,000.
        other_form = name == "infNDCG" if edition == "trecvid" else name == "infAP" and topic in ("13", "all")
        # The scripts cut num_ret at 1,000 in the total, but not for a topic.
        if name in names and not other_form and (name, topic) != ("num_ret", "all"):
            found = (result.aggregate() if topic == "all" else result[topic])[names[name]]
            assert found == near(float(value), 0, 5.001e-5), (name, topic)


def test_compatibility():
    folder = MORE / "compat"
    rows = [line.split() for line in (folder / "distinct.ir_measures.tsv").read_text().splitlines()]
    result = evaluate(folder / "qrels.txt", folder / "distinct.run", {name for _, name, _ in rows})
    assert [result[topic][name] for topic, name, _ in rows] == near([float(value) for _, _, value in rows], 0)
