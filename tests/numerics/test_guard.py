"""The guarded bound, through the gate and the test of equivalence."""

import math
import random

import pytest
from support import A, B, experiment_cases, matrix, near, needs_data, scores_of

from trec_eval import compare_scores


def columns(case):
    if "matrix" in case:
        return [matrix(case["matrix"])[case[side]][: case["n"]] for side in ("candidate", "baseline")]
    return [
        [x for x, times in zip(case[side], case["repeats"]) for _ in range(times)] for side in ("candidate", "baseline")
    ]


def check(new, old, margin=0.01, **options):
    return scores_of(old=old, new=new).gate("old", "new", margin, **options).checks[0]


@needs_data
@pytest.mark.filterwarnings("ignore:.*same on every topic")
def test_against_r():
    for case in experiment_cases("guarded_bound"):
        (new, old), expected = columns(case), case["expected"]
        found, swapped = (check(*pair, case["margin"], alpha=case["alpha"]) for pair in ((new, old), (old, new)))
        assert (found.lower_bound, -swapped.lower_bound) == near((expected["lower"], expected["upper"]), 0, 1e-9), case
        assert (found.verdict == "pass") == expected["passes"], case
        if found.verdict != "regression":
            assert found.topics_needed == expected["topics_needed"], case
        if case["margin"] and expected["mean_diff"] <= 0 and expected["lower"] < -expected["upper"]:
            assert compare_scores(new, old).equivalence_pvalue(case["margin"]) == near(expected["p"], 0, 1e-9), case


def test_identical_scores_have_a_closed_form():
    # lower = -q^2 L / n, with L = 1 for 0/1 scores, and q = tan(0.45 pi) at one degree of freedom.
    assert check([0, 1], [0, 1]).lower_bound == near(-(math.tan(0.45 * math.pi) ** 2) / 2)


def test_identical_scores_pass_from_273_topics():
    assert [check([1] * n, [1] * n).verdict for n in (272, 273)] == ["inconclusive", "pass"]
    assert check([1] * 50, [1] * 50).topics_needed == 273


def test_a_rare_failure_never_passes_on_50_topics():
    # At a failure rate of 0.01, t would pass 0.99^50 = 60% of the time: whenever it sees no failure.
    assert {check([0] * lost + [1] * (50 - lost), [1] * 50).verdict for lost in range(50)} == {
        "inconclusive",
        "regression",
    }


def test_one_large_win_does_not_cancel_the_guard():
    assert check([1] * 50, [0] + [1] * 49).verdict == "inconclusive"


def test_the_bound_is_below_that_of_t_and_agrees_with_its_pvalue():
    rng = random.Random(0)
    for _ in range(40):
        old = [rng.random() for _ in range(rng.randint(3, 80))]
        new = [x * (rng.random() > 0.2) + rng.gauss(0, 0.01) for x in old]
        lower, upper = check(new, old).lower_bound, -check(old, new).lower_bound
        result = compare_scores(new, old)
        assert lower <= result.confidence_interval(0.9)[0] <= result.confidence_interval(0.9)[1] <= upper
        assert result.equivalence_pvalue(max(-lower, upper)) == near(0.05, 1e-7)


@pytest.mark.parametrize("factor", [1e-140, 1e140])
def test_the_bound_scales_with_the_scores(factor):
    scaled = check([x * factor for x in A], [x * factor for x in B]).lower_bound
    assert scaled / factor == near(check(A, B).lower_bound)


def test_lower_is_better_negates_the_scores():
    found = scores_of("ms", "lower", old=A, new=B).gate("old", "new", 0.01).checks[0]
    assert found.lower_bound == near(check([-x for x in B], [-x for x in A]).lower_bound)


def test_clusters_count_as_single_observations():
    twice = scores_of(old=B + B, new=A + A).with_topics(cluster=lambda topic: int(topic) % len(A))
    assert twice.gate("old", "new", 0.01).checks[0].lower_bound == near(check(A, B).lower_bound)


def test_unequal_shares_by_hand():
    # Identical 0/1 scores with shares 3/4 and 1/4: n = 1 / (9/16 + 1/16) and df = 1, so lower = -q^2 / n.
    weighted = scores_of(old=[1, 1], new=[1, 1]).with_topics(weight={0: 3, 1: 1})
    assert weighted.gate("old", "new", 0.01).checks[0].lower_bound == near(-(math.tan(0.45 * math.pi) ** 2) * 10 / 16)
