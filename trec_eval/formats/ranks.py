# SPDX-License-Identifier: MIT
"""Decide whether the last column of `topic document number` holds ranks or scores."""

from __future__ import annotations

from ..errors import quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .rows import Rows, Topics
    from .source import Source


def ranks_or_scores(rows: Rows, source: Source) -> Topics:
    """One fraction makes them scores. Whole numbers are ranks if they count from 0 or 1 in every topic."""
    doubtful: dict[str, None] = {}
    counts_down: dict[str, bool] = {}
    top = 0.0
    for topic, documents in rows.by_topic():
        numbers = list(documents.values())
        top = max(top, *numbers)
        if not all(map(float.is_integer, numbers)):
            break
        least = min(numbers)
        if least in (0, 1) and len(set(numbers)) == len(numbers) == max(numbers) - least + 1:
            doubtful.pop(topic, None)
        else:
            doubtful[topic] = None
        if len(numbers) > 1:
            counts_down[topic] = numbers[-1] == least and numbers == sorted(numbers, reverse=True)
        yield topic, dict(zip(documents, map(float.__neg__, numbers)))
    else:
        if doubtful:
            reason = f"in topic {quoted(next(iter(doubtful)))} they do not count 1, 2, 3, ..."
        elif counts_down and top == 1:
            reason = "they are all 0 or 1"
        elif counts_down and all(counts_down.values()):
            reason = "they count down, as scores would"
        else:
            return
        raise source.error(
            f"cannot tell whether the whole numbers in the third column are ranks or scores: {reason}; "
            "add the header line `qid docid rank` or `qid docid score`"
        )
    yield from rows.by_topic()
