"""Seeded synthetic inputs. Files are made once, under benchmarks/.inputs."""

import gzip
import json
import os
import random
from pathlib import Path

from .timing import ROOT

FOLDER = ROOT / "benchmarks" / ".inputs"
REAL = Path(os.environ.get("TREC_EVAL_DATA", ROOT.parent / "shared" / "data"))
_LINES = {
    "trec": "{0} Q0 {1} {2} {3:.6f} system\n",
    "17-digit scores": "{0} Q0 {1} {2} {3} system\n",
    "tabs and CRLF": "{0}\tQ0\t{1}\t{2}\t{3:.6f}\tsystem\r\n",
    "all scores tied": "{0} Q0 {1} {2} 1 system\n",
    "remarks after the tag": "{0} Q0 {1} {2} {3:.6f} system and a remark\n",
    "three columns": "{0}\t{1}\t{2}\n",
    "CSV": "{0},{1},{3:.6f}\n",
    "JSON Lines": '{{"qid": "{0}", "docno": "{1}", "score": {3:.6f}}}\n',
}
FORMS = [*list(_LINES)[1:], "long ids", "shuffled lines", "gzip", "JSON"]


def topics(count, depth, judged, seed=0, prefix=""):
    """(topic, grades, scores). About half of the judged documents are retrieved, mostly near the top."""
    pools, noise = random.Random(0), random.Random(seed)
    for topic in pools.sample(range(1_100_000), count):
        documents = [f"{prefix}{number}" for number in pools.sample(range(8_800_000), depth + judged)]
        chances = (0, 70, 20, 10) if judged < 10 else (92, 5, 2, 1)
        pooled = pools.sample(documents[: min(depth, 10 * judged)], min((judged + 1) // 2, depth))
        pooled += documents[depth : depth + judged - len(pooled)]
        grades = dict(zip(sorted(pooled), pools.choices(range(4), chances, k=judged)))
        ranked = documents[:depth]
        ranked[:20] = noise.sample(ranked[:20], min(depth, 20))
        yield str(topic), grades, dict(zip(ranked, sorted([5 + 25 * noise.random() for _ in ranked], reverse=True)))


def dicts(*shape):
    collection = list(topics(*shape))
    return {topic: grades for topic, grades, _ in collection}, {topic: scores for topic, _, scores in collection}


def cached(name, chunks):
    path = FOLDER / name.replace(" ", "-")
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        draft = path.with_name(f"draft-{os.getpid()}")
        with (gzip.open if name.endswith("gzip") else open)(draft, "wt", newline="") as file:
            file.writelines(chunks())
        draft.rename(path)
    return path


def collection(shape, form="trec", seed=0):
    """The paths of a qrels file and a run."""
    prefix = "msmarco_v2.1_doc_50_2286987788#13_" * (form == "long ids")
    line = _LINES.get(form, _LINES["trec"]).format

    def judgments():
        for topic, grades, _ in topics(*shape, prefix=prefix):
            yield from (f"{topic} 0 {document} {grade}\n" for document, grade in grades.items())

    def ranked():
        yield "qid,docno,score\n" * (form == "CSV")
        for topic, _, scores in topics(*shape, seed, prefix):
            yield from (line(topic, document, rank, score) for rank, (document, score) in enumerate(scores.items(), 1))

    def run():
        if form == "JSON":
            rounded = {t: {d: round(s, 6) for d, s in each.items()} for t, _, each in topics(*shape, seed)}
            return [json.dumps(rounded)]
        if form == "shuffled lines":
            lines = list(ranked())
            random.Random(0).shuffle(lines)
            return lines
        return ranked()

    name = "x".join(map(str, shape))
    return cached(f"{name}-{len(prefix)}.qrels", judgments), cached(f"{name}-{seed}-{form}", run)


def runs(shape, count):
    """The paths of a qrels file and of so many runs."""
    paths = [collection(shape, seed=seed) for seed in range(count)]
    return [paths[0][0], *(run for _, run in paths)]


def scores(systems, count, discrete=False):
    """{system: {topic: score}}, with topic effects and systems of similar quality."""
    rng = random.Random(1)
    ease = [rng.betavariate(2, 4) for _ in range(count)]
    table = {}
    for system in range(systems):
        skill = rng.gauss(0, 0.3 / count**0.5)
        values = [min(max(each + skill + rng.gauss(0, 0.12), 0), 1) for each in ease]
        table[f"s{system}"] = {str(at): round(value, 1) if discrete else value for at, value in enumerate(values)}
    return table


def score_file(systems, count):
    table = scores(systems, count)
    rows = [table, *zip(*(column.values() for column in table.values()))]
    return cached(f"scores-{systems}x{count}.csv", lambda: (",".join(map(str, row)) + "\n" for row in rows))
