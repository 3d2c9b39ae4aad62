# SPDX-License-Identifier: MIT
"""The subcommands, and the options that say how input is read and scored. Each is listed here, and only here.

The C-style call and the subcommands both build on these tables, so this module must load quickly.
"""

from __future__ import annotations

from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The subcommands, by the job that they serve. Each has a module of its name in `commands/`.
JOBS = {
    "Try it": {
        "demo": "compare runs of a small synthetic collection",
    },
    "Compare systems": {
        "compare": "test candidates against one or more baselines",
        "pairs": "rank systems, and test all pairs of them",
        "tune": "pick the best of many settings, and say what to expect of it on new topics",
        "wins": "win rates, from judgments of which of two answers is better",
    },
    "Guard a release": {
        "gate": "exit 0 only if a candidate is shown to be no worse than a margin",
    },
    "Look into runs and logs": {
        "check": "are these runs sound, and how are these score files read?",
        "diff": "why a topic lost: two rankings side by side",
    },
    "Build and test judgments": {
        "pool": "the documents to judge, and whether the judgments serve new systems",
        "agree": "how far two sets of judgments agree",
    },
    "Plan an experiment, and check its statistics": {
        "power": "how many topics a difference needs",
        "model": "which factors matter: ANOVA, mixed model and reliability",
        "audit": "each test's false-positive rate on data shaped like yours",
        "simulate": "false-positive rates on named distributions",
    },
}
SUBCOMMANDS = {name: about for commands in JOBS.values() for name, about in commands.items()}

# The stages of the work on which an option can have an effect. A subcommand offers the options of its stages.
READING_QRELS = "reading qrels"
READING_RUNS = "reading runs"
READING_SCORES = "reading score files"
GRADING = "deciding what is relevant"
SCORING = "scoring runs"
READING = [READING_QRELS, READING_RUNS, READING_SCORES]
EVALUATING = [READING_QRELS, READING_RUNS, GRADING, SCORING]


class InputOption:
    """An option whose value goes to the library under the name of its flag, or else under `keyword`.

    Its `kind` is "switch", "text", "count", "file" (one to read), "names" (A,B), "pairs" (NAME=VALUE, repeated),
    or "level" (a number, for all collections or for one).
    """

    def __init__(
        self,
        spellings: str,
        kind: str,
        stages: list[str],
        about: str,
        metavar: str | None = None,
        choices: tuple[str, ...] | None = None,
        keyword: str | None = None,
    ) -> None:
        self.spellings = spellings.split()
        self.flag = self.spellings[0]
        self.keyword = keyword or self.flag.lstrip("-").replace("-", "_")
        self.kind = kind
        self.stages = stages
        self.about = about
        self.metavar = metavar
        self.choices = choices


INPUT_OPTIONS = [
    InputOption(
        "-l --level --level_for_rel",
        "level",
        [GRADING],
        "the lowest relevant grade (default: 1)",
        "N",
        keyword="relevance_level",
    ),
    InputOption(
        "-c --complete_rel_info_wanted",
        "switch",
        [SCORING],
        "score unanswered topics as zero, quietly",
        keyword="complete",
    ),
    InputOption("--skip-missing", "switch", [SCORING], "leave out the topics that no run answers"),
    InputOption("-J --Judged_docs_only", "switch", [SCORING], "remove unjudged documents", keyword="judged_docs_only"),
    InputOption(
        "-M --Max_retrieved_per_topic",
        "count",
        [SCORING],
        "keep the top N documents",
        "N",
        keyword="max_docs_per_topic",
    ),
    InputOption(
        "-N --Number_docs_in_coll",
        "count",
        [SCORING],
        "the size of the collection, for utility",
        "N",
        keyword="num_docs_in_coll",
    ),
    InputOption("--ignore-identical-ids", "switch", [SCORING], "remove a document whose id is its topic's"),
    InputOption("--exclude", "file", [SCORING], "documents to remove from each topic's ranking", "FILE"),
    InputOption(
        "--order",
        "text",
        [READING_RUNS],
        "what ranks the documents (default: score)",
        choices=("score", "rank", "distance"),
    ),
    InputOption(
        "--chunks",
        "text",
        [READING_RUNS],
        "rank documents by their best chunk: the separator after a document's id, or same",
        "RULE",
    ),
    InputOption("--chunk-map", "file", [READING_RUNS], "the same, by lines of `chunk document`, or JSON", "FILE"),
    InputOption("--fractional-grades", "switch", [READING_QRELS], "allow grades such as 0.5"),
    InputOption(
        "--column",
        "pairs",
        READING,
        "the column that has a role, such as topic=qid; repeat for more",
        "ROLE=NAME",
        keyword="columns",
    ),
    InputOption(
        "--systems", "names", [READING_RUNS, READING_SCORES], "which to read, of the systems that a file holds", "A,B"
    ),
    InputOption("--encoding", "text", READING, "the encoding of the text files (default: utf-8)", "NAME"),
    InputOption(
        "--rows", "text", [READING_SCORES], "where the rows are in a JSON document, such as results.results", "PATH"
    ),
    InputOption(
        "--where",
        "pairs",
        [READING_SCORES],
        "read only the rows that have this value; repeat for more columns",
        "COLUMN=VALUE",
    ),
    InputOption("--average-repeats", "switch", [READING_SCORES], "average the rows that repeat a topic"),
]


def options_for(*stages: str) -> list[InputOption]:
    """Lists the options that have an effect on any of these stages."""
    return [option for option in INPUT_OPTIONS if set(option.stages) & set(stages)]


def options_idle_in(*stages: str) -> list[InputOption]:
    """Lists the options that have an effect on none of these stages."""
    return [option for option in INPUT_OPTIONS if not set(option.stages) & set(stages)]


def for_evaluator(values: dict[str, Any]) -> dict[str, Any]:
    """Turns the values of options into keywords of `Evaluator`, where two options share a keyword."""
    keywords = dict(values)
    if "complete" in values and "skip_missing" in values:
        raise InputError("-c and --skip-missing exclude each other")
    if "chunks" in values and "chunk_map" in values:
        raise InputError("--chunks and --chunk-map exclude each other")
    if keywords.pop("complete", False):
        keywords["complete_set_average"] = True
    if keywords.pop("skip_missing", False):
        keywords["complete_set_average"] = False
    if "chunk_map" in values:
        from pathlib import Path

        keywords["chunks"] = Path(keywords.pop("chunk_map"))  # Text would be a separator.
    return keywords
