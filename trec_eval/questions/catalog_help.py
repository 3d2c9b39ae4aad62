# SPDX-License-Identifier: MIT
"""Measures by themselves: what a spelling stands for, and what that means."""

from __future__ import annotations

from textwrap import fill

from ..errors import InputError
from ..measures.catalog import GROUPS, Definition
from ..measures.extras import WHOLE_CATALOG
from ..measures.judgments import KINDS
from ..measures.settings import SETTINGS
from ..measures.spelling import Measure, parse, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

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
    return explain(spellings) if spellings else all_names()


_WIDTH = 90
_TERMS = {
    "subtopics": "A document's novelty is the sum, over the subtopics that it covers, of (1 - alpha)^(documents above "
    "it that cover the same).",
    "preferences": "A preference is met if the preferred document is retrieved, and is ahead of the other.",
}


def all_names() -> str:
    return fill(" ".join([*GROUPS, *WHOLE_CATALOG]), _WIDTH, initial_indent="  ", subsequent_indent="  ") + "\n"


def explain(spellings: Iterable[str]) -> str:
    names = dict.fromkeys(name for spelling in spellings for name in _names(spelling))
    return "\n".join(_explained(WHOLE_CATALOG[name]) for name in names)


def _names(spelling: str) -> list[str]:
    try:
        return [measure.name for measure in parse(spelling)]
    except InputError as error:
        if "needs a cutoff" not in error.message:
            raise
        return _names(spelling + "@1")


def _explained(definition: Definition) -> str:
    lines = [definition.about]
    if " R" in f" {definition.about}".replace(" RR", "").replace(" RBP", "").replace(" Rprec", ""):
        lines.append("R is the number of relevant documents of the topic.")
    if definition.needs != "qrels":
        lines.append(f"Needs {KINDS[definition.needs].title}. {_TERMS.get(definition.needs, '')}")
    if definition.parameter is not None:
        values = (value[0] if definition.name == "rbp" else value for value in definition.defaults)
        defaults = ", ".join(str(value) for value in values if value not in (None, ()))
        lines.append(f"Takes {definition.parameter.expects}." + (defaults and f" Default: {defaults}."))
    for name in definition.settings.split():
        default = SETTINGS[name].default
        lines.append(f"Option ({name}=...): {SETTINGS[name].expects}." + (f" Default: {default}." if default else ""))
    if definition.aliases:
        lines.append(f"Also written: {', '.join(definition.aliases.split())}.")
    lines.append(f"Source: {definition.source}.")
    body = (fill(line, _WIDTH, initial_indent="    ", subsequent_indent="    ") for line in lines)
    return "\n".join([definition.name, *body]) + "\n"
