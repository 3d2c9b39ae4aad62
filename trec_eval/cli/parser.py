# SPDX-License-Identifier: MIT
"""A parser under which no option is lost. Every default is None, and the library's own then applies."""

from __future__ import annotations

import re
from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, HelpFormatter
from functools import partial

from ..errors import InputError, quoted
from . import terminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Callable, Mapping
    from typing import Any, NoReturn


class InputFile(str):
    """The `type` of an option that names a file to read, which -o then never overwrites."""


class Once(Action):
    """Stores a value, and refuses a second that differs. Argparse's own action silently keeps the last."""

    def __call__(self, parser: ArgumentParser, options: Namespace, value: Any, flag: str | None = None) -> None:
        value = self.const if self.nargs == 0 else value
        if self.option_strings and getattr(options, self.dest, None) not in (None, value):
            raise ArgumentError(self, "was given twice, with different values")
        setattr(options, self.dest, value)


class ByName(Action):
    """Collects the values of `named` in a dict, where one without a name has the key None."""

    def __call__(self, parser: ArgumentParser, options: Namespace, pair: Any, flag: str | None = None) -> None:
        name, value = pair
        values = getattr(options, self.dest) or {}
        if values.setdefault(name, value) != value:
            raise ArgumentError(self, f"was given twice{f' for {quoted(name)}' if name else ''}, with different values")
        setattr(options, self.dest, values)


class Parser(ArgumentParser):
    """The parser of one subcommand. It raises `InputError` where argparse would exit."""

    _actions: list[Action]  # Argparse's own list of the options. It offers no public one.

    def __init__(self, **settings: Any) -> None:
        # Without abbreviations, a new option can never break a script.
        super().__init__(allow_abbrev=False, add_help=False, **settings)
        self.register("action", None, Once)
        # Each option makes a formatter, which would load much of the standard library to find the terminal's width.
        self.formatter_class = partial(HelpFormatter, width=80)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} -h")

    def flags_with_one_value(self) -> set[str]:
        return {flag for action in self._actions if action.nargs is None for flag in action.option_strings}

    def require_nothing(self) -> None:
        """Lets a part of a command line parse, though it lacks the options that the whole needs."""
        for action in self._actions:
            action.required = False

    def print_help(self, file: object = None) -> None:
        self.formatter_class = partial(HelpFormatter, max_help_position=32)
        terminal.write(self.format_help(), for_terminal=True)


def named(convert: Callable[[str], Any], *, at_first: bool = False) -> Callable[[str], tuple[str | None, Any]]:
    """Makes the `type` for VALUE or NAME=VALUE. A measure's name may hold a = itself, so the last one splits."""

    def split(text: str) -> tuple[str | None, Any]:
        name, sign, value = text.partition("=") if at_first and "=" in text else text.rpartition("=")
        if re.search("=.*,.*=", re.sub(r"\(.*?\)", "", text)):
            raise ArgumentTypeError(f"expected one NAME=VALUE, so repeat the flag for each; got {quoted(text)}")
        if sign and not name:
            raise ArgumentTypeError(f"expected a name before the =; got {quoted(text)}")
        return name or None, convert(value)

    return split


def number(text: str) -> float:
    """Parses a number. A whole number stays one."""
    try:
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        raise ArgumentTypeError(f"expected a number; got {quoted(text)}") from None


def is_given(options: Namespace, name: str) -> bool:
    return getattr(options, name, None) is not None and getattr(options, name) is not False


def given(options: Namespace, *names: str, **renamed: str) -> dict[str, Any]:
    """Makes keyword arguments from those of the options that were given. `renamed` is keyword=option."""
    pairs = [*zip(names, names), *renamed.items()]
    return {keyword: getattr(options, name) for keyword, name in pairs if is_given(options, name)}


def refuse(options: Namespace, flags: Mapping[str, str], reason: str) -> None:
    """Refuses the first given option of `flags`, which is {name: flag}. `reason` follows "has no effect"."""
    for name, flag in flags.items():
        if is_given(options, name):
            raise InputError(f"{flag} has no effect {reason}")


def one_or_each(values: dict[str | None, Any] | None) -> Any:
    """Gives the value for all measures, or {measure: value}, where the key None serves those that are not named."""
    return values[None] if values and list(values) == [None] else values


def only_named(values: dict[str | None, Any] | None, flag: str, form: str) -> Any:
    """Returns the values of a `ByName` option, and refuses one without a name."""
    if values and None in values:
        raise InputError(f"{flag} takes {form}; got {quoted(str(values[None]))}")
    return values


def one_measure(options: Namespace) -> str | None:
    """Returns the measure of -m, if there is one, and refuses several."""
    if len(set(options.measures or ())) > 1:
        raise InputError(f"{options.command} takes one measure; run it once for each")
    return str(options.measures[0]) if options.measures else None
