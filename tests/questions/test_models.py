"""What the models take and refuse, and what their report concludes."""

import json

import pytest
from support import near, random_table, table_of

from trec_eval import Evaluator, InputError, Repeats, Scores, ScoreTable, stats
from trec_eval.demo import collection

# System means 2, 5; topic means 2, 3, 5.5; residuals +-0.5, +-0.5, -+1.
SMALL = table_of({"a": [1, 2, 3], "b": [3, 4, 8]})
TABLE = ScoreTable(random_table(0, 3, 12), "map")
SCORES = Scores({system: {"map": column} for system, column in TABLE.items()})
ASSESSED = [
    {"system": system, "topic": topic, "assessor": assessor, "score": score}
    for assessor in range(3)
    for system, column in random_table(assessor, 3, 5).items()
    for topic, score in column.items()
]
NESTED = [{"collection" if name == "assessor" else name: value for name, value in row.items()} for row in ASSESSED]


@pytest.mark.parametrize("mirrored", [False, True])
def test_an_impossible_mean_has_no_interval_and_is_named(mirrored):
    # a is about 0.65 below the others, and lacks the two topics on which they score 0.1 or less.
    columns = {"a": [0, 0.01, 0, 0.01], "b": [0.5, 0.6, 0.7, 0.8, 0.1, 0], "c": [0.5, 0.7, 0.6, 0.9, 0, 0.1]}
    table = {name: {str(at): 1 - x if mirrored else x for at, x in enumerate(row)} for name, row in columns.items()}
    model = stats.mixed_model(ScoreTable(table, "map"))
    assert not 0 <= model.mean("a").estimate <= 1
    assert model.mean_interval("a") is None
    low, high = model.mean_interval("b")
    assert low < model.mean("b").estimate < high
    assert [note for note in model.notes if note.startswith("Do not report the mean of 'a':")]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_empty_cells_of_frames(library):
    scores = [0.1, 0.2, 0.5, 0.9, 0.2, None, 0.4, 0.7]
    frame = pytest.importorskip(library).DataFrame(
        {"system": list("aaaabbbb"), "topic": [1, 2, 3, 4] * 2, "score": scores}
    )
    assert (
        stats.mixed_model(frame).to_dict() == stats.mixed_model(table_of({"a": scores[:4], "b": scores[4:]})).to_dict()
    )


@pytest.mark.parametrize(
    ("model", "scores", "message"),
    [
        (stats.anova, ASSESSED, "not system x topic x assessor"),
        (stats.mixed_model, NESTED, "not topics nested in collections"),
        (stats.generalizability, ASSESSED[1:], "unbalanced system x topic x assessor"),
        (
            stats.generalizability,
            [{**row, "collection": at} for row in ASSESSED for at in "xy"],
            "both assessors and collections",
        ),
        (stats.generalizability, ASSESSED * 2, "second"),
        (stats.anova, {**SMALL, "c": {"1": 1}}, "no score for system 'c', topic '2'.*mixed_model"),
        (stats.mixed_model, {**SMALL, "c": {"1": None}}, "system 'c' has no scores"),
        (stats.anova, ScoreTable({name: {**each, "4": None} for name, each in SMALL.items()}), "topic '4'"),
        (stats.models, SCORES.with_topics(cluster=lambda topic: topic[-1]), "with clusters"),
        (stats.models, SCORES.with_topics(weight=int), "with weights"),
        (stats.models, SCORES.with_topics(by=len), "with slices"),
        (stats.models, SCORES.with_human(SCORES), "with a human sample"),
        (stats.anova, {"a": Repeats([SMALL["a"], SMALL["b"]]), "b": SMALL["b"]}, "with repeats"),
        (stats.models, Scores.join({"x": SCORES, "y": SCORES}, weights={"x": 2}), "with collection weights"),
        (stats.models, Scores.join({"x": SCORES, "y": SCORES.select(["s0", "s1"])}), "system 's2'.*collection 'y'"),
        (
            stats.models,
            [row for row in NESTED if int(row["topic"]) == row["collection"]],
            "a collection with at least two topics",
        ),
        (
            stats.models,
            Scores({name: {"P@9": each, "P@5": each} for name, each in SMALL.items()}),
            "one measure is needed",
        ),
        (stats.anova, table_of({"a": [1e-200, 0], "b": [0, 0]}), "too small to square"),
        (stats.mixed_model, {**SMALL, "c": {"1": 4}}, "system 'c' has one score"),
        (stats.anova, {"a": SMALL["a"]}, "two systems"),
        (stats.mixed_model, table_of({"a": [1, 2, 4], "b": [2, 3, 5]}), "no residual variance"),
    ],
)
def test_unhandled_designs_are_refused_by_name(model, scores, message):
    with pytest.raises(InputError, match=message):
        model(scores)


