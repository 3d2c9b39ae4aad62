"""Random collections, scored by us and by the compiled tools."""

import math
import random
import subprocess

import pytest
from support import program, qrels_text, random_collection, run_text

from trec_eval.compat import pytrec_eval as ours

# Not in 9.0.8, or defined anew in 10.0. At recall 0 and 1 the two roundings agree.
CHANGED = {"rbp", "rbp_resid", "unj", "iprec_at_recall", "11pt_avg"}
SHARED = sorted(ours.supported_measures - CHANGED)
WITH_PARAMETERS = [
    *["iprec_at_recall.0,1", "11pt_avg.0,1", "P.1,3,7", "recall.2,9", "Rprec_mult.0.35,3", "utility.2,-1,0.5,0.25"],
    *["set_F.0.5", "relstring.4", "ndcg_cut.1,4", "map_cut.3", "success.2", "relative_P.2,50"],
    *[
        f"{name}.{gains}"
        for name, gains in zip(["ndcg", "G", "ndcg_rel", "Rndcg"], ["0=1,1=3,2=9,3=5", *["1=4,2=9"] * 3])
    ],
]


def judged_collection(rng):
    qrels, run = random_collection(rng, grades=rng.choice([(-1, 0, 0, 1, 1, 2, 3), (0, 0, 0, 0, 1), (-2, 0, 1, 12)]))
    for grades in qrels.values():
        grades["never-retrieved"] = 0  # 9.0.8 stops at a topic that has only negative grades.
    return qrels, run


def test_against_c_9_0_8(write, command):
    binary = program("trec_eval", "C_TREC_EVAL")
    compared = 0
    for seed in range(400):
        rng = random.Random(seed)
        qrels, run = judged_collection(rng)
        flags = [flag for flag in ("-q", "-J", "-c", "-N500", f"-M{rng.randint(1, 20)}") if rng.random() < 0.4]
        flags += [f"-l{rng.randint(0, 3)}"] * (seed % 2) + ["-n"] * (seed % 11 == 0)
        unanswered = [run.pop(next(iter(run)))] if seed % 3 == 0 else []
        run["unjudged"] = {"d1": 1.0}
        measures = WITH_PARAMETERS if seed % 4 == 0 else [*SHARED, "yaap"]
        words = [
            *flags,
            *(f"-m{name}" for name in measures),
            write("qrels", qrels_text(qrels)),
            write("run", run_text(run)),
        ]
        expected = subprocess.run([binary, *words], capture_output=True, text=True, check=True).stdout.splitlines()
        result = command(*words, *["--skip-missing"] * ("-c" not in flags))
        assert result.status == 0, result.err
        lines = [line for line in result.out.splitlines() if line.split("\t")[1] in (*run, "all")]
        assert len(lines) == len(expected), seed
        for line, wanted in zip(lines, expected):
            name, topic, _ = wanted.split()
            # The documented differences: C's NaN, its total of num_rel under -c, and its zero for yaap.
            if "nan" in wanted or (
                "-c" in flags and topic == "all" and (name == "num_rel" or (unanswered and name == "yaap"))
            ):
                continue
            assert line.replace("-0.0000", "0.0000") == wanted.replace("-0.0000", "0.0000"), (seed, flags)
            compared += 1
    assert compared > 50_000


def test_compat_against_pytrec_eval():
    original = pytest.importorskip("pytrec_eval")
    measures = {*SHARED, "ndcg_cut.1,3", "P_7", "set_F.0.5"} - {"ndcg_cut", "P", "set_F"}
    for seed in range(300):
        rng = random.Random(seed)
        qrels, run = judged_collection(rng)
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
