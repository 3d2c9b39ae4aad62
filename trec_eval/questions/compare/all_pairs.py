# SPDX-License-Identifier: MIT
"""Lays out all pairs."""

from __future__ import annotations

from ...render.document import Document, Table
from ..wording import sentence, too_few_collections
from . import leaderboard
from .paper_table import how_tested, paper_table
from .rule import Comparisons


def answers(comparisons: Comparisons) -> list[str]:
    overall = leaderboard.verdict(comparisons.findings)
    if comparisons.grouping != "collection":
        return overall
    if not comparisons.findings[0].claims_unseen:
        return [*overall, too_few_collections(len(comparisons.groups))]
    there = [leaderboard.pairs_that_differ(each, each.unseen) for each in comparisons.findings if each.unseen]
    return [*overall, " ".join(["On new collections like these:", *there])]


def document(comparisons: Comparisons, markers: str | None, verdict: list[str], details: list[Table]) -> Document:
    first = paper_table(comparisons, markers)
    ending = "" if first else sentence(*how_tested(comparisons))
    several = len(comparisons.findings) > 1
    boards = [leaderboard.table(each, ending, name_measure=several) for each in comparisons.findings if each.order]
    tables = [*([first] if first else []), *details, *boards]
    return Document(title=f"All pairs of {len(comparisons.systems):,} systems", tables=tables, verdict=verdict)
