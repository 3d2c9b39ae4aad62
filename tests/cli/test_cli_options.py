"""Every option is honoured or refused. The library, called with the same arguments, gives the expected result."""

import json

import pytest

from trec_eval import Evaluator, agreement, demo_scores, stats


@pytest.fixture
def as_json(command):
    def run(*words):
        result = command(*words, "--format", "json")
        assert result.status != 2, result.err
        return json.loads(result.out)

    return run


def parsed(result):
    return json.loads(result.to_json())


# What each subcommand does with the scores of three runs, and the words that it needs for that.
ANALYSES = {
    "compare": ("", lambda scores, **options: scores.compare("baseline", **{"seed": 0, **options})),
    "pairs": ("", lambda scores, **options: scores.table().compare_all(**{"seed": 0, **options})),
    "gate": (
        "--margin 0.02 --candidate tweaked",
        lambda scores, **options: scores.gate("baseline", "tweaked", 0.02, **options),
    ),
    "power": ("", lambda scores, **options: scores.table().power(**options)),
    "audit": ("--trials 1", lambda scores, **options: scores.table().audit(**{"seed": 0, "trials": 1, **options})),
    "model": ("", lambda scores, **options: stats.models(scores.table(), **options)),
}


@pytest.fixture
def small(write):
    """Runs of which every scoring option changes something."""
    qrels = "".join(f"{t} 0 a 2\n{t} 0 b 1\n{t} 0 c 0\n" for t in range(8))
    paths = [write("qrels", qrels)]
    for shift, name in enumerate(("baseline", "tweaked", "other"), 1):
        lines = []
        for t in range(7):
            ids = [str(t), "x", "c", "b", "a"]
            ids = ids[t * shift % 5 :] + ids[: t * shift % 5]
            lines += [f"{t} Q0 {each} {2 * at % 5 + 1} {5 - at} {name}\n" for at, each in enumerate(ids)]
        paths.append(write(f"{name}.run", "".join(lines)))
    return paths


@pytest.mark.parametrize("name", ANALYSES)
@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("-J", {"judged_docs_only": True}),
        ("-M 3", {"max_docs_per_topic": 3}),
        ("-l 2", {"relevance_level": 2}),
        ("-l 1.5 --fractional-grades", {"relevance_level": 1.5, "fractional_grades": True}),
        ("--ignore-identical-ids", {"ignore_identical_ids": True}),
        ("--order rank", {"order": "rank"}),
        ("--exclude FILE", {"exclude": {"1": ["x", "c"], "2": ["b"]}}),
    ],
)
def test_scoring_options_reach_every_subcommand(name, words, options, small, as_json, write):
    needed, analyse = ANALYSES[name]
    words = [write("exclude", "1 x\n1 c\n2 b\n") if word == "FILE" else word for word in words.split()]
    plain, changed = (
        Evaluator(small[0], "map", complete_set_average=False, **each).scores(small[1:]) for each in ({}, options)
    )
    assert dict(changed.table()) != dict(plain.table())
    assert as_json(name, *small, "-mmap", "--skip-missing", *needed.split(), *words) == parsed(analyse(changed))


@pytest.mark.parametrize(("flag", "options"), [("-J", {"judged_docs_only": True}), ("-M3", {"max_docs_per_topic": 3})])
def test_scoring_options_reach_diff_and_agree(flag, options, small, as_json, write):
    qrels, *runs = small
    other = write("other", "".join(f"{t} 0 a 1\n{t} 0 b 0\n{t} 0 c {t % 2}\n" for t in range(8)))
    for words, analyse in (
        (["diff", qrels, *runs[:2]], lambda **each: Evaluator(qrels, "map", **each).diff(*runs[:2], "map")),
        (["agree", qrels, other, *runs], lambda **each: agreement(qrels, other, runs, "map", **each)),
    ):
        changed, plain = (parsed(analyse(complete_set_average=True, **each)) for each in (options, {}))
        assert as_json(*words, "-mmap", "-c", flag) == changed != plain


def test_the_seed_reaches_agree(files, as_json):
    words = ["agree", files.qrels, files.qrels, *files.runs[:2], "--test=bootstrap", "--resamples=300"]
    assert "seed 5" in as_json(*words, "--seed=5")["methods"]


def test_unanswered_topics(small, as_json, command):
    topics = [as_json("compare", *small, flag)["rows"][0]["topics"] for flag in ("-c", "--skip-missing")]
    assert (topics, command("compare", *small, "-c").err) == ([8, 7], "")
    assert command("compare", *small).err.count("warning:") == 3


def test_the_size_of_the_collection(small, as_json):
    words = ["compare", *small, "--skip-missing", "-m", "utility.0,0,0,1"]
    low, high = (as_json(*words, "-N", size)["rows"][0]["baseline_score"] for size in (100, 130))
    assert high - low == pytest.approx(30)


