"""Notes and conditions as kinds and facts."""

import json
import pickle

import pytest

from trec_eval import EvalResult, Evaluator, Scores
from trec_eval._notes import note
from trec_eval.measures.scorer import Options
from trec_eval.scoring.run_scores import describe

QRELS = {topic: {"a": 2, "b": 1} for topic in range(4)}
RUNS = {"whole": {topic: ["b", "a"] for topic in QRELS}, "cut": {0: ["a", "b"], 1: ["b", "x"], 2: ["x", "a"]}}


def test_a_note_keeps_its_kind_and_facts_through_a_pickle():
    copy = pickle.loads(pickle.dumps(note("local_remark", remark=note("two_seeds", systems=["a"]), collections=["c"])))
    assert copy == "On c: Two seeds say little about their variance: a."
    assert (copy.kind, copy.facts["remark"].facts) == ("local_remark", {"systems": ["a"]})


@pytest.mark.parametrize("option", Options().as_dict())
def test_every_option_has_a_condition(option):
    assert [each.kind for each in describe(Options(**{option: 7}))] == [option]


def test_users_get_plain_text():
    scores = Evaluator(QRELS, "map", complete_set_average=True).scores(RUNS)
    assert {type(each) for each in (*scores.notes, *scores.compare("whole").notes)} == {str}


@pytest.mark.parametrize(("measure", "is_told"), [("map", True), ("ndcg", False)])
def test_a_relevance_level_is_told_only_of_measures_that_go_by_it(measure, is_told):
    plain, strict = (
        Evaluator(QRELS, measure, relevance_level=level, complete_set_average=True).scores(RUNS) for level in (1, 2)
    )
    assert ("relevance level 2 on q" in Scores.join({"p": plain, "q": strict}).methods()) == is_told
    assert ("relevance level 2 for the human scores" in plain.with_human(strict).methods()) == is_told


def test_a_note_that_was_saved_as_text_is_placed_like_any_other(tmp_path):
    evaluator = Evaluator(QRELS, "map")
    evaluator.evaluate(RUNS["whole"]).save(tmp_path / "old.json")
    saved = json.loads((tmp_path / "old.json").read_text())
    (tmp_path / "old.json").write_text(json.dumps({**saved, "notes": ["Said long ago."]}))
    old, new = (evaluator.scores({"run": run}) for run in (EvalResult.read(tmp_path / "old.json"), RUNS["whole"]))
    assert "On p: Said long ago." in Scores.join({"p": old, "q": new}).notes
