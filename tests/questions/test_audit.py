import itertools
import json
import random

from support import random_table

from trec_eval import ScoreTable, stats
from trec_eval.numerics.simulation.trials import RejectionRate


def test_distant_systems_get_a_note():
    audit = ScoreTable(random_table(0, 2, 30, gap=0.1)).audit(trials=1, seed=0)
    assert not audit.faithful
    assert audit.notes[-1].startswith("These rates are rough")


def test_many_pairs_are_sampled(monkeypatch):
    monkeypatch.setattr("trec_eval.questions.audit._EXAMINED", 100)
    table = random_table(0, 9, 10, gap=0)
    audit = ScoreTable(table).audit(trials=1, seed=5)
    expected = random.Random(5).sample(list(itertools.combinations(table, 2)), 10)
    assert ([(pair.a, pair.b) for pair in audit.pairs], audit.total_pairs) == (sorted(expected), 36)


def verdict_on(rejections):
    """Gives the verdict on {test: {topics: rejections in 1,000 trials}}."""
    rates = [
        RejectionRate(null="x", n=n, test=test, rejections=count, trials=1000)
        for test, counts in rejections.items()
        for n, count in counts.items()
    ]
    return json.loads(stats.Simulation(rates=tuple(rates), alpha=0.05, seed=0, num_resamples=1).to_json())["verdict"]


def test_the_worst_test_opens_the_verdict():
    assert verdict_on({"paired_t": {5: 120, 50: 80, 500: 50}, "wilcoxon": {5: 0, 50: 270, 500: 990}}).startswith(
        "Wilcoxon too often finds a difference that is not there: up to 99.0% of the time, with 500 topics, where 5% "
        "is promised. The t-test errs too often as well: up to 12.0% of the time, with 5 topics, but not with 500 or"
    )


def test_a_rate_that_chance_could_give_is_no_fault():
    assert verdict_on({"paired_t": {50: 70}, "sign": {50: 40}}).startswith(
        "The t-test and the sign test are not shown to find too many differences that are not there: the highest "
        "rate is 7.0%"
    )
