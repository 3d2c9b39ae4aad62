# SPDX-License-Identifier: MIT
"""The words of the notes and conditions that come with scores. The engine gives only a kind and its facts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from ._lazy import Any
from .errors import counted, listed, quoted


class Note(str):
    """A sentence or phrase that keeps the kind and the facts from which it was worded. Code asks those, not the text.

    It is equal to its text, so it stands beside the notes that a saved result holds as text, and is not told twice.
    """

    kind: str
    facts: Mapping[str, Any]


def note(kind: str, **facts: Any) -> Note:
    """Words a note of one of the kinds in the tables below."""
    worded = Note(_WORDS[kind](**facts))
    worded.kind, worded.facts = kind, facts
    return worded


def of_kind(kind: str, notes: Iterable[str]) -> list[Note]:
    """Picks the notes of one kind. A note that was saved as text has none."""
    return [each for each in notes if isinstance(each, Note) and each.kind == kind]


def as_sentence(clause: str) -> str:
    """Gives a clause its capital and its full stop."""
    return f"{clause[0].upper()}{clause[1:]}."


def _some(names: Iterable[object], most: int = 8) -> str:
    return listed(names, most, str)


def _on(collection: str | None) -> str:
    return "" if collection is None else f" on {quoted(collection)}"


def _human(is_human: bool) -> str:
    return "human " if is_human else ""


def _counts(by_system: Mapping[str, int], total: int) -> str:
    return _some(f"{count:,} of {total:,} for {system}" for system, count in by_system.items())


def _comparisons(a: str, b: str, measure: str, group: str | None, others: int) -> str:
    place = "" if group is None else f" in {group}"
    more = f" and {others:,} more" if others else ""
    return f"{quoted(a)} against {quoted(b)} on {measure}{place}{more}"


def _lacks_collections(lacking: Mapping[str, Iterable[str]]) -> str:
    if len(lacking) == 1:
        [(system, collections)] = lacking.items()
        return f"{system} lacks {_some(collections, 4)}, so it has no average."
    each = (f"{system} ({_some(collections, 2)})" for system, collections in lacking.items())
    return f"{len(lacking):,} systems lack a collection, so they have no average: {_some(each)}."


# Phrases on how scores were computed, for captions and the methods sentence.
_CONDITIONS: dict[str, Callable[..., str]] = {
    "relevance_level": lambda value: f"relevance level {value}",
    "judged_docs_only": lambda value: "judged documents only",
    "max_docs_per_topic": lambda value: f"top {value:,} documents",
    "num_docs_in_coll": lambda value: f"{value:,} documents in the collection",
    "ignore_identical_ids": lambda value: "documents with the topic's id removed",
    "exclude": lambda value: "excluded documents removed",
    "chunks": lambda value: "documents ranked by their best chunk",
    "skip_missing": lambda value: "topics that no run answers left out",
    "logarithms": lambda measure: f"{measure} as the mean of logarithms",
    "synthetic": lambda: "synthetic data, generated for this demo",
    "human_condition": lambda condition: f"{condition} for the human scores",
    "local_condition": lambda condition, collections: f"{condition} on {', '.join(collections)}",
}

# Sentences on the scores, and on how they were lined up.
_REMARKS: dict[str, Callable[..., str]] = {
    "reading": lambda sentence: sentence,  # On the columns of a file. A paper's reader has no use for it.
    "human_remark": lambda remark: f"Human scores: {remark}",
    "local_remark": lambda remark, collections: f"On {', '.join(collections)}: {remark}",
    "measures_left_out": lambda measures, reason: f"Measures left out{reason}: {_some(measures)}.",
    "counts_left_out": lambda measures: f"Counts left out: {_some(measures)}.",
    "by_factor": lambda factor, others: f"Each level of {factor} is averaged over {_some(others)}.",
    "percentages": lambda measure: f"The scores on {measure} are taken for percentages.",
    "unused_column": lambda column: f"The topics' column {column} was not used.",
    "direction_assumed": lambda measures: f"Higher is assumed to be better on {_some(measures)} (--better).",
    "one_direction": lambda better, measures: (
        f"One direction was given for all measures, so {better} is better on {_some(measures)} too, "
        "where scores lie outside 0 to 1 (--better MEASURE=...)."
    ),
    "unanswered": lambda counts, total: f"Unanswered topics score as empty rankings: {_counts(counts, total)}.",
    "answered_by_none": lambda count, total: (
        f"No run answers {count:,} of {counted(total, 'judged topic')}, left out here."
    ),
    "unequal_depths": lambda shallow, least, deep, most, measures: (
        f"Runs differ in depth, from {counted(least, 'document')} ({shallow}) to {most:,} ({deep}), "
        f"which affects {_some(measures, 4)}; one depth would equalise them (-M {least}, or max_docs_per_topic)."
    ),
    "lacks_collections": _lacks_collections,
    "zero_weights": lambda collection: f"Topics of weight 0 are left out{_on(collection)}.",
    "gaps_skipped": lambda count, by_group, total, measure, collection, is_human: (
        f"{count:,} of {total:,} {_human(is_human)}topics{_on(collection)} have an empty cell for {measure}, "
        f"and are left out: {_some((f'{each:,} for {system}' for system, each in by_group[None].items()), 4)}."
    ),
    "gaps_filled": lambda counts, total, measure, collection, is_human: (
        f"Empty cells of {_human(is_human)}{measure}{_on(collection)} score zero: {_counts(counts, total)}."
    ),
    "human_sample": lambda count, total: (
        f"The {count:,} human-judged topics must be a random sample of the {total:,}, which cannot be checked. "
        "Differences are estimated directly, so they may not match the means."
    ),
    "few_human_topics": lambda limit: f"With fewer than {limit} human-judged topics, intervals are rough.",
    "one_seed": lambda systems: f"Run once, and so counted as deterministic: {_some(systems)}.",
    "two_seeds": lambda systems: f"Two seeds say little about their variance: {_some(systems)}.",
    "untested_slices": lambda unit, slices: (
        f"Slices with only 1 {unit} cannot be tested, and are left out: {_some(slices)}."
    ),
    "small_slices": lambda limit, unit, slices: (
        f"Slices with fewer than {limit} {unit}s have rough tests: {_some(slices)}."
    ),
}

# Clauses on why a p-value deserves less trust. The first three kinds make a note or a warning of any other.
_CAUTIONS: dict[str, Callable[..., str]] = {
    "caution": lambda reason: as_sentence(reason),
    "caution_on_pairs": lambda reason, **pairs: f"For {_comparisons(**pairs)}, {reason}.",
    "warning_on_pairs": lambda reason, **pairs: f"{_comparisons(**pairs)}: {reason}",
    "constant_on_topics": lambda: "the difference is the same on every topic, so t is infinite",
    "constant_on_collections": lambda: "the difference is the same on every collection, so t is infinite for new ones",
    "few_differ": lambda limit, test: f"fewer than {limit} topics differ, too few for the {test} to be reliable",
    "few_human_differ": lambda limit: (
        f"fewer than {limit} human-judged topics differ, so the interval may be too narrow"
    ),
    "few_df": lambda limit: f"there are fewer than {limit} degrees of freedom, so the test is rough and weak",
    "too_few_resamples": lambda resamples, smallest, size, needed: (
        f"{resamples:,} resamples are too few for anything to be significant: the smallest possible adjusted "
        f"p-value is {smallest:.3g} in a family of {size:,}. Use at least {needed:,} resamples, or paired_t"
    ),
    "at_resampling_floor": lambda resamples, needed: (
        f"some p-values are as small as {resamples:,} resamples allow, yet none survives the correction; "
        f"{needed:,} resamples, or paired_t, would show whether any does"
    ),
}

_WORDS = {**_CONDITIONS, **_REMARKS, **_CAUTIONS}
