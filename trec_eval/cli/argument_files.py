# SPDX-License-Identifier: MIT
"""`@FILE`: more words for a subcommand, from a file that is split as a POSIX shell would split it."""

from __future__ import annotations

import os
import re
from argparse import Namespace
from collections.abc import Container, Iterator, Sequence

from ..errors import InputError
from .parser import InputFile, Parser

# `shlex` would cut a word at a # inside it, and keep the line break after a backslash. A quote must end on its line
# here, so that a stray one cannot swallow the lines that follow.
_QUOTED = r"""\\(?s:.)|'[^'\n]*'|"(?:[^"\\\n]|\\(?s:.))*["]"""
_TOKEN = rf"""\s+|\\\n|\\\Z|#.*|(?P<word>(?:[^\s'"\\]|{_QUOTED})+)|(?P<open_quote>.)"""
_FLAG = r"--?[A-Za-z][\w-]*(=.*)?"


class _Word:
    """A word of the command line. It has a path and a line unless it was typed."""

    def __init__(self, text: str, path: str | None = None, line: int | None = None) -> None:
        self.text, self.path, self.line = text, path, line


def parse_with_files(parser: Parser, typed: Sequence[str]) -> Namespace:
    """Parses the words, with those of each @FILE in its place. An error in a file's options names the file and line."""
    words = _expanded([_Word(text=text) for text in typed], parser.flags_with_one_value(), ())
    try:
        options = parser.parse_intermixed_args([word.text for word in words])
    except InputError as error:
        raise _first_fault(parser, words) or error from None
    options.argument_files = list({InputFile(word.path) for word in words if word.path})
    options.expanded_words = words
    return options


def point_to_lines(error: InputError, options: Namespace) -> None:
    """Adds to a later error, such as that of an unknown measure, the lines that hold the first text that it quotes."""
    cited = re.search(r"'[^']+'", error.message)
    if cited is None or error.path:
        return
    holding = [word for word in options.expanded_words if cited[0][1:-1] in (word.text, *word.text.rsplit("=", 1))]
    error.lines += dict.fromkeys(f"{cited[0]} is in {word.path}, line {word.line}" for word in holding if word.path)


def _expanded(words: list[_Word], flags_with_value: Container[str], open_files: tuple[str, ...]) -> list[_Word]:
    """Replaces each @FILE by its words. An option's value, and any word after --, is only text."""
    expanded: list[_Word] = []
    for position, word in enumerate(words):
        if word.text == "--":
            return expanded + words[position:]
        is_value = bool(expanded) and expanded[-1].text in flags_with_value
        if is_value or not _names_a_file(word.text):
            expanded.append(word)
            continue
        path = word.text[1:]
        if os.path.realpath(path) in open_files:
            raise InputError(f"{word.text} includes itself", word.path, word.line)
        expanded += _expanded(list(_words_of(path)), flags_with_value, (*open_files, os.path.realpath(path)))
    return expanded


def _names_a_file(text: str) -> bool:
    """Tells @FILE from other words, and from NAME=PATH where the name starts with @."""
    return text.startswith("@") and ("=" not in text or os.path.exists(text[1:]))


def _words_of(path: str) -> Iterator[_Word]:
    """Splits a file into words. Variables, ~ and backquotes are not expanded."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
    except OSError as error:
        raise InputError(f"cannot open this file of arguments: {error.strerror}", f"@{path}") from None
    except UnicodeError:
        raise InputError("a file of arguments must be UTF-8 text", path) from None
    if "\0" in text:
        raise InputError("a file of arguments must be UTF-8 text", path)
    line = 1
    for token in re.finditer(_TOKEN, text):
        if token["open_quote"]:
            raise InputError(f"the quote {token[0]} is not closed on its line", path, line)
        if token["word"]:
            yield _Word(text=re.sub(_QUOTED, _unquoted, token["word"]), path=path, line=line)
        line += token[0].count("\n")


def _unquoted(match: re.Match[str]) -> str:
    part = match[0]
    if part.startswith("'"):
        return part[1:-1]
    if part.startswith('"'):
        return re.sub(r'\\([$`"\\])|\\\n', r"\1", part[1:-1])
    return part[1:].replace("\n", "")


def _first_fault(parser: Parser, words: list[_Word]) -> InputError | None:
    """Parses one more option at a time, and gives the error of the first that fails, with its place."""
    texts = [word.text for word in words]
    starts = [position for position, text in enumerate(texts) if re.fullmatch(_FLAG, text)]
    parser.require_nothing()
    for start, stop in zip(starts, [*starts[1:], len(words)]):
        try:
            parser.parse_intermixed_args(texts[:stop])
        except InputError as error:
            return InputError(error.message, words[start].path, words[start].line)
    return None
