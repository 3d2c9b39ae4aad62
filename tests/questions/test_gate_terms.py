"""What the gate must be told, and whether its refusals lead to the right verdict."""

import re

import pytest
from support import near, scores_of

from trec_eval import Evaluator, InputError, Scores

QUALITY = [0.3 + at % 7 / 10 for at in range(300)]
WAITS = [500 + at % 11 * 10 for at in range(300)]


@pytest.fixture
def log(write):
    def make(name, **columns):
        rows = (",".join(map(str, [f"q{at}", *row])) for at, row in enumerate(zip(*columns.values())))
        return write(f"{name}.csv", "\n".join([",".join(["qid", *columns]), *rows]) + "\n")

    return make


def moved(values, step):
    return [round(value + step * (1 + at % 3 / 10), 6) for at, value in enumerate(values)]


@pytest.fixture
def slower(log):
    """The quality rises a little, and the wait by 220."""
    return [log("old", quality=QUALITY, wait=WAITS), log("new", quality=moved(QUALITY, 0.01), wait=moved(WAITS, 200))]


def test_the_options_of_a_refusal_lead_to_the_verdict(slower, command):
    refused = command("gate", "--scores", *slower, "--margin", "0.02")
    assert refused.status == 2
    offered = " ".join(re.findall(r"--\w+ \w+=[\w|]+", refused.err))
    answers = {
        "quality=LOSS": "quality=0.02",
        "quality=higher|lower": "quality=higher",
        "--worst quality=SCORE": "",
        "wait=LOSS": "wait=50",
        "wait=higher|lower": "wait=lower",
        "wait=SCORE": "wait=4000",
    }
    for blank, answer in answers.items():
        assert blank in offered
        offered = offered.replace(blank, answer)
    done = command("gate", "--scores", *slower, *offered.split())
    assert (done.status, "a rise of 220" in done.out, "not checked" in done.out) == (1, True, False)


def test_named_margins_choose_the_measures_and_the_verdict_names_the_rest(slower, command):
    result = Scores.read(slower, better="higher").gate("old", "new", {"quality": 0.02})
    done = command("gate", "--scores", *slower, "--better", "higher", "--margin", "quality=0.02")
    assert (result.verdict, len(result.checks), done.status) == ("pass", 1, 0)
    assert result.summary().count("not checked: wait.") == 1
    assert "not checked: wait." in done.out


def test_a_column_named_in_another_case_counts_as_checked(slower, command):
    done = command("gate", "--scores", *slower, "--better", "higher", "--margin", "Quality=0.02")
    assert (done.status, "not checked: wait." in done.out) == (0, True)


def test_a_margin_for_a_column_that_was_not_read_is_refused(slower):
    with pytest.raises(InputError, match=r"margin for the column 'wait'.*measures="):
        Scores.read(slower, "quality", better="higher").gate("old", "new", {"quality": 0.02, "wait": 50})


def test_a_direction_for_a_measure_that_is_not_checked_says_how_to_add_it(slower, command):
    told = ["--scores", *slower, "-m", "quality", "--better", "quality=higher", "--better", "wait=lower"]
    refused = command("gate", *told, "--margin", "0.02")
    assert refused.status == 2
    assert re.search(r"'wait' has a direction.*not among the measures to check.*add it with -m", refused.err)
    assert command("gate", *told, "--margin", "0.02", "-m", "wait", "--worst", "wait=4000").status == 1


def test_a_text_column_counts_as_a_possible_measure(log):
    files = [log(name, quality=QUALITY, grade=["A", "B", "F"] * 100) for name in ("old", "new")]
    with pytest.raises(InputError, match="which measures to check, among 'quality', 'grade'"):
        Scores.read(files, better="higher").gate("old", "new", 0.02)
    result = Scores.read(files, "quality", better="higher").gate("old", "new", 0.02)
    assert (result.passed, "not checked" in result.summary()) == (True, False)


@pytest.mark.parametrize("names", [["quality"], ["map", "P@5"]])
def test_a_lone_column_or_catalog_measures_need_no_names(log, names):
    files = [log(name, **dict.fromkeys(names, moved(QUALITY, step))) for name, step in (("old", 0), ("new", 0.01))]
    assert len(Scores.read(files, better="higher").gate("old", "new", 0.02).checks) == len(names)


@pytest.mark.parametrize("extra", [["--better", "wait=lower"], ["--worst", "wait=4000"]])
def test_a_measure_that_is_named_needs_a_margin(slower, command, extra):
    done = command("gate", "--scores", *slower, "--better", "higher", "--margin", "quality=0.02", *extra)
    assert (done.status, "no margin for 'wait'" in done.err) == (2, True)


@pytest.mark.parametrize(("better", "worst"), [({None: "higher", "wait": "lower"}, None), ("higher", {"wait": 4000})])
def test_a_measure_that_is_named_in_the_library_needs_a_margin(slower, better, worst):
    with pytest.raises(InputError, match="no margin for 'wait'"):
        Scores.read(slower, better=better).gate("old", "new", {"quality": 0.02}, worst=worst)


