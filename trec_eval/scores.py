# SPDX-License-Identifier: MIT
"""The front door for scores, which carry their design. Every comparison starts here."""

from __future__ import annotations

from collections.abc import Mapping

from ._checks import probability, several, whole
from ._records import ReadOnlyDict, Record
from .engine import assembly
from .engine.assembly import assemble, directed, entry_from_memory, measure_named, systems_in
from .engine.family import checked_procedure
from .engine.panel import UNNAMED, Panel
from .errors import InputError, listed, quoted
from .formats.tables.values import identifier
from .numerics.differences import mean
from .questions.scores_words import PlainScores
from .scoring import choice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from .questions.argument_types import Better, ByTopic, File, Frame, Margin, Measure, Measures, Source, Worst
    from .questions.audit import Audit
    from .questions.check import ScoresCheck
    from .questions.compare.results_table import AllPairsMatrix, MultiComparisonTable, ResultsTable
    from .questions.gate.result import GateResult
    from .questions.power import PowerPlan
    from .questions.tune.result import Tuning


class Mean(Record):
    """A system's mean as its design estimates it, with the ends of its confidence interval."""

    value: float
    standard_error: float
    df: float
    low: float | None
    high: float | None


def _some(name: str, given: object) -> list[Any]:
    if items := several(given):
        return items
    raise InputError(f"{name} is empty: name one, or give None for all")


