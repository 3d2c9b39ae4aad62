import csv
import io
import json
import random

import pytest
from support import DATA, cases, near, needs_data, random_collection, run_text

from trec_eval import Evaluator, InputError, pool, read_qrels

RUNS = {
    "a1": {"q": ["x", "s", "n"], "r": ["u"]},
    "a2": {"q": ["x", "n", "s"], "r": ["u"]},
    "b": {"q": ["s", "y", "x"], "r": ["v", "u"]},
}
QRELS = {"q": {"x": 1, "s": 1, "n": 0, "y": 0}, "r": {"u": 1, "v": 0}}


def ranked(scores):
    return sorted(scores, key=lambda document: (scores[document], document), reverse=True)


@needs_data
def test_the_reference_pools():
    for case in cases("pool", "verdicts.json"):
        folder = DATA / "experiments/collections" / case["collection"]
        runs = [folder / f"{name}.run.gz" for name in case["runs"]]
        result = pool(runs, case["depth"], qrels=folder / "qrels.txt.gz", teams=case["teams"] or None)
        assert (result.size, len(result.to_judge)) == (case["pool"], case["unjudged"])
        for name, expected in case["runs"].items():
            assert {key: getattr(result.runs[name], key) for key in expected} == near(expected)


@pytest.mark.parametrize("measure", ["ndcg@5", "map", "gm_map", "bpref", "set_P", "infAP", "Judged@5", "P(rel=2)@5"])
def test_leaving_out_is_scoring_by_fewer_judgments(measure):
    for seed in range(8):
        rng = random.Random(seed)
        qrels, first = random_collection(rng, topics=4)
        for grades in qrels.values():
            grades["never retrieved"] = 1
        runs = {
            name: {topic: {each: rng.randrange(6) for each in scores} for topic, scores in first.items()}
            for name in ("a1", "a2", "b1", "c1")
        }
        tops = {name: {(topic, each) for topic in run for each in ranked(run[topic])[:3]} for name, run in runs.items()}
        result = pool(runs, 3, qrels=qrels, teams={name: name[0] for name in runs}, measure=measure)
        everything = set().union(*tops.values())
        assert result.size == len(everything)
        assert sorted(result.to_judge) == sorted((t, d) for t, d in everything if qrels[t].get(d, -1) < 0)
        for name, run in runs.items():
            unique = everything.difference(*(top for other, top in tops.items() if other[0] != name[0]))
            fewer = {t: {d: g for d, g in qrels[t].items() if (t, d) not in unique or g < 0} for t in qrels}
            expected = [
                next(iter(Evaluator(each, measure).evaluate(run).aggregate().values())) for each in (qrels, fewer)
            ]
            assert [result.runs[name].score, result.runs[name].left_out] == near(expected)


@pytest.mark.parametrize("measure", ["ndcg@5", "ndcg@6", "P@5", "R@8", "map@5", "RR@4", "Judged@5", "unj@5", "map"])
def test_ranks_below_the_pool_count_where_the_measure_reaches_them(measure):
    rng = random.Random(measure)
    documents = [f"d{number}" for number in range(30)]
    qrels = {topic: {each: rng.randrange(3) for each in rng.sample(documents, 20)} for topic in "abcdef"}
    runs = {name: {topic: {each: rng.randrange(9) for each in documents} for topic in qrels} for name in "xy"}
    result = pool(runs, 1, qrels=qrels, measure=measure)  # It keeps the top five, for its sizes at other depths.
    for name, run in runs.items():
        assert [result.runs[name].score] == near(list(Evaluator(qrels, measure).evaluate(run).aggregate().values()))


class Name(str):
    """Stands for NumPy's strings."""


def test_ids_may_be_of_a_subclass_of_text():
    a, b, c = map(Name, "abc")
    result = pool({"x": {"q": {a: 2, c: 1}}, "y": {"q": {b: 2, c: 1}}}, 2, qrels={"q": {a: 1, b: 0}}, measure="P@1")
    assert (result.to_judge, result.runs["x"].score, result.runs["x"].left_out) == ((("q", "c"),), 1, 0)


def test_a_measure_that_needs_whole_rankings_is_refused():
    with pytest.raises(InputError, match="'Hole@1' needs whole rankings"):
        pool({"x": {"q": ["a"]}, "y": {"q": ["b"]}}, 1, qrels={"q": {"a": 1}}, measure="Hole@1")


def test_a_team_is_left_out_whole():
    alone = pool(RUNS, 2, qrels=QRELS, measure="P@2")
    together = pool(RUNS, 2, qrels=QRELS, measure="P@2", teams={"a1": "a", "a2": "a"})
    assert (alone.runs["a1"].left_out, alone.is_fair) == (0.75, True)
    found = together.runs["a1"]
    assert (found.score, found.left_out, found.unique_relevant, found.rank) == (0.75, 0.5, 1, 1)
    assert (together.runs["a2"].rank, together.runs["a2"].rank_left_out, together.is_fair) == (2, 3, False)
    assert "could be scored unfairly" in str(together)
    assert "a2 falls most, by 1 place" in " ".join(str(together).split())


