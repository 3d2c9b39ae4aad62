# SPDX-License-Identifier: MIT
"""What a check of runs found, and its words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..._lazy import Any
from ..._records import Record
from ...errors import counted
from ...render.document import Cell, Document, Style, Table, count, number, sentences
from ..result import Result
from ..wording import some

TOP = 10
_TONES = {"error": -1, "warning": 0, "ok": 1}
_LISTS_OF_TOPICS = {
    "unanswered_topics": "not answered",
    "deep_topics": "too deep",
    "misranked_topics": "misranked",
    "unknown_topics": "unknown",
}


class RunCheck(Record):
    """What one run holds. A figure is None where the run cannot be read, or has nothing to base it on.

    Attributes:
        errors: Why the run cannot be used, if so.
        warnings: What is legal, but may not be meant.
        answered: How many topics of the qrels, or of the list, it answers. `unanswered_topics` has the others.
        unknown: How many of its topics the qrels or the list lack. `unknown_topics` has their ids.
        min_depth: The fewest documents in one of its topics.
        max_depth: The most documents in one of its topics. `deep_topics` has the topics that pass the limit.
        judged_at_10: The judged share of its top ten, averaged over the answered topics.
        ties: How many documents have the score of the one above them.
        contradictions: In how many topics a better rank has a worse score. `misranked_topics` has their ids.
        tags: The names that a TREC run gives itself.
        copy_of: The first other run that ranks the same documents in the same order on every topic.
    """

    run: str
    errors: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    answered: int | None = None
    unknown: int | None = None
    min_depth: int | None = None
    max_depth: int | None = None
    judged_at_10: float | None = None
    ties: int | None = None
    contradictions: int | None = None
    tags: tuple[str, ...] = ()
    copy_of: str | None = None
    unanswered_topics: tuple[str, ...] = ()
    unknown_topics: tuple[str, ...] = ()
    deep_topics: tuple[str, ...] = ()
    misranked_topics: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        """The worst that was found: "error", "warning" or "ok"."""
        return "error" if self.errors else "warning" if self.warnings else "ok"


class Check(Result):
    """A result that passes unless it found bad input."""

    @property
    def passed(self) -> bool:
        """Whether no error was found. It is also the truth value of the result."""
        raise NotImplementedError

    @property
    def exit_code(self) -> int:
        """The status for a shell: 0 if it passed, else 2."""
        return 0 if self.passed else 2

    def __bool__(self) -> bool:
        return self.passed


class RunChecks(Check):
    """What `check_runs` found. It has a row for each run."""

    _checks: Sequence[RunCheck]  # A system within one run may have the name of another run.
    _copies: Mapping[str, str]  # For each warning that a run is a copy, one sentence that names all the copies.
    _topics: int
    _has_judgments: bool
    _max_depth: int | None
    _notes_on_qrels: Sequence[str]

    @property
    def runs(self) -> Mapping[str, RunCheck]:
        """Each run's figures, errors and warnings, by name."""
        return {each.run: each for each in self._checks}

    @property
    def passed(self) -> bool:
        """Whether no run has an error. Warnings do not count. It is also the truth value of the result."""
        return not any(each.errors for each in self._checks)

    def _document(self, style: Style) -> Document:
        failures_first = sorted(self._checks, key=lambda each: _TONES[each.status])
        errors = _said_once("Error", ((each.run, text) for each in self._checks for text in each.errors))
        warned = [(each.run, text) for each in self._checks for text in each.warnings if text not in self._copies]
        copies = [f"Warning: {text}." for text in dict.fromkeys(self._copies.values())]
        return Document(
            title=f"Check of {some((each.run for each in self._checks), 3)}",
            tables=[self._table_of_runs(failures_first), *_tables_of_topics(failures_first)],
            verdict=[self._answer(), *errors, *copies, *_said_once("Warning", warned)],
        )

    def _answer(self) -> str:
        """Words which runs can be used, and what to do next."""
        failed = [each.run for each in self._checks if each.status == "error"]
        warned = sum(each.status == "warning" for each in self._checks)
        total = len(self._checks)
        if failed:
            subject = failed[0] if total == 1 else f"{len(failed):,} of {total:,} runs"
            names = "" if total == 1 else f": {some(failed, 5)}"
            return f"{subject} cannot be used{names}. Mend the errors, and check again."
        subject = self._checks[0].run if total == 1 else f"The {total:,} runs"
        usable = f"{subject} can be {'scored' if self._has_judgments else 'pooled'}"
        if not warned:
            return f"{usable}: there are no errors and no warnings."
        which = "it" if total == 1 else f"{warned:,}"
        return f"{usable}, but {which} {'has' if warned == 1 else 'have'} warnings. See that each is as you meant it."

    def _table_of_runs(self, checks: Sequence[RunCheck]) -> Table:
        judged = [f"judged@{TOP}"] if self._has_judgments else []
        known = "the qrels" if self._has_judgments else "the list"
        caption = sentences(
            f"Answered: of the {counted(self._topics, 'topic')} in {known}. Unknown: any other topics.",
            "Depth: documents in a topic.",
            f"Judged@{TOP}: the judged share of the top {TOP}." if judged else "",
            "Ties: documents with the score of the one above, which are ordered by id.",
            "Misranked: topics whose scores contradict their ranks.",
        )
        return Table(
            title="Runs",
            groups=["", "", "topics", "topics", "depth", "depth", *[""] * (len(judged) + 2)],
            header=["run", "status", "answered", "unknown", "min", "max", *judged, "ties", "misranked"],
            rows=list(map(self._cells, checks)),
            caption=caption,
            turnable=False,
        )

    def _cells(self, each: RunCheck) -> list[Cell | str]:
        def counts(*values: int | None) -> list[Cell]:
            return [Cell(text="-") if value is None else count(value) for value in values]

        judged = Cell(text="-") if each.judged_at_10 is None else number(each.judged_at_10)
        return [
            each.run,
            Cell(text=each.status, tone=_TONES[each.status], bold=each.status != "ok"),
            *counts(each.answered, each.unknown, each.min_depth, each.max_depth),
            *([judged] if self._has_judgments else []),
            *counts(each.ties, each.contradictions),
        ]

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for each in self._checks:
            fields = {name: value for name, value in each.as_dict().items() if name not in _LISTS_OF_TOPICS}
            problems = {name: "; ".join(fields.pop(name)) for name in ("errors", "warnings")}
            rows.append({"run": each.run, "status": each.status, **fields, "tags": " ".join(each.tags), **problems})
        return rows

    def _extras(self) -> dict[str, Any]:
        lists = [{"run": each.run, **{name: getattr(each, name) for name in _LISTS_OF_TOPICS}} for each in self._checks]
        return {"topics": lists}

    def _method(self) -> str:
        limit = f", with at most {counted(self._max_depth, 'document')} a topic" if self._max_depth else ""
        topics = counted(self._topics, "judged topic" if self._has_judgments else "topic")
        return f"We checked {counted(len(self._checks), 'run')} against {topics}{limit}"

    def _notes(self) -> Sequence[str]:
        return self._notes_on_qrels


def _said_once(kind: str, problems: Iterable[tuple[str, str]]) -> list[str]:
    """Words each problem once, with all the runs that have it."""
    runs: dict[str, list[str]] = {}
    for run, problem in problems:
        runs.setdefault(problem, []).append(run)
    return [full_stop(f"{kind} in {some(names)}: {problem}") for problem, names in runs.items()]


def _tables_of_topics(checks: Sequence[RunCheck]) -> list[Table]:
    """Makes the table of all the topics behind the errors and warnings, or none if there are no such topics."""
    rows = [
        [each.run, fault, " ".join(getattr(each, name))]
        for each in checks
        for name, fault in _LISTS_OF_TOPICS.items()
        if getattr(each, name) and name != "unknown_topics"  # A run may well answer many more than were judged.
    ]
    table = Table(title="Every topic at fault", header=["run", "fault", "topics"], rows=rows, turnable=False)
    return [table] if rows else []


def full_stop(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."
