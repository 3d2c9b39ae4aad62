"""The C tool's -Z."""

import io

import pytest

from trec_eval import InputError, evaluate


def lines(reference):
    result = evaluate({"1": {"a": 1}, "2": {"a": 1}}, {"1": ["a"], "2": ["b", "a"]}, "num_q num_ret RR")
    return [line.split() for line in result.to_trec(per_topic=True, z_scores=io.StringIO(reference)).splitlines()]


REFERENCE = "1 recip_rank 0.5 0.25\n2 recip_rank 0.75 0.5\n1 num_ret 1 0\n2 num_ret 1 0\n"


def test_values_are_converted_before_they_are_summed_up():
    assert [value for _, _, value in lines(REFERENCE)] == [
        *["0.0000", "2.0000", "-1000000.0000", "-0.5000"],
        *["2.0000", "-1000000.0000", "0.7500"],
    ]
    assert [name for name, _, _ in lines(REFERENCE)[-3:]] == ["Znum_q", "Znum_ret", "Zrecip_rank"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2 num_ret 1 0\n", "", "<file>: no mean and sd for topic '2' and measure 'num_ret'"),
        ("0.75 0.5", "0.75", "line 2: expected"),
        ("0.75 0.5", "0.75 -1", "line 2: expected"),
        ("0.75 0.5", "nan 1", "line 2: expected"),
        ("2 num_ret 1", "1 num_ret 2", "line 4: topic '1' has two different lines"),
    ],
)
def test_bad_files(old, new, message):
    with pytest.raises(InputError, match=message):
        lines(REFERENCE.replace(old, new))
