"""@FILE gives a subcommand the words that a POSIX shell would."""

import json
import random
import shutil
import subprocess

import pytest

from trec_eval.cli.argument_files import _words_of


def words_of(path):
    return [word.text for word in _words_of(path)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("-m map  # it's the main one\n\n# -m P@5\n-c", ["-m", "map", "-c"]),
        ("--where id=a#1 --chunks '#' \\#x", ["--where", "id=a#1", "--chunks", "#", "#x"]),
        ("-m \\\n  ma\\\np \\", ["-m", "map"]),
        (r""""a \"b\" \$ \d" 'c\d' e\ f "" $HOME ~""", ['a "b" $ \\d', "c\\d", "e f", "", "$HOME", "~"]),
        ("\ufeff-m map\r\n-c \\\r\n-J\r\n", ["-m", "map", "-c", "-J"]),
    ],
)
def test_a_file_is_split_into_words(write, text, words):
    assert words_of(write("rules", text)) == words


@pytest.mark.skipif(not shutil.which("sh"), reason="there is no POSIX shell")
def test_random_lines_are_split_as_the_shell_splits_them(write):
    rng = random.Random(1)
    parts = ["a", "=", "#", " ", " ", "\t", "\\ ", "\\'", "\\\\", "'b #\"'", "''", '"c \'#"', '"\\"\\d\\\\"']
    lines = ["x " + "".join(rng.choices(parts, k=8)) for _ in range(200)]
    script = "".join(f"printf '%s|' {line}\necho\n" for line in lines)
    printed = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout
    assert ["|".join([*words_of(write("rules", line)), ""]) for line in lines] == printed.splitlines()


def test_a_file_gives_what_its_words_give_when_typed(command, files, write):
    inner = write("inner", "--alpha\n0.2\n")
    rules = write("rules", f"-m P@5 --margin 0.3  # generous\n'@{inner}'\n")
    runs = [files.qrels, files.baseline, files.pruned]
    typed = command("gate", *runs, "-m", "P@5", "--margin", "0.3", "--alpha", "0.2")
    assert typed.status == 0
    assert command("gate", *runs, f"@{rules}") == command("gate", f"@{rules}", *runs) == typed


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("--margn 0.1", "unrecognized arguments: --margn"),
        ("--alpha high", "invalid float value: 'high'"),
        ("--alpha", "expected one argument"),
        ("--seed 2", "was given twice"),
        ("--caption it's", "the quote ' is not closed"),
    ],
)
def test_an_error_names_the_file_and_the_line(command, files, write, line, problem):
    rules = write("rules", f"# Our rules\n--seed 1\n{line}\n--margin 0.1  # it's enough\n")
    done = command("gate", files.qrels, files.baseline, files.pruned, f"@{rules}")
    assert done.status == 2
    assert done.err.startswith(f"trec-eval: {rules}, line 3: ") and problem in done.err


def test_an_unknown_measure_is_traced_to_its_line(command, files, write):
    rules = write("rules", "--margin 0.1\n-m map\n-m ndgc@10\n")
    done = command("gate", files.qrels, files.baseline, files.pruned, f"@{rules}")
    assert done.status == 2 and done.err.endswith(f"'ndgc@10' is in {rules}, line 3\n")


def test_a_typed_fault_is_not_blamed_on_the_file(command, files, write):
    rules = write("rules", "-m map\n")
    for typed, problem in [(["--alpha", "x"], "invalid float"), ([], "required: --margin")]:
        done = command("gate", files.qrels, files.baseline, files.pruned, f"@{rules}", *typed)
        assert problem in done.err and rules not in done.err


def test_files_that_cannot_serve_are_refused(command, files, write, tmp_path):
    loop = write("loop", f"'@{tmp_path / 'loop'}'")
    wide, rules = write("wide", "-m map".encode("utf-16")), write("rules.txt", "-m map")
    for words, problem in [
        ([f"@{loop}"], "includes itself"),
        ([f"@{wide}"], "must be UTF-8"),
        ([f"@{tmp_path / 'absent'}"], "cannot open this file of arguments"),
        ([f"@{rules}", "-o", rules], "also an input"),
    ]:
        done = command("compare", files.qrels, *files.runs, *words)
        assert done.status == 2 and problem in done.err


def test_a_value_and_a_name_may_start_with_the_sign(command, files):
    done = command("compare", files.qrels, files.pruned, f"@sum={files.baseline}", "--baseline", "@sum")
    assert done.status == 0 and "@sum" in done.out


def test_the_options_that_check_prints_can_be_pasted_into_a_file(command, write):
    def log(name, shift):
        rows = [
            {"id": f"q{at}", "judge's #1": (at % 4 + shift * (at % 3)) / 10, "@recall": (at + shift) / 10}
            for at in range(9)
        ]
        return write(name, "".join(json.dumps(row) + "\n" for row in rows))

    logs = ["--scores", log("old.jsonl", 0), log("new.jsonl", 1)]
    rules = write("rules", command("check", *logs).out.split("outright:\n")[1])
    assert {"judge's #1", "@recall"} <= set(words_of(rules))
    pasted = command("compare", *logs, f"@{rules}", "--format", "csv")
    assert pasted.status == 0 and pasted.out == command("compare", *logs, "--format", "csv").out
