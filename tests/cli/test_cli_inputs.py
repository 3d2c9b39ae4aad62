"""From words to systems, collections and designs."""

import json
import os
from pathlib import Path

import pytest
from support import near, python

from trec_eval import Evaluator, Repeats, Scores


@pytest.fixture
def rows(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(words):
        result = command(*words.split(), "--format", "json")
        assert result.status != 2, result.err
        return json.loads(result.out)["rows"]

    return run


@pytest.fixture
def refusal(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(words):
        result = command(*words.split())
        assert (result.status, result.out) == (2, "")
        return result.err

    return run


def rows_of(result):
    return json.loads(result.to_json())["rows"]


def pairs(rows):
    return [f"{row['candidate']}-{row['baseline']}" for row in rows]


def run_with(ranks):
    """The relevant document `a` of topic t is at ranks[t], and `b`, of grade 1, comes last."""
    ids = [[*(f"x{at}" for at in range(1, rank)), "a", "b"] for rank in ranks]
    return "".join(f"{t} Q0 {each} {at} {-at} r\n" for t, row in enumerate(ids) for at, each in enumerate(row, 1))


def qrels_for(topics, grade=2):
    return "".join(f"{t} 0 a {grade}\n{t} 0 b 1\n" for t in range(topics))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("old=baseline.run pruned.run", "pruned-old"),
        ("baseline.run k=1=pruned.run", "k=1-baseline"),
        ("baseline.run org/model=pruned.run", "org/model-baseline"),
        ("baseline.run k=9.txt", "k=9-baseline"),
        ("baseline.run new=k=9.txt", "new-baseline"),
        ("pruned.run [bp]*.run ./pruned.run", "baseline-pruned"),
        ("old=pruned.run [bp]*.run", "baseline-old"),
        ("a=pruned.run b=pruned.run", "b-a"),
        ("baseline.run pruned.run --baseline pruned", "baseline-pruned"),
        ("[bpt]*.run --baseline tweaked --baseline baseline", "pruned-tweaked pruned-baseline"),
    ],
)
def test_names(words, expected, files, rows, write):
    write("k=9.txt", Path(files.pruned).read_text())
    write("9.txt", "not this one")
    assert pairs(rows(f"compare qrels.txt {words} -mmap")) == expected.split()


def test_names_that_clash_or_lead_nowhere(files, refusal):
    assert "a name of its own" in refusal("compare qrels.txt baseline.run baseline=pruned.run")
    assert "no file 'new=absent', nor 'absent'" in refusal("compare qrels.txt baseline.run new=absent")
    assert "x*.run" in refusal("compare qrels.txt baseline.run new=x*.run")


@pytest.mark.parametrize(
    "words", ["new=reranked.run new=tweaked.run", "new=[rt]*.run", "new=[rt]*.run new=./tweaked.run"]
)
def test_repeats(words, files, rows):
    scores = Evaluator(files.qrels, "map").scores(
        {"baseline": files.baseline, "new": Repeats([files.reranked, files.tweaked])}
    )
    assert rows(f"compare qrels.txt baseline.run {words} -mmap") == rows_of(scores.compare("baseline"))


@pytest.mark.parametrize("name", ["power", "audit", "model"])
def test_repeats_are_refused_where_they_would_be_ignored(name, files, refusal):
    assert "repeats" in refusal(f"{name} qrels.txt baseline.run new=[rt]*.run")


@pytest.fixture
def suite(write):
    """On RR, new gains 1/4 on web, and 1/2 on news."""
    for name, old, new in (("web", [2, 2, 1, 1], [1, 1, 1, 1]), ("news", [4, 2, 4], [1, 1, 2])):
        write(f"{name}/qrels", qrels_for(len(old)))
        for system, ranks in (("old", old), ("new", new)):
            for path in (f"{name}/{system}.run", f"{system}.{name}.txt", f"{system}/{name}.txt"):
                write(path, run_with(ranks))
            write(f"{system}-{name}.csv", "qid,RR\n" + "".join(f"{t},{1 / rank}\n" for t, rank in enumerate(ranks)))
        cells = (f"{t},{1 / a},{1 / b}\n" for t, (a, b) in enumerate(zip(old, new)))
        write(f"{name}.wide", "qid,old,new\n" + "".join(cells))


