# SPDX-License-Identifier: MIT
"""Computes BEIR's Hole, for which a document counts as seen if it is judged for any topic."""

from __future__ import annotations

from ..formats.rankings.retrieved import Retrieved
from .judgments import Judgments
from .ranking import View


def _judged_anywhere(judgments: Judgments) -> set[str]:
    return set().union(*judgments.qrels.values())


def view(judgments: Judgments, topic: str, retrieved: Retrieved, seen: View) -> list[bool]:
    """Tells whether the document at each rank is judged for some topic."""
    documents = seen.narrow(retrieved, judgments.qrels[topic]).best_first()
    return list(map(judgments.keep(_judged_anywhere).__contains__, documents))


def hole(judged: list[bool], cutoff: int) -> float:
    return judged[:cutoff].count(False) / cutoff
