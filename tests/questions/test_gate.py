"""The gate, at the points where its verdict turns."""

import json

import pytest
from support import A, B, cases, dl19, near, needs_data, scores_of as undirected

from trec_eval import Evaluator, InputError, Scores, TrecEvalWarning


def scores_of(measure="score", better="higher", **systems):
    return undirected(measure, better, **systems)


@needs_data
@pytest.mark.parametrize(("runs", "status"), [("bm25 splade", 0), ("splade bm25", 1), ("bm25 bm25_rm3", 3)])
def test_dl19_gate(runs, status, command):
    assert command("gate", *dl19(*runs.split()), "-m", "ndcg@10", "--margin", "0.01").status == status


OLD = [0.3 + at % 7 / 10 for at in range(200)]
BETTER = [x + 0.05 + at % 3 / 100 for at, x in enumerate(OLD)]
WORSE = [x - 0.1 + at % 3 / 100 for at, x in enumerate(OLD)]
NOISY = [x + (-1) ** at * 0.2 for at, x in enumerate(OLD)]


def gate_on(margin=0.01, old=OLD, better=None, worst=None, **candidate):
    held = {"old": dict.fromkeys(candidate, old), "new": candidate}
    scores = Scores(
        {name: {m: dict(enumerate(x)) for m, x in each.items()} for name, each in held.items()}, better=better
    )
    return scores.gate("old", "new", margin, worst=worst)


@pytest.mark.parametrize(
    ("new", "verdict", "status"), [(BETTER, "pass", 0), (WORSE, "regression", 1), (NOISY, "inconclusive", 3)]
)
def test_the_worst_measure_decides(new, verdict, status):
    for result in (gate_on(map=BETTER, bpref=new), gate_on(bpref=new, map=BETTER)):
        assert (result.verdict, result.exit_code, bool(result)) == (verdict, status, status == 0)


def test_a_regression_outranks_an_inconclusive_measure():
    assert gate_on(map=NOISY, bpref=WORSE).verdict == "regression"


def test_the_verdict_turns_at_the_bound():
    bound = -gate_on(map=NOISY).checks[0].lower_bound
    assert [gate_on(bound + step, map=NOISY).exit_code for step in (1e-6, -1e-6)] == [0, 3]


def test_a_regression_must_survive_the_correction():
    # One-sided, B against A has p = 0.00896: times six measures, that is no longer below 0.05.
    others = [x + (-1) ** at * 0.1 for at, x in enumerate(A)]
    alone, among = gate_on(old=A, map=B), gate_on(old=A, map=B, **{f"P_{k}": others for k in range(1, 6)})
    assert (alone.verdict, among.verdict) == ("regression", "inconclusive")
    assert among.checks[0].p_worse == near(3 * 0.01792100596265)


def test_a_small_steady_loss_is_no_regression():
    new = [x - 0.001 - at % 2 / 10000 for at, x in enumerate(OLD)]
    assert gate_on(old=OLD[:20], map=new[:20]).verdict == "inconclusive"
    assert gate_on(0.02, map=new).verdict == "pass"
    assert gate_on(0.0005, map=new).verdict == "regression"


def test_each_measure_has_its_own_margin():
    assert gate_on({"AP": 0.2, "bpref": 0.01}, map=WORSE, bpref=BETTER).passed
    assert gate_on({"AP": 0.01, "bpref": 0.2}, map=WORSE, bpref=BETTER).verdict == "regression"


@pytest.mark.parametrize(
    ("margin", "message"),
    [
        ({"map": 0.1}, "no margin for 'bpref'"),
        ({"map": 1, "AP": 2, "bpref": 1}, "two margins"),
        ({"P@5": 1}, "P@5"),
        (-0.1, "margin"),
    ],
)
def test_bad_margins(margin, message):
    with pytest.raises(InputError, match=message):
        gate_on(margin, map=BETTER, bpref=BETTER)


def test_the_verdict_gives_each_loss_and_margin():
    lines = gate_on({"map": 0.01, "bpref": 0.02}, map=WORSE, bpref=BETTER).summary().splitlines()
    assert lines[0].startswith("REGRESSION")
    assert all(text in lines[1] for text in ("map", "loss of 0.090", "0.01"))
    assert all(text in lines[2] for text in ("bpref", "gain of 0.0", "0.02"))


def test_a_named_measure_needs_its_direction():
    with pytest.raises(InputError, match="--better latency="):
        gate_on(latency=BETTER)
    assert gate_on(better="higher", latency=BETTER).verdict == "pass"
    assert gate_on(better="lower", worst=1, latency=BETTER).verdict == "regression"


def test_an_unnamed_score_needs_its_direction():
    with pytest.raises(InputError, match="--better score="):
        gate_on(score=BETTER)


