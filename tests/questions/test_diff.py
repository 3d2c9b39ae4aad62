import csv
import io
import json
import pickle
import random
from itertools import product

import pytest
from support import AWKWARD_NAMES, DATA, near, needs_data, random_collection, reference, run_text

from trec_eval import Evaluator, InputError, Repeats, evaluate

QRELS = {"lost": {"a": 2, "b": 1, "c": 0, "p": -1}, "won": {"a": 1, "c": 0}, "same": {"a": 1}}
OLD = {"lost": ["a", "b", "c"], "won": ["c", "a"], "same": ["a", "z"]}
NEW = {"lost": ["x", "p", "a"], "won": ["a", "c"], "same": ["a", "z"]}


def diff(measure="ndcg@3", **options):
    return Evaluator(QRELS, measure).diff(OLD, NEW, **options)


def shown(ranking):
    return [(each.rank, each.document, each.grade, each.other_rank) for each in ranking]


def said(result):
    return " ".join(str(result).split())


def test_rankings_come_with_grades_and_moves():
    topic = diff("RR").topics["lost"]
    assert (topic.baseline_score, topic.candidate_score, topic.diff) == near((1, 1 / 3, -2 / 3))
    assert shown(topic.baseline) == [(1, "a", 2, 3), (2, "b", 1, None), (3, "c", 0, None)]
    assert shown(topic.candidate) == [(1, "x", None, None), (2, "p", None, None), (3, "a", 2, 1)]


def moves(measure, old, new, **options):
    """Diffs one topic, whose relevant documents a to d stand at these ranks among 200."""

    def run(ranks):
        at_rank = dict(zip(ranks, "abcd"))
        return {"q": [at_rank.get(rank, f"n{rank}") for rank in range(1, 201)]}

    qrels = {"q": {"a": 2, "b": 2, "c": 2, "d": 1, "n2": 0, "n120": 0}}
    result = Evaluator(qrels, measure, **options).diff(run(old), run(new), topics="q")
    return result, [(move.document, move.kind) for move in result.topics["q"].moved]


@pytest.mark.parametrize(
    ("measure", "expected", "words"),
    [
        ("recall@150", [("d", "entered"), ("b", "left")], "1 relevant document left the top 150 and 1 entered"),
        ("recall@151", [("d", "entered")], "0 relevant documents left the top 151 and 1 entered"),
        ("P@10", [], "no relevant document left or entered the top 10"),
        ("ndcg@10", [("a", "fell")], "1 relevant document fell in the top 10 and 0 rose"),
        ("Rprec", [("a", "left")], "left the top 4"),
        ("RR", [("a", "fell")], "went from rank 1 to rank 5"),
        ("RR@4", [("a", "left")], "at rank 1, and now has none"),
        ("map", [("a", "fell"), ("d", "entered"), ("b", "fell")], "left the ranking, 1 entered, 2 moved down and 0 up"),
    ],
)
def test_a_topic_is_explained_by_the_measures_own_cutoff(measure, expected, words):
    result, found = moves(measure, old=[1, 150, 30, None], new=[5, 151, 30, 110])
    assert found == expected
    assert words in said(result)


def test_the_relevance_level_decides_what_moved_unless_the_measure_is_graded():
    assert moves("P@10", [1, 3, 4, 5], [1, 3, 4, 50], relevance_level=2)[1] == []
    assert moves("ndcg@10", [1, 3, 4, 5], [1, 3, 4, 50], relevance_level=2)[1] == [("d", "left")]


def test_unjudged_documents_are_counted_down_to_the_cutoff():
    # The judged ones are n2, n120 and the relevant ones.
    assert moves("recall@150", [1, 150, 30, None], [5, 151, 152, None])[0].topics["q"].unjudged == (145, 147)


@pytest.mark.parametrize("seed", range(5))
def test_the_moves_account_for_a_change_in_precision(seed):
    qrels, run = random_collection(random.Random(seed))
    other = {topic: {document: -score for document, score in scores.items()} for topic, scores in run.items()}
    for topic in Evaluator(qrels, "P@5").diff(run, other, topics=list(qrels)).topics.values():
        assert (topic.count("entered") - topic.count("left")) / 5 == near(topic.diff)


def test_a_long_list_of_moves_is_whole_in_json():
    documents = list("abcdefghijklmno")
    result = Evaluator({"q": dict.fromkeys(documents, 1)}, "map").diff({"q": documents}, {"q": ["z"]})
    assert "10 of 15 moves" in said(result)
    assert [each["document"] for each in json.loads(result.to_json())["moved"]] == documents


