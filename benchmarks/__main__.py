"""Print our time, the fastest installed peer's, and the ratio, as a Markdown table."""

import argparse
import platform
import warnings

from . import chunks, diversity, files, gate, inference, inspection, logs, memory, pool, scale, tables, tune
from .timing import HEADER

SUITES = {
    "files": files.jobs,
    "memory": memory.jobs,
    "tables": tables.jobs,
    "logs": logs.jobs,
    "diversity": diversity.jobs,
    "inference": inference.jobs,
    "inspection": inspection.jobs,
    "chunks": chunks.jobs,
    "gate": gate.jobs,
    "tune": tune.jobs,
    "pool": pool.jobs,
    "scale": scale.jobs,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITES)} (default: all but scale)")
    parser.add_argument("-k", default="", metavar="TEXT", help="only the jobs whose name has this text")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    for suite in options.suites or [name for name in SUITES if name != "scale"]:
        print(f"\n### {suite.capitalize()}\n\n{HEADER}", flush=True)
        for name, job in SUITES[suite]():
            if options.k in name:
                print(job().row(name), flush=True)


if __name__ == "__main__":
    main()
