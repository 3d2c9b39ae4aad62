import csv
import io
import json
import pickle
import random
from concurrent.futures import ProcessPoolExecutor

import pytest
from support import near, random_collection, run_text

from trec_eval import InputError, check_runs, evaluate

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
    assert [each.copy_of for each in check_runs(QRELS, runs).runs.values()] == [None, "base", None, None, "base"]


def test_the_depth_limit_is_inclusive_and_covers_unknown_topics():
    assert checked(SOUND, max_depth=3).errors == ()
    assert checked(SOUND, max_depth=2).errors == ("has more than 2 documents in 1 topic ('q1')",)
    assert checked(SOUND + run_text({"new": dict.fromkeys("abcd", 1)}, "mine"), max_depth=3).status == "error"


def test_warnings_do_not_fail_the_check():
    result = check_runs(QRELS, {"run": {"q1": ["other"]}})
    assert (result.passed, bool(result), result.exit_code) == (True, True, 0)
    assert [each[:20] for each in result.runs["run"].warnings] == ["does not answer 1 to", "has no judged docume"]


def test_qrels_may_be_only_a_list_of_topics():
    assert check_runs({"q1": {"none": 0}, "q2": {"none": 0}}, {"run": io.StringIO(SOUND)}).runs["run"].status == "ok"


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
