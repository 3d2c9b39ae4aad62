# SPDX-License-Identifier: MIT
"""Argument checks. Each error names the argument and its legal values."""

from __future__ import annotations

import math
from collections.abc import Collection

from ._lazy import Any
from .errors import InputError, quoted

MAX_DRAWS = 100_000_000


def one_of(name: str, value: object, legal: Collection[str]) -> str:
    if not isinstance(value, str) or value not in legal:
        raise InputError(f"{name} must be one of {', '.join(legal)}; got {quoted(value)}")
    return value


def whole(name: str, value: Any, least: int, most: float = math.inf) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= most:
        span = f"of at least {least}" if most == math.inf else f"from {least} to the limit of {most:,}"
        raise InputError(f"{name} must be a whole number {span}; got {quoted(value)}")
    return int(value)


def draws(name: str, value: object) -> int:
    """A count of resamples or trials."""
    return whole(name, value, 1, MAX_DRAWS)


def finite(name: str, value: Any) -> float:
    try:
        if math.isfinite(value):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be a finite number; got {quoted(value)}")


def positive(name: str, value: object, *, or_zero: bool = False) -> float:
    number = finite(name, value)
    if number < 0 or (number == 0 and not or_zero):
        raise InputError(f"{name} must be {'0 or more' if or_zero else 'above 0'}; got {quoted(value)}")
    return number


def probability(name: str, value: object) -> float:
    number = finite(name, value)
    if not 0 < number < 1:
        raise InputError(f"{name} must lie strictly between 0 and 1; got {quoted(value)}")
    if number < 1e-12:  # Else 1 - alpha, the level of an interval, would round to 1.
        raise InputError(f"{name} must be at least 1e-12; got {quoted(value)}")
    return number


def several(value: Any) -> list[Any]:
    """A list, from one item or from many."""
    return list(value) if hasattr(value, "__iter__") and not isinstance(value, str) else [value]


def seed_or_draw(seed: object) -> int:
    """The user's seed, or a fresh one to record on the result."""
    if seed is not None:
        return whole("seed", seed, 0)
    from random import SystemRandom

    return SystemRandom().getrandbits(32)
