"""pytrec_eval's interface, alone and beside the original."""

import math
import random

import pytest
from support import python, random_collection

from trec_eval.compat import pytrec_eval as ours

# Not in 9.0.8, or defined anew in 10.0. At recall 0 and 1 the two roundings agree.
CHANGED = {"rbp", "rbp_resid", "unj", "iprec_at_recall", "11pt_avg"}
SHARED = sorted(ours.supported_measures - CHANGED)


def test_compat_against_pytrec_eval():
    original = pytest.importorskip("pytrec_eval")
    measures = {*SHARED, "ndcg_cut.1,3", "P_7", "set_F.0.5"} - {"ndcg_cut", "P", "set_F"}
    for seed in range(300):
        rng = random.Random(seed)
        qrels, run = random_collection(
            rng, grades=rng.choice([(-1, 0, 0, 1, 1, 2, 3), (0, 0, 0, 0, 1), (-2, 0, 1, 12)])
        )
        qrels = {topic: {**grades, "never-retrieved": 0} for topic, grades in qrels.items()}
        del run[next(iter(run))]
        run["unjudged"] = {"d1": 1.0}
        options = {"relevance_level": rng.randint(1, 3), "judged_docs_only_flag": seed % 3 == 0}
        expected = original.RelevanceEvaluator(qrels, measures, **options).evaluate(run)
        found = ours.RelevanceEvaluator(qrels, measures, **options).evaluate(run)
        assert found.keys() == expected.keys()
        for topic, values in expected.items():
            defined = {name: value for name, value in values.items() if not math.isnan(value)}
            assert found[topic].keys() == values.keys()
            assert {name: found[topic][name] for name in defined} == pytest.approx(defined, abs=1e-12), (seed, topic)
        for name in ("map", "gm_map", "num_ret", "num_q"):
            column = [values[name] for values in expected.values()]
            assert ours.compute_aggregated_measure(name, column) == pytest.approx(
                original.compute_aggregated_measure(name, column)
            )


def test_compat_without_the_original():
    qrels = ours.parse_qrel(["a 0 x 1\n", "b 0 y 1", "c 0 z 1"])
    run = ours.parse_run(["a Q0 w 1 2.5 t", "a Q0 x 2 1 t"])
    assert (qrels["b"], run) == ({"y": 1}, {"a": {"w": 2.5, "x": 1.0}})
    found = ours.RelevanceEvaluator(qrels, {"recip_rank", "num_ret"}).evaluate({**run, "b": {}, "other": {"x": 1}})
    assert found == {"a": {"recip_rank": 0.5, "num_ret": 2.0}, "b": {"recip_rank": 0.0, "num_ret": 0.0}}
    assert ours.RelevanceEvaluator(qrels, {"map"}).evaluate({}) == {}
    assert ours.compute_aggregated_measure("gm_map", [math.log(0.25), 0.0]) == pytest.approx(0.5)
    assert "bpref" in ours.supported_nicknames["official"]


@pytest.fixture(params=["pytrec_eval", "trec_eval.compat.pytrec_eval"])
def module(request):
    return pytest.importorskip(request.param)


def keys(module, measures):
    return set(module.RelevanceEvaluator({"q": {"a": 1}}, measures).evaluate({"q": {"a": 1.0}})["q"])


def test_no_measures_give_empty_topics(module):
    assert keys(module, set()) == set()


def test_no_judgments_give_no_topics(module):
    assert module.RelevanceEvaluator({"q": {}}, {"map"}).evaluate({"q": {"a": 1.0}}) == {}


def test_given_cutoffs_replace_the_default_ones(module):
    assert keys(module, {"P", "P.7"}) == {"P_7"}
    assert {key for key in keys(module, {"official", "P_7", "P.8"}) if key.startswith("P_")} == {"P_7", "P_8"}
    assert keys(module, {"map", "map_cut.3", "set_F", "set_F.0.5"}) == {"map", "map_cut_3", "set_F"}


def test_parsing_nothing(module):
    assert module.parse_run([]) == module.parse_qrel([]) == {}
    assert module.parse_run(["a Q0 x 1 1 t"])["absent"] == module.parse_qrel(["a 0 x 1"])["absent"] == {}
    assert module.__version__


SCRIPT = """
import json, sys
import pytrec_eval
with open(sys.argv[1]) as qrels, open(sys.argv[2]) as run:
    evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels), {"map", "ndcg_cut.5,10", "P", "num_ret"})
    results = evaluator.evaluate(pytrec_eval.parse_run(run))
for topic, values in sorted(results.items()):
    print(topic, json.dumps({name: round(value, 10) for name, value in values.items()}))
for name in sorted(values):
    print(name, f"{pytrec_eval.compute_aggregated_measure(name, [each[name] for each in results.values()]):.6f}")
"""


def test_a_script_changes_only_its_import(files):
    pytest.importorskip("pytrec_eval")
    changed = SCRIPT.replace("import pytrec_eval", "from trec_eval.compat import pytrec_eval")
    theirs, mine = (python("-c", script, files.qrels, files.baseline) for script in (SCRIPT, changed))
    assert (mine.stdout, mine.returncode) == (theirs.stdout, 0)


def test_a_path_is_not_read_letter_by_letter():
    with pytest.raises(ValueError, match="open file"):
        ours.parse_qrel("qrels.txt")
