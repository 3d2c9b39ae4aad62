"""The gate's shares, percentiles, planned looks and gaps, and the report that a pull request gets."""

import json
import os
import re
import shutil
import subprocess
import sys
from fractions import Fraction
from math import comb, inf
from random import Random

import pytest
from support import ROOT, cases, near, needs_data, scores_of

from trec_eval import Evaluator, InputError, Scores, write_demo
from trec_eval.numerics.percentiles import bounding_ranks

OLD = [0.3 + at % 7 / 10 for at in range(200)]
BETTER = [x + 0.05 + at % 3 / 100 for at, x in enumerate(OLD)]
WAITS = [500.0 + at * 37 % 200 for at in range(200)]  # 500 to 699, each once.


def gate(old, new, margin, better="higher", **options):
    return scores_of("x", better, old=old, new=new).gate("old", "new", margin, **options)


def jittered(scores, factor, by=0.001):
    return [x * factor + (-1) ** at * by for at, x in enumerate(scores)]


# Margins as a share of the baseline.


@needs_data
def test_shares_against_numpy():
    for case in cases("relative_margin", "verdicts.json"):
        share = f"{100 * case['relative']:g}%"
        [check] = gate(case["baseline"], case["candidate"], share, case["better"], worst=case["worst"]).checks
        assert [check.margin, check.lower_bound] == near([case["margin"], case["lower"]], 1e-8)


@pytest.mark.parametrize(
    ("better", "factor", "verdict"),
    [("higher", 0.9, "pass"), ("higher", 0.79, "regression"), ("lower", 1.1, "pass"), ("lower", 1.21, "regression")],
)
def test_a_share_turns_at_that_share_of_the_baseline(better, factor, verdict):
    result = gate(OLD, jittered(OLD, factor), "20%", better, worst=0 if better == "higher" else 1.5)
    assert (result.verdict, result.margin) == (verdict, near(0.2 * sum(OLD) / 200))


def test_a_share_is_taken_off_every_seed_and_the_human_sample():
    def seeds(factor):
        return [[x * factor + shift for x in OLD] for shift in (-0.01, 0, 0.01)]

    def assisted(factor):
        model = scores_of("map", old=[x * factor for x in OLD], new=BETTER)
        return model.with_human(scores_of("map", old=[x * factor for x in OLD[:40]], new=jittered(OLD[:40], 1, 0.1)))

    scaled = [[0.9 * x for x in seed] for seed in seeds(1)]
    for by_share, by_hand in (
        (gate(seeds(1), BETTER, "10%"), gate(scaled, BETTER, 0)),
        (assisted(1).gate("old", "new", "10%"), assisted(0.9).gate("old", "new", 0)),
    ):
        assert by_share.checks[0].lower_bound + by_share.margin == near(by_hand.checks[0].lower_bound)


def test_a_slice_has_a_share_of_its_own_baseline():
    old = [x / 10 for x in OLD[:20]] + OLD[20:]

    def verdict(factor):
        scores = scores_of("map", old=old, new=jittered(old[:20], factor) + BETTER[20:])
        return scores.with_topics(by=lambda topic: int(topic) < 20).gate("old", "new", "10%").verdict

    assert (verdict(0.92), verdict(0.8)) == ("pass", "regression")


@pytest.mark.parametrize(("old", "name"), [([x - 1 for x in OLD], "x"), ([0] * 150 + OLD[:50], "p50(x)")])
def test_a_share_needs_a_positive_baseline(old, name):
    with pytest.raises(InputError, match="needs a positive baseline"):
        gate(old, BETTER, {name: "5%"}, worst=-1)


@pytest.mark.parametrize("margin", ["5", "%", "-5%", "nan%", "five%", {"p0(x)": 1}, {"p100(x)": 1}, {"p95(y)": 1}])
def test_bad_shares_and_percentiles(margin):
    with pytest.raises(InputError, match=r"such as \"5%\"|between 0 and 100|'y' was not evaluated"):
        gate(OLD, BETTER, margin)


# Percentiles.


