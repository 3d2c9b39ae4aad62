"""Score files that could lead the gate to pass on the wrong thing."""

import json

import pytest

from trec_eval import InputError, Scores

VALUES = [0.3 + at % 7 / 10 for at in range(60)]


@pytest.fixture
def table(write):
    def make(name, header, row=lambda at, x: x):
        return write(f"{name}.csv", f"id,{header}\n" + "".join(f"q{at},{row(at, x)}\n" for at, x in enumerate(VALUES)))

    return make


def gate(old, new, margin=0.2, **options):
    return Scores.read({"old": old, "new": new}, **options).gate("old", "new", margin)


@pytest.mark.parametrize("options", [{}, {"better": "higher"}, {"better": "higher", "measures": "grounded"}])
def test_another_column_does_not_stand_in(table, options):
    with pytest.raises(InputError, match="grounded"):
        gate(table("a", "grounded"), table("b", "fluency"), **options)


def test_lone_columns_of_unnamed_files(table):
    files = [table("a", "grounded"), table("b", "fluency")]
    with pytest.raises(InputError, match="--column value=grounded,fluency"):
        Scores.read(files)
    assert Scores.read(files, columns={"value": ["grounded", "fluency"]}).systems == ("a", "b")


@pytest.mark.parametrize(("header", "row"), [("err", lambda at, x: x > 0.5), ("name,score", lambda at, x: f"ms,{x}")])
def test_a_direction_is_asked_for(table, header, row):
    with pytest.raises(InputError, match="higher or lower"):
        gate(table("a", header, row), table("b", header, row))


def test_one_direction_for_unlike_measures(table):
    files = [table(name, "acc,ms", lambda at, x: f"{x},{900 * x}") for name in "ab"]
    with pytest.raises(InputError, match=r"(?s)--better acc=higher\|lower.*--better ms=higher\|lower"):
        gate(*files, measures=["acc", "ms"])
    assert any("better on ms too" in note for note in gate(*files, measures=["acc", "ms"], better="higher").notes)


def test_a_word_does_not_hide_a_column(table):
    files = [table(name, "acc,correct", lambda at, x: f"{x},{'skipped' if at < 55 else x}") for name in "ab"]
    with pytest.raises(InputError, match="which measures to check, among 'acc', 'correct'"):
        gate(*files, better="higher")
    with pytest.raises(InputError, match="skipped"):
        gate(*files, better="higher", measures=["acc", "correct"])


def test_passes_that_mean_nothing(table):
    with pytest.raises(InputError, match="zero on every topic"):
        gate(*(table(name, "map", lambda at, x: 0) for name in "ab"))
    assert (
        "zero on every topic of bpref" in gate(*(table(n, "map,bpref", lambda at, x: f"{x},0") for n in "ab")).summary()
    )
    old, new = table("a", "map"), table("b", "map")
    assert "spans all" in gate(old, new, 2).summary()
    assert "spans all" not in gate(old, new).summary()
    fractions, percentages = table("c", "acc"), table("d", "acc", lambda at, x: 100 * x)
    assert "100 times" in gate(fractions, percentages, better="higher").summary()


def test_harness_samples():
    rows = [{"doc_id": at, "target": at, "filter": "a", "metrics": ["acc"], "acc": 1.0} for at in range(4)]
    assert Scores.read(rows).measures == ("acc",)
    rows += [{**row, "filter": "b"} for row in rows]
    with pytest.raises(InputError, match="--where filter=a"):
        Scores.read(rows)
    assert Scores.read(rows, columns={"measure": "filter", "value": "acc"}).measures == ("a", "b")


@pytest.mark.parametrize(("column", "role"), [("seed", "seed"), ("model", "system")])
def test_a_column_that_describes_each_request(table, column, role):
    path = table("a", f"acc,{column}", lambda at, x: f"{x},{at if role == 'seed' else 'xy'[at % 2]}")
    with pytest.raises(InputError, match=f"--column {role}="):
        Scores.read(path)
    assert Scores.read(path, columns={role: ""}).measures == ("acc",)


def test_repeated_samples_get_a_hint():
    with pytest.raises(InputError, match=r"--average-repeats.*id of its own"):
        Scores.read([{"id": "q", "sample": at, "acc": 0.5} for at in range(2)])


def test_a_failing_slice_is_in_the_first_table(table, command):
    old = table("a", "map,kind", lambda at, x: f"{x},{'xy'[at % 2]}")
    new = table("b", "map,kind", lambda at, x: f"{x + (0.07, -0.05)[at % 2] + at % 3 / 99},{'xy'[at % 2]}")
    words = ["gate", "--scores", old, new, "--margin", "0.02", "--by", "kind"]
    done = command(*words, "--brief")
    assert "map in y  regression" in done.out
    assert "not read" not in done.out + done.err
    assert '"conditions"' in json.dumps(json.loads(command(*words, "--format", "json").out))


def test_series_and_frames():
    pandas = pytest.importorskip("pandas")
    series = pandas.Series(VALUES, name="ms")
    scores = Scores.read({"o": series, "n": series})
    assert (scores.systems, scores.measures) == (("o", "n"), ("ms",))
    with pytest.raises(InputError, match=r"Scores\.read"):
        Scores(series.to_frame())


def test_long_tables_of_papers():
    runs = [("a", ""), ("b", "1"), ("b", "2")]
    rows = [
        {"dataset": place, "name": name, "seed": seed, "qid": topic, "measure": measure, "value": 0.5}
        for place in "xy"
        for name, seed in runs
        for topic in (1, 2)
        for measure in ("nDCG@10", "AP(rel=2)")
    ]
    scores = Scores.read(rows)
    assert (scores.collections, scores.systems) == (("x", "y"), ("a", "b"))
    with pytest.raises(InputError, match=r"available: .*AP\(rel=2\)"):
        Scores.read(rows, ["ndcg_cut_10", "map"])
