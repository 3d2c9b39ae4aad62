"""The command as a program: flags, exit statuses, terminals and files."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, python

from trec_eval.cli import SUBCOMMANDS
from trec_eval.cli.options import FORMATS

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes, links and terminals")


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
        ("-R prefs Q B", "not supported"),
        ("-Z file Q B", "z-scores"),
        ("-D1 Q B", "debug"),
        ("-lx Q B", "whole number"),
        ("-x Q B", "-x"),
        ("Q", "got 1 file"),
        ("comapre Q B B", "did you mean compare"),
        ("compare Q B", "needs QRELS BASELINE"),
        ("compare B Q Q", "swapped"),
        ("compare Q B B --test wilcoxon", "refused"),
        ("compare Q B B --correction x", "correction must be"),
        ("compare Q B B --alpha 2", "alpha"),
        ("compare Q B B --resamples many", "--resamples"),
        ("compare Q B B --jobs 0", "--jobs"),
        ("pairs Q B B -m map -m RR", "one measure"),
        ("gate Q B B", "--margin"),
        ("gate Q B B --margin -1", "margin"),
        ("power", "--sd"),
        ("simulate --null sgn --skewness 1", "sgn takes"),
    ],
)
def test_bad_calls_get_one_line(words, message, files, command):
    result = command(*({"Q": files.qrels, "B": files.baseline}.get(word, word) for word in words.split()))
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_every_command_in_every_format(name, files, command, tmp_path):
    runs = [files.qrels, *files.runs]
    words = {
        "gate": [files.qrels, files.baseline, files.reranked, "--margin", "0.01"],
        "audit": [*runs, "--trials", "2"],
        "simulate": ["--skewness", "1", "-n", "5", "9", "--trials", "20"],
        "demo": [],
    }.get(name, runs)
    for form, suffix in FORMATS.items():
        if form == "svg" and name in ("power", "model"):
            assert "no plot" in command(name, *words, "--format", form).err
            continue
        printed, path = command(name, *words, "--format", form), tmp_path / f"out{suffix}"
        assert (printed.status, printed.err, command(name, *words, "-o", path).out) == (0, "", "")
        assert path.read_text(encoding="utf-8") == printed.out != ""
    assert json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))["rows"]


def test_power_from_a_pilot_equals_power_from_its_sd(files, command):
    pilot = json.loads(command("power", files.qrels, files.baseline, files.pruned, "--format", "json").out)
    [row] = json.loads(command("compare", files.qrels, files.baseline, files.pruned, "-mmap", "--format", "json").out)[
        "rows"
    ]
    assert pilot["sd"] == pytest.approx(row["diff"] / row["effect_size"])
    assert json.loads(command("power", "--sd", pilot["sd"], "-n", 50, "--format", "json").out) == pilot


@posix_only
def test_output_never_overwrites_an_input(files, command, tmp_path):
    before = Path(files.pruned).read_bytes()
    (tmp_path / "link").symlink_to(files.pruned)
    for target in (files.pruned, tmp_path / "link"):
        assert "also an input" in command("compare", files.qrels, *files.runs, "-o", target).err
        assert "also an input" in command("--save", target, files.qrels, files.pruned).err
    assert command("compare", files.qrels, files.baseline, "absent", "-o", files.pruned).status == 2
    assert Path(files.pruned).read_bytes() == before


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_terminal_without_triangles(encoding):
    done = python("-m", "trec_eval", "demo", env={"PYTHONIOENCODING": encoding})
    assert (done.returncode, done.stderr) == (0, "")
    assert "^ / v: significantly" in done.stdout
    assert "synthetic" in done.stdout


@posix_only
def test_a_closed_pipe_is_quiet_and_keeps_the_status(files):
    reading, writing = os.pipe()
    os.close(reading)
    for words, status in ((["demo"], 0), (["gate", files.qrels, files.baseline, files.pruned, "--margin=0"], 1)):
        done = python("-m", "trec_eval", *words, stdout=writing)
        assert (done.returncode, done.stderr) == (status, "")
    os.close(writing)


@posix_only
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_progress_on_a_terminal_then_ctrl_c(jobs):
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "trec_eval", "simulate", "--jobs", jobs],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=terminal,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        assert select.select([screen], [], [], 60)[0]
        seen = os.read(screen, 4096)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.wait(60), process.stdout.read()) == (130, b"")
    with contextlib.suppress(OSError):
        while more := os.read(screen, 4096):
            seen += more
    os.close(screen)
    assert b"trials [" in seen
    assert seen.endswith(b"trec-eval: interrupted\r\n")
    assert b"Traceback" not in seen
