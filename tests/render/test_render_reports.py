"""What the reports of real comparisons print: keys that are true, and answers in plain words."""

import html
import json
import re

import pytest
from support import AWKWARD_NAMES, DATA, needs_data, random_table, table_of
from typesetting import CLASSES, compiled

from trec_eval import Evaluator, InputError, Scores, ScoreTable, demo_scores, stats
from trec_eval.engine.comparison import Comparison
from trec_eval.questions.compare.rule import Pair

NOISE = [0.01, -0.01, 0.02, -0.02] * 5


def scores_of(better=None, **means):
    """For each system, its mean on each measure. Differences are far beyond the noise, or zero."""

    def column(mean, at):
        return {f"q{topic}": mean * (1 + each) for topic, each in enumerate(NOISE[at:] + NOISE[:at])}

    systems = enumerate(means.items())
    return Scores({name: {m: column(v, at) for m, v in each.items()} for at, (name, each) in systems}, better=better)


def collections_with(*gains):
    return Scores.join({f"c{at}": scores_of(old={"map": 0.5}, new={"map": 0.5 + g}) for at, g in enumerate(gains)})


def axes(result, name):
    """The numbers on each plot of that name."""
    figures = re.findall(f'<figure class="{name}">(.*?)</figure>', result.to_html(), re.DOTALL)
    return [re.findall(r">(-?[\d.]+)</text>", each) for each in figures]


def verdict(result):
    """The verdict's paragraphs, with the next step last, wherever it stands."""
    return sorted(json.loads(result.to_json())["verdict"], key=lambda each: each.startswith("Next: "))


def sliced(**gains):
    """Scores whose candidate gains so much in each slice of 20 topics."""
    old = {f"{name}{at}": 0.5 for name in gains for at in range(20)}
    new = {f"{name}{at}": 0.5 + gain + each for name, gain in gains.items() for at, each in enumerate(NOISE)}
    return Scores({"old": {"map": old}, "new": {"map": new}}).with_topics(by=lambda topic: topic.rstrip("0123456789"))


SAME = "The same holds for new collections like these."


@pytest.mark.parametrize(
    ("gains", "here", "there"),
    [
        ((0.1, 0.11, 0.12) * 4, "significantly higher than old: +0.1100", SAME),
        ((0.3, 0.01, *[0.0] * 8), "significantly higher than old: +0.0310", "like these, it is not significantly"),
        ((0.0,) * 10, "not significantly different from old: +0.0000", SAME),
        ((-0.1, -0.11, -0.12) * 4, "significantly lower than old: -0.1100", SAME),
    ],
)
def test_both_questions_get_a_plain_answer(gains, here, there):
    answer, *rest = verdict(collections_with(*gains).compare("old"))
    assert answer.startswith(f"On average over {len(gains)} collections, new is {here} on map.")
    assert there in answer
    assert rest[0].startswith("The answers differ") == (there != SAME)


def test_an_erratic_third_system_is_named_as_the_reason_for_no_claim():
    def collection(at):
        return scores_of(old={"map": 0.5}, new={"map": 0.52 + at / 10_000}, wild={"map": 0.5 + 0.3 * (-1) ** at})

    found = verdict(Scores.join({f"c{at}": collection(at) for at in range(12)}).compare("old"))
    assert any(each.startswith("The answers differ for new because its difference is small") for each in found)


def test_each_candidate_gets_a_sentence_with_its_gains_and_losses():
    old = {"map": 0.5, "P_5": 0.5, "bpref": 0.5}
    scores = scores_of(old=old, mixed={"map": 0.6, "P_5": 0.3, "bpref": 0.5}, good=dict.fromkeys(old, 0.7))
    good, mixed, step = verdict(scores.compare("old"))
    assert good == "good is significantly higher than old: +0.2000 on map, +0.2000 on P_5, +0.2000 on bpref."
    assert mixed == (
        "mixed is significantly higher than old: +0.1000 on map; significantly lower: -0.2000 on P_5; "
        "not significantly different: +0.0000 on bpref."
    )
    assert step.startswith("Next: report the gain of good over old on map with its 95% interval, [+0.19")


def test_a_gain_on_average_does_not_hide_a_collection_that_loses():
    answer, _, step = verdict(collections_with(0.3, -0.1, 0.3).compare("old"))
    assert answer.endswith("higher than old: +0.1667 on map. It loses significantly on c1 (-0.1000).")
    assert step.startswith("Next: look at the topics on which new lost")


