# SPDX-License-Identifier: MIT
"""The audit of a score table."""

from __future__ import annotations

from typing import Any

from ..analyses import audit as analysis
from ..api.audit import Audit as Audit
from .power_plan import lined_up


def audit(table: Any, alpha: float, trials: int | None, seed: int | None, missing: str, executor: Any) -> Audit:
    columns, conditions = lined_up(table, missing)
    options: dict[str, Any] = {"alpha": alpha, "trials": trials, "seed": seed, "executor": executor}
    return Audit(analysis.audit(table.measure, columns, conditions=conditions, notes=(), **options))
