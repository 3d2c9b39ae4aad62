# SPDX-License-Identifier: MIT
"""Settles what a gate is told to check. It guesses nothing: where it is told too little, it says what to add."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from shlex import quote

from ..._checks import finite, positive
from ..._lazy import Any
from ..._records import Record
from ...engine.assembly import measure_named
from ...engine.panel import SLICES, Panel, Part
from ...errors import InputError, UnknownName, counted, listed, quoted
from ...measures.binary import floored_log
from ...measures.spelling import Measure, look_up
from ...scoring.choice import default_and_named

_MOST_LINES = 30
_IN_PYTHON = "In Python, better= is an argument of Scores.read, Scores or Evaluator, and margin= and worst= of gate."
_WORST = "the worst that is possible, such as a timeout, and not merely the worst seen"


class Margin(Record):
    """The largest loss that is acceptable in a measure's mean, or in a percentile of it."""

    amount: float
    is_share: bool = False  # The amount is a share of the baseline's score, and not in the measure's units.
    percentile: Fraction | None = None  # From 0 to 1.


class Term(Record):
    """What the gate was told about one check."""

    measure: Measure
    sign: int  # 1 if higher is better, and -1 if lower is.
    margin: Margin
    worst: float | None  # The worst possible score. Only a percentile can do without it.

    @property
    def name(self) -> str:
        level, label = self.margin.percentile, self.measure.label
        return label if level is None else f"p{float(100 * level):.12g}({label})"


class Terms(Record):
    """What the gate was told, complete and checked against the scores."""

    panel: Panel  # The baseline and then the candidate, on the measures to check.
    checks: Sequence[Term]
    unchecked: Sequence[str]  # The columns of numbers that the gate leaves alone.


class _Margins(Record):
    """The margins of each measure that is named, by its identity, and perhaps one that serves the others."""

    default: Margin | None
    named: Mapping[Hashable, Sequence[Margin]]

    def of(self, measure: Measure) -> Sequence[Margin]:
        return self.named.get(measure.identity, [self.default] if self.default else [])


class _WorstScores(Record):
    """The worst score of each measure that is named, by its identity, and perhaps one that serves the others."""

    default: float | None
    named: Mapping[Hashable, float]


def settle_terms(panel: Panel, baseline: object, candidate: object, *, margin: Any, worst: Any) -> Terms:
    """Completes the options for each measure, and refuses scores on which a pass could not be trusted."""
    if panel.of_means:
        panel.refuse_design("the gate", advice="it needs per-topic scores")
    names = [panel.system(baseline), panel.system(candidate)]
    if names[0] == names[1]:
        raise InputError(f"the gate needs two systems, but {quoted(names[0])} is both baseline and candidate")
    whole = panel.narrowed(names)
    margins, worsts = _margins(margin, whole), _worst_scores(worst, whole)
    panel = whole if whole.chosen else _on_told_measures(whole, margins, worsts)
    terms = _complete_terms(panel, margins, worsts)
    for term in terms:
        _require_within_worst(panel, term)
        if term.margin.percentile:
            panel.refuse_design(f"a gate on {term.name}", [SLICES], "gate the mean instead")
    _require_ordered_baseline(panel)
    unchecked = _unchecked(whole, panel.measures)
    if panel.reading:  # The verdict names the unchecked columns, so the note on unread ones leaves them out.
        unread = [column for column in panel.reading.unread_columns if column not in unchecked]
        panel = panel.replace(reading=panel.reading.replace(unread_columns=unread))
    return Terms(panel=panel, checks=terms, unchecked=unchecked)


def _margins(given: Any, panel: Panel) -> _Margins:
    """Reads one margin or {name: margin}, where a name is a measure or a percentile of one."""
    default, by_name = default_and_named(given)
    named: dict[Hashable, list[Margin]] = {}
    for name, value in by_name.items():
        measure, percentile = _measure_and_percentile(panel, name)
        others = named.setdefault(measure.identity, [])
        subject = quoted(name if percentile else measure.label)
        if any(other.percentile == percentile for other in others):
            raise InputError(f"there are two margins for {subject}")
        others.append(_margin(f"the margin of {subject}", value).replace(percentile=percentile))
    return _Margins(default=None if default is None else _margin("the margin", default), named=named)


def _margin(subject: str, value: object) -> Margin:
    if not isinstance(value, str):
        return Margin(amount=positive(subject, value, or_zero=True))
    if value.rstrip().endswith("%"):
        try:
            return Margin(amount=positive(subject, float(value.rstrip()[:-1]), or_zero=True) / 100, is_share=True)
        except ValueError:
            pass
    raise InputError(f'{subject} must be a number, or a share of the baseline such as "5%"; got {quoted(value)}')


def percentile_in(name: str) -> tuple[str | None, str]:
    """Splits "p95(latency)" into "95" and "latency". Any other name is a measure's, and has no percentile."""
    found = re.fullmatch(r"[pP]([0-9]+(?:\.[0-9]+)?)\((.+)\)", name)
    return (found[1], found[2]) if found else (None, name)


