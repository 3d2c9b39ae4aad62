"""`pool` with each team left out, against a loop of pytrec_eval; and `wins` on a file of an arena's size."""

import random

from . import inputs
from .timing import Outcome, command, default_command, optional, python

TRACK = (50, 1000, 215)
_RUNS_OF_A_TEAM = 4
_LOOP = """
import sys
from collections import Counter, defaultdict
from heapq import nlargest
import pytrec_eval

qrels = pytrec_eval.parse_qrel(open(sys.argv[1]))
team_of = dict(line.split() for line in open(sys.argv[2]))
runs, pooled = defaultdict(list), defaultdict(set)
for path, team in zip(sys.argv[3:], team_of.values()):
    run = pytrec_eval.parse_run(open(path))
    runs[team].append(run)
    pooled[team].update((topic, each) for topic, scores in run.items() for each in nlargest(10, scores, scores.get))
finders = Counter(pair for pairs in pooled.values() for pair in pairs)
full = pytrec_eval.RelevanceEvaluator(qrels, {"ndcg_cut.10"})
for team, own in runs.items():
    reduced = {topic: dict(grades) for topic, grades in qrels.items()}
    for topic, document in pooled[team]:
        if finders[topic, document] == 1:
            reduced[topic].pop(document, None)
    without = pytrec_eval.RelevanceEvaluator(reduced, {"ndcg_cut.10"})
    for run in own:
        print([sum(row["ndcg_cut_10"] for row in each.evaluate(run).values()) / len(qrels) for each in (full, without)])
"""


def files(shape, count):
    """The paths of the qrels, the table of teams and the runs."""
    qrels, *runs = inputs.runs(shape, count)
    rows = [f"{run.name} team{at // _RUNS_OF_A_TEAM}\n" for at, run in enumerate(runs)]
    return qrels, inputs.cached(f"teams-{'x'.join(map(str, shape))}-{count}", lambda: rows), runs


def reuse(shape, count, launch=command):
    qrels, teams, runs = files(shape, count)
    peers = {"pytrec_eval": python("-c", _LOOP, qrels, teams, *runs)} if optional("pytrec_eval") else {}
    return Outcome(
        launch("pool", *runs, "--depth", 10, "--qrels", qrels, "--teams", teams), peers, 3, most_megabytes=200
    )


def arena(rows, systems):
    """The path of a file of votes, in which each prompt is judged once."""

    def lines():
        rng = random.Random(0)
        yield "question_id,model_a,model_b,winner\n"
        for row in range(rows):
            first, second = rng.sample(range(systems), 2)
            [winner] = rng.choices(["model_a", "model_b", "tie"], [systems + first, systems + second, systems])
            yield f"q{row},model-{first},model-{second},{winner}\n"

    return inputs.cached(f"arena-{rows}x{systems}.csv", lines)


def jobs():
    yield "`pool` with reuse, 100 runs of 50 × 1,000", lambda: reuse(TRACK, 100)
    yield "`pool` with reuse, 100 runs of 50 × 1,000, by default", lambda: reuse(TRACK, 100, default_command)
    yield "`wins`, 100,000 votes on 50 systems", lambda: Outcome(command("wins", arena(100_000, 50)))
