"""The mixed model against identities and a direct REML computation."""

import math
import pickle
import random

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
    assert (model.f_test.f, model.f_test.df2) == near((effects["system"].f, effects["residual"].df), 1e-4)


def test_no_topic_variance():
    model = stats.mixed_model(table_of({"a": [1, 2, 3], "b": [6, 5, 4]}))
    contrast = model.contrast("b", "a")
    assert (model.variance["topic"], contrast.estimate, contrast.se, contrast.df) == near((0, 3, math.sqrt(2 / 3), 4))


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
    covariance = numpy.linalg.inv(x.T @ numpy.linalg.solve(topic * same_topic + residual * numpy.eye(len(y)), x))
    contrasts = numpy.eye(len(means))[1:] - numpy.eye(len(means))[0]
    wald = contrasts @ means @ numpy.linalg.solve(contrasts @ covariance @ contrasts.T, contrasts @ means)
    assert (model.mean("s1").se ** 2, model.f_test.f) == near((covariance[1, 1], wald / len(contrasts)), 1e-8)
    assert all(fit(topic * a, residual * b)[0] > best for a, b in [(1.001, 1), (0.999, 1), (1, 1.001), (1, 0.999)])
