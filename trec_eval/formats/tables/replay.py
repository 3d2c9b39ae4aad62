# SPDX-License-Identifier: MIT
"""Make a pipe rewindable, by recording what has been read from it."""

from __future__ import annotations

import io
import weakref
from tempfile import SpooledTemporaryFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_IN_MEMORY = 8 << 20


def recorded(stream: Any, owner: object) -> io.BufferedReader:
    """A stream that can be rewound for as long as `owner` lives."""
    replay: io.BufferedReader = io.BufferedReader(_Replay(stream))
    weakref.finalize(owner, replay.close)
    return replay


class _Replay(io.RawIOBase):
    """Reads a binary or text stream as bytes. Closing leaves that stream open: it is the caller's."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._record = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._record.seek(offset, whence)
        return self._record.tell()

    def readinto(self, buffer: Any) -> int:
        data = self._record.read(len(buffer))
        if not data and self._stream is not None:
            fresh = self._stream.read(1 << 16)
            if not fresh:
                self._stream = None
            position = self._record.tell()
            self._record.write(fresh.encode() if isinstance(fresh, str) else fresh)
            self._record.seek(position)
            data = self._record.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._record.close()
        super().close()
