"""Every form of runs and qrels gives the clean result, or an error that names the cause."""

import bz2
import collections
import gzip
import io
import json
import lzma
import math

import pytest
from support import qrels_text, run_text, triples

from trec_eval import InputError, TrecEvalWarning, evaluate

QRELS = {"1": {"10": 1, "20": 0, "30": 2}, "2": {"40": 1}}
RUN = {"1": {"20": 3.5, "30": 2.25, "10": -1.5}, "2": {"50": 2.0, "40": 1.0}}
CLEAN = {"1": {"map": (1 / 2 + 2 / 3) / 2, "num_ret": 3}, "2": {"map": 1 / 2, "num_ret": 2}}
RANKED = [(t, d, rank, score) for t, scores in RUN.items() for rank, (d, score) in enumerate(scores.items(), 1)]


def scores(qrels, run):
    return evaluate(qrels, run, ["map", "num_ret"]).per_query()


def table(rows, separator=" ", header=None):
    return "".join(separator.join(map(str, row)) + "\n" for row in ([header.split()] if header else []) + list(rows))


def json_lines(rows, *names):
    return "".join(json.dumps(dict(zip(names, row))) + "\n" for row in rows)


RUN_FILES = {
    "trec": run_text(RUN),
    "remarks": run_text(RUN, "tag and more"),
    "ranks": table((row[:3] for row in RANKED), "\t"),
    "ranks from zero": table((t, d, rank - 1) for t, d, rank, _ in RANKED),
    "three columns of scores": table(triples(RUN)),
    "four columns": table(RANKED, "\t"),
    "json": json.dumps(RUN, indent=1),
    "json rows": json.dumps([{"qid": t, "docno": d, "score": s} for t, d, s in triples(RUN)]),
    "json lines": json_lines(triples(RUN), "query_id", "doc_id", "score"),
    "csv": table(RANKED, ",", "qid docno rank score"),
    "trec with header": "qid Q0 docid rank score tag\n" + run_text(RUN),
    "csv without header": table(RANKED, ", "),
    "quoted": table(((f'"{d}"', s, f'"{t}"') for t, d, s in triples(RUN)), ",", '"Doc-ID" SCORE Query_Id'),
    "quoted ids": table((t, "Q0", f'"{d}"', rank, s, "x") for t, d, rank, s in RANKED),
    "semicolons": "Run; final;\n;;\n" + table(triples(RUN), ";", "qid docid score").replace(".", ","),
    "titled tsv": "Results by query\n\n" + table((row[:3] for row in RANKED), "\t", "qid pid rank"),
    "tsv with stray quotes": table(
        ((f'"{t}"', d, s, ['"a', 'b"'][rank % 2]) for t, d, rank, s in RANKED), "\t", "qid pid score text"
    ),
    "index column": table(((at, *row) for at, row in enumerate(triples(RUN))), ",", '"" qid docno score'),
    "spaces with header": table(triples(RUN), "  ", "topic doc score"),
}
QRELS_FILES = {
    "trec": qrels_text(QRELS),
    "repeated": qrels_text(QRELS) * 2,
    "whole floats": qrels_text(QRELS).replace("\n", ".0\n"),
    "beir": table(triples(QRELS), "\t", "query-id corpus-id score"),
    "json": json.dumps(QRELS),
    "json lines": json_lines(triples(QRELS), "qid", "docno", "label"),
    "csv": table(triples(QRELS), ",", "query_id doc_id relevance"),
}
RESAVED = {
    "as is": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "comments": lambda text: (text if text[0] in "[{" else '# one, "two\n# three\n' + text).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bz2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}


@pytest.mark.parametrize("resave", RESAVED)
def test_files_as_people_save_them(resave, write):
    for name, text in RUN_FILES.items():
        assert scores(QRELS, write("run", RESAVED[resave](text))) == CLEAN, name
    for name, text in QRELS_FILES.items():
        assert scores(io.BytesIO(RESAVED[resave](text)), RUN) == CLEAN, name


