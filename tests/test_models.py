"""The models against identities, hand arithmetic and a direct REML computation."""

import itertools
import math
import pickle
import random

import pytest
from support import near, random_table, table_of

from trec_eval import InputError, ScoreTable, compare_scores, stats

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
    assert all(fit(topic * a, residual * b)[0] > best for a, b in [(1.001, 1), (0.999, 1), (1, 1.001), (1, 0.999)])


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_empty_cells_of_frames(library):
    scores = [0.1, 0.2, 0.5, 0.9, 0.2, None, 0.4, 0.7]
    frame = pytest.importorskip(library).DataFrame(
        {"system": list("aaaabbbb"), "topic": [1, 2, 3, 4] * 2, "score": scores}
    )
    assert stats.mixed_model(frame) == stats.mixed_model(table_of({"a": scores[:4], "b": scores[4:]}))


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


ASSESSED = facet_rows(random.Random(0), "assessor")
NESTED = facet_rows(random.Random(0), "collection")


@pytest.mark.parametrize(
    ("model", "scores", "message"),
    [
        (stats.anova, ASSESSED, "not system x topic x assessor"),
        (stats.mixed_model, NESTED, "not topics nested in collections"),
        (stats.generalizability, ASSESSED[1:], "unbalanced system x topic x assessor"),
        (stats.generalizability, [{**row, "collection": 1} for row in ASSESSED], "both assessors and collections"),
        (stats.generalizability, ASSESSED * 2, "replicates"),
        (stats.anova, {**SMALL, "c": {"1": 1}}, "no score for system 'c', topic '2'.*mixed_model"),
        (stats.mixed_model, {**SMALL, "c": {"1": None}}, "system 'c' has no scores"),
        (stats.anova, ScoreTable({name: {**each, "4": None} for name, each in SMALL.items()}), "topic '4'"),
        (stats.anova, {"a": SMALL["a"]}, "two systems"),
        (stats.mixed_model, table_of({"a": [1, 2, 4], "b": [2, 3, 5]}), "no residual variance"),
    ],
)
def test_unhandled_designs_are_refused_by_name(model, scores, message):
    with pytest.raises(InputError, match=message):
        model(scores)


def test_model_command(command, write):
    long = "system,topic,assessor,score\n" + "".join(
        "{system},{topic},{assessor},{score}\n".format(**row) for row in ASSESSED
    )
    assert str(stats.generalizability(ASSESSED)) in command("model", "--scores", write("long.csv", long)).out
    out = command("model", "--scores", write("wide.csv", "topic,a,b\n1,1,3\n2,2,4\n3,3,8\n4,,5\n")).out
    assert "Mixed model" in out
    assert "1 empty cell" in out
