# SPDX-License-Identifier: MIT
"""Tell the scores of topics from summaries of them: rows such as `Avg.`, and whole files of means."""

from __future__ import annotations

import re
from itertools import compress, takewhile
from math import fsum, isfinite

from ..tables.values import cell_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence
    from typing import Any

# TREC's gdeval and ndeval end with "amean"; the others are what people and pandas add.
_WORD = (
    r"all|[ag]?means?|averages?|avg|overall|median|(?:grand|sub)?totals?|sum|summary|std|stde?v|stddev|stderr|sd"
    r"|deviation|variance|min|minimum|max|maximum|count|\d+(?:\.\d+)? ?%"
)
_STEMS = ("all", "mean", "av", "median", "total", "sum", "std", "sd", "deviation", "var", "min", "max", "count", "%")
_QUALIFIER = (
    r"of|over|across|grand|macro|micro|weighted|arithmetic|geometric|standard|dev|err|error|topics|queries|scores?"
    r"|n ?= ?\d+"
)
_LABEL = re.compile(
    rf"[\W_]*(?:(?:{_QUALIFIER})[\W_]+)*(?:{_WORD})(?:[\W_]+(?:{_WORD}|{_QUALIFIER}))*[\W_]*", re.IGNORECASE
)
_LONGEST_LABEL = 60
_LIKE_A_MEASURE = re.compile(r".*(?:@|_at_)\d+|em|loss|bleu|rouge.?|\w+_(?:precision|recall)", re.IGNORECASE)
_TOPICS_TO_SEE = 50


def is_label(text: str) -> bool:
    return len(text) <= _LONGEST_LABEL and bool(_LABEL.fullmatch(text))


def labels_among(topics: Collection[str]) -> set[str]:
    short = "\n".join([topic for topic in topics if len(topic) <= _LONGEST_LABEL]).lower()
    # Ids seldom hold any of these, and looking for them is ten times quicker than matching each id.
    may_have_labels = any(stem in short for stem in _STEMS)
    return set(filter(is_label, topics)) if may_have_labels else set()


def real_topics(labels: Collection[str], topics: Sequence[str], columns: Iterable[Sequence[Any]]) -> set[str]:
    """Those labels that, in one system's rows, neither come last nor hold the mean of the others."""
    is_labelled = list(map(labels.__contains__, topics))
    end = len(topics) - len(list(takewhile(bool, reversed(is_labelled))))
    inner, real = list(compress(range(end), is_labelled)), set[str]()
    for cells in columns if inner else ():
        numbers = [cell_number(cell) if isinstance(cell, str) else cell_number(str(cell)) for cell in cells]
        others = [each for each, labelled in zip(numbers, is_labelled) if not labelled and isfinite(each)]
        mean = fsum(each / len(others) for each in others)
        real.update(topics[row] for row in inner if not _rounds_to(mean, numbers[row]))
    return real


def _rounds_to(mean: float, printed: float) -> bool:
    """To the digits printed, but at least two; the others may have been rounded to four."""
    digits = max(len(f"{printed:.12f}".rstrip("0").partition(".")[2]), 2)
    return abs(mean - printed) <= 0.5 * 10.0**-digits + 1e-4


def measures_among(topics: Sequence[str], is_measure: Callable[[str], bool]) -> list[str]:
    """The first topics that are named like measures, if there are enough to show that these are means."""
    seen = list(dict.fromkeys(topics[:_TOPICS_TO_SEE]))
    short = (topic for topic in seen if len(topic) <= _LONGEST_LABEL)
    named = [topic for topic in short if _LIKE_A_MEASURE.fullmatch(topic) or is_measure(topic)]
    has_cutoff = any("@" in topic and is_measure(topic) for topic in named)
    return named if has_cutoff or 2 * len(named) >= len(seen) else []
