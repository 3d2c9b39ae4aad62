# SPDX-License-Identifier: MIT
"""Work out which columns of a table hold scores, and whose they are."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from math import isfinite

from ...errors import listed, quoted
from ..columns import option, plain
from ..tables import values
from ..tables.held import Held, is_blank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence

    from ..columns import Roles
    from ..tables.held import Column
    from ..tables.table import Table

_ROW_NUMBERS = re.compile(r"|#|index|unnamed: 0", re.IGNORECASE)
_IDS = re.compile(r".*[-_ ]id", re.IGNORECASE)
# A number with a unit or a remark is no score, but must be reported and not passed over as text.
_LIKE_A_NUMBER = re.compile(
    r"(?:\w+\()?[-+−$€ ]*(?:\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)? ?(?:[%$€*±()].*)?|#.*[!?]", re.IGNORECASE
)
_CELLS_TO_SEE = 200
# ragas and lm-evaluation-harness log one system.
_LOG_TOPICS = ("userinput", "docid")
NOT_SCORES = ("runid", "relstring")
# Outside the catalog, but no system is called so.
_COMMON_MEASURES = re.compile(
    r"acc|acc_norm|accuracy|err|exact_match|faithfulness|answer_(?:relevancy|correctness)|context_(?:precision|recall)",
    re.IGNORECASE,
)


class MeasureNames:
    """The measures that are `asked` for, and the catalog's."""

    def __init__(self, asked: Sequence[str], identify: Callable[[str], Hashable | None]) -> None:
        self.asked, self._identify = asked, identify
        self._keys = set(map(self._key, asked))

    def _key(self, name: str) -> Hashable:
        identity = self._identify(name) if name else None
        return name.lower() if identity is None else identity

    def is_asked(self, name: str) -> bool:
        return bool(self._keys) and self._key(name) in self._keys

    def is_wanted(self, name: str) -> bool:
        return self.is_asked(name) if self.asked else not name.startswith(NOT_SCORES)

    def is_measure(self, name: str) -> bool:
        """Systems and topics may be lettered, so one letter, such as G or P, is not taken for a measure."""
        if name in self.asked or _COMMON_MEASURES.fullmatch(name):
            return True
        return len(name) > 1 and (self._identify(name) is not None or self.is_asked(name))


