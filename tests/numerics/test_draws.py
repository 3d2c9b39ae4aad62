import math
import random
from collections import Counter

import pytest
from support import within_monte_carlo

from trec_eval.numerics.resampling import draws


@pytest.mark.parametrize("bound", [1, 3, 129, 256, 300])
def test_indices_are_uniform(bound):
    counts = Counter(draws.indices(random.Random(0), bound, 100_000))
    assert (sorted(counts), sum(counts.values())) == (list(range(bound)), 100_000)
    assert all(within_monte_carlo(count / 100_000, 1 / bound, 100_000) for count in counts.values())


def test_block_counts_are_multinomial():
    rows = draws.block_counts(random.Random(0), [256, 256, 3], 30_000)
    for block, size in ((0, 256), (2, 3)):
        counts = Counter(row[block] for row in rows)
        for k in range(max(size - 30, 0), size + 30):
            mass = math.comb(515, k) * (size / 515) ** k * (1 - size / 515) ** (515 - k)
            assert within_monte_carlo(counts[k] / 30_000, mass, 30_000)
