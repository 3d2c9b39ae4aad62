"""The sign-flip kernels against plain sums, on the same draws."""

import itertools
import math

import pytest
from kinds import KINDS, as_extreme, sample
from support import SIDES

from trec_eval import InputError, compare_scores
from trec_eval.numerics.resampling import permutation

pytestmark = pytest.mark.filterwarnings("ignore::trec_eval.TrecEvalWarning")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("most_singly", [0, permutation._MOST_SINGLY, 700])
def test_permutation_counts(kind, most_singly, monkeypatch):
    """Close calls are summed again either all together or one by one."""
    monkeypatch.setattr(permutation, "_MOST_SINGLY", most_singly)
    for seed, (n, alternative) in enumerate(itertools.product((2, 7, 50, 300), SIDES.values())):
        a, b, exact = sample(kind, n, seed)
        count = 0
        for masks, everyone in permutation.draw_masks(n, 700, seed):
            for j in range(everyone.bit_length()):
                flipped = sum(-value if mask >> j & 1 else value for value, mask in zip(exact, masks))
                count += as_extreme(flipped, sum(exact), alternative)
        assert compare_scores(a, b, "permutation", 700, seed, alternative=alternative).pvalue == (count + 1) / 701


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [2, 3, 7, 10])
def test_exact_permutation_equals_enumeration(kind, n):
    for seed, alternative in enumerate(list(SIDES.values()) * 3):
        a, b, exact = sample(kind, n, seed)
        totals = map(sum, itertools.product(*((value, -value) for value in exact)))
        count = sum(as_extreme(total, sum(exact), alternative) for total in totals)
        assert compare_scores(a, b, "permutation", "exact", alternative=alternative).pvalue == count / 2**n


def test_exact_permutation_on_a_lattice_and_beyond_reach():
    result = compare_scores([0.3] * 280 + [0.1] * 220, [0.2] * 500, "permutation", "exact")
    assert result.pvalue == 2 * sum(math.comb(500, k) for k in range(280, 501)) / 2**500
    with pytest.raises(InputError, match="out of reach: 45 topics differ"):
        compare_scores(*sample("continuous", 45, 0)[:2], "permutation", "exact")