def test_model_command(command, write):
    long = "system,topic,assessor,score\n" + "".join(
        "{system},{topic},{assessor},{score}\n".format(**row) for row in ASSESSED
    )
    assert (
        str(stats.models(ASSESSED)).partition("Note:")[0] in command("model", "--scores", write("long.csv", long)).out
    )
    out = command("model", "--scores", write("wide.csv", "topic,a,b\n1,1,3\n2,2,4\n3,3,8\n4,,5\n")).out
    assert "Mixed model" in out
    assert "1 empty cell" in out


def words(result):
    return " ".join(str(result).split())


def test_other_numbers_beside_the_score_are_left_out():
    rows = [{"system": name, "topic": q, "length": 7, "score": x} for name in SMALL for q, x in SMALL[name].items()]
    effects = stats.anova(rows)
    assert (effects["system"].f, effects.notes[-1]) == (near(9), "Columns not read as scores: 'length'.")


def test_surely_too_few_topics():
    assert "There are too few topics" in words(stats.models(random_table(0, 30, 10, gap=0.003)))


def test_topic_ids_are_local_to_a_collection():
    distinct = stats.generalizability([{**row, "topic": f"{row['collection']}-{row['topic']}"} for row in NESTED])
    local = stats.generalizability(NESTED)
    assert (local.variance, local.topics) == (distinct.variance, 15)
    assert set(local.notes) - set(distinct.notes) == {
        "A topic id that occurs in several collections is taken for a different topic in each."
    }


def test_the_report_holds_each_model_that_the_design_allows():
    report = stats.models(TABLE)
    assert dict(report.anova) == dict(stats.anova(TABLE))
    assert {row["model"] for row in report.to_dict()} == {"anova", "mixed", "generalizability"}
    alone = stats.models(TABLE, only="mixed")
    assert (alone.anova, alone.generalizability, alone.to_json()) == (None, None, stats.mixed_model(TABLE).to_json())


def test_beyond_its_limit_the_mixed_model_is_refused_or_left_out(monkeypatch):
    for module in ("numerics.models.reml", "questions.models.result", "questions.models.words"):
        monkeypatch.setattr(f"trec_eval.{module}.MAX_SMALLER_SIDE", 2)
    with pytest.raises(InputError, match="the limit of mixed_model"):
        stats.mixed_model(TABLE)
    assert stats.models(TABLE).notes[-1].startswith("The mixed model is left out")


@pytest.mark.parametrize("only", [None, "anova", "mixed", "generalizability"])
def test_the_systems_differ_when_p_reaches_alpha(only):
    # By hand, p = 1 - 3 / sqrt(11) = 0.09547.
    differ, alike = (words(stats.models(SMALL, only=only, alpha=alpha)) for alpha in (0.0955, 0.0954))
    assert differ.startswith("The systems differ: mean score runs from 2.0000 (a) to 5.0000 (b).")
    assert "F(1, 2) = 9.00" in differ
    assert alike.startswith("The systems are not shown to differ")
    assert ["That does not make them equal" in text for text in (differ, alike)] == [False, True]


def test_the_means_of_the_answer_count_each_collection_once():
    sizes = {"small": (2, 1.0), "large": (6, 0.0)}
    rows = [
        {"system": system, "collection": f"{name}{copy}", "topic": topic, "score": factor * score + topic % 2}
        for system, factor in (("a", 1), ("b", 3))
        for name, (size, score) in sizes.items()
        for copy in range(5)
        for topic in range(size)
    ]
    assert "from 1.0000 (a) to 2.0000 (b)" in words(stats.models(rows))


