# SPDX-License-Identifier: MIT
"""From the ways people write a measure to one hashable value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from math import exp, inf
from operator import add

from .._lazy import Any
from .._records import Record
from ..errors import InputError, UnknownName, listed, quoted, suggestion
from . import parameters
from .catalog import CATALOG, GROUPS, ORDINARY_GROUPS, UNBOUNDED, Definition

# Elsewhere these stand for the whole ranking, so they must not expand to the C tool's cutoffs.
_ONE_EACH = "; give each measure by itself, as a list item or with its own -m"
_NEED_CUTOFF = ("r", "precision", "hit_rate", "hr", "r_cap")
_MISLEADING = {
    "accuracy": "it is success@{} in BEIR and sentence-transformers, and another measure in ir_measures",
    "coverage": "StRecall@{} is the nearest, but leaves out the subtopics that no document covers",
}


def _catalog(whole: bool) -> dict[str, Definition]:
    if not whole:
        return CATALOG
    from .extras import WHOLE_CATALOG

    return WHOLE_CATALOG


def _entry(name: str) -> Definition:
    return CATALOG.get(name) or _catalog(whole=True)[name]


@cache
def _by_name(whole: bool) -> dict[str, Definition]:
    return {name.lower(): each for each in _catalog(whole).values() for name in (each.name, *each.aliases.split())}


class Measure(Record):
    """One measure with its parameters, as `parse_measures` gives it. It serves wherever a spelling does.

    `key` names it in results and `label` in tables. `name` is that of its entry in the catalog, and
    `from_group` says whether it was asked for only as a member of a group such as "official".

    >>> from trec_eval import parse_measures
    >>> [measure] = parse_measures("NumRet")
    >>> measure.key, measure.label, measure.aggregate([10, 20])
    ('num_ret', 'NumRet', 30)
    """

    key: str
    label: str
    name: str = ""  # Empty for a user's function.
    parameter: Any = None
    settings: tuple[tuple[str, Any], ...] = ()  # Those that are not at their defaults.
    level: float | None = None
    judged_only: bool | None = None
    from_group: bool = False
    function: Callable[[Any], Any] | None = None

    @property
    def definition(self) -> Definition:
        """Gives the measure's entry in the catalog."""
        return _entry(self.name) if self.name else Definition(name=self.key, about="", in_c=False, bounds=UNBOUNDED)

    @property
    def bounds(self) -> tuple[float, float]:
        """Gives the least and the most that a topic can score. Gains of the user's own may lead anywhere."""
        return UNBOUNDED if self.has_own_gains or "least_grade" in dict(self.settings) else self.definition.bounds

    @property
    def has_own_gains(self) -> bool:
        """Tells whether the measure's spelling gives some grade another gain."""
        if self.name == "rbp":
            return bool(self.parameter[1])
        takes_gains = self.definition.parameter is parameters.GAINS
        return bool(self.parameter if takes_gains else dict(self.settings).get("gains"))

    @property
    def identity(self) -> tuple[Any, ...]:
        """Gives a value that is equal for all spellings of one measure."""
        return (
            (self.name, self.parameter, self.settings, self.level, self.judged_only) if self.name else (None, self.key)
        )

    def aggregate(self, values: Sequence[float]) -> float:
        """Gives the measure's value over topics: the mean, but the sum of counts and the geometric mean of gm_*.

        Raises `InputError` if there are no values.
        """
        return summarize("sum" if self.name == "num_q" else self.definition.summary, values)

    @property
    def order(self) -> tuple[int, float]:
        """Gives a key that sorts measures as the C tool prints them, with a user's own last."""
        parameter = self.definition.parameter
        place = [*_catalog(whole=self.name not in CATALOG), ""].index(self.name)
        return place, (self.parameter or 0) if parameter and parameter.each else 0

    @property
    def reach(self) -> float:
        """Says how deep in the ranking the measure can look: a cutoff, infinity, or 0 if it ignores the ranking."""
        definition = self.definition
        if self.judged_only and definition.reach:
            return inf
        has_cutoff = _has_cutoffs(definition) or definition.parameter is parameters.LENGTH
        return min(definition.reach, self.parameter if has_cutoff and self.parameter else inf)


def summarize(summary: str, values: Sequence[float]) -> float:
    if not values:
        raise InputError("there are no topics to aggregate")
    total: float = reduce(add, values)  # Left to right, as in C; `sum` is not, since Python 3.12.
    if summary == "sum":
        return total
    return exp(total / len(values)) if summary == "geometric" else total / len(values)


