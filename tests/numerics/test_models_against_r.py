"""The models, against lme4, gt4ireval, R's tests and dense matrices."""

from support import cases, matrix, near, needs_data, table_for, table_of

from trec_eval import stats

CONTRAST = ("estimate", "se", "df", "p")


@needs_data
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
            assert found.estimate == near(each.get("diff", each.get("estimate")), 1e-5)


def by_system(case):
    return table_of({str(at): column for at, column in enumerate(zip(*case["scores"]))})


@needs_data
def test_sphericity():
    for case in cases("sphericity", "verdicts.json"):
        report = stats.models(by_system(case))
        effect = report.anova["system"]
        assert (effect.f, effect.epsilon, effect.pvalue) == near((case["F"], case["epsilon_hf"], case["p_hf"]), 1e-9)
        assert report.generalizability.f_test.pvalue == near(case["p_hf"], 1e-9)
        test = report.mixed.f_test
        assert (test.f, test.df1 / effect.df, test.pvalue) == near((case["F"], case["epsilon_gg"], case["p_gg"]), 1e-8)


@needs_data
def test_a_complete_table_gives_the_t_tests():
    for case in cases("contrast_complete", "verdicts.json"):
        model = stats.mixed_model(by_system(case))
        found = model.contrast("0", "1")
        assert [found.estimate, found.se, found.df, found.pvalue] == near([case[key] for key in CONTRAST], 1e-8)
        assert model.mean("0").confidence_interval() == near((case["mean_low"], case["mean_high"]), 1e-8)


@needs_data
def test_sandwich_errors_with_empty_cells():
    for case in cases("sandwich_empty_cells", "verdicts.json"):
        model = stats.mixed_model(by_system(case))
        assert [model.mean(system).estimate for system in model.systems] == near(case["means"], 1e-6)
        found, test = model.contrast("0", "1"), model.f_test
        expected = [case["contrast_0_1"][key] for key in CONTRAST]
        assert [found.estimate, found.se, found.df, found.pvalue] == near(expected, 1e-6)
        assert [test.f, test.df1, test.df2, test.pvalue] == near([case[key] for key in ("F", "df1", "df2", "p")], 1e-6)


@needs_data
def test_the_jackknife_interval():
    for case in cases("e_rho2_jackknife", "verdicts.json"):
        assert list(stats.generalizability(by_system(case)).reliability().relative_interval) == near(
            case["interval"], 1e-8
        )


@needs_data
def test_generalizability():
    for case in cases("gtheory"):
        ranked = sorted(matrix(case["matrix"]).items(), key=lambda item: -sum(item[1]))
        study = stats.generalizability(table_of(dict(ranked[: case["n_systems"]])))
        assert dict(study.variance) == near(case["variance"])
        for each in case["dstudy"]:
            found = study.reliability(topics=each["topics"])
            assert (found.relative, found.absolute) == near((each["Erho2"], each["Phi"]))
        for each in case["required"]:
            found = study.topics_needed(each["stability"])
            assert (found.relative, found.absolute) == (each["Erho2"], each["Phi"])


@needs_data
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
