# SPDX-License-Identifier: MIT
"""Fits score ~ system + (1 | topic) by restricted maximum likelihood.

The residual variance has a closed form, which leaves one parameter to search: rho, the logarithm of
topic variance over residual variance.

The model gives every pair of systems the same variance, which real systems do not have. So it only weights
the scores, and the errors are sandwich errors by topic (Liang and Zeger, 1986).
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from math import exp, fsum, log, sqrt, tau
from operator import mul, sub

from ..._checks import probability
from ..._records import Frozen, ReadOnlyDict, Record
from ...errors import InputError, UnknownName, listed, quoted
from ..differences import RELATIVE_TOLERANCE, Estimate, largest, mean, norm
from ..one_mean import UNBOUNDED, are_binary, proportion_interval, skew_of_mean, skewed_interval
from ..resampling.bitsums import count_bits
from .two_way import Design, FTest, dot, f_test, greenhouse_geisser

MAX_SMALLER_SIDE = 500
_NO_TOPIC_VARIANCE = -60.0  # A rho at which exp(rho) vanishes beside 1.
_HIGHEST_RHO = 20


class Contrast(Record):
    """Holds a mean or a difference from a mixed model: its `estimate`, standard error `se`, and `df`."""

    estimate: float
    se: float
    df: float

    @property
    def _estimate(self) -> Estimate:
        return Estimate(self.estimate, self.se, self.df)

    @property
    def statistic(self) -> float:
        """The t of the estimate against zero."""
        return self._estimate.t()

    @property
    def pvalue(self) -> float:
        """The two-sided p-value, which is not corrected for other contrasts."""
        return self._estimate.pvalue()

    def confidence_interval(self, level: float = 0.95) -> tuple[float, float]:
        """Returns the two-sided t interval at this `level`."""
        return self._estimate.interval(probability("level", level))


class _Scores:
    def __init__(self, columns: Sequence[Mapping[tuple[str, ...], float]], topics: Sequence[tuple[str, ...]]) -> None:
        positions = {topic: at for at, topic in enumerate(topics)}
        self.layout = _Layout([list(map(positions.__getitem__, column)) for column in columns], len(topics))
        self.means = [mean(list(column.values())) for column in columns]
        # Centring each system changes only its own estimate, and spares the sums below much cancellation.
        self.centred: list[dict[int, float]] = [{} for _ in topics]  # Each topic's scores, by system.
        for system, (column, centre) in enumerate(zip(columns, self.means)):
            for topic, value in column.items():
                self.centred[positions[topic]][system] = value - centre
        self.binary = [are_binary(column.values()) for column in columns]
        self.topic_sums = [fsum(values.values()) for values in self.centred]
        self.squares = fsum(value * value for values in self.centred for value in values.values())
        self.df = sum(map(len, columns)) - len(columns)
        self.tolerance = RELATIVE_TOLERANCE * max(largest(list(column.values())) for column in columns)
        self.ranges = [(min(column.values()), max(column.values())) for column in columns]
        self.noise = (self.df + len(columns)) * self.tolerance**2


class _Fit:
    def __init__(self, scores: _Scores, rho: float) -> None:
        self.equations = _Equations(scores.layout, exp(-rho))
        self.shifts, self.topic_effects = self.equations.solve([0.0] * len(scores.means), scores.topic_sums)
        self.squares = max(scores.squares - dot(self.topic_effects, scores.topic_sums), 1e-300)
        log_determinant = self.equations.log_determinant + len(self.topic_effects) * rho
        self.criterion = log_determinant + scores.df * (1 + log(tau * self.squares / scores.df))


def _influences(scores: _Scores, fit: _Fit) -> list[Sequence[float]]:
    """Returns, for each system, how far each topic moves its estimate: the inverse information times the residuals."""
    systems, topics = range(len(scores.means)), len(scores.centred)
    residuals = [
        {system: value - fit.shifts[system] - effect for system, value in values.items()}
        for values, effect in zip(scores.centred, fit.topic_effects)
    ]

    def solved(by_system: Mapping[int, float]) -> Sequence[float]:
        solution, _ = fit.equations.solve([by_system.get(system, 0.0) for system in systems], [0.0] * topics)
        return array("d", solution)

    # Each solution takes a pass over all cells, so there is one for each level of the smaller side.
    if scores.layout.flipped:
        return [array("d", row) for row in zip(*map(solved, residuals))]
    inverse = (solved({system: 1.0}) for system in systems)
    return [
        array("d", [fsum(map(mul, map(row.__getitem__, each), each.values())) for each in residuals]) for row in inverse
    ]


def _best_rho(criterion: Callable[[float], float]) -> float:
    """Minimises the criterion by a coarse scan, in case of several dips, and then by golden sections."""
    nearest = min(range(-16, _HIGHEST_RHO + 1, 2), key=criterion)
    if nearest == _HIGHEST_RHO:
        raise InputError("the scores are system + topic almost exactly: no residual variance is left to test against")
    golden = (sqrt(5) - 1) / 2
    far, near = nearest - 2.0, nearest + 2.0
    best = far + golden * (near - far)
    lowest = criterion(best)
    while abs(near - far) > 2e-6:
        trial = near + golden * (far - near)
        if (value := criterion(trial)) < lowest:
            near, best, lowest = best, trial, value
        else:
            far, near = near, trial
    return best if lowest < criterion(_NO_TOPIC_VARIANCE) - 1e-9 else _NO_TOPIC_VARIANCE


class MixedFit(Frozen):
    """Fits the model. `variance` has "topic" and "residual"; `criterion` is -2 times the restricted log-likelihood."""

    systems: tuple[str, ...]
    variance: Mapping[str, float]
    criterion: float
    _scores: _Scores
    _fit: _Fit
    _bounds: tuple[float, float]

    def __init__(self, design: Design) -> None:
        design.require_crossed("mixed_model")
        systems, columns = tuple(design.scores), list(design.scores.values())
        # A topic without any score says nothing to this model.
        topics = list(dict.fromkeys(chain(*columns)))
        if min(len(systems), len(topics)) > MAX_SMALLER_SIDE:
            raise InputError(
                f"the limit of mixed_model is {MAX_SMALLER_SIDE} systems or {MAX_SMALLER_SIDE} topics; "
                "both are exceeded"
            )
        for system, column in design.scores.items():
            if len(column) < 2:
                raise InputError(f"system {quoted(system)} has one score; mixed_model needs two to tell its error")
        scores = _Scores(columns, topics)
        if scores.df < len(topics) or scores.squares <= scores.noise:
            raise InputError("the scores are too few, or too alike, to tell topic variance from residual variance")
        rho = _best_rho(lambda rho: _Fit(scores, rho).criterion)
        fit = _Fit(scores, rho)
        residual = fit.squares / scores.df
        variance = ReadOnlyDict(
            {"topic": 0.0 if rho == _NO_TOPIC_VARIANCE else residual * exp(rho), "residual": residual}
        )
        vars(self).update(systems=systems, variance=variance, criterion=fit.criterion)
        vars(self).update(_scores=scores, _fit=fit, _bounds=design.bounds)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MixedFit) and (self.variance, self.means) == (other.variance, other.means)

    @property
    def topics(self) -> int:
        return len(self._scores.topic_sums)

    @property
    def topics_by_system(self) -> Sequence[int]:
        return self._scores.layout.system_counts

    @cached_property
    def means(self) -> dict[str, Contrast]:
        return {system: self.mean(system) for system in self.systems}

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {system: at for at, system in enumerate(self.systems)}

    def _position(self, system: str) -> int:
        if str(system) not in self._positions:
            raise UnknownName(f"no system {quoted(system)}; available: {listed(self.systems)}")
        return self._positions[str(system)]

    @cached_property
    def _estimates(self) -> list[float]:
        return [centre + shift for centre, shift in zip(self._scores.means, self._fit.shifts)]

    @cached_property
    def _influences(self) -> list[Sequence[float]]:
        return _influences(self._scores, self._fit)

    def _with_error(self, estimate: float, influences: Sequence[float], topics: int) -> Contrast:
        """Gives an estimate its sandwich error, which on a complete table is that of the t-test."""
        error, tolerance = norm(influences) * sqrt(topics / (topics - 1)), self._scores.tolerance
        return Contrast(
            estimate=estimate if abs(estimate) > tolerance else 0.0,
            se=error if error > tolerance else 0.0,
            df=float(topics - 1),
        )

    def mean(self, system: str) -> Contrast:
        at = self._position(system)
        return self._with_error(self._estimates[at], self._influences[at], self.topics_by_system[at])

    def mean_interval(self, system: str, level: float) -> tuple[float, float] | None:
        """Returns an interval that allows for skew. On a complete table it is that of the system's own scores."""
        at, found, level = self._position(system), self.mean(system), probability("level", level)
        if self.is_out_of_range(system):
            return None
        estimate, topics = Estimate(found.estimate, found.se, found.df), self.topics_by_system[at]
        if self._scores.binary[at]:
            return proportion_interval(estimate, topics, topics, level)
        least, most = self._scores.ranges[at]
        if most - least <= self._scores.tolerance:
            return None
        return skewed_interval(estimate, skew_of_mean(self._influences[at], found.se), level, self._range(at))

    def is_out_of_range(self, system: str) -> bool:
        """Says whether the model gives a system a mean that no scores could have, as it can with empty cells."""
        at = self._position(system)
        (least, most), tolerance = self._range(at), self._scores.tolerance
        return not least - tolerance <= self._estimates[at] <= most + tolerance

    def _range(self, at: int) -> tuple[float, float]:
        """Gives the least and the most that a system can score."""
        if self._scores.binary[at]:
            return 0.0, 1.0
        least, most = self._scores.ranges[at]
        in_range = self._bounds[0] <= least and most <= self._bounds[1]  # A file may hold percentages.
        return self._bounds if in_range else UNBOUNDED

    def contrast(self, a: str, b: str) -> Contrast:
        first, second = self._position(a), self._position(b)
        if first == second:
            raise InputError("a contrast needs two different systems")
        return self._with_error(
            self._estimates[first] - self._estimates[second],
            list(map(sub, self._influences[first], self._influences[second])),
            min(self.topics_by_system[first], self.topics_by_system[second]),
        )

    @cached_property
    def f_test(self) -> FTest:
        """Tests whether the systems differ at all, by the ANOVA-type statistic (Brunner, Dette and Munk, 1997).

        On a complete table this is the ANOVA's F with Greenhouse and Geisser's correction.
        """
        topics, df = min(self.topics_by_system), len(self.systems) - 1
        shared = list(map(mean, zip(*self._influences)))
        own = [array("d", map(sub, influences, shared)) for influences in self._influences]
        noise = fsum(dot(each, each) for each in own) * topics / (topics - 1)
        centre = mean(self._estimates)
        signal = fsum((estimate - centre) ** 2 for estimate in self._estimates)
        df1 = df * greenhouse_geisser(own, df)
        return f_test(signal, noise, df1, df1 * (topics - 1))


