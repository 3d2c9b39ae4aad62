import csv
import gzip
import io
import json
import pickle
import statistics
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import pytest
from support import DATA, near, needs_data, reference, run_text, table_of

from trec_eval import Evaluator, InputError, Repeats, agreement

PEOPLE = {"q1": {"a": 2, "b": 0, "c": 1, "own": 1}, "q2": {"a": 0, "b": 1, "pooled": -1}, "q3": {"a": 2, "b": 0}}
MODEL = {"q1": {"a": 2, "b": 1, "c": 2}, "q2": {"a": 0, "b": 1, "pooled": 2}, "q3": {"a": 2, "b": 0}}
RUNS = {name: dict.fromkeys(PEOPLE, tuple(name)) for name in ("abc", "bac", "cba")}


def test_labels_are_compared_where_both_sides_judge():
    result = agreement(PEOPLE, MODEL)
    assert result.confusion == {(0, 0): 2, (0, 1): 1, (1, 1): 1, (1, 2): 1, (2, 2): 2}
    [row] = result.to_dict()
    assert (row["pairs"], row["raw_agreement"], result.confusion[2, 0]) == near((7, 5 / 7, 0))
    # By chance, (3 * 2 + 2 * 2 + 2 * 3) / 49 of the pairs agree.
    assert result.kappa == near((35 - 16) / (49 - 16))
    assert result.notes == (
        "The agreement on grades leaves out the judgments that only one side has: 1 in reference and 1 in other.",
    )
    assert result.tau is result.tau_ap is result.decisions is result.means is None


@pytest.mark.parametrize(("level", "matches"), [(1, 4 * 5 + 3 * 2), (2, 2 * 3 + 5 * 4)])
def test_binary_kappa_turns_at_the_level(level, matches):
    changed = {**MODEL, "q3": {"a": 1, "b": 0}}
    assert agreement(PEOPLE, MODEL, relevance_level=level).binary_kappa == near((42 - matches) / (49 - matches))
    assert (agreement(MODEL, changed, relevance_level=level).binary_kappa == 1) == (level == 1)


def copies(qrels, count):
    return {str(at): qrels[f"q{at % 3 + 1}"] for at in range(count)}


def test_the_interval_of_kappa_is_a_jackknife_over_topics():
    def kappa(topics):
        shared = {"q1": [(2, 2), (0, 1), (1, 2)], "q2": [(0, 0), (1, 1)], "q3": [(2, 2), (0, 0)]}
        pairs = [pair for at in topics for pair in shared[f"q{at % 3 + 1}"]]
        by_chance = statistics.mean(a == b for a, _ in pairs for _, b in pairs)
        return (statistics.mean(a == b for a, b in pairs) - by_chance) / (1 - by_chance)

    left_out = [kappa(set(range(25)) - {at}) for at in range(25)]
    centre, reach = kappa(range(25)), 2.063898562 * (24 * statistics.pvariance(left_out)) ** 0.5  # qt(0.975, 24)
    found = agreement(copies(PEOPLE, 25), copies(MODEL, 25)).kappa_interval()
    assert found == near((centre - reach, centre + reach), rel=1e-8)


def test_kappa_has_no_interval_below_25_topics():
    result = agreement(copies(PEOPLE, 24), copies(MODEL, 24))
    assert result.kappa_interval() is result.to_dict()[0]["kappa_low"] is None
    assert "needs 25 topics" in str(result)
    assert "jackknife" not in result.methods()


def test_undefined_statistics_are_shown_as_such():
    qrels = {"q1": {"a": 1}, "q2": {"a": 1}}
    result = agreement(qrels, qrels, {"x": dict.fromkeys(qrels, ("a",)), "y": dict.fromkeys(qrels, ("a", "b"))})
    assert result.kappa is result.kappa_interval() is result.binary_kappa is result.alpha is result.tau is None
    assert result.decisions.precision is result.decisions.recall is None
    lines = result.to_text(full=True).splitlines()
    assert [line.split()[1] for line in lines if line.startswith(("kappa ", "tau"))] == ["undefined"] * 3
    assert json.loads(result.to_json())["rows"][0]["kappa"] is None
    assert next(csv.DictReader(io.StringIO(result.to_csv())))["tau_ap"] == ""


