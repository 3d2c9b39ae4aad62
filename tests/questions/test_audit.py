import itertools
import random

from support import random_table

from trec_eval import ScoreTable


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
