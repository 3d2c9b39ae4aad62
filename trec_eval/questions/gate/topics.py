# SPDX-License-Identifier: MIT
"""Settles which topics a gate counts: those of this look, less the baseline's gaps. No absent score may help."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from math import isnan, sqrt
from shlex import quote

from ..._checks import one_of, whole
from ..._records import Record
from ...engine.pairing import line_up
from ...engine.panel import SLICES, Panel, Part
from ...engine.sample import Sample
from ...errors import InputError, listed, quoted
from ...formats.scores.score_column import ScoreColumn, Topics
from ...measures.spelling import Measure
from ...numerics.distributions import normal_cdf
from .terms import Term, with_human_parts

_LEAST_ALPHA = 1e-12  # Below it, 1 - alpha would lose its digits.
_BEYOND_CHANCE = 1e-4  # At most this share of looks in a random order is refused for a slice that they miss.


class Look(Record):
    """One of several looks at a test set."""

    seen: int
    planned: int

    @property
    def is_last(self) -> bool:
        return self.seen == self.planned

    def level(self, alpha: float) -> float:
        """Gives this look's alpha, by O'Brien and Fleming's (1979) boundary, which holds for any number of looks."""
        from statistics import NormalDist

        return max(normal_cdf(NormalDist().inv_cdf(alpha / 2) * sqrt(self.planned / self.seen)), _LEAST_ALPHA)


class Gaps(Record):
    """What missing="skip" did on one measure."""

    measure: str
    left_out: int  # The topics that the baseline has no score for.
    at_worst: int  # The others that the candidate has no score for.


def at_look(panel: Panel, planned: int) -> tuple[Panel, Look]:
    """Narrows the scores to the candidate's rows, which are the topics seen so far."""
    planned = whole("planned", planned, 2)
    panel.refuse_design("a gate with planned looks (--planned)", [SLICES], "look once, at all the topics")
    [part], candidate = panel.parts, panel.systems[1]
    columns = (column for table in part.scores.values() for column in table.get(candidate, {}).values())
    seen = set().union(*(column.topics for column in columns))
    if len(seen) > planned:
        raise InputError(
            f"the candidate, {quoted(candidate)}, has {len(seen):,} topics, more than the {planned:,} that were "
            "planned (--planned). The plan must be fixed before the first look, and cannot grow"
        )
    _require_every_slice(part, seen, candidate)
    for measure in panel.measures if seen else ():
        if measure.identity in part.topics:
            part = _on_topics(part, measure, [topic for topic in part.topics[measure.identity] if topic in seen])
    return panel.replace(parts=[part]), Look(seen=len(seen), planned=planned)


def _require_every_slice(part: Part, seen: set[str], candidate: str) -> None:
    """Refuses a look that misses a whole slice which a random order would have reached, as in a sorted test set."""
    slices = part.slices or {}
    topics = [topic for topic in part.all_topics() if topic in slices]
    sizes = Counter(name for topic in topics for name in slices[topic])
    unseen = Counter(name for topic in topics if topic not in seen for name in slices[topic])
    share_unseen = len(set(topics) - seen) / max(len(topics), 1)
    for name, size in sizes.items():
        if unseen[name] == size and share_unseen**size * len(sizes) < _BEYOND_CHANCE:
            raise InputError(
                f"the candidate, {quoted(candidate)}, has none of the {size:,} topics of the slice {quoted(name)}, so "
                "its topics do not come in random order, as planned looks (--planned) need. Score them in the order "
                "of Scores.draw_topics, or score them all"
            )


def counted_sample(panel: Panel, term: Term, missing: str) -> tuple[Sample, Gaps]:
    """Lines up the baseline and the candidate on the topics that count for a measure."""
    measure = term.measure
    one_of("missing", missing, ("error", "zero", "skip"))
    for part in with_human_parts(panel):
        _require_baseline(panel, part, measure, missing)
    kept = panel
    if missing == "skip":
        kept = panel.replace(parts=[_without_baseline_gaps(panel, part, measure) for part in panel.parts])
    lacking = [_candidate_gaps(kept, part, term, missing) for part in with_human_parts(kept)]
    if missing != "skip":
        return line_up(panel, measure, missing), Gaps(measure=measure.label, left_out=0, at_worst=0)
    left_out = _count_topics(panel, measure) - _count_topics(kept, measure)
    sample = line_up(kept, measure, "zero", stand_in=term.worst)
    return sample, Gaps(measure=measure.label, left_out=left_out, at_worst=sum(lacking))


