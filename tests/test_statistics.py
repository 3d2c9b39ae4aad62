"""Closed forms, edge cases and properties. Decimal constants come from SciPy."""

import itertools
import math
import pickle
import random
from fractions import Fraction

import pytest
from support import SIDES, near, random_table, within_monte_carlo

from trec_eval import InputError, ScoreTable, TrecEvalWarning, adjust_pvalues, compare_scores, stats
from trec_eval.numerics.distributions import t_pvalue, t_quantile
from trec_eval.numerics.tukey import StudentizedRange

TESTS = ["paired_t", "permutation", "bootstrap"]
A = [0.52, 0.31, 0.77, 0.45, 0.63, 0.28, 0.91, 0.36, 0.58, 0.49, 0.70, 0.22]
B = [0.41, 0.35, 0.60, 0.44, 0.39, 0.30, 0.62, 0.33, 0.63, 0.42, 0.51, 0.14]


def test_incomplete_beta_is_a_binomial_tail():
    rng = random.Random(0)
    for _ in range(200):
        a, b, x = rng.randint(1, 150), rng.randint(1, 40), Fraction(rng.randint(1, 63), 64)
        n = a + b - 1
        exact = sum(math.comb(n, k) * x**k * (1 - x) ** (n - k) for k in range(a, n + 1))
        assert stats.incomplete_beta(a, b, float(x)) == near(float(exact), 1e-11, 0)


@pytest.mark.parametrize("t", [1e-9, 0.3, 2, 1e8, 1e200])
def test_t_tail_with_one_degree_of_freedom(t):
    assert t_pvalue(t, 1) == near(2 / math.pi * math.atan(1 / t), 1e-12, 0)


def test_range_of_two_is_a_t():
    for df, q in itertools.product((1, 3, 50, 10**6), (0.1, 2, 9)):
        assert StudentizedRange(2, df).tail(q) == near(t_pvalue(q / math.sqrt(2), df), 1e-8, 0)
    assert t_quantile(0.025, 1) == near(math.tan(0.475 * math.pi))


def test_against_scipy_on_random_data():
    scipy = pytest.importorskip("scipy.stats")
    rng = random.Random(0)
    for n, alternative in itertools.product((4, 17, 49, 400), SIDES.values()):
        a, b = ([rng.random() for _ in range(n)] for _ in "ab")
        ours, theirs = compare_scores(a, b, alternative=alternative), scipy.ttest_rel(a, b, alternative=alternative)
        assert (ours.statistic, ours.pvalue) == near((theirs.statistic, theirs.pvalue))
        assert ours.confidence_interval(0.9) == near(tuple(theirs.confidence_interval(0.9)), 1e-8)
        expected = scipy.wilcoxon(a, b, correction=True, alternative=alternative).pvalue
        assert stats.wilcoxon(a, b, alternative=alternative).pvalue == near(expected)


def test_a_worked_comparison():
    result = compare_scores(A, B)
    assert (result.statistic, result.pvalue) == near((2.779466410305, 0.01792100596265))
    assert result.confidence_interval() == near((0.01873140554106, 0.1612685944589))
    assert (result.skewness, result.kurtosis) == near((0.4549814717541, -0.9299990533151))
    assert result.equivalence_pvalue(0.15) == near(0.04544080177793)
    assert (result.wins, result.ties, result.losses, result.seed) == (9, 0, 3, None)
    assert result.worst_topics(2) == [("8", near(-0.05)), ("1", near(-0.04))]
    assert result.significant(result.pvalue)
    assert stats.power(12, result.minimum_detectable_difference(), result.sd_diff) == near(0.8)
    assert stats.power(30, 0.05, 0.1) == near(0.7539647157438)
    assert stats.wilcoxon(A, B).pvalue == near(0.02685546875)
    assert stats.sign_test(A, B).pvalue == near(2 * (1 + 12 + 66 + 220) / 4096)


def test_topics_needed_is_the_smallest_sufficient_count():
    for delta in (0.002, 0.03, 0.2):
        n = stats.topics_needed(delta, 0.15, 0.9)
        assert stats.power(n - 1, delta, 0.15) < 0.9 <= stats.power(n, delta, 0.15)


