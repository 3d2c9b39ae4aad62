"""The models, against lme4 and gt4ireval."""

from support import cases, matrix, near, needs_data, table_for, table_of

from trec_eval import stats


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
            assert (found.estimate, found.se) == near((each.get("diff", each.get("estimate")), each["se"]), 1e-5)
            assert found.df == near(each["df"], 1e-4)
            assert "p" not in each or found.pvalue == near(each["p"], 1e-4, 0)
        assert model.f_test.f == near(case["F_test"]["F"], 1e-5)
        assert model.f_test.df2 == near(case["F_test"]["df2"], 1e-4)


@needs_data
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
