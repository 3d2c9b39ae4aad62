# SPDX-License-Identifier: MIT
"""`trec-eval [flags] QRELS RUN`: the flags and the output of NIST's C program."""

from __future__ import annotations

import os

from .. import Evaluator, __version__, parse_measures
from ..errors import InputError, counted, listed, quoted, suggestion, warn
from . import terminal
from .names import SUBCOMMANDS
from .workers import Workers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .. import Measure

    Flags = dict[str, list[str]]

_LONG = {
    "--help": "-h",
    "--version": "-v",
    "--query_eval_wanted": "-q",
    "--measure": "-m",
    "--complete_rel_info_wanted": "-c",
    "--level_for_rel": "-l",
    "--nosummary": "-n",
    "--Judged_docs_only": "-J",
    "--Number_docs_in_coll": "-N",
    "--Max_retrieved_per_topic": "-M",
    "--Rel_info_format": "-R",
    "--Results_format": "-T",
    "--Zscore": "-Z",
    "--Debug_level": "-D",
    "--Output_old_results_format": "-o",
    "--skip-missing": "--skip-missing",
    "--ignore-identical-ids": "--ignore-identical-ids",
    "--save": "--save",
    "--column": "--column",
    "--order": "--order",
    "--exclude": "--exclude",
    "--encoding": "--encoding",
    "--systems": "--systems",
    "--jobs": "--jobs",
    "--fractional-grades": "--fractional-grades",
}
_SWITCHES = (
    "-h",
    "-v",
    "-q",
    "-c",
    "-n",
    "-J",
    "-o",
    "--skip-missing",
    "--ignore-identical-ids",
    "--fractional-grades",
)
_UNSUPPORTED = {
    "-T": "other result formats",
    "-D": "debug output",
    "-o": "the old output format; use --save, or redirect the output",
}
_REPEATABLE = ("-m", "--column", "--save")
_NUMBERS = {"-l": "relevance_level", "-M": "max_docs_per_topic", "-N": "num_docs_in_coll"}
_WORDS = {
    "-R": "qrels_format",
    "--order": "order",
    "--exclude": "exclude",
    "--encoding": "encoding",
    "--systems": "systems",
}


def run_classic(words: list[str]) -> int:
    flags, files = _parse(words)
    if "-h" in flags or not words:
        from .. import explain_measures
        from .help import usage

        terminal.write(explain_measures(*flags["-m"]) if "-m" in flags else usage(), for_terminal=True)
        return 0 if words else 2
    if "-v" in flags:
        terminal.write(f"trec-eval {__version__} (Python; the measures of NIST trec_eval 10.0)\n", for_terminal=True)
        return 0
    qrels, run = _files(files)
    inputs = [*files, *flags.get("-Z", []), *flags.get("--exclude", [])]
    if inputs.count("-") > 1:
        raise InputError("standard input (-) can stand for only one file")
    for path in flags.get("--save", []):
        if path == "-":
            raise InputError("--save needs a file name")
        terminal.refuse_overwriting(path, inputs)
    workers = Workers(int(_number("--jobs", flags["--jobs"][0], whole=True)) if "--jobs" in flags else None).reading(
        [run]
    )
    evaluator = Evaluator(qrels, _measures(flags["-m"]) if "-m" in flags else None, **_options(flags))
    result = evaluator.evaluate(run, executor=workers if workers.count() > 1 else None)
    if (missing := result.missing_topics) and not flags.keys() & {"-c", "--skip-missing"}:
        raise InputError(
            f"the run does not answer {len(missing):,} of {len(result):,} judged topics ({listed(missing, 3)}); "
            "pass -c to score them zero, or --skip-missing to leave them out",
            "<stdin>" if run == "-" else run,
        )
    z_scores = flags["-Z"][0] if "-Z" in flags else None
    text = result.to_trec(per_topic="-q" in flags, summary="-n" not in flags, z_scores=z_scores)
    for path in flags.get("--save", []):
        result.save(path)
    for note in result.input_notes:  # The C tool's layout has no place for them.
        warn(note)
    terminal.write(text, for_terminal=False)
    return 0