@pytest.mark.parametrize(("test", "alternative"), list(itertools.product(TESTS, SIDES.values())))
def test_equal_scores_give_p_of_one(test, alternative):
    result = compare_scores([0.3 - 0.2, 0.5, 0], [0.4 - 0.3, 0.5, 0], test, alternative=alternative)
    assert (result.statistic, result.pvalue, result.ties, result.skewness) == (0, 1, 3, None)


def test_constant_differences():
    a, b = [0.3, 0.4, 0.7, 0.9], [0.2, 0.3, 0.6, 0.8]
    with pytest.warns(TrecEvalWarning, match="same on every topic"):
        result = compare_scores(a, b)
    assert (result.statistic, result.pvalue) == (math.inf, 0)
    assert compare_scores(a, b, "permutation", "exact").pvalue == 2 ** (1 - 4)
    assert stats.wilcoxon(a, b).method == "normal"  # Float noise does not split the ties.


@pytest.mark.parametrize("test", TESTS)
def test_invariance_and_symmetry(test):
    expected = compare_scores(A, B, test, seed=0).pvalue
    for factor in (1e-200, -1, 1e100):
        assert compare_scores([x * factor for x in A], [x * factor for x in B], test, seed=0).pvalue == near(expected)
    keyed = compare_scores(dict(enumerate(A)), dict(reversed(list(enumerate(B)))), test, seed=0)
    assert keyed.pvalue == expected


def test_seeds():
    state = random.getstate()
    drawn = compare_scores(A, B, "bootstrap")
    assert compare_scores(A, B, "bootstrap", seed=drawn.seed) == drawn == pickle.loads(pickle.dumps(drawn))
    assert compare_scores(A, B, "permutation", seed=0).seed == 0
    assert random.getstate() == state
    with pytest.raises(AttributeError):
        drawn.pvalue = 0


def test_bootstrap_warns_on_sparse_differences():
    with pytest.warns(TrecEvalWarning, match="fewer than 10"):
        compare_scores([0.5, 0.1] + [0] * 30, [0] * 32, "bootstrap")


