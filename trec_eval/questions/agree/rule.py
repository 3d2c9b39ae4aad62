# SPDX-License-Identifier: MIT
"""Compares two sets of judgments on their labels and, given runs, on what they say of the systems."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import combinations

from ..._checks import positive
from ..._lazy import Any, Executor
from ..._records import ReadOnlyDict
from ...engine.assembly import from_runs
from ...engine.family import Outcomes, Procedure, checked_procedure
from ...engine.pairing import line_up
from ...engine.panel import Panel
from ...errors import InputError, counted, listed, quoted
from ...formats.options import ReadingOptions
from ...formats.rankings.retrieved import Retrieved
from ...formats.rankings.runs_and_qrels import read_qrels, require_used
from ...formats.tables.source import is_file
from ...measures.judgments import Judgments
from ...measures.scorer import Scorer
from ...measures.spelling import Measure, select
from ...numerics import agreement
from ...scoring import choice
from ...scoring.naming import named_runs, names_for, repeats_of, scored
from ...scoring.runs import RunScorer
from ..compare.rule import compare, shared_ranks
from .result import FEWEST_TOPICS, ROLES, Agreement, Decisions, SharedLabels, Standings

Qrels = Mapping[str, Mapping[str, float]]

_OPTIONS_OF_THE_TEST = ("test", "correction", "alpha", "num_resamples", "seed", "family")


def agree(
    sources: Sequence[Any],
    runs: object,
    measure: object,
    *,
    relevance_level: float | None,
    reading: ReadingOptions,
    options: Mapping[str, Any],
    scorer_for: Callable[..., RunScorer],
    executor: Executor | None,
) -> Agreement:
    """Compares the reference qrels with the other, as `agreement` describes.

    `scorer_for(qrels, measure, **options)` prepares judgments, with those of the `options` that are not the test's.
    """
    idle = list(options) if measure is None else ["measure", *options]
    if runs is None and idle:
        raise InputError(f"without runs, there is no use for {listed(idle, 8, str)}")
    if reading.fractional_grades and relevance_level is None:
        raise InputError("with fractional grades, binary kappa needs a relevance_level (-l)")
    level = positive("relevance_level", 1 if relevance_level is None else relevance_level, or_zero=True)
    of_the_test = {name: value for name, value in options.items() if name in _OPTIONS_OF_THE_TEST}
    of_scoring = {name: value for name, value in options.items() if name not in of_the_test}
    procedure = checked_procedure(**of_the_test, all_pairs=True)

    sides = _names_of_sides(sources)
    read = [read_qrels(each, reading) for each in sources]
    reference, other = (each.topics for each in read)
    notes = [note for each in read for note in each.findings.notes]
    used_roles = {role for each in read for role in each.findings.used_roles}
    on_labels = _compare_labels(sides, reference, other, level)
    if runs is None:
        require_used(reading, used_roles)
        return on_labels.replace(_notes_on_qrels=notes)

    named = named_runs(runs, "runs")
    chosen = choice.only(choice.comparable(select("ndcg@10" if measure is None else measure)), named=True)
    shared = [topic for topic in reference if topic in other]
    notes += [
        f"Of the {counted(len(qrels), 'topic')} in {side}, the runs' scores leave out {len(qrels) - len(shared):,} "
        "that the other side lacks."
        for side, qrels in zip(sides, (reference, other))
        if len(qrels) > len(shared)
    ]
    reference, other = ({topic: qrels[topic] for topic in shared} for qrels in (reference, other))
    scorer = scorer_for(reference, chosen, **of_scoring).replace(used_roles=used_roles)
    panels = _score_under_both(scorer, other, named, chosen, executor)
    return _with_systems(on_labels.replace(_notes_on_qrels=notes), panels, chosen, procedure, executor)


def _names_of_sides(sources: Sequence[Any]) -> list[str]:
    """Names each side after its file, or by its role, which says more than a file that is just called qrels."""
    stems = [name.removesuffix(".qrels") for name in names_for(sources)]
    return [stem if is_file(each) and stem != "qrels" else role for stem, each, role in zip(stems, sources, ROLES)]


def _compare_labels(sides: Sequence[str], reference: Qrels, other: Qrels, level: float) -> Agreement:
    by_topic = []
    total: Counter[tuple[float, float]] = Counter()
    for topic in sorted(reference.keys() & other.keys()):
        other_grades = other[topic]
        pairs = ((grade, other_grades.get(document, -1)) for document, grade in reference[topic].items())
        # A negative grade means pooled but not judged.
        if confusion := Counter(pair for pair in pairs if pair[0] >= 0 and pair[1] >= 0):
            by_topic.append(confusion)
            total.update(confusion)
    if not by_topic:
        ours, theirs = (quoted((min(qrels), min(qrels[min(qrels)]))) for qrels in (reference, other))
        raise InputError(
            f"the two qrels judge nothing in common: their topics and documents are like {ours} and {theirs}"
        )
    judged = [sum(grade >= 0 for grades in qrels.values() for grade in grades.values()) for qrels in (reference, other)]
    return Agreement(
        kappa=agreement.kappa(total),
        binary_kappa=agreement.kappa(agreement.binary(total, level)),
        alpha=agreement.ordinal_alpha(total),
        _labels=SharedLabels(sides=sides, confusion=dict(sorted(total.items())), topics=len(by_topic), judged=judged),
        _level=level,
        _kappa_error=agreement.kappa_standard_error(total, by_topic) if len(by_topic) >= FEWEST_TOPICS else None,
    )


def _score_under_both(
    reference: RunScorer, other: Qrels, runs: Mapping[str, Any], measure: Measure, executor: Executor | None
) -> list[Panel]:
    """Scores the runs under two qrels that have the same topics. Each run is read once, as it may be a pipe."""
    members = [(name, seed, scored(run)) for name, source in runs.items() for seed, run in repeats_of(source).items()]
    other_scorer = reference.replace(judgments=Judgments(other)).scorer([measure])
    named = [(name, run) for name, _, run in members]
    ours = reference.score(named, [measure], executor, observe=partial(_score_topic, other_scorer))
    theirs = [each.replace(rows={**each.observed, **other_scorer.unanswered(each.missing_topics)}) for each in ours]
    return [
        from_runs([(name, seed, each) for (name, seed, _), each in zip(members, side)], [measure])
        for side in (ours, theirs)
    ]


def _score_topic(scorer: Scorer, topic: str, retrieved: Retrieved) -> Any:
    return scorer.score([(topic, retrieved)]).rows[topic]


def _with_systems(
    on_labels: Agreement, panels: Sequence[Panel], measure: Measure, procedure: Procedure, executor: Executor | None
) -> Agreement:
    """Adds how the two sides' panels agree on the order of the systems, and on their significant differences."""
    names = panels[0].systems
    reference, other = samples = [line_up(panel, measure, "error") for panel in panels]
    reference_ranks, other_ranks = (shared_ranks(each.means, each.sign) for each in samples)
    best_first = list(reference_ranks)
    merits = ([each.sign * each.means[at] for at in best_first] for each in samples)
    tau, tau_ap = agreement.rank_correlations(*merits) or (None, None)
    tested = [compare(panel, None, procedure, "error", executor) for panel in panels if len(names) > 1]
    return on_labels.replace(
        means=ReadOnlyDict({names[at]: (reference.means[at], other.means[at]) for at in best_first}),
        tau=tau,
        tau_ap=tau_ap,
        decisions=_count_decisions(names, best_first, [each.findings[0].overall for each in tested]),
        _standings=Standings(
            measure=measure.label,
            ranks={names[at]: (reference_ranks[at], other_ranks[at]) for at in best_first},
            topics=reference.size,
            procedure=procedure,
            conditions=reference.conditions,
            notes=[*panels[0].notes, *(note for each in tested for note in each.notes)],
        ),
    )


def _count_decisions(names: Sequence[str], best_first: Sequence[int], sides: Sequence[Outcomes]) -> Decisions:
    """Sorts the pairs of systems by what each side finds. Pairs come in the reference's order, so its best is first."""
    gains = {at: [side.gains_on(at) for side in sides] for at in best_first}
    both_same = neither = 0
    opposite, unconfirmed, missed = [], [], []
    for ahead, behind in combinations(best_first, 2):
        ours, theirs = (side[ahead] for side in gains[behind])
        winner, loser = (ahead, behind) if (ours or theirs) > 0 else (behind, ahead)
        pair = names[winner], names[loser]
        if not ours and not theirs:
            neither += 1
        elif ours == theirs:
            both_same += 1
        elif not theirs:
            missed.append(pair)
        elif not ours:
            unconfirmed.append(pair)
        else:
            opposite.append(pair)
    return Decisions(
        both_same=both_same,
        both_opposite=len(opposite),
        reference_only=len(missed),
        other_only=len(unconfirmed),
        neither=neither,
        opposite=tuple(opposite),
        unconfirmed=tuple(unconfirmed),
        missed=tuple(missed),
    )
