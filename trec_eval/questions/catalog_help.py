# SPDX-License-Identifier: MIT
"""Measures by themselves: what a spelling stands for, and what that means."""

from __future__ import annotations

from ..measures.spelling import Measure, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .argument_types import Measures


def parse_measures(measures: Measures) -> list[Measure]:
    """Which measures do these names, groups, objects and functions stand for? Each comes once.

    Raises `InputError` for an unknown name, a wrong parameter, or two measures under one name.

    >>> [measure.key for measure in parse_measures(["nDCG@10", "P.5,10", "P@5"])]
    ['ndcg_cut_10', 'P_5', 'P_10']
    """
    return select(measures)


def explain_measures(*spellings: str) -> str:
    """What do these measures mean? Each one's definition, parameters and source; without arguments, all names.

    Raises `InputError` for an unknown name.

    >>> print(explain_measures("MRR"))
    recip_rank
        1 / rank of the first relevant document, or 0.
        Also written: RR, MRR.
        Source: NIST trec_eval.
    <BLANKLINE>
    """
    from ..measures import explanation

    return explanation.explain(spellings) if spellings else explanation.all_names()
