# SPDX-License-Identifier: MIT
"""Asks why two runs differ: which relevant documents moved, and what the unjudged ones could change.

`topics` compares the two rankings of one topic, `rule` compares the runs, and `result` has the results and their words.
"""

from .result import RunDiff, UnjudgedBounds
from .rule import run_diff

__all__ = ["RunDiff", "UnjudgedBounds", "run_diff"]
