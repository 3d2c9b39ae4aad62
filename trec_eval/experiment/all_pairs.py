# SPDX-License-Identifier: MIT
"""Every pair of systems on one measure, as one corrected family."""

from __future__ import annotations

from array import array
from functools import cached_property
from itertools import chain
from math import inf, isqrt, sqrt

from .._checks import probability
from .._records import ReadOnlyDict, Record
from ..errors import InputError, UnknownName, listed, quoted
from ..numerics.differences import mean
from ..render.document import MARKERS
from ..render.presentable import Presentable, data_frame
from .comparison import ComparisonResult, compared
from .pairing import pair_systems
from .procedure import Procedure, run_family

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..render.document import Document
    from ..render.plots import Plot
    from .pairing import Paired
    from .procedure import Pair
    from .score_table import ScoreTable

    Square = Mapping[str, Mapping[str, float]]

MAX_SYSTEMS = 2000
_DIFFERENCES_HELD = 500_000


class AllPairsMatrix(Presentable, Record):
    """`pvalues_raw`, `pvalues_adjusted` and `mean_diffs` are indexed [a][b]. `matrix[a, b]` is the comparison."""

    systems: tuple[str, ...]
    _paired: Paired
    _procedure: Procedure
    # Squares, row by row.
    _raw: Sequence[float]
    _adjusted: Sequence[float]
    _diffs: Sequence[float]

    @property
    def measure(self) -> str:
        return self._paired.measure.label

    @property
    def family_size(self) -> int:
        return len(self.systems) * (len(self.systems) - 1) // 2

    @property
    def seed(self) -> int | None:
        return self._procedure.seed if self._procedure.resamples else None

    @cached_property
    def means(self) -> Mapping[str, float]:
        return ReadOnlyDict(zip(self.systems, map(mean, self._paired.columns)))

    def _nested(self, square: Sequence[float]) -> Square:
        size = len(self.systems)
        rows = (ReadOnlyDict(zip(self.systems, square[start : start + size])) for start in range(0, size * size, size))
        return ReadOnlyDict(zip(self.systems, rows))

    @cached_property
    def pvalues_raw(self) -> Square:
        return self._nested(self._raw)

    @cached_property
    def pvalues_adjusted(self) -> Square:
        return self._nested(self._adjusted)

    @cached_property
    def mean_diffs(self) -> Square:
        """a - b."""
        return self._nested(self._diffs)

    def _position(self, system: str) -> int:
        if system not in self.systems:
            raise UnknownName(f"no system {quoted(system)}; available: {listed(self.systems)}")
        return self.systems.index(system)

    def _comparison(self, a: int, b: int) -> ComparisonResult:
        return compared(self._paired, self.systems, a, b, self._procedure.test, self._raw[a * len(self.systems) + b])

    def __getitem__(self, pair: tuple[str, str]) -> ComparisonResult:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"index a matrix as matrix[a, b]; got {quoted(pair)}")
        return self._comparison(self._position(pair[0]), self._position(pair[1]))

    @cached_property
    def _standard_error(self) -> float:
        return standard_error(self._paired.columns)

    def _interval(self, a: int, b: int, level: float) -> tuple[float, float]:
        if self._procedure.correction != "tukey":
            return self._comparison(a, b).confidence_interval(level)
        from ..numerics.tukey import critical_range

        size = len(self.systems)
        reach = critical_range(1 - level, size, (size - 1) * (len(self._paired.topics) - 1)) * self._standard_error
        return self._diffs[a * size + b] - reach, self._diffs[a * size + b] + reach

    def confidence_interval(self, a: str, b: str, level: float = 0.95) -> tuple[float, float]:
        """For a - b. With correction="tukey" the intervals hold for all pairs at once; otherwise each alone."""
        return self._interval(self._position(a), self._position(b), probability("level", level))

    def summary_table(self) -> str:
        return str(self)

    def to_dataframe(self, backend: str | None = None) -> Any:
        """The square of adjusted p-values."""
        from .naming import unused

        label = unused("system", self.systems)
        columns: dict[str, list[Any]] = {name: list(row.values()) for name, row in self.pvalues_adjusted.items()}
        return data_frame({label: list(self.systems), **columns}, backend, index=label)

    @cached_property
    def _order(self) -> list[int]:
        """Positions, best first."""
        means = list(self.means.values())
        return sorted(
            range(len(means)), key=means.__getitem__, reverse=not self._paired.measure.definition.lower_is_better
        )

    @cached_property
    def _directions(self) -> list[list[int]]:
        """By rank and rank."""
        size, decide = len(self.systems), self._procedure.direction
        return [
            [decide(self._diffs[at], self._adjusted[at]) for at in [a * size + b for b in self._order]]
            for a in self._order
        ]

    def _ranked_pairs(self) -> Iterator[tuple[int, int, int]]:
        for rank, a in enumerate(self._order):
            for b, direction in zip(self._order[rank + 1 :], self._directions[rank][rank + 1 :]):
                yield a, b, direction

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for a, b, direction in self._ranked_pairs():
            first, second, at = self.systems[a], self.systems[b], a * len(self.systems) + b
            row = {
                "system_a": first,
                "system_b": second,
                "mean_a": self.means[first],
                "mean_b": self.means[second],
                "diff": self._diffs[at],
                "p_raw": self._raw[at],
                "p_adj": self._adjusted[at],
                "significant": bool(direction),
                "marker": MARKERS[direction],
            }
            if self._procedure.correction == "tukey":
                row["ci_low"], row["ci_high"] = self._interval(a, b, 1 - self._procedure.alpha)
            rows.append(row)
        return rows

    def _settings(self) -> dict[str, Any]:
        return {
            "measure": self.measure,
            **self._procedure.settings(self.family_size),
            "topics": len(self._paired.topics),
        }

    def _conditions(self) -> list[str]:
        return [self._procedure.describe(self.family_size), f"{len(self._paired.topics):,} topics", *self._paired.notes]

    def _method(self) -> str:
        conditions = "; ".join(self._conditions())
        return f"All pairs of {len(self.systems):,} systems were compared on {self.measure} ({conditions})"

    def _document(self) -> Document:
        from .all_pairs_view import document

        return document(self)

    def _plots(self) -> list[Plot]:
        from .all_pairs_view import heat_map

        return [heat_map(self)]


