# SPDX-License-Identifier: MIT
"""`trec-eval check`: whether runs are sound."""

from __future__ import annotations

from .. import check_runs
from ..errors import InputError, listed
from . import scoring, sources, terminal
from .options import given

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    from .. import RunChecks
    from .options import Parser
    from .pool import Workers

USAGE = ["QRELS RUN..."]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("limits").add_argument
    add("--max-depth", type=int, metavar="N", help="more documents than this in a topic are an error")
    scoring.add_options(parser, only=["column", "order", "fractional_grades"])


def run(options: Namespace, workers: Workers) -> RunChecks:
    if len(options.files) < 2:
        raise InputError(f"check needs {USAGE[0]}")
    qrels, *words = options.files
    runs, settings = sources.runs(options, words), scoring.settings(options)
    executor = workers.reading(sources.paths_of(runs))
    result = check_runs(qrels, runs, **given(options, "max_depth"), **settings, executor=executor)
    if not result.passed:  # The report may be going to a file.
        terminal.tell(f"the check failed for {listed(name for name, each in result.runs.items() if each.errors)}")
    return result