def test_the_slices_that_gain_and_lose_are_named():
    answer, varies, _ = verdict(sliced(head=0.2, torso=0.0, tail=-0.1).compare("old"))
    assert (
        "loses significantly in the slice tail (-0.1000), and gains significantly in the slice head (+0.2000)" in answer
    )
    assert "from -0.1000 (tail) to +0.2000 (head)" in varies
    answer, varies, _ = verdict(sliced(head=0.1, tail=0.1).compare("old"))
    assert (answer.endswith("gains significantly in every slice."), "not shown to depend" in varies) == (True, True)


def test_the_next_step_says_why_nothing_was_found():
    old = dict.fromkeys(range(6), 0.45)
    new = dict(enumerate([0.6, 0.7, 0.5, 0.8, 0.55, 0.45]))  # p = 0.037 alone.
    noisy = {**old, 0: 0.5, 1: 0.4}

    def step(**systems):
        return verdict(Scores({name: {"map": each} for name, each in systems.items()}).compare("old"))[-1]

    assert "new on map would be significant alone" in step(old=old, new=new, noisy=noisy)
    # The half-width is 2.571 * (0.001 / 6) ** 0.5.
    assert "the difference for noisy on map is [-0.0332, +0.0332]" in step(old=old, noisy=noisy)
    assert "tie on every topic" in step(old=old, copy=old)


def test_a_one_sided_test_says_what_it_did_not_look_for():
    found = verdict(scores_of(old={"map": 0.5}, new={"map": 0.2}).compare("old", alternative="greater"))
    assert found[:2] == [
        "new is not significantly higher than old: -0.3000 on map.",
        "The test is one-sided: lower was not tested.",
    ]


@pytest.mark.parametrize(
    ("new", "options", "advice"),
    [
        (0.2, {"alternative": "greater"}, "the side that was not tested"),
        (0.8, {"alternative": "less"}, "the side that was not tested"),
        (0.8, {"test": "permutation", "num_resamples": 10, "seed": 0}, "draw more resamples"),
    ],
)
@pytest.mark.filterwarnings("ignore::trec_eval.TrecEvalWarning")
def test_more_topics_are_not_advised_where_they_cannot_help(new, options, advice):
    assert advice in verdict(scores_of(old={"map": 0.5}, new={"map": new}).compare("old", **options))[-1]


def test_dozens_of_candidates_are_counted_and_sorted():
    candidates = {f"s{at}": {"map": 0.3 + 0.02 * at} for at in range(31)}
    table = scores_of(old={"map": 0.5}, **candidates).compare("old")
    assert verdict(table)[:2] == [
        "s30, the best of 31 candidates, is significantly higher than old: +0.4000 on map. "
        "Candidates that are significantly higher: 20; lower: 10; neither: 1.",
        "Significant losses: s0 (-0.2000), s1 (-0.1800) and 8 more.",
    ]
    opening, rows, *_ = str(table).split("\n\n")
    assert (opening.count("\n") < 5, "trec-eval tune" in opening) == (True, True)
    assert [line.split()[0] for line in rows.splitlines()[3:6]] == ["old", "s30", "s29"]


@pytest.mark.parametrize("count", [9, 10])
def test_one_mean_a_collection_is_tested_from_ten_collections(count, tmp_path):
    rows = (f"old,c{at},0.5\nnew,c{at},{0.6 + NOISE[at]}\n" for at in range(count))
    (tmp_path / "means.csv").write_text("model,dataset,map\n" + "".join(rows))
    table = Scores.read(tmp_path / "means.csv").compare("old")
    found = "is significantly higher than old: +0.1000" if count == 10 else "differs from old by +0.1011"
    assert verdict(table)[0] == f"Over {count} collections, new {found} on map."
    assert all((each in table.to_text(full=True)) == (count == 10) for each in ("p_adj", "t-test", "▲"))


def test_the_verdict_says_what_the_human_sample_changed():
    by_model = scores_of(old={"map": 0.5}, new={"map": 0.6})
    for by_people, confirmed in ((0.4, False), (0.5, False), (0.7, True)):
        table = by_model.with_human(scores_of(old={"map": 0.5}, new={"map": by_people})).compare("old")
        moved = verdict(table)[1]
        assert re.search(r"from \+0.1000 by the model's labels alone to [-+]" + f"{abs(by_people - 0.5):.4f}", moved)
        assert ("does not confirm" in moved) != confirmed
        assert "| new | map | +0.1000 |" in table.to_markdown()
        assert json.loads(table.to_json())["rows"][0]["model_only_diff"] == pytest.approx(0.1)


