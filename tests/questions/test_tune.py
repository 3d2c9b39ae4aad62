"""The best of many settings: its held-out score, its contenders, and its test against a baseline."""

import csv
import gzip
import json
import random
from fractions import Fraction

import pytest
from support import DATA, near, needs_data, random_table, reference

from trec_eval import InputError, Repeats, Scores
from trec_eval.cli import main

GRID = DATA / "experiments" / "grid.csv.gz"
# a wins on the first two topics and b on the last two, so each half picks the setting that loses on the other.
SWAPPING = {"a": [0.9, 0.7, 0.2, 0.2], "b": [0.3, 0.3, 0.6, 0.4]}
HALVES = {0: "x", 1: "x", 2: "y", 3: "y"}
NOISE = [0.05, -0.05, 0.03, -0.03, 0.04, -0.04]


def scores_of(columns, better="higher"):
    return Scores({name: {"gain": dict(enumerate(column))} for name, column in columns.items()}, better=better)


def random_scores(seed, systems=6, topics=20, gap=0.005):
    return Scores({name: {"map": column} for name, column in random_table(seed, systems, topics, gap).items()})


def around(*gaps):
    """Gives a flat system, and others that differ from it by these gaps plus noise whose standard error is 1/54.8."""
    noisy = {f"s{at}": [0.5 + gap + each for each in NOISE[at:] + NOISE[:at]] for at, gap in enumerate(gaps)}
    return {"flat": [0.5] * 6, **noisy}


def grid_scores(without=()):
    rng = random.Random(0)
    rows = [
        {"k": k, "b": b, "topic": topic, "map": k / 10 + rng.uniform(0, 0.05)}
        for k in (1, 2, 3)
        for b in "xy"
        for topic in range(12)
        if (k, b) not in without
    ]
    return Scores.read(rows, columns={"system": ["k", "b"]})


def rows_on(name, collection):
    with gzip.open(DATA / "experiments" / name, "rt") as file:
        return [row for row in csv.DictReader(file) if row["collection"] == collection]


@needs_data
@pytest.mark.parametrize("index", range(3))
def test_real_sweeps_agree_with_scipy_and_statsmodels(index):
    case = reference("tune", "verdicts.json")["cases"][index]
    table = {}
    for row in rows_on("grid.csv.gz", case["collection"]):
        table.setdefault(f"{row['lexical']}/{row['k']}/{row['mix']}", {})[row["topic"]] = float(row["ndcg@10"])
    others = rows_on("collections/three_systems.csv.gz", case["collection"])
    table["base"] = {row["topic"]: float(row["score"]) for row in others if row["system"] == case["baseline"]}
    folds = {topic: at % 5 for at, topic in enumerate(sorted(table["base"]))}
    result = Scores({name: {"ndcg@10": column} for name, column in table.items()}).tune(baseline="base", folds=folds)
    assert (result.best, result.score, result.held_out) == (case["best"], near(case["score"]), near(case["held_out"]))
    assert list(result.picks.items()) == list(enumerate(case["picks"]))
    assert sorted(result.contenders) == case["contenders"]
    assert result.against_baseline.pvalue == near(case["p_raw"], 1e-8)
    assert result.against_baseline.adjusted_pvalue == near(case["p_adj"], 1e-8)


@needs_data
def test_one_command_answers_for_a_real_grid_in_one_screen(capsys):
    assert main(["tune", "--scores", str(GRID), "--column", "system=lexical,k,mix"]) == 0
    lines = capsys.readouterr().out.splitlines()
    opening = " ".join(lines[:6])
    assert "is the best of 36 settings" in opening and "held-out collections" in opening
    assert "The factor 'mix' matters most" in opening
    assert len(lines) <= 30


def test_each_fold_is_scored_by_the_pick_of_the_others():
    result = scores_of(SWAPPING).tune(folds=HALVES)
    assert (result.best, result.picks) == ("a", {"x": "b", "y": "a"})
    assert (result.score, result.held_out, result.optimism) == near((0.5, 0.25, 0.25))


def test_where_lower_is_better_the_held_out_score_is_higher():
    result = scores_of(SWAPPING, "lower").tune(folds=HALVES)
    assert (result.best, result.picks) == ("b", {"x": "a", "y": "b"})
    assert (result.score, result.held_out, result.optimism) == near((0.4, 0.65, 0.25))


@pytest.mark.parametrize("seed", range(20))
def test_weighted_folds_agree_with_exact_arithmetic_even_where_settings_tie(seed):
    rng = random.Random(seed)
    tenths = {name: [rng.randrange(4) for _ in range(9)] for name in "dcba"}
    weights, folds = [rng.randint(1, 2) for _ in range(9)], [0, 1, 2, *rng.choices(range(3), k=6)]

    def total(name, chosen):
        return sum(Fraction(tenths[name][at], 10) * weights[at] for at in range(9) if folds[at] in chosen)

    picks = {fold: max("abcd", key=lambda name: total(name, {0, 1, 2} - {fold})) for fold in range(3)}
    scores = scores_of({name: [each / 10 for each in column] for name, column in tenths.items()})
    result = scores.with_topics(weight=dict(enumerate(weights))).tune(folds=dict(enumerate(folds)))
    assert result.best == max("abcd", key=lambda name: total(name, {0, 1, 2}))
    assert result.picks == picks
    assert result.held_out == near(float(sum(total(name, {fold}) for fold, name in picks.items()) / sum(weights)))


