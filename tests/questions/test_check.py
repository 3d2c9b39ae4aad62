import csv
import io
import json
import pickle
import random
from concurrent.futures import ProcessPoolExecutor

import pytest
from support import near, random_collection, run_text

from trec_eval import Evaluator, InputError, check_runs, check_scores, evaluate

QRELS = {"q1": {"a": 1, "b": 0, "p": -1}, "q2": {"a": 1}}
SOUND = "q1 Q0 a 1 3.5 mine\nq1 Q0 b 2 2.5 mine\nq1 Q0 p 3 1.5 mine\nq2 Q0 x 1 0.5 mine\n"


def checked(text, **options):
    return check_runs(QRELS, {"run": io.StringIO(text)}, **options).runs["run"]


def test_an_error_outranks_a_warning():
    run = checked(SOUND.replace("q2", "other"), max_depth=2)
    assert (bool(run.errors), bool(run.warnings), run.status) == (True, True, "error")


def test_the_figures_of_a_sound_run():
    run = checked(SOUND + "new Q0 x 1 1 mine\nnew Q0 y 2 1 mine\n")
    assert (run.status, run.answered, run.unknown, run.tags) == ("ok", 2, 1, ("mine",))
    assert (run.min_depth, run.max_depth, run.ties, run.contradictions) == (1, 3, 1, 0)
    assert run.judged_at_10 == near(1 / 3)


@pytest.mark.parametrize("seed", range(5))
def test_the_judged_share_is_that_of_the_measure(seed):
    qrels, run = random_collection(random.Random(seed))
    assert check_runs(qrels, {"run": run}).runs["run"].judged_at_10 == near(
        evaluate(qrels, run, "Judged@10").aggregate()["Judged@10"]
    )


@pytest.mark.parametrize(
    ("ranks", "scores", "count"),
    [
        ("123", "321", 0),
        ("321", "123", 0),
        ("012", "331", 0),
        ("000", "132", 0),
        ("123", "312", 1),
        ("213", "321", 1),
        ("112", "132", 1),
        ("---", "132", None),
    ],
)
def test_a_better_rank_with_a_worse_score_is_a_contradiction(ranks, scores, count):
    run = checked("".join(f"q1 Q0 {each} {rank} {score} t\n" for each, rank, score in zip("abc", ranks, scores)))
    assert run.contradictions == count
    assert any("contradict" in each for each in run.warnings) == bool(count)


def test_a_contradiction_is_found_in_a_topic_that_comes_back():
    assert checked(SOUND + "q1 Q0 c 4 9.5 mine\n").contradictions == 1
    assert checked(SOUND + "q1 Q0 c 4 0.5 mine\n").contradictions == 0


def test_distances_rise_with_their_ranks():
    text = "q1 Q0 a 1 0.1 t\nq1 Q0 b 2 0.2 t\n"
    assert (checked(text).contradictions, checked(text, order="distance").contradictions) == (1, 0)


def test_one_stray_tag_is_found_in_a_deep_run():
    lines = [f"q1 Q0 d{at} {at} {-at} {'stray' if at == 700 else 'mine'}\n" for at in range(1, 1001)]
    run = checked("".join(lines))
    assert run.tags == ("mine", "stray")
    assert any("2 tags" in each for each in run.warnings)


def test_a_copy_has_the_same_rankings_whatever_its_scores_tags_and_lines():
    base = {"q1": {"a": 3, "b": 2, "c": 1}, "q2": {"a": 1}, "new": {"a": 1}}
    runs = {
        "base": base,
        "disguised": io.StringIO(run_text({"new": {"a": 5}, "q2": {"a": 7}, "q1": {"c": 0.1, "a": 0.9, "b": 0.5}})),
        "swapped": {**base, "q1": {"a": 3, "b": 1, "c": 2}},
        "elsewhere": {**base, "new": {"b": 1}},
        "again": base,
    }
    assert [each.copy_of for each in check_runs(QRELS, runs).runs.values()] == ["disguised", "base", None, None, "base"]


def test_the_depth_limit_is_inclusive_and_covers_unknown_topics():
    assert checked(SOUND, max_depth=3).errors == ()
    assert checked(SOUND, max_depth=2).errors == ("has more than 2 documents in 1 topic ('q1')",)
    assert checked(SOUND + run_text({"new": dict.fromkeys("abcd", 1)}, "mine"), max_depth=3).status == "error"


def test_warnings_do_not_fail_the_check():
    result = check_runs(QRELS, {"run": {"q1": ["other"]}})
    assert (result.passed, bool(result), result.exit_code) == (True, True, 0)
    assert [each[:20] for each in result.runs["run"].warnings] == ["does not answer 1 of", "has no judged docume"]


