"""The C-style call splits its words as the standard library's GNU getopt does."""

import getopt
import random

import pytest

from trec_eval import InputError
from trec_eval.cli.classic import _flags_and_files

LONG = {"measure=": "-m", "nosummary": "-n", "save=": "--save", "skip-missing": "--skip-missing"}
WORDS = "-q -qc -qm -mmap -m -l2 -qx -x -q-c - -- map a=b --measure --meas=P.5 --measure= --nos --nosummary=1 --s --sa"


def test_agreement_on_random_words(monkeypatch):
    monkeypatch.delenv("POSIXLY_CORRECT", raising=False)
    flags = {"--" + name.rstrip("="): flag for name, flag in LONG.items()}
    rng, refused = random.Random(0), 0
    for _ in range(3000):
        words = rng.choices(WORDS.split(), k=rng.randint(1, 4))
        try:
            pairs, files = getopt.gnu_getopt(words, "qcnm:l:", list(LONG))
        except getopt.GetoptError:
            refused += 1
            with pytest.raises(InputError, match="see trec-eval -h"):
                list(_flags_and_files(words))
            continue
        ours = list(_flags_and_files(words))
        assert [pair for pair in ours if pair[0]] == [(flags.get(flag, flag), value) for flag, value in pairs]
        assert [value for flag, value in ours if not flag] == files
    assert 500 < refused < 2500
