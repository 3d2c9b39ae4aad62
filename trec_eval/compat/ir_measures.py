# SPDX-License-Identifier: MIT
"""ir_measures' interface, without its providers. A script changes only its import:

>>> from trec_eval.compat import ir_measures
>>> from trec_eval.compat.ir_measures import AP, P
>>> ir_measures.calc_aggregate([P @ 2, AP(rel=2)], {"q": {"a": 2, "b": 1}}, {"q": {"a": 1.0, "b": 2.0}})
{P@2: 1.0, AP(rel=2): 0.5}
"""

from __future__ import annotations

import ast
import gzip
import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any, NamedTuple

from .. import Evaluator as _Evaluator, InputError, __version__ as __version__, parse_measures
from ..errors import quoted

# A measure's text, and so its identity, leaves out an option that has this value.
_DEFAULTS = {"rel": 1, "judged_only": False, "dcg": "log2", "relative": False, "normalize": True, "alpha": 0.5}
_OWN_DEFAULTS: dict[str, dict[str, Any]] = {
    "NumRet": {"rel": None},
    "RBP": {"rel": None, "p": 0.8},
    "Compat": {"p": 0.95},
    "SetF": {"beta": 1.0},
    "NRBP": {"beta": 0.5},
    "nNRBP": {"beta": 0.5},
}


class Qrel(NamedTuple):
    """A line of qrels. Diversity measures take `iteration` as the subtopic."""

    query_id: str
    doc_id: str
    relevance: int
    iteration: str = "0"


class ScoredDoc(NamedTuple):
    """A line of a run."""

    query_id: str
    doc_id: str
    score: float


class Metric(NamedTuple):
    """One measure's value on one topic."""

    query_id: str
    measure: Measure
    value: float


class CalcResults(NamedTuple):
    """The values over all topics, and those of each."""

    aggregated: Any
    per_query: list[Metric]


class Measure:
    """A measure as a value. `nDCG @ 10` gives it a cutoff, and `AP(rel=2)` an option.

    Its methods are the module's functions of the same names, for this measure alone.
    """

    def __init__(self, name: str, **params: Any) -> None:
        self.NAME, self.AT_PARAM, self.params = name, "recall" if name == "IPrec" else "cutoff", params
        defaults = {**_DEFAULTS, **_OWN_DEFAULTS.get(name, {})}
        shown = ",".join(
            f"{option}={_shown(value)}"
            for option, value in params.items()
            if option != self.AT_PARAM and value != defaults.get(option)
        )
        self._text = name + (shown and f"({shown})") + (f"@{params[self.AT_PARAM]}" if self.AT_PARAM in params else "")

    def __call__(self, **params: Any) -> Measure:
        return Measure(self.NAME, **{**self.params, **params})

    def __matmul__(self, value: float) -> Measure:
        return self(**{self.AT_PARAM: value})

    def __repr__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Measure) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def aggregator(self) -> _Aggregator:
        return _Aggregator(self)

    def evaluator(self, qrels: Any) -> Evaluator:
        return Evaluator([self], qrels)

    def iter_calc(self, qrels: Any, run: Any) -> Iterator[Metric]:
        return self.evaluator(qrels).iter_calc(run)

    def calc_aggregate(self, qrels: Any, run: Any) -> float:
        return self.evaluator(qrels).calc_aggregate(run)[self]

    def calc(self, qrels: Any, run: Any) -> CalcResults:
        aggregated, per_query = self.evaluator(qrels).calc(run)
        return CalcResults(aggregated[self], per_query)


class _Aggregator:
    """Takes a measure's values one topic at a time, and gives their mean, or the sum of a count."""

    def __init__(self, measure: Measure) -> None:
        self._measure = _single(measure)
        self._values: list[float] = []

    def add(self, value: float) -> None:
        self._values.append(value)

    def result(self) -> float:
        if not self._values:
            return 0 if self._measure.name.startswith("num_") else float("nan")
        return self._measure.aggregate(self._values)  # type: ignore[no-any-return]


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{grade}:{gain}" for grade, gain in sorted(value.items()) if grade != gain) + "}"
    return repr(value)


