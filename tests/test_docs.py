"""The examples in the README, the manual and the docstrings run, and print what they show."""

import doctest
import glob
import importlib
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import ROOT, python

import trec_eval

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console") + blocks(page, "python")], ids=lambda page: page.name
)
def test_examples(page, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    if page.name != "README.md":
        command("demo", "--write", "demo")
    for name, content in re.findall(r'^```\w* title="(.+?)"\n(.*?)^```', page.read_text(encoding="utf-8"), re.S | re.M):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    for line, shown in re.findall(
        r"^\$ trec-eval (.*)\n((?:[^$].*\n|\n)*)", "".join(blocks(page, "console")), re.MULTILINE
    ):
        line, _, target = line.partition(" > ")
        result = command(*(each for word in shlex.split(line) for each in sorted(glob.glob(word)) or [word]))
        assert (result.err, "" if target else result.out) == ("", shown), line
        if target:
            (tmp_path / target).write_text(result.out)
    for made in tmp_path.rglob("*.svg"):
        if f"{made.name})" in page.read_text(encoding="utf-8"):  # The page shows this plot.
            assert made.read_bytes() == (ROOT / "docs" / made.name).read_bytes(), made.name
    code = [
        each for each in blocks(page, "python") if "distributed" not in each or importlib.util.find_spec("distributed")
    ]
    (tmp_path / "example.py").write_text("\n".join(code), encoding="utf-8")
    done = python("example.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("run", "status", "verdict"), [("reranked", 0, "PASS"), ("baseline", 0, "UNCHANGED"), ("pruned", 1, "REGRESSION")]
)
def test_the_github_job(run, status, verdict, files, command, write, tmp_path):
    if not shutil.which("bash"):
        pytest.skip("bash is not installed")
    [job] = blocks(ROOT / "docs/gate.md", "yaml")
    command("-n", "-m", "ndcg@10", "--save", tmp_path / "baseline.json", files.qrels, files.baseline)
    shutil.copytree(ROOT / "trec_eval", tmp_path / "trec_eval")
    scripts = {"rank.sh": f"cat {run}.run", "gh": 'cp "$5" "comment-on-$3"', "python3": f'exec "{sys.executable}" "$@"'}
    for name, line in scripts.items():
        os.chmod(write(name, f"#!/bin/sh\n{line}\n"), 0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "summary", "NUMBER": "7"}
    steps = re.findall(r"^ +run: (.*)", job, re.MULTILINE)
    done = [subprocess.run(["bash", "-ec", step], cwd=tmp_path, env=environment, check=False) for step in steps]
    assert [each.returncode for each in done] == [0, status, 0, 0]
    assert verdict in (tmp_path / "summary").read_text(encoding="utf-8")
    assert (tmp_path / "comment-on-7").read_bytes() == (tmp_path / "summary").read_bytes()


def test_every_public_name_explains_itself():
    for package in (trec_eval, trec_eval.stats):
        for name in package.__all__:
            value = getattr(package, name)
            assert value.__doc__, name
            for member, each in vars(value).items() if isinstance(value, type) else ():
                if member[0] != "_" and hasattr(each, "__get__"):
                    assert getattr(value, member).__doc__, (name, member)


def test_docstrings():
    paths = [path for path in (ROOT / "trec_eval").rglob("*.py") if ">>> " in path.read_text(encoding="utf-8")]
    assert paths
    for path in paths:
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        assert doctest.testmod(importlib.import_module(name)).failed == 0, name


def anchors(page):
    """The anchors that GitHub makes of a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []
