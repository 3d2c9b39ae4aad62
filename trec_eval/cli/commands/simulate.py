# SPDX-License-Identifier: MIT
"""`trec-eval simulate`: false-positive rates on named distributions."""

from __future__ import annotations

from argparse import Namespace

from ... import Result, stats
from ...errors import InputError
from .. import flags
from ..jobs import Workers
from ..parser import Parser, given, refuse

USAGE = [""]
_USUAL_TESTS = ("paired_t", "wilcoxon")


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the distribution of differences").add_argument
    add("--null", type=str.lower, choices=("agn", "tgh", "sgn", "ibb"), help="default: the whole grid")
    add("--skewness", type=float, help="for agn and tgh")
    add("--kurtosis", type=float, help="excess kurtosis, for sgn, tgh and agn")
    add("--sd", type=float, help="for ibb")
    add("-m", "--measure", metavar="NAME", help="P@k or RR@k, for ibb (default: P@10)")
    add = parser.add_argument_group("the trials").add_argument
    add("-n", "--topics", type=int, nargs="+", action="extend", metavar="N", help="default: 5 50 500 5000")
    others = [name for name in stats.simulated_tests() if name not in _USUAL_TESTS]
    about = f"{' and '.join(_USUAL_TESTS)} (default), {', '.join(others)}"
    add("--test", nargs="+", action="extend", metavar="NAME", help=about)
    add("--trials", type=int, metavar="N", help="default: fewer as topics grow")
    about = f"in each trial of {' or '.join(stats.resampling_tests())} (default: 999)"
    add("--resamples", type=int, metavar="N", help=about)
    flags.add_alpha(add)
    flags.add_seed(add)


def run(options: Namespace, workers: Workers) -> Result:
    if set(stats.resampling_tests()).isdisjoint(options.test or ()):
        advice = " or ".join(f"--test {name}" for name in stats.resampling_tests())
        refuse(options, {"resamples": "--resamples"}, f"on these tests; add {advice}")
    null = _null(options)
    settings = given(options, "trials", "alpha", sizes="topics", tests="test", num_resamples="resamples")
    return stats.simulate(None if null is None else [null], **settings, seed=options.seed or 0, executor=workers)


def _null(options: Namespace) -> stats.Null | None:
    """Makes the distribution that the options describe. None stands for the whole grid."""
    shape = set(given(options, "skewness", "kurtosis", "sd", "measure"))
    family = options.null or ("ibb" if "sd" in shape else "tgh" if shape else None)
    if family is None:
        return None
    if family == "tgh" and shape in ({"skewness"}, {"kurtosis"}):
        return stats.TukeyGH(options.skewness, options.kurtosis)
    if family == "agn" and shape - {"kurtosis"} == {"skewness"}:
        return stats.AsymmetricNormal(options.skewness, options.kurtosis)
    if family == "sgn" and shape == {"kurtosis"}:
        return stats.GeneralizedNormal(options.kurtosis)
    if family == "ibb" and shape - {"measure"} == {"sd"}:
        return stats.BetaBinomial(options.measure or "P@10", options.sd)
    raise InputError(
        "--null tgh takes --skewness or --kurtosis; agn takes --skewness and perhaps --kurtosis; sgn takes "
        "--kurtosis; ibb takes --sd and perhaps -m"
    )
