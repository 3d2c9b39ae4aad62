"""A run read in pieces gives what it gives whole: results, warnings, errors and their lines."""

import multiprocessing
import random
import re
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from support import python

from trec_eval import Evaluator, InputError
from trec_eval.formats.rankings import pieces
from trec_eval.scoring import runs as run_reading

QRELS = {f"t{topic}": {f"d{at}": (topic + at) % 3 for at in range(0, 60, 7)} for topic in range(1, 60)}
FORMS = ["{0} Q0 {1} {2} {3} tag", "{0}\tQ0\t{1}\t{2}\t{3}\ttag\r", "{0} {1} {2} {3}", "{0}\t{1}\t{2}", "{0} {1} {3}"]


def lines_of(rng, form):
    return [
        form.format(f"t{topic}", f"d{document}", rank, 90.5 - rank)
        for topic in range(60)
        for rank, document in enumerate(rng.sample(range(60), rng.randint(45, 60)), 1)
    ]


def damaged(rng, lines):
    at, to = rng.randrange(len(lines)), rng.randrange(len(lines))
    fields = lines[at].split()
    changes = [
        lambda: lines.insert(to, lines[at]),
        lambda: lines.insert(to, lines.pop(at)),
        lambda: lines.insert(at, lines.pop(at) + lines.pop(at - 1)),
        lambda: lines.insert(at, " ".join(fields[:-1])),
        lambda: lines.insert(at, " ".join([fields[0], *["x"] * (len(fields) - 1)])),
        lambda: lines.insert(at, "#" + lines.pop(at)),
        lambda: lines.insert(at, ""),
        lambda: lines.__setitem__(slice(at, None), [re.sub(r"\d+\.5", r"-\g<0>", line) for line in lines[at:]]),
        lambda: lines.insert(at, "caf\udce9"),
        lambda: lines.insert(at, lines.pop(at).rstrip() + ".5"),
        lambda: lines.insert(at, lines.pop(at).rstrip() + " a remark"),
        lambda: lines.__setitem__(slice(at, None), [line.replace("tag", "other") for line in lines[at:]]),
        lambda: lines.__setitem__(slice(None), [line.replace("d", "e") for line in lines[:at]] + lines[at:]),
        lambda: lines.__setitem__(slice(None), [line.replace("d", "e") for line in lines]),
        lambda: lines.__setitem__(slice(at, None), rng.sample(lines[at:], len(lines) - at)),
    ]
    for change in rng.sample(changes, rng.choice([0, 1, 1, 2])):
        change()
    return "\n".join(lines).encode(errors="surrogateescape")


def outcome(path, executor):
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        try:
            result = Evaluator(QRELS, ["map", "num_ret", "runid"]).evaluate(path, executor=executor)
            found = result.to_json(), result.aggregate(), result.unjudged_topics, result.scored.depth
            found += (result.scored.misordered,)
        except InputError as error:
            found = str(error)
    return found, [str(each.message) for each in told]


@pytest.mark.parametrize("workers", ["threads", "spawn"])
def test_damaged_and_interleaved_files(workers, write, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 15_000)
    joined, join = [], run_reading._from_pieces
    monkeypatch.setattr(run_reading, "_from_pieces", lambda parts: joined.append(join(parts)) or joined[-1])
    rng, spawn = random.Random(workers), multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(3) if workers == "threads" else ProcessPoolExecutor(2, spawn) as pool:
        for trial in range(80):
            path = write("damaged.run", damaged(rng, lines_of(rng, FORMS[trial % len(FORMS)])))
            assert outcome(path, pool) == outcome(path, None), trial
    assert min(joined.count(None), len(joined) - joined.count(None)) > 15


def test_pieces_cover_the_file_and_keep_topics_whole(write, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 5000)
    data = "\n".join(lines_of(random.Random(0), FORMS[0])).encode()
    parts = [data[each.span.start : each.span.stop] for each in pieces.pieces(write("a.run", data))]
    assert (b"".join(parts), len(parts) > 9) == (data, True)
    assert sum(len({line.split()[0] for line in part.splitlines()}) for part in parts) == 60


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.parametrize(
    "tail", ["", "t3 Q0 back 1 99 tag", "t3 Q0 d 1 oops tag"], ids=["clean", "topic returns", "bad"]
)
def test_the_command_prints_the_same_for_any_jobs(method, tail, write):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"there is no {method} here")
    qrels = write("qrels", "".join(f"{t} 0 {d} {g}\n" for t, grades in QRELS.items() for d, g in grades.items()))
    run = write("a.run", "\n".join([*lines_of(random.Random(0), FORMS[0]), tail]))
    code = (
        "import multiprocessing as m, trec_eval.cli as c, trec_eval.formats.rankings.pieces as p; "
        f"m.set_start_method({method!r})"
        "; p.PIECE_BYTES = 15_000; c.run()"
    )
    one, three = (python("-c", code, "-q", qrels, run, "--jobs", jobs) for jobs in (1, 3))
    assert (one.returncode, one.stdout, one.stderr) == (three.returncode, three.stdout, three.stderr)
    assert one.returncode == (2 if "oops" in tail else 0)
