# SPDX-License-Identifier: MIT
"""False-positive rates by simulation."""

from __future__ import annotations

from collections.abc import Mapping

from ..errors import UnknownName, listed, quoted
from ..numerics.simulation.trials import RejectionRate, run_scenarios
from .result import ReportResult as Result
from .simulate_rule import scenarios
from .simulate_words import SimulationReport

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from concurrent.futures import Executor

    from ..numerics.simulation.nulls import Null
    from ..numerics.simulation.trials import Rates


class Simulation(Result):
    """What `simulate` returns. `alpha`, `seed` and `num_resamples` are as used.

    `rates` has an entry for each `null`, topic count `n` and `test`, with its `rejections`, `trials`, `rate` and
    95% Monte Carlo `interval`.
    """

    rates: tuple[RejectionRate, ...]
    alpha: float
    seed: int
    num_resamples: int

    def __init__(self, simulation: Rates) -> None:
        super().__init__(SimulationReport(simulation=simulation))
        vars(self).update(simulation.as_dict())


class Type1Error(Simulation, Mapping[str, RejectionRate]):
    """What `type1_error` returns: a `Simulation` that also maps each test's name to its entry of `rates`."""

    def __getitem__(self, test: str) -> RejectionRate:
        for each in self.rates:
            if each.test == test:
                return each
        raise UnknownName(f"test {quoted(test)} was not simulated; available: {listed(self)}")

    def __iter__(self) -> Iterator[str]:
        return (each.test for each in self.rates)

    def __len__(self) -> int:
        return len(self.rates)


def simulate(
    nulls: Iterable[Null] | None = None,
    sizes: Iterable[int] = (5, 50, 500, 5000),
    tests: Iterable[str] = ("paired_t", "wilcoxon"),
    trials: int | None = None,
    alpha: float = 0.05,
    seed: int | None = None,
    *,
    num_resamples: int = 999,
    executor: Executor | None = None,
) -> Simulation:
    """How often does each two-sided test find a difference that is not there, for each null and topic count?

    `nulls` are distributions such as `TukeyGH`; by default, thirteen after Urbano (2026). `tests` may have
    "paired_t", "permutation", "bootstrap", "wilcoxon" and "sign"; those that resample do so `num_resamples` times
    in each trial. The default `trials` is 10,000, falling to 1,000 at 5,000 topics. Without a `seed`, one is drawn
    and recorded. An `executor` shares the trials among workers, with the same result.

    Raises InputError for an unknown test, and for a size below 2 or above a million.

    >>> from trec_eval.stats import TukeyGH
    >>> study = simulate([TukeyGH(skewness=3)], [10, 500], ["wilcoxon"], trials=50, seed=0)
    >>> [each.rate > 0.5 for each in study.rates]
    [False, True]
    """
    return Simulation(run_scenarios(scenarios(nulls, sizes, trials), tests, alpha, num_resamples, seed, executor))


def type1_error(
    null: Null,
    n: int,
    tests: Iterable[str] = ("paired_t", "wilcoxon"),
    trials: int = 10000,
    alpha: float = 0.05,
    seed: int | None = None,
    *,
    num_resamples: int = 999,
    executor: Executor | None = None,
) -> Type1Error:
    """How often does each test reject on `n` differences drawn from `null`, whose true mean is zero?

    The other arguments and the errors are those of `simulate`.

    >>> from trec_eval.stats import TukeyGH
    >>> rates = type1_error(TukeyGH(skewness=3), n=500, trials=50, seed=0)
    >>> rates["paired_t"].rate < 0.2 < rates["wilcoxon"].rate
    True
    """
    return Type1Error(run_scenarios(scenarios([null], [n], trials), tests, alpha, num_resamples, seed, executor))
