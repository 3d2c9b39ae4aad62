"""A run of chunks against judgments of documents: our command, and the script that one would write instead."""

import random

from . import inputs
from .files import MAIN, MEDIUM
from .timing import Outcome, command, optional, python

_SCRIPT = """
import sys, pytrec_eval
run = {}
for line in open(sys.argv[2]):
    topic, _, chunk, _, score, _ = line.split()
    best, document, score = run.setdefault(topic, {}), chunk.rpartition("#")[0], float(score)
    if document not in best or score > best[document]:
        best[document] = score
qrels = pytrec_eval.parse_qrel(open(sys.argv[1]))
rows = pytrec_eval.RelevanceEvaluator(qrels, {"map", "recip_rank", "ndcg_cut.10"}).evaluate(run)
print(sum(row["map"] for row in rows.values()) / len(rows))
"""


def _lines(shape):
    """Two chunks in three belong to a document that ranks higher."""
    rng = random.Random(0)
    for topic, _, scores in inputs.topics(*shape):
        documents, found = list(scores), 0
        for rank, score in enumerate(scores.values(), 1):
            is_new = rank % 3 == 1
            found += is_new
            document = documents[found - 1 if is_new else rng.randrange(found)]
            yield f"{topic} Q0 {document}#{rank} {rank} {score:.6f} system\n"


def scoring(shape, **targets):
    qrels, _ = inputs.collection(shape)
    run = inputs.cached(f"chunks {'x'.join(map(str, shape))}", lambda: _lines(shape))
    peers = {"pytrec_eval": python("-c", _SCRIPT, qrels, run)} if optional("pytrec_eval") else {}
    ours = command(*MAIN, "--chunks", "#", qrels, run)
    if peers and abs(float(ours.output.split()[2]) - float(peers["pytrec_eval"].output)) > 2e-4:
        raise RuntimeError(f"we print {ours.output} and the script prints {peers['pytrec_eval'].output}")
    return Outcome(ours, peers, **targets)


def jobs():
    yield "Chunks, 1,000 × 1,000", lambda: scoring(MEDIUM, target=1.5)
