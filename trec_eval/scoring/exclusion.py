# SPDX-License-Identifier: MIT
"""Documents to remove from every ranking, as BRIGHT and residual collections need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from .._lazy import Any
from ..errors import InputError, counted, quoted
from ..formats.rankings.labelled_qrels import split_lines
from ..formats.tables import json_text, values
from ..formats.tables.source import Source, is_file
from ..measures.judgments import Judgments, digest_of


class Exclusion:
    """`documents` is for judged topics only, and `digest` identifies it."""

    def __init__(self, exclude: Any, judgments: Judgments, encoding: str) -> None:
        qrels, listed = judgments.qrels, _checked(_read(exclude, encoding) if is_file(exclude) else exclude)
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


def _read(file: Any, encoding: str) -> Any:
    """Reads JSON, or lines that are all `topic document` or all TREC qrels."""
    with Source(file, encoding) as source:
        if source.opening()[:1] == "{":
            return json_text.read(source)
        lines = list(split_lines(source))
        are_pairs = all(len(row) == 2 for _, row in lines[:1])
        # Where ids are numbers, a round of judging in the second column could as well be an id.
        may_have_rounds = not all(values.is_number(row[2]) for _, row in lines if len(row) > 2)
        listed = defaultdict(list)
        for line, row in lines:
            if not (len(row) == 2 if are_pairs else _is_judgment(row, may_have_rounds)):
                raise source.error(
                    "expected every line to be `topic document`, or every line to be TREC qrels (`topic 0 document "
                    f"grade`); give each excluded document a line of its own. Found {quoted(' '.join(row))}",
                    line,
                )
            listed[row[0]].append(row[1] if are_pairs else row[2])
        return listed


def _is_judgment(row: list[str], may_have_rounds: bool) -> bool:
    if len(row) != 4:
        return False
    _, iteration, _, grade = row
    return values.is_number(grade) and (iteration in ("0", "Q0") or (may_have_rounds and values.is_number(iteration)))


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
