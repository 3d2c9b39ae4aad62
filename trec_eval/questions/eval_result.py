# SPDX-License-Identifier: MIT
"""The scores of one run."""

from __future__ import annotations

from collections.abc import Mapping

from .._checks import one_of
from .._records import ReadOnlyDict
from ..errors import InputError, UnknownName, quoted
from ..measures.spelling import look_up
from ..scoring import choice
from ..scoring.naming import names_for
from .eval_result_words import RunReport
from .result import ReportResult as Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from ..measures.spelling import Measure
    from ..scoring.run_scores import RunScores
    from . import argument_types as types
    from .compare.two_systems import ComparisonResult


class MeasureValues(ReadOnlyDict["Any"]):
    """{measure: value}, in which any spelling of a measure finds it."""

    measures: Sequence[Measure] = ()
    in_force: tuple[float, bool] | None = None

    def __missing__(self, spelling: str) -> Any:
        key = look_up(spelling, self.measures, self.in_force).key
        if not dict.__contains__(self, key):
            raise UnknownName(f"measure {quoted(spelling)} has no value here: it is per topic only, or per run only")
        return self[key]

    def get(self, spelling: str, default: Any = None) -> Any:
        try:
            return self[spelling]
        except UnknownName:
            return default

    def __contains__(self, spelling: Any) -> bool:
        return self.get(spelling) is not None


