# SPDX-License-Identifier: MIT
"""The family engine: hypotheses and a procedure in, outcomes out. It tests, corrects and decides."""

from __future__ import annotations

from array import array
from itertools import chain
from math import isqrt, sqrt

from .._checks import draws, one_of, probability, seed_or_draw
from .._notes import note
from .._records import Record
from .._tasks import run_tasks
from ..errors import InputError, warn
from ..numerics.corrections import CORRECTIONS, Correction, Evidence, correction_name
from ..numerics.differences import Estimate
from ..numerics.paired import PairedTest, checked_test

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from concurrent.futures import Executor

    from .._notes import Note
    from ..numerics.differences import Differences
    from .sample import Sample

    Pair = tuple[int, int]

MAX_SYSTEMS = 2000
_DIFFERENCES_HELD = 500_000
_UNTESTED = 2.0  # Stands for the p-value of a pair that was not tested.
_FEW_DF, _FEW_DIFFERING = 5, 10
_CONSTANT = note("constant_on_topics")
_GRAVE = ("constant_on_topics", "few_differ")  # The kinds of caution that deserve a warning.


def check_size(systems: int) -> None:
    """Refuses a number of systems whose pairs cannot all be compared."""
    if not 2 <= systems <= MAX_SYSTEMS:
        raise InputError(f"all pairs need from 2 systems to the limit of {MAX_SYSTEMS:,}; got {systems:,}")


