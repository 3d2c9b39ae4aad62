# SPDX-License-Identifier: MIT
"""The `diff` command that shows why a comparison's worst loss came about."""

from __future__ import annotations

from . import scoring
from .saved import saved_result
from .workers import is_stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .. import GateResult, Result, ResultsTable
    from .inputs import Inputs


def with_pointer(result: ResultsTable | GateResult, inputs: Inputs) -> Result:
    """Only where something lost, between two runs that can be read again."""
    if inputs.qrels is None or inputs.collections or inputs.options.brief or result.worst is None:
        return result
    import shlex

    candidate, baseline, measure = result.worst
    if not {baseline, candidate} <= inputs.systems.paths.keys():  # They are among the systems of one file.
        return result
    runs = [*inputs.systems.paths[baseline], *inputs.systems.paths[candidate]]
    if len(runs) > 2 or any(map(is_stream, [inputs.qrels, *runs])) or any(map(saved_result, runs)):
        return result
    if inputs.systems.any_named:
        runs = [f"{baseline}={runs[0]}", f"{candidate}={runs[1]}"]
    words = ["trec-eval", "diff", inputs.qrels, *runs, "-m", measure, *scoring.as_words(inputs.options)]
    return result.with_hint(f"To see where {candidate} lost to {baseline}, and why:", shlex.join(words))
