"""The package's constraints: its imports, and running away from the checkout."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT, program, python

import trec_eval

PACKAGE = ROOT / "trec_eval"
NO_CACHES = shutil.ignore_patterns("__pycache__")
SPAWN = "import multiprocessing; multiprocessing.set_start_method('spawn'); "
# Work that stays in the first process, as it would if no worker could start, then fails.
NO_FALLBACK = "import %s.cli.jobs as jobs; jobs.perf_counter = None"


def test_every_module_loads_on_the_standard_library_alone():
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in PACKAGE.rglob("*.py")]
    done = python("-S", "-c", "import " + ", ".join(modules))
    assert (done.returncode, done.stderr) == (0, "")
    assert all(getattr(package, name) for package in (trec_eval, trec_eval.stats) for name in package.__all__)


def test_scoring_loads_nothing_heavy(files):
    code = "import sys, trec_eval; trec_eval.evaluate(*sys.argv[1:]).aggregate(); print(*sys.modules)"
    loaded = set(python("-S", "-c", code, files.qrels, files.baseline).stdout.split())
    assert "trec_eval.measures.scorer" in loaded
    assert not loaded & {"typing", "dataclasses", "re", "json", "csv", "random", "multiprocessing", "trec_eval.stats"}


def test_renamed_zipped_and_isolated(tmp_path, command):
    shutil.copytree(PACKAGE, tmp_path / "tree/host/_vendor/ir", ignore=NO_CACHES)
    for folder in ("host", "host/_vendor"):
        (tmp_path / "tree" / folder / "__init__.py").touch()
    archive = shutil.make_archive(str(tmp_path / "host"), "zip", tmp_path / "tree")
    code = f"import sys; sys.path.insert(0, {archive!r}); from host._vendor.ir.cli import run; run()"
    words = ["demo", "--test", "bootstrap", "--format", "html"]
    assert python("-I", "-S", "-c", code, *words, cwd=tmp_path).stdout == command(*words).out
    done = python(
        "-I",
        "-S",
        "-c",
        SPAWN + code.replace("run()", f"{NO_FALLBACK % 'host._vendor.ir'}; run()"),
        *words,
        "--jobs=2",
        cwd=tmp_path,
    )
    assert (done.stderr, done.stdout) == ("", command(*words).out)


def test_single_file_keeps_exit_statuses(tmp_path, files):
    shutil.copytree(PACKAGE, tmp_path / "trec_eval")
    [one_liner] = re.findall(r'python3 -c "(import zipapp.*)"', (ROOT / "README.md").read_text(encoding="utf-8"))
    python("-c", one_liner, cwd=tmp_path)
    target = tmp_path / "trec-eval.pyz"
    done = python("-I", "-S", target, "gate", files.qrels, files.baseline, files.pruned, "--margin=0", cwd=tmp_path)
    assert (done.returncode, done.stderr, "REGRESSION" in done.stdout) == (1, "", True)
    code = f"{SPAWN}import runpy, sys; sys.path.insert(0, {str(target)!r}); {NO_FALLBACK % 'trec_eval'}"
    code += "; runpy._run_module_as_main('__main__', alter_argv=False)"  # As Python runs an archive.
    spawned = python("-I", "-S", "-c", code, *done.args[4:], "--jobs=2", cwd=tmp_path)
    assert (spawned.returncode, spawned.stderr, spawned.stdout) == (1, "", done.stdout)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_copy(source, tmp_path, command):
    pytest.importorskip("flit_core")
    clone = tmp_path / "clone"
    shutil.copytree(PACKAGE, clone / "trec_eval", ignore=NO_CACHES)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, clone)
    offline = ["--quiet", "--no-index", "--no-build-isolation"]
    if source == "git":
        for words in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm test"):
            subprocess.run([program("git"), *words.split()], cwd=clone, check=True)
        wanted = "git+" + clone.as_uri()
    else:
        assert python("-m", "pip", "wheel", *offline, clone, cwd=tmp_path).returncode == 0
        [wanted] = tmp_path.glob("*-py3-none-any.whl")
    site = tmp_path / "site"
    assert python("-m", "pip", "install", *offline, "--target", site, wanted, cwd=tmp_path).returncode == 0
    assert (site / "trec_eval/py.typed").exists()
    done = python("-S", site / "bin/trec-eval", "demo", cwd=tmp_path, env={"PYTHONPATH": str(site)})
    assert done.stdout == command("demo").out


SEEDED = """
import random, trec_eval as te
rng = random.Random(0)
for n in (30, 700):
    table = te.ScoreTable({name: {topic: rng.random() for topic in range(n)} for name in "abcdef"})
    for test, correction in (("permutation", "randomized_tukey"), ("bootstrap", "none")):
        print(table.compare_all(test, correction, num_resamples=300, seed=4).to_json())
    # PyPy has an erfc of its own, which can differ in the last bit.
    print([round(row["p_adj"], 12) for row in table.compare_all("paired_t", "tukey").to_dict()])
print(table.compare_against_baseline("a", "bootstrap", num_resamples=300, seed=4).to_json())
print(te.stats.simulate(sizes=[9], trials=100, seed=4).to_json(), table.audit(trials=2, seed=4).to_json())
"""


@pytest.mark.parametrize("other", os.environ.get("OTHER_PYTHONS", sys.executable).split(os.pathsep))
def test_one_seed_gives_one_result_on_every_python(other):
    environment = {**os.environ, "PYTHONHASHSEED": "1", "PYTHONIOENCODING": "utf-8"}
    theirs = subprocess.run([other, "-c", SEEDED], cwd=ROOT, env=environment, capture_output=True, check=True)
    assert python("-c", SEEDED, env={"PYTHONHASHSEED": "2"}).stdout == theirs.stdout.decode()
