# SPDX-License-Identifier: MIT
"""`trec-eval pairs`: every system against every other."""

from argparse import Namespace

from .. import Result
from . import design, inputs, procedure
from .options import Parser, given
from .workers import Workers

USAGE = [inputs.RUNS, "--scores FILE..."]
EPILOG = f"The default measure is map, or the only one of --scores. {inputs.NAMING}"


def add_options(parser: Parser) -> None:
    add = inputs.add_options(parser, several=True)
    add("--leaderboard", action="store_true", help="a row a system, with its mean, interval and possible ranks")
    design.add_options(parser)
    procedure.add_options(parser, all_pairs=True, family=True)


def run(options: Namespace, workers: Workers) -> Result:
    found = inputs.Inputs(options, USAGE[0], ["map"])
    settings = procedure.settings(options, systems=len(found.systems.paths) if found.qrels else None)
    settings.update(given(options, "missing"), executor=workers)
    scores = found.scores(workers)
    if not options.measures:
        scores = scores.select(measures=scores.table().measure)
    if len(scores.measures) > 1 or scores.collections or scores.slices:
        table = scores.compare(None, **settings)
        return table.leaderboard() if options.leaderboard else table
    settings.pop("family", None)  # On one measure, both kinds are the same family.
    matrix = scores.table().compare_all(**settings)
    return matrix.leaderboard() if options.leaderboard else matrix
