# SPDX-License-Identifier: MIT
"""The package's error and its warning, and the wording that messages share."""

from __future__ import annotations

import sys
import warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import FrameType


class InputError(ValueError):
    """Input that cannot be turned into a number.

    `path` and `line` are None where unknown. `lines` are shown under the message, such as options to fill in.
    """

    def __init__(
        self, message: str, path: str | None = None, line: int | None = None, *, lines: Iterable[str] = ()
    ) -> None:
        super().__init__(message)
        self.message = message
        self.path = path
        self.line = line
        self.lines = list(lines)

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.path, f"line {self.line}" if self.line else None]))
        first = f"{place}: {self.message}" if place else self.message
        return "\n  ".join(map(visible, [first, *self.lines]))


class UnknownName(InputError, KeyError):
    """A failed look-up. It is also a KeyError, so that `in` and `get` work on results."""


class TrecEvalWarning(UserWarning):
    """The result is right as defined, but may not be what was meant."""


def warn(message: str) -> None:
    """Warn at the first caller outside this package, whatever name it is vendored under."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(visible(message), TrecEvalWarning, stacklevel=level)


def visible(text: str) -> str:
    """Spell out control characters, which would break a row or command a terminal."""
    if text.isprintable():
        return text
    # Joiners are part of how Persian, Indic scripts and emoji are written.
    return "".join(c if c.isprintable() or c in "\xa0\u3000\u200c\u200d" else ascii(c)[1:-1] for c in text)


def quoted(value: object) -> str:
    """A value as a message shows it: on one line, and short."""
    text = repr(value).replace("\n", " ")
    return text if len(text) <= 100 else text[:97] + "..."


def listed(values: Iterable[object], most: int = 8, show: Callable[[object], str] = quoted) -> str:
    items = list(values)
    shown = ", ".join(map(show, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def suggestion(name: object, known: Iterable[str]) -> str:
    """A clause offering the known names nearest to `name`, or nothing."""
    from difflib import get_close_matches

    by_lower_case = {each.lower(): each for each in known}
    near = get_close_matches(str(name).lower()[:100], by_lower_case, n=3, cutoff=0.5)
    return f" (did you mean {' or '.join(by_lower_case[each] for each in near)}?)" if near else ""
