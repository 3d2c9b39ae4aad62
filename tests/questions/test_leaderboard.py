"""The leaderboard: one sorted table for several measures, with teams, and for scores with one mean a collection."""

import random

import pytest
from support import DATA, needs_data

from trec_eval import InputError, Scores


def noisy(level, seed):
    rng = random.Random(seed)
    return {topic: level + rng.uniform(-0.01, 0.01) for topic in range(20)}


SCORES = Scores(
    {
        "slow": {"ms": noisy(9, 0), "map": noisy(0.6, 1)},
        "quick": {"ms": noisy(1, 2), "map": noisy(0.2, 3)},
        "middle": {"ms": noisy(5, 4), "map": noisy(0.4, 5)},
    },
    better={"ms": "lower"},
)


def body(result, **options):
    """The cells of each row of the first table."""
    lines = [line for line in result.to_markdown(brief=True, **options).splitlines() if line.startswith("| ")]
    return [[cell.strip("* ") for cell in line.strip("|").split("|")] for line in lines[2:]]


def test_one_table_is_sorted_by_the_first_measure_and_ranks_each():
    rows = body(SCORES.compare().leaderboard(teams={"slow": "A", "quick": "B", "middle": "A"}))
    assert [row[:3] for row in rows] == [["1", "quick", "B"], ["2", "middle", "A"], ["3", "slow", "A"]]
    assert [(row[4], row[6]) for row in rows] == [("1", "3"), ("2", "2"), ("3", "1")]


def test_the_verdict_names_another_leader_on_a_later_measure():
    verdict = " ".join(str(SCORES.compare().leaderboard()).split("\n\n")[0].split())
    assert verdict.startswith("quick ranks first on ms (lower is better)")
    assert "First on map: slow, ahead of all others." in verdict


def test_teams_add_a_column_to_the_rows_and_a_stranger_is_refused():
    table = SCORES.compare()
    plain, with_teams = table.leaderboard(), table.leaderboard(teams={"slow": "A", "quick": "B", "middle": "A"})
    assert list(with_teams.to_dict()[0]) == [*plain.to_dict()[0], "team"]
    with pytest.raises(InputError, match="slwo"):
        table.leaderboard(teams={"slwo": "A"})


def published(collections):
    rng = random.Random(0)
    levels = {"weak": 0.3, "strong": 0.6}
    rows = [
        {"model": model, "collection": f"c{at}", "map": level + rng.uniform(-0.05, 0.05)}
        for model, level in levels.items()
        for at in range(collections)
    ]
    return Scores.read(rows)


@pytest.mark.parametrize(("collections", "ranks"), [(9, [None, None]), (10, [1, 2])])
def test_means_get_rank_sets_from_ten_collections(collections, ranks):
    board = published(collections).compare().leaderboard()
    assert [row["worst_rank"] for row in board.to_dict()] == ranks
    assert ("significantly ahead" in str(board)) == (collections == 10)


@pytest.mark.parametrize("baseline", [None, "weak"])
def test_means_are_shown_by_collection(baseline):
    assert "| system | Average | c0 | c1 | c2 |" in published(3).compare(baseline).to_markdown()


BASE = [40, 55, 31, 62, 48, 36, 70, 44, 52, 59]
GAINS = {
    "base": [0] * 10,
    "steady": [2, 1] * 5,
    "erratic": [9, -8, 14, -12, 3, -5, 11, -10, 6, -7],
    "far": [20, 21, 19, 22, 18, 20, 21, 19, 22, 18],
}


def means_of(*models, better="higher"):
    rows = [
        {"model": model, "collection": f"c{at}", "score": base + gain}
        for model in models
        for at, (base, gain) in enumerate(zip(BASE, GAINS[model]))
    ]
    return Scores.read(rows, better=better)


def test_a_finding_over_collections_must_also_hold_with_the_pooled_variance():
    table = means_of(*GAINS).compare()
    assert table.ranks() == {"far": (1, 1), "steady": (2, 4), "erratic": (2, 4), "base": (2, 4)}
    assert table["steady", "base", "score"].pvalue == pytest.approx(8.538051223166285e-06)  # SciPy's ttest_rel.
    assert table["steady", "base", "score"].adjusted_pvalue == 1
    assert "pooled variance" in table.methods()


def test_the_pooled_variance_is_the_residual_of_systems_by_collections():
    # SciPy's t distribution on that residual, with 27 degrees of freedom, times Bonferroni's three comparisons.
    table = means_of(*GAINS).compare("base", correction="bonferroni")
    assert table["far", "base", "score"].adjusted_pvalue == pytest.approx(3 * 5.796219346267318e-10)


@pytest.mark.parametrize(("better", "alternative"), [("higher", "greater"), ("lower", "less")])
def test_the_pooled_test_takes_the_side_that_was_asked_for(better, alternative):
    table = means_of(*GAINS, better=better).compare("base", correction="bonferroni", alternative=alternative)
    assert table["steady", "base", "score"].adjusted_pvalue == pytest.approx(3 * 0.48883697348585836 / 2)


def test_two_systems_or_no_correction_need_no_pooled_variance():
    for table in (means_of("base", "steady").compare("base"), means_of(*GAINS).compare("base", correction="none")):
        assert table["steady", "base", "score"].adjusted_pvalue == pytest.approx(8.538051223166285e-06)


@pytest.mark.parametrize(("systems", "is_span"), [(5, False), (60, True)])
def test_a_long_list_of_rivals_is_a_span_on_the_page_and_whole_in_the_data(systems, is_span):
    board = (
        Scores({f"a-long-model-name-{at}": {"map": noisy(0.5, at)} for at in range(systems)}).compare().leaderboard()
    )
    first, second, *_, last = board.to_dict()
    assert len(first["not_separated_from"].split("; ")) == systems - 1
    assert (f"{second['system']} to {last['system']}" in board.to_html()) == is_span


@needs_data
def test_the_published_means_of_beir_make_a_leaderboard_that_fits(command):
    result = command("pairs", "--scores", DATA / "experiments" / "beir_means.csv.gz")
    lines = result.out.splitlines()
    assert (result.status, sum(" to " in line and line[:1].isdigit() for line in lines)) == (0, 155)
    assert max(map(len, lines)) <= 120
