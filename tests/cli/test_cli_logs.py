"""The options for score files, `check --scores`, and the advice that errors about score files give."""

import json
import shlex

import pytest
from support import near

from trec_eval import InputError, check_scores

OLD, NEW = [0.1, 0.4, 0.2, 0.5], [0.3, 0.5, 0.6, 0.6]
MEANS = {"old": 0.3, "new": 0.5}
SCORES = [(system, f"q{at}", score) for system, row in (("old", OLD), ("new", NEW)) for at, score in enumerate(row)]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table(write):
    def write_table(name, header, rows, encoding="utf-8"):
        write(name, "".join(f"{line}\n" for line in [header, *rows]).encode(encoding))

    return write_table


@pytest.fixture
def two_logs(table):
    """Writes old.csv and new.csv. `lines` gives the lines for a system, a topic's number and its score."""

    def write_logs(header, lines, encoding="utf-8"):
        for system, scores in (("old", OLD), ("new", NEW)):
            rows = [line for at, score in enumerate(scores) for line in lines(system, at, score)]
            table(f"{system}.csv", header, rows, encoding)

    return write_logs


@pytest.fixture
def compared(command):
    def compare(words):
        result = command("compare", *shlex.split(words), "--format", "json")
        assert result.status == 0, result.err
        return json.loads(result.out)["rows"]

    return compare


@pytest.fixture
def means(compared):
    def by_system(words):
        return {row[side]: row[f"{side}_score"] for row in compared(words) for side in ("baseline", "candidate")}

    return by_system


@pytest.fixture
def refusal(command):
    def refuse(words):
        result = command("compare", *shlex.split(words))
        assert (result.status, result.out) == (2, "")
        return result.err

    return refuse


def test_rows_overrules_the_list_with_the_most_numbers(write, means):
    for system, scores in (("old", OLD), ("new", NEW)):
        test = [{"id": at, "acc": score} for at, score in enumerate(scores)]
        write(f"{system}.json", json.dumps({"dev": [{"id": at, "f1": 1} for at in range(9)], "held": {"out": test}}))
    assert means("--scores old.json new.json") == {"old": 1, "new": 1}
    assert means("--scores old.json new.json --rows held.out") == near(MEANS)


def test_like_rows_in_two_places_need_rows(write, means, refusal):
    for system, scores in (("old", OLD), ("new", NEW)):
        test = [{"id": at, "acc": score} for at, score in enumerate(scores)]
        write(f"{system}.json", json.dumps({"dev": [{"id": at, "acc": 1} for at in range(9)], "test": test}))
    assert "choose with --rows" in refusal("--scores old.json new.json")
    assert means("--scores old.json new.json --rows test") == near(MEANS)


def test_rows_must_meet_every_where(two_logs, means, refusal):
    two_logs("qid,k,mode,acc", lambda _, at, score: [f"{at},5,a=b,1", f"{at},10,a=b,{score}", f"{at},10,c,0"])
    assert means("--scores old.csv new.csv --where k=10 --where mode=a=b") == near(MEANS)
    assert "20" in refusal("--scores old.csv new.csv --where k=20")
    assert "cutoff" in refusal("--scores old.csv new.csv --where cutoff=10")


def test_systems_names_columns_or_chooses_among_rows(table, means, refusal):
    table("wide.csv", 'qid,words,old,"new, tuned"', [f"{at},7,{a},{b}" for at, (a, b) in enumerate(zip(OLD, NEW))])
    assert means("""--scores wide.csv --systems 'old,"new, tuned"'""") == near({"old": 0.3, "new, tuned": 0.5})
    table(
        "long.csv", "system,qid,map", ["other,q0,1", *(f"{system},{topic},{score}" for system, topic, score in SCORES)]
    )
    assert means("--scores long.csv --systems new,old") == near(MEANS)
    assert "absent" in refusal("--scores long.csv --systems old,absent")


def test_one_run_file_may_hold_the_systems(write, table, means, refusal):
    write("qrels", "0 0 good 1\n1 0 good 1\n")
    rankings = {"first": ["good", "bad"], "second": ["bad", "good"], "never": ["bad", "worse"]}
    rows = [f"{name},{t},{doc},{-at}" for name, docs in rankings.items() for t in "01" for at, doc in enumerate(docs)]
    table("runs.csv", "system,qid,docno,score", rows)
    assert means("qrels runs.csv -m RR") == {"first": 1, "second": 0.5, "never": 0}
    assert means("qrels runs.csv -m RR --systems first,never") == {"first": 1, "never": 0}
    assert "the only system is 'first'" in refusal("qrels runs.csv -m RR --systems first")


