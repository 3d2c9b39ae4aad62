"""The cautions of a verdict: ids that share prefixes, and findings that rest on a few differences."""

import json
import random

import pytest
from support import A, B, cases, near, needs_data, scores_of

from trec_eval import Repeats, Scores, ScoreTable, compare_scores
from trec_eval.engine import comparison as doubts

PREFIXES, LOPSIDED = "--cluster-by-prefix", "lopsided"
# Twelve queries whose gain is not significant (t = 1.4), though it seems so once each has five items.
GAINS = [0.3, -0.2, 0.25, 0.1, -0.15, 0.2, -0.1, 0.15, 0.05, -0.05, 0.3, 0.0]


def items(gains, pattern="q{query}_{item}", copies=5):
    ids = {pattern.format(query=at, item=item): gain for at, gain in enumerate(gains) for item in range(copies)}
    return {"old": dict.fromkeys(ids, 0.5), "new": {topic: 0.5 + gain for topic, gain in ids.items()}}


def scored(systems):
    return Scores({name: {"score": each} for name, each in systems.items()})


def verdict(result):
    return " ".join(json.loads(result.to_json())["verdict"])


def said(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(
    ("pattern", "typed"),
    [("q{query}_{item}", "_"), ("set_a-{query}-{item}", "-"), ("set-a_{query}#{item}", "'#'"), ("{query}.{item}", ".")],
)
def test_a_finding_that_prefixes_undo_is_named(pattern, typed):
    systems = items(GAINS, pattern)
    table = scored(systems).compare("old")
    assert table["new", "old", "score"].significant()
    assert "would undo 1 finding: new against old (score)." in verdict(table)
    pairs = scored(systems).compare()
    for result in (table, pairs, pairs.leaderboard(), compare_scores(systems["new"], systems["old"])):
        assert f"{PREFIXES} {typed} " in said(result)


def test_prefixes_that_undo_nothing_go_unmentioned():
    assert PREFIXES not in said(scored(items([gain + 0.2 for gain in GAINS])).compare("old"))
    assert PREFIXES not in said(scored(items([gain - 0.07 for gain in GAINS])).compare("old"))
    for pattern in ("q{query}x{item}", "2024-{query}{item}", "{query}{item}-a"):
        assert PREFIXES not in said(scored(items(GAINS, pattern)).compare("old"))
    assert PREFIXES not in said(scored(items(GAINS)).with_topics(cluster=str).compare("old"))


def test_scores_that_cannot_take_clusters_are_not_told_to():
    systems = items(GAINS)
    seeds = Repeats([{"score": systems["new"]}] * 2)
    assert PREFIXES not in said(Scores({"old": {"score": systems["old"]}, "new": seeds}).compare("old"))


def test_the_clustered_test_is_corrected_too():
    # On its own, the gain over these twelve queries has p = 0.014.
    systems = items([a - b for a, b in zip(A, B)])
    assert PREFIXES not in said(scored(systems).compare("old"))
    assert "undo 5 findings" in said(scored({**systems, **dict.fromkeys("wxyz", systems["new"])}).compare("old"))


def test_few_prefixes_count_only_if_their_topics_are_alike():
    assert PREFIXES in said(scored(items([0.3, -0.1, 0.2], copies=20)).compare("old"))
    years = {f"{2023 + at % 2}-{at}": gain + 0.1 for at, gain in enumerate(GAINS * 3)}
    result = compare_scores(years, dict.fromkeys(years, 0))
    assert result.significant()
    assert PREFIXES not in said(result)


def test_a_finding_within_a_collection_is_examined():
    clear = scored(items([gain + 1 for gain in GAINS], "{query}x{item}"))
    table = Scores.join({"chat": scored(items(GAINS)), "web": clear}).compare("old")
    assert "undo 1 finding: new against old in chat (score)." in verdict(table)


@pytest.fixture
def file(write):
    systems = items(GAINS, "set_{query}_{item}")
    lines = [f"{topic},{old},{systems['new'][topic]}\n" for topic, old in systems["old"].items()]
    return write("scores.csv", "topic,old,new\n" + "".join(lines))


def test_the_option_clusters_up_to_the_last_separator(command, file):
    done = command("compare", "--scores", file, "--cluster-by-prefix", "_", "--format", "json")
    [row] = json.loads(done.out)["rows"]
    assert (row["df"], row["p_raw"]) == near((11, compare_scores(GAINS, [0] * 12).pvalue))
    assert PREFIXES not in done.out


@pytest.mark.parametrize(
    ("options", "message"), [(["/"], "no topic has '/'"), ([""], "no topic has ''"), (["_", "--cluster", "c"], "both")]
)
def test_the_option_has_an_effect_or_is_refused(command, file, options, message):
    done = command("compare", "--scores", file, "--cluster-by-prefix", *options)
    assert done.status == 2
    assert message in done.err


def sparse(changed, gain=0.1, better=None, topics=50):
    old = [0.3 + at % 5 / 10 for at in range(topics)]
    new = [score + gain * (at < changed) * (1 + at % 2) for at, score in enumerate(old)]
    return scores_of("score", better, old=old, new=new).compare("old")


@pytest.mark.parametrize("better", ["higher", "lower"])
@pytest.mark.parametrize("gain", [0.1, -0.1])
def test_a_few_lopsided_differences_are_named(gain, better):
    few = sparse(5, gain, better)
    assert few["new", "old", "score"].significant()
    assert "lopsided differences carry 1 finding: new against old (score)." in verdict(few)
    assert LOPSIDED not in verdict(sparse(240, gain, better, topics=500))


def test_the_caution_needs_a_finding_and_most_topics_tied():
    assert LOPSIDED not in verdict(sparse(2))
    assert LOPSIDED in verdict(sparse(24, 0.001))
    assert LOPSIDED not in verdict(sparse(25, 0.001))


@needs_data
def test_the_guarded_pvalue_against_the_reference():
    for case in cases("two_sided_when_most_tie", "verdicts.json"):
        result = compare_scores(case["a"], case["b"])
        found = result.ties, result.pvalue, result._comparison.guarded_pvalue()
        assert found == near((case["ties"], case["p_t"], case["p_guarded"]), 1e-8)
        assert (LOPSIDED in said(result)) == (case["p_t"] <= 0.05 < case["p_guarded"])


def test_many_findings_cost_a_bounded_number_of_checks(monkeypatch):
    rng, splits, checks = random.Random(0), [], []
    prefix = doubts._prefix
    monkeypatch.setattr(doubts, "_prefix", lambda *given: splits.append(given) or prefix(*given))
    monkeypatch.setattr(doubts, "rests_on_few", lambda finding: checks.append(finding) or True)
    ids = [f"q{at // 2}_{at}" for at in range(20)]
    scores = Scores({f"s{at}": {m: {each: at + rng.random() for each in ids} for m in "xy"} for at in range(40)})
    assert "at least 1,000 findings" in verdict(scores.compare())
    assert (len(splits), len(checks)) == (20, 1000)


@pytest.mark.parametrize("baseline", ["old", "new", None])
@pytest.mark.parametrize(
    ("better", "gaps", "is_doubted"),
    [
        ("higher", {"new": 3, "old": 1}, True),
        ("higher", {"new": 1, "old": 3}, False),
        ("higher", {"new": 2, "old": 2}, False),
        ("lower", {"new": 1, "old": 3}, True),
    ],
)
def test_a_winner_with_more_empty_cells_is_doubted(baseline, better, gaps, is_doubted):
    old = dict.fromkeys(range(gaps["old"], 30), 0.5)
    new = {topic: 0.6 + topic / 1000 for topic in range(30 - gaps["new"])}
    table = Scores({"old": {"m": old}, "new": {"m": new}}, better=better).compare(baseline, missing="skip")
    assert ("more empty cells" in verdict(table)) == is_doubted


def ahead(prefix, old_lacks=(), new_lacks=()):
    old = {f"{prefix}{at}": 0.5 for at in range(20) if at not in old_lacks}
    return {"old": old, "new": {f"{prefix}{at}": 0.6 + at / 1000 for at in range(20) if at not in new_lacks}}


@pytest.mark.parametrize("grouping", ["collections", "slices"])
def test_empty_cells_cast_doubt_only_on_their_own_group(grouping):
    groups = {"a": ahead("a", new_lacks=range(5)), "b": ahead("b", old_lacks=range(5))}
    if grouping == "collections":
        scores = Scores.join({name: scored(systems) for name, systems in groups.items()})
    else:
        joined = {system: {**groups["a"][system], **groups["b"][system]} for system in ("old", "new")}
        scores = scored(joined).with_topics(by=lambda topic: topic[0])
    assert "than the loser in 1 finding: new against old in a " in verdict(scores.compare("old", missing="skip"))


def test_the_empty_cells_of_all_seeds_count():
    seeds = Repeats([ahead("q", new_lacks=[at, at + 1])["new"] for at in (3, 5, 7)])
    table = Scores(ScoreTable({"old": ahead("q", old_lacks=range(3))["old"], "new": seeds})).compare(
        "old", missing="skip"
    )
    assert ("3 for old, 6 for new" in said(table), "more empty cells" in verdict(table)) == (True, True)