def test_qrels_may_be_only_a_list_of_topics():
    assert check_runs({"q1": {"none": 0}, "q2": {"none": 0}}, {"run": io.StringIO(SOUND)}).runs["run"].status == "ok"


def said(result):
    return " ".join(str(result).split())


def test_both_copies_are_named_in_either_order_and_once():
    run = {"q1": ["a"], "q2": ["a"]}
    for first, second in ("xy", "yx"):
        result = check_runs(QRELS, {first: run, second: run})
        assert [(each.status, each.copy_of) for each in result.runs.values()] == [
            ("warning", second),
            ("warning", first),
        ]
        assert said(result).count("same rankings") == 1
        assert f"{first} and {second} have the same rankings" in said(result)


def test_a_reversed_run_has_one_fault():
    lines = "".join(f"{topic} Q0 d{rank} {rank} {rank}.5 tag\n" for topic in QRELS for rank in range(1, 12))
    [run] = check_runs(QRELS, {"reversed": io.StringIO(lines)}).runs.values()
    assert (len(run.errors), [each for each in run.warnings if "scores" in each]) == (1, [])


def is_refused(qrels, run, **options):
    try:
        Evaluator(qrels, "map", **options).evaluate(run)
    except InputError:
        return True
    return False


@pytest.mark.filterwarnings("ignore::trec_eval.TrecEvalWarning")
@pytest.mark.parametrize(
    ("answered", "complete", "status"),
    [(5, None, "warning"), (4, None, "error"), (4, True, "warning"), (4, False, "warning")],
)
def test_unanswered_topics_are_an_error_where_scoring_refuses_them(answered, complete, status):
    qrels = {str(topic): {"a": 1} for topic in range(10)}
    run = {str(topic): ["a"] for topic in range(answered)}
    assert check_runs(qrels, {"run": run}, complete_set_average=complete).runs["run"].status == status
    assert is_refused(qrels, run, complete_set_average=complete) == (status == "error")


@pytest.mark.parametrize(("document", "status"), [("7.0", "error"), ("D7", "warning"), ("7", "ok")])
def test_ids_saved_as_decimals_are_an_error_as_in_scoring(document, status):
    qrels, run = {"q": {"7": 1}}, {"q": [document]}
    assert check_runs(qrels, {"run": run}).runs["run"].status == status
    assert is_refused(qrels, run) == (status == "error")


def test_every_unanswered_topic_is_in_json_and_in_the_full_report():
    topics = [f"t{at:02}" for at in range(43)]
    result = check_runs(topics, {"short": {topic: ["a"] for topic in topics[:9]}})
    assert json.loads(result.to_json())["topics"][0]["unanswered_topics"] == topics[9:]
    assert set(topics[9:]) <= set(result.to_text(full=True).split())


def test_failures_come_first_in_the_report_but_not_in_the_rows():
    runs = {"fine": {"q1": ["a"], "q2": ["a"]}, "gappy": {"q1": ["a"]}, "foreign": {"7": ["a"]}}
    result = check_runs(QRELS, runs)
    lines = str(result).splitlines()
    assert lines[0].startswith("1 of 3 runs cannot be used: foreign.")
    assert [line.split()[0] for line in lines if line.startswith(tuple(runs))] == ["foreign", "gappy", "fine"]
    assert [row["run"] for row in result.to_dict()] == list(runs)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_several_faults_of_a_file_are_found(write, tmp_path, encoding):
    text = "# A remark\nq1 Q0 z 1 high mine\n" + SOUND + "q2 Q0 y\nq2 Q0 x 2 0.4 mine\n"
    result = check_runs(QRELS, [write("bad.run", text.encode(encoding))], max_depth=2, encoding=encoding)
    errors = result.runs["bad"].errors
    assert [each[:7] for each in errors] == ["line 2:", "line 7:", "line 8:", "has mor"]
    assert str(tmp_path) not in result.to_html() + result.to_json()


@pytest.mark.parametrize(("bad_lines", "stops"), [(4, False), (5, True), (50, True)])
def test_the_check_says_if_it_stopped(write, bad_lines, stops):
    text = SOUND + "q2 Q0 y\n" * bad_lines
    errors = check_runs(QRELS, [write("bad.run", text)]).runs["bad"].errors
    assert (len(errors), "stopped" in errors[-1]) == (min(bad_lines, 5) + stops, stops)
    assert "stopped" in checked(text).errors[1]


