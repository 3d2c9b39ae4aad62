"""Every score format gives the clean table, or an error that names the cause."""

import gzip
import io
import json
import pickle
import statistics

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
    "gdeval": "runid,topic,map,err@20\n" + "".join(f"{n},{t},{s},0\n" for n, t, s in CELLS) + "x,amean,0.58333,0\n",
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
        ('{"task_name": "T", "scores": {"test": [{"ndcg_at_10": 0.4}]}}', "no scores for 'main_score'"),
        ('{"mine": {"a": 0.1, "b": 0.2}}', "cannot tell whether 'mine' is a topic, a measure or a system"),
        ('{"1": {"map": 0.1}, "1": {"map": 0.2}}', "a second score"),
        ("doc_id,filter,acc\n0,strict,1\n0,loose,0\n1,strict,1\n1,loose,1\n", "line 3.*--where filter=strict"),
        ("qid,cluster,system,score\n1,a,x,1\n1,b,y,0\n2,a,x,1\n", "line 3.*two values, 'a' and 'b'.*--column cluster="),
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
    expected = command("compare", files.qrels, files.baseline, files.pruned).out.partition("\nTo see the topics")[0]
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
    paths = [write(f"{n}.csv", header + f'Who?,"[\'a, b\']","One\n# two",{n},0.{n}\nWhy?,[],No,1,\n') for n in (0, 1)]
    scores = Scores.read(paths)
    assert list(scores.measures) == ["faithfulness", "answer_relevancy"]
    assert held(scores)["faithfulness"] == {"0": {"Who?": 0, "Why?": 1}, "1": {"Who?": 1, "Why?": 1}}
    assert "not read as scores: 'retrieved_contexts', 'response'" in " ".join(scores.notes)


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


X, Y = (list(each.values()) for each in CLEAN.values())
STATISTICS = {
    "Avg.": statistics.mean,
    "all": statistics.mean,
    "macro avg": statistics.mean,
    "Mean (n=3)": statistics.mean,
    "Grand Total": sum,
    "Std. Dev.": statistics.stdev,
    "variance": statistics.pvariance,
    "median": statistics.median,
    "75%": lambda values: statistics.quantiles(values, method="inclusive")[2],
    "MAX:": max,
    "count": len,
}


@pytest.mark.parametrize("label", STATISTICS)
def test_a_row_that_holds_the_statistic_it_names_is_a_summary(label):
    scores = from_text(f"{WIDE}{label},{STATISTICS[label](X):.4f},{STATISTICS[label](Y):.4f}\n")
    assert scores.table() == CLEAN
    assert f"left out as summaries, not topics: {label!r}" in " ".join(scores.notes)


@pytest.mark.parametrize("label", ["max", "total", "variance", "75%"])
def test_a_last_row_that_holds_something_else_is_a_topic(label):
    scores = from_text(f"{WIDE}{label},1,0.3\n")
    assert scores.table()["y"][label] == 0.3
    assert f"named like summaries: {label!r}" in " ".join(scores.notes)


@pytest.mark.parametrize("label", ["all", "Mean", "average"])
def test_a_last_mean_that_is_none_is_refused(label):
    with pytest.raises(InputError, match=r"line 5.*does not hold the mean"):
        from_text(f"{WIDE}{label},0.5833,0.9\n")


def test_a_row_is_a_summary_for_all_systems_or_for_none(write):
    paths = [write(f"{name}.csv", f"query,acc\ntea,1\nlamp,0\nmax,{last}\n") for name, last in (("a", 1), ("b", 0))]
    assert ScoreTable.read(paths)["a"] == {"tea": 1, "lamp": 0, "max": 1}


def test_means_added_to_a_table_with_our_header_are_left_out():
    rows = [*enumerate([0, 1, 0, 1, 1, 0]), ("mean", 0.5)]
    assert len(from_text("name,qid,value\n" + "".join(f"x,{topic},{each}\n" for topic, each in rows)).topics) == 6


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
    with pytest.raises(InputError, match="column 'answer': topic '0' has two values"):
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


