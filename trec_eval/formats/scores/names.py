# SPDX-License-Identifier: MIT
"""What the name of a column proposes. Whether the data bears it out is for the layout to say."""

from __future__ import annotations

import re

from ..roles import known_names, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence

    from ..tables.column import Column

# These are in the form that `plain` gives.
KNOWN = known_names("scores")
SURE_TOPICS = ("queryid", "qid", "topicid", "topic", "questionid")
LOG_TOPICS = ("userinput", "input", "docid")
_QUESTIONS = ("question", "query", "userinput", "input", "dochash")
REPEATS = ("epoch", "fold", "repeat", "repetition", "repetitionnumber", "trial")
COLLECTIONS = ("task", "subject", "subset", "dataset")

NOT_SCORES = ("runid", "relstring")  # The C tool prints these among its measures.
_SCORE_OBJECTS = ("scores", "metrics", "namedScores")
_INDEX = re.compile(r"|#|index|unnamed: 0", re.IGNORECASE)
# Outside the catalog, but no system is called so.
_COMMON_MEASURES = re.compile(
    r"acc|acc_norm|accuracy|err|exact_match|faithfulness|answer_(?:relevancy|correctness)|context_(?:precision|recall)",
    re.IGNORECASE,
)


def is_index(name: str) -> bool:
    """Says whether pandas or a spreadsheet heads its row numbers so."""
    return bool(_INDEX.fullmatch(name))


def score_name(column: Column) -> str:
    """Gives the name of a score that is nested as `scores.NAME` or `scores.NAME.value`, and "" for any other column."""
    if column.origin != "nested" or column.path[0] not in _SCORE_OBJECTS:
        return ""
    name, *below = column.path[1:]
    if below[:1] in ([], ["value"], ["score"]):
        return ".".join([name, *below[1:]])
    return ""


class MeasureNames:
    """The measures that are `asked` for, and the catalog's.

    `identify` gives one value for all spellings of a catalog measure, and None for other names.
    """

    def __init__(self, asked: Sequence[str], identify: Callable[[str], Hashable | None]) -> None:
        self.asked, self._identify = asked, identify
        self._keys = set(map(self.key, asked))

    def key(self, name: str) -> Hashable:
        """Gives one value for all spellings of a measure, in any letter case."""
        return self._identify(name) if self.in_catalog(name) else name.lower()

    def in_catalog(self, name: str) -> bool:
        return bool(name) and self._identify(name) is not None

    def is_asked(self, name: str) -> bool:
        return bool(self._keys) and self.key(name) in self._keys

    def is_wanted(self, name: str) -> bool:
        return self.is_asked(name) if self.asked else not name.startswith(NOT_SCORES)

    def is_measure(self, name: str) -> bool:
        """Says whether a name is a measure's. Systems and topics may be lettered, so one letter, such as G, is not."""
        if name in self.asked or _COMMON_MEASURES.fullmatch(name):
            return True
        return len(name) > 1 and (self.in_catalog(name) or self.is_asked(name))


def is_known(column: Column, names: Sequence[str]) -> bool:
    """Says whether a column has one of these known names. Of nested fields, only those of a search hit may."""
    return (column.origin == "top" or column.path[0] == "_source") and plain(column.name) in names


def is_question(column: Column) -> bool:
    """Says whether a column holds the question, by a known name or as a nested `question`."""
    return is_known(column, _QUESTIONS) or column.name.endswith(".question")
