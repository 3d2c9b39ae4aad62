"""The correction of F for systems that differ in variance, against hand arithmetic."""

import random

import pytest
from support import near, table_of

from trec_eval import stats
from trec_eval.numerics.distributions import f_tail
from trec_eval.numerics.models.two_way import greenhouse_geisser

SWING = [1, -1, 1, -1, 1, -1, 1, -1]
OTHER_SWING = [1, 1, -1, -1, 1, 1, -1, -1]


def three_systems(unit=1):
    """The two orthogonal contrasts have sums of squares 2 * 8 * 9 = 144 and 6 * 8 = 48."""
    columns = {
        "a": [3 * x + y for x, y in zip(SWING, OTHER_SWING)],
        "b": [-3 * x + y for x, y in zip(SWING, OTHER_SWING)],
        "c": [-2 * y + 3 for y in OTHER_SWING],
    }
    return table_of({name: [unit * score for score in scores] for name, scores in columns.items()})


@pytest.mark.parametrize("unit", [1, 1e-100, 1e100])
def test_epsilon_by_hand(unit):
    dimensions = 192**2 / (144**2 + 48**2)
    epsilon = (8 * dimensions - 2) / (2 * (7 - dimensions))
    report = stats.models(three_systems(unit))
    assert (report.anova["system"].epsilon, report.anova["residual"].epsilon) == (near(epsilon), None)
    assert report.mixed.f_test.df1 == near(dimensions, 1e-8)
    assert report.anova["topic"].epsilon == near((3 * dimensions - 2) / (7 * (2 - dimensions)))


@pytest.mark.parametrize("only", [None, "anova", "mixed", "generalizability"])
def test_one_erratic_system_leaves_one_degree_of_freedom(only):
    # With nine copies of one system, F is the square of the paired t: 0.8 ** 2 * 7 = 4.48, and p = 0.072.
    columns = {f"s{at}": OTHER_SWING for at in range(9)}
    report = stats.models(table_of({**columns, "odd": [x + y + 0.8 for x, y in zip(SWING, OTHER_SWING)]}), only=only)
    assert str(report).startswith("The systems are not shown to differ")
    assert "F(1, 7) = 4.48, p = 0.072" in " ".join(str(report).split())
    assert f_tail(4.48, 9, 63) < 0.001


def test_epsilon_is_at_most_one():
    columns = {"a": [3, 0, 0, 3, 0, 0], "b": [0, 3, 0, 0, 3, 0], "c": [1, 1, 4, 1, 1, 4]}
    assert stats.anova(table_of(columns))["system"].epsilon == 1


def test_a_sample_of_pairs_stands_in_for_a_large_table():
    rng = random.Random(0)
    shared = [rng.gauss(0, 1) for _ in range(80)]
    rows = [[at / 60 * each + rng.gauss(0, 1) for each in shared] for at in range(60)]
    exact = greenhouse_geisser(rows, 59)
    assert greenhouse_geisser(list(zip(*rows)), 59) == near(exact)
    assert exact != greenhouse_geisser(rows, 59, most_pairs=1000) == near(exact, 0.1)
