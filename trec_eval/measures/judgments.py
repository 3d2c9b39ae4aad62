# SPDX-License-Identifier: MIT
"""Judgments of each kind, and the `Ranking` that joins them with a run, from which measures are computed."""

from __future__ import annotations

from importlib import import_module
from itertools import compress

from .._checks import one_of
from .._records import Record
from ..errors import InputError, quoted
from ..formats.rankings.runs_and_qrels import is_list_of_files, read_qrels
from .ranking import Pool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any, TypeVar

    from ..formats.options import ReadingOptions
    from ..formats.rankings.runs_and_qrels import Findings
    from .spelling import Measure

    Kept = TypeVar("Kept")
    Prepared = tuple[Mapping[str, float], Mapping[str, float], Pool]

_FEW_GRADES = 8


class Kind(Record):
    title: str
    home: str = ""  # "module.Class", which loads on demand.
    group: str = ""  # The measures to use when the user names its format and no measure.
    has_grades: bool = True  # One for each document, so that ordinary measures work too.


KINDS = {
    "qrels": Kind(title="ordinary qrels", group="official"),
    "subtopics": Kind(title="qrels by subtopic", home="diversity.Subtopics"),
    "strata": Kind(title="a stratified sample", home="strata.Strata"),
    "groups": Kind(
        title="judgment groups (-R qrels_jg)", home="labelled_judgments.Groups", group="qrels_jg", has_grades=False
    ),
    "preferences": Kind(
        title="preferences (-R prefs or qrels_prefs)", home="preferences.Preferences", group="prefs", has_grades=False
    ),
}
# The C tool's names for its files of judgments.
FORMATS = {"qrels": "qrels", "qrels_jg": "groups", "prefs": "preferences", "qrels_prefs": "preferences"}


def load(path: str) -> Any:
    """Imports what "module.name" names in this folder."""
    module, name = path.split(".")
    return getattr(import_module(f".{module}", __package__), name)


class Judgments:
    """Ordinary qrels, {topic: {document: grade}}. Other kinds derive from it, and hold the highest grades there."""

    kind = "qrels"

    def __init__(self, qrels: Mapping[str, Mapping[str, float]]) -> None:
        self.qrels = qrels
        self.prepared: dict[str, Prepared] = {}
        self._pools: dict[tuple[float, ...], Pool] = {}
        self._pools_by_listing: dict[tuple[float, ...] | None, Pool] = {}
        self._kept: dict[tuple[Any, ...], Any] = {}

    def prepare(self, topic: str) -> Prepared:
        """Gives a topic's grades, those that are not 0, and its pool."""
        grades = self.qrels[topic]
        values = tuple(grades.values())
        nonzero = grades if all(values) else {each: grades[each] for each in compress(grades, values)}
        # Topics with few judgments often list the same grades in the same order, which spares them the sort.
        listing = values if len(values) <= _FEW_GRADES else None
        pool = self._pools_by_listing.get(listing)
        if pool is None:
            key = (len(values), *sorted(nonzero.values()))
            pool = self._pools.get(key) or self._pools.setdefault(key, Pool(len(values), key[1:]))
            if listing:
                self._pools_by_listing[listing] = pool
        prepared = self.prepared[topic] = grades, nonzero, pool
        return prepared

    def keep(self, make: Callable[..., Kept], *arguments: Any) -> Kept:
        """Gives `make(self, *arguments)`, worked out once for all runs."""
        key = (make, *arguments)
        kept: Kept = self._kept[key] if key in self._kept else self._kept.setdefault(key, make(self, *arguments))
        return kept

    def digest(self) -> str:
        """Gives the SHA-256 of the judgments, whatever their order or format. Saved results hold it."""
        return digest_of(
            [name, [(each, grades[each] if grades[each] % 1 else int(grades[each])) for each in sorted(grades)]]
            for name, grades in self.named_grades()
        )

    def named_grades(self) -> Iterator[tuple[Any, Mapping[str, float]]]:
        """Yields all that was read, in a fixed order."""
        return ((topic, self.qrels[topic]) for topic in sorted(self.qrels))

    def __reduce__(self) -> tuple[Any, ...]:
        return Judgments, (self.qrels,)


def digest_of(parts: Iterable[object]) -> str:
    import hashlib
    import json

    digest = hashlib.sha256()
    for part in parts:
        digest.update(json.dumps(part).encode())
    return digest.hexdigest()


def default_measures(qrels_format: str | None) -> str:
    return KINDS[kind_for([], qrels_format)].group


def kind_for(measures: Sequence[Measure], qrels_format: str | None) -> str:
    """Chooses the kind of judgments, by the user's format or else by the first measure that needs more than qrels."""
    if qrels_format is not None:
        return FORMATS[one_of("qrels_format (-R)", qrels_format, FORMATS)]
    return next((each.definition.needs for each in measures if each.definition.needs != "qrels"), "qrels")


def require_kind(measures: Sequence[Measure], kind: str) -> None:
    for measure in measures:
        needs = measure.definition.needs
        if needs != kind and measure.definition.summary != "run" and not (needs == "qrels" and KINDS[kind].has_grades):
            raise InputError(
                f"measure {quoted(measure.label)} needs {KINDS[needs].title}, but the judgments are read as "
                f"{KINDS[kind].title}"
            )


def read_judgments(
    data: object, measures: Sequence[Measure], qrels_format: str | None, options: ReadingOptions
) -> tuple[Judgments, Findings]:
    """Reads the kind of judgments that the measures need."""
    kind = kind_for(measures, qrels_format)
    require_kind(measures, kind)
    if kind == "qrels":
        qrels = read_qrels(data, options)
        return Judgments(qrels.topics), qrels.findings
    needing = next((each.label for each in measures if each.definition.needs == kind), None)
    subject = f"measure {quoted(needing)}" if needing else f"-R {qrels_format}"
    if is_list_of_files(data):
        raise InputError(f"{subject} needs {KINDS[kind].title}, which must be in one file; join the files")
    judgments = load(KINDS[kind].home).read(data, qrels_format, f"{subject} needs {KINDS[kind].title}", options)
    return judgments, judgments.source.findings
