# SPDX-License-Identifier: MIT
"""Makes the table for a paper, and decides its caption.

A LaTeX caption is the table's title (or the caption given to `styled`) and the key to its marks. The test and the
design go in the footnote, which is set under the table with the result's notes.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...engine.family import Outcomes
from ...engine.panel import UNNAMED
from ...errors import InputError
from ...render.document import HIGHER, LOWER, MARKERS, Cell, Style, Table, score, sentences
from ..wording import design_phrases, heading, places_of, procedure_phrase, sentence, some, span, topics_phrase
from .exhibits import Row, marked
from .rule import MOST_PAIRED, Comparisons, Findings, shared_ranks

_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_OVERALL = {"collection": "Average", "slice": "All topics"}
_MOST_COLUMNS = 8  # Of scores, that fit side by side on a page or in a terminal.
_MOST_UNSORTED = 15


def paper_table(comparisons: Comparisons, markers: str | None) -> Table | None:
    """Chooses and makes the first table. There is none where all pairs are so many that a leaderboard serves better."""
    systems = len(comparisons.systems)
    if comparisons.all_pairs and not comparisons.groups:
        if len(comparisons.findings) == 1 and markers != "letters":
            return _square(comparisons) if systems <= MOST_PAIRED else None
        if systems > len(_ALPHABET) and not markers:
            return None
    return mean_scores(comparisons, Style(markers=markers))


def how_tested(comparisons: Comparisons) -> list[str]:
    """Words the test, correction, topics and design, as phrases for a caption or the methods sentence."""
    sizes = [outcomes.family_size for each in comparisons.findings for outcomes in each.groups.values()]
    return family_phrases(comparisons.findings, f"{span(sizes)} within {comparisons.grouping}s" if sizes else "")


def family_phrases(findings: Sequence[Findings], others: str = "") -> list[str]:
    """Words how the overall tests on these measures were made. `others` counts the tests of a second family."""
    first, samples = findings[0].overall, [each.overall.sample for each in findings]
    procedure = procedure_phrase(first.procedure, first.family_size, others)
    return [procedure, topics_phrase(samples), *design_phrases(samples)]


def method(comparisons: Comparisons, findings: Sequence[Findings], phrases: Sequence[str]) -> str:
    """Words the methods sentence for these findings, without its ending."""
    subject = f"All pairs of {len(comparisons.systems):,} systems were compared"
    if not comparisons.all_pairs:
        subject = f"Each system was compared with {' and with '.join(comparisons.systems[: comparisons.baselines])}"
    return f"{subject} on {', '.join(each.measure.label for each in findings)} ({'; '.join(phrases)})"


def _footnote(comparisons: Comparisons, style: Style, *, arrows: bool) -> str:
    """Words the facts that go under the mean scores."""
    samples, facts = [each.overall.sample for each in comparisons.findings], []
    if style.caption is not None and (measure := _only_measure(comparisons)):
        facts.append(f"Measure: {measure}.")  # Only our title names it, and the user's caption replaces that.
    if not arrows and comparisons.baselines is not None and samples[0].backs_claims:
        facts.append(_pairs_tested(comparisons, comparisons.baselines))
    if lower := [sample.measure for sample in samples if sample.sign < 0]:
        facts.append(f"Lower is better on {some(lower)}.")
    if any(sample.seed_noise for sample in samples):
        facts.append("±: standard deviation over seeds.")
    if not samples[0].backs_claims:
        return sentences(*facts, f"Averages over {samples[0].size:,} collections, which are too few for a test.")
    return sentences(*facts, sentence(*how_tested(comparisons)))


def _only_measure(comparisons: Comparisons) -> str:
    """Names the one measure of a table whose columns are groups, if it has a name."""
    measures = [each.measure.label for each in comparisons.findings]
    return measures[0] if comparisons.groups and len(measures) == 1 and measures[0] != UNNAMED else ""


def _arrows_key(comparisons: Comparisons) -> str:
    """Explains the arrows, or the one of them that a one-sided test can give."""
    side = {"greater": 1, "less": -1, "two-sided": 0}[comparisons.procedure.test.alternative]
    ways = {side * each.overall.sample.sign for each in comparisons.findings}
    key = f"{HIGHER} / {LOWER}: significantly higher / lower"
    if ways in ({1}, {-1}):
        key = f"{HIGHER}: significantly higher" if 1 in ways else f"{LOWER}: significantly lower"
    return f"{key} than {comparisons.systems[0]}."


def _pairs_tested(comparisons: Comparisons, baselines: int) -> str:
    tested = f"Only pairs of a baseline ({some(map(_letter, range(baselines)))}) and a candidate were tested"
    sides = {"greater": ", for a better candidate", "less": ", for a worse candidate"}
    return f"{tested}{sides.get(comparisons.procedure.test.alternative, '')}."


def mean_scores(comparisons: Comparisons, style: Style) -> Table:
    """Tabulates systems by groups and measures, marked with arrows against one baseline, or else with letters."""
    if style.markers == "arrows" and comparisons.baselines != 1:
        raise InputError('arrows mark differences from one baseline; use markers="letters" (--markers letters)')
    arrows = comparisons.baselines == 1 and style.markers != "letters"
    letters = [] if arrows else list(map(_letter, range(len(comparisons.systems))))
    per_measure = len(comparisons.groups) + 1
    must_stack = per_measure <= _MOST_COLUMNS < per_measure * len(comparisons.findings)
    stacked = must_stack and comparisons.groups and style.transpose is None
    table = (_stacked if stacked else _side_by_side)(comparisons, letters)

    key = _arrows_key(comparisons) if arrows else "Letters: significantly better than the systems with those letters."
    by_group = f" by {comparisons.grouping}" if comparisons.groups else ""
    return table.replace(
        title=f"Mean {_only_measure(comparisons) or 'scores'}{by_group}",
        caption=key if comparisons.findings[0].overall.sample.backs_claims else "",
        footnote=_footnote(comparisons, style, arrows=arrows),
        emphasis="Bold: best; underlined: second." if len(comparisons.systems) > 2 else "Bold: best.",
    )


def _labels(comparisons: Comparisons, letters: list[str]) -> tuple[list[str], list[list[str]]]:
    """Gives the headings of the columns that name a system, and each system's cells in them."""
    if letters:
        return ["", "system"], [[f"({letter})", name] for letter, name in zip(letters, comparisons.systems)]
    return ["system"], [[name] for name in comparisons.systems]


