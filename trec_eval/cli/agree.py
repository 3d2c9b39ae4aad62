# SPDX-License-Identifier: MIT
"""`trec-eval agree`: how far two sets of judgments agree."""

from __future__ import annotations

from .. import agreement
from ..errors import InputError
from . import procedure, scoring, sources
from .options import one_measure, refuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    from .. import Agreement
    from .options import Parser
    from .workers import Workers

USAGE = ["QRELS OTHER_QRELS [RUN RUN...]"]
_FOR_QRELS = ("level", "column", "fractional_grades", "encoding")
_OF_THE_TEST = ("test", "correction", "alpha", "resamples")


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("with runs").add_argument
    add("-m", "--measure", action="append", dest="measures", metavar="NAME", help="the measure (default: ndcg@10)")
    scoring.add_options(parser)
    procedure.add_options(parser, all_pairs=True)


def run(options: Namespace, workers: Workers) -> Agreement:
    if len(options.files) < 2:
        raise InputError(f"agree needs {USAGE[0]}")
    reference, other, *words = options.files
    if not words:
        flags = {name: flag for name, flag in scoring.FLAGS.items() if name not in _FOR_QRELS}
        refuse(options, {"measures": "-m", **flags, **{name: f"--{name}" for name in _OF_THE_TEST}}, "without runs")
        return agreement(reference, other, **scoring.settings(options))
    runs, settings = sources.runs(options, words), {**scoring.settings(options), **procedure.settings(options)}
    executor = workers.reading(sources.paths_of(runs))
    return agreement(reference, other, runs, one_measure(options), executor=executor, **settings)
