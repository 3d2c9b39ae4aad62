# SPDX-License-Identifier: MIT
"""Tell a caller how far long work has come."""

from __future__ import annotations

from contextvars import ContextVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import TypeVar

    Step = TypeVar("Step")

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
