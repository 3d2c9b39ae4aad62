import csv
import gzip
import random
from collections import Counter, defaultdict

import pytest
from support import DATA, near, needs_data, reference

from trec_eval.numerics.agreement import binary, kappa, kappa_standard_error, ordinal_alpha, rank_correlations


def test_kappa_of_a_worked_table():
    # 70% agree, and 50% would by chance.
    assert kappa({(1, 1): 20, (1, 0): 5, (0, 1): 10, (0, 0): 15}) == near(0.4)


def test_binary_labels_turn_at_the_level():
    assert binary({(1, 2): 1, (2, 3): 2, (3, 2): 4, (0, 1): 8}, 2) == {(0, 1): 1, (1, 1): 6, (0, 0): 8}


def test_one_label_throughout_is_undefined():
    assert kappa({(1, 1): 9}) is None
    assert ordinal_alpha({(1, 1): 9}) is None
    assert kappa({(1, 0): 9}) == 0


@pytest.mark.parametrize("topics", [[{(0, 0): 2, (1, 1): 2}], [{(0, 0): 2}, {(1, 1): 1, (0, 1): 1}]])
def test_no_standard_error_if_kappa_is_undefined_without_some_topic(topics):
    assert kappa_standard_error(sum(map(Counter, topics), Counter()), topics) is None


@pytest.mark.parametrize("seed", range(10))
def test_alpha_and_the_jackknife_follow_their_definitions(seed):
    rng = random.Random(seed)
    topics = [Counter((rng.choice([0, 1, 5]), rng.choice([0, 1, 2, 5])) for _ in range(9)) for _ in range(4)]
    whole = sum(topics, Counter())
    labels = [label for pair in whole.elements() for label in pair]
    rank = {label: sum(other < label for other in labels) + labels.count(label) / 2 for label in labels}
    within = sum((rank[a] - rank[b]) ** 2 for a, b in whole.elements()) / 36
    between = sum((rank[a] - rank[b]) ** 2 for a in labels for b in labels) / (72 * 71)
    assert ordinal_alpha(whole) == near(1 - within / between)
    refits = [kappa(whole - topic) for topic in topics]
    variance = 3 / 4 * sum((each - sum(refits) / 4) ** 2 for each in refits)
    assert kappa_standard_error(whole, topics) == near(variance**0.5)


def test_tau_ap_weighs_a_swap_at_the_top_more():
    assert rank_correlations([5, 4, 3, 2, 1], [4, 5, 3, 2, 1]) == near((0.8, 0.5))
    assert rank_correlations([5, 4, 3, 2, 1], [5, 4, 3, 1, 2]) == near((0.8, 0.875))


def test_means_that_differ_by_rounding_are_tied():
    assert rank_correlations([0.1 + 0.2, 0.3, 0.1], [2, 3, 1])[0] == near(2 / 6**0.5)


@pytest.mark.parametrize(("x", "y"), [([1], [2]), ([1, 1], [1, 2]), ([1, 2], [0, 0])])
def test_no_correlation_without_an_order(x, y):
    assert rank_correlations(x, y) is None


def labelled(given):
    """(topic, first label, second label)."""
    if "topics" in given:
        return zip(given["topics"], given["a"], given["b"])
    if "file" in given:
        with gzip.open(DATA / given["file"], "rt") as file:
            return [(row["topic"], int(row[given["a"]]), int(row[given["b"]])) for row in csv.DictReader(file)]
    rows = (
        map(str.split, gzip.decompress((DATA / given[side]).read_bytes()).decode().splitlines())
        for side in ("qrels_a", "qrels_b")
    )
    first, second = ({(topic, document): int(grade) for topic, _, document, grade in each} for each in rows)
    return [(key[0], grade, second[key]) for key, grade in first.items()]


@needs_data
def test_reference_labels():
    for case in reference("labels", "experiments.json")["cases"]:
        topics = defaultdict(Counter)
        for topic, *pair in labelled(case["input"]):
            topics[topic][tuple(pair)] += 1
        whole, expected = sum(topics.values(), Counter()), case["expected"]
        assert kappa(whole) == near(expected["kappa"])
        assert kappa(binary(whole, case["input"]["level"])) == near(expected["kappa_binary"])
        assert kappa_standard_error(whole, list(topics.values())) == near(expected["kappa_se"])
        assert ordinal_alpha(whole) == near(expected["alpha_ordinal"])


@needs_data
def test_reference_rank_correlations():
    for case in reference("rank_correlation", "experiments.json")["cases"]:
        found = rank_correlations(case["input"]["reference"], case["input"]["other"])
        assert found == near((case["expected"]["tau_b"], case["expected"]["tau_ap_b"]))
