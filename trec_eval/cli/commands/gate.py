# SPDX-License-Identifier: MIT
"""`trec-eval gate`: is the candidate shown to be no worse than a margin?"""

from __future__ import annotations

from argparse import Namespace

from ... import GateResult, Result, Scores
from ...errors import InputError, listed
from .. import flags
from ..inputs import NAMING, Inputs, find_inputs, system_words, with_diff_hint
from ..jobs import Workers
from ..loading import load_scores
from ..parser import ByName, Parser, given, is_given, named, number, one_or_each

USAGE = ["QRELS BASELINE RUN --margin LOSS", "--scores FILE... --margin MEASURE=LOSS"]
EPILOG = (
    "Exit status: 0 pass, 1 regression, 3 inconclusive, 2 bad input or any other failure. Without -m, the measures of "
    "--scores are those that --margin names, and those of runs are a saved baseline's, or else map and ndcg@10. "
    "A plain --margin, --better or --worst serves the measures that are not named. "
    "--missing skip leaves out the topics that the baseline has no score for, and gives the worst score to those that "
    f"only the candidate lacks. {NAMING}"
)


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the gate").add_argument
    about = (
        "the largest loss that is acceptable, in the measure's units or as a share of the baseline, such as 5%%; "
        "repeat it with a NAME for each measure, or for a percentile such as 'p95(latency_ms)'"
    )
    add("--margin", action=ByName, type=named(_loss), required=True, metavar="[NAME=]LOSS", help=about)
    about = (
        "the worst possible score, such as a timeout; a mean needs it where lower is better or scores can be negative"
    )
    add("--worst", action=ByName, type=named(number), metavar="[MEASURE=]SCORE", help=about)
    about = "this is one of several looks at a test set of at most N topics, which come in random order"
    add("--planned", type=number, metavar="N", help=about)
    add("--pass-unchanged", action="store_true", help="exit 0 if no score has changed")
    add("--baseline", metavar="NAME", help="default: the first system, if each is given by a path of its own")
    add("--candidate", metavar="NAME", help="needed if there are more than two systems")
    flags.add_input_options(parser, several=True)
    flags.add_design_options(parser)
    flags.add_test_options(parser)


def _loss(text: str) -> float | str:
    """Parses a number, and leaves a share such as 5% for the gate to read."""
    return text if text.endswith("%") else number(text)


def run(options: Namespace, workers: Workers) -> Result:
    settings = flags.procedure_keywords(options, all_pairs=False)
    if options.scores and not options.measures and None not in options.margin:
        # Other columns are then not read, so they can do no harm. Whatever else is named must get a margin too.
        names = [*map(GateResult.measure_of, options.margin), *(options.better or ()), *(options.worst or ())]
        options.measures = list(dict.fromkeys(filter(None, names)))
    # The gate may be asked about a file and itself.
    inputs = find_inputs(options, "QRELS BASELINE RUN", distinct=len(system_words(options)) != 2)
    scores = load_scores(inputs, workers, every_stored=True)
    baseline, candidate = _two_systems(inputs, scores)
    result = scores.gate(
        baseline,
        candidate,
        one_or_each(options.margin),
        worst=one_or_each(options.worst),
        **settings,
        **given(options, "missing", "pass_unchanged", "planned"),
    )
    return with_diff_hint(result, inputs)


def _two_systems(inputs: Inputs, scores: Scores) -> tuple[str, str]:
    """Finds the baseline and the candidate."""
    options = inputs.options
    told = [name for name in (options.baseline, options.candidate) if name]
    if told:
        scores.select(told)  # Refuses an unknown name.
    others = [name for name in scores.systems if name not in told]
    if len(told) == 2:
        return options.baseline, options.candidate
    if len(told) == 1 and len(others) == 1:
        return options.baseline or others[0], options.candidate or others[0]
    is_ordered = inputs.systems.has_typed_order and _has_typed_order(options, scores)
    if options.candidate and others and is_ordered:
        return others[0], options.candidate
    if len(scores.systems) != 2:
        raise InputError(
            f"the gate needs two systems and found {listed(scores.systems)}; choose with --baseline and --candidate"
        )
    if not is_ordered:
        raise InputError(
            f"the gate must be told which of {listed(others)} is the baseline, since they come from one source or "
            "pattern; add --baseline NAME"
        )
    return others[0], others[1]


def _has_typed_order(options: Namespace, scores: Scores) -> bool:
    """Tells whether the user put the systems in their order. That of rows, columns or the alphabet says nothing."""
    words, reading = system_words(options), scores.panel.reading
    if is_given(options, "systems") or is_given(options, "by_factor") or (reading and reading.shared_source):
        return False
    return len(words) >= len(scores.systems)
