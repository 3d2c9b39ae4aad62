# SPDX-License-Identifier: MIT
"""Judgments prepared once, for any number of runs."""

from __future__ import annotations

from .._checks import whole
from .._tasks import run_tasks
from ..errors import InputError, quoted
from ..formats.source import is_file
from ..formats.topics import read_qrels
from ..measures.scorer import Judgments, Options, Scorer
from ..measures.spelling import Measure, select
from . import choice
from .naming import named_runs, names_for, unused
from .provenance import Provenance
from .result import EvalResult
from .runs import finish, reuse, score_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from concurrent.futures import Executor
    from typing import Any

    from .all_pairs import AllPairsMatrix
    from .baseline import MultiComparisonTable
    from .gate import GateResult
    from .score_table import ScoreTable


class Evaluator:
    """Scores runs against `qrels`, and compares them.

    Qrels and runs are paths, open files, "-", nested dicts, rows or data frames. `measures` holds names
    and functions; None means "official". A judged topic that a run does not answer scores zero with a
    warning; `complete_set_average=True` does so quietly, and False leaves it out.

    >>> evaluator = Evaluator({"q1": {"a": 1, "b": 0}}, ["P@1", "map"])
    >>> evaluator.evaluate({"q1": {"a": 0.2, "b": 0.9}}).aggregate()
    {'P_1': 0.0, 'map': 0.5}
    """

    def __init__(
        self,
        qrels: Any,
        measures: Any = None,
        relevance_level: int = 1,
        complete_set_average: bool | None = None,
        judged_docs_only: bool = False,
        max_docs_per_topic: int | None = None,
        num_docs_in_coll: int = 0,
        *,
        ignore_identical_ids: bool = False,
    ) -> None:
        if complete_set_average not in (None, True, False):
            raise InputError(f"complete_set_average must be None, True or False; got {quoted(complete_set_average)}")
        options = Options(
            relevance_level=whole("relevance_level", relevance_level, 0),
            judged_docs_only=bool(judged_docs_only),
            max_docs_per_topic=None
            if max_docs_per_topic is None
            else whole("max_docs_per_topic", max_docs_per_topic, 1),
            num_docs_in_coll=whole("num_docs_in_coll", num_docs_in_coll, 0),
            ignore_identical_ids=bool(ignore_identical_ids),
            skip_missing=complete_set_average is not None and not complete_set_average,
        )
        self._measures = select("official" if measures is None else measures)
        self._complete_set_average = complete_set_average
        self._judgments = Judgments(read_qrels(qrels))
        self._provenance = Provenance(options, self._judgments.qrels)

    def _evaluate(
        self, runs: Sequence[tuple[str | None, Any]], measures: Sequence[Measure], executor: Executor | None = None
    ) -> list[EvalResult]:
        scorer = Scorer(self._judgments, measures, self._provenance.options)
        # Results need no scoring. Open files and iterators cannot travel to a worker.
        fresh = [at for at, (_, run) in enumerate(runs) if not isinstance(run, EvalResult)]
        local = [at for at in fresh if executor is not None and _is_stream(runs[at][1])]
        sent = [at for at in fresh if at not in local]
        scored = {at: score_run(scorer, runs[at]) for at in local}
        scored.update(zip(sent, run_tasks(score_run, scorer, [runs[at] for at in sent], executor, "runs")))
        return [
            finish(scored[at], name, scorer, self._provenance, self._complete_set_average)
            if at in scored
            else reuse(run, name or run.name, measures, self._provenance)
            for at, (name, run) in enumerate(runs)
        ]

    def evaluate(self, run: Any) -> EvalResult:
        return self._evaluate([(None, run)], self._measures)[0]

    def evaluate_many(self, runs: Any, *, executor: Executor | None = None) -> dict[str, EvalResult]:
        """`runs` maps names to runs; a list of paths takes its names from the files."""
        named = named_runs(runs, "runs")
        return dict(zip(named, self._evaluate(list(named.items()), self._measures, executor)))

    def _chosen(self, measures: Any) -> list[Measure]:
        return (
            choice.defaults(self._measures) if measures is None else choice.comparable(select(measures, self._measures))
        )

    def _tables(self, runs: dict[str, Any], measures: Sequence[Measure], executor: Executor | None) -> list[ScoreTable]:
        from .score_table import tables_from_results

        return tables_from_results(dict(zip(runs, self._evaluate(list(runs.items()), measures, executor))), measures)

    def score_table(self, runs: Any, measure: Any = None, *, executor: Executor | None = None) -> ScoreTable:
        """Every run's scores on one measure: by default the only one, or else map."""
        chosen = choice.only(self._chosen(measure), named=measure is not None)
        return self._tables(named_runs(runs, "runs"), [chosen], executor)[0]

    def compare_against_baseline(
        self,
        baseline: Any,
        candidates: Any,
        measures: Any = None,
        test: str = "paired_t",
        correction: str = "holm",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = None,
        *,
        family: str = "all",
        alternative: str = "two-sided",
        executor: Executor | None = None,
    ) -> MultiComparisonTable:
        """Test each candidate against the baseline on each measure.

        `family="all"` corrects over candidates x measures, and "per_measure" within each measure.
        """
        from .baseline import compare_against_baseline
        from .procedure import Procedure

        procedure = Procedure.checked(test, correction, alpha, num_resamples, seed, alternative, family)
        runs = _with_baseline(baseline, candidates)
        return compare_against_baseline(
            self._tables(runs, self._chosen(measures), executor), next(iter(runs)), procedure, executor=executor
        )

    def compare_all(
        self,
        runs: Any,
        measure: Any = None,
        test: str = "paired_t",
        correction: str = "holm",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = None,
        *,
        executor: Executor | None = None,
    ) -> AllPairsMatrix:
        """Test every pair of runs. `correction` may also be "tukey" or "randomized_tukey"."""
        from .all_pairs import check_size, compare_all
        from .procedure import Procedure

        procedure = Procedure.checked(test, correction, alpha, num_resamples, seed, all_pairs=True)
        named = named_runs(runs, "runs")
        check_size(len(named))
        return compare_all(self.score_table(named, measure, executor=executor), procedure, executor=executor)

    def gate(
        self,
        baseline: Any,
        candidate: Any,
        margin: float,
        measures: Any = None,
        test: str = "paired_t",
        correction: str = "holm",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = 0,
    ) -> GateResult:
        """Is the candidate shown to be less than `margin` below the baseline, on every measure?"""
        from .gate import gate
        from .procedure import Procedure

        procedure = Procedure.checked(test, correction, alpha, num_resamples, seed)
        runs = _with_baseline(baseline, [candidate] if _has_name(candidate) else {"candidate": candidate})
        names = list(runs)
        return gate(self._tables(runs, self._chosen(measures), None), names[0], names[1], margin, procedure)


