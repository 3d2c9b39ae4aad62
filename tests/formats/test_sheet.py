# SPDX-License-Identifier: MIT
"""Rows and columns from any source, before they have a meaning."""

import csv
import io
import json
import math
import pickle
import random

import pytest

from trec_eval import InputError
from trec_eval.formats.options import ReadingOptions
from trec_eval.formats.roles import Roles
from trec_eval.formats.tables import finding
from trec_eval.formats.tables.column import check_marks
from trec_eval.formats.tables.sheet import Sheet
from trec_eval.formats.tables.source import Source, is_file
from trec_eval.render import data


def read(source, **given):
    options = ReadingOptions(**given)
    source = io.StringIO(source) if isinstance(source, str) else source
    if not is_file(source):
        return Sheet.read(finding.find(source, Roles("scores"), "log"), "log", options)
    with Source(source, options.encoding, is_log=True) as file:
        return Sheet.read(finding.find(file, Roles("scores"), "log"), "log", options)


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def names(sheet):
    return [column.name for column in sheet.columns]


def numbers(sheet, name):
    return [None if math.isnan(number) else number for number in sheet.column(name).numbers()]


def column_of(cells, delimiter=","):
    rows = "".join(f"q{at}{delimiter}{cell}{delimiter}1\n" for at, cell in enumerate(cells))
    return read(f"qid{delimiter}x{delimiter}y\n{rows}").column("x")


ROWS = [{"id": "a", "hit": 0.25}, {"id": "b", "hit": 0.5}]


@pytest.mark.parametrize(
    ("document", "path"),
    [
        ({"summary": {"n": 2}, "rows": ROWS}, "rows"),
        ({"id": "run-1", "rows": ROWS}, "rows"),
        ({"rows": ROWS, "prompts": [{"text": "x"}, {"text": "y"}]}, "rows"),
        ({"config": {"tests": [{"text": "x"}] * 50}, "results": {"version": 3, "results": ROWS}}, "results.results"),
        ({"data": {"testCases": ROWS}}, "data.testCases"),
        ({"hit": 0.375, "details": {"a": {"hit": 0.25}, "b": {"hit": 0.5}}, "failures": {}}, "details"),
        ({"details": {"a": {"hit": 0.25, "hits": [{"s": 1}] * 9}, "b": {"hit": 0.5, "hits": []}}}, "details"),
        ({"a": {"hit": 0.25}, "b": {"hit": 0.5}}, ""),
    ],
)
def test_the_rows_are_those_with_the_most_numbers(document, path):
    sheet = read(json.dumps(document))
    assert (sheet.path, numbers(sheet, "hit")) == (path, [0.25, 0.5])
    assert sheet.columns[0].ids() == ["a", "b"]


def test_equal_candidates_need_a_path():
    document = {"dev": ROWS, "v1.0": {"test": [{"id": "a", "hit": 1}, {"id": "b", "hit": 0}]}}
    with pytest.raises(InputError, match=r"'dev', 'v1\.0\.test'.*--rows"):
        read(document)
    assert numbers(read(document, rows="v1.0.test"), "hit") == [1, 0]
    with pytest.raises(InputError, match=r"no rows at 'test'; there are rows at 'dev'"):
        read(document, rows="test")


def test_a_document_of_settings_has_no_rows():
    with pytest.raises(InputError, match=r"no per-topic scores.*'ranker'"):
        read({"ranker": "old", "k": 10})


def test_nested_objects_give_dotted_names_and_a_dotted_key_wins():
    sheet = read([{"id": 1, "a": {"b": 1, "c": {"d": 2}}, "a.b": 3}, {"id": 2, "a": None, "a.b": 4}])
    assert names(sheet) == ["id", "a.c.d", "a.b"]
    assert (numbers(sheet, "a.b"), numbers(sheet, "a.c.d")) == ([3, 4], [2, None])
    assert (sheet.column("a.c.d").origin, sheet.column("a.c.d").path) == ("nested", ("a", "c", "d"))


@pytest.mark.parametrize("name", ["name", "metric", "key"])
@pytest.mark.parametrize("score", ["score", "value"])
def test_named_scores_are_found_by_name_and_not_by_place(name, score):
    first = [{name: "x", score: 0.1}, {name: "y", score: 0}]
    sheet = read([{"id": 1, "all": first}, {"id": 2, "all": [{name: "y", score: 0.3}]}, {"id": 3, "all": []}])
    assert names(sheet) == ["id", "x", "y"]
    assert (numbers(sheet, "x"), numbers(sheet, "y")) == ([0.1, None, None], [0, 0.3, None])
    assert sheet.column("x").origin == "named"