def _count_topics(panel: Panel, measure: Measure) -> int:
    return sum(len(part.topics.get(measure.identity, ())) for part in with_human_parts(panel))


def _on_topics(part: Part, measure: Measure, kept: Sequence[str]) -> Part:
    """Narrows one measure of a collection to some of its topics."""
    topics = Topics(kept)
    scores = {
        system: {seed: ScoreColumn(topics, column.lined_up(topics)) for seed, column in repeated.items()}
        for system, repeated in part.scores[measure.identity].items()
    }
    return part.replace(
        scores={**part.scores, measure.identity: scores}, topics={**part.topics, measure.identity: topics}
    )


def _without_baseline_gaps(panel: Panel, part: Part, measure: Measure) -> Part:
    if part.human:
        part = part.replace(human=_without_baseline_gaps(panel, part.human, measure))
    absent = _absent_topics(part, measure, panel.systems[0])
    if not absent:
        return part
    kept = [topic for topic in part.topics[measure.identity] if topic not in absent]
    candidate_lacks = _absent_topics(part, measure, panel.systems[1])
    _require_matching_ids(absent, candidate_lacks)
    if candidate_lacks.issuperset(kept):
        raise InputError(f"no topic{panel.where(part)} has {measure.label} from both systems; check that the ids match")
    return _on_topics(part, measure, kept)


def _require_matching_ids(baseline_lacks: set[str], candidate_lacks: set[str]) -> None:
    """Refuses one topic under two spellings, which would count as a new one and a failure."""
    from ...formats.scores.series import unlike_ids

    if unlike := unlike_ids(baseline_lacks, candidate_lacks):
        raise InputError(f"the two systems' topics do not match. {unlike}")


def _require_baseline(panel: Panel, part: Part, measure: Measure, missing: str) -> None:
    """Refuses a run's unanswered topics, whose zeros would be a gift, and gaps that the user did not ask to skip."""
    baseline = panel.systems[0]
    if absent := set(part.unanswered.get(baseline, ())):
        advice = "Complete it, or leave those topics out"
    elif missing != "skip" and (absent := _absent_topics(part, measure, baseline)):
        advice = 'Complete it, or leave those topics out with --missing skip (missing="skip")'
    else:
        return
    raise InputError(
        f"the baseline, {quoted(baseline)}, {_lacks(panel, part, measure, absent)}; the gate needs its score for "
        f"every topic. {advice}"
    )


def _candidate_gaps(panel: Panel, part: Part, term: Term, missing: str) -> int:
    """Counts the candidate's absent scores. It refuses them, unless the user chose a stand-in that cannot help."""
    measure, candidate = term.measure, panel.systems[1]
    absent = _absent_topics(part, measure, candidate)
    if not absent:
        return 0
    if term.worst is None:
        is_allowed = False
        advice = f"with --missing skip and --worst {quote(f'{measure.label}=SCORE')}, they take the worst score"
    elif term.sign > 0 and (term.worst >= 0 or measure.definition.summary == "geometric"):
        is_allowed = missing != "error"
        advice = 'missing="zero" (--missing zero) scores them zero, and "skip" gives them the worst score'
    else:
        is_allowed = missing == "skip"
        advice = f'a zero would reward it. With --missing skip (missing="skip") they take the worst, {term.worst:.15g}'
    if not is_allowed:
        raise InputError(f"the candidate, {quoted(candidate)}, {_lacks(panel, part, measure, absent)}; {advice}")
    return len(absent)


def _lacks(panel: Panel, part: Part, measure: Measure, absent: set[str]) -> str:
    share = f"{len(absent):,} of {len(part.topics.get(measure.identity, ())):,} topics"
    return f"has no {measure.label} for {share} ({listed(sorted(absent), 3)}){panel.where(part)}"


def _absent_topics(part: Part, measure: Measure, system: str) -> set[str]:
    """Finds the topics that any of a system's seeds has no score for."""
    topics = part.topics.get(measure.identity, ())
    columns = part.scores.get(measure.identity, {}).get(system, {}).values()
    short = (column for column in columns if len(column) < len(topics))
    return {topic for column in short for topic in compress(topics, map(isnan, column.lined_up(topics)))}