def test_the_encoding_reaches_the_scores_the_topics_and_the_human_scores(two_logs, table, compared, refusal):
    two_logs("query,acc", lambda _, at, score: [f"café {at},{score}"], "cp1252")
    table("topics.csv", "query,weight", [f"café {at},{at}" for at in range(4)], "cp1252")
    human = [f"{system},café {topic[1]},{score + 1}" for system, topic, score in SCORES if topic != "q3"]
    table("human.csv", "system,query,acc", human, "cp1252")
    assert "--encoding" in refusal("--scores old.csv new.csv")
    words = "--scores old.csv new.csv --encoding cp1252"
    assert compared(words)[0]["diff"] == near(0.2)
    assert compared(f"{words} --topics topics.csv --weight weight")[0]["baseline_score"] == near(2.3 / 6)
    assert compared(f"{words} --human human.csv")[0]["baseline_score"] == near(1.3)


def test_a_column_may_be_meant_for_the_scores_or_for_the_topics(two_logs, table, compared, refusal):
    two_logs("no,acc", lambda _, at, score: [f"q{at},{score}"])
    table("plain.csv", "qid,weight", [f"q{at},{at}" for at in range(4)])
    table("odd.csv", "turn,weight", [f"q{at},{at}" for at in range(4)])
    words = "--scores old.csv new.csv --weight weight"
    assert compared(f"{words} --topics plain.csv --column topic=no")[0]["baseline_score"] == near(2.3 / 6)
    assert compared(f"{words} --topics odd.csv --column topic=turn")[0]["baseline_score"] == near(2.3 / 6)
    assert "no effect" in refusal(f"{words} --topics plain.csv --column topic=turn")


def test_human_scores_need_not_have_the_column_of_where(two_logs, table, compared):
    two_logs("qid,filter,acc", lambda _, at, score: [f"q{at},strict,{score}", f"q{at},loose,1"])
    table("human.csv", "system,qid,acc", [f"{name},{topic},{x + 1}" for name, topic, x in SCORES if topic != "q3"])
    [row] = compared("--scores old.csv new.csv --where filter=strict --human human.csv")
    assert row["baseline_score"] == near(1.3)


@pytest.mark.parametrize("option", ["--rows samples", "--where k=5", "--column seed=epoch"])
def test_an_option_that_these_files_cannot_use_is_refused(option, two_logs, refusal):
    two_logs("qid,acc", lambda _, at, score: [f"{at},{score}"])
    assert option.split()[0] in refusal(f"--scores old.csv new.csv {option}")


def test_advice_on_rows_that_a_setting_tells_apart(two_logs, means, refusal):
    two_logs("qid,k,acc", lambda _, at, score: [f"q{at},5,{score}", f"q{at},10,{score + 0.2}"])
    error = refusal("--scores old.csv new.csv")
    assert "--where k=5" in error
    assert not any(wrong in error for wrong in ("seed=", "collection=", "--average-repeats"))
    assert means("--scores old.csv new.csv --where k=5") == near(MEANS)


def test_advice_on_a_system_of_two_columns(table, means, refusal):
    rows = [f"knn,{64 if system == 'old' else 128},{topic},{score}" for system, topic, score in SCORES]
    table("s.csv", "method,size,qid,acc", [*rows, *(f"als,64,q{at},1" for at in range(4))])
    assert "--column system=method,size" in refusal("--scores s.csv")
    assert list(means("--scores s.csv --column system=method,size").values()) == near([0.3, 0.5, 1])


def test_advice_on_a_topic_of_two_columns(two_logs, compared, refusal):
    two_logs("conversation_id,turn,acc", lambda _, at, score: [f"c{at // 2},{at % 2},{score}"])
    assert "--column topic=conversation_id,turn" in refusal("--scores old.csv new.csv")
    [row] = compared("--scores old.csv new.csv --column topic=conversation_id,turn")
    assert (row["topics"], row["wins"], row["diff"]) == (4, 4, near(0.2))


def test_advice_on_epochs(two_logs, means, refusal):
    two_logs("id,epoch,acc", lambda _, at, score: [f"{at},1,{score - 0.1}", f"{at},2,{score + 0.1}"])
    assert "--column seed=epoch" in refusal("--scores old.csv new.csv")
    assert means("--scores old.csv new.csv --column seed=epoch") == near(MEANS)


def test_advice_on_tasks(two_logs, compared, refusal):
    two_logs("doc_id,task,acc", lambda _, at, score: [f"{at % 2},task {at // 2},{score}"])
    assert "--column collection=task" in refusal("--scores old.csv new.csv")
    by_group = {row["group"]: row["diff"] for row in compared("--scores old.csv new.csv --column collection=task")}
    assert by_group == near({None: 0.2, "task 0": 0.15, "task 1": 0.25})