def test_where_lower_is_better_the_answer_says_behind_for_a_rise():
    evaluator = Evaluator({"q": {"a": 1}}, "unj.1")
    assert said(evaluator.diff({"q": ["a"]}, {"q": ["x"]})).startswith("candidate is behind baseline")


def test_a_run_of_chunks_shows_each_documents_best_chunk():
    old = {"q": {"a#2": 9, "a#1": 8, "b#1": 7}}
    new = {"q": {"b#4": 9, "b#1": 8, **{f"n{at}#1": 5 for at in range(150)}, "a#7": 2, "a#2": 1}}
    result = Evaluator({"q": {"a": 1}}, "P@1", chunks="#").diff(old, new)
    topic = result.topics["q"]
    assert [(each.document, each.chunk) for each in topic.baseline] == [("a", "a#2"), ("b", "b#1")]
    assert [(move.candidate_rank, move.baseline_chunk, move.candidate_chunk) for move in topic.moved] == [
        (152, "a#2", "a#7")
    ]
    assert "a#7" in str(result) and "b#4" in result.to_text(full=True)
    assert result.to_dict()[0]["candidate_chunk"] == "b#4"
    assert "chunk" not in diff().to_csv()


def test_a_work_sheet_is_never_overwritten(write):
    sheet = write("todo.csv", "topic,document,grade\nlost,x,2\n")
    for result in (diff(), diff().unjudged):
        with pytest.raises(InputError, match="work sheet"):
            result.write(sheet)


def test_the_largest_losses_come_first_then_the_largest_gains():
    def run(ranks):
        return {topic: [*map(str, range(1, rank)), "a"] for topic, rank in zip("pqrstuv", ranks)}

    evaluator = Evaluator({topic: {"a": 1} for topic in "pqrstuv"}, "RR")
    result = evaluator.diff(run([1, 1, 1, 1, 2, 4, 3]), run([2, 4, 3, 1, 1, 1, 1]), most=2)
    assert list(result.topics) == ["q", "r", "u", "v"]


def test_where_lower_is_better_a_rise_is_a_loss():
    evaluator = Evaluator({"up": {"a": 1}, "down": {"a": 1}}, "unj.1")
    assert list(evaluator.diff({"up": ["a"], "down": ["x"]}, {"up": ["x"], "down": ["a"]}).topics) == ["up", "down"]


def test_named_topics_are_shown_even_if_they_did_not_move():
    assert list(diff(topics=["same", "lost"]).topics) == ["same", "lost"]
    assert list(Evaluator({"7": {"a": 1}}).diff({"7": ["a"]}, {"7": ["a"]}, topics=7).topics) == ["7"]


def test_the_test_is_that_of_a_comparison_over_all_topics():
    result = diff("RR", topics="lost")
    # The differences -2/3, 1/2 and 0 give t^2 = 1/37, and with two degrees of freedom p = 1 - |t| / sqrt(t^2 + 2).
    assert (result.mean_diff, json.loads(result.to_json())["pvalue"]) == near((-1 / 18, 1 - 75**-0.5))


def test_far_down_only_judged_documents_are_followed():
    old = {"q": [*map(str, range(99)), "near", "far", "graded"]}
    result = Evaluator({"q": {"graded": 1, "absent": 1}}, "RR").diff(old, {"q": ["near", "far", "graded", "absent"]})
    found = [(each.other_rank, each.may_be_deeper) for each in result.topics["q"].candidate]
    assert found == [(100, False), (None, True), (102, False), (None, False)]
    assert ">100" in result.to_text(full=True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"judged_docs_only": True},
        {"max_docs_per_topic": 4},
        {"order": "distance"},
        {"ignore_identical_ids": True},
        {"exclude": None},
    ],
)
def test_the_rankings_shown_are_those_that_are_scored(options):
    for seed in range(5):
        qrels, run = random_collection(random.Random(seed))
        for topic, scores in run.items():
            scores[topic] = 9.0
        if "exclude" in options:
            options = {"exclude": {topic: list(scores)[:2] for topic, scores in run.items()}}
        result = Evaluator(qrels, "map", **options).diff(run, run, topics=list(qrels), depth=50)
        for topic, each in result.topics.items():
            hits = [ranked.rank for ranked in each.candidate if ranked.grade]
            relevant = sum(grade > 0 for grade in qrels[topic].values())
            assert sum(at / rank for at, rank in enumerate(hits, 1)) == near(each.candidate_score * relevant)


