# SPDX-License-Identifier: MIT
"""The options of tests and corrections."""

from __future__ import annotations

from argparse import ArgumentTypeError

from .. import Scores
from ..errors import quoted
from .options import Parser, given, refuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Callable
    from typing import Any

    Add = Callable[..., object]


def add_options(parser: Parser, *, all_pairs: bool = False, family: bool = False, alternative: bool = False) -> None:
    add = parser.add_argument_group("the test").add_argument
    add("--test", metavar="NAME", help="paired_t (default), permutation or bootstrap")
    corrections = f"holm (default), fdr_bh, fdr_by, bonferroni, hochberg{', tukey, randomized_tukey' * all_pairs}"
    add("--correction", metavar="NAME", help=f"{corrections} or none")
    if family:
        add("--family", choices=("all", "per_measure"), help="correct over all comparisons (default), or by measure")
    if alternative:
        add_alternative(add)
    add_alpha(add)
    add("--resamples", type=_resamples, metavar="N", help="default: 10000; or exact, for permutation")
    add_seed(add)


def add_alternative(add: Add) -> None:
    add("--alternative", metavar="SIDE", help="two-sided (default), greater or less")


def add_alpha(add: Add) -> None:
    add("--alpha", type=float, metavar="LEVEL", help="the significance level (default: 0.05)")


def add_seed(add: Add) -> None:
    add("--seed", type=int, metavar="N", help="of the random draws (default: 0)")


def _resamples(text: str) -> int | str:
    try:
        return text if text == "exact" else int(text)
    except ValueError:
        raise ArgumentTypeError(f"expected a whole number or exact; got {quoted(text)}") from None


def settings(options: Namespace, *, all_pairs: bool = True, systems: int | None = None) -> dict[str, Any]:
    """The library's keyword arguments, checked before any file is read.

    --seed is accepted where nothing is drawn: it asks for the same result every time, and gets it.
    """
    chosen = given(options, "test", "correction", "alpha", "family", "alternative", num_resamples="resamples")
    chosen["seed"] = options.seed or 0
    if not Scores.check_options(systems, all_pairs=all_pairs, **chosen):
        refuse(options, {"resamples": "--resamples"}, "on the t-test; add --test permutation or --test bootstrap")
    return chosen
