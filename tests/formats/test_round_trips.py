"""Random score tables and runs, written in every form with the clutter of real files, read back exactly."""

import collections
import csv
import functools
import importlib
import io
import json
import random
import statistics

import pytest

from trec_eval import Scores, read_qrels, read_run
from trec_eval.formats.tables import source

IDS = ["#4 screws", "007", "7", "1e3", "a,b", "x;y", 'say "hi"', "é Жук 检索", "=1+1", "NA", "query", "a|b", "{x}", "-"]
TEXTS = [
    "plain",
    "a, b; c",
    'a "quote"',
    "# hash",
    "query, score",
    "[1, 2]",
    "12 monkeys",
    "two\n\n# lines\n",
    "x" * 300,
]
TITLES = ["", "", "Scores per query (run 3)\n", "Results\n\nExported 2024-01-02\n", '# a remark, "open\n']
SUMMARIES = {
    "Avg.": statistics.mean,
    "all": statistics.mean,
    "Total": sum,
    "std": statistics.stdev,
    "50%": statistics.median,
}
MEASURES = ["map", "ndcg@10", "P_5"]


def delimited(mark):
    def write(rng, header, rows):
        text = io.StringIO()
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
        writer = csv.writer(text, delimiter=mark, quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"]))
        padding = [""] * rng.choice([0, 0, 2])
        for row in [header, *rows]:
            row = [str(cell).replace(".", ",") if mark == ";" and type(cell) is float else cell for cell in row]
            writer.writerow([*row, *padding])
        return io.BytesIO((rng.choice(TITLES) + text.getvalue()).encode(rng.choice(["utf-8", "utf-8-sig"])))

    return write


def records(header, rows):
    return [dict(zip(header, row)) for row in rows]


def columns(header, rows):
    return dict(zip(header, map(list, zip(*rows))))


def named_tuples(rng, header, rows):
    row_type = type("Row", (collections.namedtuple("Row", header, rename=True),), {"_fields": tuple(header)})
    return [row_type(*row) for row in rows]


def frame(library, name="DataFrame"):
    return lambda rng, header, rows: getattr(importlib.import_module(library), name)(columns(header, rows))


FORMS = {
    **{name: delimited(mark) for name, mark in {"csv": ",", "tsv": "\t", "semicolons": ";", "bars": "|"}.items()},
    "json lines": lambda rng, *table: io.StringIO("".join(json.dumps(row) + "\n" for row in records(*table))),
    "json list": lambda rng, *table: io.StringIO(json.dumps(records(*table), indent=rng.choice([None, 1]))),
    "json columns": lambda rng, *table: io.StringIO(json.dumps(columns(*table))),
    "rows": lambda rng, *table: iter(records(*table)),
    "named tuples": named_tuples,
    "dict of columns": lambda rng, *table: columns(*table),
    "pandas": frame("pandas"),
    "polars": frame("polars"),
    "pyarrow": frame("pyarrow", "table"),
    "numpy": lambda rng, header, rows: importlib.import_module("numpy").rec.fromrecords(
        list(map(tuple, rows)), names=header
    ),
}


def cluttered(rng, header, rows):
    """With columns of text, and all columns in any order."""
    extra = rng.sample(["response", "my remark"], rng.randint(0, 2))
    order = rng.sample(range(len(header) + len(extra)), len(header) + len(extra))
    table = [header + extra, *([*row, *rng.choices(TEXTS, k=len(extra))] for row in rows)]
    header, *rows = ([row[at] for at in order] for row in table)
    return header, rows


def trials(form, monkeypatch):
    if form in ("pandas", "polars", "pyarrow", "numpy"):
        pytest.importorskip(form)
    for seed in range(120):
        rng = random.Random(seed)
        monkeypatch.setattr(source, "BLOCK", rng.choice([1, 200, 30000]))
        yield seed, rng


def score_table(rng):
    """A header, its rows, and the scores by (system, measure)."""
    topics, topic = rng.sample(IDS, rng.randint(2, 8)), rng.choice(["qid", "Query ID", "topic", "query"])
    shape = rng.choice(["wide", "log", "by system", "long"])
    systems = ["mine"] if shape == "log" else rng.sample(["old", "new run", "b_id", "Жук"], rng.randint(2, 3))
    measures = [""] if shape == "wide" else rng.sample(MEASURES, rng.randint(1, 3))
    scores = {(s, m): {t: rng.choice([rng.random(), 1.0, 1e-07]) for t in topics} for s in systems for m in measures}
    labels = topics + rng.sample(list(SUMMARIES), rng.randint(0, 2))

    def cell(system, measure, label):
        column = scores[system, measure]
        return column[label] if label in column else SUMMARIES[label](column.values())

    if shape == "wide":
        return [topic, *systems], [[t, *(cell(s, "", t) for s in systems)] for t in labels], scores
    if shape == "long":
        rows = [[s, t, m, cell(s, m, t)] for s in systems for t in labels for m in measures]
        return ["system", topic, "measure", "value"], rows, scores
    header, skip = [rng.choice(["system", "method", "model"]), topic, *measures], shape == "log"
    return header[skip:], [[s, t, *(cell(s, m, t) for m in measures)][skip:] for s in systems for t in labels], scores


@pytest.mark.parametrize("form", FORMS)
def test_score_tables(form, monkeypatch):
    for seed, rng in trials(form, monkeypatch):
        header, rows, expected = score_table(rng)
        header, rows = cluttered(rng, header, rows)
        written = FORMS[form](rng, header, rows)
        scores = Scores.read({"mine": written} if {system for system, _ in expected} == {"mine"} else written)
        tables = {"" if measure == "score" else measure: scores.table(measure) for measure in scores.measures}
        found = {(system, measure): dict(each) for measure, table in tables.items() for system, each in table.items()}
        assert found == expected, seed


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", ["run", "qrels"])
def test_runs_and_qrels(form, kind, monkeypatch):
    for seed, rng in trials(form, monkeypatch):
        value = rng.random if kind == "run" else functools.partial(rng.randint, -1, 3)
        expected = {t: {d: value() for d in rng.sample(IDS, rng.randint(1, 6))} for t in rng.sample(IDS, 3)}
        rows = [[t, d, each] for t in expected for d, each in expected[t].items()]
        names = [
            ["qid", "Query-ID", "user_id"],
            ["docno", "Doc ID", "item_id"],
            ["score", "sim" if kind == "run" else "rating"],
        ]
        header, rows = cluttered(rng, list(map(rng.choice, names)), rng.choice([rows, rng.sample(rows, len(rows))]))
        data = FORMS[form](rng, header, rows)
        assert (read_run(data, order="score") if kind == "run" else read_qrels(data)) == expected, seed
