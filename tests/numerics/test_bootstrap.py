"""The bootstrap against exact arithmetic, on the same draws."""

import itertools
import math

import pytest
from kinds import KINDS, as_extreme, plain_bootstrap, sample, signed_t_squared
from support import SIDES, near

from trec_eval import compare_scores

pytestmark = pytest.mark.filterwarnings("ignore::trec_eval.TrecEvalWarning")


@pytest.mark.parametrize("kind", KINDS)
def test_bootstrap_counts_and_interval(kind):
    for seed, (n, alternative) in enumerate(itertools.product((3, 8, 50, 256, 600), SIDES.values())):
        a, b, exact = sample(kind, n, seed)
        if len(set(exact)) == 1:
            continue
        resampled = list(plain_bootstrap(exact, 199, seed))
        result = compare_scores(a, b, "bootstrap", 199, seed, alternative=alternative)
        count = sum(as_extreme(value, signed_t_squared(exact), alternative) for value in resampled)
        # On one side, the bootstrap never outdoes the t-test.
        student = compare_scores(a, b, alternative=alternative)
        one_sided = alternative != "two-sided"
        assert result.pvalue == max((count + 1) / 200, student.pvalue if one_sided else 0), (n, alternative)
        oriented = {"two-sided": abs, "greater": lambda t: t, "less": lambda t: -t}[alternative]
        tenth = sorted(map(oriented, resampled))[-10]
        reach = math.copysign(math.sqrt(abs(tenth)), tenth) * result.sd_diff / math.sqrt(n)
        if one_sided:
            reach = max(reach, min(abs(end - student.mean_diff) for end in student.confidence_interval()))
        low, high = result.confidence_interval()
        found = high - result.mean_diff if alternative == "less" else result.mean_diff - low
        assert found == near(reach, 1e-4, 1e-9 * result.sd_diff), (n, alternative)
