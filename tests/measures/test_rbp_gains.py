"""rbp with gains of the user's own, against values worked out by hand from the C tool's rule."""

import pytest

from trec_eval import evaluate

QRELS, RUN = {"q": {"top": 3, "none": 0, "pooled": -1}}, {"q": ["top", "outside", "pooled"]}


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("rbp.p=0.8", 0.2),
        ("rbp.p=0.8,3=1", 0.2 * 1 / 2),  # No document has the grade 2, but its gain is now the top one.
        ("rbp.p=0.8,3=1,2=1", 0.2),
        ("rbp.p=0.8,3=1,1=4", 0.2 * 1 / 4),
        ("rbp.p=0.5,-1=0.5", 0.5 * (3 + 0.5 / 2) / 3),
        ("rbp.p=0.5,-2=0.5", 0.5 * (3 + 0.5 / 4) / 3),
    ],
)
def test_gains_are_scaled_by_the_top_gain_of_any_grade(measure, expected):
    [value] = evaluate(QRELS, RUN, [measure]).aggregate().values()
    assert value == pytest.approx(expected)
