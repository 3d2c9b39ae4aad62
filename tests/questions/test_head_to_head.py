import io
import itertools
import json
import random
from fractions import Fraction
from math import comb

import pytest
from support import cases, near, needs_data

from trec_eval import InputError, head_to_head
from trec_eval.numerics import wins as numerics

ROWS = [("q1", "a", "b", "a"), ("q1", "b", "a", "tie"), ("q2", "b", "a", "b"), ("q3", "a", "b", "a")]


def both_ways(winner, loser, won, lost):
    pairs = [(winner, loser), (loser, winner)]
    return [(topic, *pair, winner if topic < won else loser) for topic in range(won + lost) for pair in pairs]


def one_way(first, second, first_wins, second_wins):
    outcomes = ["first"] * first_wins + ["second"] * second_wins
    return [(f"{first}{at}", first, second, outcome) for at, outcome in enumerate(outcomes)]


def binomial(fewer, n):
    return float(Fraction(2 * sum(comb(n, k) for k in range(fewer + 1)), 2**n))


@needs_data
def test_the_reference_cases():
    for case in cases("head_to_head", "verdicts.json"):
        found = head_to_head(case["rows"])["a", "b"]
        expected = [case[key] for key in ("win_rate", "p", "first_shown_wins")]
        assert [found.win_rate, found.pvalue, found.first_shown_wins] == near(expected)
        assert found.consistent == case["consistent"]


def test_each_order_and_each_topic_counts_once():
    result = head_to_head([*ROWS, *[("q1", "a", "b", "a")] * 4])
    found, rival = result["a", "b"], result["b", "a"]
    assert (found.win_rate, rival.win_rate) == near((1.75 / 3, 1.25 / 3))
    assert (found.wins, found.ties, found.losses, rival.wins) == (6, 1, 1, 1)
    assert (found.first_shown_wins, found.consistent) == (7.5 / 8, 0) == (result.first_shown_wins, result.consistent)
    assert rival.confidence_interval() == near(tuple(1 - end for end in found.confidence_interval()[::-1]))


def test_the_interval_of_plain_wins_is_clopper_and_pearsons():
    # R: binom.test(9, 10)
    assert head_to_head(both_ways("a", "b", 9, 1))["a", "b"].confidence_interval() == near((0.5549839, 0.9974714), 1e-6)


def test_the_sign_flip_test_counts_every_pattern():
    rng = random.Random(0)
    for _ in range(60):
        shares = rng.choices([0, 1, *rng.sample([Fraction(k, 12) for k in range(13)], rng.randrange(4))], k=8)
        leans = [int(12 * share) - 6 for share in shares]
        sums = [abs(sum(signed)) for signed in itertools.product(*((lean, -lean) for lean in leans))]
        assert numerics.sign_flip(list(map(float, shares))) == near(sum(each >= abs(sum(leans)) for each in sums) / 256)


def test_many_topics(monkeypatch):
    assert numerics.sign_flip([1.0] * 1600 + [0.0] * 1400 + [0.5] * 9) == near(binomial(1400, 3000), 1e-9)
    shares = [1.0] * 230 + [0.0] * 180 + [0.75] * 110 + [0.25] * 100
    exact = numerics.sign_flip(shares)
    monkeypatch.setattr(numerics, "_MOST_BIT_STEPS", 0)
    assert exact != numerics.sign_flip(shares) == near(exact, 0.01)


def test_the_correction_decides():
    rows = both_ways("a", "b", 9, 1) + both_ways("a", "c", 6, 4) + both_ways("b", "c", 5, 5)
    found = head_to_head(rows)["a", "b"]
    assert (found.pvalue, found.adjusted_pvalue) == near((binomial(1, 10), 3 * binomial(1, 10)))
    assert not found.significant()
    assert str(head_to_head(rows)).count("No system is shown to beat another") == 1
    assert "a beats b," in str(head_to_head(rows, correction="none"))


