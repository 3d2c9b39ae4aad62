# SPDX-License-Identifier: MIT
"""A path, an open file or standard input, as UTF-8 text that can be read more than once."""

from __future__ import annotations

import io
import os
import sys
from importlib import import_module

from ..errors import InputError, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator
    from typing import Any

MAX_LINE = 1 << 20
# Small enough that a block's tokens stay in the processor's cache.
BLOCK = 1 << 16
_COMPRESSION = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\0": "lzma", **{b"BZh%d1AY" % n: "bz2" for n in range(10)}}
_TAB_TO_SPACE, _PRINTABLE = bytes.maketrans(b"\t", b" "), bytes(range(33, 256))
COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_DATA_SUFFIXES = (".run", ".txt", ".tsv", ".csv", ".json", ".jsonl", ".trec", ".res", ".out", ".eval")


def is_file(source: object) -> bool:
    return isinstance(source, (str, os.PathLike)) or hasattr(source, "readline")


def display_name(source: Any) -> str:
    if isinstance(source, (str, os.PathLike)):
        return "<stdin>" if source == "-" else os.fsdecode(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) and name else "<file>"


def without_suffixes(path: str) -> str:
    """`runs/bm25.run.gz` to `runs/bm25`. Unknown suffixes are part of the name, as in `run.bm25`."""
    return _without(without_compression(path), _DATA_SUFFIXES)


def without_compression(path: str) -> str:
    return _without(path, COMPRESSORS)


def _without(path: str, suffixes: Container[str]) -> str:
    stem, suffix = os.path.splitext(path)
    return stem if suffix.lower() in suffixes else path


def _is_comment(line: str) -> bool:
    # A spreadsheet's error in a row's first cell must be reported, not skipped with its row.
    return line[:1] == "#" and not line.startswith(("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"))


class Source:
    """Use in a `with` block. Each call of `blocks`, `head` or `text` starts from the top."""

    def __init__(self, source: Any) -> None:
        self.name = display_name(source)
        self._file: Any = None
        stream = source
        if source == "-":
            stream = getattr(sys.stdin, "buffer", sys.stdin) or io.BytesIO()
        elif not hasattr(source, "readline"):
            stream = self._file = self._open(source)
        if self._file is None or not stream.seekable():
            from .replay import Replay

            stream = io.BufferedReader(Replay(stream))
        self._bytes = stream

    def _open(self, path: Any) -> io.BufferedReader:
        if "\n" in self.name or "\0" in self.name:
            raise InputError(f"expected a path but got text, {quoted(self.name)}; wrap text in io.StringIO")
        if os.path.isdir(path):
            raise self.error("this is a folder, not a file")
        try:
            return open(path, "rb")
        except OSError as error:
            raise self.error(f"cannot open the file: {error.strerror}") from None

    def __enter__(self) -> Source:
        return self

    def __exit__(self, *exception: object) -> None:
        self._bytes.close()
        if self._file is not None:
            self._file.close()

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, self.name, line)

    def _chunks(self) -> Iterator[str]:
        """Text with "\\n" line ends, cut at line ends unless a line passes the limit."""
        module = text = None
        try:
            self._bytes.seek(0)
            start = self._bytes.read(8)
            self._bytes.seek(0)
            module = next((name for magic, name in _COMPRESSION.items() if start.startswith(magic)), None)
            data = import_module(module).open(self._bytes) if module else self._bytes
            text = io.TextIOWrapper(data, encoding="utf-8")
            while chunk := text.read(BLOCK):
                # Joining files leaves byte-order marks in the middle too.
                yield (chunk + text.readline(MAX_LINE + 1)).replace("\ufeff", "")
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 12, 0) : error.end + 12]
            raise self.error(
                f"not UTF-8 text (near {near!r}): this is a binary file or has another encoding, "
                "such as UTF-16 or Latin-1; save it as UTF-8"
            ) from None
        except Exception as error:  # Each decompressor has error classes of its own.
            if module is None and not isinstance(error, (OSError, ValueError)):
                raise
            problem = f"cut-off or corrupt compressed ({module}) file" if module else "cannot read the file"
            raise self.error(f"{problem}: {error}") from error
        finally:
            if text is not None and not text.closed:
                text.detach()

    def text(self) -> str:
        return "".join(self._chunks())

    def opening(self) -> str:
        """The first text that is not blank."""
        return next(filter(None, map(str.lstrip, self._chunks())), "")

    def blocks(self) -> Iterator[tuple[range, str, bytes]]:
        """Whole lines, each ending in a newline: their numbers, their text and its outline.

        The outline is what remains without the printable characters, with tabs as spaces. Comment lines
        come out blank.
        """
        first = 1
        for block in self._chunks():
            if not block.endswith("\n"):
                block += "\n"
            if len(block) > MAX_LINE and len(block) - block.rfind("\n", 0, -1) - 2 > MAX_LINE:
                raise self.error("the line is longer than the limit of 1 MiB", first + block.count("\n") - 1)
            if "\0" in block:
                raise self.error(
                    "not UTF-8 text (it holds a NUL byte): this is a binary file or UTF-16; save it as UTF-8",
                    first + block.count("\n", 0, block.index("\0")),
                )
            if "#" in block and (block[0] == "#" or "\n#" in block):
                block = "\n".join("" if _is_comment(line) else line for line in block.split("\n"))
            # Outlining and then counting is as quick as counting in the text.
            outline = block.encode().translate(_TAB_TO_SPACE, _PRINTABLE)
            lines = range(first, first + outline.count(b"\n"))
            first = lines.stop
            yield lines, block, outline

    def head(self, most: int = 30) -> list[tuple[int, str]]:
        """The first lines that are not blank, with their numbers."""
        found = []
        for numbers, block, _ in self.blocks():
            for number, line in zip(numbers, block.split("\n")):
                if line.strip(" \t\v\f,;"):
                    found.append((number, line))
                    if len(found) == most:
                        return found
        if not found:
            raise self.error("the file is empty")
        return found
