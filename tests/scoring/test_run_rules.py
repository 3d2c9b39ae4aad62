"""The rules for topics that a run lacks or adds."""

import math

import pytest

from trec_eval import EvalResult, Evaluator, InputError, TrecEvalWarning, evaluate

TWO = {"1": {"a": 1}, "2": {"b": 1, "c": 2}}


def test_unanswered_topics():
    with pytest.warns(TrecEvalWarning, match="1 of 2 judged topics") as caught:
        result = evaluate(TWO, {"1": ["a"], "9": ["a"]}, ["map", "num_rel", "gm_map", "yaap"])
    assert (len(caught), caught[0].filename) == (1, __file__)
    assert (result.missing_topics, result.unjudged_topics) == (("2",), ("9",))
    assert result["2"] == {"map": 0, "num_rel": 2, "gm_map": math.log(1e-5), "yaap": math.log(1 / 3)}
    assert evaluate(TWO, {"1": ["a"], "2": {}}, "map", complete_set_average=True).aggregate() == {"map": 0.5}
    assert evaluate(TWO, {"1": ["a"]}, "map", complete_set_average=False).aggregate() == {"map": 1}
    with pytest.raises(InputError, match=r"complete_set_average=True.*complete_set_average=False"):
        evaluate({**TWO, "3": {"a": 1}}, {"1": ["a"]})
    with pytest.raises(InputError, match=r"no topic in common.*'q1'.*'1'"):
        evaluate(TWO, {"q1": ["a"]}, complete_set_average=True)


def test_bare_values_follow_no_rule():
    assert Evaluator(TWO, "num_q RR num_rel").score_topics({"2": {}, "9": ["a"]}) == {"2": (0, 2)}


def test_columns_and_order_reach_both_readers():
    qrels = [{"who": "t", "what": "a", "stars": 1}]
    run = [{"who": "t", "what": each, "far": far} for each, far in (("a", 0.1), ("b", 0.9))]
    columns = {"topic": "who", "document": "what", "grade": "stars", "distance": "far"}
    assert evaluate(qrels, run, "RR", columns=columns, order="distance")["t"]["RR"] == 1


def test_a_column_that_no_input_has_is_refused():
    with pytest.raises(InputError, match=r"'stars'.*no effect"):
        evaluate(TWO, {"1": ["a"], "2": ["b"]}, "RR", columns={"grade": "stars"})


def test_the_readers_notes_reach_the_result_and_its_saved_form(write, tmp_path):
    qrels, run = write("qrels", "1 0 a 1\n#2 0 b 1\n"), write("run", "1 Q0 a 1 2 x\n#2 Q0 b 1 2 x\n")
    result = evaluate(qrels, run, "RR")
    assert [note.split(":")[0] for note in result.notes] == ["qrels", "run"]
    result.save(tmp_path / "saved.json")
    assert EvalResult.read(tmp_path / "saved.json").notes == result.notes
