# SPDX-License-Identifier: MIT
"""Says how well one run did: as a mapping, as a table, and in the lines of NIST's C program."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module

from .._checks import one_of
from .._records import ReadOnlyDict
from ..errors import InputError, UnknownName, counted, listed, quoted
from ..measures.spelling import look_up
from ..render.document import Cell, Document, Table, count, score
from ..scoring import choice
from ..scoring.naming import names_for
from ..scoring.run_scores import describe
from .result import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from ..measures.spelling import Measure
    from ..render.document import Style
    from ..scoring.run_scores import RunScores
    from . import argument_types as types
    from .compare.two_systems import ComparisonResult


class MeasureValues(ReadOnlyDict["Any"]):
    """Maps each measure to its value, and finds it under any spelling."""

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
        """The measures that can be compared, as they were spelled."""
        return tuple(measure.label for measure in choice.defaults(self.scored.measures))

    @property
    def missing_topics(self) -> tuple[str, ...]:
        """The topics that are judged, but that the run does not answer."""
        return self.scored.missing_topics

    @property
    def unjudged_topics(self) -> tuple[str, ...]:
        """The topics that the run answers, but that are not judged."""
        return self.scored.unjudged_topics

    @property
    def input_notes(self) -> tuple[str, ...]:
        """The `notes` that are about how the qrels and the run were read."""
        return tuple(self.scored.notes)

    def _by_measure(self, pairs: Iterable[tuple[str, Any]]) -> MeasureValues:
        values = MeasureValues(pairs)
        values.measures, values.in_force = self.scored.measures, self.scored.in_force
        return values

    def __getitem__(self, topic: str) -> MeasureValues:
        row = self.scored.counted.get(str(topic))
        if row is None:
            raise UnknownName(f"topic {quoted(topic)} is not in the result")
        return self._by_measure(zip(self.scored.keys, row))

    def __iter__(self) -> Iterator[str]:
        return iter(self.scored.counted)

    def __len__(self) -> int:
        return len(self.scored.counted)

    def per_query(self) -> dict[str, MeasureValues]:
        """Give {topic: {measure: value}}. For gm_map and gm_bpref, a topic holds a logarithm."""
        keys = self.scored.keys
        return {topic: self._by_measure(zip(keys, row)) for topic, row in self.scored.counted.items()}

    def aggregate(self) -> MeasureValues:
        """Give {measure: value} over all topics: the mean, but the sum of counts and the geometric mean of gm_*."""
        return self._by_measure((measure.key, value) for measure, value in self.scored.aggregate())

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
        from .compare.two_systems import comparison_result

        if not isinstance(other, EvalResult):
            raise InputError(f"other must be an EvalResult, from Evaluator.evaluate; got {quoted(other)}")
        paired_test = checked_test(test, num_resamples, seed, alternative)
        chosen = choice.one_among(measure, self.scored.measures)
        runs = zip(names_for([self, other]), (self, other))
        panel = from_runs([(name, "", each.scored.restricted([chosen])) for name, each in runs], [chosen])
        return comparison_result(compare_alone(line_up(panel, chosen, "error"), paired_test, panel.notes))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that serves wherever a run or a score file does. A failed write leaves the old file whole."""
        from ..scoring.storage import save

        save(self.scored, path)

    @staticmethod
    def read(path: types.File) -> EvalResult:
        """Open what `save` wrote, in this or any earlier release. Raises `InputError` for any other file."""
        from ..scoring.storage import read

        return EvalResult(scored=read(path))

    def to_trec(self, *, per_topic: bool = False, summary: bool = True, z_scores: types.File | None = None) -> str:
        """The lines that NIST's trec_eval prints: measure, topic or "all", and value.

        `per_topic` is its -q, and `summary=False` its -n. `z_scores` is its -Z: a file with lines of `topic measure
        mean sd`, which turns each value into (value - mean) / sd. Raises `InputError` if that lacks a line.

        >>> from trec_eval import evaluate
        >>> evaluate({"q1": {"a": 1}}, {"q1": ["b", "a"]}, "MRR").to_trec().split()
        ['recip_rank', 'all', '0.5000']
        """
        run, are_z_scores = self.scored, z_scores is not None
        if are_z_scores:
            from ..scoring.z_scores import standardized

            run = standardized(run, z_scores)
        lines = _topic_lines(run, are_z_scores) if per_topic else []
        if summary:
            lines += _summary_lines(run, are_z_scores)
        return "".join(lines)

    def to_numpy(self, measure: types.Measure | None = None) -> Any:
        """One measure's values, in the order of the topics. It needs NumPy."""
        column = self.scored.column(choice.one_among(measure, self.scored.measures))
        return import_module("numpy").array([column[topic] for topic in self], dtype=float)

    def to_dataframe(self, format: str = "wide", backend: str | None = None) -> Any:  # type: ignore[override]
        """Make a data frame: "wide" has query_id and a column a measure; "tidy" has query_id, measure and value."""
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

    def _conditions(self) -> list[str]:
        """Words the options that changed these scores."""
        run = self.scored
        options = run.provenance.options.replace(skip_missing=len(run.counted) < len(run.rows))
        return choice.bearing_on(run.measures, describe(options))

    def _document(self, style: Style) -> Document:
        rows: list[list[Cell | str]] = [[measure.label, _cell(value)] for measure, value in self.scored.aggregate()]
        caption = "; ".join([counted(len(self), "topic"), *self._conditions()]) + "."
        return Document(title=self.name, tables=[Table(header=["measure", self.name], rows=rows, caption=caption)])

    def _rows(self) -> list[dict[str, Any]]:
        keys = self.scored.keys
        return [{"query_id": topic, **dict(zip(keys, row))} for topic, row in self.scored.counted.items()]

    def _method(self) -> str:
        return "; ".join([f"Effectiveness was measured on {counted(len(self), 'topic')}", *self._conditions()])

    def _notes(self) -> Sequence[str]:
        run, missing = self.scored, self.missing_topics
        if not missing:
            return self.input_notes
        fate = "are left out" if run.provenance.options.skip_missing else "score as empty rankings"
        unanswered = f"{len(missing):,} of {len(run.rows):,} topics are unanswered"
        return [*self.input_notes, f"{unanswered}, and {fate}: {listed(missing, 3, str)}."]


