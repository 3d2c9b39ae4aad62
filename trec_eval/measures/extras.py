# SPDX-License-Identifier: MIT
"""The rest of the catalog, which loads on demand: other tools' measures, and those on other kinds of judgment."""

from __future__ import annotations

from .._lazy import Any
from . import binary, graded, parameters
from .catalog import (
    AT_DEPTHS,
    BURGES,
    CATALOG,
    FROM_ZERO,
    JARVELIN,
    MOFFAT,
    MULTIPLES,
    NOT_IN_C,
    OURS,
    Definition,
    entry,
)

SAMPLE_DEPTH = 1000
_OF_GROUPS: dict[str, Any] = {"needs": "groups", "groups": "qrels_jg"}
_DIVERSITY: dict[str, Any] = {"needs": "subtopics", "source": "NIST ndeval", "groups": "ndeval", "in_c": False}
_DIVERSITY_AT: dict[str, Any] = {"parameter": parameters.SHORT_CUTOFFS, "defaults": (5, 10, 20), **_DIVERSITY}
_SAMPLED: dict[str, Any] = {
    "bounds": FROM_ZERO,
    "needs": "strata",
    "source": "NIST sample_eval",
    "reach": SAMPLE_DEPTH,
    **NOT_IN_C,
}
_SCOPES = {
    "": "all pairs",
    "_ret": "the pairs of two retrieved documents",
    "_imp": "the pairs with a retrieved document",
}
_PREFERENCE_RATIOS = {
    "simp": "The share of preferences that are met, with all groups pooled",
    "pair": "The mean over pairs of documents of the share of groups' preferences that are met",
    "avgjg": "The mean over groups of the share of preferences that are met",
    "avgjg_Rnonrel": "The mean over groups of the share of preferences that are met, "
    "with as many non-relevant documents as relevant ones",
}


def _on_preferences(name: str, scope: str, about: str, **fields: Any) -> Definition:
    return entry(
        f"prefs_{name}{scope}",
        f"{about}, among {_SCOPES[scope]}.",
        f"preferences.{name.lower()}",
        needs="preferences",
        defaults=(scope,),
        groups="all_prefs" if (scope and "num" not in name) or "Rnonrel" in name else "all_prefs prefs",
        uses_level=False,
        **fields,
    )


