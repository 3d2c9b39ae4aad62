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


def _share_of_quality(random, change, share):
    """The candidate's true mean is lower than the baseline's by the share."""
    if change == "Crashes":
        draw, _ = _real(random, 0)
        return lambda n: [(0 if random.random() < share else b, b) for _, b in draw(n)]
    while True:
        columns = random.choice(matrices())
        new, old = random.sample(columns, 2)
        if change == "A tweak":
            old = min((each for each in columns if each != new), key=lambda each, new=new: math.dist(new, each))
        if found := tilted([[a - (1 - share) * b for a, b in zip(new, old)]], 0):
            return lambda n: random.choices(list(zip(new, old)), cum_weights=found[0], k=n)


def _at_the_share(random, change, n):
    if change == "A slower service":
        old, new = _slower_service(random)
        share, options = mean(new) / mean(old) - 1, {"worst": max(old + new)}
        draw, better = lambda n: list(zip(random.choices(new, k=n), random.choices(old, k=n))), "lower"
    else:
        share, options = 0.05, {}
        draw, better = _share_of_quality(random, change, share), "higher"
    return lambda: [Scores(table(draw(n)), better=better).gate("old", "new", f"{100 * share}%", **options).passed]


def shares(pool, scale):
    changes = ["A real pair of runs", "A tweak", "Crashes", "A slower service"]
    settings = {f"{n} topics": [n] for n in (50, 250)}
    return _grid(pool, "False passes", _at_the_share, changes, settings, int(4000 * scale))


def _smooth_draws(latencies, places):
    """Reads a service's quantile function at places from 0 to 1. It joins the requests by lines, so none is tied."""
    spots = [place * (len(latencies) - 1) for place in places]
    return [latencies[int(at)] + at % 1 * (latencies[math.ceil(at)] - latencies[int(at)]) for at in spots]


def _at_the_percentile(random, change, percent, n):
    """The margin is the true rise in the percentile. With no change it is 0, and the trial counts regressions."""
    services = [random.choice(_latencies())] * 2 if change.startswith("No change") else random.sample(_latencies(), 2)
    (before, old), (after, new) = sorted((_smooth_draws(each, [percent / 100])[0], each) for each in services)
    margin = f"{100 * (after / before - 1)}%" if change.endswith("share") else after - before
    alike = 0.7 if "same questions" in change else 0

    def trial():
        places = [random.random() for _ in range(n)]
        others = [place if random.random() < alike else random.random() for place in places]
        pairs = list(zip(_smooth_draws(new, places), _smooth_draws(old, others)))
        result = Scores(table(pairs), better="lower").gate("old", "new", {f"p{percent}(score)": margin})
        return [result.verdict == ("regression" if old is new else "pass")]

    return trial


def percentiles(pool, scale):
    changes = [
        "A slower service",
        "A slower service, with the same questions slow in both",
        "A slower service, with the margin as a share",
        "No change (false regressions)",
    ]
    settings = {f"p{percent}, {n} requests": [percent, n] for percent in (50, 95) for n in (100, 400)}
    return _grid(pool, "False passes", _at_the_percentile, changes, settings, int(2000 * scale))


def _stop_early(pairs, looks, margin, better="higher"):
    """Gates after each batch until the verdict is clear. Returns that verdict, and the share of the topics used."""
    for look in range(1, looks + 1):
        seen = pairs[: len(pairs) * look // looks]
        verdict = Scores(table(seen), better=better).gate("old", "new", margin, planned=len(pairs)).verdict
        if verdict != "inconclusive":
            break
    return verdict, len(seen) / len(pairs)


_PLANNED = 200


def _over_looks(random, change, looks):
    """The candidate truly loses the margin. With no change the margin is 0, and the trial counts regressions."""
    margin, better, wrong = _MARGIN, "higher", "pass"
    if change == "A slower service, on p90":
        services = random.sample(_latencies(), 2)
        (before, old), (after, new) = sorted((_smooth_draws(each, [0.9])[0], each) for each in services)
        margin, better = {"p90(score)": after - before}, "lower"

        def draw(n):
            return list(zip(*(_smooth_draws(each, [random.random() for _ in range(n)]) for each in (new, old))))

    elif change.startswith("No change"):
        draw, margin, wrong = _touches_few(random, 0), 0, "regression"
    else:
        draw = CHANGES[change](random, margin)
    return lambda: [_stop_early(draw(_PLANNED), looks, margin, better)[0] == wrong]


def looks(pool, scale):
    changes = ["A real pair of runs", "Touches few topics", "Crashes", "0/1 scores, 2% wins"]
    changes += ["A slower service, on p90", "No change on average, touching few topics (false regressions)"]
    settings = {"10 looks": [10]}
    return _grid(
        pool, f"False passes over {_PLANNED} planned topics", _over_looks, changes, settings, int(1000 * scale)
    )


_TRUE_GAINS = {"A gain of 0.02": 0.02, "No change on average": 0, "A loss of 0.1": -0.1}


def _until_clear(random, change, planned):
    draw, _ = _real(random, _TRUE_GAINS[change])

    def trial():
        verdict, used = _stop_early(draw(planned), 20, 0.02)
        return [used, verdict == ("regression" if _TRUE_GAINS[change] < 0 else "pass")]

    return trial


def stopping(pool, scale):
    settings = {"2,000 planned topics": [2000]}
    title = "Share of the topics used / right verdicts, with 20 looks and a margin of 0.02"
    return _grid(pool, title, _until_clear, _TRUE_GAINS, settings, int(200 * scale))