class ScoreColumns:
    """`at` has the position of each role, and `scored` the (measure, system) of each column of scores.

    Either of those is "" where the column's header does not give it. Without a topic column, rows pair by position.
    """

    def __init__(self, table: Table, roles: Roles, names: MeasureNames, *, has_measures: bool) -> None:
        self._table, self._roles, self._names, self._header = table, roles, names, table.header
        self.at = roles.of(table)
        for role in ("system", "seed", "cluster", "weight", "slice"):
            name = self._header[self.at[role]] if role in self.at else ""
            if name in names.asked and not roles.is_given(role, name):
                del self.at[role]
        asked = [at for at, name in enumerate(self._header) if names.is_asked(name)]
        self._lists = [at for at, name in enumerate(self._header) if name == "metrics" and "doc_id" in self._header]
        needed = {*self.at.values(), *asked, *self._lists, *([] if "topic" in self.at else [0, *self._ids()])}
        self.held = Held(table, needed)
        self.scored: dict[int, tuple[str, str]] = {}
        if self.held.rows:
            self._check_system()
            self._numbered = self._find_topic()
            self._check_repeats()
            self.scored = self._scored(has_measures)

    def _ids(self) -> list[int]:
        return [at for at, name in enumerate(self._header) if _IDS.fullmatch(name) and at not in self.at.values()]

    def _require_topic(self) -> None:
        self._roles.require(self._table, self.at, "topic", ". Means will not do: a test needs per-topic scores")

    def _find_topic(self) -> bool:
        """Failing a known name: one that ends in `_id`, or a first column of text. Returns whether there is none."""
        if "topic" in self.at:
            return False
        ids = [at for at in self._ids() if all(map(float.is_integer, _numbers(self.held.columns[at])))]
        first = self.held.columns[0]
        is_index = bool(_ROW_NUMBERS.fullmatch(self._header[0]))
        is_text = 0 not in self.at.values() and _holds_numbers(first) is False and not _numbers(first)
        is_long = "system" in self.at or "measure" in self.at
        if self._roles.given("topic") or len(ids) > 1 or (is_long and not ids):
            self._require_topic()
        if ids or is_text or is_index:
            self.at["topic"] = ids[0] if ids else 0
        return not ids and not is_text

    def _check_system(self) -> None:
        """`model` and `run` also head a system's scores. A column that names systems makes topics repeat."""
        if "system" not in self.at or self._roles.is_given("system", self._header[self.at["system"]]):
            return
        column = self.held.columns[self.at["system"]]
        if _holds_numbers(column) and len(set(_numbers(column))) > 1:
            naming = [
                self.held.labels(self.at[role])
                for role in ("topic", "measure", "collection", "seed", "assessor")
                if role in self.at
            ]
            has_fractions = not all(map(float.is_integer, _numbers(column)))
            if len(set(zip(*naming))) == self.held.rows if "topic" in self.at else has_fractions:
                del self.at["system"]

    def _check_repeats(self) -> None:
        """A request's own seed, or the model that it was routed to, would split the topics and not repeat them."""
        for role in ("system", "seed") if "topic" in self.at and "collection" not in self.at else ():
            if role in self.at and not self._roles.given(role) and self._header[self.at[role]] != "system":
                topics, labels = (self.held.labels(self.at[each]) for each in ("topic", role))
                if 1 < len(set(labels) - {""}) < self.held.rows + (role == "seed") and len(set(topics)) == len(topics):
                    raise self._table.error(
                        f"no topic has a second {quoted(self._header[self.at[role]])}; if that column only describes "
                        f"each row, pass {option(role, '')}"
                    )

    def _scored(self, has_measures: bool) -> dict[int, tuple[str, str]]:
        header, names, value = self._header, self._names, self.at.get("value")
        if "measure" in self.at:
            return {self._roles.require(self._table, self.at, "value"): ("", "")}
        if value is not None and self._roles.is_given("value", header[value]):
            return {value: (header[value] if names.is_measure(header[value]) else "", "")}
        self.at.pop("value", None)
        others = [at for at in self.others() if header[at] not in NOT_SCORES]
        if asked := [at for at in others if names.is_asked(header[at])]:
            return self._of_measures(asked)
        # lm-evaluation-harness lists the measures in each row. Its other numbers are labels, such as `target`.
        lists = (cell for at in self._lists for cell in self.held.columns[at] if isinstance(cell, list))
        metrics = {str(name) for cell in lists for name in cell}.intersection(header)
        others = [at for at in others if (header[at] in metrics if metrics else plain(header[at]) != "seed")]
        holds_numbers = {at: _holds_numbers(self.held.columns[at]) for at in others}
        numeric = [at for at in others if holds_numbers[at]]
        # Beside typed numbers, digits in text may be a multiple-choice answer.
        texts = [at for at in numeric if self.held.columns[at].kinds <= {str, type(None)}]
        texts = texts if len(texts) < len(numeric) else []
        answers = [at for at in texts if at != value and all(map(float.is_integer, _numbers(self.held.columns[at])))]
        numeric = self._without_ids([at for at in numeric if at not in answers])
        if not all(header[at] for at in numeric):
            raise self._table.error("a column has scores but no name")
        measures = [at for at in others if names.is_measure(header[at]) and holds_numbers[at] is not False]
        if value is not None and {*numeric, *measures} <= {value}:
            return {value: ("", "")}
        topic = plain(header[self.at["topic"]]) if "topic" in self.at else ""
        if measures or has_measures or topic in _LOG_TOPICS or "system" in self.at:
            found = sorted({*numeric, *measures})
            if names.asked and found:
                raise self._table.error(
                    f"no scores for {listed(names.asked)}; the columns of numbers are "
                    f"{listed(header[at] for at in found)}. If one is that measure, pass {option('value')}"
                )
            return self._of_measures(found)
        if "topic" not in self.at and not self._table.delimiter and len(numeric) > self.held.rows:
            self._require_topic()  # These rows may each be a system's {topic: value}.
        self._check_for_ids(numeric)
        # A system without any score is for the comparison to report.
        empty = [at for at in others if holds_numbers[at] is None and header[at] and numeric]
        return {at: ("", header[at]) for at in self._distinct(sorted(numeric + empty))}

    def _without_ids(self, positions: list[int]) -> list[int]:
        """Whole numbers under another name for topics are ids. Under `..._id` they are if they outgrow the scores."""
        named = {at for at in positions if "topic" in self._roles.among(self._header[at : at + 1])}
        suspects = named | set(self._ids()).intersection(positions)
        if not suspects:
            return positions
        numbers = {at: _numbers(self.held.columns[at]) for at in positions}
        top = max((each for at in positions if at not in suspects for each in numbers[at]), default=1)
        whole = (at for at in suspects if all(map(float.is_integer, numbers[at])))
        ids = {at for at in whole if at in named or max(numbers[at], default=0) > max(top, 1)}
        return [at for at in positions if at not in ids]

    def others(self) -> list[int]:
        """The short columns that have no role."""
        is_index = bool(_ROW_NUMBERS.fullmatch(self._header[0]))
        return [at for at in self.held.columns if at not in self.at.values() and (at or not is_index)]

    def _of_measures(self, positions: list[int]) -> dict[int, tuple[str, str]]:
        if "topic" not in self.at:
            self._require_topic()
        return {at: (self._header[at], "") for at in self._distinct(positions)}

    def _distinct(self, positions: list[int]) -> list[int]:
        for name, count in Counter(self._header[at] for at in positions).items():
            if count > 1:
                raise self._table.error(f"two columns are named {quoted(name)}")
        return positions

    def _check_for_ids(self, positions: list[int]) -> None:
        """Where no column is known to hold the topics, whole numbers unlike the other scores may be their ids."""
        if not self._numbered:
            return
        columns = {at: _numbers(self.held.columns[at]) for at in positions}
        whole = {at: each for at, each in columns.items() if each and all(map(float.is_integer, each))}
        tops = sorted(map(max, whole.values()))
        for at, numbers in whole.items():
            rises = len(numbers) > 2 and numbers == sorted(set(numbers))
            stands_out = len(tops) > 1 and max(numbers) > 2 * tops[-2] and 2 * len(set(numbers)) > len(numbers)
            if max(numbers) > 1 and (len(whole) < len(columns) or rises or stands_out):
                name = self._header[at]
                raise self._table.error(
                    f"cannot tell whether the column {quoted(name)} holds topic ids or scores; pass "
                    f"{option('topic', name)}, or add a column `topic` if it holds scores"
                )


def _numbers(cells: Iterable[object]) -> list[float]:
    return list(filter(isfinite, (values.cell_number(str(cell)) for cell in islice(cells, _CELLS_TO_SEE))))


def _holds_numbers(column: Column) -> bool | None:
    """A word that stands in for many scores, such as "skipped", must not hide the rest. None if all are empty."""
    with suppress(TypeError, ValueError, IndexError):
        if isinstance((first := list(islice(column, _CELLS_TO_SEE)))[0], str) and values.scores(first):
            return True
    found = _half_are_numbers(column)
    return _half_are_numbers(dict.fromkeys(map(str, column))) if found is False else found


def _half_are_numbers(cells: Iterable[object]) -> bool | None:
    """Of the first filled cells. True and false count."""
    texts = (str(cell) for cell in cells if not is_blank(cell))
    filled = list(islice((text for text in texts if text.lower() not in values.EMPTY_CELLS), _CELLS_TO_SEE))
    numbers = sum(values.is_value(text) or bool(_LIKE_A_NUMBER.fullmatch(text)) for text in filled)
    return 2 * numbers >= len(filled) if filled else None
