"""Placeholders in paths give systems their names, factors, seeds and collections."""

import csv
import io
import random

import pytest
from support import near

from trec_eval import InputError
from trec_eval.cli.paths import collections_of, find_systems


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Writes runs in which the relevant document of each topic has the given rank, and their qrels."""
    monkeypatch.chdir(tmp_path)

    def make_files(*paths, **ranks_by_path):
        for path, ranks in {**dict.fromkeys(paths, (1, 2, 4)), **ranks_by_path}.items():
            lines = [
                f"q{topic} Q0 {'hit' if at == rank else at} {at} {9 - at} r\n"
                for topic, rank in enumerate(ranks)
                for at in range(1, 6)
            ]
            (tmp_path / path).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / path).write_text("".join(lines))
        (tmp_path / "qrels").write_text("q0 0 hit 1\nq1 0 hit 1\nq2 0 hit 1\n")

    return make_files


def test_factors_name_the_system_and_numbers_go_by_size(make):
    make("runs/bm25_100.run", "runs/bm25_20.run", "runs/dense_20.run", "runs/notes.txt", "base.run")
    found = find_systems(["base.run", "./runs/{retriever}_{k}.run"])
    assert list(found.paths) == ["base", "bm25/20", "bm25/100", "dense/20"]
    assert found.factors["bm25/100"] == {"retriever": "bm25", "k": "100"}
    assert "base" not in found.factors


@pytest.mark.parametrize("word", ["{system}/s{seed}.run", "*/s{seed}.run"])
def test_seeds_are_repeats_of_one_system(make, word):
    make("a/s1.run", "a/s2.run", "b/s1.run")
    found = find_systems([word])
    assert [len(paths) for paths in found.paths.values()] == [2, 1] and not found.factors
    assert [name[0] for name in found.paths] == ["a", "b"]


def test_a_name_stands_for_the_system_beside_factors(make):
    make("a_1", "a_2", "b_1", "b_2")
    assert find_systems(["x=a_{k}", "y=b_{k}"]).factors["y/2"] == {"system": "y", "k": "2"}
    assert find_systems(["x=a_{k}"]).factors == {"x/1": {"k": "1"}, "x/2": {"k": "2"}}
    assert find_systems(["a_{seed}", "y=b_{seed}"]).paths == {"a": ["a_1", "a_2"], "y": ["b_1", "b_2"]}


def test_a_file_typed_before_its_pattern_stays_first(make):
    make("a.run", "z.run")
    assert list(find_systems(["z.run", "{system}.run"]).paths) == ["z", "a"]


def test_braces_and_brackets_in_a_real_name_are_text(make):
    make("{k}.run", "other.run", "x[1]/a.run", "x1/b.run")
    assert find_systems(["{k}.run"]).paths == {"{k}": ["{k}.run"]}
    assert list(find_systems(["x[1]/{system}.run"]).paths) == ["a"]


def test_known_collections_settle_where_a_name_ends(make):
    make("bm25_trec_covid.run", "bm25_web.run")
    word = "{system}_{collection}.run"
    assert find_systems([word], ["trec_covid", "web"]).paths == {"bm25": ["bm25_{collection}.run"]}
    with pytest.raises(InputError, match="two ways"):
        collections_of([word])


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["{model}_{k}.run"], r"e5_large_10.run: \{model\} in .* two ways, as 'e5' and as 'e5_large'"),
        (["{system}/*"], "'a/1' and 'a/2' would both be the system 'a'"),
        (["a/{k}", "b/{k}"], "would both be the system '1'"),
        (["a=b/1", "{system}/2"], "would both be the system 'a'"),
        (["x={system}/1"], "names the system twice"),
        (["none/{k}"], "no file matches"),
    ],
)
def test_what_is_in_doubt_is_refused(make, words, problem):
    make("e5_large_10.run", "a/1", "a/2", "b/1")
    with pytest.raises(InputError, match=problem):
        find_systems(words)


def test_random_grids_come_back_as_they_were_written(make):
    rng = random.Random(0)
    for trial in range(30):
        joints = rng.choices(["_", "/", "-k=", "/x/"], k=2)
        pattern = f"t{trial}/{{a}}{joints[0]}{{b}}{joints[1]}{{a}}.run"
        grid = [{"a": a, "b": b} for a in rng.sample(["x", "bm25", "é", "0.5"], 2) for b in ("1", "e5")]
        make(*(pattern.format(**levels) for levels in grid), f"t{trial}/p{joints[0]}1{joints[1]}q.run")
        assert find_systems([pattern]).factors == {f"{levels['a']}/{levels['b']}": levels for levels in grid}


def differences(done):
    assert done.status == 0, done.err
    return [float(row["diff"]) for row in csv.DictReader(io.StringIO(done.out)) if row["diff"]]


def test_by_factor_compares_the_levels_of_runs_and_of_score_files(make, command, tmp_path):
    make(a_1=(1, 1, 2), a_2=(1, 2, 2), b_1=(4, 4, 1), b_2=(2, 4, 4))
    options = ["-m", "RR", "--by-factor", "model", "--format", "csv"]
    expected = [near((1.5 + 1) / 6 - (2.5 + 2) / 6)]
    assert differences(command("compare", "qrels", "{model}_{k}", *options)) == expected
    (tmp_path / "saved").mkdir()
    for run in ("a_1", "a_2", "b_1", "b_2"):
        command("-m", "RR", "--save", f"saved/{run}.json", "qrels", run)
    assert differences(command("compare", "--scores", "saved/{model}_{k}.json", *options)) == expected


def test_a_pattern_does_not_choose_the_baseline_of_a_gate(make, command):
    make(a_1=(1, 1, 2), a_2=(1, 2, 2), b_1=(4, 4, 1), b_2=(2, 4, 4))
    for words in (["{system}_1"], ["{system}_{seed}"], ["x=a_{k}", "y=b_{k}", "--by-factor", "k"]):
        done = command("gate", "qrels", *words, "--margin", "0.1")
        assert done.status == 2 and "--baseline" in done.err
    assert command("gate", "qrels", "a_{seed}", "b_{seed}", "--margin", "0.1").status in (1, 3)


def test_qrels_take_only_the_collection(make, command):
    make("web/a", "web/b")
    assert "no placeholder but {collection}" in command("compare", "{dataset}/qrels", "{dataset}/{system}").err


@pytest.mark.parametrize("words", [["old=old/{collection}_*", "new=new/{collection}_*"], ["{system}/{collection}_*"]])
def test_a_wildcard_may_match_other_text_on_each_collection(words, make, write, command):
    make("old/law_1", "old/art_2", **{"new/law_3": (1, 1, 2), "new/art_4": (2, 2, 4)})
    for name in ("law", "art"):
        write(f"{name}.qrels", "q0 0 hit 1\nq1 0 hit 1\nq2 0 hit 1\n")
    result = command("compare", "{collection}.qrels", *words, "--baseline", "old", "-mRR", "--format", "csv")
    found = {row["group"]: float(row["diff"]) for row in csv.DictReader(io.StringIO(result.out))}
    assert found == near({"law": 0.75 / 3, "art": -0.5 / 3, "": 0.25 / 6})


def test_a_dated_baseline_that_is_typed_before_its_pattern_is_one_system(make):
    make("law/old_1", "art/old_2", "law/new_3", "art/new_4")
    found = find_systems(["{collection}/old_*", "{collection}/{system}_*"], ["art", "law"])
    assert list(found.paths) == ["old", "new"]
