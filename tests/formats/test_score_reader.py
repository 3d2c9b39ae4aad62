"""Every score format gives the clean table, or an error that names the cause."""

import gzip
import io
import json
import pickle

import pytest

from trec_eval import InputError, Scores, ScoreTable, evaluate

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
    "method": "method,query_id,ndcg@10\n" + "".join(f"{n},{t},{s}\n" for n, t, s in CELLS),
    "a total in the first column": "name,qid,value\n" + "".join(f"{n},{t},{s}\n" for n, t, s in CELLS) + "Total,,2.6\n",
    "text beside the systems": "topic,x,kind,y\n1,0.5,a,0.125\n2,0.25,b,0\n3,1,a,0.75\n",
    "numbered by a hash": WIDE.replace("topic", "#"),
    "quoted decimal commas": 'topic,x,y\n1,"0,5","0,125"\n2,"0,25",0\n3,1,"0,75"\n',
    "json rows": json.dumps([{"system": n, "topic": t, "score": s} for n, t, s in CELLS]),
    "a column a measure": "run,qid,map,P_5\n" + "".join(f"{n},{t},{s},0\n" for n, t, s in CELLS),
}
ONE_SYSTEM = {
    "trec_eval -q": "num_ret \t1\t5\nmap "
    "\t1\t0.5\nrelstring\t1\t'0-'\nmap\t2\t0.25\nmap\t3\t1\nrunid\tall\tz\nmap\tall\t0.6\n",
    "ir_measures -q": "1\tAP\t0.5\n2\tAP\t0.25\n3\tAP\t1.0\nall\tAP\t0.6\n",
    "re-saved": 'Results;;\n"map   ";"1";"0,5"\nMAP;2;0,25\nmap;3;1\n',
    "json": '{"1": {"map": 0.5, "P_5": 0}, "2": {"map": 0.25}, "3": {"map": 1}}',
    "ir_measures -q -o jsonl": "".join(
        json.dumps({"query_id": t, "measure": "AP", "value": s}) + "\n" for t, s in [*CLEAN["x"].items(), ("all", 0.6)]
    ),
    "ranx": json.dumps({"map": CLEAN["x"], "mrr": CLEAN["y"]}),
    "a custom measure first": "1\tmine\tnan\n1\tAP\t0.5\n2\tAP\t0.25\n3\tAP\t1\n",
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


def test_a_gate_reads_printed_measures_and_leaves_out_the_counts(files, command, write):
    paths = [write(f"{at}.eval", command("-q", files.qrels, run).out) for at, run in enumerate(files.runs[::2])]
    assert "Counts left out: num_ret" in command("gate", "--scores", *paths, "--margin", "0.01").out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WIDE.replace("0.25", "inf"), "line 3: system 'x', topic '2'.*'inf'"),
        (WIDE.replace("0.25", "0,25"), "line 3: expected 3 columns"),
        ("x,y\n0.5,0.1\n#DIV/0!,0.2\n", "line 3.*'#DIV/0!'"),
        (WIDE + "1,0,0\n", "line 5.*a second score"),
        (WIDE.replace("y", "x"), "two columns are named 'x'"),
        (WIDE.replace("topic", "number"), "cannot tell whether the column 'number'"),
        (WIDE.replace(",x,", ",,"), "no name"),
        (WIDE.partition("\n")[2], "no header"),
        ("system,401,402\nx,0.5,0.1\n", "no topic column"),
        ("map all 0.5\n", "-q"),
        ("[[1, 2]]", "need names"),
        ("topic,x,y\n1,45%,0.1\n2,50%,0.2\n", "line 2.*'45%' is not a number"),
        (WIDE + "#4 screws, brass,0.5,0.3\n", "line 5: expected 3 columns"),
        (WIDE + ",0.5,0.3\n", "line 5: the topic id is empty"),
        ('[{"q1": 0.1, "q2": 0.2, "q3": 0.1}, {"q1": 0.3, "q2": 0.2, "q3": 0.5}]', "no topic column"),
        ("no,x,y\n1,5,2\n2,4,1\n3,5,3\n", "the column 'no'.*--column topic=no"),
        ("engine_no,query_no,AP\n1,1,0.2\n1,2,0.3\n", "no topic column"),
        ("name,map,ndcg\nx,0.5,0.1\ny,0.4,0.3\n", "no topic column.*Means will not do"),
        ('{"ndcg@10": 0.4, "map": 0.3, "time": 9}', "means, not per-topic scores.*'ndcg@10', 'map'"),
        ('{"faithfulness": 0.4, "context_recall": 0.3}', "means, not per-topic"),
        (",x,y\nMAP,0.5,0.1\nP@5,0.4,0.3\n", "means, not per-topic"),
        ('{"task_name": "T", "scores": {"test": [{"ndcg_at_10": 0.4}]}}', "no per-topic scores"),
        ('{"mine": {"a": 0.1, "b": 0.2}}', "cannot tell whether 'mine' is a topic, a measure or a system"),
        ('{"1": {"map": 0.1}, "1": {"map": 0.2}}', "a second score"),
        ("doc_id,filter,acc\n0,strict,1\n0,loose,0\n", "line 3.*--column measure=filter"),
        ("qid,cluster,system,score\n1,a,x,1\n1,b,y,0\n", "line 3.*two values, 'a' and 'b'.*--column cluster="),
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
    expected = command("compare", files.qrels, files.baseline, files.pruned).out.partition("\nTo see where")[0]
    assert command("compare", "--scores", *saved).out == expected
    assert command("compare", files.qrels, saved[0], files.pruned).out.startswith(expected)
    assert command("gate", "--scores", saved[0], printed, "--margin", "0.01").status == 1
    assert "different options" in command("gate", files.qrels, *saved, "--margin", "0.01", "-l2").err
    assert "no effect" in command("compare", "--scores", *saved, "-l2").err