def test_advice_on_repeats_that_nothing_tells_apart(two_logs, compared, refusal):
    def lines(_, at, score):
        return [f"Why {at}?,{score + shift}" for shift in ([-0.1, 0.1, 0] if at else [0])]

    two_logs("question,acc", lines)
    assert "--average-repeats" in refusal("--scores old.csv new.csv")
    [row] = compared("--scores old.csv new.csv --average-repeats")
    assert (row["topics"], row["baseline_score"], row["diff"]) == (4, near(0.3), near(0.2))


def test_advice_on_ids_that_pair_different_questions(table, compared, refusal):
    table("old.csv", "qid,question,acc", [f"{at},Why {at}?,{OLD[at]}" for at in range(4)])
    table("new.csv", "qid,question,acc", [f"{3 - at},Why {at}?,{NEW[at]}" for at in range(4)])
    assert "--column topic=question" in refusal("--scores old.csv new.csv")
    assert compared("--scores old.csv new.csv --column topic=question")[0]["wins"] == 4
    assert compared("--scores old.csv new.csv --column topic=qid")[0]["wins"] == 3


def test_advice_on_two_columns_that_could_be_the_system(table, means, refusal):
    rows = [f"{run},{name},{topic},{score + run / 10}" for name, topic, score in SCORES for run in (0, 1)]
    table("s.csv", "run,method,qid,acc", rows)
    error = refusal("--scores s.csv")
    assert "--column system=" in error
    assert "--column seed=" in error
    assert means("--scores s.csv --column system=method --column seed=run") == near({"old": 0.35, "new": 0.55})


def test_advice_on_datasets_of_unequal_size(two_logs, compared, refusal):
    two_logs("dataset,qid,acc", lambda _, at, x: [f"large,q{at},{x}", *([f"small,s{at},0"] if at < 2 else [])])
    error = refusal("--scores old.csv new.csv")
    assert "--column collection=dataset" in error
    by_group = {row["group"]: row["diff"] for row in compared("--scores old.csv new.csv --column collection=dataset")}
    assert by_group[None] == near(0.1)
    assert compared("--scores old.csv new.csv --column collection=")[0]["diff"] == near(0.8 / 6)


def test_advice_on_whole_numbers_that_may_be_ids(table, means, refusal):
    table("s.csv", "no,old,new", [f"{at + 1},{a},{b}" for at, (a, b) in enumerate(zip(OLD, NEW))])
    assert "--column topic=no" in refusal("--scores s.csv")
    assert means("--scores s.csv --column topic=no") == near(MEANS)


def test_advice_on_one_log_whose_columns_are_the_systems(table, means, refusal):
    table("s.csv", "input,old,new", [f"Why {at}?,{a},{b}" for at, (a, b) in enumerate(zip(OLD, NEW))])
    assert "--systems A,B" in refusal("--scores s.csv")
    assert means("--scores s.csv --systems old,new") == near(MEANS)


def test_advice_on_row_numbers_that_pair_different_prompts(table, compared, refusal):
    table("old.csv", "id,prompt,acc", [f"{at},Why {at}?,{OLD[at]}" for at in range(4)])
    table("new.csv", "id,prompt,acc", [f"{3 - at},Why {at}?,{NEW[at]}" for at in range(4)])
    assert "--column topic=prompt" in refusal("--scores old.csv new.csv")
    assert compared("--scores old.csv new.csv --column topic=prompt")[0]["wins"] == 4


@pytest.mark.parametrize("new_id", ["Q{}", "other {}"])
def test_missing_is_not_advised_where_the_topics_are_not_shared(new_id, two_logs, refusal):
    two_logs("qid,acc", lambda system, at, score: [f"{new_id.format(at) if system == 'new' else f'q{at}'},{score}"])
    error = refusal("--scores old.csv new.csv")
    assert "--missing" not in error
    assert ("case" in error) == (new_id == "Q{}")


def test_check_shows_each_column_and_the_options(two_logs, command):
    two_logs("id,answer,acc", lambda system, at, score: [f"q{at},{system} reply,{score}"])
    result = command("check", "--scores", "old.csv", "new.csv")
    lines = [line.split() for line in result.out.splitlines()]
    assert (result.status, result.err) == (0, "")
    assert ["id", "text", "topic", "'q0'"] in lines
    assert ["answer", "text", "not", "used", "'old", "reply'"] in lines
    assert lines.count(["acc", "number", "measure", "0.1"]) == 1
    checked = check_scores(["old.csv", "new.csv"])
    assert tuple(lines[-1]) == checked.arguments
    assert {"topic=id", "acc"} <= set(checked.arguments)
    assert (bool(checked), checked.error) == (True, None)