def test_pipes_and_shuffled_lines_give_the_same():
    qrels, run = random_collection(random.Random(1))
    other = {topic: {document: -score for document, score in scores.items()} for topic, scores in run.items()}
    lines = run_text(run).splitlines(keepends=True)
    random.Random(2).shuffle(lines)
    evaluator = Evaluator(qrels, "ndcg@10", order="score")
    piped = evaluator.diff(io.StringIO("".join(lines)), io.StringIO(run_text(other)))
    assert piped.topics == evaluator.diff(run, other).topics != {}


def test_an_unanswered_topic_is_an_empty_ranking():
    result = Evaluator(QRELS, "P@2", complete_set_average=True).diff(OLD, {"won": ["a"], "same": ["a"]})
    assert (result.topics["lost"].diff, result.topics["lost"].candidate) == (-1, [])
    assert "candidate ranks nothing" in said(result)
    assert any("Unanswered" in note for note in result.notes)


@pytest.mark.parametrize("measure", ["P@3", "P(rel=2)@2", "P(rel=0)@3", "ndcg@3", "ndcg@1"])
def test_bounds_are_the_extremes_over_every_judging(measure):
    rng, k = random.Random(measure), int(measure[-1])
    for _ in range(25):
        grades = {document: rng.choice([-1, 0, 1, 2]) for document in rng.sample("abcdef", rng.randint(3, 6))}
        old, new = ({"q": rng.sample("abcdef", rng.randint(1, 5))} for _ in range(2))
        unjudged = sorted({each for each in old["q"][:k] + new["q"][:k] if grades.get(each, -1) < 0})
        outcomes = []
        for given in product(range(3), repeat=len(unjudged)):
            evaluator = Evaluator({"q": {**grades, **dict(zip(unjudged, given))}}, measure)
            outcomes.append(evaluator.evaluate(new).aggregate()[measure] - evaluator.evaluate(old).aggregate()[measure])
        result = Evaluator({"q": grades}, measure).diff(old, new, topics="q", max_grade=2)
        bounds = result.unjudged
        assert (bounds.lower, bounds.upper) == near((min(outcomes), max(outcomes)))
        assert not any(0 < abs(end) < 1e-9 for end in result.topics["q"].bounds)


@needs_data
def test_reference_bounds():
    for case in reference("unjudged_bounds", "experiments.json")["cases"]:
        given = case["input"]
        for kind, name in (("ndcg", "ndcg"), ("precision", "P")):
            evaluator = Evaluator({"q": given["qrels"]}, f"{name}@{given['k']}")
            result = evaluator.diff({"q": given["b"]}, {"q": given["a"]}, max_grade=given["max_grade"])
            found = {"now": result.mean_diff, "lower": result.unjudged.lower, "upper": result.unjudged.upper}
            assert found == near(case["expected"][kind])


@pytest.mark.parametrize(("measure", "grade"), [("P(rel=2)@1", 1), ("ndcg@1", 0), ("ndcg@1", -1), ("P@1", -1)])
def test_an_unjudged_document_may_be_relevant_even_if_no_judged_one_is(measure, grade):
    assert Evaluator({"q": {"a": grade}}, measure).diff({"q": ["a"]}, {"q": ["x"]}).unjudged.upper == 1


def test_the_highest_grade_is_that_of_the_whole_qrels():
    qrels = {"q": {"a": 1}, "other": {"a": 3}}
    result = Evaluator(qrels, "ndcg@1").diff({"q": ["a"], "other": ["a"]}, {"q": ["x"], "other": ["a"]})
    assert result.topics["q"].bounds == near((-1, 2 / 3))


def precision_at_one(wins, open_wins, losses=0, **options):
    """In an open win, the baseline's document is unjudged."""
    picks = [("no", "yes")] * wins + [("unjudged", "yes")] * open_wins + [("yes", "no")] * losses
    qrels = {str(topic): {"yes": 1, "no": 0} for topic in range(len(picks))}
    old, new = ({str(topic): [pick] for topic, pick in enumerate(side)} for side in zip(*picks))
    evaluator = Evaluator(qrels, "P@1")
    return evaluator.diff(old, new, **options), evaluator.diff(new, old, **options)


@pytest.mark.filterwarnings("ignore:.*t is infinite")
@pytest.mark.parametrize(("alpha", "safe"), [(0.0369, True), (0.0367, False)])
def test_the_verdict_is_safe_if_the_worst_judging_is_significant(alpha, safe):
    # At worst there are four wins and six ties: t = 2.449 with 9 degrees of freedom, and p = 0.0368.
    for result in precision_at_one(4, 6, alpha=alpha):
        assert (result.unjudged.sign_is_safe, result.unjudged.verdict_is_safe) == (True, safe)
        assert ("stays significant" if safe else "loss of significance could not be ruled out") in said(result)


