"""Ten times the usual size, two workers, and the limits. The "peer" is our own smaller or serial job.

The inputs take about 5 GB of disk.
"""

from dataclasses import replace
from functools import partial
from random import Random

from . import inputs
from .files import LARGE, MAIN, SMALL
from .timing import Outcome, Timing, command, optional, python

_DASK = """
import sys, distributed, trec_eval
options = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
    evaluator = trec_eval.Evaluator(sys.argv[1], "map")
    print(evaluator.compare_all(sys.argv[2:], executor=client.get_executor()).to_json(), end="")
"""
_DESIGN = """
import random, sys, trec_eval as te
design, n = sys.argv[1], int(sys.argv[2])
def column(topics):
    return {topic: random.random() for topic in range(topics)}
new = te.Repeats([column(n) for _ in range(3)]) if design == "seeds" else column(n)
scores = te.Scores(te.ScoreTable({"old": column(n), "new": new}), better="higher")
scores = {
    "clusters": lambda: scores.with_topics(cluster=lambda topic: int(topic) // 10),
    "weights": lambda: scores.with_topics(weight=lambda topic: 1 + int(topic) % 100),
    "slices": lambda: scores.with_topics(by=lambda topic: int(topic) % 20),
    "seeds": lambda: scores,
    "human": lambda: scores.with_human(te.ScoreTable({"old": column(n // 10), "new": column(n // 10)})),
}[design]()
print(scores.compare("old"), scores.gate("old", "new", 0.01))
"""
_CAPPED = "import resource, trec_eval.cli as c; resource.setrlimit(resource.RLIMIT_AS, (200 << 20,) * 2); c.run()"


def growth(large, small, factor):
    return Outcome(large, {f"{factor:.3g} × the small job": Timing(small.seconds * factor, small.megabytes)})


def topics():
    large, small = (command(*MAIN, *inputs.collection(shape)) for shape in ((69_800, 1000, 1), LARGE))
    return growth(large, small, 10)


def systems(test):
    large, small = (command("pairs", "--scores", inputs.score_file(count, 50), "--test", test) for count in (500, 129))
    return growth(large, small, 500 * 499 / (129 * 128))


def resamples(test):
    words = ["compare", "--scores", inputs.score_file(2, 249), "--test", test, "--resamples"]
    return growth(command(*words, 10**6), command(*words, 10**5), 10)


def on_runs(name, *options):
    def timed(topics):
        qrels, *runs = inputs.runs((topics, 100, 5), 2)
        return command(name, qrels, *([qrels] if name == "agree" else []), *runs, *options)

    return growth(timed(10_000), timed(1000), 10)


def on_scores(name, *options):
    large, small = (command(name, "--scores", inputs.score_file(20, count), *options) for count in (5000, 500))
    return growth(large, small, 10)


def trials():
    return growth(*(command("simulate", "--skewness", 3, "-n", 50, "--trials", each) for each in (10**5, 10**4)), 10)


def long_table(name, rows):
    return inputs.cached(f"{name}.csv", lambda: (",".join(map(str, row)) + "\n" for row in rows))


def measures():
    def timed(count):
        random = Random(0)
        rows = [[system, topic, *(random.random() for _ in range(count))] for system in "abc" for topic in range(200)]
        header = ["system", "topic", *(f"m{at}" for at in range(count))]
        return command("compare", "--scores", long_table(f"measures-{count}", [header, *rows]))

    return growth(timed(300), timed(30), 10)


def design(name):
    return growth(*(python("-c", _DESIGN, name, count) for count in (100_000, 10_000)), 10)


def refusal(*words):
    """Under a cap of 200 MB."""
    return Outcome(python("-c", _CAPPED, *words, statuses="2"), most_seconds=1)


def limits():
    def pair():
        return "compare", "--scores", inputs.score_file(2, 249), "--test", "permutation", "--resamples"

    sparse = [["system", "topic", "map"], *([f"s{at // 2}", at, 0.5] for at in range(40_000))]
    long_line = ["1 Q0 d 1 1 tag\n", "x" * 2**21]
    return {
        "a line of 2 MiB": lambda: (inputs.collection(SMALL)[0], inputs.cached("long-line", lambda: long_line)),
        "200 million resamples": lambda: (*pair(), 2 * 10**8),
        "an exact test on 249 topics": lambda: (*pair(), "exact"),
        "200 million trials": lambda: ("simulate", "--trials", 2 * 10**8),
        "2 million simulated topics": lambda: ("simulate", "-n", 2 * 10**6),
        "all pairs of 2,001 systems": lambda: ("pairs", "--scores", inputs.score_file(2001, 50)),
        "a mixed model of 501 × 501": lambda: ("model", "--model", "mixed", "--scores", inputs.score_file(501, 501)),
        "zeros for 20,000 sparse systems": lambda: (
            "compare",
            "--missing=zero",
            "--scores",
            long_table("sparse", sparse),
        ),
    }


def workers():
    files = inputs.runs(LARGE, 4)
    one, two = (command("pairs", *files, "--format", "json", "--jobs", count) for count in (1, 2))
    outputs = [two.output, *([python("-c", _DASK, *files).output] if optional("distributed") else [])]
    if set(outputs) != {one.output}:
        raise RuntimeError("the output depends on the workers")
    return Outcome(replace(two, cores=2), {"one worker": one}, 1.6)


def jobs():
    yield "69,800 × 1,000", topics
    for words in (["compare"], ["gate", "--margin", 0.01], ["diff"], ["agree"], ["check"]):
        yield f"`{words[0]}`, 2 runs of 10,000 × 100", partial(on_runs, *words)
    for words in (["model"], ["power"], ["audit", "--trials", 20]):
        yield f"`{words[0]}`, 20 × 5,000", partial(on_scores, *words)
    yield "`simulate`, 100,000 trials", trials
    yield "`compare`, 300 measures", measures
    for name in ("clusters", "weights", "slices", "seeds", "human"):
        yield f"100,000 topics, {name}: compare and gate", partial(design, name)
    for test in ("paired_t", "permutation"):
        yield f"`pairs`, 500 systems, {test}", partial(systems, test)
    for test in ("permutation", "bootstrap"):
        yield f"a million resamples, {test} with its interval, n = 249", partial(resamples, test)
    yield "4 runs of 6,980 × 1,000, `--jobs 2`", workers
    for name, words in limits().items():
        yield f"Refusing {name}", lambda words=words: refusal(*words())