AP = MAP = Measure("AP")
AP_IA = MAP_IA = Measure("AP_IA")
alpha_DCG = α_DCG = Measure("alpha_DCG")
alpha_nDCG = α_nDCG = Measure("alpha_nDCG")
Bpref = BPref = Measure("Bpref")
nDCG = NDCG = Measure("nDCG")
P = Precision = Measure("P")
R = Recall = Measure("R")
Rprec = RPrec = Measure("Rprec")
RR = MRR = Measure("RR")
Compat, ERR, infAP, IPrec, Judged, RBP, Success = map(
    Measure, ["Compat", "ERR", "infAP", "IPrec", "Judged", "RBP", "Success"]
)
ERR_IA, nERR_IA, NRBP, nNRBP, P_IA, StRecall = map(Measure, ["ERR_IA", "nERR_IA", "NRBP", "nNRBP", "P_IA", "StRecall"])
NumQ, NumRel, NumRet, SetAP, SetF, SetP, SetR = map(
    Measure, ["NumQ", "NumRel", "NumRet", "SetAP", "SetF", "SetP", "SetR"]
)
NumRelRet, SetRelP = NumRet(rel=1), SetP(relative=True)
_MEASURES = {name: value for name, value in globals().items() if isinstance(value, Measure)}
measures = SimpleNamespace(registry=_MEASURES, **_MEASURES)
# The C tool's measures that the original knows, by their names there.
_BY_TREC_NAME = {
    "map": AP,
    "map_cut": AP,
    "ndcg": nDCG,
    "ndcg_cut": nDCG,
    "P": P,
    "recall": R,
    "Rprec": Rprec,
    "recip_rank": RR,
    "bpref": Bpref,
    "infAP": infAP,
    "success": Success,
    "iprec_at_recall": IPrec,
    "num_q": NumQ,
    "num_ret": NumRet,
    "num_rel": NumRel,
    "num_rel_ret": NumRelRet,
    "set_map": SetAP,
    "set_P": SetP,
    "set_recall": SetR,
    "set_relative_P": SetRelP,
    "set_F": SetF,
}


def parse_trec_measure(measure: str) -> list[Measure]:
    """Makes the objects for a C-style name, such as "ndcg_cut_10", "P.5,10" or "official".

    The members of a group that have no object here are left out. Raises `InputError` for any other such name.
    """
    found = []
    for each in parse_measures(measure):
        is_plain = each.level is None and not (each.settings or each.judged_only or each.has_own_gains)
        if each.name in _BY_TREC_NAME and is_plain:
            known = _BY_TREC_NAME[each.name]
            parameter = "beta" if known is SetF else known.AT_PARAM
            found.append(known if each.parameter in (None, ()) else known(**{parameter: each.parameter}))
        elif not each.from_group:
            raise InputError(f"{quoted(measure)} is no C-style name of a measure that ir_measures has")
    return found


def run_inputs(measures: Iterable[Measure]) -> list[str]:
    """Names the columns that a run needs, which are the same for every measure."""
    return list(ScoredDoc._fields)


def parse_measure(measure: str | Measure) -> Measure:
    """Makes the object for a text such as "nDCG@10". Raises `NameError` for an unknown name, and else `InputError`."""
    if isinstance(measure, Measure):
        return measure
    try:
        node, at, params = ast.parse(measure.strip(), mode="eval").body, None, {}
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
            at, node = ast.literal_eval(node.right), node.left
        if isinstance(node, ast.Call) and not node.args:
            params, node = {str(each.arg): ast.literal_eval(each.value) for each in node.keywords}, node.func
        if not isinstance(node, ast.Name):
            raise ValueError(measure)
    except (SyntaxError, ValueError):
        raise InputError(f"measure {quoted(measure)} is not of the form Name(option=value)@cutoff") from None
    if node.id not in _MEASURES:
        raise NameError(f"measure not found: {node.id}")
    found = _MEASURES[node.id](**params)
    return found if at is None else found @ at