class Scores(PlainScores):
    """Scores by system, measure and topic, with the design of the experiment that gave them.

    Make them from {system: {measure: {topic: value}}}, by `Scores.read`, or by `Evaluator.scores`. A system may be
    `Repeats`, and a value may be None for an empty cell. `better` is "higher", "lower" or {measure: one of those}, for
    measures outside the catalog. `join`, `with_topics` and `with_human` attach a design, which every analysis then
    obeys or refuses. Raises `InputError` if a value is not a finite number.

    >>> scores = Scores({"old": {"ms": {1: 90, 2: 80, 3: 99}}, "new": {"ms": {1: 70, 2: 65, 3: 81}}}, better="lower")
    >>> scores.compare("old")["new", "old", "ms"].wins
    3
    """

    def __init__(self, mapping: Mapping[Any, Any] | Panel, *, better: Better = None) -> None:
        panel = mapping.panel if isinstance(mapping, (Scores, ScoreTable)) else mapping
        panel = assembly.directed(panel if isinstance(panel, Panel) else assembly.from_memory(panel), better)
        super().__init__(panel=panel)

    @staticmethod
    def read(
        sources: Source,
        measures: Measures | None = None,
        *,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        better: Better = None,
        rows: str | None = None,
        where: Mapping[str, object] | None = None,
        systems: str | Iterable[str] | None = None,
        average_repeats: bool = False,
        encoding: str = "utf-8",
        attributes: str | Iterable[str] = (),
        shared_roles: Iterable[str] = (),
    ) -> Scores:
        """Read per-topic scores from a path, a frame, rows or a result; from a list of those; or from {name: source}.

        measures: the columns to read as scores. By default, they are the columns of numbers.
        columns: {role: a column's name, or a list of names}, where the known names do not serve. Columns named
            collection, seed, cluster, weight and slice give the design.
        better: "higher", "lower" or {measure: one of those}, for measures outside the catalog.
        rows: the dotted path to the rows in a JSON document. By default, the rows with the most numbers are read.
        where: {column: value}. Only the rows that have these values are read.
        systems: the columns that are systems, or the systems to keep of those that a column names.
        average_repeats: rows that repeat a topic are averaged. By default, they are an error.
        encoding: the encoding of the files.
        attributes: columns that describe the topics, for `with_topics`. They are never read as systems or measures.
        shared_roles: roles in `columns` that may be meant for other files, so that these sources may lack them.

        A table with a column of collections and none of topics, or a folder of MTEB's results, gives one mean a
        collection. Raises `InputError`, with the file and line, for anything that cannot be read without a guess.

        >>> rows = [{"system": s, "qid": q, "map": v} for s, q, v in [("a", 1, 0.2), ("a", 2, 0.4), ("b", 1, 0.3)]]
        >>> scores = Scores.read(rows)
        >>> scores.systems, scores.measures, scores.topics
        (('a', 'b'), ('map',), ('1', '2'))
        """
        from .engine.score_files import read_panel
        from .formats.options import reading_options

        options = reading_options(
            columns=columns,
            rows=rows,
            where=where,
            systems=systems,
            average_repeats=average_repeats,
            encoding=encoding,
            attributes=attributes,
            shared_roles=shared_roles,
        )
        return Scores(read_panel(sources, measures, options), better=better)

    @staticmethod
    def join(collections: Mapping[str, Scores | ScoreTable], *, weights: Mapping[str, float] | None = None) -> Scores:
        """Put the scores of several collections side by side. Their topic ids need not differ.

        The average counts each collection equally, or by its entry in `weights`, where the default is 1. Raises
        `InputError` for a weight that is not positive, or for scores whose design cannot span collections.

        >>> web = ScoreTable({"old": {1: 0.2, 2: 0.4}, "new": {1: 0.3, 2: 0.6}})
        >>> news = ScoreTable({"old": {1: 0.5, 2: 0.5, 3: 0.1}, "new": {1: 0.5, 2: 0.6, 3: 0.15}})
        >>> round(Scores.join({"web": web, "news": news}).compare("old")["new", "old", "score"].mean_diff, 4)
        0.1
        """
        given = collections.items() if isinstance(collections, Mapping) else ()
        if not given or not all(isinstance(each, (Scores, ScoreTable)) for _, each in given):
            raise InputError(f"join takes {{collection: Scores}}; got {quoted(collections)}")
        return Scores(assembly.join({identifier(name, "collection"): each.panel for name, each in given}, weights))

    @property
    def systems(self) -> tuple[str, ...]:
        """The names of the systems, in the order given."""
        return tuple(self.panel.systems)

    @property
    def measures(self) -> tuple[str, ...]:
        """The names of the measures, as they were spelled."""
        return tuple(measure.label for measure in self.panel.measures)

    @property
    def topics(self) -> tuple[str, ...]:
        """The ids of the topics. With several collections, each is written collection/topic."""
        return self.panel.topics

    @property
    def collections(self) -> tuple[str, ...]:
        """The names of the collections, if there are several."""
        return tuple(part.name for part in self.panel.parts if len(self.panel.parts) > 1)

    @property
    def slices(self) -> tuple[str, ...]:
        """The names of the slices, if `with_topics` or a column gave some."""
        return tuple(sorted(set().union(*(self.panel.parts[0].slices or {}).values())))

    def select(self, systems: str | Iterable[str] | None = None, measures: Measures | None = None) -> Scores:
        """Keeps only these systems and measures, in this order. The design stays, and a note names what is left out.

        Raises `InputError` for an unknown name.

        >>> from trec_eval import demo_scores
        >>> demo_scores().select(["pruned", "baseline"], "map").systems
        ('pruned', 'baseline')
        """
        panel = self.panel
        if systems is not None:
            panel = panel.narrowed(list(dict.fromkeys(map(panel.system, _some("systems", systems)))))
        if measures is not None:
            panel = panel.keeping(choice.among(_some("measures", measures), panel.measures)).replace(chosen=True)
        return Scores(panel)

    def split(self) -> dict[str, Scores]:
        """Splits the scores into {collection: its scores}, which `join` puts together again with the same weights."""
        return {name: Scores(panel) for name, panel in assembly.split(self.panel).items()}

    def table(self, measure: Measure | None = None) -> ScoreTable:
        """Gives one measure as a mapping from system to {topic: score}: by default the only one, or else map."""
        return ScoreTable(on_one_measure(self.panel, measure))

    def with_topics(
        self,
        table: Source | None = None,
        *,
        by: ByTopic = None,
        cluster: ByTopic = None,
        weight: ByTopic = None,
        columns: Mapping[str, str] | None = None,
        encoding: str = "utf-8",
    ) -> Scores:
        """Say how the topics are related.

        `by` gives slices, which are each tested too; a list of names gives overlapping tags. `cluster` gives groups
        of topics that are not independent, such as the turns of a conversation. `weight` says how much each counts.
        Each is a mapping from topic, a function of the topic id, or the name of a column of `table` or of the score
        files. With none of them, the columns of `table` named slice, cluster and weight serve. `columns` names the
        table's topic or collection column, as in `read`.

        Raises `InputError` for a topic without a value, a negative weight, or designs that cannot be combined.

        >>> from trec_eval import demo_scores
        >>> conversations = demo_scores().with_topics(cluster=lambda topic: topic[-1])
        >>> round(conversations.compare("baseline")["pruned", "baseline", "map"].df, 6)
        9.0
        """
        from .engine.attaching import designed
        from .formats.options import reading_options
        from .formats.scores.attributes import TopicTable, read_topic_table

        if table is None and columns:
            raise InputError("columns names those of a table of topics, but there is none")
        options = reading_options(columns=columns, encoding=encoding)
        read = TopicTable() if table is None else read_topic_table(table, options)
        held = read.attributes
        if by is None and cluster is None and weight is None:
            known = {name.lower(): name for name in held}
            by, cluster, weight = map(known.get, ("slice", "cluster", "weight"))
            if not (by or cluster or weight):
                found = f"; the table's columns are {listed(held)}" if held else ""
                raise InputError(f"say what the topics have: by, cluster or weight (--by, --cluster, --weight){found}")
        panel = designed(self.panel, held, by=by, cluster=cluster, weight=weight)
        if panel.reading:
            panel = panel.replace(reading=panel.reading.replace(used_roles=panel.reading.used_roles | read.used_roles))
        return Scores(panel)

    @property
    def factors(self) -> dict[str, dict[str, str]]:
        """Each setting's level of each factor, as {system: {factor: level}}. It is empty if there are no factors."""
        from .engine.factors import factors_of

        return {system: dict(levels) for system, levels in factors_of(self.panel).items()}

    def with_factors(self, factors: Mapping[str, Mapping[str, object]]) -> Scores:
        """Say which level of each factor the systems have, as {system: {factor: level}}. Levels are kept as text.

        A system that is not named, such as a baseline, stays outside the grid. Raises `InputError` for an unknown
        system, for one that lacks a factor, and for two with the same levels.

        >>> scores = Scores({"a": {"map": {1: 0.2, 2: 0.4}}, "b": {"map": {1: 0.3, 2: 0.6}}})
        >>> scores.with_factors({"a": {"k1": 0.9}, "b": {"k1": 1.2}}).factors
        {'a': {'k1': '0.9'}, 'b': {'k1': '1.2'}}
        """
        from .engine.factors import with_factors

        return Scores(with_factors(self.panel, factors))

    def by_factor(self, factor: str) -> Scores:
        """Makes a system of each level of a factor, averaged over the other factors on each topic.

        The design stays, and so do systems outside the grid. If one of those has a level's name, the levels are named
        as "k=60". Raises `InputError` for an unknown factor, an incomplete grid, or a setting that lacks a score.

        >>> rows = [{"k": k, "b": b, "qid": q, "map": k * b / 10} for k in (1, 2) for b in (1, 3) for q in "xy"]
        >>> levels = Scores.read(rows, columns={"system": ["k", "b"]}).by_factor("k")
        >>> levels.systems, round(levels.mean("2").value, 4)
        (('1', '2'), 0.4)
        """
        from .engine.factors import by_factor

        return Scores(by_factor(self.panel, factor))

    def with_human(self, human_scores: Scores | ScoreTable) -> Scores:
        """Correct these model-labelled scores by human ones, on a random sample of the topics (see `draw_topics`).

        Means, intervals and tests are then about the human scores on all topics. A topic with only empty human cells
        is not in the sample. Raises `InputError` if the human scores lack a system or a measure, have a topic that
        these lack, or if there is another design.

        >>> model = Scores({"new": {"score": dict(enumerate([0.9, 0.5, 0.8, 0.7, 1.0, 0.6]))}})
        >>> human = Scores({"new": {"score": {0: 0.7, 1: 0.3, 2: 0.6}}})
        >>> round(model.with_human(human).mean("new").value, 4)
        0.55
        """
        from .engine.attaching import with_human

        if not isinstance(human_scores, (Scores, ScoreTable)):
            raise InputError(f"human_scores must be Scores, as from Evaluator.scores; got {quoted(human_scores)}")
        return Scores(with_human(self.panel, human_scores.panel))

    def draw_topics(self, count: int, seed: int = 0) -> list[str]:
        """Draws random topics, for people to judge. A larger `count` with the same `seed` extends it.

        >>> from trec_eval import demo_scores
        >>> demo_scores().draw_topics(20)[:5] == demo_scores().draw_topics(5)
        True
        """
        from random import Random

        topics, uniform = self.topics, Random(whole("seed", seed, 0)).random
        return sorted(topics, key=lambda _: uniform())[: whole("count", count, 1, len(topics))]

    def mean(self, system: str, measure: Measure | None = None, *, level: float = 0.95, missing: str = "error") -> Mean:
        """Estimates one system's mean under the design, with its interval at `level`.

        The interval is Clopper and Pearson's for scores of 0 or 1, and otherwise Hall's. Other scores that do not vary
        get no interval, so `low` and `high` are None.

        >>> from trec_eval import demo_scores
        >>> round(demo_scores().mean("baseline", "map").value, 4)
        0.418
        """
        from .engine.pairing import line_up

        panel = on_one_measure(self.panel, measure).narrowed([self.panel.system(system)])
        sample = line_up(panel, panel.measures[0], missing, takes_means=True)
        if not sample.present:
            raise InputError(f"{quoted(system)} lacks a collection, so it has no average")
        estimate = sample.estimate(0)
        low, high = sample.mean_interval(0, probability("level", level)) or (None, None)
        return Mean(value=estimate.mean, standard_error=estimate.standard_error, df=estimate.df, low=low, high=high)

    @staticmethod
    def check_options(systems: int | None = None, *, all_pairs: bool = False, **options: Any) -> bool:
        """Before long scoring, raise the `InputError` that `compare` would for these options and so many systems.

        `options` are test, correction, alpha, num_resamples, seed, family and alternative. Returns whether they
        make use of `num_resamples`.

        >>> Scores.check_options(test="bootstrap"), Scores.check_options(100, all_pairs=True, correction="tukey")
        (True, False)
        """
        from .engine.family import check_size

        procedure = checked_procedure(**options, all_pairs=all_pairs)
        if all_pairs and systems is not None:
            check_size(systems)
        return bool(procedure.resamples) or procedure.test.is_exact

    def compare(
        self,
        baselines: str | Iterable[str] | None = None,
        *,
        test: str = "paired_t",
        correction: str = "holm",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = None,
        family: str = "all",
        alternative: str = "two-sided",
        missing: str = "error",
        executor: Executor | None = None,
    ) -> ResultsTable:
        """Which systems really differ? Test every other system against each of `baselines`, or all pairs if None.

        test: "paired_t", "permutation" or "bootstrap". Scores with a design take only the first.
        correction: one of `adjust_pvalues`' methods, or for all pairs "tukey" or "randomized_tukey".
        alpha: significant means that the adjusted p-value is at most this.
        num_resamples, seed: for what draws; "exact" enumerates the permutation test. None draws a seed.
        family: correct over "all" comparisons, or "per_measure".
        alternative: "two-sided", "greater" (the candidate is better) or "less" (it is worse).
        missing: an empty cell is an "error", scores "zero", or has its topic left out ("skip").
        executor: spreads the tests over its workers, with the same results.

        Raises `InputError` for an unknown name or option, and for fewer than two topics.

        >>> from trec_eval import demo_scores
        >>> table = demo_scores().compare(["baseline", "tweaked"])
        >>> table.family_size, table["reranked", "tweaked", "ndcg@10"].significant()
        (8, True)
        """
        from .questions.compare.results_table import compare_systems

        procedure = checked_procedure(
            test, correction, alpha, num_resamples, seed, alternative, family, all_pairs=baselines is None
        )
        return compare_systems(
            self.panel, None if baselines is None else several(baselines), procedure, missing, executor
        )

    def gate(
        self,
        baseline: str,
        candidate: str,
        margin: Margin,
        *,
        worst: Worst = None,
        planned: int | None = None,
        pass_unchanged: bool = False,
        test: str = "paired_t",
        correction: str = "holm",
        alpha: float = 0.05,
        num_resamples: int | str = 10000,
        seed: int | None = 0,
        missing: str = "error",
    ) -> GateResult:
        """Is the candidate shown to lose less than `margin` against the baseline, on every measure?

        `margin` is the largest acceptable loss: a number in the measure's units, or a share of the baseline such as
        "5%". `worst` is the worst possible score, such as a timeout. A mean needs it unless the catalog knows it, or
        higher is better and no score is negative. Each of the two may be {name: value}, where the key None serves the
        other measures. A margin's name may be a percentile, such as "p95(latency_ms)". Of score files that were read
        without `measures`, the gate checks those that `margin` names.

        `planned` makes this one of several looks at a test set of at most so many topics, which must come in random
        order. The topics seen so far are the candidate's. With missing="skip", each measure leaves out the topics that
        the baseline has no score for, and a cell that only the candidate lacks takes the worst score.

        A candidate that is truly worse by the margin passes about `alpha` of the time at most. Identical scores are
        inconclusive unless the topics are many, and `pass_unchanged` lets them through. The other arguments are those
        of `compare`.

        Raises `InputError` if the measures, a direction or a worst score were not given, if a score is beyond the
        worst, if the baseline lacks a topic or its order is in doubt, for more topics than planned, and for a share
        of a baseline that is not positive.

        >>> from trec_eval import demo_scores
        >>> demo_scores().gate("baseline", "reranked", {"map": 0.01, "ndcg@10": 0.02}).verdict
        'pass'
        """
        from .questions.gate.rule import gate

        procedure = checked_procedure(test, correction, alpha, num_resamples, seed)
        return gate(self.panel, baseline, candidate, margin, procedure, missing, pass_unchanged, worst, planned)

    def tune(
        self,
        measure: Measure | None = None,
        *,
        baseline: str | None = None,
        folds: int | Mapping[Any, Any] | File | None = None,
        seed: int = 0,
        alpha: float = 0.05,
        missing: str = "error",
    ) -> Tuning:
        """Which setting is best, and what will it score on topics that did not choose it?

        measure: by default the only one, or else map.
        baseline: a system that is no candidate. The winner is tested against it, allowing for the search.
        folds: a count, {topic: fold}, or a file with the columns topic and fold. By default there are 5, and over
            collections each collection is a fold.
        seed: for the shuffles that deal the topics into a count of folds.
        alpha, missing: as for `compare`.

        Raises `InputError` for fewer than two settings, and for scores with slices, repeats or a human sample.

        >>> from trec_eval import demo_scores
        >>> result = demo_scores().tune("map", baseline="baseline")
        >>> result.best, result.against_baseline.significant()
        ('reranked', True)
        """
        from .questions.tune.result import tune

        return tune(on_one_measure(self.panel, measure), baseline, folds, seed, alpha, missing)

    def audit(
        self,
        alpha: float = 0.05,
        trials: int | None = None,
        seed: int | None = None,
        *,
        measure: Measure | None = None,
        missing: str = "error",
        executor: Executor | None = None,
    ) -> Audit:
        """How often would each test find a difference that is not there, on data shaped like these?

        `trials` are simulated at each topic count; by default, fewer as topics grow. `measure` is by default the
        only one, or else map. The other arguments are those of `compare`.

        Raises `InputError` for scores with a design, or if no pair has both wins and losses.

        >>> from trec_eval import demo_scores
        >>> demo_scores().audit(measure="map", trials=2, seed=0).total_pairs
        6
        """
        from .questions.audit import audit

        return audit(on_one_measure(self.panel, measure), alpha, trials, seed, missing, executor)

    def power(
        self,
        deltas: Iterable[float] | None = None,
        *,
        measure: Measure | None = None,
        topics: int | None = None,
        power: float = 0.8,
        alpha: float = 0.05,
        alternative: str = "two-sided",
        missing: str = "error",
    ) -> PowerPlan:
        """Taking these scores as a pilot, how many topics would find true differences of `deltas`?

        It is `stats.power_plan`, with the root mean square over all pairs as the standard deviation, and by default
        these `topics`. `measure` is by default the only one, or else map. Raises `InputError` for scores with a design.

        >>> from trec_eval import demo_scores
        >>> demo_scores().power([0.05], measure="map").to_dict()[0]["topics_needed"]
        43
        """
        from .questions.power import plan_from_pilot

        panel = on_one_measure(self.panel, measure)
        return plan_from_pilot(panel, deltas, topics, missing, power=power, alpha=alpha, alternative=alternative)