def check_size(systems: int) -> None:
    if not 2 <= systems <= MAX_SYSTEMS:
        raise InputError(f"all pairs need from 2 systems to the limit of {MAX_SYSTEMS:,}; got {systems:,}")


def standard_error(columns: Sequence[Sequence[float]]) -> float:
    """Of one system's mean, pooled over all systems and blocked by topic."""
    from ..numerics.squares import sums_of_squares

    residual, df = sums_of_squares(list(chain(*columns)), (len(columns), len(columns[0])))[0, 1]
    return sqrt(residual / df / len(columns[0]))


def _tiles(size: int, side: int) -> list[list[Pair]]:
    """Squares of pairs. A task then meets few systems, and can share work among their pairs."""
    blocks = [range(start, min(start + side, size)) for start in range(0, size, side)]
    tiles = (
        [(a, b) for a in rows for b in columns if a < b] for at, rows in enumerate(blocks) for columns in blocks[at:]
    )
    return list(filter(None, tiles))


def _tukey(columns: Sequence[Sequence[float]], diffs: Sequence[float]) -> list[float]:
    from ..numerics.tukey import StudentizedRange

    error = standard_error(columns)
    distribution = StudentizedRange(len(columns), (len(columns) - 1) * (len(columns[0]) - 1))
    return [distribution.tail(diff and (abs(diff) / error if error else inf)) for diff in diffs]


def compare_all(
    table: ScoreTable, procedure: Procedure, missing: str = "error", executor: Executor | None = None
) -> AllPairsMatrix:
    names, size, test = list(table), len(table), procedure.test
    check_size(size)
    paired = pair_systems(table, names, missing)
    slow = test.name == "bootstrap" or (test.name == "permutation" and not test.resamples)
    tiles = _tiles(size, max(min(isqrt(_DIFFERENCES_HELD // len(paired.topics)), 8 if slow else 65), 1))
    outcomes = run_family(
        test, paired.columns, tiles, lambda a, b: f"{quoted(names[a])} against {quoted(names[b])}", executor
    )
    pairs, diffs, raw = list(chain(*tiles)), [each[0] for each in outcomes], [each[2] for each in outcomes]
    if procedure.correction == "tukey":
        adjusted = _tukey(paired.columns, diffs)
    elif procedure.correction == "randomized_tukey":
        from ..numerics.tukey import randomized_tukey

        procedure.warn_if_too_coarse(len(pairs))
        adjusted = randomized_tukey(paired.columns, pairs, procedure.resamples, procedure.seed)
    else:
        adjusted = procedure.adjust(raw)

    def square(values: Sequence[float], diagonal: float, mirror: float) -> Sequence[float]:
        cells = array("d", [diagonal]) * (size * size)
        for (a, b), value in zip(pairs, values):
            cells[a * size + b], cells[b * size + a] = value, mirror * value + 0.0
        return cells

    return AllPairsMatrix(
        systems=tuple(names),
        _paired=paired,
        _procedure=procedure,
        _raw=square(raw, 1.0, 1.0),
        _adjusted=square(adjusted, 1.0, 1.0),
        _diffs=square(diffs, 0.0, -1.0),
    )
