# SPDX-License-Identifier: MIT
"""Attach a design to a panel: the topics' slices, clusters and weights, or a human-judged sample."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from math import isfinite
from os import PathLike

from .._lazy import Any
from .._notes import note
from ..errors import InputError, listed, quoted
from ..formats.options import ReadingOptions
from ..formats.roles import plain
from ..formats.scores.attributes import Deferred, check_as_weights, columns_behind, read_topic_table
from ..formats.scores.score_column import in_pairing_order
from ..formats.tables.values import number
from ..measures.spelling import Measure
from .panel import Panel, Part

# By column, then by collection ("" for all) and topic.
AttributeTable = Mapping[str, Mapping[tuple[str, str], object]]


def designed(panel: Panel, table: AttributeTable, *, by: Any = None, cluster: Any = None, weight: Any = None) -> Panel:
    """Attaches the topics' columns and a design. Each role is a mapping from topic, a function or a column's name."""
    offered = {"slice": by, "cluster": cluster, "weight": weight}
    roles = {role: given for role, given in offered.items() if given is not None}
    parts, used = [], []
    for part in panel.parts:
        part = _with_columns(part, table)
        for role, given in roles.items():
            if measure := _measure_named(panel, part, given):
                used.append(measure)
            look_up = _constant(part, measure) if measure else _look_up(part, given, role)
            part = _with_role(part, role, look_up, panel.where(part))
        parts.append(part)
    panel = _without_measures(panel.replace(parts=parts), used)
    named = {plain(given) for given in roles.values() if isinstance(given, str)}
    if panel.reading:
        panel = panel.replace(reading=panel.reading.without(named))
    unused = set(map(plain, table)) - named
    for role, (field, _) in _ROLES.items():
        if role in unused and getattr(parts[0], field) is None:
            panel = panel.noting(note("unused_column", column=role))
    return panel.checked()


def _with_columns(part: Part, table: AttributeTable) -> Part:
    """Adds the table's columns to a collection's attributes. Each is read only when it is needed."""
    columns = {name: Deferred(_local, each, part.name, columns=columns_behind(each)) for name, each in table.items()}
    return part.replace(attributes={**part.attributes, **columns})


def _without_measures(panel: Panel, used: Sequence[Measure]) -> Panel:
    """Drops the measures that turned out to be columns of the design."""
    if not used:
        return panel
    others = [measure for measure in panel.measures if measure not in used]
    if not others:
        raise InputError(f"{quoted(used[0].label)} is the only measure, so it cannot give the design too")
    return panel.narrowed(measures=others)


def _local(values: Mapping[tuple[str, str], object], collection: str) -> dict[str, object]:
    """Picks one collection's values, by topic, from values by collection and topic."""
    places = {place for place, _ in values}
    # Scores of one unnamed collection may go with a table that names it.
    wanted = places if not collection and len(places) == 1 else ("", collection)
    return {topic: value for (place, topic), value in values.items() if place in wanted}


def _column_named(part: Part, name: str) -> str | None:
    if name in part.attributes:
        return name
    return next((each for each in part.attributes if plain(each) == plain(name)), None)


def _measure_named(panel: Panel, part: Part, given: object) -> Measure | None:
    """Finds the measure that `given` names, since a score file's column of numbers is read as one."""
    if not isinstance(given, str) or _column_named(part, given):
        return None
    return next((each for each in panel.measures if not each.name and plain(each.key) == plain(given)), None)


def _constant(part: Part, measure: Measure) -> Callable[[str], object]:
    """Makes a look-up by topic of a measure on which all systems must agree."""
    values: dict[str, float] = {}
    for repeated in part.scores.get(measure.identity, {}).values():
        for column in repeated.values():
            for topic, value in column.items():
                if values.setdefault(topic, value) != value:
                    raise InputError(f"{quoted(measure.label)} differs between systems on topic {quoted(topic)}")
    return values.get


def _look_up(part: Part, given: Any, role: str) -> Callable[[str], object]:
    """Makes a look-up by topic of a column's name, a mapping or a function."""
    if isinstance(given, str):
        column = _column_named(part, given)
        if column is None:
            found = f"the columns are {listed(part.attributes, 12)}" if part.attributes else "give a table (--topics)"
            raise InputError(f"no column {quoted(given)} gives one {role} for each topic; {found}")
        if role == "weight":
            check_as_weights(part.attributes[column])
        return part.attributes[column].get
    if hasattr(given, "items"):
        pairs = ((key if isinstance(key, tuple) else ("", key), value) for key, value in given.items())
        return _local({(str(key[0]), str(key[-1])): value for key, value in pairs}, part.name).get
    if not callable(given):
        raise InputError(
            f"the {role}s must be a mapping from topic, a function or a column's name; got {quoted(given)}"
        )

    def call(topic: str) -> object:
        try:
            return given(topic)
        except Exception as error:
            raise InputError(f"finding the {role} of topic {quoted(topic)} failed: {error!r}") from error

    return call


