import pytest
from support import scores_of

from trec_eval import InputError, stats


def test_a_plan_gives_what_the_functions_give():
    plan = stats.power_plan(0.15, 0.05, topics=50, power=0.9, alpha=0.01, alternative="greater")
    options = {"alpha": 0.01, "alternative": "greater"}
    assert plan.topics_needed == {0.05: stats.topics_needed(0.05, 0.15, 0.9, **options)}
    assert plan.power_now == {0.05: stats.power(50, 0.05, 0.15, **options)}
    assert plan.minimum_detectable_difference == stats.minimum_detectable_difference(50, 0.15, 0.9, **options)


def test_the_usual_differences_follow_the_alternative():
    assert list(stats.power_plan(0.1, alternative="less").topics_needed) == [-0.01, -0.02, -0.05, -0.1]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"deltas": []}, "deltas is empty"), ({"deltas": 0}, "cannot be detected"), ({"topics": 10**10}, "topics must")],
)
def test_a_bad_plan_is_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        stats.power_plan(0.1, **options)


@pytest.mark.parametrize(
    ("options", "opening"),
    [
        # By the noncentral t distribution, an sd of 0.15 needs 73 topics for 0.05, and 20 for 0.1.
        ({"deltas": [0.1, 0.05]}, "a true difference of 0.05 needs 73 topics, and one of 0.1 needs 20."),
        ({"deltas": 0.05}, "a true difference of 0.05 needs 73 topics. Plan for that many"),
        ({"topics": 72}, "To find a difference of 0.05 as often, add 1 topic, for 73 in all."),
        ({"deltas": [0.05, 0.1], "topics": 73}, "You need no more topics to find a difference of 0.05."),
    ],
)
def test_the_plan_opens_with_what_follows(options, opening):
    assert opening in " ".join(str(stats.power_plan(0.15, **options)).split("\n\n")[0].split())


def test_a_difference_beyond_the_range_of_the_measure_is_refused():
    with pytest.raises(InputError, match="cannot differ by 2"):
        scores_of("map", old=[0.1, 0.5, 0.3], new=[0.3, 0.4, 0.2]).power([2])
    assert 2 in scores_of("map", old=[10, 50, 30], new=[30, 40, 20]).power([2]).topics_needed
