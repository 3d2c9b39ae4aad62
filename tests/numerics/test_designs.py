"""Clusters, weights, seeds and model judges, through the public API."""

import math
import random
from fractions import Fraction

import pytest
from support import DATA, differing, experiment_cases, long_rows, near, needs_data, same_estimate, scores_of

from trec_eval import Scores, compare_scores


def overall(scores, a="a", b="b"):
    return scores.compare(b)[a, b, scores.measures[0]]


@needs_data
def test_clusters_and_weights_against_r():
    for case in experiment_cases("clusters_weights"):
        given = case["input"]
        if "file" in given:
            result = overall(Scores.read(DATA / given["file"]), given["a"], given["b"])
        else:
            design = {role: dict(enumerate(given[role + "s"])) for role in ("cluster", "weight") if role + "s" in given}
            result = overall(differing(given["d"]).with_topics(**design) if design else differing(given["d"]))
        assert same_estimate(result, case["expected"]), case


def seeded(given):
    if "file" not in given:
        return scores_of(a=given["a"], b=given["b"]), "a", "b"
    if "collection" in given:
        return Scores.read(DATA / given["file"]).split()[given["collection"]], given["a"], given["b"]
    rows = long_rows(given["file"])
    chosen = [{**row, "system": side} for side in "ab" for row in rows if int(row["seed"]) in given[f"seeds_{side}"]]
    return Scores.read(chosen), "a", "b"


@needs_data
def test_seeds_against_r():
    for case in experiment_cases("seeds"):
        result = overall(*seeded(case["input"]))
        assert same_estimate(result, case["expected"]), case
        assert list(result.seed_variance) == near(case["expected"]["seed_variance"], 1e-7)


def assisted(given):
    if "file" not in given:
        return differing(given["model"]).with_human(differing(given["human"])), "a", "b"
    rows = long_rows(given["file"])
    rows += [{**row, "system": "zero", "human": 0, "model": 0} for row in rows if row["system"] == given["a"]]
    model, human = (
        Scores.read([{"system": row["system"], "topic": row["topic"], "score": row[side]} for row in kept])
        for side, kept in (("model", rows), ("human", [row for row in rows if row["topic"] in given["human_topics"]]))
    )
    return model.with_human(human), given["a"], given["b"] or "zero"


@needs_data
def test_model_assisted_against_r():
    for case in experiment_cases("model_assisted"):
        scores, a, b = assisted(case["input"])
        result, expected = overall(scores, a, b), case["expected"]
        assert same_estimate(result, expected), case
        assert (result.slope, result.equivalent_topics) == near(
            (expected["slope"], expected["equivalent_topics"]), 1e-7
        )
        if b == "zero":
            assert [scores.mean(a).low, scores.mean(a).high] == near(expected["ci"], 1e-7)


DEGENERATE = {
    "own clusters": lambda a, b: scores_of(a=a, b=b).with_topics(cluster=str),
    "equal weights": lambda a, b: scores_of(a=a, b=b).with_topics(weight=lambda topic: 0.3),
    "one slice": lambda a, b: scores_of(a=a, b=b).with_topics(by=lambda topic: "all"),
    "one seed": lambda a, b: scores_of(a=[a], b=[b]),
    "equal seeds": lambda a, b: scores_of(a=[a, a, a], b=b),
    "all human": lambda a, b: scores_of(a=b, b=a).with_human(scores_of(a=a, b=b)),
    "one collection": lambda a, b: Scores.join({"only": scores_of(a=a, b=b)}),
}


@pytest.mark.parametrize("design", DEGENERATE)
def test_a_design_that_changes_nothing_is_the_paired_t_test(design):
    rng = random.Random(design)
    for _ in range(15):
        a, b = map(list, zip(*((rng.random(), rng.random()) for _ in range(rng.randint(3, 40)))))
        scores, plain = DEGENERATE[design](a, b), compare_scores(a, b)
        expected = {"estimate": plain.mean_diff, "se": plain.standard_error, "df": plain.n - 1, "p": plain.pvalue}
        assert same_estimate(overall(scores), {**expected, "ci": plain.confidence_interval()})
        gates = [Scores(each, better="higher").gate("b", "a", 0.1) for each in (scores, scores_of(a=a, b=b))]
        bounds = [gate.checks[0].lower_bound for gate in gates]
        assert bounds[0] == near(bounds[1], 1e-7)


