"""The report as a browser lays it out: on a desktop, on a phone, in the dark and on paper."""

import html
import json
import os
import re
import subprocess

import pytest
from specimens import (
    KEY,
    LONG_NAMES,
    MANY_MEASURES,
    gate,
    leaderboard,
    paper_table,
    plots,
    result_of,
    small_table,
    wide_table,
)
from support import AWKWARD_NAMES, program, random_table

from trec_eval import Scores
from trec_eval.render.document import Table, score

HOSTILE = [*AWKWARD_NAMES, "<script>document.write(1)</script>", '"><img src=x.png onerror=alert(1)>', "</title></svg>"]
OUTCOMES = ["pass", "regression", "inconclusive", "unchanged"]
WIDTHS = [360, 390, 500, 700, 900, 1200]
PROBE = """<script>
function look(frame) {
  const view = frame.contentWindow, page = view.document, box = each => each.getBoundingClientRect();
  const all = (selector, parent = page) => [...parent.querySelectorAll(selector)];
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.25 * Math.min(a.height, b.height);
  const verdict = page.querySelector('.verdict'), key = page.querySelector('.caption');
  const seen = {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    hidden: all('td').filter(cell => cell.textContent && !(
      box(cell).width && box(cell).left >= 0 && box(cell).right <= view.innerWidth
      && cell.scrollWidth <= cell.clientWidth + 1)).map(cell => cell.textContent),
    unlabelled: all('td.number').filter(cell => !box(cell.closest('table').tHead).height
      && !view.getComputedStyle(cell, '::before').content.includes((cell.dataset.label ?? '?').slice(0, 1))).length,
    cells: all('td').map(cell => cell.innerText),
    collisions: all('svg').flatMap(plot => all('text', plot).filter((text, at, texts) =>
      box(text).left < box(plot).left - 1 || box(text).right > box(plot).right + 1
      || texts.slice(0, at).some(other => overlap(box(text), box(other))))).map(text => text.textContent),
    active: all('script, img, iframe, object, [src], [onerror], [href]:not([rel=icon], [href^="#"])').length,
    requests: view.performance.getEntriesByType('resource').length,
    keyAbove: key && box(key).bottom <= box(page.querySelector('table')).top,
    verdictBottom: verdict && box(verdict.firstChild).bottom,
    verdict: verdict && verdict.innerText,
    verdictColour: verdict && view.getComputedStyle(verdict).borderLeftColor,
    verdictSign: verdict && view.getComputedStyle(verdict.firstChild, '::before').content,
    paper: [view.getComputedStyle(page.body).backgroundColor,
      ...all('svg > rect').map(each => view.getComputedStyle(each).fill)],
  };
  view.scrollTo(0, 3000);
  return {...seen, headerTop: box(page.querySelector('thead')).top};
}
onload = () => document.querySelector('pre').textContent = JSON.stringify(
  Object.fromEntries([...document.querySelectorAll('iframe')].map(frame => [frame.title, look(frame)])));
</script><pre></pre>"""


def reports():
    hostile = Table(header=["system", *HOSTILE], rows=[[name, *[score(0.5)] * len(HOSTILE)] for name in HOSTILE])
    return {
        "wide": result_of(wide_table(), wide_table().replace(turnable=True), drawn=plots(LONG_NAMES)),
        "collections": result_of(small_table(), *map(paper_table, (1, 2, 3, 13)), paper_table(5, LONG_NAMES)),
        "leaderboard": result_of(leaderboard()),
        "hostile": result_of(hostile, verdict=HOSTILE, noted=tuple(HOSTILE), drawn=plots(HOSTILE)),
        **{outcome: gate(outcome) for outcome in OUTCOMES},
        **real_reports(),
    }


def real_reports():
    """Long names and 25 measures, through the public interface."""
    tables = {measure: random_table(at, LONG_NAMES, 12, gap=0.1) for at, measure in enumerate(MANY_MEASURES)}
    scores = Scores({name: {measure: table[name] for measure, table in tables.items()} for name in LONG_NAMES})
    return {"compare": scores.compare(LONG_NAMES[:2]), "gate": scores.gate(LONG_NAMES[1], LONG_NAMES[0], 0.01)}


