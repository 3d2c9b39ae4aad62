# SPDX-License-Identifier: MIT
"""Line up systems' scores by topic, and decide what an absent score may count as."""

from __future__ import annotations

from .._checks import one_of
from .._records import Record
from ..errors import InputError, listed, quoted
from ..formats.topic_scores import require_topics
from ..measures.binary import floored_log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from ..measures.spelling import Measure
    from .score_table import ScoreTable


class Paired(Record):
    """Systems' scores over one list of topics, with notes on how they came about."""

    measure: Measure
    topics: list[str]
    columns: list[list[float]]
    notes: list[str]


def pair_systems(table: ScoreTable, systems: Sequence[str], missing: str) -> Paired:
    one_of("missing", missing, ("error", "zero", "skip"))
    columns = [table[system] for system in systems]
    topics, notes = list(table.topics), list(table._notes)
    definition = table._measure.definition
    gaps = {
        system: [topic for topic in topics if topic not in column]
        for system, column in zip(systems, columns)
        if len(column) < len(topics)
    }
    if gaps and missing == "error":
        system, lacking = next(iter(gaps.items()))
        raise InputError(
            f"{quoted(system)} has no {table.measure} for topic {listed(lacking)}; "
            'choose missing="zero" or "skip" (--missing) to go on'
        )
    if gaps and missing == "skip":
        topics = [topic for topic in topics if all(topic in column for column in columns)]
        notes.append("topics with an empty cell left out")
    elif gaps:
        notes.append("empty cells scored zero")
    empty = 0.0
    if definition.summary == "geometric":
        empty = floored_log(0.0)
        notes.append(f"{table.measure} as the mean of logarithms")
    elif missing == "zero":
        _refuse_rewarding_zeros(table, gaps)
    unanswered = {system: table._unanswered.get(system, ()) for system in systems}
    if definition.zero_if_unanswered and len(set(map(tuple, unanswered.values()))) > 1:
        _refuse_rewarding_zeros(table, unanswered)
    require_topics(len(topics), "the comparison")
    filled = [[column.get(topic, empty) for topic in topics] for column in columns]
    return Paired(measure=table._measure, topics=topics, columns=filled, notes=notes)


def _refuse_rewarding_zeros(table: ScoreTable, absent: Mapping[str, Sequence[str]]) -> None:
    """Leaving a topic out must never improve a system's standing."""
    system = next((system for system, topics in absent.items() if topics), None)
    if system is None:
        return
    if table._measure.definition.lower_is_better:
        reason = "lower is better"
    elif table._measure.name in ("utility", "yaap") or any(
        min(each.values(), default=0) < 0 for each in table.values()
    ):
        reason = "scores can be negative"
    else:
        return
    raise InputError(
        f"{quoted(system)} lacks topic {listed(absent[system], 3)}, and a zero there would reward it: on "
        f"{table.measure}, {reason}. Complete its scores, or compare on other measures"
    )
