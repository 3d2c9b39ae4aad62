# SPDX-License-Identifier: MIT
"""Asks whether two systems differ on one measure."""

from __future__ import annotations

from ..._checks import one_of, positive, probability, whole
from ...engine.comparison import compare_alone, examine
from ...engine.sample import Sample, Stratum
from ...errors import InputError
from ...formats.scores.score_column import pair
from ...numerics.paired import checked_test
from ...render.document import Document, Table, count, difference, interval, number, pvalue, score
from .. import wording
from ..result import Result
from ..wording import by_model, cautions, design_phrases, heading, phrase_for_test, places_of, unit_noun
from .exhibits import (
    Row,
    degrees,
    details,
    interval_plots,
    interval_row,
    model_only,
    tally,
    topic_plots,
    worst_topics,
)
from .verdict import Amounts, not_equal, outcome_phrase, report_gain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from ...engine.comparison import Comparison
    from ...render.document import Style
    from ...render.plots import Plot


class ComparisonResult(Result):
    """Does system a differ from system b on one measure? Differences are a - b.

    It comes from `compare_scores`, from `EvalResult.compare`, or by indexing a table of comparisons. `name_a`,
    `name_b` and `measure` (None for bare scores) say what was compared. `pvalue` is not corrected for other
    comparisons. `adjusted_pvalue` has the correction of the table that this came from, and otherwise equals `pvalue`.
    `test_name`, `alternative`, `num_resamples` and `seed` repeat the test. The last two are None where nothing is
    drawn.

    >>> result = compare_scores([0.5, 0.7, 0.4, 0.9], [0.4, 0.4, 0.3, 0.6])
    >>> round(result.mean_diff, 4), result.wins, result.significant()
    (0.2, 4, True)
    """

    name_a: str
    name_b: str
    measure: str | None
    pvalue: float
    adjusted_pvalue: float
    test_name: str
    alternative: str
    num_resamples: int | None
    seed: int | None
    _comparison: Comparison

    @property
    def n(self) -> int:
        """The number of topics."""
        return self._comparison.sample.size

    @property
    def mean_a(self) -> float:
        """The mean of a, as the design estimates it."""
        return self._comparison.sample.means[self._comparison.a]

    @property
    def mean_b(self) -> float:
        """The mean of b, as the design estimates it."""
        return self._comparison.sample.means[self._comparison.b]

    @property
    def mean_diff(self) -> float:
        """The mean of a - b, as the design estimates it."""
        return self._comparison.estimate.mean

    @property
    def standard_error(self) -> float:
        """The standard error of `mean_diff`."""
        return self._comparison.estimate.standard_error

    @property
    def df(self) -> float:
        """The degrees of freedom of `standard_error`. Under a design they may be fractional."""
        return self._comparison.estimate.df

    @property
    def sd_diff(self) -> float:
        """The standard deviation of the topics' differences, whatever the design."""
        return self._comparison.differences.sd

    @property
    def statistic(self) -> float:
        """The t statistic; for the permutation test, the mean difference."""
        return self._comparison.statistic

    @property
    def effect_size(self) -> float:
        """Cohen's dz: the mean of the topics' differences over their standard deviation."""
        return self._comparison.differences.effect_size

    @property
    def wins(self) -> int:
        """The topics on which a is better, which is lower if the measure says so."""
        return self._comparison.tally[0]

    @property
    def ties(self) -> int:
        """The topics on which the scores are equal."""
        return self._comparison.tally[1]

    @property
    def losses(self) -> int:
        """The topics on which a is worse."""
        return self._comparison.tally[2]

    @property
    def skewness(self) -> float | None:
        """The skewness of the differences (G1). It is None below three topics, or if they are all equal."""
        return self._comparison.differences.skewness()

    @property
    def kurtosis(self) -> float | None:
        """The excess kurtosis of the differences (G2). It is None below four topics, or if they are all equal."""
        return self._comparison.differences.kurtosis()

    @property
    def seed_variance(self) -> tuple[float, float]:
        """The variance between seeds that topics do not explain, of a and of b. It is 0 for a single run."""
        each, noises = self._comparison, self._comparison.sample.seed_noise
        first, second = (noises[at].variance if at in noises else 0.0 for at in (each.a, each.b))
        return first, second

    @property
    def slope(self) -> float | None:
        """With a human sample, the weight from 0 to 1 that the model's scores got. Otherwise None."""
        fit = self._comparison.assisted
        return fit.slope if fit else None

    @property
    def equivalent_topics(self) -> float | None:
        """With a human sample, how many human-judged topics alone would be as precise. Otherwise None."""
        fit = self._comparison.assisted
        return fit.equivalent_topics if fit else None

    def significant(self, alpha: float | None = None) -> bool:
        """Whether `adjusted_pvalue` is at most `alpha`, which by default is that of the table, or else 0.05."""
        return self._comparison.significant(None if alpha is None else probability("alpha", alpha))

    def confidence_interval(self, level: float = 0.95) -> tuple[float, float]:
        """Bounds the mean difference: by bootstrap-t after the bootstrap, else by t. One-sided if the test was."""
        return self._comparison.interval(probability("level", level))

    def worst_topics(self, k: int = 5) -> list[tuple[str, float]]:
        """Lists (topic, difference) for up to `k` topics on which a lost, the largest loss first."""
        each = self._comparison
        return [(each.sample.topics[at], each.differences.values[at]) for at in each.worst(whole("k", k, 0))]

    def equivalence_pvalue(self, margin: float, *, method: str = "guarded") -> float:
        """A small value shows that the true difference lies within `margin` of zero.

        The "guarded" `method` allows for rare losses that the topics do not show. "t" gives the textbook's two
        one-sided t-tests, which claim equivalence too often when few topics differ.

        >>> same = compare_scores([0, 1] * 25, [0, 1] * 25)
        >>> round(same.equivalence_pvalue(0.01), 2), same.equivalence_pvalue(0.01, method="t")
        (0.24, 0.0)
        """
        guarded = one_of("method", method, ("guarded", "t")) == "guarded"
        return self._comparison.equivalence_pvalue(positive("margin", margin), guarded=guarded)

    def minimum_detectable_difference(self, power: float = 0.8, alpha: float = 0.05) -> float:
        """The smallest true difference that a t-test on this many topics, this noisy, finds with `power`.

        Raises `InputError` under a design, since it holds for independent, equal topics only.
        """
        from ...numerics.planning import minimum_detectable_difference

        if not self._comparison.sample.is_plain:
            raise InputError("power is for independent, equal topics; with this design, read the confidence interval")
        return minimum_detectable_difference(self.n, self.sd_diff, power, alpha, alternative=self.alternative)

    def _document(self, style: Style) -> Document:
        each, sample = self._comparison, self._comparison.sample
        places, units = places_of(sample), f"{unit_noun(sample)}s"
        rows: list[Row] = [
            [f"mean of {each.names[0]}", score(sample.means[each.a], places)],
            [f"mean of {each.names[1]}", score(sample.means[each.b], places)],
            ["difference", difference(each.estimate.mean, places=places)],
            *(self._test_rows() if sample.backs_claims else ()),
            ["effect size (dz)", number(each.differences.effect_size)],
            ["wins/ties/losses", tally(each)],
            ["skewness", number(each.differences.skewness())],
            [units, count(sample.size)],
        ]
        procedure = [phrase_for_test(each.test), "one comparison, no correction"]
        if each.family:
            procedure = [wording.procedure_phrase(each.family.procedure, each.family.size)]
        caption = (
            f"The difference is {' minus '.join(each.names)}. dz: the mean of the {units}' differences over their "
            "standard deviation. Skewness: how far those differences lean to one side."
        )
        footnote = wording.sentence(*procedure, *design_phrases([sample]))
        if each.family and sample.backs_claims:
            footnote = f"p_adj: the p-value after the correction. {footnote}"
        if by_model(sample):
            footnote += " Model only, human only: the difference by those labels alone."
            footnote += f" Effect size, wins and skewness are of single topics{by_model(sample)}."
        table = Table(header=["", heading(sample)], rows=rows, caption=caption, footnote=footnote)
        measure = f" on {sample.measure}" if sample.measure else ""
        title = " against ".join(each.names) + measure + self._place()
        return Document(title=title, tables=[table], verdict=self._verdict(Amounts(style)))

    def _test_rows(self) -> list[Row]:
        each = self._comparison
        places, method = places_of(each.sample), each.test.method
        rows: list[Row] = [[f"95% CI ({method.interval_name})", interval(*each.interval(0.95), places=places)]]
        if each.assisted:
            alone = model_only(each)
            rows.append(["model only", difference(alone.mean, places=places)])
            rows.append(["human only", difference(each.assisted.human_only.mean, places=places)])
        if method.studentized:
            rows.append(["t", number(each.statistic)])
        if not each.sample.is_plain:
            rows.append(["degrees of freedom", degrees(each)])
        rows.append(["p", pvalue(each.pvalue)])
        if each.family:
            rows.append(["p_adj", pvalue(each.adjusted)])
        return rows

    def _verdict(self, amounts: Amounts) -> list[str]:
        each, sample = self._comparison, self._comparison.sample
        (name, other), units = each.names, f"{unit_noun(sample)}s"
        amount = amounts.of(each.estimate.mean, sample) + (f" on {sample.measure}" if sample.measure else "")
        amount += f" over {sample.size:,} collections" if sample.of_collections else self._place()
        if not sample.backs_claims:
            return [f"{name} differs from {other} by {amount}.", wording.too_few_collections(sample.size)]
        gain = (1 if each.estimate.mean * sample.sign > 0 else -1) if each.significant() else 0
        answer = f"{name} is {outcome_phrase(gain, each.test.alternative, [sample], other)}: {amount}."
        if not gain:
            return [answer, not_equal(each, 0.95, amounts)]
        if not sample.of_collections and (doubts := cautions(examine([each]))):
            return [answer, *doubts]
        if gain > 0:
            return [answer, report_gain(each, 0.95, amounts)]
        return [answer, f"Next: look at the {units} on which {name} lost most, which worst_topics() lists."]

    def _place(self) -> str:
        return "" if self._comparison.sample.group is None else f" in {self._comparison.sample.group}"

    def _rows(self) -> list[dict[str, Any]]:
        each = self._comparison
        row = {
            "name_a": each.names[0],
            "name_b": each.names[1],
            "measure": each.sample.measure,
            "mean_a": each.sample.means[each.a],
            "mean_b": each.sample.means[each.b],
            "mean_diff": each.estimate.mean,
            "statistic": each.statistic,
            "pvalue": each.pvalue,
            **({"adjusted_pvalue": each.adjusted} if each.family else {}),
        }
        return [{**row, **details(each, each.interval(0.95))}]

    def _settings(self) -> dict[str, Any]:
        each = self._comparison
        return {**wording.settings_of_test(each.test), "ci_level": 0.95, **wording.conditions_setting([each.sample])}

    def _method(self) -> str:
        each = self._comparison
        subject = f"{' and '.join(each.names)} were compared on {wording.topics_phrase([each.sample])}{self._place()}"
        phrases = design_phrases([each.sample])
        if each.family:
            procedure = wording.procedure_phrase(each.family.procedure, each.family.size)
            return f"{subject} ({'; '.join([procedure, *phrases])})"
        return "; ".join([f"{subject} with a {phrase_for_test(each.test)}, without correction", *phrases])

    def _notes(self) -> Sequence[str]:
        return self._comparison.notes

    def _plots(self) -> list[Plot]:
        each = self._comparison
        if not each.sample.backs_claims:
            return topic_plots([each])
        direction = (1 if each.estimate.mean > 0 else -1) if each.significant() else 0
        row = interval_row(each, f"{each.names[0]}: {heading(each.sample)}", each.interval(0.95), direction)
        caption = "The mean difference with its 95% interval. A triangle is significant, and a hollow circle is not."
        plots = interval_plots([(each, row)], f"Differences from {each.names[1]}", caption)
        return [*plots, *topic_plots([each])]

    def _appendix(self) -> list[Table]:
        return worst_topics([self._comparison], 10)


