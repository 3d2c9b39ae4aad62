# SPDX-License-Identifier: MIT
"""`trec-eval tune`: the best of many settings, and what to expect of it."""

from __future__ import annotations

from argparse import Namespace

from ... import Result
from .. import flags
from ..inputs import RUNS
from ..jobs import Workers
from ..loading import load_one_measure
from ..parser import InputFile, Parser, given

USAGE = [RUNS, "--scores FILE..."]
EPILOG = (
    "Factors come from placeholders in paths, such as 'runs/{retriever}_{k}.run', or from several system columns, "
    "such as --column system=retriever,k."
)


def add_options(parser: Parser) -> None:
    add = flags.add_input_options(parser, several=False)
    add("--baseline", metavar="NAME", help="a system that is no setting, and that the best one should beat")
    add = parser.add_argument_group("the search").add_argument
    about = "how many, or a table with the columns topic and fold (default: 5, or each collection)"
    add("--folds", type=_count_or_file, metavar="N|FILE", help=about)
    flags.add_seed(add)
    flags.add_alpha(add)
    flags.add_design_options(parser)


def _count_or_file(text: str) -> int | InputFile:
    return int(text) if text.removeprefix("-").isdecimal() else InputFile(text)


def run(options: Namespace, workers: Workers) -> Result:
    scores = load_one_measure(options, workers)
    return scores.tune(**given(options, "baseline", "folds", "seed", "alpha", "missing"))