def test_digits_suit_each_measure_and_follow_the_style():
    scores = scores_of("lower", old={"ms": 1148, "dollars": 0.00262}, new={"ms": 1500, "dollars": 0.002})
    table = scores.compare("old")
    assert all(each in str(table) for each in ("1,148 ", "0.00262", "+352 on ms", "-0.00062 on dollars"))
    assert str(table["new", "old", "ms"]).startswith("new is significantly worse than old: +352 on ms.\nNext: ")
    in_percent = scores_of(old={"map": 0.5}, new={"map": 0.6}).compare("old").styled(percent=True, digits=1)
    assert "than old: +10.0 on map." in str(in_percent)


def test_systems_stay_rows_where_measures_do_not_fit_side_by_side():
    def part(gain):
        return scores_of(old={"map": 0.5, "P_5": 0.2}, new={"map": 0.5 + gain, "P_5": 0.2})

    table = Scores.join({f"c{at}": part(at / 10) for at in range(5)}).compare("old")
    rows = [line.split() for line in table.to_text(brief=True).splitlines()]
    assert ["measure", "system", "c0", "c1", "c2", "c3", "c4", "Average"] in rows
    assert ["P_5", "old", *["0.2000"] * 6] in rows
    assert "| collection | measure | old | new |" in table.styled(transpose=True).to_markdown()


def test_the_default_report_computes_no_table_that_it_leaves_out(monkeypatch):
    table = collections_with(0.1, 0.2).compare("old")
    monkeypatch.setattr(Pair, "heterogeneity", lambda _: 1 / 0)
    monkeypatch.setattr(Comparison, "tally", property(lambda _: 1 / 0))
    assert "Tests by collection" in str(table)
    with pytest.raises(ZeroDivisionError):
        table.to_text(full=True)


def test_a_caption_is_short_and_the_other_facts_go_under_the_table():
    scores = Scores.join({name: scores_of(a={"map": 0.2}, b={"map": 0.3}, new={"map": 0.4}) for name in "xy"})
    latex = scores.compare(["a", "b"]).to_latex()
    [caption] = re.findall(r"\\caption{(.*)}", latex)
    assert (caption.count("."), caption.startswith("Mean map by collection.")) == (3, True)
    assert "Holm correction" in latex.split(r"\end{tabular}")[1]


def test_titles_tell_pages_apart():
    scores = scores_of(old={"map": 0.2, "P_5": 0.2}, new={"map": 0.3, "P_5": 0.3}, other={"map": 0.4, "P_5": 0.4})
    table = scores.compare("old")
    pages = [table, scores.compare("new"), table["new", "old", "map"], table["new", "old", "P_5"]]
    pages += [sliced(a=0.1, b=0.2).compare("old"), collections_with(0.1, 0.2).compare("old")]
    assert len({re.search("<title>(.*)</title>", each.to_html())[1] for each in pages}) == len(pages)


def test_one_measure_needs_one_row_of_headings_and_is_named_under_any_caption():
    text = collections_with(0.1, 0.2).compare("old").styled(caption="Mine").to_markdown(brief=True)
    assert "| system | c0 | c1 | Average |" in text
    assert "Measure: map." in text


def test_letters_name_the_beaten_and_the_key_says_who_was_tested():
    scores = scores_of(low={"map": 0.2}, high={"map": 0.6}, new={"map": 0.4})
    text = scores.compare(["low", "high"]).to_markdown(brief=True)
    assert "| (a) | low | 0.2000 |\n| (b) | high | **0.6000**<sup>c</sup> |\n" in text
    assert "| (c) | new | <ins>0.4000</ins><sup>a</sup> |" in text
    assert "Only pairs of a baseline (a, b) and a candidate were tested." in text


def test_plain_text_does_not_speak_of_bold():
    assert "Bold" not in str(demo_scores().compare("baseline"))


def test_a_matrix_is_not_transposed():
    with pytest.raises(InputError, match="cannot be transposed"):
        demo_scores().table("map").compare_all().styled(transpose=True)