def test_different_scales_are_noted():
    binary = {
        topic: {document: min(grade, 1) for document, grade in grades.items()} for topic, grades in PEOPLE.items()
    }
    assert any("different scales" in note for note in agreement(PEOPLE, binary).notes)
    assert not any("different scales" in note for note in agreement(PEOPLE, MODEL).notes)


def test_fractional_grades_need_a_level():
    people = {"q": {str(at): at // 10 for at in range(20)}}
    model = {"q": {str(at): at / 20 for at in range(20)}}
    with pytest.raises(InputError, match="needs a relevance_level"):
        agreement(people, model, fractional_grades=True)
    result = agreement(people, model, fractional_grades=True, relevance_level=0.5)
    assert result.binary_kappa == 1
    assert "21 different grades" in " ".join(result.notes)


def test_runs_are_scored_under_each_side_on_the_shared_topics():
    result = agreement({**PEOPLE, "extra": {"a": 1}}, MODEL, RUNS, "P@1")
    assert result.means == {"abc": near((2 / 3, 2 / 3)), "bac": near((1 / 3, 2 / 3)), "cba": near((1 / 3, 1 / 3))}
    assert result.tau == 0.5
    assert any("4 topics in reference, the runs' scores leave out 1" in note for note in result.notes)
    assert "bac: 0.3333, 0.6667" in result.to_svg()


def test_one_run_has_means_but_no_order():
    result = agreement(PEOPLE, MODEL, {"bac": RUNS["bac"]}, "P@1")
    assert (result.means, result.tau, result.decisions.neither) == ({"bac": near((1 / 3, 2 / 3))}, None, 0)
    assert str(result).count("undefined") == 2


def test_options_reach_both_sides():
    result = agreement(PEOPLE, MODEL, RUNS, "map", relevance_level=2, max_docs_per_topic=1, exclude={"q3": ["b"]})
    assert result.means["bac"] == near((1 / 3, 1 / 3))
    assert result.means["abc"] == near((2 / 3, 1 / 2))


def test_pipes_workers_and_repeats_give_the_same_means():
    def piped(name):
        return io.StringIO(run_text({topic: {each: -at for at, each in enumerate(name)} for topic in PEOPLE}))

    expected = agreement(PEOPLE, MODEL, RUNS).means
    with ProcessPoolExecutor(1) as executor:
        runs = {"abc": piped("abc"), "bac": RUNS["bac"], "cba": Repeats([RUNS["cba"], RUNS["cba"]])}
        assert agreement(PEOPLE, MODEL, runs, executor=executor).means == {
            name: near(each) for name, each in expected.items()
        }


def agreement_on(first, second, **options):
    """Each system retrieves one document, whose grade is the score that it should get."""

    def grade(ranking):
        return ranking.grades[0]

    qrels = [
        {topic: {system: scores[topic] for system, scores in side.items()} for topic in next(iter(side.values()))}
        for side in (first, second)
    ]
    runs = {system: {topic: [system] for topic in scores} for system, scores in first.items()}
    return agreement(*qrels, runs, grade, fractional_grades=True, relevance_level=1, **options)


def decisions_on(first, second, **options):
    return agreement_on(first, second, **options).decisions


def test_a_reversal_counts_against_precision_and_recall():
    low, middle, high = [1, 2, 1, 2], [8, 7, 9, 9], [20, 22, 21, 24]
    first, second = table_of({"a": high, "b": middle, "c": low}), table_of({"a": high, "b": low, "c": middle})
    found = decisions_on(first, second, correction="none")
    assert (found.both_same, found.both_opposite, found.precision, found.recall) == (2, 1, 2 / 3, 2 / 3)


@pytest.mark.parametrize(("better", "expected"), [("lower", 1 / 3), ("higher", 7 / 9)])
def test_tau_ap_weighs_the_better_end(better, expected):
    # The two lowest swap. The shares in the right order are 0, 1, 1 from that end, and 1, 1, 2/3 from the other.
    first = table_of({"a": [1, 2, 0], "b": [3, 3, 4], "c": [5, 7, 5], "d": [9, 8, 9]})
    second = {**first, "a": first["b"], "b": first["a"]}
    assert agreement_on(first, second, better=better).tau_ap == near(expected)


def test_each_kind_of_decision_is_counted():
    low, high, mixed = [1, 2, 1, 2], [8, 7, 9, 9], [0, 12, 12, 0]
    first = table_of({"a": high, "b": low, "c": mixed, "d": [20, 22, 21, 24]})
    second = table_of({"a": low, "b": high, "c": [30, 33, 31, 30], "d": mixed})
    found = decisions_on(first, second, correction="none")
    counts = found.both_same, found.both_opposite, found.reference_only, found.other_only, found.neither
    assert (counts, found.opposite) == ((0, 2, 2, 2, 0), (("d", "c"), ("a", "b")))
    partly = decisions_on(first, {**first, "d": table_of({"d": mixed[::-1]})["d"], "c": first["b"]}, correction="none")
    assert (partly.both_same, partly.neither, partly.precision, partly.recall) == (1, 1, 1 / 2, 1 / 4)


LOW, MIDDLE, HIGH, ERRATIC = [1, 2, 1, 2], [8, 7, 9, 9], [20, 22, 21, 24], [0, 12, 12, 0]


def opening(first, second):
    result = agreement_on(table_of(first), table_of(second), correction="none")
    return result, " ".join(result.to_text().split("\n\n")[0].split())


def test_the_same_winner_and_findings_are_a_yes():
    result, said = opening({"a": HIGH, "b": LOW}, {"a": MIDDLE, "b": LOW})
    assert result.best == (("a",), ("a",))
    assert said.startswith("Yes") and "is a under both" in said


def test_another_winner_is_a_no_even_if_every_finding_is_the_same():
    above = [21, 21, 23, 23]
    result, said = opening({"a": above, "b": HIGH, "c": LOW}, {"a": HIGH, "b": above, "c": LOW})
    assert (result.decisions.precision, result.decisions.recall, result.best) == (1, 1, (("a",), ("b",)))
    assert said.startswith("No") and "a under the reference, but b under the other set" in said


@pytest.mark.parametrize(
    ("first", "second", "may_be_chance"),
    [
        ({"a": MIDDLE, "b": ERRATIC}, {"a": ERRATIC, "b": MIDDLE}, True),
        ({"a": HIGH, "b": LOW}, {"a": ERRATIC, "b": MIDDLE}, False),
        ({"a": MIDDLE, "b": ERRATIC}, {"a": LOW, "b": HIGH}, False),
        ({"a": HIGH, "b": LOW}, {"a": LOW, "b": HIGH}, False),
        ({"a": MIDDLE, "b": ERRATIC, "c": LOW}, {"a": ERRATIC, "b": MIDDLE, "c": [12, 0, 0, 12]}, True),
    ],
)
def test_another_winner_is_qualified_only_if_neither_side_separates_the_two(first, second, may_be_chance):
    _, said = opening(first, second)
    assert said.startswith("No")
    assert ("though neither finds a significant difference between these" in said) == may_be_chance


def test_a_reversal_below_the_winner_is_a_no_and_is_named():
    _, said = opening({"a": HIGH, "b": MIDDLE, "c": LOW}, {"a": HIGH, "b": LOW, "c": MIDDLE})
    assert said.startswith("No") and "reverses 1: b over c" in said


def test_findings_of_one_side_alone_are_named_with_that_sides_winner_first():
    unsure, sure = {"a": HIGH, "b": ERRATIC, "c": LOW}, {"a": HIGH, "b": LOW, "c": MIDDLE}
    result, said = opening(unsure, sure)
    assert (result.decisions.unconfirmed, result.decisions.missed) == ((("c", "b"),), ())
    assert said.startswith("In part") and "adds 1 that the reference does not confirm" in said
    assert "c over b -4.5000 +6.7500 only under other" in " ".join(str(result.styled(digits=4)).split())
    result, said = opening(sure, unsure)
    assert (result.decisions.unconfirmed, result.decisions.missed) == ((), (("c", "b"),))
    assert "misses 1" in said


def test_no_finding_on_either_side_is_no_approval():
    runs = {"a": ERRATIC, "b": LOW}
    assert opening(runs, runs)[1].startswith("These runs cannot show")


def test_labels_alone_are_no_approval():
    assert "add two or more runs" in " ".join(str(agreement(PEOPLE, PEOPLE)).split())


def test_a_long_list_of_findings_is_whole_in_json():
    rising = {f"s{at}": [10 * at + each for each in (0, 1, 2, at / 4)] for at in range(8)}
    result, _ = opening(rising, dict(zip(rising, reversed(rising.values()))))
    assert "These are 12 of 28" in " ".join(str(result).split())
    assert len(json.loads(result.to_json())["opposite"]) == 28


def test_runs_of_chunks_are_scored_by_document_under_both_sides():
    chunked = {name: dict.fromkeys(PEOPLE, tuple(map("#".join, product(name, "12")))) for name in RUNS}
    assert agreement(PEOPLE, MODEL, chunked, chunks="#").means == agreement(PEOPLE, MODEL, RUNS).means


@needs_data
def test_reference_decisions():
    for case in reference("decisions", "experiments.json")["cases"]:
        given = case["input"]
        if "file" in given:
            sides = [defaultdict(dict), defaultdict(dict)]
            with gzip.open(DATA / given["file"], "rt") as file:
                for row in csv.DictReader(file):
                    for side, name in zip(sides, ("reference", "other")):
                        side[row["system"]][row["topic"]] = float(row[given[name]])
        else:
            sides = [table_of({f"s{at}": row for at, row in enumerate(given[name])}) for name in ("reference", "other")]
        found = decisions_on(*sides, correction=given["correction"])
        assert {name: getattr(found, name) for name in case["expected"]} == case["expected"]


@needs_data
def test_real_qrels():
    case = reference("labels", "experiments.json")["cases"][-1]
    result = agreement(DATA / case["input"]["qrels_a"], DATA / case["input"]["qrels_b"], relevance_level=2)
    [row] = result.to_dict()
    found = row["pairs"], row["raw_agreement"], result.kappa, result.binary_kappa, result.alpha
    assert found == near(
        [case["expected"][name] for name in ("n", "agreement", "kappa", "kappa_binary", "alpha_ordinal")]
    )


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        ({"1": {"a": 1}}, {}, "nothing in common.*'q1', 'a'.*'1', 'a'"),
        ({"q1": {"A": 1}, "q2": {"pooled": 1}}, {}, "nothing in common.*'q1', 'a'.*'q1', 'A'"),
        (MODEL, {"measure": "map", "correction": "none"}, "without runs, there is no use for measure, correction"),
        (MODEL, {"runs": {**RUNS, "saved": Evaluator(PEOPLE, "ndcg@10").evaluate(RUNS["abc"])}}, "no rankings"),
        (MODEL, {"relevance_level": -1}, "relevance_level must be"),
    ],
)
def test_bad_input(other, options, message):
    with pytest.raises(InputError, match=message):
        agreement(PEOPLE, other, **options)


def test_an_agreement_pickles_and_compares():
    result = agreement(PEOPLE, MODEL, RUNS)
    assert pickle.loads(pickle.dumps(result)) == result != agreement(PEOPLE, MODEL)
