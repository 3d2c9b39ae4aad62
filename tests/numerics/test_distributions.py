"""Tails and quantiles, against closed forms, R and mpmath."""

import itertools
import math
import random
from fractions import Fraction

import pytest
from support import cases, near, needs_data

from trec_eval import stats
from trec_eval.numerics.distributions import noncentral_t_cdf, t_pvalue, t_quantile
from trec_eval.numerics.tukey import StudentizedRange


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


@needs_data
def test_distributions():
    for case in cases("t_tail"):
        assert t_pvalue(case["t"], case["df"]) == near(case["p_two_sided"], case["rtol"], 0), case
    for case in cases("incomplete_beta"):
        assert stats.incomplete_beta(case["a"], case["b"], case["x"]) == near(case["value"], case["rtol"], 0), case
    for case in cases("t_quantile"):
        assert t_quantile(case["upper"], case["df"]) == near(case["t"], 1e-10, 0), case
    for case in cases("noncentral_t"):
        assert noncentral_t_cdf(case["t"], case["df"], case["ncp"]) == near(case["cdf"], 1e-9, 1e-11), case
    for case in cases("ptukey"):
        assert 1 - StudentizedRange(case["k"], case["df"]).tail(case["q"]) == near(case["cdf"], 1e-7, 1e-9), case
    for case in cases("qtukey"):
        assert StudentizedRange(case["k"], case["df"]).quantile(1 - case["p"]) == near(case["q"], 1e-7), case


def test_t_quantiles_against_scipy_over_the_whole_range():
    student = pytest.importorskip("scipy.stats").t
    for upper, df in itertools.product((5e-13, 1e-6, 0.025, 0.3, 0.499, 0.9), (0.4, 1, 1.3, 4, 30, 1e3, 1e6, 1e9)):
        assert student.sf(t_quantile(upper, df), df) == near(upper, 1e-7, 0), (upper, df)
