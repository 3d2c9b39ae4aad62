# SPDX-License-Identifier: MIT
"""Documents to remove from every ranking, as BRIGHT and residual collections need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..errors import InputError, counted, quoted
from ..formats.rankings.labelled import split_lines
from ..formats.tables import json_text, values
from ..formats.tables.source import Source, is_file
from ..measures.judgments import digest_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..measures.judgments import Judgments


class Exclusion:
    """`documents` is for judged topics only, and `digest` identifies it."""

    def __init__(self, exclude: Any, judgments: Judgments) -> None:
        qrels, listed = judgments.qrels, _checked(_read(exclude) if is_file(exclude) else exclude)
        if listed and listed.keys().isdisjoint(qrels):
            raise InputError(
                f"exclude has no topic in common with the qrels: it has ids such as {quoted(min(listed))}, and the "
                f"qrels such as {quoted(min(qrels))}"
            )
        self.documents = {
            topic: frozenset(listed[topic]) for topic in sorted(listed) if topic in qrels and listed[topic]
        }
        self.digest = (
            digest_of([topic, sorted(each)] for topic, each in self.documents.items()) if self.documents else None
        )
        wanted = sum(qrels[topic].get(each, 0) > 0 for topic, documents in self.documents.items() for each in documents)
        note = f"The qrels give a positive grade to {counted(wanted, 'excluded document')}, which no run can now find."
        self.notes = [note] if wanted else []


def _read(file: Any) -> Any:
    with Source(file) as source:
        if source.opening()[:1] == "{":
            return json_text.read(source)
        listed = defaultdict(list)
        for line, row in split_lines(source):
            if len(row) not in (2, 4):
                raise source.error(f"expected `topic document`, or a line of TREC qrels: {quoted(' '.join(row))}", line)
            listed[row[0]].append(row[len(row) // 2])
        return listed


def _checked(exclude: Any) -> dict[str, set[str]]:
    if not isinstance(exclude, Mapping):
        raise InputError(f"exclude must be {{topic: documents}} or a file; got {quoted(exclude)}")
    listed: dict[str, set[str]] = defaultdict(set)
    for topic, documents in exclude.items():
        if isinstance(documents, (str, bytes)) or not isinstance(documents, Iterable):
            raise InputError(f"exclude must give topic {quoted(topic)} a list of documents; got {quoted(documents)}")
        listed[values.identifier(topic, "topic id in exclude")].update(
            values.identifier(document, "document id in exclude") for document in documents
        )
    return listed
