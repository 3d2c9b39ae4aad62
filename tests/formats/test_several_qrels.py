"""Several files of qrels are read as one, such as a filled work sheet beside those that exist."""

import pytest

from trec_eval import Evaluator, InputError, read_qrels

OLD = "1 0 a 1\n1 0 b -1\n2 0 a 0\n"
SHEET = "topic,document,grade\n1,b,2\n1,a,1\n3,c,1\n2,a,-1\n"


def test_files_are_joined_and_a_real_grade_beats_a_negative_one(write):
    files = [write("old", OLD), write("sheet.csv", SHEET)]
    assert read_qrels(files) == read_qrels(files[::-1]) == {"1": {"a": 1, "b": 2}, "2": {"a": 0}, "3": {"c": 1}}


def test_two_grades_name_both_files(write):
    with pytest.raises(InputError, match=r"topic '2', document 'a': two grades, 0 in .*old and 1 in .*new"):
        read_qrels([write("old", OLD), write("sheet.csv", SHEET), write("new", "2 0 a 1\n")])


def test_a_half_filled_sheet_names_its_row(write):
    with pytest.raises(InputError, match="line 6: topic '3', document 'd': the grade is empty; fill it in"):
        read_qrels([write("old", OLD), write("sheet.csv", SHEET + "3,d,\n")])


def test_a_missing_file_is_named_and_subtopics_need_one_file(write):
    with pytest.raises(InputError, match="absent: cannot open"):
        read_qrels(["absent", write("old", OLD)])
    with pytest.raises(InputError, match="must be in one file"):
        Evaluator([write("old", OLD), write("new", OLD)], "alpha_nDCG@10")


@pytest.mark.parametrize("subcommand", [[], ["compare"]])
def test_the_command_adds_qrels(command, files, write, subcommand):
    with open(files.qrels) as file:
        lines = file.readlines()
    first, *others = (write(f"part{at}", "".join(lines[at::3])) for at in range(3))
    runs = [files.baseline, files.reranked][: 1 + len(subcommand)]
    added = [word for path in others for word in ("--add-qrels", path)]
    whole = command(*subcommand, files.qrels, *runs).out.split("trec-eval diff")[0]
    assert whole and command(*subcommand, first, *runs, *added).out.split("trec-eval diff")[0] == whole
    assert (
        "also an input" in command(*subcommand, first, *runs, *added, "-o" if subcommand else "--save", others[0]).err
    )
