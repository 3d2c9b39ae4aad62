# SPDX-License-Identifier: MIT
"""The column names that other tools use, and how to find ours among a table's."""

from __future__ import annotations

from ..errors import InputError, listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# Best name first: PyTerrier's frames have `docno` beside an internal `docid`, and `qid` beside `query`.
NAMES = {
    "topic": ("query_id", "qid", "topic_id", "topic", "query"),
    "document": ("docno", "doc_id", "corpus_id", "document_id", "pid", "passage_id", "document", "doc"),
    "score": ("score", "sim", "similarity"),
    "rank": ("rank",),
    "grade": ("relevance", "rel", "label", "grade", "judgment", "judgement", "score"),
    "system": ("name", "system", "run", "run_id"),
    "measure": ("measure", "metric"),
    "value": ("value", "score"),
    "assessor": ("assessor", "assessor_id"),
    "collection": ("collection", "collection_id"),
}
FACETS = ("assessor", "collection")
SWAPPED = "Are the qrels and the run swapped?"


def plain(name: object) -> str:
    """`Query-ID`, `query id` and `queryId` are one name."""
    return "".join(filter(str.isalnum, str(name).lower()))


def find(header: Iterable[object], role: str) -> int | None:
    names = list(map(plain, header))
    for name in map(plain, NAMES[role]):
        if names.count(name) > 1:
            raise InputError(f"two columns are named {name!r}")
        if name in names:
            return names.index(name)
    return None


def require(header: Sequence[object], role: str) -> int:
    position = find(header, role)
    if position is None:
        raise InputError(f"no {role} column: expected one of {', '.join(NAMES[role])}; found {listed(header, 12)}")
    return position


def locate(header: Sequence[object], kind: str) -> tuple[tuple[int, int, int], str]:
    """The positions of topic, document and value in a "run" or "qrels", and what the value is."""
    topic, document = require(header, "topic"), require(header, "document")
    has_rank, score, grade = find(header, "rank") is not None, find(header, "score"), find(header, "grade")
    if kind == "qrels":
        if has_rank and grade in (None, score):
            raise InputError(f"a rank column and no grades: this is a run. {SWAPPED}")
        role = "grade"
    elif score is None and not has_rank and grade is not None:
        raise InputError(f"grades and no score column: these are qrels. {SWAPPED}")
    else:
        role = "rank" if score is None and has_rank else "score"
    return (topic, document, require(header, role)), role
