# SPDX-License-Identifier: MIT
"""The `trec-eval` command: a thin front on the public API, with no arithmetic.

`classic` is the C-style call, and `commands/` has a module for each subcommand. The other modules are their parts:
`vocabulary`, `parser`, `argument_files` and `flags` for the options; `patterns`, `paths`, `inputs` and `loading` from
words to `Scores`; `output` and `terminal` for what is written; `jobs` and `processes` for work in parallel.
"""

from __future__ import annotations

import gc
import os
import sys
import warnings
from collections.abc import Sequence

from ..errors import InputError, TrecEvalWarning
from . import terminal
from .vocabulary import SUBCOMMANDS

# Python's own status for a failure is 1, which the gate needs for a regression. So nothing may escape.
_FAILED, _INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    told = set()

    def tell_once(message: object, *_: object, **__: object) -> None:
        if str(message) not in told:
            told.add(str(message))
            terminal.tell(f"warning: {message}")

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", TrecEvalWarning)
            warnings.showwarning = tell_once
            return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        terminal.tell("interrupted")
        return _INTERRUPTED
    except InputError as error:
        terminal.tell(*str(error).split("\n"))
    except MemoryError:
        terminal.tell("out of memory")
    except Exception as error:
        from traceback import extract_tb

        place = extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}, line {place.lineno}"
        terminal.tell(f"internal error, which is a bug in trec_eval: {type(error).__name__}: {error} ({where})")
    return _FAILED


def _dispatch(words: list[str]) -> int:
    if words and words[0] in SUBCOMMANDS:
        from .commands import run_subcommand

        return run_subcommand(words[0], words[1:])
    from .classic import run_classic

    return run_classic(words)


def run() -> None:
    """Runs the command as a program, and exits with its status."""
    if hasattr(gc, "set_threshold"):  # PyPy has none.
        # Our data has no reference cycles, and looking for them among millions of rows is slow.
        gc.set_threshold(1_000_000)
    status = main()
    terminal.drop_unwritten()
    if hasattr(gc, "freeze"):
        gc.freeze()  # Else Python looks for cycles several times as it exits.
    sys.exit(status)
