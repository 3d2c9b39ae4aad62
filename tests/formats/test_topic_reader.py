"""Every form of runs and qrels gives the clean result, or an error that names the cause."""

import bz2
import collections
import gzip
import io
import json
import lzma
import math
import random
from types import SimpleNamespace

import pytest
from support import qrels_text, run_text, triples

from trec_eval import Evaluator, InputError, TrecEvalWarning, evaluate, read_qrels, read_run
from trec_eval.formats.rankings.runs_and_qrels import RunReader, ranking_options
from trec_eval.formats.tables import source

QRELS = {"1": {"10": 1, "20": 0, "30": 2}, "2": {"40": 1}}
RUN = {"1": {"20": 3.5, "30": 2.25, "10": -1.5}, "2": {"50": 2.0, "40": 1.0}}
CLEAN = {"1": {"map": (1 / 2 + 2 / 3) / 2, "num_ret": 3}, "2": {"map": 1 / 2, "num_ret": 2}}
RANKED = [(t, d, rank, score) for t, scores in RUN.items() for rank, (d, score) in enumerate(scores.items(), 1)]
HITS = {t: [{"_id": d, "name": d, "_score": s} for d, s in reversed(each.items())] for t, each in RUN.items()}
COLUMNS = dict(zip(["query", "docid", "score"], map(list, zip(*triples(RUN)))))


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
    "decimal commas in a tsv": table(triples(RUN), "\t", "qid docid score").replace(".", ","),
    "title with column words": "Run scores per query (run 3)\n" + table(triples(RUN), ",", "qid docno score"),
    "joined tables": "".join(table([row], ",", "qid docno score") for row in triples(RUN)),
    "one system": table(((*row, "mine") for row in triples(RUN)), ",", "user_id item_id score model"),
    "distances": table(((t, d, -s) for t, d, s in triples(RUN)), ",", "qid docno distance"),
    "ranks with a tie below": "qid,docno,rank\n1,20,1\n1,30,2.5\n1,10,2.5\n2,50,1\n2,40,2\n",
    "hits": json_lines(((t, "text", hits) for t, hits in HITS.items()), "query_id", "query", "hits"),
    "hits by topic": json.dumps(HITS),
    "parallel lists": json_lines(((t, list(d), list(d.values())) for t, d in RUN.items()), "qid", "docid", "score"),
    "mteb": json.dumps({"mteb_model_meta": {"model_name": "m", "revision": "1"}, "default": {"test": RUN}}),
    "pandas json": json.dumps({name: dict(enumerate(cells)) for name, cells in COLUMNS.items()}),
    "spaces with header": table(triples(RUN), "  ", "topic doc score"),
}
QRELS_FILES = {
    "trec": qrels_text(QRELS),
    "repeated": qrels_text(QRELS) * 2,
    "whole floats": qrels_text(QRELS).replace("\n", ".0\n"),
    "quepid": table(triples(QRELS), ",", "query docid rating"),
    "ntcir": table((t, d, f"L{grade}") for t, d, grade in triples(QRELS)),
    "relevant ids": '{"1": [10, 30], "2": ["40"]}',
    "relevant ids in rows": '{"qid": 1, "doc_id": [10, 30]}\n{"qid": 2, "doc_id": [40]}\n',
    "true and false": table(((t, d, grade > 0) for t, d, grade in triples(QRELS)), ",", "qid docid label"),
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
        COLUMNS,
        [SimpleNamespace(qid=t, docno=d, score=s) for t, d, s in triples(RUN)],
        {t: [SimpleNamespace(docid=d, score=s) for d, s in each.items()] for t, each in RUN.items()},
        {topic: [{"id": d, "text": "words"} for d in each] for topic, each in RUN.items()},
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
    with pytest.raises(InputError, match=r"row 2.*the score is missing"):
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
    "a space only between tabs": "1 Q0 New York 1 2 t\n",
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
    "could mark decimals or thousands": "qid\tdocno\tscore\n1\t10\t1,234\n",
    "line 4.*document id is empty": 'qid,docno,score,text\n1,10,1,"a\nb"\n1,,2,c\n',
    "line 2.*badly quoted": 'qid,docno,score\n1,"10,1\n',
    "line 2: expected 3 columns": 'qid,docno,score\n# a "b,"c\n1,10,1"\n',
    "several systems: 'a', 'b'.*--column system=": "system,qid,docno,score\na,1,10,1\nb,1,20,2\n",
    "two columns are named 'score'": "qid,docno,score,Score\n1,10,1,2\n",
    "several runs: 'en/dev', 'en/test'": json.dumps({"mteb_model_meta": {}, "en": {"dev": RUN, "test": RUN}}),
    "several columns hold lists.*'a', 'b'": json.dumps({"qid": 1, "a": HITS["1"], "b": HITS["1"]}),
    "no score column.*'logit'": json.dumps({"1": [{"doc_id": "10", "logit": 0.5}]}),
    "line 2: expected a JSON object with distinct keys": '{"qid":1,"docno":"a","score":1}\n{"qid":1,"qid":2}\n',
    "fourth column counts": "1 10 900 0\n1 20 893 1\n",
    "line 2.*space only between tabs": GOOD + "1 Q0 Apollo 11 2 1.5 t\n",
    "Parquet.*pass the frame": b"PAR1\x15\x04\x00\xff",
    "Excel.*pass the frame": b"PK\x03\x04\x14\x00",
    "line 2.*TSV cell cannot hold a tab": 'qid\tdocno\tscore\tmy text\n1\t10\t1\t"a\tb"\n',
    "data above the header": "1,20,3\nqid,docno,score\n1,10,1\n",
    "ranked twice": '{"1": {"10": 1, "10": 2}}',
    "appears twice": '{"1": {"10": 1}, "1": {"20": 2}}',
    "nan is not a number": '{"1": {"10": NaN}}',
    "line 2: invalid JSON": '{"1":\n{"10": }}',
    "line 2.*the score is missing": '{"qid":1,"docno":"a","score":1}\n{"qid":1,"docno":"b"}\n',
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
    "'0.5' is not a whole number.*--fractional-grades": "qid,docno,label\n1,10,0.5\n",
    "two grades, 1 and 0; the second column varies.*subtopics": "1 1 10 1\n1 2 10 0\n",
    "Five columns": "1 0 10 1 1\n",
    "no document column.*'Reply_ID'.*--column document=": "Query_ID,Reply_ID,First,Second\n1,10,1,1\n",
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
        ({"1": {"10": None}}, "the score is missing"),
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


def read(text, **options):
    reader = RunReader(io.StringIO(text) if isinstance(text, str) else text, ranking_options(**options))
    return {topic: each.as_dict() for topic, each in reader.topics()}, reader.findings()


def test_arrow_numpy_and_indexed_frames():
    numpy, pandas, pyarrow = map(pytest.importorskip, ["numpy", "pandas", "pyarrow"])
    records = numpy.rec.fromrecords([row[:3] for row in RANKED], names="qid,docno,rank")
    for run in (records, pyarrow.table(COLUMNS), pandas.DataFrame(COLUMNS).set_index(["query", "docid"])):
        assert scores(QRELS, run) == CLEAN


def test_objects_with_to_dict_and_sets_of_relevant_ids():
    assert scores({"1": {10, 30}, "2": frozenset(["40"])}, SimpleNamespace(to_dict=lambda: RUN)) == CLEAN


def test_below_a_header_a_hash_starts_a_comment_only_in_a_row_of_another_width():
    text = 'query,docno,score,text\n# a remark\n#4 screws,a,2,"Intro\n# Heading"\n'
    assert read(text)[0] == {"#4 screws": {"a": 2}}


def test_a_trec_comment_that_could_be_data_gets_a_note():
    topics, reader = read("# a remark\n#4 Q0 a 1 2 t\n" + GOOD)
    assert list(topics) == ["1"]
    assert "skipped 1 line starting with # that could be data; the first is line 2" in reader.notes[0]
    assert read("# a remark\n#another\n" + GOOD)[1].notes == []


@pytest.mark.parametrize("lines", [[0, 1], [1, 0]])
def test_between_tabs_an_id_may_hold_spaces(lines):
    rows = ["1\tQ0\tApollo 11\t1\t9.5\tr\n", "1\tQ0\tMoon\t2\t8\tr\n"]
    assert read("".join(rows[at] for at in lines))[0] == {"1": {"Apollo 11": 9.5, "Moon": 8}}


def test_a_json_line_may_pass_the_limit_of_other_lines():
    line = json.dumps({"qid": 1, "docno": "a", "score": 1, "text": "x" * 2**21}) + "\n"
    assert read(line + line.replace('"a"', '"b"'))[0] == {"1": {"a": 1, "b": 1}}


def test_the_users_word_outranks_known_names():
    topics, reader = read("qid,q,docno,score,new\nx,1,a,0,2\n", columns={"topic": "Q", "score": "new", "grade": "g"})
    assert (topics, reader.used_roles) == ({"1": {"a": 2}}, {"topic", "score"})


def test_an_empty_name_says_that_no_column_has_the_role():
    assert read("qid,docno,name,score\n1,a,Oak,2\n1,b,Elm,1\n", columns={"system": ""})[0] == {"1": {"a": 2, "b": 1}}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"topic": "nope"}, "no column 'nope', which was given as the topic; found 'q', 'docno', 'score'$"),
        ({"topic": "docno", "document": "docno"}, "two roles"),
        ({"subject": "q"}, "role must be one of topic"),
        (["q"], "must map roles"),
    ],
)
def test_bad_columns(columns, message):
    with pytest.raises(InputError, match=message):
        read("q,docno,score\n1,a,1\n", columns=columns)


