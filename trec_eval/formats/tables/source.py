# SPDX-License-Identifier: MIT
"""A path, an open file or standard input, as text that can be read more than once."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Container, Iterator
from importlib import import_module

from ..._lazy import Any
from ...errors import InputError, quoted

MAX_LINE = 1 << 20
MAX_LOG_LINE = 256 << 20  # A line of a log may hold a whole ranking, with the documents' text.
# Small enough that a block's tokens stay in the processor's cache.
BLOCK = 1 << 16
_GLANCE = 1 << 12
_COMPRESSION = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\0": "lzma", **{b"BZh%d1AY" % n: "bz2" for n in range(10)}}
COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_DATA_SUFFIXES = (".run", ".txt", ".tsv", ".csv", ".json", ".jsonl", ".trec", ".res", ".out", ".eval")
_BINARY = {
    b"PAR1": "a Parquet file",
    b"ARROW1": "an Arrow file",
    b"PK\3\4": "an Excel workbook or another zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x93NUMPY": "a NumPy file",
    b"\x89HDF": "an HDF5 file",
    b"SQLite f": "an SQLite database",
    **{bytes([128, protocol]): "a pickle" for protocol in range(2, 6)},
}


def is_file(source: object) -> bool:
    return isinstance(source, (str, os.PathLike)) or hasattr(source, "readline")


def display_name(source: Any) -> str:
    if isinstance(source, (str, os.PathLike)):
        return "<stdin>" if source == "-" else os.fsdecode(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) and name else "<file>"


def short_name(name: str) -> str:
    """For notes, which end up in papers: no folders."""
    return os.path.basename(name)


def without_suffixes(path: str) -> str:
    """`runs/bm25.run.gz` to `runs/bm25`. Unknown suffixes are part of the name, as in `run.bm25`."""
    return _without(without_compression(path), _DATA_SUFFIXES)


def without_compression(path: str) -> str:
    return _without(path, COMPRESSORS)


def _without(path: str, suffixes: Container[str]) -> str:
    stem, suffix = os.path.splitext(path)
    return stem if suffix.lower() in suffixes else path


def is_comment(line: str) -> bool:
    # A spreadsheet's error in a row's first cell must be reported, not skipped with its row.
    return line[:1] == "#" and not line.startswith(("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"))


class Source:
    """Use in a `with` block. Each call of `blocks`, `head` or `text` starts from the top, even after that block."""

    def __init__(self, source: Any, encoding: str = "utf-8", *, is_log: bool = False) -> None:
        self.name = display_name(source)
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except (LookupError, ValueError):
            raise InputError(f"unknown text encoding {quoted(encoding)}; try utf-8, utf-16 or cp1252") from None
        # An open text file has been decoded already, and is recorded as UTF-8.
        self.encoding = "utf-8" if hasattr(source, "encoding") else encoding
        self.longest_line = MAX_LOG_LINE if is_log else MAX_LINE
        self.comments: dict[int, str] = {}  # By line: those met so far that may be more than a remark.
        self._start = b""
        self._path, self._file = source, None
        stream = source
        if source == "-":
            stream = getattr(sys.stdin, "buffer", sys.stdin) or io.BytesIO()
        elif not hasattr(source, "readline"):
            stream = self._file = self._open(source)
        if self._file is None or not stream.seekable():
            stream, self._path = recorded(stream, self), None
        self._bytes = stream

    def _open(self, path: Any) -> io.BufferedIOBase:
        if "\n" in self.name or "\0" in self.name:
            raise InputError(f"expected a path but got text, {quoted(self.name)}; wrap text in io.StringIO")
        if os.path.isdir(path):
            raise self.error("this is a folder, not a file")
        try:
            if not hasattr(path, "span"):
                return open(path, "rb")
            with open(path, "rb") as file:  # A `Piece`.
                file.seek(path.span.start)
                return io.BytesIO(file.read(len(path.span)))
        except OSError as error:
            raise self.error(f"cannot open the file: {error.strerror}") from None

    def __enter__(self) -> Source:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._file is not None:
            self._file.close()

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, self.name, line)

    @property
    def compression(self) -> str | None:
        """The module that reads it. Known once anything has been read."""
        return next((name for magic, name in _COMPRESSION.items() if self._start.startswith(magic)), None)

    def _not_text(self, sign: str, line: int | None = None) -> InputError:
        if self._start.startswith(b"PK") and self.name.endswith(".eval"):
            return self.error("this .eval log is an archive, not text; convert it to JSON with the tool that wrote it")
        for magic, kind in _BINARY.items():
            if self._start.startswith(magic):
                return self.error(f"this is {kind}, not text; save it as CSV, or load it in Python and pass the frame")
        return self.error(
            f"not {self.encoding.upper()} text ({sign}): this is a binary file or has another encoding, such as "
            "UTF-16 or cp1252; save it as UTF-8, or name the encoding of all the files with --encoding (encoding=)",
            line,
        )

    def _chunks(self, size: int = 0) -> Iterator[str]:
        """Text with "\\n" line ends, cut at line ends unless a line passes the limit. A size of -1 reads it all."""
        module = text = None
        is_reopened = self._bytes.closed
        if is_reopened:
            self._bytes = self._open(self._path)
        try:
            self._bytes.seek(0)
            self._start = self._bytes.read(8)
            self._bytes.seek(0)
            module = self.compression
            data = import_module(module).open(self._bytes) if module else self._bytes
            text = io.TextIOWrapper(data, encoding=self.encoding)
            while chunk := text.read(size or BLOCK):
                # Joining files leaves byte-order marks in the middle too.
                yield (chunk + text.readline(self.longest_line + 1)).replace("\ufeff", "")
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 12, 0) : error.end + 12]
            raise self._not_text(f"near {near!r}") from None
        except Exception as error:  # Each decompressor has error classes of its own.
            if module is None and not isinstance(error, (OSError, ValueError)):
                raise
            problem = f"cut-off or corrupt compressed ({module}) file" if module else "cannot read the file"
            raise self.error(f"{problem}: {error}") from error
        finally:
            if text is not None and not text.closed:
                text.detach()
            if is_reopened:
                self._bytes.close()

    def text(self) -> str:
        return "".join(self._chunks(-1))

    def opening(self) -> str:
        """The first text that is not blank."""
        return next(filter(None, map(str.lstrip, self._chunks(_GLANCE))), "")

    def is_json(self) -> bool:
        opening = self.opening()
        if opening and without_compression(self.name).lower().endswith((".json", ".jsonl")):
            return True
        # A title may start with a bracket too.
        return opening[:1] == "{" or (opening[:1] == "[" and opening[1:].lstrip()[:1] in '[{]"')

    def blocks(
        self,
        *,
        keep_comments: bool = False,
        size: int = 0,
        cut: Callable[[str], tuple[int, Any]] = lambda text: (text.count("\n"), None),
    ) -> Iterator[tuple[range, str, Any]]:
        """Whole lines, each ending in a newline: their numbers, their text, and what `cut` makes of it.

        `cut` also counts the lines, which costs time unless it comes with other work. Comment lines come out blank.
        """
        first, longest = 1, self.longest_line
        for block in self._chunks(size):
            if not block.endswith("\n"):
                block += "\n"
            if len(block) > longest and len(block) - block.rfind("\n", 0, -1) - 2 > longest:
                line = first + block.count("\n") - 1
                raise self.error(f"the line is longer than the limit of {longest >> 20} MiB", line)
            if "\0" in block:
                raise self._not_text("it holds a NUL byte", first + block.count("\n", 0, block.index("\0")))
            if not keep_comments and "#" in block and (block[0] == "#" or "\n#" in block):
                block = self._without_comments(block, first)
            count, made = cut(block)
            yield range(first, first + count), block, made
            first += count

    def _without_comments(self, block: str, first: int) -> str:
        lines = block.split("\n")
        for at, line in enumerate(lines):
            if is_comment(line):
                lines[at] = ""
                if line[1:2] != " " or '"' in line:
                    self.comments[first + at] = line
        return "\n".join(lines)

    def head(self, most: int = 30) -> list[tuple[int, str]]:
        """The first lines that are not blank, with their numbers."""
        found = []
        for numbers, block, _ in self.blocks(size=_GLANCE):
            for number, line in zip(numbers, block.split("\n")):
                if line.strip(" \t\v\f,;"):
                    found.append((number, line))
                    if len(found) == most:
                        return found
        if not found:
            raise self.error("the file is empty")
        return found


_IN_MEMORY = 8 << 20


def recorded(stream: Any, owner: object) -> io.BufferedReader:
    """A stream that can be rewound for as long as `owner` lives."""
    import weakref  # It is slow to load, and only streams need it.

    replay: io.BufferedReader = io.BufferedReader(_Replay(stream))
    weakref.finalize(owner, replay.close)
    return replay


class _Replay(io.RawIOBase):
    """Reads a binary or text stream as bytes. Closing leaves that stream open: it is the caller's."""

    def __init__(self, stream: Any) -> None:
        from tempfile import SpooledTemporaryFile  # It is slow to load, and only streams need it.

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