RUNS = "{collection}/qrels {collection}/old.run {collection}/new.run -mRR"


def gains(rows, candidate="new"):
    return {row["group"]: row["diff"] for row in rows if row["candidate"] == candidate}


@pytest.mark.parametrize(
    "words",
    [
        RUNS,
        "{collection}/qrels {collection}/*.run --baseline old -mRR",
        "{collection}/qrels old.{collection}.txt new.{collection}.txt -mRR",
        "{collection}/qrels old/{collection}.txt new/{collection}.txt -mRR --collections web --collections news",
        "--scores old-{collection}.csv new-{collection}.csv",
        "--scores old=old-{collection}.csv new=new-{collection}.csv",
        "--scores {collection}.wide",
    ],
)
def test_collections(words, suite, rows):
    assert gains(rows(f"compare {words}")) == near({None: 3 / 8, "web": 1 / 4, "news": 1 / 2})


def test_the_weight_and_the_level_of_one_collection(suite, rows, write):
    assert gains(rows(f"compare {RUNS} --collection-weight news=3"))[None] == near(7 / 16)
    write("web/qrels", qrels_for(4, grade=0))  # Only b is relevant there, one rank lower.
    assert gains(rows(f"compare {RUNS} -l 2 -l web=1")) == near({None: 7 / 24, "web": 1 / 12, "news": 1 / 2})
    assert gains(rows(f"compare {RUNS} -l web=2"))["web"] == 0


def test_files_of_one_collection_for_exclusions_and_topics(suite, rows, write):
    write("web/out", "0 x1\n")
    write("news/out", "0 x9\n")
    assert gains(rows(f"compare {RUNS} --exclude {{collection}}/out"))["web"] == near(1 / 8)
    write("topics.csv", "collection,qid,weight\nweb,0,5\nweb,1,1\nweb,2,1\nweb,3,1\nnews,0,1\nnews,1,1\nnews,2,1\n")
    assert gains(rows(f"compare {RUNS} --topics topics.csv")) == near({None: 7 / 16, "web": 3 / 8, "news": 1 / 2})


def test_a_system_that_lacks_a_collection(suite, rows, refusal, write):
    write("web/third.run", run_with([1, 1, 2, 1]))
    words = f"compare {RUNS} {{collection}}/third.run"
    assert "'third' lacks a file for the collection 'news'" in refusal(words)
    assert gains(rows(f"{words} --missing skip"), "third") == near({"web": 1 / 8})


def test_repeats_over_collections_need_the_same_seeds(suite, rows, refusal, write):
    for path, ranks in (("web/s1", [1] * 4), ("web/s2", [2] * 4), ("news/s1", [1] * 3), ("news/s2", [2] * 3)):
        write(path, run_with(ranks))
    words = "compare {collection}/qrels {collection}/old.run new={collection}/s? -mRR"
    assert gains(rows(words))["web"] == near(0)
    os.rename("news/s2", "news/s3")
    assert "news/s2: 'new' lacks a file" in refusal(f"{words} --missing skip")


def test_collections_in_the_other_subcommands(suite, rows, refusal):
    assert {row["group"] for row in rows(f"pairs {RUNS}")} == {None, "web", "news"}
    assert rows(f"gate {RUNS} --margin 0.1")[0]["diff"] == near(3 / 8)
    assert "system:collection" in str(rows(f"model {RUNS}"))
    assert "one collection" in refusal(f"audit {RUNS}")


def test_paths_that_give_no_collections(suite, refusal):
    assert "needs {collection} too" in refusal("compare web/qrels {collection}/old.run {collection}/new.run")
    assert "no file matches" in refusal("compare {collection}/absent {collection}/old.run {collection}/new.run")
    assert "'blogs'" in refusal(f"compare {RUNS} --collections web,blogs")


def test_a_collection_column(rows, refusal, write):
    cells = [(name, t, gain * t) for name, gain in (("a", 0.1), ("b", 0.2), ("c", 0.4)) for t in range(3)]
    lines = (f"{name},old,{t},0\n{name},new,{t},{score}\n" for name, t, score in cells)
    write("s.csv", "collection,system,qid,score\n" + "".join(lines))
    assert gains(rows("compare --scores s.csv --collection-weight c=2"))[None] == near(1.1 / 4)
    assert "no effect" in refusal("compare --scores s.csv --collections a,c")