def _measure_and_percentile(panel: Panel, name: object) -> tuple[Measure, Fraction | None]:
    """Reads a name such as p95(latency), unless a measure bears that very name."""
    percent, inner = percentile_in(name) if isinstance(name, str) else (None, name)
    if percent is None or any(name == measure.label for measure in panel.measures):
        return _named_measure(panel, name, "margin"), None
    if not 0 < float(percent) / 100 < 1:
        raise InputError(f"a percentile must lie strictly between 0 and 100; got {quoted(name)}")
    return _named_measure(panel, inner, "margin"), Fraction(percent) / 100


def _worst_scores(given: Any, panel: Panel) -> _WorstScores:
    """Reads one worst score or {measure: score}."""
    default, by_name = default_and_named(given)
    named: dict[Hashable, float] = {}
    for name, value in by_name.items():
        measure = _named_measure(panel, name, "worst score")
        if measure.identity in named:
            raise InputError(f"there are two worst scores for {quoted(measure.label)}")
        named[measure.identity] = finite(f"the worst score of {quoted(measure.label)}", value)
    return _WorstScores(default=None if default is None else finite("the worst score", default), named=named)


def _named_measure(panel: Panel, name: object, noun: str) -> Measure:
    try:
        return look_up(name, panel.measures)
    except UnknownName:
        if panel.reading is None or name not in panel.reading.other_columns:
            raise
    raise InputError(
        f"there is a {noun} for the column {quoted(name)}, which was not read as a measure; to check it, add it to "
        "-m (measures= of Scores.read)"
    )


def _on_told_measures(panel: Panel, margins: _Margins, worsts: _WorstScores) -> Panel:
    """Narrows stored scores, whose measures nobody chose, to those that the options name."""
    if margins.named and margins.default is not None:
        raise InputError(
            "a plain margin beside named ones does not say which other measures to check; choose them all with -m "
            f"(measures= of Scores.read), among {listed(each.label for each in panel.measures)}"
        )
    if margins.named:
        # One that has a direction or a worst score was meant to be checked. It stays, and its margin is asked for.
        named = {*margins.named, *worsts.named, *panel.directed_by_name}
        return panel.narrowed(measures=[each for each in panel.measures if each.identity in named])
    _require_evident_measures(panel)
    # A new measure has nothing to be compared with yet. One that the candidate has lost stays, as an error.
    baseline = panel.systems[0]
    had = [each for each in panel.measures if any(system == baseline for _, system, _, _ in panel.cells(each))]
    return panel.keeping(had, ", since the baseline lacks them") if had else panel


def _require_evident_measures(panel: Panel) -> None:
    """Refuses to choose among a log's columns: any may hold the score that matters, even one that is not numbers."""
    if panel.reading is None:
        return
    columns = panel.reading.other_columns
    if len(columns) <= 1:  # The measures themselves then say whether there is a choice.
        columns = [measure.label for measure in panel.measures]
    measures = list(map(measure_named, columns))
    if len(measures) == 1 or all(measure.name for measure in measures):
        return
    numbers = {*panel.reading.number_columns, *(measure.label for measure in panel.measures)}
    lines = []
    for column, measure in sorted(zip(columns, measures), key=lambda pair: pair[0] not in numbers):
        remark = "" if column in numbers else "  # not read as numbers"
        lines.append(_to_fill_in(column, margin=True, better=not measure.name, worst=False) + remark)
    raise _refusal(
        f"the gate must be told which measures to check, among {listed(columns)}. Fill in the line of each that "
        "matters, where LOSS is the largest loss in its mean that you accept",
        lines,
    )


def _complete_terms(panel: Panel, margins: _Margins, worsts: _WorstScores) -> list[Term]:
    """Makes a term for each margin of each measure, or refuses once with all that is lacking."""
    terms, lines = [], []
    no_margin, no_sign, no_worst = [], [], []
    for measure in panel.measures:
        own, sign, worst = margins.of(measure), panel.direction(measure), _worst_score(panel, measure, worsts)
        only_percentiles = bool(own) and all(margin.percentile for margin in own)
        lacks_worst = worst is None and not only_percentiles
        if own and sign and not lacks_worst:
            terms += [Term(measure=measure, sign=sign, margin=margin, worst=worst) for margin in own]
            continue
        if not own:
            no_margin.append(measure.label)
        if not sign:
            no_sign.append(measure.label)
        if lacks_worst:
            no_worst.append(measure.label)
        line = _to_fill_in(measure.label, margin=not own, better=not sign, worst=lacks_worst)
        lines.append(_direction_to_fill_in(measure.label) if only_percentiles else line)
        if lacks_worst:
            tail = f"p{5 if sign > 0 else 95}({measure.label})"
            lines.append(f"  or in place of that mean, a percentile: --margin {quote(f'{tail}=LOSS')}")
    if not lines:
        return terms
    problems = []
    if no_margin:
        problems.append(f"there is no margin for {listed(no_margin)} (-m chooses the measures)")
    if no_sign:
        problems.append(f"the gate must know whether higher or lower is better on {listed(no_sign)}")
    if no_worst:
        problems.append(f"a mean cannot be bounded without the worst score of {listed(no_worst)}: {_WORST}")
    raise _refusal(f"{'; '.join(problems)}. Fill in and add", lines)


