# SPDX-License-Identifier: MIT
"""`trec-eval agree`: how far two sets of judgments agree."""

from argparse import Namespace

from ... import Result, agreement
from ...errors import InputError
from .. import flags
from ..jobs import Workers
from ..parser import Parser, one_measure, refuse
from ..paths import find_protected_systems
from ..vocabulary import GRADING, READING_QRELS, options_idle_in

USAGE = ["QRELS OTHER_QRELS [RUN RUN...]"]
_OF_THE_TEST = ("test", "correction", "alpha", "resamples")


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("with runs").add_argument
    flags.add_measure(add, "the measure (default: ndcg@10)")
    flags.add_run_options(parser)
    flags.add_test_options(parser, all_pairs=True)


def run(options: Namespace, workers: Workers) -> Result:
    if len(options.files) < 2:
        raise InputError(f"agree needs {USAGE[0]}")
    reference, other, *words = options.files
    if not words:
        refuse(options, {"measures": "-m"}, "without runs")
        flags.refuse_input_options(options, options_idle_in(READING_QRELS, GRADING), "without runs")
        refuse(options, {name: f"--{name}" for name in _OF_THE_TEST}, "without runs")
        return agreement(reference, other, **flags.run_keywords(options))
    runs = find_protected_systems(options, words)
    settings = {**flags.run_keywords(options), **flags.procedure_keywords(options)}
    executor = workers.reading(runs.every_path())
    return agreement(reference, other, runs.by_name(), one_measure(options), executor=executor, **settings)