def test_the_catalog_knows_where_lower_is_better():
    assert [gate_on(unj_10=new).verdict for new in (WORSE, BETTER)] == ["pass", "regression"]
    assert gate_on(unj_10=NOISY, worst=2).checks[0].comparison.worst_topics(1)[0][1] == near(0.2)


def test_identical_scores_are_inconclusive_unless_let_through():
    scores = scores_of(old=OLD[:50], new=OLD[:50])
    refused, allowed = (scores.gate("old", "new", 0.01, pass_unchanged=each) for each in (False, True))
    assert (refused.exit_code, "--pass-unchanged" in refused.summary()) == (3, True)
    assert (allowed.verdict, allowed.exit_code, "ruled out" in str(allowed)) == ("unchanged", 0, False)


@pytest.mark.parametrize(
    "scores",
    [
        scores_of(old=OLD[:50], new=[*OLD[:49], 0]),
        scores_of(old=[0, 1] * 25, new=[1, 0] * 25),
        scores_of(old=[0.5] * 50, new=[[0.25] * 50, [0.75] * 50]),
        scores_of(old=A, new=A).with_human(scores_of(old=A[:5], new=B[:5])),
    ],
    ids=["one topic", "equal means", "equal over seeds", "equal by the model"],
)
def test_only_equal_scores_are_unchanged(scores):
    assert not scores.gate("old", "new", 0.01, pass_unchanged=True)


@pytest.mark.parametrize("test", ["permutation", "bootstrap"])
def test_no_test_escapes_the_guard(test):
    scores = scores_of(old=OLD, new=NOISY)
    assert scores.gate("old", "new", 0.01, test=test).checks[0].lower_bound <= gate_on(map=NOISY).checks[0].lower_bound


def test_the_bootstrap_says_when_it_has_no_bound():
    with pytest.warns(TrecEvalWarning):
        result = scores_of(old=[0.5] * 51, new=[0.5] * 50 + [0.49]).gate("old", "new", 0.5, test="bootstrap")
    assert "Use paired_t" in result.summary()


QRELS = {str(topic): {"a": 1} for topic in range(30)}
WHOLE, EASY_ONLY = {topic: ["a"] for topic in QRELS}, {str(topic): ["a"] for topic in range(20)}


@pytest.mark.parametrize("complete", [True, False])
def test_dropped_topics_score_zero(complete):
    assert Evaluator(QRELS, "RR", complete_set_average=complete).gate(WHOLE, EASY_ONLY, 0.01).exit_code == 1


def test_dropping_a_topic_cannot_raise_the_bound():
    # The candidate's one large win would add so much variance that it lowers the bound.
    qrels = {topic: {"a": 1} for topic in range(4)}
    old = {topic: [*map(str, range(9)), "a"] if topic else ["x"] for topic in qrels}
    dropped = {topic: [*map(str, range(topic)), "a"] if topic else [] for topic in qrels}
    steady = {topic: ["x", "a"] for topic in range(1, 4)}
    evaluator = Evaluator(qrels, "RR", complete_set_average=True)
    for run in (dropped, steady):
        top = {**run, 0: ["x", "a"]}
        zero = {**run, 0: ["x"]}
        bounds = [evaluator.gate(old, each, 0.01).checks[0].lower_bound for each in (run, top, zero)]
        assert bounds[0] == near(min(bounds[1:]))


def test_an_empty_cell_is_bounded_at_the_top_score_too():
    empty, zero, top = (
        scores_of(old=[0.1, 0.2, 1, 0], new=[first, 1, 0.2, 0.1]).gate("old", "new", 0.01, missing="zero").checks[0]
        for first in (None, 0, 1)
    )
    assert empty.lower_bound == top.lower_bound < zero.lower_bound


@pytest.mark.parametrize("complete", [True, False])
def test_a_baseline_with_unanswered_topics_is_refused(complete, tmp_path):
    evaluator = Evaluator(QRELS, "RR", complete_set_average=complete)
    evaluator.evaluate(EASY_ONLY).save(tmp_path / "old.json")
    stored = Scores.read({"old": tmp_path / "old.json", "new": evaluator.evaluate(WHOLE)})
    for attempt in (
        lambda: evaluator.gate(EASY_ONLY, WHOLE, 0.01),
        lambda: evaluator.gate(tmp_path / "old.json", WHOLE, 0.01),
        lambda: stored.gate("old", "new", 0.01),
    ):
        with pytest.raises(InputError, match=r"baseline.*10 of 30"):
            attempt()


@pytest.mark.parametrize("missing", ["error", "zero"])
def test_an_empty_cell_of_the_baseline_is_refused(missing):
    with pytest.raises(InputError, match="the baseline, 'old'"):
        scores_of(old=[None, *OLD[1:]], new=BETTER).gate("old", "new", 0.01, missing=missing)


