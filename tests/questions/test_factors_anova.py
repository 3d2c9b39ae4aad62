"""The test of factors, against R, against explicit contrasts, and where its verdict turns."""

import itertools
import json
import random

import pytest
from support import long_rows, near, needs_data, reference

from trec_eval import InputError, Repeats, Scores, ScoreTable, stats

# Two patterns over eight topics, with mean 0 and no correlation.
SWING = [1, -1, 1, -1, 1, -1, 1, -1]
SLOW_SWING = [1, 1, -1, -1, 1, 1, -1, -1]


def name_of(setting):
    return "/".join(map(str, setting))


def table_of(columns, **options):
    return ScoreTable({name_of(setting): dict(enumerate(scores)) for setting, scores in columns.items()}, **options)


def levels_of(columns):
    return {name_of(setting): dict(zip("abc", setting)) for setting in columns}


def sweep(columns, **options):
    """Makes scores from {setting: scores}, where a setting has a level of the factors a, b and perhaps c."""
    return Scores(table_of(columns, **options)).with_factors(levels_of(columns))


def sweeps(collections, weights=None):
    tables = {name: table_of(columns) for name, columns in collections.items()}
    return Scores.join(tables, weights=weights).with_factors(levels_of(next(iter(collections.values()))))


def random_columns(seed, sizes, topics):
    rng = random.Random(seed)
    slopes = [rng.gauss(0.1, 0.3) for _ in range(topics)]
    settings = itertools.product(*map(range, sizes))
    return {each: [slope * sum(each) ** 2 + rng.gauss(0, 1) for slope in slopes] for each in settings}


def two_by_two(a=0.0, b=0.0, both=0.0, **options):
    """Each factor's second level gains so much, give or take 1, so its paired t is that gain times the root of 7."""
    columns = {
        (x, y): [x * (a + one) + y * (b + other) + both * (x == y) for one, other in zip(SWING, SLOW_SWING)]
        for x in (0, 1)
        for y in (0, 1)
    }
    return sweep(columns, **options)


def words(result):
    return " ".join(str(result).split())


@needs_data
def test_a_real_sweep_agrees_with_r():
    factors, rows = ("lexical", "k", "mix"), long_rows("experiments/grid.csv.gz")
    for case in reference("factors", "verdicts.json")["cases"]:
        table, levels = {}, {}
        for row in rows:
            if row["collection"] == case["collection"]:
                name = name_of(row[factor] for factor in factors)
                table.setdefault(name, {})[row["topic"]] = float(row["ndcg@10"])
                levels[name] = {factor: row[factor] for factor in factors}
        effects = stats.anova(Scores(ScoreTable(table)).with_factors(levels))
        assert set(effects) == set(case["effects"])
        for name, expected in case["effects"].items():
            found = effects[name]
            assert (found.f, found.df, found.pvalue) == near((expected["F"], expected["df"], expected["p"]), 1e-8)
        assert json.loads(effects.to_json())["means"]["mix"] == near(case["mix_means"])


@pytest.mark.parametrize("sizes", [{"only": 9}, {"small": 7, "large": 30}])
def test_marginal_means_give_what_explicit_contrasts_give(sizes):
    numpy, scipy = pytest.importorskip("numpy"), pytest.importorskip("scipy")
    shape, weights = (2, 3, 4), {"small": 3, "large": 1} if len(sizes) > 1 else {"only": 1}
    collections = {name: random_columns(name, shape, size) for name, size in sizes.items()}
    effects = stats.anova(sweeps(collections, weights))
    assert list(effects) == ["a", "b", "c", "a:b", "a:c", "b:c"]
    for name, effect in effects.items():
        contrasts = numpy.ones((1, 1))
        for factor, size in zip("abc", shape):
            part = scipy.linalg.helmert(size) if factor in name else numpy.full((1, size), size**-0.5)
            contrasts = numpy.kron(contrasts, part)
        means, parts = 0, []
        for collection, columns in collections.items():
            z = weights[collection] / sum(weights.values()) * contrasts @ numpy.array(list(columns.values()))
            means = means + z.mean(axis=1)
            parts.append(numpy.atleast_2d(numpy.cov(z)) / z.shape[1])
        covariance, df = sum(parts), len(contrasts)
        error_df = covariance.trace() ** 2 / sum(v.trace() ** 2 / (n - 1) for v, n in zip(parts, sizes.values()))
        dimensions = covariance.trace() ** 2 / (covariance**2).sum()
        epsilon = min(1, ((error_df + 1) * dimensions - 2) / (df * (error_df - dimensions)))
        f = means @ means / covariance.trace()
        pvalue = scipy.stats.f.sf(f, epsilon * df, epsilon * df * error_df)
        assert (effect.df, effect.f, effect.epsilon, effect.pvalue) == near((df, f, epsilon, pvalue), 1e-8)
        assert effect.sum_of_squares == near(sum(sizes.values()) * means @ means)


def test_two_levels_over_collections_are_the_comparison_of_their_averages():
    scores = sweeps({"x": random_columns(1, (2, 3), 6), "y": random_columns(2, (2, 3), 25)})
    comparison = scores.by_factor("a").compare("0")["1", "0", "score"]
    assert stats.anova(scores)["a"].pvalue == near(comparison.pvalue, 1e-8)


