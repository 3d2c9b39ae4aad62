# SPDX-License-Identifier: MIT
"""`trec-eval audit`: the false-positive rate of each test, on data shaped like these."""

from argparse import Namespace

from .. import Result
from . import inputs, procedure
from .options import Parser, given
from .workers import Workers

USAGE = [inputs.RUNS, "--scores FILE..."]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the audit").add_argument
    add("--trials", type=int, metavar="N", help="default: fewer as topics grow")
    procedure.add_alpha(add)
    procedure.add_seed(add)
    inputs.add_options(parser, several=False)


def run(options: Namespace, workers: Workers) -> Result:
    table = inputs.table(options, workers)
    return table.audit(**given(options, "alpha", "trials", "missing"), seed=options.seed or 0, executor=workers)
