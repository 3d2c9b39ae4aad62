"""Values from R, SciPy, mpmath and exact arithmetic, at the tolerances that come with them."""

import itertools

import pytest
from support import SIDES, matrix, near, needs_data, pair_of, reference, table_of, within_monte_carlo

from trec_eval import ScoreTable, adjust_pvalues, compare_scores, stats
from trec_eval.numerics.distributions import noncentral_t_cdf, t_pvalue, t_quantile
from trec_eval.numerics.tukey import StudentizedRange

pytestmark = needs_data


def cases(block):
    found = reference(block)["cases"]
    assert found
    return found


def table_for(case, rows=None):
    columns = matrix(case["matrix"])
    return table_of({name: columns[name][:rows] for name in case["systems"]})


def test_paired_t():
    for case in cases("paired_t"):
        result = compare_scores(*pair_of(case))
        for name in ("mean_a", "mean_b", "mean_diff", "sd_diff", "statistic"):
            assert getattr(result, name) == near(case[name])
        assert (*result.confidence_interval(), result.effect_size) == near((*case["ci95"], case["dz"]))
        for side, alternative in SIDES.items():
            assert compare_scores(*pair_of(case), alternative=alternative).pvalue == near(case["p"][side], absolute=0)


def test_moments_and_equivalence():
    for case in cases("moments"):
        result = compare_scores(*pair_of(case))
        assert (result.skewness, result.kurtosis) == near((case["G1"], case["G2"]))
    for case in cases("tost"):
        result = compare_scores(*pair_of(case))
        assert list(result.confidence_interval(0.9)) == near(case["ci90"])
        for each in case["margins"]:
            assert result.equivalence_pvalue(each["margin"]) == near(each["p"], absolute=0)


def test_corrections():
    for case in cases("p_adjust"):
        for method, name in {"fdr_bh": "BH", "fdr_by": "BY", "holm": "", "bonferroni": "", "hochberg": ""}.items():
            assert adjust_pvalues(case["p"], method) == near(case[name or method], 1e-12, 0)


def test_distributions():
    for case in cases("t_tail"):
        assert t_pvalue(case["t"], case["df"]) == near(case["p_two_sided"], case["rtol"], 0), case
    for case in cases("incomplete_beta"):
        assert stats.incomplete_beta(case["a"], case["b"], case["x"]) == near(case["value"], case["rtol"], 0), case
    for case in cases("t_quantile"):
        assert t_quantile(case["upper"], case["df"]) == near(case["t"], 1e-10, 0), case
    for case in cases("noncentral_t"):
        assert noncentral_t_cdf(case["t"], case["df"], case["ncp"]) == near(case["cdf"], 1e-9, 1e-11), case
    for case in cases("ptukey"):
        assert 1 - StudentizedRange(case["k"], case["df"]).tail(case["q"]) == near(case["cdf"], 1e-7, 1e-9), case
    for case in cases("qtukey"):
        assert StudentizedRange(case["k"], case["df"]).quantile(1 - case["p"]) == near(case["q"], 1e-7), case


def test_power_and_sample_size():
    for case in cases("power"):
        options = {"alpha": case["alpha"], "alternative": SIDES[case["alternative"]]}
        assert stats.power(case["n"], case["delta"], case["sd"], **options) == near(case["power"], 1e-8)
        assert stats.minimum_detectable_difference(case["n"], case["sd"], **options) == near(case["min_delta_80"], 1e-8)
    for case in cases("sample_size"):
        arguments = (case[name] for name in ("delta", "sd", "power", "alpha"))
        assert stats.topics_needed(*arguments, alternative=SIDES[case["alternative"]]) == case["n"]


@pytest.mark.parametrize("side", SIDES)
def test_sign_flips(side):
    for case in cases("sign_flip_exact"):
        options = {"test": "permutation", "alternative": SIDES[side]}
        assert compare_scores(*pair_of(case), num_resamples="exact", **options).pvalue == case["p"][side], case
        estimate = compare_scores(*pair_of(case), num_resamples=100_000, seed=1, **options).pvalue
        assert within_monte_carlo(estimate, case["p"][side], 100_000), case


@pytest.mark.filterwarnings("ignore:fewer than 10")
@pytest.mark.parametrize("side", SIDES)
def test_bootstrap(side):
    for case in cases("bootstrap_exact"):
        estimate = compare_scores(*pair_of(case), "bootstrap", 40_000, 1, alternative=SIDES[side]).pvalue
        assert within_monte_carlo(estimate, case["p"][side], 40_000), case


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