@needs_data
def test_percentiles_against_scipy():
    for case in cases("percentile", "verdicts.json"):
        margin = {f"p{case['percentile']}(x)": f"{100 * case['relative']:g}%"}
        [check] = gate(case["baseline"], case["candidate"], margin, "lower").checks
        assert (check.baseline_score, check.candidate_score) == (case["baseline_value"], case["candidate_value"])
        assert check.lower_bound == (-inf if case["lower"] is None else near(case["lower"]))
        assert list(bounding_ranks(len(case["baseline"]), Fraction(case["percentile"], 100), 0.05)) == case["ranks"]


def test_ranks_against_exact_arithmetic():
    random = Random(0)
    for _ in range(40):
        n, p, alpha = random.randint(2, 90), Fraction(random.randint(1, 99), 100), random.choice([0.05, 0.001])
        chances = [comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]
        low = max(rank for rank in range(n + 1) if sum(chances[:rank]) <= alpha)
        high = min(rank for rank in range(n + 2) if sum(chances[rank:]) <= alpha)
        assert bounding_ranks(n, p, alpha) == (low, high)


def test_a_percentile_is_at_its_exact_rank():
    # In floating point, 0.07 times 100 is above 7.
    assert gate(list(range(1, 101)), list(range(2, 102)), {"p7(x)": 1}).checks[0].baseline_score == 7


def test_the_bound_of_a_median_by_hand():
    # Of 11 scores, ranks 3 and 9 bound the median. The same topics are above it in both, so rho is 1.
    old = list(range(11))
    assert gate(old, [3 * x for x in old], {"p50(x)": 1}, "lower").checks[0].lower_bound == near(-(10 + (9 - 3)))
    assert gate(old, [3 * x for x in old[::-1]], {"p50(x)": 1}).checks[0].lower_bound == near(10 - 90**0.5)


def test_a_slow_tail_fails_though_the_median_and_the_mean_pass():
    slow = [x + 600 if at % 8 == 0 else x for at, x in enumerate(WAITS)]
    result = gate(WAITS, slow, {"x": "30%", "p50(x)": "10%", "p95(x)": "10%"}, "lower", worst=1500)
    assert [(each.name, each.verdict) for each in result.checks] == [
        ("x", "pass"),
        ("p50(x)", "pass"),
        ("p95(x)", "regression"),
    ]
    assert gate(slow, WAITS, {"p95(x)": 0}, "lower").passed
    assert gate([-x for x in WAITS], [-x for x in slow], {"p5(x)": 50}).verdict == "regression"


def test_a_percentile_fails_at_alpha_over_the_checks():
    old = list(range(100))
    new = [x + 14.5 for x in old[::-1]]  # The other bound is 12.0 away at alpha = 0.05, and 16.3 at 0.01.
    others = {f"p{percent}(x)": 1000 for percent in (30, 40, 60, 70)}
    assert gate(old, new, {"p50(x)": 1}, "lower").verdict == "regression"
    assert gate(old, new, {"p50(x)": 1, **others}, "lower").verdict == "inconclusive"


def test_percentiles_take_their_part_of_alpha_from_the_means():
    new = [x - 0.02 + (-1) ** at * 0.15 for at, x in enumerate(OLD)]
    alone, beside = gate(OLD, new, 0), gate(OLD, new, {"x": 0, "p50(x)": 1})
    assert (alone.verdict, beside.verdict) == ("regression", "inconclusive")
    assert beside.checks[0].p_worse == near(2 * alone.checks[0].p_worse)


def test_p95_needs_59_topics():
    few, enough = (gate(WAITS[:n], jittered(WAITS[:n], 1), {"p95(x)": 500}, "lower") for n in (58, 59))
    assert (few.verdict, few.checks[0].topics_needed, enough.verdict) == ("inconclusive", 59, "pass")
    assert "needs 59 topics" in few.summary()
    assert all(few.render(form) for form in few.FORMATS)