def _is_stream(run: object) -> bool:
    return hasattr(run, "__next__") or hasattr(run, "readline") or (isinstance(run, str) and run == "-")


def _has_name(run: object) -> bool:
    return is_file(run) or (isinstance(run, EvalResult) and run.name != "run")


def _with_baseline(baseline: Any, candidates: Any) -> dict[str, Any]:
    """All runs by name, the baseline first."""
    if is_file(baseline) and isinstance(candidates, (list, tuple)) and candidates:
        return named_runs([baseline, *candidates], "candidates")
    named = named_runs(candidates, "candidates")
    name = names_for([baseline])[0] if _has_name(baseline) else "baseline"
    return {unused("baseline" if name in named else name, named): baseline, **named}


def evaluate(
    qrels: Any,
    run: Any,
    measures: Any = None,
    relevance_level: int = 1,
    complete_set_average: bool | None = None,
    judged_docs_only: bool = False,
    max_docs_per_topic: int | None = None,
    num_docs_in_coll: int = 0,
    *,
    ignore_identical_ids: bool = False,
) -> EvalResult:
    """Score one run. The arguments are those of `Evaluator`."""
    options = relevance_level, complete_set_average, judged_docs_only, max_docs_per_topic, num_docs_in_coll
    return Evaluator(qrels, measures, *options, ignore_identical_ids=ignore_identical_ids).evaluate(run)