def test_quotes_in_a_trec_file_are_part_of_the_id():
    assert scores({"1": {'"Heroes"': 1}}, io.StringIO('1 Q0 "Heroes" 1 2 t\n1 Q0 b 2 1 t\n'))["1"]["map"] == 1


def test_open_files_stay_open(write):
    with open(write("run", run_text(RUN))) as file:
        assert scores(io.StringIO(qrels_text(QRELS)), file) == CLEAN
        assert not file.closed


def test_forms_in_memory():
    Scored = collections.namedtuple("Scored", "score query_id doc_id")
    Judged = collections.namedtuple("Judged", "query_id doc_id relevance iteration")
    numbered = {int(topic): {int(d): score for d, score in each.items()} for topic, each in RUN.items()}
    for run in (
        numbered,
        triples(numbered),
        iter(triples(RUN)[::-1]),
        [Scored(s, t, d) for t, d, s in triples(RUN)],
        {topic: list(each) for topic, each in RUN.items()},
        {topic: list(each.items()) for topic, each in RUN.items()},
    ):
        assert scores([Judged(*row, "0") for row in triples(QRELS)], run) == CLEAN


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames(library):
    frame = pytest.importorskip(library).DataFrame
    topics, documents, _, values = map(list, zip(*RANKED))
    run = frame(
        {"query": ["text"] * 5, "docid": [0] * 5, "qid": list(map(int, topics)), "docno": documents, "score": values}
    )
    qrels = frame(dict(zip(["query_id", "doc_id", "rel"], map(list, zip(*triples(QRELS))))))
    assert scores(qrels, run[::-1]) == CLEAN
    with pytest.raises(InputError, match=r"row 2.*not a number"):
        scores(qrels, frame({"qid": [1, 1], "docno": ["a", "b"], "score": [1.0, None]}))
    with pytest.raises(InputError, match=r"no document column.*found 'qid', 'x'"):
        scores(qrels, frame({"qid": [1], "x": [1]}))


def test_numpy_scalars():
    numpy = pytest.importorskip("numpy")
    run = {numpy.int64(t): {numpy.str_(d): numpy.float32(s) for d, s in each.items()} for t, each in RUN.items()}
    qrels = {t: {numpy.int32(d): numpy.int8(grade) for d, grade in each.items()} for t, each in QRELS.items()}
    assert scores(qrels, run) == CLEAN
    assert scores(qrels, {topic: numpy.array(list(each), dtype=int) for topic, each in RUN.items()}) == CLEAN


def test_a_late_fraction_makes_a_third_column_scores():
    text = "1 20 3\n1 30 2\n1 10 1\n2 50 2\n2 40 1.5\n"
    assert scores(QRELS, io.StringIO(text)) == CLEAN


def test_joined_files_with_byte_order_marks():
    parts = (run_text({topic: each}).encode("utf-8-sig") for topic, each in RUN.items())
    assert scores(QRELS, io.BytesIO(b"".join(parts))) == CLEAN


def test_a_run_with_foreign_ids_gets_a_warning():
    with pytest.warns(TrecEvalWarning, match="'D7', and the qrels such as '7'"):
        scores({topic: {"7": 1} for topic in range(10)}, {topic: ["D7"] for topic in range(10)})