def test_a_named_score_keeps_apart_from_a_column_of_its_name():
    sheet = read([{"x": 1, "all": [{"name": "x", "score": 2}]}])
    assert (numbers(sheet, "x"), numbers(sheet, "all.x")) == ([1], [2])


def test_a_score_given_twice_in_a_row_is_a_fault():
    twice = [{"name": "x", "score": 1}, {"name": "x", "score": 0}]
    assert read([{"all": twice[:1]}, {"all": twice}]).column("x").fault[0] == 1
    assert read('{"id":1,"s":{"x":1}}\n{"id":2,"s":{"x":1,"x":0}}\n').column("s.x").fault[0] == 1


def test_objects_keyed_by_data_stay_one_column():
    rows = [{"id": at, "docs": {f"d{at}": 1}, "text": "x" * 900} for at in range(1000)]
    sheet = read(lines(rows))
    assert names(sheet) == ["id", "docs", "text"]
    assert sheet.column("docs").labels()[::999] == ['{"d0": 1}', '{"d999": 1}']


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        (["PASS", "fail", ""], "verdict", [1, 0, None]),
        (["no", "Yes", "NA"], "verdict", [0, 1, None]),
        (["correct", "incorrect"], "verdict", [1, 0]),
        (["True", "FALSE"], "verdict", [1, 0]),
        (["C", "I", "P", "N"], "verdict", [1, 0, 0.5, 0]),
        (["P", "N"], "text", [None, None]),
        (["A", "C"], "text", [None, None]),
        (["yes", "fail"], "text", [None, None]),
        (["error", "pass", "fail", "error"], "verdict", [None] * 4),
        (["error", "pass", "fail", "error", "late"], "text", [None] * 5),
        (["0.5", "true", "null", "N/A"], "number", [0.5, 1, None, None]),
        (["0.5", "skipped"], "number", [0.5, None]),
        (["0.5", "skipped", "skipped"], "text", [0.5, None, None]),
        (["45%", "50%"], "number", [None, None]),
        (["1_0", "2"], "number", [None, 2]),
        (['"0,5"', '"1,250"'], "number", [0.5, 1.25]),
        (['"1,250"', '"2,500"'], "number", [None, None]),
        (["", "nan"], "empty", [None, None]),
    ],
)
def test_kinds_and_numbers(cells, kind, expected):
    column = column_of(cells)
    assert column.kind == kind
    assert [None if math.isnan(number) else number for number in column.numbers()] == expected
    assert column.numeric == len(expected) - expected.count(None)


def test_a_fault_names_its_line():
    sheet = read("A title\n\nqid,x\na,1\nb,\n\nc,oops\n")
    row, problem = sheet.column("x").fault
    assert (sheet.column("x").filled, sheet.error(problem, row).line) == (2, 7)
    assert "'oops' is not a number" in problem


def test_labels_are_exact():
    ids = ["007", "1e3", "1.10", "12345678901234567890", "NA"]
    assert column_of(ids).ids() == ids
    assert read(lines([{"id": 12345678901234567890}, {"id": "a\0b"}])).column("id").ids() == [ids[3], "a\0b"]
    assert read([{"id": "a\0b"}, {"id": "c"}]).column("id").ids() == ["a\0b", "c"]
    with pytest.raises(InputError, match=r"row 2.*1\.0 must be text or an integer"):
        read([{"id": 1}, {"id": 1.0}]).column("id").ids()


def test_thousands_separators_are_refused_across_sources():
    marked, whole = column_of(["1.548", "2.100"]), column_of(["980", "12"])
    check_marks([marked])
    check_marks([column_of(["1.548", "0.548"]), whole])
    check_marks([column_of(["1.548", "2.1"]), whole])
    for columns in ([whole, marked], [column_of(["1,548", "980"], ";")]):
        with pytest.raises(InputError, match=r"line 2.*thousands"):
            check_marks(columns)


def test_one_file_has_one_decimal_mark():
    sheet = read("qid;x;y\na;0,5;1\nb;0,25;1.548\n")
    sheet.check_one_mark(sheet.columns[:2])
    with pytest.raises(InputError, match=r"line 3.*both commas and points"):
        sheet.check_one_mark(sheet.columns)


EVENTS = [
    {"spec": {"model": "m", "max_samples": 2}},
    {"sample_id": "a", "type": "sampling", "k": 5, "cost": 3, "data": {"correct": "unknown", "text": "x"}},
    {"sample_id": "a", "type": "match", "k": 10.0, "data": {"correct": True}},
    {"sample_id": "b", "type": "match", "k": 5, "data": {"correct": False}},
]


