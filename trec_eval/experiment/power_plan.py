# SPDX-License-Identifier: MIT
"""Pilot power of a score table."""

from __future__ import annotations

from math import sqrt
from typing import Any

from ..api.power import power_plan
from .all_pairs import check_size, standard_error
from .pairing import pair_systems

PowerPlan = power_plan


def lined_up(table: Any, missing: str) -> tuple[dict[str, list[float]], list[str]]:
    check_size(len(table))
    paired = pair_systems(table, list(table), missing)
    return dict(zip(table, paired.columns)), paired.notes


def pilot(table: Any, missing: str) -> tuple[float, int]:
    columns = list(lined_up(table, missing)[0].values())
    return standard_error(columns) * sqrt(2 * len(columns[0])), len(columns[0])
