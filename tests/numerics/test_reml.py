"""The mixed model against identities and a direct REML computation."""

import itertools
import math
import pickle
import random
import statistics

import pytest
from support import near, random_table, table_of

from trec_eval import ScoreTable, compare_scores, stats


def test_two_systems_give_the_paired_t():
    table = random_table(1, 2, 30)
    paired, contrast = compare_scores(table["s0"], table["s1"]), stats.mixed_model(table).contrast("s0", "s1")
    assert (contrast.statistic, contrast.df, contrast.pvalue) == near((paired.statistic, 29, paired.pvalue), 1e-4)
    assert ScoreTable(table).compare_all(correction="tukey").pvalues_adjusted["s0"]["s1"] == near(paired.pvalue, 1e-7)


@pytest.mark.parametrize("shape", [(4, 25), (25, 4)])
def test_balanced_mixed_model_is_the_anova(shape):
    table = random_table(2, *shape)
    model, effects = pickle.loads(pickle.dumps(stats.mixed_model(table))), stats.anova(table)
    assert model.variance["topic"] == near(stats.generalizability(table).variance["topic"], 1e-5)
    assert model.f_test.f == near(effects["system"].f, 1e-8)
    for a, b in [("s0", "s1"), ("s3", "s2")]:
        paired, contrast = compare_scores(table[a], table[b]), model.contrast(a, b)
        assert (contrast.se, contrast.df, contrast.pvalue) == near(
            (paired.standard_error, shape[1] - 1, paired.pvalue), 1e-7
        )


def test_a_copy_of_a_system_does_not_differ_from_it():
    table = random_table(4, 3, 20)
    del table["s1"]["3"]
    contrast = stats.mixed_model({**table, "copy": table["s0"]}).contrast("s0", "copy")
    assert (contrast.estimate, contrast.se, contrast.pvalue, contrast.confidence_interval()) == (0, 0, 1, (0, 0))


def test_the_printed_interval_of_a_mean_allows_for_skew():
    skewed = [0.0] * 7 + [0.1, 0.2, 0.9]
    model = stats.mixed_model(table_of({"ones": [1] * 10, "flat": [0.4] * 10, "skewed": skewed}))
    printed = {row["system"]: (row["ci_low"], row["ci_high"]) for row in model.to_dict()}
    assert printed["ones"] == near((0.025**0.1, 1), 1e-8)
    assert (printed["flat"], model.mean_interval("flat")) == ((None, None), None)
    assert "n/a" in str(model)
    mean, sd = statistics.mean(skewed), statistics.stdev(skewed)
    g = sum((score - mean) ** 3 for score in skewed) / (10 * sd**3)
    cubes = [1 + g * (t / math.sqrt(10) - g / 60) for t in (2.2621571628, -2.2621571628)]
    hall = [mean - sd * 3 / g * (math.copysign(abs(cube) ** (1 / 3), cube) - 1) for cube in cubes]
    assert list(printed["skewed"]) == near(hall, 1e-7)


@pytest.mark.parametrize(("measure", "unit", "clipped"), [("map", 1, True), ("map", 100, False), ("utility", 1, False)])
def test_the_interval_of_a_mean_stays_in_the_range_of_the_measure(measure, unit, clipped):
    columns = {"a": [unit * score for score in (0.1, 0.5, 0.9)], "b": [unit * score for score in (0.3, 0.2, 0.8)]}
    reach = 4.30265273 * 0.4 / math.sqrt(3)
    expected = (0, 1) if clipped else (unit * (0.5 - reach), unit * (0.5 + reach))
    assert stats.mixed_model(ScoreTable(table_of(columns), measure)).mean_interval("a") == near(expected, 1e-7)


def test_no_topic_variance():
    model = stats.mixed_model(table_of({"a": [1, 2, 3], "b": [6, 5, 4]}))
    contrast = model.contrast("b", "a")
    assert (model.variance["topic"], contrast.estimate, contrast.se, contrast.df) == near((0, 3, math.sqrt(4 / 3), 2))


@pytest.mark.parametrize("shape", [(4, 12), (12, 4)])
def test_missing_cells_against_dense_matrices(shape):
    numpy = pytest.importorskip("numpy")
    rng = random.Random(3)
    cells = [
        (s, t, y) for s, column in random_table(3, *shape).items() for t, y in column.items() if rng.random() < 0.8
    ]
    model = stats.mixed_model([{"system": s, "topic": t, "score": y} for s, t, y in cells])
    x = numpy.array([[s == name for name in model.systems] for s, _, _ in cells], dtype=float)
    same_topic = numpy.array([[a[1] == b[1] for a in cells] for b in cells], dtype=float)
    y = numpy.array([cell[2] for cell in cells])

    def fit(topic, residual):
        inverse = numpy.linalg.inv(topic * same_topic + residual * numpy.eye(len(y)))
        information = x.T @ inverse @ x
        means = numpy.linalg.solve(information, x.T @ inverse @ y)
        logs = numpy.linalg.slogdet(information)[1] - numpy.linalg.slogdet(inverse)[1]
        return logs + (y - x @ means) @ inverse @ (y - x @ means) + (len(y) - len(means)) * math.log(math.tau), means

    topic, residual = model.variance.values()
    best, means = fit(topic, residual)
    assert (model.criterion, model.contrast("s0", "s1").estimate) == near((best, means[0] - means[1]), 1e-8)
    weighted = x.T @ numpy.linalg.inv(topic * same_topic + residual * numpy.eye(len(y)))
    bread, residuals = numpy.linalg.inv(weighted @ x), y - x @ means
    sandwich = bread @ weighted @ (numpy.outer(residuals, residuals) * same_topic) @ weighted.T @ bread
    counts = x.sum(0)
    for a, b in itertools.combinations(range(len(means)), 2):
        fewer, found = min(counts[a], counts[b]), model.contrast(model.systems[a], model.systems[b])
        variance = (sandwich[a, a] + sandwich[b, b] - 2 * sandwich[a, b]) * fewer / (fewer - 1)
        assert (found.se**2, found.df) == near((variance, fewer - 1), 1e-8)
    assert model.mean("s1").se ** 2 == near(sandwich[1, 1] * counts[1] / (counts[1] - 1), 1e-8)
    centring, fewest = numpy.eye(len(means)) - 1 / len(means), counts.min()
    spread = centring @ sandwich @ centring * fewest / (fewest - 1)
    df = spread.trace() ** 2 / (spread**2).sum()
    expected = (means @ centring @ means / spread.trace(), df, df * (fewest - 1))
    assert (model.f_test.f, model.f_test.df1, model.f_test.df2) == near(expected, 1e-8)
    assert all(fit(topic * a, residual * b)[0] > best for a, b in [(1.001, 1), (0.999, 1), (1, 1.001), (1, 0.999)])