def held(scores):
    return {measure: {name: dict(each) for name, each in scores.table(measure).items()} for measure in scores.measures}


def from_text(text, measures=None, **options):
    return Scores.read(io.StringIO(text), measures, **options)


def harness_log(values, **more):
    rows = (
        {"doc_id": at, "doc": {"q": "a"}, "target": "2", "metrics": ["acc"], "acc": each, **more}
        for at, each in enumerate(values)
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_a_ragas_log_has_a_measure_in_each_column_of_numbers(write):
    header = "user_input,retrieved_contexts,response,faithfulness,answer_relevancy\n"
    paths = [write(f"{n}.csv", header + f'Who?,"[\'a, b\']","One\n# two",{n},0.5\nWhy?,[],No,1,\n') for n in (0, 1)]
    scores = Scores.read(paths)
    assert list(scores.measures) == ["faithfulness", "answer_relevancy"]
    assert held(scores)["faithfulness"] == {"0": {"Who?": 0, "Why?": 1}, "1": {"Who?": 1, "Why?": 1}}
    assert "not read as scores: 'retrieved_contexts', 'response'" in scores.notes[0]


def test_logs_of_one_model_are_named_after_their_files(write):
    paths = [
        write("old.jsonl", harness_log([0.0, 1.0], model="m")),
        write("new.jsonl", harness_log([1.0, 1.0], model="m")),
    ]
    assert held(Scores.read(paths)) == {"acc": {"old": {"0": 0, "1": 1}, "new": {"0": 1, "1": 1}}}


def test_columns_tell_the_filters_of_a_harness_log_apart():
    text = harness_log([0.0, 1.0], filter="strict") + harness_log([1.0, 1.0], filter="loose")
    assert held(from_text(text, "loose", columns={"measure": "filter", "value": "acc"})) == {
        "loose": {"<file>": {"0": 1, "1": 1}}
    }


def test_a_field_that_first_comes_late_is_read():
    rows = [{"doc_id": at, "acc": 1} for at in range(9000)] + [{"doc_id": 9000, "acc": 0, "f1": 0.5}]
    assert held(Scores.read({"x": rows}))["f1"] == {"x": {"9000": 0.5}}


def test_a_column_named_score_hides_no_other():
    assert list(from_text("system,qid,score,ndcg\nx,1,0.5,0.1\nx,2,0.5,0.2\n").measures) == ["score", "ndcg"]


def test_only_the_measures_asked_for_must_be_numbers():
    text = "qid,map,ndcg\n1,0.5,failed\n2,0.25,0.1\n"
    assert held(from_text(text, "AP")) == {"AP": {"<file>": {"1": 0.5, "2": 0.25}}}
    with pytest.raises(InputError, match=r"line 2.*'failed'"):
        from_text(text)
    with pytest.raises(InputError, match="no scores for 'P@5'; the columns of numbers are 'map', 'ndcg'"):
        from_text(text, "P@5")


def test_true_and_false_are_numbers_and_nan_is_empty():
    assert ScoreTable.read(io.StringIO("qid,x,y\n1,True,NaN\n2,FALSE,1\n")) == {"x": {"1": 1, "2": 0}, "y": {"2": 1}}


@pytest.mark.parametrize("name", ["model", "run", "gen_id"])
def test_a_system_may_be_named_like_a_role(name):
    assert from_text(f"topic,base,{name}\n1,1,0\n2,0,1\n").systems == ("base", name)


def test_numbers_name_systems_where_topics_repeat():
    assert from_text("run,topic,score\n1,a,0.5\n2,a,0.1\n1,b,1\n2,b,0\n").systems == ("1", "2")


def test_a_named_topic_column_settles_row_numbers():
    assert from_text("no,x,y\n1,5,2\n2,4,1\n3,5,3\n", columns={"topic": "no"}).systems == ("x", "y")


def test_an_entry_of_columns_that_has_no_effect_is_refused():
    with pytest.raises(InputError, match=r"--column system=engine\) has no effect"):
        from_text(WIDE, columns={"system": "engine"})
    with pytest.raises(InputError, match="role must be one of"):
        from_text(WIDE, columns={"grade": "x"})


@pytest.mark.parametrize("label", ["Avg.", "all", "Grand Total", "Std. Dev.", "75%", "macro avg", "Mean (n=3)", "MAX:"])
def test_a_last_row_named_like_a_summary_is_one(label):
    scores = from_text(f"{WIDE}{label},9,9\n")
    assert scores.table() == CLEAN
    assert f"left out as summaries, not topics: {label!r}" in scores.notes[0]


@pytest.mark.parametrize("label", ["max payne", "sum_1", "all saints", "standard"])
def test_other_last_rows_are_topics(label):
    assert from_text(f"{WIDE}{label},9,9\n").table()["x"][label] == 9


@pytest.mark.parametrize(
    ("cells", "topics"), [("0.5833,0.2917", 3), ("0.58,0.29", 3), ("0.5843,0.2917", 4), ("0.58,0.3", 4)]
)
def test_an_earlier_row_is_a_summary_only_if_it_holds_the_means(cells, topics):
    assert len(from_text(WIDE.replace("\n", f"\nmean,{cells}\n", 1)).table()["x"]) == topics


def test_in_printed_output_all_is_always_the_summary():
    assert len(from_text("map\tall\t0.9\nmap\t1\t0.5\nmap\t2\t0.1\n").topics) == 2


def test_a_few_queries_named_like_measures_are_topics():
    assert len(from_text("query,x,y\nmap,1,0\ntea,1,1\nlamp,0,1\n").topics) == 3


def test_other_columns_describe_topics_even_after_pickling():
    rows = "".join(f"{name},{at},{'ab'[at % 2]},{name},{at * at % 7}\n" for name in "xy" for at in range(8))
    scores = pickle.loads(pickle.dumps(from_text("system,qid,kind,answer,score\n" + rows, better="higher")))
    assert scores.with_topics(by="kind").compare("x")["y", "x", "score", "b"].mean_diff == 0
    with pytest.raises(InputError, match="no column 'answer'"):
        scores.with_topics(by="answer")


def test_frames_of_scores():
    pandas = pytest.importorskip("pandas")
    long = pandas.DataFrame([(n, t, "AP", s) for n, t, s in CELLS], columns=["name", "qid", "measure", "value"])
    for frame in (long, pandas.DataFrame(CLEAN), long.convert_dtypes().set_index("qid")):
        assert ScoreTable.read(frame) == CLEAN
    assert ScoreTable.read({name: pandas.Series(each) for name, each in CLEAN.items()}, "map") == CLEAN
    gaps = pandas.DataFrame({"qid": [1, 2], "x": [None, 1], "y": [1, 0]}).convert_dtypes()
    assert ScoreTable.read(gaps)["x"] == {"2": 1}


def peak_memory(source):
    tracemalloc = pytest.importorskip("tracemalloc")
    tracemalloc.start()
    try:
        Scores.read(source)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_sparse_table_takes_memory_by_its_rows(write):
    def sparse(count):
        return write("s.csv", "system,qid,score\n" + "".join(f"s{at},q{at},1\ns{at},r{at},0\n" for at in range(count)))

    small = min(peak_memory(sparse(300)) for _ in range(2))
    assert peak_memory(sparse(1200)) < 6 * small


def test_long_text_is_not_held(write):
    path = write("log.csv", "doc_id,response,acc\n" + "".join(f"{at},{'x' * 20_000},1\n" for at in range(1000)))
    assert peak_memory(path) < 5_000_000


def test_a_list_of_results_is_a_list_of_sources():
    results = [evaluate({1: {"a": 1}, 2: {"a": 1}}, {1: ["a"], 2: run}, "RR") for run in (["a"], ["b", "a"])]
    assert [each["2"] for each in ScoreTable.read(results).values()] == [1, 0.5]


def test_files_with_the_same_columns_for_the_same_topics_are_one_system_each(write):
    scores = Scores.read([write("old.csv", WIDE), write("new.csv", WIDE)])
    assert held(scores) == {measure: {"old": each, "new": each} for measure, each in CLEAN.items()}
    assert sum("its columns for measures: 'x', 'y'" in note for note in scores.notes) == 1


def test_wide_files_with_other_topics_are_merged_and_with_one_shared_system_refused(write):
    first = write("a.csv", WIDE)
    assert len(Scores.read([first, write("b.csv", "topic,x,y\n4,0,1\n")]).topics) == 4
    with pytest.raises(InputError, match="'x' has a second"):
        Scores.read([first, write("c.csv", WIDE.replace("y", "z"))])


@pytest.mark.parametrize("name", ["id", "doc_id", "session_id"])
def test_a_second_column_of_ids_is_no_system(name):
    assert from_text(f"qid,{name},none,rm3\n1,12,0.5,1\n2,40,0,0\n").systems == ("none", "rm3")


def test_scores_as_text_count_beside_typed_numbers():
    rows = [{"system": "a", "topic": 0, "score": "1", "quality": "0.5", "length": 3}]
    assert Scores.read(rows).measures == ("score", "quality", "length")