def test_one_order_gives_no_verdict():
    result = head_to_head(one_way("a", "b", 50, 0))
    assert (result["a", "b"].pvalue, result["a", "b"].significant()) == (None, False)
    assert "No verdict" in str(result)
    beside = head_to_head(one_way("a", "b", 50, 0) + both_ways("a", "c", 9, 1))
    assert beside["a", "c"].adjusted_pvalue == near(binomial(1, 10))


def test_a_commoner_order_does_not_make_a_winner():
    swayed = head_to_head(one_way("a", "b", 72, 8) + one_way("b", "a", 18, 2))["a", "b"]
    low, high = swayed.confidence_interval()
    assert (swayed.win_rate, swayed.significant(), low < 0.5 < high) == (0.74, False, True)
    assert head_to_head(one_way("a", "b", 72, 8) + one_way("b", "a", 4, 16))["a", "b"].significant()
    assert not head_to_head(one_way("a", "b", 72, 8) + one_way("b", "a", 0, 1))["a", "b"].significant()


def test_a_leader_is_not_taken_for_a_sole_winner():
    rows = both_ways("a", "c", 12, 0) + both_ways("b", "c", 12, 0) + both_ways("a", "b", 7, 5)
    assert "a beats c, and is not shown to lose to any. It is not shown to beat b." in str(head_to_head(rows))


def test_many_pairs_are_summed_up_by_system():
    rows = [row for pair in itertools.combinations("gfedcba", 2) for row in both_ways(*pair, 12, 0)]
    result = head_to_head(rows)
    assert (result.systems, len(result), len(result.to_dict())) == (tuple("gfedcba"), 21, 21)
    assert ("W/T/L" in result.to_text(), "W/T/L" in result.to_text(full=True)) == (False, True)
    assert "<svg" in result.to_html()


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("topic,first,second,winner\nq1,a,b,first\nq1,b,a,Tie\nq2,b,a,b\nq3,a,b,a\nq4,a,a,a\n", {}),
        (
            "question_id;model_a;model_b;winner\nq1;a;b;model_a\nq1;b;a;tie (bothbad)\nq2;b;a;model_a\nq3;a;b;model_a",
            {},
        ),
        (
            "c\tn\tleft\tright\tpick\nq\t1\ta\tb\tleft\nq\t1\tb\ta\tdraw\nq\t2\tb\ta\tleft\nr\t1\ta\tb\tleft\n",
            {"columns": {"topic": ["c", "n"], "first": "left", "second": "right", "winner": "pick"}},
        ),
        (json.dumps({"votes": [dict(zip(["id", "first", "second", "winner"], row)) for row in ROWS]}), {}),
        (
            "id,first,second,winner,judge\nq1,a,b,a,x\nq1,b,a,tie,x\nq2,b,a,b,x\nq3,a,b,a,x\nq3,a,b,b,y\nq3,a,c,c,x\n",
            {"where": {"judge": "x"}, "systems": ["a", "b"]},
        ),
    ],
)
def test_every_form_reads_alike(text, options):
    assert head_to_head(io.StringIO(text), **options).to_dict() == head_to_head(ROWS).to_dict()


def test_a_frame():
    frame = pytest.importorskip("pandas").DataFrame(ROWS, columns=["qid", "model_a", "model_b", "winner"])
    assert head_to_head(frame).to_dict() == head_to_head(ROWS).to_dict()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("q2,a,b,c", "line 3: the winner 'c' is neither system"),
        ("q2,a,b,", "line 3: the winner is empty"),
        ("q2,a,,a", "line 3: the row does not name the second system"),
        (",a,b,a", "line 3: the topic id is empty"),
        ("q2,a,first,first", "line 3: the winner 'first' may be the system of that name"),
    ],
)
def test_a_bad_row_is_named(row, message, write, command):
    result = command("wins", write("votes.csv", f"topic,first,second,winner\nq1,a,b,a\n{row}\n"))
    assert result.status == 2
    assert message in result.err


def test_a_missing_column_or_pair_is_named():
    with pytest.raises(InputError, match=r"no first column.*'left'"):
        head_to_head(io.StringIO("topic,left,right,winner\nq,a,b,a\n"))
    with pytest.raises(KeyError, match="two systems that met"):
        head_to_head(ROWS)["a", "c"]
