# SPDX-License-Identifier: MIT
"""Line up a panel's scores by topic, and decide what an absent score may count as."""

from __future__ import annotations

from itertools import chain
from math import fsum, isnan

from .._checks import one_of
from ..errors import InputError, listed, quoted
from ..formats.scores.score_column import ScoreColumn
from ..measures.binary import floored_log
from ..numerics.differences import mean
from .sample import Sample, Stratum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

    from ..measures.spelling import Measure
    from .panel import Panel, Part, Repeated

MAX_FILLED_CELLS = 50_000_000
_FEW = 10  # Topics in a slice, or human-judged ones.


def line_up(panel: Panel, measure: Measure, missing: str) -> Sample:
    """The overall sample of all the panel's systems."""
    return _Pairing(panel, measure, one_of("missing", missing, ("error", "zero", "skip"))).sample()


class _Pairing:
    def __init__(self, panel: Panel, measure: Measure, missing: str) -> None:
        self._panel, self._measure, self._missing = panel, measure, missing
        self._conditions: list[str] = []
        self._notes: list[str] = []

    def sample(self) -> Sample:
        panel, measure = self._panel, self._measure
        if measure.definition.summary == "geometric":
            self._conditions.append(f"{measure.label} as the mean of logarithms")
        total = fsum(part.weight for part in panel.parts)
        strata = [self._stratum(part, part.weight / total) for part in panel.parts]
        sample = Sample(
            measure=measure.label,
            sign=panel.direction(measure) or 1,
            systems=panel.systems,
            bounds=measure.bounds,
            strata=strata,
            conditions=[*panel.replace(measures=[measure]).conditions, *self._conditions],
            notes=self._notes,
        )
        self._check_seeds(sample)
        return sample

    def _tables(self, part: Part) -> dict[int, Repeated]:
        """The systems that have this collection."""
        found, tables = part.scores.get(self._measure.identity, {}), {}
        several = len(self._panel.parts) > 1
        for position, system in enumerate(self._panel.systems):
            if system in found and (not several or any(found[system].values())):
                tables[position] = self._one_assessor(found[system]) if self._panel.assessed else found[system]
            elif several and self._missing == "skip" and found:
                self._notes.append(f"{system} lacks {part.name}, so it has no average.")
            else:
                advice = 'outside a gate, missing="skip" (--missing skip) leaves it out there'
                raise InputError(
                    f"{quoted(system)} has no scores for {quoted(self._measure.label)}{self._panel.where(part)}; "
                    + (advice if several and found else "choose with -m")
                )
        return tables

    def _one_assessor(self, repeated: Repeated) -> Repeated:
        merged = {topic: score for column in repeated.values() for topic, score in column.items()}
        if len(merged) < sum(map(len, repeated.values())):
            raise InputError("a topic has a score for each assessor, which only the models can use")
        return {"": ScoreColumn.of(merged, merged)}

    def _stratum(self, part: Part, weight: float, whose: str = "") -> Stratum:
        tables, topics = self._tables(part), part.topics[self._measure.identity]
        where = self._panel.where(part)
        if part.weights is not None and not all(map(part.weights.__getitem__, topics)):
            topics = [topic for topic in topics if part.weights[topic]]
            self._notes.append(f"Topics of weight 0 are left out{where}.")
        topics, gaps = self._settle_gaps(part, tables, topics, whose)
        names, definition = self._panel.systems, self._measure.definition
        unanswered = {at: part.unanswered.get(names[at], frozenset()) for at in tables}
        if definition.zero_if_unanswered and len(set(unanswered.values())) > 1:
            self._refuse_rewarding_zeros(tables, unanswered)
        empty = floored_log(0.0) if definition.summary == "geometric" else 0.0
        rows: dict[int, list[Sequence[float]]] = {
            at: [column.lined_up(topics) for column in repeated.values()] for at, repeated in tables.items()
        }
        for at in gaps:
            rows[at] = [[empty if isnan(score) else score for score in row] for row in rows[at]]
        stratum = Stratum(
            name=part.name,
            weight=weight,
            topics=topics,
            columns={at: each[0] if len(each) == 1 else list(map(mean, zip(*each))) for at, each in rows.items()},
            seeds={at: each for at, each in rows.items() if len(each) > 1},
            absent={at: each.union(gaps.get(at, ())) for at, each in unanswered.items() if each or at in gaps},
            clusters=None if part.clusters is None else list(map(part.clusters.__getitem__, topics)),
            weights=None if part.weights is None else list(map(part.weights.__getitem__, topics)),
        )
        if len(topics) < 2 and not whose:
            raise InputError(f"at least two topics are needed; the comparison{where} has {len(topics)}")
        if part.clusters is not None and stratum.units < 2:
            raise InputError(f"at least two clusters are needed; the topics{where} are all in one")
        return stratum.replace(human=self._human(part.human, stratum)) if part.human else stratum

    def _settle_gaps(
        self, part: Part, tables: Mapping[int, Repeated], topics: Sequence[str], whose: str
    ) -> tuple[Sequence[str], dict[int, set[str]]]:
        """The topics to use, and those among them on which each system's score is to be made up."""
        every = len(part.topics[self._measure.identity])
        short = [
            (at, seed, column)
            for at, repeated in tables.items()
            for seed, column in repeated.items()
            if len(column) < every and not all(map(column.__contains__, topics))
        ]
        if not short:
            return topics, {}
        where, wanted = self._panel.where(part), set(topics)
        if self._missing == "error":
            at, seed, column = short[0]
            subject = (f"seed {quoted(seed)} of " if seed else "") + quoted(self._panel.systems[at])
            raise InputError(
                f"{subject} has no {whose}{self._measure.label} for topic "
                f"{listed(topic for topic in topics if topic not in column)}{where}. {_advice_on_gaps(column, topics)}"
            )
        if self._missing == "skip":
            for _, _, column in short:
                wanted = wanted.intersection(column)
            self._notes.append(
                f"{len(topics) - len(wanted):,} of {len(topics):,} {whose}topics{where} have an empty cell for "
                f"{self._measure.label}, and are left out."
            )
            return [topic for topic in topics if topic in wanted], {}
        if len(short) * len(topics) > MAX_FILLED_CELLS:
            raise InputError(f"filling this table with zeros would pass the limit of {MAX_FILLED_CELLS:,} cells")
        gaps: dict[int, set[str]] = {}
        for at, _, column in short:
            gaps.setdefault(at, set()).update(wanted.difference(column))
        if self._measure.definition.summary != "geometric":
            self._refuse_rewarding_zeros(tables, gaps)
        shown = (f"{len(each):,} of {len(topics):,} for {self._panel.systems[at]}" for at, each in gaps.items())
        self._notes.append(f"Empty cells of {whose}{self._measure.label}{where} score zero: {listed(shown, 8, str)}.")
        return topics, gaps

    def _refuse_rewarding_zeros(self, tables: Mapping[int, Repeated], absent: Mapping[int, Collection[str]]) -> None:
        """Leaving a topic out must never improve a system's standing."""
        columns = chain.from_iterable(repeated.values() for repeated in tables.values())
        if self._panel.direction(self._measure) < 0:
            reason = "lower is better"
        elif self._measure.name in ("utility", "yaap") or any(min(each.values(), default=0) < 0 for each in columns):
            reason = "scores can be negative"
        else:
            return
        at = next(at for at, topics in absent.items() if topics)
        raise InputError(
            f"{quoted(self._panel.systems[at])} lacks topic {listed(sorted(absent[at]), 3)}, and a zero there would "
            f"reward it: on {self._measure.label}, {reason}. Complete its scores, or compare on other measures"
        )

    def _human(self, part: Part, model: Stratum) -> Stratum:
        human, kept = self._stratum(part, 1.0, "human "), set(model.topics)
        human = _at(human, [at for at, topic in enumerate(human.topics) if topic in kept])
        count = len(human.topics)
        if count < 3:
            raise InputError(f"at least three human-judged topics are needed; there are {count}")
        if count < len(model.topics):
            self._notes.append(
                f"The {count:,} human-judged topics must be a random sample of the {len(model.topics):,}, which "
                "cannot be checked. Differences are estimated directly, so they may not match the means."
            )
        if count < _FEW:
            self._notes.append(f"With fewer than {_FEW} human-judged topics, intervals are rough.")
        return human

    def _check_seeds(self, sample: Sample) -> None:
        if not any(stratum.seeds for stratum in sample.strata):
            return
        counts = {}
        for at, system in enumerate(sample.systems):
            having = [part for part, each in zip(self._panel.parts, sample.strata) if at in each.columns]
            seeds = [list(part.scores[self._measure.identity][system]) for part in having]
            for part, each in zip(having, seeds):
                if len(each) != len(seeds[0]) or (len(each) > 1 and each != seeds[0]):
                    raise InputError(
                        f"{quoted(system)} needs the same seeds on every collection, but has {listed(seeds[0])} on "
                        f"{quoted(having[0].name)} and {listed(each)} on {quoted(part.name)}"
                    )
            counts[system] = len(seeds[0]) if seeds else 0
        if single := [system for system, count in counts.items() if count == 1]:
            self._notes.append(f"Run once, and so counted as deterministic: {listed(single, 8, str)}.")
        if double := [system for system, count in counts.items() if count == 2]:
            self._notes.append(f"Two seeds say little about their variance: {listed(double, 8, str)}.")


