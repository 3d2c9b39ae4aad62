"""How often the gate passes a change that is truly worse by the margin, and how often one that is harmless."""

import functools
import math
import statistics
import warnings
from random import Random

from trec_eval import Scores, ScoreTable, compare_scores

from .populations import matrices, mean, rows, table, tilted

_POPULATIONS = 100


def _scores(pairs):
    return Scores(table(pairs), better="higher")


def _real(random, target, tweak=False):
    """A function that draws n topics' scores from a real pair of runs with this true difference, and a's mean."""
    while True:
        columns = random.choice(matrices())
        a, b = random.sample(columns, 2)
        if tweak:
            b = min((each for each in columns if each != a), key=lambda each, a=a: math.dist(a, each))
            a, b = random.sample([a, b], 2)
        if found := tilted([[x - y for x, y in zip(a, b)]], target):
            break
    pairs, [weights] = list(zip(a, b)), found
    level = math.fsum(x * (high - low) for x, low, high in zip(a, [0, *weights], weights)) / weights[-1]
    return lambda n: random.choices(pairs, cum_weights=weights, k=n), level


def _touches_few(random, margin):
    share = 0.25 if margin > 0.02 else 0.1
    draw, _ = _real(random, -margin / share)
    return lambda n: [(a, b) if random.random() < share else (b, b) for a, b in draw(n)]


def _crashing(random, margin, gain, tweak=False, same=False):
    """The candidate scores zero on just enough random topics to lose the margin."""
    level = 0
    while level < 2 * (gain + margin):
        draw, level = _real(random, gain, tweak)
    share = (gain + margin) / level
    return lambda n: [(a * (random.random() >= share), a if same else b) for a, b in draw(n)]


def _binary(random, margin, wins):
    outcomes, shares = [(1, 0), (0, 1), (1, 1), (0, 0)], [wins, wins + margin, 0.7 - wins - margin, 0.3 - wins]
    return lambda n: random.choices(outcomes, shares, k=n)


CHANGES = {
    "A real pair of runs": lambda random, margin: _real(random, -margin)[0],
    "A tweak": lambda random, margin: _real(random, -margin, tweak=True)[0],
    "Touches few topics": _touches_few,
    "Crashes": lambda random, margin: _crashing(random, margin, 0, same=True),
    "A tweak that crashes": lambda random, margin: _crashing(random, margin, 0, tweak=True),
    "Gains 0.02, but crashes": lambda random, margin: _crashing(random, margin, 0.02),
    "0/1 scores, no wins": lambda random, margin: _binary(random, margin, 0),
    "0/1 scores, 2% wins": lambda random, margin: _binary(random, margin, 0.02),
    "0/1 scores, 10% wins": lambda random, margin: _binary(random, margin, 0.1),
}


