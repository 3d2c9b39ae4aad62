"""One run may hold several systems, which a column names."""

import io
import random

import pytest

from trec_eval import Evaluator, InputError, Repeats, check_runs, read_run

QRELS = {f"q{topic}": {"good": 1} for topic in range(6)}
RANK_OF_GOOD = {"knn": 2, "bm25": 4, "splade": 1}


def rows_of(systems=RANK_OF_GOOD):
    return [
        (system, topic, "good" if rank == RANK_OF_GOOD[system] else f"d{rank}", rank, 9.5 - rank)
        for system in systems
        for topic in QRELS
        for rank in range(1, 5)
    ]


def text_of(rows):
    return "system,qid,docno,rank,score\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def means(runs, **options):
    results = Evaluator(QRELS, "RR", **options).evaluate_many(runs)
    return {name: result.aggregate()["recip_rank"] for name, result in results.items()}


def test_each_system_gets_its_own_scores_whatever_the_order_of_rows(monkeypatch):
    for seed in range(60):
        rng, rows = random.Random(seed), rows_of()
        monkeypatch.setattr("trec_eval.formats.tables.source.BLOCK", rng.choice([20, 150, 9000]))
        rows = rng.choice([rows, sorted(rows, key=lambda row: row[1]), rng.sample(rows, len(rows))])
        assert means([io.StringIO(text_of(rows))]) == {"knn": 0.5, "bm25": 0.25, "splade": 1}, seed


@pytest.mark.filterwarnings("ignore:.*t is infinite")
def test_systems_chooses_and_orders_them(write):
    path = write("all.csv", text_of(rows_of()))
    assert Evaluator(QRELS, "RR").scores(path).systems == ("knn", "bm25", "splade")
    assert list(means(path, systems=["splade", "knn"]).items()) == [("splade", 1), ("knn", 0.5)]
    assert means(path, systems="bm25") == {"bm25": 0.25}
    assert len(Evaluator(QRELS, "RR").compare_all(path).to_csv().splitlines()) > 3
    with pytest.raises(InputError, match=r"names 'nope', which no run holds; found 'knn', 'bm25', 'splade'"):
        means(path, systems=["knn", "nope"])
    with pytest.raises(InputError, match="no run has a column of systems"):
        means({"a": {"q0": ["good"]}}, systems="knn")


def test_where_one_system_is_needed_the_error_says_how_to_choose(write, command):
    path, evaluator = write("all.csv", text_of(rows_of())), Evaluator(QRELS, "RR")
    calls = [evaluator.evaluate, evaluator.score_topics, read_run, lambda run: evaluator.gate(run, run, 0.1)]
    for call in [*calls, lambda run: evaluator.compare_against_baseline(run, [write("b.csv", text_of(rows_of()))])]:
        with pytest.raises(InputError, match=r"several systems.*systems='knn'"):
            call(path)
    assert read_run(path, systems="splade")["q0"]["good"] == 8.5
    qrels = write("qrels", "".join(f"{topic} 0 good 1\n" for topic in QRELS))
    assert "0.2500" in command("-m", "recip_rank", "--systems", "bm25", qrels, path).out


def test_a_name_that_two_files_share_is_told_apart_but_repeats_join(write):
    one, other = write("one.csv", text_of(rows_of(["knn", "bm25"]))), write("two.csv", text_of(rows_of()[:48]))
    assert list(means([one, other])) == ["one/knn", "one/bm25", "two/knn", "two/bm25"]
    assert Evaluator(QRELS, "RR").scores({"all": Repeats([one, other])}).systems == ("knn", "bm25")


def test_each_system_has_its_own_check_of_order_and_of_repeats():
    rows = [(*row[:4], row[3] + 0.5) if row[0] == "bm25" else row for row in rows_of()]
    with pytest.raises(InputError, match="system 'bm25': the scores rise"):
        means([io.StringIO(text_of(rows))])
    with pytest.raises(InputError, match=r"line 74.*ranked twice"):
        means([io.StringIO(text_of([*rows_of(), ("bm25", "q3", "d1", 5, 0)]))])


def test_titles_and_blanks_are_no_systems():
    titles = [{"qid": topic, "docno": name, "name": name, "score": 1} for topic in QRELS for name in ("good", "bad")]
    with pytest.raises(InputError, match="if it does not name systems"):
        means({"run": titles})
    with pytest.raises(InputError, match="some rows name no system"):
        means([io.StringIO(text_of(rows_of()).replace("knn,q5", ",q5"))])


def test_check_gives_each_system_a_row(write):
    rows = [row for row in rows_of() if row[:2] != ("bm25", "q5")]
    checks = check_runs(QRELS, [write("all.csv", text_of(rows))]).runs
    assert {name: each.answered for name, each in checks.items()} == {"all/knn": 6, "all/bm25": 5, "all/splade": 6}
