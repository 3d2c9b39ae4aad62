"""Names for runs."""

import pytest

from trec_eval import Evaluator, InputError, Repeats


def test_names_stay_distinct(files, write):
    with open(files.pruned) as file:
        text = file.read()
    paths = [write(name, text) for name in ("a/run.txt", "b/run.txt", "run.bm25", "a/run.trec")]
    table = Evaluator(files.qrels, "map").compare_against_baseline(paths[0], paths[1:])
    assert (table.baseline, table.candidates) == ("a/run", ("b/run", "run.bm25", "a/run (2)"))


def test_a_file_named_twice_is_one_system(files, tmp_path):
    (tmp_path / "link.run").symlink_to(files.pruned)
    table = Evaluator(files.qrels, "map").compare_against_baseline(files.baseline, [*files.runs, tmp_path / "link.run"])
    assert (table.candidates, table.family_size) == (("tweaked", "reranked", "pruned"), 3)


def test_the_gate_may_compare_a_file_with_itself(files):
    assert Evaluator(files.qrels, "map").gate(files.baseline, files.baseline, 0.01, pass_unchanged=True).passed


def test_a_file_cannot_be_two_seeds(files):
    with pytest.raises(InputError, match="twice"):
        Repeats([files.pruned, files.baseline, files.pruned])