class Evaluator:
    """Scores any number of runs. A judged topic that a run lacks is 0 on every measure, counts included.

    Its methods are the module's functions of the same names. Bad input raises `InputError`.
    """

    def __init__(self, measures: Iterable[Measure | str], qrels: Any) -> None:
        self.measures = list(dict.fromkeys(map(parse_measure, measures)))
        self._ours = list(map(_single, self.measures))
        scored = {each.identity: each for each in self._ours if each.name != "num_q"}
        self._columns = [list(scored).index(each.identity) if each.identity in scored else None for each in self._ours]
        qrels = list(qrels) if isinstance(qrels, Iterator) and not hasattr(qrels, "read") else qrels
        self._evaluator = (
            None if _is_empty(qrels) else _Evaluator(qrels, list(scored.values()) or "num_q", order="score")
        )

    def iter_calc(self, run: Any) -> Iterator[Metric]:
        if self._evaluator is None:
            return
        rows = self._evaluator.score_topics(run)
        for topic, row in rows.items():
            for measure, column in zip(self.measures, self._columns):
                yield Metric(topic, measure, 1.0 if column is None else float(row[column]))
        missing = [topic for topic in self._evaluator.topics if topic not in rows]
        yield from (Metric(topic, measure, 0.0) for measure in sorted(self.measures, key=str) for topic in missing)

    def calc(self, run: Any) -> CalcResults:
        metrics = list(self.iter_calc(run))
        totals = {measure: measure.aggregator() for measure in self.measures}
        for _, measure, value in metrics:
            totals[measure].add(value)
        return CalcResults({measure: total.result() for measure, total in totals.items()}, metrics)

    def calc_aggregate(self, run: Any) -> dict[Measure, float]:
        return dict(self.calc(run).aggregated)


def _is_empty(qrels: Any) -> bool:
    """Says whether these are qrels in memory without a judgment, for which the original yields nothing."""
    if isinstance(qrels, Mapping):
        return all(hasattr(each, "__len__") and not len(each) for each in qrels.values())
    return hasattr(qrels, "__len__") and not isinstance(qrels, str) and not len(qrels)


def _single(measure: Measure) -> Any:
    first, *others = parse_measures(measure)
    if others:
        raise InputError(f"measure {measure} needs a {measure.AT_PARAM}, written after @")
    return first


evaluator = Evaluator


def iter_calc(measures: Iterable[Measure | str], qrels: Any, run: Any) -> Iterator[Metric]:
    """Yields a `Metric` for each judged topic and measure."""
    return Evaluator(measures, qrels).iter_calc(run)


def calc_aggregate(measures: Iterable[Measure | str], qrels: Any, run: Any) -> dict[Measure, float]:
    """Gives {measure: its mean over the judged topics}, or the sum for a count."""
    return Evaluator(measures, qrels).calc_aggregate(run)


def calc(measures: Iterable[Measure | str], qrels: Any, run: Any) -> CalcResults:
    """Gives the results of `calc_aggregate` and `iter_calc` together."""
    return Evaluator(measures, qrels).calc(run)


def _records(file: Any, shape: str, make: Callable[..., Any]) -> Iterator[Any]:
    if isinstance(file, str) and "\n" in file:
        file = io.StringIO(file)
    path = None if hasattr(file, "read") else os.fsdecode(file)
    opener: Any = gzip.open if path and path.endswith(".gz") else open
    with nullcontext(file) if path is None else opener(path, "rt", encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    record = make(*line.split())
                except (TypeError, ValueError):
                    raise InputError(f"expected `{shape}`; found {quoted(line.strip())}", path, number) from None
                yield record


def read_trec_qrels(file: Any) -> Iterator[Qrel]:
    """Reads the judgments from a path, an open file, or the text itself."""
    return _records(
        file,
        "topic iteration document grade",
        lambda topic, iteration, document, grade: Qrel(topic, document, int(grade), iteration),
    )


def read_trec_run(file: Any) -> Iterator[ScoredDoc]:
    """Reads the scored documents from a path, an open file, or the text itself."""
    return _records(
        file,
        "topic Q0 document rank score tag",
        lambda topic, _, document, rank, score, tag: ScoredDoc(topic, document, float(score)),
    )


__all__ = ["CalcResults", "Evaluator", "Measure", "Metric", "Qrel", "ScoredDoc", "calc", "calc_aggregate", "evaluator"]
__all__ += ["iter_calc", "measures", "parse_measure", "parse_trec_measure", "read_trec_qrels", "read_trec_run"]
__all__ += ["run_inputs", *_MEASURES]
