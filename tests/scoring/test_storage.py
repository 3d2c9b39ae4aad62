"""Saved results."""

import json
import os

import pytest

from trec_eval import EvalResult, Evaluator, InputError, evaluate


@pytest.mark.parametrize("name", ["saved.json", "saved.json.gz"])
def test_a_saved_result_compares_as_the_original(name, files, tmp_path):
    evaluator = Evaluator(files.qrels, ["all_trec", "RR(rel=2)@10", {"mine": lambda ranking: ranking.num_relevant}])
    original, other = evaluator.evaluate(files.baseline), evaluator.evaluate(files.reranked)
    original.save(tmp_path / name)
    restored = EvalResult.read(tmp_path / name)
    assert (restored, restored.aggregate()) == (original, original.aggregate())
    assert evaluator.evaluate(tmp_path / name) == original
    for measure in ("gm_map", "mrr@10-l2", "mine"):
        found, expected = (other.compare(each, measure, "bootstrap", 500, 1) for each in (restored, original))
        assert {**found.to_dict()[0], "name_b": ""} == {**expected.to_dict()[0], "name_b": ""}


# Format version 1, as released. The digest is the SHA-256 of the text ["1", [["a", 1]]]["2", [["a", 1]]].
VERSION_1 = """{"format": "trec_eval.result", "format_version": 1, "written_by": "trec_eval 0.1.0", "run_id": "old",
"judgments_sha256": "d65bf19836172421bccb5abec78e3d950ccebd917d03c08c5ea2ce8ec3eb2a6e",
"options": {"relevance_level": 1, "judged_docs_only": false, "max_docs_per_topic": null, "num_docs_in_coll": 0,
"ignore_identical_ids": false, "skip_missing": true},
"measures": [{"key": "recip_rank", "label": "RR", "custom": false, "from_group": false}],
"missing_topics": ["2"], "unjudged_topics": [], "topics": {"1": {"recip_rank": 0.5}, "2": {"recip_rank": 0.0}}}"""


def test_format_version_1_keeps_opening(write):
    evaluator = Evaluator({"1": {"a": 1}, "2": {"a": 1}}, "MRR", complete_set_average=False)
    result = evaluator.evaluate(write("old.json", VERSION_1))
    assert (result.aggregate(), result.run_id, result.missing_topics) == ({"recip_rank": 0.5}, "old", ("2",))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('version": 1', 'version": 2', "upgrade"),
        ("0.5", "NaN", "damaged"),
        ('"topics"', '"x"', "damaged"),
        ("trec_eval.result", "", "not a saved"),
    ],
)
def test_damaged_saves(old, new, message, write):
    with pytest.raises(InputError, match=message):
        EvalResult.read(write("old.json", VERSION_1.replace(old, new)))


def test_a_failed_save_leaves_the_old_file(write, tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = write("saved.json", VERSION_1)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match="No space"):
        EvalResult.read(path).save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == [VERSION_1]


def test_an_option_is_written_only_when_it_is_used(tmp_path):
    def saved(**options):
        evaluate({"1": {"a": 1}}, {"1": ["a"]}, "RR", **options).save(tmp_path / "saved.json")
        return json.loads((tmp_path / "saved.json").read_text())

    assert saved()["options"].keys() == json.loads(VERSION_1)["options"].keys()
    assert saved(exclude={"1": ["b"]})["options"].keys() - saved()["options"].keys() == {"exclude"}
    assert saved(exclude={"1": ["b"]})["format_version"] == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"skip_missing"', '"later": 1, "skip_missing"', "option 'later'.*upgrade"),
        ('level": 1', 'level": "1"', "damaged"),
        ('"judged_docs_only": false,', "", "damaged"),
        ('"run_id"', '"notes": [1], "run_id"', "damaged"),
        ('"label": "RR"', '"label": "from a later release"', "'from a later release'.*upgrade"),
    ],
)
def test_options_and_measures_that_cannot_be_honoured(old, new, message, write):
    with pytest.raises(InputError, match=message):
        EvalResult.read(write("old.json", VERSION_1.replace(old, new)))


def test_another_file_is_refused_from_its_start(write):
    with pytest.raises(InputError, match="not a saved result"):
        EvalResult.read(write("run", b"1 Q0 a 1 2 x\n" * 20_000 + b"\xff"))


@pytest.mark.parametrize(
    ("qrels", "measures", "options"),
    [
        ({"1": {"a": 0.5, "b": 2.25}}, "all_trec", {"fractional_grades": True, "relevance_level": 0.75}),
        ([("1", "x", "a", 1), ("1", "y", "b", 1)], "ndeval alpha_nDCG(alpha=0.3)@2 map", {}),
        ([("1", "0", "a", "s", 1), ("1", "0", "b", "s", -1)], "xinfAP inum_rel iP@5", {}),
        ([("1", "x", "a", 1), ("1", "x", "b", 0)], "all_prefs", {}),
    ],
)
def test_every_kind_of_result_comes_back_whole(qrels, measures, options, tmp_path):
    evaluator = Evaluator(qrels, measures, **options)
    result = evaluator.evaluate({"1": ["a", "b"]})
    result.save(tmp_path / "saved.json")
    for restored in (EvalResult.read(tmp_path / "saved.json"), evaluator.evaluate(tmp_path / "saved.json")):
        assert restored == result
        assert restored.to_trec(per_topic=True) == result.to_trec(per_topic=True)