class ScoreTable(Mapping[str, Mapping[str, float]], PlainScores):
    """Scores on one measure: a read-only mapping from system to {topic: score}.

    Make it from such a mapping, in which None is an empty cell, or from a frame with a column for each system.
    `measure` names what it holds, and `better` is "higher" or "lower" for a measure outside the catalog. A table from
    `Scores.table` keeps its design. Raises `InputError` if a score is not a finite number.

    >>> table = ScoreTable({"old": {"q1": 0.2, "q2": 0.5}, "new": {"q1": 0.4, "q2": 0.6}})
    >>> table.compare_all()["new", "old"].wins
    2
    """

    def __init__(
        self, mapping: Mapping[Any, Any] | Frame | Panel, measure: str | None = None, *, better: Better = None
    ) -> None:
        if measure is not None and not isinstance(measure, str):
            raise InputError(f"measure must be a name; got {quoted(measure)}")
        held = mapping.panel if isinstance(mapping, ScoreTable) else mapping
        if isinstance(held, Panel):
            panel = held.renamed(measure_named(measure)) if measure else held
        else:
            from .formats.roles import find

            if find(getattr(held, "columns", ()), "topic") is not None:
                raise InputError("each column of a frame is a system, so make the topic column its index (set_index)")
            named, columns = measure_named(measure or UNNAMED), systems_in(held, "{system: {topic: score}}")
            panel = assemble(entry_from_memory(system, seed, named, column) for system, seed, column in columns)
        PlainScores.__init__(self, panel=directed(panel, better))

    @staticmethod
    def read(path: Source, measure: str | None = None, *, better: Better = None, **options: Any) -> ScoreTable:
        """Reads one `measure`, by default the only one or else map. The options are those of `Scores.read`."""
        scores = Scores.read(path, measure and [measure], **options)
        return ScoreTable(on_one_measure(scores.panel, measure), better=better)

    @property
    def measure(self) -> str:
        """The name of the measure as it was spelled, or "score" if it has none."""
        return self.panel.measures[0].label

    @property
    def topics(self) -> tuple[str, ...]:
        """The ids of the topics. With several collections, each is written collection/topic."""
        return self.panel.topics

    def __getitem__(self, system: str) -> Mapping[str, float]:
        """Gives the system's score on each topic, averaged over its repeats."""
        panel, found = self.panel, {}
        for part in panel.parts:
            columns = list(part.scores.get(panel.measures[0].identity, {}).get(panel.system(system), {}).values())
            if len(columns) == len(panel.parts) == 1:
                return ReadOnlyDict(columns[0].items())
            for topic in dict.fromkeys(topic for column in columns for topic in column):
                found[panel.topic_label(part, topic)] = mean([column[topic] for column in columns if topic in column])
        return ReadOnlyDict(found)

    def __iter__(self) -> Iterator[str]:
        return iter(self.panel.systems)

    def __len__(self) -> int:
        return len(self.panel.systems)

    def _rows(self) -> list[dict[str, Any]]:
        return [{name: value for name, value in row.items() if name != "measure"} for row in super()._rows()]

    def _settings(self) -> dict[str, Any]:
        return {"measure": self.measure}

    def compare_against_baseline(self, name: str, *settings: Any, **options: Any) -> MultiComparisonTable:
        """Tests every other system against the one named. It is a shortcut for `Scores.compare`, with its options.

        `settings` are test, correction, alpha, num_resamples and seed, by position.
        """
        from .questions.compare.results_table import MultiComparisonTable, seen_as

        return seen_as(MultiComparisonTable, Scores(self).compare([name], **by_keyword(settings), **options))

    def compare_all(self, *settings: Any, **options: Any) -> AllPairsMatrix:
        """Tests every pair of systems. It is a shortcut for `Scores.compare`, with its options.

        `settings` are test, correction, alpha, num_resamples and seed, by position.
        """
        from .questions.compare.results_table import AllPairsMatrix, seen_as

        return seen_as(AllPairsMatrix, Scores(self).compare(**by_keyword(settings), **options))

    def gate(self, baseline: str, candidate: str, margin: Margin, *settings: Any, **options: Any) -> GateResult:
        """Is the candidate shown to lose less than `margin`? It is a shortcut for `Scores.gate`, with its options.

        `settings` are test, alpha, num_resamples and seed, by position.
        """
        keywords = by_keyword(settings, ("test", "alpha", "num_resamples", "seed"))
        return Scores(self).gate(baseline, candidate, margin, **keywords, **options)

    def audit(self, *settings: Any, **options: Any) -> Audit:
        """Simulates each test's false positives. It is a shortcut for `Scores.audit`, with its arguments."""
        return Scores(self).audit(*settings, **options)

    def power(self, *settings: Any, **options: Any) -> PowerPlan:
        """Plans the number of topics. It is a shortcut for `Scores.power`, with its arguments."""
        return Scores(self).power(*settings, **options)


