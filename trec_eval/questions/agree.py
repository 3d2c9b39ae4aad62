# SPDX-License-Identifier: MIT
"""How far two sets of judgments agree."""

from __future__ import annotations

from collections import Counter

from .._checks import positive, probability
from ..engine.procedure import checked_procedure
from ..errors import InputError, counted, listed
from ..evaluator import Evaluator
from ..formats.rankings.runs_and_qrels import ranking_options, read_qrels, require_used
from ..formats.tables.source import is_file
from ..measures.spelling import select
from ..scoring import choice
from ..scoring.naming import named_runs, names_for
from .agree_rule import compare_labels, compare_systems
from .agree_words import AgreementReport
from .result import ReportResult as Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from concurrent.futures import Executor
    from typing import Any

    from .agree_rule import Decisions
    from .argument_types import Measure, Qrels, Runs

_ROLES = ("reference", "other")
_OF_THE_TEST = ("test", "correction", "alpha", "num_resamples", "seed", "family")


class Agreement(Result):
    """What `agreement` found. A statistic that is undefined, or needs runs that were not given, is None."""

    _report: AgreementReport

    @property
    def confusion(self) -> Mapping[tuple[float, float], int]:
        """`confusion[a, b]` counts the pairs that have the grade a in the reference and b in the other."""
        return Counter(self._report.labels.confusion)

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa on the grades: 1 is full agreement, and 0 is that of chance."""
        return self._report.labels.kappa

    def kappa_interval(self, level: float = 0.95) -> tuple[float, float] | None:
        """A t interval from the jackknife over topics. None below 25 topics, or if kappa hangs on one topic."""
        level, estimate = probability("level", level), self._report.labels.estimate
        return None if estimate is None else estimate.interval(level)

    @property
    def binary_kappa(self) -> float | None:
        """Kappa on whether a grade reaches the relevance level."""
        return self._report.labels.binary_kappa

    @property
    def alpha(self) -> float | None:
        """Krippendorff's ordinal alpha, in which near grades disagree less than far ones."""
        return self._report.labels.alpha

    @property
    def means(self) -> Mapping[str, tuple[float, float]] | None:
        """Each system's mean under the reference and under the other, with the reference's best first."""
        return dict(self._report.systems.means) if self._report.systems else None

    @property
    def tau(self) -> float | None:
        """Kendall's tau-b between the two orders of the systems."""
        return self._report.systems.tau if self._report.systems else None

    @property
    def tau_ap(self) -> float | None:
        """The symmetric tau_AP, in which a swap near the top counts more."""
        return self._report.systems.tau_ap if self._report.systems else None

    @property
    def decisions(self) -> Decisions | None:
        """How the two sides' significant differences agree, over all pairs of systems."""
        return self._report.systems.decisions if self._report.systems else None


def agreement(
    reference_qrels: Qrels,
    other_qrels: Qrels,
    runs: Runs | None = None,
    measure: Measure | None = None,
    *,
    relevance_level: float | None = None,
    columns: Mapping[str, str] | None = None,
    fractional_grades: bool = False,
    encoding: str = "utf-8",
    executor: Executor | None = None,
    **options: Any,
) -> Agreement:
    """Can the other judgments, such as a model's, stand in for the reference?

    Labels are compared on the documents that both judge, and runs on the topics that both have.

    Args:
        runs: {name: run}, or a list of paths.
        measure: That of the runs; ndcg@10 by default.
        relevance_level: The lowest relevant grade, for binary kappa and for the measure; 1 by default.
        columns: As for `Evaluator`, and so are `fractional_grades` and `encoding`.
        executor: Scores and tests the runs in parallel.
        options: For the runs: `test`, `correction`, `alpha`, `num_resamples` and `seed`, as for
            `Evaluator.compare_all`, and the other options of `Evaluator`.

    Raises:
        InputError: The qrels judge nothing in common, or a run is a result without rankings.

    >>> people = {"q1": {"a": 1, "b": 0}, "q2": {"c": 1, "d": 0}}
    >>> model = {"q1": {"a": 1, "b": 0}, "q2": {"c": 1, "d": 1}}
    >>> result = agreement(people, model)
    >>> result.kappa, result.confusion[0, 1]
    (0.5, 1)
    """
    if runs is None and (idle := [*["measure"] * (measure is not None), *options]):
        raise InputError(f"without runs, there is no use for {listed(idle, 8, str)}")
    if fractional_grades and relevance_level is None:
        raise InputError("with fractional grades, binary kappa needs a relevance_level (-l)")
    level = positive("relevance_level", 1 if relevance_level is None else relevance_level, or_zero=True)
    procedure = checked_procedure(
        **{name: options.pop(name) for name in _OF_THE_TEST if name in options}, all_pairs=True
    )
    reading = ranking_options(columns=columns, fractional_grades=fractional_grades, encoding=encoding)
    sources = [reference_qrels, other_qrels]
    # A file called qrels says less than its role does.
    stems = [name.removesuffix(".qrels") for name in names_for(sources)]
    names = [stem if is_file(each) and stem != "qrels" else role for stem, each, role in zip(stems, sources, _ROLES)]
    read = [read_qrels(each, reading) for each in sources]
    reference, other = sides = [each.topics for each in read]
    notes = [note for each in read for note in each.findings.notes]
    used = {role for each in read for role in each.findings.used_roles}
    labels = compare_labels(names, reference, other, level)
    if runs is None:
        require_used(reading, used)
        return Agreement(AgreementReport(labels=labels, systems=None, remarks=notes))

    named = named_runs(runs, "runs")
    chosen = choice.only(choice.comparable(select("ndcg@10" if measure is None else measure)), named=True)
    shared = [topic for topic in reference if topic in other]
    notes += [
        f"Of the {counted(len(side), 'topic')} in {name}, the runs' scores leave out {len(side) - len(shared):,} that "
        "the other side lacks."
        for name, side in zip(names, sides)
        if len(side) > len(shared)
    ]
    options |= {"columns": columns, "fractional_grades": fractional_grades, "encoding": encoding}
    ours = Evaluator({topic: reference[topic] for topic in shared}, chosen, relevance_level, **options).scorer
    theirs = {topic: other[topic] for topic in shared}
    systems = compare_systems(ours.replace(used_roles=used), theirs, named, chosen, procedure, executor)
    return Agreement(AgreementReport(labels=labels, systems=systems, remarks=notes))
