"""The CSV that `Scores.to_csv` of version 0.2.0 wrote opens whole.

Each file in stored/ is what that version wrote for the scores of the function with its name. That version refused to
write a human sample, unequal weights of collections or overlapping tags, so no file has those.
"""

import json
from pathlib import Path

import pytest
from support import AWKWARD_NAMES

from trec_eval import Repeats, Scores

STORED = Path(__file__).parent / "stored"
TOPICS = [f"q{number}" for number in range(1, 9)]


def values(shift, topics=TOPICS):
    return {topic: (at * (shift + 2) + shift) % 11 / 13 for at, topic in enumerate(topics)}


def plain(shift=0, topics=TOPICS):
    return Scores(
        {
            "old": {"map": values(shift, topics), "tone": values(shift + 1, topics)},
            "new": {"map": values(shift + 2, topics), "tone": values(shift + 3, topics)},
        }
    )


def collections():
    return Scores.join({"web": plain(), "news": plain(1, TOPICS[:5])})


def seeds(shift=0):
    repeats = Repeats([{"map": values(shift + seed)} for seed in (1, 2, 3)])
    return Scores({"old": {"map": values(shift)}, "new": repeats})


def seeds_that_differ_between_systems():
    rows = [
        {"system": system, "seed": seed, "qid": topic, "map": value}
        for system, seed in [("old", 11), ("old", 12), ("new", 13), ("new", 14)]
        for topic, value in values(seed).items()
    ]
    return Scores.read(rows)


def seeds_on_collections():
    return Scores.join({"web": seeds(), "news": seeds(2)})


def clusters():
    return plain().with_topics(cluster={topic: at // 2 for at, topic in enumerate(TOPICS)})


def weights():
    return plain().with_topics(weight=dict(zip(TOPICS, [1.548, 980, 120, 2.125, 333, 1.001, 500, 750])))


def slices():
    return plain().with_topics(by={topic: "head, short" if at < 3 else "tail" for at, topic in enumerate(TOPICS)})


def slices_with_clusters_and_weights():
    return plain().with_topics(
        by={topic: at // 4 for at, topic in enumerate(TOPICS)},
        cluster={topic: f"talk {at // 2}" for at, topic in enumerate(TOPICS)},
        weight={topic: 1 + at / 2 for at, topic in enumerate(TOPICS)},
    )


def assessors():
    rows = [
        {"system": system, "assessor": assessor, "qid": topic, "map": value}
        for at, system in enumerate(["old", "new"])
        for shift, assessor in enumerate(["first", "second"])
        for topic, value in values(3 * at + shift).items()
    ]
    return Scores.read(rows)


def empty_cells():
    return Scores({"old": {"map": {**values(0), "q2": None}}, "new": {"map": {**values(1), "q7": None}}})


def awkward_names():
    topics = [*AWKWARD_NAMES, "#4 screws", "a,b", "007", "7", "NA", "null"]
    systems = [*AWKWARD_NAMES, "# first", "map", "None"]
    return Scores({name: {"=tone, or not": values(at, topics)} for at, name in enumerate(systems)})


def topics_named_like_summaries():
    return plain(topics=["q1", "q2", "total", "std", "mean", "all"])


def last_topic_at_the_mean():
    return Scores(
        {"old": {"map": {"a": 0.25, "b": 0.75, "mean": 0.5}}, "new": {"map": {"a": 0, "b": 0.25, "mean": 0.125}}}
    )


def equal_on_one_measure():
    return Scores({name: {"map": values(at), "length": values(5)} for at, name in enumerate(["old", "new"])})


def one_system():
    return Scores({"only": {"map": values(0)}})


def one_unnamed_measure():
    return Scores({"old": {"score": values(0)}, "new": {"score": values(1)}})


def one_table():
    return plain().table("tone")


SAMPLES = [
    plain,
    collections,
    seeds,
    seeds_that_differ_between_systems,
    seeds_on_collections,
    clusters,
    weights,
    slices,
    slices_with_clusters_and_weights,
    assessors,
    empty_cells,
    awkward_names,
    topics_named_like_summaries,
    last_topic_at_the_mean,
    equal_on_one_measure,
    one_system,
    one_unnamed_measure,
]


def cells(scores):
    return sorted(json.loads(scores.to_json())["rows"], key=lambda row: str(sorted(row.items())))


def comparisons(scores):
    return json.loads(scores.compare(scores.systems[0], missing="skip").to_json())["rows"]


@pytest.mark.parametrize("make", SAMPLES)
def test_a_stored_table_opens_whole(make):
    opened, original = Scores.read(STORED / f"{make.__name__}.csv"), make()
    assert (opened.systems, opened.measures) == (original.systems, original.measures)
    assert cells(opened) == cells(original)
    if make not in (one_system, assessors):  # Only the models take assessors.
        assert comparisons(opened) == comparisons(original)


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize("make", SAMPLES)
def test_what_is_written_today_opens_whole(make, form, tmp_path):
    make().write(tmp_path / f"scores.{form}")
    assert cells(Scores.read(tmp_path / f"scores.{form}")) == cells(make())


def test_a_stored_table_of_one_measure_opens_whole():
    assert dict(Scores.read(STORED / "one_table.csv").table()) == dict(one_table())
