"""How often the rank sets from one mean a collection miss, on the means of 155 models on BEIR.

A trial takes some of the models, draws collections from the 15 with replacement, and asks the public API.
"""

import warnings
from random import Random

from trec_eval import Scores

from .populations import beir, mean

# The models, the collections that are drawn, and the trials. All pairs of 155 models are slow to test.
_SIZES = [(3, 10, 2000), (10, 10, 2000), (10, 15, 2000), (30, 10, 500), (30, 15, 500), (155, 15, 200)]


def _at_random(random, models):
    return random.sample(beir(), models)


def _neighbours(random, models):
    """Models that are next to each other in the ranking, which are the hardest real ones to tell apart."""
    ranked = sorted(beir(), key=mean)
    start = random.randrange(len(ranked) - models + 1)
    return ranked[start : start + models]


def _tied(population):
    """Shifts each model's means so that all models are truly equal. Any finding is then false."""
    return [[0.5 + each - mean(scores) for each in scores] for scores in population]


_CHOICES = {
    "Models at random": _at_random,
    "Neighbours": _neighbours,
    "At random, tied": lambda random, models: _tied(_at_random(random, models)),
    "Neighbours, tied": lambda random, models: _tied(_neighbours(random, models)),
}


def _misses(random, models, collections, choice):
    """Says whether any model's rank set lacks a true rank. Tied models have every rank."""
    population = _CHOICES[choice](random, models)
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


def rate(models, collections, trials, choice):
    random = Random(f"{models} {collections} {choice}")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return sum(_misses(random, models, collections, choice) for _ in range(trials)) / trials


def error_rates(pool, scale):
    sizes = [(models, collections, max(int(trials * scale), 1)) for models, collections, trials in _SIZES]
    rates = {size: [pool.submit(rate, *size, choice) for choice in _CHOICES] for size in sizes}
    yield f"| Models | Collections | Trials | {' | '.join(_CHOICES)} |\n|{'--:|' * (3 + len(_CHOICES))}"
    for (models, collections, trials), futures in rates.items():
        shown = " | ".join(f"{future.result():.3f}" for future in futures)
        yield f"| {models} | {collections} | {trials:,} | {shown} |"
