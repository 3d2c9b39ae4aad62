# SPDX-License-Identifier: MIT
"""`trec-eval model`: ANOVA, the mixed model and generalizability."""

from argparse import Namespace

from .. import Result, stats
from . import design, inputs, procedure
from .options import Parser, given
from .workers import Workers

USAGE = [inputs.RUNS, "--scores FILE..."]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the models").add_argument
    add("--model", choices=("anova", "mixed", "generalizability"), help="default: all that the design allows")
    procedure.add_alpha(add)
    inputs.add_options(parser, several=False, missing=False)
    design.add_options(parser, only_collections=True)


def run(options: Namespace, workers: Workers) -> Result:
    table = inputs.table(options, workers)
    return stats.models(table, **given(options, "alpha", only="model"))