def test_dropped_rows_leave_no_trace():
    sheet = read(lines(EVENTS), where={"type": "match"})
    assert names(sheet) == ["sample_id", "type", "k", "data.correct"]
    assert (sheet.column("data.correct").kind, numbers(sheet, "data.correct")) == ("verdict", [1, 0])
    assert sheet.error("", 1).line == 4


@pytest.mark.parametrize("where", [{"k": "10"}, {"K": 10}, {"data.correct": "true"}, {"type": "match", "k": [9, 10]}])
def test_where_takes_values_as_users_type_them(where):
    assert numbers(read(lines(EVENTS), where=where), "data.correct") == [1]


def test_where_shows_what_there_is():
    with pytest.raises(InputError, match=r"'kind' is not among.*'type'"):
        read(lines(EVENTS), where={"kind": "match"})
    with pytest.raises(InputError, match=r"keeps no row.*'sampling', 'match'"):
        read(lines(EVENTS), where={"type": "Match"})


@pytest.mark.parametrize("is_stream", [False, True])
def test_long_text_is_not_held_but_can_be_had(tmp_path, is_stream):
    tracemalloc = pytest.importorskip("tracemalloc")  # PyPy lacks it.
    texts = [f"{at} " + "word, " * 300 + "end" for at in range(3000)]
    path = tmp_path / "log.csv"
    path.write_text("qid,input,x\n" + "".join(f'{at},"{text}",1\n' for at, text in enumerate(texts)))
    with path.open("rb") as file:
        tracemalloc.start()
        sheet = read(file if is_stream else path)
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    column = sheet.column("input")
    assert is_stream or held < path.stat().st_size / 5
    assert (column.is_long, column.kind, column.filled) == (True, "text", 3000)
    assert column.labels() == texts
    assert column.digests()[:5] == read([{"input": text} for text in texts[:5]]).column("input").digests()


def test_an_encoding_can_be_named(tmp_path):
    path = tmp_path / "log.csv"
    for encoding in ("utf-16", "cp1252"):
        path.write_text("qid,x\ncafé,1\n", encoding)
        assert read(path, encoding=encoding).column("qid").ids() == ["café"]
        with pytest.raises(InputError, match=r"not UTF-8 text.*--encoding"):
            read(path)
    assert read("qid,x\ncafé,1\n", encoding="cp1252").column("qid").ids() == ["café"]
    for unknown in ("utf-9", "hex"):
        with pytest.raises(InputError, match="unknown text encoding"):
            read(path, encoding=unknown)


def test_an_eval_archive_must_be_converted(tmp_path):
    (tmp_path / "quiz.eval").write_bytes(b"PK\3\4\0\0\xff")
    with pytest.raises(InputError, match="convert it to JSON"):
        read(tmp_path / "quiz.eval")


@pytest.mark.parametrize("seed", range(40))
def test_known_scores_come_back_from_random_shapes(seed):
    rng = random.Random(seed)
    ids = [f"{at:03}" for at in range(rng.choice([3, 40, 700]))]
    scores = {name: [None if at and rng.random() < 0.1 else rng.random() for at in range(len(ids))] for name in "xy"}
    form, nesting = rng.choice(["csv", "tsv", "lines", "json", "rows"]), rng.choice(["", "s.", "s.t.", "named"])
    nesting = "" if form in ("csv", "tsv") else nesting
    rows = []
    for at, topic in enumerate(ids):
        held = {name: scores[name][at] for name in rng.sample("xy", 2) if scores[name][at] or rng.random() < 0.5}
        if nesting == "named":
            held = {"s": [{"name": name, "score": score} for name, score in held.items()]}
        for key in reversed(nesting.split(".")[:-1]):
            held = {key: held}
        note = "".join(rng.choices('ab ,"\n{:', k=rng.randrange(400)))
        rows += [{"qid": topic, "split": "test", "note": note, **held}]
        rows += [{"qid": topic, "split": "dev", "x": "oops"}] * rng.randrange(2)
    if form in ("csv", "tsv"):
        text = io.StringIO()
        writer = csv.DictWriter(text, ["qid", "x", "note", "split", "y"], delimiter="," if form == "csv" else "\t")
        writer.writeheader()
        writer.writerows(rows)
        source = text.getvalue()
    else:
        document = {"version": 2, "config": [{"k": 1}], "out": {"rows": rows}}
        source = {"lines": lines(rows), "json": json.dumps(document), "rows": rows}[form]
    sheet = read(source, where={"split": "test"})
    assert sheet.column("qid").ids() == ids
    for name, expected in scores.items():
        assert numbers(sheet, nesting.replace("named", "") + name) == expected


