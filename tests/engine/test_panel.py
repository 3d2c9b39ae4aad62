"""What a panel knows, and the notes that follow from it."""

import pytest
from support import A, B, scores_of

from trec_eval import EvalResult, Evaluator, InputError, Scores, demo_scores

QRELS = {topic: {"a": 1} for topic in range(6)}
WHOLE = {topic: ["x", "y", "a"][topic % 3 :] for topic in QRELS}


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "csv", "json", "html", "svg"])
def test_unanswered_topics_are_noted_in_every_format(form):
    runs = {"whole": WHOLE, "cut": {topic: ["a", "b", "c"] for topic in range(4)}}
    table = Evaluator(QRELS, "RR", complete_set_average=True).scores(runs).compare("whole")
    assert "2 of 6" in table.render(form, brief=form in ("text", "markdown", "latex"))


@pytest.mark.parametrize(
    ("measure", "options", "noted"),
    [("map", {}, True), ("P@3", {}, True), ("P@2", {}, False), ("map", {"max_docs_per_topic": 2}, False)],
)
def test_unequal_depth_is_noted_where_a_measure_looks_deeper(measure, options, noted):
    runs = {"deep": WHOLE, "shallow": {topic: ["b", "a"] for topic in QRELS}}
    assert any("-M 2" in note for note in Evaluator(QRELS, measure, **options).scores(runs).notes) == noted


def test_a_saved_result_keeps_its_depth_and_unanswered_topics(tmp_path):
    evaluator = Evaluator(QRELS, "map", complete_set_average=True)
    evaluator.evaluate({topic: ["a"] for topic in range(5)}).save(tmp_path / "old.json")
    notes = " ".join(Scores.read({"old": tmp_path / "old.json", "new": evaluator.evaluate(WHOLE)}).notes)
    assert "1 of 6 for old" in notes
    assert "-M 1" in notes


def test_an_assumed_direction_is_noted():
    assert "assumed" in scores_of("style", a=A, b=B).compare().notes[0]
    assert scores_of("style", "higher", a=A, b=B).compare().notes == scores_of("map", a=A, b=B).compare().notes == ()


def test_measures_left_out_are_noted():
    assert demo_scores().select(measures="map").notes == demo_scores().table().notes == ("Measures left out: ndcg@10.",)


def test_collections_keep_their_own_options():
    collections = {name: Evaluator(QRELS, "map", level).scores({"a": WHOLE}) for name, level in (("x", 1), ("y", 2))}
    assert "relevance level 2 on y" in Scores.join(collections).methods()


def test_spellings_of_a_measure_meet():
    scores = Scores.join({"x": scores_of("nDCG@10", a=A, b=B), "y": scores_of("ndcg_cut_10", a=B, b=A)})
    assert (scores.measures, scores.compare("b")["a", "b", "ndcg@10"].mean_diff) == (("nDCG@10",), 0)


@pytest.mark.parametrize(
    ("measure", "better", "message"),
    [
        ("map", "lower", "higher is better"),
        ("unj@5", {"unj_5": "higher"}, "lower is better"),
        ("ms", {"msec": "lower"}, "msec"),
        ("ms", "down", "higher, lower"),
    ],
)
def test_a_direction_without_effect_is_refused(measure, better, message):
    with pytest.raises(InputError, match=message):
        scores_of(measure, better, a=A)


def test_one_direction_applies_to_measures_outside_the_catalog_alone():
    both = Scores(
        {name: {m: dict(enumerate(each)) for m in ("map", "ms")} for name, each in (("a", A), ("b", B))}, better="lower"
    )
    assert [both.compare("b")["a", "b", measure].wins for measure in ("map", "ms")] == [9, 3]


def test_an_evaluator_passes_directions_to_its_results(tmp_path):
    evaluator = Evaluator(QRELS, {"effort": lambda ranking: len(ranking.grades)}, better="lower")
    evaluator.evaluate({topic: ["a"] for topic in QRELS}).save(tmp_path / "short.json")
    assert EvalResult.read(tmp_path / "short.json").compare(evaluator.evaluate(WHOLE)).wins == 4
    assert Scores.read(tmp_path / "short.json").notes == ()