def test_where_lower_is_better_a_rise_is_the_loss():
    result = pool(RUNS, 2, qrels=QRELS, measure="unj@2", teams={"a1": "a", "a2": "a"})
    assert (result.runs["b"].score, result.runs["b"].left_out) == (0, 0.5)
    assert (result.runs["b"].rank_left_out, result.is_fair) == (3, False)


def test_an_unjudged_pool_or_one_team_is_not_called_fair():
    shared_only = pool(RUNS, 2, qrels={"q": {"s": 1}, "r": {"u": 1}}, measure="P@2")
    assert shared_only.is_fair is None
    assert "67% of the pool is not judged" in " ".join(str(shared_only).split())
    assert pool(RUNS, 2, qrels=QRELS, teams=dict.fromkeys(RUNS, "a")).is_fair is None


def test_judgments_from_other_runs_are_pointed_out():
    assert "outside this pool" not in str(pool(RUNS, 2, qrels=QRELS))
    assert "33% of the judgments lie outside" in str(pool(RUNS, 1, qrels=QRELS))


def test_a_topic_that_loses_every_judgment_scores_zero():
    result = pool({"a": {"q": ["x"]}, "b": {"q": ["y"]}}, 1, qrels={"q": {"x": 1}})
    assert (result.runs["a"].score, result.runs["a"].left_out) == (1, 0)


def test_sizes_at_several_depths():
    result = pool(RUNS, 2)
    assert (result.sizes, result.runs) == ({1: 4, 2: 6, 3: 6}, {})
    assert json.loads(result.to_json())["sizes"][0] == {"depth": 1, "size": 4, "to_judge": 4}


def test_the_sheet_hides_run_and_rank():
    documents = [f"d{at:02}" for at in range(40)]
    one = pool({"first": {"q": documents[:20]}, "second": {"q": documents[20:]}}, 20)
    other = pool({"only": {"q": documents[::-1]}}, 40)
    assert one.to_csv() == other.to_csv()
    assert [document for _, document in one.to_judge] not in (documents, documents[::-1])


def test_a_list_of_topics_limits_the_pool_and_gives_its_queries():
    result = pool(RUNS, 1, topics={"r": "why?"})
    assert sorted(result.to_csv().splitlines()) == ["r,why?,u,", "r,why?,v,", "topic,text,document,grade"]
    assert pool(RUNS, 1, qrels=["r"]).to_judge == result.to_judge
    assert "1 topic (q)" in result.notes[0]


def test_chunks_are_pooled_as_their_documents():
    assert sorted(pool({"a": {"q": ["x#1", "x#2", "y#1", "z#1"]}}, 2, chunks="#").to_judge) == [("q", "x"), ("q", "y")]


def test_one_table_may_hold_several_runs():
    rows = [
        {"system": name, "qid": topic, "docno": document, "rank": rank}
        for name, run in RUNS.items()
        for topic in run
        for rank, document in enumerate(run[topic], 1)
    ]
    assert pool({"all": rows}, 2, qrels=QRELS).runs == pool(RUNS, 2, qrels=QRELS).runs


def test_a_filled_sheet_reads_back_and_is_never_overwritten(tmp_path, write, command):
    runs = [write("a.run", run_text({"-1": {"=x": 2, "y": 1}})), write("b.run", run_text({"-1": {"z": 2, "y": 1}}))]
    old, sheet = write("old.txt", "-1 0 y 0\n"), tmp_path / "sheet.csv"
    words = ["pool", *runs, "--depth", 2, "--qrels", old]
    assert command(*words, "--judge-next", sheet).status == 0
    header, *rows = csv.reader(io.StringIO(sheet.read_text()))
    assert (header, len(rows)) == (["topic", "document", "grade"], 2)

    sheet.write_text(sheet.read_text().replace(",\n", ",1\n", 1))
    half = command(*words, "--qrels", sheet)
    assert half.status == 2
    assert "sheet.csv, line 3" in half.err

    filled = sheet.read_text().replace(",\n", ",1\n")
    sheet.write_text(filled)
    assert read_qrels([old, sheet]) == {"-1": {"=x": 1, "y": 0, "z": 1}}
    assert "all judged" in command(*words, "--qrels", sheet).out
    for ending in (["--judge-next", sheet], ["-o", sheet], ["-o", sheet, "--format", "text"]):
        assert "may hold a judge's grades" in command(*words, *ending).err
        assert "may hold a judge's grades" in command("diff", old, *runs, *ending).err
    assert sheet.read_text() == filled


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": 0}, "depth"),
        ({"teams": {"a1": "a"}}, "give qrels"),
        ({"topics": ["z"]}, "no topic in common: the run 'a1'"),
        ({"qrels": {"z": {"x": 1}}}, "no topic in common: the run 'a1'"),
        ({"qrels": QRELS, "measure": lambda ranking: 0.0}, "measure of the catalog"),
        ({"columns": {"topic": "nowhere"}}, "no effect"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        pool(RUNS, **{"depth": 2, **options})
