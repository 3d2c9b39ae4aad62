# SPDX-License-Identifier: MIT
"""The types of the public arguments. Only type checkers import this."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import IO, Any, Protocol, Union

from ..measures import spelling
from ..measures.custom import JudgedRanking
from ..scoring.naming import Repeats


class Frame(Protocol):
    """A data frame or an array of records, read by duck typing."""

    @property
    def shape(self) -> tuple[int, ...]: ...


class Convertible(Protocol):
    """Such as the runs and qrels of ranx."""

    def to_dict(self) -> Any: ...


class MeasureObject(Protocol):
    """A measure of ir_measures."""

    NAME: Any


File = Union[str, PathLike[str], IO[str], IO[bytes]]  # "-" is standard input.
# Nested mappings, a mapping of columns, rows or a frame. An `EvalResult` is a mapping too.
Source = Union[File, Mapping[Any, Any], Iterable[Any], Frame, Convertible]
Qrels = Source
Run = Source
System = Union[Run, Repeats]
Runs = Union[Mapping[Any, System], Iterable[System], File]

OwnMeasure = Callable[[JudgedRanking], float]
Measure = Union[str, spelling.Measure, OwnMeasure, Mapping[str, OwnMeasure], MeasureObject]
Measures = Union[Measure, Iterable[Measure]]
# In these three, the key None serves the measures that are not named.
Better = Union[str, Mapping[Any, str], None]
Margin = Union[float, str, Mapping[Any, Union[float, str]]]
Worst = Union[float, Mapping[Any, float], None]
ByTopic = Union[str, Mapping[Any, Any], Callable[[str], Any], None]
