# SPDX-License-Identifier: MIT
"""The named options with which a measure is written, as in `AP(rel=2)@100`, `NRBP(beta=0.8)` and `mrr@10-l2`."""

from __future__ import annotations

from collections.abc import Callable

from .._lazy import Any
from .._records import Record
from ..errors import InputError, quoted
from .catalog import Definition
from .extras import WHOLE_CATALOG
from .graded import GDEVAL_TOP_GRADE
from .parameters import GAINS, Gains, gain_pairs, not_negative, share, within

_RANX_LEVEL = "-l"
# (measure, option, value): the measure that they make.
_VARIANTS = {
    ("ndcg", "dcg", "log2"): "ndcg",
    ("ndcg", "dcg", "exp-log2"): "ndcg_burges",
    ("ndcg_cut", "dcg", "log2"): "ndcg_cut",
    ("ndcg_cut", "dcg", "exp-log2"): "ndcg_burges",
    ("set_P", "relative", "false"): "set_P",
    ("set_P", "relative", "true"): "set_relative_P",
}
_WITH_A_LEVEL = {"num_ret": "num_rel_ret", "rbp": "rbp_binary"}
# (measure, option): the separator and prefix with which the option's value follows the name.
_AS_PARAMETER = {
    ("iprec_at_recall", "recall"): ("@", ""),
    ("set_F", "beta"): (".", ""),
    **{(name, "p"): (".", "p=") for name in ("rbp", "rbp_resid", "rbp_binary")},
}


def words(text: str) -> list[str]:
    """Splits a text at its spaces, but not at those within a spelling."""
    found: list[str] = []
    for word in text.split():
        if found and (found[-1].count("(") > found[-1].count(")") or found[-1][-1] in ",@" or word[0] in ",@("):
            found[-1] += word
        else:
            found.append(word)
    return found


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """Takes `(rel=2,...)` and `-l2` out of a spelling."""
    bare, pairs = text, []
    before, opening, rest = text.partition("(")
    inside, closing, after = rest.partition(")")
    if opening and closing:
        bare = before + after
        items: list[str] = []
        for item in filter(None, inside.lower().split(",")):
            if items and items[-1].count("{") > items[-1].count("}"):
                items[-1] += "," + item
            else:
                items.append(item)
        pairs = [(option, value.strip("'\"")) for option, _, value in (item.partition("=") for item in items)]
    name, _, level = bare.lower().rpartition(_RANX_LEVEL)
    if name and level.isdecimal():
        bare = bare[: len(name)]
        pairs.append((_RANX_LEVEL, level))
    options = dict(pairs)
    if len(options) < len(pairs) or (_RANX_LEVEL in options and options.keys() & {"rel", "least_grade"}):
        raise _refused(text, "an option is given twice")
    return bare, options


def translate(
    definition: Definition, separator: str, argument: str, options: dict[str, str], text: str
) -> tuple[Definition, str, str, dict[str, Any]]:
    """Gives the catalog's entry, separator and argument that the options lead to, and the measure's other fields."""
    options = dict(options)
    # Not rbp@95, though ranx takes that too: in ir_measures it has a cutoff.
    if definition.name == "rbp" and separator == "." and argument.isdecimal() and argument != "0":
        definition = WHOLE_CATALOG["rbp_unscaled"]
    if "cutoff" in options and not separator:
        separator, argument = "@", options.pop("cutoff")
    if separator == "@" and definition.with_cutoff:
        definition = WHOLE_CATALOG[definition.with_cutoff]
    if "rel" in options:
        definition = WHOLE_CATALOG[_WITH_A_LEVEL.get(definition.name, definition.name)]
    for option, value in list(options.items()):
        if (definition.name, option, value) in _VARIANTS:
            definition = WHOLE_CATALOG[_VARIANTS[definition.name, option, options.pop(option)]]
    for option in list(options):
        if (definition.name, option) in _AS_PARAMETER and not separator:
            separator, prefix = _AS_PARAMETER[definition.name, option]
            argument = prefix + options.pop(option)
    if "gains" in options and definition.parameter is GAINS and not separator:
        argument = ",".join(f"{grade:g}={gain!r}" for grade, gain in _read("gains", options.pop("gains"), text))
        separator = argument and "."
    if _RANX_LEVEL in options:  # There, it also takes the gain from lower grades.
        options["least_grade" if "least_grade" in definition.settings else "rel"] = options.pop(_RANX_LEVEL)
    return definition, separator, argument, _fields(definition, options, text)


