"""Tables that describe topics."""

import io

import pytest

from trec_eval import InputError
from trec_eval.formats.options import reading_options
from trec_eval.formats.scores.attributes import read_topic_table


def read(source, **options):
    source = io.StringIO(source) if isinstance(source, str) else source
    return read_topic_table(source, reading_options(**options)).attributes


@pytest.mark.parametrize(
    "source",
    [
        "q1\ttopic\nq2\tWhat is 2, 3?\n",
        "qid\ttext\nq1\ttopic\nq2\tWhat is 2, 3?\n",
        'My queries\ntext,id\ntopic,q1\n"What is 2, 3?",q2\n',
        '{"_id": "q1", "text": "topic"}\n{"_id": "q2", "text": "What is 2, 3?"}\n',
        {"q1": "topic", "q2": "What is 2, 3?"},
        {"q1": {"text": "topic"}, "q2": {"text": "What is 2, 3?"}},
        {"qid": ["q1", "q2"], "text": ["topic", "What is 2, 3?"]},
    ],
)
def test_forms(source):
    assert read(source) == {"text": {("", "q1"): "topic", ("", "q2"): "What is 2, 3?"}}


def test_collections_decimal_commas_and_empty_cells():
    assert read("collection;qid;weight\na;1;0,5\nb;1;2\nb;2;\n") == {"weight": {("a", "1"): "0.5", ("b", "1"): "2"}}


def test_a_topic_column_with_an_unknown_name_must_be_named():
    with pytest.raises(InputError, match=r"found 'key', 'kind'.*--column topic="):
        read("key,kind\na,x\n")
    assert read("key,kind\na,x\n", columns={"topic": "key"}) == {"kind": {("", "a"): "x"}}


def test_a_topic_has_one_value():
    with pytest.raises(InputError, match="line 4: column 'kind': topic '1' has two values, 'x' and 'y'"):
        read("qid,kind\n1,x\n1,x\n1,y\n")
