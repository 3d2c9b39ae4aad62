# SPDX-License-Identifier: MIT
"""pytrec_eval's interface, with the numbers of trec_eval 10.0. A script changes only its import:

>>> from trec_eval.compat import pytrec_eval
>>> pytrec_eval.RelevanceEvaluator({"q": {"a": 1}}, {"map"}).evaluate({"q": {"a": 1.0, "b": 2.0}})
{'q': {'map': 0.5}}
"""

from __future__ import annotations

import io

from .._checks import whole
from ..formats.topics import TopicReader
from ..measures.catalog import GROUPS
from ..measures.scorer import Judgments, Options, Scorer
from ..measures.spelling import recognised, select
from ..measures.summary import summarize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

__all__ = [
    "RelevanceEvaluator",
    "compute_aggregated_measure",
    "parse_qrel",
    "parse_run",
    "supported_measures",
    "supported_nicknames",
]

supported_measures = {definition.name for definition in GROUPS["all_trec"]}
supported_nicknames = {group: {definition.name for definition in members} for group, members in GROUPS.items()}
# The original has a number under every key, even where the measure is not one.
_PLACEHOLDERS = {"runid": 0.0, "num_q": 1.0, "relstring": 0.0}


class RelevanceEvaluator:
    def __init__(
        self,
        query_relevance: Any,
        measures: Iterable[str],
        relevance_level: int = 1,
        judged_docs_only_flag: bool = False,
    ) -> None:
        chosen = select(measures)
        self._placeholders = {each.key: _PLACEHOLDERS[each.name] for each in chosen if each.name in _PLACEHOLDERS}
        scored = [measure for measure in chosen if measure.key not in self._placeholders]
        # The original leaves a parameter out of the key, unless it is a cutoff.
        bare = [each.name if (kind := each.definition.parameter) and not kind.each else each.key for each in scored]
        self._keys = [key if bare.count(key) == 1 else each.key for key, each in zip(bare, scored)]
        options = Options(
            relevance_level=whole("relevance_level", relevance_level, 0), judged_docs_only=bool(judged_docs_only_flag)
        )
        qrels = {topic: grades for topic, grades in TopicReader(query_relevance, "qrels") if grades}
        self._scorer = Scorer(Judgments(qrels), scored, options)

    def evaluate(self, scores: Any) -> dict[str, dict[str, float]]:
        """{topic: {measure: value}} for the judged topics that the run has. Others are skipped."""
        rows = self._scorer.score(TopicReader(scores, "run"), keep_empty=True).rows
        # Topics often share a row, and copying a dict is quicker than building one.
        values = {row: dict(zip(self._keys, map(float, row)), **self._placeholders) for row in set(rows.values())}
        return {topic: values[row].copy() for topic, row in rows.items()}


def _parse(lines: Iterable[str], kind: str) -> dict[str, dict[str, Any]]:
    file = lines if hasattr(lines, "readline") else io.StringIO("".join(line.rstrip("\r\n") + "\n" for line in lines))
    return dict(iter(TopicReader(file, kind)))


def parse_run(f_run: Iterable[str]) -> dict[str, dict[str, float]]:
    """{topic: {document: score}} from an open file or a list of lines."""
    return _parse(f_run, "run")


def parse_qrel(f_qrel: Iterable[str]) -> dict[str, dict[str, int]]:
    """{topic: {document: grade}} from an open file or a list of lines."""
    return _parse(f_qrel, "qrels")


def compute_aggregated_measure(measure: str, values: Iterable[float]) -> float:
    """One measure over topics: the sum of counts, the geometric mean of gm_*, and otherwise the mean."""
    return summarize("sum" if measure == "num_q" else recognised(measure).definition.summary, list(values))
