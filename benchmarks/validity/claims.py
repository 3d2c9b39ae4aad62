"""How often claims outside the gate and the models are wrong, and how often their cautions are false alarms.

A population is real scores whose truth is known. It returns a trial, which draws a sample, asks the public API, and
says whether each claim was wrong.
"""

import functools
import gzip
import warnings
from collections import Counter
from random import Random

from trec_eval import Scores, agreement, compare_scores

from . import designs
from .populations import DATA, beir, matrices, mean, rows, table

_POPULATIONS = 100
_PREFIXES, _LOPSIDED = "--cluster-by-prefix", "lopsided"


def _misses(ends, truth):
    """An interval that is withheld claims nothing."""
    return ends is not None and None not in ends and not ends[0] <= truth <= ends[1]


def _mean_misses(scores, truth):
    found = scores.mean("new")
    return _misses((found.low, found.high), truth)


def _one_system(scores):
    return Scores({"new": {"score": dict(enumerate(scores))}})


def _verdict(result):
    return " ".join(str(result).split())


def _over_collections(differences):
    """Each collection has two topics, whose mean difference is the one given."""
    joined = Scores.join({str(at): table([(each + 0.01, 0), (each - 0.01, 0)]) for at, each in enumerate(differences)})
    return joined.compare("old").across("new", "old").new_collections


def _centred_differences(random):
    differences = [a - b for a, b in zip(*random.sample(beir(), 2))]
    return [each - mean(differences) for each in differences]


def new_collections(random, count):
    """Two models' differences on BEIR, moved to average zero, are the collections to draw from."""
    differences = _centred_differences(random)
    return lambda: _over_collections(random.choices(differences, k=count)).significant()


def prediction(random, count):
    """The next collection is one of BEIR's that the sample did not have."""
    differences = _centred_differences(random)

    def trial():
        *seen, unseen = random.sample(differences, count + 1)
        return _misses(_over_collections(seen).prediction_interval(), unseen)

    return trial


def one_mean(random, topics):
    """One TREC run's scores on AP, P@10, reciprocal rank or nDCG@20."""
    scores = random.choice(random.choice(matrices()))
    return lambda: _mean_misses(_one_system(random.choices(scores, k=topics)), mean(scores))


@functools.cache
def _glue():
    found = {}
    for row in rows("collections/glue.csv.gz"):
        found.setdefault(row["system"], {}).setdefault(row["collection"], []).append(float(row["score"]))
    return list(found.values())


def accuracy(random, items):
    """One model's right and wrong answers on a GLUE task."""
    scores = random.choice(list(random.choice(_glue()).values()))
    truth = mean(scores)
    return lambda: _mean_misses(_one_system(random.choices(scores, k=items)), truth)


def accuracy_over_tasks(random, items):
    tasks = dict(random.sample(list(random.choice(_glue()).items()), 3))
    truth = mean(list(map(mean, tasks.values())))

    def trial():
        drawn = {name: _one_system(random.choices(scores, k=items)) for name, scores in tasks.items()}
        return _mean_misses(Scores.join(drawn), truth)

    return trial


def mean_over_collections(random):
    collections = [random.choice(matrix) for matrix in random.sample(matrices(), 3)]
    truth = mean(list(map(mean, collections)))

    def trial():
        drawn = {str(at): _one_system(random.choices(scores, k=25)) for at, scores in enumerate(collections)}
        return _mean_misses(Scores.join(drawn), truth)

    return trial


def weighted_mean(random):
    scores = random.choice(random.choice(matrices()))

    def trial():
        drawn = _one_system(random.choices(scores, k=50))
        return _mean_misses(drawn.with_topics(weight=lambda topic: 1 / (1 + int(topic))), mean(scores))

    return trial


