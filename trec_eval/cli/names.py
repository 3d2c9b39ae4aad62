# SPDX-License-Identifier: MIT
"""The subcommands. Each has a module of its name, as `subcommand.py` describes."""

SUBCOMMANDS = {
    "compare": "test candidates against one or more baselines",
    "pairs": "test all pairs of systems",
    "gate": "exit 0 only if a candidate is shown to be no worse than a margin",
    "diff": "why a topic lost: two rankings side by side",
    "agree": "how far two sets of judgments agree",
    "check": "are these runs sound, and how are these score files read?",
    "power": "how many topics a difference needs",
    "audit": "each test's false-positive rate on data shaped like yours",
    "simulate": "false-positive rates on named distributions",
    "model": "ANOVA, mixed model and reliability",
    "demo": "compare runs of a small synthetic collection",
}
