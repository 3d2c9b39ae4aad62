"""Score files of sweeps, and files whose rows or verdicts are not what they first seem."""

import json
from itertools import product
from random import Random

import pytest

from trec_eval import InputError, Scores


def sweep(write, factors, extra="", repeats=1):
    draw = Random(1).random
    settings = [",".join(map(str, levels)) for levels in product(*factors.values())]
    rows = [f"{setting},q{topic},{draw():.3f}\n" for setting in settings * repeats for topic in range(6)]
    return write("sweep.csv", f"{','.join(factors)},qid,map\n{''.join(rows)}{extra}")


def refusal(*sources, **options):
    with pytest.raises(InputError) as caught:
        Scores.read(*sources, **options)
    return str(caught.value)


@pytest.mark.parametrize("repeats", [1, 2])
@pytest.mark.parametrize(
    "factors",
    [{"mix": [0.1, 0.5]}, {"stem": "xy", "k1": [0.9, 1.2, 1.5]}, {"a": "xy", "b": "xy", "c": [1, 2], "d": [0.1, 0.2]}],
)
def test_settings_are_never_advised_to_be_averaged(write, factors, repeats):
    message = refusal(sweep(write, factors, repeats=repeats))
    assert f"--column system={','.join(factors)})" in message
    assert "--average-repeats" not in message


def test_true_repeats_are_still_advised_to_be_averaged(write):
    assert "--average-repeats" in refusal(sweep(write, {"stem": "x"}, repeats=3))


def test_a_baseline_may_leave_factors_empty(write):
    rows = "".join(f"prod,,q{topic},0.25\n" for topic in range(6))
    scores = Scores.read(sweep(write, {"stem": "xy", "k": [1, 2]}, rows), columns={"system": ["stem", "k"]})
    assert list(scores.factors) == ["x/1", "x/2", "y/1", "y/2"]
    assert set(scores.systems) - set(scores.factors) == {"prod"}


def test_the_place_of_an_empty_factor_tells_systems_apart(write):
    rows = "".join(f"{setting},q{topic},0.25\n" for setting in ("1,", ",1") for topic in range(6))
    scores = Scores.read(sweep(write, {"a": [1, 2], "b": [1, 2]}, rows), columns={"system": ["a", "b"]})
    assert set(scores.systems) - set(scores.factors) == {"1", "/1"}


def test_a_baseline_without_any_name_is_asked_for_one(write):
    file = sweep(write, {"a": [1, 2], "b": [1, 2]}, ",,q0,0.25\n")
    assert "a baseline needs a name in 'a'" in refusal(file, columns={"system": ["a", "b"]})


@pytest.mark.parametrize("options", [{}, {"measures": ["score"]}])
def test_rows_in_several_parts_are_pointed_to(write, options):
    parts = {part: {"items": [{"id": f"{part}{at}", "score": at / 4} for at in range(3)]} for part in ("good", "bad")}
    assert "could be at 'good.items', 'bad.items'" in refusal(write("log.json", json.dumps(parts)), **options)


def test_task_results_out_of_their_folders_are_named(write):
    result = json.dumps({"task_name": "Toy", "scores": {"test": [{"main_score": 0.4}]}})
    message = refusal([write("old.json", result), write("new.json", result)])
    assert all(words in message for words in ("old.json", "new.json", "not per-topic", "NAME=PATH"))


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_topics_named_like_collections_read_back_as_topics(write, suffix):
    scores = Scores({name: {"map": {"fiqa": 0.25, "nq": 0.5, "scifact": top}} for name, top in (("a", 0.5), ("b", 1))})
    again = Scores.read(write(f"scores.{suffix}", getattr(scores, f"to_{suffix}")()))
    assert [row["qid"] for row in again.to_dict()] == [row["qid"] for row in scores.to_dict()]


def test_the_means_of_a_few_groups_are_not_taken_for_topics(write):
    items = [{"id": at, "score": at / 10} for at in range(10)]
    groups = {name: {"accuracy": mean, "items": items} for name, mean in (("easy", 0.75), ("hard", 0.25))}
    file = write("log.json", json.dumps(groups))
    message = refusal({"a": file})
    assert "could be at 'easy.items', 'hard.items'" in message and "(key)" in message
    assert [row["value"] for row in Scores.read({"a": file}, columns={"topic": "(key)"}).to_dict()] == [0.75, 0.25]
    assert len(Scores.read({"a": file}, rows="easy.items").to_dict()) == 10


@pytest.mark.parametrize("odd_row", [0, 5])
@pytest.mark.parametrize("header", ["qid,judged,map", "qid,old,new"])
def test_an_odd_word_among_verdicts_is_an_error(write, header, odd_row):
    rows = [f"q{at},{'timeout' if at == odd_row else ('pass', 'fail')[at % 2]},0.{at}\n" for at in range(8)]
    assert "'timeout'" in refusal(write("log.csv", f"{header}\n{''.join(rows)}"))


def test_the_letters_of_answers_are_no_verdicts(write):
    rows = [f"q{at},{letter},0.{at}\n" for at, letter in enumerate("CCCACBCD")]
    assert len(Scores.read(write("log.csv", f"qid,choice,map\n{''.join(rows)}")).to_dict()) == 8