def test_no_judging_overturns_a_safe_verdict():
    rng, safe, kinds = random.Random(0), [], set()
    for _ in range(60):
        qrels = {str(topic): {"a": 2, "b": rng.randrange(3), "c": rng.randrange(2), "d": 0} for topic in range(7)}
        old = {topic: rng.sample("bcd", 2) for topic in qrels}
        new = {topic: rng.sample("abc", 2) for topic in qrels}
        hidden = rng.sample(sorted(qrels), 3)
        for topic in hidden:
            rng.choice([old, new])[topic][rng.randrange(2)] = "x"
        result = Evaluator(qrels, "ndcg@2").diff(old, new, alpha=0.2)
        safe.append(result.unjudged.verdict_is_safe)
        is_significant = json.loads(result.to_json())["pvalue"] <= 0.2
        kinds.update([is_significant] if safe[-1] else [])
        for grades in product(range(3), repeat=3) if safe[-1] else ():
            judged = {**qrels, **{topic: {**qrels[topic], "x": grade} for topic, grade in zip(hidden, grades)}}
            row = Evaluator(judged, "ndcg@2").compare_against_baseline(old, {"new": new})["new", "ndcg@2"]
            assert row.mean_diff > 0 or not is_significant
            assert (row.pvalue <= 0.2) == is_significant
    assert 6 < sum(safe) < 54
    assert kinds == {True, False}


@pytest.mark.parametrize(("alpha", "safe"), [(0.0367, True), (0.0369, False)])
def test_it_stays_not_significant_only_if_the_best_judging_is_not_significant(alpha, safe):
    # There are two wins now. At best there are four wins and six ties, with p = 0.0368.
    qrels = {str(topic): {"yes": 1, "no": 0} for topic in range(10)}
    old = {topic: ["no"] for topic in qrels}
    new = {**old, "0": ["yes"], "1": ["yes"], "2": ["unjudged"], "3": ["unjudged"]}
    for runs in ((old, new), (new, old)):
        result = Evaluator(qrels, "P@1").diff(*runs, alpha=alpha)
        assert result.unjudged.verdict_is_safe == safe
        assert ("stays not significant" in said(result), "could not be ruled out" in said(result)) == (safe, not safe)
        assert "in either top 1 " in said(result)


def test_a_bound_of_zero_leaves_the_sign_open():
    for result in precision_at_one(1, 5, 1):
        assert 0 in (result.unjudged.lower, result.unjudged.upper)
        assert not result.unjudged.sign_is_safe
        assert not result.unjudged.verdict_is_safe


def test_with_everything_judged_even_no_finding_is_safe():
    result = precision_at_one(2, 0, 1)[0]
    assert "is not significant" in said(result)
    assert (result.unjudged.lower, result.unjudged.upper) == near((1 / 3, 1 / 3))
    assert (result.unjudged.verdict_is_safe, result.unjudged.judge_next) == (True, ())
    assert result.unjudged.to_csv() == "topic,document,grade\n"


def test_documents_with_most_effect_are_judged_first():
    qrels = {"rich": {"a": 3, "b": 3}, "poor": {"a": 1}, "bare": {"a": 0}}
    old = {"rich": ["a", "both"], "poor": ["a", "low"], "bare": ["a"]}
    new = {"rich": ["top", "both"], "poor": ["top", "a"], "bare": ["a", "any"]}
    expected = [("bare", "any"), ("poor", "top"), ("poor", "low"), ("rich", "top"), ("rich", "both")]
    assert list(Evaluator(qrels).diff(old, new, "ndcg@2").unjudged.judge_next) == expected
    assert list(Evaluator(qrels).diff(old, new, "P@2").unjudged.judge_next) == sorted(expected[:4])


def test_a_filled_work_sheet_is_qrels_that_close_the_bounds():
    before = diff(queries={"lost": "what, then?"}).unjudged
    sheet = list(csv.DictReader(io.StringIO(before.to_csv())))
    assert [(row["topic"], row["text"], row["document"], row["grade"]) for row in sheet] == [
        ("lost", "what, then?", "x", ""),
        ("lost", "what, then?", "p", ""),
    ]
    filled = before.to_csv().replace(",x,", ",x,2").replace(",p,", ",p,0")
    assert evaluate(io.StringIO(filled), {"lost": ["p", "x"]}, "RR").aggregate()["RR"] == 0.5
    after = Evaluator({**QRELS, "lost": {**QRELS["lost"], "x": 2, "p": 0}}, "ndcg@3").diff(OLD, NEW).unjudged
    assert before.lower < after.lower == after.upper < before.upper