def test_a_percentile_refuses_designs_but_ignores_slices():
    scores = scores_of("x", "lower", old=WAITS, new=[x + 100 if at < 20 else x for at, x in enumerate(WAITS)])
    assert scores.with_topics(by=lambda topic: int(topic) < 20).gate("old", "new", {"p50(x)": 50}).passed
    with pytest.raises(InputError, match=r"p50\(x\).*clusters"):
        scores.with_topics(cluster=lambda topic: int(topic) // 2).gate("old", "new", {"p50(x)": 50})


def test_an_unbounded_mean_is_offered_a_percentile():
    with pytest.raises(InputError, match=r"(?s)--worst x=SCORE.*--margin 'p95\(x\)=LOSS'"):
        gate(WAITS, WAITS, 50, "lower")


# Planned looks.


@needs_data
def test_looks_against_scipy():
    for case in cases("planned", "verdicts.json"):
        result = gate(case["baseline"], case["candidate"], 0.01, planned=case["planned"])
        found = [json.loads(result.to_json())["alpha_now"], result.checks[0].lower_bound]
        assert found == near([case["alpha_now"], case["lower"]], 1e-8)


def test_a_look_is_a_gate_at_its_own_alpha_on_the_candidates_rows():
    new = jittered(OLD[:50], 1, 0.2)
    look = gate([*OLD[:199], None], new, 0.01, planned=200)
    once = gate(OLD[:50], new, 0.01, alpha=4.4287719e-05)  # The normal tail beyond twice 1.959964.
    assert look.checks[0].lower_bound == near(once.checks[0].lower_bound, 1e-6)


def test_an_early_look_is_slow_to_fail_too():
    new = [x - 0.06 + (-1) ** at * 0.15 for at, x in enumerate(OLD[:50])]
    assert [gate(OLD, new, 0.01, planned=n).verdict for n in (50, 200)] == ["regression", "inconclusive"]


def test_a_look_says_whether_to_go_on():
    noisy = jittered(OLD, 1, 0.2)
    early, last = (gate(OLD, noisy[:n], 0.01, planned=200).summary() for n in (100, 200))
    assert ("Go on" in early, "last look" in early, "Go on" in last, "last look" in last) == (True, False, False, True)
    assert "random order" in early
    assert "Stop scoring" in gate(OLD, BETTER[:150], 0.05, planned=200).summary()
    assert gate(OLD, BETTER[:2], 0.05, planned=10**9).verdict == "inconclusive"


def test_without_a_plan_the_advice_is_one_more_run_at_half_of_alpha():
    summary = gate(OLD, jittered(OLD, 1, 0.2), 0.01, alpha=0.02).summary()
    assert ("once more" in summary, "--alpha 0.01" in summary, "settle" in summary) == (True, True, False)


def test_the_advised_number_of_topics_is_for_the_advised_alpha():
    first, second = (gate(OLD, jittered(OLD, 1, 0.2), 0.01, alpha=alpha) for alpha in (0.02, 0.01))
    assert first.checks[0].topics_needed < second.checks[0].topics_needed
    assert f"to {second.checks[0].topics_needed:,} or more" in first.summary()


def test_unchanged_counts_only_at_the_last_look():
    verdicts = [gate(OLD, OLD[:n], 0.001, planned=60, pass_unchanged=True).verdict for n in (59, 60)]
    assert verdicts == ["inconclusive", "unchanged"]


def test_a_percentile_says_at_which_look_it_can_be_bounded():
    def at_look(n):
        return gate(WAITS, WAITS[:n], {"p95(x)": 500}, "lower", planned=200).checks[0]

    assert "never pass" in gate(WAITS, WAITS[:60], {"p99(x)": 500}, "lower", planned=200).summary()
    needed = at_look(60).topics_needed
    assert (at_look(needed - 1).verdict, at_look(needed).verdict) == ("inconclusive", "pass")


def test_a_plan_cannot_grow_and_takes_no_design_but_slices():
    with pytest.raises(InputError, match="200 topics, more than the 199"):
        gate(OLD, BETTER, 0.01, planned=199)
    scores = scores_of("map", old=OLD, new=BETTER)
    assert scores.with_topics(by=lambda topic: int(topic) % 2).gate("old", "new", 0.01, planned=200).passed
    with pytest.raises(InputError, match=r"planned.*weights"):
        scores.with_topics(weight=lambda topic: 1 + int(topic)).gate("old", "new", 0.01, planned=200)


def test_an_empty_cell_is_a_topic_that_was_seen():
    with pytest.raises(InputError, match="has no x for 1 of 50"):
        gate(OLD, [None, *BETTER[1:50]], 0.01, planned=200)


# Gaps.


def test_skip_leaves_out_the_baselines_gaps_for_each_measure():
    held = {"old": {"map": [None, None, *OLD[2:190]], "P_5": OLD}, "new": {"map": [None, *BETTER[1:]], "P_5": BETTER}}
    scores = Scores({name: {m: dict(enumerate(x)) for m, x in each.items()} for name, each in held.items()})
    result = scores.gate("old", "new", 0.01, missing="skip")
    assert [row["topics"] for row in result.to_dict()] == [188, 200]
    assert result.checks[0].lower_bound == near(gate(OLD[2:190], BETTER[2:190], 0.01).checks[0].lower_bound)
    assert "12 on map (188 remain)" in result.summary()


@pytest.mark.parametrize("name", ["x", "p95(x)"])
@pytest.mark.parametrize(("better", "worst"), [("higher", -5), ("lower", 3000)])
def test_the_candidates_gaps_take_the_worst_score(name, better, worst):
    skipped, filled = (
        gate(WAITS, [stand_in] * 15 + WAITS[15:], {name: 20}, better, worst=worst, missing="skip")
        for stand_in in (None, worst)
    )
    assert skipped.checks[0].candidate_score == filled.checks[0].candidate_score
    assert skipped.checks[0].lower_bound <= filled.checks[0].lower_bound
    assert "worst score: 15 on x" in skipped.summary()


@pytest.mark.parametrize("better", ["higher", "lower"])
def test_emptying_a_cell_never_opens_the_gate(better):
    random = Random(1)
    for _ in range(40):
        old, new = ([random.random() for _ in range(12)] for _ in "ab")
        best = (max if better == "higher" else min)(old + new[1:])
        options = {"worst": float(better == "lower"), "missing": "skip"}
        empty, whole = (gate(old, [first, *new[1:]], "5%", better, **options).checks[0] for first in (None, best))
        assert empty.lower_bound <= whole.lower_bound + 1e-12


def test_a_gap_in_a_percentile_asks_for_the_worst_score():
    with pytest.raises(InputError, match="--worst x=SCORE"):
        gate(WAITS, [None, *WAITS[1:]], {"p95(x)": 20}, "lower", missing="skip")


def test_skip_refuses_systems_that_share_no_topic():
    with pytest.raises(InputError, match=r"no topic.*from both systems"):
        gate([*OLD[:9], *[None] * 9], [*[None] * 9, *OLD[:9]], 0.1, missing="skip")


def test_skip_refuses_ids_in_two_spellings():
    scores = Scores({"old": {"map": {"a": 0.1, "b": 0.2, "c": 0.3}}, "new": {"map": {"a": 0.1, "b": 0.2, "C": 0.3}}})
    with pytest.raises(InputError, match="letter case"):
        scores.gate("old", "new", 0.1, missing="skip")


def test_skip_leaves_a_runs_unanswered_topics_as_they_are():
    evaluator = Evaluator({str(topic): {"a": 1} for topic in range(30)}, "RR", complete_set_average=True)
    whole, cut = ({str(topic): ["a"] for topic in range(n)} for n in (30, 20))
    assert evaluator.gate(whole, cut, 0.01, missing="skip").verdict == "regression"
    with pytest.raises(InputError, match=r"baseline.*10 of 30"):
        evaluator.gate(cut, whole, 0.01, missing="skip")


# The report.


def five_measures(write, change):
    """Reads logs with three slices, a gap in each and a column that is not checked."""
    random = Random(2)
    old = [{"id": at, "kind": "abc"[at % 3], **{m: random.uniform(0.4, 0.8) for m in "vwxyzu"}} for at in range(300)]
    new = [{**row, **{m: row[m] + change(row, m) + random.gauss(0, 0.02) for m in "vwxyz"}} for row in old]
    old[0]["v"] = new[1]["w"] = None
    paths = [write(f"{name}.jsonl", "\n".join(map(json.dumps, rows))) for name, rows in (("old", old), ("new", new))]
    scores = Scores.read(paths, list("vwxyz"), columns={"slice": "kind"}, better="higher")
    return scores.gate("old", "new", 0.02, missing="skip")


@pytest.mark.parametrize(
    ("change", "verdict", "first_row"),
    [
        (lambda row, m: 0.02, "pass", "w"),
        (lambda row, m: (-1) ** row["id"] * 0.3 if m == "y" else 0.02, "inconclusive", "y"),
        (lambda row, m: -0.2 if m == "z" else -0.1, "regression", "z"),
        (lambda row, m: -0.1 if (m, row["kind"]) == ("x", "b") else 0.1, "regression", "x in b"),
    ],
)
def test_a_comment_on_five_measures_and_three_slices_has_at_most_20_lines(change, verdict, first_row, write):
    result = five_measures(write, change)
    lines = result.to_markdown().splitlines()
    assert len(lines) <= 20
    assert lines[0].startswith(verdict.upper())
    assert next(line for line in lines if line.startswith("| ") and re.search(r"\d", line)).startswith(
        f"| {first_row} |"
    )
    folded = re.sub(r"(?s)<details>.*?</details>", "title", result.to_markdown(full=True))
    assert len(list(filter(None, folded.splitlines()))) <= 20


def test_a_change_is_candidate_minus_baseline_where_lower_is_better():
    text = str(gate(WAITS, [x + 100 for x in jittered(WAITS, 1)], 50, "lower", worst=1000))
    assert "a rise of 100.0" in text
    assert re.search(r"regression +200 +599\.5 +699\.5 +\+100\.0 +\+10\d\.\d +\+50\.0", text)


def test_a_regression_from_gaps_says_to_fill_them():
    assert "Fill in its missing scores" in gate(OLD, [None] * 60 + BETTER[60:], 0.01, missing="skip").summary()
    assert "Fill in" not in gate(OLD, jittered(OLD, 0.5), 0.01, missing="skip").summary()


def test_gaps_are_to_be_filled_only_if_they_could_explain_the_verdict():
    few_gaps = gate(OLD, [None] * 2 + OLD[2:], 0.01, missing="skip")
    assert (few_gaps.verdict, "Fill in" in few_gaps.summary()) == ("inconclusive", True)
    old, with_gaps, worse = (dict(enumerate(each)) for each in (OLD, OLD[:-60], [0.0] * len(OLD)))
    scores = Scores({"old": {"map": old, "P_5": old}, "new": {"map": with_gaps, "P_5": worse}})
    both = scores.gate("old", "new", 0.01, missing="skip")
    assert ([check.verdict for check in both.checks], "Fill in" in both.summary()) == (["regression"] * 2, False)


def test_an_unchanged_gate_says_that_it_passed():
    assert "the gate passed, because" in str(gate(OLD, OLD, 0.001, pass_unchanged=True)).splitlines()[0]


@pytest.mark.parametrize(
    ("change", "status"),
    [("new_prompt", 0), ("more_questions", 0), ("slow_tail", 1), ("small_model", 1), ("judge_failures", 1)],
)
def test_the_github_job_of_the_manual(change, status, write, tmp_path):
    if not shutil.which("bash"):
        pytest.skip("bash is not installed")
    page = (ROOT / "docs/rag.md").read_text(encoding="utf-8")
    write_demo(str(tmp_path / "demo"))
    shutil.copy(tmp_path / "demo/logs/main.jsonl", tmp_path / "baseline.jsonl")
    write("gate.args", re.search(r'(?s)title="gate.args"\n(.*?)```', page)[1])
    scripts = {"evaluate.sh": f"cat demo/logs/{change}.jsonl", "python3": f'exec "{sys.executable}" "$@"'}
    for name, line in {**scripts, "gh": 'cp "$5" comment'}.items():
        os.chmod(write(name, f"#!/bin/sh\n{line}\n"), 0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT), "NUMBER": "7"}
    steps = re.findall(r"(?m)^ +run: (.*)", page)
    done = [subprocess.run(["bash", "-ec", step], cwd=tmp_path, env=environment, check=False) for step in steps]
    assert [each.returncode for each in done] == [0, status, 0]
    assert (tmp_path / "comment").read_text(encoding="utf-8").startswith("REGRESSION" if status else "PASS")


def test_a_gate_of_percentiles_alone_says_that_no_slice_was_checked():
    scores = scores_of("x", "lower", old=WAITS, new=WAITS)
    sliced = scores.with_topics(by={topic: "ab"[at % 2] for at, topic in enumerate(scores.table()["old"])})
    caution = "No slice was checked by itself"
    assert caution in sliced.gate("old", "new", {"p95(x)": "20%"}).summary()
    assert caution not in scores.gate("old", "new", {"p95(x)": "20%"}).summary()
    assert caution not in sliced.gate("old", "new", {"p95(x)": "20%", "x": "20%"}, worst=1000).summary()
