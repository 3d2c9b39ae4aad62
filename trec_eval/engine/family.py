# SPDX-License-Identifier: MIT
"""The family engine: hypotheses and a procedure in, outcomes out. Only here is anything tested or decided."""

from __future__ import annotations

from array import array
from itertools import chain
from math import isqrt

from .._records import Record
from .._tasks import run_tasks
from ..errors import InputError, quoted, warn
from ..numerics.corrections import Evidence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from concurrent.futures import Executor

    from ..numerics.differences import Differences
    from ..numerics.estimate import Estimate
    from ..numerics.paired import PairedTest
    from .procedure import Procedure
    from .sample import Sample

    Pair = tuple[int, int]
    # Which hypotheses of the family, with some of their systems a and some of their systems b.
    Tile = tuple[int, Sequence[int], Sequence[int]]

MAX_SYSTEMS = 2000
_DIFFERENCES_HELD = 500_000
_UNTESTED = 2.0
_FEW_DF, _FEW_DIFFERING = 5, 10
_CONSTANT = "the difference is the same on every topic, so t is infinite"
_CONSTANT_ACROSS = "the difference is the same on every collection, so t is infinite for new ones"


def check_size(systems: int) -> None:
    if not 2 <= systems <= MAX_SYSTEMS:
        raise InputError(f"all pairs need from 2 systems to the limit of {MAX_SYSTEMS:,}; got {systems:,}")


