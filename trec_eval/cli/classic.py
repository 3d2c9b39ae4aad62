# SPDX-License-Identifier: MIT
"""`trec-eval [flags] QRELS RUN`: the flags and the output of NIST's C program."""

from __future__ import annotations

import os

from .. import Evaluator, __version__, parse_measures
from ..errors import InputError, counted, listed, quoted, suggestion, warn
from . import terminal
from .jobs import Workers
from .vocabulary import EVALUATING, JOBS, SUBCOMMANDS, for_evaluator, options_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .. import EvalResult, Measure
    from .vocabulary import InputOption

    Flags = dict[str, list[str]]  # The values of each flag that was given.

_INPUT_OPTIONS = options_for(*EVALUATING)
# The flag that each long spelling stands for.
_LONG = {
    "--help": "-h",
    "--version": "-v",
    "--query_eval_wanted": "-q",
    "--measure": "-m",
    "--nosummary": "-n",
    "--Rel_info_format": "-R",
    "--Results_format": "-T",
    "--Zscore": "-Z",
    "--Debug_level": "-D",
    "--Output_old_results_format": "-o",
    **{flag: flag for flag in ("--skip-missing", "--add-qrels", "--save", "--jobs")},
    **{option.spellings[-1]: option.flag for option in _INPUT_OPTIONS},
}
_SWITCHES = ("-h", "-v", "-q", "-n", "-o", *(option.flag for option in _INPUT_OPTIONS if option.kind == "switch"))
_REPEATABLE = ("-m", "--add-qrels", "--save", *(option.flag for option in _INPUT_OPTIONS if option.kind == "pairs"))
_UNSUPPORTED = {
    "-T": "other result formats",
    "-D": "debug output",
    "-o": "the old output format; use --save, or redirect the output",
}
_HELP = """\
Flags for QRELS RUN, as in NIST's trec_eval (RUN may be - for standard input):
  -m, --measure NAME               a measure or group; repeat for more (default: official)
  -q, --query_eval_wanted          also print each topic
  -n, --nosummary                  do not print the summary
  -c, --complete_rel_info_wanted   score unanswered judged topics as zero
      --skip-missing               leave unanswered judged topics out
  -l, --level_for_rel N            the lowest grade that counts as relevant (default: 1)
  -J, --Judged_docs_only           remove unjudged documents from the ranking
  -M, --Max_retrieved_per_topic N  keep the top N documents of each topic
  -N, --Number_docs_in_coll N      the size of the collection, for utility
  -R, --Rel_info_format FORMAT     qrels, qrels_jg, prefs or qrels_prefs (default: as -m needs)
  -Z, --Zscore FILE                print z-scores, from lines of `topic measure mean sd`
      --add-qrels FILE             more judgments, such as a filled work sheet; repeat for more
      --column ROLE=NAME           the column of a table that has this role; repeat for more
      --order score|rank|distance  what orders the run (distance: lowest score first)
      --systems NAME               the system to score, of several in the run's table
      --encoding NAME              the encoding of the text files (default: utf-8)
      --fractional-grades          allow grades such as 2.5
      --exclude FILE               remove these documents: lines of `topic document`, or JSON
      --ignore-identical-ids       remove a document whose id is its topic's
      --chunks RULE                rank documents by their best chunk: a separator, or same
      --chunk-map FILE             the same, by lines of `chunk document`, or JSON
{more}      --save FILE                  also save the result, for gate and --scores
      --jobs N                     worker processes (default: up to 8, for a large run)
  -h, --help                       this text; with -m NAME, explain that measure
  -v, --version
"""


def run_classic(words: list[str]) -> int:
    """Runs the C-style call, and returns its exit status."""
    flags, files = _parse(words)
    if "-h" in flags or not words:
        terminal.write(_help(flags), for_terminal=True)
        return 0 if words else 2
    if "-v" in flags:
        terminal.write(f"trec-eval {__version__} (Python; the measures of NIST trec_eval 10.0)\n", for_terminal=True)
        return 0
    qrels, run = _files(files)
    _check_paths(flags, files)
    _report(_evaluate(flags, qrels, run), flags)
    return 0


def _help(flags: Flags) -> str:
    """Explains the measures of -m, or else the whole command."""
    from .. import explain_measures

    if "-m" in flags:
        return explain_measures(*flags["-m"])
    jobs = ""
    for job, commands in JOBS.items():
        jobs += f"{job}:\n" + "".join(f"  {name:<10}{about}\n" for name, about in commands.items())
    more = ""
    for option in _INPUT_OPTIONS:
        if option.spellings[-1] not in _HELP.split():  # It needs no words of its own for one run.
            call = f"{option.flag} {option.metavar or ''}"
            more += f"      {call:<28} {option.about}\n"
    return (
        "usage: trec-eval [flags] QRELS RUN    score one run\n"
        "       trec-eval COMMAND ...          see trec-eval COMMAND -h\n\n"
        f"{jobs}\n{_HELP.format(more=more)}\nGroups and measures:\n{explain_measures()}"
    )


def _check_paths(flags: Flags, files: list[str]) -> None:
    """Refuses to read standard input twice, and to save over an input."""
    file_flags = ["-Z", "--add-qrels", *(option.flag for option in _INPUT_OPTIONS if option.kind == "file")]
    inputs = [*files, *(path for flag in file_flags for path in flags.get(flag, []))]
    if inputs.count("-") > 1:
        raise InputError("standard input (-) can stand for only one file")
    for path in flags.get("--save", []):
        if path == "-":
            raise InputError("--save needs a file name")
        terminal.refuse_overwriting(path, inputs)


