"""How often the rank sets from one mean a collection miss, on the means of 155 models on BEIR.

A trial takes some of the models, draws collections from the 15 with replacement, and asks the public API.
"""

import warnings
from random import Random

from trec_eval import Scores

from .populations import beir, mean

# The models, the collections that are drawn, and the trials. All pairs of 155 models are slow to test.
_SIZES = [(3, 10, 1500), (3, 15, 1500), (10, 10, 600), (10, 15, 600), (30, 15, 200), (155, 15, 40)]


def _misses(random, models, collections, is_tied):
    """Says whether any model's rank set lacks a true rank. Tied models have every rank."""
    population = random.sample(beir(), models)
    if is_tied:
        population = [[0.5 + each - mean(scores) for each in scores] for scores in population]
    drawn = random.choices(range(len(population[0])), k=collections)
    rows = [
        {"model": f"m{model}", "collection": f"c{place}", "score": scores[at]}
        for model, scores in enumerate(population)
        for place, at in enumerate(drawn)
    ]
    ranks = Scores.read(rows).compare().ranks()
    truths = [round(mean(scores), 10) for scores in population]
    for model, truth in enumerate(truths):
        best, worst = ranks[f"m{model}"]
        if best > 1 + sum(other > truth for other in truths) or worst < sum(other >= truth for other in truths):
            return True
    return False


def rate(models, collections, trials, is_tied):
    random = Random(f"{models} {collections} {is_tied}")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return sum(_misses(random, models, collections, is_tied) for _ in range(trials)) / trials


def error_rates(pool, scale):
    sizes = [(models, collections, max(int(trials * scale), 1)) for models, collections, trials in _SIZES]
    rates = {size: [pool.submit(rate, *size, is_tied) for is_tied in (False, True)] for size in sizes}
    yield "| Models | Collections | Trials | Some rank set misses | If all models are tied |\n|--:|--:|--:|--:|--:|"
    for (models, collections, trials), (real, tied) in rates.items():
        yield f"| {models} | {collections} | {trials:,} | {real.result():.3f} | {tied.result():.3f} |"
