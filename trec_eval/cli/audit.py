# SPDX-License-Identifier: MIT
"""`trec-eval audit`: the false-positive rate of each test, on data shaped like these."""

from __future__ import annotations

from . import inputs, procedure
from .options import given, one_measure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    from .. import Result
    from .options import Parser
    from .pool import Workers

USAGE = ["QRELS RUN RUN...", "--scores FILE..."]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the audit").add_argument
    add("--trials", type=int, metavar="N", help="default: fewer as topics grow")
    procedure.add_alpha(add)
    procedure.add_seed(add)
    inputs.add_options(parser, several=False)


def run(options: Namespace, workers: Workers) -> Result:
    one_measure(options)
    table = inputs.Inputs(options, USAGE[0], ["map"]).scores(workers).table()
    return table.audit(**given(options, "alpha", "trials", "missing"), seed=options.seed or 0, executor=workers)
