"""Ten times the usual size, and two workers. The "peer" is our own smaller or serial job.

The inputs take about 8 GB of disk.
"""

from . import inputs
from .files import LARGE, MAIN
from .timing import Outcome, Timing, command, optional, python

_DASK = """
import sys, distributed, trec_eval
options = dict(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
    evaluator = trec_eval.Evaluator(sys.argv[1], "map")
    print(evaluator.compare_all(sys.argv[2:], executor=client.get_executor()).to_json(), end="")
"""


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


def workers():
    paths = [inputs.collection(LARGE, seed=seed) for seed in range(20)]
    files = [paths[0][0], *(run for _, run in paths)]
    one, two = (command("pairs", *files, "--format", "json", "--jobs", count) for count in (1, 2))
    outputs = [two.output, *([python("-c", _DASK, *files).output] if optional("distributed") else [])]
    if set(outputs) != {one.output}:
        raise RuntimeError("the output depends on the workers")
    return Outcome(two, {"one worker": one}, 1.6)


def jobs():
    yield "69,800 × 1,000", topics
    for test in ("paired_t", "permutation"):
        yield f"500 systems, {test}", lambda test=test: systems(test)
    for test in ("permutation", "bootstrap"):
        yield f"a million resamples, {test} with its interval, n = 249", lambda test=test: resamples(test)
    yield "20 runs of 6,980 × 1,000, `--jobs 2`", workers
