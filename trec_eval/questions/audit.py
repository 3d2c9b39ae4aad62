# SPDX-License-Identifier: MIT
"""The result of an audit."""

from __future__ import annotations

from .audit_words import AuditReport
from .result import ReportResult as Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..numerics.simulation.trials import RejectionRate
    from .audit_rule import AuditedPair, Findings


class Audit(Result):
    """How often each test finds a difference that is not there, on data shaped like yours. See `ScoreTable.audit`.

    `rates` has a false-positive rate for each `test` and topic count `n`, with its `rate` and `interval`.
    `pairs` has the pairs of systems that were examined, out of `total_pairs`, each with `a`, `b`, `diff`,
    `skewness`, `kurtosis`, `p_t` and `p_wilcoxon`. `disagreements` are those that only one of the two tests
    finds significant, before any correction.

    The rates were drawn from `simulated_pairs` pairs, reweighted to mean zero. That left each at least
    `effective_topics` of the `topics`; `faithful` says whether it is enough to keep their shape.

    >>> from trec_eval import ScoreTable
    >>> table = ScoreTable({"a": {1: 0.1, 2: 0.5, 3: 0.3}, "b": {1: 0.3, 2: 0.4, 3: 0.2}})
    >>> sorted({each.n for each in table.audit(trials=1, seed=0).rates})
    [3, 500, 5000]
    """

    measure: str
    topics: int
    total_pairs: int
    pairs: tuple[AuditedPair, ...]
    disagreements: list[AuditedPair]
    simulated_pairs: int
    effective_topics: float
    faithful: bool
    rates: tuple[RejectionRate, ...]

    def __init__(self, audit: Findings) -> None:
        super().__init__(AuditReport(audit=audit))
        names = ("topics", "total_pairs", "pairs", "disagreements", "simulated_pairs", "effective_topics", "faithful")
        vars(self).update(
            {name: getattr(audit, name) for name in names}, measure=audit.subject.measure, rates=audit.simulation.rates
        )
