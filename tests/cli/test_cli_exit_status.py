"""Status 1 means a regression, and nothing else."""

import contextlib
import os
import select
import signal
import subprocess
import sys

import pytest
from support import ROOT, python

from trec_eval import Scores
from trec_eval.cli.vocabulary import SUBCOMMANDS

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes, links and terminals")


@posix_only
def test_a_closed_pipe_is_quiet_and_keeps_the_status(files):
    reading, writing = os.pipe()
    os.close(reading)
    for words, status in ((["demo"], 0), (["gate", files.qrels, files.baseline, files.pruned, "--margin=0"], 1)):
        done = python("-m", "trec_eval", *words, stdout=writing)
        assert (done.returncode, done.stderr) == (status, "")
    os.close(writing)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("$3 $5 >/dev/full", 2),
        ("$3 $4 >/dev/full 2>/dev/full", 2),
        ("$3 $4 >&-", 2),
        ("$3 $4 >&- 2>&-", 2),
        ("-h >/dev/full", 2),
        ("$3 absent 2>/dev/full", 2),
        ("$3 absent 2>&-", 2),
        ("$3 - <&-", 2),
        ("$3 $4 2>&-", 0),
        ("$3 $5 2>&-", 1),
        # A warning that cannot be shown does not change the verdict.
        ("$3 - 2>/dev/full < <(grep -v '^q1 ' $4)", 0),
    ],
)
def test_closed_and_full_streams(words, status, files):
    script = f'"$1" -m trec_eval gate --margin 0.1 -m map $2 {words}'
    arguments = [sys.executable, files.qrels, files.baseline, files.reranked, files.pruned]
    done = subprocess.run(["bash", "-c", script, "-", *arguments], cwd=ROOT, capture_output=True, check=False)
    assert done.returncode == status
    assert b"Traceback" not in done.stderr
    assert b"internal error" not in done.stderr
    assert b"trec-eval:" not in done.stdout


@pytest.mark.parametrize("error", [ZeroDivisionError("two\nlines"), RecursionError(), MemoryError(), OSError()])
def test_a_bug_of_ours_is_no_regression(error, files, command, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(Scores, "gate", fail)
    result = command("gate", files.qrels, files.baseline, files.pruned, "--margin=0")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text.replace('"topics"', '"topic"'),
        lambda text: text.replace('"label"', '"lable"'),
        lambda text: text.replace('"options": {', '"options": {"x": [], '),
    ],
)
def test_a_damaged_baseline_is_bad_input(damage, files, command, tmp_path):
    saved = tmp_path / "saved.json"
    command("-mmap", "--save", saved, files.qrels, files.baseline)
    saved.write_text(damage(saved.read_text()))
    result = command("gate", files.qrels, saved, files.pruned, "--margin=0")
    assert (result.status, "saved.json" in result.err, "internal error" in result.err) == (2, True, False)


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_help_groups_its_options(name, command):
    result = command(name, "-h")
    assert (result.status, result.err, "\noutput:\n" in result.out) == (0, "", True)
    assert not {"options:", "optional arguments:"} & set(result.out.splitlines())


@pytest.mark.parametrize(
    "words", [["--bad\x1b[2J"], ["--format", "\x1b[2J"], ["\x1b[2J", "a", "b"], ["-o", "\x1b[2J/a"]]
)
def test_control_characters_are_spelled_out_in_messages(words, command):
    result = command("compare", *words)
    assert (result.status, "\x1b" in result.err, "\\x1b" in result.err) == (2, False, True)


def test_control_characters_are_spelled_out_in_results(files, command, tmp_path):
    words = ["gate", files.qrels, files.baseline, f"a\x1b[2J={files.pruned}", "--margin=0"]
    for result in (command(*words), command(*words, "-o", tmp_path / "gate.md")):
        assert (result.status, "\x1b" in result.out, "a\\x1b" in result.out) == (1, False, True)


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
