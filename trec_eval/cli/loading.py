# SPDX-License-Identifier: MIT
"""From a subcommand's `Inputs` to `Scores`: read each collection, join them, and attach the design."""

from __future__ import annotations

import os

from .. import Scores, parse_measures
from ..errors import InputError, listed, quoted, warn
from . import flags, terminal
from .inputs import find_inputs, stored_measures, systems_on
from .jobs import Workers, is_stream
from .parser import given, is_given, one_measure, one_or_each, only_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Callable, Collection, Sequence
    from typing import Any

    from .inputs import Inputs
    from .paths import SystemFiles

_FEW_MEASURES = 5
_TOPIC_TABLE_ROLES = ("topic", "collection")  # Those of --column that --topics can use.


def load_scores(
    inputs: Inputs, workers: Workers, usual: Sequence[str] = ("map", "ndcg@10"), *, every_stored: bool = False
) -> Scores:
    """Scores the runs, or reads the score files, with the design that the options give.

    Without -m, the measures are the `usual` ones. With `every_stored`, they are all that a file has stored.
    """
    options = inputs.options
    reader = _CollectionReader(inputs, usual, every_stored=every_stored)
    scores = _read_collections(reader, workers) if inputs.collections else reader.read(None, workers)
    _require_several_systems(inputs, scores)
    if inputs.systems.factors:
        scores = _with_factors(scores, inputs.systems)
    scores = _with_collection_weights(scores, options)
    scores = _with_topics(scores, options)
    if not (options.measures or inputs.qrels or every_stored):
        scores = _usual_of_many(scores, usual)
    if inputs.human:
        scores = scores.with_human(_human_scores(inputs, inputs.human, scores, workers))
    else:
        _refuse_unused_roles(inputs, scores)
    return scores.by_factor(options.by_factor) if is_given(options, "by_factor") else scores


def load_one_measure(options: Namespace, workers: Workers) -> Scores:
    """Finds and loads the input of a subcommand that takes one measure, by default map."""
    one_measure(options)  # Refuses several.
    return load_scores(find_inputs(options), workers, ["map"])


# The main files.


class _CollectionReader:
    """Reads the scores of one collection at a time, here or in a worker process."""

    def __init__(self, inputs: Inputs, usual: Sequence[str], *, every_stored: bool) -> None:
        self.inputs = inputs
        self._usual = usual
        self._every_stored = every_stored

    def read(self, collection: str | None, workers: Workers) -> Scores:
        systems = systems_on(self.inputs, collection)
        if self.inputs.qrels is None:
            return self._read_score_files(systems)
        return self._score_runs(self.inputs.qrels, systems, collection, workers)

    def _read_score_files(self, systems: SystemFiles) -> Scores:
        inputs, options = self.inputs, self.inputs.options
        paths = systems.every_path()
        is_file_repeated = len(set(map(os.path.realpath, paths))) < len(paths)
        must_match_across_collections = inputs.collections and len(inputs.systems.paths) > 1
        return _read_scores(
            options,
            systems.by_name() if is_file_repeated or must_match_across_collections else systems.as_given(),
            better=one_or_each(options.better),
            attributes=list(given(options, "by", "cluster", "weight").values()),
            shared_roles=_roles_for_other_files(inputs),
        )

    def _score_runs(self, qrels: str, systems: SystemFiles, collection: str | None, workers: Workers) -> Scores:
        from .. import Evaluator

        inputs, options = self.inputs, self.inputs.options
        executor = workers.reading(systems.every_path())
        measures = options.measures
        if not measures and self._every_stored:
            measures = stored_measures(systems.paths) or None
        evaluator = Evaluator(
            flags.qrels_files(options, qrels, collection),
            measures or self._usual,
            better=one_or_each(options.better),
            shared_roles=_roles_for_other_files(inputs),
            **flags.run_keywords(options, collection, inputs.collections),
        )
        return evaluator.scores(systems.by_name(), measures, executor=executor)


def _read_scores(options: Namespace, sources: Any, **others: Any) -> Scores:
    return Scores.read(sources, options.measures, **flags.score_file_keywords(options), **others)


def _read_collections(reader: _CollectionReader, workers: Workers) -> Scores:
    """Reads every collection, and joins them."""
    collections = reader.inputs.collections
    for collection in collections:
        systems_on(reader.inputs, collection)  # A missing file is found before any is read.
    for_all_files = workers.reading(reader.inputs.every_path())
    if len(collections) >= 2 * for_all_files.count():
        # Many collections go whole to the workers, which then share the reading of the qrels too.
        for_collections, for_runs = for_all_files, Workers(1)
    else:
        for_collections, for_runs = Workers(1), workers
    parts, bar = [], terminal.ProgressBar()
    for part in for_collections.spread(_read_collection, (reader, for_runs), collections):
        parts.append(part)
        bar("collections", len(parts), len(collections))
    return Scores.join(dict(zip(collections, parts)))


def _read_collection(shared: tuple[_CollectionReader, Workers], collection: str) -> Scores:
    reader, workers = shared
    return reader.read(collection, workers)


def _require_several_systems(inputs: Inputs, scores: Scores) -> None:
    """Refuses a lone system. Only the reading shows whether one file holds several."""
    if len(scores.systems) > 1:
        return
    found = f"the only system is {listed(scores.systems)}"
    if inputs.qrels:
        raise InputError(f"{inputs.usage}; {found}")
    raise InputError(
        f"{inputs.options.command} needs two systems, but {found}, scored by {listed(scores.measures)}. Give a file "
        "for each system; or name the columns that are systems with --systems A,B, or the column that names them "
        "with --column system=NAME"
    )


