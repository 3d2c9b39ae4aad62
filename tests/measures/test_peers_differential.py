"""Every spelling that we take from ir_measures, ranx and pyndeval, beside that peer on random collections."""

import json
import math
import random
from importlib.util import find_spec

import pytest
from support import near, program, python, random_collection, triples

from trec_eval import InputError, evaluate, parse_measures
from trec_eval.compat import ir_measures as compat


def collection(seed, grades=(0, 0, 0, 1, 1, 2, 3)):
    """Scores are positive and distinct, since each peer breaks ties in its own way."""
    rng = random.Random(seed)
    qrels, run = random_collection(rng, topics=12, grades=grades)
    qrels = {topic: {**judged, "not-relevant": 0} for topic, judged in qrels.items()}
    return qrels, {
        topic: dict(zip(found, map(float, rng.sample(range(1, 99), len(found))))) for topic, found in run.items()
    }


def by_subtopic(seed):
    rng = random.Random(seed)
    qrels, run = collection(seed)
    rows = [
        (topic, str(subtopic), document, rng.choice([0, 0, 1, 2]))
        for topic, judged in qrels.items()
        for subtopic in range(1, rng.randint(2, 6))
        for document in judged
    ]
    return rows, run


def with_options(names, *options):
    return [
        f"{name}{option and f'({option})'}{at}{cutoff}"
        for name, at, cutoff in (each.partition("@") for each in names.split())
        for option in ("", *options)
    ]


ORDINARY = [
    *with_options("AP MAP AP@5 P@5 Precision@3 RR MRR Rprec RPrec Success@3", "rel=2", "judged_only=True"),
    *with_options("SetP SetRelP SetAP SetF", "rel=2", "rel=1,judged_only=True"),
    *with_options("R@5 Recall@10 IPrec@0.0 IPrec@1.0", "judged_only=True"),
    *with_options("Bpref BPref infAP SetR NumRet RR@4", "rel=1", "rel=2"),
    *with_options("nDCG NDCG@5", "judged_only=True", "dcg='log2'", "gains={0:0,1:1,2:5}", "gains={0:1,3:9}"),
    *with_options("Compat", "p=0.8", "normalize=False"),
    *["NumRel", "NumRelRet", "Judged", "Judged@5", "SetF(beta=0.5)", "SetP(relative=True)", "SetP(relative=False)"],
    *["P(cutoff=4)", "IPrec(recall=1.0)"],
]
DIVERSITY = [
    *with_options("alpha_nDCG@10 α_nDCG@1 alpha_DCG@5 α_DCG@20 NRBP nNRBP", "rel=2", "alpha=0.25"),
    *with_options("ERR_IA@10 nERR_IA@3 P_IA@5 StRecall@4 AP_IA MAP_IA", "rel=2"),
    *["NRBP(alpha=0.75,beta=0.8)", "nNRBP(beta=0.9)"],
]


def check_ir_measures(spellings, qrels, run, provider=None, tolerance=1e-12):
    peer = pytest.importorskip("ir_measures")
    for text in spellings:
        measure = peer.parse_measure(text)
        metrics = (getattr(peer, provider) if provider else peer).iter_calc([measure], qrels, run)
        expected = {each.query_id: 0 if math.isnan(each.value) else each.value for each in metrics}
        for form in (text, measure):
            found = {topic: values[form] for topic, values in evaluate(qrels, run, [form]).items()}
            assert found == near(expected, absolute=tolerance), text
        found = {topic: value for topic, _, value in compat.iter_calc([compat.parse_measure(text)], qrels, run)}
        assert found == near(expected, absolute=tolerance), text


@pytest.mark.parametrize("seed", range(4))
def test_ir_measures(seed):
    check_ir_measures(ORDINARY, *collection(seed))


@pytest.mark.parametrize("seed", range(3))
def test_ir_measures_on_subtopics(seed):
    pytest.importorskip("pyndeval")
    rows, run = by_subtopic(seed)
    qrels = [compat.Qrel(topic, document, grade, subtopic) for topic, subtopic, document, grade in rows]
    check_ir_measures(DIVERSITY, qrels, run)


def test_ir_measures_rbp():
    pytest.importorskip("cwl")
    check_ir_measures(["RBP(rel=1)", "RBP(rel=2,p=0.5)"], *collection(0), tolerance=1e-9)


def test_ir_measures_gdeval():
    program("perl")
    check_ir_measures(["ERR@5", "nDCG(dcg='exp-log2')@5"], *collection(0), "gdeval", 5.1e-6)


def test_ir_measures_rounds_recall_levels_as_c_9_does():
    peer = pytest.importorskip("ir_measures")
    qrels, run = {"t": dict.fromkeys("abcd", 1)}, {"t": {"a": 3.0, "z": 2.0, "b": 1.0}}
    assert (peer.IPrec @ 0.3).calc_aggregate(qrels, run) == near(2 / 3)
    assert evaluate(qrels, run, "IPrec@0.3")["t"]["IPrec@0.3"] == 1


def test_every_measure_of_ir_measures_is_tested_or_refused():
    peer = pytest.importorskip("ir_measures")
    tested = {text.replace("@", "(").split("(")[0] for text in [*ORDINARY, *DIVERSITY]} | {"RBP", "ERR", "NumQ"}
    assert tested == {name for name in compat.__all__ if isinstance(getattr(compat, name), compat.Measure)}
    for name in peer.measures.registry.keys() - tested:
        with pytest.raises(InputError, match="unknown measure"):
            parse_measures(name)


@pytest.mark.parametrize("seed", range(5))
def test_pyndeval(seed):
    peer = pytest.importorskip("pyndeval")
    rows, run = by_subtopic(seed)
    result = evaluate(rows, run, peer.DEFAULT_MEASURES)
    for topic, values in peer.ndeval(rows, triples(run)).items():
        assert result[topic] == near({name: 0 if math.isnan(value) else value for name, value in values.items()})


RANX = [
    f"{name}{level}"
    for name in [
        *(f"{each}@5" for each in ("hit_rate", "precision", "recall")),
        *(
            f"{each}{at}"
            for each in ("hits", "f1", "mrr", "map", "dcg", "dcg_burges", "ndcg", "ndcg_burges")
            for at in ("", "@5")
        ),
        *("r-precision", "bpref", "rbp.95", "rbp.8"),
    ]
    for level in ("", "-l2")
]
# Without its compiler, which would take minutes.
RANX_SCRIPT = """
import json, sys, ranx
qrels, run, names = json.load(sys.stdin)
run = ranx.Run(run)
ranx.evaluate(ranx.Qrels(qrels), run, names)
print(json.dumps(run.scores))
"""


def test_ranx():
    if not find_spec("ranx"):
        pytest.skip("ranx is not installed")
    qrels, run = collection(0)
    qrels = {topic: {**judged, "missed": 2} for topic, judged in qrels.items()}  # Else its bpref divides by zero.
    done = python("-c", RANX_SCRIPT, input=json.dumps([qrels, run, RANX]), env={"NUMBA_DISABLE_JIT": "1"})
    assert done.returncode == 0, done.stderr
    result, expected = evaluate(qrels, run, RANX), json.loads(done.stdout)
    for name in RANX:
        assert {topic: values[name] for topic, values in result.items()} == near(expected[name]), name
