import csv
import json
from pathlib import Path

import pytest
from support import python

QRELS = "q1 0 a 2\nq1 0 b 0\nq2 0 a 1\nq2 0 b 0\n"
OLD = "q1 Q0 a 1 2 old\nq1 Q0 b 2 1 old\nq2 Q0 b 1 2 old\nq2 Q0 a 2 1 old\n"
NEW = "q1 Q0 x 1 2 new\nq1 Q0 a 2 1 new\nq2 Q0 a 1 2 new\nq2 Q0 b 2 1 new\n"


@pytest.fixture(autouse=True)
def _files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"qrels.txt": QRELS, "model.txt": QRELS.replace("q2 0 b 0", "q2 0 b 2"), "old.run": OLD, "new.run": NEW}
    for name, text in {**texts, "topics.tsv": "q1\twhy is it so\nq2\twho knows\n"}.items():
        write(name, text)


@pytest.fixture
def typed(command):
    return lambda line: command(*line.split())


def test_diff_shows_a_named_topic_with_its_query(typed):
    done = typed("diff qrels.txt before=old.run after=new.run --topic q1 --topics topics.tsv -m RR")
    lines = [line.split() for line in done.out.splitlines()]
    assert (done.status, done.err) == (0, "")
    assert ["1", "a", "2", "2", "x", "?", "-"] in lines
    assert "Topic q1 (-0.5000): why is it so" in done.out
    assert "before 0.7500, after 0.7500" in " ".join(done.out.split())
    assert "Topic q2" not in done.out


def test_diff_reads_a_run_from_standard_input(tmp_path):
    words = "-m trec_eval diff qrels.txt - new.run -m P@1 --format json"
    done = python(*words.split(), cwd=tmp_path, input=OLD)
    assert json.loads(done.stdout)["unjudged"]["upper"] == 0.5


def test_diff_prints_the_same_with_workers(typed):
    one, two = (typed(f"diff qrels.txt old.run new.run --jobs {jobs}") for jobs in (1, 2))
    assert (two.status, two.out) == (0, one.out)


def test_diff_expands_a_pattern_that_the_shell_left_alone(typed):
    assert typed("diff qrels.txt *.run").out == typed("diff qrels.txt new.run old.run").out != ""
    assert "two runs" in typed("diff qrels.txt o*.run").err


def test_check_takes_a_list_of_topics_and_the_options_for_unanswered_ones(typed, write):
    write("topics.txt", "q1\nq2\nq3\nq4\nq5\n")
    statuses = [typed(f"check topics.txt old.run {flag}").status for flag in ("", "-c", "--skip-missing")]
    assert statuses == [2, 0, 0]


def test_check_reads_more_qrels_and_chunks(typed, write):
    write("more.csv", "topic,document,grade\nq1,x,1\n")
    write("chunked.run", "q1 Q0 x#1 1 3 t\nq1 Q0 x#2 2 2 t\nq2 Q0 a#1 1 1 t\n")
    done = typed("check qrels.txt chunked.run --chunks # --add-qrels more.csv --format json")
    [row] = json.loads(done.out)["rows"]
    assert (row["max_depth"], row["judged_at_10"]) == (1, 1)


def test_diff_takes_one_file_twice(typed):
    assert "same ndcg@10 on every topic" in typed("diff qrels.txt old.run old.run").out


def test_the_work_sheet_is_written_once(typed):
    words = "diff qrels.txt old.run new.run --judge-next todo.csv"
    assert typed(words).status == 0
    sheet = Path("todo.csv")
    assert [(row["topic"], row["document"]) for row in csv.DictReader(sheet.read_text().splitlines())] == [("q1", "x")]
    sheet.write_text("topic,document,grade\nq1,x,2\n")
    assert "does not overwrite" in typed(words).err
    assert sheet.read_text().endswith("q1,x,2\n")


def test_agree_with_and_without_runs(typed):
    [row] = json.loads(typed("agree qrels.txt model.txt -l 2 --format json").out)["rows"]
    assert (row["reference"], row["other"], row["raw_agreement"], row["binary_kappa"]) == (
        "reference",
        "model",
        0.75,
        0.5,
    )
    done = typed("agree qrels.txt model.txt old.run new.run -m P@1 --correction none --format json")
    assert json.loads(done.out)["means"][0] == {"system": "old", "reference": 0.5, "other": 1.0}
    assert json.loads(done.out)["correction"] == "none"


@pytest.mark.parametrize(
    "words",
    [
        "agree qrels.txt named.csv",
        "agree qrels.txt named.csv old.run new.run",
        "check named.csv old.run",
        "diff qrels.txt old.run new.run --topics texts.csv",
    ],
)
def test_a_named_column_may_be_in_any_one_input(typed, write, words):
    write("named.csv", "frage,docno,grade\nq1,a,1\nq1,b,0\nq2,a,1\nq2,b,0\n")
    write("texts.csv", "frage,text\nq1,warum\n")
    assert typed(f"{words} --column topic=frage").status == 0


@pytest.mark.parametrize(
    ("words", "status"),
    [("old.run new.run --max-depth 2", 0), ("old.run new.run --max-depth 1", 2), ("absent.run new.run", 2)],
)
def test_check_reports_every_run_and_exits_2_on_an_error(typed, words, status):
    done = typed(f"check qrels.txt {words} --format csv")
    assert (done.status, len(done.out.splitlines())) == (status, 3)
    assert ("the check failed for" in done.err) == bool(status)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("diff qrels.txt old.run", "diff needs QRELS BASELINE RUN"),
        ("diff qrels.txt a=old.run a=new.run", "two runs with different names"),
        ("diff qrels.txt old.run new.run --topic q9", "no topic 'q9'"),
        ("diff qrels.txt old.run new.run -m map --judge-next todo.csv", "needs a plain P@k or nDCG@k"),
        ("diff qrels.txt old.run new.run --judge-next todo.csv -o todo.csv", "a file of its own"),
        ("diff qrels.txt old.run new.run --topics topics.tsv -o topics.tsv --format text", "also an input"),
        ("diff qrels.txt old.run new.run -m P", "one measure is needed"),
        ("diff qrels.txt old.run new.run --topics q1", "--topic the id of one"),
        ("agree qrels.txt", "agree needs"),
        ("agree qrels.txt model.txt -J", "-J has no effect without runs"),
        ("agree qrels.txt old.run", "swapped"),
        ("check qrels.txt", "check needs"),
        ("check old.run qrels.txt", "swapped"),
    ],
)
def test_bad_input(typed, words, message):
    done = typed(words)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert not Path("todo.csv").exists()
