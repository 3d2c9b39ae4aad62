"""Random collections, scored by us and by the C program."""

import random
import subprocess

import pytest
from support import near, program, qrels_text, random_collection, run_text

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


def both(command, *words):
    done = subprocess.run([program("trec_eval", "C_TREC_EVAL"), *words], capture_output=True, text=True, check=True)
    return [[line.split() for line in out.splitlines()] for out in (command(*words).out, done.stdout)]


def test_gains_for_unjudged_documents(write, command):
    for seed in range(40):
        qrels, run = random_collection(random.Random(seed), grades=(-1, 0, 1, 2, 3))
        qrels = {topic: {**grades, "best": 3} for topic, grades in qrels.items()}
        words = [f"-m{name}.-{1 + seed % 2}=1" for name in ("ndcg", "G")]
        found, expected = both(command, "-q", *words, write("qrels", qrels_text(qrels)), write("run", run_text(run)))
        assert found == expected, seed


@pytest.mark.parametrize("form", ["qrels_jg", "qrels_prefs", "prefs"])
def test_groups_and_preferences(form, write, command):
    for seed in range(40):
        rng = random.Random(seed)
        qrels, run = random_collection(rng, topics=3)
        lines = []
        for topic in sorted(qrels):
            documents = list({**qrels[topic], **run[topic], "x": 0, "y": 0})
            for group in range(rng.randint(1, 3)):
                levels = {document: rng.choice([0, 0, 0, 1, 2, 3]) for document in documents}
                for subgroup in range(rng.randint(1, 4)) if form == "prefs" else [""]:
                    chosen = rng.sample(documents, rng.randint(2, len(documents)))
                    lines += [f"{topic} g{group} {subgroup} {each} {levels[each]}\n" for each in chosen]
        flags = [flag for flag in ("-J", "-l2", f"-M{rng.randint(1, 9)}") if rng.random() < 0.3]
        files = write("qrels", "".join(lines)), write("run", run_text(run))
        found, expected = both(command, "-q", *flags, "-R", form, "-m", form if "jg" in form else "all_prefs", *files)
        assert [row[:2] for row in found] == [row[:2] for row in expected]
        for mine, other in zip(found, expected):
            # A sum in another order may round a half the other way.
            assert mine == other or float(mine[2]) == near(float(other[2]), 0, 1.001e-4), (seed, mine)
