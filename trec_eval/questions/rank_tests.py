# SPDX-License-Identifier: MIT
"""The Wilcoxon signed-rank and sign tests, for replicating older work. Neither tests the mean."""

from __future__ import annotations

from .._checks import one_of
from ..formats.scores.score_column import pair
from ..numerics.differences import Differences
from ..numerics.distributions import ALTERNATIVES
from ..numerics.rank_tests import signed_rank, signs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any, Union

    from ..numerics.rank_tests import RankTestResult

    TopicScores = Union[Mapping[Any, float], Iterable[float]]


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
