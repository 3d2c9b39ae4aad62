"""`trec-eval QRELS RUN`: the layout, and calls that are wrong."""

import pytest


def test_classic_layout_and_flags(write, command):
    qrels, run = write("qrels", "2 0 a 1\n10 0 a 2\n"), write("run", "2 Q0 a 1 1 x\n10 Q0 b 1 2 x\n10 Q0 a 2 1 last\n")
    lines = ["num_ret 10 2", "P_1 10 0.0000", "P_2 10 0.5000", "num_ret 2 1", "P_1 2 0.0000", "P_2 2 0.0000"]
    lines += ["runid all last", "num_ret all 3", "P_1 all 0.0000", "P_2 all 0.2500"]
    expected = "".join("{:<22}\t{}\t{}\n".format(*line.split()) for line in lines)
    assert command("-ql2", "-mP.2", "-m", "P.1", "-mnum_ret", "-mrunid", qrels, run).out == expected
    long = ["--query_eval_wanted", "--level_for_rel=2", "--measure", "P.1,2", "--measure=num_ret", "--nosummary"]
    assert command(qrels, run, *long).out == expected[: expected.index("runid")]
    assert [line.split()[0] for line in command("-mofficial", "-mP.7", qrels, run).out.splitlines()][-2:] == [
        "iprec_at_recall_1.00",
        "P_7",
    ]
    part = write("part", "2 Q0 a 1 1 x\n")
    assert "pass -c" in command(qrels, part).err
    assert [command(flag, "-mmap", qrels, part).out.split()[2] for flag in ("-c", "--skip-missing")] == [
        "0.5000",
        "1.0000",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-R nonsense Q B", "nonsense"),
        ("-Z absent Q B", "absent"),
        ("-D1 Q B", "debug"),
        ("-lx Q B", "number"),
        ("-x Q B", "-x"),
        ("Q", "got 1 file"),
        ("comapre Q B B", "did you mean compare"),
    ],
)
def test_bad_calls_get_one_line(words, message, files, command):
    result = command(*({"Q": files.qrels, "B": files.baseline}.get(word, word) for word in words.split()))
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
