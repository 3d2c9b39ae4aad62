# SPDX-License-Identifier: MIT
"""Runs independent tasks, here or on the user's executor, and tells a caller how far they have come."""

from __future__ import annotations

from contextvars import ContextVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
    from concurrent.futures import Executor
    from typing import TypeVar

    Shared = TypeVar("Shared")
    Task = TypeVar("Task")
    Outcome = TypeVar("Outcome")
    Step = TypeVar("Step")


def run_tasks(
    function: Callable[[Shared, Task], Outcome],
    shared: Shared,
    tasks: Sequence[Task],
    executor: Executor | None,
    stage: str,
) -> list[Outcome]:
    """Return `function(shared, task)` for each task. The error raised is the first task's to fail."""
    outcomes: Generator[Outcome, None, None]
    if executor is None:
        outcomes = (function(shared, task) for task in tasks)
    elif hasattr(executor, "spread"):  # The command's workers, which decide for themselves whether to start.
        outcomes = executor.spread(function, shared, tasks)
    else:
        from ._workers import distribute

        outcomes = distribute(function, shared, tasks, executor)
    try:
        return list(tracked(outcomes, stage, len(tasks)))
    finally:
        outcomes.close()


_listener: ContextVar[report_progress | None] = ContextVar("listener", default=None)


class report_progress:
    """Within a `with` block, call `callback(stage, done, total)` as work advances.

    The stages are "runs", "comparisons", "resamples" and "trials". An exception from the callback
    stops the work.
    """

    def __init__(self, callback: Callable[[str, int, int], object]) -> None:
        self._callback = callback
        self._busy = False

    def __enter__(self) -> None:
        self._token = _listener.set(self)

    def __exit__(self, *exception: object) -> None:
        _listener.reset(self._token)


def tracked(steps: Iterable[Step], stage: str, total: int) -> Iterator[Step]:
    """Yield `steps`, reporting each. Of nested loops, the outermost with several steps reports."""
    listener = _listener.get()
    if listener is None or listener._busy or total < 2:
        yield from steps
        return
    listener._busy = True
    try:
        listener._callback(stage, 0, total)
        for done, step in enumerate(steps, 1):
            yield step
            listener._callback(stage, done, total)
    finally:
        listener._busy = False


def resample_batches(resamples: int, most: int) -> Iterator[int]:
    """The sizes of batches of at most `most`, reported as they are taken."""
    starts = range(0, resamples, most)
    return (min(most, resamples - start) for start in tracked(starts, "resamples", len(starts)))