def spelled(item: Any) -> str:
    """Gives the text of a spelling, a measure, a user's function or one of ir_measures' objects."""
    if isinstance(item, Measure):
        return item.key
    if not _is_measure_object(item):
        return str(getattr(item, "__name__", item))
    # Its own text leaves out whatever equals its defaults, which are not always ours.
    options = {"p": 0.8, **item.params} if item.NAME == "RBP" else dict(item.params)
    at = f"@{options.pop(item.AT_PARAM)}" if item.AT_PARAM in options else ""
    inside = ",".join(f"{option}={value}" for option, value in options.items())
    return f"{item.NAME}({inside.replace(' ', '')}){at}" if inside else f"{item.NAME}{at}"


def _is_measure_object(item: object) -> bool:
    return hasattr(item, "AT_PARAM") and hasattr(item, "params")


def parse(spelling: str, *, suggest: bool = True) -> list[Measure]:
    """Lists the measures that a spelling stands for: several for a group, a list of cutoffs or several words."""
    text = spelling.strip()
    if (group := text.lower()) in GROUPS:
        entries = _catalog(whole=group not in ORDINARY_GROUPS).values()
        members = (measure for each in entries if group in each.groups.split() for measure in parse(each.name))
        return [measure.replace(from_group=True) for measure in members]
    bare = text
    options: dict[str, str] = {}
    if " " in text or "(" in text or "-l" in text.lower():
        from . import dialects

        words = dialects.words(text)
        if len(words) > 1:
            return [measure for word in words for measure in parse(word, suggest=suggest)]
        bare, options = dialects.split_options(words[0])
    found = _split_name(bare, whole=False) or _split_name(bare, whole=True)
    if found is None:
        raise UnknownName(f"unknown measure {quoted(text)}{_hint(bare) if suggest else ''}")
    definition, name, separator, argument = found
    fields: dict[str, Any] = {}
    if options or (definition.name == "rbp" and separator):
        from . import dialects

        definition, separator, argument, fields = dialects.translate(definition, separator, argument, options, text)
    elif separator == "@" and definition.with_cutoff:
        definition = _entry(definition.with_cutoff)
    if not separator and (name.lower() in _NEED_CUTOFF or not definition.defaults):
        raise InputError(f"measure {quoted(text)} needs a cutoff, as in {name}@10")
    has_c_name = definition.in_c and not fields
    values = _values(definition, separator, argument, text)
    measures = []
    for value, suffix in values:
        key = definition.name + (f"_{suffix}" if suffix else "")
        label = text
        if len(values) > 1:
            label = key if has_c_name and separator != "@" else f"{name}@{suffix}"
            label += text[text.index("(") : text.index(")") + 1] if "(" in text else text[len(bare) :]
        measures.append(
            Measure(key=key if has_c_name else label, label=label, name=definition.name, parameter=value, **fields)
        )
    return measures


def _split_name(bare: str, *, whole: bool) -> tuple[Definition, str, str, str] | None:
    """Gives the entry of the longest known name at the start, that name, the character after it, and the rest."""
    known = _by_name(whole)
    before, _, after = bare.lower().rpartition("_at_")
    if before and after.isdecimal():  # As MTEB writes it.
        bare = f"{bare[: len(before)]}@{after}"
    for end in range(min(len(bare), 30), 0, -1):
        name, separator, rest = bare[:end], bare[end : end + 1], bare[end + 1 :]
        if name.lower() in known and separator in "@._" and not (separator == "_" and rest[:2].isalpha()):
            return known[name.lower()], name, separator, rest
    return None


def _hint(bare: str) -> str:
    name, at, cutoff = bare.partition("@")
    if name.lower() in _MISLEADING:
        return "; " + _MISLEADING[name.lower()].format(cutoff or "k")
    if "," in bare:
        return _ONE_EACH
    entries = [each for each in _catalog(whole=True).values() if not at or each.with_cutoff or _has_cutoffs(each)]
    names = [name + at + cutoff for each in entries for name in (each.name, *each.aliases.split())]
    return suggestion(bare, names if at else [*names, *GROUPS])


def _has_cutoffs(definition: Definition) -> bool:
    return definition.parameter is not None and definition.parameter.each == "d"