def _fields(definition: Definition, options: dict[str, str], text: str) -> dict[str, Any]:
    legal = [*(["rel"] if definition.uses_level else []), "judged_only", *definition.settings.split()]
    if definition.needs == "preferences":
        legal = []
    for option, value in options.items():
        if option == "rel" and option not in legal:
            hint = "; least_grade=N takes the gain from lower grades" if "least_grade" in legal else ""
            raise _refused(text, f"{definition.name} does not use a relevance level{hint}")
        if option not in legal:
            others = [f"{key[1]}={key[2]}" for key in _VARIANTS if key[0] == definition.name]
            others += [key[1] for key in _AS_PARAMETER if key[0] == definition.name]
            raise _refused(text, f"cannot use {option}={value}; its options are {', '.join(legal + others) or 'none'}")
    given = {option: _read(option, value, text) for option, value in sorted(options.items())}
    given = {option: value for option, value in given.items() if value != SETTINGS[option].default}
    fields = {field: given.pop(option) for option, field in (("rel", "level"), ("judged_only",) * 2) if option in given}
    return {**fields, "settings": tuple(given.items())} if given else fields


def _read(option: str, value: str, text: str) -> Any:
    try:
        return SETTINGS[option].parse(value)
    except ValueError:
        raise _refused(text, f"{option} takes {SETTINGS[option].expects}") from None


def _refused(text: str, problem: str) -> InputError:
    return InputError(f"measure {quoted(text)}: {problem}")


class Setting(Record):
    """A named option of a formula. Its `parse` raises ValueError."""

    parse: Callable[[str], Any]
    expects: str
    default: Any


def _level(text: str) -> float:
    value = within(text, 0, 2**62)
    return int(value) if value.is_integer() else value


def _truth(text: str) -> bool:
    return bool(("false", "true").index(text))


def _gains_in_braces(text: str) -> Gains:
    if text[:1] + text[-1:] != "{}":
        raise ValueError(text)
    pairs = gain_pairs(list(filter(None, text[1:-1].split(","))), ":")
    # ir_measures prints only the pairs that change something.
    return not_negative(tuple((grade, gain) for grade, gain in pairs if gain != max(grade, 0) and gain != grade))


_FROM_0_TO_1, _TRUE_OR_FALSE = "a number from 0 to 1", "True or False"
SETTINGS = {
    "rel": Setting(parse=_level, expects="a grade of 0 or more", default=None),
    "judged_only": Setting(parse=_truth, expects=_TRUE_OR_FALSE, default=None),
    "gains": Setting(parse=_gains_in_braces, expects="grades and gains of 0 or more, as in {1:1,2:5}", default=()),
    "least_grade": Setting(parse=_level, expects="the lowest grade that has a gain", default=0),
    "max_rel": Setting(
        parse=lambda text: within(text, 1, 1000), expects="a top grade from 1 to 1,000", default=GDEVAL_TOP_GRADE
    ),
    "alpha": Setting(parse=share, expects=_FROM_0_TO_1, default=0.5),
    "beta": Setting(parse=share, expects=_FROM_0_TO_1, default=0.5),
    "p": Setting(parse=share, expects=_FROM_0_TO_1, default=0.95),
    "normalize": Setting(parse=_truth, expects=_TRUE_OR_FALSE, default=True),
}