def browse(folder, page, *options):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --allow-file-access-from-files"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    words = [program("chromium", "CHROMIUM"), *flags.split(), *options, f"--user-data-dir={folder / 'profile'}"]
    done = subprocess.run([*words, page.as_uri()], capture_output=True, encoding="utf-8", timeout=300, check=True)
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    program("chromium", "CHROMIUM")
    path = tmp_path_factory.mktemp("reports")
    for name, result in reports().items():
        result.write(path / f"{name}.html")
    return path


@pytest.fixture(scope="module")
def seen(folder):
    """What `look` found, by the name of the report and the width of the screen."""
    views = [(name, width, "light") for name in ("wide", "collections", "compare", "gate") for width in WIDTHS]
    views += [(name, width, "light") for name in ("leaderboard", "hostile") for width in (390, 1200)]
    views += [*((outcome, 390, "light") for outcome in OUTCOMES), ("wide", 1000, "dark")]
    frames = (
        f'<iframe title="{name} {width}" src="{name}.html" width="{width}" height="800" style="color-scheme:{scheme}">'
        "</iframe>"
        for name, width, scheme in views
    )
    (folder / "probe.html").write_text(PROBE + "".join(frames))
    dom = browse(folder, folder / "probe.html", "--dump-dom", "--hide-scrollbars")
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom)[1]))


@pytest.mark.parametrize("fault", ["overflow", "hidden", "unlabelled", "collisions", "active", "requests"])
def test_no_report_at_any_width_has(fault, seen):
    assert {view: found[fault] for view, found in seen.items() if found[fault]} == {}


def test_names_stay_text(seen, folder):
    assert set(HOSTILE) <= set(seen["hostile 390"]["cells"]) & set(seen["hostile 1200"]["cells"])
    assert not re.search(r"url\(|@import", (folder / "hostile.html").read_text(encoding="utf-8"))


def test_a_gate_shows_its_verdict_and_evidence_on_a_phone(seen):
    found = seen["gate 390"]
    assert 0 < found["verdictBottom"] < 800
    assert found["verdict"].startswith("REGRESSION")
    cells = {text.strip(" ▲▼") for text in found["cells"]}
    for row in real_reports()["gate"].to_dict():
        assert {row["measure"], f"{row['diff']:+.4f}", f"{row['candidate_score']:.4f}", row["outcome"]} <= cells


@pytest.mark.parametrize("feature", ["verdictColour", "verdictSign"])
def test_each_outcome_has_its_own(feature, seen):
    assert len({seen[f"{outcome} 390"][feature] for outcome in OUTCOMES}) == 4


def test_the_header_stays_in_view(seen):
    assert seen["leaderboard 1200"]["headerTop"] == 0


def test_the_key_is_above_its_table(seen):
    assert seen["wide 1200"]["keyAbove"]


def test_the_dark_theme_reaches_the_plots(seen):
    assert set(seen["wide 1200"]["paper"]) == {"rgb(255, 255, 255)"}
    assert set(seen["wide 1000"]["paper"]) == {"rgb(20, 24, 31)"}


def test_no_column_is_lost_in_print(folder):
    pdftotext = program("pdftotext")
    # Each cell has a number of its own.
    rows = [[name, *(score(row + at / 1000) for at in range(25))] for row, name in enumerate(LONG_NAMES * 2, 1)]
    tables = [wide_table().replace(rows=rows[:3]), wide_table().replace(rows=rows[3:], folded=True)]
    real = real_reports()["gate"]
    (folder / "print.html").write_text(result_of(*tables).to_html() + real.to_html(), encoding="utf-8")
    browse(folder, folder / "print.html", f"--print-to-pdf={folder / 'print.pdf'}")
    words = subprocess.run([pdftotext, folder / "print.pdf", "-"], capture_output=True, check=True).stdout.decode()
    assert {cell.text for row in rows for cell in row[1:]} | set(MANY_MEASURES) <= set(words.split())
    assert words.split().count("regression") >= [row["outcome"] for row in real.to_dict()].count("regression") > 20


def test_emphasis_and_groups():
    page = result_of(small_table())._repr_html_()
    assert '<th class="group" colspan="2">news</th>' in page
    assert all(each in page for each in ("<b>0.1250</b>", "<sup>ab</sup>", "<u>0.2500</u>", f"Bold: best. {KEY}"))
    assert re.findall(r'class="(good|bad)">([\d.]+)', page) == [("good", "0.7500"), ("bad", "0.3750")]


def test_a_folded_table_shows_its_title_alone():
    assert "<details><summary>Means</summary>" in result_of(small_table().replace(folded=True)).to_html()