def _passes(change, loss, n, trials):
    """The shares that the t bound and the gate pass. With no `loss`, the margin is the one that gives t 80% power."""
    warnings.simplefilter("ignore")
    random, by_t, by_gate = Random(f"{change} {loss} {n}"), 0, 0
    each = max(trials // _POPULATIONS, 1)
    for _ in range(_POPULATIONS):
        draw, margin = CHANGES[change](random, loss), loss
        if not loss:
            spread = math.sqrt(mean([(a - b) ** 2 for a, b in draw(5000)]))
            margin = (1.6449 + 0.8416) * spread / math.sqrt(n - 1.4)
        for _ in range(each):
            pairs = draw(n)
            by_t += compare_scores(*zip(*pairs), alternative="greater").confidence_interval()[0] > -margin
            by_gate += _scores(pairs).gate("old", "new", margin).passed
    return by_t / (each * _POPULATIONS), by_gate / (each * _POPULATIONS)


def _table(pool, changes, settings, headings, trials, digits):
    cells = {change: [pool.submit(_passes, change, *setting, trials) for setting in settings] for change in changes}
    yield f"t bound / gate, in {trials:,} trials a cell.\n"
    yield f"| Change | {' | '.join(headings)} |\n|:--|{'--:|' * len(headings)}"
    for change, futures in cells.items():
        rates = (" / ".join(f"{rate:.{digits}f}" for rate in future.result()) for future in futures)
        yield f"| {change} | {' | '.join(rates)} |"


def false_passes(pool, scale):
    settings = [(margin, n) for margin in (0.01, 0.05) for n in (50, 250)]
    headings = [f"Margin {margin}, {n} topics" for margin, n in settings]
    return _table(pool, CHANGES, settings, headings, int(20_000 * scale), 3)


def power(pool, scale):
    sizes = (25, 50, 250)
    headings = [f"{n} topics" for n in sizes]
    return _table(pool, list(CHANGES)[:3], [(0, n) for n in sizes], headings, int(4000 * scale), 2)


def _shares(population, arguments, trials):
    """Averages the outcomes of a trial, over several populations that each give a function for one trial."""
    warnings.simplefilter("ignore")
    random, outcomes = Random(f"{population.__name__} {arguments}"), []
    for _ in range(_POPULATIONS // 2):
        trial = population(random, *arguments)
        outcomes += [trial() for _ in range(max(trials // (_POPULATIONS // 2), 1))]
    return " / ".join(f"{mean(each):.3f}" for each in zip(*outcomes))


def _grid(pool, title, population, changes, settings, trials):
    """Makes a table with a row for each change, and a column for each of {heading: arguments}."""
    cells = {
        change: [pool.submit(_shares, population, (change, *each), trials) for each in settings.values()]
        for change in changes
    }
    yield f"{title}, in {trials:,} trials a cell.\n"
    yield f"| Change | {' | '.join(settings)} |\n|:--|{'--:|' * len(settings)}"
    for change, futures in cells.items():
        yield f"| {change} | {' | '.join(future.result() for future in futures)} |"


@functools.cache
def _latencies():
    """Real services' seconds to the first token, for those that have at least 100 requests."""
    services = {}
    for row in rows("latency.csv.gz"):
        if row["measure"] == "ttft_s":
            services.setdefault(row["service"], []).append(float(row["value"]))
    return [sorted(each) for each in services.values() if len(each) >= 100]


def _slower_service(random):
    return sorted(random.sample(_latencies(), 2), key=mean)


def _slow_tail(random):
    """The baseline is the same service without its two slowest requests."""
    new = random.choice(_latencies())
    return new[:-2], new


def _slowest_tail(random):
    new = max(_latencies(), key=lambda each: each[-1] / each[-3])
    return new[:-2], new


def _same_service(random):
    return [random.choice(_latencies())] * 2


SERVICES = {
    "A slower service": _slower_service,
    "Two slow requests more": _slow_tail,
    "The same, in the service where they are slowest": _slowest_tail,
    "No change (passes are right)": _same_service,
}


def _latency(random, change, n):
    """The margin is the true rise, or without one it gives t 80% power. The worst is the least that is true."""
    old, new = SERVICES[change](random)
    spread = math.sqrt(2) * statistics.pstdev(old)
    margin = mean(new) - mean(old) or (1.6449 + 0.8416) * spread / math.sqrt(n)

    def trial():
        drawn = {"old": random.choices(old, k=n), "new": random.choices(new, k=n)}
        scores = ScoreTable({name: dict(enumerate(each)) for name, each in drawn.items()}, better="lower")
        seen, possible = max(drawn["old"] + drawn["new"]), max(old + new)
        return [scores.gate("old", "new", margin, worst=worst).passed for worst in (seen, possible)]

    return trial


def costs(pool, scale):
    settings = {f"{n} requests": [n] for n in (50, 250)}
    title = "Passes with the worst score seen / with the true worst score"
    return _grid(pool, title, _latency, SERVICES, settings, int(2000 * scale))


_SIZES = (25, 50, 150)
_MARGIN = 0.05


def _unchanged(random):
    draw, _ = _real(random, 0)
    return lambda n: [(b, b) for _, b in draw(n)]


def _tweak(random):
    return _real(random, 0, tweak=True)[0]


# Each gives a draw for every collection, from the smallest on, such that the average loses the margin.
COLLECTION_CHANGES = {
    "Real pairs": lambda random: [_real(random, -_MARGIN)[0] for _ in _SIZES],
    "Crashes everywhere": lambda random: [_crashing(random, _MARGIN, 0, same=True) for _ in _SIZES],
    "Crashes in the smallest": lambda random: [
        _crashing(random, _MARGIN * len(_SIZES), 0, same=True),
        *(_unchanged(random) for _ in _SIZES[1:]),
    ],
    "Tweaks, and crashes in the smallest": lambda random: [
        _crashing(random, _MARGIN * len(_SIZES), 0, tweak=True),
        *(_tweak(random) for _ in _SIZES[1:]),
    ],
}


def _independent(random, pairs):
    return _scores(pairs)


def _clustered(random, pairs):
    """Each topic becomes a cluster of up to four copies, which succeed and crash together."""
    members = [at for at in range(len(pairs)) for _ in range(random.choice([1, 1, 2, 4]))]
    return _scores([pairs[at] for at in members]).with_topics(cluster=dict(enumerate(members)))


def _weighted(random, pairs):
    return _scores(pairs).with_topics(weight=lambda topic: 1 / (1 + int(topic)))


INSIDE = {"Independent topics": _independent, "Clusters": _clustered, "Zipf weights": _weighted}


def _over_collections(random, change, inside):
    """Counts the passes of the bound alone, although a collection that fails would stop some of them."""
    draws = COLLECTION_CHANGES[change](random)

    def trial():
        parts = {f"of {size}": INSIDE[inside](random, draw(size)) for size, draw in zip(_SIZES, draws)}
        [check] = Scores.join(parts).gate("old", "new", _MARGIN).checks
        return [check.verdict == "pass"]

    return trial


def collections(pool, scale):
    settings = {inside: [inside] for inside in INSIDE}
    return _grid(pool, "False passes", _over_collections, COLLECTION_CHANGES, settings, int(2000 * scale))


HARMLESS = {"Real pairs": lambda random: _real(random, 0)[0], "Tweaks": _tweak}
_GROUP_SIZES = (15, 25, 50, 100)


def _harmless(random, change, groups, margin):
    """No slice or collection truly gains or loses."""
    draws = [HARMLESS[change](random) for _ in _GROUP_SIZES]

    def trial():
        drawn = {f"of {size}": draw(size) for size, draw in zip(_GROUP_SIZES, draws)}
        if groups == "collections":
            scores = Scores.join({name: _scores(pairs) for name, pairs in drawn.items()})
        else:
            pairs, names = zip(*((pair, name) for name, each in drawn.items() for pair in each))
            scores = _scores(pairs).with_topics(by=dict(enumerate(names)))
        return [scores.gate("old", "new", margin).verdict == "regression"]

    return trial


def regressions(pool, scale):
    settings = {
        f"{groups.capitalize()}, margin {margin}": [groups, margin]
        for groups in ("slices", "collections")
        for margin in (0, 0.02)
    }
    return _grid(pool, "False regressions", _harmless, HARMLESS, settings, int(2000 * scale))