class NewCollections(ComparisonResult):
    """A comparison whose topics are whole collections: would a differ from b on others like them?

    The p-value is the larger of the t-test's and Hall's, which allows for skew, and the interval spans both. Below ten
    collections these numbers are not reliable, and `significant` is always False.
    """

    def prediction_interval(self, level: float = 0.95) -> tuple[float, float]:
        """Bounds the difference that one more such collection would show."""
        return self._comparison.prediction_interval(probability("level", level))


def compare_scores(
    a: Mapping[Any, float] | Iterable[float],
    b: Mapping[Any, float] | Iterable[float],
    test: str = "paired_t",
    num_resamples: int | str = 10000,
    seed: int | None = None,
    *,
    alternative: str = "two-sided",
    better: str = "higher",
) -> ComparisonResult:
    """Do two lists of per-topic scores differ? Mappings are paired by key, and sequences by position.

    `better` is "higher" or "lower". The other arguments are those of `Scores.compare`. Raises `InputError` if the
    topics differ, if there are fewer than two, or if a score is not a finite number.

    >>> round(compare_scores([0.5, 0.7, 0.4, 0.9], [0.4, 0.4, 0.3, 0.6]).pvalue, 4)
    0.0405
    """
    paired_test = checked_test(test, num_resamples, seed, alternative)
    sign = 1 if one_of("better", better, ("higher", "lower")) == "higher" else -1
    topics, first, second = pair(a, b)
    stratum = Stratum(topics=topics, columns={0: first, 1: second})
    sample = Sample(measure=None, sign=sign, systems="ab", strata=[stratum])
    return comparison_result(compare_alone(sample, paired_test))


def comparison_result(comparison: Comparison) -> ComparisonResult:
    """Makes the public result of a tested pair."""
    test = comparison.test
    return ComparisonResult(
        name_a=comparison.names[0],
        name_b=comparison.names[1],
        measure=comparison.sample.measure,
        pvalue=comparison.pvalue,
        adjusted_pvalue=comparison.adjusted,
        test_name=test.name,
        alternative=test.alternative,
        num_resamples=test.resamples or None,
        seed=test.seed if test.resamples else None,
        _comparison=comparison,
    )