def test_corrections_against_their_definitions():
    assert adjust_pvalues([0.005, 0.032, 0.041, 0.18]) == near([0.02, 0.096, 0.096, 0.18])
    assert adjust_pvalues([]) == []
    rng = random.Random(0)
    for m in range(1, 30):
        p = [rng.choice([0, 1, 0.01, rng.random(), rng.random() / 50]) for _ in range(m)]
        ranked = list(enumerate(sorted(p), 1))
        bh = [min(m * q / i for i, q in ranked if q >= x) for x in p]
        expected = {
            "none": p,
            "bonferroni": [m * x for x in p],
            "holm": [max((m - i + 1) * q for i, q in ranked if q <= x) for x in p],
            "hochberg": [min((m - i + 1) * q for i, q in ranked if q >= x) for x in p],
            "fdr_bh": bh,
            "fdr_by": [x * sum(1 / i for i, _ in ranked) for x in bh],
        }
        for method, values in expected.items():
            assert adjust_pvalues(p, method) == near([min(x, 1) for x in values])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compare_scores([1], [2]), "two topics"),
        (lambda: compare_scores([1, 2], [2]), "equally long"),
        (lambda: compare_scores({"x": 1, "y": 2}, {"x": 1, "z": 2}), "no score for topic 'z'"),
        (lambda: compare_scores({"x": 1, "y": 2}, [1, 2]), "both be mappings"),
        (lambda: compare_scores([1, math.inf], [1, 2]), "score of a for topic '1'"),
        (lambda: compare_scores([1, 2], [1, "2"]), "score of b"),
        (lambda: compare_scores(A, B, "wilcoxon"), "refused.*paired_t.*audit"),
        (lambda: compare_scores(A, B, "z"), "test must be one of"),
        (lambda: compare_scores(A, B, "bootstrap", "exact"), "permutation test only"),
        (lambda: compare_scores(A, B, "bootstrap", 0), "num_resamples"),
        (lambda: compare_scores(A, B, "permutation", 10**8 + 1), "limit of 100,000,000"),
        (lambda: compare_scores(A, B, seed=1.5), "seed"),
        (lambda: compare_scores(A, B, alternative="up"), "alternative"),
        (lambda: compare_scores(A, B).significant(5), "alpha"),
        (lambda: compare_scores(A, B).confidence_interval(95), "level"),
        (lambda: compare_scores(A, B).equivalence_pvalue(0), "margin"),
        (lambda: adjust_pvalues([0.1, math.nan]), r"pvalues\[1\]"),
        (lambda: adjust_pvalues([1.1]), r"pvalues\[0\]"),
        (lambda: adjust_pvalues([0.1], "sidak"), "method"),
        (lambda: stats.power(1, 0.1, 0.1), "n must"),
        (lambda: stats.power(9, 0.1, 0), "sd must"),
        (lambda: stats.topics_needed(0, 0.1), "cannot be detected"),
        (lambda: stats.incomplete_beta(1, 1, 2), "x must"),
        (lambda: stats.GeneralizedNormal(kurtosis=-1.3), "unattainable.*-1.199"),
        (lambda: stats.AsymmetricNormal(skewness=3, kurtosis=1), "unattainable.*at skewness 3"),
        (lambda: stats.TukeyGH(kurtosis=-1), "unattainable"),
        (lambda: stats.BetaBinomial("P@10", sd=0.1), "unattainable.*0.2236"),
        (lambda: stats.Empirical([0, 1, 2]), "both signs"),
        (lambda: stats.type1_error(stats.TukeyGH(skewness=1), 5, trials=10**9), "trials"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    "null",
    [
        stats.TukeyGH(skewness=-1),
        stats.TukeyGH(kurtosis=0.5),
        stats.AsymmetricNormal(skewness=-1),
        stats.GeneralizedNormal(kurtosis=-1.19),
        stats.BetaBinomial("RR@10", sd=0.45),
        stats.Empirical([-0.1, 0, 0, 0.05, 0.6]),
    ],
    ids=repr,
)
def test_nulls_have_the_moments_that_they_claim(null):
    values = [value / null.sd for value in null.sample(200_000, random.Random(0))]
    for order, claimed in enumerate([0, 1, null.skewness, null.kurtosis + 3], 1):
        first, second = (math.fsum(value**power for value in values) / len(values) for power in (order, 2 * order))
        assert abs(first - claimed) < 4.5 * math.sqrt((second - first**2) / len(values))


def test_empirical_keeps_its_support():
    null = stats.Empirical([-1, 1, 1, 1])
    assert (null.support, null.weights, null.effective_size) == ((-1, 1, 1, 1), near((1 / 2, *[1 / 6] * 3)), near(3))


def test_wilcoxon_fails_under_skew_and_the_others_hold():
    skewed = stats.type1_error(stats.TukeyGH(skewness=3), 500, trials=1000, seed=0)
    assert skewed["wilcoxon"].rate > 0.96
    assert within_monte_carlo(skewed["paired_t"].rate, 0.05, 1000)
    symmetric = stats.type1_error(
        stats.GeneralizedNormal(0), 25, [*TESTS, "wilcoxon", "sign"], 1500, seed=0, num_resamples=99
    )
    assert len(symmetric) == 5
    for each in symmetric.values():
        assert within_monte_carlo(each.rate, 0.05, 1500)
        assert each.interval[0] < each.rate < each.interval[1]


def test_nulls_of_one_name_stay_apart():
    nulls = [stats.Empirical([0.1, -0.2, 0.3]), stats.Empirical([0.9, -0.01, -0.01])]
    assert len({each.null for each in stats.simulate(nulls, 9, trials=5).rates}) == 2


def test_audit():
    rng = random.Random(0)
    base = {topic: rng.random() for topic in range(60)}
    table = {"base": base, "skewed": {topic: x + rng.expovariate(10) - 0.1 for topic, x in base.items()}}
    audit = ScoreTable(table).audit(trials=60, seed=0)
    rates = {each.test: each.rate for each in audit.rates if each.n == 5000}
    assert rates["wilcoxon"] > 0.9 > 0.2 > rates["paired_t"]
    assert str(audit).endswith("whatever the skewness of this sample.")
    with pytest.raises(InputError, match="both wins and losses"):
        ScoreTable(random_table(0, 2, 10, gap=1)).audit()
