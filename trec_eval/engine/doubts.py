# SPDX-License-Identifier: MIT
"""Reasons to doubt a finding that no test removes: topics that may be related, and few lopsided differences."""

from __future__ import annotations

from collections import Counter
from functools import partial

from .._records import Record
from ..numerics.distributions import f_tail
from .sample import Clusters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from .comparison import Comparison
    from .sample import Sample

SEPARATORS = "_-#:./|@"
_FEW_PREFIXES = 10
_MANY_DIFFERING = 1000


def _prefix(topic: str, separator: str) -> str:
    """Return the id up to the last separator, or the whole id if that leaves nothing."""
    return topic.rpartition(separator)[0] or topic


class Prefixes:
    """Finds ids that share prefixes. Use one for all measures, so that it splits each list of topics once."""

    def __init__(self) -> None:
        self._clusters: dict[tuple[object, ...], dict[str, Clusters]] = {}
        self._samples: dict[int, tuple[Sample, dict[str, Sample]]] = {}

    def undoing(self, comparison: Comparison, holds: Callable[[Comparison], bool]) -> str | None:
        """Return a separator whose clusters would undo a finding, or None.

        `holds` gets the comparison with its topics clustered, and says whether the finding stands there.
        """
        for separator, sample in self._clustered(comparison.sample).items():
            clustered = comparison.replace(sample=sample)
            if not holds(clustered) and not _is_only_weak(clustered, comparison):
                return separator
        return None

    def _clustered(self, sample: Sample) -> dict[str, Sample]:
        """Cluster the sample by each separator that groups its topics."""
        if any(each.clusters is not None or each.seeds or each.human for each in sample.strata):
            return {}  # These have their clusters, or cannot take any.
        if id(sample) not in self._samples:
            found = [self._by_separator(stratum.topics) for stratum in sample.strata]
            clustered = {}
            for separator in dict.fromkeys(separator for each in found for separator in each):
                strata = [stratum.replace(clusters=each.get(separator)) for stratum, each in zip(sample.strata, found)]
                clustered[separator] = sample.replace(strata=strata)
            self._samples[id(sample)] = sample, clustered  # Holding the sample keeps its id from being reused.
        return self._samples[id(sample)][1]

    def _by_separator(self, topics: Sequence[object]) -> dict[str, Clusters]:
        key = tuple(topics)
        if key not in self._clusters:
            ids = list(map(str, topics))
            present = filter("".join(ids).__contains__, SEPARATORS)
            split = {separator: Clusters(_prefix(each, separator) for each in ids) for separator in present}
            self._clusters[key] = {name: each for name, each in split.items() if 1 < len(set(each)) < len(ids)}
        return self._clusters[key]


def _is_only_weak(clustered: Comparison, plain: Comparison) -> bool:
    """Tell whether the clusters are too few to confirm any finding, and show no sign of dependence.

    Ids such as 2023-17 and 2024-5 would otherwise cast doubt on everything. The ratio of the variances is about F.
    """
    wide, narrow = clustered.estimate, plain.estimate
    if sum(stratum.units for stratum in clustered.sample.strata) >= _FEW_PREFIXES or not narrow.standard_error:
        return False
    return f_tail((wide.standard_error / narrow.standard_error) ** 2, wide.df, narrow.df) > 0.05


def rests_on_few(finding: Comparison) -> bool:
    """Tell whether most topics tie, and a rare large difference the other way could cancel the others."""
    differing = len(finding.differences.nonzero())
    if 2 * differing >= finding.sample.size or differing >= _MANY_DIFFERING:
        return False
    return not finding.would_be_significant(finding.guarded_pvalue())


class Doubts(Record):
    """The findings that a verdict must qualify."""

    separator: str | None  # It ends the prefixes whose clusters undo the most findings.
    related: Sequence[Comparison]  # The findings that those clusters undo.
    lopsided: Sequence[Comparison]
    complete: bool  # Every finding was examined.


def examine(findings: Sequence[Comparison], *, complete: bool = True) -> Doubts:
    """Look for doubts about significant comparisons."""
    undoing = partial(Prefixes().undoing, holds=lambda each: each.would_be_significant(each.t_pvalue()))
    separators = list(map(undoing, findings))
    counts = Counter(filter(None, separators))
    separator = max(counts, key=counts.__getitem__, default=None)
    return Doubts(
        separator=separator,
        related=[each for each, found in zip(findings, separators) if found and found == separator],
        lopsided=list(filter(rests_on_few, findings)),
        complete=complete,
    )
