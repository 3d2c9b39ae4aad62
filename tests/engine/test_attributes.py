"""Attaching slices, clusters, weights and a human sample."""

import math

import pytest
from support import A, B, differing, near, scores_of

from trec_eval import InputError, Scores, ScoreTable, stats

SCORES = differing([1, 2, 4, 9])
TALKS = {0: "x", 1: "x", 2: "y", 3: "y"}


def estimate(scores):
    result = scores.compare("b")["a", "b", scores.measures[0]]
    return result.mean_diff, result.standard_error, result.df


def log(**columns):
    rows = [{"qid": topic, **{name: values[topic] for name, values in columns.items()}} for topic in range(4)]
    return [
        {**row, "system": name, "map": score * (name == "a")} for name in "ab" for row, score in zip(rows, [1, 2, 4, 9])
    ]


@pytest.mark.parametrize(
    "attach",
    [
        lambda: SCORES.with_topics(cluster=TALKS),
        lambda: SCORES.with_topics(cluster=lambda topic: topic < "2"),
        lambda: SCORES.with_topics([{"qid": t, "Talk": name} for t, name in TALKS.items()], cluster="talk"),
        lambda: SCORES.with_topics([{"qid": t, "cluster": name} for t, name in TALKS.items()]),
        lambda: Scores.read(log(cluster=TALKS)),
        lambda: Scores.read(log(talk=TALKS)).with_topics(cluster="talk"),
        lambda: Scores.read(log(talk=[7, 7, 8, 8])).with_topics(cluster="talk"),
    ],
)
def test_every_way_to_give_clusters(attach):
    # The clusters' means are 1.5 and 6.5.
    assert estimate(attach()) == near((4, 2.5, 1))


def test_a_column_that_gives_the_design_is_no_measure():
    scores = Scores.read(log(traffic=[1, 1, 1, 5]))
    assert scores.measures == ("map",)
    asked = Scores.read(log(traffic=[1, 1, 1, 5]), ["map", "traffic"])
    assert asked.with_topics(weight="traffic").measures == ("map",)
    assert estimate(scores.with_topics(weight="traffic"))[0] == near(52 / 8)


def test_attributes_may_be_local_to_a_collection():
    weights = {(name, topic): 1 + 4 * (name == "x" and topic == 3) for name in "xy" for topic in range(4)}
    assert estimate(Scores.join({"x": SCORES, "y": SCORES}).with_topics(weight=weights))[0] == near((52 / 8 + 4) / 2)


def test_a_design_survives_narrowing_and_splitting():
    clustered = SCORES.with_topics(cluster=TALKS)
    assert estimate(clustered.select(["b", "a"], "score")) == estimate(Scores(clustered.table())) == estimate(clustered)
    assert estimate(Scores.join({"x": clustered, "y": SCORES}).split()["x"]) == estimate(clustered)


@pytest.mark.parametrize(
    "scores",
    [
        SCORES.with_topics(cluster=TALKS, weight={0: 1, 1: 2, 2: 3, 3: 4}),
        SCORES.with_topics(by=TALKS),
        Scores.join({"x": scores_of(a=[A, B], b=B), "y": scores_of(a=[A[::-1], A], b=B)}),
    ],
    ids=["clusters and weights", "slices", "collections and seeds"],
)
def test_a_design_survives_its_own_csv(scores, write):
    assert Scores.read(write("s.csv", scores.to_csv())).compare("b").to_dict() == scores.compare("b").to_dict()


SEEDS, JOINED = scores_of(a=[A, B], b=B), Scores.join({"x": SCORES, "y": SCORES})


