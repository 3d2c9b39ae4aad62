"""Awkward scores whose differences are known exactly, and the plain twin of the bootstrap."""

import math
import random
from fractions import Fraction

from trec_eval.numerics.resampling import bootstrap

KINDS = {
    "continuous": lambda rng: Fraction(rng.random()),
    "P@10": lambda rng: Fraction(rng.randrange(11), 10),
    "RR": lambda rng: Fraction(1, rng.choice([1, 1, 1, 2, 3, 6, 97, 89, 83, 79])),
    "sparse": lambda rng: Fraction(rng.random() < 0.1, 3),
    "heavy tails": lambda rng: Fraction(rng.paretovariate(0.8)),
    "tiny": lambda rng: Fraction(rng.randrange(4), 10**200),
}


def sample(kind, n, seed):
    """Scores as floats, and their exact differences as integers."""
    rng = random.Random(seed)
    a, b = ([KINDS[kind](rng) for _ in range(n)] for _ in "ab")
    common = math.lcm(*(value.denominator for value in a + b))
    return list(map(float, a)), list(map(float, b)), [int((x - y) * common) for x, y in zip(a, b)]


def as_extreme(value, observed, alternative):
    return {"two-sided": abs(value) >= abs(observed), "greater": value >= observed, "less": value <= observed}[
        alternative
    ]


def signed_t_squared(values):
    n, total = len(values), sum(values)
    spread = n * sum(value * value for value in values) - total * total
    return (
        Fraction(total * abs(total) * (n - 1), spread) if spread else total and (math.inf if total > 0 else -math.inf)
    )


def plain_bootstrap(exact, resamples, seed):
    """The signed t squared of each resample of these integers, on the kernels' draws."""
    n, total = len(exact), sum(exact)
    centred = [n * value - total for value in exact]
    for batch in bootstrap.draw_resamples(n, resamples, seed):
        for resample in range(len(batch[0])):
            values = [centred[256 * block + at] for block, drawn in enumerate(batch) for at in drawn.row(resample)]
            assert len(values) == n
            yield signed_t_squared(values)
