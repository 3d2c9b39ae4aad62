# SPDX-License-Identifier: MIT
"""Runs that leave their order in doubt: scores that contradict the ranks, and a column that could be either."""

from __future__ import annotations

from math import isnan
from operator import neg

from ...errors import quoted
from ..tables.values import cell_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from ..tables.table import Table
    from .rows import Rows, Topics

_ENOUGH_ROWS = 10


def contradiction(rows: Iterable[tuple[object, object, object]], role: str, is_bare: bool) -> tuple[str, bool]:
    """What is amiss in these (topic, rank, value), if anything, and whether there are rows enough to be sure.

    `role` says what the values are. Those of a bare third column come with their lines for ranks.
    """
    topics: dict[str, list[tuple[float, float]]] = {}
    sign = 1 if role == "score" else -1
    for topic, rank, value in rows:
        pair = cell_number(str(rank)), sign * cell_number(str(value))
        if any(map(isnan, pair)):
            return "", False
        topics.setdefault(str(topic), []).append(pair)
    if role == "score" and _are_swapped(topics.values(), 1):
        problem = "the ranks have fractions and the scores count up, so the two columns look swapped"
        return f"{problem}; {_choices('distance', 'score')}", True
    if role == "distance" and _are_swapped(topics.values(), -1):
        return "", False
    ranked = {topic: sorted(pairs) for topic, pairs in topics.items() if min(pairs)[0] < max(pairs)[0]}
    deep = {topic: pairs for topic, pairs in ranked.items() if len(pairs) >= _ENOUGH_ROWS}
    scores = {topic: [score for _, score in pairs] for topic, pairs in (deep or ranked).items()}
    unfallen = {topic: each for topic, each in scores.items() if each == sorted(each)}
    risen = [topic for topic, each in unfallen.items() if each[0] < each[-1]]
    rising, in_all = next(iter(risen), None), len(unfallen) == len(scores)
    if sum(map(len, scores.values())) < _ENOUGH_ROWS or not (in_all or (deep and 2 * len(risen) > len(deep))):
        return "", False
    if rising is None and (is_bare or not deep):
        return "", False
    if is_bare:
        problem, choices = "the third column rises down the file", _choices("rank", "distance", "score")
    elif rising is None:
        problem, choices = f"the {role}s are all equal, which loses the order of the ranks", _choices("rank", "score")
    elif role == "score":
        problem, choices = "the scores rise with the rank, which reverses it", _choices("rank", "distance", "score")
    else:
        problem, choices = "the distances fall with the rank, which reverses it", _choices("rank", "score")
    problem += "" if in_all else f", in {len(risen):,} of the first {len(deep):,} topics"
    return f"{problem}, as in topic {quoted(rising or next(iter(scores)))}; {choices}", bool(deep) and in_all


def _are_swapped(topics: Collection[list[tuple[float, float]]], step: int) -> bool:
    """Whether some rank has a fraction, while the values go by `step` down each topic."""
    steps = {after[1] - before[1] for pairs in topics for before, after in zip(pairs, pairs[1:])}
    return steps == {step} and any(rank % 1 for pairs in topics for rank, _ in pairs)


def lacks_ranks(rows: Iterable[tuple[object, object, object]]) -> bool:
    """Whether the ranks in these (topic, rank, value) are one placeholder."""
    topics, ranks, _ = zip(*rows)
    return len(set(map(str, topics))) < len(topics) and len(set(map(str, ranks))) == 1


def _choices(*orders: str) -> str:
    meanings = {"rank": "", "distance": " for the lowest first", "score": " for the highest first"}
    first, *others = orders
    return f"pass order={first!r} (--order {first}){meanings[first]}" + "".join(
        f", or {each!r}{meanings[each]}" for each in others
    )


def ranks_or_scores(rows: Rows, table: Table, settle_on_scores: Callable[[], object]) -> Topics:
    """One fraction makes them scores. Whole numbers are ranks if they count from 0 or 1 in every topic."""
    doubtful: dict[str, None] = {}
    counts_down: dict[str, bool] = {}
    top = 0.0
    for topic, documents in rows.by_topic():
        numbers = list(documents.values())
        ascending = sorted(numbers)
        least, most, top = ascending[0], ascending[-1], max(top, ascending[-1])
        if not all(map(float.is_integer, numbers)):
            break
        if least in (0, 1) and len(set(numbers)) == len(numbers) == most - least + 1:
            doubtful.pop(topic, None)
        else:
            doubtful[topic] = None
        if len(numbers) > 1:
            counts_down[topic] = numbers[-1] == least and numbers == ascending[::-1]
        yield topic, dict(zip(documents, map(neg, numbers)))
    else:
        if doubtful:
            reason = f"in topic {quoted(next(iter(doubtful)))} they do not count 1, 2, 3, ..."
        elif counts_down and top == 1:
            reason = "they are all 0 or 1"
        elif counts_down and all(counts_down.values()):
            reason = "they count down, as scores would"
        else:
            return
        raise table.error(
            f"cannot tell whether the whole numbers in the third column are ranks or scores: {reason}; "
            "pass order='rank' or 'score' (--order), or add the header line `qid docid rank` or `qid docid score`"
        )
    settle_on_scores()
    yield from rows.by_topic()