def test_a_seed_gives_one_result_whatever_the_order_of_the_systems():
    scores = random_scores(1)
    result = scores.tune(seed=3)
    assert scores.select(scores.systems[::-1]).tune(seed=3).to_dict() == result.to_dict()
    assert result.held_out != scores.tune(seed=4).held_out
    assert result.held_out < result.score and not result.picks
    assert sum(row["picked"] for row in result.to_dict()) == near(1)
    assert "5-fold cross-validation over topics, averaged over 10 shuffles (seed 3)" in result.methods()


def test_folds_keep_clusters_whole():
    twins = {name: [value for value in column for _ in range(3)] for name, column in SWAPPING.items()}
    clustered = scores_of(twins).with_topics(cluster=lambda topic: int(topic) // 3)
    assert clustered.tune(folds=2).held_out == near(scores_of(SWAPPING).tune(folds=2).held_out)
    assert "over 4 clusters" in " ".join(str(clustered.tune()).split())
    with pytest.raises(InputError, match="the cluster '0' lies in the folds 0, 1"):
        clustered.tune(folds={topic: topic % 2 for topic in range(12)})
    with pytest.raises(InputError, match="5 folds need as many clusters, and there are 4"):
        clustered.tune(folds=5)


def test_each_collection_is_a_fold_and_counts_by_its_weight():
    parts = {"x": scores_of({"a": [0.9, 0.7], "b": [0.3, 0.4]}), "y": scores_of({"a": [0.2] * 3, "b": [0.6, 0.4, 0.5]})}
    joined = Scores.join(parts, weights={"y": 3})
    result = joined.tune()
    assert (result.best, result.picks) == ("b", {"x": "b", "y": "a"})
    assert result.held_out == near((0.35 + 3 * 0.2) / 4)
    with pytest.raises(InputError, match="each collection is a fold"):
        joined.tune(folds=3)


@pytest.mark.parametrize("sign, better", [(1, "higher"), (-1, "lower")])
def test_contenders_are_tested_on_one_side_at_alpha_over_the_other_settings(sign, better):
    # With 5 degrees of freedom, t is 2.015 at 0.05, 2.571 at 0.05 / 2, and 2.912 at 0.05 / 3.
    result = scores_of(around(-sign * 2.4 / 54.8, -sign * 2.7 / 54.8), better).tune()
    assert result.contenders == ("flat", "s0")


@pytest.mark.parametrize("sign, better", [(1, "higher"), (-1, "lower")])
@pytest.mark.parametrize(
    "t, words", [(3.0, "is not shown to beat flat"), (4.0, "it beats flat"), (-4.0, "is worse than flat")]
)
def test_the_baseline_is_no_setting_and_its_test_allows_for_the_search(sign, better, t, words):
    gaps = [sign * t / 54.8, *[sign * min(t - 0.1, gap) / 54.8 for gap in (0.1, 0.2)]]
    result = scores_of(around(*gaps), better).tune(baseline="flat")
    assert result.best == "s0" and "flat" not in result.contenders
    assert result.against_baseline.pvalue < 0.05
    assert result.against_baseline.significant() == (abs(t) > 3.534)  # Student's t at 0.05 / 3, two-sided.
    assert words in " ".join(str(result).split())


def test_with_one_mean_a_collection_each_is_a_fold_and_few_back_no_claim():
    means = {**SWAPPING, "poor": [0.01, 0.02, 0.0, 0.01]}
    rows = [{"model": name, "dataset": f"c{at}", "map": each} for name in means for at, each in enumerate(means[name])]
    result = Scores.read(rows).tune()
    assert result.picks == {"c0": "b", "c1": "a", "c2": "a", "c3": "a"}  # Without c1, a and b tie.
    assert result.held_out == near(0.35)
    assert result.contenders == ("a", "b", "poor")
    assert any("No claim is made about new collections" in note for note in result.notes)


@pytest.mark.filterwarnings("ignore:.*same on every topic")
@pytest.mark.parametrize("offset", [0, 1e6])
def test_many_topics_give_the_tests_that_compare_gives(offset):
    rng = random.Random(0)
    columns = {f"s{at}": [offset + rng.random() + at / 40 for _ in range(300)] for at in range(6)}
    columns["copy"] = columns["s0"]
    columns["shifted"] = [each + 0.01 for each in columns["s0"]]
    scores = scores_of(columns)
    result, table = scores.tune(baseline="s0"), scores.compare("s0")
    for row in result.to_dict():
        expected = table[row["system"], "s0", "gain"]
        assert row["mean_diff"] == near(expected.mean_diff, absolute=1e-9)
        assert row["adjusted_pvalue"] == near(expected.adjusted_pvalue, 1e-6)
    assert result.against_baseline.wins == table[result.best, "s0", "gain"].wins
    settings = scores.select(scores.systems[1:])
    worse = settings.compare(result.best, correction="bonferroni", alternative="less")
    others = set(settings.systems) - {result.best}
    kept = {result.best, *(name for name in others if not worse[name, result.best, "gain"].significant())}
    assert set(result.contenders) == kept and 1 < len(kept) < 7


def test_the_table_for_a_paper_has_the_held_out_score():
    table = scores_of(SWAPPING).tune(folds=HALVES).to_latex().partition("tabular")[2]
    assert any("held out" in line and "0.2500" in line for line in table.splitlines())


def test_factors_are_weighed_and_plotted():
    result = grid_scores().tune()
    assert "The factor 'k' matters most" in " ".join(str(result).split())
    assert "Mean map by k" in result.to_svg()
    assert {row["source"] for row in json.loads(result.to_json())["factors"]} == {"k", "b", "k:b"}
    assert result.to_dict()[0]["factor_k"] == "3"


def test_a_baseline_may_be_a_point_of_the_grid_or_lie_outside_it():
    assert "factor 'k' matters" in " ".join(str(grid_scores().tune(baseline="1/x")).split())
    assert "factor 'k' matters" in " ".join(str(grid_scores(without=[(1, "y")]).tune(baseline="1/x")).split())


def test_an_incomplete_grid_is_searched_but_its_factors_are_not_tested():
    result = grid_scores(without=[(2, "y")]).tune()
    assert result.best.startswith("3/")
    assert any("not tested" in note and "k=2, b=y" in note for note in result.notes)


def test_a_tie_for_the_best_is_said():
    result = scores_of({"b": [0.1, 0.2, 0.3], "a": [0.3, 0.2, 0.1]}).tune()
    assert result.best == "a" and "Tied with the best, which is the first by name: b." in result.notes


def test_designs_that_it_cannot_obey_are_refused_by_name():
    scores = random_scores(0)
    run = {"map": {1: 0.1, 2: 0.3}}
    refused = {
        "slices": scores.with_topics(by=lambda topic: int(topic) % 2),
        "a human sample": scores.with_human(random_scores(1, topics=10)),
        "repeats": Scores({"a": Repeats([run, run]), "b": run}),
    }
    for design, each in refused.items():
        with pytest.raises(InputError, match=f"tune does not handle scores with {design}"):
            each.tune()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"baseline": "a"}, "at least two settings besides the baseline"),
        ({"baseline": "c"}, "no system 'c'"),
        ({"folds": 1}, "folds must be a whole number of at least 2"),
        ({"folds": 2.5}, "folds must be a whole number"),
        ({"folds": [0, 1]}, "folds must be a count"),
        ({"folds": {0: 1, 1: 2}}, "no fold for topic '2', '3'"),
        ({"folds": dict.fromkeys(range(4), 7)}, "at least two folds"),
        ({"alpha": 1}, "alpha must lie"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(InputError, match=message):
        scores_of(SWAPPING).tune(**options)


def test_the_command_reads_folds_from_a_file(tmp_path, capsys):
    scores_of(SWAPPING).write(tmp_path / "scores.csv")
    (tmp_path / "folds.csv").write_text("topic,fold\n0,x\n1,x\n2,y\n3,y\n")
    words = ["tune", "--scores", str(tmp_path / "scores.csv"), "--folds", str(tmp_path / "folds.csv")]
    assert main([*words, "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["held_out"] == near(0.25)
    assert "The topics are in 2 given folds: 2 in x, 2 in y." in found["notes"]
    assert found["picks"] == [
        {"fold": "x", "pick": "b", "held_out": near(0.3)},
        {"fold": "y", "pick": "a", "held_out": near(0.2)},
    ]


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "csv", "json", "html", "svg"])
def test_every_format_names_the_winner(format):
    result = random_scores(2, ["old", "<b>one", "winner"], gap=0.1).tune(baseline="old")
    rendered = result.render(format, full=True)
    assert "winner" in rendered
    assert format not in ("html", "svg") or "<b>one" not in rendered


@pytest.mark.parametrize(
    ("better", "opening"), [(None, "If higher is better (--better), dear is"), ("lower", "cheap is the best")]
)
def test_the_verdict_opens_with_a_direction_that_was_only_assumed(better, opening):
    costs = {
        name: {"cost": {at: level * (1 + at % 3) for at in range(20)}} for name, level in (("cheap", 1), ("dear", 9))
    }
    assert str(Scores(costs, better=better).tune()).startswith(opening)
