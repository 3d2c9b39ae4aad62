"""The quick paths for large logs against plain ones, and rows or scores that come twice."""

import csv
import gc
import io
import json
import math
import random
import statistics
from array import array
from fractions import Fraction

import pytest

from trec_eval import InputError, Scores
from trec_eval.formats.scores import opening
from trec_eval.formats.scores.log import Log
from trec_eval.formats.tables import delimited
from trec_eval.formats.tables.sheet import Sheet
from trec_eval.formats.tables.source import Source
from trec_eval.formats.tables.values import are_modest, count_nans
from trec_eval.numerics.differences import Differences, by_distance, span


def read(document, **options):
    return Scores.read({"mine": io.StringIO(json.dumps(document))}, **options)


def rows(first, last, **fields):
    return [{"id": f"q{at}", "score": at / 10, **fields} for at in range(first, last)]


@pytest.mark.parametrize("seed", range(60))
def test_quoted_cells_are_read_as_the_csv_module_reads_them(seed):
    rng, text = random.Random(seed), io.StringIO()
    delimiter = rng.choice(",;|")
    pieces = ["a", "é", " ", '"', '" ', ",", ";", "|", *["\n"][: seed % 2]]
    written = [[f"q{row}", *("".join(rng.choices(pieces, k=rng.randrange(5))) for _ in "xy")] for row in range(8)]
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows(written)
    with Source(io.StringIO(text.getvalue())) as source:
        sheet = Sheet(delimited.table(source, delimiter, ["id", "x", "y"], 1, named=False))
    found = zip(*(column.labels() for column in sheet.columns))
    assert list(map(list, found)) == [[cell.strip() for cell in row] for row in written]


@pytest.mark.parametrize("near_tolerance", [[], [1e-12, -1e-12, 1.1e-12, -3e-12, 9e-13]])
def test_signs_counted_on_bytes_are_those_of_the_numbers(near_tolerance):
    rng = random.Random(1)
    sizes = [0.0, 1e-17, 1e-300, 1e-9, 0.3, 1.0]
    values = [rng.choice([-1, 1, 1]) * rng.choice(sizes) for _ in range(20_000)] + near_tolerance
    differences = Differences(values, 1.0)
    assert isinstance(differences.values, array)
    assert differences.count_signs() == (sum(each > 1e-12 for each in values), sum(each < -1e-12 for each in values))
    assert span(values) == (min(values), max(values))


@pytest.mark.parametrize("sign", [1, -1])
def test_top_bytes_show_huge_and_empty_scores(sign):
    assert are_modest(array("d", [0.0, sign * 5e-324, sign * 4e149]))
    for odd in (5e149, 1e300, math.inf, math.nan):
        numbers = array("d", [0.5, sign * odd])
        assert not are_modest(numbers)
        assert count_nans(numbers) == math.isnan(odd)


@pytest.mark.parametrize(
    "document",
    [
        {"passed": rows(0, 6), "failed": rows(6, 8)},
        {"passed": rows(0, 6, cost=1, tokens=5, answer="a"), "failed": rows(6, 7, error="late", trace="t")},
        {"passed": rows(0, 6), "failed": [{"id": "q7", "score": None}]},
        {"passed": {"items": rows(0, 6)}, "failed": rows(6, 8)},
        {"passed": rows(0, 6), "failed": rows(5, 7)},
        {"passed": rows(0, 6), "failed": rows(0, 1) * 2},
        {"passed": rows(0, 6), "failed": [{**row, "score": 9} for row in rows(0, 2)]},
        {"passed": {f"q{at}": {"score": 1} for at in range(6)}, "failed": {"q7": {"score": 0}}},
    ],
)
def test_rows_that_are_split_over_several_places_are_refused(document):
    with pytest.raises(InputError, match=r"could be at 'passed.*'failed.*--rows"):
        read(document)


def test_a_chosen_list_is_read_and_one_that_describes_the_topics_is_no_rival():
    assert "Read 2 rows under failed" in str(read({"passed": rows(0, 6), "failed": rows(6, 8)}, rows="failed").notes)
    questions = [{"id": at, "query": f"about {at}"} for at in range(4)]
    results = [{**each, "score": 0.5} for each in questions]
    assert "Read 4 rows under results" in str(read({"questions": questions, "results": results}).notes)


def test_rows_that_are_only_listed_a_second_time_are_no_rival():
    document = {"results": rows(0, 6), "worst": [{**row, "reason": "late"} for row in rows(1, 3)]}
    assert "Read 6 rows under results" in str(read(document).notes)


