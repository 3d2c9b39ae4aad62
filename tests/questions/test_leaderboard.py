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


@needs_data
def test_the_published_means_of_beir_make_a_leaderboard_that_fits(command):
    result = command("pairs", "--scores", DATA / "experiments" / "beir_means.csv.gz")
    lines = result.out.splitlines()
    assert (result.status, sum(" to " in line and line[:1].isdigit() for line in lines)) == (0, 155)
    assert max(map(len, lines)) <= 120
