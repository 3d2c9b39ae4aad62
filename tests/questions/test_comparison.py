"""The members of one comparison. Decimal constants come from SciPy."""

import math

import pytest
from support import TESTS, A, B, cases, near, needs_data, pair_of, scores_of

from trec_eval import InputError, compare_scores, stats


def test_a_worked_comparison():
    result = compare_scores(A, B)
    assert (result.statistic, result.pvalue) == near((2.779466410305, 0.01792100596265))
    assert result.confidence_interval() == near((0.01873140554106, 0.1612685944589))
    assert (result.skewness, result.kurtosis) == near((0.4549814717541, -0.9299990533151))
    assert result.equivalence_pvalue(0.15, method="t") == near(0.04544080177793)
    assert (result.wins, result.ties, result.losses, result.seed) == (9, 0, 3, None)
    assert result.worst_topics(2) == [("8", near(-0.05)), ("1", near(-0.04))]
    assert result.significant(result.pvalue)
    assert stats.power(12, result.minimum_detectable_difference(), result.sd_diff) == near(0.8)
    assert stats.power(30, 0.05, 0.1) == near(0.7539647157438)
    assert stats.wilcoxon(A, B).pvalue == near(0.02685546875)
    assert stats.sign_test(A, B).pvalue == near(2 * (1 + 12 + 66 + 220) / 4096)


@needs_data
def test_moments_and_equivalence():
    for case in cases("moments"):
        result = compare_scores(*pair_of(case))
        assert (result.skewness, result.kurtosis) == near((case["G1"], case["G2"]))
    for case in cases("tost"):
        result = compare_scores(*pair_of(case))
        assert list(result.confidence_interval(0.9)) == near(case["ci90"])
        for each in case["margins"]:
            assert result.equivalence_pvalue(each["margin"], method="t") == near(each["p"], absolute=0)


def test_standard_error_and_df():
    result = compare_scores([1, 2, 3, 6], [0] * 4)
    assert (result.standard_error, result.df) == near((math.sqrt(14 / 3 / 4), 3))


def test_wins_and_worst_topics_follow_the_direction():
    result = compare_scores([1, 2, 9, 5], [2, 4, 3, 5], better="lower")
    assert (result.wins, result.ties, result.losses, result.worst_topics()) == (2, 1, 1, [("2", 6)])
    assert result.mean_diff == 0.75


@pytest.mark.parametrize("test", TESTS)
def test_greater_means_better(test):
    lower = compare_scores(B, A, test, 500, 0, alternative="greater", better="lower")
    higher = compare_scores(B, A, test, 500, 0, alternative="less")
    assert lower.pvalue == higher.pvalue < 0.05
    assert lower.confidence_interval() == higher.confidence_interval()


def test_a_few_agreeing_topics_do_not_show_equivalence():
    same = compare_scores([0, 1] * 25, [0, 1] * 25)
    assert same.equivalence_pvalue(0.01) > 0.05 > same.equivalence_pvalue(0.01, method="t")
    assert same.equivalence_pvalue(0.1) < 0.05


def test_power_refuses_a_design():
    result = scores_of(a=A, b=B).with_topics(cluster=lambda topic: int(topic) // 2).compare("b")["a", "b", "score"]
    with pytest.raises(InputError, match="independent"):
        result.minimum_detectable_difference()
