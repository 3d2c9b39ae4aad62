"""The block reader against a plain line-by-line one."""

import io
import math
import random
import re

import pytest
from support import python, qrels_text, random_collection, run_text

from trec_eval import InputError, read_qrels, read_run
from trec_eval.formats.rankings import whitespace
from trec_eval.formats.tables import source


def plain_number(text):
    try:
        return math.nan if "_" in text else float(text)
    except ValueError:
        return math.nan


READERS = {"run": lambda file: read_run(file, order="score"), "qrels": read_qrels}


def plain_reader(text, kind):
    """The topics, and the numbers of all faulty lines."""
    topics, faults = {}, set()
    for number, line in enumerate(re.split("\r\n|\r|\n", text), 1):
        fields = re.findall("[^ \t\v\f]+", line)
        if not fields or line.startswith("#"):
            continue
        tabbed = [field.strip(" ") for field in line.split("\t") if field.strip(" ")]
        width = 6 if kind == "run" else 4
        fields = tabbed if len(fields) != width == len(tabbed) else fields
        if kind == "run":
            remarks = len(fields) > 6 and not math.isnan(plain_number(fields[3]))
            remarks = remarks and (fields[-1] != "tag" or math.isnan(plain_number(fields[5])))
            joined = len(fields) >= 11 and fields[1] in fields[6:8]
            value = plain_number(fields[4]) if len(fields) == 6 or (remarks and not joined) else math.nan
        else:
            value = plain_number(fields[3]) if len(fields) == 4 else math.nan
        if math.isnan(value) or (kind == "qrels" and not value.is_integer()):
            faults.add(number)
            continue
        documents = topics.setdefault(fields[0], {})
        if fields[2] in documents and (kind == "run" or documents[fields[2]] != value):
            faults.add(number)
        documents[fields[2]] = value
    return topics, faults


def mutate(rng, lines):
    at = rng.randrange(1, len(lines) - 1)  # The first line decides the layout, so it stays.
    fields = lines[at].split(" ")
    position = rng.randrange(len(fields))
    change = rng.randrange(10)
    if change == 0:
        del fields[position]
    elif change == 1:
        fields.insert(position, rng.choice(["x", "7", "", "\t"]))
    elif change == 2:
        fields[position] = rng.choice(["nan", "inf", "-inf", "1e3", "1_0", "0.5", "x", "#", "a\xa0b", "2.0", ""])
    elif change == 3:  # A short line beside a long one keeps the number of tokens.
        lines[at + 1] = f"{fields.pop()} {lines[at + 1]}"
    elif change == 4:
        fields[-1] += rng.choice(["\r", " ", "\n", "\n\n \n", "\n# a b c", "\n#1 Q0 d 1 2 t", "\n#1 0 d 1"])
    elif change == 5:
        fields = [rng.choice(["\t", "  ", " \t"]).join(fields)]
    elif change == 6:
        fields[-1] += lines.pop(at + 1)
    lines[at] = " ".join(fields)
    if change == 7:
        lines.insert(rng.randrange(1, len(lines)), lines[at])
    elif change == 8:
        lines.append(lines.pop(at))
    elif change == 9:
        lines[1:] = rng.sample(lines[1:], len(lines) - 1)


@pytest.mark.parametrize("kind", ["run", "qrels"])
@pytest.mark.filterwarnings("ignore:.*starting with #")
def test_agreement_on_mutated_files(kind, monkeypatch):
    outcomes = {True: 0, False: 0}
    for seed in range(2000):
        rng = random.Random(seed)
        monkeypatch.setattr(source, "BLOCK", rng.choice([1, 60, 300, 30000]))
        monkeypatch.setattr(whitespace, "_FEW_LINES", rng.choice([1, 16]))
        qrels, run = random_collection(rng, topics=8, depth=8)
        lines = (run_text(run) if kind == "run" else qrels_text(qrels)).splitlines()
        if kind == "run" and seed % 5 == 0:
            lines[1:] = [line + " a remark" for line in lines[1:]]
        for _ in range(rng.choice([1, 1, 2, 3])):
            mutate(rng, lines)
        text = "\n".join(lines) + rng.choice(["", "\n"])
        expected, faults = plain_reader(text, kind)
        outcomes[bool(faults)] += 1
        if faults:
            with pytest.raises(InputError) as error:
                READERS[kind](io.BytesIO(text.encode()))
            assert error.value.line in faults, seed
        else:
            assert READERS[kind](io.BytesIO(text.encode())) == expected, seed
    assert min(outcomes.values()) > 500


def test_shuffled_lines_change_nothing_even_from_a_pipe(write):
    rng = random.Random(3)
    qrels, run = random_collection(rng, topics=150, depth=200)
    words = ["-m", "trec_eval", "-q", "-m", "all_trec"]
    expected = python(*words, write("qrels", qrels_text(qrels)), write("run", run_text(run))).stdout
    judged, ranked = (text.splitlines(keepends=True) for text in (qrels_text(qrels), run_text(run)))
    rng.shuffle(judged)
    assert len(expected) > 100_000
    for lines in (rng.sample(ranked, len(ranked)), ranked[1:] + ranked[:1]):
        assert python(*words, write("qrels", "".join(judged)), "-", input="".join(lines)).stdout == expected
