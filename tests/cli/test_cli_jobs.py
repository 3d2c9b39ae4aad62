"""The command's workers: when they start, that they change nothing, and that they end."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import ROOT, python

from trec_eval import InputError
from trec_eval.cli import jobs
from trec_eval.cli.jobs import Workers, allowed_cores

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
METHODS = [each for each in ("fork", "spawn") if each in multiprocessing.get_all_start_methods()]


def program(method):
    return ["-c", f"import multiprocessing as m, trec_eval.cli as c; m.set_start_method({method!r}); c.run()"]


def process_id(_, seconds):
    time.sleep(seconds)
    return os.getpid()


def stayed_here(workers, tasks):
    return [each == os.getpid() for each in workers.spread(process_id, None, tasks)]


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(jobs, "allowed_cores", lambda: 2)
    monkeypatch.setattr(jobs, "_WORTH_STARTING", 0.1)


def test_workers_start_once_the_tasks_prove_slow(two_cores):
    assert stayed_here(Workers(), [0, 0, 0]) == [True, True, True]
    assert stayed_here(Workers(), [0.06, 0, 0]) == [True, False, False]
    assert stayed_here(Workers(1), [0.06, 0, 0]) == [True, True, True]
    assert stayed_here(Workers(2), [0, 0]) == [False, False]
    assert multiprocessing.active_children() == []


def test_large_files_start_them_at_once(two_cores, write):
    small, large = write("small", "x"), write("large", "")
    os.truncate(large, 20_000_000)
    assert [Workers().reading(paths).count() for paths in ([small], [small, large], [large, "-"])] == [1, 2, 1]
    assert stayed_here(Workers().reading([large]), [0, 0]) == [False, False]


def test_at_most_eight_unless_asked(monkeypatch):
    monkeypatch.setattr(jobs, "allowed_cores", lambda: 64)
    assert (Workers().count(60), Workers(20).count()) == (8, 20)


def test_a_small_job_loads_nothing_for_workers(files):
    code = "import sys, trec_eval.cli as c; c.jobs = __import__('trec_eval.cli.jobs').cli.jobs"
    code += "; c.jobs._WORTH_STARTING = 60; c.main(); print(*sys.modules)"  # However busy this machine is.
    loaded = set(python("-S", "-c", code, "compare", files.qrels, *files.runs).stdout.split())
    assert "trec_eval.cli.commands.compare" in loaded
    assert not loaded & {
        "multiprocessing",
        "concurrent.futures",
        "shutil",
        "json",
        "trec_eval.cli.commands.gate",
        "trec_eval.cli.classic",
    }


@pytest.mark.parametrize(
    ("contents", "cores"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu.max": "200000 100000"}, 2),
        ({"a/b/cpu.max": "400000 100000", "a/cpu.max": "300000 100000"}, 3),
        ({"a/b/cpu.max": "10000 100000"}, 1),
        ({"a/b/cpu.max": "9900000 100000"}, 16),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
        ({"cpu/c/cpu.cfs_quota_us": "200000", "cpu/c/cpu.cfs_period_us": "50000"}, 4),
    ],
)
def test_the_quota_of_a_container(contents, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    every = {f"sys/fs/cgroup/{name}": text for name, text in contents.items()}
    for name, text in {**every, "proc/self/cgroup": "4:memory:/m\n2:cpu,cpuacct:/c\n0::/a/b"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert allowed_cores(str(tmp_path)) == cores


@pytest.mark.parametrize("allowed", [0, 1])
def test_where_processes_cannot_start_the_work_stays_here(allowed, monkeypatch):
    start, started = multiprocessing.process.BaseProcess.start, []

    def limited(process):
        if len(started) == allowed:
            raise BlockingIOError
        started.append(start(process))

    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", limited)
    assert stayed_here(Workers(2), [0, 0, 0]) == [True, True, True]
    assert multiprocessing.active_children() == []


def exit_at_once(_, task):
    os._exit(1)


def test_a_dead_worker_is_an_error():
    with pytest.raises(InputError, match="worker process died"):
        list(Workers(2).spread(exit_at_once, None, [1, 2]))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "words",
    [
        "pairs qrels.txt *.run --test bootstrap --resamples 200",
        "compare qrels.txt baseline.run cut.txt tweaked.run",
        "compare qrels.txt baseline.run late.txt early.txt",
        "compare {collection}/qrels baseline.run cut.txt",
        "compare {collection}/qrels baseline.run cut.txt --collections a,b",
        "compare {collection}/qrels baseline.run {collection}/run",
    ],
)
def test_output_warnings_and_errors_are_those_of_one_process(
    words, method, files, write, command, tmp_path, monkeypatch
):
    run = Path(files.pruned).read_text()
    write("cut.txt", run[run.index("q3 ") :])
    write("late.txt", run + "q1 Q0 a 1 oops t\n")
    write("early.txt", "q1 Q0 a 1 1 t\nq1 Q0 b 1 nan t\n")
    for name in "abcd":
        write(f"{name}/qrels", Path(files.qrels).read_text())
        write(f"{name}/run", run + f"q1 Q0 a 1 {name} t\n" * (name > "b"))
    monkeypatch.chdir(tmp_path)
    one = command(*words.split(), "--jobs=1")
    two = python(*program(method), *words.split(), "--jobs=2", cwd=tmp_path)
    assert (two.returncode, two.stdout, two.stderr) == (one.status, one.out, one.err)
    assert ("warning" in one.err) if "cut" in words else one.status == (0 if "pairs" in words else 2)
    assert "internal error" not in one.err


def session_of(leader):
    """The living processes that `leader` started, and their processor time in ticks."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(fields[3]) == leader != int(path.parent.name) and fields[0] != "Z":
            found[int(path.parent.name)] = int(fields[11])
    return found


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@linux_only
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_no_worker_outlives_the_command(name, method):
    # One task takes minutes, so a worker cannot just notice that no more are coming.
    words = ["simulate", "--skewness=1", "-n", "5000", "--test=bootstrap", "--resamples=10000000", "--jobs=2"]
    with subprocess.Popen([sys.executable, *program(method), *words], cwd=ROOT, start_new_session=True) as process:
        try:
            assert soon(lambda: sum(ticks > 30 for ticks in session_of(process.pid).values()) == 2)
            process.send_signal(getattr(signal, name))
            assert process.wait(60) == -getattr(signal, name)
            assert soon(lambda: not session_of(process.pid))
        finally:
            for each in [*session_of(process.pid)]:
                os.kill(each, signal.SIGKILL)
            process.kill()


@pytest.mark.parametrize(("platform", "started"), [("win32", 60), ("linux", 100)])
def test_windows_gets_no_more_workers_than_it_can_wait_on(monkeypatch, platform, started):
    from unittest import mock

    from trec_eval.cli import jobs, processes

    monkeypatch.setattr(jobs, "sys", mock.Mock(platform=platform))
    start = mock.Mock(return_value=False)
    monkeypatch.setattr(processes.Crew, "start", start)
    assert list(jobs.Workers(100).spread(max, 0, range(200))) == list(range(200))
    assert start.call_args.args[0] == started
