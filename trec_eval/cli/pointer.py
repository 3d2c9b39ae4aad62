# SPDX-License-Identifier: MIT
"""The `diff` command that shows why a comparison's worst loss came about."""

from __future__ import annotations

from . import scoring
from .pool import is_ordinary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .. import Result
    from .inputs import Inputs


def with_pointer(result: Any, inputs: Inputs) -> Result:
    """Only where something lost, between two runs that can be read again."""
    pointed: Result = result
    if inputs.qrels is None or inputs.collections or inputs.options.brief or result.worst is None:
        return pointed
    import shlex

    from .saved import saved_result

    candidate, baseline, measure = result.worst
    runs = [*inputs.systems.paths[baseline], *inputs.systems.paths[candidate]]
    if len(runs) > 2 or not all(map(is_ordinary, [inputs.qrels, *runs])) or any(map(saved_result, runs)):
        return pointed
    if inputs.systems.any_named:
        runs = [f"{baseline}={runs[0]}", f"{candidate}={runs[1]}"]
    words = ["trec-eval", "diff", inputs.qrels, *runs, "-m", measure, *scoring.as_words(inputs.options)]
    return pointed.with_hint(f"To see where {candidate} lost to {baseline}, and why:", shlex.join(words))