def clustered_mean(random, binary):
    """Conversations of CAsT 2021 are drawn whole. If `binary`, a turn scores 1 if its nDCG@3 is above 0."""
    talks = designs.paired(random, "cast21.csv.gz", "cluster").values()
    talks = [[float(score > 0) if binary else score for score, _ in talk] for talk in talks]
    truth = mean([score for talk in talks for score in talk])

    def trial():
        drawn = random.choices(talks, k=len(talks))
        scores, clusters = zip(*((score, at) for at, talk in enumerate(drawn) for score in talk))
        return _mean_misses(_one_system(scores).with_topics(cluster=dict(enumerate(clusters))), truth)

    return trial


def assisted_mean(random):
    topics = [each[::2] for each in designs.paired(random, "judges/scores.csv.gz", "none", "human model")[""]]

    def trial():
        human, model = zip(*random.choices(topics, k=150))
        return _mean_misses(_one_system(model).with_human(_one_system(human[:20])), mean([each[0] for each in topics]))

    return trial


@functools.cache
def _label_pairs():
    """For each topic of DL 2023, the human and the GPT-4 grade of 20 passages."""
    sides = []
    for name in ("human", "gpt4"):
        with gzip.open(DATA / "experiments" / "judges" / f"dl23.{name}.qrels.gz", "rt") as file:
            sides.append({(topic, document): int(grade) for topic, _, document, grade in map(str.split, file)})
    topics = {}
    for key, grade in sides[0].items():
        topics.setdefault(key[0], []).append((grade, sides[1][key]))
    return list(topics.values())


def _kappa(pairs):
    first, second = (Counter(side) for side in zip(*pairs))
    by_chance = sum(first[grade] * second[grade] for grade in first) / len(pairs) ** 2
    return (mean([a == b for a, b in pairs]) - by_chance) / (1 - by_chance)