GOOD = "1 Q0 10 1 2 t\n"
BAD_RUNS = {
    "line 3.*topic '1', document '10'.*twice": GOOD + "2 Q0 10 1 2 t\n" + GOOD,
    "line 3.*expected 6 columns.*found 5": GOOD + "\n1 Q0 20 1 t\n",
    r"line 2.*topic '1'.*'tensor\(8.\)'": GOOD + "1 Q0 20 1 tensor(8.) t\n",
    "line 1.*'NaN'": "1 Q0 20 1 NaN t\n",
    "saved as decimal numbers": "qid,docno,score\n1,10.0,1\n2,40.0,1\n",
    "line 1: invalid JSON": '{ // a remark\n"1": {"10": 1}}',
    "run together": GOOD.strip() + GOOD,
    "may not hold a space": "1 Q0 New York 1 2 t\n",
    "looks like qrels": qrels_text(QRELS),
    "these are qrels": QRELS_FILES["csv"],
    "cannot tell.*do not count": "1 10 500\n1 20 300\n",
    "cannot tell.*count down": "1 10 2\n1 20 1\n",
    "another order": "1 10 0.5 1\n",
    "counts like a rank": "1 10 30.0 1\n1 20 20.0 2\n",
    "cannot tell.*0 or 1": "1 10 0\n1 20 1\n",
    "no topic column": "question,doc_id,score\n1,10,1\n",
    "line 3.*both commas and points": "qid;docno;score\n1;10;1.234\n1;20;987,5\n",
    "line 2.*expected 3 columns": "qid,docno,score\n1,10,0,5\n",
    "decimal commas need semicolons": "qid\tdocno\tscore\n1\t10\t1,234\n",
    "line 4.*document id is empty": 'qid,docno,score,text\n1,10,1,"a\nb"\n1,,2,c\n',
    "line 2.*badly quoted": 'qid,docno,score\n1,"10,1\n',
    "data above the header": "1,20,3\nqid,docno,score\n1,10,1\n",
    "ranked twice": '{"1": {"10": 1, "10": 2}}',
    "appears twice": '{"1": {"10": 1}, "1": {"20": 2}}',
    "nan is not a number": '{"1": {"10": NaN}}',
    "line 2: invalid JSON": '{"1":\n{"10": }}',
    "line 2: no field 'score'": '{"qid":1,"docno":"a","score":1}\n{"qid":1,"docno":"b"}\n',
    "nested too deeply": "[" * 200_000,
    "file is empty": "\n# nothing\n",
    "run is empty": "qid,docno,score\n",
    "line 2.*limit of 1 MiB": GOOD + "x" * (2**20 + 1) + "\n",
    "not UTF-8.*UTF-16": GOOD.encode("utf-16"),
    "NUL byte": GOOD.encode("utf-16-le"),
    r"not UTF-8.*caf\\xe9": "1 Q0 café 1 2 t\n".encode("latin-1"),
    "cut-off or corrupt.*gzip": gzip.compress(run_text(RUN).encode())[:-9],
    "cut-off or corrupt.*bz2": bz2.compress(run_text(RUN).encode())[:30] + b"x" * 50,
    "cut-off or corrupt.*lzma": lzma.compress(run_text(RUN).encode())[:40] + b"x" * 50,
}
BAD_QRELS = {
    "line 1.*'0.6' is not a whole number": "1 0 10 0.6\n",
    "line 3.*topic '1', document '10': two grades, 1 and 2": "1 0 10 1\n2 0 10 0\n1 0 10 2\n",
    "found 6.*swapped": run_text(RUN),
    "this is a run": RUN_FILES["csv"],
    "need a header": "1 10 1\n",
    "beyond the limit": "1 0 10 1e300\n",
}


@pytest.mark.parametrize("message", [*BAD_RUNS, *BAD_QRELS])
def test_bad_files(message, write, command):
    path = write("bad", {**BAD_RUNS, **BAD_QRELS}[message])
    pair = (write("qrels", qrels_text(QRELS)), path) if message in BAD_RUNS else (path, write("run", run_text(RUN)))
    with pytest.raises(InputError, match=message) as error:
        scores(*pair)
    assert error.value.path == path
    result = command(*pair)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (".", "folder"),
        ("no-such-file", "cannot open"),
        (GOOD, "io.StringIO"),
        (None, "expected a path"),
        ({"1": {"10": None}}, "None is not a number"),
        ({"1": {"10": math.nan}}, "nan is not a number"),
        ({"1": {10: 1, "10": 2}}, "ranked twice"),
        ({"1": ["10", "10"]}, "ranked twice"),
        ({"1": {"10", "20"}}, "rank order"),
        ([collections.namedtuple("Hit", "qid id rank")("1", "10", 1)], "no document column"),
        ({1.0: {"10": 1}}, "text or an integer"),
        ([("1", "10", 1), ("1", "Q0", "20", 1)], "row 2"),
    ],
)
def test_bad_objects(run, message):
    with pytest.raises(InputError, match=message):
        scores(QRELS, run)