@pytest.mark.parametrize("role", ["by", "cluster", "weight"])
@pytest.mark.parametrize("name", ["compare", "pairs", "gate"])
def test_the_topics_attributes(name, role, files, rows, write):
    values = {f"q{t}": t % 7 + 1 for t in range(1, 51)}
    write("topics.csv", "qid,kind\n" + "".join(f"{topic},{value}\n" for topic, value in values.items()))
    scores = Evaluator(files.qrels, "map").scores(files.runs[:2]).with_topics(**{role: values})
    words = f"{name} qrels.txt baseline.run tweaked.run -mmap" + " --margin 0.1" * (name == "gate")
    expected = {
        "compare": lambda: scores.compare("baseline"),
        "pairs": lambda: scores.compare() if role == "by" else scores.table().compare_all(),
        "gate": lambda: scores.gate("baseline", "tweaked", 0.1),
    }[name]()
    assert rows(f"{words} --topics topics.csv --{role} kind") == rows_of(expected) != rows(words)


def test_human_qrels(files, rows, write):
    lines = [line.split() for line in Path(files.qrels).read_text().splitlines()]
    human = write("human", "".join(f"{t} 0 {d} {int(grade) // 2}\n" for t, _, d, grade in lines if t < "q3"))
    model, people = (
        Evaluator(each, "map", max_docs_per_topic=9).scores(files.runs[:2]) for each in (files.qrels, human)
    )
    found = rows("compare qrels.txt baseline.run tweaked.run -mmap -M9 --human human")
    assert found == rows_of(model.with_human(people).compare("baseline")) != rows_of(model.compare("baseline"))


def test_human_score_files(rows, write):
    for name, scores in {"old": "1352413", "new": "2464535", "a": "1241", "b": "3353"}.items():
        write(f"{name}.json", json.dumps({t: {"map": int(digit) / 10} for t, digit in enumerate(scores)}))
    expected = Scores.read(["old.json", "new.json"]).with_human(Scores.read({"old": "a.json", "new": "b.json"}))
    assert rows("compare --scores old.json new.json --human new=b.json old=a.json") == rows_of(expected.compare("old"))


def test_columns_and_empty_cells_of_scores(rows, refusal, write):
    write("s.csv", "who,no,map\nold,1,0.1\nold,2,0.2\nold,3,0.3\nnew,1,0.3\nnew,2,0.5\nnew,3,\n")
    words = "compare --scores s.csv --column system=who --column topic=no"
    assert "--missing" in refusal(words)
    assert [rows(f"{words} --missing {rule}")[0]["diff"] for rule in ("skip", "zero")] == near([0.25, 0.2 / 3])


def test_columns_of_runs(files, rows, write):
    lines = [line.split() for line in Path(files.pruned).read_text().splitlines()]
    write("pruned.csv", "qid,docno,sim\n" + "".join(f"{line[0]},{line[2]},{line[4]}\n" for line in lines))
    words = "compare qrels.txt baseline.run pruned"
    assert rows(f"{words}.csv --column score=sim") == rows(f"{words}.run")


def test_a_column_may_be_meant_for_the_topics_alone(files, rows, refusal, write):
    for name, header in (("odd", "turn,talk"), ("plain", "qid,talk")):
        write(f"{name}.csv", header + "\n" + "".join(f"q{t},{t % 9}\n" for t in range(1, 51)))
    words = "compare qrels.txt baseline.run pruned.run"
    expected = rows(f"{words} --topics plain.csv --cluster talk")
    assert rows(f"{words} --topics odd.csv --cluster talk --column topic=turn") == expected
    assert "no effect" in refusal(f"{words} --column topic=turn")
    assert "no effect" in refusal(f"{words} --topics plain.csv --cluster talk --column topic=turn")
    assert "no effect" in refusal(f"{words} --topics plain.csv --cluster talk --column score=sim")


