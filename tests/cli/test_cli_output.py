"""Formats, output files and style flags."""

import json
import os
import shlex
from pathlib import Path

import pytest
from support import python

from trec_eval import Result, demo_scores

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes, links and terminals")


@pytest.mark.parametrize("name", ["compare", "pairs", "gate", "power", "audit", "simulate", "model", "demo"])
def test_every_command_in_every_format(name, files, command, tmp_path):
    runs = [files.qrels, *files.runs]
    words = {
        "gate": [files.qrels, files.baseline, files.reranked, "--margin", "0.01"],
        "audit": [*runs[:3], "--trials", "1"],
        "simulate": ["--skewness", "1", "-n", "5", "9", "--trials", "20"],
        "demo": [],
    }.get(name, runs)
    for form, suffix in Result.FORMATS.items():
        if form == "svg" and name == "power":
            assert "no plot" in command(name, *words, "--format", form).err
            continue
        printed, path = command(name, *words, "--format", form), tmp_path / f"out{suffix}"
        assert (printed.status, printed.err) == (0, "")
        assert command(name, *words, "-o", path).out[:5] == ("PASS:" if name == "gate" else "")
        assert path.read_text(encoding="utf-8") == printed.out != ""
    assert json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))["rows"]


@posix_only
def test_output_never_overwrites_an_input(files, command, tmp_path):
    before = Path(files.pruned).read_bytes()
    (tmp_path / "link").symlink_to(files.pruned)
    for target in (files.pruned, tmp_path / "link"):
        assert "also an input" in command("compare", files.qrels, *files.runs, "-o", target).err
        assert "also an input" in command("--save", target, files.qrels, files.pruned).err
    assert command("compare", files.qrels, files.baseline, "absent", "-o", files.pruned).status == 2
    assert Path(files.pruned).read_bytes() == before


@pytest.mark.parametrize(
    "words", ["new={pruned}", "{folder}/p*.run", "{tweaked} --exclude {pruned}", "{tweaked} --topics {pruned}"]
)
def test_an_input_is_safe_however_it_is_named(words, files, command, tmp_path):
    words = [word.format(folder=tmp_path, **vars(files)) for word in words.split()]
    assert "also an input" in command("compare", files.qrels, files.baseline, *words, "-o", files.pruned).err


def test_every_output_is_written(command, tmp_path):
    paths = [tmp_path / name for name in ("a.md", "b.json", "summary")]
    printed = command("demo", *(f"-o{path}" for path in paths), "-o", "-", "--format", "latex").out
    table = demo_scores().compare("baseline", seed=0)
    assert [path.read_text(encoding="utf-8") for path in paths] == [table.to_markdown(), table.to_json(), printed]
    assert printed == table.to_latex()


def test_format_wins_over_the_suffix_of_a_single_output(command, tmp_path):
    command("demo", "-o", tmp_path / "rows.txt", "--format", "json")
    assert json.loads((tmp_path / "rows.txt").read_text(encoding="utf-8"))["rows"]


def test_a_refused_plot_leaves_nothing_written(command, tmp_path):
    result = command("demo", "-o", tmp_path / "a.md", "-o", tmp_path / "a.svg", "--plot", "pie")
    assert (result.status, list(tmp_path.iterdir())) == (2, [])


def test_the_plot_can_be_chosen(command):
    table = demo_scores().compare("baseline")
    assert command("demo", "--format", "svg", "--plot", "topics").out == table.to_svg("topics") != table.to_svg()


@posix_only
def test_the_gates_verdict_stays_out_of_json_on_standard_output(files):
    done = python(
        "-m",
        "trec_eval",
        "gate",
        files.qrels,
        files.baseline,
        files.pruned,
        "--margin=0",
        "--format=json",
        "-o/dev/stdout",
    )
    assert json.loads(done.stdout)["verdict"] == "regression"


@pytest.mark.parametrize(
    ("words", "style"),
    [
        ("--digits 0", {"digits": 0}),
        ("--percent", {"percent": True}),
        ("--caption Main", {"caption": "Main"}),
        ("--label tab:main", {"label": "tab:main"}),
        ("--markers letters", {"markers": "letters"}),
        ("--transpose", {"transpose": True}),
        ("--caption $x$ --latex-names", {"caption": "$x$", "latex_names": True}),
    ],
)
def test_style_flags(words, style, command):
    table = demo_scores().compare("baseline")
    assert (
        command("demo", "--format", "latex", *words.split()).out == table.styled(**style).to_latex() != table.to_latex()
    )


def test_no_transpose_keeps_collections_as_columns(command):
    words = ["demo", "--collections", "--brief"]
    stacked, wide, turned = (command(*words, *flag).out for flag in ([], ["--no-transpose"], ["--transpose"]))
    assert ["\nweb " in each for each in (stacked, wide, turned)] == [False, False, True]
    assert stacked.count("  baseline  ") > 1
    assert wide.count("\nbaseline  ") == 1


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_terminal_without_triangles(encoding):
    done = python("-m", "trec_eval", "demo", env={"PYTHONIOENCODING": encoding})
    assert (done.returncode, done.stderr) == (0, "")
    assert "^ / v: significantly" in done.stdout
    assert "synthetic" in done.stdout


def pointer(result):
    return [shlex.split(line)[1:] for line in result.out.splitlines() if line.strip().startswith("trec-eval diff")]


@pytest.mark.parametrize("call", [["compare"], ["gate", "--margin=0.01"]])
def test_a_report_on_runs_ends_with_a_diff_that_runs(call, files, command, write):
    spaced = write("my run.txt", Path(files.pruned).read_text())
    [words] = pointer(command(*call, files.qrels, files.baseline, spaced, "-mRR", "-l2", "-J", "-M", 20))
    assert words == ["diff", files.qrels, files.baseline, spaced, "-m", "RR", "-l", "2", "-J", "-M", "20"]
    assert command(*words).status == 0


def test_a_page_for_sharing_shows_no_absolute_path(files, command, write, tmp_path, monkeypatch):
    words = ["compare", files.qrels, files.baseline, files.pruned, "--exclude", write("out", "q1 d1\n")]
    assert pointer(command(*words, "--format", "markdown")) == []
    monkeypatch.chdir(tmp_path)
    page = command(*words, "--format", "markdown")
    assert pointer(page)[0][:4] == ["diff", "qrels.txt", "baseline.run", "pruned.run"]
    assert str(tmp_path) not in page.out


def test_no_pointer_where_diff_does_not_apply(files, command, tmp_path):
    saved = tmp_path / "saved.json"
    command("-mmap", "--save", saved, files.qrels, files.baseline)
    for runs in ([saved, files.pruned], [files.baseline, f"new={files.pruned}", f"new={files.tweaked}"]):
        result = command("compare", files.qrels, *runs, "-mmap")
        assert (result.status, pointer(result)) == (0, [])
    assert pointer(command("gate", files.qrels, files.pruned, files.pruned, "--margin=0.01")) == []
