from types import SimpleNamespace

import pytest
from support import qrels_text, run_text

from trec_eval.cli import main
from trec_eval.demo import collection


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write_file


@pytest.fixture
def command(capsys):
    def run(*words):
        status = main(list(map(str, words)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def files(write):
    """The demo's collection on disk."""
    qrels, runs = collection()
    paths = {name: write(f"{name}.run", run_text(run, name)) for name, run in runs.items()}
    return SimpleNamespace(qrels=write("qrels.txt", qrels_text(qrels)), runs=list(paths.values()), **paths)
