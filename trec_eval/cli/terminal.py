# SPDX-License-Identifier: MIT
"""Results to stdout; messages and progress to stderr."""

from __future__ import annotations

import os
import sys
import time

from ..errors import InputError, visible
from ..render.document import HIGHER, LOWER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_PATIENCE = 0.5  # Seconds before a bar appears.
_BAR = 30


def write(text: str, *, for_terminal: bool) -> None:
    """Text for a terminal fits its encoding. Other formats are files, and always UTF-8."""
    out = sys.stdout
    encoding = (for_terminal and getattr(out, "encoding", None)) or "utf-8"
    if not (HIGHER + LOWER).encode(encoding, "ignore"):
        text = text.replace(HIGHER, "^").replace(LOWER, "v")
    try:
        if hasattr(out, "reconfigure"):
            out.reconfigure(encoding=encoding, errors="backslashreplace")
        out.write(text)
        out.flush()
    except BrokenPipeError:
        pass  # The reader has seen enough, as with `| head`. A gate keeps its exit status.
    except OSError as error:
        raise InputError(f"cannot write the output: {error.strerror}") from error


def tell(message: str) -> None:
    clear = "\r\033[K" if sys.stderr.isatty() else ""
    print(f"{clear}trec-eval: {visible(message)}", file=sys.stderr)


def refuse_overwriting(output: str, inputs: Iterable[str]) -> None:
    """Links and redirected standard input count too. Also fails early if the folder is not there."""
    if not os.path.isdir(os.path.dirname(output) or ".") or os.path.isdir(output):
        raise InputError("cannot write the file: it is a folder, or its folder does not exist", output)
    for path in inputs if os.path.isfile(output) else ():
        try:
            same = os.path.samestat(os.stat(output), os.stat(0 if path == "-" else path))
        except OSError:
            continue
        if same:
            raise InputError("this file is also an input, so it will not be overwritten", output)


class ProgressBar:
    """A callback for `report_progress`, which draws only on a terminal."""

    def __init__(self) -> None:
        self._next_drawing = time.monotonic() + _PATIENCE if sys.stderr.isatty() else float("inf")
        self._shown = False

    def __call__(self, stage: str, done: int, total: int) -> None:
        if done == total and self._shown:
            self._shown = False
            print("\r\033[K", end="", file=sys.stderr, flush=True)
        elif done < total and time.monotonic() >= self._next_drawing:
            self._next_drawing, self._shown = time.monotonic() + 0.1, True
            bar = "#" * (_BAR * done // total)
            print(f"\r{stage} [{bar:.<{_BAR}}] {done / total:4.0%}", end="", file=sys.stderr, flush=True)
