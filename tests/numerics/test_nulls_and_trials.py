"""Null distributions, and the rates of false positives under them."""

import math
import random

import pytest
from support import TESTS, near, needs_data, reference, within_monte_carlo

from trec_eval import stats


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


NULLS = {
    "AGN": lambda case: stats.AsymmetricNormal(skewness=round(case["skewness"], 6)),
    "TGH_skew": lambda case: stats.TukeyGH(skewness=round(case["skewness"], 6)),
    "SGN": lambda case: stats.GeneralizedNormal(kurtosis=case["excess_kurtosis"]),
    "TGH_tails": lambda case: stats.TukeyGH(kurtosis=case["excess_kurtosis"]),
    "IBB": lambda case: stats.BetaBinomial(case["metric"], sd=case["sd"]),
}


@needs_data
@pytest.mark.parametrize("family", NULLS)
def test_null_parameters_and_rates(family):
    for case in reference(family, "simulation.json")["cases"]:
        null = NULLS[family](case)
        for name in case.keys() & {"xi", "beta", "g", "h", "a"}:
            assert getattr(null, name) == near(case[name], 1e-6, 1e-9)
        for n, trials in ((5, 2000), (50, 1500), (500, 150)):
            rates = stats.type1_error(null, n, trials=trials, seed=0)
            for test, name in (("paired_t", "t"), ("wilcoxon", "wilcoxon")):
                assert within_monte_carlo(rates[test].rate, case["rates"][str(n)][name], trials), (null, n, test)


@pytest.mark.parametrize(("skewness", "kurtosis"), [(3, None), (0, -1), (-1, 30)])
def test_the_gamma_sampler_equals_the_standard_one(skewness, kurtosis):
    null, rng = stats.AsymmetricNormal(skewness, kurtosis), random.Random(4)
    xi, power = null.xi, 1 / null.beta
    plain = [
        rng.gammavariate(1 + power, 1) ** power * rng.random() * (xi if rng.random() < xi**2 / (1 + xi**2) else -1 / xi)
        for _ in range(2000)
    ]
    first, second = (math.gamma((r + 1) * power) / math.gamma(power) for r in (1, 2))
    mean = first * (xi - 1 / xi)
    sd = math.sqrt(second * (xi**2 - 1 + xi**-2) - mean**2)
    assert null.sample(2000, random.Random(4)) == near([(value - mean) / sd for value in plain], 1e-9, 1e-9)