def _values(definition: Definition, separator: str, argument: str, text: str) -> list[tuple[Any, str]]:
    """Lists each value of the parameter, with the suffix that the C tool gives its name."""
    parameter = definition.parameter
    each = parameter.each if parameter else ""
    if not separator:
        return [(value, format(value, each) if each and value is not None else "") for value in definition.defaults]
    if parameter is None or (separator == "@" and not each and parameter is not parameters.LENGTH):
        hint = ""
        if definition.with_cutoff:
            hint = f"; a cutoff is written {[*definition.aliases.split(), definition.name][0]}@{argument or 10}"
        raise InputError(f"measure {quoted(text)}: {definition.name} cannot take {separator}{argument}{hint}")
    try:
        if not each:
            return [(parameter.parse(argument), argument)]
        if each == "d" and separator != "." and "." in argument:
            raise ValueError(argument)
        return [(value, format(value, each)) for value in sorted(set(map(parameter.parse, argument.split(","))))]
    except ValueError:
        hint = _ONE_EACH * any(word.strip()[:1].isalpha() for word in argument.split(",")[1:])
        raise InputError(f"measure {quoted(text)}: {definition.name} takes {parameter.expects}{hint}") from None


def recognised(name: str) -> Measure:
    """Gives the one measure that a stored name spells, or else a measure known only by that name. It never fails."""
    try:
        measures = parse(name, suggest=False)
    except InputError:
        measures = []
    return measures[0] if len(measures) == 1 else Measure(key=name, label=name)


def select(wanted: Any, known: Iterable[Measure] = ()) -> list[Measure]:
    """Resolves a `measures` argument: spellings, functions and {name: function}, without repeats.

    A spelling that is the key or label of a `known` measure means that measure.
    """
    named = {name: measure for measure in known for name in (measure.label, measure.key)}
    if isinstance(wanted, (set, frozenset)):
        wanted = sorted(wanted, key=spelled)
    elif isinstance(wanted, (str, dict)) or not hasattr(wanted, "__iter__"):
        wanted = [wanted]
    chosen: dict[Any, Measure] = {}
    names: dict[str, Measure] = {}
    for item in wanted:
        for measure in _resolve(item, named):
            for name in (measure.key, measure.label):
                rival = names.setdefault(name, measure)
                if (rival.identity, rival.function) != (measure.identity, measure.function):
                    raise InputError(f"two different measures are both named {quoted(name)}")
            if measure.identity not in chosen or chosen[measure.identity].from_group:
                chosen[measure.identity] = measure
    if not chosen:
        raise InputError("measures is empty: name at least one, such as map")
    return list(chosen.values())


def _resolve(item: Any, named: dict[str, Measure]) -> list[Measure]:
    if isinstance(item, Measure):
        return [item]
    if hasattr(item, "runtime_impl"):  # From ir_measures.define, under any name that its maker chose.
        raise InputError(f"measure {quoted(item.NAME)} works on data frames; write it as a function of a JudgedRanking")
    if _is_measure_object(item):  # Callable, but not as a user's function is.
        return parse(spelled(item))
    if isinstance(item, str):
        return [named[item].replace(label=item, from_group=False)] if item in named else parse(item)
    if callable(item):
        item = {getattr(item, "__name__", type(item).__name__): item}
    if isinstance(item, dict) and all(isinstance(name, str) and callable(item[name]) for name in item):
        return [Measure(key=name, label=name, function=function) for name, function in item.items()]
    raise InputError(f"a measure must be a name, a function or {{name: function}}; got {quoted(item)}")


def _under(measure: Measure, level: float, judged_only: bool) -> Measure:
    return measure.replace(
        level=level if measure.level is None else measure.level,
        judged_only=judged_only if measure.judged_only is None else measure.judged_only,
    )


def look_up(spelling: object, measures: Iterable[Measure], in_force: tuple[float, bool] | None = None) -> Measure:
    """Finds the one of `measures` that a spelling means.

    `in_force` has the level and judged-only of those that set none.
    """
    measures = list(measures)
    name = spelled(spelling)
    if not isinstance(spelling, Measure):
        for measure in () if _is_measure_object(spelling) else measures:
            if name in (measure.key, measure.label):
                return measure
        spelling = recognised(name)
    for measure in measures:
        if measure.identity == spelling.identity:
            return measure
    for measure in measures:
        if in_force and _under(measure, *in_force).identity == _under(spelling, *in_force).identity:
            return measure
    labels = [measure.label for measure in measures]
    raise UnknownName(
        f"measure {quoted(name)} was not evaluated{suggestion(name, labels)}; available: {listed(labels)}. "
        "The measures are chosen with -m (measures=)"
    )
