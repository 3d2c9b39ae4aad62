import itertools
import random

from support import within_monte_carlo

from trec_eval.numerics import tukey


def test_randomized_tukey_against_enumeration_and_on_the_same_draws():
    topics = [[1, 2, 7], [0, 3, 3], [2, 2, 9], [4, 1, 6]]
    columns = [[value / 10 for value in column] for column in zip(*topics)]
    found = tukey.randomized_tukey(columns, [(0, 2), (1, 2), (0, 1)], 9000, 3)
    every = [list(map(sum, zip(*rows))) for rows in itertools.product(*map(itertools.permutations, topics))]
    drawn = list(tukey.shuffled_totals(topics, 9000, random.Random(3)))
    for estimate, gap in zip(found, (18, 17, 1)):
        assert estimate == (sum(max(totals) - min(totals) >= gap for totals in drawn) + 1) / 9001
        assert within_monte_carlo(estimate, sum(max(t) - min(t) >= gap for t in every) / len(every), 9000)
