"""Whole processes, from files to printed numbers, against the C program."""

import functools

from . import inputs
from .timing import (
    C_PROGRAM,
    Outcome,
    Timing,
    beyond_bare_interpreter,
    command,
    default_command,
    optional,
    process,
    python,
)

MAIN = ("-m", "map", "-m", "recip_rank", "-m", "ndcg_cut.10")
LARGE, DEEP_POOLS, SHORT, SMALL, MEDIUM = (
    (6980, 1000, 1),
    (249, 1000, 1250),
    (20000, 10, 3),
    (43, 1000, 215),
    (1000, 1000, 5),
)
_LIBRARY = "import sys, trec_eval; print(trec_eval.evaluate(*sys.argv[1:], ['map', 'RR', 'ndcg@10']).aggregate())"
_SCRIPT = """
import sys
{}
qrels, run = pytrec_eval.parse_qrel(open(sys.argv[1])), pytrec_eval.parse_run(open(sys.argv[2]))
print(len(pytrec_eval.RelevanceEvaluator(qrels, {{"map", "recip_rank", "ndcg_cut.10"}}).evaluate(run)))
"""


@functools.cache
def c_tool(*words):
    return {"C": process(C_PROGRAM, *words)} if C_PROGRAM else {}


def scoring(shape, form="trec", measures=MAIN, run=command, **targets):
    paths = inputs.collection(shape, form)
    # C gets the same data as a TREC file where it cannot read the form.
    foreign = form in ("three columns", "CSV", "JSON Lines", "JSON", "gzip")
    outcome = Outcome(
        run(*measures, *paths), c_tool(*measures, *(inputs.collection(shape) if foreign else paths)), **targets
    )
    if C_PROGRAM and measures == MAIN:
        for ours, theirs in zip(outcome.ours.output.split()[2::3], outcome.peers["C"].output.split()[2::3]):
            # 9.0.8 keeps scores as float32, so a few close ones tie.
            if abs(float(ours) - float(theirs)) > 2e-4:
                raise RuntimeError(f"we print {ours} and C prints {theirs}")
    return outcome


def library(shape, **targets):
    paths = inputs.collection(shape)
    return Outcome(python("-c", _LIBRARY, *paths), c_tool(*MAIN, *paths), **targets)


def compat_script(shape):
    paths = inputs.collection(shape)
    peers = (
        {"pytrec_eval": python("-c", _SCRIPT.format("import pytrec_eval"), *paths)} if optional("pytrec_eval") else {}
    )
    return Outcome(python("-c", _SCRIPT.format("from trec_eval.compat import pytrec_eval"), *paths), peers)


def importing(code):
    """Timed inside a new process, since starting Python varies by more than our import takes."""
    timing = python("-c", f"import time; start = time.perf_counter(); {code}; print(time.perf_counter() - start)")
    return Timing(float(timing.output), timing.megabytes)


def start_up(code, most_seconds):
    peers = {name: importing(f"import {name}") for name in ["ir_measures"] if optional(name)}
    return Outcome(importing(code), peers, most_seconds=most_seconds)


def many_runs(name, qrels, runs, *options):
    each = [c_tool("-m", "map", qrels, run).get("C") for run in runs]
    peers = {"C, scoring only": Timing(sum(timing.seconds for timing in each))} if C_PROGRAM else {}
    return Outcome(command(name, qrels, *runs, "-m", "map", *options), peers)


def synthetic_runs(name, shape, count, *options):
    qrels, *runs = inputs.runs(shape, count)
    return many_runs(name, qrels, runs, *options)


def real(folder, qrels, run):
    paths = inputs.REAL / folder / qrels, inputs.REAL / folder / run
    return Outcome(command(*paths), c_tool(*paths))


def jobs():
    yield "6,980 × 1,000, command", lambda: scoring(LARGE, target=3.2, most_megabytes=60)
    yield "6,980 × 1,000, command, by default", lambda: scoring(LARGE, run=default_command, target=6)
    yield "6,980 × 1,000, library", lambda: library(LARGE, target=3.2, most_megabytes=60)
    yield "6,980 × 1,000, `-m all_trec`", lambda: scoring(LARGE, measures=("-m", "all_trec"), target=3)
    yield "2,000 × 1,000, 17-digit scores", lambda: scoring((2000, 1000, 1), "17-digit scores", target=2.5)
    yield "249 × 1,000, 311,000 judgments", lambda: scoring(DEEP_POOLS, target=1.5)
    yield "249 × 1,000, `-q -m all_trec`", lambda: scoring(DEEP_POOLS, measures=("-q", "-m", "all_trec"), target=1)
    yield "20,000 × 10", lambda: scoring(SHORT, target=2)
    yield "100,000 × 10", lambda: scoring((100_000, 10, 3))
    yield "43 × 1,000", lambda: scoring(SMALL)
    yield (
        "43 × 100, beyond a bare interpreter",
        lambda: Outcome(beyond_bare_interpreter(scoring((43, 100, 215)).ours), most_seconds=0.018),
    )
    for form in inputs.FORMS:
        yield f"1,000 × 1,000, {form}", functools.partial(scoring, MEDIUM, form, target=1)
    yield "1,000 × 1,000, a pytrec_eval script on compat", lambda: compat_script(MEDIUM)
    yield "`pairs`, 100 runs of 43 × 1,000", lambda: synthetic_runs("pairs", SMALL, 100)
    yield "`gate`, 2 runs of 1,000 × 1,000", lambda: synthetic_runs("gate", MEDIUM, 2, "--margin", "0.01")
    yield "`import trec_eval`", lambda: start_up("import trec_eval", 0.015)
    yield "`from trec_eval import Evaluator`", lambda: start_up("from trec_eval import Evaluator", 0.015)
    if inputs.REAL.is_dir():
        folder = inputs.REAL / "dl19"
        yield "TREC DL 2019, one run of 43 × 100", lambda: real("dl19", "qrels.txt", "bm25.run")
        yield (
            "TREC DL 2019, `compare`, five runs",
            lambda: many_runs("compare", folder / "qrels.txt", sorted(folder.glob("*.run"))),
        )