@pytest.mark.parametrize(
    ("attach", "message"),
    [
        (lambda: SCORES.with_topics(cluster={0: "x", 1: "x", 2: "y"}), "no cluster for topic '3'"),
        (lambda: SCORES.with_topics(by={**TALKS, 2: math.nan}), "no slice for topic '2'"),
        (lambda: SCORES.with_topics(weight=lambda topic: 1 - int(topic)), "topic '2': the weight -1 is negative"),
        (lambda: SCORES.with_topics(weight=lambda topic: math.inf), "not a finite number"),
        (lambda: SCORES.with_topics(by=lambda topic: topic.split("_")[1]), "slice of topic '0' failed"),
        (lambda: SCORES.with_topics(by="kind"), "no column 'kind'"),
        (lambda: SCORES.with_topics(), "by, cluster or weight"),
        (lambda: SEEDS.with_topics(cluster=str), "clusters and repeats"),
        (lambda: SEEDS.with_topics(by=str), "slices and repeats"),
        (lambda: JOINED.with_topics(by=str), "collections and slices"),
        (lambda: JOINED.with_human(SCORES), "collections and a human sample"),
        (lambda: SCORES.with_human(SCORES).with_topics(weight=int), "weights and a human sample"),
        (lambda: SCORES.with_human(SEEDS), "repeats"),
        (lambda: SCORES.with_human(differing(A)), "need a model score too.*'4'"),
        (lambda: SCORES.with_human(scores_of(a=[1, 2, 3])), "no score for 'b'"),
        (lambda: scores_of("map", a=A).with_human(scores_of("P_5", a=A)), "no map for 'a'"),
        (lambda: Scores.join({"x": SCORES}, weights={"y": 1}), "weight for 'y'"),
        (lambda: Scores.join({"x": SCORES, "y": SCORES}, weights={"y": -1}), "weight of 'y'"),
        (lambda: Scores.join({"x": JOINED, "y": SCORES}), "several collections already"),
    ],
)
def test_bad_designs_are_named(attach, message):
    with pytest.raises(InputError, match=message):
        attach()


@pytest.mark.parametrize("analysis", [ScoreTable.audit, ScoreTable.power, stats.anova, stats.models])
@pytest.mark.parametrize(
    ("scores", "design"),
    [
        (SEEDS, "repeats"),
        (SCORES.with_topics(cluster=TALKS), "clusters"),
        (SCORES.with_topics(weight=int), "weights"),
        (SCORES.with_human(SCORES), "human sample"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_analysis_ignores_a_design(analysis, scores, design):
    with pytest.raises(InputError, match=design):
        analysis(scores.table())


@pytest.mark.parametrize("missing", ["error", "zero", "skip"])
def test_a_topic_that_no_human_judged_is_outside_the_sample(missing):
    # The model's differences are constant, so the estimate is the human mean of 1, 2 and 6.
    blanks = [None] * 5
    human = scores_of(a=[1, 2, 6, *blanks], b=[0, 0, 0, *blanks])
    result = differing([1] * 8).with_human(human).compare("b", missing=missing)["a", "b", "score"]
    assert (result.mean_diff, result.standard_error, result.df) == near((3, math.sqrt(7 / 3), 2))


def test_the_direction_of_the_human_scores_counts():
    human = scores_of("errors", better="lower", a=[1, 2, 4], b=[0, 0, 0])
    assert SCORES.with_human(human).compare("b")["a", "b", "score"].losses == 4
    with pytest.raises(InputError, match="disagree on whether higher is better"):
        Scores(SCORES, better="higher").with_human(human)


def test_a_second_human_sample_does_not_replace_the_first():
    with pytest.raises(InputError, match="human sample already"):
        SCORES.with_human(SCORES).with_human(SCORES)


def test_a_design_column_that_goes_unused_is_noted():
    table = [{"qid": topic, "kind": "all", "Cluster": talk} for topic, talk in TALKS.items()]
    note = "The topics' column cluster was not used."
    assert note in SCORES.with_topics(table, by="kind").compare("b").notes
    assert note not in SCORES.with_topics(table, by="cluster").notes + SCORES.with_topics(table).notes


def test_a_missing_value_of_numpy_is_no_cluster():
    blank = pytest.importorskip("numpy").float32("nan")
    with pytest.raises(InputError, match="no cluster for topic '3'"):
        SCORES.with_topics(cluster={**TALKS, 3: blank})
