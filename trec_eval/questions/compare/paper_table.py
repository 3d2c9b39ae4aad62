# SPDX-License-Identifier: MIT
"""Makes the table for a paper, and decides its caption.

A LaTeX caption is the table's title (or the caption given to `styled`), its key, which `_key` and `how_tested` word,
and the result's notes. `render.latex` only joins and escapes them.
"""

from __future__ import annotations

from collections.abc import Sequence

from ...engine.family import Outcomes
from ...engine.panel import UNNAMED
from ...errors import InputError
from ...render.document import HIGHER, LOWER, MARKERS, Cell, Table, score
from ..wording import design_phrases, heading, procedure_phrase, sentence, some, span, topics_phrase
from .exhibits import marked
from .rule import MOST_PAIRED, Comparisons, Findings, shared_ranks

_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_OVERALL = {"collection": "Average", "slice": "All topics"}


def paper_table(comparisons: Comparisons, markers: str | None) -> Table | None:
    """Chooses and makes the first table. There is none where all pairs are so many that a leaderboard serves better."""
    systems = len(comparisons.systems)
    if comparisons.all_pairs and not comparisons.groups:
        if len(comparisons.findings) == 1 and markers != "letters":
            return _square(comparisons) if systems <= MOST_PAIRED else None
        if systems > len(_ALPHABET) and not markers:
            return None
    if markers == "arrows" and comparisons.baselines != 1:
        raise InputError('arrows mark differences from one baseline; use markers="letters" (--markers letters)')
    return _mean_scores(comparisons, arrows=comparisons.baselines == 1 and markers != "letters")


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


def _key(comparisons: Comparisons, *, arrows: bool) -> str:
    """Words the caption of the mean scores: what the marks mean, and how the systems were tested."""
    sentences = []
    measures = [each.measure.label for each in comparisons.findings]
    if comparisons.groups and len(measures) == 1 and measures[0] != UNNAMED:
        sentences.append(f"Measure: {measures[0]}.")  # No heading names it, and a user's caption replaces the title.
    sentences.append(_arrows_key(comparisons) if arrows else _letters_key(comparisons))
    samples = [each.overall.sample for each in comparisons.findings]
    if lower := [sample.measure for sample in samples if sample.sign < 0]:
        sentences.append(f"Lower is better on {some(lower)}.")
    if any(sample.seed_noise for sample in samples):
        sentences.append("±: standard deviation over seeds.")
    return " ".join([*sentences, sentence(*how_tested(comparisons))])


def _arrows_key(comparisons: Comparisons) -> str:
    """Explains the arrows, or the one of them that a one-sided test can give."""
    side = {"greater": 1, "less": -1, "two-sided": 0}[comparisons.procedure.test.alternative]
    ways = {side * each.overall.sample.sign for each in comparisons.findings}
    key = f"{HIGHER} / {LOWER}: significantly higher / lower"
    if ways in ({1}, {-1}):
        key = f"{HIGHER}: significantly higher" if 1 in ways else f"{LOWER}: significantly lower"
    return f"{key} than {comparisons.systems[0]}."


def _letters_key(comparisons: Comparisons) -> str:
    key = "Letters: significantly better than the systems with those letters."
    if comparisons.baselines is None:
        return key
    baselines = some(map(_letter, range(comparisons.baselines)))
    tested = f"{key} Only pairs of a baseline ({baselines}) and a candidate were tested"
    sides = {"greater": ", for a better candidate", "less": ", for a worse candidate"}
    return f"{tested}{sides.get(comparisons.procedure.test.alternative, '')}."


def _mean_scores(comparisons: Comparisons, *, arrows: bool) -> Table:
    """Tabulates systems by groups and measures, marked with arrows or else with letters."""
    systems, summary = comparisons.systems, _OVERALL.get(comparisons.grouping, "")
    letters = [] if arrows else list(map(_letter, range(len(systems))))
    labels = [[name] if arrows else [f"({letters[at]})", name] for at, name in enumerate(systems)]
    label_header = ["system"] if arrows else ["", "system"]

    shown = [(name, each, each.groups.get(name)) for name in comparisons.groups for each in comparisons.findings]
    shown += [(summary, each, each.overall) for each in comparisons.findings]
    blank = [score(None)] * len(systems)
    columns = [blank if outcomes is None else _column(outcomes, letters) for _, _, outcomes in shown]

    headings = {}  # One or two rows of them, by what they name.
    if comparisons.groups:
        headings[comparisons.grouping] = [group for group, _, _ in shown]
    if len(comparisons.findings) > 1 or not comparisons.groups:
        headings["measure"] = [findings.measure.label for _, findings, _ in shown]
    *upper, lowest = headings.values()
    return Table(
        title="Mean scores",
        header=[*label_header, *lowest],
        groups=[""] * len(label_header) + upper[0] if upper else (),
        corner=list(headings),
        summary=summary,
        rows=[[*label, *cells] for label, *cells in zip(labels, *columns)],
        caption=_key(comparisons, arrows=arrows),
        turnable=True,
        emphasis="Bold: best; underlined: second." if len(systems) > 2 else "Bold: best.",
    )


def _letter(position: int) -> str:
    rounds, place = divmod(position, len(_ALPHABET))
    return (_letter(rounds - 1) if rounds else "") + _ALPHABET[place]


def _column(outcomes: Outcomes, letters: list[str]) -> list[Cell]:
    sample = outcomes.sample
    ranks = shared_ranks(sample.means, sample.sign)
    second = min(set(ranks.values()) - {1}, default=0) if len(ranks) > 2 else 0
    beaten = _beaten(outcomes) if letters else {}
    cells = [score(None)] * len(sample.systems)
    separator = "," if len(letters) > len(_ALPHABET) else ""
    for at, mean in sample.means.items():
        outcome = None if letters else outcomes.get(at, 0)
        cells[at] = score(mean).replace(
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
    for standing in findings.standings:
        a = standing.system
        row: list[Cell | str] = [sample.systems[a], score(sample.means[a]).replace(bold=standing.rank == 1)]
        for b in findings.order:
            each = None if a == b else findings.overall.get(a, b)
            row.append(marked(each) if each else "")
        rows.append(row)
    return Table(
        title="Row minus column",
        header=["system", heading(sample), *(sample.systems[at] for at in findings.order)],
        rows=rows,
        caption=f"{HIGHER} / {LOWER}: the row is significantly higher / lower. {sentence(*how_tested(comparisons))}",
        emphasis="Bold: best.",
        turnable=False,
    )
