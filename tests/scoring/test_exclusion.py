"""Documents that are removed from every ranking."""

import io
from concurrent.futures import ProcessPoolExecutor

import pytest

from trec_eval import Evaluator, InputError, evaluate

QRELS, RUN = {"1": {"a": 1}, "2": {"a": 1}}, {"1": {"x": 3.0, "y": 2.0, "a": 1.0}, "2": {"x": 3.0, "a": 1.0}}


@pytest.mark.parametrize("text", [None, "1 x\n", "1 0 x 2\n", '{"1": ["x", "N/A"], "9": ["a"]}'])
def test_each_form_removes_documents_from_its_topic_before_the_cut(text, write):
    exclude = write("exclude", text) if text else {1: {"x"}}
    result = evaluate(QRELS, RUN, "RR num_ret", max_docs_per_topic=2, exclude=exclude)
    assert result.per_query() == {topic: {"recip_rank": 0.5, "num_ret": 2} for topic in "12"}
    assert "x" in RUN["1"]
    assert "excluded documents removed" in result.methods()


def test_it_is_part_of_the_provenance(tmp_path):
    evaluate(QRELS, RUN, "RR", exclude={"1": ["x", "y"]}).save(tmp_path / "saved.json")
    assert evaluate(QRELS, tmp_path / "saved.json", "RR", exclude={"1": ["y", "x"], "2": []})["1"]["RR"] == 1
    for other in (None, {"1": ["x"]}, {"2": ["x", "y"]}):
        with pytest.raises(InputError, match="different options: exclude"):
            evaluate(QRELS, tmp_path / "saved.json", "RR", exclude=other)


def test_a_relevant_one_still_counts_and_is_noted():
    result = evaluate(QRELS, RUN, "set_recall", exclude={"1": ["a"]})
    assert result.aggregate() == {"set_recall": 0.5}
    assert "1 excluded document," in result.notes[0]


@pytest.mark.parametrize("text", ["2 x\n", "2 0 x 1\n", "2 Q0 x 0\n", "2 4.5 x 2\n"])
def test_pairs_and_qrels_of_any_round_in_any_encoding(text):
    exclude = io.BytesIO(text.encode("utf-16"))
    assert evaluate(QRELS, RUN, "RR", exclude=exclude, encoding="utf-16")["2"]["RR"] == 1


def test_workers_exclude_too():
    with ProcessPoolExecutor(1) as pool:
        results = Evaluator(QRELS, "RR", exclude={"2": ["x"]}).evaluate_many({"a": RUN, "b": RUN}, executor=pool)
    assert results["b"]["2"]["RR"] == 1


@pytest.mark.parametrize(
    ("exclude", "message"),
    [
        ({"1": "xy"}, "a list of documents"),
        (["x"], "must be .topic: documents."),
        ({"q1": ["x"]}, "no topic in common.*'q1'.*'1'"),
        ({"1": [1.5]}, "document id in exclude"),
        (io.StringIO("1 x\n1 x y\n"), "line 2: expected every line to be `topic document`"),
        (io.StringIO("1 x y z\n"), "line 1: expected every line"),
        (io.StringIO("1 11 12 13\n"), "line 1: expected every line"),
        (io.StringIO("1\tx\t1\t9.5\n"), "line 1: expected every line"),
        (io.StringIO("1\t77\t1\t9\n"), "line 1: expected every line"),
        (io.StringIO("1 x\n1 0 y 1\n"), "line 2: expected every line"),
    ],
)
def test_bad_input(exclude, message):
    with pytest.raises(InputError, match=message):
        Evaluator(QRELS, "RR", exclude=exclude)
