import math
import random
import statistics
from itertools import product

import pytest
from support import near, needs_data, reference

from trec_eval.numerics.unjudged import greatest_t, least_t, ndcg_bounds, sum_bounds


def test_a_sum_is_extreme_where_the_gains_follow_the_signs():
    assert sum_bounds(0.5, [0.25, -0.5, 0.0, 0.125], 0, 2) == (-0.5, 1.25)


@pytest.mark.parametrize("grades", [(0, 1), (0, 1, 2, 3), (0, 0.25, 0.5, 0.75, 1), (0, 1, 3, 7)])
def test_ndcg_bounds_are_those_of_every_judging(grades):
    rng = random.Random(len(grades))
    for _ in range(150):
        discounts = [1 / math.log2(rank + 2) for rank in range(rng.randint(1, 6))]
        judged = rng.choices([*grades, 9], k=rng.randint(0, 5))
        known = sum(gain * rng.uniform(-1, 1) for gain in judged)
        leads = [rng.choice([0, rng.uniform(-1, 1), rng.uniform(-1, 1)]) for _ in range(rng.randint(0, 4))]
        outcomes = []
        for gains in product(grades, repeat=len(leads)):
            ideal = sum(gain * weight for gain, weight in zip(sorted([*judged, *gains], reverse=True), discounts))
            outcomes.append(ideal and (known + sum(gain * lead for gain, lead in zip(gains, leads))) / ideal)
        assert ndcg_bounds(outcomes[0], leads, discounts, judged, grades[-1])[:2] == near(
            (min(outcomes), max(outcomes))
        )


def test_deep_disjoint_rankings_with_nothing_judged_can_differ_by_one():
    discounts = [1 / math.log2(rank + 2) for rank in range(1000)]
    leads = discounts + [-each for each in discounts]
    assert ndcg_bounds(0.0, leads, discounts, [0], 100) == near((-1, 1, 0))


def t_of(values):
    return statistics.fmean(values) / statistics.stdev(values) * len(values) ** 0.5


def test_least_t_is_a_close_floor():
    rng = random.Random(0)
    closeness = []
    for _ in range(40):
        lower = [rng.uniform(-0.05, 0.3) for _ in range(6)]
        upper = [each + rng.choice([0, 0.05, 0.6]) for each in lower]
        inside = [list(map(rng.uniform, lower, upper)) for _ in range(10)]
        closeness.append(least_t(lower, upper) / min(map(t_of, [*product(*zip(lower, upper)), *inside])))
    assert 0.8 < min(closeness) <= max(closeness) <= 1 + 1e-12


def test_raising_one_topic_can_lower_t():
    lower, upper = [0.1, 0.11, 0.12], [0.1, 0.11, 0.9]
    # Along the chord, the squares are 1.02 z - 0.3001, whose ratio to z^2 peaks at 1.02^2 / (4 * 0.3001).
    assert least_t(lower, upper) == near((2 / (3 * 1.0404 / 1.2004 - 1)) ** 0.5)
    assert least_t(lower, upper) < t_of(upper) < t_of(lower)


def test_without_room_to_move_it_is_the_t_statistic():
    assert least_t([0.1, -0.2, 0.4], [0.1, -0.2, 0.4]) == near(t_of([0.1, -0.2, 0.4]))


def test_a_constant_difference_has_an_infinite_t():
    assert least_t([0.25] * 4, [0.25] * 4) == math.inf


@needs_data
def test_reference_worst_t():
    for case in reference("worst_t", "experiments.json")["cases"]:
        assert 0.9 < least_t(**case["input"]) / case["expected"]["t_min"] <= 1 + 1e-9


def test_the_greatest_t_may_lie_inside_the_bounds():
    # With 1 and 3 fixed, the third is best at (1 + 9) / (1 + 3), not at its upper bound.
    assert greatest_t([1, 3, 0], [1, 3, 9]) == near(t_of([1, 3, 2.5]))
    assert greatest_t([-1, -2], [1, -1]) == 0
    assert greatest_t([0, 1], [2, 3]) == math.inf


def test_the_greatest_t_is_that_of_a_fine_grid():
    rng = random.Random(0)
    for _ in range(60):
        fixed = [rng.uniform(-1, 0), rng.uniform(0.1, 1.5)]
        lower, upper = zip(*(sorted([rng.uniform(-1, 1), rng.uniform(-1, 2)]) for _ in range(2)))
        grids = [[low + (high - low) * step / 20 for step in range(21)] for low, high in zip(lower, upper)]
        best = max(0, *(t_of([*fixed, *free]) for free in product(*grids)))
        assert best - 1e-9 <= greatest_t([*fixed, *lower], [*fixed, *upper]) <= best * 1.01
