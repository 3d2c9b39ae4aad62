"""Claims about one mean and about new collections, and a table's own decision."""

import json
import math
import random

import pytest
from support import A, B, cases, differing, near, needs_data, scores_of

from trec_eval import InputError, Scores, ScoreTable, compare_scores

# Ten gains with one loss. SciPy's t-test gives p = 0.000319; Hall's, worked out in NumPy, is 0.131249.
ONE_LOSS = [-0.012, 0.02, 0.031, 0.028, 0.035, 0.026, 0.03, 0.022, 0.033, 0.027]
STEADY = [0.1 + at / 100 for at in range(10)]
SKEWED = [0.0182, 0.1503, 0.843, 0.1509, 0.0178, 0.414, 0.3447, 0.1402, 0.1002, 0.9076]


def over_collections(gains, **options):
    joined = Scores.join({f"c{at}": differing([gain - 0.01, gain + 0.01]) for at, gain in enumerate(gains)})
    return joined.compare("b", **options)


def on_new(gains, **options):
    return over_collections(gains, **options).across("a", "b").new_collections


def ends(scores, measure="score", **options):
    found = scores_of(measure, a=list(scores)).mean("a", **options)
    return found.low, found.high


@needs_data
def test_new_collections_against_the_reference():
    for case in cases("new_collections", "verdicts.json"):
        found = on_new(case["values"])
        assert (found.statistic, found.pvalue) == near((case["t"], case["p"]), 1e-8)


@needs_data
def test_hall_intervals_against_the_reference():
    for case in cases("hall_mean_interval", "verdicts.json"):
        assert list(ends(case["values"])) == near(case["interval"], 1e-8)


@needs_data
def test_clopper_pearson_against_r():
    for case in cases("clopper_pearson", "verdicts.json"):
        assert list(ends([1] * case["ones"] + [0] * (case["n"] - case["ones"]))) == near(case["interval"], 1e-9)


@pytest.mark.parametrize("sign", [1, -1])
def test_skew_withholds_a_claim_that_t_would_make(sign):
    gains = [sign * each for each in ONE_LOSS]
    assert on_new(gains).pvalue == near(0.13124909509411203, 1e-8)
    assert on_new(gains, alternative="greater" if sign > 0 else "less").pvalue == near(0.13124909509411203 / 2, 1e-8)
    assert "For new collections like these, it is not significantly different" in over_collections(gains).to_markdown()


def test_skew_never_makes_a_claim_that_t_would_not():
    assert on_new([0.01, 0.02, 0.015, 0.2, 0.012, 0.018]).pvalue == near(0.19774581272514805, 1e-8)  # SciPy's t.


@pytest.mark.parametrize("seed", range(10))
def test_the_interval_for_new_collections_ends_where_the_test_turns(seed):
    rng = random.Random(seed)
    gains = [rng.choice([-1, 1, 1]) * rng.expovariate(10) for _ in range(12)]
    for end in on_new(gains).confidence_interval():
        assert on_new([gain - end for gain in gains]).pvalue == near(0.05, 1e-6)


@pytest.mark.parametrize(("count", "claimed"), [(9, False), (10, True)])
def test_new_collections_take_ten(count, claimed):
    table = over_collections(STEADY[:count])
    new, row = table.across("a", "b").new_collections, json.loads(table.to_json())["rows"][0]
    assert new.pvalue < 1e-4
    assert new.prediction_interval()[0] > 0
    assert new.significant() is claimed
    assert row["new_significant"] is (claimed or None)
    assert (row["prediction_low"] is not None) is claimed
    assert ("p_adj" in str(new)) is claimed
    assert ("new collections" in table.methods()) is claimed
    for words in ("new collections like these", "New collections", "prediction", "One more collection"):
        assert (words in table.to_html()) is claimed, words
    assert ("No claim is made about new collections" in table.to_markdown()) is not claimed
    assert "p_het" in table.to_text(full=True)


def test_all_pairs_make_no_claim_on_few_collections():
    joined = Scores.join({f"c{at}": differing([gain - 0.01, gain + 0.01]) for at, gain in enumerate(STEADY[:9])})
    assert joined.compare().to_markdown().count("1 of 1 pairs differ") == 1


def test_collections_with_opposite_directions_do_not_join():
    higher, lower = (scores_of("ms", better, a=A, b=B) for better in ("higher", "lower"))
    with pytest.raises(InputError, match="disagree on whether higher is better on 'ms'"):
        Scores.join({"x": higher, "y": lower})


