"""A run whose scores contradict the order that it states is refused, until `order` says which to follow."""

import io
import json
import random
import warnings

import pytest

from trec_eval import EvalResult, Evaluator, InputError, TrecEvalWarning, evaluate, read_run

FORMS = {
    "trec": lambda rows: io.StringIO("".join(f"{t} Q0 {d} {rank} {s} x\n" for t, d, rank, s in rows)),
    "csv": lambda rows: io.StringIO("qid,docno,rank,score\n" + "".join(f"{t},{d},{r},{s}\n" for t, d, r, s in rows)),
    "rows, upside down": lambda rows: [dict(zip(["qid", "docno", "rank", "score"], row)) for row in rows[::-1]],
    "hits": lambda rows: {t: [{"id": d, "rank": r, "score": s} for u, d, r, s in rows if u == t] for t, *_ in rows},
}
WITHOUT_RANKS = {
    "placeholder": lambda rows: FORMS["trec"]([(t, d, 0, s) for t, d, _, s in rows]),
    "csv": lambda rows: io.StringIO("qid,docno,score\n" + "".join(f"{t},{d},{s}\n" for t, d, _, s in rows)),
    "tuples": lambda rows: [(t, d, s) for t, d, _, s in rows],
    "columns": lambda rows: dict(zip(["qid", "docno", "score"], zip(*[(t, d, s) for t, d, _, s in rows]))),
    "pairs": lambda rows: {t: [(d, s) for u, d, _, s in rows if u == t] for t, *_ in rows},
    "hits": lambda rows: io.StringIO(
        "".join(
            json.dumps({"qid": t, "hits": [{"docid": d, "score": s} for u, d, _, s in rows if u == t]}) + "\n"
            for t in dict.fromkeys(row[0] for row in rows)
        )
    ),
}
QRELS = {f"t{topic}": {"d0": 1} for topic in range(8)}


def run(*topics):
    return [(f"t{t}", f"d{at}", at + 1, score) for t, scores in enumerate(topics) for at, score in enumerate(scores)]


def rising(count):
    return [0.5 + at for at in range(count)]


def falling(count):
    return rising(count)[::-1]


def verdict(source, **options):
    """The number of topics in doubt, or "error"."""
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        try:
            result = evaluate(QRELS, source, "RR", complete_set_average=True, **options)
        except InputError as error:
            assert "--order" in str(error)
            return "error"
    assert [str(each.message) for each in told] == list(result.input_notes)
    assert ["--order" in note for note in result.input_notes] == [True] * bool(result.scored.misordered)
    return result.scored.misordered


def bare(*topics):
    return io.StringIO("".join(f"{t} {d} {score}\n" for t, d, _, score in run(*topics)))


def first(source, **options):
    scores = read_run(source, **options)["t0"]
    return max(scores, key=scores.get)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("scores", "message"), [(rising(10), "rise with the rank"), ([0] * 10, "all equal")])
def test_a_contradiction_names_order(form, scores, message):
    with pytest.raises(InputError, match=f"{message}.*order='rank'"):
        first(FORMS[form](run(scores, scores)))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("order", "document"), [("rank", "d0"), ("distance", "d0"), ("score", "d9")])
def test_order_settles_it(form, order, document):
    assert first(FORMS[form](run(rising(10))), order=order) == document


@pytest.mark.parametrize("form", [*FORMS.values(), *WITHOUT_RANKS.values()])
@pytest.mark.parametrize(
    ("topics", "expected"),
    [
        ([falling(10), falling(10), rising(10)], 1),
        ([falling(10), [7] * 10], 1),  # Half of the rows are not most.
        ([falling(10), rising(11)], "error"),
        ([falling(30), rising(9), rising(9)], 0),
        ([rising(9)], 0),
        ([rising(3), rising(3), rising(4)], "error"),
        ([rising(2)] * 8, 0),
        ([[*rising(9), 8.4]], 0),  # One fall, though the ends rise.
        ([[1, 1, 1, 1, 1, 2, 2, 2, 2, 2]], "error"),
    ],
)
def test_where_the_rule_turns(form, topics, expected):
    assert verdict(form(run(*topics))) == expected
    assert verdict(form(run(*topics)), order="score") == 0


@pytest.mark.parametrize("form", WITHOUT_RANKS)
def test_without_ranks_the_advice_leads_to_the_right_order(form):
    with pytest.raises(InputError, match=r"rise from row to row.*pass order='distance'"):
        first(WITHOUT_RANKS[form](run(rising(10))))
    assert first(WITHOUT_RANKS[form](run(rising(10))), order="distance") == "d0"
    assert verdict(WITHOUT_RANKS[form](run(falling(10))), order="distance") == "error"


def test_a_mapping_states_no_order():
    assert verdict({"t0": {f"d{at}": at for at in range(20)}, "t1": {f"d{at}": str(at) for at in range(20)}}) == 0


