# SPDX-License-Identifier: MIT
"""The subcommands, a module each, and the frame that they share: parse, run, write.

A subcommand's module has `USAGE`, its forms of call; `add_options(parser)`; and `run(options, workers)`, which
returns a result. Its positional words are `options.files`. It may have an `EPILOG` for its help. One line in
`vocabulary.SUBCOMMANDS` makes it known.
"""

from __future__ import annotations

from argparse import SUPPRESS, Namespace
from importlib import import_module
from types import ModuleType

from ... import report_progress
from ...errors import InputError
from .. import output, terminal
from ..jobs import Workers
from ..parser import InputFile, Parser
from ..vocabulary import SUBCOMMANDS


def run_subcommand(command: str, words: list[str]) -> int:
    """Runs a subcommand on the words after its name, and returns the exit status."""
    module = import_module(f".{command}", __package__)
    try:
        options = _parse(_parser(command, module), words)
    except SystemExit:  # After -h.
        return 0
    formats = output.formats(options)
    values = [each for value in vars(options).values() for each in (value if isinstance(value, list) else [value])]
    output.protect(options, [each for each in values if isinstance(each, InputFile)])
    try:
        with report_progress(terminal.ProgressBar()):
            result = module.run(options, Workers(options.jobs))
    except InputError as error:
        if hasattr(options, "argument_files"):
            from ..argument_files import point_to_lines

            point_to_lines(error, options)
        raise
    output.write(result, options, formats)
    return int(getattr(result, "exit_code", 0))


def _parse(parser: Parser, words: list[str]) -> Namespace:
    if not any(word.startswith("@") for word in words):
        return parser.parse_intermixed_args(words)
    from ..argument_files import parse_with_files

    return parse_with_files(parser, words)


def _parser(command: str, module: ModuleType) -> Parser:
    usage = "\n       ".join(f"%(prog)s [options] {form}".rstrip() for form in module.USAGE)
    epilog = getattr(module, "EPILOG", None)
    parser = Parser(prog=f"trec-eval {command}", usage=usage, description=SUBCOMMANDS[command], epilog=epilog)
    parser.set_defaults(command=command)
    if any(form[:1].isupper() for form in module.USAGE):
        parser.add_argument("files", nargs="*", type=InputFile, help=SUPPRESS)
    module.add_options(parser)
    output.add_options(parser)
    add = parser.add_argument_group(
        "other", "@FILE reads more arguments from FILE, which may have # comments."
    ).add_argument
    add("--jobs", type=int, metavar="N", help="worker processes (default: up to 8, for work that is large enough)")
    add("-h", "--help", action="help", help="this text")
    return parser
