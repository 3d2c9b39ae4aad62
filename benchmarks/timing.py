"""Time functions and whole processes, and lay out a result."""

import gc
import importlib
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
C_PROGRAM = os.environ.get("C_TREC_EVAL") or shutil.which("trec_eval")
HEADER = "| Job | Cores | Ours | Fastest peer | Ratio | Target |\n|:--|:--|--:|:--|--:|:--|"
_BUDGET = 1.5  # Seconds of repeats for each side; the best one counts.
# Run from a fresh, small process, because a child's peak memory starts at its parent's.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


@dataclass
class Timing:
    seconds: float
    megabytes: float = 0
    output: object = None
    cores: int = 1  # That it was free to use.

    def __str__(self):
        time_taken = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{1000 * self.seconds:.3g} ms"
        return time_taken + (f", {self.megabytes:,.0f} MB" if self.megabytes else "")


@dataclass
class Outcome:
    ours: Timing
    peers: dict = field(default_factory=dict)
    target: float = 0  # The least ratio.
    most_seconds: float = 0
    most_megabytes: float = 0

    def row(self, name):
        peer, ratio, checks, cores = "", "", {}, str(self.ours.cores)
        if self.peers:
            label, fastest = min(self.peers.items(), key=lambda item: item[1].seconds)
            cores += f" / {fastest.cores}"
            speedup = fastest.seconds / self.ours.seconds
            peer, ratio = f"{label}: {fastest}", f"{speedup:.2f}×" if speedup < 10 else f"{speedup:,.0f}×"
            if self.target:
                checks[f"{self.target:.2g}×" if self.target < 10 else f"{self.target}×"] = speedup >= self.target
        if self.most_seconds:
            checks[f"under {Timing(self.most_seconds)}"] = self.ours.seconds < self.most_seconds
        if self.most_megabytes:
            checks[f"under {self.most_megabytes} MB"] = self.ours.megabytes < self.most_megabytes
        target = checks and f"{', '.join(checks)}: {'met' if all(checks.values()) else 'MISSED'}"
        return f"| {name} | {cores} | {self.ours} | {peer} | {ratio} | {target or ''} |"


def optional(module):
    try:
        return importlib.import_module(module)
    except ImportError:
        return None


def _best(measure):
    """At least two tries, unless one takes very long: the first may warm a cache or a compiler."""
    start, timings = time.perf_counter(), [measure()]
    while time.perf_counter() - start < (30 if len(timings) < 2 else _BUDGET):
        timings.append(measure())
    return min(timings, key=lambda timing: timing.seconds)


def call(function):
    def measure():
        start = time.perf_counter()
        function()
        return Timing(time.perf_counter() - start)

    # The inputs are the caller's. Otherwise whichever side triggers a collection pays for walking them.
    gc.collect()
    gc.freeze()
    try:
        return _best(measure)
    finally:
        gc.unfreeze()


def process(*words, statuses="03"):
    def measure():
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, words)]
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        done = subprocess.run(launcher, cwd=ROOT, env=environment, capture_output=True, text=True, check=True)
        seconds, peak, status = done.stderr.split()[-3:]
        if status not in statuses + "1" * ("gate" in words):
            raise RuntimeError(done.stderr)
        return Timing(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), done.stdout)

    return _best(measure)


def python(*words, **options):
    return process(sys.executable, *words, **options)


def command(*words):
    """On one core, unless the words say otherwise."""
    jobs = () if "--jobs" in words else ("--jobs", 1)
    return python("-m", "trec_eval", *words, *jobs)


def on_all_cores(timing):
    return replace(timing, cores=len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count())


def default_command(*words):
    return on_all_cores(python("-m", "trec_eval", *words))


def beyond_bare_interpreter(timing):
    return Timing(timing.seconds - python("-c", "pass").seconds, timing.megabytes)
