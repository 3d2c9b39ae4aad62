# SPDX-License-Identifier: MIT
"""Which measures a comparison is about, and which way each points."""

from __future__ import annotations

from .._checks import one_of
from ..errors import InputError, UnknownName, listed, quoted, suggestion
from ..measures.catalog import GROUPS
from ..measures.spelling import Measure, look_up, parse, spelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

    from .._notes import Note

SIGNS = {"higher": 1, "lower": -1}
WORDS = {sign: word for word, sign in SIGNS.items()}


def comparable(measures: Sequence[Measure]) -> list[Measure]:
    """Drops the counts and labels that a group brought along, and refuses labels asked for by name."""
    kept = []
    for measure in measures:
        summary = measure.definition.summary
        if summary in ("run", "text") and not measure.from_group:
            raise InputError(f"{quoted(measure.label)} cannot be compared: it is not a number for each topic")
        if summary in ("mean", "geometric") or not measure.from_group:
            kept.append(measure)
    return kept or [measure for measure in measures if measure.definition.summary == "sum"]


def defaults(available: Sequence[Measure]) -> list[Measure]:
    """Chooses all the measures that can be compared."""
    numeric = [measure for measure in available if measure.definition.summary not in ("run", "text")]
    return comparable(numeric or [measure.replace(from_group=False) for measure in available])


def only(measures: Sequence[Measure], *, named: bool) -> Measure:
    """Chooses the single measure. Among several that the user has not `named`, it is map."""
    if len(measures) == 1:
        return measures[0]
    for measure in [] if named else measures:
        if measure.key == "map":
            return measure
    raise InputError(f"one measure is needed; choose among {listed(measure.label for measure in measures)}")


def among(spellings: Sequence[object], available: Sequence[Measure]) -> list[Measure]:
    """Finds measures among those that are already computed, and labels them as the user spelled them."""
    chosen: dict[str, Measure] = {}
    for spelling in spellings:
        name = spelled(spelling)
        labels = [name]
        if name.lower() in GROUPS or ("," in name and all(name != each.key for each in available)):
            labels = [measure.label for measure in comparable(parse(name))]
        for label in labels:
            measure = look_up(label, available)
            chosen.setdefault(measure.key, measure.replace(label=label, from_group=False))
    return comparable(list(chosen.values()))


def one_among(spelling: object, available: Sequence[Measure]) -> Measure:
    """Finds the one measure that a spelling means, or the evident one if the spelling is None."""
    named = spelling is not None
    return only(among([spelling], available) if named else defaults(available), named=named)


def bearing_on(measures: Sequence[Measure], conditions: Sequence[Note]) -> list[str]:
    """Drops the relevance level from the conditions, if none of these measures goes by it."""
    is_used = any(measure.definition.uses_level and measure.level is None for measure in measures)
    return [condition for condition in conditions if is_used or condition.kind != "relevance_level"]


def catalog_direction(measure: Measure) -> int:
    """Returns 1 if higher is better, -1 if lower is, and 0 for a measure outside the catalog."""
    if not measure.name:
        return 0
    return -1 if measure.definition.lower_is_better else 1


def default_and_named(given: Any) -> tuple[Any, dict[Any, Any]]:
    """Splits an option that is one value or {measure: value}, where the key None serves the measures not named."""
    if not hasattr(given, "items"):
        return given, {}
    named = dict(given.items())
    return named.pop(None, None), named


def directions(better: object, measures: Sequence[Measure]) -> dict[Hashable, int]:
    """Maps the identity of each measure outside the catalog to the 1 or -1 that `better` gives it."""
    default, named = default_and_named(better)
    words = {spelled(name): word for name, word in named.items()}
    said = {each.identity: words.get(each.key, default) for each in measures if not each.name}
    return {identity: SIGNS[one_of("better", word, SIGNS)] for identity, word in said.items() if word is not None}


def named_by(better: object, measures: Sequence[Measure]) -> frozenset[Hashable]:
    """Collects the identities of the measures that `better` gives a direction by name."""
    return frozenset(look_up(name, measures).identity for name in default_and_named(better)[1])


def check_better(better: object, measures: Sequence[Measure]) -> None:
    """Refuses a `better` that names no such measure, or that the catalog contradicts."""
    default, named = default_and_named(better)
    if isinstance(default, str) and default.lower() in (measure.label.lower() for measure in measures):
        raise InputError(f"better (--better) needs a direction, as in --better {default}=lower")
    claims = [(_directed_measure(name, measures), word) for name, word in named.items()]
    if default is not None:
        outside = [measure for measure in measures if not measure.name]
        claims += [(measure, default) for measure in outside or defaults(measures)]
    for measure, word in claims:
        if SIGNS[one_of("better", word, SIGNS)] == -catalog_direction(measure):
            raise InputError(
                f"on {quoted(measure.label)}, {WORDS[catalog_direction(measure)]} is better; better (--better) is "
                "for measures outside the catalog"
            )


def _directed_measure(name: object, measures: Sequence[Measure]) -> Measure:
    """Finds the measure that `better` names, or says how to add it."""
    try:
        return look_up(name, measures)
    except UnknownName:
        spelling, labels = spelled(name), [measure.label for measure in measures]
        raise UnknownName(
            f"{quoted(spelling)} has a direction (--better), but is not among the measures to check, which are "
            f"{listed(labels)}{suggestion(spelling, labels)}; add it with -m (measures= of Scores.read or Evaluator), "
            "or leave out its direction"
        ) from None