def by_keyword(
    settings: Sequence[Any], names: Sequence[str] = ("test", "correction", "alpha", "num_resamples", "seed")
) -> dict[str, Any]:
    """Names the settings that a shortcut takes by position."""
    if len(settings) > len(names):
        raise TypeError(f"only {', '.join(names)} may be given by position")
    return dict(zip(names, settings))


def on_one_measure(panel: Panel, measure: object) -> Panel:
    """Narrows a panel to one measure. If nobody named it, a note says which others were left out."""
    chosen = [choice.one_among(measure, panel.measures)]
    return panel.keeping(chosen) if measure is None else panel.narrowed(measures=chosen)


def check_scores(sources: Source, measures: Measures | None = None, **options: Any) -> ScoresCheck:
    """Show how `Scores.read` reads these sources, given the same arguments.

    If the roles of the columns are in doubt, this does not raise: the result has the error beside the columns.

    Raises:
        InputError: A source has no rows and columns to show, or an argument is not legal.

    >>> log = [{"id": "a", "answer": "Paris", "acc": 1}, {"id": "b", "answer": "Rome", "acc": 0}]
    >>> result = check_scores({"mine": log})
    >>> result.passed, "topic=id" in result.arguments
    (True, True)
    """
    from .questions.check import check_reading

    return check_reading(lambda: Scores.read(sources, measures, **options).panel)