def _with_role(part: Part, role: str, look_up: Callable[[str], object], where: str) -> Part:
    field, convert = _ROLES[role]
    values = {topic: look_up(topic) for topic in part.all_topics()}
    if lacking := [topic for topic, value in values.items() if _is_empty(value)]:
        raise InputError(f"there is no {role} for topic {listed(lacking, 5)}{where}")
    for topic, value in values.items():
        try:
            values[topic] = convert(value)
        except InputError as error:
            raise InputError(f"topic {quoted(topic)}{where}: {error}") from None
    return part.replace(**{field: values})


def folds_of_topics(part: Part, given: Any, topics: Sequence[str]) -> list[Hashable]:
    """Looks up each topic's fold, in a mapping from topic or in a file with the columns topic and fold."""
    if isinstance(given, (str, PathLike)):
        part = _with_columns(part.replace(attributes={}), read_topic_table(given, ReadingOptions()).attributes)
        given = "fold"
    elif not hasattr(given, "items"):
        raise InputError(f"folds must be a count, {{topic: fold}} or a file; got {quoted(given)}")
    folds = list(map(_look_up(part, given, "fold"), topics))
    if lacking := [topic for topic, fold in zip(topics, folds) if _is_empty(fold) or not isinstance(fold, Hashable)]:
        raise InputError(f"there is no fold for topic {listed(lacking, 5)}")
    return folds


def _is_empty(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return str(value) in ("None", "nan", "NaT", "<NA>")


def _label(value: object) -> str:
    """Spells a value as text. Frames turn whole numbers into floats, so 3.0 is 3."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _tags(value: Any) -> tuple[str, ...]:
    tags = value if isinstance(value, (list, tuple, set, frozenset)) else [value]
    return tuple(sorted(set(map(_label, tags))))


def _weight(value: object) -> float:
    weight = number(value)
    if not isfinite(weight) or weight < 0:
        raise InputError(f"the weight {quoted(value)} is {'negative' if weight < 0 else 'not a finite number'}")
    return weight


# For each role, its field of `Part` and what makes that field's value of the user's.
_ROLES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "slice": ("slices", _tags),
    "cluster": ("clusters", _label),
    "weight": ("weights", _weight),
}


def with_human(panel: Panel, human: Panel) -> Panel:
    """Attaches scores by human judgments, on a sample of the topics, to scores by a model's labels."""
    human.refuse_design("a human sample")
    if len(panel.parts) > 1:
        raise InputError("there is no valid test for collections and a human sample together; take each apart")
    part = panel.parts[0]
    if part.human:
        raise InputError("these scores have a human sample already; give all the human scores at once")
    if len(human.measures) == len(panel.measures) == 1 and not (human.measures[0].name and panel.measures[0].name):
        # One score on each side, under names such as `model` and `human`.
        human = human.renamed(panel.measures[0])
    judged = {measure.identity: _judged_topics(panel, human, measure) for measure in panel.measures}
    sample = human.parts[0].narrowed(panel.systems, panel.measures).replace(topics=judged)
    changed = panel.replace(parts=[part.replace(human=sample)], directions={**human.directions, **panel.directions})
    how_read = human.reading.replace(systems=panel.systems).notes if human.reading else []
    return changed.noting(*(note("human_remark", remark=each) for each in [*how_read, *human.remarks])).checked()


def _judged_topics(panel: Panel, human: Panel, measure: Measure) -> list[str]:
    """Lists the topics that have a human score on a measure, and refuses scores that do not fit the model's."""
    table = human.parts[0].scores.get(measure.identity, {})
    if lacking := [system for system in panel.systems if system not in table]:
        has = listed(human.systems if table else (each.label for each in human.measures))
        raise InputError(f"the human scores have no {measure.label} for {listed(lacking)}; they have {has}")
    if panel.direction(measure) * human.direction(measure) < 0:
        raise InputError(f"the model and human scores disagree on whether higher is better on {measure.label}")
    # A topic whose cells are all empty was not drawn. It is no gap, and must never be filled with zeros.
    drawn = set().union(*(column for repeated in table.values() for column in repeated.values()))
    if unknown := drawn.difference(panel.parts[0].topics[measure.identity]):
        raise InputError(f"human-judged topics need a model score too, and {listed(sorted(unknown), 5)} have none")
    return in_pairing_order(drawn)
