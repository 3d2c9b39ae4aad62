"""The best of a sweep from a score file, as a whole process, against the script that people write for that."""

import itertools
import random

from . import inputs
from .timing import Outcome, command, optional, python

_SCRIPT = """
import sys, numpy, pandas, scipy.stats
frame = pandas.read_csv(sys.argv[1])
table = frame.pivot(index="topic", columns=["k1", "b", "depth"], values="map")
baseline, settings = table.to_numpy()[:, :1], table.to_numpy()[:, 1:]
best, random, held_out = settings.mean(0).argmax(), numpy.random.default_rng(0), []
for _ in range(10):
    folds = random.permutation(len(settings)) % 5
    picks = numpy.array([settings[folds != fold].mean(0).argmax() for fold in range(5)])
    held_out.append(settings[numpy.arange(len(settings)), picks[folds]].mean())
others = numpy.delete(settings, best, 1)
worse = scipy.stats.ttest_rel(others, settings[:, [best]], alternative="less").pvalue <= 0.05 / others.shape[1]
raw = scipy.stats.ttest_rel(settings, baseline).pvalue
holm = numpy.maximum.accumulate(numpy.sort(raw) * numpy.arange(len(raw), 0, -1))[(raw < raw[best]).sum()]
print(table.columns[best + 1], settings[:, best].mean(), numpy.mean(held_out), (~worse).sum() + 1, min(holm, 1))
print([frame.groupby(factor)["map"].mean() for factor in ("k1", "b", "depth")])
"""


def _lines(sizes, topics):
    noise = random.Random(0)
    ease = [noise.uniform(0.1, 0.6) for _ in range(topics)]
    yield "k1,b,depth,topic,map\n"
    for k1, b, depth in itertools.product(*(range(1, size + 1) for size in sizes)):
        for topic, each in enumerate(ease):
            yield f"{k1},{b},{depth},q{topic},{each + 0.002 * k1 + noise.uniform(0, 0.3):.6f}\n"


def sweep(sizes=(10, 10, 5), topics=1000):
    path = inputs.cached(f"sweep-{'-'.join(map(str, sizes))}-{topics}.csv", lambda: _lines(sizes, topics))
    ours = command("tune", "--scores", path, "--column", "system=k1,b,depth", "--baseline", "1/1/1")
    has_peer = optional("pandas") and optional("scipy")
    return Outcome(ours, {"pandas and SciPy": python("-c", _SCRIPT, path)} if has_peer else {}, 1)


def jobs():
    yield "`tune`, 500 settings × 1,000 topics, from a score file", sweep
