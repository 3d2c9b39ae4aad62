# SPDX-License-Identifier: MIT
"""The scores of one run, and the options and judgments that they came from."""

from __future__ import annotations

from functools import cached_property

from .._records import Record
from ..errors import InputError, UnknownName, listed, quoted
from ..measures.scorer import Options
from ..measures.spelling import summarize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Mapping, Sequence
    from typing import Any

    from .._notes import Note
    from ..measures.judgments import Judgments
    from ..measures.spelling import Measure


class RunScores(Record):
    """One run's value of each measure on each judged topic."""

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
        """Names the values in a topic's row, in their order."""
        return [measure.key for measure in self.measures if measure.definition.summary != "run"]

    @cached_property
    def counted(self) -> dict[str, tuple[Any, ...]]:
        """Gives the rows that count towards the mean, in the C tool's order."""
        topics = self.rows.keys() - self.missing_topics if self.provenance.options.skip_missing else self.rows
        ordered = sorted(topics)
        return dict(zip(ordered, map(self.rows.__getitem__, ordered)))

    @cached_property
    def _key_of(self) -> dict[Hashable, str]:
        return {measure.identity: measure.key for measure in self.measures}

    @cached_property
    def in_force(self) -> tuple[float, bool]:
        """Gives the relevance level and the judged-only setting of a measure that sets neither."""
        return self.provenance.options.relevance_level, self.provenance.options.judged_docs_only

    def has(self, measure: Measure) -> bool:
        return measure.identity in self._key_of

    def aggregate(self) -> list[tuple[Measure, Any]]:
        """Pairs each measure with its value over all the topics that count."""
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
        """Maps each topic to its value. It goes by identity, since a user's function may bear a catalog name."""
        key = self._key_of.get(measure.identity)
        if key is None:
            available = listed(each.label for each in self.measures)
            raise UnknownName(
                f"measure {quoted(measure.label)} was not evaluated; available: {available}. Choose among those with "
                "-m (measures=), or score the run again"
            )
        position = self.keys.index(key)
        return {topic: row[position] for topic, row in self.rows.items()}

    def restricted(self, measures: Sequence[Measure]) -> RunScores:
        columns = [self.column(measure).values() for measure in measures if measure.definition.summary != "run"]
        rows = dict(zip(self.rows, zip(*columns))) or dict.fromkeys(self.rows, ())
        return self.replace(measures=without_functions(measures), rows=rows)


def without_functions(measures: Sequence[Measure]) -> list[Measure]:
    """Drops users' functions from measures, so that results can be pickled."""
    return [measure.replace(function=None) if measure.function else measure for measure in measures]


class Provenance:
    """The options and the judgments of an evaluation. The judgments are hashed only once that is needed."""

    def __init__(self, options: Options, judgments: Judgments | str) -> None:
        self.options = options
        self._judgments = judgments

    @property
    def digest(self) -> str:
        """Gives the SHA-256 of the judgments, whatever their order or format. Saved results hold it."""
        if not isinstance(self._judgments, str):
            self._judgments = self._judgments.digest()
        return self._judgments

    def __reduce__(self) -> tuple[Any, ...]:
        return Provenance, (self.options, self.digest)

    def require_same(self, other: Provenance, name: str) -> None:
        """Refuses the run `name` if it was scored with other options or against other judgments."""
        ours, theirs = self.options.as_dict(), other.options.as_dict()
        for option, value in ours.items():
            if theirs[option] != value:
                problem = f"{option} is {theirs[option]} there and {value} here"
                if option == "exclude":
                    problem = "exclude does not name the same documents"
                elif option == "chunks":
                    problem = f"the rule for chunks is {_brief(theirs[option])} there and {_brief(value)} here"
                raise InputError(f"{quoted(name)} was evaluated with different options: {problem}")
        if self._judgments is not other._judgments and self.digest != other.digest:
            raise InputError(f"{quoted(name)} was evaluated against different judgments; evaluate it again")


def _brief(chunk_rule: object) -> str:
    """Shows the signature of a rule for chunks, with enough of a map's digest to tell it from another."""
    return "none" if chunk_rule is None else quoted(str(chunk_rule)[:20])


def describe(options: Options) -> list[Note]:
    """Lists a condition for each option that is not at its default. The kind of each is the option's name."""
    from .._notes import note

    defaults = Options().as_dict()
    changed = {name: value for name, value in options.as_dict().items() if value != defaults[name]}
    # The options that drop documents come before the one that drops topics.
    names = sorted(changed, key=lambda name: name == "skip_missing")
    return [note(name, value=changed[name]) for name in names]