@pytest.mark.parametrize("measure", ["map", "ndcg", "P(judged_only=True)@2", "ndcg_burges@2"])
def test_other_measures_have_no_bounds_and_say_so(measure):
    result = diff(measure)
    assert result.unjudged is None
    assert "whether unjudged documents could change this" in " ".join(str(result).split())


@pytest.mark.parametrize(
    "content",
    [
        "qid,kind,query\nlost,x,why me\n",
        "lost\twhy me\nwon\tsuch luck\n",
        '{"_id": "lost", "text": "why me"}\n{"_id": "won", "text": "so"}\n',
    ],
)
def test_query_text_comes_from_a_table(write, content):
    assert diff(queries=write("topics.txt", content)).topics["lost"].query == "why me"


def test_ids_and_queries_stay_text():
    qrels = {name: {"a": 1} for name in AWKWARD_NAMES}
    old, new = {name: ["a"] for name in qrels}, {name: [name, "a"][: 1 + (name < "a")] for name in qrels}
    result = Evaluator(qrels, "P@1").diff(
        {**old, "@sum": ["z"]}, new, topics=AWKWARD_NAMES, queries={name: name for name in qrels}
    )
    assert "<b>x</b>" not in result.to_html()
    assert "a_b&c%d" not in result.to_latex()
    for text in (result.to_csv(), result.unjudged.to_csv()):
        assert not any(cell.startswith(("=", "@", "-$")) for row in csv.reader(io.StringIO(text)) for cell in row)
    assert {row["topic"] for row in json.loads(result.to_json())["rows"]} == set(AWKWARD_NAMES)


def test_html_folds_each_topic():
    assert diff().to_html().count("<summary>Topic ") == 2


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "json", "html"])
def test_equal_runs_have_no_topics_to_show(form):
    result = Evaluator(QRELS, "P@2").diff(OLD, OLD)
    assert (result.topics, result.to_dict(), result.to_csv().count("\n")) == ({}, [], 1)
    assert ("same P@2 on every topic" if form in ("text", "markdown", "html") else "P@2") in result.render(form)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topics": ["lots"]}, r"no topic 'lots' \(did you mean lost"),
        ({"topics": []}, "topics is empty"),
        ({"topics": "lost", "most": 2}, "no effect"),
        ({"depth": 0}, "depth must be"),
        ({"max_grade": -1}, "max_grade must be"),
        ({"measure": "map", "max_grade": 3}, "max_grade has no effect"),
        ({"queries": {"1": "text"}}, "no judged topic has a query"),
        ({"queries": [{"qid": "lost", "kind": "long"}]}, "no column of text.*'kind'"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        diff(**options)


def test_results_and_repeats_are_refused(tmp_path):
    evaluator = Evaluator(QRELS, "map")
    evaluator.evaluate(OLD).save(tmp_path / "old.json")
    for baseline, message in (
        (evaluator.evaluate(OLD), "no rankings"),
        (tmp_path / "old.json", "no rankings"),
        (Repeats([OLD, NEW]), "repeats"),
    ):
        with pytest.raises(InputError, match=message):
            evaluator.diff(baseline, NEW)


def test_a_skipped_topic_cannot_be_shown():
    run = {"won": ["a"], "lost": ["a"]}
    with pytest.raises(InputError, match="neither run answers the topic 'same'"):
        Evaluator(QRELS, "map", complete_set_average=False).diff(run, run, topics="same")


@needs_data
def test_unjudged_documents_explain_a_real_loss():
    folder = DATA / "experiments" / "collections" / "news"
    result = Evaluator(folder / "qrels.txt.gz").diff(folder / "bm25.run.gz", folder / "splade.run.gz")
    topic = next(iter(result.topics.values()))
    assert (topic.topic, [each.grade for each in topic.candidate].count(None)) == ("842", 7)


def test_a_diff_and_its_bounds_pickle_and_compare():
    result = diff()
    for each in (result, result.unjudged):
        copy = pickle.loads(pickle.dumps(each))
        assert (copy, str(copy)) == (each, str(each))
    assert result == diff() != diff(max_grade=3)


def test_queries_are_read_in_the_encoding_of_the_other_files(tmp_path):
    queries = tmp_path / "queries.tsv"
    queries.write_text("lost\tcafé\nwon\tthé\n", encoding="cp1252")
    result = Evaluator(QRELS, "RR", encoding="cp1252").diff(OLD, NEW, queries=queries)
    assert result.topics["lost"].query == "café"
