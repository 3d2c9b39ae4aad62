# SPDX-License-Identifier: MIT
"""What the scores behind a model, an audit or a pilot were."""

from __future__ import annotations

from .._records import Record


class Subject(Record):
    measure: str
    conditions: tuple[str, ...] = ()  # Phrases, such as "relevance level 2".
    notes: tuple[str, ...] = ()  # Whole sentences.
    lower_is_better: bool = False

    @property
    def described(self) -> str:
        return f"{self.measure} ({'; '.join(self.conditions)})" if self.conditions else self.measure

    def settings(self) -> dict[str, str]:
        return {"measure": self.measure, "conditions": "; ".join(self.conditions)}