def test_anova_and_tukey():
    names = {"df": "df", "ss": "sum_of_squares", "ms": "mean_square", "F": "f", "p": "pvalue"}
    names.update(omega2="omega_squared", partial_omega2="partial_omega_squared")
    for case in cases("anova_tukey"):
        table = ScoreTable(table_for(case))
        for source, effect in stats.anova(table).items():
            assert {key: getattr(effect, names[key]) for key in case[source]} == near(case[source], absolute=0)
        pairs = table.compare_all(correction="tukey")
        for each in case["tukey"]:
            assert pairs.pvalues_adjusted[each["a"]][each["b"]] == near(each["p_scipy"], 0, 1e-7)
            assert list(pairs.confidence_interval(each["a"], each["b"])) == near(each["ci95"], 0, 1e-6)


def test_randomized_tukey():
    for case in cases("randomized_tukey_exact"):
        pairs = ScoreTable(table_for(case, case["n"])).compare_all("paired_t", "randomized_tukey", 0.05, 100_000, 2)
        for each in case["pairs"]:
            assert within_monte_carlo(pairs.pvalues_adjusted[each["a"]][each["b"]], each["p"], 100_000)


def test_mixed_model():
    for case in cases("lmm"):
        table = table_for(case)
        for row, system in case["missing"]:
            del table[system][str(row)]
        model = stats.mixed_model(table)
        assert dict(model.variance) == near(case["variance"], 1e-5)
        assert model.criterion == near(case["reml_criterion"], 1e-5)
        for each in case["pairs"] + case["means"]:
            found = model.contrast(each["a"], each["b"]) if "a" in each else model.mean(each["system"])
            assert (found.estimate, found.se) == near((each.get("diff", each.get("estimate")), each["se"]), 1e-5)
            assert found.df == near(each["df"], 1e-4)
            assert "p" not in each or found.pvalue == near(each["p"], 1e-4, 0)
        assert model.f_test.f == near(case["F_test"]["F"], 1e-5)
        assert model.f_test.df2 == near(case["F_test"]["df2"], 1e-4)


def test_generalizability():
    for case in cases("gtheory"):
        ranked = sorted(matrix(case["matrix"]).items(), key=lambda item: -sum(item[1]))
        study = stats.generalizability(table_of(dict(ranked[: case["n_systems"]])))
        assert dict(study.variance) == near(case["variance"])
        for each in case["dstudy"]:
            found = study.reliability(topics=each["topics"])
            assert (found.relative, found.absolute) == near((each["Erho2"], each["Phi"]))
            assert [*found.relative_interval, *found.absolute_interval] == near(each["Erho2_ci"] + each["Phi_ci"], 1e-8)
        for each in case["required"]:
            found = study.topics_needed(each["stability"])
            assert (found.relative, found.absolute) == (each["Erho2"], each["Phi"])
            assert [*found.relative_interval, *found.absolute_interval] == each["Erho2_ci"] + each["Phi_ci"]


def test_assessors_and_collections():
    for case in cases("three_facet") + cases("nested"):
        scores = case.get("scores") or [
            [matrix(case["matrix"])[name][start : start + 10] for start in range(0, 50, 10)] for name in case["systems"]
        ]
        rows = [
            {
                "system": s,
                "score": score,
                **({"topic": i, "assessor": j} if "Phi" in case else {"collection": i, "topic": f"{i}-{j}"}),
            }
            for s, block in enumerate(scores)
            for i, line in enumerate(block)
            for j, score in enumerate(line)
        ]
        study = stats.generalizability(rows)
        assert dict(study.mean_squares) == near(case["mean_squares"], 1e-9)
        assert dict(study.raw_variance) == near(case["anova_components"], 1e-9)
        if "Phi" in case:
            assert (study.reliability().relative, study.reliability().absolute) == near((case["Erho2"], case["Phi"]))


NULLS = {
    "AGN": lambda case: stats.AsymmetricNormal(skewness=round(case["skewness"], 6)),
    "TGH_skew": lambda case: stats.TukeyGH(skewness=round(case["skewness"], 6)),
    "SGN": lambda case: stats.GeneralizedNormal(kurtosis=case["excess_kurtosis"]),
    "TGH_tails": lambda case: stats.TukeyGH(kurtosis=case["excess_kurtosis"]),
    "IBB": lambda case: stats.BetaBinomial(case["metric"], sd=case["sd"]),
}


@pytest.mark.parametrize("family", NULLS)
def test_null_parameters_and_rates(family):
    for case in reference(family, "simulation.json")["cases"]:
        null = NULLS[family](case)
        for name in case.keys() & {"xi", "beta", "g", "h", "a"}:
            assert getattr(null, name) == near(case[name], 1e-6, 1e-9)
        for n, trials in ((5, 2000), (50, 1500), (500, 150)):
            rates = stats.type1_error(null, n, trials=trials, seed=0)
            for test, name in (("paired_t", "t"), ("wilcoxon", "wilcoxon")):
                assert within_monte_carlo(rates[test].rate, case["rates"][str(n)][name], trials), (null, n, test)
