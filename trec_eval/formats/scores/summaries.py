# SPDX-License-Identifier: MIT
"""Tell the scores of topics from summaries of them: rows such as `Avg.`, and whole files of means."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Sequence
from itertools import compress, count, takewhile

from ...errors import listed, quoted
from .log import Group, Log, picked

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
_MEAN = re.compile(r"\W*(?:all|a?mean|average|avg)\W*", re.IGNORECASE)
_GEOMETRIC_FLOOR = 1e-5  # As in gm_map.
_FEW_TOPICS = 5
_LONGEST_LABEL = 60
_LIKE_A_MEASURE = re.compile(r".*(?:@|_at_)\d+|em|loss|bleu|rouge.?|\w+_(?:precision|recall)", re.IGNORECASE)
_TOPICS_TO_SEE = 50


def is_label(text: str) -> bool:
    return len(text) <= _LONGEST_LABEL and bool(_LABEL.fullmatch(text))


def labels_among(topics: Collection[str]) -> set[str]:
    short = "\n".join([topic for topic in topics if len(topic) <= _LONGEST_LABEL]).lower()
    # Ids seldom hold any of these, and looking for them is ten times quicker than matching each id.
    # A single letter is found many times more quickly still, and ids lack most letters.
    may_have_labels = any(all(map(short.__contains__, stem)) and stem in short for stem in _STEMS)
    return set(filter(is_label, topics)) if may_have_labels else set()


def leave_out(logs: Sequence[Log]) -> list[str]:
    """Takes the summary rows out of each log's groups, and returns notes on the rows that are named like one.

    A row is a summary only if it holds the statistic that it names, for every system. Otherwise it is a topic.
    """
    found = {log: _labels_in(log) for log in logs}
    real = {label for log in logs for group in log.groups for label in _real_topics(log, group, found[log])}
    notes = []
    for log, labels in found.items():
        left_out = {label for label in labels if label not in real or _is_printed_mean(log, label)}
        if _is_as_we_wrote_it(log):
            left_out = {label for label in left_out if _is_added_mean(log, label)}
        else:
            _refuse_false_mean(log, labels, left_out)
        if left_out:
            log.drop_topics(left_out)
        if log.means and (others := sorted(labels - left_out)):
            raise log.sheet.error(
                f"{listed(others)} is named like a summary, but does not sum up all the collections; delete it"
            )
        if topics := sorted(labels - left_out):
            notes.append(f"{log.title}: kept as topics, though named like summaries: {listed(topics)}.")
        if left_out - ({"all", "amean"} if "measure" in log.roles else {"amean"}):
            notes.append(left_out_note(log, left_out))
    return notes


def left_out_note(log: Log, labels: Collection[str]) -> str:
    return (
        f"{log.title}: left out as summaries, not {'collections' if log.means else 'topics'}: {listed(sorted(labels))}."
    )


def _labels_in(log: Log) -> set[str]:
    listings = {id(group.topics): group.topics for group in log.groups}
    return set().union(*map(labels_among, listings.values()))


def _is_as_we_wrote_it(log: Log) -> bool:
    """Says whether `Scores.to_csv` may have written this: it gives its own header, and each series in one piece."""
    return log.is_our_own and all(isinstance(group.rows, range) and group.rows.step == 1 for group in log.groups)


def _is_added_mean(log: Log, label: str) -> bool:
    """Others' tables begin as ours do, but lack our notes. Among enough topics, none holds every mean by chance."""
    if log.sheet.columns[-1].name == "notes":
        return False
    scores = (picked(column.numbers(), group.rows) for column in log.scored for group in log.groups)
    varies = (len(each) > _FEW_TOPICS and len(set(each)) > 1 for each in scores)
    return bool(_MEAN.fullmatch(label)) and any(varies)


def _is_printed_mean(log: Log, label: str) -> bool:
    """In `-q` output, `all` is always the summary. With these three columns, it is that output as JSON Lines."""
    header = [column.name for column in log.sheet.columns]
    is_json_lines = header == ["query_id", "measure", "value"] and not log.sheet.table.delimiter
    return label == "all" and (is_json_lines or not log.sheet.table.named)


