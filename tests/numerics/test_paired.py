"""The three paired tests. Decimal constants come from SciPy."""

import itertools
import math
import pickle
import random

import pytest
from support import (
    SIDES,
    TESTS,
    A,
    B,
    cases,
    experiment_cases,
    near,
    needs_data,
    pair_of,
    scores_of,
    within_monte_carlo,
)

from trec_eval import InputError, TrecEvalWarning, compare_scores, stats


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


@needs_data
def test_paired_t():
    for case in cases("paired_t"):
        result = compare_scores(*pair_of(case))
        for name in ("mean_a", "mean_b", "mean_diff", "sd_diff", "statistic"):
            assert getattr(result, name) == near(case[name])
        assert (*result.confidence_interval(), result.effect_size) == near((*case["ci95"], case["dz"]))
        for side, alternative in SIDES.items():
            assert compare_scores(*pair_of(case), alternative=alternative).pvalue == near(case["p"][side], absolute=0)


@needs_data
@pytest.mark.parametrize("side", SIDES)
def test_sign_flips(side):
    for case in cases("sign_flip_exact"):
        options = {"test": "permutation", "alternative": SIDES[side]}
        assert compare_scores(*pair_of(case), num_resamples="exact", **options).pvalue == case["p"][side], case
        estimate = compare_scores(*pair_of(case), num_resamples=100_000, seed=1, **options).pvalue
        assert within_monte_carlo(estimate, case["p"][side], 100_000), case


@needs_data
@pytest.mark.filterwarnings("ignore:fewer than 10")
@pytest.mark.parametrize("side", SIDES)
def test_bootstrap(side):
    for case in cases("bootstrap_exact"):
        estimate = compare_scores(*pair_of(case), "bootstrap", 40_000, 1, alternative=SIDES[side]).pvalue
        student = 0 if side == "two_sided" else compare_scores(*pair_of(case), alternative=SIDES[side]).pvalue
        assert within_monte_carlo(estimate, max(case["p"][side], student), 40_000), case


@needs_data
@pytest.mark.filterwarnings("ignore:fewer than 10")
def test_the_one_sided_bootstrap_against_r():
    for case in experiment_cases("one_sided_bootstrap"):
        pair = pair_of(case) if "matrix" in case else (case["a"], case["b"])
        found = compare_scores(*pair, "bootstrap", 40_000, 1, alternative=case["alternative"]).pvalue
        p = case["expected"]["p"]
        assert abs(found - p) <= 4 * math.sqrt(p * (1 - p) / 40_000) + 1 / 40_000, case


@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_on_one_side_the_bootstrap_never_outdoes_t(alternative):
    rng, decided_by = random.Random(0), set()
    for _ in range(12):
        a = [rng.expovariate(1) * rng.choice([1, 1, -1]) for _ in range(15)]
        drawn, student = (compare_scores(a, [0] * 15, test, 500, 0, alternative=alternative) for test in TESTS[::-2])
        (low, high), (t_low, t_high) = drawn.confidence_interval(), student.confidence_interval()
        assert drawn.pvalue >= student.pvalue
        assert low <= t_low <= t_high <= high
        decided_by.add(drawn.pvalue == student.pvalue)
    assert decided_by == {True, False}


def test_mcnemar_points_to_the_exact_test_that_equals_it():
    with pytest.raises(InputError, match="exact permutation"):
        compare_scores([1, 0], [0, 0], "mcnemar")
    # Six discordant pairs, five one way: twice the binomial tail.
    assert compare_scores([1] * 5 + [0, 1, 0], [0] * 5 + [1, 1, 0], "permutation", "exact").pvalue == 2 * 7 / 64


def test_a_new_test_is_one_entry_of_the_table(monkeypatch):
    from trec_eval.numerics import paired

    monkeypatch.setitem(
        paired.TESTS, "halved", paired.Method(title="halved test", pvalue=lambda d, _: d.t_pvalue() / 2)
    )
    table = scores_of(a=A, b=B).compare("b", test="halved")
    assert table.to_dict()[0]["p_raw"] == near(0.01792100596265 / 2)
    assert "halved test" in table.methods()