class Hypotheses(Record):
    """That a gains nothing on b, for pairs of a sample's systems."""

    sample: Sample
    baselines: int | None  # The first so many systems are each b to all the others. None means all pairs.
    null_gain: float = 0.0

    def tiles(self, side: int) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
        """Squares of pairs. A task then meets few systems, and can share work among their pairs."""
        present = self.sample.present
        if self.baselines is not None:
            count = sum(at < self.baselines for at in present)
            return (([a], [b]) for b in present[:count] for a in present[count:])
        side = max(min(isqrt(_DIFFERENCES_HELD // self.sample.size), side), 1)
        blocks = [present[start : start + side] for start in range(0, len(present), side)]
        squares = ((rows, columns) for at, rows in enumerate(blocks) for columns in blocks[at:])
        return ((rows, columns) for rows, columns in squares if rows[0] < columns[-1])

    def pairs(self, rows: Sequence[int], columns: Sequence[int]) -> list[Pair]:
        return [(a, b) for a in rows for b in columns if a < b or self.baselines is not None]


class Outcome(Record):
    difference: float  # a - b.
    raw: float
    adjusted: float
    direction: int  # 1 if a is significantly higher, -1 if it is significantly lower, else 0.
    gain: int  # The same for better and worse.


class Outcomes(Record):
    """Arrays with a row for each system b and a column for each system a. A pair that was not tested has p = 2."""

    hypotheses: Hypotheses
    procedure: Procedure
    family_size: int
    differences: Sequence[float]
    raw: Sequence[float]
    adjusted: Sequence[float]
    notes: Sequence[str]

    @property
    def sample(self) -> Sample:
        return self.hypotheses.sample

    def get(self, a: int, b: int) -> Outcome | None:
        at = b * len(self.sample.systems) + a
        if at >= len(self.raw) or self.raw[at] == _UNTESTED:
            return None
        direction = self._direction(self.differences[at], self.adjusted[at])
        return Outcome(
            difference=self.differences[at],
            raw=self.raw[at],
            adjusted=self.adjusted[at],
            direction=direction,
            gain=direction * self.sample.sign,
        )

    def listed(self, pairs: Iterable[Pair]) -> Iterator[tuple[int, int, float, float, float, int]]:
        """a, b, difference, raw, adjusted and direction. For many tested pairs, it is quicker than `get`."""
        size = len(self.sample.systems)
        for a, b in pairs:
            difference, adjusted = self.differences[b * size + a], self.adjusted[b * size + a]
            yield a, b, difference, self.raw[b * size + a], adjusted, self._direction(difference, adjusted)

    def _direction(self, difference: float, adjusted: float) -> int:
        if self.procedure.rejects(adjusted) and self.sample.backs_claims:
            return 1 if difference > 0 else -1
        return 0

    def gains_on(self, b: int) -> list[int]:
        """For each system: 1 if it is significantly better than b, -1 if it is significantly worse, else 0."""
        size, sign = len(self.sample.systems), self.sample.sign
        row = slice(b * size, (b + 1) * size)
        return [sign * each for each in map(self._direction, self.differences[row], self.adjusted[row])]


def decide(family: Sequence[Hypotheses], procedure: Procedure, executor: Executor | None = None) -> list[Outcomes]:
    """Test every hypothesis, and correct over all of them, or over those of each measure."""
    test = procedure.test
    if procedure.correction.pooled and procedure.family == "all" and len(family) > 1:
        raise InputError(
            f'the correction {procedure.correction_name} covers one measure; add family="per_measure" (--family), or '
            "use holm"
        )
    tiles = [(index, *tile) for index, each in enumerate(family) for tile in each.tiles(test.method.tile)]
    if check_reach := test.method.check_reach:  # Refuse the family before any of its tests has taken time.
        for index, rows, columns in tiles:
            for pair in family[index].pairs(rows, columns):
                check_reach(family[index].sample.differences(*pair))
    done: list[list[tuple[Tile, _Tested]]] = [[] for _ in family]
    for tile, tested in zip(tiles, run_tasks(_run_tile, (test, family), tiles, executor, "comparisons")):
        done[tile[0]].append((tile, tested))
    notes = _cautions(family, done)

    members: dict[object, list[int]] = {}
    for index, each in enumerate(family):
        members.setdefault(procedure.family == "all" or each.sample.measure, []).append(index)
    outcomes = {}
    for indices in members.values():
        adjusted = _adjusted(family[indices[0]], [each for index in indices for each in done[index]], procedure, notes)
        remaining = iter(adjusted)
        for index in indices:
            arrays = _arranged(family[index], done[index], remaining)
            outcomes[index] = Outcomes(
                hypotheses=family[index], procedure=procedure, family_size=len(adjusted), notes=notes, **arrays
            )
    return [outcomes[index] for index in range(len(family))]


def pvalue_alone(sample: Sample, test: PairedTest) -> tuple[float, list[str]]:
    """The p-value of the sample's first system against its second, uncorrected, and notes on it."""
    differences = sample.differences(0, 1)
    caution = _plain_caution(differences, test)
    notes = [_told(caution, caution, True)] if caution else []
    return oriented(test, sample).pvalue(differences), notes


def oriented(test: PairedTest, sample: Sample) -> PairedTest:
    """The test on a - b. "greater" means that a is better, so where lower is better the sides swap."""
    return test if sample.sign > 0 else test.mirrored()


class _Tested(Record):
    differences: Sequence[float]
    pvalues: Sequence[float]
    cautions: Sequence[tuple[str, bool, Pair]]  # Why a p-value deserves less trust, whether to warn, and whose.


def _run_tile(shared: tuple[PairedTest, Sequence[Hypotheses]], tile: Tile) -> _Tested:
    hypotheses = shared[1][tile[0]]
    sample, pairs = hypotheses.sample, hypotheses.pairs(*tile[1:])
    test = oriented(shared[0], sample)
    if sample.is_plain and not (hypotheses.null_gain or sample.of_collections):
        results = test.run_pairs({at: sample.column(at) for at in sorted({*tile[1], *tile[2]})}, pairs)
        means, pvalues = [each.mean for each, _ in results], [pvalue for _, pvalue in results]
        cautions = [(_plain_caution(each, test), sample.group is None) for each, _ in results]
    else:
        estimates = [sample.estimate(*pair) for pair in pairs]
        means = [each.mean for each in estimates]
        pvalues = [each.pvalue(test.alternative, hypotheses.null_gain * sample.sign) for each in estimates]
        cautions = [_design_caution(sample, pair, each) for pair, each in zip(pairs, estimates)]
    flagged = [(*caution, pair) for caution, pair in zip(cautions, pairs) if caution[0]]
    return _Tested(differences=array("d", means), pvalues=array("d", pvalues), cautions=flagged)


def _plain_caution(differences: Differences, test: PairedTest) -> str:
    if not differences.sd and differences.mean and test.method.studentized:
        return _CONSTANT
    fewest = test.resamples and test.method.fewest_differing
    if fewest and 0 < len(differences.nonzero()) < fewest:
        return f"fewer than {fewest} topics differ, too few for the {test.name} to be reliable"
    return ""


def _design_caution(sample: Sample, pair: Pair, estimate: Estimate) -> tuple[str, bool]:
    human = sample.strata[0].human
    is_constant = estimate.mean and not estimate.standard_error
    if sample.of_collections:
        return _CONSTANT_ACROSS if is_constant and sample.backs_claims else "", False
    if is_constant:
        return _CONSTANT, sample.group is None
    if human and len(human.differences(*pair).nonzero()) < _FEW_DIFFERING:
        return f"fewer than {_FEW_DIFFERING} human-judged topics differ, so the interval may be too narrow", False
    if estimate.df < _FEW_DF and not human and not sample.is_plain:
        return f"there are fewer than {_FEW_DF} degrees of freedom, so the test is rough and weak", False
    return "", False


def _told(message: str, note: str, as_warning: bool) -> str:
    if as_warning:
        warn(message)
    return f"{note[0].upper()}{note[1:]}."


def _cautions(family: Sequence[Hypotheses], done: Sequence[Sequence[tuple[Tile, _Tested]]]) -> list[str]:
    """One note for each kind of caution."""
    cautioned: dict[tuple[str, bool], list[tuple[Sample, Pair]]] = {}
    for tile, tested in chain.from_iterable(done):
        for caution, as_warning, pair in tested.cautions:
            cautioned.setdefault((caution, as_warning), []).append((family[tile[0]].sample, pair))
    notes = []
    for (caution, as_warning), cases in cautioned.items():
        sample, (a, b) = cases[0]
        subject = f"{quoted(sample.systems[a])} against {quoted(sample.systems[b])} on {sample.measure}"
        if sample.group is not None:
            subject += f" in {sample.group}"
        if len(cases) > 1:
            subject += f" and {len(cases) - 1:,} more"
        notes.append(_told(f"{subject}: {caution}", f"for {subject}, {caution}", as_warning))
    return notes


def _adjusted(
    first: Hypotheses, done: Sequence[tuple[Tile, _Tested]], procedure: Procedure, notes: list[str]
) -> Sequence[float]:
    raw, correction = list(chain.from_iterable(tested.pvalues for _, tested in done)), procedure.correction
    evidence = Evidence(pvalues=raw)
    if correction.pooled:
        evidence = evidence.replace(
            differences=list(chain.from_iterable(tested.differences for _, tested in done)),
            pairs=[pair for tile, _ in done for pair in first.pairs(*tile[1:])],
            columns=list(map(first.sample.column, first.sample.present)),
            resamples=procedure.resamples,
            seed=procedure.seed,
        )
    adjusted = correction.adjust(evidence)
    if raw and procedure.resamples and (problem := _resampling_floor(procedure, raw, adjusted)):
        notes.append(_told(problem, problem, True))
    return adjusted


def _resampling_floor(procedure: Procedure, raw: Sequence[float], adjusted: Sequence[float]) -> str:
    """Why too few resamples, and not the data, may be the reason that nothing is significant."""
    resamples, correction, size = procedure.resamples, procedure.correction, len(raw)
    if correction.pooled and not correction.draws:
        return ""
    least = correction.least_inflation(size) if correction.least_inflation else 1
    if not procedure.rejects(least / (resamples + 1)):
        return (
            f"{resamples:,} resamples are too few for anything to be significant: the smallest possible adjusted "
            f"p-value is {min(least / (resamples + 1), 1):.3g} in a family of {size:,}. Use at least "
            f"{int(least / procedure.alpha):,} resamples, or paired_t"
        )
    if not correction.pooled and min(raw) == 1 / (resamples + 1) and not procedure.rejects(min(adjusted)):
        return (
            f"some p-values are as small as {resamples:,} resamples allow, yet none survives the correction; "
            f"{int(size / procedure.alpha):,} resamples, or paired_t, would show whether any does"
        )
    return ""


def _arranged(
    hypotheses: Hypotheses, done: Sequence[tuple[Tile, _Tested]], adjusted: Iterator[float]
) -> dict[str, Sequence[float]]:
    size, mirrored = len(hypotheses.sample.systems), hypotheses.baselines is None
    differences, raw, corrected = (array("d", [_UNTESTED]) * (size * (hypotheses.baselines or size)) for _ in range(3))
    for tile, tested in done:
        pairs = hypotheses.pairs(*tile[1:])
        for (a, b), difference, pvalue, value in zip(pairs, tested.differences, tested.pvalues, adjusted):
            at = b * size + a
            differences[at], raw[at], corrected[at] = difference, pvalue, value
            if mirrored:
                at = a * size + b
                differences[at], raw[at], corrected[at] = 0.0 - difference, pvalue, value
    for at in hypotheses.sample.present if mirrored else ():
        differences[at * size + at], raw[at * size + at], corrected[at * size + at] = 0.0, 1.0, 1.0
    return {"differences": differences, "raw": raw, "adjusted": corrected}