def test_one_factor_is_the_plain_anova():
    columns = random_columns(0, (5,), 12)
    plain, effect = stats.anova(table_of(columns))["system"], stats.anova(sweep(columns))["a"]
    for field in ("df", "sum_of_squares", "f", "epsilon", "pvalue"):
        assert getattr(effect, field) == near(getattr(plain, field))


def test_a_large_grid_samples_its_epsilon(monkeypatch):
    scores = sweep(random_columns(0, (10, 12), 150))
    exact = stats.anova(scores)["a:b"].epsilon
    monkeypatch.setattr("trec_eval.numerics.models.factorial._MOST_PRODUCTS", 0)
    assert exact != stats.anova(scores)["a:b"].epsilon == near(exact, 0.05)


def test_holm_decides_and_not_the_raw_p():
    # t = 2.646 on 7 degrees of freedom has p = 0.0331, which three effects make 0.0994.
    effects = stats.anova(two_by_two(a=1))
    assert (effects["a"].pvalue, effects["a"].adjusted_pvalue) == near((0.033146, 0.099437), 1e-4)
    assert words(effects).startswith("No factor, and no pair of factors, is shown to matter.")
    assert words(stats.anova(two_by_two(a=1), alpha=0.1)).startswith("The factor 'a' matters most")


@pytest.mark.parametrize(("better", "best", "worst"), [("higher", 1, 0), ("lower", 0, 1)])
def test_the_answer_names_the_largest_effect_and_its_best_level(better, best, worst):
    effects = stats.anova(two_by_two(a=2, b=4, measure="cost", better=better))
    assert words(effects).startswith(
        f"The factor 'b' matters most: its best level, {best}, beats its worst, {worst}, by 4.0000 on average. "
        "Also shown to matter: the factor 'a'."
    )
    assert [(each.size, each.share) for each in effects.values()] == [near((2, 0.2)), near((4, 0.8)), (0, 0)]


def test_a_pair_can_matter_where_neither_factor_does():
    effects = stats.anova(two_by_two(both=1))
    assert [each.significant for each in effects.values()] == [False, False, True]
    assert "by up to 0.5000. Choose the levels of a and b together" in words(effects)


def test_a_small_sure_effect_is_not_said_to_matter_most():
    columns = {(x, y): [x * (0.5 + each) + 0.01 * y for each in SWING] for x in (0, 1) for y in (0, 1)}
    assert words(stats.anova(sweep(columns))).startswith("The factor 'b' matters: ")


@pytest.mark.parametrize("unit", [1e-200, 1e140])
def test_the_unit_of_the_scores_changes_nothing(unit):
    columns = random_columns(3, (3, 3), 10)
    scaled = {setting: [unit * score for score in scores] for setting, scores in columns.items()}
    for plain, effect in zip(stats.anova(sweep(columns)).values(), stats.anova(sweep(scaled)).values()):
        assert (effect.pvalue, effect.share) == near((plain.pvalue, plain.share), 1e-8)


def test_rounding_is_no_effect():
    columns = {(x, y): [0.1 * x + 0.7 * topic for topic in range(9)] for x in range(3) for y in range(3)}
    assert [each.pvalue for each in stats.anova(sweep(columns)).values()] == [0, 1, 1]


def test_a_baseline_and_a_fixed_factor_stand_aside():
    columns = random_columns(0, (3, 1), 8)
    scores = Scores(table_of({("bm25",): SWING, **columns})).with_factors(levels_of(columns))
    effects = stats.anova(scores)
    assert dict(effects) == dict(stats.anova(sweep(columns)))
    assert (list(effects), effects.notes[-1]) == (["a"], "Left out, since they have no factors: bm25.")


def test_each_factor_has_a_plot_and_the_other_models_can_be_asked_for():
    scores = sweep(random_columns(0, (2, 3), 8))
    assert "Mean score by b" in stats.models(scores).to_svg("factor-b")
    assert (stats.models(scores).mixed, len(stats.mixed_model(scores).systems)) == (None, 6)


COLUMNS = random_columns(0, (2, 2), 6)
SEEDED = {name: Repeats([{"score": each}, {"score": each}]) for name, each in table_of(COLUMNS).items()}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sweep(COLUMNS).select(["0/0", "0/1", "1/1"]), "lacks a=1, b=0"),
        (lambda: sweep(COLUMNS).select(["0/0"]), "at least two levels"),
        (lambda: sweep({**COLUMNS, (1, 0): SWING[:5]}), "no score for the setting '1/0', topic '5'"),
        (lambda: sweeps({"x": COLUMNS, "y": dict(list(COLUMNS.items())[:3])}), "setting '1/1', topic '0' on 'y'"),
        (lambda: sweep(COLUMNS).with_topics(cluster=lambda topic: int(topic) // 2), "factors .* with clusters"),
        (lambda: sweep(COLUMNS).with_topics(weight=lambda topic: 1 + int(topic)), "factors .* with weights"),
        (lambda: sweep(COLUMNS).with_topics(by=lambda topic: int(topic) % 2), "factors .* with slices"),
        (lambda: Scores(SEEDED).with_factors(levels_of(COLUMNS)), "factors .* with repeats"),
    ],
)
def test_what_cannot_be_obeyed_is_refused_by_name(make, message):
    with pytest.raises(InputError, match=message):
        stats.anova(make())
