# SPDX-License-Identifier: MIT
"""Holds the design of a table of scores, and analyses its variance as score = system + topic.

Epsilon is the share of its degrees of freedom that an F test keeps when some differences vary more than others.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, islice, product
from math import comb, dist, fsum, hypot, inf
from operator import mul
from random import Random

from ..._records import Record
from ...errors import InputError, quoted
from ..differences import RELATIVE_TOLERANCE, largest, mean
from ..distributions import f_tail
from ..squares import sums_of_squares

MOST_PAIRS = comb(500, 2)
CROSSED, ASSESSORS, NESTED = "system x topic", "system x topic x assessor", "topics nested in collections"
_SMALLEST = 1e-130


class Design:
    """Holds `scores[system][unit]`, where a unit is (topic,), (topic, assessor) or (topic, collection).

    `units` lists them all, those without any score too. `facet` names their second part, if they have one.
    `bounds` are the least and the most that the measure can score.
    """

    def __init__(
        self,
        scores: Mapping[str, Mapping[tuple[str, ...], float]],
        units: Sequence[tuple[str, ...]],
        facet: str | None,
        bounds: tuple[float, float],
    ) -> None:
        self.scores, self.units, self.bounds = scores, units, bounds
        self.name = {None: CROSSED, "assessor": ASSESSORS, "collection": NESTED}[facet]
        self.facets = ["system", "topic", *filter(None, [facet])]
        self.levels = [list(scores), *(list(dict.fromkeys(level)) for level in zip(*units))]
        for system, column in scores.items():
            if not column:
                raise InputError(f"system {quoted(system)} has no scores")
        for position, name in enumerate(self.facets):
            found = len(self.levels[position]) if scores else 0
            if found < 2:
                raise InputError(f"a model needs at least two {name}s; the scores have {found}")
        if 0 < max(largest(list(column.values())) for column in scores.values()) < _SMALLEST:
            raise InputError(f"the scores are all below {_SMALLEST:g} in size, too small to square; rescale them")

    @property
    def empty_cells(self) -> int:
        return len(self.scores) * len(self.units) - sum(map(len, self.scores.values()))

    def means(self) -> dict[str, float]:
        """Returns each system's mean over the scores that it has. Each collection counts once."""
        if self.name != NESTED:
            return {system: mean(list(column.values())) for system, column in self.scores.items()}
        tables = [in_rows(scores, len(scores) // len(self.scores)) for scores in self.by_collection()]
        return {system: mean(list(map(mean, rows))) for system, rows in zip(self.scores, zip(*tables))}

    def require_crossed(self, model: str) -> None:
        if self.name != CROSSED:
            raise InputError(f"{model} handles {CROSSED} only, not {self.name}; generalizability handles that design")

    def _complete(self, units: Sequence[tuple[str, ...]]) -> list[float]:
        values: list[float] = []
        for system, column in self.scores.items():
            try:
                values += map(column.__getitem__, units)
            except KeyError as lacking:
                levels = zip(self.facets, (system, *lacking.args[0]))
                place = ", ".join(f"{facet} {quoted(level)}" for facet, level in levels)
                advice = "mixed_model allows missing cells" if self.name == CROSSED else "every system needs them all"
                problem = f"an unbalanced {self.name} design is not handled; {advice}"
                raise InputError(f"no score for {place}: {problem}") from None
        return values

    def crossed(self) -> tuple[list[float], list[int]]:
        """Returns all scores with the last facet varying fastest, and each facet's size."""
        units = islice(product(*self.levels[1:]), len(self.units) + 1)  # One more is enough to show a gap.
        return self._complete(list(units)), list(map(len, self.levels))

    def by_collection(self) -> list[list[float]]:
        """Returns each collection's scores, one system after another."""
        members: dict[str, list[tuple[str, ...]]] = {}
        for unit in self.units:
            members.setdefault(unit[1], []).append(unit)
        return list(map(self._complete, members.values()))


class Effect(Record):
    """Holds one row of an ANOVA table. The residual has only the first three fields. Omega squared can be negative.

    The `pvalue` is that of `f` with both degrees of freedom multiplied by `epsilon`, Huynh and Feldt's correction.
    """

    df: int
    sum_of_squares: float
    mean_square: float
    f: float | None = None
    pvalue: float | None = None
    omega_squared: float | None = None
    partial_omega_squared: float | None = None
    epsilon: float | None = None


class FTest(Record):
    """Holds a test that all systems have the same mean: `f` on `df1` and `df2` degrees of freedom, and `pvalue`."""

    f: float
    df1: float
    df2: float
    pvalue: float


class TwoWay:
    """Splits a complete table into the effects of its rows and columns, and the residuals, a list for each row."""

    def __init__(self, rows: Sequence[Sequence[float]]) -> None:
        tolerance = RELATIVE_TOLERANCE * max(map(largest, rows))

        def without_rounding(values: list[float]) -> list[float]:
            return values if largest(values) > tolerance else [0.0] * len(values)

        row_means = list(map(mean, rows))
        grand_mean = mean(row_means)
        self.row_effects = without_rounding([each - grand_mean for each in row_means])
        self.column_effects = without_rounding([mean(column) - grand_mean for column in zip(*rows)])
        self.residuals = [
            without_rounding([value - centre - effect for value, effect in zip(row, self.column_effects)])
            for row, centre in zip(rows, row_means)
        ]

    def greenhouse_geisser(self) -> float:
        """Returns the epsilon for a test of the rows."""
        return greenhouse_geisser(self.residuals, len(self.row_effects) - 1)


def in_rows(values: Sequence[float], length: int) -> list[Sequence[float]]:
    return [values[start : start + length] for start in range(0, len(values), length)]


def f_test(signal: float, noise: float, df1: float, df2: float) -> FTest:
    """Tests the ratio of two mean squares, which may be zero."""
    f = signal / noise if noise else inf if signal else 0.0
    return FTest(f=f, df1=df1, df2=df2, pvalue=f_tail(f, df1, df2))


def effects(design: Design) -> dict[str, Effect]:
    """Returns the rows "system", "topic" and "residual". Each factor is tested with the other as the sample."""
    design.require_crossed("anova")
    scores, sizes = design.crossed()
    squares = sums_of_squares(scores, sizes)
    total = fsum(each for each, _ in squares.values())
    residual, residual_df = squares[0, 1]
    error = residual / residual_df
    dimensions = TwoWay(in_rows(scores, sizes[1])).greenhouse_geisser() * (sizes[0] - 1)
    found = {}
    for position, source in enumerate(design.facets):
        square, df = squares[position,]
        epsilon = huynh_feldt(dimensions / df, df, sizes[1 - position]) if error else 1.0
        test = f_test(square / df, error, epsilon * df, epsilon * residual_df)
        excess = square - df * error
        found[source] = Effect(
            df=df,
            sum_of_squares=square,
            mean_square=square / df,
            f=test.f,
            pvalue=test.pvalue,
            omega_squared=excess and excess / (total + error),
            partial_omega_squared=excess and excess / (excess + len(scores) * error),
            epsilon=epsilon,
        )
    return {**found, "residual": Effect(df=residual_df, sum_of_squares=residual, mean_square=error)}


def greenhouse_geisser(deviations: Sequence[Sequence[float]], df: int, most_pairs: int = MOST_PAIRS) -> float:
    """Returns Greenhouse and Geisser's (1959) epsilon, trace(C)^2 / (df * sum(C^2)), for an effect with this `df`.

    C has the cross-products of `deviations`, which may lie either way round: the residuals of a two-way table, or
    each topic's orthonormal contrasts less their means. Beyond `most_pairs`, the cross-products are sampled.
    """
    unit = max(map(largest, deviations))
    if df == 1 or not unit:
        return 1.0
    shorter_side = deviations if len(deviations) <= len(deviations[0]) else zip(*deviations)
    # Scaled, so that fourth powers stay in range.
    vectors = [tuple([value / unit for value in vector]) for vector in shorter_side]
    diagonal = [hypot(*vector) ** 2 for vector in vectors]

    def cross_product(a: int, b: int) -> float:
        """Uses the law of cosines, since `dist` is several times quicker than a loop over products."""
        return (diagonal[a] + diagonal[b] - dist(vectors[a], vectors[b]) ** 2) / 2

    if comb(len(vectors), 2) <= most_pairs:
        off_diagonal = 2 * fsum(cross_product(a, b) ** 2 for a, b in combinations(range(len(vectors)), 2))
    else:
        off_diagonal = _sampled_off_diagonal(cross_product, diagonal, most_pairs)
    # Rounded, since the last digit of `dist` and `hypot` differs between Python versions.
    dimensions = round(fsum(diagonal) ** 2 / (dot(diagonal, diagonal) + off_diagonal), 11)
    return min(max(dimensions, 1) / df, 1.0)


def _sampled_off_diagonal(cross_product: Callable[[int, int], float], diagonal: Sequence[float], pairs: int) -> float:
    """Estimates the sum of the squared cross-products from a seeded sample, where all would make the time cubic.

    Each vector is drawn in proportion to its squared length. What is averaged is then a squared cosine, so a few
    long vectors do not make the estimate erratic.
    """
    drawn = Random(0).choices(range(len(diagonal)), diagonal, k=2 * pairs)
    distinct = [(a, b) for a, b in zip(drawn[:pairs], drawn[pairs:]) if a != b]
    squared_cosines = fsum(cross_product(a, b) ** 2 / diagonal[a] / diagonal[b] for a, b in distinct)
    return fsum(diagonal) ** 2 * squared_cosines / pairs


def huynh_feldt(epsilon: float, df: int, sample_size: float) -> float:
    """Returns Huynh and Feldt's (1976) epsilon from Greenhouse and Geisser's, which is biased low."""
    dimensions = df * epsilon
    spare = sample_size - 1 - dimensions
    if spare < 1e-9:  # Zero but for rounding, as in every sample of two.
        return 1.0
    return min((sample_size * dimensions - 2) / (df * spare), 1.0)


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    """Returns the dot product, over the shorter of the two vectors."""
    return fsum(map(mul, a, b))