def test_a_plain_value_serves_the_measures_that_are_not_named(slower, command):
    options = "--margin 0.02 --margin wait=300 --better higher --better wait=lower --worst 4000 --worst quality=0"
    refused = command("gate", "--scores", *slower, *options.split())
    assert (refused.status, "-m" in refused.err.split()) == (2, True)
    done = command("gate", "--scores", *slower, *options.split(), "-m", "quality", "-m", "wait")
    verdict = " ".join(done.out.split())
    assert (done.status, "worst possible score is 4,000 on wait." in verdict) == (0, True)
    assert re.search(r"wait pass [^a-z]* \+300\.0 ", verdict)
    assert re.search(r"quality pass [^a-z]* -0\.0200 ", verdict)


@pytest.mark.parametrize(
    ("measure", "better", "values"),
    [("wait", "lower", WAITS), ("reward", "higher", [-1, *WAITS]), ("num_nonrel_judged_ret", None, WAITS)],
)
def test_a_mean_without_a_natural_worst_is_refused(measure, better, values):
    with pytest.raises(InputError, match=f"(?s)without the worst score.*--worst {measure}=SCORE"):
        scores_of(measure, better, old=values, new=values).gate("old", "new", 50)


@pytest.mark.parametrize(("measure", "worst"), [("map", 0), ("unj_10", 1), ("gm_map", -11.512925464970229)])
def test_the_catalog_knows_the_worst_score(measure, worst):
    values = [-each for each in QUALITY] if worst < 0 else QUALITY
    scores = scores_of(measure, old=values, new=values)
    known, declared = (scores.gate("old", "new", 0.01, worst=each).checks[0].lower_bound for each in (None, worst))
    assert known == near(declared)


def test_a_plain_worst_leaves_catalog_measures_alone(log):
    files = [log(name, map=moved(QUALITY, step), wait=moved(WAITS, step)) for name, step in (("old", 0), ("new", 0.01))]
    assert Scores.read(files, better="lower").gate("old", "new", {"map": 0.02, "wait": 50}, worst=1000).passed


@pytest.mark.parametrize(("better", "worst", "beyond"), [("lower", 600, 599), ("higher", 500, 501)])
@pytest.mark.parametrize("system", ["old", "new"])
def test_a_score_may_reach_the_worst_but_not_pass_it(better, worst, beyond, system):
    scores = scores_of("wait", better, **{"old": [550] * 300, "new": [550] * 300, system: WAITS})
    assert scores.table().gate("old", "new", 20, worst=worst).passed
    with pytest.raises(InputError, match=f"'{system}' scores {worst} on 'wait'.*{beyond} is not the worst"):
        scores.gate("old", "new", 20, worst=beyond)


def test_human_scores_must_be_within_the_worst_too():
    scores = scores_of("stars", "higher", old=[2, 3, 4, 5], new=[2, 3, 5, 5])
    with pytest.raises(InputError, match="scores 0 on 'stars'"):
        scores.with_human(scores_of("stars", old=[2, 3, 4], new=[0, 3, 4])).gate("old", "new", 1, worst=1)


def test_a_zero_never_stands_in_above_the_worst_score():
    scores = scores_of("reward", "higher", old=QUALITY, new=[None, *QUALITY[1:]])
    assert scores.gate("old", "new", 0.1, missing="zero").passed
    with pytest.raises(InputError, match=r"would reward it.*take the worst, -1"):
        scores.gate("old", "new", 0.1, missing="zero", worst=-1)


def test_the_evaluator_takes_the_worst_score():
    qrels, run = ({str(topic): documents for topic in range(30)} for documents in ({"a": 1}, ["b", "a", "c"]))
    evaluator = Evaluator(qrels, "utility")
    with pytest.raises(InputError, match="--worst utility="):
        evaluator.gate(run, run, 1)
    assert [evaluator.gate(run, run, 1, worst=worst).verdict for worst in (-3, -1000)] == ["pass", "inconclusive"]


def test_one_source_or_pattern_does_not_say_which_is_the_baseline(log, write, command):
    worse = moved(QUALITY, -0.1)
    files = [log("old", map=QUALITY), log("new", map=worse)]
    wide = log("both", new=worse, old=QUALITY)
    pattern = str(files[0]).replace("old.csv", "[no][el][wd].csv")
    assert command("gate", "--scores", *files, "--margin", "0.02").status == 1
    for source in (wide, pattern):
        words = ["gate", "--scores", source, "-m", "map", "--margin", "0.02"]
        refused = command(*words)
        assert (refused.status, "--baseline NAME" in refused.err) == (2, True)
        assert [command(*words, *told).status for told in (["--baseline", "old"], ["--candidate", "new"])] == [1, 1]


def test_nor_do_two_sources_that_each_hold_both_systems(write, command):
    def half(name, topics):
        rows = (
            f"{system},q{at},{QUALITY[at] - loss}\n" for system, loss in (("new", 0.1), ("old", 0)) for at in topics
        )
        return write(name, "system,qid,map\n" + "".join(rows))

    done = command("gate", "--scores", half("a.csv", range(50)), half("b.csv", range(50, 100)), "--margin", "0.02")
    assert (done.status, "--baseline NAME" in done.err) == (2, True)
