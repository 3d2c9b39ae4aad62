# SPDX-License-Identifier: MIT
"""The subcommands. Each turns its options into one result, which is then written."""

from __future__ import annotations

import os
from contextlib import ExitStack

from .._checks import whole
from .._progress import report_progress
from ..errors import InputError
from ..experiment.procedure import Procedure
from ..formats.source import without_compression
from . import inputs, terminal
from .options import FORMATS, parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Callable
    from concurrent.futures import Executor

    from ..numerics.simulation.nulls import Null
    from ..render.presentable import Presentable

_MOST_JOBS = 1024


def run_subcommand(command: str, words: list[str]) -> int:
    options = parser(command).parse_intermixed_args(words)
    options.command = command
    path = None if options.output == "-" else options.output
    if path is not None:
        terminal.refuse_overwriting(path, [*options.files, *(options.scores or ())])
    suffix = os.path.splitext(without_compression(path or ""))[1].lower()
    if options.format is None and suffix in (".pdf", ".png", ".tsv", ".xlsx", ".docx", ".htm"):
        raise InputError(f"there is no format for {suffix}; use one of {', '.join(FORMATS.values())}, or give --format")
    form = options.format or next((name for name, usual in FORMATS.items() if usual == suffix), "text")
    with report_progress(terminal.ProgressBar()), ExitStack() as stack:
        executor = None
        if whole("--jobs", options.jobs, 1, _MOST_JOBS) > 1:
            from .pool import process_pool

            executor = stack.enter_context(process_pool(options.jobs))
        result = _COMMANDS[command](options, executor)
        render = getattr(result, f"to_{form}")
        text = render(brief=options.brief) if form in ("text", "markdown", "latex") else render()
    if path is None:
        terminal.write(text, for_terminal=form == "text")
    else:
        from ..formats.writing import write_text

        write_text(path, text)
    return int(getattr(result, "exit_code", 0))


def _procedure(options: Namespace) -> Procedure:
    sides, family = getattr(options, "alternative", "two-sided"), getattr(options, "family", "all")
    return Procedure.checked(
        options.test,
        options.correction,
        options.alpha,
        options.resamples,
        options.seed,
        sides,
        family,
        all_pairs=options.command == "pairs",
    )


def _compare(options: Namespace, executor: Executor | None) -> Presentable:
    from ..experiment.baseline import compare_against_baseline

    procedure, tables = _procedure(options), inputs.tables(options, executor)
    return compare_against_baseline(
        tables, options.baseline or next(iter(tables[0])), procedure, options.missing, executor
    )


def _pairs(options: Namespace, executor: Executor | None) -> Presentable:
    from ..experiment.all_pairs import check_size, compare_all

    procedure = _procedure(options)
    check_size(max(len(options.files) - 1, 2))
    return compare_all(inputs.table(options, executor), procedure, options.missing, executor)


def _gate(options: Namespace, executor: Executor | None) -> Presentable:
    from ..experiment.gate import gate

    procedure, tables = _procedure(options), inputs.tables(options, executor)
    for name in filter(None, (options.baseline, options.candidate)):
        tables[0][name]  # An unknown name is an error that lists the known ones.
    baseline = options.baseline or next((name for name in tables[0] if name != options.candidate), "")
    candidates = [options.candidate] if options.candidate else [name for name in tables[0] if name != baseline]
    if len(candidates) != 1 or candidates == [baseline]:
        raise InputError(
            f"the gate needs two systems and found {len(tables[0])}; choose with --baseline and --candidate"
        )
    return gate(tables, baseline, candidates[0], options.margin, procedure, options.missing)


def _power(options: Namespace, executor: Executor | None) -> Presentable:
    from ..experiment.power_plan import PowerPlan, pilot

    if (options.sd is None) != bool(options.files or options.scores):
        raise InputError("power needs either --sd, or pilot data: QRELS RUN RUN..., or --scores FILE...")
    sd, topics = (
        (options.sd, None) if options.sd is not None else pilot(inputs.table(options, executor), options.missing)
    )
    side = -1 if options.alternative == "less" else 1
    return PowerPlan(
        sd=sd,
        deltas=options.delta or [side * delta for delta in (0.01, 0.02, 0.05, 0.1)],
        topics=topics if options.topics is None else options.topics,
        power=options.power,
        alpha=options.alpha,
        alternative=options.alternative,
    )


def _audit(options: Namespace, executor: Executor | None) -> Presentable:
    table = inputs.table(options, executor)
    return table.audit(options.alpha, options.trials, options.seed, missing=options.missing, executor=executor)


def _model(options: Namespace, executor: Executor | None) -> Presentable:
    from ..experiment.models import fit_models

    return fit_models(inputs.for_models(options, executor), options.model)


def _null(options: Namespace) -> Null | None:
    from ..numerics.simulation import nulls

    given = {name for name in ("skewness", "kurtosis", "sd", "measure") if getattr(options, name) is not None}
    family = options.null or ("ibb" if "sd" in given else "tgh" if given else None)
    if family is None:
        return None
    if family == "tgh" and given in ({"skewness"}, {"kurtosis"}):
        return nulls.TukeyGH(options.skewness, options.kurtosis)
    if family == "agn" and given - {"kurtosis"} == {"skewness"}:
        return nulls.AsymmetricNormal(options.skewness, options.kurtosis)
    if family == "sgn" and given == {"kurtosis"}:
        return nulls.GeneralizedNormal(options.kurtosis)
    if family == "ibb" and given - {"measure"} == {"sd"}:
        return nulls.BetaBinomial(options.measure or "P@10", options.sd)
    raise InputError(
        "--null tgh takes --skewness or --kurtosis; agn takes --skewness and perhaps --kurtosis; sgn takes "
        "--kurtosis; ibb takes --sd and perhaps -m"
    )


def _simulate(options: Namespace, executor: Executor | None) -> Presentable:
    from ..numerics.simulation.trials import STUDY_SIZES, simulate

    null = _null(options)
    return simulate(
        None if null is None else [null],
        options.topics or STUDY_SIZES,
        options.test or ("paired_t", "wilcoxon"),
        options.trials,
        options.alpha,
        options.seed,
        num_resamples=options.resamples,
        executor=executor,
    )


def _demo(options: Namespace, executor: Executor | None) -> Presentable:
    from ..experiment.baseline import compare_against_baseline
    from ..experiment.demo import tables, write_files

    procedure = _procedure(options)
    scores = tables(options.measures or inputs.DEFAULT_MEASURES, 1 if options.level is None else options.level)
    if options.write:
        write_files(options.write)
    return compare_against_baseline(scores, "baseline", procedure, executor=executor)


_COMMANDS: dict[str, Callable[[Namespace, Executor | None], Presentable]] = {
    "compare": _compare,
    "pairs": _pairs,
    "gate": _gate,
    "power": _power,
    "audit": _audit,
    "simulate": _simulate,
    "model": _model,
    "demo": _demo,
}