@pytest.mark.parametrize("qrels", ["1 0 a 0.5\n1 0 b 2.0\n", {"1": {"a": 0.5, "b": 2.0}}, [(1, "a", 0.5), (1, "b", 2)]])
def test_fractional_grades_keep_whole_ones_whole(qrels):
    assert (
        repr(read_qrels(io.StringIO(qrels) if isinstance(qrels, str) else qrels, fractional_grades=True))
        == "{'1': {'a': 0.5, 'b': 2}}"
    )


def test_details_give_each_topics_ranks_and_all_tags():
    reader = RunReader(io.StringIO("1 Q0 a 1 3 x\n2 Q0 b 7 2 y\n1 Q0 c 2 1 x\n"), ranking_options(), details=True)
    assert {topic: dict(zip(each.documents, reader.ranks)) for topic, each in reader.topics()} == {
        "1": {"a": "1", "c": "2"},
        "2": {"b": "7"},
    }
    assert reader.tags == {"x", "y"}


@pytest.mark.parametrize(
    ("odd", "is_bad"), [({7: 1.0}, 0), (["7"], 0), ({"7": "1"}, 0), ({"": 1.0}, 1), ({"7": float("nan")}, 1)]
)
@pytest.mark.parametrize("at", [0, 5, 299])
def test_one_odd_topic_among_many_plain_dicts(odd, is_bad, at):
    run = {str(topic): odd if topic == at else {"7": 1.0} for topic in range(300)}
    if is_bad:
        with pytest.raises(InputError, match=f"topic '{at}'"):
            read_run(run)
    else:
        assert read_run(run) == {str(topic): {"7": 1.0} for topic in range(300)}


