"""Wilcoxon and the sign test, against R."""

import itertools

from support import SIDES, cases, near, needs_data, pair_of

from trec_eval import stats


@needs_data
def test_rank_tests():
    for case, (side, alternative) in itertools.product(cases("wilcoxon"), SIDES.items()):
        for name, options in {
            "p_default": {},
            "p_normal_corrected": {"method": "normal"},
            "p_normal_uncorrected": {"method": "normal", "continuity": False},
        }.items():
            result = stats.wilcoxon(*pair_of(case), alternative=alternative, **options)
            assert (result.statistic, result.pvalue) == near((case["V"], case[name][side]), absolute=0), case
    for case, (side, alternative) in itertools.product(cases("sign_test"), SIDES.items()):
        assert stats.sign_test(*pair_of(case), alternative=alternative).pvalue == near(case["p"][side], absolute=0)
