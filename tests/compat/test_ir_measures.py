"""ir_measures' interface, alone and beside the original."""

import io

import pytest
from support import python

from trec_eval import InputError
from trec_eval.compat import ir_measures as ours

QRELS, RUN = "1 0 a 1\n1 0 b 2\n2 0 a 1\n", "1 Q0 z 1 3 x\n1 Q0 b 2 2 x\n9 Q0 a 1 1 x\n"


@pytest.fixture(params=["ir_measures", "trec_eval.compat.ir_measures"])
def module(request):
    return pytest.importorskip(request.param)


def test_measures_are_values_with_a_canonical_text(module):
    texts = {
        "AP(rel=2)@100": module.MAP(rel=2) @ 100,
        "P@5": module.Precision(rel=1, cutoff=5),
        "NumRet(rel=1)": module.NumRelRet,
        "SetP(relative=True)": module.SetRelP,
        "RBP(rel=1)": module.RBP(p=0.8, rel=1),
        "nDCG(gains={2:5})@10": module.nDCG(gains={0: 0, 2: 5}) @ 10,
        "IPrec@0.1": module.IPrec @ 0.1,
        "alpha_nDCG(alpha=0.3)@10": module.α_nDCG(alpha=0.3) @ 10,
    }
    assert {str(measure): measure for measure in texts.values()} == texts
    assert {module.parse_measure(text) for text in texts} == set(texts.values())


def test_a_topic_that_the_run_lacks_is_zero_on_every_measure(module):
    measures = [module.RR, module.NumQ, module.NumRel]
    aggregated, metrics = module.calc(measures, module.read_trec_qrels(QRELS), module.read_trec_run(RUN))
    assert aggregated == dict(zip(measures, [0.25, 1, 2]))
    assert set(metrics) == {
        module.Metric(topic, measure, value)
        for topic, values in (("1", [0.5, 1, 2]), ("2", [0, 0, 0]))
        for measure, value in zip(measures, values)
    }


def test_the_readers_give_named_tuples(module, write):
    assert next(module.read_trec_qrels(write("qrels", QRELS))) == module.Qrel("1", "a", 1, "0")
    assert next(module.read_trec_run(io.StringIO(RUN))) == module.ScoredDoc("1", "z", 3.0)


def test_bad_measures(module):
    with pytest.raises(NameError, match="not found"):
        module.parse_measure("nDGC@10")
    with pytest.raises(ValueError, match="form"):
        module.parse_measure("AP(2)")


def test_our_errors_name_their_cause():
    with pytest.raises(InputError, match="P needs a cutoff"):
        ours.evaluator([ours.P], {"1": {"a": 1}})
    with pytest.raises(InputError, match="line 2: expected `topic iteration document grade`"):
        list(ours.read_trec_qrels("1 0 a 1\n1 0 b\n"))


def test_two_objects_for_one_measure_both_get_values():
    measures = [ours.SetF, ours.nDCG(gains={}), ours.nDCG, ours.NumRelRet]
    assert ours.calc_aggregate(measures, {"1": {"a": 1}}, {"1": {"a": 1.0}}) == dict.fromkeys(measures, 1)


SCRIPT = """
import sys
import ir_measures
from ir_measures import *
qrels = list(ir_measures.read_trec_qrels(sys.argv[1]))
measures = [nDCG@10, P(rel=2)@5, AP, RR@10, R@100, Judged@10, NumRelRet, ir_measures.parse_measure("Success@1")]
means = ir_measures.calc_aggregate(measures, qrels, ir_measures.read_trec_run(sys.argv[2]))
for measure in measures:
    print(measure, round(means[measure], 10))
for metric in ir_measures.evaluator([P@5], qrels).iter_calc(ir_measures.read_trec_run(sys.argv[2])):
    print(metric)
run = [ScoredDoc(each.query_id, each.doc_id, -at) for at, each in enumerate(qrels)]
print(round(Bpref.calc_aggregate(qrels, run), 10))
"""


def test_a_script_changes_only_its_import(files):
    pytest.importorskip("ir_measures")
    changed = SCRIPT.replace("import ir_measures", "from trec_eval.compat import ir_measures")
    changed = changed.replace("from ir_measures", "from trec_eval.compat.ir_measures")
    theirs, mine = (python("-c", script, files.qrels, files.baseline) for script in (SCRIPT, changed))
    assert (mine.stdout, mine.returncode) == (theirs.stdout, 0)


@pytest.mark.parametrize(
    "name", ["map", "ndcg", "ndcg_cut_10", "P.5,10", "recall", "success_1", "set_F", "num_rel_ret", "iprec_at_recall"]
)
def test_c_style_names_give_the_objects_of_the_original(name):
    original = pytest.importorskip("ir_measures")
    assert list(map(str, ours.parse_trec_measure(name))) == list(map(str, original.parse_trec_measure(name)))


def test_c_style_names(module):
    assert module.parse_trec_measure("ndcg_cut.5,10") == [module.nDCG @ 5, module.nDCG @ 10]
    assert {module.AP, module.P @ 1000, module.NumQ} < set(module.parse_trec_measure("official"))
    for name in ("gm_map", "nonsense", "AP(rel=2)"):
        with pytest.raises(ValueError, match=r"\w"):
            module.parse_trec_measure(name)


def test_an_aggregator_averages_scores_and_adds_counts(module):
    results = []
    for measure in (module.AP, module.NumRet):
        total = measure.aggregator()
        total.add(1)
        total.add(2)
        results.append(total.result())
    assert results == [1.5, 3]


@pytest.mark.parametrize("qrels", [list, dict, lambda: iter([])])
def test_empty_qrels_yield_nothing(qrels):
    assert list(ours.iter_calc([ours.P @ 5], qrels(), {"a": {"x": 1.0}})) == []


EXPERIMENT = """
import sys
if sys.argv[1] == "ours":
    from trec_eval.compat import ir_measures
    sys.modules["ir_measures"] = ir_measures
import pandas, pyterrier as pt
from pyterrier.measures import AP, RR

def frame(path, names):
    return pandas.read_csv(path, sep=" ", names=names.split())

qrels = frame(sys.argv[2], "qid iteration docno label")
runs = [frame(path, "qid q0 docno rank score tag") for path in sys.argv[3:]]
runs[1] = runs[1][runs[1].qid != "q1"]
topics = pandas.DataFrame({"qid": qrels.qid.unique(), "query": "text"})
measures = ["ndcg_cut_10", "map", "num_rel_ret", "P", AP(rel=2) @ 20, RR]
for options in ({"baseline": 0}, {"perquery": True}, {"batch_size": 20}):
    systems = [pt.Transformer.from_df(run) for run in runs]
    table = pt.Experiment(systems, topics, qrels, measures, names=["old", "new"], **options).round(10)
    print(sorted(sorted(row.items()) for row in table.astype(str).to_dict("records")))
print(sys.modules["ir_measures"].__name__, file=sys.stderr)
"""


def test_a_pyterrier_experiment_is_the_same_through_either_module(files):
    pytest.importorskip("ir_measures")
    pytest.importorskip("pyterrier")
    mine, original = (python("-c", EXPERIMENT, each, files.qrels, *files.runs[:2]) for each in ("ours", "original"))
    assert (mine.returncode, mine.stderr.split()[-1]) == (0, "trec_eval.compat.ir_measures"), mine.stderr
    assert "ndcg_cut_10 p-value" in mine.stdout
    assert mine.stdout == original.stdout
