# SPDX-License-Identifier: MIT
"""Spread tasks over any `concurrent.futures.Executor` without sending shared data with each.

An executor offers no way to count its workers or to address one. So a task goes out bare. A worker
that lacks the shared data (the qrels, say) answers so, and that task goes out again with the data,
which the worker then keeps. One task more than the workers seen so far stays in flight: it finds
the next idle worker.
"""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait

from ._lazy import Any
from .errors import InputError, quoted

_worker = threading.local()


class _Call:
    """One task. An object rather than arguments, which Dask would search for nested tasks."""

    def __init__(self, job: bytes, task: Any, work: tuple[Callable[[Any, Any], Any], Any] | None) -> None:
        self.job, self.task, self.work = job, task, work

    def __call__(self) -> tuple[bytes, bool, Any]:
        """Return the worker's identity, whether it ran the task, and the outcome."""
        state = vars(_worker)
        identity = state.setdefault("identity", os.urandom(16))
        if self.work is not None:
            state.update(job=self.job, work=self.work)
        if state.get("job") != self.job:
            return identity, False, None
        function, shared = state["work"]
        return identity, True, function(shared, self.task)


def distribute(
    function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any], executor: Executor
) -> Generator[Any, None, None]:
    """Yield outcomes in task order. The error raised is the first task's to fail, as in a plain loop."""
    if hasattr(executor, "get_executor"):  # Its `submit` gives futures of another kind.
        raise InputError("executor must be a concurrent.futures.Executor; for a Dask client, give its get_executor()")
    if not hasattr(executor, "submit"):
        raise InputError(f"executor must be a concurrent.futures.Executor; got {quoted(executor)}")
    job = os.urandom(16)
    waiting = deque((index, False) for index in range(len(tasks)))
    running: dict[Future[tuple[bytes, bool, Any]], int] = {}
    finished = {}
    workers: set[bytes] = set()
    try:
        for wanted in range(len(tasks)):
            while wanted not in finished:
                while waiting and len(running) <= len(workers):
                    index, with_data = waiting.popleft()
                    call = _Call(job, tasks[index], (function, shared) if with_data else None)
                    running[executor.submit(call)] = index
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    index = running.pop(future)
                    if future.exception() is None:
                        identity, ran, _ = future.result()
                        workers.add(identity)
                        if not ran:
                            waiting.appendleft((index, True))
                            continue
                    finished[index] = future
            yield finished.pop(wanted).result()[2]
    finally:
        for future in running:
            future.cancel()