def kappa(random, count):
    topics = [random.choices(pairs, k=len(pairs) // 10 + 1) for pairs in _label_pairs()]
    truth = _kappa([pair for pairs in topics for pair in pairs])

    def trial():
        drawn = dict(enumerate(random.choices(topics, k=count)))
        sides = [
            {topic: {str(at): pair[side] for at, pair in enumerate(pairs)} for topic, pairs in drawn.items()}
            for side in (0, 1)
        ]
        return _misses(agreement(*sides).kappa_interval(), truth)

    return trial


def _unqualified(result, caution):
    """Tell whether there is a finding without that caution. With None, any finding counts."""
    return result.significant() and (caution is None or caution not in _verdict(result))


def _centred_pair(random):
    """Two TREC runs' scores. The first is moved to have the mean of the second."""
    a, b = random.sample(random.choice(matrices()), 2)
    shift = mean(b) - mean(a)
    return [(first + shift, second) for first, second in zip(a, b)]


def repeated_topics(random, caution):
    """Each of 30 topics stands five times, as 7_1, 7_2 and so on, and no cluster is given."""
    pairs = _centred_pair(random)

    def trial():
        drawn = random.choices(pairs, k=30)
        items = {f"{at}_{copy}": pair for at, pair in enumerate(drawn) for copy in range(5)}
        a, b = ({item: pair[side] for item, pair in items.items()} for side in (0, 1))
        return _unqualified(compare_scores(a, b), caution)

    return trial


def sparse_changes(random, caution):
    """Each of 10 candidates changes about 40% of 50 topics, by two runs' differences moved to average zero.

    The runs are the pair with the most skewed differences among 20.
    """
    choices = [_centred_pair(random) for _ in range(20)]
    pairs = max(choices, key=lambda each: abs(compare_scores(*zip(*each)).skewness or 0))

    def trial():
        old = [score for _, score in random.choices(pairs, k=50)]
        systems = {"old": old}
        for name in range(10):
            changes = [a - b if random.random() < 0.4 else 0 for a, b in random.choices(pairs, k=50)]
            systems[str(name)] = [score + change for score, change in zip(old, changes)]
        result = Scores({name: {"score": dict(enumerate(each))} for name, each in systems.items()}).compare("old")
        return any(_unqualified(result[name, "old", "score"], caution) for name in result.candidates)

    return trial


def _trec_findings(random, ids):
    """Yield significant comparisons of real TREC runs, whose topics have these ids."""
    while True:
        a, b = random.sample(random.choice(matrices()), 2)
        result = compare_scores(dict(zip(ids, a)), dict(zip(ids, b)))
        if result.significant():
            yield result


def false_alarm(random, pattern, caution):
    """TREC's topics are independent, and its runs differ on most of them, so a caution is seldom called for."""
    findings = _trec_findings(random, [pattern.format(topic=401 + at, year=2023 + at % 2) for at in range(50)])
    return lambda: caution in _verdict(next(findings))


SETTINGS = {
    "A gain on new collections, from 10 of BEIR": (new_collections, 10),
    "A gain on new collections, from 15 of BEIR": (new_collections, 15),
    "The prediction for one more collection, from 10": (prediction, 10),
    "The prediction for one more collection, from 14": (prediction, 14),
    "One mean, 5 TREC topics": (one_mean, 5),
    "One mean, 10 TREC topics": (one_mean, 10),
    "One mean, 25 TREC topics": (one_mean, 25),
    "One mean, 50 TREC topics": (one_mean, 50),
    "One accuracy, 25 GLUE items": (accuracy, 25),
    "One accuracy, 250 GLUE items": (accuracy, 250),
    "One accuracy over three tasks of 25 items": (accuracy_over_tasks, 25),
    "One mean over three collections of 25 topics": (mean_over_collections,),
    "One mean of 50 topics with Zipf weights": (weighted_mean,),
    "One mean of 19 conversations": (clustered_mean, False),
    "One success rate of 19 conversations": (clustered_mean, True),
    "One mean, 20 of 150 topics human-judged": (assisted_mean,),
    "Kappa of GPT-4's labels, 25 topics": (kappa, 25),
    "A finding without a caution, 30 topics repeated 5 times": (repeated_topics, _PREFIXES),
    "A finding without a caution, 10 candidates that mostly tie": (sparse_changes, _LOPSIDED),
    "Cautions on lopsided differences, among TREC findings": (false_alarm, "{topic}", _LOPSIDED),
    "False alarms on prefixes, ids such as 401": (false_alarm, "{topic}", _PREFIXES),
    "False alarms on prefixes, ids such as 2024-401": (false_alarm, "2024-{topic}", _PREFIXES),
    "False alarms on prefixes, ids of two years": (false_alarm, "{year}-{topic}", _PREFIXES),
}


# These show what the cautions are for. They are no claims of ours.
WITHOUT_CAUTIONS = {
    "30 topics repeated 5 times": (repeated_topics, None),
    "10 candidates that mostly tie": (sparse_changes, None),
}


def rate(setting, trials):
    warnings.simplefilter("ignore")
    (population, *arguments), random = (SETTINGS | WITHOUT_CAUTIONS)[setting], Random(setting)
    each, wrong = max(trials // _POPULATIONS, 1), 0
    for _ in range(_POPULATIONS):
        trial = population(random, *arguments)
        wrong += sum(trial() for _ in range(each))
    return wrong / (each * _POPULATIONS)


def error_rates(pool, scale):
    trials = int(4000 * scale)
    rates = {setting: pool.submit(rate, setting, trials) for setting in SETTINGS | WITHOUT_CAUTIONS}
    yield f"In {trials:,} trials a row.\n"
    yield "| Claim | Wrong |\n|:--|--:|"
    for setting in SETTINGS:
        yield f"| {setting} | {rates[setting].result():.3f} |"
    yield "\n| If the cautions are ignored | Wrong |\n|:--|--:|"
    for setting in WITHOUT_CAUTIONS:
        yield f"| {setting} | {rates[setting].result():.3f} |"
