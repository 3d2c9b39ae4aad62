# SPDX-License-Identifier: MIT
"""The cautions that a verdict adds to its findings."""

from __future__ import annotations

from ..errors import counted
from .wording import some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..engine.doubts import Doubts
    from ..engine.pair import Comparison

_MOST_NAMED = 3


def shared_prefixes(separator: str, undone: str) -> str:
    """Say that clusters would undo something, such as "this pass", and how to give them."""
    typed = f"'{separator}'" if separator in "#|" else separator
    return (
        f'Topic ids share prefixes up to their last "{separator}", and clustering by them would undo {undone}. If such '
        f"topics are related, as the items of one query are, add --cluster-by-prefix {typed} (in Python, "
        "with_topics(cluster=...))."
    )


def cautions(doubts: Doubts) -> list[str]:
    sentences = []
    if doubts.separator:
        sentences.append(shared_prefixes(doubts.separator, _findings(doubts.related, doubts.complete)))
    if doubts.lopsided:
        sentences.append(
            f"Most topics tie, so a few lopsided differences carry {_findings(doubts.lopsided, doubts.complete)}. "
            "A rare large difference the other way is not ruled out; more topics would help."
        )
    return sentences


def _findings(findings: Sequence[Comparison], complete: bool) -> str:
    number = ("" if complete else "at least ") + counted(len(findings), "finding")
    return f"{number}: {some(map(_label, findings), _MOST_NAMED)}"


def _label(finding: Comparison) -> str:
    sample = finding.sample
    place = "" if sample.group is None else f" in {sample.group}"
    measure = f" ({sample.measure})" if sample.measure else ""
    return " against ".join(finding.names) + place + measure
