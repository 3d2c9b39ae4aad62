"""What the reports of real comparisons print: keys that are true, and answers in plain words."""

import html
import re

import pytest
from support import AWKWARD_NAMES, DATA, needs_data, random_table, table_of
from typesetting import CLASSES, compiled

from trec_eval import Evaluator, InputError, Scores, ScoreTable, demo_scores, stats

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


@pytest.mark.parametrize(
    ("gains", "here", "there"),
    [
        ((0.1, 0.11, 0.12) * 4, "Yes.", "Yes."),
        ((0.3, 0.01, *[0.0] * 8), "Yes.", "Not shown."),
        ((0.0,) * 10, "Not shown.", "Not shown."),
        ((-0.1, -0.11, -0.12) * 4, "No.", "No."),
    ],
)
def test_both_questions_get_a_plain_answer(gains, here, there):
    text = collections_with(*gains).compare("old").to_markdown()
    assert f"on average? {here} " in text
    assert f"like them? {there} " in text
    assert ("The answers differ" in text) == (here != there)


@pytest.mark.parametrize(("loss", "answer"), [(0, "In part."), (0.5, "Mixed.")])
def test_a_gain_on_one_measure_is_no_plain_yes(loss, answer):
    old = {"map": 0.5, "P_5": 0.5}
    parts = {f"{at}": scores_of(old=old, new={"map": at, "P_5": 0.5 - loss * at}) for at in (0.6, 0.7)}
    assert f"on average? {answer} " in Scores.join(parts).compare("old").to_markdown()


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
        r"\| 50.0 \| 60.0 \| \+10.0 \| \+\d\.\d \| 1.0 \|", gate.styled(percent=True, digits=1).to_markdown()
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
    for result in (scores.compare("old"), scores.gate("old", "new", 0.01, worst={"latency": 1000})):
        latency, first, second = sorted(axes(result, "topics"), key=lambda ticks: "100" not in ticks)
        assert first == second != latency
        assert len(axes(result, "differences")) == 2


def test_forest_plots_of_one_measure_share_a_scale():
    parts = {f"c{at}": scores_of(old={"map": at}, near={"map": 0.51}, far={"map": 0.9}) for at in (0.49, 0.5)}
    near, far = axes(Scores.join(parts).compare("old"), "forest")
    assert near == far


def test_a_system_without_an_average_is_in_no_overall_claim():
    whole = {"old": {"map": 0.3}, "new": {"map": 0.5}}
    scores = Scores.join(
        {"a": scores_of(**whole, best={"map": 0.9}), "b": scores_of(old={"map": 0.29}, new={"map": 0.5})}
    )
    assert "new ranks first and is significantly ahead of all others that have an average." in (
        scores.compare(missing="skip").to_markdown()
    )
    assert "on average? In part." in scores.compare("old", missing="skip").to_markdown()
    assert "No two systems to be compared both have" in scores.compare("best", missing="skip").to_markdown()


def test_a_baseline_that_lacks_a_collection_prevents_a_plain_yes():
    parts = {name: scores_of(old={"map": 0.3}, new={"map": 0.5 + at / 100}) for at, name in enumerate("ab")}
    assert "average? Yes." in Scores.join(parts).compare("old").to_markdown()
    parts["a"] = scores_of(old={"map": 0.3}, new={"map": 0.5}, other={"map": 0.2})
    assert "Yes." not in Scores.join(parts).compare(["old", "other"], missing="skip").to_markdown()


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
            assert html.unescape(re.sub("<nav>.*</nav>", "", result.to_html())).count("by the model's labels") == said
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
    section = matrix.to_html().split("Not separated on")[-1]
    rows = (re.findall("<td[^>]*>(.*?)</td>", row) for row in re.findall("<tr><td.*", section))
    named = {system: set(html.unescape(rivals).split(", ")) for _, system, rivals in rows}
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