def test_check_says_what_a_saved_result_holds(files, command):
    command("-m", "map", "--save", "saved.json", files.qrels, files.baseline)
    assert "saved scores of 'saved' on 'map'" in command("check", "--scores", "saved.json").out


def test_check_shows_the_columns_beside_an_error(two_logs, command):
    two_logs("qid,k,acc", lambda _, at, score: [f"q{at},5,{score}", f"q{at},10,1"])
    result = command("check", "--scores", "old.csv", "new.csv", "--format", "json")
    report = json.loads(result.out)
    assert (result.status, report["arguments"]) == (2, [])
    assert "--where k=5" in report["error"]
    assert report["error"].count("old.csv") == 1
    assert {row["column"] for row in report["rows"]} == {"qid", "k", "acc"}
    assert not check_scores(["old.csv", "new.csv"])
    assert check_scores(["old.csv", "new.csv"], where={"k": 5})
    with pytest.raises(InputError, match="absent"):
        check_scores("absent.csv")


@pytest.mark.parametrize(
    ("header", "line", "options"),
    [
        ("qid,old,new", "{at},{old},{new}", ""),
        ("qid,old,new", "{at},{old},{new}", "-m AP"),
        ("old,new", "{old},{new}", ""),
        ('Query Text,it\'s old,"new, -x"', "q{at},{old},{new}", ""),
        ("system,qid,weight,-log p", "old,{at},1{at},{old}\nnew,{at},1{at},{new}", ""),
        ("system,qid,weight,acc", "old,{at},1{at},{old}\nnew,{at},1{at},{new}", "--column weight= -m acc"),
        ("name,qid,measure,value", "old,{at},AP,{old}\nnew,{at},AP,{new}\nold,{at},RR,1\nnew,{at},RR,{new}", ""),
        (
            "model,id,acc",
            "old,{at},{old}\nnew,{at},{new}\nnew,{at},1\nbad,{at},0",
            "--average-repeats --systems new,old",
        ),
        ("model,qid,split,acc", "old,{at},a b,{old}\nnew,{at},a b,{new}\nnew,{at},dev,1", "--where 'split=a b'"),
    ],
)
def test_the_options_that_check_prints_can_be_pasted(header, line, options, table, command, compared):
    table("s.csv", header, [line.format(at=at, old=OLD[at], new=NEW[at]) for at in range(4)])
    printed = command("check", "--scores", "s.csv", *shlex.split(options)).out.partition("outright:")[2]
    assert printed.strip()
    assert compared(f"--scores s.csv {printed}") == compared(f"--scores s.csv {options}")


def test_a_paper_does_not_print_how_the_files_were_read(two_logs, command):
    two_logs("id,kind,acc", lambda system, at, score: [f"q{at},easy,{score}"])
    lines = command("compare", "--scores", "old.csv", "new.csv", "--format", "latex").out.splitlines()
    assert [line[:9] for line in lines if "Read 8 rows" in line or "not read" in line] == ["% Read 8 ", "% Columns"]
    assert any("Higher is assumed" in line and not line.startswith("%") for line in lines)


def test_a_measure_in_place_of_a_direction_is_explained(two_logs, command):
    two_logs("id,latency", lambda system, at, score: [f"q{at},{score}"])
    assert "--better latency=lower" in command("compare", "--scores", "old.csv", "new.csv", "--better", "latency").err


def test_a_saved_result_in_place_of_qrels_is_named(files, command):
    command("--save", "saved.json", files.qrels, files.baseline)
    assert "saved result, not qrels" in command("compare", "saved.json", files.baseline, files.pruned).err


def test_the_gate_does_not_call_a_renamed_column_unchecked(two_logs, command):
    two_logs("id,score", lambda system, at, score: [f"q{at},{score}"])
    result = command("gate", "--scores", "old.csv", "new.csv", "-m", "map", "--margin", "0.5")
    assert (result.err, "not checked" in result.out) == ("", False)


def test_the_advice_on_assessors_gives_their_average(table, command, compared):
    shifts = {"x": -0.05, "y": 0.05}
    rows = [f"{system},{topic},{who},{score + shifts[who]}" for system, topic, score in SCORES for who in shifts]
    table("all.csv", "system,topic,assessor,score", rows)
    advice = command("compare", "--scores", "all.csv").err.rpartition("(")[2].rstrip(")\n")
    [row] = compared(f"--scores all.csv {advice}")
    assert row["diff"] == near(MEANS["new"] - MEANS["old"])
