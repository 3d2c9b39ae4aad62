# SPDX-License-Identifier: MIT
"""The worker processes behind `--jobs`."""

from __future__ import annotations

import signal
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import active_children

from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


@contextmanager
def process_pool(jobs: int) -> Iterator[Executor]:
    """Workers ignore Ctrl-C. The parent ends them, so there is one message and no wait for their tasks."""
    others = set(active_children())
    with ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            yield pool
        except BrokenExecutor as error:
            raise InputError("a worker process died, perhaps out of memory; try fewer --jobs") from error
        except BaseException:
            for worker in set(active_children()) - others:
                worker.terminate()
            raise