DRAWN = {"test": "bootstrap", "num_resamples": 300}
TESTING = [
    ("--alpha 0.2", {"alpha": 0.2}),
    ("--correction bonferroni", {"correction": "bonferroni"}),
    ("--test bootstrap --resamples 300", DRAWN),
    ("--test bootstrap --resamples 300 --seed 5", {**DRAWN, "seed": 5}),
]
AGAINST_BASELINES = [
    *TESTING,
    ("--alternative less", {"alternative": "less"}),
    ("--family per_measure", {"family": "per_measure"}),
]


@pytest.mark.parametrize(
    ("name", "words", "options"),
    [
        *(("compare", *each) for each in AGAINST_BASELINES),
        *((name, *each) for name in ("pairs", "gate") for each in TESTING),
        (
            "pairs",
            "--correction randomized_tukey --resamples 300 --seed 5",
            {"correction": "randomized_tukey", "num_resamples": 300, "seed": 5},
        ),
        ("power", "--alternative less", {"alternative": "less"}),
        ("power", "--alpha 0.2 --power 0.9 -n 7", {"alpha": 0.2, "power": 0.9, "topics": 7}),
        ("power", "--delta 0.3 --delta 0.2", {"deltas": [0.3, 0.2]}),
        ("audit", "--seed 5", {"seed": 5}),
        ("audit", "--alpha 0.2", {"alpha": 0.2}),
        ("model", "--alpha 0.2", {"alpha": 0.2}),
        ("model", "--model mixed", {"only": "mixed"}),
    ],
)
def test_options_of_the_analysis(name, words, options, files, as_json):
    needed, analyse = ANALYSES[name]
    measures = ["map", "ndcg@10"] if name in ("compare", "gate") else "map"
    scores = Evaluator(files.qrels, measures).scores(files.runs[:3])
    assert as_json(name, files.qrels, *files.runs[:3], *needed.split(), *words.split()) == parsed(
        analyse(scores, **options)
    )
    assert parsed(analyse(scores, **options)) != parsed(analyse(scores))


@pytest.mark.parametrize(("words", "options"), AGAINST_BASELINES)
def test_options_of_the_demo(words, options, as_json):
    expected = demo_scores(["RR", "map"], 2).compare("baseline", **{"seed": 0, **options})
    assert as_json("demo", "-mRR", "-mmap", "-l2", *words.split()) == parsed(expected)


def test_the_plain_demo_shows_one_comparison(command):
    assert command("demo").out == demo_scores().compare("baseline").to_text()


def test_the_demos_collections_can_be_saved_and_compared_again(as_json, tmp_path):
    shown = as_json("demo", "--collections", "-mmap", "--write", tmp_path / "demo")["rows"]
    paths = [tmp_path / "demo/{collection}" / name for name in ("qrels.txt", "baseline.run", "*.run")]
    again = as_json("compare", *paths, "-mmap")["rows"]
    first, second = ({(row["candidate"], row["group"]): row["p_adj"] for row in rows} for rows in (shown, again))
    assert first == pytest.approx(second)


def test_pairs_on_several_measures_is_one_family_unless_told(files, as_json):
    words = ["pairs", files.qrels, *files.runs, "-mmap", "-mRR"]
    assert [as_json(*words, *family)["family_size"] for family in ([], ["--family", "per_measure"])] == [12, 6]


@pytest.mark.parametrize("measures", [["-mmap"], ["-mmap", "-mRR"]])
def test_the_leaderboard_has_a_row_for_each_system(measures, files, as_json):
    rows = as_json("pairs", files.qrels, *files.runs, *measures, "--leaderboard")["rows"]
    assert (rows[0]["system"], len(rows)) == ("reranked", 4 * len(measures))


def test_options_of_a_simulation(as_json):
    words = "--null sgn --kurtosis 2 -n 5 -n 8 --test bootstrap sign --resamples 49 --trials 30 --alpha 0.2 --seed 5"
    expected = stats.simulate(
        [stats.GeneralizedNormal(2.0)], [5, 8], ["bootstrap", "sign"], 30, 0.2, 5, num_resamples=49
    )
    assert as_json("simulate", *words.split()) == parsed(expected)


def test_options_of_a_plan_without_a_pilot(as_json):
    expected = stats.power_plan(0.2, [-0.1], topics=9, power=0.9, alpha=0.1, alternative="less")
    words = "--sd 0.2 --delta -0.1 -n 9 --power 0.9 --alpha 0.1 --alternative less"
    assert as_json("power", *words.split()) == parsed(expected)


def test_power_from_a_pilot_equals_power_from_its_sd(files, command):
    pilot = json.loads(command("power", files.qrels, files.baseline, files.pruned, "--format", "json").out)
    [row] = json.loads(command("compare", files.qrels, files.baseline, files.pruned, "-mmap", "--format", "json").out)[
        "rows"
    ]
    assert pilot["sd"] == pytest.approx(row["diff"] / row["effect_size"])
    plan = json.loads(command("power", "--sd", pilot["sd"], "-n", 50, "--format", "json").out)
    assert plan.pop("verdict") == pilot["verdict"].replace(" in map", "")  # Only a pilot has a measure.
    assert {**plan, "methods": ""} == {**{key: pilot[key] for key in plan}, "methods": ""}


