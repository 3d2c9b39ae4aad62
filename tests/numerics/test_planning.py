"""Power and topic counts."""

from support import SIDES, cases, near, needs_data

from trec_eval import stats


def test_topics_needed_is_the_smallest_sufficient_count():
    for delta in (0.002, 0.03, 0.2):
        n = stats.topics_needed(delta, 0.15, 0.9)
        assert stats.power(n - 1, delta, 0.15) < 0.9 <= stats.power(n, delta, 0.15)


@needs_data
def test_power_and_sample_size():
    for case in cases("power"):
        options = {"alpha": case["alpha"], "alternative": SIDES[case["alternative"]]}
        assert stats.power(case["n"], case["delta"], case["sd"], **options) == near(case["power"], 1e-8)
        assert stats.minimum_detectable_difference(case["n"], case["sd"], **options) == near(case["min_delta_80"], 1e-8)
    for case in cases("sample_size"):
        arguments = (case[name] for name in ("delta", "sd", "power", "alpha"))
        assert stats.topics_needed(*arguments, alternative=SIDES[case["alternative"]]) == case["n"]