def test_two_sources_are_never_pooled_into_one_wide_table(write):
    old = write("old.csv", WIDE)
    scores = Scores.read([old, write("new.csv", WIDE)])
    assert held(scores) == {measure: {"old": each, "new": each} for measure, each in CLEAN.items()}
    with pytest.raises(InputError, match="share less than half of their topics"):
        Scores.read([old, write("more.csv", "topic,x,y\n4,0,1\n")])


@pytest.mark.parametrize("name", ["id", "doc_id", "session_id"])
def test_a_second_column_of_ids_is_no_system(name):
    assert from_text(f"qid,{name},none,rm3\n1,12,0.5,1\n2,40,0,0\n").systems == ("none", "rm3")


def test_scores_as_text_count_beside_typed_numbers():
    rows = [{"system": "a", "topic": 0, "score": "1", "quality": "0.5", "length": 3}]
    assert Scores.read(rows).measures == ("score", "quality", "length")


def two(write, old, new):
    return [write("old.csv", old), write("new.csv", new)]


def test_the_line_says_how_the_sources_were_read(write):
    scores = Scores.read(two(write, "id,acc,note\na,1,x\nb,0,y\n", "id,acc,note\na,0,x\nb,0,y\n"))
    assert scores.notes[0] == "Read 4 rows: topics by id; systems old, new; measure acc."
    reading = scores.panel.reading
    assert (reading.other_columns, reading.number_columns) == (["acc", "note"], ["acc"])
    assert reading.arguments == [("--column", "topic=id"), ("-m", "acc")]
    shown = [(each.name, each.kind, each.role, each.sample) for each in reading.sources[0].columns]
    assert shown == [("id", "text", "topic", "'a'"), ("acc", "number", "measure", "1"), ("note", "text", "", "'x'")]


def test_a_rows_own_id_is_passed_over_but_a_query_id_is_not(write):
    old, new = "{},id,acc\np,1,1\nq,2,0\n", "{},id,acc\nr,2,1\ns,1,0\n"
    paths = two(write, old.format("sample_id"), new.format("sample_id"))
    assert ScoreTable.read(paths) == {"old": {"1": 1, "2": 0}, "new": {"1": 0, "2": 1}}
    with pytest.raises(InputError, match="less than half of their topics in 'query_id'") as refusal:
        Scores.read(two(write, old.format("query_id"), new.format("query_id")))
    assert "--missing" not in str(refusal.value)


def test_a_rows_own_id_is_passed_over_within_one_source():
    text = "model,sample_id,id,acc\na,p,1,1\na,q,2,0\nb,r,1,0\nb,s,2,0\n"
    assert from_text(text).table() == {"a": {"1": 1, "2": 0}, "b": {"1": 0, "2": 0}}


def test_a_constant_id_is_passed_over():
    assert from_text("case_id,turn_id,acc\n7,a,1\n7,b,0\n").topics == ("a", "b")


@pytest.mark.parametrize("other", ["CAFÉ", "cafe\u0301", "ca fé"])
def test_ids_that_are_nearly_alike_are_said_to_be(other, write):
    with pytest.raises(InputError, match="differ only in letter case, spaces or Unicode form"):
        Scores.read(two(write, "id,acc\ncafé 1,1\ncafé 2,0\n", f"id,acc\n{other} 1,1\n{other} 2,0\n"))


def test_paired_rows_must_hold_the_same_question(write):
    paths = two(write, "id,question,acc\n1,who,1\n2,why,0\n", "id,question,acc\n1,why,1\n2,who,0\n")
    with pytest.raises(InputError, match=r"new.csv, line 2.*another 'question' in old.*--column topic=question"):
        Scores.read(paths)
    assert ScoreTable.read(paths, columns={"topic": "question"})["new"] == {"why": 1, "who": 0}
    assert ScoreTable.read(paths, columns={"topic": "id"})["new"] == {"1": 1, "2": 0}


