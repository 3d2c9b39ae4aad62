"""Each fast kernel against a plain version, on the same draws; and the draws against their laws."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import pytest
from support import SIDES, near, table_of, within_monte_carlo

from trec_eval import InputError, ScoreTable, compare_scores
from trec_eval.numerics import tukey
from trec_eval.numerics.resampling import bootstrap, draws, permutation
from trec_eval.numerics.resampling.bitsums import Sums

pytestmark = pytest.mark.filterwarnings("ignore::trec_eval.TrecEvalWarning")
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


def test_bit_sliced_sums():
    rng = random.Random(0)
    for _ in range(100):
        masks = [rng.getrandbits(20) for _ in range(9)]
        a, b = ([rng.randint(-limit, limit) for _ in masks] for limit in (rng.choice([0, 3, 10**12]), 50))
        sums = Sums.weighted(a, masks, 2**20 - 1) + Sums.weighted(b, masks, 2**20 - 1).negated()
        plain = [sum(x - y for x, y, mask in zip(a, b, masks) if mask >> j & 1) for j in range(20)]
        for bound in (*plain[:3], plain[0] - 1, -(10**15), 10**15):
            assert sums.above(bound) == sum((value > bound) << j for j, value in enumerate(plain))


@pytest.mark.parametrize("kind", KINDS)
def test_permutation_counts(kind):
    for seed, (n, alternative) in enumerate(itertools.product((2, 7, 50, 300), SIDES.values())):
        a, b, exact = sample(kind, n, seed)
        count = 0
        for masks, everyone in permutation.draw_masks(n, 700, seed):
            for j in range(everyone.bit_length()):
                flipped = sum(-value if mask >> j & 1 else value for value, mask in zip(exact, masks))
                count += as_extreme(flipped, sum(exact), alternative)
        assert compare_scores(a, b, "permutation", 700, seed, alternative=alternative).pvalue == (count + 1) / 701


@pytest.mark.parametrize("kind", KINDS)
def test_exact_permutation_equals_enumeration(kind):
    for seed, alternative in enumerate(list(SIDES.values()) * 3):
        a, b, exact = sample(kind, 10, seed)
        totals = map(sum, itertools.product(*((value, -value) for value in exact)))
        count = sum(as_extreme(total, sum(exact), alternative) for total in totals)
        assert compare_scores(a, b, "permutation", "exact", alternative=alternative).pvalue == count / 1024


def test_exact_permutation_on_a_lattice_and_beyond_reach():
    result = compare_scores([0.3] * 280 + [0.1] * 220, [0.2] * 500, "permutation", "exact")
    assert result.pvalue == 2 * sum(math.comb(500, k) for k in range(280, 501)) / 2**500
    with pytest.raises(InputError, match="out of reach: 45 topics differ"):
        compare_scores(*sample("continuous", 45, 0)[:2], "permutation", "exact")


def signed_t_squared(values):
    n, total = len(values), sum(values)
    spread = n * sum(value * value for value in values) - total * total
    return (
        Fraction(total * abs(total) * (n - 1), spread) if spread else total and (math.inf if total > 0 else -math.inf)
    )


@pytest.mark.parametrize("kind", KINDS)
def test_bootstrap_counts_and_interval(kind):
    for seed, (n, alternative) in enumerate(itertools.product((3, 8, 50, 256, 600), SIDES.values())):
        a, b, exact = sample(kind, n, seed)
        centred = [n * value - sum(exact) for value in exact] if len(set(exact)) > 1 else None
        if centred is None:
            continue
        resampled = []
        for batch in bootstrap.draw_resamples(n, 199, seed):
            for resample in range(len(batch[0])):
                values = [centred[256 * block + at] for block, drawn in enumerate(batch) for at in drawn.row(resample)]
                assert len(values) == n
                resampled.append(signed_t_squared(values))
        result = compare_scores(a, b, "bootstrap", 199, seed, alternative=alternative)
        count = sum(as_extreme(value, signed_t_squared(exact), alternative) for value in resampled)
        assert result.pvalue == (count + 1) / 200, (n, alternative)
        oriented = {"two-sided": abs, "greater": lambda t: t, "less": lambda t: -t}[alternative]
        tenth = sorted(map(oriented, resampled))[-10]
        reach = math.copysign(math.sqrt(abs(tenth)), tenth) * result.sd_diff / math.sqrt(n)
        low, high = result.confidence_interval()
        found = high - result.mean_diff if alternative == "less" else result.mean_diff - low
        assert found == near(reach, 1e-4, 1e-9 * result.sd_diff), (n, alternative)


@pytest.mark.parametrize("test", ["paired_t", "permutation", "bootstrap"])
@pytest.mark.parametrize("kind", KINDS)
def test_all_pairs_equal_single_tests(kind, test):
    columns = {f"s{at}": sample(kind, 12, at)[0] for at in range(9)}
    columns.update(twin=columns["s0"], weak=[x / 1000 for x in columns["s1"]], weaker=[x / 1000 for x in columns["s2"]])
    matrix = ScoreTable(table_of(columns)).compare_all(test, num_resamples=500, seed=5)
    for a, b in itertools.permutations(columns, 2):
        assert matrix.pvalues_raw[a][b] == compare_scores(columns[a], columns[b], test, 500, 5).pvalue, (a, b)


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


def test_randomized_tukey_against_enumeration_and_on_the_same_draws():
    topics = [[1, 2, 7], [0, 3, 3], [2, 2, 9], [4, 1, 6]]
    columns = [[value / 10 for value in column] for column in zip(*topics)]
    found = tukey.randomized_tukey(columns, [(0, 2), (1, 2), (0, 1)], 9000, 3)
    every = [list(map(sum, zip(*rows))) for rows in itertools.product(*map(itertools.permutations, topics))]
    drawn = list(tukey.shuffled_totals(topics, 9000, random.Random(3)))
    for estimate, gap in zip(found, (18, 17, 1)):
        assert estimate == (sum(max(totals) - min(totals) >= gap for totals in drawn) + 1) / 9001
        assert within_monte_carlo(estimate, sum(max(t) - min(t) >= gap for t in every) / len(every), 9000)