def test_a_margin_is_in_percent_with_the_bound_beside_it():
    gate = scores_of(old={"map": 0.5}, new={"map": 0.6}).gate("old", "new", 0.01)
    assert re.search(
        r"\| 50.0 \| 60.0 \| \+10.0 \| \+\d\.\d \| -1.0 \|", gate.styled(percent=True, digits=1).to_markdown()
    )


def test_captions_do_not_claim_a_correction_or_a_margin_that_is_not_there():
    scores = collections_with(0.1, 0.2)
    assert "after correction" in scores.compare("old").to_html()
    assert "after correction" not in scores.compare("old", correction="none").to_html()
    for margin in (0, 0.01):
        image = scores.gate("old", "new", margin).to_svg()
        assert ("dashed" in image) == ("dasharray" in image) == bool(margin)


def test_measures_in_other_units_get_their_own_axes():
    old, new = {"map": 0.5, "P_5": 0.2, "latency": 100}, {"map": 0.6, "P_5": 0.21, "latency": 500}
    scores = scores_of({"latency": "lower"}, old=old, new=new)
    table = scores.compare("old")
    assert len(set(map(tuple, axes(table, "topics")))) == 3
    assert len(axes(table, "differences")) == 2


def test_the_plots_show_a_loss_that_comes_last():
    def part(old):
        return scores_of(old={"map": old}, **{f"s{at}": {"map": 0.9} for at in range(9)}, last={"map": 0.4})

    table = Scores.join({"a": part(0.49), "b": part(0.5)}).compare("old")
    for plot in ("forest", "topics"):
        assert "last minus old" in table.to_svg(plot)
    loss, gain, *_ = axes(table, "forest")
    assert loss != gain


def test_a_system_without_an_average_is_in_no_overall_claim():
    whole = {"old": {"map": 0.3}, "new": {"map": 0.5}}
    scores = Scores.join(
        {"a": scores_of(**whole, best={"map": 0.9}), "b": scores_of(old={"map": 0.29}, new={"map": 0.5})}
    )
    assert "It is significantly ahead of all others that have an average." in (
        scores.compare(missing="skip").to_markdown()
    )
    new, best, *_ = verdict(scores.compare("old", missing="skip"))
    assert new.startswith("On average over 2 collections, new is significantly higher than old: +0.2050")
    assert best == "best has no overall comparison. It gains significantly on a (+0.6000)."
    assert "On average" not in scores.compare("best", missing="skip").to_markdown()


def test_a_baseline_that_lacks_a_collection_is_not_beaten_on_average():
    parts = {"a": scores_of(old={"map": 0.3}, new={"map": 0.5}, other={"map": 0.2})}
    parts["b"] = scores_of(old={"map": 0.3}, new={"map": 0.51})
    answer = verdict(Scores.join(parts).compare(["old", "other"], missing="skip"))[0]
    assert answer.endswith("than old: +0.2050 on map. It gains significantly on a (+0.3000 against other).")


def test_scores_refuse_rows_that_would_lose_their_design():
    plain = scores_of(old={"map": 0.3}, new={"map": 0.5})
    designs = {
        "a human sample": plain.with_human(plain),
        "weights of collections": Scores.join({"a": plain, "b": plain}, weights={"a": 1, "b": 2}),
        "slices that overlap": plain.with_topics(by=lambda topic: ["any", "ab"[len(topic) % 2]]),
    }
    for lost, scores in designs.items():
        assert "old" in scores.styled(latex_names=True).to_latex()
        with pytest.raises(InputError, match=lost):
            scores.to_csv()


def test_claims_about_single_topics_say_that_a_model_labelled_them():
    table = random_table(0, ["old", "new"], 40)
    human = {
        name: {"map": dict(list(column.items())[:20])} for name, column in random_table(1, list(table), 40).items()
    }
    plain = Scores({name: {"map": column} for name, column in table.items()})
    for scores, said in ((plain, 0), (plain.with_human(Scores(human)), 3)):
        compared = scores.compare("old")
        # The counts of wins, the bars and the worst topics.
        for result in (compared, compared["new", "old", "map"]):
            page = html.unescape(re.sub("<nav>.*</nav>", "", result.to_html()))
            assert len(re.findall(r"(?:lost|most|\d|single topics), by the model's labels", page)) == said
        assert ("by the model's labels" in str(scores.gate("old", "new", 0.01))) == bool(said)


