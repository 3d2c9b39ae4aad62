# SPDX-License-Identifier: MIT
"""A test with its correction and its threshold."""

from __future__ import annotations

from .._checks import draws, one_of, probability, seed_or_draw
from .._records import Record
from ..errors import InputError
from ..numerics.corrections import CORRECTIONS, Correction, correction_name
from ..numerics.paired import PairedTest, checked_test

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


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