def test_first_lines_of_another_kind_are_no_rows():
    sheet = read(lines([{"spec": {"n": 2}}, {"final_report": {"hit": 0.375}}, *ROWS]))
    assert (names(sheet), numbers(sheet, "hit"), sheet.error("", 0).line) == (["id", "hit"], [0.25, 0.5], 3)
    assert read(lines([{"id": "c"}, *ROWS])).rows == 3
    assert read(lines([{"a": 1}, {"b": 2}, {"c": 3}])).rows == 3


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("piece", ["word ", "a line\n"])
def test_a_very_long_cell_is_no_error(delimiter, piece):
    limit = csv.field_size_limit()
    rows = [["qid", "x", "text"], ["a", "1", f'"{piece * 300_000}"'], ["b", "2", "short"]]
    assert numbers(read("".join(delimiter.join(row) + "\n" for row in rows)), "x") == [1, 2]
    assert csv.field_size_limit() == limit


NAMES = ["=1+1", "'=1", "''-a", "'tis", "-1", "@x", "a,b", 'a "b"', "#3", "a;b|c", "NA", "007", "x.y", "é"]


@pytest.mark.parametrize("name", NAMES)
def test_our_own_csv_and_json_read_back_exactly(name):
    rows = [{"system": system, "topic": topic, name: -0.1} for system in (name, "b") for topic in NAMES]
    for text in (data.to_csv(rows, {"notes": "A note, " * 20}), data.to_json({"alpha": 0.05, "rows": rows})):
        sheet = read(text)
        assert names(sheet)[:3] == ["system", "topic", name]
        assert [column.labels() for column in sheet.columns[:2]] == [
            [row[key] for row in rows] for key in rows[0] if key != name
        ]
        assert numbers(sheet, name) == [-0.1] * len(rows)


def test_numbers_with_long_text_among_them_are_still_numbers():
    column = read([{"x": "Traceback " * 500 if at % 3 == 2 else 0.5} for at in range(3000)]).column("x")
    assert (column.kind, column.fault[0]) == ("number", 2)


def test_frames_and_numpy_scalars():
    pandas, numpy = pytest.importorskip("pandas"), pytest.importorskip("numpy")
    named = numpy.array([{"name": "x", "score": numpy.float32(0.1)}])
    frame = pandas.DataFrame({"id": [1, 2], "s": [{"a": numpy.bool_(True)}, math.nan], "all": [named, None]})
    sheet = read(frame)
    assert names(sheet) == ["", "id", "s.a", "x"]
    assert (numbers(sheet, "s.a"), numbers(sheet, "x")) == ([1, None], [float(numpy.float32(0.1)), None])


def test_the_fault_among_verdicts_is_the_odd_word():
    assert column_of(["pass", "fail", "error"]).fault == (2, "the score 'error' is not one of the verdicts pass/fail")


@pytest.mark.parametrize("last_line", ["#tag", "# A heading"])
def test_a_quoted_tsv_cell_may_end_in_a_line_like_a_comment(last_line):
    text = f'id\tx\ta\tb\nq0\t0.5\t"one\ntwo"\t"x\ny"\nq1\t0.25\t"see\n{last_line}"\t"plain"\nq2\t1\tshort\ttwo words\n'
    assert numbers(read(text), "x") == [0.5, 0.25, 1]


@pytest.mark.parametrize(("words", "kind"), [(0, "number"), (14_000, "number"), (16_000, "text"), (30_000, "text")])
def test_the_kind_of_a_large_column_is_that_of_most_cells(words, kind):
    assert read({"id": range(30_000), "x": ["skipped"] * words + ["0.5"] * (30_000 - words)}).column("x").kind == kind


def test_a_closed_sheet_can_be_pickled():
    sheet = read(lines([{"id": at, "text": "x" * 5000} for at in range(300)]))
    sheet.close()
    assert pickle.loads(pickle.dumps(sheet.column("id"))).labels()[-1] == "299"


@pytest.mark.parametrize("odd_cell", ["0.5", "", "1E5", "ff", "é", "1_0", "+1.50e+00"])
def test_long_numbers_keep_their_exact_text(odd_cell):
    rng = random.Random(0)
    for size in (20, 21, 22, 23, 6000):
        cells = [repr(rng.uniform(-1, 1) * 10.0 ** rng.randrange(-20, 20)) for _ in range(size)] + [odd_cell]
        sheet = read("id,x\n" + "".join(f"q{at},{cell}\n" for at, cell in enumerate(cells)))
        assert sheet.column("x").labels() == cells
        assert numbers(sheet, "x")[:-1] == list(map(float, cells[:-1]))
        assert (sheet.column("x").first_with("."), sheet.column("x").first_with(",")) == ((0, cells[0]), None)
