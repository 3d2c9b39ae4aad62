"""Tests, simulation and models, against SciPy and ranx, each on one core."""

import functools
import itertools
import math
import os

import trec_eval
from trec_eval import stats

from . import inputs
from .timing import Outcome, Timing, call, command, default_command, optional

for variable in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"):
    os.environ[variable] = "1"
_PAIRS = 129 * 128 // 2


def peer_tests(test, a, b, resamples=10_000):
    """{peer: a function that runs its version of the test}."""
    numpy, scipy, ranx = map(optional, ("numpy", "scipy.stats", "ranx.statistical_tests"))
    if scipy is None:
        return {}
    a, b = numpy.array(a), numpy.array(b)
    d, options = a - b, {"n_resamples": resamples, "vectorized": True, "batch": max(10**6 // len(a), 1)}

    def t(sample, axis):
        return sample.mean(axis) / sample.std(axis, ddof=1)

    if test == "paired_t":
        return {"SciPy": lambda: scipy.ttest_rel(a, b)}
    if test == "bootstrap":
        return {"SciPy": lambda: scipy.bootstrap((d - d.mean(),), t, method="percentile", **options)}
    peers = {"SciPy": lambda: scipy.permutation_test((d,), numpy.mean, permutation_type="samples", **options)}
    if ranx:
        peers["ranx"] = lambda: ranx.fisher_randomization_test(a, b, resamples, 0.05, 0)
    return peers


def two_columns(n, discrete=False):
    return [list(column.values()) for column in inputs.scores(2, n, discrete).values()]


def single(test, n, target=0, resamples=10_000, discrete=False):
    a, b = two_columns(n, discrete)
    peers = {} if resamples == "exact" else peer_tests(test, a, b, resamples)
    ours = call(lambda: trec_eval.compare_scores(a, b, test, resamples, 0))
    return Outcome(ours, {name: call(function) for name, function in peers.items()}, target)


def all_pairs(test, correction="holm", target=0):
    table = inputs.scores(129, 50)
    ours = call(lambda: trec_eval.ScoreTable(table).compare_all(test, correction, seed=0))
    # A peer's loop is timed on 100 pairs, and scaled.
    pairs = itertools.islice(itertools.combinations([list(each.values()) for each in table.values()], 2), 100)
    loops = [peer_tests(test, a, b) for a, b in pairs] if "tukey" not in correction else [{}]
    timings = {name: call(lambda name=name: [each[name]() for each in loops]) for name in loops[0]}
    return Outcome(
        ours, {f"{name} loop": Timing(each.seconds * _PAIRS / 100) for name, each in timings.items()}, target
    )


def simulation():
    numpy, scipy = optional("numpy"), optional("scipy.stats")
    ours, peers = call(lambda: stats.type1_error(stats.TukeyGH(skewness=3), 50, seed=0)), {}
    if scipy:
        samples = numpy.random.default_rng(0).lognormal(0, 0.7156, (10_000, 50)) - 1.2918
        peers["SciPy loop"] = call(
            lambda: [(scipy.ttest_1samp(d, 0), scipy.wilcoxon(d, method="approx")) for d in samples]
        )
    return Outcome(ours, peers, 5)


def model(function, missing=False):
    table = inputs.scores(129, 50)
    for at, column in enumerate(table.values() if missing else ()):
        for topic in list(column)[at % 7 :: 5 + at % 11]:
            del column[topic]
    return Outcome(call(lambda: str(function(table))), most_seconds=1)


def factors(sizes=(10, 10, 5), topics=1000):
    table = inputs.scores(math.prod(sizes), topics)
    settings = itertools.product(*map(range, sizes))
    levels = {system: dict(zip("abc", setting)) for system, setting in zip(table, settings)}
    scores = trec_eval.Scores(trec_eval.ScoreTable(table)).with_factors(levels)
    return Outcome(call(lambda: str(stats.anova(scores))), most_seconds=0.5)


def on_scores(name, systems, topics, *options, run=command, **targets):
    return Outcome(run(name, "--scores", inputs.score_file(systems, topics), *options), **targets)


def jobs():
    yield "t-test, n = 50", lambda: single("paired_t", 50)
    yield "t-test, n = 6,980", lambda: single("paired_t", 6980)
    for test, target in (("permutation", 20), ("bootstrap", 0.5)):
        for n in (50, 249, 6980):
            yield f"{test}, n = {n:,}", functools.partial(single, test, n, target)
        yield f"{test}, n = 249, P@10", functools.partial(single, test, 249, target, discrete=True)
        yield f"{test}, n = 50, a million resamples", functools.partial(single, test, 50, target, 10**6)
    yield "exact permutation, n = 43", lambda: single("permutation", 43, resamples="exact")
    yield "exact permutation, n = 500, P@10", lambda: single("permutation", 500, resamples="exact", discrete=True)
    yield "8,256 pairs, t", lambda: all_pairs("paired_t", target=10)
    yield "8,256 pairs, permutation", lambda: all_pairs("permutation", target=100)
    yield "8,256 pairs, bootstrap", lambda: all_pairs("bootstrap", target=2)
    yield "8,256 pairs, Tukey", lambda: all_pairs("paired_t", "tukey")
    yield "8,256 pairs, randomized Tukey", lambda: all_pairs("paired_t", "randomized_tukey")
    yield "10,000 trials of t and Wilcoxon, n = 50", simulation
    for function in (stats.anova, stats.mixed_model, stats.generalizability):
        yield f"`{function.__name__}`, 129 × 50, fitted and printed", functools.partial(model, function)
    yield "`mixed_model`, the same with empty cells", lambda: model(stats.mixed_model, missing=True)
    yield "`anova` of three factors, 500 settings × 1,000 topics", factors
    yield "`pairs --scores`, 129 × 50, HTML", lambda: on_scores("pairs", 129, 50, "--format", "html")
    yield "`compare --scores`, 5 × 6,980, HTML", lambda: on_scores("compare", 5, 6980, "--format", "html")
    yield "`power --scores`, 129 × 50", lambda: on_scores("power", 129, 50)
    yield "`audit --scores`, 129 × 50", lambda: on_scores("audit", 129, 50, run=default_command, most_seconds=8)
    yield "`simulate`, the whole grid", lambda: Outcome(default_command("simulate"), most_seconds=45)