@pytest.mark.parametrize("measure", ["utility", "unj@5"])
def test_a_dropped_topic_is_refused_where_zero_is_a_good_score(measure):
    with pytest.raises(InputError, match="would reward"):
        Evaluator(QRELS, measure, complete_set_average=True).gate(WHOLE, EASY_ONLY, 1)


def stored(write, **systems):
    def text(columns):
        return json.dumps({f"q{at}": dict(zip(columns, row)) for at, row in enumerate(zip(*columns.values()))})

    return Scores.read([write(f"{name}.json", text(columns)) for name, columns in systems.items()])


def test_every_stored_measure_is_checked(write):
    sound = dict.fromkeys(["map", "ndcg_cut_10", *(f"P_{k}" for k in range(1, 6))], BETTER)
    scores = stored(write, old=dict.fromkeys([*sound, "bpref"], OLD), new={**sound, "bpref": WORSE})
    assert scores.gate("old", "new", 0.01).verdict == "regression"


def test_a_measure_that_the_candidate_lost_is_an_error_and_a_new_one_a_note(write):
    scores = stored(write, one={"map": OLD}, two={"map": BETTER, "bpref": OLD})
    assert "bpref" in scores.gate("one", "two", 0.01).notes[0]
    with pytest.raises(InputError, match="'one' has no scores for 'bpref'"):
        scores.gate("two", "one", 0.01)


def with_falling_slice(loss):
    new = [x - loss + at % 3 / 100 - 0.01 if at < 20 else x + 0.1 + at % 3 / 100 for at, x in enumerate(OLD)]
    return scores_of("map", old=OLD, new=new)


def test_a_slice_fails_the_gate_only_beyond_the_margin():
    def kind(topic):
        return "rare" if int(topic) < 20 else "common"

    assert with_falling_slice(0.14).gate("old", "new", 0.05).passed
    assert with_falling_slice(0.04).with_topics(by=kind).gate("old", "new", 0.05).passed
    failed = with_falling_slice(0.14).with_topics(by=kind).gate("old", "new", 0.05)
    assert (failed.verdict, failed.checks[0].verdict, "rare" in failed.summary()) == ("regression", "pass", True)


