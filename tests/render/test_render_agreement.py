"""Every format shows the same numbers, and users' text stays text."""

import csv
import html
import io
import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from support import AWKWARD_NAMES, random_table, table_of

from trec_eval import Evaluator, ScoreTable, __version__, compare_scores, stats

NUMBER_OR_MARKER = re.compile(r"[-+]?\d+(?:\.\d+)?(?:e[-+]\d+)?|[▲▼]")


def awkward():
    names = dict(enumerate(AWKWARD_NAMES, 1))
    table = random_table(0, AWKWARD_NAMES, 20, gap=-0.02)
    return ScoreTable({name: {names.get(int(t), t): s for t, s in column.items()} for name, column in table.items()})


def results():
    table = ScoreTable(random_table(1, ["a", "b", "c"], 30))
    return {
        "baseline": table.compare_against_baseline("b"),
        "permutation": table.compare_against_baseline("b", "permutation", seed=0),
        "pairs": table.compare_all(correction="tukey"),
        "many pairs": ScoreTable(random_table(2, [f"s{'x' * at}" for at in range(12)], 30)).compare_all(),
        "single": compare_scores(table["a"], table["b"]),
        "gate": ScoreTable(table, better="higher").gate("b", "a", 0.01),
        "anova": stats.anova(table),
        "mixed": stats.mixed_model(table),
        "generalizability": stats.generalizability(table),
        "simulation": stats.simulate([stats.TukeyGH(skewness=1)], [5, 20], trials=50, seed=0),
    }


RESULTS = results()


def shown(rows):
    return sorted(NUMBER_OR_MARKER.findall(" ".join(rows)))


def html_rows(page):
    return [html.unescape(re.sub("<[^>]*>", " ", row)) for row in re.findall("<tr[^>]*><td.*", page)]


def _tables(markdown):
    return re.findall(r"\| :?---.*\n((?:\|.*\n)+)", markdown)


@pytest.mark.parametrize("name", RESULTS)
def test_formats_agree(name):
    result = RESULTS[name]
    tables = _tables(result.to_markdown(full=True))
    expected = shown(tables)
    assert len(expected) > 8
    assert shown(html_rows(result._repr_html_())) == shown(_tables(result.to_markdown()))
    assert not Counter(expected) - Counter(shown(html_rows(result.to_html())))
    latex = " ".join(re.findall(r"\\midrule(.*?)\\bottomrule", result.to_latex(full=True), re.DOTALL))
    for code, plain in {"$-$": "-", "$+$": "+", r"\phantom{0}": "", r"\downarrow": "▼", r"\uparrow": "▲"}.items():
        latex = latex.replace(code, plain)
    assert set(shown([latex])) == set(expected)  # A table that is split repeats what names its rows.
    bodies = re.split(r"^-+(?:  -+)+\n", result.to_text(full=True), flags=re.MULTILINE)[1:]
    assert (
        shown(line for body, table in zip(bodies, tables) for line in body.splitlines()[: table.count("\n")])
        == expected
    )
    data = json.loads(result.to_json())
    for from_json, from_csv in zip(data["rows"], csv.DictReader(io.StringIO(result.to_csv()))):
        assert {
            key: "" if value is None else str(value) for key, value in from_json.items()
        }.items() <= from_csv.items()
    assert __version__ in data["methods"] == result.methods()


def test_the_printed_numbers_are_the_data(files):
    table = Evaluator(files.qrels, ["map", "P@5"]).compare_against_baseline(files.baseline, files.runs[1:])
    for row in json.loads(table.to_json())["rows"]:
        assert row["marker"] == ("" if row["p_adj"] > 0.05 else "▲" if row["diff"] > 0 else "▼")
        diff = f"{row['diff']:+.4f} {row['marker']}".strip()
        line = next(
            each
            for each in table.to_markdown(full=True).splitlines()
            if each.startswith(f"| {row['candidate']} | {row['measure']} | {diff} |")
        )
        assert f"| {row['statistic']:.4f} | {row['p_raw']:.4g} | {row['p_adj']:.4g} |" in line
    paper = table.to_latex(brief=True)
    assert (paper.count(r"\begin{tabular}"), len(re.findall(r"reranked & \\textbf.* & \\textbf", paper))) == (1, 1)
    assert "paired t-test; Holm correction over 6 comparisons; alpha = 0.05; 50 topics" in paper
    assert "(10,000 resamples, seed 0)" in RESULTS["permutation"].methods()


@pytest.mark.filterwarnings("ignore:.*t is infinite")
def test_infinite_statistics():
    table = ScoreTable(table_of({"a": [0.5, 0.6], "b": [0.4, 0.5]})).compare_against_baseline("a")
    assert json.loads(table.to_json(), parse_constant=pytest.fail)["rows"][0]["statistic"] == "-Infinity"
    assert "<1e-300" in table.to_text(full=True)
    assert not re.search('"[^"<>]*(nan|inf)', table.to_svg())


def test_awkward_names_in_csv_json_and_svg():
    table = awkward().compare_against_baseline(AWKWARD_NAMES[0])
    assert [row["candidate"] for row in json.loads(table.to_json())["rows"]] == AWKWARD_NAMES[1:]
    rows = list(csv.DictReader(io.StringIO(table.to_csv())))
    assert [row["candidate"] for row in rows] == [
        ("'" if name[0] in "=+-@" else "") + name for name in AWKWARD_NAMES[1:]
    ]
    assert (rows[0]["baseline"], float(rows[-1]["diff"]) < 0) == ("'=1+1", True)
    for svg in (table.to_svg(), awkward().compare_all().to_svg()):
        text = " ".join(ElementTree.fromstring(svg).itertext())
        assert all(name in text for name in AWKWARD_NAMES)


def test_awkward_names_in_markdown():
    parser = pytest.importorskip("markdown_it").MarkdownIt("commonmark").enable(["table", "strikethrough"])
    page = parser.render(awkward().compare_against_baseline(AWKWARD_NAMES[0]).to_markdown(brief=True))
    assert [
        html.unescape(cell) for cell in re.findall('<td style="text-align:left">([^<]*)</td>', page)
    ] == AWKWARD_NAMES


def test_control_characters_are_spelled_out():
    table = ScoreTable(random_table(0, ["a\x1b[2J", "b\r\n=c"], 9)).compare_against_baseline("a\x1b[2J")
    for text in (table.to_text(), table.to_markdown(), table.to_latex(), table.to_html()):
        assert not re.search("[\x1b\r]|\n=c", text)
    assert len(list(csv.reader(io.StringIO(table.to_csv(), newline="")))) == 2
    ElementTree.fromstring(table.to_svg())


def test_the_report_stays_light():
    assert len(ScoreTable(random_table(0, 5, 6980)).compare_against_baseline("s0").to_html()) < 150_000
    assert len(ScoreTable(random_table(0, 129, 50, gap=0.002)).compare_all().to_html()) < 200_000