def test_a_file_of_bad_lines_alone_is_not_called_empty(write):
    [error] = check_runs(QRELS, [write("bad.run", "q1 Q0 a 1 high t\n")]).runs["bad"].errors
    assert error.startswith("line 1:")


@pytest.mark.parametrize("text", ["q1\nq2\nq3\n", "q1\twhy?\nq2\thow?\nq3\twho?\n", None])
def test_a_list_of_topics_serves_before_there_are_judgments(write, text):
    topics = write("topics.txt", text) if text else ["q1", "q2", "q3"]
    result = check_runs(topics, {"run": io.StringIO(SOUND + "new Q0 a 1 1 mine\n")})
    run = result.runs["run"]
    assert (run.answered, run.unknown, run.judged_at_10) == (2, 1, None)
    assert run.warnings == ("does not answer 1 of 3 topics ('q3')",)
    assert "judged" not in str(result) + result.methods()


def test_a_run_of_chunks_is_checked_as_its_documents():
    text = "q1 Q0 a#1 1 4 t\nq1 Q0 a#2 2 3 t\nq1 Q0 b#1 3 2 t\nq2 Q0 a#9 1 1 t\n"
    run = checked(text, chunks="#", max_depth=2)
    assert (run.status, run.max_depth, run.judged_at_10, run.contradictions) == ("ok", 2, 1, 0)
    assert checked(text, max_depth=2).status == "error"


def test_scores_that_a_comparison_would_refuse_are_not_called_ready():
    old = [{"id": topic, "acc": 1} for topic in "abc"]
    assert check_scores({"old": old, "new": old}).warning is None
    result = check_scores({"old": old, "new": old[:2]})
    assert result.passed
    assert said(result).startswith("These scores can be read, but not yet compared: 'new' has no acc for topic 'c'")


def test_a_failed_check_of_scores_shows_no_absolute_path(write, tmp_path):
    result = check_scores(write("log.csv", "id,acc\nx,1\nx,0\ny,1\n"))
    assert result.error.startswith("log.csv, line 3")
    assert str(tmp_path) not in result.to_html()


def test_it_goes_on_past_bad_runs_and_reports_them_all(write, tmp_path):
    evaluate(QRELS, io.StringIO(SOUND), "map").save(tmp_path / "saved.json")
    bad = {
        "cannot open": tmp_path / "absent.run",
        "is empty": write("empty.run", ""),
        "line 5": write("short.run", SOUND + "q2 Q0 y\n"),
        "ranked twice": write("twice.run", SOUND + SOUND),
        "not UTF-8": write("binary.run", b"\xff\xfe"),
        "no topic in common": write("foreign.run", "7 Q0 a 1 1 t\n"),
        "no rankings": tmp_path / "saved.json",
    }
    result = check_runs(QRELS, [*bad.values(), write("good.run", SOUND)])
    assert (result.passed, bool(result), result.exit_code) == (False, False, 2)
    assert [(each.status, each.copy_of) for each in result.runs.values()] == [("error", None)] * 7 + [("ok", None)]
    rows = list(csv.DictReader(io.StringIO(result.to_csv())))
    for cause, row in zip(bad, rows):
        assert cause in row["errors"]
        assert cause in " ".join(result.to_text(brief=True).split())
    assert json.loads(result.to_json())["rows"][0]["answered"] is None


def test_workers_and_pipes_give_the_same(write):
    runs = {"good": write("good.run", SOUND), "copy": write("copy.run", SOUND), "bad": write("bad.run", "?")}
    expected = check_runs(QRELS, runs).to_dict()
    with ProcessPoolExecutor(1) as executor:
        assert check_runs(QRELS, runs, executor=executor).to_dict() == expected
        assert check_runs(QRELS, {**runs, "copy": io.StringIO(SOUND)}, executor=executor).to_dict() == expected


def test_names_and_tags_stay_text():
    result = check_runs(QRELS, {"<b>x</b>": io.StringIO(SOUND.replace("mine", "=1+1", 1))})
    assert "<b>x</b>" not in result.to_html()
    assert next(csv.DictReader(io.StringIO(result.to_csv())))["tags"] == "'=1+1 mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_depth": 0}, "max_depth must be"),
        ({"order": "up"}, "order must be"),
        ({"columns": {"topic": "nowhere"}}, "nowhere"),
    ],
)
def test_a_bad_argument_is_no_fault_of_a_run(options, message):
    with pytest.raises(InputError, match=message):
        checked(SOUND, **options)


def test_checks_pickle_and_compare():
    runs = {"run": {"q1": ["a", "b"]}}
    result = check_runs(QRELS, runs)
    assert pickle.loads(pickle.dumps(result)) == result != check_runs(QRELS, runs, max_depth=1)