def _row_order(comparisons: Comparisons, letters: list[str]) -> list[int]:
    """Keeps the systems as they were given, unless they are too many to scan: then the best follow the baseline."""
    given = range(len(comparisons.systems))
    if letters or len(given) <= _MOST_UNSORTED:
        return list(given)
    return list(dict.fromkeys([0, *comparisons.findings[0].order, *given]))


def _columns(comparisons: Comparisons, findings: Findings, letters: list[str]) -> list[list[Cell]]:
    """Makes one measure's column for each group, and then its overall one."""
    places = places_of(findings.overall.sample)
    blank = [score(None)] * len(comparisons.systems)
    shown = [*map(findings.groups.get, comparisons.groups), findings.overall]
    return [blank if outcomes is None else _column(outcomes, letters, places) for outcomes in shown]


def _side_by_side(comparisons: Comparisons, letters: list[str]) -> Table:
    """Gives each system one row, with the measures side by side within each group."""
    label_header, labels = _labels(comparisons, letters)
    summary, measures = _OVERALL.get(comparisons.grouping, ""), [each.measure.label for each in comparisons.findings]
    groups = [*comparisons.groups, summary]
    by_measure = [_columns(comparisons, each, letters) for each in comparisons.findings]
    columns = [column for in_group in zip(*by_measure) for column in in_group]

    headings = {}  # One or two rows of them, by what they name.
    if comparisons.groups:
        headings[comparisons.grouping] = [group for group in groups for _ in measures]
    if len(measures) > 1 or not comparisons.groups:
        headings["measure"] = measures * len(groups)
    *upper, lowest = headings.values()
    rows = [[*label, *cells] for label, *cells in zip(labels, *columns)]
    return Table(
        header=[*label_header, *lowest],
        groups=[""] * len(label_header) + upper[0] if upper else (),
        corner=list(headings),
        summary=summary,
        rows=[rows[at] for at in _row_order(comparisons, letters)],
        turnable=True,
    )