@pytest.mark.parametrize("other", [{"scores": {"f1": 0.25}}, {"checks": [{"name": "f1", "score": 0.25}]}])
def test_two_scores_with_one_short_name_need_their_whole_names(other):
    log = [{"id": f"q{at}", "judged": [{"name": "f1", "score": 0.5}], **other} for at in range(4)]
    with pytest.raises(InputError, match=r"'f1' could be any of 'judged.f1', '(scores|checks).f1'"):
        Scores.read({"a": log}, "f1")
    assert Scores.read({"a": log}, "judged.f1").mean("a").value == 0.5
    assert Scores.read({"a": [{**row, "f1": 0.75} for row in log]}, "f1").mean("a").value == 0.75


def test_a_word_among_numbers_points_to_the_measures_only_if_none_were_named():
    log = [{"id": f"q{at}", "answer": answer, "grade": 0.5} for at, answer in enumerate(["4", "6", "no"])]
    with pytest.raises(InputError, match=r"'no' is not a number\. If that column is no measure, name .* -m"):
        Scores.read({"a": log})
    with pytest.raises(InputError, match=r"'no' is not a number$"):
        Scores.read({"a": log}, ["answer", "grade"])


@pytest.mark.parametrize("repeating", [{2}, {0, 1, 2, 3}])
def test_a_score_that_a_row_lists_twice_is_named(repeating):
    score = {"name": "fluency", "score": 0.5}
    log = [{"id": f"q{at}", "metrics": [score, score] if at in repeating else [score]} for at in range(4)]
    with pytest.raises(InputError, match=f"row {min(repeating) + 1}: .*'fluency' more than once"):
        read(log)


def test_scores_do_not_keep_their_sheets_alive():
    def alive():
        gc.collect()
        return sum(isinstance(each, (Sheet, Log)) for each in gc.get_objects())

    before = alive()
    scores = read(rows(0, 6, category="a"))
    assert alive() == before
    assert scores.systems == ("mine",)


@pytest.mark.parametrize("seed", range(3))
def test_logs_that_are_sorted_as_they_are_read_pair_by_topic(seed, monkeypatch):
    monkeypatch.setattr(opening, "_MANY_TOPICS", 10)
    rng = random.Random(seed)
    topics = [f"{rng.getrandbits(rng.choice([16, 64])):x}" for _ in range(40)]
    cells = {system: {topic: (rng.random(), rng.random() < 0.5) for topic in topics} for system in ("old", "new")}
    logs = {
        system: [
            {"id": topic, "gain": own[topic][0], "right": own[topic][1], "length": len(topic)}
            for topic in rng.sample(topics, len(topics))
        ]
        for system, own in cells.items()
    }
    found = {(row["name"], row["qid"], row["measure"]): row["value"] for row in Scores.read(logs).to_dict()}
    assert found == {
        (system, topic, measure): value
        for system, own in cells.items()
        for topic in topics
        for measure, value in zip(("gain", "right"), own[topic])
    }


@pytest.mark.parametrize("size", [1999, 2000, 2001, 4002])
def test_shuffled_rows_pair_by_topic_whatever_is_left_for_the_last_piece(size):
    rng = random.Random(size)
    gains = {"old": [0.0] * size, "new": [0.25, 0.5] * size}
    logs = {
        system: [{"id": f"q{at}", "gain": at + gain[at]} for at in rng.sample(range(size), size)]
        for system, gain in gains.items()
    }
    [found] = Scores.read(logs, better="higher").compare().to_dict()
    paired = gains["new"][:size]
    assert found["statistic"] == pytest.approx(statistics.mean(paired) / statistics.stdev(paired) * math.sqrt(size))


@pytest.mark.parametrize(("changed", "measures"), [(None, ("gain",)), (0, ("gain", "size")), (5, ("gain", "size"))])
def test_a_column_of_shuffled_logs_describes_the_topics_only_if_every_cell_agrees(changed, measures):
    old = [{"id": f"q{at}", "gain": 0.5, "size": 10 * at} for at in range(6)]
    new = [{"id": f"q{at}", "gain": 0.75, "size": 10 * at + (at == changed)} for at in reversed(range(6))]
    assert Scores.read({"old": old, "new": new}).measures == measures


@pytest.mark.parametrize("size", [1999, 2001, 6000])
def test_the_deviation_from_distances_has_twelve_digits(size):
    rng = random.Random(size)
    a, b = (array("d", [rng.random() for _ in range(size)]) for _ in "ab")
    exact = [Fraction(x) - Fraction(y) for x, y in zip(a, b)]
    found = by_distance(a, b, float(statistics.mean(exact)), 1.0)
    assert found.sd == pytest.approx(math.sqrt(statistics.variance(exact)), rel=5e-12)