def _flags_and_files(words: list[str]) -> Iterator[tuple[str, str]]:
    """(flag, value), or ("", file), by the rules of GNU's getopt. Python's imports `re`: a sixth of a small job."""
    rest = words[::-1]
    while rest:
        word = rest.pop()
        if word == "--":
            yield from (("", file) for file in reversed(rest))
            return
        if word[:1] != "-" or word == "-":
            yield "", word
            continue
        if word[:2] == "--":
            written, attached, value = word.partition("=")
            found = [written] if written in _LONG else [name for name in _LONG if name.startswith(written)]
        else:
            written, attached, value = word[:2], word[2:], word[2:]
            found = [name for name, flag in _LONG.items() if flag == written]
        flag = _LONG[found[0]] if len(found) == 1 else ""
        if not flag or (attached and flag in _SWITCHES and (len(written) > 2 or value[0] == "-")):
            _check_not_a_subcommand(words[0])
            problem = "takes no value" if flag else f"could be {listed(found)}" if found else "is not known"
            raise InputError(f"option {written} {problem}; see trec-eval -h")
        if attached and flag in _SWITCHES:  # Letters together, as in -qc.
            rest.append("-" + value)
        elif not (attached or flag in _SWITCHES or rest):
            raise InputError(f"option {written} needs a value; see trec-eval -h")
        yield flag, "" if flag in _SWITCHES else value if attached else rest.pop()


def _parse(words: list[str]) -> tuple[Flags, list[str]]:
    flags: Flags = {}
    for flag, value in _flags_and_files(words):
        if flag in _UNSUPPORTED and (flag, value) != ("-T", "trec_results"):
            raise InputError(f"{flag} {value}".strip() + f" is not supported ({_UNSUPPORTED[flag]})")
        given = flags.setdefault(flag, [])
        given.append(value)
        if flag and flag not in _REPEATABLE and value != given[0]:
            raise InputError(f"{flag} is given twice, as {quoted(given[0])} and {quoted(value)}")
    return flags, flags.pop("", [])


def _options(flags: Flags) -> dict[str, Any]:
    """The keywords of `Evaluator`."""
    if "-c" in flags and "--skip-missing" in flags:
        raise InputError("-c and --skip-missing exclude each other")
    fractional = "--fractional-grades" in flags
    return {
        **{
            name: _number(flag, flags[flag][0], whole=flag != "-l" or not fractional)
            for flag, name in _NUMBERS.items()
            if flag in flags
        },
        **{name: flags[flag][0] for flag, name in _WORDS.items() if flag in flags},
        "complete_set_average": "--skip-missing" not in flags,
        "judged_docs_only": "-J" in flags,
        "ignore_identical_ids": "--ignore-identical-ids" in flags,
        "fractional_grades": fractional,
        "columns": _columns(flags.get("--column", [])),
        "strict_order": False,
    }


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


def _number(flag: str, text: str, *, whole: bool) -> float:
    try:
        value = float(text)
    except ValueError:
        value = None
    if value is None or "_" in text or (whole and not value.is_integer()):
        hint = ", unless --fractional-grades is given" if flag == "-l" and value is not None else ""
        raise InputError(f"{flag} takes a {'whole ' if whole else ''}number{hint}; got {quoted(text)}")
    return int(value) if value.is_integer() else value


def _columns(pairs: list[str]) -> dict[str, str] | None:
    columns: dict[str, str] = {}
    for pair in pairs:
        role, equals, name = pair.partition("=")
        if not equals or columns.setdefault(role, name) != name:
            raise InputError(f"--column takes ROLE=NAME, once for each role; got {quoted(pair)}")
    return columns or None


def _measures(spellings: list[str]) -> list[Measure]:
    """As in C, `-m all_trec -m P.7` replaces the group's cutoffs for P. Our own `P@7` adds to them."""
    replaced = {spelling.partition(".")[0] for spelling in spellings if "." in spelling}
    return [each for each in parse_measures(spellings) if not (each.from_group and each.name in replaced)]
