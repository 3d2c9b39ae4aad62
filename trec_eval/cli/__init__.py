# SPDX-License-Identifier: MIT
"""The `trec-eval` command: a thin front, with no arithmetic."""

from __future__ import annotations

import gc
import os
import sys
import warnings

from ..errors import InputError, TrecEvalWarning
from . import terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

SUBCOMMANDS = {
    "compare": "test candidates against a baseline",
    "pairs": "test all pairs of systems",
    "gate": "exit 0 only if a candidate is shown to be no worse than a margin",
    "power": "how many topics a difference needs",
    "audit": "each test's false-positive rate on data shaped like yours",
    "simulate": "false-positive rates on named distributions",
    "model": "ANOVA, mixed model and reliability",
    "demo": "compare runs of a small synthetic collection",
}
_BAD_INPUT, _INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", TrecEvalWarning)
            warnings.showwarning = lambda message, *_, **__: terminal.tell(f"warning: {message}")
            if words and words[0] in SUBCOMMANDS:
                from .commands import run_subcommand

                return run_subcommand(words[0], words[1:])
            from .classic import run_classic

            return run_classic(words)
    except InputError as error:
        terminal.tell(str(error))
        return _BAD_INPUT
    except MemoryError:
        terminal.tell("out of memory")  # Not Python's status 1, which the gate uses for a regression.
        return _BAD_INPUT
    except KeyboardInterrupt:
        terminal.tell("interrupted")
        return _INTERRUPTED


def run() -> None:
    """The program's entry point."""
    # Our data has no reference cycles, and looking for them among millions of rows is slow.
    gc.set_threshold(1_000_000)
    status = main()
    try:
        sys.stdout.flush()
    except OSError:
        # Else Python tries the failed write again as it exits, and complains.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
