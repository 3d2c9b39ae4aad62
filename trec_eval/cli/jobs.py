# SPDX-License-Identifier: MIT
"""When the command starts worker processes, and how many. Work too small to gain loads nothing for them."""

from __future__ import annotations

import os
import sys
from time import perf_counter

from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable, Sequence
    from concurrent.futures import Executor
    from typing import Any
else:
    Executor = object

_USUAL_MOST, _MOST = 8, 1024
# On Windows, Python waits on at most 63 handles at once, and from 3.13 on at most 60. Each worker has one.
_MOST_ON_WINDOWS = 60
# Seconds of work that repay the start of workers. Linux forks them; elsewhere each starts Python afresh.
_WORTH_STARTING = 0.15 if sys.platform == "linux" else 1.0
_ENOUGH_TO_JUDGE = 0.03  # The first tasks also pay for imports.
_BYTES_A_SECOND = 150e6
_COMPRESSED, _EXPANSION = (".gz", ".bz2", ".xz"), 5


class Workers(Executor):
    """What the command passes as `executor=`. It has `spread` in place of `submit`, and needs no closing.

    `jobs` workers start whenever there are several tasks. With None, tasks run here until the time that they take,
    or the size of their files, shows that workers would gain.
    """

    def __init__(self, jobs: int | None = None, expected_seconds: float = 0.0) -> None:
        if jobs is not None and not 1 <= jobs <= _MOST:
            raise InputError(f"--jobs must be from 1 to {_MOST:,}; got {jobs}")
        self._jobs, self._expected_seconds = jobs, expected_seconds

    def reading(self, paths: Iterable[str]) -> Workers:
        """Gives the workers for tasks that read these files."""
        size = 0
        for path in paths:
            if is_stream(path):
                return Workers(1)
            if os.path.isfile(path):
                size += os.path.getsize(path) * (_EXPANSION if path.endswith(_COMPRESSED) else 1)
        return Workers(self._jobs, size / _BYTES_A_SECOND)

    def count(self, seconds: float = 0.0) -> int:
        """Counts the workers that would share work that takes this long, or as long as its files suggest."""
        if not self._is_worth_it(seconds):
            return 1
        wanted = self._jobs or min(allowed_cores(), _USUAL_MOST)
        return min(wanted, _MOST_ON_WINDOWS) if sys.platform == "win32" else wanted

    def _is_worth_it(self, seconds: float) -> bool:
        return self._jobs is not None or max(seconds, self._expected_seconds) >= _WORTH_STARTING

    def spread(
        self, function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any]
    ) -> Generator[Any, None, None]:
        """Yield `function(shared, task)` for each task, with the warnings and the error that a plain loop gives."""
        spent = latest = 0.0
        decided = False
        for done, task in enumerate(tasks):
            left = len(tasks) - done
            ahead = left * max(latest, spent / done) if spent > _ENOUGH_TO_JUDGE else 0.0
            if not decided and left > 1 and self._is_worth_it(ahead):
                decided = True
                if (count := min(self.count(ahead), left)) > 1:
                    from .processes import Crew

                    with Crew() as crew:
                        if crew.start(count, function, shared):
                            yield from crew.outcomes(tasks[done:])
                            return
            began = perf_counter()
            outcome = function(shared, task)
            latest = perf_counter() - began
            spent += latest
            yield outcome


def is_stream(path: str) -> bool:
    """Tells whether a path is a pipe or a name such as /dev/stdin, which only this process can read, and once."""
    is_special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return path == "-" or is_special or os.path.abspath(path).startswith(("/dev/fd/", "/dev/std", "/proc/"))


def allowed_cores(root: str = "/") -> int:
    """Counts the cores that this process may run on, or fewer if its container has a quota of processor time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for line in _words(root, "proc/self/cgroup"):
        _, controllers, group = [*line.split(":", 2), "", ""][:3]
        if controllers and "cpu" not in controllers.split(","):
            continue
        # A group is held to the quota of each group above it too. A container sees its own group at the top.
        steps = group.split("/")
        for depth in range(1, len(steps) + 1):
            folder = os.path.join(root, "sys/fs/cgroup", "cpu" if controllers else "", *steps[:depth])
            names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            limit = [word for name in names for word in _words(folder, name)]
            if len(limit) == 2 and all(map(str.isdecimal, limit)):  # No quota is written max or -1.
                cores = min(cores, max(round(int(limit[0]) / int(limit[1])), 1))
    return cores


def _words(folder: str, name: str) -> list[str]:
    try:
        with open(os.path.join(folder, name), encoding="utf-8", errors="replace") as file:
            return file.read().split()
    except OSError:
        return []
