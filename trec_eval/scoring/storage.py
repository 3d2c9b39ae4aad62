# SPDX-License-Identifier: MIT
"""A run's scores to and from their saved form."""

from __future__ import annotations

from .. import __version__
from ..errors import quoted
from ..formats.scores import saved
from ..formats.tables import json_text
from ..formats.tables.source import Source
from ..measures.scorer import Options
from ..measures.spelling import Measure, recognised
from .choice import SIGNS, WORDS
from .naming import names_for
from .run_scores import Provenance, RunScores

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from typing import Any


def save(result: RunScores, path: str | os.PathLike[str]) -> None:
    from ..formats.writing import write_text

    content = {
        "written_by": f"trec_eval {__version__}",
        "run_id": result.run_id,
        "judgments_sha256": result.provenance.digest,
        "options": saved.stored_options(result.provenance.options.as_dict(), Options().as_dict()),
        "measures": [
            {"key": each.key, "label": each.label, "custom": not each.name, "from_group": each.from_group}
            | ({"better": WORDS[result.directions[each.identity]]} if each.identity in result.directions else {})
            for each in result.measures
        ],
        "depth": result.depth,
        **({"misordered": result.misordered} if result.misordered else {}),
        "notes": result.notes,
        "missing_topics": result.missing_topics,
        "unjudged_topics": result.unjudged_topics,
        "topics": {topic: dict(zip(result.keys, row)) for topic, row in sorted(result.rows.items())},
    }
    write_text(path, saved.dumps(content))


def read(path: Any) -> RunScores:
    with Source(path) as source:
        saved.check_opening(source.opening(), source.name)
        return restore(json_text.read(source), source.name)


def restore(data: Any, path: str) -> RunScores:
    content = saved.checked(data, path)
    saved.check_known(content["options"], Options().as_dict(), path)
    measures = [
        (Measure(key="", label="") if each["custom"] else recognised(each["label"])).replace(
            key=each["key"], label=each["label"], from_group=each["from_group"]
        )
        for each in content["measures"]
    ]
    for measure, each in zip(measures, content["measures"]):
        if not measure.name and not each["custom"]:
            raise saved.too_new(f"the measure {quoted(measure.label)}", path)
    stored = [(each.key, each.definition.summary == "text") for each in measures if each.definition.summary != "run"]
    values = {
        topic: tuple(saved.value(row, topic, key, is_text, path) for key, is_text in stored)
        for topic, row in content["topics"].items()
    }
    return RunScores(
        name=names_for([path])[0],
        run_id=content["run_id"],
        measures=measures,
        rows=values,
        provenance=Provenance(Options(**content["options"]), content["judgments_sha256"]),
        missing_topics=tuple(sorted(content["missing_topics"])),
        unjudged_topics=tuple(sorted(map(str, content["unjudged_topics"]))),
        depth=content["depth"] if type(content.get("depth")) is int else None,
        misordered=content["misordered"] if type(content.get("misordered")) is int else 0,
        notes=tuple(content.get("notes", ())),
        directions={
            measure.identity: SIGNS[each["better"]]
            for measure, each in zip(measures, content["measures"])
            if str(each.get("better")) in SIGNS
        },
    )
