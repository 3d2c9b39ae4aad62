"""Real scores, reweighted until their true difference is the one wanted. Zeros, ties and bounds stay."""

import csv
import functools
import gzip
import math
import os
from itertools import accumulate
from pathlib import Path

from trec_eval import ScoreTable

DATA = Path(os.environ.get("TREC_EVAL_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))
_FAITHFUL = 0.8  # The share of the effective topics that reweighting must keep.


def mean(values):
    return math.fsum(values) / len(values)


@functools.cache
def matrices():
    """TREC's score matrices as lists of columns, less duplicate runs and the worst tenth."""
    found = []
    for path in sorted((DATA / "trec_scores").glob("*.csv")):
        if path.stem.endswith(("_ap", "_p10", "_rr", "_ndcg20")):
            with open(path) as file:
                columns = {tuple(map(float, column[1:])) for column in zip(*csv.reader(file))}
            found.append(sorted(columns, key=lambda column: (mean(column), column))[len(columns) // 10 :])
    return found


@functools.cache
def rows(name):
    with gzip.open(DATA / "experiments" / name, "rt") as file:
        return list(csv.DictReader(file))


def solve(excess):
    """The root of a rising function, or None if it is too far out to be of use."""
    low, high = -200.0, 200.0
    if not excess(low) < 0 < excess(high):
        return None
    for _ in range(36):
        middle = (low + high) / 2
        low, high = (middle, high) if excess(middle) < 0 else (low, middle)
    return low


def tilted(groups, target, least=_FAITHFUL):
    """Cumulative weights exp(rate * d) for each group of differences, so that the groups' means average `target`.

    None if that would leave any group less than `least` of its effective size.
    """

    def weights(rate, group):
        return [math.exp(min(rate * each, 300)) for each in group]

    def group_mean(rate, group):
        each = weights(rate, group)
        return math.fsum(w * d for w, d in zip(each, group)) / math.fsum(each)

    rate = solve(lambda rate: mean([group_mean(rate, group) for group in groups]) - target)
    if rate is None:
        return None
    found = [weights(rate, group) for group in groups]
    if any(math.fsum(each) ** 2 / math.fsum(w * w for w in each) < least * len(each) for each in found):
        return None
    return [list(accumulate(each)) for each in found]


def table(pairs):
    """From a (candidate, baseline) pair of scores for each topic."""
    new, old = (dict(enumerate(side)) for side in zip(*pairs))
    return ScoreTable({"old": old, "new": new})


@functools.cache
def beir():
    """Each model's means on the 15 collections, in one order."""
    models = {}
    for row in rows("beir_means.csv.gz"):
        models.setdefault(row["model"], {})[row["dataset"]] = float(row["ndcg@10"])
    return [[means[name] for name in sorted(means)] for means in models.values()]
