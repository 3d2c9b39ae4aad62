# SPDX-License-Identifier: MIT
"""`trec-eval wins`: win rates, from judgments of which of two answers is better."""

from argparse import Namespace

from ... import Result, head_to_head
from ...errors import InputError
from .. import flags
from ..jobs import Workers
from ..parser import Parser, given
from ..vocabulary import INPUT_OPTIONS

USAGE = ["FILE"]
EPILOG = (
    "Each row of FILE has a topic, the first and the second system as they were shown (or model_a and model_b), and "
    "the winner: a system's name, first, second or tie. For other names, give --column, as in winner=choice."
)
_READING = ("columns", "systems", "encoding", "rows", "where")


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("reading").add_argument
    for option in INPUT_OPTIONS:
        if option.keyword in _READING:
            flags.add_input_option(add, option)
    add = parser.add_argument_group("the test").add_argument
    add("--correction", metavar="NAME", help="holm (default), fdr_bh, fdr_by, bonferroni, hochberg or none")
    flags.add_alpha(add)


def run(options: Namespace, workers: Workers) -> Result:
    if len(options.files) != 1:
        raise InputError(f"wins needs one {USAGE[0]} of judgments")
    return head_to_head(options.files[0], **flags.score_file_keywords(options), **given(options, "correction", "alpha"))
