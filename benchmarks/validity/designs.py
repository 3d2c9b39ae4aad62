"""Each design's false positives and false passes on real scores, beside those of the plain paired t-test.

A population draws (scores with their design, the same topics as bare pairs), at a true difference that it is given.
"""

import functools
import warnings
from itertools import permutations
from random import Random

from trec_eval import Repeats, Scores, ScoreTable, compare_scores

from .populations import mean, rows, table, tilted

_POPULATIONS = 20
_MARGIN = 0.02
_MORE_FOR_NEW_COLLECTIONS = 5  # Their rate is near the limit that we accept, so it must be known more exactly.


def paired(random, name, group, value="score", chosen=None):
    """{group: [(a, b), ...]} for two random systems of a file."""
    systems = sorted({row["system"] for row in rows(name)})
    chosen, cells = chosen or random.sample(systems, 2), {}
    for row in rows(name):
        if row["system"] in chosen:
            scores = tuple(float(row[each]) for each in value.split())
            cells.setdefault(row.get(group, ""), {}).setdefault(row["topic"], {})[row["system"]] = scores
    return {
        key: [sum(zip(each[chosen[0]], each[chosen[1]]), ()) for each in topics.values()]
        for key, topics in cells.items()
    }


def _reweighted(random, name, group, target, value="score", apart=False):
    """The same, with weights that make the groups' mean differences average `target`, or each equal it if `apart`."""
    for attempt in range(1000):
        groups = paired(random, name, group, value)
        differences = [[each[0] - each[1] for each in pairs] for pairs in groups.values()]
        # Some files have only systems that are far apart, which need more reweighting.
        least = 0.8 * 0.98**attempt
        found = [tilted(each, target, least) for each in ([[each] for each in differences] if apart else [differences])]
        if all(found):
            return groups, dict(zip(groups, (weights for each in found for weights in each)))
    raise ValueError(f"no pair of systems in {name} can differ by {target}")


def _resampled(random, groups, weights):
    return {name: random.choices(pairs, cum_weights=weights[name], k=len(pairs)) for name, pairs in groups.items()}


def _joined(drawn):
    return Scores.join({name: table(pairs) for name, pairs in drawn.items()}), [
        each for pairs in drawn.values() for each in pairs
    ]


def collections(random, target, name):
    groups, weights = _reweighted(random, f"collections/{name}.csv.gz", "collection", target)
    return lambda: _joined(_resampled(random, groups, weights))


@functools.cache
def _eleven_collections(target):
    """Five collections of one pair of systems beside six of another, in every way, moved to average the target."""
    six = paired(None, "collections/unequal.csv.gz", "collection", chosen=("tasb", "colberter"))
    populations = []
    for pair in permutations(("bm25", "bm25_rm3", "splade"), 2):
        five = paired(None, "collections/three_systems.csv.gz", "collection", chosen=pair)
        groups = [*five.values(), *six.values()]
        shift = target - mean([mean([a - b for a, b in pairs]) for pairs in groups])
        populations.append([[(a + shift, b) for a, b in pairs] for pairs in groups])
    return populations


def new_collections(random, target, count):
    """Each trial picks its population, since the few that there are differ so much that a fixed choice would sway."""

    def draw():
        groups = random.choices(random.choice(_eleven_collections(target)), k=count)
        return _joined({str(at): random.choices(pairs, k=min(len(pairs), 200)) for at, pairs in enumerate(groups)})

    return draw


def conversations(random, target):
    """Whole conversations are drawn. The candidate's scores are scaled, which keeps their correlation."""
    talks = list(paired(random, "cast21.csv.gz", "cluster").values())
    new, old = (mean([pair[side] for talk in talks for pair in talk]) for side in (0, 1))
    if new < old:
        talks, new, old = [[pair[::-1] for pair in talk] for talk in talks], old, new
    talks = [[(a * (old + target) / new, b) for a, b in talk] for talk in talks]

    def draw():
        drawn = random.choices(talks, k=len(talks))
        pairs, clusters = zip(*((pair, at) for at, talk in enumerate(drawn) for pair in talk))
        return Scores(table(pairs)).with_topics(cluster=dict(enumerate(clusters))), pairs

    return draw


def traffic(random, target):
    groups, weights = _reweighted(random, "dl23_slices.csv.gz", "none", target)

    def draw():
        pairs = _resampled(random, groups, weights)[""]
        return Scores(table(pairs)).with_topics(weight=lambda topic: 1 / (1 + int(topic))), pairs

    return draw


def slices(random, target):
    groups, weights = _reweighted(random, "dl23_slices.csv.gz", "slice", target, apart=True)

    def draw():
        drawn = _resampled(random, groups, weights)
        pairs, names = zip(*((pair, name) for name, each in drawn.items() for pair in each))
        return Scores(table(pairs)).with_topics(by=dict(enumerate(names))), pairs

    return draw