def _cholesky(matrix: Sequence[Sequence[float]]) -> list[list[float]]:
    """Returns the rows of the lower Cholesky factor. Only the lower triangle is read."""
    lower: list[list[float]] = []
    for values in matrix:
        row = _forward(lower, values)
        row.append(sqrt(values[len(row)] - dot(row, row)))
        lower.append(row)
    return lower


def _forward(lower: Sequence[Sequence[float]], right: Sequence[float]) -> list[float]:
    solution: list[float] = []
    for row, value in zip(lower, right):
        solution.append((value - dot(row, solution)) / row[-1])
    return solution


class _Layout:
    """Records which cells are present: the positions of each system's topics, and of each topic's systems."""

    def __init__(self, by_system: Sequence[Sequence[int]], topics: int) -> None:
        by_topic: list[list[int]] = [[] for _ in range(topics)]
        for system, positions in enumerate(by_system):
            for topic in positions:
                by_topic[topic].append(system)
        self.system_counts, self.topic_counts = list(map(len, by_system)), list(map(len, by_topic))
        self.flipped = len(by_system) > topics
        self.many = by_system if self.flipped else by_topic
        self.few = by_topic if self.flipped else by_system
        # For each two of the few: how many of the many link them, by how many cells those have.
        groups: dict[int, list[int]] = {}
        for at, positions in enumerate(self.many):
            groups.setdefault(len(positions), []).append(at)
        self.sizes = list(groups)
        alike = [_mask(positions, len(self.many)) for positions in groups.values()]
        masks = [_mask(positions, len(self.many)) for positions in self.few]
        self.links = [
            [[count_bits(mask & other & group) for group in alike] for other in masks[: at + 1]]
            for at, mask in enumerate(masks)
        ]


