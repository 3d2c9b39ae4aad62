"""False findings of `head_to_head`, on equal systems before a judge that favours the answer shown first."""

import itertools
import random

from trec_eval import head_to_head

# The chances that the first answer wins, and that the two tie.
JUDGES = {"fair": (0.5, 0), "65% first": (0.65, 0), "90% first": (0.9, 0), "60% first, 25% ties": (0.6, 0.25)}
# The chance that the first system of a pair is shown first. With None, each topic is judged both ways.
ORDERS = {"both": None, "random": 0.5, "60% one way": 0.6, "80% one way": 0.8, "95% one way": 0.95}
SHAPES = [(2, 20), (2, 50), (2, 200), (4, 50)]  # Systems and topics.
TRIALS = 2000


def judgments(rng, systems, topics, judge, order):
    """On a quarter of the topics the judge sees that one answer is better. On the others, the order sways it."""
    first_wins, ties = judge
    for pair, topic in itertools.product(itertools.combinations("abcdefgh"[:systems], 2), range(topics)):
        better = rng.choice(pair) if rng.random() < 0.25 else None
        for first, second in [pair, pair[::-1]] if order is None else [pair if rng.random() < order else pair[::-1]]:
            [swayed] = rng.choices([first, "tie", second], [first_wins, ties, 1 - first_wins - ties])
            yield topic, first, second, better or swayed


def false_findings(systems, topics, judge, order, trials):
    """Gives the share of trials in which any pair has a significant winner."""
    rng = random.Random(f"{systems} {topics} {judge} {order}")
    results = (head_to_head(list(judgments(rng, systems, topics, judge, order))) for _ in range(trials))
    return sum(any(result[pair].significant() for pair in result) for result in results) / trials


def error_rates(pool, scale):
    trials = max(round(TRIALS * scale), 1)
    yield "| Judge | Orders | " + " | ".join(f"{systems} systems, {topics} topics" for systems, topics in SHAPES) + " |"
    yield "|---" * (2 + len(SHAPES)) + "|"
    for judge, order in itertools.product(JUDGES, ORDERS):
        rates = [pool.submit(false_findings, *shape, JUDGES[judge], ORDERS[order], trials) for shape in SHAPES]
        yield f"| {judge} | {order} | " + " | ".join(f"{rate.result():.3f}" for rate in rates) + " |"
