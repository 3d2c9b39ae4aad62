"""Variance components against hand arithmetic, their expectations, and the coverage of their intervals."""

import itertools
import math
import random
import statistics

import pytest
from support import near, table_of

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
    assert "unreachable" in str(study)


def facet_rows(rng, facet):
    """8 systems, 10 topics and 4 assessors or collections. Every variance component is 1."""
    effects = {}
    rows = []
    for s, t, other in itertools.product(range(8), range(10), range(4)):
        topic = f"{t}" if facet == "assessor" else f"{other}-{t}"
        parts = [("s", s), ("t", topic), ("o", other), ("so", s, other), ("e", s, topic, other)]
        parts += [("st", s, topic), ("to", topic, other)] * (facet == "assessor")
        rows.append(
            {
                "system": s,
                "topic": topic,
                facet: other,
                "score": sum(effects.setdefault(part, rng.gauss(0, 1)) for part in parts),
            }
        )
    return rows


@pytest.mark.parametrize(
    ("facet", "relative", "absolute"),
    [("assessor", 1 / 10 + 1 / 4 + 1 / 40, 2 / 10 + 2 / 4 + 2 / 40), ("collection", 1 / 4 + 1 / 40, 2 / 4 + 2 / 40)],
)
def test_intervals_cover_the_true_reliability(facet, relative, absolute, monkeypatch):
    monkeypatch.setattr("trec_eval.numerics.models.reliability.PIVOT_DRAWS", 300)
    rng = random.Random(0)
    found = [stats.generalizability(facet_rows(rng, facet)).reliability(level=0.8) for _ in range(150)]
    for name, error in (("relative_interval", relative), ("absolute_interval", absolute)):
        covered = sum(getattr(each, name)[0] <= 1 / (1 + error) <= getattr(each, name)[1] for each in found)
        assert 0.68 < covered / 150 < 0.93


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
    assert "their 24 topics are worth 7 topics spread evenly" in " ".join(study.notes)


def test_components_of_unequal_collections_are_unbiased_and_their_intervals_cover(monkeypatch):
    monkeypatch.setattr("trec_eval.numerics.models.reliability.PIVOT_DRAWS", 100)
    rng, sizes = random.Random(0), [2, 3, 8, 30]
    studies = [stats.generalizability(Scores.join(collections(rng, sizes))) for _ in range(300)]
    for source in studies[0].variance:
        found = [study.raw_variance[source] for study in studies]
        assert abs(statistics.mean(found) - 1) < 4 * statistics.stdev(found) / math.sqrt(300), source
    truth = 1 / (1 + 1 / 4 + sum(1 / size for size in sizes) / 16)
    intervals = [study.reliability(level=0.8).relative_interval for study in studies]
    assert 0.72 < sum(low <= truth <= high for low, high in intervals) / 300 < 0.88


def test_two_systems_differ_over_collections_as_by_a_t_test_on_their_means():
    joined = collections(random.Random(2), [2, 5, 9, 4], systems=2)
    a, b = ([statistics.mean(each[system].values()) for each in joined.values()] for system in ("s0", "s1"))
    assert stats.generalizability(Scores.join(joined)).f_test.pvalue == near(compare_scores(a, b).pvalue, 1e-8)


def test_the_quasi_f_of_assessors():
    study = stats.generalizability(facet_rows(random.Random(0), "assessor"))
    system, by_topic, by_assessor, residual = (
        study.mean_squares[name] for name in ("system", "system:topic", "system:assessor", "residual")
    )
    above, below = system + residual, by_topic + by_assessor
    df1, df2 = above**2 / (system**2 / 7 + residual**2 / 189), below**2 / (by_topic**2 / 63 + by_assessor**2 / 21)
    assert (study.f_test.f, study.f_test.df1, study.f_test.df2) == near((above / below, df1, df2))