def test_a_question_that_was_not_logged_is_no_other_question(write):
    paths = two(write, "id,question,acc\n1,,1\n2,why,0\n", "id,question,acc\n1,who,1\n2,,0\n")
    assert Scores.read(paths).topics == ("1", "2")


def test_a_name_that_is_new_in_each_row_is_no_system(write):
    paths = two(write, "name,input,acc\nt0,who,1\nt1,why,0\n", "name,input,acc\nt0,why,1\nt1,who,0\n")
    assert ScoreTable.read(paths) == {"old": {"who": 1, "why": 0}, "new": {"why": 1, "who": 0}}


def test_a_constant_system_column_names_its_source_unless_another_has_that_name(write):
    text = "model,qid,acc\n{0},1,1\n{0},2,0\n"
    assert Scores.read(two(write, text.format("a"), text.format("b"))).systems == ("a", "b")
    assert Scores.read(two(write, text.format("a"), text.format("a"))).systems == ("old", "new")


def repeated(column):
    """Each of two systems has each of two topics twice, and `column` tells the two rows apart."""
    rows = (f"{s},{t},{k},{(at + t + k) / 8}\n" for at, s in enumerate("ab") for t in (1, 2) for k in (1, 3))
    return f"method,qid,{column},ndcg\n" + "".join(rows)


def test_two_columns_that_could_be_the_system_are_asked_about():
    with pytest.raises(InputError, match="--column system=run,method"):
        from_text(repeated("run"))
    scores = from_text(repeated("run"), columns={"system": ["method", "run"]})
    assert scores.table()["b/3"] == {"1": 5 / 8, "2": 6 / 8}
    assert scores.panel.reading.system_parts["b/3"] == {"method": "b", "run": "3"}


@pytest.mark.parametrize(
    ("column", "offered", "withheld"),
    [
        ("k", ["--where k=1", "system=method,k", "topic=qid,k"], ["seed=", "collection=", "--average"]),
        ("epoch", ["--where epoch=1", "seed=epoch"], ["system=", "topic=", "collection="]),
        ("task", ["collection=task", "topic=qid,task"], ["seed="]),
    ],
)
def test_advice_on_rows_that_repeat_a_topic(column, offered, withheld):
    with pytest.raises(InputError) as refusal:
        from_text(repeated(column))
    assert [each for each in offered + withheld if each in str(refusal.value)] == offered


def test_the_advice_on_repeats_leads_to_the_right_scores():
    assert from_text(repeated("k"), where={"k": 3}).table()["a"] == {"1": 4 / 8, "2": 5 / 8}
    assert from_text(repeated("k"), columns={"topic": ["qid", "k"]}).table()["a"]["2/3"] == 5 / 8
    text = "qid,acc\n1,1\n1,0\n1,\n2,1\n"
    with pytest.raises(InputError, match="--average-repeats"):
        from_text(text)
    assert from_text(text, average_repeats=True).table() == {"<file>": {"1": 0.5, "2": 1}}


def test_sources_that_each_hold_the_same_systems_keep_them_apart(write):
    scores = Scores.read(two(write, repeated("k"), repeated("k")), columns={"system": "method"}, where={"k": 1})
    assert scores.systems == ("old/a", "old/b", "new/a", "new/b")


def test_datasets_are_collections_only_if_they_are_equally_large():
    text = "dataset,qid,x,y\na,1,1,0\na,2,0,0\nb,3,1,1\nb,4,0,1\n"
    assert from_text(text).topics == ("a/1", "a/2", "b/3", "b/4")
    with pytest.raises(InputError, match="2 in 'a', 3 in 'b'"):
        from_text(text + "b,5,0,0\n")
    assert len(from_text(text + "b,5,0,0\n", columns={"collection": "dataset"}).split()) == 2
    assert from_text(text + "b,5,0,0\n", columns={"collection": ""}).topics == tuple("12345")