def _mask(positions: Sequence[int], size: int) -> int:
    digits = bytearray(b"0" * size)
    for position in positions:
        digits[position] = ord("1")
    return int(digits, 2)


class _Equations:
    """Holds Henderson's mixed-model equations, with `ridge` = residual variance / topic variance.

    Both diagonal blocks are diagonal matrices, so the larger is eliminated and only a matrix of the
    smaller side is factored.
    """

    def __init__(self, layout: _Layout, ridge: float) -> None:
        self._layout = layout
        systems, topics = list(map(float, layout.system_counts)), [count + ridge for count in layout.topic_counts]
        self._many, few = (systems, topics) if layout.flipped else (topics, systems)
        inverses = [-1 / (size if layout.flipped else size + ridge) for size in layout.sizes]
        schur = [[dot(counts, inverses) for counts in row] for row in layout.links]
        for row, diagonal in zip(schur, few):
            row[-1] += diagonal
        self._lower = _cholesky(schur)
        # The transposed factor, reversed so that it is lower triangular too.
        self._upper = [[row[at] for row in reversed(self._lower[at:])] for at in reversed(range(len(few)))]
        self.log_determinant = fsum(map(log, self._many)) + 2 * fsum(log(row[-1]) for row in self._lower)

    def solve(self, systems: Sequence[float], topics: Sequence[float]) -> tuple[list[float], list[float]]:
        """Returns the system and topic parts of the solution, from those of the right-hand side."""
        layout = self._layout
        many, few = (systems, topics) if layout.flipped else (topics, systems)
        shares = [value / diagonal for value, diagonal in zip(many, self._many)]
        reduced = [value - fsum(map(shares.__getitem__, cells)) for value, cells in zip(few, layout.few)]
        small = _forward(self._upper, _forward(self._lower, reduced)[::-1])[::-1]
        large = [
            share - fsum(map(small.__getitem__, cells)) / diagonal
            for share, cells, diagonal in zip(shares, layout.many, self._many)
        ]
        return (large, small) if layout.flipped else (small, large)