def _refuse_false_mean(log: Log, labels: Collection[str], left_out: Collection[str]) -> None:
    """A last row that is called a mean and holds something else is neither a summary nor, most likely, a topic."""
    for group in log.groups:
        for row, topic in zip(reversed(group.rows), takewhile(labels.__contains__, reversed(group.topics))):
            if topic not in left_out and _MEAN.fullmatch(topic) and topic in _real_topics(log, group, labels):
                raise log.sheet.error(
                    f"the last row is called {quoted(topic)}, but does not hold the mean of the others. If it is a "
                    "summary, delete it; if it is a topic, move it up",
                    row,
                )


def _real_topics(log: Log, group: Group, labels: Collection[str]) -> set[str]:
    """Finds the labels in one group whose row does not hold the statistic that they name."""
    if not labels:
        return set()
    is_labelled = list(map(labels.__contains__, group.topics))
    places = [at for at in compress(count(), is_labelled) if not _is_printed_mean(log, group.topics[at])]
    real = set()
    for column in log.scored if places else ():
        numbers = picked(column.numbers(), group.rows)
        others = sorted(each for each, labelled in zip(numbers, is_labelled) if not labelled and math.isfinite(each))
        for at in places if others else ():
            named = _statistics(group.topics[at].lower(), others)
            if not math.isnan(numbers[at]) and not any(_rounds_to(each, numbers[at]) for each in named):
                real.add(group.topics[at])
    return real


def _statistics(label: str, ordered: Sequence[float]) -> list[float]:
    """Computes what a label may name. A spreadsheet's `Total` may be a sum or a mean."""
    size = len(ordered)
    mean = math.fsum(each / size for each in ordered)
    spread = math.hypot(*(each - mean for each in ordered))
    deviations = [spread / math.sqrt(size), spread / math.sqrt(max(size - 1, 1))]
    if percent := re.search(r"([\d.]+) ?%", label):
        return [_quantile(ordered, min(float(percent[1]) / 100, 1))]
    by_stem: dict[str, list[float]] = {
        "err": [each / math.sqrt(size) for each in deviations],
        "std|sd|dev": deviations,
        "var": [each * each for each in deviations],
        "median": [_quantile(ordered, 0.5)],
        "min": [ordered[0]],
        "max": [ordered[-1]],
        "count": [size],
        "gmean|geometric": [math.exp(math.fsum(math.log(max(each, _GEOMETRIC_FLOOR)) for each in ordered) / size)],
        "total|sum|all": [mean, mean * size],
    }
    return next((values for stem, values in by_stem.items() if re.search(stem, label)), [mean])


def _quantile(ordered: Sequence[float], share: float) -> float:
    """Interpolates between neighbours, as pandas and spreadsheets do."""
    below, fraction = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return low + fraction * (high - low)


def _rounds_to(exact: float, printed: float) -> bool:
    """Compares to the digits printed, but to two decimals or half a percent at least. Scores may have only four."""
    digits = len(f"{printed:.12f}".rstrip("0").partition(".")[2])
    rounding = min(0.5 * 10.0**-digits, 0.005 * max(abs(printed), 1))
    return abs(exact - printed) <= rounding + 1e-4 * max(abs(printed), 1)


def measures_among(topics: Sequence[str], is_measure: Callable[[str], bool]) -> list[str]:
    """The first topics that are named like measures, if there are enough to show that these are means."""
    seen = list(dict.fromkeys(topics[:_TOPICS_TO_SEE]))
    short = (topic for topic in seen if len(topic) <= _LONGEST_LABEL)
    named = [topic for topic in short if _LIKE_A_MEASURE.fullmatch(topic) or is_measure(topic)]
    has_cutoff = any("@" in topic and is_measure(topic) for topic in named)
    return named if has_cutoff or 2 * len(named) >= len(seen) else []
