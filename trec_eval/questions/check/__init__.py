# SPDX-License-Identifier: MIT
"""Asks whether input is sound: what is wrong or suspect in each run, and how score files are read.

`rule` finds the faults of runs, `result` has their records and words, and `score_files` shows how scores are read.
"""

from .result import RunChecks
from .rule import check_runs
from .score_files import ScoresCheck, check_reading

__all__ = ["RunChecks", "ScoresCheck", "check_reading", "check_runs"]