def _to_fill_in(name: str, *, margin: bool, better: bool, worst: bool) -> str:
    """Writes the options that one measure lacks, with blanks for their values."""
    options = []
    if margin:
        options.append(f"--margin {quote(f'{name}=LOSS')}")
    if better:
        options.append(_direction_to_fill_in(name))
    if worst:
        options.append(f"--worst {quote(f'{name}=SCORE')}")
    elif better:
        options.append(f"(and if lower, --worst {quote(f'{name}=SCORE')})")
    return " ".join(options)


def _direction_to_fill_in(name: str) -> str:
    return f"--better {quote(f'{name}=')}higher|lower"


def _refusal(problem: str, lines: Sequence[str]) -> InputError:
    shown = list(lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        shown.append(f"and likewise for {len(lines) - _MOST_LINES:,} more")
    return InputError(f"{problem}:", lines=[*shown, _IN_PYTHON])


def _worst_score(panel: Panel, measure: Measure, worsts: _WorstScores) -> float | None:
    """Finds the worst possible score, or None if the user must give it.

    The user's word decides. As with `better`, a plain value serves catalog measures only if there are no others.
    """
    if measure.identity in worsts.named:
        return worsts.named[measure.identity]
    known = _catalog_worst(panel, measure)
    if worsts.default is not None and (known is None or _are_all_known(panel)):
        return worsts.default
    if known is None and panel.direction(measure) >= 0 and not _has_negative_score(panel, measure):
        return 0.0
    return known


def _are_all_known(panel: Panel) -> bool:
    return all(_catalog_worst(panel, measure) is not None for measure in panel.measures)


def _catalog_worst(panel: Panel, measure: Measure) -> float | None:
    definition = measure.definition
    if not measure.name:
        return None
    if definition.summary == "geometric":
        return floored_log(0.0)
    if definition.lower_is_better:
        return 1.0 if definition.summary == "mean" else None  # A share has a top, and a count has none.
    return None if _has_negative_score(panel, measure) else 0.0


def _has_negative_score(panel: Panel, measure: Measure) -> bool:
    return any(score < 0 for score, _ in _extremes(panel, measure, min))


def with_human_parts(panel: Panel) -> list[Part]:
    """Lists the collections, and then their human samples."""
    return [*panel.parts, *(part.human for part in panel.parts if part.human)]


def _extremes(panel: Panel, measure: Measure, extreme: Callable[[Any], float]) -> list[tuple[float, str]]:
    """Finds the least or greatest score of each column, human ones included, with its system."""
    both = panel.replace(parts=with_human_parts(panel))
    return [(extreme(column.values()), system) for _, system, _, column in both.cells(measure) if column]


def _require_within_worst(panel: Panel, term: Term) -> None:
    if term.worst is None:
        return
    extreme = min if term.sign > 0 else max
    score, system = extreme(_extremes(panel, term.measure, extreme), default=(term.worst, ""))
    if term.sign * score < term.sign * term.worst:
        label = term.measure.label
        raise InputError(
            f"{quoted(system)} scores {score:.15g} on {quoted(label)}, where {'higher' if term.sign > 0 else 'lower'} "
            f"is better, so {term.worst:.15g} is not the worst score. Give {_WORST}: "
            f"--worst {quote(f'{label}=SCORE')} (worst= in Python)"
        )


def _require_ordered_baseline(panel: Panel) -> None:
    """Refuses a baseline whose rankings are reversed on some topics, since it is easy to beat."""
    baseline = panel.systems[0]
    for part in with_human_parts(panel):
        if topics := part.misordered.get(baseline):
            raise InputError(
                f"the scores of the baseline, {quoted(baseline)}, contradict the order that its file states on "
                f"{counted(topics, 'topic')}{panel.where(part)}, so a worse run could pass. Mend the file, or say "
                "which order is right with --order (order= of Evaluator); a saved baseline must then be saved again"
            )


def _unchecked(panel: Panel, checked: Sequence[Measure]) -> list[str]:
    """Names the stored measures and the columns of numbers that are not among the `checked`."""
    columns = panel.reading.number_columns if panel.reading else ()
    # -m finds a column in any letter case, and gives the measure the user's spelling.
    respelled = {measure.label.lower() for measure in panel.measures if measure.label not in columns}
    others = [measure_named(column) for column in columns if column.lower() not in respelled]
    labels = {measure.identity: measure.label for measure in [*others, *panel.measures]}
    for measure in checked:
        del labels[measure.identity]
    return list(labels.values())
