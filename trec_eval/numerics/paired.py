# SPDX-License-Identifier: MIT
"""The table of paired tests, and one of them with its settings."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from .._checks import draws, one_of, seed_or_draw
from .._records import Record
from ..errors import InputError
from .differences import Differences, largest
from .distributions import ALTERNATIVES, t_critical

Pair = tuple[int, int]
Columns = Mapping[int, Sequence[float]]


class Method(Record):
    title: str
    pvalue: Callable[[Differences, PairedTest], float]
    # The p-values of many pairs of few columns at once, or None to have them tested one by one.
    pvalues: Callable[[Columns, Mapping[Pair, Differences], PairedTest], list[float] | None] | None = None
    tile: int = 65  # All pairs are tested in squares of at most this side.
    draws: bool = False
    exact: Method | None = None  # What num_resamples="exact" runs.
    check_reach: Callable[[Differences], None] | None = None
    studentized: bool = True
    takes_designs: bool = False  # It needs only an `Estimate`.
    interval_name: str = "t"
    critical: Callable[[Differences, PairedTest, float], float] | None = None  # Of t at an alpha, if not Student's.
    fewest_differing: int = 0


class PairedTest(Record):
    name: str
    alternative: str = "two-sided"
    resamples: int = 0  # 0 where nothing is drawn.
    seed: int = 0

    @property
    def method(self) -> Method:
        method = TESTS[self.name]
        return method if self.resamples else method.exact or method

    @property
    def is_exact(self) -> bool:
        return self.method is TESTS[self.name].exact

    def mirrored(self) -> PairedTest:
        """Returns the same test of b - a."""
        return self.replace(alternative={"greater": "less", "less": "greater"}.get(self.alternative, self.alternative))

    def pvalue(self, differences: Differences) -> float:
        return 1.0 if differences.all_zero else self.method.pvalue(differences, self)

    def pvalues(self, columns: Columns, paired: Mapping[Pair, Differences]) -> list[float]:
        """Tests many pairs of these columns, with the results that one test at a time would give."""
        at_once = self.method.pvalues
        if at_once and (pvalues := at_once(columns, paired, self)):
            return [1.0 if each.all_zero else pvalue for each, pvalue in zip(paired.values(), pvalues)]
        return list(map(self.pvalue, paired.values()))

    def critical(self, differences: Differences, alpha: float) -> float | None:
        """Returns the t beyond which this test rejects, where that is not Student's."""
        critical = self.method.critical
        return critical(differences, self, alpha) if critical and differences.sd else None


def checked_test(test: object, num_resamples: object, seed: object, alternative: object = "two-sided") -> PairedTest:
    if reason := _REFUSED.get(str(test).lower()):
        raise InputError(f"the {test} test is refused: {reason}")
    name, sides = one_of("test", test, TESTS), one_of("alternative", alternative, ALTERNATIVES)
    exact = isinstance(num_resamples, str) and num_resamples == "exact"
    if exact and not TESTS[name].exact:
        raise InputError(f'num_resamples="exact" is for the permutation test only, not {name}')
    resamples = 0 if exact else draws("num_resamples", num_resamples)
    if exact or not TESTS[name].draws:
        seed_or_draw(0 if seed is None else seed)
        return PairedTest(name=name, alternative=sides)
    return PairedTest(name=name, alternative=sides, resamples=resamples, seed=seed_or_draw(seed))


def _from_count(extreme: int, test: PairedTest) -> float:
    # Counting the data as one resample keeps the test valid (Phipson and Smyth, 2010).
    return (extreme + 1) / (test.resamples + 1)


def _student(differences: Differences, test: PairedTest) -> float:
    return differences.estimate.pvalue(test.alternative)


def _permutation(differences: Differences, test: PairedTest) -> float:
    from .resampling.permutation import count_extreme

    return _from_count(count_extreme(differences, test.alternative, test.resamples, test.seed), test)


def _permutations(columns: Columns, paired: Mapping[Pair, Differences], test: PairedTest) -> list[float] | None:
    from .resampling.permutation import count_extreme_for_pairs

    scales = list(filter(None, map(largest, columns.values())))
    # Summing by system pays only for many pairs, and one integer unit must serve all the columns.
    if len(paired) <= 2 * len(columns) or not scales or max(scales) >= 1e9 * min(scales):
        return None
    counts = count_extreme_for_pairs(columns, paired, test.alternative, test.resamples, test.seed)
    return [_from_count(count, test) for count in counts]


def _exact_permutation(differences: Differences, test: PairedTest) -> float:
    from .resampling import permutation

    return permutation.sign_flip_pvalue(*permutation.integer_weights(differences), test.alternative)


def _check_exact_reach(differences: Differences) -> None:
    from .resampling import permutation

    permutation.check_reach(permutation.integer_weights(differences)[0])


def _bootstrap_pvalue(count: int, differences: Differences, test: PairedTest) -> float:
    # On one side, the bootstrap alone rejects too often when few topics differ. So it never outdoes t there.
    pvalue = _from_count(count, test)
    return pvalue if test.alternative == "two-sided" else max(pvalue, _student(differences, test))


def _bootstrap(differences: Differences, test: PairedTest) -> float:
    from .resampling.bootstrap import count_extreme

    [count] = count_extreme([differences], test.alternative, test.resamples, test.seed)
    return _bootstrap_pvalue(count, differences, test)


def _bootstraps(columns: Columns, paired: Mapping[Pair, Differences], test: PairedTest) -> list[float]:
    from .resampling.many_bootstraps import count_extreme_for_pairs

    counts = count_extreme_for_pairs(columns, paired, test.alternative, test.resamples, test.seed)
    return [_bootstrap_pvalue(count, each, test) for count, each in zip(counts, paired.values())]


def _bootstrap_critical(differences: Differences, test: PairedTest, alpha: float) -> float:
    from .resampling.bootstrap import Bootstrap

    # The lower end comes from the upper tail of t, which is the one that "greater" tests.
    critical = Bootstrap(differences, test.alternative).critical_value(alpha, test.resamples, test.seed)
    if test.alternative == "two-sided":
        return critical
    return max(critical, t_critical(alpha, differences.n - 1, test.alternative))


TESTS = {
    "paired_t": Method(title="paired t-test", pvalue=_student, takes_designs=True),
    "permutation": Method(
        title="sign-flip permutation test",
        pvalue=_permutation,
        pvalues=_permutations,
        draws=True,
        studentized=False,
        exact=Method(
            title="exact sign-flip permutation test",
            pvalue=_exact_permutation,
            tile=8,
            check_reach=_check_exact_reach,
            studentized=False,
        ),
    ),
    "bootstrap": Method(
        title="studentized bootstrap test",
        pvalue=_bootstrap,
        pvalues=_bootstraps,
        draws=True,
        interval_name="bootstrap-t",
        critical=_bootstrap_critical,
        fewest_differing=10,
    ),
}

_REFUSED = {
    **dict.fromkeys(
        ("wilcoxon", "sign", "sign_test"),
        "it does not test the mean, so on skewed differences, which are usual in retrieval, its false-positive rate "
        "grows with the number of topics (Urbano, 2026). Use paired_t; run `trec-eval audit` to see the effect on "
        "your own scores",
    ),
    "mcnemar": 'on 0/1 scores it equals the exact permutation test. Use test="permutation" with '
    'num_resamples="exact" (--test permutation --resamples exact)',
}
