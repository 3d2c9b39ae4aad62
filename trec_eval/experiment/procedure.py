# SPDX-License-Identifier: MIT
"""A test with its correction, and the running of a family of tests."""

from __future__ import annotations

from itertools import chain

from .._checks import draws, one_of, probability, seed_or_draw
from .._records import Record
from .._tasks import run_tasks
from ..errors import InputError, counted, warn
from ..numerics.corrections import CORRECTIONS, adjust_pvalues, least_inflation
from ..numerics.differences import Differences
from ..numerics.paired import PairedTest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from concurrent.futures import Executor
    from typing import Any

    Pair = tuple[int, int]
    # Mean difference, statistic, p-value and caution.
    Outcome = tuple[float, float, float, str]

TUKEYS = {"tukey": "Tukey's HSD", "randomized_tukey": "randomized Tukey HSD"}


class Procedure(Record):
    test: PairedTest
    correction: str
    alpha: float
    family: str = "all"
    # Those of the test, or of a randomized correction; 0 where nothing is drawn.
    resamples: int = 0
    seed: int = 0

    @classmethod
    def checked(
        cls,
        test: str,
        correction: str,
        alpha: float,
        num_resamples: int | str,
        seed: int | None,
        alternative: str = "two-sided",
        family: str = "all",
        *,
        all_pairs: bool = False,
    ) -> Procedure:
        if str(correction) in TUKEYS and not all_pairs:
            raise InputError(f"the correction {correction} is for all pairs only; use holm against a baseline")
        one_of("correction", correction, {**CORRECTIONS, **(TUKEYS if all_pairs else {})})
        randomized = correction == "randomized_tukey"
        seed = seed_or_draw(seed) if randomized else seed
        paired_test = PairedTest.checked(test, num_resamples, seed, alternative)
        return cls(
            test=paired_test,
            correction=correction,
            alpha=probability("alpha", alpha),
            family=one_of("family", family, ("all", "per_measure")),
            resamples=draws("num_resamples", num_resamples) if randomized else paired_test.resamples,
            seed=seed or paired_test.seed,
        )

    def adjust(self, pvalues: Sequence[float]) -> list[float]:
        adjusted = adjust_pvalues(pvalues, self.correction)
        at_floor = self.resamples and min(pvalues) == 1 / (self.resamples + 1)
        if not self.warn_if_too_coarse(len(pvalues)) and at_floor and min(adjusted) > self.alpha:
            warn(
                f"some p-values are as small as {self.resamples:,} resamples allow, yet none survives the "
                f"correction; {int(len(pvalues) / self.alpha):,} resamples, or paired_t, would show whether any does"
            )
        return adjusted

    def warn_if_too_coarse(self, size: int) -> bool:
        least = least_inflation(self.correction, size)
        if self.resamples and least / (self.resamples + 1) > self.alpha:
            warn(
                f"{self.resamples:,} resamples are too few for anything to be significant: the smallest possible "
                f"adjusted p-value is {min(least / (self.resamples + 1), 1):.3g} in a family of {size:,}. Use "
                f"at least {int(least / self.alpha):,} resamples, or paired_t"
            )
            return True
        return False

    def direction(self, difference: float, adjusted: float) -> int:
        """The one place where significance is decided: 1 or -1 if it is significant, else 0."""
        return 0 if adjusted > self.alpha else 1 if difference > 0 else -1

    def describe(self, size: int) -> str:
        correction = {**CORRECTIONS, **TUKEYS}[self.correction]
        if self.correction == "randomized_tukey":
            correction += f" ({self.resamples:,} resamples, seed {self.seed})"
        scope = counted(size, "comparison") + " per measure" * (self.family == "per_measure")
        if self.correction in TUKEYS:
            return (
                f"{correction} over {scope}, blocked by topic; raw p-values by a {self.test.description}; "
                f"alpha = {self.alpha:g}"
            )
        return f"{self.test.description}; {correction} over {scope}; alpha = {self.alpha:g}"

    def settings(self, size: int) -> dict[str, Any]:
        drawn = {"resamples": self.resamples, "seed": self.seed} if self.resamples else {}
        family = {"family": self.family, "family_size": size}
        return {**self.test.settings, **drawn, "correction": self.correction, **family, "alpha": self.alpha}


def _run_tile(shared: tuple[PairedTest, Sequence[Sequence[float]]], pairs: Sequence[Pair]) -> list[Outcome]:
    test, columns = shared
    return test.run_pairs({system: columns[system] for system in sorted(set(chain(*pairs)))}, pairs)


def run_family(
    test: PairedTest,
    columns: Sequence[Sequence[float]],
    tiles: Sequence[Sequence[Pair]],
    describe_pair: Callable[[int, int], str],
    executor: Executor | None,
) -> list[Outcome]:
    """Test pairs of columns, a tile to a task, with one warning for each kind of caution."""
    test.check_reach(Differences.between(columns[a], columns[b]) for a, b in chain(*tiles))
    outcomes = list(chain(*run_tasks(_run_tile, (test, columns), tiles, executor, "comparisons")))
    cautioned: dict[str, list[Pair]] = {}
    for pair, outcome in zip(chain(*tiles), outcomes):
        if outcome[3]:
            cautioned.setdefault(outcome[3], []).append(pair)
    for caution, pairs in cautioned.items():
        others = f" and {len(pairs) - 1:,} more" if len(pairs) > 1 else ""
        warn(f"{describe_pair(*pairs[0])}{others}: {caution}")
    return outcomes
