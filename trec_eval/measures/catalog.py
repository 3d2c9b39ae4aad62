# SPDX-License-Identifier: MIT
"""The usual measures, each described once, in the order in which the C tool prints them. `extras` has the rest.

The measures that have `in_c` follow the definitions of NIST's trec_eval 10.0.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf, log

from .._lazy import Any
from .._records import Record
from . import binary, graded, incomplete, parameters


class Definition(Record):
    name: str
    about: str  # In these texts, R is the number of relevant documents of the topic.
    # A function of a `Ranking`, the parameter and the settings; or "module.function", which loads on demand.
    # If that module has a function `view`, the formula gets its result in place of the `Ranking`.
    formula: Callable[..., Any] | str | None = None
    needs: str = "qrels"  # The kind of judgment.
    source: str = "NIST trec_eval"
    aliases: str = ""
    parameter: parameters.Parameter | None = None
    defaults: tuple[Any, ...] = (None,)
    settings: str = ""  # Names in `settings.SETTINGS`, besides rel and judged_only.
    with_cutoff: str = ""  # The measure that `name@k` stands for.
    # Over topics: "mean", "sum", "geometric" (topics hold logarithms), "text" (topics only) or "run".
    summary: str = "mean"
    groups: str = "all_trec"
    in_c: bool = True
    reach: float = inf  # The deepest rank that it looks at, whatever the cutoff.
    needs_pool: bool = False  # Reads the ranks of documents of grade 0.
    uses_level: bool = True
    lower_is_better: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)  # The least and the most that a topic can score, with the usual gains.
    # Where zero would be wrong for an unanswered topic, it gets the value of an empty ranking.
    zero_if_unanswered: bool = True


FROM_ZERO, UNBOUNDED = (0.0, inf), (-inf, inf)


def entry(name: str, about: str, formula: Callable[..., Any] | str | None = None, **fields: Any) -> Definition:
    by_summary = {"sum": FROM_ZERO, "geometric": (log(0.00001), 0.0)}
    fields.setdefault("bounds", by_summary.get(fields.get("summary", ""), Definition.bounds))
    return Definition(name=name, about=about, formula=formula, **fields)


_DEPTHS = (5, 10, 15, 20, 30, 100, 200, 500, 1000)
MULTIPLES = tuple(step / 5 for step in range(1, 11))
_TENTHS = tuple(step / 10 for step in range(11))
_OFFICIAL, _SET, _EVERY_GROUP = "all_trec official", "all_trec set", "all_trec official set"
_BUCKLEY_2004 = "Buckley and Voorhees, SIGIR 2004"
_BUCKLEY_2005 = "Buckley and Voorhees, Retrieval System Evaluation, 2005"
BURGES = "Burges et al., ICML 2005"
JARVELIN = "Jarvelin and Kekalainen, TOIS 2002"
MOFFAT = "Moffat and Zobel, TOIS 2008"
AT_DEPTHS: dict[str, Any] = {"parameter": parameters.CUTOFFS, "defaults": _DEPTHS}
_WITH_GAINS: dict[str, Any] = {"parameter": parameters.GAINS, "defaults": ((),), "uses_level": False}
_OF_THE_RUN: dict[str, Any] = {
    "summary": "run",
    "groups": _EVERY_GROUP + " qrels_jg prefs all_prefs",
    "reach": 0,
    "uses_level": False,
}
_COUNT: dict[str, Any] = {"summary": "sum", "groups": _EVERY_GROUP}
NOT_IN_C: dict[str, Any] = {"groups": "", "in_c": False}
OURS: dict[str, Any] = {"parameter": parameters.CUTOFFS, **NOT_IN_C}

_DEFINITIONS = (
    entry("runid", "The tag on the run's last line.", **_OF_THE_RUN),
    entry("num_q", "The number of topics.", aliases="NumQ", **_OF_THE_RUN),
    entry(
        "num_ret",
        "Documents retrieved, summed over topics.",
        binary.retrieved,
        aliases="NumRet",
        uses_level=False,
        **_COUNT,
    ),
    entry(
        "num_rel",
        "R, summed over topics.",
        binary.relevant,
        aliases="NumRel",
        reach=0,
        zero_if_unanswered=False,
        **_COUNT,
    ),
    entry(
        "num_rel_ret",
        "Relevant documents retrieved, summed over topics.",
        binary.relevant_retrieved,
        aliases="NumRelRet",
        **_COUNT,
    ),
    entry(
        "map",
        "Average precision: the sum of the precisions at the ranks of relevant documents, over R.",
        binary.average_precision,
        source=_BUCKLEY_2005,
        aliases="AP",
        with_cutoff="map_cut",
        groups=_OFFICIAL,
    ),
    entry(
        "gm_map",
        "The geometric mean of average precision. A topic holds ln(max(AP, 0.00001)).",
        binary.log_average_precision,
        aliases="GMAP",
        summary="geometric",
        groups=_OFFICIAL,
        zero_if_unanswered=False,
    ),
    entry(
        "Rprec",
        "Precision at rank R.",
        binary.r_precision,
        source=_BUCKLEY_2005,
        aliases="r-precision R-prec",
        groups=_OFFICIAL,
    ),
    entry(
        "bpref",
        "The sum over retrieved relevant documents of 1 - min(n, R) / min(N, R), over R. Here n counts "
        "the judged non-relevant documents ranked higher, and N all of the topic's.",
        incomplete.bpref,
        source=_BUCKLEY_2004,
        groups=_OFFICIAL,
        needs_pool=True,
    ),
    entry(
        "recip_rank",
        "1 / rank of the first relevant document, or 0.",
        binary.reciprocal_rank,
        aliases="RR MRR",
        with_cutoff="recip_rank_cut",
        groups=_OFFICIAL,
    ),
    entry(
        "iprec_at_recall",
        "The best precision at any rank that has found p * R relevant documents, halves rounded up.",
        binary.interpolated_precision,
        aliases="IPrec",
        parameter=parameters.RECALL_POINTS,
        defaults=_TENTHS,
        groups=_OFFICIAL,
    ),
    entry(
        "P",
        "Relevant documents in the top k, over k.",
        binary.precision,
        aliases="precision",
        groups=_OFFICIAL,
        **AT_DEPTHS,
    ),
    entry(
        "relstring",
        "The grades of the top k as text: - is outside the pool, . is unjudged, > is above 9 and ~ a fraction.",
        incomplete.relevance_string,
        parameter=parameters.LENGTH,
        defaults=(10,),
        summary="text",
        needs_pool=True,
        uses_level=False,
        zero_if_unanswered=False,
    ),
    entry("recall", "Relevant documents in the top k, over R.", binary.recall, aliases="R", **AT_DEPTHS),
    entry(
        "infAP",
        "Average precision for a sampled pool. Above each relevant document, pooled documents count as "
        "relevant at the rate of the judged ones, and the others as non-relevant.",
        incomplete.inferred_average_precision,
        source="Yilmaz and Aslam, CIKM 2006",
        needs_pool=True,
    ),
    entry(
        "gm_bpref",
        "The geometric mean of bpref. A topic holds ln(max(bpref, 0.00001)).",
        incomplete.log_bpref,
        summary="geometric",
        needs_pool=True,
        zero_if_unanswered=False,
    ),
    entry(
        "Rprec_mult",
        "Precision at rank floor(m * R + 0.9).",
        binary.precision_at_multiple,
        parameter=parameters.MULTIPLES,
        defaults=MULTIPLES,
    ),
    entry(
        "utility",
        "A weighted sum of four counts: relevant retrieved, other retrieved, relevant missed and other "
        "not retrieved. The last needs the size of the collection (-N).",
        binary.utility,
        bounds=UNBOUNDED,
        parameter=parameters.UTILITIES,
        defaults=((1.0, -1.0, 0.0, 0.0),),
        groups=_SET,
    ),
    entry(
        "11pt_avg",
        "The mean of iprec_at_recall over the given recall levels.",
        binary.mean_interpolated_precision,
        parameter=parameters.RECALL_LIST,
        defaults=(_TENTHS,),
    ),
    entry(
        "binG",
        "The sum over retrieved relevant documents of 1 / log2(2 + others ranked higher), over R.",
        binary.binary_gain,
    ),
    entry(
        "G",
        "The sum of gain / log2(2 + ideal gain so far - gain so far), over the total ideal gain. "
        "Each rank adds at least 1 to the ideal gain so far.",
        graded.normalized_gain,
        **_WITH_GAINS,
    ),
    entry(
        "dcg",
        "The sum of gain / log2(rank + 1).",
        graded.dcg,
        bounds=FROM_ZERO,
        settings="least_grade",
        with_cutoff="dcg_cut",
        source=JARVELIN,
        groups="",
        **_WITH_GAINS,
    ),
    entry(
        "ideal_dcg",
        "The dcg of all judged documents in their best order.",
        graded.ideal_dcg,
        bounds=FROM_ZERO,
        reach=0,
        source=JARVELIN,
        groups="",
        **_WITH_GAINS,
    ),
    entry(
        "ndcg",
        "dcg / ideal_dcg. The gain is the grade, unless grade=gain pairs replace it.",
        graded.ndcg,
        source=JARVELIN,
        settings="least_grade",
        with_cutoff="ndcg_cut",
        **_WITH_GAINS,
    ),
    entry(
        "ndcg_rel",
        "The mean, over documents with a gain, of nDCG at their rank; a missed one takes the final nDCG.",
        graded.ndcg_over_relevant,
        **_WITH_GAINS,
    ),
    entry(
        "Rndcg",
        "The mean of nDCG at each rank where the ideal gain drops, and at the end of the ranking.",
        graded.ndcg_over_levels,
        **{**_WITH_GAINS, "uses_level": True},
    ),
    entry(
        "ndcg_cut",
        "nDCG with the ranking and the ideal both cut at k. The gain is the grade.",
        graded.ndcg_at,
        settings="gains least_grade",
        source=JARVELIN,
        uses_level=False,
        **AT_DEPTHS,
    ),
    entry("map_cut", "Average precision of the top k, still divided by R.", binary.average_precision, **AT_DEPTHS),
    entry(
        "relative_P",
        "Relevant documents in the top k, over min(k, R).",
        binary.relative_precision,
        aliases="R_cap",
        **AT_DEPTHS,
    ),
    entry(
        "success",
        "1 if the top k hold a relevant document, else 0.",
        binary.success,
        aliases="hit_rate HR",
        parameter=parameters.CUTOFFS,
        defaults=(1, 5, 10),
    ),
    entry("set_P", "Relevant retrieved, over retrieved.", binary.set_precision, aliases="SetP", groups=_SET),
    entry(
        "set_relative_P",
        "Relevant retrieved, over min(retrieved, R).",
        binary.set_relative_precision,
        aliases="SetRelP",
        groups=_SET,
    ),
    entry("set_recall", "Relevant retrieved, over R.", binary.set_recall, aliases="SetR", groups=_SET),
    entry("set_map", "set_P * set_recall.", binary.set_average_precision, aliases="SetAP", groups=_SET),
    entry(
        "set_F",
        "(x + 1) * set_P * set_recall / (x * set_P + set_recall), where x weighs recall.",
        binary.set_f,
        source="van Rijsbergen, Information Retrieval, 1979",
        aliases="SetF",
        parameter=parameters.RECALL_WEIGHT,
        defaults=(1.0,),
        groups=_SET,
    ),
    entry(
        "num_nonrel_judged_ret",
        "Judged non-relevant documents retrieved, summed over topics.",
        incomplete.nonrelevant_retrieved,
        summary="sum",
        needs_pool=True,
        lower_is_better=True,
    ),
    entry(
        "yaap",
        "ln((1 + S) / (1 + R - S)), where S = R * average precision.",
        binary.smoothed_average_precision,
        bounds=UNBOUNDED,
        source="Robertson, ECIR 2012",
        groups="",
        zero_if_unanswered=False,
    ),
    entry(
        "rbp",
        "(1 - p) * the sum of gain * p^(rank - 1). Gains are divided by the top gain of any grade up to the "
        "topic's highest, if above 1.",
        graded.rank_biased_precision,
        source=MOFFAT,
        parameter=parameters.PERSISTENCE_AND_GAINS,
        defaults=((0.9, ()),),
        uses_level=False,
    ),
    entry(
        "rbp_resid",
        "What rbp could still gain: (1 - p) * the sum of p^(rank - 1) over unjudged ranks, plus p^retrieved.",
        incomplete.rbp_residual,
        source=MOFFAT,
        needs_pool=True,
        lower_is_better=True,
        parameter=parameters.PERSISTENCE,
        defaults=(0.9,),
        uses_level=False,
    ),
    entry(
        "unj",
        "Unjudged documents in the top k, over k.",
        incomplete.unjudged_share,
        parameter=parameters.CUTOFFS,
        defaults=(5, 10, 20),
        needs_pool=True,
        uses_level=False,
        lower_is_better=True,
    ),
    entry(
        "recip_rank_cut",
        "recip_rank, but 0 beyond rank k. Usually written RR@k.",
        binary.reciprocal_rank,
        defaults=(),
        **OURS,
    ),
    entry(
        "ndcg_burges",
        "nDCG, at k if given, with the gain 2^grade - 1.",
        graded.exponential_ndcg,
        settings="least_grade",
        source=BURGES,
        uses_level=False,
        **OURS,
    ),
    entry(
        "ERR",
        "The expected 1 / rank at which a reader stops, in the top k if given. The chance of stopping is "
        "(2^grade - 1) / 2^max_rel, as in TREC's gdeval; a higher grade is an error.",
        graded.expected_reciprocal_rank,
        settings="max_rel",
        source="Chapelle et al., CIKM 2009",
        uses_level=False,
        **OURS,
    ),
    entry(
        "Judged",
        "Judged documents in the top k, over min(k, retrieved).",
        incomplete.judged_share,
        source="ir_measures",
        needs_pool=True,
        uses_level=False,
        **OURS,
    ),
    entry(
        "f1",
        "The harmonic mean of precision and recall, at k if given.",
        binary.f1,
        source="van Rijsbergen, Information Retrieval, 1979",
        **OURS,
    ),
)

CATALOG = {definition.name: definition for definition in _DEFINITIONS}
ORDINARY_GROUPS = ("official", "set", "all_trec")
GROUPS = (*ORDINARY_GROUPS, "qrels_jg", "prefs", "all_prefs", "ndeval")
