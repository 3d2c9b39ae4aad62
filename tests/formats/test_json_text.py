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


TEXT_CELLS = ['"d1"', '""', '"é: {,}"', '"1.5"', '"a b"']
WORD_CELLS = ["1", "-0.25", "1e-05", "2E+3", "-0", "12345678901234567890", "true", "null", "-Infinity"]
ODD_CELLS = ['"a\\"b"', '"\\u00e9"', '"\t"', "[1]", '{"a": 1}', "01", "1.", "+1", "1_0", "1,2", "nul", "", '"x"', "7"]


def like_lines(rng):
    """Lines of one shape. Half of the time, one of them is spoilt or differs."""
    comma, colon = rng.choice([(", ", ": "), (",", ":"), (" , ", " : ")])
    shape = [(key, rng.choice([TEXT_CELLS, WORD_CELLS])) for key in rng.sample(["qid", "a.b", "(", "", "é"], 3)]
    rows = [[(key, rng.choice(cells)) for key, cells in shape] for _ in range(30)]
    if rng.random() < 0.5:
        row = rng.choice(rows[8:])
        row[rng.randrange(3) :] = [(rng.choice([row[0][0], row[2][0], "new"]), rng.choice(ODD_CELLS))]
    return ["{" + comma.join(f'"{key}"{colon}{cell}' for key, cell in row) + "}" for row in rows]


def line_by_line(lines):
    """The columns by key, or the number of the first bad line."""
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            rows.append(json.loads(line))
        except ValueError:
            return number
        if len(json.loads(line, object_pairs_hook=list)) > len(rows[-1]):
            return number
    return {key: [row.get(key) for row in rows] for each in rows for key in each}


def in_blocks(lines):
    try:
        with Source(io.StringIO("\n".join(lines))) as source:
            table = json_text.table_or_value(source)
            batches = list(table.batches())
    except InputError as error:
        return error.line
    assert [number for _, numbers in batches for number in numbers] == list(range(1, len(lines) + 1))
    return {key: [cell for column, _ in batches for cell in column(at)] for at, key in enumerate(table.header)}


@pytest.mark.parametrize("block", [1, 150])
def test_lines_of_one_shape_read_as_they_do_one_by_one(monkeypatch, block):
    monkeypatch.setattr("trec_eval.formats.tables.source.BLOCK", block)
    rng, cut = random.Random(2), 0
    for _ in range(300):
        lines = like_lines(rng)
        assert repr(in_blocks(lines)) == repr(line_by_line(lines))  # As text, 1 differs from 1.0 and True.
        cut += json_text._columns_of_like_lines("\n".join(lines) + "\n") is not None
    assert 100 < cut < 200
