# SPDX-License-Identifier: MIT
"""How a procedure and a design are put into words and settings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._lazy import Any
from .._notes import as_sentence
from .._records import Record
from ..engine.comparison import Comparison, Doubts
from ..engine.family import Procedure
from ..engine.sample import Sample
from ..errors import counted, listed
from ..numerics.one_mean import FEWEST_COLLECTIONS
from ..numerics.paired import PairedTest
from ..render.document import places_for


def sentence(*clauses: str) -> str:
    """Joins clauses into one sentence, saying each once."""
    return as_sentence("; ".join(dict.fromkeys(clauses)))


def some(names: Iterable[object], most: int = 8) -> str:
    """Lists the first few names without quotes, and counts the rest."""
    return listed(names, most, str)


def span(counts: Iterable[int]) -> str:
    """Words the range of some counts, as "43" or "43 to 50"."""
    ordered = sorted(set(counts))
    return f"{ordered[0]:,}" + (f" to {ordered[-1]:,}" if len(ordered) > 1 else "")


def phrase_for_test(test: PairedTest) -> str:
    sides = "two-sided" if test.alternative == "two-sided" else f"one-sided ({test.alternative})"
    drawn = f" ({test.resamples:,} resamples, seed {test.seed})" if test.resamples else ""
    return f"{sides} {test.method.title}{drawn}"


def settings_of_test(test: PairedTest) -> dict[str, Any]:
    settings = {"test": test.name, "alternative": test.alternative}
    if test.is_exact:
        return {**settings, "resamples": "exact"}
    return {**settings, "resamples": test.resamples, "seed": test.seed} if test.resamples else settings


def procedure_phrase(procedure: Procedure, size: int, others: str = "") -> str:
    """Words the test, the correction over `size` comparisons, and alpha. `others` counts a second family."""
    correction, test = procedure.correction, phrase_for_test(procedure.test)
    title, scope = correction.title, counted(size, "comparison")
    if correction.draws:
        title += f" ({procedure.resamples:,} resamples, seed {procedure.seed})"
    if procedure.family == "per_measure":
        scope += " per measure"
    if size == 1 and not correction.pooled:
        corrected = f"{scope} overall; {title} over {others}" if others else scope
        return f"{test}; {corrected}; alpha = {procedure.alpha:g}"
    if others:
        scope += f" overall and, separately, {others}"
    if correction.pooled:
        return f"{title} over {scope}, blocked by topic; raw p-values by a {test}; alpha = {procedure.alpha:g}"
    return f"{test}; {title} over {scope}; alpha = {procedure.alpha:g}"


def procedure_settings(procedure: Procedure, size: int) -> dict[str, Any]:
    return {
        **settings_of_test(procedure.test),
        **({"resamples": procedure.resamples, "seed": procedure.seed} if procedure.resamples else {}),
        "correction": procedure.correction_name,
        "family": procedure.family,
        "family_size": size,
        "alpha": procedure.alpha,
    }


def when_significant(procedure: Procedure) -> str:
    return "significant after correction" if procedure.correction.corrects else "significant, without correction"


def too_few_collections(count: int) -> str:
    return f"No claim is made about new collections: that takes {FEWEST_COLLECTIONS} or more, and there are {count}."


def unit_noun(sample: Sample) -> str:
    """Names what each score of the sample belongs to."""
    return "collection" if sample.of_collections else "topic"


def topics_phrase(samples: Sequence[Sample]) -> str:
    strata = len(samples[0].strata)
    sizes = f"{span(sample.size for sample in samples)} {unit_noun(samples[0])}s"
    return sizes + (f" in {strata:,} collections" if strata > 1 else "")


def safeguards_over_collections(sample: Sample) -> str:
    """Words what is added to the t-test where the collections are the sample."""
    pooling = "; any corrected p-value is no lower than the pooled variance gives" if sample.pools_variance else ""
    return f"Hall's correction for skew{pooling}"


def design_phrases(samples: Sequence[Sample]) -> list[str]:
    """Words how the design entered the test, and then how the scores came about."""
    sample, phrases = samples[0], []
    strata = sample.strata
    if sample.of_collections:
        phrases.append(f"one mean for each collection, with {safeguards_over_collections(sample)}")
    if len(strata) > 1:
        weights = ", ".join(f"{stratum.name} {stratum.weight:.3g}" for stratum in strata)
        equal = len({stratum.weight for stratum in strata}) == 1
        phrases.append(f"stratified by collection, with {'equal weights' if equal else 'the weights ' + weights}")
    if any(stratum.weights is not None for stratum in strata):
        phrases.append("weighted topics")
    if any(stratum.is_grouped for stratum in strata):
        units = sum(stratum.units for stratum in strata)
        over = counted(units, "cluster") if any(stratum.clusters for stratum in strata) else "topics"
        phrases.append(f"jackknife over {over}, with Bell-McCaffrey degrees of freedom")
    if noises := sample.seed_noise:
        phrases.append(f"means over {span(each.seeds for each in noises.values())} seeds, whose variance is included")
    if len(strata) > 1 or noises:
        phrases.append("Satterthwaite's degrees of freedom")
    if human := strata[0].human:
        phrases.append(f"model-labelled scores corrected by regression on {len(human.topics):,} human-judged topics")
    return list(dict.fromkeys([*phrases, *(phrase for each in samples for phrase in each.conditions)]))


def conditions_setting(samples: Iterable[Sample]) -> dict[str, str]:
    return {"conditions": "; ".join(design_phrases(list(samples)))}


def by_model(sample: Sample) -> str:
    """Qualifies a claim about single topics, which a human sample does not correct."""
    return ", by the model's labels" if sample.strata[0].human else ""


def heading(sample: Sample) -> str:
    """Names a measure for a table or a plot."""
    return (sample.measure or "score") + (" (lower is better)" if sample.sign < 0 else "")


def places_of(sample: Sample) -> int:
    """Chooses the decimals of a measure's scores and differences."""
    return places_for([sample.largest_mean])