def _cell(value: str | float) -> Cell | str:
    if isinstance(value, str):
        return value
    return count(value) if isinstance(value, int) else score(value)


def _in_c_order(run: RunScores) -> list[Measure]:
    return sorted(run.measures, key=lambda measure: measure.order)


def _topic_lines(run: RunScores, are_z_scores: bool) -> list[str]:
    """Makes the C program's lines for each topic. One template serves all topics, since there may be millions."""
    first_row = next(iter(run.counted.values()))
    template = ""
    for measure in _in_c_order(run):
        if measure.definition.summary not in ("run", "geometric"):
            at = run.keys.index(measure.key)
            template += _line_template(measure, first_row[at], at + 1, are_z_scores)
    return [template.format(topic, *row) for topic, row in run.counted.items()]


def _summary_lines(run: RunScores, are_z_scores: bool) -> list[str]:
    """Makes the C program's lines for the topic "all"."""
    values = {"runid": run.run_id, **{measure.key: value for measure, value in run.aggregate()}}
    shown = [(measure, values[measure.key]) for measure in _in_c_order(run) if measure.key in values]
    return [_line_template(measure, value, 1, are_z_scores).format("all", value) for measure, value in shown]


def _line_template(measure: Measure, example: object, field: int, are_z_scores: bool) -> str:
    """Makes a line for `str.format`, which takes the topic as field 0 and a value like `example` as `field`."""
    name = f"{measure.key:<22}".replace("{", "{{").replace("}", "}}")
    kind = measure.definition.summary
    is_count = isinstance(example, int) and kind in ("sum", "run")
    if isinstance(example, str):
        value = f"'{{{field}}}'" if kind == "text" else f"{{{field}}}"
    elif is_count and not are_z_scores:
        value = f"{{{field}}}"
    else:
        value = f"{{{field}:6.4f}}"
        if are_z_scores:
            name = "Z" + name
    return f"{name}\t{{0}}\t{value}\n"
