# SPDX-License-Identifier: MIT
"""The scores of one run in the layout and the order of NIST's C program."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..measures.spelling import Measure
    from ..scoring.run_scores import RunScores


def trec_lines(run: RunScores, *, per_topic: bool, summary: bool, are_z_scores: bool) -> str:
    measures = sorted(run.measures, key=lambda measure: measure.order)
    lines = []
    if per_topic:
        sample = dict(zip(run.keys, next(iter(run.counted.values()))))
        shown = [measure for measure in measures if measure.definition.summary not in ("run", "geometric")]
        template = "".join(
            _template(each, sample[each.key], run.keys.index(each.key) + 1, are_z_scores) for each in shown
        )
        lines = [template.format(topic, *row) for topic, row in run.counted.items()]
    if summary:
        values = {"runid": run.run_id, **{measure.key: value for measure, value in run.aggregate()}}
        shown = [measure for measure in measures if measure.key in values]
        lines += [_template(each, values[each.key], 1, are_z_scores).format("all", values[each.key]) for each in shown]
    return "".join(lines)


def _template(measure: Measure, sample: object, field: int, are_z_scores: bool) -> str:
    """A line for `format`, which takes the topic as field 0."""
    name, kind = f"{measure.key:<22}".replace("{", "{{").replace("}", "}}"), measure.definition.summary
    if isinstance(sample, str):
        value = f"'{{{field}}}'" if kind == "text" else f"{{{field}}}"
    elif isinstance(sample, int) and kind in ("sum", "run") and not are_z_scores:
        value = f"{{{field}}}"
    else:
        name, value = "Z" + name if are_z_scores else name, f"{{{field}:6.4f}}"
    return f"{name}\t{{0}}\t{value}\n"