def test_any_spelling_and_order_of_scores_ranks_as_a_plain_sort_does(monkeypatch):
    odd = ["-1.50", "+2.00", "1e1", "07.50", ".50", "3.", "100000.00", "2.5", "9007199254740993", "9007199254740992"]
    odd += ["-2e-3", "0.12345678901234567", "0.12345678901234568", "-0.0", "0"]
    for seed in range(600):
        rng = random.Random(seed)
        monkeypatch.setattr(source, "BLOCK", rng.choice([1, 70, 300, 30000]))
        decimals, oddness = rng.choice([0, 1, 2, 2, 14]), rng.choice([0, 0, 0.03, 0.3])
        rows = [
            (topic, document, rng.choice(odd) if rng.random() < oddness else f"{rng.randrange(60) / 4:.{decimals}f}")
            for topic in "123"
            for document in "abcdefgh"
        ]
        if rng.random() < 0.5:
            rows.sort(key=lambda row: (row[0], -float(row[2])))
        rows.append(rows.pop(rng.choice([-1, -1, 3])))
        text = "".join(f"{topic} Q0 {document} 1 {score} tag\n" for topic, document, score in rows)
        grades = {document: rng.randint(1, 9) for document in rng.sample("abcdefgh", rng.randint(1, 8))}
        result = evaluate(dict.fromkeys("123", grades), io.StringIO(text), "relstring", order="score")
        for topic in "123":
            ranking = sorted(((float(score), each) for own, each, score in rows if own == topic), reverse=True)
            assert result[topic]["relstring"] == "".join(str(grades.get(each, "-")) for _, each in ranking), seed


