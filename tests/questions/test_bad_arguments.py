"""A bad argument gets an error that names it."""

import math

import pytest
from support import A, B

from trec_eval import InputError, adjust_pvalues, compare_scores, stats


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
