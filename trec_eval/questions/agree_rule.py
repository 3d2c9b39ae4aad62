# SPDX-License-Identifier: MIT
"""How far two sets of judgments agree: on labels, on the order of systems, and on which differences are significant."""

from __future__ import annotations

from collections import Counter
from functools import partial

from .._records import Record
from ..engine.assembly import from_runs
from ..engine.pairing import line_up
from ..errors import InputError, counted, quoted
from ..measures.judgments import Judgments
from ..numerics import agreement
from ..numerics.estimate import Estimate
from ..scoring.naming import repeats_of, scored
from .compare.rule import compare, shared_ranks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..engine.family import Outcomes
    from ..engine.procedure import Procedure
    from ..formats.rankings.retrieved import Retrieved
    from ..measures.scorer import Scorer
    from ..measures.spelling import Measure
    from ..numerics.agreement import Confusion
    from ..scoring.runs import RunScorer

    Qrels = Mapping[str, Mapping[str, float]]

# With fewer, the 95% interval of kappa misses too often: 8.5% of the time from ten topics.
FEWEST_TOPICS = 25


class Labels(Record):
    """On the pairs of topic and document that both sides judge. What is undefined is None."""

    names: Sequence[str]  # The reference, then the other.
    level: float
    confusion: Confusion
    topics: int
    judged: Sequence[int]  # Each side's pairs, shared or not.
    kappa: float | None
    estimate: Estimate | None  # Of kappa.
    binary_kappa: float | None
    alpha: float | None

    @property
    def pairs(self) -> int:
        return sum(self.confusion.values())

    @property
    def grades(self) -> list[float]:
        return sorted({grade for pair in self.confusion for grade in pair})

    @property
    def notes(self) -> list[str]:
        notes = [
            f"Of the {counted(judged, 'pair')} in {name}, the agreement on labels leaves out "
            f"{judged - self.pairs:,} that the other side does not judge."
            for name, judged in zip(self.names, self.judged)
            if judged > self.pairs
        ]
        tops = list(map(max, zip(*self.confusion)))
        if tops[0] != tops[1]:
            notes.append(
                f"Shared grades go up to {tops[0]:g} in {self.names[0]} and to {tops[1]:g} in {self.names[1]}. "
                "If those are different scales, only binary kappa is meaningful."
            )
        return notes


def compare_labels(names: Sequence[str], reference: Qrels, other: Qrels, level: float) -> Labels:
    topics = []
    total: Counter[tuple[float, float]] = Counter()
    for topic in sorted(reference.keys() & other.keys()):
        second = other[topic]
        pairs = ((grade, second.get(document, -1)) for document, grade in reference[topic].items())
        # A negative grade means pooled but not judged.
        if confusion := Counter(pair for pair in pairs if pair[0] >= 0 and pair[1] >= 0):
            topics.append(confusion)
            total.update(confusion)
    if not topics:
        ours, theirs = (quoted((min(qrels), min(qrels[min(qrels)]))) for qrels in (reference, other))
        raise InputError(
            f"the two qrels judge nothing in common: their topics and documents are like {ours} and {theirs}"
        )
    kappa = agreement.kappa(total)
    error = agreement.kappa_standard_error(total, topics) if len(topics) >= FEWEST_TOPICS else None
    judged = [sum(grade >= 0 for grades in qrels.values() for grade in grades.values()) for qrels in (reference, other)]
    return Labels(
        names=names,
        level=level,
        confusion=dict(sorted(total.items())),
        topics=len(topics),
        judged=judged,
        kappa=kappa,
        estimate=None if kappa is None or error is None else Estimate(kappa, error, len(topics) - 1),
        binary_kappa=agreement.kappa(agreement.binary(total, level)),
        alpha=agreement.ordinal_alpha(total),
    )


