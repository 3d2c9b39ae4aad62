"""The help on measures, for spellings that lack a cutoff."""

import pytest

from trec_eval import InputError, explain_measures


@pytest.mark.parametrize("spelling", ["R", "R(rel=2)"])
def test_a_measure_is_explained_without_its_cutoff(spelling):
    assert explain_measures(spelling).splitlines()[0] == "recall"


@pytest.mark.parametrize(("spelling", "message"), [("R P", "'R' needs a cutoff"), ("nope", "unknown measure 'nope'")])
def test_a_refusal_speaks_of_the_spelling_as_typed(spelling, message):
    with pytest.raises(InputError, match=message):
        explain_measures(spelling)
