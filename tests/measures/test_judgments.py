"""The kinds of judgment: their forms, and a measure on the wrong one."""

import io
import json
import random
import re
from concurrent.futures import ProcessPoolExecutor

import pytest
from support import near

from trec_eval import Evaluator, InputError, evaluate

ROWS = [("1", "x", "a", 1), ("1", "y", "a", 0), ("1", "y", "b", 1), ("2", "x", "a", 1)]
RUN = {"1": ["a"], "2": ["a"]}
NAMES = ["query_id", "subtopic_id", "doc_id", "relevance"]
RECORDS = [dict(zip(NAMES, row)) for row in ROWS]


def text(rows, delimiter=" "):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


FORMS = {
    "tuples": lambda: ROWS,
    "integers": lambda: [(int(topic), ord(subtopic), *rest) for topic, subtopic, *rest in ROWS],
    "dicts": lambda: iter(RECORDS),
    "nested": lambda: {"1": {"x": {"a": 1}, "y": {"a": 0, "b": 1}}, "2": {"x": {"a": 1}}},
    "TREC": lambda: io.StringIO("# A comment\n" + text([*ROWS, ROWS[0]])),
    "CSV": lambda: io.StringIO(text([row[::-1] for row in [NAMES, *ROWS]], ",")),
    "bare CSV": lambda: io.StringIO(text(ROWS, ",")),
    "JSON Lines": lambda: io.StringIO("\n".join(map(json.dumps, RECORDS))),
    "pandas": lambda: pytest.importorskip("pandas").DataFrame(RECORDS).rename(columns={"subtopic_id": "iteration"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_subtopic_qrels(form):
    assert evaluate(FORMS[form](), RUN, "StRecall@1 num_rel").aggregate() == {"StRecall@1": 0.75, "num_rel": 3}


def test_a_label_column_may_be_named():
    qrels = io.StringIO(text([("qid", "aspect", "doc", "rel"), *ROWS], "\t"))
    assert evaluate(qrels, RUN, "strec@1", columns={"subtopic": "aspect"}).aggregate() == {"strec@1": 0.75}


ORDINARY, SUBTOPICS, FIVE = "1 0 a 1\n1 0 b 0\n", text(ROWS), "1 0 a s 1\n1 0 b s 0\n"


@pytest.mark.parametrize(
    ("qrels", "flags", "message"),
    [
        (ORDINARY, "-m alpha_nDCG@5", "'alpha_nDCG@5' needs qrels by subtopic, but these are ordinary qrels"),
        (ORDINARY, "-m map_avgjg", r"'map_avgjg' needs judgment groups \(-R qrels_jg\), but these are ordinary"),
        (ORDINARY, "-m prefs_simp", "'prefs_simp' needs preferences.*ordinary"),
        (ORDINARY, "-m xinfAP", "'xinfAP' needs a stratified sample.*four columns"),
        (ORDINARY, "-R prefs", "needs preferences.*subgroup.*four columns"),
        (FIVE, "-m NRBP", "'NRBP' needs qrels by subtopic.*five columns"),
        (FIVE, "-m map", "stratified sample"),
        (SUBTOPICS, "-m map", "subtopic"),
        (SUBTOPICS, "-m NRBP -m xinfAP", "'xinfAP' needs a stratified sample.*qrels by subtopic"),
        (SUBTOPICS, "-m NRBP -R qrels", "'NRBP' needs qrels by subtopic.*ordinary qrels"),
        (SUBTOPICS, "-m map -R qrels_jg", "'map' needs ordinary qrels.*judgment groups"),
        (SUBTOPICS, "-R trec", "must be one of qrels, qrels_jg"),
        ("qid doc rel\n1 a 1\n", "-m NRBP", "no subtopic column.*'NRBP' needs qrels by subtopic"),
        (SUBTOPICS + "1 x a 2\n", "-m NRBP", "line 5: topic '1', subtopic 'x': the document 'a' is judged twice"),
        (SUBTOPICS + "1 x a 1\n", "-R qrels_jg", "line 5: .*judged twice"),
        (SUBTOPICS + "1 x c 0.5\n", "-m NRBP", "line 5: the grade '0.5' is not a whole number"),
        (FIVE + "1 0 a other 1\n", "-m xinfAP", "line 3: topic '1': the document 'a' is judged twice"),
    ],
)
def test_the_wrong_kind_or_a_bad_line_is_named(qrels, flags, message, command, write):
    done = command("-c", *flags.split(), write("qrels", qrels), write("run", "1 Q0 a 1 1 x\n"))
    assert (done.status, done.out) == (2, "")
    assert re.search(message, done.err), done.err


@pytest.mark.parametrize("qrels", [{"1": {"a": 1}}, [("1", "a", 1)]])
def test_ordinary_qrels_in_memory_are_named(qrels):
    with pytest.raises(InputError, match=r"'NRBP' needs qrels by subtopic.*ordinary qrels"):
        Evaluator(qrels, "NRBP")


def test_a_measure_that_comes_later_needs_its_kind_too():
    with pytest.raises(InputError, match=r"'NRBP' needs qrels by subtopic.*ordinary qrels"):
        Evaluator({"1": {"a": 1}}, "map").scores({"a": RUN}, "NRBP")


@pytest.mark.parametrize("measure", ["nNRBP(beta=0.8)", "xinfAP", "map_avgjg", "prefs_pair", "Compat", "Hole@2"])
def test_every_kind_compares_on_workers_as_here(measure):
    rng = random.Random(0)
    rows = [(topic, "g", each, rng.randint(0, 2)) for topic in range(6) for each in "abcd"]
    if measure in ("xinfAP", "Compat", "Hole@2"):
        rows = [
            (topic, 0, each, label, grade) if measure == "xinfAP" else (topic, each, grade)
            for topic, label, each, grade in rows
        ]
    runs = {name: {topic: rng.sample("abcdyz", 4) for topic in range(6)} for name in ("old", "new")}
    evaluator = Evaluator(rows, measure)
    old, new = (evaluator.evaluate(run).aggregate()[measure] for run in runs.values())
    with ProcessPoolExecutor(1) as pool:
        assert evaluator.compare_all(runs, executor=pool).mean_diffs["new"]["old"] == near(new - old)
