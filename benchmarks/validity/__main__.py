"""Print the error rates as Markdown tables. Each rate is a share of trials in which the truth is known."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor

from . import claims, designs, gate, means, models, tune, wins
from .populations import DATA

SUITES = {
    "gate": gate.false_passes,
    "power": gate.power,
    "costs": gate.costs,
    "collections": gate.collections,
    "regressions": gate.regressions,
    "designs": designs.error_rates,
    "claims": claims.error_rates,
    "models": models.error_rates,
    "shares": gate.shares,
    "percentiles": gate.percentiles,
    "looks": gate.looks,
    "stopping": gate.stopping,
    "tune": tune.error_rates,
    "means": means.error_rates,
    "wins": wins.error_rates,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.validity", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITES)} (default: all)")
    parser.add_argument("--scale", type=float, default=1, help="a factor on the numbers of trials")
    parser.add_argument("--jobs", type=int, help="worker processes (default: one a core)")
    options = parser.parse_args()
    if not DATA.is_dir():
        sys.exit("The real scores are absent; set TREC_EVAL_DATA.")
    with ProcessPoolExecutor(options.jobs) as pool:
        for suite in options.suites or SUITES:
            print(f"\n### {suite.capitalize()}\n", flush=True)
            for line in SUITES[suite](pool, options.scale):
                print(line, flush=True)


if __name__ == "__main__":
    main()
