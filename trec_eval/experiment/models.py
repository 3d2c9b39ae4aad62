# SPDX-License-Identifier: MIT
"""The models of a score table."""

from __future__ import annotations

from typing import Any

from ..api.models import models


def fit_models(scores: Any, only: str | None) -> Any:
    return models(scores, only=only)
