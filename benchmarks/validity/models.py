"""How often the models' tests find a difference that is not there, and their 95% intervals miss the truth.

A population is a table of real scores. A trial draws from it with replacement, so the truth is the table's own.
"""

import functools
import itertools
import math
import warnings
from random import Random

from trec_eval import InputError, Scores, ScoreTable, stats

from .populations import beir, matrices, mean, rows

_ALPHA = 0.05
_WORST_EFFECT = "One effect, uncorrected: the worst of six"


@functools.cache
def _judged():
    """scores[ranker][topic][assessor]: the mean grade that one judge gives the top ten of another."""
    topics = {}
    for row in rows("judges/llmjudge.csv.gz"):
        grades = [min(int(grade), 3) for judge, grade in row.items() if judge not in ("topic", "doc")]
        topics.setdefault(row["topic"], []).append(grades)

    def scores(ranker, documents):
        top = sorted(documents, key=lambda grades: -grades[ranker])[:10]
        return [mean(grades) / 3 for grades in zip(*top)]

    return [[scores(ranker, documents) for documents in topics.values()] for ranker in range(len(grades))]


def _levelled(systems):
    return [[score - centre for score in scores] for scores, centre in zip(systems, map(mean, systems))]


def _resampled(random, systems, count):
    drawn = random.choices(range(len(systems[0])), k=count)
    return [[scores[at] for at in drawn] for scores in systems]


def _table(random, systems, empty=0.0):
    return {
        str(at): {topic: score for topic, score in enumerate(scores) if random.random() >= empty}
        for at, scores in enumerate(systems)
    }


def _nested(means):
    """Gives each collection two topics around its real mean. The tests and intervals depend on the means alone."""
    collections = {
        str(name): ScoreTable({str(at): {1: each - 0.01, 2: each + 0.01} for at, each in enumerate(column)})
        for name, column in enumerate(zip(*means))
    }
    return Scores.join(collections)


def _misses(interval, truth):
    """An interval that is withheld is left out of the rate."""
    return None if interval is None else not interval[0] <= truth <= interval[1]


def anova(random, systems, topics):
    population = _levelled(random.sample(random.choice(matrices()), systems))
    effects = stats.anova(_table(random, _resampled(random, population, topics)))
    return {"The systems differ": effects["system"].pvalue <= _ALPHA}


def mixed(random, systems, topics, empty):
    population = _levelled(random.sample(random.choice(matrices()), systems))
    pairs = itertools.combinations(range(systems), 2)
    a, b = max(pairs, key=lambda pair: math.dist(population[pair[0]], population[pair[1]]))
    model = stats.mixed_model(_table(random, _resampled(random, population, topics), empty))
    return {
        "The systems differ": model.f_test.pvalue <= _ALPHA,
        "The most variable pair differs": model.contrast(str(a), str(b)).pvalue <= _ALPHA,
        "A mean's interval": _misses(model.mean_interval("0"), 0),
    }


def successes(random, systems, topics, empty):
    """Scores are 1 where the real one is above 0, so most means are near 1."""
    real = random.sample(random.choice(matrices()), systems)
    population = [[float(score > 0) for score in scores] for scores in real]
    try:
        model = stats.mixed_model(_table(random, _resampled(random, population, topics), empty))
    except InputError:  # Systems that all score alike have no model.
        return {}
    return {"A mean's interval": _misses(model.mean_interval("0"), mean(population[0]))}


@functools.cache
def _components(position):
    """The variances of the systems, topics and residuals of a TREC matrix, or for None of the BEIR means."""
    population = beir() if position is None else matrices()[position]
    [by_system] = _levelled([list(map(mean, population))])
    by_topic = list(zip(*_levelled(population)))
    effects = by_system, list(map(mean, by_topic)), list(itertools.chain(*_levelled(by_topic)))
    return [mean([effect**2 for effect in each]) for each in effects]


def _reliability_misses(found, position, count):
    system, topic, residual = _components(position)
    return {
        "The interval of Eρ²": _misses(found.relative_interval, system / (system + residual / count)),
        "The interval of Φ": _misses(found.absolute_interval, system / (system + (topic + residual) / count)),
    }


def reliability(random, systems, topics):
    position = random.randrange(len(matrices()))
    drawn = _resampled(random, random.choices(matrices()[position], k=systems), topics)
    return _reliability_misses(stats.generalizability(_table(random, drawn)).reliability(), position, topics)


def collections(random, systems, count):
    drawn = _resampled(random, _levelled(random.sample(beir(), systems)), count)
    return {"The systems differ": stats.generalizability(_nested(drawn)).f_test.pvalue <= _ALPHA}


def reliability_over_collections(random, systems, count):
    drawn = _resampled(random, random.choices(beir(), k=systems), count)
    return _reliability_misses(stats.generalizability(_nested(drawn)).reliability(), None, count)


