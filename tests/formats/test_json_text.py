"""Large objects are parsed a member at a time, and must come out as one call of `json.loads` gives them."""

import io
import json
import random

import pytest

from trec_eval import InputError, read_run
from trec_eval.formats.tables import json_text
from trec_eval.formats.tables.source import Source

KEYS = ["1", "q 2", 'a"b', "back\\", "é", "}", '":{', ""]
VALUES = [{"d": 1.5, "e": 2}, {"}": [{"a": None}]}, {"x": "y,"}, {}]


def outcome(text):
    try:
        with Source(io.StringIO(text)) as source:
            return list(json_text.read(source).items())
    except InputError as error:
        return str(error)


def written(rng):
    members = [(rng.choice(KEYS), rng.choice(VALUES)) for _ in range(rng.randrange(1, 5))]
    tokens = [each for key, value in members for each in (",", json.dumps(key), ":", json.dumps(value))]
    return members, "".join(each + rng.choice(["", " ", "\n\t"]) for each in ["", "{", *tokens[1:], "}"])


def test_members_keep_their_order_and_their_repeats():
    rng = random.Random(0)
    for _ in range(300):
        members, text = written(rng)
        assert list(json_text._by_member(text).items()) == members


def test_damaged_text_gets_the_error_of_a_single_call(monkeypatch):
    rng, texts = random.Random(1), []
    for _ in range(1500):
        text = written(rng)[1]
        at = rng.randrange(text.index("{") + 1, len(text) + 1)
        texts.append(text[:at] + rng.choice(["", *'{},:"\\\f\n']) + text[at + rng.randrange(2) :])
    texts += [',"a": 1}', '{"a": 1{"b": 2}', '{"a": 1,}', "}"]
    expected = list(map(outcome, texts))
    assert 500 < sum(isinstance(each, str) for each in expected) < 1400
    monkeypatch.setattr(json_text, "_LARGE_TEXT", 0)
    assert list(map(outcome, texts)) == expected


@pytest.mark.parametrize("recur", [False, True])
def test_a_large_run_is_read_whole(recur):
    run = {f"q{topic}": {f"d{topic * (not recur)}-{at}": at / 8 for at in range(1000)} for topic in range(150)}
    text = json.dumps(run)
    assert len(text) > json_text._LARGE_TEXT
    assert json_text._by_member(text) == (None if recur else run)
    assert read_run(io.StringIO(text)) == run
    with pytest.raises(InputError, match="topic 'q3' appears twice"):
        read_run(io.StringIO(text[:-1] + ', "q3": {"d": 1}}'))


@pytest.mark.parametrize("rows", [15_000, 60_000])
def test_a_frame_s_columns_are_left_to_a_single_call(rows):
    """Their keys are the same row numbers, whether or not the first column outruns the sample."""
    text = json.dumps({name: dict.fromkeys(range(rows), 1) for name in "abc"})
    assert json_text._by_member(text) is None
