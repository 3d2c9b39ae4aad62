"""How far the best of many settings, and its held-out score, lie from the truth; and how often tune's tests err.

A population is a table of real scores. A trial draws its topics with replacement, so the truth is the table's own.
"""

import functools
import math
import statistics
import warnings
from random import Random

from trec_eval import Scores

from .populations import beir, matrices, mean, rows

_TRIALS = 2000
_MOST_RUNS = 40
_MODELS = 10


@functools.cache
def _grids():
    """For each collection, the scores of the 36 settings of a rank fusion."""
    found = {}
    for row in sorted(rows("grid.csv.gz"), key=lambda row: row["topic"]):
        setting = row["lexical"], row["k"], row["mix"]
        found.setdefault(row["collection"], {}).setdefault(setting, []).append(float(row["ndcg@10"]))
    return [list(settings.values()) for settings in found.values()]


def _grid(random):
    return random.choice(_grids())


def _runs(random):
    runs = random.choice(matrices())
    return random.sample(runs, min(_MOST_RUNS, len(runs)))


def _few_runs(random):
    return _runs(random)[:4]


def _models(random):
    return random.sample(beir(), _MODELS)


def _by_topic(systems, drawn):
    table = {str(at): {"gain": dict(enumerate(scores[topic] for topic in drawn))} for at, scores in enumerate(systems)}
    return Scores(table, better="higher")


def _by_collection(systems, drawn):
    means = [
        {"model": str(at), "dataset": f"c{position}", "gain": scores[collection]}
        for at, scores in enumerate(systems)
        for position, collection in enumerate(drawn)
    ]
    return Scores.read(means, better="higher")


# For each population: what draws its settings, what makes scores of them, and the sizes of its samples.
_POPULATIONS = {
    "36 settings of a fusion": (_grid, _by_topic, (25, 50)),
    "Up to 40 TREC runs": (_runs, _by_topic, (25, 50)),
    "4 TREC runs": (_few_runs, _by_topic, (25, 50)),
    "10 models, one mean a BEIR collection": (_models, _by_collection, (10, 15)),
}


def _trial(random, population, topics):
    draw_settings, as_scores, _ = _POPULATIONS[population]
    systems = draw_settings(random)
    truth = list(map(mean, systems))
    drawn = random.choices(range(len(systems[0])), k=topics)
    result = as_scores(systems, drawn).tune(seed=random.getrandbits(32))
    # With every mean the same, no setting beats the baseline, and any one of them is a true best: the hardest case.
    levelled = [[score - centre for score in scores] for scores, centre in zip(systems, truth)]
    baseline, marked = map(str, random.sample(range(len(systems)), 2))
    tied = as_scores(levelled, drawn).tune(baseline=baseline)
    # How easy the drawn topics are for all settings averages to zero. Taking it out leaves the bias, with less noise.
    luck = mean([scores[topic] for scores in levelled for topic in drawn])
    return {
        "score": result.score - luck - truth[int(result.best)],
        "held_out": result.held_out - luck - truth[int(result.best)],
        "winner": tied.against_baseline.significant(),
        "dropped": str(truth.index(max(truth))) not in result.contenders,
        "dropped_if_tied": marked not in tied.contenders,
    }


def _row(job):
    population, topics, count = job
    warnings.simplefilter("ignore")
    random = Random(f"{population} {topics}")
    trials = [_trial(random, population, topics) for _ in range(count)]
    found = {name: [trial[name] for trial in trials] for name in trials[0]}
    biases = [
        f"{mean(found[name]):+.4f} ± {statistics.stdev(found[name]) / math.sqrt(count):.4f}"
        for name in ("score", "held_out")
    ]
    rates = [f"{mean(found[name]):.3f}" for name in ("winner", "dropped", "dropped_if_tied")]
    return f"| {population} | {topics} | {' | '.join([*biases, *rates])} |"


def error_rates(pool, scale):
    count = max(round(_TRIALS * scale), 2)
    yield f"{count:,} trials a row, at alpha = 0.05. A bias is against the winner's true mean, with its standard error."
    yield ""
    yield (
        "| Settings | Topics | Bias of the best score | Bias of the held-out score | Winner's test errs "
        "| True best dropped | Dropped, if all are equal |"
    )
    yield "|:--|--:|--:|--:|--:|--:|--:|"
    jobs = [(population, size, count) for population, (*_, sizes) in _POPULATIONS.items() for size in sizes]
    yield from pool.map(_row, jobs)