class Decisions(Record):
    """Pairs of systems, counted by which judgments find their difference significant.

    `both_same` and `both_opposite`: both do, in the same direction or not. Then `reference_only`, `other_only` and
    `neither`. `opposite` lists the pairs of `both_opposite`, each with the reference's winner first.
    """

    both_same: int
    both_opposite: int
    reference_only: int
    other_only: int
    neither: int
    opposite: tuple[tuple[str, str], ...]

    @property
    def precision(self) -> float | None:
        """The share of the other side's findings that the reference confirms. None if it has none."""
        found = self.both_same + self.both_opposite + self.other_only
        return self.both_same / found if found else None

    @property
    def recall(self) -> float | None:
        """The share of the reference's findings that the other side repeats. None if it has none."""
        found = self.both_same + self.both_opposite + self.reference_only
        return self.both_same / found if found else None


class Systems(Record):
    measure: str
    means: Mapping[str, tuple[float, float]]  # Under each side, with the reference's best first.
    ranks: Mapping[str, tuple[int, int]]
    topics: int
    tau: float | None
    tau_ap: float | None
    decisions: Decisions
    procedure: Procedure
    conditions: Sequence[str]
    notes: Sequence[str]


def _row(scorer: Scorer, topic: str, retrieved: Retrieved) -> Any:
    return scorer.score([(topic, retrieved)]).rows[topic]


def compare_systems(
    reference: RunScorer,
    other: Qrels,
    runs: Mapping[str, Any],
    measure: Measure,
    procedure: Procedure,
    executor: Executor | None,
) -> Systems:
    """`other` has the reference's topics. Each run is read once, as it may be a pipe."""
    members = [(name, seed, scored(run)) for name, source in runs.items() for seed, run in repeats_of(source).items()]
    scorer = reference.replace(judgments=Judgments(other)).scorer([measure])
    given = [(name, run) for name, _, run in members]
    results = reference.score(given, [measure], executor, observe=partial(_row, scorer))
    others = [each.replace(rows={**each.observed, **scorer.unanswered(each.missing_topics)}) for each in results]
    panels = [
        from_runs([(name, seed, each) for (name, seed, _), each in zip(members, side)], [measure])
        for side in (results, others)
    ]
    names = list(runs)
    first, second = samples = [line_up(panel, measure, "error") for panel in panels]
    ours, theirs = (shared_ranks(each.means, each.sign) for each in samples)
    correlations = agreement.rank_correlations(*([each.sign * each.means[at] for at in ours] for each in samples))
    tested = [compare(panel, None, procedure, "error", executor) for panel in panels if len(names) > 1]
    return Systems(
        measure=measure.label,
        means={names[at]: (first.means[at], second.means[at]) for at in ours},
        ranks={names[at]: (rank, theirs[at]) for at, rank in ours.items()},
        topics=first.size,
        tau=correlations[0] if correlations else None,
        tau_ap=correlations[1] if correlations else None,
        decisions=_decisions(names, list(ours), [each.findings[0].overall for each in tested]),
        procedure=procedure,
        conditions=first.conditions,
        notes=[*panels[0].notes, *(note for each in tested for note in each.notes)],
    )


def _decisions(names: Sequence[str], best_first: Sequence[int], sides: Sequence[Outcomes]) -> Decisions:
    tally: Counter[tuple[int, int]] = Counter()
    opposite = []
    for place, behind in enumerate(best_first[1:], 1):
        ours, theirs = (side.gains_on(behind) for side in sides)
        for ahead in best_first[:place]:
            tally[ours[ahead], theirs[ahead]] += 1
            if ours[ahead] * theirs[ahead] < 0:
                opposite.append((names[ahead], names[behind]))
    # In the reference's own order, its gains are 1 or 0.
    return Decisions(
        both_same=tally[1, 1],
        both_opposite=tally[1, -1],
        reference_only=tally[1, 0],
        other_only=tally[0, 1] + tally[0, -1],
        neither=tally[0, 0],
        opposite=tuple(opposite),
    )