@functools.cache
def _seed_table(name, collection):
    seeds = {}
    for row in rows(name):
        if row.get("collection", "") == collection and row.get("system", "gpt35") == "gpt35":
            seeds.setdefault(row["seed"], {})[row["topic"]] = float(row["score"])
    return [[scores[topic] for topic in sorted(scores)] for scores in seeds.values()]


def seeds(random, target, count, name="seeds/hans.csv.gz", collection=""):
    """Both systems are seeds of one model. The candidate's scores are scaled to lose what they should."""
    every = _seed_table(name, collection)
    factor = 1 + target / mean(list(map(mean, every)))

    def draw():
        topics, chosen = random.choices(range(len(every[0])), k=len(every[0])), random.sample(every, 2 * count)
        new = [[factor * seed[at] for at in topics] for seed in chosen[:count]]
        old = [[seed[at] for at in topics] for seed in chosen[count:]]
        held = {name: Repeats([dict(enumerate(seed)) for seed in each]) for name, each in (("old", old), ("new", new))}
        return Scores(ScoreTable(held)), list(zip(map(mean, zip(*new)), map(mean, zip(*old))))

    return draw


def model_judge(random, target, judged):
    """The truth is that of the human scores. The plain t-test sees the model's."""
    groups, weights = _reweighted(random, "judges/scores.csv.gz", "none", target, "human model")

    def draw():
        drawn = random.choices(groups[""], cum_weights=weights[""], k=300)
        by_model = [each[2:] for each in drawn]
        return Scores(table(by_model)).with_human(table([each[:2] for each in drawn[:judged]])), by_model

    return draw


def _overall(result):
    return result["new", "old", "score"].significant()


def _unseen(result):
    return result.across("new", "old").new_collections.significant()


def _any_slice(result):
    return any(row["significant"] for row in result if row["group"])


def _gain_differs(result):
    return (result.across("new", "old").heterogeneity_pvalue or 1) <= 0.05


SETTINGS = {
    "Five TREC collections": (collections, ["three_systems"], _overall),
    "Six collections of 50 to 1,143 topics": (collections, ["unequal"], _overall),
    "New collections, from 10": (new_collections, [10], _unseen),
    "New collections, from 15": (new_collections, [15], _unseen),
    "19 conversations of CAsT 2021": (conversations, [], _overall),
    "Zipf weights on 82 topics": (traffic, [], _overall),
    "Three slices of DL 2023: any of them": (slices, [], _any_slice),
    "The same: the gain differs": (slices, [], _gain_differs),
    "BERT on HANS, 2 seeds": (seeds, [2], _overall),
    "BERT on HANS, 5 seeds": (seeds, [5], _overall),
    "A GPT-3.5 reranker, 2 repeats": (seeds, [2, "seeds/rerank.csv.gz", "dl19"], _overall),
    "Model labels, 20 of 300 topics human-judged": (model_judge, [20], _overall),
    "Model labels, 50 of 300": (model_judge, [50], _overall),
}


def _rates(setting, target, trials):
    """The plain t-test's rate and ours: of false positives, or if the `target` is a loss, of false passes."""
    warnings.simplefilter("ignore")
    (population, arguments, claims), random = SETTINGS[setting], Random(f"{setting} {target}")
    each, plain, ours = max(trials // _POPULATIONS, 1), 0, 0
    for _ in range(_POPULATIONS):
        draw = population(random, target, *arguments)
        for _ in range(each):
            scores, pairs = draw()
            if target:
                plain += compare_scores(*zip(*pairs), alternative="greater").confidence_interval()[0] > target
                ours += Scores(scores, better="higher").gate("old", "new", -target).passed
            else:
                plain += compare_scores(*zip(*pairs)).significant()
                ours += claims(scores.compare("old"))
    return f"{plain / (each * _POPULATIONS):.3f} / {ours / (each * _POPULATIONS):.3f}"


def error_rates(pool, scale):
    trials = int(4000 * scale)
    cells = {
        setting: [
            pool.submit(_rates, setting, each, trials * (_MORE_FOR_NEW_COLLECTIONS if claims is _unseen else 1))
            for each in (0, -_MARGIN)
            if not each or claims in (_overall, _any_slice)
        ]
        for setting, (_, _, claims) in SETTINGS.items()
    }
    yield f"Plain t-test / the design's, in {trials:,} trials a cell, and more for new collections.\n"
    yield f"| Design | False positives | False passes at a margin of {_MARGIN} |\n|:--|--:|--:|"
    for setting, futures in cells.items():
        yield f"| {setting} | {' | '.join([*(future.result() for future in futures), ''][:2])} |"
