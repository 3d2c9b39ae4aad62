# SPDX-License-Identifier: MIT
"""Where scores came from, so that unlike ones are never compared."""

from __future__ import annotations

from ..errors import InputError, quoted
from ..measures.scorer import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..measures.judgments import Judgments


class Provenance:
    """The options and the judgments. Hashing those costs time, so it waits until it is needed."""

    def __init__(self, options: Options, judgments: Judgments | str) -> None:
        self.options = options
        self._judgments = judgments

    @property
    def digest(self) -> str:
        """SHA-256 of the judgments, whatever their order or format. Saved results hold it."""
        if not isinstance(self._judgments, str):
            self._judgments = self._judgments.digest()
        return self._judgments

    def __reduce__(self) -> tuple[Any, ...]:
        return Provenance, (self.options, self.digest)

    def require_same(self, other: Provenance, name: str) -> None:
        ours, theirs = self.options.as_dict(), other.options.as_dict()
        for option, value in ours.items():
            if theirs[option] != value:
                problem = f"{option} is {theirs[option]} there and {value} here"
                if option == "exclude":
                    problem = "exclude does not name the same documents"
                raise InputError(f"{quoted(name)} was evaluated with different options: {problem}")
        if self._judgments is not other._judgments and self.digest != other.digest:
            raise InputError(f"{quoted(name)} was evaluated against different judgments; evaluate it again")


def describe(options: Options | None) -> list[str]:
    """Phrases for the options that are not at their defaults."""
    if options is None:
        return []
    phrases = [
        options.relevance_level != 1 and f"relevance level {options.relevance_level}",
        options.judged_docs_only and "judged documents only",
        options.max_docs_per_topic and f"top {options.max_docs_per_topic:,} documents",
        options.num_docs_in_coll and f"{options.num_docs_in_coll:,} documents in the collection",
        options.ignore_identical_ids and "documents with the topic's id removed",
        options.exclude and "excluded documents removed",
        options.skip_missing and "topics that no run answers left out",
    ]
    return [phrase for phrase in phrases if isinstance(phrase, str)]