def assessors(random, systems, count):
    """Some of the 34 judges rank the documents, and 17 others are the population of assessors."""
    judges = random.sample(range(len(_judged())), systems + 17)
    rankers, panel = judges[:systems], judges[systems:]
    topics, drawn = random.choices(range(25), k=25), random.choices(panel, k=count)
    long = []
    for ranker in rankers:
        scores = _judged()[ranker]
        centre = mean([by_judge[judge] for by_judge in scores for judge in panel])
        long += [
            {"system": ranker, "topic": row, "assessor": column, "score": scores[topic][judge] - centre}
            for row, topic in enumerate(topics)
            for column, judge in enumerate(drawn)
        ]
    return {"The systems differ": stats.generalizability(long).f_test.pvalue <= _ALPHA}


_FACTORS = ("lexical", "k", "mix")


@functools.cache
def _grid():
    """scores[collection][setting][topic]: a real sweep of 2 x 3 x 6 settings on five collections."""
    scores = {}
    for row in rows("grid.csv.gz"):
        setting = tuple(row[factor] for factor in _FACTORS)
        scores.setdefault(row["collection"], {}).setdefault(setting, {})[row["topic"]] = float(row["ndcg@10"])
    return [
        {setting: [column[topic] for topic in sorted(column)] for setting, column in sorted(table.items())}
        for table in scores.values()
    ]


def _factor_errors(random, populations, counts):
    """Shifts each setting to the same average over the collections. Within one collection, the effects stay."""
    settings = list(populations[0])
    centres = {setting: mean([mean(each[setting]) for each in populations]) for setting in settings}
    tables = {}
    for at, (population, count) in enumerate(zip(populations, counts)):
        drawn = _resampled(random, [population[setting] for setting in settings], count)
        shifted = [[score - centres[setting] for score in scores] for setting, scores in zip(settings, drawn)]
        tables[str(at)] = ScoreTable({str(name): dict(enumerate(scores)) for name, scores in enumerate(shifted)})
    levels = {str(name): dict(zip(_FACTORS, setting)) for name, setting in enumerate(settings)}
    effects = stats.anova(Scores.join(tables).with_factors(levels))
    # An effect's test does not depend on the other effects. If they are all large, Holm's method tests it at alpha.
    return {
        "Some effect matters": any(effect.significant for effect in effects.values()),
        **{(_WORST_EFFECT, name): effect.pvalue <= _ALPHA for name, effect in effects.items()},
    }


def factors(random, *counts):
    """Draws a collection of the sweep for each count of topics."""
    return _factor_errors(random, random.sample(_grid(), len(counts)), counts)


def factors_of_unlike_runs(random, topics):
    """Lays 12 TREC runs out as a grid of 2 x 2 x 3, so that the settings are far less alike than in a sweep."""
    runs = random.sample(random.choice(matrices()), 12)
    return _factor_errors(random, [dict(zip(itertools.product("ab", "ab", "abc"), runs))], [topics])


SETTINGS = {
    "ANOVA, 3 systems × 25 topics": (anova, 3, 25),
    "ANOVA, 20 × 50": (anova, 20, 50),
    "Mixed model, 5 × 50": (mixed, 5, 50, 0),
    "Mixed model, 8 × 25, a fifth of the cells empty": (mixed, 8, 25, 0.2),
    "Mixed model, 5 × 25 scores of 0 or 1, a fifth empty": (successes, 5, 25, 0.2),
    "Generalizability, 5 × 50": (reliability, 5, 50),
    "Generalizability, 5 × 200": (reliability, 5, 200),
    "Generalizability, 50 × 50": (reliability, 50, 50),
    "2 systems × 10 collections": (collections, 2, 10),
    "3 systems × 10 collections": (collections, 3, 10),
    "20 systems × 15 collections": (collections, 20, 15),
    "Generalizability, 10 systems × 10 collections": (reliability_over_collections, 10, 10),
    "2 systems × 25 topics × 5 assessors": (assessors, 2, 5),
    "8 systems × 25 topics × 5 assessors": (assessors, 8, 5),
    "Factors, 36 settings × 25 topics": (factors, 25),
    "Factors, 36 settings × 50 topics": (factors, 50),
    "Factors, 36 settings × 5 collections of 50 topics": (factors, 50, 50, 50, 50, 50),
    "Factors, 36 settings × 2 collections of 25 and 100 topics": (factors, 25, 100),
    "Factors, 12 TREC runs × 50 topics": (factors_of_unlike_runs, 50),
}


def _rates(setting, trials):
    warnings.simplefilter("ignore")
    (trial, *arguments), random, errors = SETTINGS[setting], Random(setting), {}
    for _ in range(trials):
        for verdict, wrong in trial(random, *arguments).items():
            if wrong is not None:
                errors.setdefault(verdict, []).append(wrong)
    rates = {}
    for key, outcomes in errors.items():
        verdict = key if isinstance(key, str) else key[0]  # A verdict that has several cases gets the worst rate.
        rates[verdict] = max(rates.get(verdict, 0), mean(outcomes))
    return rates


def error_rates(pool, scale):
    trials = int(3000 * scale)
    futures = {setting: pool.submit(_rates, setting, trials) for setting in SETTINGS}
    yield f"False findings at alpha = {_ALPHA}, and misses of 95% intervals, in {trials:,} trials a design.\n"
    yield "| Design | Verdict | Errs |\n|:--|:--|--:|"
    for setting, future in futures.items():
        for verdict, rate in future.result().items():
            yield f"| {setting} | {verdict} | {rate:.3f} |"
