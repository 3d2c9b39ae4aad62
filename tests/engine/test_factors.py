"""Factors of a sweep, and a factor's levels as systems."""

import pytest
from support import DATA, near, needs_data, reference

from trec_eval import InputError, Repeats, Scores

COLUMNS = {"a": [0.1, 0.2], "b": [0.3, 0.6], "c": [0.5, 0.5], "d": [0.9, 0.7]}
LEVELS = {"a": {"k": 10, "m": "x"}, "b": {"k": 10, "m": "y"}, "c": {"k": 9, "m": "x"}, "d": {"k": 9, "m": "y"}}


def run(column):
    return {"map": dict(enumerate(column))}


def grid(**changed):
    return Scores({name: run(column) for name, column in {**COLUMNS, **changed}.items()}).with_factors(LEVELS)


def test_levels_are_averaged_by_topic_and_numbers_come_in_their_order():
    levels = grid(base=[0.4, 0.0]).by_factor("k")
    assert levels.systems == ("9", "10", "base") and not levels.factors
    assert [list(each.values()) for each in levels.table().values()] == [near([0.7, 0.6]), near([0.2, 0.4]), [0.4, 0]]
    assert "Each level of k is averaged over m." in levels.compare().notes


def test_a_level_never_takes_the_name_of_a_system_outside_the_grid():
    assert grid(x=[0.4, 0.0]).by_factor("m").systems == ("m=x", "m=y", "x")


def test_factors_follow_select_and_join():
    assert grid().select(["a", "c"]).factors == {"a": {"k": "10", "m": "x"}, "c": {"k": "9", "m": "x"}}
    joined = Scores.join({"one": grid(), "two": grid(a=[0.5, 0.4])}).by_factor("k")
    assert joined.collections == ("one", "two")
    assert joined.mean("10").value == near((0.3 + 0.45) / 2)


def test_the_design_stays():
    weighted = grid().with_topics(weight={0: 3, 1: 1}).by_factor("k")
    assert weighted.mean("10").value == near(0.25)


def test_seeds_are_averaged_one_by_one():
    seeded = {name: Repeats([run(column), run([each / 2 for each in column])]) for name, column in COLUMNS.items()}
    rows = Scores(seeded).with_factors(LEVELS).by_factor("k").select("10").to_dict()
    assert sorted(row["value"] for row in rows) == near([0.1, 0.2, 0.2, 0.4])
    with pytest.raises(InputError, match="need the same seeds; 'a' and 'b' differ"):
        Scores({**seeded, "b": run(COLUMNS["b"])}).with_factors(LEVELS).by_factor("k")


def test_what_would_make_the_levels_unlike_is_named():
    with pytest.raises(InputError, match="incomplete: of 4 settings, it lacks k=9, m=y"):
        grid().select(["a", "b", "c"]).by_factor("k")
    with pytest.raises(InputError, match="'b' has no map for topic '1'"):
        grid(b=[0.3, None]).by_factor("k")
    with pytest.raises(InputError, match="'d' has no scores for map on 'two'"):
        Scores.join({"one": grid(), "two": grid().select(["a", "b", "c"])}).by_factor("k")
    with pytest.raises(InputError, match="no factor 'n'; available: 'k', 'm'"):
        grid().by_factor("n")
    with pytest.raises(InputError, match="have no factors"):
        grid().with_factors({}).by_factor("k")


@pytest.mark.parametrize(
    "factors, message",
    [
        ({"a": 1}, "factors must be"),
        ({"e": {"k": 1}}, "no system 'e'"),
        ({"a": {"k": 1}, "b": {"k": "1"}}, "'a' and 'b' are both the setting k=1"),
        ({"a": {"k": 1}, "b": {"k": 2, "m": 1}}, "'a' has no level of 'm'"),
        ({"a": {"k": " "}}, "empty level"),
        ({"a": {"k:m": 1}}, "without a colon"),
    ],
)
def test_bad_factors_are_named(factors, message):
    with pytest.raises(InputError, match=message):
        grid().with_factors(factors)


@needs_data
def test_the_levels_of_a_real_grid_have_the_means_that_r_gives():
    scores = Scores.read(DATA / "experiments" / "grid.csv.gz", columns={"system": ["lexical", "k", "mix"]})
    by_collection = scores.by_factor("mix").split()
    for case in reference("factors", "verdicts.json")["cases"]:
        levels = by_collection[case["collection"]]
        assert {level: levels.mean(level).value for level in levels.systems} == near(case["mix_means"])
