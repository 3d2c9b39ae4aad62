# SPDX-License-Identifier: MIT
"""Write a file whole or not at all."""

from __future__ import annotations

import os
import re
import shutil
import sys
from contextlib import suppress
from importlib import import_module

from ..errors import InputError, quoted
from .tables.source import COMPRESSORS

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(\d+)(?:/task/\d+)?)/fd/(\d{1,9})")
_MOST_LINKS = 40  # Linux follows no more.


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
        process, descriptor = _stream_behind(name)
        if process == os.getpid():
            _write_to_descriptor(descriptor, data)
        elif process or (os.path.exists(name) and not os.path.isfile(name)):
            # A device, a pipe or another process's stream must be neither replaced nor emptied.
            with open(name, "ab") as stream:
                stream.write(data)
        else:
            _replace(os.path.realpath(name), data)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror or error}", name) from error


def _stream_behind(name: str) -> tuple[int, int]:
    """The process and descriptor that a name such as /dev/stdout leads to, or zeros.

    Links are followed one at a time, since the last would lead on to the file that the stream was redirected to.
    """
    for _ in range(_MOST_LINKS):
        folder, last = os.path.split(name)
        match = _DESCRIPTOR.fullmatch(os.path.join(os.path.realpath(folder), last))
        if match:
            return int(match[1] or os.getpid()), int(match[2])
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return 0, 0


def _write_to_descriptor(descriptor: int, data: bytes) -> None:
    """Opening the stream again by name would start at another position, and one writer would overwrite the other."""
    for earlier in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            earlier.flush()
    try:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
    except BrokenPipeError:
        if descriptor != 1:  # There the reader has seen enough, as with `| head`.
            raise


def _replace(target: str, data: bytes) -> None:
    # A rename needs no right to write the file, and root has that right to any.
    if os.path.exists(target) and not (os.stat(target).st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError("it is read-only")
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
