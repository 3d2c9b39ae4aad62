# SPDX-License-Identifier: MIT
"""Runs the Wilcoxon signed-rank and sign tests, for audits and replications. Neither tests the mean."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import accumulate, compress
from math import sqrt
from operator import sub
from typing import Any, Union

from .._checks import one_of
from .._records import Record
from ..formats.scores.score_column import pair
from .differences import Differences
from .distributions import ALTERNATIVES, incomplete_beta, normal_cdf
from .resampling.permutation import sign_flip_pvalue

TopicScores = Union[Mapping[Any, float], Iterable[float]]

_EXACT_BELOW = 50  # As in R 4.2.


class RankTestResult(Record):
    """Holds the outcome of `stats.wilcoxon` or `stats.sign_test`.

    `statistic` is the sum of the positive ranks, or for the sign test the number of wins. `n` counts the
    differences that are not zero. `method` is "exact" or "normal".
    """

    statistic: float
    pvalue: float
    n: int
    method: str


def signed_rank(
    differences: Differences, alternative: str = "two-sided", method: str = "auto", continuity: bool = True
) -> RankTestResult:
    ordered = sorted(differences.nonzero(), key=abs)
    n, tolerance = len(ordered), differences.tolerance
    if not n:
        return RankTestResult(statistic=0.0, pvalue=1.0, n=0, method="exact")
    sizes = list(map(abs, ordered))
    positive = [value > 0.0 for value in ordered]
    tied = n > 1 and min(map(sub, sizes[1:], sizes)) <= tolerance
    if tied:
        ends = [*compress(range(1, n), map(tolerance.__lt__, map(sub, sizes[1:], sizes))), n]
        groups = list(zip([0, *ends], ends))
        so_far = list(accumulate(positive, initial=0))
        statistic = sum((start + end + 1) * (so_far[end] - so_far[start]) for start, end in groups) / 2
        variance = sum((start + end + 1) ** 2 * (end - start) for start, end in groups) / 16
    else:
        statistic = float(sum(compress(range(1, n + 1), positive)))
        variance = n * (n + 1) * (2 * n + 1) / 24
    if method == "normal" or (method == "auto" and (tied or not n == differences.n < _EXACT_BELOW)):
        excess, half = statistic - n * (n + 1) / 4, 0.5 if continuity else 0.0
        greater, less = (normal_cdf((side * excess + half) / sqrt(variance)) for side in (-1, 1))
        return RankTestResult(statistic=statistic, pvalue=_sided(greater, less, alternative), n=n, method="normal")
    if tied:
        doubled = [start + end + 1 for start, end in groups for _ in range(start, end)]
        pvalue = sign_flip_pvalue([rank if up else -rank for rank, up in zip(doubled, positive)], 0, alternative)
    else:
        pvalue = _untied_pvalue(n, int(statistic), alternative)
    return RankTestResult(statistic=statistic, pvalue=pvalue, n=n, method="exact")


@lru_cache(maxsize=4096)
def _untied_pvalue(n: int, statistic: int, alternative: str) -> float:
    """Returns the exact p-value. Only the sum of the positive ranks matters, so any signs with that sum will do."""
    signed = []
    for rank in range(n, 0, -1):
        signed.append(rank if rank <= statistic else -rank)
        statistic -= max(signed[-1], 0)
    return sign_flip_pvalue(signed, 0, alternative)


def _sided(greater: float, less: float, alternative: str) -> float:
    return {"greater": greater, "less": less, "two-sided": min(2 * greater, 2 * less, 1.0)}[alternative]


def signs(differences: Differences, alternative: str = "two-sided") -> RankTestResult:
    nonzero = differences.nonzero()
    n, wins = len(nonzero), len([value for value in nonzero if value > 0.0])
    greater, less = (incomplete_beta(least, n - least + 1, 0.5) if least else 1.0 for least in (wins, n - wins))
    return RankTestResult(statistic=wins, pvalue=_sided(greater, less, alternative), n=n, method="exact")


RANK_TESTS: dict[str, Callable[[Differences], RankTestResult]] = {"wilcoxon": signed_rank, "sign": signs}


def wilcoxon(
    a: TopicScores, b: TopicScores, *, alternative: str = "two-sided", method: str = "auto", continuity: bool = True
) -> RankTestResult:
    """Are the differences a - b symmetric about zero? As R's `wilcox.test(paired=TRUE)`, but noise splits no ties.

    `a` and `b` are mappings, paired by topic, or sequences, paired by position. `alternative` may be "greater" or
    "less". `method` is "exact", which with ties conditions on the midranks, "normal", or "auto": exact below 50
    topics without ties or zeros. `continuity` corrects the normal form.

    The result has `statistic`, `pvalue`, `n` and `method`. Raises InputError for topics that do not pair up, fewer
    than two, or a score that is not finite.

    >>> wilcoxon([0.5, 0.7, 0.4, 0.9, 0.8], [0.4, 0.5, 0.1, 0.5, 0.3]).pvalue
    0.0625
    """
    one_of("method", method, ("auto", "exact", "normal"))
    one_of("alternative", alternative, ALTERNATIVES)
    return signed_rank(Differences.between(*pair(a, b)[1:]), alternative, method, continuity)


def sign_test(a: TopicScores, b: TopicScores, *, alternative: str = "two-sided") -> RankTestResult:
    """Does `a` win as often as it loses? The exact binomial test, without the ties.

    The arguments, the result and the errors are those of `wilcoxon`. `statistic` counts the wins.

    >>> round(sign_test([0.5, 0.7, 0.4, 0.9, 0.8], [0.4, 0.5, 0.1, 0.5, 0.8]).pvalue, 6)
    0.125
    """
    one_of("alternative", alternative, ALTERNATIVES)
    return signs(Differences.between(*pair(a, b)[1:]), alternative)
