"""The guarded bound, through the gate and the test of equivalence."""

import math
import random

import pytest
from support import A, B, cases, experiment_cases, matrix, near, needs_data, scores_of

from trec_eval import Scores, compare_scores


def columns(case):
    if "matrix" in case:
        return [matrix(case["matrix"])[case[side]][: case["n"]] for side in ("candidate", "baseline")]
    return [
        [x for x, times in zip(case[side], case["repeats"]) for _ in range(times)] for side in ("candidate", "baseline")
    ]


def check(new, old, margin=0.01, **options):
    options.setdefault("worst", min(0, *old, *new))
    return scores_of(better="higher", old=old, new=new).gate("old", "new", margin, **options).checks[0]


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
    found = scores_of("ms", "lower", old=A, new=B).gate("old", "new", 0.01, worst=3).checks[0]
    assert found.lower_bound == near(check([-x for x in B], [-x for x in A], worst=-3).lower_bound)


def test_clusters_count_as_single_observations():
    twice = scores_of("map", old=B + B, new=A + A).with_topics(cluster=lambda topic: int(topic) % len(A))
    assert twice.gate("old", "new", 0.01).checks[0].lower_bound == near(check(A, B).lower_bound)


def test_unequal_shares_by_hand():
    # Identical 0/1 scores with shares 3/4 and 1/4: n = 1 / (9/16 + 1/16) and df = 1, so lower = -q^2 / n.
    weighted = scores_of("map", old=[1, 1], new=[1, 1]).with_topics(weight={0: 3, 1: 1})
    assert weighted.gate("old", "new", 0.01).checks[0].lower_bound == near(-(math.tan(0.45 * math.pi) ** 2) * 10 / 16)


@needs_data
def test_a_declared_worst_against_numpy():
    for case in cases("guard_declared_worst", "verdicts.json"):
        scores = scores_of(better=case["better"], old=case["baseline"], new=case["candidate"])
        assert scores.gate("old", "new", 0.01, worst=case["worst"]).checks[0].lower_bound == near(case["lower"], 1e-9)


@pytest.mark.parametrize(("better", "worst", "loss"), [("lower", 120, 116), ("higher", 1, 3), ("higher", -2, 6)])
def test_the_unseen_loss_reaches_to_the_worst_score(better, worst, loss):
    result = scores_of(better=better, old=[4, 4], new=[4, 4]).gate("old", "new", 0.01, worst=worst)
    assert result.checks[0].lower_bound == near(-(math.tan(0.45 * math.pi) ** 2) * loss / 2)


def over_collections(new, old, weights):
    parts = {str(at): scores_of("map", old=b, new=a) for at, (a, b) in enumerate(zip(new, old))}
    return Scores.join(parts, weights=dict(zip(parts, weights))).gate("old", "new", 0.01).checks[0]


@needs_data
def test_unequal_collections_against_numpy():
    for case in cases("guard_unequal_collections", "verdicts.json"):
        found = over_collections(case["candidate"], case["baseline"], case["weights"])
        assert found.lower_bound == near(case["lower"], 1e-9)


@pytest.mark.parametrize("weights", [(0.5, 0.5), (0.1, 0.9), (0.8, 0.2)])
def test_unequal_collections_by_the_formula(weights):
    new, old = [B[:3], B[3:]], [A[:3], A[3:]]
    found = over_collections(new, old, weights)
    topics = [(weight / len(a), x - y, y) for weight, a, b in zip(weights, new, old) for x, y in zip(a, b)]
    mean = sum(share * difference for share, difference, _ in topics)
    loss = sum(share * y * y for share, _, y in topics) / sum(share * y for share, _, y in topics)
    unseen = max(share for share, _, _ in topics) * (loss + mean)
    seen = [share * (difference - mean) for share, difference, _ in topics]
    rate = (unseen**3 + max(0, -sum(each**3 for each in seen))) / (unseen**2 + sum(each**2 for each in seen))
    # The design's standard error and quantile have tests of their own.
    reach = mean - found.comparison.confidence_interval(0.95)[1]
    shift = (reach / found.comparison.standard_error) ** 2 * rate / 2
    assert found.lower_bound == near(mean - shift - math.hypot(shift, reach))
