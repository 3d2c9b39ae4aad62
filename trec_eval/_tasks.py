# SPDX-License-Identifier: MIT
"""Run independent tasks, here or on the user's executor, with results in task order."""

from __future__ import annotations

from ._progress import tracked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Sequence
    from concurrent.futures import Executor
    from typing import TypeVar

    Shared = TypeVar("Shared")
    Task = TypeVar("Task")
    Outcome = TypeVar("Outcome")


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
