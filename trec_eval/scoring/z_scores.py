# SPDX-License-Identifier: MIT
"""Gives scores in standard deviations from a reference mean, as with the C tool's -Z."""

from __future__ import annotations

from math import isfinite

from .._lazy import Any
from ..errors import InputError, quoted
from ..formats.rankings.labelled_qrels import split_lines
from ..formats.tables import values
from ..formats.tables.source import Source, is_file
from ..measures.spelling import Measure
from .run_scores import RunScores

_UNDEFINED = -1_000_000.0  # The C tool's mark.


def standardized(run: RunScores, file: Any) -> RunScores:
    """Turns each value into (value - mean) / sd, by a file with lines of `topic measure mean sd`."""
    if not is_file(file):
        raise InputError(f"z_scores must be a file with lines of `topic measure mean sd`; got {quoted(file)}")
    with Source(file) as source:
        reference = _read_reference(source)

    def convert(topic: str, measure: Measure, value: Any) -> Any:
        if measure.definition.summary == "text":
            return value
        if (topic, measure.key) not in reference:
            if measure.definition.summary == "geometric":  # NIST's own files lack these.
                return _UNDEFINED
            raise source.error(f"no mean and sd for topic {quoted(topic)} and measure {quoted(measure.key)}")
        mean, sd = reference[topic, measure.key]
        if not sd:
            return 0.0 if value == mean else _UNDEFINED
        return (value - mean) / sd

    measures = [measure for measure in run.measures if measure.key in run.keys]
    rows = {topic: tuple(convert(topic, *each) for each in zip(measures, row)) for topic, row in run.counted.items()}
    return run.replace(rows=rows)


def _read_reference(source: Source) -> dict[tuple[str, str], tuple[float, float]]:
    """Reads the mean and sd of each topic and measure."""
    reference: dict[tuple[str, str], tuple[float, float]] = {}
    for line, row in split_lines(source):
        numbers = list(map(values.number, row[2:]))
        if len(numbers) != 2 or not all(map(isfinite, numbers)) or numbers[1] < 0:
            raise source.error(
                f"expected `topic measure mean sd`, with an sd of 0 or more: {quoted(' '.join(row))}", line
            )
        topic, measure = row[:2]
        mean, sd = numbers
        if reference.setdefault((topic, measure), (mean, sd)) != (mean, sd):
            raise source.error(f"topic {quoted(topic)} has two different lines for {quoted(measure)}", line)
    return reference
