# SPDX-License-Identifier: MIT
"""`trec-eval diff`: two runs' rankings side by side."""

import os
from argparse import Namespace
from collections.abc import Iterable

from ... import Evaluator, Result
from ...errors import InputError, listed
from .. import flags
from ..jobs import Workers
from ..parser import InputFile, Parser, given, one_measure
from ..paths import find_protected_systems

USAGE = ["QRELS BASELINE RUN"]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("what to show").add_argument
    flags.add_measure(add, "the measure (default: ndcg@10)")
    add("--topic", action="append", metavar="ID", help="show this topic; repeat for more")
    add("--most", type=int, metavar="N", help="else the N that lost most and the N that gained most (default: 5)")
    add("--depth", type=int, metavar="N", help="the ranks to show (default: 10)")
    add("--topics", type=InputFile, metavar="FILE", help="a table with the text of each query")
    add = parser.add_argument_group("unjudged documents, for P@k and nDCG@k").add_argument
    add("--judge-next", metavar="FILE", help="write the documents to judge to this new file, as CSV")
    add(
        "--max-grade", type=float, metavar="G", help="the highest grade that one could get (default: that of the qrels)"
    )
    flags.add_more_qrels(add)
    flags.add_alpha(add)
    flags.add_run_options(parser)


def run(options: Namespace, workers: Workers) -> Result:
    if len(options.files) < 2:
        raise InputError(f"diff needs {USAGE[0]}")
    qrels, *words = options.files
    systems = find_protected_systems(options, words, distinct=False)
    runs, sheet = systems.by_name(), options.judge_next
    if len(runs) != 2:
        raise InputError(f"diff needs {USAGE[0]}: two runs with different names, and it found {listed(runs)}")
    if sheet is not None:
        _require_new(sheet, options.output or ())
    if options.topics not in (None, "-") and not os.path.exists(options.topics):
        raise InputError("no such file; --topics takes a table of queries, and --topic the id of one", options.topics)
    measure = one_measure(options) or "ndcg@10"
    evaluator = Evaluator(flags.qrels_files(options, qrels), measure, **flags.run_keywords(options))
    settings = given(options, "most", "depth", "max_grade", "alpha", topics="topic", queries="topics")
    baseline, candidate = runs.values()
    executor = workers.reading(systems.every_path())
    result = evaluator.diff(baseline, candidate, measure, names=list(runs), executor=executor, **settings)
    if sheet is None:
        return result
    if result.unjudged is None:
        raise InputError("--judge-next needs a plain P@k or nDCG@k, such as -m ndcg@10, and no -J")
    result.unjudged.write(sheet, "csv")
    return result.with_hint("The work sheet was written to:", os.path.basename(sheet))


def _require_new(sheet: str, outputs: Iterable[str]) -> None:
    if sheet == "-" or os.path.realpath(sheet) in map(os.path.realpath, outputs):
        raise InputError("--judge-next needs a file of its own")
    if os.path.isfile(sheet) and os.path.getsize(sheet):
        raise InputError("--judge-next does not overwrite a file, which may hold a judge's grades", sheet)
