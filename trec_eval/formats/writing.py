# SPDX-License-Identifier: MIT
"""Write a file whole or not at all."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from importlib import import_module

from ..errors import InputError, quoted
from .source import COMPRESSORS


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 beside the target, then rename, so that a failure leaves the old file as it was."""
    if not isinstance(path, (str, os.PathLike)):
        raise InputError(f"path must name a file; got {quoted(path)}")
    name = os.fspath(path)
    data = text.encode(errors="backslashreplace")
    compressor = COMPRESSORS.get(os.path.splitext(name)[1].lower())
    if compressor:
        data = import_module(compressor).compress(data)
    try:
        if os.path.exists(name) and not os.path.isfile(name):
            # A device or pipe, such as /dev/stdout, must not be replaced.
            with open(name, "wb") as stream:
                stream.write(data)
        else:
            _replace(os.path.realpath(name), data)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror or error}", name) from error


def _replace(target: str, data: bytes) -> None:
    draft = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            if os.path.exists(target):
                shutil.copymode(target, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
