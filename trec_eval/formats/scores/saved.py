# SPDX-License-Identifier: MIT
"""The JSON of a saved result. Every format version ever released must stay readable here.

A new field is optional, and a new option is written only when it is not at its default. So neither needs a new version.
"""

from __future__ import annotations

import json
from math import isfinite

from ..._lazy import Any
from ...errors import InputError, quoted

_FORMAT, _VERSION = "trec_eval.result", 1
_NOT_SAVED = "this is not a saved result; Scores.read takes other score files"
_SHAPE: dict[str, type] = {
    "run_id": str,
    "judgments_sha256": str,
    "options": dict,
    "measures": list,
    "topics": dict,
    "missing_topics": list,
    "unjudged_topics": list,
}
_FIRST_OPTIONS: dict[str, Any] = {
    "relevance_level": (int, float),
    "judged_docs_only": bool,
    "max_docs_per_topic": (int, type(None)),
    "num_docs_in_coll": int,
    "ignore_identical_ids": bool,
    "skip_missing": bool,
}
_MEASURE_SHAPE: dict[str, type] = {"key": str, "label": str, "custom": bool, "from_group": bool}


def is_saved(data: object) -> bool:
    return isinstance(data, dict) and data.get("format") == _FORMAT


def dumps(content: dict[str, Any]) -> str:
    return json.dumps({"format": _FORMAT, "format_version": _VERSION, **content}, indent=1, allow_nan=False) + "\n"


def stored_options(options: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in _FIRST_OPTIONS or value != defaults[name]}


def check_known(options: dict[str, Any], defaults: dict[str, Any], path: str) -> None:
    if unknown := options.keys() - defaults.keys():
        raise too_new(f"the option {quoted(min(unknown))}", path)


def too_new(part: str, path: str) -> InputError:
    return InputError(f"the saved result has {part}, which this release lacks; upgrade trec_eval", path)


def check_opening(text: str, path: str) -> None:
    """Refuse another file without reading it all: it may be a large run."""
    if text[:1] != "{" or f'"{_FORMAT}"' not in text:
        raise InputError(_NOT_SAVED, path)


def checked(data: Any, path: str) -> dict[str, Any]:
    if not is_saved(data):
        raise InputError(_NOT_SAVED, path)
    if data.get("format_version") != _VERSION:
        raise InputError(
            f"the saved result has format version {quoted(data.get('format_version'))}, and this release reads "
            f"version {_VERSION}; upgrade trec_eval",
            path,
        )
    _check_shape(data, _SHAPE, path)
    _check_shape(data["options"], _FIRST_OPTIONS, path)
    notes = data.get("notes", [])
    if type(notes) is not list or not all(isinstance(note, str) for note in notes):
        raise damaged("notes", path)
    for measure in data["measures"]:
        _check_shape(measure, _MEASURE_SHAPE, path)
    topics = data["topics"]
    if type(topics) is not dict or not all(isinstance(each, str) and each in topics for each in data["missing_topics"]):
        raise damaged("topics", path)
    if len(data["missing_topics"]) >= len(topics):
        raise damaged("topics", path)
    return dict(data)


def value(values: Any, topic: str, key: str, is_text: bool, path: str) -> Any:
    found = values.get(key) if type(values) is dict else None
    if type(found) is str if is_text else type(found) is int or (type(found) is float and isfinite(found)):
        return found
    raise damaged(f"{key} of topic {topic}", path)


def damaged(part: str, path: str) -> InputError:
    return InputError(f"the saved result is damaged: {quoted(part)} is missing or wrong", path)


def _check_shape(data: Any, shape: dict[str, Any], path: str) -> None:
    for key, expected in shape.items():
        if not isinstance(data, dict) or key not in data or not isinstance(data[key], expected):
            raise damaged(key, path)
