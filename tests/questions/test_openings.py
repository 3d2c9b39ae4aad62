"""What a reader sees first: a page's title, and the next step within five lines."""

import random
import re

import pytest
from support import scores_of

from trec_eval import Scores


def rising(names, seed=0):
    """Makes scores in which each system is clearly better than the one before."""
    rng = random.Random(seed)
    columns = {name: [at / 10 + rng.random() / 20 for _ in range(30)] for at, name in enumerate(names)}
    return scores_of("map", **columns)


@pytest.mark.parametrize("candidates", range(1, 8))
def test_the_next_step_stands_in_the_first_five_lines(candidates):
    names = ["old", *(f"new{at}" for at in range(candidates))]
    result = Scores.join({"news": rising(names), "web": rising(names, 1)}).compare("old")
    lines = result.to_text().splitlines()
    assert names[-1] in lines[0]
    assert any(line.startswith("Next: ") for line in lines[:5])
    assert sum(line.startswith("Next: ") for line in lines) == 1


def test_the_title_of_an_audit_names_its_systems():
    scores = scores_of("map", old=[0.1, 0.5, 0.3], new=[0.3, 0.4, 0.2])
    page = scores.audit(trials=1, seed=0).to_html()
    assert re.findall("<title>(.*?)</title>", page)[0] == "Audit of tests on map (old, new)"
