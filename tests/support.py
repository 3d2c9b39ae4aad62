"""Helpers that several test files share."""

import csv
import functools
import gzip
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from trec_eval import Repeats, Scores

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("TREC_EVAL_DATA", ROOT.parent / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="reference data is absent (set TREC_EVAL_DATA)")
SIDES = {"two_sided": "two-sided", "greater": "greater", "less": "less"}
AWKWARD_NAMES = ["=1+1", "a_b&c%d", "<b>x</b>", "p|q\\r", '"it\'s"', "[*x*]", "-$5#~^{}", "@sum", "é Жук λ 检索"]


def program(name, variable=""):
    path = os.environ.get(variable) or shutil.which(name)
    if os.environ.get("WITHOUT_PROGRAMS"):
        pytest.skip("WITHOUT_PROGRAMS is set")
    if not path:
        pytest.skip(f"{name} is not installed")
    return path


@functools.cache
def reference(block, file="statistics.json"):
    return json.loads((DATA / file).read_text())[block]


@functools.cache
def matrix(name):
    with open(DATA / "trec_scores" / f"{name}.csv") as file:
        return {column[0]: list(map(float, column[1:])) for column in zip(*csv.reader(file))}


def pair_of(case):
    return [matrix(case["matrix"])[case[side]][: case["n"]] for side in "ab"]


def table_of(columns):
    return {name: {str(topic): score for topic, score in enumerate(scores, 1)} for name, scores in columns.items()}


def near(value, rel=1e-10, absolute=1e-12):
    return pytest.approx(value, rel=rel, abs=absolute)


def within_monte_carlo(estimate, truth, draws, sigmas=4.5):
    return abs(estimate - truth) <= sigmas * (truth * (1 - truth) / draws) ** 0.5 + 3 / draws


def random_table(seed, systems, topics, gap=0.03):
    """`systems` is a count or a list of names."""
    rng = random.Random(seed)
    names = [f"s{at}" for at in range(systems)] if isinstance(systems, int) else systems
    ease = [rng.uniform(0.1, 0.5) for _ in range(topics)]
    return table_of({name: [each + gap * at + rng.uniform(0, 0.2) for each in ease] for at, name in enumerate(names)})


def random_collection(rng, topics=6, depth=25, grades=(-1, 0, 0, 0, 1, 1, 2, 3)):
    """Qrels and a run, with many ties, and ids whose byte order is not their numeric order."""
    documents = [f"{rng.choice(['d', 'D', 'é', ''])}{at}" for at in range(depth + 10)]
    qrels, run = {}, {}
    for topic in map(str, rng.sample(range(200), topics)):
        qrels[topic] = {each: rng.choice(grades) for each in rng.sample(documents, rng.randint(1, depth))}
        levels = rng.choice([1, 4, 1000])
        run[topic] = {each: rng.randrange(levels) / 4 - 1 for each in rng.sample(documents, rng.randint(1, depth))}
    return qrels, run


def triples(nested):
    return [(topic, document, value) for topic, values in nested.items() for document, value in values.items()]


def run_text(run, tag="tag"):
    return "".join(f"{topic} Q0 {document} 1 {score} {tag}\n" for topic, document, score in triples(run))


def qrels_text(qrels):
    return "".join(f"{topic} 0 {document} {grade}\n" for topic, document, grade in triples(qrels))


def python(*arguments, cwd=ROOT, env=(), **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8", **dict(env)},
        stderr=subprocess.PIPE,
        encoding="utf-8",
        timeout=120,
        check=False,
        **options,
    )


TESTS = ["paired_t", "permutation", "bootstrap"]
A = [0.52, 0.31, 0.77, 0.45, 0.63, 0.28, 0.91, 0.36, 0.58, 0.49, 0.70, 0.22]
B = [0.41, 0.35, 0.60, 0.44, 0.39, 0.30, 0.62, 0.33, 0.63, 0.42, 0.51, 0.14]


def cases(block, file="statistics.json"):
    found = reference(block, file)["cases"]
    assert found
    return found


def experiment_cases(block):
    return cases(block, "experiments.json")


def table_for(case, rows=None):
    columns = matrix(case["matrix"])
    return table_of({name: columns[name][:rows] for name in case["systems"]})


def dl19(*names):
    return [DATA / "dl19/qrels.txt", *(DATA / f"dl19/{name}.run" for name in names)]


def long_rows(name):
    with gzip.open(DATA / name, "rt") as file:
        return list(csv.DictReader(file))


def scores_of(measure="score", better=None, **systems):
    """Scores on topics 0, 1, ... Each system is a list of scores, or a list of those for its seeds."""

    def one(values):
        return {measure: dict(enumerate(values))}

    held = {name: Repeats(map(one, each)) if isinstance(each[0], list) else one(each) for name, each in systems.items()}
    return Scores(held, better=better)


def differing(differences):
    """Systems a and b, which differ by these amounts."""
    return scores_of(a=list(differences), b=[0] * len(differences))


def same_estimate(result, expected):
    found = [result.mean_diff, result.standard_error, result.df, result.pvalue, *result.confidence_interval()]
    wanted = [*(expected[name] for name in ("estimate", "se", "df", "p")), *expected["ci"]]
    return found == near(wanted, 1e-7)
