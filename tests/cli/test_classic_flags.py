"""Each flag of the C-style call is honoured or refused."""

import pytest

from trec_eval import EvalResult


@pytest.fixture
def call(command, write):
    def run(flags, qrels="1 0 a 1\n1 0 b 2\n", run="1 Q0 z 1 3 x\n1 Q0 a 2 2 x\n1 Q0 b 3 1 x\n"):
        done = command(*flags.split(), write("qrels", qrels), write("run", run))
        done.values = {line.split()[0]: line.split()[2] for line in done.out.splitlines()}
        return done

    return run


@pytest.mark.parametrize(
    ("flags", "value"),
    [("", "0.5000"), ("-l2 -l 2", "0.3333"), ("-M 1.0", "0.0000"), ("-J", "1.0000"), ("--order distance", "1.0000")],
)
def test_a_flag_changes_the_value(flags, value, call):
    assert call(f"-m recip_rank {flags}").values == {"recip_rank": value}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-l1 -l2", "-l is given twice"),
        ("-M5 --Max_retrieved_per_topic=6", "-M is given twice"),
        ("-M 1.5", "whole number"),
        ("-l 0.5", "--fractional-grades"),
        ("--column topic", "ROLE=NAME"),
        ("--column topic=a --column topic=b", "once for each role"),
        ("--column topic=a", "no effect"),
        ("--order best", "order must be one of"),
        ("--exclude - -Z -", "only one file"),
        ("-T other", "not supported"),
        ("-D 1", "not supported"),
    ],
)
def test_a_flag_that_cannot_be_honoured(flags, message, call):
    done = call(flags)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_fractional_grades_and_level(call):
    assert call("-m num_rel --fractional-grades -l 0.75", "1 0 a 0.5\n1 0 b 0.75\n").values == {"num_rel": "1"}


def test_columns(call):
    assert call("-m RR --column grade=stars", "qid,doc,stars\n1,b,1\n").values == {"recip_rank": "0.3333"}


def test_exclude_is_read_and_not_overwritten(call, write):
    path = write("exclude", "1 z\n")
    assert call(f"-m RR --exclude {path}").values == {"recip_rank": "1.0000"}
    assert "also an input" in call(f"--exclude {path} --save {path}").err


def test_each_save_is_written(call, tmp_path):
    call(f"-m RR --save {tmp_path}/a.json --save {tmp_path}/b.json")
    assert [EvalResult.read(tmp_path / name)["1"]["RR"] for name in ("a.json", "b.json")] == [0.5, 0.5]


def test_scores_that_contradict_the_ranks_decide_with_one_warning(call):
    done = call("-m RR", "1 0 d12 1\n", "".join(f"1 Q0 d{rank} {rank} {rank / 10} x\n" for rank in range(1, 13)))
    assert done.values == {"recip_rank": "1.0000"}
    assert done.err.count("warning") == 1


def test_the_order_of_measures_is_that_of_c(call):
    assert list(call("-m ndcg -m ideal_dcg -m dcg").values) == ["dcg", "ideal_dcg", "ndcg"]


def test_a_format_has_its_own_default_measures(call):
    assert list(call("-R qrels_jg").values)[:3] == ["runid", "num_q", "map_avgjg"]
