"""Variance components against hand arithmetic, their expectations, and a jackknife that refits."""

import itertools
import math
import random
import statistics

import pytest
from support import near, random_table, table_of

from trec_eval import Scores, ScoreTable, compare_scores, stats

# System means 2, 5; topic means 2, 3, 5.5; residuals +-0.5, +-0.5, -+1.
SMALL = table_of({"a": [1, 2, 3], "b": [3, 4, 8]})


def test_anova_and_components_by_hand():
    table = stats.anova(SMALL)
    assert [effect.sum_of_squares for effect in table.values()] == near([13.5, 13, 3])
    assert (table["system"].f, table["system"].omega_squared) == near((9, 12 / 31))
    assert table["system"].pvalue == near(1 - 3 / math.sqrt(11))
    study = stats.generalizability(SMALL)
    assert dict(study.variance) == near({"system": 4, "topic": 2.5, "residual": 1.5})
    assert (study.reliability(6).relative, study.reliability(6).absolute) == near((16 / 17, 6 / 7))
    assert (study.topics_needed(0.9).relative, study.topics_needed(0.9).absolute) == (4, 9)


def test_negative_components_are_reported_then_truncated():
    study = stats.generalizability(table_of({"a": [1, 0], "b": [0, 1]}))
    assert (study.raw_variance["system"], study.variance["system"]) == (-0.5, 0)
    assert (study.reliability().relative, study.topics_needed().relative) == (0, None)
    assert "unreachable" in study.to_text(full=True)


def facet_rows(rng, assessors):
    """8 systems and 10 topics. Every variance component is 1."""
    effects, rows = {}, []
    for s, t, a in itertools.product(range(8), range(10), range(assessors)):
        parts = [("s", s), ("t", t), ("a", a), ("sa", s, a), ("st", s, t), ("ta", t, a), ("e", s, t, a)]
        score = sum(effects.setdefault(part, rng.gauss(0, 1)) for part in parts)
        rows.append({"system": s, "topic": t, "assessor": a, "score": score})
    return rows


def refitted_interval(scores, absolute, topics):
    """The 90% interval for so many topics, from an array of systems by topics."""
    numpy, t = pytest.importorskip("numpy"), pytest.importorskip("scipy.stats").t

    def squares(table):
        k, n = table.shape
        residual = (
            ((table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()) ** 2).sum() / (k - 1) / (n - 1)
        )
        topic = max(table.mean(0).var(ddof=1) - residual / k, 0)
        return n * table.mean(1).var(ddof=1), residual + (topic if absolute else 0), residual

    variances, dfs = [], [size - 1 for size in scores.shape]
    for axis, df in enumerate(dfs):
        left = numpy.log([squares(numpy.delete(scores, at, axis)) for at in range(df + 1)])
        variances.append(df * (left[:, 0] - left[:, 1]).var())
    df = sum(variances) ** 2 / sum(variance**2 / each for variance, each in zip(variances, dfs))
    reach, (system, error, residual) = t.ppf(0.95, df) * math.sqrt(sum(variances)), squares(scores)
    signals = [max(system * math.exp(step) - residual, 0) / scores.shape[1] for step in (-reach, reach)]
    return tuple(signal / (signal + error / topics) for signal in signals)


@pytest.mark.parametrize(("systems", "topics", "gap"), [(8, 12, 0.03), (15, 6, 0.02), (4, 9, 0.005)])
def test_intervals_against_refits(systems, topics, gap):
    table = random_table(5, systems, topics, gap)
    scores = pytest.importorskip("numpy").array([list(column.values()) for column in table.values()])
    study = stats.generalizability(table)
    for planned in (topics, 40):
        found = study.reliability(planned, level=0.9)
        assert found.relative_interval == near(refitted_interval(scores, False, planned), 1e-7)
        assert found.absolute_interval == near(refitted_interval(scores, True, planned), 1e-7)