def _stacked(comparisons: Comparisons, letters: list[str]) -> Table:
    """Gives each measure a block of rows, so that systems stay rows where the measures would not fit side by side."""
    label_header, labels = _labels(comparisons, letters)
    rows: list[Row] = []
    for findings in comparisons.findings:
        columns = _columns(comparisons, findings, letters)
        for place, at in enumerate(_row_order(comparisons, letters)):
            rows.append(["" if place else findings.measure.label, *labels[at], *(column[at] for column in columns)])
    header = ["measure", *label_header, *comparisons.groups, _OVERALL[comparisons.grouping]]
    return Table(header=header, rows=rows, grouped_rows=True, turnable=False)


def _letter(position: int) -> str:
    rounds, place = divmod(position, len(_ALPHABET))
    return (_letter(rounds - 1) if rounds else "") + _ALPHABET[place]


def _column(outcomes: Outcomes, letters: list[str], places: int) -> list[Cell]:
    sample = outcomes.sample
    ranks = shared_ranks(sample.means, sample.sign)
    second = min(set(ranks.values()) - {1}, default=0) if len(ranks) > 2 else 0
    beaten = _beaten(outcomes) if letters else {}
    cells = [score(None)] * len(sample.systems)
    separator = "," if len(letters) > len(_ALPHABET) else ""
    for at, mean in sample.means.items():
        outcome = None if letters else outcomes.get(at, 0)
        cells[at] = score(mean, places).replace(
            bold=ranks[at] == 1,
            underline=ranks[at] == second,
            marker=MARKERS[outcome.direction] if outcome else "",
            tone=outcome.gain if outcome else 0,
            letters=separator.join(letters[each] for each in sorted(beaten.get(at, ()))),
            spread=sample.seed_noise[at].spread if at in sample.seed_noise else None,
        )
    return cells


def _beaten(outcomes: Outcomes) -> dict[int, list[int]]:
    """Lists, for each system, those that it is significantly better than."""
    present, baselines = outcomes.sample.present, outcomes.hypotheses.baselines
    beaten: dict[int, list[int]] = {at: [] for at in present}
    for b in (at for at in present if baselines is None or at < baselines):
        for a, gain in enumerate(outcomes.gains_on(b)):
            if gain > 0:
                beaten[a].append(b)
            elif gain < 0 and baselines is not None:  # Of all pairs, this one comes up the other way round too.
                beaten[b].append(a)
    return beaten


def _square(comparisons: Comparisons) -> Table:
    """Tabulates the differences of all pairs on one measure."""
    findings = comparisons.findings[0]
    sample, rows = findings.overall.sample, []
    places = places_of(sample)
    for standing in findings.standings:
        a = standing.system
        row: list[Cell | str] = [sample.systems[a], score(sample.means[a], places).replace(bold=standing.rank == 1)]
        for b in findings.order:
            each = None if a == b else findings.overall.get(a, b)
            row.append(marked(each, places) if each else "")
        rows.append(row)
    return Table(
        title="Row minus column",
        header=["system", heading(sample), *(sample.systems[at] for at in findings.order)],
        rows=rows,
        caption=f"{HIGHER} / {LOWER}: the row is significantly higher / lower.",
        footnote=sentence(*how_tested(comparisons)),
        emphasis="Bold: best.",
        turnable=False,
    )
