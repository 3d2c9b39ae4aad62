# SPDX-License-Identifier: MIT
"""Results to stdout; messages and progress to stderr. Either may be closed or full."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable

from ..errors import InputError, visible

_PATIENCE = 0.5  # Seconds before a bar appears.
_BAR = 30
_CLEAR = "\r\033[K"
# Each is one character wide, so that columns stay aligned.
_STAND_INS = dict(zip("▲▼↑↓−×±≤≥²–—…", "^v^v-x~<>2--."))


def write(text: str, *, for_terminal: bool) -> None:
    """Writes to standard output: text for a terminal in its encoding, and other formats in UTF-8."""
    out = sys.stdout
    if out is None:
        raise InputError("cannot write the output: standard output is closed")
    encoding = (for_terminal and getattr(out, "encoding", None)) or "utf-8"
    for sign, stand_in in _STAND_INS.items():
        if not sign.encode(encoding, "ignore"):
            text = text.replace(sign, stand_in)
    try:
        if hasattr(out, "reconfigure"):
            out.reconfigure(encoding=encoding, errors="backslashreplace")
        out.write(text)
        out.flush()
    except BrokenPipeError:
        pass  # The reader has seen enough, as with `| head`. A gate keeps its exit status.
    except OSError as error:
        raise InputError(f"cannot write the output: {error.strerror}") from error


def tell(*lines: str) -> None:
    message = "\n".join(map(visible, lines))
    _to_stderr(f"{_CLEAR if _is_watched() else ''}trec-eval: {message}\n")


def _is_watched() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _to_stderr(text: str) -> None:
    try:
        if sys.stderr is not None:
            sys.stderr.write(text)
            sys.stderr.flush()
    except OSError:
        pass  # There is nowhere left to say so. The exit status and the result's notes still tell.


def drop_unwritten() -> None:
    """Drops output that could not be written. Python would try again as it exits, and change the exit status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def is_same_file(path: str, other: str | int) -> bool:
    """Tells whether a path leads to the same file as another path, or as a descriptor."""
    try:
        return os.path.samestat(os.stat(path), os.stat(other))
    except OSError:
        return False


def refuse_overwriting(output: str, inputs: Iterable[str]) -> None:
    """Refuses an output that has no folder, or that is an input, also through a link or standard input."""
    if not os.path.isdir(os.path.dirname(output) or ".") or os.path.isdir(output):
        raise InputError("cannot write the file: it is a folder, or its folder does not exist", output)
    if os.path.isfile(output) and any(is_same_file(output, 0 if path == "-" else path) for path in inputs):
        raise InputError("this file is also an input, so it will not be overwritten", output)


class ProgressBar:
    """A callback for `report_progress`, which draws only on a terminal."""

    def __init__(self) -> None:
        self._next_drawing = time.monotonic() + _PATIENCE if _is_watched() else float("inf")
        self._shown = False

    def __call__(self, stage: str, done: int, total: int) -> None:
        if done == total and self._shown:
            self._shown = False
            _to_stderr(_CLEAR)
        elif done < total and time.monotonic() >= self._next_drawing:
            self._next_drawing, self._shown = time.monotonic() + 0.1, True
            bar = "#" * (_BAR * done // total)
            _to_stderr(f"{_CLEAR}{stage} [{bar:.<{_BAR}}] {done / total:4.0%}")
