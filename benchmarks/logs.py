"""Per-sample logs, from files to a verdict, against a script of pandas and SciPy."""

import csv
import io
import json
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
_NESTED_SCRIPT = """
import json, sys, pandas, scipy.stats
old, new = (pandas.json_normalize(list(map(json.loads, open(path)))).set_index("sample_id") for path in sys.argv[1:])
new = new.loc[old.index]
for name in old.filter(like="scores."):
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


def with_random_ids(path):
    """The same log under ids like UUIDs, whose rows must be sorted before they are paired."""

    def lines():
        rng = random.Random(0)
        with open(path) as file:
            yield next(file)
            yield from (f"{rng.getrandbits(128):032x}{line[line.index(',') :]}" for line in file)

    return inputs.cached(f"random-ids-{path.name}", lines)


def nested_log(rows, seed):
    """JSON Lines with an id, a response, details two levels deep, and five measures under `scores`."""

    def lines():
        rng = random.Random(seed)
        for row in range(rows):
            usage = {"input_tokens": rng.randrange(2000), "output_tokens": rng.randrange(200)}
            record = {
                "sample_id": f"s{row}",
                "response": " ".join(rng.choices(_TEXT.split(), k=10)),
                "details": {"category": "abcde"[row % 5], "usage": usage},
                "scores": {name: round(rng.random(), 4) for name in _MEASURES[:5]},
            }
            yield json.dumps(record) + "\n"

    return inputs.cached(f"nested-log-{rows}-{seed}.jsonl", lines)


def compared(paths, *options):
    return command("compare", "--scores", *paths, *options, "--better", "higher", "--brief")


def peers(script, *arguments):
    has_peer = optional("pandas") and optional("scipy")
    return {"pandas, SciPy": python("-c", script, *arguments)} if has_peer else {}


def verdict(rows, words, measures, wanted, **targets):
    paths = [log(rows, words, measures, seed) for seed in (0, 1)]
    chosen = [] if wanted == "all" else ["-m", wanted]
    return Outcome(compared(paths, *chosen), peers(_SCRIPT, wanted, *paths), **targets)


def verdict_on_random_ids(rows, **targets):
    paths = [with_random_ids(log(rows, 10, _MEASURES, seed)) for seed in (0, 1)]
    return Outcome(compared(paths), peers(_SCRIPT, "all", *paths), **targets)


def nested_verdict(rows, **targets):
    paths = [nested_log(rows, seed) for seed in (0, 1)]
    return Outcome(compared(paths), peers(_NESTED_SCRIPT, *paths), **targets)


def jobs():
    for name, wanted in (("one measure", _MEASURES[0]), ("all 17 measures", "all")):
        yield (
            f"Two logs of 100,000 rows and 20 columns, {name}",
            lambda wanted=wanted: verdict(100_000, 10, _MEASURES, wanted, target=1, most_megabytes=120),
        )
    yield (
        "Two logs of 100,000 rows and 20 columns, all 17 measures, random ids",
        lambda: verdict_on_random_ids(100_000, target=1, most_megabytes=120),
    )
    yield "Two nested JSON Lines logs of 100,000 rows, five measures", lambda: nested_verdict(100_000, target=2)
    # Ten times the rows should take ten times the time and memory, none of it for the text.
    for rows in (100_000, 1_000_000):
        yield (
            f"Two logs of {rows:,} rows with 500 characters of text each",
            lambda rows=rows: verdict(rows, 100, _MEASURES[:2], _MEASURES[0]),
        )
