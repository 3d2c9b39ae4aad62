# SPDX-License-Identifier: MIT
"""`trec-eval [flags] QRELS RUN`: the flags and the output of NIST's C program."""

from __future__ import annotations

import os
from getopt import GetoptError, gnu_getopt

from .. import __version__
from ..errors import InputError, counted, quoted, suggestion
from ..experiment.evaluator import Evaluator
from ..experiment.runs import unanswered_message
from ..formats.source import display_name
from ..measures.catalog import CATALOG
from ..measures.spelling import Measure, select
from . import SUBCOMMANDS, terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..experiment.result import EvalResult

_SHORT = "qcnJhvl:M:N:m:R:T:Z:D:o"
_LONG = {
    "help": "-h",
    "version": "-v",
    "query_eval_wanted": "-q",
    "measure=": "-m",
    "complete_rel_info_wanted": "-c",
    "level_for_rel=": "-l",
    "nosummary": "-n",
    "Judged_docs_only": "-J",
    "Number_docs_in_coll=": "-N",
    "Max_retrieved_per_topic=": "-M",
    "Rel_info_format=": "-R",
    "Results_format=": "-T",
    "Zscore=": "-Z",
    "Debug_level=": "-D",
    "Output_old_results_format": "-o",
    "skip-missing": "--skip-missing",
    "ignore-identical-ids": "--ignore-identical-ids",
    "save=": "--save",
}
_UNSUPPORTED = {
    "-R": "preference and judgment-group formats",
    "-T": "other result formats",
    "-Z": "z-scores",
    "-D": "debug output",
    "-o": "the old output format; use --save, or redirect the output",
}
_STANDARD_FORMATS = {("-R", "qrels"), ("-T", "trec_results")}


def run_classic(words: list[str]) -> int:
    flags, spellings, files = _parse(words)
    if "-h" in flags or not words:
        from .help import measure_help, usage

        terminal.write(measure_help(spellings) if spellings else usage(), for_terminal=True)
        return 0 if words else 2
    if "-v" in flags:
        terminal.write(f"trec-eval {__version__} (Python; the measures of NIST trec_eval 10.0)\n", for_terminal=True)
        return 0
    qrels, run = _files(files)
    if "-c" in flags and "--skip-missing" in flags:
        raise InputError("-c and --skip-missing exclude each other")
    if flags.get("--save") == "-":
        raise InputError("--save needs a file name")
    if "--save" in flags:
        terminal.refuse_overwriting(flags["--save"], files)
    measures = _measures(spellings)
    result = Evaluator(
        qrels,
        measures,
        relevance_level=_integer(flags, "-l", 1),
        complete_set_average="--skip-missing" not in flags,
        judged_docs_only="-J" in flags,
        max_docs_per_topic=_integer(flags, "-M", 0) if "-M" in flags else None,
        num_docs_in_coll=_integer(flags, "-N", 0),
        ignore_identical_ids="--ignore-identical-ids" in flags,
    ).evaluate(run)
    if result.missing_topics and not flags.keys() & {"-c", "--skip-missing"}:
        problem = unanswered_message(result.missing_topics, len(result))
        raise InputError(
            f"{problem}; pass -c to score them zero, or --skip-missing to leave them out", display_name(run)
        )
    if "--save" in flags:
        result.save(flags["--save"])
    lines = (_topic_lines(result, measures) if "-q" in flags else []) + (
        [] if "-n" in flags else _summary_lines(result, measures)
    )
    terminal.write("".join(lines), for_terminal=False)
    return 0


def _parse(words: list[str]) -> tuple[dict[str, str], list[str], list[str]]:
    try:
        pairs, files = gnu_getopt(words, _SHORT, list(_LONG))
    except GetoptError as error:
        _check_not_a_subcommand(words[0])
        raise InputError(f"{error}; see trec-eval -h") from None
    short = {"--" + name.rstrip("="): flag for name, flag in _LONG.items()}
    pairs = [(short.get(flag, flag), value) for flag, value in pairs]
    for flag, value in pairs:
        if flag in _UNSUPPORTED and (flag, value) not in _STANDARD_FORMATS:
            raise InputError(f"{flag} {value}".strip() + f" is not supported ({_UNSUPPORTED[flag]})")
    return dict(pairs), [value for flag, value in pairs if flag == "-m"], files


def _check_not_a_subcommand(word: str) -> None:
    if word in SUBCOMMANDS:
        raise InputError(f"the command comes before its options: trec-eval {word} ...")
    if word.isalpha() and not os.path.exists(word) and (near := suggestion(word, SUBCOMMANDS)):
        raise InputError(f"{quoted(word)} is neither a command nor a file{near}")


def _files(files: list[str]) -> tuple[str, str]:
    if len(files) != 2:
        _check_not_a_subcommand("".join(files[:1]))
        hint = "to compare runs, use `trec-eval compare`" if len(files) > 2 else "a run on standard input is written -"
        raise InputError(f"expected QRELS and RUN but got {counted(len(files), 'file')}; {hint}")
    return files[0], files[1]


def _integer(flags: dict[str, str], flag: str, default: int) -> int:
    try:
        return int(flags.get(flag, default))
    except ValueError:
        raise InputError(f"{flag} takes a whole number; got {quoted(flags[flag])}") from None


def _measures(spellings: list[str]) -> list[Measure]:
    """As in C, `-m all_trec -m P.7` replaces the group's cutoffs for P. Our own `P@7` adds to them."""
    replaced = {spelling.partition(".")[0] for spelling in spellings if "." in spelling}
    measures = select(spellings or "official")
    return sorted((each for each in measures if not (each.from_group and each.name in replaced)), key=_print_order)


def _print_order(measure: Measure) -> tuple[int, float]:
    parameter = measure.definition.parameter
    return list(CATALOG).index(measure.name), (measure.parameter or 0) if parameter and parameter.each else 0


def _template(measure: Measure, value_field: str) -> str:
    name = f"{measure.key:<22}".replace("{", "{{").replace("}", "}}")
    style = {"sum": "{%s:d}", "run": "{%s}", "text": "'{%s}'"}.get(measure.definition.summary, "{%s:6.4f}")
    return f"{name}\t{{0}}\t{style % value_field}\n"


def _topic_lines(result: EvalResult, measures: list[Measure]) -> list[str]:
    shown = [measure for measure in measures if measure.definition.summary not in ("run", "geometric")]
    template = "".join(_template(measure, str(result._keys.index(measure.key) + 1)) for measure in shown)
    return [template.format(topic, *row) for topic, row in result._counted.items()]


def _summary_lines(result: EvalResult, measures: list[Measure]) -> list[str]:
    values = {**result.aggregate(), "runid": result.run_id}
    return [_template(measure, "1").format("all", values[measure.key]) for measure in measures if measure.key in values]
