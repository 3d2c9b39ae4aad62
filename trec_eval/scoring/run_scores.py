# SPDX-License-Identifier: MIT
"""The scores of one run."""

from __future__ import annotations

from functools import cached_property

from .._records import Record
from ..errors import InputError, UnknownName, listed, quoted
from ..measures.scorer import Options, summarize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Mapping, Sequence
    from typing import Any

    from ..measures.judgments import Judgments
    from ..measures.spelling import Measure


class RunScores(Record):
    name: str
    run_id: str
    measures: Sequence[Measure]  # Without users' functions, which may not pickle.
    rows: dict[str, tuple[Any, ...]]  # For every judged topic, even where missing ones are skipped.
    provenance: Provenance
    missing_topics: tuple[str, ...]
    unjudged_topics: tuple[str, ...]
    depth: int | None  # The most documents of any judged topic, where that is known.
    directions: Mapping[Hashable, int]  # See `choice.directions`.
    misordered: int = 0  # How many topics have scores that contradict the order which the run states.
    notes: Sequence[str] = ()  # On the inputs.
    observed: Mapping[str, Any] = {}  # See `RunScorer.score`.

    @cached_property
    def keys(self) -> list[str]:
        """Of the values in a topic's row."""
        return [measure.key for measure in self.measures if measure.definition.summary != "run"]

    @cached_property
    def counted(self) -> dict[str, tuple[Any, ...]]:
        """The rows that count towards the mean, in the C tool's order."""
        topics = self.rows.keys() - self.missing_topics if self.provenance.options.skip_missing else self.rows
        ordered = sorted(topics)
        return dict(zip(ordered, map(self.rows.__getitem__, ordered)))

    @cached_property
    def _key_of(self) -> dict[Hashable, str]:
        return {measure.identity: measure.key for measure in self.measures}

    @cached_property
    def in_force(self) -> tuple[float, bool]:
        """The relevance level and judged-only of a measure that sets none."""
        return self.provenance.options.relevance_level, self.provenance.options.judged_docs_only

    def has(self, measure: Measure) -> bool:
        return measure.identity in self._key_of

    def aggregate(self) -> list[tuple[Measure, Any]]:
        columns = dict(zip(self.keys, zip(*self.counted.values())))
        pairs: list[tuple[Measure, Any]] = []
        for measure in self.measures:
            summary = measure.definition.summary
            if measure.name == "num_q":
                pairs.append((measure, len(self.counted)))
            elif measure.name == "runid" and not measure.from_group:
                pairs.append((measure, self.run_id))
            elif summary not in ("run", "text"):
                pairs.append((measure, summarize(summary, columns[measure.key])))
        return pairs

    def column(self, measure: Measure) -> dict[str, Any]:
        """By identity: a user's function must not be mistaken for the catalog's measure of the same name."""
        key = self._key_of.get(measure.identity)
        if key is None:
            available = listed(each.label for each in self.measures)
            raise UnknownName(f"measure {quoted(measure.label)} was not evaluated; available: {available}")
        position = self.keys.index(key)
        return {topic: row[position] for topic, row in self.rows.items()}

    def restricted(self, measures: Sequence[Measure]) -> RunScores:
        columns = [self.column(measure).values() for measure in measures if measure.definition.summary != "run"]
        rows = dict(zip(self.rows, zip(*columns))) or dict.fromkeys(self.rows, ())
        return self.replace(measures=without_functions(measures), rows=rows)


def without_functions(measures: Sequence[Measure]) -> list[Measure]:
    return [measure.replace(function=None) if measure.function else measure for measure in measures]


class Provenance:
    """The options and the judgments. Hashing those costs time, so it waits until it is needed."""

    def __init__(self, options: Options, judgments: Judgments | str) -> None:
        self.options = options
        self._judgments = judgments

    @property
    def digest(self) -> str:
        """SHA-256 of the judgments, whatever their order or format. Saved results hold it."""
        if not isinstance(self._judgments, str):
            self._judgments = self._judgments.digest()
        return self._judgments

    def __reduce__(self) -> tuple[Any, ...]:
        return Provenance, (self.options, self.digest)

    def require_same(self, other: Provenance, name: str) -> None:
        ours, theirs = self.options.as_dict(), other.options.as_dict()
        for option, value in ours.items():
            if theirs[option] != value:
                problem = f"{option} is {theirs[option]} there and {value} here"
                if option == "exclude":
                    problem = "exclude does not name the same documents"
                raise InputError(f"{quoted(name)} was evaluated with different options: {problem}")
        if self._judgments is not other._judgments and self.digest != other.digest:
            raise InputError(f"{quoted(name)} was evaluated against different judgments; evaluate it again")


def describe(options: Options | None) -> list[str]:
    """Phrases for the options that are not at their defaults."""
    if options is None:
        return []
    phrases = [
        options.relevance_level != 1 and f"relevance level {options.relevance_level}",
        options.judged_docs_only and "judged documents only",
        options.max_docs_per_topic and f"top {options.max_docs_per_topic:,} documents",
        options.num_docs_in_coll and f"{options.num_docs_in_coll:,} documents in the collection",
        options.ignore_identical_ids and "documents with the topic's id removed",
        options.exclude and "excluded documents removed",
        options.skip_missing and "topics that no run answers left out",
    ]
    return [phrase for phrase in phrases if isinstance(phrase, str)]
