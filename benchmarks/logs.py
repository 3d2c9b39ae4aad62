"""Per-sample logs, from files to a verdict, against a script of pandas and SciPy."""

import csv
import io
import random

from . import inputs
from .timing import Outcome, command, optional, python

_MEASURES = [f"metric_{at}" for at in range(17)]
_TEXT = 'the court held that a river, once dammed, is no longer a "public" way of passage'
_SCRIPT = """
import sys, pandas, scipy.stats
old, new = (pandas.read_csv(path, index_col="sample_id") for path in sys.argv[2:])
new = new.loc[old.index]
for name in old.select_dtypes("number") if sys.argv[1] == "all" else [sys.argv[1]]:
    test = scipy.stats.ttest_rel(new[name], old[name])
    print(name, old[name].mean(), new[name].mean(), test.pvalue, test.confidence_interval())
"""


def log(rows, words, measures, seed):
    """An id, a category, a response of so many words, and the measures."""

    def lines():
        rng, text = random.Random(seed), io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["sample_id", "category", "response", *measures])
        responses = [" ".join(rng.choices(_TEXT.split(), k=words)) for _ in range(1000)]
        for row in range(rows):
            writer.writerow(
                [f"s{row}", "abcde"[row % 5], rng.choice(responses), *(f"{rng.random():.4f}" for _ in measures)]
            )
            yield text.getvalue()
            text.seek(0)
            text.truncate()

    return inputs.cached(f"log-{rows}x{words}x{len(measures)}-{seed}.csv", lines)


def verdict(rows, words, measures, wanted, **targets):
    paths = [log(rows, words, measures, seed) for seed in (0, 1)]
    has_peer = optional("pandas") and optional("scipy")
    peers = {"pandas, SciPy": python("-c", _SCRIPT, wanted, *paths)} if has_peer else {}
    chosen = [] if wanted == "all" else ["-m", wanted]
    return Outcome(command("compare", "--scores", *paths, *chosen, "--better", "higher", "--brief"), peers, **targets)


def jobs():
    for name, wanted in (("one measure", _MEASURES[0]), ("all 17 measures", "all")):
        yield (
            f"Two logs of 100,000 rows and 20 columns, {name}",
            lambda wanted=wanted: verdict(100_000, 10, _MEASURES, wanted, target=1),
        )
    # Ten times the rows should take ten times the time and memory, none of it for the text.
    for rows in (100_000, 1_000_000):
        yield (
            f"Two logs of {rows:,} rows with 500 characters of text each",
            lambda rows=rows: verdict(rows, 100, _MEASURES[:2], _MEASURES[0]),
        )
