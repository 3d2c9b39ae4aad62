# SPDX-License-Identifier: MIT
"""Tests the factors of a complete grid of settings, and their pairs, with the topics as the sample.

Each topic gives an effect a value in every cell: a level's mean less the mean of all, or what a pair of levels adds
to the two alone. These values are an orthonormal image of the effect's contrasts, so they have the same sums of
squares and the same epsilon, and no contrast is ever formed.

Collections are fixed strata. A cell's mean is the weighted mean of theirs, and its variance is the sum of their
parts, with Satterthwaite's degrees of freedom. With one collection this is the repeated-measures F.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, product
from math import fsum, prod, sqrt
from operator import add

from ..corrections import adjust_pvalues
from ..differences import Differences, Estimate, largest, mean, norm, summed
from .two_way import Effect, f_test, greenhouse_geisser, huynh_feldt

Column = Sequence[float]  # A value for each topic.
Positions = tuple[int, ...]  # Of some factors among all, or of one level of each of those factors.

# An effect's epsilon is exact within this many products, and otherwise comes from a sample of so many pairs or more.
_MOST_PRODUCTS, _FEWEST_PAIRS = 2_000_000, 2000


class FactorEffect(Effect):
    """Holds the test of a factor, or of a pair of factors. It has `share` in place of the omegas, which are None.

    `adjusted_pvalue` is Holm's over all the effects, and decides `significant`. `share` is the effect's part in the
    variance of the settings' means. A factor's `size` is the gap between its highest and its lowest level. A pair's
    is the most by which two levels together depart from the sum of their separate effects.
    """

    f: float
    pvalue: float
    epsilon: float
    adjusted_pvalue: float = 1.0
    significant: bool = False
    share: float = 0.0
    size: float = 0.0


class Margins:
    """Averages one collection's scores over factors. `columns` has each setting, the last factor varying fastest."""

    def __init__(self, columns: Sequence[Column], sizes: Sequence[int], weight: float = 1.0) -> None:
        self.columns, self.sizes, self.weight = columns, sizes, weight
        self.topics = len(columns[0])
        self._scale = max(map(largest, columns))
        settings = product(*map(range, sizes))
        self._kept_totals = {tuple(range(len(sizes))): dict(zip(settings, columns))}

    def _means(self, factors: Positions) -> dict[Positions, Column]:
        """Returns each topic's mean at each combination of these factors' levels, over all the other factors."""
        totals = self._totals(factors)
        count = len(self.columns) // len(totals)
        if count == 1:
            return totals
        return {levels: [total / count for total in column] for levels, column in totals.items()}

    def _totals(self, factors: Positions) -> dict[Positions, Column]:
        if factors not in self._kept_totals:
            # Factors are summed out one at a time, in one order, so that margins share most of their work.
            dropped = max(set(range(len(self.sizes))).difference(factors))
            wider = tuple(sorted([*factors, dropped]))
            at = wider.index(dropped)
            totals: dict[Positions, Column] = {}
            for levels, column in self._totals(wider).items():
                cell = levels[:at] + levels[at + 1 :]
                totals[cell] = list(map(add, totals[cell], column)) if cell in totals else column
            self._kept_totals[factors] = totals
        return self._kept_totals[factors]

    def cells(self, factors: Positions) -> list[Differences]:
        """Returns what one factor, or one pair, adds to each topic's score in each of its cells."""
        overall = self._means(())[()]
        if len(factors) == 1:
            return [Differences.between(each, overall, scale=self._scale) for each in self._means(factors).values()]
        first, second = self._means(factors[:1]), self._means(factors[1:])
        found = []
        for (row, column), together in self._means(factors).items():
            topics = zip(together, first[row,], second[column,], overall)
            found.append(Differences([both - a - b + neither for both, a, b, neither in topics], self._scale))
        return found


class Factorial:
    """Fits the effects of a grid that was run on one or more collections, whose weights add up to 1."""

    def __init__(self, grids: Sequence[Margins], alpha: float) -> None:
        self._grids, self._sizes = grids, grids[0].sizes
        means = [fsum(grid.weight * mean(grid.columns[at]) for grid in grids) for at in range(prod(self._sizes))]
        self.mean = mean(means)
        self._spread = norm([each - self.mean for each in means])
        # For each effect, the mean of each of its cells. A factor's are its levels' distances from `mean`.
        self.estimates: dict[Positions, list[Estimate]] = {}
        varied = [at for at, size in enumerate(self._sizes) if size > 1]
        tested = {factors: self._test(factors) for order in (1, 2) for factors in combinations(varied, order)}
        adjusted = adjust_pvalues([effect.pvalue for effect in tested.values()], "holm")
        self.effects = {
            factors: effect.replace(adjusted_pvalue=pvalue, significant=pvalue <= alpha)
            for (factors, effect), pvalue in zip(tested.items(), adjusted)
        }

    def _test(self, factors: Positions) -> FactorEffect:
        cells = [grid.cells(factors) for grid in self._grids]
        parts = [[cell.estimate.times(grid.weight) for cell in own] for grid, own in zip(self._grids, cells)]
        self.estimates[factors] = [summed(cell) for cell in zip(*parts)]
        means = [each.mean for each in self.estimates[factors]]
        noise = summed([Estimate(0.0, norm([cell.standard_error for cell in own]), own[0].df) for own in parts])

        df = prod(self._sizes[at] - 1 for at in factors)
        epsilon = 1.0
        if df > 1 and noise.standard_error:
            epsilon = huynh_feldt(self._greenhouse_geisser(cells, df), df, noise.df + 1)
        signal = norm(means)
        unit = max(signal, noise.standard_error) or 1.0  # Keeps the squares in range.
        test = f_test((signal / unit) ** 2, (noise.standard_error / unit) ** 2, epsilon * df, epsilon * df * noise.df)

        settings_in_cell = prod(self._sizes) // len(means)
        sum_of_squares = sum(grid.topics for grid in self._grids) * settings_in_cell * signal**2
        return FactorEffect(
            df=df,
            sum_of_squares=sum_of_squares,
            mean_square=sum_of_squares / df,
            f=test.f,
            pvalue=test.pvalue,
            epsilon=epsilon,
            share=min(settings_in_cell * (signal / self._spread) ** 2, 1.0) if signal else 0.0,
            size=max(means) - min(means) if len(factors) == 1 else largest(means),
        )

    def _greenhouse_geisser(self, cells: Sequence[Sequence[Differences]], df: int) -> float:
        """Returns the epsilon of the covariance of the cells' means, to which each collection adds its part."""
        deviations: list[list[float]] = [[] for _ in cells[0]]
        for grid, own in zip(self._grids, cells):
            factor = grid.weight / sqrt(grid.topics * (grid.topics - 1))
            for row, cell in zip(deviations, own):
                centre = cell.mean
                row += [(value - centre) * factor for value in cell.values]
        length = max(len(deviations), len(deviations[0]))
        return greenhouse_geisser(deviations, df, max(_MOST_PRODUCTS // length, _FEWEST_PAIRS))
