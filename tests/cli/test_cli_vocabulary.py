"""The command's tables agree with its modules, with the library and with its help."""

import inspect
import pkgutil

import pytest

from trec_eval import Evaluator, Scores, check_runs
from trec_eval.cli import classic, commands, vocabulary as words


def test_each_module_in_commands_is_a_subcommand():
    assert {module.name for module in pkgutil.iter_modules(commands.__path__)} == set(words.SUBCOMMANDS)


@pytest.mark.parametrize(
    ("call", "stages"),
    [
        (Evaluator, words.EVALUATING),
        (Scores.read, [words.READING_SCORES]),
        (check_runs, [words.READING_QRELS, words.READING_RUNS]),
    ],
)
def test_the_library_takes_the_keyword_of_each_option(call, stages):
    keywords = {name for option in words.options_for(*stages) for name in words.for_evaluator({option.keyword: "x"})}
    assert keywords
    inspect.signature(call).bind_partial(**dict.fromkeys(keywords))


def test_a_new_option_reaches_the_help_of_the_c_style_call(command, monkeypatch):
    option = words.InputOption("--comment", "text", [words.READING_RUNS], "what starts a comment", "SIGN")
    monkeypatch.setattr(classic, "_INPUT_OPTIONS", [*classic._INPUT_OPTIONS, option])
    assert "\n      --comment SIGN               what starts a comment\n      --save FILE " in command("-h").out
