# SPDX-License-Identifier: MIT
"""Worker processes for one list of tasks. None outlives the command, however it ends.

Each has a pipe of its own, so any can be killed at any moment. The standard pool shares one, and can then wait for
ever on half a message. A forked worker also inherits the shared data, the qrels say, instead of unpickling it.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from contextlib import contextmanager, suppress
from contextvars import Context
from multiprocessing.connection import wait

from ..errors import InputError, TrecEvalWarning

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from multiprocessing.process import BaseProcess
    from typing import Any

    Work = tuple[Callable[[Any, Any], Any], Any]
    # The warnings, the error if there was one, and the outcome.
    Answer = tuple[list[Any], BaseException | None, Any]


class Crew:
    """A set of worker processes, which are killed when its `with` block ends."""

    def __init__(self) -> None:
        self._workers: dict[Any, BaseProcess] = {}  # By our end of the pipe.

    def __enter__(self) -> Crew:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in self._workers.values():
            worker.kill()
        for pipe, worker in self._workers.items():
            worker.join()
            pipe.close()

    def start(self, count: int, function: Callable[[Any, Any], Any], shared: Any) -> bool:
        """Starts the workers. Returns False if processes cannot start here."""
        safe_to_fork = sys.platform == "linux" and threading.active_count() == 1
        method = multiprocessing.get_start_method(allow_none=True) or ("fork" if safe_to_fork else "spawn")
        context: Any = multiprocessing.get_context(method)
        inherited = (function, shared) if method == "fork" else None
        try:
            for _ in range(count):
                ours, theirs = context.Pipe()
                with theirs, _ctrl_c_held_back():
                    worker = context.Process(target=_serve, args=(theirs, inherited), daemon=True)
                    worker.start()
                    self._workers[ours] = worker
            for pipe in self._workers:
                pipe.recv()
                if inherited is None:
                    pipe.send((function, shared))
        # A daemon process that tries to have children gets an AssertionError.
        except (OSError, EOFError, ImportError, AssertionError):
            return False
        return True

    def outcomes(self, tasks: Sequence[Any]) -> Iterator[Any]:
        """Yields the outcomes in the order of the tasks, whichever worker ends first."""
        waiting, idle = enumerate(tasks), list(self._workers)
        busy: dict[Any, int] = {}
        answers: dict[int, Answer] = {}
        for wanted in range(len(tasks)):
            try:
                while True:
                    while idle and (numbered := next(waiting, None)):
                        busy[idle[-1]] = numbered[0]
                        idle.pop().send(numbered[1])
                    if wanted in answers:
                        break
                    idle += wait(list(busy))
                    answers.update({busy.pop(pipe): pipe.recv() for pipe in idle if pipe in busy})
            except (EOFError, OSError) as cause:
                raise InputError("a worker process died, perhaps out of memory; try --jobs 1") from cause
            told, error, outcome = answers.pop(wanted)
            for message in told:
                warnings.warn(message, stacklevel=1)
            if error is not None:
                raise error
            yield outcome


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Blocks Ctrl-C. A new worker inherits that, so the signal cannot reach it before it has chosen to ignore it."""
    mask = getattr(signal, "pthread_sigmask", lambda *_: ())
    before = mask(getattr(signal, "SIG_BLOCK", None), {signal.SIGINT})
    try:
        yield
    finally:
        mask(getattr(signal, "SIG_SETMASK", None), before)


def _serve(pipe: Any, inherited: Work | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends us, so that there is one message.
    if hasattr(gc, "set_threshold"):
        gc.set_threshold(1_000_000)
    # The parent sees the pipe close, and says what there is to say.
    with suppress(EOFError, OSError, RuntimeError, MemoryError):
        threading.Thread(target=_end_with_parent, daemon=True).start()
        pipe.send("ready")
        work = inherited or pipe.recv()
        while True:
            # An empty context has no progress bar of the parent's.
            pipe.send(Context().run(_attempt, work, pipe.recv()))


def _attempt(work: Work, task: Any) -> Answer:
    error = outcome = None
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always", TrecEvalWarning)
        try:
            outcome = work[0](work[1], task)
        except Exception as caught:
            error = caught
    return [each.message for each in told], error, outcome


def _end_with_parent() -> None:
    parent: Any = multiprocessing.parent_process()
    wait([parent.sentinel])
    os._exit(0)