class Hypotheses(Record):
    """The null hypotheses that a gains only `null_gain` on b, for pairs of a sample's systems."""

    sample: Sample
    baselines: int | None  # The first so many systems are each b to all the others. None means all pairs.
    null_gain: float = 0.0

    def tiles(self, side: int) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
        """Divides the pairs into squares. A task then meets few systems, and can share work among their pairs."""
        present = self.sample.present
        if self.baselines is not None:
            count = sum(at < self.baselines for at in present)
            return (([a], [b]) for b in present[:count] for a in present[count:])
        side = max(min(isqrt(_DIFFERENCES_HELD // self.sample.size), side), 1)
        blocks = [present[start : start + side] for start in range(0, len(present), side)]
        squares = ((rows, columns) for at, rows in enumerate(blocks) for columns in blocks[at:])
        return ((rows, columns) for rows, columns in squares if rows[0] < columns[-1])

    def pairs(self, rows: Sequence[int], columns: Sequence[int]) -> list[Pair]:
        """Lists the pairs that one of the `tiles` holds."""
        return [(a, b) for a in rows for b in columns if a < b or self.baselines is not None]


class Outcome(Record):
    """What the test of one pair found."""

    difference: float  # a - b.
    raw: float
    adjusted: float
    direction: int  # 1 if a is significantly higher, -1 if it is significantly lower, else 0.
    gain: int  # The same for better and worse.


class Outcomes(Record):
    """What the tests of one sample found, in arrays with a row for each b and a column for each a."""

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
        """Returns the outcome of a against b, or None if that pair was not tested."""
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
        """Yields a, b, difference, raw, adjusted and direction for tested pairs, more quickly than `get`."""
        size = len(self.sample.systems)
        for a, b in pairs:
            difference, adjusted = self.differences[b * size + a], self.adjusted[b * size + a]
            yield a, b, difference, self.raw[b * size + a], adjusted, self._direction(difference, adjusted)

    def _direction(self, difference: float, adjusted: float) -> int:
        if self.procedure.rejects(adjusted) and self.sample.backs_claims:
            return 1 if difference > 0 else -1
        return 0

    def gains_on(self, b: int) -> list[int]:
        """Gives each system 1 if it is significantly better than b, -1 if significantly worse, and else 0."""
        size, sign = len(self.sample.systems), self.sample.sign
        row = slice(b * size, (b + 1) * size)
        return [sign * each for each in map(self._direction, self.differences[row], self.adjusted[row])]


def decide(family: Sequence[Hypotheses], procedure: Procedure, executor: Executor | None = None) -> list[Outcomes]:
    """Tests every hypothesis, and corrects over all of them, or over those of each measure."""
    if procedure.correction.pooled and procedure.family == "all" and len(family) > 1:
        raise InputError(
            f'the correction {procedure.correction_name} covers one measure; add family="per_measure" (--family), or '
            "use holm"
        )
    tested = _test_all(family, procedure.test, executor)
    notes = _caution_notes(family, tested)  # All the outcomes share this list.
    corrected_together: dict[str | None, list[int]] = {}
    for index, hypotheses in enumerate(family):
        scope = None if procedure.family == "all" else hypotheses.sample.measure
        corrected_together.setdefault(scope, []).append(index)
    outcomes = {}
    for indices in corrected_together.values():
        evidence = _evidence(family[indices[0]], [each for index in indices for each in tested[index]], procedure)
        adjusted = procedure.correction.adjust(evidence)
        if procedure.correction.corrects and any(family[index].sample.pools_variance for index in indices):
            pooled = [each for index in indices for each in _pooled_pvalues(family[index], tested[index], procedure)]
            adjusted = list(map(max, adjusted, procedure.correction.adjust(Evidence(pvalues=pooled))))
        if reason := _resampling_floor(procedure, evidence.pvalues, adjusted):
            notes.append(_warned(reason))
        remaining = iter(adjusted)
        for index in indices:
            arrays = _arranged(family[index], tested[index], remaining)
            outcomes[index] = Outcomes(
                hypotheses=family[index], procedure=procedure, family_size=len(adjusted), notes=notes, **arrays
            )
    return [outcomes[index] for index in range(len(family))]


def pvalue_alone(sample: Sample, test: PairedTest) -> tuple[float, list[str]]:
    """Tests the sample's first system against its second, and returns the uncorrected p-value with notes on it."""
    differences = sample.differences(0, 1)
    reason = _plain_caution(differences, test)
    notes = [_warned(reason)] if reason else []
    return oriented(test, sample).pvalue(differences), notes


def oriented(test: PairedTest, sample: Sample) -> PairedTest:
    """Turns the test to apply to a - b. "greater" means that a is better, so lower-is-better swaps sides."""
    return test if sample.sign > 0 else test.mirrored()


class _Tile(Record):
    """One task: the pairs that some systems a form with some systems b."""

    index: int  # Of its hypotheses in the family.
    rows: Sequence[int]
    columns: Sequence[int]


class _Tested(Record):
    """What a tile's tests gave, pair by pair."""

    tile: _Tile
    differences: Sequence[float]
    pvalues: Sequence[float]
    cautions: Sequence[tuple[Note, Pair]]  # Why a pair's p-value deserves less trust.


def _test_all(family: Sequence[Hypotheses], test: PairedTest, executor: Executor | None) -> list[list[_Tested]]:
    """Runs the tests, and returns the tested tiles of each member of the family."""
    tiles = [
        _Tile(index=index, rows=rows, columns=columns)
        for index, hypotheses in enumerate(family)
        for rows, columns in hypotheses.tiles(test.method.tile)
    ]
    if check_reach := test.method.check_reach:  # Refuse the family before any of its tests has taken time.
        for tile in tiles:
            hypotheses = family[tile.index]
            for pair in hypotheses.pairs(tile.rows, tile.columns):
                check_reach(hypotheses.sample.differences(*pair))
    if not (test.resamples or test.is_exact) and all(each.baselines for each in family):
        executor = None  # These tests are quick, and a worker could not keep their differences for the report.
    tested: list[list[_Tested]] = [[] for _ in family]
    for each in run_tasks(_test_tile, (test, family), tiles, executor, "comparisons"):
        tested[each.tile.index].append(each)
    return tested


def _test_tile(shared: tuple[PairedTest, Sequence[Hypotheses]], tile: _Tile) -> _Tested:
    """Tests a tile's pairs: plain scores by the chosen test, and any design or margin by t on its estimate."""
    test, family = shared
    hypotheses = family[tile.index]
    sample, pairs = hypotheses.sample, hypotheses.pairs(tile.rows, tile.columns)
    test = oriented(test, sample)
    if sample.is_plain and not (hypotheses.null_gain or sample.of_collections):
        paired = {pair: sample.differences(*pair) for pair in pairs}
        means = [differences.mean for differences in paired.values()]
        pvalues = test.pvalues({at: sample.column(at) for at in sorted({*tile.rows, *tile.columns})}, paired)
        reasons = [_plain_caution(differences, test) for differences in paired.values()]
    else:
        estimates = [sample.estimate(*pair) for pair in pairs]
        means = [estimate.mean for estimate in estimates]
        pvalues = [estimate.pvalue(test.alternative, hypotheses.null_gain * sample.sign) for estimate in estimates]
        reasons = [_design_caution(sample, pair, estimate) for pair, estimate in zip(pairs, estimates)]
    cautions = [(reason, pair) for reason, pair in zip(reasons, pairs) if reason]
    return _Tested(tile=tile, differences=array("d", means), pvalues=array("d", pvalues), cautions=cautions)


def _plain_caution(differences: Differences, test: PairedTest) -> Note | None:
    if not differences.sd and differences.mean and test.method.studentized:
        return _CONSTANT
    fewest = test.method.fewest_differing
    if test.resamples and fewest and 0 < len(differences.nonzero()) < fewest:
        return note("few_differ", limit=fewest, test=test.name)
    return None


def _design_caution(sample: Sample, pair: Pair, estimate: Estimate) -> Note | None:
    is_constant = estimate.mean and not estimate.standard_error
    if sample.of_collections:
        return note("constant_on_collections") if is_constant and sample.backs_claims else None
    if is_constant:
        return _CONSTANT
    if human := sample.strata[0].human:
        differing = len(human.differences(*pair).nonzero())
        return note("few_human_differ", limit=_FEW_DIFFERING) if differing < _FEW_DIFFERING else None
    return note("few_df", limit=_FEW_DF) if estimate.df < _FEW_DF and not sample.is_plain else None


def _warned(reason: Note) -> str:
    warn(str(reason))
    return note("caution", reason=reason)


def _caution_notes(family: Sequence[Hypotheses], tested: Sequence[Sequence[_Tested]]) -> list[str]:
    """Makes one note for each caution, naming its first pair. A grave one on all the topics is a warning too."""
    cautioned: dict[tuple[Note, bool], list[tuple[Sample, Pair]]] = {}
    for each in chain.from_iterable(tested):
        sample = family[each.tile.index].sample
        for reason, pair in each.cautions:
            is_warning = reason.kind in _GRAVE and sample.group is None
            cautioned.setdefault((reason, is_warning), []).append((sample, pair))
    notes: list[str] = []
    for (reason, is_warning), cases in cautioned.items():
        sample, (a, b) = cases[0]
        first = {"a": sample.systems[a], "b": sample.systems[b], "measure": sample.measure, "group": sample.group}
        if is_warning:
            warn(str(note("warning_on_pairs", reason=reason, others=len(cases) - 1, **first)))
        notes.append(note("caution_on_pairs", reason=reason, others=len(cases) - 1, **first))
    return notes


def _evidence(first: Hypotheses, tested: Sequence[_Tested], procedure: Procedure) -> Evidence:
    """Gathers what the correction needs. A pooled one also needs the scores, which are all those of `first`."""
    pvalues = list(chain.from_iterable(each.pvalues for each in tested))
    if not procedure.correction.pooled:
        return Evidence(pvalues=pvalues)
    return Evidence(
        pvalues=pvalues,
        differences=list(chain.from_iterable(each.differences for each in tested)),
        pairs=[pair for each in tested for pair in first.pairs(each.tile.rows, each.tile.columns)],
        columns=list(map(first.sample.column, first.sample.present)),
        resamples=procedure.resamples,
        seed=procedure.seed,
    )


def _pooled_pvalues(hypotheses: Hypotheses, tested: Sequence[_Tested], procedure: Procedure) -> list[float]:
    """Tests each pair again, with the variance of the systems' interaction with the collections in place of its own.

    Among many pairs, some pair's few differences agree by chance, and its own variance then makes it look certain.
    """
    from ..numerics.tukey import pooled_error

    sample = hypotheses.sample
    if not sample.pools_variance:
        return [pvalue for each in tested for pvalue in each.pvalues]
    error_of_one_mean, df = pooled_error(list(map(sample.column, sample.present)))
    error, null = sqrt(2) * error_of_one_mean, hypotheses.null_gain * sample.sign
    alternative = oriented(procedure.test, sample).alternative
    return [Estimate(mean, error, df).pvalue(alternative, null) for each in tested for mean in each.differences]


def _resampling_floor(procedure: Procedure, raw: Sequence[float], adjusted: Sequence[float]) -> Note | None:
    """Finds whether too few resamples, and not the data, may be the reason that nothing is significant."""
    resamples, correction, size = procedure.resamples, procedure.correction, len(raw)
    if not raw or not resamples or (correction.pooled and not correction.draws):
        return None
    inflation = correction.least_inflation(size) if correction.least_inflation else 1
    smallest = inflation / (resamples + 1)
    if not procedure.rejects(smallest):
        needed = int(inflation / procedure.alpha)
        return note("too_few_resamples", resamples=resamples, smallest=min(smallest, 1), size=size, needed=needed)
    if not correction.pooled and min(raw) == 1 / (resamples + 1) and not procedure.rejects(min(adjusted)):
        return note("at_resampling_floor", resamples=resamples, needed=int(size / procedure.alpha))
    return None


def _arranged(hypotheses: Hypotheses, tested: Sequence[_Tested], adjusted: Iterator[float]) -> dict[str, array[float]]:
    """Lays out the arrays of `Outcomes`, taking one value from `adjusted` for each pair."""
    size, is_all_pairs = len(hypotheses.sample.systems), hypotheses.baselines is None
    cells = size * (hypotheses.baselines or size)
    differences, raw, corrected = (array("d", [_UNTESTED]) * cells for _ in range(3))
    for each in tested:
        pairs = hypotheses.pairs(each.tile.rows, each.tile.columns)
        for (a, b), difference, pvalue, value in zip(pairs, each.differences, each.pvalues, adjusted):
            at = b * size + a
            differences[at], raw[at], corrected[at] = difference, pvalue, value
            if is_all_pairs:
                at = a * size + b
                differences[at], raw[at], corrected[at] = 0.0 - difference, pvalue, value  # Never -0.0.
    if is_all_pairs:
        for system in hypotheses.sample.present:
            at = system * size + system
            differences[at], raw[at], corrected[at] = 0.0, 1.0, 1.0
    return {"differences": differences, "raw": raw, "adjusted": corrected}


class Procedure(Record):
    """How a family of hypotheses is tested, corrected and decided."""

    test: PairedTest
    correction_name: str
    alpha: float
    family: str = "all"
    # The draws are the test's, or the correction's if it draws. Both are 0 where nothing is drawn.
    resamples: int = 0
    seed: int = 0

    @property
    def correction(self) -> Correction:
        return CORRECTIONS[self.correction_name]

    def rejects(self, pvalue: float) -> bool:
        return is_significant(pvalue, self.alpha)

    def require_valid_for(self, design: Sequence[str]) -> None:
        """Refuses a test or a correction that cannot obey this design."""
        refusal = f"does not handle scores with {' and '.join(design)}"
        if design and not self.test.method.takes_designs:
            raise InputError(f"the {self.test.name} test {refusal}; use paired_t")
        if design and self.correction.pooled:
            raise InputError(f"the correction {self.correction_name} {refusal}; use holm")


def is_significant(pvalue: float, alpha: float) -> bool:
    return pvalue <= alpha


def checked_procedure(
    test: object = "paired_t",
    correction: object = "holm",
    alpha: object = 0.05,
    num_resamples: object = 10000,
    seed: object = None,
    alternative: object = "two-sided",
    family: object = "all",
    *,
    all_pairs: bool = False,
) -> Procedure:
    """Builds a procedure from the user's options, refusing illegal ones and drawing any seed it needs."""
    name = correction_name("correction", correction, pooled=all_pairs or str(correction) in CORRECTIONS)
    chosen = CORRECTIONS[name]
    if chosen.pooled and not all_pairs:
        raise InputError(f"the correction {name} is for all pairs only; use holm against a baseline")
    drawn = seed_or_draw(seed) if chosen.draws else None
    paired = checked_test(test, num_resamples, seed if drawn is None else drawn, alternative)
    if all_pairs and paired.alternative != "two-sided":
        raise InputError(
            f"all pairs have no side to test, so alternative cannot be {paired.alternative}; name a baseline"
        )
    return Procedure(
        test=paired,
        correction_name=name,
        alpha=probability("alpha", alpha),
        family=one_of("family", family, ("all", "per_measure")),
        resamples=draws("num_resamples", num_resamples) if chosen.draws else paired.resamples,
        seed=drawn or paired.seed,
    )