def test_a_column_that_is_equal_for_all_systems_describes_the_topic(write):
    paths = two(write, "qid,words,map,acc,error\n1,7,1,1,\n2,9,0,0,\n", "qid,words,map,acc,error\n2,9,0,1,\n1,7,1,1,\n")
    assert Scores.read(paths).measures == ("map", "acc")
    assert Scores.read(paths, "words").measures == ("words",)


def test_measures_match_in_any_letter_case_but_only_between_sources(write):
    paths = two(write, "qid,Tone\n1,1\n2,0\n", "qid,TONE\n1,0\n2,0\n")
    assert held(Scores.read(paths, "tone")) == {"tone": {"old": {"1": 1, "2": 0}, "new": {"1": 0, "2": 0}}}
    assert Scores.read(paths).measures == ("Tone",)
    assert from_text("system,qid,em,EM\na,1,0,1\na,2,0,1\n").measures == ("em", "EM")


def test_lone_columns_of_different_names_are_one_measure_only_by_the_users_word(write):
    paths = two(write, "qid,bm25\n1,1\n2,0\n", "qid,dense\n1,0\n2,0\n")
    with pytest.raises(InputError, match="--column value=bm25,dense"):
        Scores.read(paths)
    assert ScoreTable.read(paths, columns={"value": ["bm25", "dense"]})["new"] == {"1": 0, "2": 0}


@pytest.mark.parametrize("spelling", ["tone", "scores.tone", "scores.tone.value"])
def test_nested_fields_count_under_scores_or_by_name(spelling):
    rows = [{"id": at, "scores": {"tone": {"value": at, "steps": 4}}, "usage": {"tokens": 9}} for at in (0, 1)]
    assert Scores.read(rows).measures == ("scores.tone.value",)
    assert held(Scores.read({"x": rows}, spelling)) == {spelling: {"x": {"0": 0, "1": 1}}}
    assert Scores.read(rows, "usage.tokens").measures == ("usage.tokens",)


def test_systems_names_columns_or_chooses_among_systems():
    assert from_text("topic,x,map,n\n1,0.5,1,3\n2,0,0,4\n", systems=["map", "x"]).systems == ("map", "x")
    assert from_text(TABLES["long"], "AP", systems="y").table() == {"y": CLEAN["y"]}
    with pytest.raises(InputError, match="no system 'z'; the sources hold 'x', 'y'"):
        from_text(TABLES["long"], systems="z")


def test_a_column_that_describes_the_topics_is_no_system():
    assert from_text("qid,passage,x,y\n1,4,1,0\n2,4,0,0\n", attributes="passage").systems == ("x", "y")


def test_a_role_that_may_be_meant_for_other_files_is_reported_and_not_refused():
    scores = from_text(WIDE, columns={"topic": "topic", "collection": "set"}, shared_roles=["collection"])
    assert scores.panel.reading.used_roles == {"topic"}


def test_a_catalog_measure_keeps_to_its_range_unless_all_are_percentages():
    assert from_text("topic,x,y\n1,50,12.5\n2,0,100\n", "map").table()["y"] == {"1": 12.5, "2": 100}
    for cells in ("1,50,0.5\n2,25,1\n", "1,-0.5,0.5\n2,0,1\n", "1,150,50\n2,0,10\n"):
        with pytest.raises(InputError, match="'map' has the range 0 to 1, but 'x'"):
            from_text(f"topic,x,y\n{cells}", "map")


def test_a_thousands_separator_is_seen_across_sources_and_in_weights(write):
    with pytest.raises(InputError, match=r"new.csv.*thousands"):
        Scores.read(two(write, "qid;ms\n1;980\n2;870\n", "qid;ms\n1;1.548\n2;1.200\n"))
    topics = write("topics.csv", "qid;traffic\n1;934\n2;2.587\n3;1.667\n")
    with pytest.raises(InputError, match=r"topics.csv.*thousands"):
        from_text(WIDE).with_topics(topics, weight="traffic")
    assert from_text(WIDE).with_topics(topics, cluster="traffic").systems == ("x", "y")


