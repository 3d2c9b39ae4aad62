# SPDX-License-Identifier: MIT
"""The text of `trec-eval -h`."""

from __future__ import annotations

from .. import explain_measures
from .names import SUBCOMMANDS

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
  -R, --Rel_info_format FORMAT     qrels, qrels_jg, prefs or qrels_prefs (default: as -m needs)
  -Z, --Zscore FILE                print z-scores, from lines of `topic measure mean sd`
      --column ROLE=NAME           the column of a table that has this role; repeat for more
      --order score|rank|distance  what orders the run (distance: lowest score first)
      --systems NAME               the system to score, of several in the run's table
      --encoding NAME              the encoding of the text files (default: utf-8)
      --fractional-grades          allow grades such as 2.5
      --exclude FILE               remove these documents: lines of `topic document`, or JSON
      --ignore-identical-ids       remove a document whose id is its topic's
      --save FILE                  also save the result, for gate and --scores
      --jobs N                     worker processes (default: up to 8, for a large run)
  -h, --help                       this text; with -m NAME, explain that measure
  -v, --version
"""


def usage() -> str:
    commands = "".join(f"  {name:<10}{about}\n" for name, about in SUBCOMMANDS.items())
    return (
        "usage: trec-eval [flags] QRELS RUN\n       trec-eval COMMAND ...    (see trec-eval COMMAND -h)\n\n"
        f"Commands:\n{commands}\n{_FLAGS}\nGroups and measures:\n{explain_measures()}"
    )
