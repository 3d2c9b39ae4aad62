# SPDX-License-Identifier: MIT
"""Turns MTEB's result folders, `MODEL/REVISION/TASK.json`, into a table of means.

The format is that of `TaskResult` and `ResultCache` in mteb 2.28.6.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence

from ..._lazy import Any
from ..._records import Record
from ...errors import InputError, listed, quoted
from ..roles import Roles
from ..tables import finding, objects
from ..tables.batches import Table
from ..tables.source import Source, without_compression
from .log import JOINER, MeasureNames

_ABOUT_THE_MODEL = ("model_meta.json", "run_settings.jsonl")
_EXPERIMENTS = "experiments"  # A model with other settings has its results in REVISION/experiments/NAME.
_MAIN_SCORE = "main_score"
HEADER = ["model", "revision", "task", "split", "subset", "task_split"]


class TaskResults(Record):
    """The means that a result file or a folder of them holds."""

    name: str
    rows: Sequence[tuple[Sequence[str], Mapping[str, object]]]  # The cells under `HEADER`, and the scores by measure.


def is_task_result(document: Mapping[Any, Any]) -> bool:
    return "task_name" in document and isinstance(document.get("scores"), Mapping)


def of_path(path: Any, names: MeasureNames, encoding: str) -> TaskResults | None:
    """Reads a folder of results. A file about the model has no rows, and any other source gives None."""
    if not isinstance(path, (str, os.PathLike)):
        return None
    name = os.fsdecode(path)
    if os.path.basename(name) in _ABOUT_THE_MODEL:
        return TaskResults(name=name, rows=[])
    if not os.path.isdir(name):
        return None
    rows = [row for file in _json_files(name) for row in _of_file(file, names, encoding).rows]
    if not rows:
        raise InputError("this is a folder, and holds no MTEB results (MODEL/REVISION/TASK.json); name the files", name)
    return TaskResults(name=name, rows=rows)


def _json_files(folder: str) -> Iterator[str]:
    for above, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if without_compression(name).endswith(".json") and name not in _ABOUT_THE_MODEL and name[0] != ".":
                yield os.path.join(above, name)


def _of_file(path: str, names: MeasureNames, encoding: str) -> TaskResults:
    with Source(path, encoding, is_log=True) as source:
        document = finding.find(source, Roles("scores"), path)
    if not isinstance(document, Mapping) or not is_task_result(document):
        raise InputError(
            "a folder is read as MTEB's results, but this file lacks the task_name and scores that mteb has written "
            "since 1.11; name the files to read",
            path,
        )
    return of_document(document, path, names)


def of_document(document: Mapping[Any, Any], path: str, names: MeasureNames) -> TaskResults:
    """Makes a row for each split and subset, with the measures that are asked for or else the main score."""
    task, rows = str(document["task_name"]), []
    for split, subsets in document["scores"].items():
        if not isinstance(subsets, list) or not all(isinstance(each, Mapping) for each in subsets):
            raise InputError(f"the split {quoted(split)} must hold a list with an object for each subset", path)
        for scores in subsets:
            subset = str(scores.get("hf_subset", "default"))
            labels = [*_model_and_revision(path), task, split, subset, f"{task}{JOINER}{split}"]
            wanted = filter(names.is_asked if names.asked else _MAIN_SCORE.__eq__, scores)
            rows.append((labels, {name: scores[name] for name in wanted}))
    return TaskResults(name=path, rows=rows)


def _model_and_revision(path: str) -> tuple[str, str]:
    folders = ["", "", "", *os.path.dirname(os.path.abspath(path)).split(os.sep)]
    if folders[-2] == _EXPERIMENTS:
        return f"{folders[-4]}{JOINER}{folders[-1]}", folders[-3]
    return folders[-2], folders[-1]


def as_table(results: Sequence[TaskResults], names: MeasureNames) -> Table:
    """Joins results into one table, which is named after the folder that they share."""
    name = os.path.commonpath([os.path.abspath(each.name) for each in results]) if results[1:] else results[0].name
    _check_distinct(results)
    found = [row for each in results for row in each.rows]
    measures = list(dict.fromkeys(measure for _, scores in found for measure in scores))
    if not measures:
        wanted = listed(names.asked or [_MAIN_SCORE])
        raise InputError(f"no scores for {wanted}; MTEB's measures have names such as main_score and ndcg_at_10", name)
    rows = [(*labels, *map(scores.get, measures)) for labels, scores in found]
    return objects.of_rows(name, rows).replace(header=[*HEADER, *measures], named=True, unit="")


def _check_distinct(results: Sequence[TaskResults]) -> None:
    """Refuses two results for one model and task, as come of files that were copied out of their folders."""
    homes: dict[tuple[str, ...], str] = {}
    for result in results:
        for labels, _ in result.rows:
            if tuple(labels) in homes:
                model, _, task, *_ = labels
                raise InputError(
                    f"this holds means, not per-topic scores, and {homes[tuple(labels)]} has one for {quoted(task)} "
                    f"too. By their paths (MODEL/REVISION/TASK.json) both are of the model {quoted(model)}; give each "
                    "model a folder of its own, or name it with NAME=PATH",
                    result.name,
                )
            homes[tuple(labels)] = result.name