@pytest.mark.parametrize("name", ["relative_interval", "absolute_interval"])
def test_the_topics_needed_are_where_the_interval_reaches_the_target(name):
    study = stats.generalizability(random_table(5, 8, 12))
    for topics, end in zip(getattr(study.topics_needed(0.99), name), (1, 0)):
        assert getattr(study.reliability(topics - 1), name)[end] < 0.99 <= getattr(study.reliability(topics), name)[end]


@pytest.mark.parametrize(
    "columns",
    [
        {"a": [1, 2, 3], "b": [3, 4, 8]},
        {"a": [1, 2], "b": [3, 5], "c": [8, 7]},
        {"a": [0.1, 0.2, 0.3], "b": [0.3, 0.1, 0.2], "c": [0.5, 0.9, 0.6]},
        {"a": [0.1, 0.2, 0.3], "b": [0.2, 0.3, 0.4], "c": [0.5, 0.9, 0.6]},
        {"a": [1, 1, 1], "b": [1, 1, 1], "c": [1, 1, 1]},
    ],
)
def test_no_interval_where_leaving_one_out_leaves_no_variance(columns):
    study = stats.generalizability(table_of(columns))
    for found in (study.reliability(), study.topics_needed()):
        assert (found.relative_interval, found.absolute_interval) == (None, None)
    assert "CI" not in str(study)
    assert study.notes[-1].startswith("Reliability has no intervals")


def collections(rng, sizes, systems=4, effect=1):
    """Topic ids are local. Every component is 1, but that of the systems is `effect`."""
    skills, joined = [rng.gauss(0, effect) for _ in range(systems)], {}
    for name, size in enumerate(sizes):
        level = rng.gauss(0, 1)
        eases, fits = [level + rng.gauss(0, 1) for _ in range(size)], [skill + rng.gauss(0, 1) for skill in skills]
        columns = {f"s{at}": [fit + ease + rng.gauss(0, 1) for ease in eases] for at, fit in enumerate(fits)}
        joined[f"c{name}"] = ScoreTable(table_of(columns))
    return joined


def test_unequal_collections_against_least_squares():
    numpy = pytest.importorskip("numpy")
    joined = collections(random.Random(1), [1, 3, 20], effect=3)
    blocks = [numpy.array([list(column.values()) for column in each.values()]) for each in joined.values()]
    means = numpy.array([block.mean(1) for block in blocks]).T

    def interaction(table):
        return ((table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()) ** 2).sum()

    residual = sum(map(interaction, blocks)) / (3 * 21)
    topic = sum(4 * block.mean(0).var() * block.shape[1] for block in blocks) / 21
    # The noise of a system's average over the collections, each of which counts once.
    noise, spread = interaction(means) / (3 * 2) / 3, means.mean(1).var(ddof=1)
    study = stats.generalizability(Scores.join(joined))
    assert (study.raw_variance["residual"], study.raw_variance["topic"]) == near((residual, (topic - residual) / 4))
    assert study.raw_variance["system:collection"] == near(3 * noise - residual * (1 + 1 / 3 + 1 / 20) / 3)
    assert (study.raw_variance["system"], study.reliability().relative) == near((spread - noise, 1 - noise / spread))
    assert (study.topics, study.reliability().topics) == (24, 24)
    many = stats.generalizability(Scores.join(collections(random.Random(1), [1, 3, 20] * 4)))
    assert "their 96 topics are worth 26 topics spread evenly" in " ".join(many.notes)


def test_components_of_unequal_collections_are_unbiased():
    rng, sizes = random.Random(0), [2, 3, 8, 30]
    studies = [stats.generalizability(Scores.join(collections(rng, sizes))) for _ in range(300)]
    for source in studies[0].variance:
        found = [study.raw_variance[source] for study in studies]
        assert abs(statistics.mean(found) - 1) < 4 * statistics.stdev(found) / math.sqrt(300), source


def means_of(joined):
    systems = next(iter(joined.values()))
    return {
        system: {name: statistics.mean(each[system].values()) for name, each in joined.items()} for system in systems
    }


