"""How often the gate passes a change that is truly worse by the margin, and how often one that is harmless."""

import math
import warnings
from random import Random

from trec_eval import compare_scores

from .populations import matrices, mean, table, tilted

_POPULATIONS = 100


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
            by_gate += table(pairs).gate("old", "new", margin).passed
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
