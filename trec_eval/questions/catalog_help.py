# SPDX-License-Identifier: MIT
"""Says which measures a spelling stands for, and what they mean.

Plain scoring needs `parse_measures`, so what only the help needs is imported where it is used.
"""

from __future__ import annotations

from ..errors import InputError
from ..measures.catalog import GROUPS, Definition
from ..measures.judgments import KINDS
from ..measures.spelling import Measure, parse, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .argument_types import Measures

_WIDTH = 90
_TERMS = {
    "subtopics": "A document's novelty is the sum, over the subtopics that it covers, of (1 - alpha)^(documents above "
    "it that cover the same).",
    "preferences": "A preference is met if the preferred document is retrieved, and is ahead of the other.",
}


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
    from ..measures.extras import WHOLE_CATALOG

    if not spellings:
        return _paragraph(" ".join([*GROUPS, *WHOLE_CATALOG]), indent="  ")
    names = dict.fromkeys(measure.name for spelling in spellings for measure in _parse_at_any_cutoff(spelling))
    return "\n".join(_entry(WHOLE_CATALOG[name]) for name in names)


def _parse_at_any_cutoff(spelling: str) -> list[Measure]:
    """Parses a spelling that may lack its cutoff, on which the meaning does not depend."""
    try:
        return parse(spelling)
    except InputError as as_typed:
        try:
            return parse(f"{spelling}@1")
        except InputError:
            raise as_typed from None


def _entry(definition: Definition) -> str:
    """Words a measure's definition, with its parameters, other names and source."""
    from ..measures.dialects import SETTINGS

    lines = [definition.about]
    if "R" in (word.rstrip(".,;:)") for word in definition.about.split()):
        lines.append("R is the number of relevant documents of the topic.")
    if definition.needs != "qrels":
        lines.append(f"Needs {KINDS[definition.needs].title}. {_TERMS.get(definition.needs, '')}")
    if definition.parameter is not None:
        values = (value[0] if definition.name == "rbp" else value for value in definition.defaults)
        defaults = ", ".join(str(value) for value in values if value not in (None, ()))
        lines.append(_with_default(f"Takes {definition.parameter.expects}.", defaults))
    for name in definition.settings.split():
        lines.append(_with_default(f"Option ({name}=...): {SETTINGS[name].expects}.", SETTINGS[name].default))
    if definition.aliases:
        lines.append(f"Also written: {', '.join(definition.aliases.split())}.")
    lines.append(f"Source: {definition.source}.")
    return definition.name + "\n" + "".join(_paragraph(line, indent="    ") for line in lines)


def _with_default(sentence: str, default: object) -> str:
    return f"{sentence} Default: {default}." if default else sentence


def _paragraph(text: str, indent: str) -> str:
    from textwrap import fill

    return fill(text, _WIDTH, initial_indent=indent, subsequent_indent=indent) + "\n"
