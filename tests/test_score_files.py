"""Every score format gives the clean table, or an error that names the cause."""

import gzip

import pytest

from trec_eval import InputError, ScoreTable, TrecEvalWarning

CLEAN = {"x": {"1": 0.5, "2": 0.25, "3": 1}, "y": {"1": 0.125, "2": 0, "3": 0.75}}
WIDE = "topic,x,y\n1,0.5,0.125\n2,0.25,0\n3,1,0.75\n"
CELLS = [(name, topic, score) for name, column in CLEAN.items() for topic, score in column.items()]
TABLES = {
    "wide": WIDE,
    "no topic column": "x,y\n0.5,0.125\n0.25,0\n1,0.75\n",
    "pandas index": WIDE.replace("topic", ""),
    "row numbers and ids": ",question_id,x,y\n0,1,0.5,0.125\n1,2,0.25,0\n2,3,1,0.75\n",
    "gdeval": "runid,topic,map,err@20\n" + "".join(f"{n},{t},{s},0\n" for n, t, s in CELLS) + "x,amean,0.6,0\n",
    "tabs": WIDE.replace(",", "\t"),
    "spaces": WIDE.replace(",", "  "),
    "semicolons": "Scores, final;;\n;;\n" + WIDE.replace(",", ";").replace(".", ","),
    "title and padding": "My results,,,\n" + WIDE.replace("\n", ",\n").replace("topic", "Query ID"),
    "long": "name,qid,measure,value\n" + "".join(f"{n},{t},AP,{s}\n{n},{t},P@5,0\n" for n, t, s in CELLS),
    "long without measure": "System\tTopic\tScore\n" + "".join(f"{n}\t{t}\t{s}\n" for n, t, s in CELLS),
    "a column a measure": "run,qid,map,P_5\n" + "".join(f"{n},{t},{s},0\n" for n, t, s in CELLS),
}
ONE_SYSTEM = {
    "trec_eval -q": "num_ret \t1\t5\nmap "
    "\t1\t0.5\nrelstring\t1\t'0-'\nmap\t2\t0.25\nmap\t3\t1\nrunid\tall\tz\nmap\tall\t0.6\n",
    "ir_measures -q": "1\tAP\t0.5\n2\tAP\t0.25\n3\tAP\t1.0\nall\tAP\t0.6\n",
    "re-saved": 'Results;;\n"map   ";"1";"0,5"\nMAP;2;0,25\nmap;3;1\n',
    "json": '{"1": {"map": 0.5, "P_5": 0}, "2": {"map": 0.25}, "3": {"map": 1}}',
    "wide frame": "query_id,map,ndcg_cut_10\n1,0.5,0\n2,0.25,0\n3,1,0\n",
    "tidy frame": "query_id,measure,value\n1,map,0.5\n2,map,0.25\n3,map,1\n",
    "two columns": "qid,score\n1,0.5\n2,0.25\n3,1\n",
}


def resaved(text):
    return text, ("\ufeff" + text.replace("\n", "\r\n\r\n")).encode(), gzip.compress(text.rstrip().encode())


@pytest.mark.parametrize("form", TABLES)
def test_tables(form, write):
    for content in resaved(TABLES[form]):
        assert ScoreTable.read(write("scores.csv", content)) == CLEAN


@pytest.mark.parametrize("form", ONE_SYSTEM)
def test_files_of_one_system(form, write):
    other = write("y.json", '{"1": {"AP": 0.125}, "2": {"AP": 0}, "3": {"AP": 0.75}}')
    for content in resaved(ONE_SYSTEM[form]):
        assert ScoreTable.read([write("x.txt", content), other], "MAP") == CLEAN


@pytest.mark.parametrize("form", ["wide", "no topic column"])
def test_a_system_named_like_an_id_column_is_kept(form, write):
    table = ScoreTable.read(write("scores.csv", TABLES[form].replace(",y", ",y_id")))
    assert table == {"x": CLEAN["x"], "y_id": CLEAN["y"]}


def test_a_wanted_measure_names_a_column(write):
    paths = [
        write(f"{name}.csv", "qid,faithful,ms\n" + "".join(f"{t},{s},9\n" for t, s in each.items()))
        for name, each in CLEAN.items()
    ]
    assert ScoreTable.read(paths, "faithful") == CLEAN


def test_of_many_stored_measures_the_usual_ones_are_gated(files, command, write):
    paths = [
        write(f"{at}.eval", command("-q", "-mall_trec", files.qrels, run).out) for at, run in enumerate(files.runs[::2])
    ]
    assert "PASS: on map, ndcg_cut_10," in command("gate", "--scores", *paths, "--margin", "0.01").out


def test_a_summary_row_is_no_topic(write):
    with pytest.warns(TrecEvalWarning, match="'Mean' is taken for a summary"):
        assert ScoreTable.read(write("scores.csv", WIDE + "Mean,0.58,0.29\n")) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WIDE.replace("0.25", "nan"), "line 3: system 'x', topic '2'.*'nan'"),
        (WIDE.replace("0.25", "0,25"), "line 3: expected 3 cells"),
        ("x,y\n0.5,0.1\n#DIV/0!,0.2\n", "line 3.*'#DIV/0!'"),
        (WIDE + "1,0,0\n", "line 5.*a second score"),
        (WIDE.replace("y", "x"), "a second score"),
        (WIDE.replace("topic", "number"), "cannot tell whether the column 'number'"),
        (WIDE.replace(",x,", ",,"), "no name"),
        (WIDE.partition("\n")[2], "no header"),
        ("system,401,402\nx,0.5,0.1\n", "no topic column"),
        ("map all 0.5\n", "-q"),
        ("[[1, 2]]", "expected JSON"),
        ('{"1": {"a": 1, "b": 1}}', "one measure is needed"),
    ],
)
def test_bad_files(text, message, write):
    with pytest.raises(InputError, match=message):
        ScoreTable.read(write("scores.csv", text))


def test_scores_on_the_commands(files, command, write, tmp_path):
    saved = [tmp_path / "baseline.json", tmp_path / "pruned.json"]
    for path, run in zip(saved, (files.baseline, files.pruned)):
        printed = write(f"{path.stem}.eval", command("-q", "-mmap", "-mndcg@10", "--save", path, files.qrels, run).out)
    expected = command("compare", files.qrels, files.baseline, files.pruned).out
    assert command("compare", "--scores", *saved).out == expected
    assert command("compare", files.qrels, saved[0], files.pruned).out == expected
    assert command("gate", "--scores", saved[0], printed, "--margin", "0.01").status == 1
    assert "different options" in command("gate", files.qrels, *saved, "--margin", "0.01", "-l2").err
    assert "no effect" in command("compare", "--scores", *saved, "-l2").err