def unit_of(sample: Sample) -> str | None:
    """Names the axis of a measure. All whose best means lie from 0.01 to 1 share one, and any other stands alone."""
    return "" if 0.01 <= sample.largest_mean <= 1 else sample.measure


_MOST_NAMED = 3


def shared_prefixes(separator: str, undone: str) -> str:
    """Says that clusters would undo something, such as "this pass", and how to give them."""
    typed = f"'{separator}'" if separator in "#|" else separator
    return (
        f'Topic ids share prefixes up to their last "{separator}", and clustering by them would undo {undone}. If such '
        f"topics are related, as the items of one query are, add --cluster-by-prefix {typed} (in Python, "
        "with_topics(cluster=...))."
    )


def cautions(doubts: Doubts) -> list[str]:
    """Words the doubts about findings, a sentence for each kind."""
    sentences = []
    if doubts.flattered:
        sentences.append(
            f"The winner has more empty cells than the loser in {_findings(doubts.flattered, doubts.complete)}. Those "
            "topics were left out. If the system failed on them, the gain may be false: give them the worst score."
        )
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


class Subject(Record):
    """The one measure that an analysis is about, with what qualifies its scores."""

    measure: str
    conditions: tuple[str, ...] = ()  # Phrases, such as "relevance level 2".
    notes: tuple[str, ...] = ()  # Whole sentences.
    lower_is_better: bool = False
    systems: tuple[str, ...] = ()

    @property
    def in_title(self) -> str:
        """The measure and the systems, which tell a page from its siblings."""
        return f"{self.measure} ({some(self.systems, 3)})" if self.systems else self.measure

    @property
    def described(self) -> str:
        return f"{self.measure} ({'; '.join(self.conditions)})" if self.conditions else self.measure

    def settings(self) -> dict[str, str]:
        return {"measure": self.measure, "conditions": "; ".join(self.conditions)}
