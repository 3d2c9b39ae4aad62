# SPDX-License-Identifier: MIT
"""`trec-eval model`: ANOVA, the mixed model and generalizability."""

from __future__ import annotations

from .. import stats
from . import design, inputs, procedure
from .options import given, one_measure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    from .. import Result
    from .options import Parser
    from .pool import Workers

USAGE = ["QRELS RUN RUN...", "--scores FILE..."]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the models").add_argument
    add("--model", choices=("anova", "mixed", "generalizability"), help="default: all that the design allows")
    procedure.add_alpha(add)
    inputs.add_options(parser, several=False, missing=False)
    design.add_options(parser, only_collections=True)


def run(options: Namespace, workers: Workers) -> Result:
    one_measure(options)
    table = inputs.Inputs(options, USAGE[0], ["map"]).scores(workers).table()
    return stats.models(table, **given(options, "alpha", only="model"))