def test_an_unchanged_gate_says_why_it_passes_below_its_bound():
    scores = Scores({name: {"map": {f"q{at}": at / 30 for at in range(30)}} for name in ("old", "new")})
    for allowed in (True, False):
        gate = scores.gate("old", "new", 0.001, pass_unchanged=allowed)
        for text in (gate.to_latex(), " ".join(re.findall(">([^<]+)<", gate.to_svg())), gate.methods()):
            assert ("whatever the bound" in text) == allowed


def test_the_image_of_a_gate_shows_the_measure_that_failed():
    scores = scores_of({"latency": "lower"}, old={"map": 0.5, "latency": 100}, new={"map": 0.6, "latency": 500})
    text = " ".join(re.findall(">([^<]+)<", scores.gate("old", "new", 0.01, worst={"latency": 1000}).to_svg()))
    assert all(each in text for each in ("latency", "verdict: regression", "in other units"))


@pytest.mark.parametrize("form", Scores.FORMATS)
def test_every_format_of_a_gate_gives_its_cautions(form):
    text = ScoreTable(random_table(0, ["old", "new"], 20), better="higher").gate("old", "new", 5).render(form)
    if form in ("text", "markdown"):
        assert " ".join(text.split()).count("spans all its scores") == 1
    assert "spans all its scores" in " ".join(re.sub("(?m)^%.*", "", text).split())


def test_latex_names_apply_to_scores_and_to_one_comparison():
    scores = scores_of(**{"old": {"map": 0.5}, r"\textsc{Ours}": {"map": 0.6}})
    for result in (scores, scores.compare("old"), scores.compare("old")[r"\textsc{Ours}", "old", "map"]):
        assert r"\textsc{Ours}" in result.styled(latex_names=True).to_latex()


def test_a_large_leaderboard_names_every_rival():
    matrix = ScoreTable(random_table(0, 129, 30, gap=0.002)).compare_all()
    opened = re.findall(r'<summary>(s\d+)</summary></details><div class="folded">(.*?)\.</div>', matrix.to_html())
    named = {system: set(re.findall(r"s\d+", rivals)) for system, rivals in opened}
    assert named == {
        a: {b for b, p in row.items() if b != a and p > 0.05} for a, row in matrix.pvalues_adjusted.items()
    }


@pytest.mark.filterwarnings("ignore:.*t is infinite")
def test_every_kind_of_report_compiles_and_fits(tmp_path):
    awkward, plain = ScoreTable(random_table(0, AWKWARD_NAMES[:-1], 20)), demo_scores().table("map")
    several = demo_scores(collections=True)
    results = [
        awkward.compare_against_baseline(AWKWARD_NAMES[0]),
        awkward.compare_all(),
        ScoreTable(random_table(0, 129, 10)).compare_all(),
        ScoreTable(table_of({"a": [0.5, 0.6], "b": [0.4, 0.5]})).compare_against_baseline("a"),
        plain.compare_against_baseline("baseline", "permutation", seed=0),
        plain.compare_against_baseline("baseline")["pruned", "map"],
        plain.compare_all(correction="tukey"),
        several.compare(several.systems[:2]),
        several.gate(*several.systems[:2], 0.01),
        *(model(plain) for model in (stats.anova, stats.mixed_model, stats.generalizability)),
        stats.simulate([stats.TukeyGH(skewness=1)], [5, 20], trials=50, seed=0),
    ]
    text = compiled(tmp_path, results)
    assert all(name in text for name in ("=1+1", "b&c%d", "<b>x</b>", "p|q\\r", "[*x*]", "s128"))


@needs_data
@pytest.mark.parametrize("layout", ["article in two columns", "ACM"])
def test_the_table_of_five_trec_collections(layout, tmp_path):
    def scored(folder):
        runs = {name: folder / f"{name}.run.gz" for name in ("bm25", "bm25_rm3", "splade")}
        return Evaluator(folder / "qrels.txt.gz", ["ndcg@10", "map"]).scores(runs)

    names = ["dl19", "dl20", "dl21", "covid", "news"]
    scores = Scores.join({name: scored(DATA / "experiments" / "collections" / name) for name in names})
    text = compiled(tmp_path, [scores.compare(["bm25", "bm25_rm3"])], CLASSES[layout])
    assert all(each in text for each in ("0.5058", "0.4796", "0.4458", "0.5947", "0.3952"))  # By pytrec_eval.
