"""A run whose scores contradict its ranks is refused, until `order` says which to follow."""

import io

import pytest

from trec_eval import InputError, TrecEvalWarning, read_run

FORMS = {
    "trec": lambda rows: io.StringIO("".join(f"{t} Q0 {d} {rank} {s} x\n" for t, d, rank, s in rows)),
    "csv": lambda rows: io.StringIO("qid,docno,rank,score\n" + "".join(f"{t},{d},{r},{s}\n" for t, d, r, s in rows)),
    "rows, upside down": lambda rows: [dict(zip(["qid", "docno", "rank", "score"], row)) for row in rows[::-1]],
    "hits": lambda rows: {t: [{"id": d, "rank": r, "score": s} for u, d, r, s in rows if u == t] for t, *_ in rows},
}


def run(*topics):
    return [(f"t{t}", f"d{at}", at + 1, score) for t, scores in enumerate(topics) for at, score in enumerate(scores)]


def rising(count):
    return [0.5 + at for at in range(count)]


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