@pytest.mark.parametrize("form", ["trec", "csv"])
@pytest.mark.parametrize("start", [0, 1])
def test_swapped_columns_in_any_order_of_lines(form, start):
    def rows(real_score):
        return [("t0", f"d{at}", real_score(at), start + at) for at in range(12)]

    for real_score in (lambda at: 900 - 7 * at, lambda at: 1 - at / 11):
        for lines in (rows(real_score), rows(real_score)[::-1], random.Random(0).sample(rows(real_score), 12)):
            assert verdict(FORMS[form](lines)) == "error"
            assert first(FORMS[form](lines), order="distance") == "d0"
    # Both columns count. Only the order of the lines then tells which is the rank.
    for lowest in (0, 1, 50):
        counting = rows(lambda at, lowest=lowest: lowest + 11 - at)
        assert verdict(FORMS[form](counting)) == "error"
        assert verdict(FORMS[form](counting[::-1])) == verdict(FORMS[form](counting[5:] + counting[:5])) == 0


def plain_verdict(rows, has_ranks):
    doubted = []
    for topic in {row[0] for row in rows}:
        own = [(rank if has_ranks else at, score) for at, (t, _, rank, score) in enumerate(rows) if t == topic]
        if len(own) >= 3 and not any(a < b and x > y for a, x in own for b, y in own):
            doubted.append(len(own))
    return "error" if sum(doubted) >= 10 and sum(doubted) > len(rows) / 2 else sum(size >= 10 for size in doubted)


def test_the_rule_against_a_plain_one_on_scattered_lines(monkeypatch):
    seen = set()
    for seed in range(400):
        rng = random.Random(seed)
        monkeypatch.setattr("trec_eval.formats.tables.source.BLOCK", rng.choice([30, 200, 30000]))
        shapes = [rising, falling, falling, lambda n: [2.5] * n, lambda n, rng=rng: rng.sample(rising(n), n)]
        rows = run(*(rng.choice(shapes)(rng.choice([1, 2, 3, 9, 10, 14])) for _ in range(rng.randint(1, 6))))
        cut = rng.randrange(len(rows))
        rows[cut:] = rng.choice([rows[cut:], rng.sample(rows[cut:], len(rows) - cut), sorted(rows[cut:], key=by_rank)])
        assert verdict(FORMS["trec"](rows)) == plain_verdict(rows, True), seed
        assert verdict(WITHOUT_RANKS["csv"](rows)) == plain_verdict(rows, False), seed
        seen.add(plain_verdict(rows, True))
    assert seen >= {"error", 0, 1, 2}


def by_rank(row):
    return row[2]


def test_the_gate_refuses_a_baseline_in_doubt_even_once_it_is_saved(tmp_path):
    evaluator = Evaluator(QRELS, "RR")
    with pytest.warns(TrecEvalWarning, match="in 1 of 8 topics, such as 't7'"):
        evaluator.evaluate(FORMS["trec"](run(*[falling(10)] * 7, rising(10)))).save(tmp_path / "old.json")
    assert EvalResult.read(tmp_path / "old.json").scored.misordered == 1
    with pytest.raises(InputError, match="--order"):
        evaluator.gate(tmp_path / "old.json", FORMS["trec"](run(*[falling(10)] * 8)), 0.1)


def test_the_c_style_call_warns_and_follows_the_scores():
    with pytest.warns(TrecEvalWarning, match="--order"):
        assert first(FORMS["trec"](run(rising(10))), strict_order=False) == "d9"


def test_distances_that_fall_are_refused_without_advising_distance():
    with pytest.raises(InputError, match="distances fall with the rank") as error:
        first(FORMS["trec"](run(rising(10)[::-1])), order="distance")
    assert "'distance'" not in str(error.value)


def test_a_bare_column_that_rises_is_ambiguous():
    tied_ranks = [1, 2, 3.5, 3.5, 5, 6, 7, 8, 9, 10]
    with pytest.raises(InputError, match=r"rises down the file.*order="):
        first(bare(tied_ranks))
    assert first(bare(tied_ranks), order="rank") == first(bare(rising(10)), order="distance") == "d0"
    assert first(bare(rising(10)[::-1])) == first(bare(range(1, 11))) == "d0"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"t0": {"a": 0.5}}, "needs ranks"),
        ([{"qid": "t0", "docno": "a", "score": 1}], "no rank column"),
        (io.StringIO("t0 Q0 a 0 2 x\nt0 Q0 b 0 1 x\n"), "ranks are all equal"),
    ],
)
def test_order_by_rank_needs_ranks(source, message):
    with pytest.raises(InputError, match=message):
        first(source, order="rank")


def test_distances_in_a_dict_go_lowest_first_and_a_list_keeps_its_order():
    assert first({"t0": {"a": 2, "b": 1}}, order="distance") == first({"t0": ["b", "a"]}, order="distance") == "b"
