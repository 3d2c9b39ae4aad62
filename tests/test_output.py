"""Every format shows the same numbers, and users' text stays text."""

import csv
import html
import io
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest
from support import AWKWARD_NAMES, program, random_table, table_of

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
        "gate": table.gate("b", "a", 0.01),
        "anova": stats.anova(table),
        "mixed": stats.mixed_model(table),
        "generalizability": stats.generalizability(table),
        "simulation": stats.simulate([stats.TukeyGH(skewness=1)], [5, 20], trials=50, seed=0),
    }


RESULTS = results()


def shown(rows):
    return sorted(NUMBER_OR_MARKER.findall(" ".join(rows)))


def html_rows(page):
    return [html.unescape(re.sub("<[^>]*>", " ", row)) for row in re.findall("<tr><td.*", page)]


@pytest.mark.parametrize("name", RESULTS)
def test_formats_agree(name):
    result = RESULTS[name]
    tables = re.findall(r"\| :?---.*\n((?:\|.*\n)+)", result.to_markdown())
    expected = shown(tables)
    assert len(expected) > 8
    assert shown(html_rows(result._repr_html_())) == expected
    assert set(html_rows(result._repr_html_())) <= set(html_rows(result.to_html()))
    latex = " ".join(re.findall(r"\\midrule(.*?)\\bottomrule", result.to_latex(), re.DOTALL))
    for code, plain in {"[1em]": "", "$-$": "-", r"\blacktriangledown": "▼", r"\blacktriangle": "▲"}.items():
        latex = latex.replace(code, plain)
    assert shown([latex]) == expected
    bodies = re.split(r"^-+(?:  -+)+\n", result.to_text(), flags=re.MULTILINE)[1:]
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
            for each in table.to_markdown().splitlines()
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
    assert "<1e-300" in str(table)
    assert not re.search("nan|inf", table.to_svg())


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


def test_latex_compiles(tmp_path):
    pdflatex, pdftotext = program("pdflatex"), program("pdftotext")
    big = ScoreTable(random_table(0, 129, 10)).compare_all()
    tables = [awkward().compare_against_baseline(AWKWARD_NAMES[0]), awkward().compare_all(), big, *RESULTS.values()]
    body = "\\clearpage\n".join(each.to_latex() for each in tables)
    source = f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{body}\\end{{document}}"
    (tmp_path / "paper.tex").write_text(source, encoding="utf-8")
    done = subprocess.run(
        [pdflatex, "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stdout[-1500:]
    assert b"Float too large" not in done.stdout
    text = subprocess.run([pdftotext, "paper.pdf", "-"], cwd=tmp_path, capture_output=True, check=True).stdout.decode()
    assert all(name in text for name in ("=1+1", "b&c%d", "<b>x</b>", "p|q\\r", "[*x*]", "[U+68C0]", "s128"))


def test_the_report_stays_light():
    assert len(ScoreTable(random_table(0, 5, 6980)).compare_against_baseline("s0").to_html()) < 100_000
    assert len(ScoreTable(random_table(0, 129, 50, gap=0.002)).compare_all().to_html()) < 100_000


PROBE = """<iframe src="report.html" width="360" height="800" onload="
const page = this.contentDocument;
document.querySelector('pre').textContent = JSON.stringify({
  cells: [...page.querySelectorAll('td')].map(cell => cell.innerText),
  plots: [...page.querySelectorAll('svg')].map(plot => plot.getBoundingClientRect().height),
  active: page.querySelectorAll('script, img, iframe, object, [src], [onerror], [href]:not([rel=icon])').length,
  requests: this.contentWindow.performance.getEntriesByType('resource').length,
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
})"></iframe><pre></pre>"""


def test_the_report_in_a_browser(tmp_path):
    chromium = program("chromium", "CHROMIUM")
    hostile = ["<script>document.write(1)</script>", '"><img src=x.png onerror=alert(1)>', "</title></svg>"]
    table = ScoreTable({**awkward(), **{name: awkward()["@sum"] for name in hostile}})
    report = table.compare_against_baseline(hostile[2]).to_html()
    assert not re.search(r"url\(|@import", report)
    (tmp_path / "report.html").write_text(report, encoding="utf-8")
    (tmp_path / "probe.html").write_text(PROBE)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    words = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "probe.html").as_uri()]
    dom = subprocess.run(words, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom)[1]))
    assert {*AWKWARD_NAMES, *hostile} <= set(seen["cells"])
    assert (seen["active"], seen["requests"], seen["overflow"], len(seen["plots"])) == (0, 0, 0, 9)
    assert min(seen["plots"]) > 100
