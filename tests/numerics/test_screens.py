"""A screen may spare a simulated trial its test, but never changes its decision."""

import pytest
from kinds import KINDS, sample

from trec_eval import stats
from trec_eval.numerics.differences import Differences
from trec_eval.numerics.paired import PairedTest
from trec_eval.numerics.simulation.trials import SCREENS, surely_above

pytestmark = pytest.mark.filterwarnings("ignore::trec_eval.TrecEvalWarning")


@pytest.mark.parametrize("name", SCREENS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_screen_counts_only_resamples_that_the_test_counts(name, kind):
    for seed, n in enumerate((2, 9, 50, 257, 600)):
        differences = Differences.between(*sample(kind, n, seed)[:2])
        count = round(PairedTest(name=name, resamples=99, seed=seed).pvalue(differences) * 100) - 1
        sure = sum(SCREENS[name](differences, 99, seed))
        # It misses ties, and continuous scores on many topics have none.
        assert sure == count if kind == "continuous" and n >= 50 else sure <= count


@pytest.mark.parametrize(("extreme", "above"), [(9, False), (10, True)])
def test_a_p_value_of_alpha_is_left_to_the_test(extreme, above):
    def screen(differences, resamples, seed):
        return (row < extreme for row in range(resamples))

    assert surely_above(0.05, screen, Differences([1.0, -1.0], 1.0), 199, 0) is above


@pytest.mark.parametrize("alpha", [0.001, 0.05, 0.29, 0.5])
def test_rates_equal_those_without_screens(alpha, monkeypatch):
    def rates():
        nulls = [stats.TukeyGH(skewness=3), stats.BetaBinomial("P@5", 0.35)]
        return stats.simulate(nulls, [3, 30], names, 60, alpha, 0, num_resamples=99).rates

    names = list(SCREENS)
    screened = rates()
    for name in names:
        monkeypatch.delitem(SCREENS, name)
    assert rates() == screened
