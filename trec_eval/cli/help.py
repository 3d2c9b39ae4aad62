# SPDX-License-Identifier: MIT
"""The text of `trec-eval -h`. Measures explain themselves, from the catalog."""

from __future__ import annotations

from textwrap import fill

from ..errors import InputError
from ..measures.catalog import CATALOG, GROUPS, Definition
from ..measures.spelling import parse
from . import SUBCOMMANDS

_FLAGS = """\
Flags for QRELS RUN, as in NIST's trec_eval (RUN may be - for standard input):
  -m, --measure NAME               a measure or group; repeat for more (default: official)
  -q, --query_eval_wanted          also print each topic
  -n, --nosummary                  do not print the summary
  -c, --complete_rel_info_wanted   score unanswered judged topics as zero
      --skip-missing               leave unanswered judged topics out
  -l, --level_for_rel N            the lowest grade that counts as relevant (default: 1)
  -J, --Judged_docs_only           remove unjudged documents from the ranking
  -M, --Max_retrieved_per_topic N  keep the top N documents of each topic
  -N, --Number_docs_in_coll N      the size of the collection, for utility
      --ignore-identical-ids       remove a document whose id is its topic's
      --save FILE                  also save the result, for gate and --scores
  -h, --help                       this text; with -m NAME, explain that measure
  -v, --version
"""


def usage() -> str:
    commands = "".join(f"  {name:<10}{about}\n" for name, about in SUBCOMMANDS.items())
    measures = fill(" ".join([*GROUPS, *CATALOG]), 90, initial_indent="  ", subsequent_indent="  ")
    return (
        "usage: trec-eval [flags] QRELS RUN\n       trec-eval COMMAND ...    (see trec-eval COMMAND -h)\n\n"
        f"Commands:\n{commands}\n{_FLAGS}\nGroups and measures:\n{measures}\n"
    )


def measure_help(spellings: list[str]) -> str:
    names = dict.fromkeys(name for spelling in spellings for name in _names(spelling))
    return "\n".join(_explained(CATALOG[name]) for name in names)


def _names(spelling: str) -> list[str]:
    try:
        return [measure.name for measure in parse(spelling)]
    except InputError as error:
        if "needs a cutoff" not in error.message:
            raise
        return _names(spelling + "@1")


def _explained(definition: Definition) -> str:
    lines = [definition.about]
    if " R" in f" {definition.about}".replace(" RR", ""):
        lines.append("R is the number of relevant documents of the topic.")
    if definition.parameter is not None:
        defaults = ", ".join(str(value) for value in definition.defaults if value not in (None, ()))
        lines.append(f"Takes {definition.parameter.expects}." + (defaults and f" Default: {defaults}."))
    if definition.aliases:
        lines.append(f"Also written: {', '.join(definition.aliases.split())}.")
    lines.append(f"Source: {definition.source}.")
    body = (fill(line, 90, initial_indent="    ", subsequent_indent="    ") for line in lines)
    return "\n".join([definition.name, *body]) + "\n"
