# SPDX-License-Identifier: MIT
"""An `EvalResult` to and from its saved form."""

from __future__ import annotations

from .. import __version__
from ..formats import json_text, saved
from ..formats.source import Source
from ..measures.scorer import Options
from ..measures.spelling import Measure, recognised
from .naming import names_for
from .provenance import Provenance
from .result import EvalResult

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from typing import Any


def save(result: EvalResult, path: str | os.PathLike[str]) -> None:
    from ..formats.writing import write_text

    content = {
        "written_by": f"trec_eval {__version__}",
        "run_id": result.run_id,
        "judgments_sha256": result._provenance.digest,
        "options": result._provenance.options.as_dict(),
        "measures": [
            {"key": each.key, "label": each.label, "custom": not each.name, "from_group": each.from_group}
            for each in result._measures
        ],
        "missing_topics": result.missing_topics,
        "unjudged_topics": result.unjudged_topics,
        "topics": {topic: dict(zip(result._keys, row)) for topic, row in sorted(result._values.items())},
    }
    write_text(path, saved.dumps(content))


def read(path: Any) -> EvalResult:
    with Source(path) as source:
        return restore(json_text.read(source), source.name)


def restore(data: Any, path: str) -> EvalResult:
    content = saved.checked(data, path)
    if content["options"].keys() != Options().as_dict().keys():
        raise saved.damaged("options", path)
    measures = [
        (Measure(key="", label="") if each["custom"] else recognised(each["label"])).replace(
            key=each["key"], label=each["label"], from_group=each["from_group"]
        )
        for each in content["measures"]
    ]
    stored = [(each.key, each.definition.summary == "text") for each in measures if each.definition.summary != "run"]
    values = {
        topic: tuple(saved.value(row, topic, key, is_text, path) for key, is_text in stored)
        for topic, row in content["topics"].items()
    }
    return EvalResult(
        measures,
        values,
        Provenance(Options(**content["options"]), content["judgments_sha256"]),
        name=names_for([path])[0],
        run_id=content["run_id"],
        missing_topics=content["missing_topics"],
        unjudged_topics=map(str, content["unjudged_topics"]),
    )
