# SPDX-License-Identifier: MIT
"""The three paired tests behind one interface."""

from __future__ import annotations

from math import inf
from operator import sub

from .._checks import draws, one_of, seed_or_draw
from .._records import Record
from ..errors import InputError
from .differences import Differences, largest
from .distributions import ALTERNATIVES, t_critical

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

TESTS = {
    "paired_t": "paired t-test",
    "permutation": "sign-flip permutation test",
    "bootstrap": "studentized bootstrap test",
}
_FEW_NONZERO = 10


def _alike(scales: Iterable[float]) -> bool:
    """Whether one integer unit can serve columns of these sizes."""
    nonzero = [scale for scale in scales if scale]
    return bool(nonzero) and max(nonzero) < 1e9 * min(nonzero)


class PairedTest(Record):
    name: str
    alternative: str = "two-sided"
    resamples: int = 0  # None are drawn by the t-test or by the exact permutation test.
    seed: int = 0

    @classmethod
    def checked(cls, test: Any, num_resamples: Any, seed: Any, alternative: Any = "two-sided") -> PairedTest:
        if str(test).lower() in ("wilcoxon", "sign", "sign_test"):
            raise InputError(
                f"the {test} test is refused: it does not test the mean, so on skewed differences, which are "
                "usual in retrieval, its false-positive rate grows with the number of topics (Urbano, 2026). "
                "Use paired_t; run `trec-eval audit` to see the effect on your own scores"
            )
        name, alternative = one_of("test", test, TESTS), one_of("alternative", alternative, ALTERNATIVES)
        exact = isinstance(num_resamples, str) and num_resamples == "exact"
        if exact and name != "permutation":
            raise InputError(f'num_resamples="exact" is for the permutation test only, not {name}')
        resamples = 0 if exact else draws("num_resamples", num_resamples)
        if exact or name == "paired_t":
            seed_or_draw(0 if seed is None else seed)
            return cls(name=name, alternative=alternative)
        return cls(name=name, alternative=alternative, resamples=resamples, seed=seed_or_draw(seed))

    @property
    def description(self) -> str:
        sides = "two-sided" if self.alternative == "two-sided" else f"one-sided ({self.alternative})"
        if self.resamples:
            return f"{sides} {TESTS[self.name]} ({self.resamples:,} resamples, seed {self.seed})"
        return f"{sides} {'exact ' if self.name == 'permutation' else ''}{TESTS[self.name]}"

    @property
    def interval_name(self) -> str:
        return "bootstrap-t" if self.name == "bootstrap" else "t"

    @property
    def settings(self) -> dict[str, Any]:
        drawn = {"resamples": self.resamples, "seed": self.seed} if self.resamples else {}
        exact = {"resamples": "exact"} if self.name == "permutation" else {}
        return {"test": self.name, "alternative": self.alternative, **exact, **drawn}

    def statistic(self, differences: Differences) -> float:
        return differences.mean if self.name == "permutation" else differences.t

    def caution(self, differences: Differences) -> str:
        """Why this p-value deserves less trust than usual, if it does."""
        if not differences.sd and differences.mean and self.name != "permutation":
            return "the difference is the same on every topic, so t is infinite"
        if self.name == "bootstrap" and 0 < len(differences.nonzero()) < _FEW_NONZERO:
            return f"fewer than {_FEW_NONZERO} topics differ, too few for the bootstrap to be reliable"
        return ""

    def pvalue(self, differences: Differences) -> float:
        if differences.all_zero or self.name == "paired_t":
            return differences.t_pvalue(self.alternative)
        if self.name == "bootstrap":
            from .resampling import bootstrap

            return self._estimate(bootstrap.count_extreme([differences], *self._draws())[0])
        from .resampling import permutation

        if self.resamples:
            return self._estimate(permutation.count_extreme(differences, *self._draws()))
        from .resampling.exact import sign_flip_pvalue

        return sign_flip_pvalue(*permutation.integer_weights(differences), self.alternative)

    def check_reach(self, all_differences: Iterable[Differences]) -> None:
        """Refuse a family of exact tests before any of them has taken time."""
        if self.name == "permutation" and not self.resamples:
            from .resampling import exact, permutation

            for differences in all_differences:
                exact.check_reach(permutation.integer_weights(differences)[0])

    def _draws(self) -> tuple[str, int, int]:
        return self.alternative, self.resamples, self.seed

    def _estimate(self, extreme: int) -> float:
        # Counting the data as one resample keeps the test valid (Phipson and Smyth, 2010).
        return (extreme + 1) / (self.resamples + 1)

    def run_pairs(
        self, columns: Mapping[int, Sequence[float]], pairs: Sequence[tuple[int, int]]
    ) -> list[tuple[float, float, float, str]]:
        """(mean difference, statistic, p, caution) for each pair, as one test at a time would give."""
        scales = {system: largest(column) for system, column in columns.items()}
        paired = {
            (a, b): Differences(list(map(sub, columns[a], columns[b])), max(scales[a], scales[b])) for a, b in pairs
        }
        each = list(paired.values())
        if self.name == "bootstrap":
            from .resampling import bootstrap

            pvalues = list(map(self._estimate, bootstrap.count_extreme(each, *self._draws())))
        elif self.resamples and len(pairs) > 2 * len(columns) and _alike(scales.values()):
            from .resampling.permutation import count_extreme_for_pairs

            pvalues = list(map(self._estimate, count_extreme_for_pairs(columns, paired, *self._draws())))
        else:
            pvalues = list(map(self.pvalue, each))
        return [
            (one.mean, self.statistic(one), 1.0 if one.all_zero else pvalue, self.caution(one))
            for one, pvalue in zip(each, pvalues)
        ]

    def interval(self, differences: Differences, level: float) -> tuple[float, float]:
        """For the mean difference: bootstrap-t for the bootstrap, else t. One-sided if the test is."""
        reach = 0.0
        if differences.sd and self.name == "bootstrap":
            from .resampling.bootstrap import Bootstrap

            # The lower end comes from the upper tail of t, which is the one that "greater" tests.
            critical = Bootstrap(differences, self.alternative).critical_value(1 - level, self.resamples, self.seed)
            reach = critical * differences.standard_error
        elif differences.sd:
            reach = t_critical(1 - level, differences.n - 1, self.alternative) * differences.standard_error
        low = -inf if self.alternative == "less" else differences.mean - reach
        return low, inf if self.alternative == "greater" else differences.mean + reach
