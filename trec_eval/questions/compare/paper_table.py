# SPDX-License-Identifier: MIT
"""The main table of a paper: systems by collections and measures."""

from __future__ import annotations

from ...engine.panel import UNNAMED
from ...errors import InputError
from ...render.document import HIGHER, LOWER, MARKERS, Cell, Table, score
from ..wording import some
from .rule import shared_ranks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...engine.family import Outcomes
    from .rule import Comparisons

_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
_OVERALL = {"collection": "Average", "slice": "All topics"}


def paper_table(result: Comparisons, markers: str | None, conditions: str) -> Table:
    if markers == "arrows" and result.baselines != 1:
        raise InputError('arrows mark differences from one baseline; use markers="letters" (--markers letters)')
    arrows = (markers or ("arrows" if result.baselines == 1 else "letters")) == "arrows"
    letters = [] if arrows else list(map(_letter, range(len(result.systems))))
    shown = [(name, each.groups.get(name), each) for name in result.groups for each in result.findings]
    shown += [(_OVERALL.get(result.grouping, ""), each.overall, each) for each in result.findings]
    blank = [score(None)] * len(result.systems)
    columns = [blank if outcomes is None else _column(outcomes, letters) for _, outcomes, _ in shown]
    labels = [[name] if arrows else [f"({letters[at]})", name] for at, name in enumerate(result.systems)]
    samples = [each.overall.sample for each in result.findings]
    key = [_arrows_key(result) if arrows else _letters_key(result)]
    if lower := [sample.measure for sample in samples if sample.sign < 0]:
        key.append(f"Lower is better on {some(lower)}.")
    if any(sample.seed_noise for sample in samples):
        key.append("±: standard deviation over seeds.")
    header = ["system"] if arrows else ["", "system"]
    groups, measures = [name for name, _, _ in shown], [each.measure.label for _, _, each in shown]
    levels = {result.grouping: groups, "measure": measures} if result.groups else {"measure": measures}
    if result.groups and len(result.findings) == 1:
        # The key names the one measure, since a user's caption replaces the title.
        del levels["measure"]
        key = key if measures[0] == UNNAMED else [f"Measure: {measures[0]}.", *key]
    *upper, lowest = levels.values()
    return Table(
        title="Mean scores",
        header=[*header, *lowest],
        groups=[*[""] * len(header), *groups] if upper else (),
        corner=list(levels),
        summary=_OVERALL.get(result.grouping, ""),
        rows=[[*label, *cells] for label, *cells in zip(labels, *columns)],
        caption=" ".join([*key, conditions]),
        turnable=True,
        emphasis="Bold: best; underlined: second." if len(result.systems) > 2 else "Bold: best.",
    )


def _letter(position: int) -> str:
    rounds, place = divmod(position, len(_ALPHABET))
    return (_letter(rounds - 1) if rounds else "") + _ALPHABET[place]


def _column(outcomes: Outcomes, letters: list[str]) -> list[Cell]:
    sample, baselines = outcomes.sample, outcomes.hypotheses.baselines
    ranks = shared_ranks(sample.means, sample.sign)
    second = min(set(ranks.values()) - {1}, default=0) if len(ranks) > 2 else 0
    beaten: dict[int, list[int]] = {at: [] for at in sample.present}
    for b in (at for at in sample.present if letters and (baselines is None or at < baselines)):
        for a, gain in enumerate(outcomes.gains_on(b)):
            if gain > 0 or (gain and baselines is not None):
                beaten[a if gain > 0 else b].append(b if gain > 0 else a)
    cells = [score(None)] * len(sample.systems)
    separator = "," if len(letters) > len(_ALPHABET) else ""
    for at, mean in sample.means.items():
        outcome = None if letters else outcomes.get(at, 0)
        cells[at] = score(mean).replace(
            bold=ranks[at] == 1,
            underline=ranks[at] == second,
            marker=MARKERS[outcome.direction] if outcome else "",
            tone=outcome.gain if outcome else 0,
            letters=separator.join(letters[each] for each in sorted(beaten[at])),
            spread=sample.seed_noise[at].spread if at in sample.seed_noise else None,
        )
    return cells


def _arrows_key(result: Comparisons) -> str:
    """Only of the arrows that a one-sided test can give."""
    side = {"greater": 1, "less": -1, "two-sided": 0}[result.procedure.test.alternative]
    ways = {side * each.overall.sample.sign for each in result.findings}
    key = f"{HIGHER} / {LOWER}: significantly higher / lower"
    if ways in ({1}, {-1}):
        key = f"{HIGHER}: significantly higher" if 1 in ways else f"{LOWER}: significantly lower"
    return f"{key} than {result.systems[0]}."


def _letters_key(result: Comparisons) -> str:
    key = "Letters: significantly better than the systems with those letters."
    if result.baselines is None:
        return key
    baselines = some(map(_letter, range(result.baselines)))
    tested = f"{key} Only pairs of a baseline ({baselines}) and a candidate were tested"
    sides = {"greater": ", for a better candidate", "less": ", for a worse candidate"}
    return f"{tested}{sides.get(result.procedure.test.alternative, '')}."
