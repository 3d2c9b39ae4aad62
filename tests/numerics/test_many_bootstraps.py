"""The kernels for many pairs, against exact arithmetic and against single tests."""

import itertools
import math
import random

import pytest
from kinds import KINDS, plain_bootstrap, sample, signed_t_squared
from support import table_of

from trec_eval import ScoreTable, compare_scores
from trec_eval.numerics.differences import Differences
from trec_eval.numerics.resampling import bootstrap, many_bootstraps

pytestmark = pytest.mark.filterwarnings("ignore::trec_eval.TrecEvalWarning")


@pytest.mark.parametrize("test", ["paired_t", "permutation", "bootstrap"])
@pytest.mark.parametrize("kind", KINDS)
def test_all_pairs_equal_single_tests(kind, test):
    columns = {f"s{at}": sample(kind, 12, at)[0] for at in range(9)}
    columns.update(twin=columns["s0"], weak=[x / 1000 for x in columns["s1"]], weaker=[x / 1000 for x in columns["s2"]])
    matrix = ScoreTable(table_of(columns)).compare_all(test, num_resamples=500, seed=5)
    for a, b in itertools.permutations(columns, 2):
        assert matrix.pvalues_raw[a][b] == compare_scores(columns[a], columns[b], test, 500, 5).pvalue, (a, b)


def counts_of(columns, resamples, seed):
    pairs = {(a, b): Differences.between(columns[a], columns[b]) for a, b in itertools.combinations(columns, 2)}
    return pairs, many_bootstraps.count_extreme_for_pairs(columns, pairs, "two-sided", resamples, seed)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "resamples"), [(2, 50), (5, 300), (50, 300), (300, 60)])
def test_counts_equal_exact_arithmetic(kind, n, resamples, monkeypatch):
    monkeypatch.setattr(many_bootstraps, "_FEWEST_PAIRS", 1)
    rng = random.Random(n)
    scores = [[KINDS[kind](rng) for _ in range(n)] for _ in range(4)]
    common = math.lcm(*(value.denominator for column in scores for value in column))
    pairs, counts = counts_of({at: list(map(float, column)) for at, column in enumerate(scores)}, resamples, 1)
    for (a, b), count in zip(pairs, counts):
        exact = [int((x - y) * common) for x, y in zip(scores[a], scores[b])]
        observed = abs(signed_t_squared(exact))
        assert count == sum(abs(value) >= observed for value in plain_bootstrap(exact, resamples, 1)), (a, b)


@pytest.mark.parametrize("bits", [(11, 8), (4, 8), (11, 1), (3, 0)])
def test_rounding_and_batches_never_change_a_count(bits, monkeypatch):
    for name, value in zip(("_SUM_BITS", "_SQUARE_BITS", "_MOST_ROWS"), (*bits, 9000)):
        monkeypatch.setattr(many_bootstraps, name, value)
    columns = dict(enumerate(sample(kind, 9, seed)[0] for seed in range(4) for kind in ("continuous", "RR")))
    resamples = 17_000 if bits == (11, 8) else 400
    pairs, counts = counts_of(columns, resamples, 2)
    assert counts == bootstrap.count_extreme(list(pairs.values()), "two-sided", resamples, 2)


def test_columns_of_very_different_sizes():
    columns = {at: [x * 10.0 ** (100 * (at == 0) - at) for x in sample("continuous", 9, at)[0]] for at in range(9)}
    for chosen in (columns, {at: column for at, column in columns.items() if at}):
        pairs, counts = counts_of(chosen, 300, 3)
        assert counts == bootstrap.count_extreme(list(pairs.values()), "two-sided", 300, 3)