class EvalResult(Mapping[str, MeasureValues], Result):
    """How well did one run do? A read-only mapping from topic to {measure: value}, from `Evaluator.evaluate`.

    Any spelling of a measure finds its value. An unknown topic or measure raises an `InputError` that is also a
    `KeyError`.

    >>> from trec_eval import evaluate
    >>> result = evaluate({"q1": {"a": 1}}, {"q1": ["b", "a"]}, ["recip_rank"])
    >>> result["q1"]["MRR"]
    0.5
    """

    scored: RunScores

    def __init__(self, scored: RunScores) -> None:
        super().__init__(RunReport(run=scored))
        vars(self)["scored"] = scored

    @property
    def name(self) -> str:
        """The run's name in tables: the one given, or else its file's."""
        return self.scored.name

    @property
    def run_id(self) -> str:
        """The tag in a TREC run, and otherwise the `name`."""
        return self.scored.run_id

    @property
    def measures(self) -> tuple[str, ...]:
        """Those that can be compared, as they were spelled."""
        return tuple(measure.label for measure in choice.defaults(self.scored.measures))

    @property
    def missing_topics(self) -> tuple[str, ...]:
        """Judged, but not answered."""
        return self.scored.missing_topics

    @property
    def unjudged_topics(self) -> tuple[str, ...]:
        """Answered, but not judged."""
        return self.scored.unjudged_topics

    @property
    def input_notes(self) -> tuple[str, ...]:
        """Those of the `notes` that are about how the qrels and the run were read."""
        return tuple(self.scored.notes)

    def _lookup_table(self, pairs: Iterable[tuple[str, Any]]) -> MeasureValues:
        values = MeasureValues(pairs)
        values.measures, values.in_force = self.scored.measures, self.scored.in_force
        return values

    def __getitem__(self, topic: str) -> MeasureValues:
        row = self.scored.counted.get(str(topic))
        if row is None:
            raise UnknownName(f"topic {quoted(topic)} is not in the result")
        return self._lookup_table(zip(self.scored.keys, row))

    def __iter__(self) -> Iterator[str]:
        return iter(self.scored.counted)

    def __len__(self) -> int:
        return len(self.scored.counted)

    def per_query(self) -> dict[str, MeasureValues]:
        """{topic: {measure: value}}. For gm_map and gm_bpref, a topic holds a logarithm."""
        keys = self.scored.keys
        return {topic: self._lookup_table(zip(keys, row)) for topic, row in self.scored.counted.items()}

    def aggregate(self) -> MeasureValues:
        """{measure: value} over all topics: the mean, but the sum of counts and the geometric mean of gm_*."""
        return self._lookup_table((measure.key, value) for measure, value in self.scored.aggregate())

    def compare(
        self,
        other: EvalResult,
        measure: types.Measure | None = None,
        test: str = "paired_t",
        num_resamples: int | str = 10000,
        seed: int | None = None,
        *,
        alternative: str = "two-sided",
    ) -> ComparisonResult:
        """Does this run (a) differ from another (b)? `measure` is by default the only one, or else map.

        The other arguments are those of `Scores.compare`. Raises `InputError` if the two were scored against
        different judgments or with different options.

        >>> from trec_eval import Evaluator
        >>> evaluator = Evaluator({topic: {"a": 1} for topic in "xyz"}, "RR")
        >>> old = evaluator.evaluate({"x": ["b", "a"], "y": ["a"], "z": ["b"]})
        >>> evaluator.evaluate(dict.fromkeys("xyz", ["a"])).compare(old).mean_diff
        0.5
        """
        from ..engine.assembly import from_runs
        from ..engine.comparison import compare_alone
        from ..engine.pairing import line_up
        from ..numerics.paired import checked_test
        from .compare.two_systems import ComparisonResult

        if not isinstance(other, EvalResult):
            raise InputError(f"other must be an EvalResult, from Evaluator.evaluate; got {quoted(other)}")
        paired_test, chosen = (
            checked_test(test, num_resamples, seed, alternative),
            choice.one_among(measure, self.scored.measures),
        )
        runs = zip(names_for([self, other]), (self, other))
        panel = from_runs([(name, "", each.scored.restricted([chosen])) for name, each in runs], [chosen])
        return ComparisonResult(compare_alone(line_up(panel, chosen, "error"), paired_test, panel.notes))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that serves wherever a run or a score file does. A failed write leaves the old file whole."""
        from ..scoring.storage import save

        save(self.scored, path)

    @staticmethod
    def read(path: types.File) -> EvalResult:
        """Open what `save` wrote, in this or any earlier release. Raises `InputError` for any other file."""
        from ..scoring.storage import read

        return EvalResult(read(path))

    def to_trec(self, *, per_topic: bool = False, summary: bool = True, z_scores: types.File | None = None) -> str:
        """The lines that NIST's trec_eval prints: measure, topic or "all", and value.

        `per_topic` is its -q, and `summary=False` its -n. `z_scores` is its -Z: a file with lines of `topic measure
        mean sd`, which turns each value into (value - mean) / sd. Raises `InputError` if that lacks a line.

        >>> from trec_eval import evaluate
        >>> evaluate({"q1": {"a": 1}}, {"q1": ["b", "a"]}, "MRR").to_trec().split()
        ['recip_rank', 'all', '0.5000']
        """
        from .trec_lines import trec_lines

        run = self.scored
        if z_scores is not None:
            from ..scoring.z_scores import standardized

            run = standardized(run, z_scores)
        return trec_lines(run, per_topic=per_topic, summary=summary, are_z_scores=z_scores is not None)

    def to_numpy(self, measure: types.Measure | None = None) -> Any:
        """One measure's values, in the order of the topics. It needs NumPy."""
        from importlib import import_module

        column = self.scored.column(choice.one_among(measure, self.scored.measures))
        return import_module("numpy").array([column[topic] for topic in self], dtype=float)

    def to_dataframe(self, format: str = "wide", backend: str | None = None) -> Any:  # type: ignore[override]
        """The "wide" format has query_id and a column a measure; "tidy" has query_id, measure and value."""
        from ..render.data import data_frame

        columns = {key: list(column) for key, column in zip(self.scored.keys, zip(*self.scored.counted.values()))}
        if one_of("format", format, ("wide", "tidy")) == "wide":
            return data_frame({"query_id": list(self), **columns}, backend)
        numeric = [key for key, column in columns.items() if not isinstance(column[0], str)]
        tidy: dict[str, list[Any]] = {
            "query_id": [topic for topic in self for _ in numeric],
            "measure": numeric * len(self),
            "value": [float(value) for row in zip(*map(columns.__getitem__, numeric)) for value in row],
        }
        return data_frame(tidy, backend)
