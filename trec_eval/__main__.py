# SPDX-License-Identifier: MIT
"""`python -m trec_eval`, the same as `trec-eval`."""

from .cli import run

if __name__ == "__main__":
    run()
