# SPDX-License-Identifier: MIT
"""pytrec_eval's interface, with the numbers of trec_eval 10.0. A script changes only its import:

>>> from trec_eval.compat import pytrec_eval
>>> pytrec_eval.RelevanceEvaluator({"q": {"a": 1}}, {"map"}).evaluate({"q": {"a": 1.0, "b": 2.0}})
{'q': {'map': 0.5}}
"""

from __future__ import annotations

import io
import os
from collections import defaultdict

from .. import Evaluator, InputError, Measure, __version__ as __version__, parse_measures, read_qrels, read_run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

__all__ = [
    "RelevanceEvaluator",
    "compute_aggregated_measure",
    "parse_qrel",
    "parse_run",
    "supported_measures",
    "supported_nicknames",
]

supported_nicknames: dict[str, set[str]]
supported_measures: set[str]
# The original has a number under every key, even where the measure is not one.
_PLACEHOLDERS = {"runid": 0.0, "num_q": 1.0, "relstring": 0.0}


def __getattr__(name: str) -> Any:
    """Makes `supported_measures` and `supported_nicknames` on demand, since few scripts use them."""
    if name not in ("supported_measures", "supported_nicknames"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    groups = {group: {each.name for each in parse_measures(group)} for group in ("all_trec", "official", "set")}
    globals().update(supported_nicknames=groups, supported_measures=set(groups["all_trec"]))
    return globals()[name]


class RelevanceEvaluator:
    """Scores runs against `query_relevance`, {topic: {document: grade}}. Bad input raises `InputError`."""

    def __init__(
        self,
        query_relevance: Any,
        measures: Iterable[str],
        relevance_level: int = 1,
        judged_docs_only_flag: bool = False,
    ) -> None:
        chosen = _chosen([measures] if isinstance(measures, str) else measures)
        # The original leaves a parameter out of the key, unless it is a cutoff.
        bare = [each.name if _has_unnamed_parameter(each) else each.key for each in chosen]
        keys = {key if bare.count(key) == 1 else each.key: each for key, each in zip(bare, chosen)}
        self._blank = {key: _PLACEHOLDERS.get(each.name, 0.0) for key, each in keys.items()}
        self._keys = [key for key, each in keys.items() if each.name not in _PLACEHOLDERS]
        scored = [keys[key] for key in self._keys]
        self._evaluator = None
        if not isinstance(query_relevance, dict) or any(query_relevance.values()):
            self._evaluator = Evaluator(
                query_relevance, scored or "num_q", relevance_level, None, judged_docs_only_flag, order="score"
            )

    def evaluate(self, scores: Any) -> dict[str, dict[str, float]]:
        """Gives {topic: {measure: value}} for the judged topics that the run has. Others are skipped."""
        rows = self._evaluator.score_topics(scores) if self._evaluator else {}
        # Topics often share a row, and copying a dict is quicker than building one.
        values = {row: self._blank.copy() for row in set(rows.values())}
        for row, named in values.items():
            named.update(zip(self._keys, map(float, row)))
        return {topic: values[row].copy() for topic, row in rows.items()}


def _chosen(spellings: Iterable[str]) -> list[Measure]:
    """Lists the measures in the original's order. As there, `P.7` replaces the default cutoffs of `P`."""
    parsed = [(str(spelling), each) for spelling in spellings for each in parse_measures(spelling)]
    replaced = {each.name for spelling, each in parsed if spelling.startswith((each.name + ".", each.name + "_"))}
    kept = [
        each for spelling, each in parsed if each.name not in replaced or not (each.from_group or spelling == each.name)
    ]
    return sorted(parse_measures(kept), key=lambda each: (each.order, each.key)) if kept else []


def _has_unnamed_parameter(measure: Measure) -> bool:
    parameter = measure.definition.parameter
    return parameter is not None and not parameter.each and measure.key.startswith(measure.name + "_")


def _parse(lines: Iterable[str], read: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    if isinstance(lines, (str, bytes, os.PathLike)):
        raise InputError("expected an open file or a list of lines, as in parse_qrel(open(path)); got text or a path")
    file = lines if hasattr(lines, "readline") else io.StringIO("".join(line.rstrip("\r\n") + "\n" for line in lines))
    try:
        return defaultdict(dict, read(file))
    except InputError as error:
        if error.message != "the file is empty":
            raise
        return defaultdict(dict)


def parse_run(f_run: Iterable[str]) -> dict[str, dict[str, float]]:
    """Reads {topic: {document: score}} from an open file or a list of lines."""
    return _parse(f_run, lambda file: read_run(file, order="score"))


def parse_qrel(f_qrel: Iterable[str]) -> dict[str, dict[str, int]]:
    """Reads {topic: {document: grade}} from an open file or a list of lines."""
    return _parse(f_qrel, read_qrels)


def compute_aggregated_measure(measure: str, values: Iterable[float]) -> float:
    """Aggregates a measure over topics: the sum of counts, the geometric mean of gm_*, and otherwise the mean."""
    try:
        known = parse_measures(measure)[0]
    except InputError:
        [known] = parse_measures("map")  # Any other name is averaged too.
    return known.aggregate(list(values))
