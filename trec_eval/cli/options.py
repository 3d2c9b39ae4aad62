# SPDX-License-Identifier: MIT
"""The options of the subcommands."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError

from ..errors import InputError
from . import SUBCOMMANDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

FORMATS = {
    "text": ".txt",
    "markdown": ".md",
    "latex": ".tex",
    "csv": ".csv",
    "json": ".json",
    "html": ".html",
    "svg": ".svg",
}
FILES = {
    "compare": "QRELS BASELINE RUN...",
    "gate": "QRELS BASELINE RUN",
    **dict.fromkeys(("pairs", "audit", "model", "power"), "QRELS RUN RUN..."),
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} -h")


def _resamples(text: str) -> int | str:
    try:
        return text if text == "exact" else int(text)
    except ValueError:
        raise ArgumentTypeError(f"expected a whole number or exact; got {text!r}") from None


def parser(command: str) -> ArgumentParser:
    usage = f"%(prog)s [options] {FILES.get(command, '')}"
    if command in FILES:
        usage += "\n       %(prog)s [options] --scores FILE..."
    # Without abbreviations, a new option can never break a script.
    result = _Parser(prog=f"trec-eval {command}", usage=usage, description=SUBCOMMANDS[command], allow_abbrev=False)
    add = result.add_argument
    if command != "simulate":
        several = command in ("compare", "gate", "demo")
        about = "a measure; repeat for more (default: map and ndcg@10)" if several else "the measure (default: map)"
        add("-m", "--measure", action="append", dest="measures", metavar="NAME", help=about)
        add("-l", "--level", "--level_for_rel", type=int, metavar="N", help="the lowest relevant grade (default: 1)")
    if command in FILES:
        _add_input(add, command)
    else:
        result.set_defaults(files=[], scores=None)
    if command in ("compare", "pairs", "gate", "demo"):
        add("--test", default="paired_t", help="paired_t (default), permutation or bootstrap")
        tukeys = ", tukey, randomized_tukey" * (command == "pairs")
        add(
            "--correction", default="holm", help=f"holm (default), fdr_bh, fdr_by, bonferroni, hochberg{tukeys} or none"
        )
        add(
            "--resamples", type=_resamples, default=10000, metavar="N", help="default: 10000; or exact, for permutation"
        )
    if command in ("compare", "demo", "power"):
        add("--alternative", default="two-sided", help="two-sided (default), greater or less")
    _add_own(add, command)
    add("--alpha", type=float, default=0.05, help="the significance level (default: 0.05)")
    add("--seed", type=int, default=0, help="default: 0")
    add("--jobs", type=int, default=1, metavar="N", help="worker processes (default: 1)")
    add("--format", choices=FORMATS, help="default: from the suffix of -o, else text")
    add("--brief", action="store_true", help="only the first table, in text, markdown and latex")
    add("-o", "--output", metavar="FILE", help="write here instead of to standard output")
    return result


def _add_input(add: Any, command: str) -> None:
    add("files", nargs="*", metavar="FILE", help=FILES[command])
    add("--scores", nargs="+", action="extend", metavar="FILE", help="per-topic scores, instead of qrels and runs")
    if command != "model":
        add(
            "--missing",
            choices=("error", "zero", "skip"),
            default="error",
            help="empty cells in --scores (default: error)",
        )
    add(
        "-c",
        "--complete_rel_info_wanted",
        dest="complete",
        action="store_true",
        help="score unanswered topics as zero, quietly",
    )
    add("--skip-missing", action="store_true", help="leave out the topics that no run answers")
    add("-J", "--Judged_docs_only", dest="judged_only", action="store_true", help="remove unjudged documents")
    add("-M", "--Max_retrieved_per_topic", dest="depth", type=int, metavar="N", help="keep the top N documents")
    add("-N", "--Number_docs_in_coll", dest="collection", type=int, metavar="N", help="the size of the collection")
    add("--ignore-identical-ids", action="store_true", help="remove a document whose id is its topic's")


def _add_own(add: Any, command: str) -> None:
    if command in ("compare", "gate"):
        add("--baseline", metavar="NAME", help="the baseline among --scores (default: the first system)")
    if command == "demo":
        add("--write", metavar="FOLDER", help="also save the qrels and runs in this new folder")
    if command in ("compare", "demo"):
        add("--family", default="all", help="correct over all comparisons (default), or per_measure")
    elif command == "gate":
        add("--candidate", metavar="NAME", help="the candidate, if --scores has more than two systems")
        add("--margin", type=float, required=True, help="the largest loss in a mean that is acceptable")
    elif command == "power":
        add("--sd", type=float, help="the standard deviation of differences, instead of pilot runs")
        add("--delta", type=float, action="append", help="a true difference to detect; repeat for more")
        add("--power", type=float, default=0.8, help="default: 0.8")
        add("-n", "--topics", type=int, metavar="N", help="also show what this many topics can detect")
    elif command == "model":
        add("--model", choices=("anova", "mixed", "generalizability"), help="default: all that the design allows")
    elif command == "simulate":
        add("--null", type=str.lower, choices=("agn", "tgh", "sgn", "ibb"), help="default: the whole grid")
        add("--skewness", type=float, help="for agn and tgh")
        add("--kurtosis", type=float, help="excess kurtosis, for sgn, tgh and agn")
        add("--sd", type=float, help="for ibb")
        add("-m", "--measure", help="P@k or RR@k, for ibb (default: P@10)")
        add("-n", "--topics", type=int, nargs="+", action="extend", metavar="N", help="default: 5 50 500 5000")
        add("--test", nargs="+", action="extend", help="paired_t and wilcoxon (default), permutation, bootstrap, sign")
        add("--resamples", type=int, default=999, metavar="N", help="in each trial (default: 999)")
    if command in ("audit", "simulate"):
        add("--trials", type=int, metavar="N", help="default: fewer as topics grow")