def test_a_logged_perplexity_is_a_log_likelihood():
    rows = [{"doc_id": at, "metrics": ["perplexity"], "perplexity": -2.5 - at} for at in (0, 1)]
    for asked in (None, "perplexity", "log_likelihood"):
        assert Scores.read(rows, asked).measures == ("log_likelihood",)


@pytest.mark.parametrize("header", ["id,prompt,acc", ",prompt,acc", "id,inputs.question,acc"])
def test_the_same_texts_in_another_order_show_that_row_numbers_mispair(header, write):
    paths = two(write, f"{header}\n0,who,1\n1,why,0\n", f"{header}\n0,why,0\n1,who,1\n")
    with pytest.raises(InputError, match=f"--column topic={header.split(',')[1]}"):
        Scores.read(paths)


def test_answers_may_differ_between_paired_rows(write):
    paths = two(write, "id,answer,acc\n0,oak,1\n1,elm,0\n", "id,answer,acc\n0,elm,0\n1,fir,1\n")
    assert Scores.read(paths).topics == ("0", "1")


def test_pairing_by_the_question_is_offered_only_if_the_questions_are_shared(write):
    paths = two(write, "qid,query,acc\n0,oak,1\n1,elm,0\n", "qid,query,acc\n0,oak tree,0\n1,elm tree,1\n")
    with pytest.raises(InputError, match="--column topic=qid") as refusal:
        Scores.read(paths)
    assert "topic=query" not in str(refusal.value)


def test_the_ids_of_requests_in_a_long_table_are_no_systems():
    rows = (f"{t},{s}{t},{s},{m},1\n" for s in "ab" for t in (1, 2) for m in ("map", "mrr"))
    assert from_text("qid,run_id,method,metric,value\n" + "".join(rows)).systems == ("a", "b")


def test_documents_must_be_read_at_the_same_rows(write):
    def document(dev, test):
        return json.dumps({name: [{"id": at, "acc": 1} for at in range(size)] for name, size in zip("ab", (dev, test))})

    paths = [write("old.json", document(4, 3)), write("new.json", document(3, 4))]
    with pytest.raises(InputError, match="--rows"):
        Scores.read(paths)
    assert len(Scores.read(paths, rows="a").topics) == 4


def test_measures_with_their_topics_may_lie_inside_a_document():
    scores = from_text(json.dumps({"name": "bm25", "scores": {"map": CLEAN["x"], "mrr": CLEAN["y"]}}))
    assert held(scores) == {"map": {"<file>": CLEAN["x"]}, "mrr": {"<file>": CLEAN["y"]}}


def test_a_column_that_chose_the_rows_holds_no_scores():
    assert from_text("k,qid,x,y\n5,1,1,0\n5,2,0,0\n9,1,1,1\n9,2,0,1\n", where={"k": 5}).systems == ("x", "y")


def test_scores_are_not_offered_to_tell_an_accidental_repeat_apart():
    with pytest.raises(InputError, match=r"line 5.*--average-repeats"):
        from_text("qid,x,y\n1,1,0\n2,0,1\n3,1,1\n1,0,0\n4,1,1\n")


def test_the_only_field_of_an_object_named_like_the_topic_is_the_topic():
    sources = {name: [{"trace_id": name + q, "request": {"ask": q}, "acc": 1} for q in ("who", "why")] for name in "ab"}
    assert Scores.read(sources).topics == ("who", "why")


def test_systems_need_not_share_their_seeds():
    rows = (f"{model},{seed},{topic},1\n" for model, seed in ("a1", "a2", "b3", "b4") for topic in (1, 2))
    assert from_text("model,seed,qid,acc\n" + "".join(rows)).systems == ("a", "b")