def test_a_p_value_equal_to_alpha_is_significant():
    assert "The systems differ" in words(stats.anova(SMALL, alpha=stats.anova(SMALL)["system"].pvalue))


def test_alpha_sets_every_interval():
    report = stats.models(TABLE, alpha=0.01)
    assert "95%" not in report.to_text(full=True) + report.methods()
    assert tuple(report.mixed.to_dict()[0][end] for end in ("ci_low", "ci_high")) == near(
        report.mixed.mean_interval("s0", 0.99)
    )
    shown = json.loads(report.to_json())["generalizability"]
    assert shown["reliability"][0]["absolute_interval"] == list(
        report.generalizability.reliability(level=0.99).absolute_interval
    )
    assert shown["topics_needed"][0]["relative_interval"] == list(
        report.generalizability.topics_needed(0.9, level=0.99).relative_interval
    )


@pytest.mark.parametrize(
    ("gap", "answer"),
    [
        (0.5, "no number of topics would give the order reliability 0.95: the systems are too alike."),
        (4.4, "There are probably too few topics"),
        (4.4, "these 3 give a reliability of 0.9483, and 0.95 would take about 4."),
        (4.5, "There may be enough topics"),
        (100, "reliability of 0.9999, where the aim is 0.95, but the estimate has no interval"),
    ],
)
def test_whether_there_are_enough_topics(gap, answer):
    # F = gap ** 2, and reliability is 1 - 1 / F: 0.95 at F = 20. Two systems give no interval.
    table = table_of({"a": [1, 2, 3], "b": [gap, gap + 1, gap + 5]})
    assert answer in words(stats.models(table))


@pytest.mark.parametrize(("alpha", "answer"), [(0.05, "There are enough topics"), (1e-6, "interval reaches down to")])
def test_topics_are_enough_only_if_the_whole_interval_says_so(alpha, answer):
    assert answer in words(stats.models(random_table(0, 12, 30), alpha=alpha))


@pytest.mark.parametrize(("better", "order"), [("higher", ["b", "a"]), ("lower", ["a", "b"])])
def test_the_best_system_comes_first(better, order):
    lines = str(stats.mixed_model(ScoreTable(SMALL, "latency", better=better))).splitlines()
    assert [line[0] for line in lines if line[:2] in ("a ", "b ")] == order


@pytest.mark.filterwarnings("ignore::trec_eval.TrecEvalWarning")
@pytest.mark.parametrize("analysis", [stats.models, stats.anova, lambda table: table.audit(trials=1), ScoreTable.power])
def test_reports_name_their_measure_and_options_and_keep_the_notes(analysis):
    qrels, runs = collection()
    del runs["tweaked"][next(iter(qrels))]
    result = analysis(Evaluator(qrels, "P@10", relevance_level=2).score_table(runs))
    for text in (" ".join(result.to_text(brief=True).split()), result.to_json(), result.to_csv(), result.methods()):
        assert all(part in text for part in ("P@10", "relevance level 2", "1 of 50 for tweaked"))


@pytest.mark.parametrize("model", [stats.models, stats.anova, stats.mixed_model, stats.generalizability])
def test_a_model_takes_one_measure_of_several(model, tmp_path):
    by_measure = {
        "P_5": {"a": {"1": 0.2, "2": 0.6, "3": 0.4}, "b": {"1": 0.8, "2": 0.6, "3": 1.0}},
        "map": {"a": {"1": 0.1, "2": 0.2, "3": 0.3}, "b": {"1": 0.3, "2": 0.4, "3": 0.8}},
    }
    scores = Scores({system: {name: table[system] for name, table in by_measure.items()} for system in "ab"})
    scores.write(tmp_path / "scores.csv")
    for source in (scores, tmp_path / "scores.csv"):
        chosen, default = model(source, measure="P_5"), model(source)
        assert chosen.to_dict() == model(ScoreTable(by_measure["P_5"], "P_5")).to_dict()
        assert default.to_dict() == model(ScoreTable(by_measure["map"], "map")).to_dict()
        assert "Measures left out: P_5." in default.notes
        assert "Measures left out" not in chosen.methods()
        with pytest.raises(InputError, match="ndcg"):
            model(source, measure="ndcg")
