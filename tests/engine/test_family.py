"""The family engine, at the points where a decision turns."""

import itertools
import json
import math
import random
import statistics

import pytest
from support import TESTS, A, B, differing, near, random_table, scores_of

from trec_eval import Evaluator, InputError, Scores, ScoreTable, TrecEvalWarning, compare_scores, report_progress


def test_limits_and_warnings():
    table = ScoreTable(random_table(0, 10, 20))
    with pytest.warns(TrecEvalWarning, match="too few.*at least 900"):
        table.compare_all("permutation", num_resamples=500)
    with pytest.warns(TrecEvalWarning, match="as small as 500 resamples allow"):
        ScoreTable(random_table(0, 40, 20, gap=0.002)).compare_all("permutation", "hochberg", num_resamples=500, seed=0)
    with pytest.raises(InputError, match="all pairs only"):
        table.compare_against_baseline("s0", correction="tukey")
    with pytest.raises(InputError, match="limit of 2,000"):
        Evaluator({"q": {"a": 1}}).compare_all(dict.fromkeys(range(2001), "never read"))


def test_progress(files):
    calls = []
    with report_progress(lambda *call: calls.append(call)):
        Evaluator(files.qrels, "map").compare_against_baseline(
            files.baseline, [files.pruned], None, "permutation", num_resamples=40_000
        )
    assert calls == [*(("runs", at, 2) for at in range(3)), *(("resamples", at, 3) for at in range(4))]


P = 0.01792100596265  # Of A against B, from SciPy.
NOISE = [x + step for x, step in zip(B, itertools.cycle([0.3, -0.2]))]


def marks(table):
    """Whether anything is called significant: in the rows, in the CSV, and by a mark in each printed table."""
    shown = [
        line for line in table.to_text().splitlines() if any(map(str.isdigit, line)) and "significantly" not in line
    ]
    return {any(row["significant"] for row in table), "▲" in table.to_csv(), any("▲" in line for line in shown)}


@pytest.mark.parametrize("baselines", ["base", None])
def test_markers_follow_the_adjusted_pvalue(baselines):
    scores = scores_of(base=B, a=A, other=NOISE)
    assert marks(scores.compare(baselines, alpha=0.03, correction="none")) == {True}
    assert marks(scores.compare(baselines, alpha=0.03)) == {False}


def test_the_matrix_follows_the_adjusted_pvalue():
    table = scores_of(base=B, a=A, other=NOISE).table()
    assert marks(table.compare_all(alpha=0.03, correction="none")) == {True}
    assert marks(table.compare_all(alpha=0.03)) == {False}
    assert set(table.compare_all(alpha=0.03).ranks().values()) == {(1, 3)}


def test_a_pvalue_equal_to_alpha_is_significant():
    # Four differences of one sign: the exact p is 2/16.
    scores = differing([1, 2, 3, 4])
    at, below = (scores.compare("b", test="permutation", num_resamples="exact", alpha=each) for each in (0.125, 0.1249))
    assert [table.to_dict()[0]["significant"] for table in (at, below)] == [True, False]


def test_intervals_follow_alpha():
    # Mean 2 and standard error 1 on one degree of freedom, where the t quantile is a tangent.
    for baselines in ("b", None):
        [row] = json.loads(differing([1, 3]).compare(baselines, alpha=0.2).to_json())["rows"]
        assert (row["ci_low"], row["ci_high"]) == near((2 - math.tan(0.4 * math.pi), 2 + math.tan(0.4 * math.pi)))
    assert "[-1.0777, +5.0777]" in str(differing([1, 3]).compare("b", alpha=0.2))


def test_the_intervals_of_leaderboards_and_new_collections_follow_alpha():
    reach = math.tan(0.4 * math.pi)
    assert differing([1, 3]).compare(alpha=0.2).leaderboard().to_dict()[0]["ci_high"] == near(2 + reach)
    # Ten means of 1 or 3 have no skew and a standard error of 1/3. R gives qt(0.9, 9) = 1.383028738.
    joined = Scores.join({str(at): differing([2, 4] if at % 2 else [0, 2]) for at in range(10)})
    row, reach = json.loads(joined.compare("b", alpha=0.2).to_json())["rows"][0], 1.383028738 / 3
    assert (row["new_ci_high"], row["prediction_high"]) == near((2 + reach, 2 + reach * math.sqrt(11)), 1e-8)


