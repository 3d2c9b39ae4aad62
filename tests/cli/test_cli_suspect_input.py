"""Input that would give a wrong or puzzling answer is refused, or named in the result."""

import json

import pytest
from support import qrels_text, scores_of

from trec_eval import Evaluator, InputError, Repeats, Scores, TrecEvalWarning, check_runs, evaluate

TOPICS = range(12)
QRELS = {str(topic): {f"{topic}-1": 1, f"{topic}-2": 0} for topic in TOPICS}


def lines(cells, home=lambda topic: topic):
    """Twenty documents a topic. `cells` gives the rank and the score from the topic and the place."""
    rows = ((topic, at, *cells(topic, at)) for topic in TOPICS for at in range(1, 21))
    return "".join(f"{topic} Q0 {home(topic)}-{at} {rank} {score} x\n" for topic, at, rank, score in rows)


def sound(topic, at):
    return at, 50 - at / 4


@pytest.mark.parametrize("top", [50, 50.25])
def test_swapped_ranks_and_scores(top, write, command):
    qrels, run = write("q", qrels_text(QRELS)), write("r", lines(lambda _, at: (top - at / 4, at)))
    with pytest.raises(InputError, match="look swapped"):
        evaluate(qrels, run)
    assert "look swapped" in check_runs(qrels, [run]).runs["r"].errors[0]
    assert evaluate(qrels, run, "RR", order="distance").aggregate() == {"recip_rank": 1}
    result = command("-m", "recip_rank", qrels, run)
    assert result.status == 0 and "look swapped" in result.err and "0.0500" in result.out


def test_a_run_without_a_judged_document_is_noted(write, command):
    with pytest.warns(TrecEvalWarning):
        [note] = evaluate(QRELS, write("r", lines(sound, lambda _: "other"))).notes
    assert note.startswith("r: no retrieved document is judged")
    result = command(write("q", qrels_text(QRELS)), write("r", lines(sound, lambda _: "other")))
    assert result.err.count("no retrieved document is judged") == 1


def test_check_warns_of_mixed_up_topics_only_beside_a_run_that_does_well(write):
    shifted = write("shifted", lines(sound, lambda topic: topic + (topic > 2)))
    fair = write("fair", lines(sound, lambda topic: topic + (topic > 8)))
    [warning] = check_runs(QRELS, [shifted, write("good", lines(sound))]).runs["shifted"].warnings
    assert "75% of its topics" in warning
    assert not check_runs(QRELS, [shifted, fair]).runs["shifted"].warnings


def test_check_reads_qrels_by_subtopic(write):
    run = {"r": {"1": ["a", "b"]}}
    assert check_runs(write("q", "1 1 a 1\n1 2 a 0\n"), run).runs["r"].judged_at_10 == 0.5
    with pytest.raises(InputError):
        check_runs(write("q", "1 0 a 1\n1 0 a 0\n"), run)


@pytest.mark.parametrize(
    ("measure", "level", "noted", "stated"),
    [("map", 1, False, False), ("map", 2, True, True), ("ndcg@10", 2, False, False), ("AP(rel=2)", 3, True, False)],
)
def test_a_level_is_stated_and_doubted_only_where_it_is_used(measure, level, noted, stated, write):
    run, evaluator = write("r", lines(sound)), Evaluator(QRELS, [measure, "ndcg@5"], level)
    for result in evaluator.evaluate(run), evaluator.scores({"a": run, "b": run}).compare("a"):
        assert any("reaches the relevance level 2" in note for note in result.notes) == noted
        assert ("; relevance level" in result.methods()) == stated


def test_skipping_is_stated_only_if_a_topic_is_left_out():
    evaluator, run = Evaluator(QRELS, "RR", complete_set_average=False), {topic: [f"{topic}-1"] for topic in QRELS}
    for runs, stated in (run, False), (dict(list(run.items())[1:]), True):
        for result in evaluator.evaluate(runs), evaluator.scores({"a": runs, "b": runs}).compare("a"):
            assert ("no run answers" in result.methods()) == stated


def test_data_formats_have_the_conditions(files):
    scores = Evaluator(files.qrels, "map", 2, max_docs_per_topic=5).scores(files.runs[:2])
    table = scores.compare()
    pair = table[(*scores.systems, "map")]
    for result in table, table.leaderboard(), scores.table().compare_all(), pair:
        assert json.loads(result.to_json())["conditions"] == "relevance level 2; top 5 documents"
        assert "relevance level 2; top 5 documents" in result.to_csv()


def test_new_collections_get_no_cautions_about_topics():
    seeds = [[0.5, 0.7, 0.4, 0.9] * 5, [0.501, 0.7, 0.4, 0.9] * 5]
    varied = Scores.join({str(at): scores_of(a=seeds, b=[at / 9] * 20) for at in range(10)})
    assert not any("degrees of freedom" in note for note in varied.compare("b").notes)
    same = Scores.join(dict.fromkeys("0123456789", scores_of(a=[0.5, 0.75, 0.25], b=[0, 0, 0])))
    assert sum("the same on every collection" in note for note in same.compare("b").notes) == 1


def test_a_significant_loss_is_named_for_new_collections_too():
    def part(at):
        return scores_of(base=[0.5] * 4, low=[0.1, 0.11, 0.12, 0.1 + at / 99], level=[0.4, 0.6, 0.3, 0.655 + at / 99])

    text = " ".join(Scores.join({str(at): part(at) for at in range(10)}).compare("base").to_text().split())
    assert "low is significantly lower than base: -0.3811 on score." in text
    assert "It loses significantly on every collection. The same holds for new collections" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--collections x y", "y: no such file"),
        ("-m ndcg@10 map --missing skip", "map: no such file"),
        ("-m ndcg@10,map", "its own -m"),
        ("-l x=2,y=2", "repeat the flag"),
    ],
)
def test_several_values_after_one_flag(words, message, write, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"x.q": qrels_text(QRELS), "a.x": lines(sound), "b.x": lines(sound)}.items():
        write(name, text)
    result = command("compare", "{collection}.q", "a.{collection}", "b.{collection}", *words.split())
    assert result.status == 2 and message in result.err


def test_a_list_of_files_points_to_repeats(files):
    evaluator = Evaluator(files.qrels, "map")
    with pytest.raises(InputError, match="Repeats"):
        evaluator.scores({"ours": files.runs})
    assert evaluator.scores({"ours": Repeats(files.runs)}).systems == ("ours",)


def test_a_bare_percent_sign_in_latex_is_escaped():
    table = scores_of(a=[1, 2, 4], b=[0, 0, 0]).compare("b").styled(caption=r"5% \% \\% $x$", latex_names=True)
    assert r"\caption{5\% \% \\\% $x$" in table.to_latex()


def test_human_files_pair_by_name_or_else_in_order(write, command):
    def sheet(name, gain, topics):
        return write(name, "topic,map\n" + "".join(f"{at},{at % 3 / 9 + gain * at}\n" for at in range(topics)))

    words = ["compare", "--scores", sheet("a.csv", 0, 30), sheet("b.csv", 0.01, 30), "--human"]
    by_name = command(*words, sheet("h/b.csv", 0.02, 15), sheet("h/a.csv", 0, 15))
    in_order = command(*words, sheet("old.csv", 0, 15), sheet("new.csv", 0.02, 15))
    assert (by_name.status, by_name.out.replace("systems b, a", "systems a, b")) == (0, in_order.out)
    assert "in order for 'a', 'b'" in in_order.err and "in order" not in by_name.err