_DEFINITIONS = (
    entry(
        "hits",
        "Relevant documents retrieved, in the top k if given.",
        binary.hits,
        source="ranx",
        bounds=FROM_ZERO,
        **OURS,
    ),
    entry(
        "dcg_cut",
        "dcg of the top k. Usually written dcg@k.",
        graded.dcg_at,
        bounds=FROM_ZERO,
        source=JARVELIN,
        settings="gains least_grade",
        defaults=(),
        uses_level=False,
        **OURS,
    ),
    entry(
        "dcg_burges",
        "dcg, at k if given, with the gain 2^grade - 1.",
        graded.exponential_dcg,
        bounds=FROM_ZERO,
        source=BURGES,
        settings="least_grade",
        uses_level=False,
        **OURS,
    ),
    entry(
        "rbp_binary",
        "rbp with a gain of 1 for each relevant document. Usually written RBP(rel=1).",
        binary.rank_biased_precision,
        source=MOFFAT,
        parameter=parameters.PERSISTENCE,
        defaults=(0.8,),
        **NOT_IN_C,
    ),
    entry(
        "rbp_unscaled",
        "rbp with the grade itself as the gain. Usually written rbp.95, for p = 0.95.",
        graded.unscaled_rank_biased_precision,
        bounds=FROM_ZERO,
        source="ranx",
        parameter=parameters.DECIMALS,
        defaults=(0.9,),
        settings="least_grade",
        uses_level=False,
        **NOT_IN_C,
    ),
    entry(
        "Hole",
        "Documents in the top k that are not in the qrels of any topic, over k.",
        "beir_hole.hole",
        source="BEIR",
        defaults=(),
        uses_level=False,
        lower_is_better=True,
        **OURS,
    ),
    entry(
        "Compat",
        "The rank-biased overlap of the ranking with the best ranking nearest to it, over the overlap of "
        "that with itself.",
        "overlap.compatibility",
        source="Clarke, Vtyurina and Smucker, TOIS 2021",
        settings="p normalize",
        uses_level=False,
        **NOT_IN_C,
    ),
    entry(
        "ERR_IA",
        "The sum of novelty / rank in the top k, over that sum for a ranking that covers all subtopics at each rank.",
        "diversity.err",
        aliases="ERR-IA",
        settings="alpha",
        **_DIVERSITY_AT,
    ),
    entry(
        "nERR_IA",
        "The sum of novelty / rank in the top k, over that sum for the greedy ideal ranking.",
        "diversity.normalized_err",
        bounds=FROM_ZERO,  # A ranking may beat the greedy ideal.
        aliases="nERR-IA",
        settings="alpha",
        **_DIVERSITY_AT,
    ),
    entry(
        "alpha_DCG",
        "The sum of novelty / log2(rank + 1) in the top k, over that sum for a ranking that covers "
        "all subtopics at each rank.",
        "diversity.dcg",
        aliases="alpha-DCG α_DCG",
        settings="alpha",
        **_DIVERSITY_AT,
    ),
    entry(
        "alpha_nDCG",
        "The sum of novelty / log2(rank + 1) in the top k, over that sum for the greedy ideal ranking.",
        "diversity.normalized_dcg",
        bounds=FROM_ZERO,
        aliases="alpha-nDCG α_nDCG",
        settings="alpha",
        **_DIVERSITY_AT,
    ),
    entry(
        "NRBP",
        "(1 - (1 - alpha) * beta) * the sum of novelty * beta^(rank - 1), over the number of subtopics.",
        "diversity.rbp",
        settings="alpha beta",
        **_DIVERSITY,
    ),
    entry(
        "nNRBP",
        "NRBP, over the NRBP of the greedy ideal ranking.",
        "diversity.normalized_rbp",
        bounds=FROM_ZERO,
        settings="alpha beta",
        **_DIVERSITY,
    ),
    entry(
        "AP_IA",
        "The mean of average precision over subtopics.",
        "diversity.average_precision",
        aliases="MAP-IA MAP_IA",
        **_DIVERSITY,
    ),
    entry("P_IA", "The mean of P@k over subtopics.", "diversity.precision", aliases="P-IA", **_DIVERSITY_AT),
    entry(
        "StRecall", "The share of subtopics that the top k cover.", "diversity.recall", aliases="strec", **_DIVERSITY_AT
    ),
    entry(
        "xinfAP",
        "Average precision estimated from a stratified sample, over min(estimated R, 1000), as in TRECVID.",
        "strata.average_precision",
        **_SAMPLED,
    ),
    entry(
        "infNDCG", "nDCG estimated from a stratified sample, as in TREC.", "strata.ndcg", uses_level=False, **_SAMPLED
    ),
    entry("iP", "P@k estimated from a stratified sample.", "strata.precision", **AT_DEPTHS, **_SAMPLED),
    entry(
        "inum_rel_ret",
        "num_rel_ret estimated from a stratified sample.",
        "strata.relevant_retrieved",
        summary="sum",
        zero_if_unanswered=False,
        **_SAMPLED,
    ),
    entry(
        "inum_rel",
        "num_rel estimated from a stratified sample.",
        "strata.relevant",
        summary="sum",
        zero_if_unanswered=False,
        **{**_SAMPLED, "reach": 0},
    ),
    _on_preferences(
        "num_prefs_poss",
        "",
        "Preferences, summed over groups and topics",
        summary="sum",
        reach=0,
        zero_if_unanswered=False,
    ),
    *(
        _on_preferences(
            "num_prefs_ful", scope, "Preferences that are met, summed over groups and topics", summary="sum"
        )
        for scope in ("", "_ret")
    ),
    *(
        _on_preferences(name, scope, about)
        for scope in _SCOPES
        for name, about in _PREFERENCE_RATIOS.items()
        if name + scope != "avgjg_Rnonrel_imp"
    ),
    entry(
        "map_avgjg", "The mean of map over the topic's groups.", "labelled_judgments.average_precision", **_OF_GROUPS
    ),
    entry(
        "P_avgjg", "The mean of P over the topic's groups.", "labelled_judgments.precision", **AT_DEPTHS, **_OF_GROUPS
    ),
    entry(
        "Rprec_mult_avgjg",
        "The mean of Rprec_mult over the topic's groups.",
        "labelled_judgments.precision_at_multiple",
        parameter=parameters.MULTIPLES,
        defaults=MULTIPLES,
        **_OF_GROUPS,
    ),
)

WHOLE_CATALOG = {**CATALOG, **{definition.name: definition for definition in _DEFINITIONS}}