def two_measures(**systems):
    return Scores({name: {m: dict(enumerate(each)) for m in ("map", "P_5")} for name, each in systems.items()})


@pytest.mark.parametrize(("family", "size"), [("all", 8), ("per_measure", 4)])
def test_the_family_spans_baselines_candidates_and_measures(family, size):
    table = two_measures(b1=B, b2=B, a1=A, a2=A).compare(["b1", "b2"], family=family, correction="bonferroni")
    assert [row["p_adj"] for row in table] == near([size * P] * 8)
    assert table.family_size == json.loads(table.to_json())["family_size"] == size
    assert f"over {size} comparisons" in table.methods()


def test_collections_form_three_families():
    shifted = [x + 0.05 for x in A]
    scores = Scores.join({"x": two_measures(b=B, a=A), "y": two_measures(b=B, a=shifted)})
    table = scores.compare("b", correction="bonferroni")
    rows, new = json.loads(table.to_json())["rows"], table.across("a", "b", "map").new_collections
    assert [row["p_adj"] / row["p_raw"] for row in rows] == near([2, 2, 4, 4, 4, 4])
    assert new.adjusted_pvalue == near(2 * new.pvalue)


def test_a_tukey_covers_one_measure():
    scores = two_measures(a=A, b=B)
    with pytest.raises(InputError, match="per_measure"):
        scores.compare(correction="tukey")
    assert [row["p_adj"] for row in scores.compare(correction="tukey", family="per_measure")] == near([P, P], 1e-7)


def test_all_pairs_have_no_side():
    with pytest.raises(InputError, match="no side"):
        two_measures(a=A, b=B).compare(alternative="greater")


@pytest.mark.parametrize("options", [{"test": "permutation"}, {"test": "bootstrap"}, {"correction": "tukey"}])
def test_only_the_t_test_takes_a_design(options):
    with pytest.raises(InputError, match=f"{next(iter(options.values()))}.* clusters"):
        scores_of(a=A, b=B).with_topics(cluster=str).compare(**options)


def test_a_comparison_in_a_family_equals_the_same_one_alone():
    columns = random_table(0, 7, 15)
    for test in TESTS:
        matrix = ScoreTable(columns).compare_all(test, "none", num_resamples=300, seed=3)
        assert matrix.pvalues_raw["s1"]["s2"] == compare_scores(columns["s1"], columns["s2"], test, 300, 3).pvalue


def test_cautions_are_notes_too():
    with pytest.warns(TrecEvalWarning, match="same on every topic"):
        assert any("same on every topic" in note for note in differing([1, 1, 1]).compare("b").notes)
    few, enough = (scores_of(a=A, b=B).with_topics(cluster=lambda t, k=k: int(t) % k).compare("b") for k in (4, 6))
    assert [any("degrees of freedom" in note for note in each.notes) for each in (few, enough)] == [True, False]


@pytest.mark.parametrize(("offset", "shift", "noise"), [(0, 0.001, 0.2), (1e6, 0.001, 0.2), (0, 0.5, 1e-6), (0, 0, 0)])
def test_many_scores_agree_with_plain_subtraction(offset, shift, noise):
    rng = random.Random(0)
    old = [offset + rng.random() for _ in range(50_000)]
    new = [score + shift + rng.uniform(-noise, noise) for score in old]
    differences = [after - before for before, after in zip(old, new)]
    scores = Scores({"old": {"m": dict(enumerate(old))}, "new": {"m": dict(enumerate(new))}}, better="higher")
    [row] = json.loads(scores.compare("old").to_json())["rows"]
    mean, sd = statistics.fmean(differences), statistics.stdev(differences)
    assert (row["diff"], row["effect_size"]) == pytest.approx((mean, sd and mean / sd), rel=1e-9)
    assert row["wins"] == sum(each > 1e-12 * max(new) for each in differences)
