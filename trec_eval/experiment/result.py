# SPDX-License-Identifier: MIT
"""The scores of one run."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from .._checks import one_of
from .._records import Frozen, ReadOnlyDict
from ..errors import InputError, UnknownName, quoted
from ..measures.spelling import Measure, look_up
from ..measures.summary import summarize
from ..render.document import Cell, Document, Table, count, number
from ..render.presentable import Presentable, data_frame
from . import choice
from .provenance import Provenance, describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from .comparison import ComparisonResult


class MeasureValues(ReadOnlyDict["Any"]):
    """{measure: value}, in which any spelling of a measure finds it."""

    measures: Sequence[Measure] = ()

    def __missing__(self, spelling: str) -> Any:
        key = look_up(spelling, self.measures).key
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


class EvalResult(Presentable, Frozen, Mapping[str, MeasureValues]):
    """A read-only mapping from topic to {measure: value}.

    `missing_topics` are judged but not answered, and `unjudged_topics` answered but not judged.
    `run_id` is the tag in a TREC run, and otherwise the `name`.
    """

    name: str
    run_id: str
    missing_topics: tuple[str, ...]
    unjudged_topics: tuple[str, ...]
    _measures: Sequence[Measure]
    _values: dict[str, tuple[Any, ...]]  # For every judged topic, even where missing ones are skipped.
    _provenance: Provenance

    def __init__(
        self,
        measures: Sequence[Measure],
        values: dict[str, tuple[Any, ...]],
        provenance: Provenance,
        *,
        name: str,
        run_id: str,
        missing_topics: Iterable[str],
        unjudged_topics: Iterable[str],
    ) -> None:
        vars(self).update(
            # Without users' functions, which may not pickle.
            _measures=[measure.replace(function=None) if measure.function else measure for measure in measures],
            _values=values,
            _provenance=provenance,
            name=name,
            run_id=run_id,
            missing_topics=tuple(sorted(missing_topics)),
            unjudged_topics=tuple(sorted(unjudged_topics)),
        )

    @cached_property
    def _keys(self) -> list[str]:
        """Of the values in a topic's row."""
        return [measure.key for measure in self._measures if measure.definition.summary != "run"]

    @cached_property
    def _counted(self) -> dict[str, tuple[Any, ...]]:
        """The rows that count towards the mean, in the C tool's order."""
        topics = self._values.keys() - self.missing_topics if self._provenance.options.skip_missing else self._values
        ordered = sorted(topics)
        return dict(zip(ordered, map(self._values.__getitem__, ordered)))

    def _lookup_table(self, pairs: Iterable[tuple[str, Any]]) -> MeasureValues:
        values = MeasureValues(pairs)
        values.measures = self._measures
        return values

    def __getitem__(self, topic: str) -> MeasureValues:
        row = self._counted.get(str(topic))
        if row is None:
            raise UnknownName(f"topic {quoted(topic)} is not in the result")
        return self._lookup_table(zip(self._keys, row))

    def __iter__(self) -> Iterator[str]:
        return iter(self._counted)

    def __len__(self) -> int:
        return len(self._counted)

    def per_query(self) -> dict[str, MeasureValues]:
        """{topic: {measure: value}}. For gm_map and gm_bpref, a topic holds a logarithm."""
        return {topic: self._lookup_table(zip(self._keys, row)) for topic, row in self._counted.items()}

    def aggregate(self) -> MeasureValues:
        """{measure: value} over all topics: the mean, but the sum of counts and the geometric mean of gm_*."""
        columns = dict(zip(self._keys, zip(*self._counted.values())))
        pairs: list[tuple[str, Any]] = []
        for measure in self._measures:
            summary = measure.definition.summary
            if measure.name == "num_q":
                pairs.append((measure.key, len(self)))
            elif measure.name == "runid" and not measure.from_group:
                pairs.append((measure.key, self.run_id))
            elif summary not in ("run", "text"):
                pairs.append((measure.key, summarize(summary, columns[measure.key])))
        return self._lookup_table(pairs)

    def _column(self, measure: Measure) -> dict[str, Any]:
        position = self._keys.index(look_up(measure.key, self._measures).key)
        return {topic: row[position] for topic, row in self._values.items()}

    def _restricted(self, measures: Sequence[Measure]) -> EvalResult:
        columns = [self._column(measure).values() for measure in measures if measure.definition.summary != "run"]
        return EvalResult(
            measures,
            dict(zip(self._values, zip(*columns))) or dict.fromkeys(self._values, ()),
            self._provenance,
            name=self.name,
            run_id=self.run_id,
            missing_topics=self.missing_topics,
            unjudged_topics=self.unjudged_topics,
        )

    def compare(
        self,
        other: EvalResult,
        measure: str | None = None,
        test: str = "paired_t",
        num_resamples: int | str = 10000,
        seed: int | None = None,
        *,
        alternative: str = "two-sided",
    ) -> ComparisonResult:
        """Test this run (a) against another (b), topic by topic."""
        from ..numerics.paired import PairedTest
        from .comparison import compare_systems
        from .naming import names_for
        from .score_table import tables_from_results

        if not isinstance(other, EvalResult):
            raise InputError(f"other must be an EvalResult, from Evaluator.evaluate; got {quoted(other)}")
        paired_test = PairedTest.checked(test, num_resamples, seed, alternative)
        a, b = names_for([self, other])
        [table] = tables_from_results({a: self, b: other}, [choice.one_among(measure, self._measures)])
        return compare_systems(table, a, b, paired_test)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that `read` and `--scores` take. A failed write leaves the old file whole."""
        from .storage import save

        save(self, path)

    @staticmethod
    def read(path: Any) -> EvalResult:
        from .storage import read

        return read(path)

    def to_numpy(self, measure: str | None = None) -> Any:
        """One measure's values, in the order of the topics."""
        from importlib import import_module

        column = self._column(choice.one_among(measure, self._measures))
        return import_module("numpy").array([column[topic] for topic in self], dtype=float)

    def to_dataframe(self, format: str = "wide", backend: str | None = None) -> Any:  # type: ignore[override]
        """The "wide" format has query_id and a column a measure; "tidy" has query_id, measure and value."""
        columns = {key: list(column) for key, column in zip(self._keys, zip(*self._counted.values()))}
        if one_of("format", format, ("wide", "tidy")) == "wide":
            return data_frame({"query_id": list(self), **columns}, backend)
        numeric = [key for key, column in columns.items() if not isinstance(column[0], str)]
        tidy: dict[str, list[Any]] = {
            "query_id": [topic for topic in self for _ in numeric],
            "measure": numeric * len(self),
            "value": [float(value) for row in zip(*map(columns.__getitem__, numeric)) for value in row],
        }
        return data_frame(tidy, backend)

    def _rows(self) -> list[dict[str, Any]]:
        return [{"query_id": topic, **values} for topic, values in self.per_query().items()]

    def _method(self) -> str:
        return "; ".join([f"Effectiveness was measured on {len(self):,} topics", *describe(self._provenance.options)])

    def _document(self) -> Document:
        rows: list[list[Cell | str]] = [
            [
                look_up(key, self._measures).label,
                value if isinstance(value, str) else count(value) if isinstance(value, int) else number(value),
            ]
            for key, value in self.aggregate().items()
        ]
        missing = [f"{len(self.missing_topics):,} unanswered"] if self.missing_topics else []
        caption = "; ".join([f"{len(self):,} topics", *missing, *describe(self._provenance.options)]) + "."
        return Document(title=self.name, tables=[Table(header=["measure", self.name], rows=rows, caption=caption)])
