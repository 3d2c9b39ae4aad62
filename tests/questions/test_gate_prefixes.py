"""A percentile's pass is doubted where the topics behind it are copies of a few."""

from random import Random

import pytest

from trec_eval import Scores


def gate(seed, *, copies, margin, better="lower"):
    draws, systems = Random(seed), {}
    for name in ("old", "new"):
        waits = [draws.uniform(500, 1000) for _ in range(400 // copies)]
        scores = {f"q{at // 20}_{at % 20}": waits[at // copies] + draws.random() for at in range(400)}
        systems[name] = {"wait": scores}
    name = "p95(wait)" if better == "lower" else "p5(wait)"
    return Scores(systems, better=better).gate("old", "new", {name: margin})


@pytest.mark.parametrize("better", ["lower", "higher"])
@pytest.mark.parametrize("margin", [200, "30%"])
def test_only_related_topics_cast_doubt_on_a_percentile(better, margin):
    for seed in range(5):
        related, unrelated = (gate(seed, copies=copies, margin=margin, better=better) for copies in (20, 1))
        assert related.passed and unrelated.passed
        assert "share prefixes" in " ".join(str(related).split())
        assert "share prefixes" not in " ".join(str(unrelated).split())