def _advice_on_gaps(column: ScoreColumn, topics: Sequence[str]) -> str:
    """Says what to do about empty cells. Filling or skipping them would hide ids that fail to match."""
    from ..formats.scores.series import unlike_ids

    if unlike := unlike_ids(list(column), topics):
        return unlike
    if 2 * len(column.topics) < len(topics):
        return f"It has only {len(column.topics):,} of the {len(topics):,} topics; check that the ids match"
    return 'Choose missing="zero" or "skip" (--missing) to go on'


def _at(stratum: Stratum, positions: Sequence[int]) -> Stratum:
    """Some topics of a stratum without repeats."""

    def picked(values: Sequence[object] | None) -> list[object] | None:
        return None if values is None else list(map(values.__getitem__, positions))

    return stratum.replace(
        columns={at: picked(column) for at, column in stratum.columns.items()},
        **{field: picked(getattr(stratum, field)) for field in ("topics", "clusters", "weights")},
    )


def groups_of(panel: Panel, overall: Sample) -> tuple[list[Sample], list[str]]:
    """A sample for each collection or slice that can be tested, and notes on the slices."""
    if len(overall.strata) > 1:
        return list(map(overall.within, overall.strata)), []
    slices, whole = panel.parts[0].slices, overall.strata[0]
    if slices is None:
        return [], []
    members: dict[str, list[int]] = {}
    for position, topic in enumerate(whole.topics):
        for name in slices[str(topic)]:
            members.setdefault(name, []).append(position)
    strata = [_at(whole, members[name]).replace(name=name) for name in sorted(members)]
    unit = "topic" if whole.clusters is None else "cluster"
    notes = []
    if single := [each.name for each in strata if each.units == 1]:
        notes.append(f"Slices with only 1 {unit} cannot be tested, and are left out: {listed(single, 8, str)}.")
    if small := [each.name for each in strata if 1 < each.units < _FEW]:
        notes.append(f"Slices with fewer than {_FEW} {unit}s have rough tests: {listed(small, 8, str)}.")
    return [overall.within(stratum) for stratum in strata if stratum.units > 1], notes
