# SPDX-License-Identifier: MIT
"""Saved results among the runs of a command line."""

from __future__ import annotations

import sys

from .. import Scores
from ..errors import InputError
from .workers import is_stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .. import EvalResult


def saved_result(source: Any) -> EvalResult | None:
    """None for a run. Also for a damaged file, which is explained when it is scored."""
    if isinstance(source, str) and _starts_with_an_id(source):
        return None
    from .. import EvalResult

    try:
        return EvalResult.read(source)
    except InputError:
        return None


def _starts_with_an_id(path: str) -> bool:
    """As a TREC run does, which then needs no JSON reader loaded. Of compressed files, only bzip2's start so."""
    try:
        with open(path, "rb") as file:
            start = file.read(3)
    except OSError:
        return False
    return start[:1].isalnum() and start != b"BZh"


def stored_measures(paths: dict[str, list[Any]]) -> list[str]:
    """The measures that can be compared, of the first saved result if there is one.

    A pipe can be read only once, so its place in `paths` is taken by a copy.
    """
    for sources in paths.values():
        source = path = sources[0]
        if is_stream(path):
            source = sources[0] = _copy(path)
        result = saved_result(source)
        if source is not path:
            source.seek(0)
        if result is not None:
            return list(Scores.read(result).measures)
    return []


def _copy(path: str) -> Any:
    import shutil
    import tempfile

    try:
        copy: Any = tempfile.TemporaryFile()  # noqa: SIM115 (it is read later)
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stream:
            shutil.copyfileobj(stream, copy)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from error
    copy.raw.name = "standard input" if path == "-" else path  # For messages.
    copy.seek(0)
    return copy