def _usual_of_many(scores: Scores, usual: Sequence[str]) -> Scores:
    """Keeps only the usual measures of a long list, such as trec_eval prints. The scores note what is left out."""
    if len(scores.measures) <= _FEW_MEASURES:
        return scores
    wanted = set(map(_catalog_key, usual))
    present = [label for label in scores.measures if _catalog_key(label) in wanted]
    return scores.select(measures=present) if present else scores


def _catalog_key(label: str) -> str | None:
    """Gives the key that every spelling of a measure shares, or None outside the catalog."""
    try:
        return parse_measures(label)[0].key
    except InputError:
        return None


# The design.


def _with_factors(scores: Scores, systems: SystemFiles) -> Scores:
    """Attaches the levels that placeholders gave, which needs one system in each of their files."""
    for name in systems.factors:
        if name not in scores.systems:
            problem = "placeholders name one system a file, but this one holds several; choose one with --systems"
            raise InputError(problem, systems.paths[name][0])
    return scores.with_factors(systems.factors)


def _with_collection_weights(scores: Scores, options: Namespace) -> Scores:
    weights = only_named(getattr(options, "collection_weight", None), "--collection-weight", "NAME=WEIGHT")
    if weights and not scores.collections:
        raise InputError("--collection-weight has no effect without several collections")
    return Scores.join(scores.split(), weights=weights) if weights else scores


def _with_topics(scores: Scores, options: Namespace) -> Scores:
    """Attaches the slices, clusters and weights of the topics."""
    roles = given(options, "by", "cluster", "weight")
    if is_given(options, "cluster_by_prefix"):
        if "cluster" in roles:
            raise InputError("--cluster and --cluster-by-prefix both give the clusters; choose one")
        roles["cluster"] = _by_prefix(options.cluster_by_prefix, scores)
    if not is_given(options, "topic_table"):
        return scores.with_topics(**roles) if roles else scores
    columns = {role: name for role, name in flags.column_roles(options).items() if role in _TOPIC_TABLE_ROLES}
    return scores.with_topics(options.topic_table, **roles, columns=columns, **given(options, "encoding"))


def _by_prefix(separator: str, scores: Scores) -> Callable[[str], str]:
    """Makes the function that gives a topic's cluster: its id up to the last separator."""
    parts = scores.split().values() if scores.collections else [scores]
    topics = [topic for part in parts for topic in part.topics]
    if not separator or not any(separator in topic for topic in topics):
        raise InputError(f"--cluster-by-prefix: no topic has {quoted(separator)} in its id: {listed(topics, 3)}")
    return lambda topic: topic.rpartition(separator)[0] or topic


def _human_scores(inputs: Inputs, human: SystemFiles, scores: Scores, workers: Workers) -> Scores:
    """Scores the runs by the human qrels, or reads the human score files."""
    # These files are read last, so they must have any role of --column that the others lacked.
    shared_roles = _used_roles(scores)
    if inputs.qrels is None:
        # People's scores often come in a plain table, beside a tool's logs.
        return _read_human_files(inputs, human, scores.systems, [*shared_roles, "rows", "where"])
    from .. import Evaluator

    [qrels] = human.every_path()
    evaluator = Evaluator(qrels, scores.measures, shared_roles=shared_roles, **flags.run_keywords(inputs.options))
    return evaluator.scores(inputs.systems.by_name(), executor=workers.reading(inputs.systems.every_path()))


def _read_human_files(inputs: Inputs, human: SystemFiles, systems: Sequence[str], shared_roles: list[str]) -> Scores:
    """Reads the human score files. If each system has one, under another name, they are matched by their order."""
    paths = human.every_path()
    found = _read_scores(inputs.options, human.as_given(), shared_roles=shared_roles)
    one_each = len(paths) == len(found.systems) == len(systems) == len(inputs.systems.every_path())
    names_differ = not human.any_named and set(found.systems).isdisjoint(systems)
    if not (one_each and names_differ) or any(map(is_stream, paths)):
        return found
    warn(f"the --human files have other names, so they are taken in order for {listed(systems)}")
    return _read_scores(inputs.options, dict(zip(systems, paths)), shared_roles=shared_roles)


# One --column serves the main files, --topics and --human. Each role must be used by one of them.


def _roles_for_other_files(inputs: Inputs) -> Collection[str]:
    """Lists the roles of --column that --human or --topics may use, and that the main files therefore may lack."""
    if inputs.human:
        return list(flags.column_roles(inputs.options))
    return _TOPIC_TABLE_ROLES if is_given(inputs.options, "topic_table") else ()


def _used_roles(scores: Scores) -> list[str]:
    """Lists the roles of --column that had an effect on the files behind these scores."""
    return list(scores.panel.reading.used_roles) if scores.panel.reading else []


def _refuse_unused_roles(inputs: Inputs, scores: Scores) -> None:
    for role, name in flags.column_roles(inputs.options).items():
        if role in _roles_for_other_files(inputs) and role not in _used_roles(scores):
            raise InputError(f"--column {role}={name} has no effect: neither --topics nor another file can use it")