def test_slices_are_corrected_together():
    # As above, p = 0.00896 in the first slice; the others are noise. Slices get half of alpha.
    def verdict(slices):
        noise = [x + (-1) ** at * 0.1 for at, x in enumerate(A)]
        scores = scores_of(old=A * slices, new=B + noise * (slices - 1))
        return scores.with_topics(by=lambda topic: int(topic) // 12).gate("old", "new", 1e-9).verdict

    assert (verdict(2), verdict(3)) == ("regression", "inconclusive")


def test_a_slice_follows_the_direction():
    scores = scores_of("ms", "lower", old=OLD, new=[*BETTER[:20], *WORSE[20:]])
    assert scores.gate("old", "new", 0.01, worst=1).passed
    result = scores.with_topics(by=lambda topic: "slow" if int(topic) < 20 else "fast").gate(
        "old", "new", 0.01, worst=1
    )
    assert {row["group"]: row["outcome"] for row in result.to_dict()} == {
        None: "pass",
        "fast": None,
        "slow": "regression",
    }


def test_the_margin_of_a_slice_follows_the_direction():
    scores = scores_of("ms", "lower", old=OLD, new=[*BETTER[:20], *WORSE[20:]])
    assert scores.with_topics(by=lambda topic: int(topic) < 20).gate("old", "new", 0.1, worst=1).passed


def as_slices(**groups):
    """Each group is (old, new)."""
    names = [name for name, (old, _) in groups.items() for _ in old]
    old, new = ([score for each in groups.values() for score in each[side]] for side in (0, 1))
    return scores_of(old=old, new=new).with_topics(by=dict(enumerate(names)))


def as_collections(**groups):
    return Scores.join({name: scores_of(old=old, new=new) for name, (old, new) in groups.items()})


@pytest.mark.parametrize("grouped", [as_slices, as_collections])
def test_a_group_fails_at_half_of_alpha(grouped):
    # Holm doubles the 0.00896 of the group that loses, so the verdict turns at alpha = 0.03584.
    scores = grouped(legal=(A, B), web=(OLD, [x + 0.5 for x in BETTER]))
    failed, spared = (scores.gate("old", "new", 0, alpha=alpha) for alpha in (0.036, 0.035))
    assert (failed.verdict, failed.checks[0].verdict, spared.verdict) == ("regression", "pass", "pass")
    assert "legal" in failed.summary().splitlines()[0]


@pytest.mark.parametrize("grouped", [as_slices, as_collections])
def test_beside_groups_the_overall_test_has_half_of_alpha(grouped):
    scores = grouped(one=(A[:6], B[:6]), other=(A[6:], B[6:]))
    pvalue = scores.gate("old", "new", 0).checks[0].p_worse
    verdicts = [scores.gate("old", "new", 0, alpha=times * pvalue).verdict for times in (1.9, 2.1)]
    assert verdicts == ["inconclusive", "regression"]


def test_without_groups_the_overall_test_has_all_of_alpha():
    verdicts = [scores_of(old=A, new=B).gate("old", "new", 0, alpha=alpha).verdict for alpha in (0.0089, 0.009)]
    assert verdicts == ["inconclusive", "regression"]


def test_groups_leave_the_bound_at_all_of_alpha():
    sliced = as_slices(one=(OLD[:100], NOISY[:100]), other=(OLD[100:], NOISY[100:])).gate("old", "new", 0.01)
    assert sliced.checks[0].lower_bound == near(gate_on(map=NOISY).checks[0].lower_bound)


@needs_data
def test_slices_against_scipy():
    for case in cases("slices_split_alpha", "verdicts.json"):
        scores = scores_of(old=case["baseline"], new=case["candidate"]).with_topics(by=dict(enumerate(case["slices"])))
        result = scores.gate("old", "new", case["margin"])
        assert (result.verdict, result.checks[0].p_worse) == (case["verdict"], near(case["p_worse"]))
        least = min(row["p_beyond_margin"] for row in result.to_dict()[1:])
        assert least == near(min(3 * min(case["p_slices_raw"]), 1))


def test_unchanged_needs_every_measure():
    held = {"old": {"map": OLD[:50], "bpref": OLD[:50]}, "new": {"map": OLD[:50], "bpref": WORSE[:50]}}
    scores = Scores({name: {m: dict(enumerate(x)) for m, x in each.items()} for name, each in held.items()})
    assert scores.gate("old", "new", 0.01, pass_unchanged=True).verdict == "regression"


def test_seeds_of_the_baseline_that_disagree_keep_the_gate_shut():
    seeds = [[x + shift for x in OLD] for shift in (-0.1, 0.1)]
    assert scores_of(old=OLD, new=BETTER).gate("old", "new", 0.01).passed
    assert scores_of(old=seeds, new=BETTER).gate("old", "new", 0.01).verdict == "inconclusive"


@pytest.mark.parametrize(("seeds", "alpha", "share"), [(3, 0.05, "63%"), (5, 0.05, "45%"), (2, 0.04, "80%")])
def test_a_pass_says_what_the_seeds_can_miss(seeds, alpha, share):
    new = [[x + seed / 10000 for x in BETTER] for seed in range(seeds)]
    result = scores_of(old=[OLD] * 4, new=new).gate("old", "new", 0.05, alpha=alpha)
    assert f"{seeds} seeds can miss a failure that hits {share} of" in result.summary()
    assert "can miss" not in gate_on(map=BETTER).summary()


def test_a_pass_says_if_shared_prefixes_would_undo_it():
    def summary(margin, separator):
        ids = [f"q{query}{separator}{item}" for query in range(12) for item in range(20)]
        old, new = ([x for x in scores for _ in range(20)] for scores in (B, A))
        result = Scores({"old": {"map": dict(zip(ids, old))}, "new": {"map": dict(zip(ids, new))}}).gate(
            "old", "new", margin
        )
        assert result.passed
        return result.summary()

    assert "--cluster-by-prefix _" in summary(0.001, "_")
    assert "prefix" not in summary(0.3, "_") + summary(0.001, "x")


def test_a_baseline_whose_order_is_in_doubt_is_refused():
    panel = scores_of(old=OLD, new=BETTER).panel

    def doubting(system):
        return Scores(panel.replace(parts=[panel.parts[0].replace(misordered={system: 3})]))

    assert doubting("new").gate("old", "new", 0.01).passed
    with pytest.raises(InputError, match=r"baseline, 'old'.*3 topics.*--order"):
        doubting("old").gate("old", "new", 0.01)


def test_seeds_that_disagree_keep_the_gate_shut():
    lucky = [x + 0.25 for x in NOISY]
    assert scores_of(old=OLD, new=[(x + y) / 2 for x, y in zip(lucky, WORSE)]).gate("old", "new", 0.01).passed
    assert scores_of(old=OLD, new=[lucky, WORSE]).gate("old", "new", 0.01).verdict == "inconclusive"


def test_human_scores_overrule_a_flattering_model():
    model = scores_of(old=OLD, new=BETTER)
    assert model.with_human(scores_of(old=OLD[:40], new=WORSE[:40])).gate("old", "new", 0.01).verdict == "regression"
