# SPDX-License-Identifier: MIT
"""Measures explain themselves, from the catalog."""

from __future__ import annotations

from textwrap import fill

from ..errors import InputError
from .catalog import GROUPS, Definition
from .extras import WHOLE_CATALOG
from .judgments import KINDS
from .settings import SETTINGS
from .spelling import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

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
