"""Corrections, against their definitions and R."""

import random

import pytest
from support import A, B, cases, near, needs_data, scores_of, table_for, within_monte_carlo

from trec_eval import ScoreTable, adjust_pvalues, demo_scores, stats


def test_corrections_against_their_definitions():
    assert adjust_pvalues([0.005, 0.032, 0.041, 0.18]) == near([0.02, 0.096, 0.096, 0.18])
    assert adjust_pvalues([]) == []
    rng = random.Random(0)
    for m in range(1, 30):
        p = [rng.choice([0, 1, 0.01, rng.random(), rng.random() / 50]) for _ in range(m)]
        ranked = list(enumerate(sorted(p), 1))
        bh = [min(m * q / i for i, q in ranked if q >= x) for x in p]
        expected = {
            "none": p,
            "bonferroni": [m * x for x in p],
            "holm": [max((m - i + 1) * q for i, q in ranked if q <= x) for x in p],
            "hochberg": [min((m - i + 1) * q for i, q in ranked if q >= x) for x in p],
            "fdr_bh": bh,
            "fdr_by": [x * sum(1 / i for i, _ in ranked) for x in bh],
        }
        for method, values in expected.items():
            assert adjust_pvalues(p, method) == near([min(x, 1) for x in values])


@needs_data
def test_corrections():
    for case in cases("p_adjust"):
        for method, name in {"fdr_bh": "BH", "fdr_by": "BY", "holm": "", "bonferroni": "", "hochberg": ""}.items():
            assert adjust_pvalues(case["p"], method) == near(case[name or method], 1e-12, 0)


@needs_data
def test_anova_and_tukey():
    names = {"df": "df", "ss": "sum_of_squares", "ms": "mean_square", "F": "f"}
    names.update(omega2="omega_squared", partial_omega2="partial_omega_squared")
    for case in cases("anova_tukey"):
        table = ScoreTable(table_for(case))
        for source, effect in stats.anova(table).items():
            # The reference's p-values are not corrected for sphericity. test_sphericity.py has those that are.
            expected = {key: value for key, value in case[source].items() if key != "p"}
            assert {key: getattr(effect, names[key]) for key in expected} == near(expected, absolute=0)
        pairs = table.compare_all(correction="tukey")
        for each in case["tukey"]:
            assert pairs.pvalues_adjusted[each["a"]][each["b"]] == near(each["p_scipy"], 0, 1e-7)
            assert list(pairs.confidence_interval(each["a"], each["b"])) == near(each["ci95"], 0, 1e-6)


@needs_data
def test_randomized_tukey():
    for case in cases("randomized_tukey_exact"):
        pairs = ScoreTable(table_for(case, case["n"])).compare_all("paired_t", "randomized_tukey", 0.05, 100_000, 2)
        for each in case["pairs"]:
            assert within_monte_carlo(pairs.pvalues_adjusted[each["a"]][each["b"]], each["p"], 100_000)


@pytest.mark.parametrize(("alias", "name"), [("bh", "fdr_bh"), ("BH", "fdr_bh"), ("BY", "fdr_by")])
def test_the_spellings_of_r_and_ranx(alias, name):
    assert adjust_pvalues([0.01, 0.04, 0.03], alias) == adjust_pvalues([0.01, 0.04, 0.03], name)
    assert demo_scores("map").compare(correction=alias) == demo_scores("map").compare(correction=name)


def test_a_new_correction_is_one_entry_of_the_table(monkeypatch):
    from trec_eval.numerics.corrections import CORRECTIONS, Correction

    sidak = Correction(
        title="Sidak", adjust=lambda family: [1 - (1 - p) ** len(family.pvalues) for p in family.pvalues]
    )
    monkeypatch.setitem(CORRECTIONS, "sidak", sidak)
    table = scores_of(base=B, a=A, twin=A).compare("base", correction="sidak")
    assert table.to_dict()[0]["p_adj"] == near(1 - (1 - 0.01792100596265) ** 2)
    assert "Sidak over 2 comparisons" in table.methods()