def test_collections_are_tested_and_left_out_as_a_table_of_their_means():
    joined = collections(random.Random(2), [2, 5, 9, 4, 3] * 2, systems=6, effect=2)
    study, flat = stats.generalizability(Scores.join(joined)), stats.models(means_of(joined))
    assert study.f_test.as_dict() == near(flat.mixed.f_test.as_dict(), 1e-7)
    found, expected = study.reliability(), flat.generalizability.reliability()
    assert found.relative_interval + found.absolute_interval == near(
        expected.relative_interval + expected.absolute_interval
    )
    assert (study.reliability(500).relative_interval, study.topics_needed().relative_interval) == (None, None)


def test_more_collections_of_the_same_size_have_an_interval():
    joined = collections(random.Random(2), [3] * 10, systems=6, effect=2)
    found = stats.generalizability(Scores.join(joined)).reliability(60, collections=20)
    assert found.relative_interval == near(stats.generalizability(means_of(joined)).reliability(20).relative_interval)


def test_two_systems_over_collections_allow_for_skew():
    gains = [0.03] * 9 + [-0.03]
    joined = {str(at): ScoreTable(table_of({"a": [gain, gain + 0.5], "b": [0, 0.5]})) for at, gain in enumerate(gains)}
    u = statistics.mean(gains) / statistics.stdev(gains)
    g = sum((gain - statistics.mean(gains)) ** 3 for gain in gains) / (10 * statistics.stdev(gains) ** 3)
    hall = math.sqrt(10) * (u + g * u**2 / 3 + g**2 * u**3 / 27 + g / 60)
    test = stats.generalizability(Scores.join(joined)).f_test
    assert (test.f, test.pvalue) == near((16, 2 * pytest.importorskip("scipy.stats").t.sf(hall, 9)), 1e-8)
    assert compare_scores(gains, [0] * 10).pvalue < 0.05 < test.pvalue


@pytest.mark.parametrize("count", [9, 10])
def test_a_claim_about_new_collections_takes_ten(count):
    study = stats.generalizability(Scores.join(collections(random.Random(3), [3] * count, effect=5)))
    text = " ".join(study.to_text(full=True).split())
    claims = ["The systems differ over collections", "Topics needed", "a reliability of", "95% CI"]
    assert [claim in text for claim in claims] == [count == 10] * 4
    assert ("that takes at least 10 collections" in text) == (count == 9)
    assert (study.reliability().relative_interval is None) == (count == 9)
    assert study.f_test.pvalue < 0.05


@pytest.mark.parametrize("count", [4, 5])
def test_a_claim_about_new_assessors_takes_five(count):
    study = stats.generalizability(facet_rows(random.Random(0), count))
    text = " ".join(str(study).split())
    assert ("that takes at least 5 assessors" in text, "F(" in text) == (count == 4, count == 5)
    assert (study.reliability().relative_interval, study.reliability().absolute_interval) == (None, None)


def test_the_quasi_f_of_assessors():
    rows = facet_rows(random.Random(0), 4)
    study = stats.generalizability(rows)
    cube, epsilons = pytest.importorskip("numpy").reshape([row["score"] for row in rows], (8, 10, 4)), []
    for means in (cube.mean(1), cube.mean(2)):
        residuals = means - means.mean(0) - means.mean(1, keepdims=True) + means.mean()
        products = residuals @ residuals.T
        epsilons.append(products.trace() ** 2 / (7 * (products**2).sum()))
    system, by_topic, by_assessor, residual = (
        study.mean_squares[name] for name in ("system", "system:topic", "system:assessor", "residual")
    )
    above, below = system + residual, by_topic + by_assessor
    df1, df2 = above**2 / (system**2 / 7 + residual**2 / 189), below**2 / (by_topic**2 / 63 + by_assessor**2 / 21)
    assert (study.f_test.f, study.f_test.df1, study.f_test.df2) == near(
        (above / below, min(epsilons) * df1, min(epsilons) * df2)
    )