def test_the_jackknife_against_leaving_clusters_out_in_fractions():
    rng = random.Random(0)
    for _ in range(20):
        rows = [(at % 5, rng.randint(1, 9), Fraction(rng.randint(-20, 20), 16)) for at in range(rng.randint(5, 20))]

        def mean(without, rows=rows):
            kept = [row for row in rows if row[0] != without]
            return sum(w * d for _, w, d in kept) / sum(w for _, w, _ in kept)

        variance = Fraction(4, 5) * sum((mean(cluster) - mean(None)) ** 2 for cluster in range(5))
        clusters, weights, differences = zip(*rows)
        scores = differing(list(map(float, differences)))
        result = overall(scores.with_topics(cluster=dict(enumerate(clusters)), weight=dict(enumerate(weights))))
        assert (result.mean_diff, result.standard_error**2) == near((float(mean(None)), float(variance)))


def test_one_cluster_with_nearly_all_the_weight():
    result = overall(differing([0.5, 0.1, 0.3]).with_topics(weight={0: 1e30, 1: 1, 2: 1}))
    # Leaving the heavy topic out moves the mean from 0.5 to 0.2.
    assert (result.mean_diff, result.standard_error) == near((0.5, 0.3 * math.sqrt(2 / 3)))


def test_seeds_by_hand():
    # d = 2, 4, 6, so V = 4/3. The seeds' means are 3 and 5, so P = 1, and they are additive, so E = 0.
    result = overall(scores_of(a=[[1, 3, 5], [3, 5, 7]], b=[0, 0, 0]))
    assert (result.standard_error**2, result.df) == near((7 / 3, (7 / 3) ** 2 / ((4 / 3) ** 2 / 2 + 1)))
    assert result.seed_variance == near((2, 0))


def test_seeds_across_collections_by_hand():
    first, second = scores_of(a=[[1, 3, 5], [3, 5, 7]], b=[0] * 3), scores_of(a=[[0, 2], [4, 8]], b=[0] * 2)
    table = Scores.join({"x": first, "y": second}).compare("b")
    # Topics: (4/3)/4 on 2 df and (9/4)/4 on 1. Seeds' means are 2 and 5.5, so P = 49/16. E = (1/4)/4, on 1 df.
    variance = 1 / 3 + 9 / 16 + 49 / 16 - 1 / 16
    spread = (1 / 3) ** 2 / 2 + (9 / 16) ** 2 + (49 / 16) ** 2 + (1 / 16) ** 2
    result = table["a", "b", "score"]
    assert (result.mean_diff, result.standard_error**2, result.df) == near((3.75, variance, variance**2 / spread))
    means = overall(scores_of(a=[[3, 1], [5, 6]], b=[0, 0]))
    assert table.across("a", "b").new_collections.pvalue == near(means.pvalue)


def refitted(human, model):
    """The estimator from its definition, with every leave-one-out fit made afresh."""

    def fit(pairs):
        mx, my = (sum(side) / len(pairs) for side in zip(*pairs))
        xx = sum((x - mx) ** 2 for x, _ in pairs)
        slope = min(max(sum((x - mx) * (y - my) for x, y in pairs) / xx, 0), 1) if xx else 0
        return my + slope * (sum(model) / len(model) - mx), slope

    pairs, n, total = list(zip(model, human)), len(human), len(model)
    left_out = [fit(pairs[:at] + pairs[at + 1 :])[0] for at in range(n)]
    model_variance = sum((x - sum(model) / total) ** 2 for x in model) / (total - 1) / total
    jackknife = Fraction(n - 1, n) * sum((each - sum(left_out) / n) ** 2 for each in left_out)
    return float(fit(pairs)[0]), float(jackknife + fit(pairs)[1] ** 2 * model_variance)


def test_model_assistance_against_exact_refits():
    rng = random.Random(0)
    for _ in range(60):
        # Often only one of the human-judged topics has a model difference.
        model = [Fraction(rng.choice([0, 0, 0, rng.randint(-9, 9)]), 10) + Fraction(1, 10) for _ in range(12)]
        human = [x + Fraction(rng.randint(-9, 9), 30) for x in model[: rng.randint(3, 8)]]
        result = overall(differing(list(map(float, model))).with_human(differing(list(map(float, human)))))
        assert (result.mean_diff, result.standard_error**2) == near(refitted(human, model), 1e-8)


def test_seeds_with_almost_no_degrees_of_freedom_claim_nothing():
    # The average is the same on both topics, and P exceeds E by a hair, so df is below 0.001.
    scores = scores_of(a=[[6.001, 4.001], [1.999, 3.999]], b=[0, 0])
    assert overall(scores).confidence_interval() == (-math.inf, math.inf)
    gate = Scores(scores, better="higher").gate("b", "a", 0.01)
    assert (gate.verdict, "bootstrap" in gate.summary()) == ("inconclusive", False)
    assert all(result.render(name) for result in (gate, scores.compare("b")) for name in gate.FORMATS)
