# SPDX-License-Identifier: MIT
"""`trec-eval gate`: is the candidate shown to be no worse than a margin?"""

from argparse import Namespace

from .. import Result
from ..errors import InputError, listed
from . import design, inputs, procedure
from .options import ByName, Parser, given, named, number, one_or_each
from .pointer import with_pointer
from .pool import Workers

USAGE = ["QRELS BASELINE RUN --margin LOSS", "--scores FILE... --margin LOSS"]
EPILOG = (
    "Exit status: 0 pass, 1 regression, 3 inconclusive, 2 bad input or any other failure. The default measures are "
    f"all those of --scores or of a saved baseline, or else map and ndcg@10. {inputs.NAMING}"
)


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the gate").add_argument
    about = "the largest loss in a mean that is acceptable; repeat to give each measure its own"
    add("--margin", action=ByName, type=named(number), required=True, metavar="[MEASURE=]LOSS", help=about)
    add("--pass-unchanged", action="store_true", help="exit 0 if no score has changed")
    add("--baseline", metavar="NAME", help="default: the first system")
    add("--candidate", metavar="NAME", help="needed if there are more than two systems")
    inputs.add_options(parser, several=True)
    design.add_options(parser)
    procedure.add_options(parser)


def run(options: Namespace, workers: Workers) -> Result:
    settings = procedure.settings(options, all_pairs=False)
    margin = one_or_each(options.margin, "--margin")
    found = inputs.Inputs(options, "QRELS BASELINE RUN", every_stored=True)
    scores, candidate = found.scores(workers), options.candidate
    baseline = options.baseline or next((name for name in scores.systems if name != candidate), None)
    candidates = [candidate] if candidate else [name for name in scores.systems if name != baseline]
    if baseline is None or len(candidates) != 1 or candidates == [baseline]:
        scores.select(filter(None, [baseline, candidate]))  # An unknown name is the likelier cause.
        raise InputError(
            f"the gate needs two systems and found {listed(scores.systems)}; choose with --baseline and --candidate"
        )
    result = scores.gate(baseline, candidates[0], margin, **settings, **given(options, "missing", "pass_unchanged"))
    return with_pointer(result, found)