@pytest.mark.parametrize("scores", [("1", ""), ("1.0", "."), ("1.0", "1_.0"), ("1.0", "1.1.0"), ("nan", "nan")])
def test_no_bad_score_gets_through(scores):
    text = "qid,docid,score\n1,a,{}\n1,b,{}\n".format(*scores)
    with pytest.raises(InputError, match="score"):
        read_run(io.StringIO(text))


@pytest.mark.parametrize("plain_rows", [0, 1, 3])
def test_ids_may_be_a_subclass_of_text_from_any_row_on(plain_rows):
    class Name(str):
        pass

    rows = list(triples(RUN))
    rows[plain_rows:] = [(Name(topic), Name(document), score) for topic, document, score in rows[plain_rows:]]
    found = scores(QRELS, rows)
    assert found == CLEAN
    assert set(map(type, found)) == {str}


def test_the_plain_readers_take_the_options_that_their_errors_advise():
    text = "frage,docno,wert\nsüß,a,2\n".encode("cp1252")
    for reader, role in [(read_run, "score"), (read_qrels, "grade")]:
        with pytest.raises(InputError, match="encoding="):
            reader(io.BytesIO(text))
        with pytest.raises(InputError, match="columns="):
            reader(io.BytesIO(text), encoding="cp1252")
        assert reader(io.BytesIO(text), encoding="cp1252", columns={"topic": "frage", role: "wert"}) == {
            "süß": {"a": 2}
        }
        with pytest.raises(InputError, match="has no effect"):
            reader({"1": {"a": 1}}, columns={role: "wert"})


def test_the_c_style_call_takes_an_encoding(write, command):
    qrels, run = write("q", "é 0 a 1\n".encode("utf-16")), write("r", "é Q0 a 1 2 x\n".encode("utf-16"))
    assert "1.0000" in command("-m", "map", "--encoding", "utf-16", qrels, run).out


def test_an_unrated_row_is_no_judgment_but_an_empty_grade_is_an_error():
    rows = "oak,a,3\noak,b,\nelm\nfir,,\nash,c,0\n"
    assert read_qrels(io.StringIO("query,docid,rating\n" + rows)) == {"oak": {"a": 3}, "ash": {"c": 0}}
    with pytest.raises(InputError, match=r"line 3.*grade"):
        read_qrels(io.StringIO("query,docid,grade\n" + rows))


def test_a_filled_work_sheet_gives_back_ids_that_look_like_formulas():
    diff = Evaluator({"-7": {"a": 1}, "z": {"a": 1}}, "P@1").diff({"-7": ["a"], "z": ["a"]}, {"-7": ["=b"], "z": ["a"]})
    assert read_qrels(io.StringIO(diff.unjudged.to_csv().replace("=b,", "=b,1"))) == {"-7": {"=b": 1}}
