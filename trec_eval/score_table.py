# SPDX-License-Identifier: MIT
"""Per-topic scores of several systems on one measure."""

from __future__ import annotations

from collections.abc import Mapping

from ._records import ReadOnlyDict
from .engine.assembly import assemble, directed, entry_from_memory, measure_named, systems_in
from .engine.panel import UNNAMED, Panel
from .engine.procedure import checked_procedure
from .errors import InputError, quoted
from .numerics.differences import mean
from .questions.result import ReportResult as Result
from .questions.scores_words import ScoreTableReport
from .scoring import choice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from concurrent.futures import Executor
    from typing import Any

    from .engine.sample import Sample
    from .questions.argument_types import Better, Frame, Margin, Source, Worst
    from .questions.audit import Audit
    from .questions.compare.results_table import AllPairsMatrix, MultiComparisonTable
    from .questions.gate.result import GateResult
    from .questions.power import PowerPlan
    from .questions.subject import Subject


class ScoreTable(Mapping[str, Mapping[str, float]], Result):
    """Scores on one measure: a read-only mapping from system to {topic: score}.

    Make it from such a mapping, in which None is an empty cell, or from a frame with a column for each system.
    `measure` names what it holds, and `better` is "higher" or "lower" for a measure outside the catalog. A table from
    `Scores.table` keeps its design. Raises `InputError` if a score is not a finite number.

    >>> table = ScoreTable({"old": {"q1": 0.2, "q2": 0.5}, "new": {"q1": 0.4, "q2": 0.6}})
    >>> table.compare_all()["new", "old"].wins
    2
    """

    panel: Panel

    def __init__(
        self, mapping: Mapping[Any, Any] | Frame | Panel, measure: str | None = None, *, better: Better = None
    ) -> None:
        if measure is not None and not isinstance(measure, str):
            raise InputError(f"measure must be a name; got {quoted(measure)}")
        held = mapping.panel if isinstance(mapping, ScoreTable) else mapping
        if isinstance(held, Panel):
            panel = held.renamed(measure_named(measure)) if measure else held
        else:
            from .formats.columns import find

            if find(getattr(held, "columns", ()), "topic") is not None:
                raise InputError("each column of a frame is a system, so make the topic column its index (set_index)")
            named, columns = measure_named(measure or UNNAMED), systems_in(held, "{system: {topic: score}}")
            panel = assemble(entry_from_memory(system, seed, named, column) for system, seed, column in columns)
        panel = directed(panel, better)
        super().__init__(ScoreTableReport(panel=panel))
        vars(self)["panel"] = panel

    @staticmethod
    def read(path: Source, measure: str | None = None, *, better: Better = None, **options: Any) -> ScoreTable:
        """As `Scores.read`, for one `measure`: by default the only one, or else map."""
        from .engine.score_files import read_panel
        from .formats.options import reading_options

        panel = read_panel(path, measure and [measure], reading_options(**options))
        return ScoreTable(on_one_measure(panel, measure), better=better)

    @property
    def measure(self) -> str:
        """As it was spelled; "score" if it has no name."""
        return self.panel.measures[0].label

    @property
    def topics(self) -> tuple[str, ...]:
        """Of several collections, they are written collection/topic."""
        return self.panel.topics

    def __getitem__(self, system: str) -> Mapping[str, float]:
        """Repeats are averaged."""
        panel, found = self.panel, {}
        for part in panel.parts:
            columns = list(part.scores.get(panel.measures[0].identity, {}).get(panel.system(system), {}).values())
            if len(columns) == len(panel.parts) == 1:
                return ReadOnlyDict(columns[0].items())
            for topic in dict.fromkeys(topic for column in columns for topic in column):
                found[panel.topic_label(part, topic)] = mean([column[topic] for column in columns if topic in column])
        return ReadOnlyDict(found)

    def __iter__(self) -> Iterator[str]:
        return iter(self.panel.systems)

    def __len__(self) -> int:
        return len(self.panel.systems)

    def compare_against_baseline(
        self,
        name: str,
        test: str = "paired_t",
        correction: str = "holm",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = None,
        *,
        family: str = "all",
        alternative: str = "two-sided",
        missing: str = "error",
        executor: Executor | None = None,
    ) -> MultiComparisonTable:
        """Test every other system against the one named. The arguments are those of `Scores.compare`."""
        from .questions.compare.results_table import MultiComparisonTable
        from .questions.compare.rule import compare

        procedure = checked_procedure(test, correction, alpha, num_resamples, seed, alternative, family)
        return MultiComparisonTable(compare(self.panel, [name], procedure, missing, executor))

    def compare_all(
        self,
        test: str = "paired_t",
        correction: str = "holm",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = None,
        *,
        missing: str = "error",
        executor: Executor | None = None,
    ) -> AllPairsMatrix:
        """Test every pair of systems. The arguments are those of `Scores.compare`."""
        from .questions.compare.results_table import AllPairsMatrix
        from .questions.compare.rule import compare

        procedure = checked_procedure(test, correction, alpha, num_resamples, seed, all_pairs=True)
        return AllPairsMatrix(compare(self.panel, None, procedure, missing, executor))

    def gate(
        self,
        baseline: str,
        candidate: str,
        margin: Margin,
        test: str = "paired_t",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = 0,
        *,
        missing: str = "error",
        pass_unchanged: bool = False,
        worst: Worst = None,
    ) -> GateResult:
        """Is the candidate shown to lose less than `margin`? The arguments are those of `Scores.gate`."""
        from .questions.gate.result import GateResult
        from .questions.gate.rule import gate

        procedure = checked_procedure(test, "holm", alpha, num_resamples, seed)
        return GateResult(gate(self.panel, baseline, candidate, margin, procedure, missing, pass_unchanged, worst))

    def _plain_sample(self, analysis: str, missing: str) -> tuple[Subject, Sample]:
        from .engine.family import check_size
        from .engine.pairing import line_up
        from .questions.subject import Subject

        self.panel.refuse_design(analysis, advice="it assumes one run a system on independent, equal topics")
        check_size(len(self))
        sample = line_up(self.panel, self.panel.measures[0], missing)
        notes = (*self.panel.data_notes, *sample.notes)
        return Subject(measure=self.measure, conditions=tuple(sample.conditions), notes=notes), sample

    def audit(
        self,
        alpha: float = 0.05,
        trials: int | None = None,
        seed: int | None = None,
        *,
        missing: str = "error",
        executor: Executor | None = None,
    ) -> Audit:
        """How often would each test find a difference that is not there, on data shaped like these?

        `trials` are simulated at each topic count; by default, fewer as topics grow. The other arguments are those
        of `Scores.compare`. Raises `InputError` for scores with a design, or if no pair has both wins and losses.

        >>> from trec_eval import demo_scores
        >>> demo_scores().table("map").audit(trials=2, seed=0).total_pairs
        6
        """
        from .questions.audit import Audit
        from .questions.audit_rule import audit

        return Audit(audit(*self._plain_sample("audit", missing), alpha, trials, seed, executor))

    def power(
        self,
        deltas: Iterable[float] | None = None,
        *,
        topics: int | None = None,
        power: float = 0.8,
        alpha: float = 0.05,
        alternative: str = "two-sided",
        missing: str = "error",
    ) -> PowerPlan:
        """Taking these scores as a pilot, how many topics would find true differences of `deltas`?

        As `stats.power_plan`, with the root mean square over all pairs as the standard deviation, and by default
        these `topics`. Raises `InputError` for scores with a design.

        >>> from trec_eval import demo_scores
        >>> demo_scores().table("map").power([0.05]).to_dict()[0]["topics_needed"]
        43
        """
        from .questions.power import plan_from_pilot

        subject, sample = self._plain_sample("power", missing)
        return plan_from_pilot(subject, sample, deltas, topics, power=power, alpha=alpha, alternative=alternative)


def on_one_measure(panel: Panel, measure: object) -> Panel:
    """If nobody named the measure, a note says which others were left out."""
    chosen = [choice.one_among(measure, panel.measures)]
    return panel.keeping(chosen) if measure is None else panel.narrowed(measures=chosen)