def test_an_option_may_be_repeated_with_the_same_value(as_json):
    assert as_json("demo", "--alpha", "0.1", "--alpha=.1")["alpha"] == 0.1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("compare Q B", "needs QRELS BASELINE"),
        ("compare Q B B", "named twice"),
        ("compare B Q R", "swapped"),
        ("compare Q - -", "named twice"),
        ("compare - B -", "only one file"),
        ("compare Q B R --scores B", "one or the other"),
        ("compare Q B R -c --skip-missing", "exclude each other"),
        ("compare Q B R --jobs 0", "--jobs"),
        ("compare Q B R --resamples many", "--resamples"),
        ("compare Q B R --column qid", "ROLE=NAME"),
        ("compare Q B R --baseline c", "'c'"),
        ("compare", "needs QRELS"),
        ("gate Q --margin 0", "needs QRELS"),
        ("gate Q B R", "--margin"),
        ("gate Q B R --margin -1", "margin"),
        ("gate Q B R --margin wide", "a number"),
        ("gate Q B R --margin 0 --baseline pruned --candidate pruned", "two systems"),
        ("power", "--sd"),
        ("simulate --null sgn --skewness 1", "sgn takes"),
        ("demo --transpose --no-transpose", "exclude each other"),
        ("demo Q", "unrecognized"),
        # Before any file is read.
        ("compare absent a b --test wilcoxon", "refused"),
        ("compare absent a b --correction x", "correction must be"),
        ("compare absent a b --alpha 2", "alpha"),
        ("compare absent a b -o table.pdf", "no format for .pdf"),
        ("compare absent a b -o nowhere/table.md", "folder"),
        ("pairs absent " + " ".join(map(str, range(2001))), "limit of 2,000"),
        # Given twice.
        ("compare Q B R --alpha 0.1 --alpha 0.2", "twice"),
        ("compare Q B R -M 5 -M 6", "twice"),
        ("compare Q B R -l 1 -l 2", "twice"),
        ("compare Q B R --format csv --format json", "twice"),
        ("compare Q B R -o a.md -o ./a.md", "same file"),
        ("gate Q B R --margin 0 --margin 1", "twice"),
        ("gate Q B R --margin map=0 --margin map=1", "twice for 'map'"),
        ("gate Q B R --margin 0 --baseline baseline --baseline pruned", "twice"),
        ("audit Q B R -m map -m RR", "one measure"),
        ("power Q B R -m map -m RR", "one measure"),
        ("model Q B R -m map -m RR", "one measure"),
        # Without an effect.
        ("compare Q B R --resamples 99", "no effect on the t-test"),
        ("simulate --resamples 99", "no effect"),
        ("compare Q B R --missing skip", "no effect on runs"),
        ("compare Q B R --collections a,b", "no effect"),
        ("compare Q B R --collection-weight a=2", "no effect"),
        ("compare Q B R -l web=2", "not a collection"),
        ("compare Q B R --better lower", "--better"),
        ("compare --scores B -J", "-J has no effect"),
        ("compare --scores B -M 0", "-M has no effect"),
        ("compare --scores B --order rank", "--order has no effect"),
        ("compare Q B R --rows samples", "--rows has no effect"),
        ("compare Q B R --where k=10", "--where has no effect"),
        ("compare Q B R --average-repeats", "--average-repeats has no effect"),
        ("compare --scores B --where k", "COLUMN=VALUE"),
        ("compare --scores B --where k=5 --where k=10", "twice"),
        ("check Q B -m map", "-m has no effect"),
        ("check Q B --rows samples", "--rows has no effect"),
        ("check --scores B --max-depth 10", "--max-depth has no effect"),
        ("check --scores B --order rank", "--order has no effect"),
        ("check Q --scores B", "one or the other"),
        ("check --scores {collection}.csv", "one collection"),
        ("power --sd 0.1 --where k=10", "--where has no effect"),
        ("power --sd 0.1 -m map", "-m has no effect"),
        ("power --sd 0.1 -J", "-J has no effect"),
        ("power --sd 0.1 --seed 1", "--seed"),
        ("model Q B R --seed 1", "--seed"),
        ("audit Q B R --cluster talk", "--cluster"),
        ("gate Q B R --margin 0 --alternative less", "--alternative"),
        ("demo --brief --format csv", "--brief has no effect"),
        ("demo --digits 0 -o a.json", "--digits has no effect"),
        ("demo --label a", "--label has no effect"),
        ("demo --plot topics", "--plot has no effect"),
        ("demo -o a.md -o b.tex --format csv", "--format has no effect"),
    ],
    ids=lambda text: text[:50],
)
def test_bad_calls_get_one_line(words, message, files, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command(
        *({"Q": files.qrels, "B": files.baseline, "R": files.pruned}.get(word, word) for word in words.split())
    )
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
