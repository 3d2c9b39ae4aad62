"""The gate on topics that are no random sample: copies of a few, or a test set in sorted order."""

from random import Random

import pytest

from trec_eval import InputError, Scores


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


def look(seen, rare):
    old = {f"q{at}": 0.5 + at % 7 / 20 for at in range(200)}
    new = {f"q{at}": old[f"q{at}"] + at % 3 / 100 for at in seen}
    scores = Scores({"old": {"map": old}, "new": {"map": new}})
    slices = {f"q{at}": "rare" if at < rare else "usual" for at in range(200)}
    return scores.with_topics(by=slices).gate("old", "new", 0.1, planned=200)


def test_a_look_that_misses_a_slice_beyond_chance_is_refused():
    with pytest.raises(InputError, match="none of the 20 topics of the slice 'rare'"):
        look(range(20, 200), rare=20)


def test_a_look_may_miss_a_slice_by_chance():
    assert look(range(100, 200), rare=5).passed
    assert look(Random(1).sample(range(200), 150), rare=20).passed
