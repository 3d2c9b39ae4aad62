# SPDX-License-Identifier: MIT
"""Asks whether one set of judgments can stand in for another: in its labels, its best system and its findings.

`rule` compares the two sets, and `result` has the records and their words.
"""

from .result import Agreement
from .rule import agree

__all__ = ["Agreement", "agree"]
