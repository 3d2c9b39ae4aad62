"""Collections and slices: the overall tests, and whether the gain varies."""

import math

import pytest
from support import DATA, differing, experiment_cases, near, needs_data, same_estimate

from trec_eval import Scores
from trec_eval.numerics.distributions import t_pvalue


def joined(groups, weights=None):
    collections = {f"c{at}": differing(group) for at, group in enumerate(groups)}
    return Scores.join(collections, weights=weights and dict(zip(collections, weights)))


def sliced(groups):
    names = [f"c{at:02}" for at, group in enumerate(groups) for _ in group]
    return differing([each for group in groups for each in group]).with_topics(by=dict(enumerate(names)))


def compared(given, build):
    if "file" not in given:
        return build(given).compare("b"), "a", "b"
    scores = Scores.read(DATA / given["file"]).select([given["a"], given["b"]])
    return scores.compare(given["b"]), given["a"], given["b"]


@needs_data
def test_these_collections_against_r():
    for case in experiment_cases("these_collections"):
        table, a, b = compared(case["input"], lambda given: joined(given["groups"], given.get("weights")))
        assert same_estimate(table[a, b, "score"], case["expected"]), case


@needs_data
def test_new_collections_against_r():
    for case in experiment_cases("new_collections"):
        table, a, b = compared(case["input"], lambda given: joined(given["groups"]))
        across, expected = table.across(a, b, "score"), case["expected"]
        new, (low, high) = across.new_collections, across.new_collections.confidence_interval()
        moments = [expected[name] for name in ("estimate", "se", "df")]
        assert [new.mean_diff, new.standard_error, new.df] == near(moments, 1e-7)
        # The reference is Student's. Hall's correction only raises the p-value, and only widens the interval.
        assert new.pvalue >= expected["p"] * (1 - 1e-7)
        assert min(expected["ci"][0] - low, high - expected["ci"][1]) == pytest.approx(0, abs=1e-7), case
        assert list(across.new_collections.prediction_interval()) == near(expected["prediction"], 1e-7)
        assert (across.i_squared, across.tau_squared) == near((expected["I2"], expected["tau2"]), 1e-7, 1e-10), case


@needs_data
def test_slices_against_r():
    for case in experiment_cases("slices"):
        table, a, b = compared(case["input"], lambda given: sliced(given["groups"]))
        rows, expected = sorted((row for row in table if row["group"]), key=lambda row: row["group"]), case["expected"]
        assert table.across(a, b, "score").heterogeneity_pvalue == near(expected["p"], 1e-7), case
        assert [row["p_raw"] for row in rows] == near(expected["slice_p"], 1e-7)
        assert [row["p_adj"] for row in rows] == near(expected["slice_p_holm"], 1e-7)


def test_two_collections_by_hand():
    # Means 2 and 6, each with variance 1 on one degree of freedom.
    table = joined([[1, 3], [5, 7]], [1, 3]).compare("b")
    result, across = table["a", "b", "score"], table.across("a", "b")
    assert (result.mean_diff, result.standard_error**2, result.df) == near((5, 10 / 16, 100 / 82))
    new, q = across.new_collections, math.tan(0.475 * math.pi)
    assert (new.mean_diff, new.pvalue) == near((4, 2 / math.pi * math.atan(2 / 4)))
    assert new.prediction_interval() == near((4 - q * math.sqrt(12), 4 + q * math.sqrt(12)))
    # Q = 8, and 8 / (1 + tau^2) = 1. Welch's t^2 = 8 on two degrees of freedom.
    assert (across.i_squared, across.tau_squared, across.heterogeneity_pvalue) == near((7 / 8, 7, 1 - math.sqrt(0.8)))


def test_a_collection_without_variance_leaves_heterogeneity_undefined():
    table = joined([[1, 3], [5, 7], [0, 0]]).compare("b")
    assert table["a", "b", "score"].standard_error ** 2 == near(2 / 9)
    assert table.across("a", "b").i_squared is None
    assert "n/a if a difference does not vary within some collection" in " ".join(table.to_text(full=True).split())


def test_slices_that_cannot_enter_the_test_are_named():
    table = sliced([[1, 3], [5, 7], [0, 0], [4]]).compare("b")
    assert table.groups == ("c00", "c01", "c02")
    assert table.across("a", "b").heterogeneity_pvalue == near(1 - math.sqrt(0.8))
    assert all(any(name in note for note in table.notes) for name in ("c02", "c03"))


def test_overlapping_tags_get_only_their_own_tests():
    table = differing([1, 3, 5, 8]).with_topics(by={0: ["x"], 1: ["x", "y"], 2: ["y"], 3: []}).compare("b")
    assert [row["diff"] for row in table] == [4.25, 2, 4]
    assert table.across("a", "b").heterogeneity_pvalue is None


def test_a_cluster_in_two_slices_leaves_the_test_undefined():
    scores = sliced([[1, 3, 2, 6], [5, 7, 8, 2]])
    inside, astride = (scores.with_topics(cluster=each) for each in (lambda t: int(t) // 2, lambda t: int(t) % 2))
    # The clusters' means are 2, 4 and 6, 5: t^2 = 2.5^2 / 1.25 = 5, on 1.25^2 / (1 + 1/16) df.
    assert inside.compare("b").across("a", "b").heterogeneity_pvalue == near(t_pvalue(math.sqrt(5), 25 / 17))
    assert astride.compare("b").across("a", "b").heterogeneity_pvalue is None


def test_each_collection_shows_its_share_of_the_variance():
    # Equal variances, at weights of 1 and 3, contribute 1 and 9.
    lines = joined([[1, 3], [5, 7]], [1, 3]).compare("b").to_text(full=True).splitlines()
    assert [line.split()[-1] for line in lines if line.split()[2:3] in (["c0"], ["c1"])][-2:] == ["10%", "90%"]
