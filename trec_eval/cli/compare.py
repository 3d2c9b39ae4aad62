# SPDX-License-Identifier: MIT
"""`trec-eval compare`: candidates against baselines."""

from argparse import Namespace

from .. import Result
from . import design, inputs, procedure
from .options import Parser, given
from .pointer import with_pointer
from .workers import Workers

USAGE = ["QRELS BASELINE RUN...", "--scores FILE..."]
EPILOG = f"The default measures are map and ndcg@10, or those of --scores. {inputs.NAMING}"


def add_options(parser: Parser) -> None:
    add = inputs.add_options(parser, several=True)
    add("--baseline", action="append", metavar="NAME", help="default: the first system; repeat for more")
    design.add_options(parser)
    procedure.add_options(parser, family=True, alternative=True)


def run(options: Namespace, workers: Workers) -> Result:
    settings = procedure.settings(options, all_pairs=False)
    found = inputs.Inputs(options, USAGE[0])
    scores = found.scores(workers)
    baselines = options.baseline or scores.systems[0]
    result = scores.compare(baselines, **settings, **given(options, "missing"), executor=workers)
    return with_pointer(result, found)