def _evaluate(flags: Flags, qrels: str, run: str) -> EvalResult:
    """Scores the run. As in C, an unanswered topic is an error unless a flag says what to do with it."""
    jobs = int(_number("--jobs", flags["--jobs"][0], whole=True)) if "--jobs" in flags else None
    workers = Workers(jobs).reading([run])
    judgments = [qrels, *flags["--add-qrels"]] if "--add-qrels" in flags else qrels
    evaluator = Evaluator(judgments, _measures(flags["-m"]) if "-m" in flags else None, **_evaluator_keywords(flags))
    result = evaluator.evaluate(run, executor=workers if workers.count() > 1 else None)
    if (missing := result.missing_topics) and not flags.keys() & {"-c", "--skip-missing"}:
        raise InputError(
            f"the run does not answer {len(missing):,} of {len(result):,} judged topics ({listed(missing, 3)}); "
            "pass -c to score them zero, or --skip-missing to leave them out",
            "<stdin>" if run == "-" else run,
        )
    return result


def _report(result: EvalResult, flags: Flags) -> None:
    """Saves the result where asked, and prints it in the C tool's layout."""
    z_scores = flags["-Z"][0] if "-Z" in flags else None
    text = result.to_trec(per_topic="-q" in flags, summary="-n" not in flags, z_scores=z_scores)
    for path in flags.get("--save", []):
        result.save(path)
    for note in result.input_notes:  # The C tool's layout has no place for them.
        warn(note)
    terminal.write(text, for_terminal=False)


def _flags_and_files(words: list[str]) -> Iterator[tuple[str, str]]:
    """Yields (flag, value) or ("", file), by the rules of GNU's getopt.

    Python's own getopt imports `re`, which takes a sixth of the time of a small job.
    """
    rest = words[::-1]
    while rest:
        word = rest.pop()
        if word == "--":
            yield from (("", file) for file in reversed(rest))
            return
        if word == "-" or not word.startswith("-"):
            yield "", word
            continue
        written, attached = _split_option(word)
        flag = _flag_of(written, first_word=words[0])
        if flag not in _SWITCHES:
            if attached is None and not rest:
                raise InputError(f"option {written} needs a value; see trec-eval -h")
            yield flag, rest.pop() if attached is None else attached
            continue
        if attached is not None:
            if written.startswith("--") or attached.startswith("-"):
                _check_not_a_subcommand(words[0])
                raise InputError(f"option {written} takes no value; see trec-eval -h")
            rest.append("-" + attached)  # Letters together, as in -qc.
        yield flag, ""


def _split_option(word: str) -> tuple[str, str | None]:
    """Splits --measure=map or -mmap into the option and the text attached to it, if there is any."""
    if word.startswith("--"):
        written, sign, attached = word.partition("=")
        return written, attached if sign else None
    return word[:2], word[2:] or None


def _flag_of(written: str, first_word: str) -> str:
    """Finds the flag that a letter, a long spelling or the start of one stands for."""
    if written in _LONG:
        return _LONG[written]
    if written in _LONG.values():
        return written
    found = [name for name in _LONG if name.startswith(written)]
    if len(found) == 1:
        return _LONG[found[0]]
    _check_not_a_subcommand(first_word)
    problem = f"could be {listed(found)}" if found else "is not known"
    raise InputError(f"option {written} {problem}; see trec-eval -h")


def _parse(words: list[str]) -> tuple[Flags, list[str]]:
    """Sorts the words into flags and files."""
    flags: Flags = {}
    for flag, value in _flags_and_files(words):
        if flag in _UNSUPPORTED and (flag, value) != ("-T", "trec_results"):
            raise InputError(f"{flag} {value}".strip() + f" is not supported ({_UNSUPPORTED[flag]})")
        given = flags.setdefault(flag, [])
        given.append(value)
        if flag and flag not in _REPEATABLE and value != given[0]:
            raise InputError(f"{flag} is given twice, as {quoted(given[0])} and {quoted(value)}")
    return flags, flags.pop("", [])


def _evaluator_keywords(flags: Flags) -> dict[str, Any]:
    """Gives the keywords of `Evaluator`."""
    values = {option.keyword: _value(option, flags) for option in _INPUT_OPTIONS if option.flag in flags}
    keywords = {"complete_set_average": True, **for_evaluator(values)}
    keywords["strict_order"] = False
    if "-R" in flags:
        keywords["qrels_format"] = flags["-R"][0]
    return keywords


def _value(option: InputOption, flags: Flags) -> Any:
    """Gives the value of an option as the library takes it."""
    texts = flags[option.flag]
    if option.kind == "switch":
        return True
    if option.kind == "pairs":
        return _pairs(option, texts)
    if option.kind == "count":
        return _number(option.flag, texts[0], whole=True)
    if option.kind == "level":
        return _number(option.flag, texts[0], whole="--fractional-grades" not in flags)
    return texts[0]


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


def _pairs(option: InputOption, texts: list[str]) -> dict[str, str]:
    """Gathers the NAME=VALUE of an option that is repeated."""
    values: dict[str, str] = {}
    for text in texts:
        name, sign, value = text.partition("=")
        if not sign or values.setdefault(name, value) != value:
            named = str(option.metavar).partition("=")[0].lower()
            raise InputError(f"{option.flag} takes {option.metavar}, once for each {named}; got {quoted(text)}")
    return values


def _measures(spellings: list[str]) -> list[Measure]:
    """Parses the measures. As in C, `-m all_trec -m P.7` replaces the group's cutoffs for P; `P@7` adds to them."""
    replaced = {spelling.partition(".")[0] for spelling in spellings if "." in spelling}
    return [each for each in parse_measures(spellings) if not (each.from_group and each.name in replaced)]
