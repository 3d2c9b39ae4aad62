# SPDX-License-Identifier: MIT
"""`trec-eval pairs`: every system against every other."""

from argparse import Namespace

from ... import Result
from .. import flags, output
from ..inputs import NAMING, RUNS, find_inputs
from ..jobs import Workers
from ..loading import load_scores
from ..parser import Parser, given

USAGE = [RUNS, "--scores FILE..."]
EPILOG = f"The default measure is map, or the only one of --scores. {NAMING}"


def add_options(parser: Parser) -> None:
    add = flags.add_input_options(parser, several=True)
    add("--leaderboard", action="store_true", help="a row a system, with its mean, interval and possible ranks")
    add("--teams", metavar="FILE", help="a table of run and team, which gives a leaderboard with the teams")
    flags.add_design_options(parser)
    flags.add_test_options(parser, all_pairs=True, family=True)


def run(options: Namespace, workers: Workers) -> Result:
    inputs = find_inputs(options)
    output.protect(options, given(options, "teams").values())
    settings = flags.procedure_keywords(options, systems=len(inputs.systems.paths) if inputs.qrels else None)
    settings.update(given(options, "missing"), executor=workers)
    scores = load_scores(inputs, workers, ["map"])
    if not options.measures:
        scores = scores.select(measures=scores.table().measure)
    if len(scores.measures) > 1 or scores.collections or scores.slices:
        table = scores.compare(None, **settings)
    else:
        settings.pop("family", None)  # On one measure, both kinds are the same family.
        table = scores.table().compare_all(**settings)
    return table.leaderboard(teams=options.teams) if options.leaderboard or options.teams else table