def test_a_column_may_be_meant_for_the_human_scores_alone(rows, refusal, write):
    for name, header, topics in (("model", "who,qid,map", 9), ("human", "system,no,map", 5)):
        lines = (
            f"{system},{t},{(t * gain + topics) % 7 / 10}\n"
            for system, gain in (("a", 2), ("b", 3))
            for t in range(topics)
        )
        write(f"{name}.csv", header + "\n" + "".join(lines))
    words = "compare --scores model.csv --human human.csv --column system=who --column topic=no"
    assert rows(words)[0]["human_topics"] == 5
    assert "no effect" in refusal(f"{words} --column seed=run")


def test_an_empty_name_says_that_there_is_no_such_column(rows, write):
    write("s.csv", "system,qid,weight,map\n" + "".join(f"a,{t},{t + 1},0\nb,{t},{t + 1},{t / 10}\n" for t in range(3)))
    assert rows("compare --scores s.csv -mmap")[0]["diff"] == near(0.8 / 6)
    assert rows("compare --scores s.csv -mmap --column weight=")[0]["diff"] == near(0.1)


@pytest.fixture
def saved(files, command, tmp_path):
    """Six measures and a count, for two runs."""
    for name in ("baseline", "tweaked"):
        words = ["-mmap", "-mndcg_cut.10", "-mP.5,10,20", "-mRR", "--save", tmp_path / f"{name}.json"]
        command(*words, files.qrels, getattr(files, name))


def test_of_many_stored_measures_compare_takes_the_usual_and_says_so(saved, rows, command):
    assert [row["measure"] for row in rows("compare --scores baseline.json tweaked.json")] == ["map", "ndcg_cut.10"]
    assert "P_20" in command("compare", "--scores", "baseline.json", "tweaked.json", "--brief").out


@pytest.mark.parametrize("words", ["--scores baseline.json tweaked.json", "qrels.txt baseline.json tweaked.run"])
def test_the_gate_checks_every_stored_measure(words, saved, rows):
    assert len(rows(f"gate {words} --margin 0.1")) == 6
    assert len(rows(f"gate {words} --margin 0.1 -mRR")) == 1


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz"])
def test_the_gates_saved_baseline_may_be_compressed(suffix, files, rows, command):
    command("-mRR", "--save", f"saved.json.{suffix}", files.qrels, files.baseline)
    assert [row["measure"] for row in rows(f"gate qrels.txt saved.json.{suffix} tweaked.run --margin 0.1")] == ["RR"]


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdin")
@pytest.mark.parametrize(("pipe", "name", "measures"), [("-", "baseline.json", 6), ("/dev/stdin", "baseline.run", 2)])
def test_the_gates_baseline_may_be_a_pipe(pipe, name, measures, saved, tmp_path):
    words = ["gate", "qrels.txt", pipe, "tweaked.run", "--margin=0.5", "--format=json", "--jobs=2"]
    done = python("-m", "trec_eval", *words, cwd=tmp_path, input=(tmp_path / name).read_text())
    assert (done.returncode, done.stderr, len(json.loads(done.stdout)["rows"])) == (0, "", measures)


def test_each_measure_has_its_margin_and_direction(command, write):
    old = write("old.json", json.dumps({t: {"a=b": 0.5, "ms": 100 + t % 3} for t in range(200)}))
    new = write("new.json", json.dumps({t: {"a=b": 0.5 + t % 2 / 10, "ms": 110 + t % 5} for t in range(200)}))

    def status(way, margin):
        words = ["--better=a=b=higher", f"--better=ms={way}", "--margin=a=b=0.01", f"--margin=ms={margin}"]
        worst = 200 if way == "lower" else 0
        return command("gate", "--scores", old, new, *words, f"--worst=ms={worst}").status

    assert [status("lower", 5), status("lower", 20), status("higher", 5)] == [1, 0, 0]


def test_the_gate_on_a_file_and_itself(files, command):
    words = ["gate", files.qrels, files.baseline, files.baseline, "--margin=0.001"]
    assert [command(*words).status, command(*words, "--pass-unchanged").status] == [3, 0]


def test_the_gate_among_more_than_two(files, rows, refusal):
    words = "gate qrels.txt baseline.run pruned.run reranked.run --margin 0 -mmap"
    assert "--candidate" in refusal(words)
    assert rows(f"{words} --candidate pruned")[0]["outcome"] == "regression"
    assert rows(f"{words} --baseline pruned --candidate baseline")[0]["outcome"] == "pass"