def test_scores_of_zero_or_one_get_an_exact_interval():
    assert ends([1] * 50) == near((0.025 ** (1 / 50), 1))
    assert ends([0] * 25, level=0.8) == near((0, 1 - 0.1 ** (1 / 25)))
    low, high = ends([1] * 7 + [0] * 3)
    assert sum(math.comb(10, k) * low**k * (1 - low) ** (10 - k) for k in range(7, 11)) == near(0.025)
    assert sum(math.comb(10, k) * high**k * (1 - high) ** (10 - k) for k in range(8)) == near(0.025)


def test_the_interval_of_a_mean_leans_with_the_skew():
    assert ends(SKEWED) == near((0.1163405282387848, 0.6282029533515332), 1e-8)  # Worked out in NumPy.
    assert ends([-each for each in SKEWED]) == near((-0.6282029533515332, -0.1163405282387848), 1e-8)


def test_only_a_catalog_measure_within_its_range_is_clipped():
    scores = [1.0] * 8 + [0.5, 0.25]
    low, high = ends(scores)
    assert high > 1
    assert ends(scores, "recip_rank") == (low, 1)
    assert ends([100 * each for each in scores], "recip_rank") == near((100 * low, 100 * high))


def test_leaderboards_print_the_interval_of_one_mean():
    board = scores_of(right=[1] * 10, flat=[0.5] * 10, skewed=SKEWED).compare(test="permutation", seed=0).leaderboard()
    found = {row["system"]: (row["ci_low"], row["ci_high"]) for row in board.to_dict()}
    assert found == {"right": near((0.025**0.1, 1)), "flat": (None, None), "skewed": ends(SKEWED)}
    assert "[0.6915, 1.0000]" in str(board)
    assert "[0.5000, 0.5000]" not in str(board)


@pytest.mark.parametrize("scores", [SKEWED, [1] * 10, [1] * 7 + [0] * 3])
def test_copies_of_a_topic_in_one_cluster_add_nothing(scores):
    clustered = scores_of(a=scores * 3).with_topics(cluster=lambda topic: int(topic) % 10).mean("a")
    low, high = ends(scores)
    if set(scores) == {0, 1}:  # Korn and Graubard's interval also pays for the few degrees of freedom.
        assert 0.75 * low < clustered.low < low < high < clustered.high < 1
    else:
        assert (clustered.low, clustered.high) == near((low, high))


def test_a_human_sample_that_is_all_right_claims_no_certainty():
    assisted = scores_of(a=[1, 0] * 20, b=[0.5, 0.2] * 20).with_human(scores_of(a=[1] * 10, b=[0.4, 0.3] * 5))
    assert assisted.mean("a").low == near(0.025**0.1)
    assert assisted.compare("b").to_text(full=True).count("[0.6915, 1.0000]") == 2


def test_an_entry_is_significant_as_its_row_is():
    scores = scores_of(b=B, a=A, twin=A, triplet=A, quadruplet=A, quintuplet=A)
    raw = compare_scores(A, B)
    assert raw.adjusted_pvalue == raw.pvalue < 0.05 < 5 * raw.pvalue < 0.2
    for options, expected in (({}, False), ({"alpha": 0.2}, True), ({"correction": "none", "alpha": 0.001}, False)):
        table = scores.compare("b", **options)
        entry, row = table["a", "b", "score"], table.to_dict()[0]
        assert entry.significant() is row["significant"] is expected
        assert (entry.pvalue, entry.adjusted_pvalue) == (row["p_raw"], row["p_adj"])
        assert table["b", "a", "score"].significant() is expected
    entry = scores.compare("b")["a", "b", "score"]
    assert (entry.significant(0.05), entry.significant(0.2)) == (False, True)
    assert "Holm correction over 5 comparisons" in entry.methods()


def test_groups_matrices_and_new_collections_decide_as_their_tables():
    matrix = ScoreTable({name: dict(enumerate(each)) for name, each in zip("abcd", (A, B, B, B))}).compare_all()
    assert matrix["a", "b"].pvalue < 0.05 < matrix["a", "b"].adjusted_pvalue == matrix.pvalues_adjusted["a"]["b"]
    assert not matrix["a", "b"].significant()
    within = Scores.join({name: scores_of(a=A, b=B) for name in "vwxyz"}).compare("b")["a", "b", "score", "x"]
    assert (within.adjusted_pvalue, within.significant()) == (near(5 * within.pvalue), False)
    assert (on_new(ONE_LOSS, alpha=0.2).significant(), on_new(ONE_LOSS).significant()) == (True, False)
