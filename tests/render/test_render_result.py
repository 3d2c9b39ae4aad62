"""What every result can do: notes, styles and files."""

import csv
import gzip
import io
import json
import pickle
from math import inf
from xml.etree import ElementTree

import pytest
from specimens import KEY, NOTE, Specimen, plots, result_of, small_table

from trec_eval import InputError
from trec_eval.questions.result import Result
from trec_eval.render.document import Document, Table, difference, interval, number, places_for, pvalue, score

RESULT = result_of(small_table(), small_table().replace(title="Second"), drawn=plots())


def one_row(*cells):
    return result_of(Table(header=["name", *"abcdef"[: len(cells)]], rows=[["x", *cells]]))


def printed(result):
    return str(result).splitlines()[2].split()[1:]


@pytest.mark.parametrize("brief", [False, True])
@pytest.mark.parametrize("form", Result.FORMATS)
def test_every_format_shows_the_notes(form, brief):
    assert NOTE in RESULT.styled(caption="Mine").render(form, brief=brief)


def test_a_notebook_and_the_methods_show_the_notes():
    assert NOTE in RESULT._repr_html_()
    assert RESULT.methods().endswith(f". {NOTE}")


def test_latex_has_the_key_in_the_caption_and_the_notes_under_the_table():
    above, below = RESULT.to_latex().split(r"\end{tabular}")
    assert (KEY in above, NOTE in above, NOTE in below.split(r"\end{table")[0]) == (True, False, True)


def test_the_users_caption_replaces_ours_and_the_key_goes_under_the_table():
    above, below = RESULT.styled(caption="Mine").to_latex().split(r"\end{tabular}")
    assert r"\caption{Mine.}" in above
    assert f"Bold: best. {KEY}" in below


def test_csv_has_a_column_of_notes_even_without_any():
    assert result_of(noted=()).to_csv() == "system,mean,notes\nx,0.5,\n"


def test_csv_keeps_its_header_and_the_notes_without_rows():
    assert result_of(data=()).to_csv() == f"system,mean,notes\n,,{NOTE}\n"
    assert result_of(data=(), noted=()).to_csv() == "system,mean,notes\n"


def test_csv_puts_each_value_under_its_own_name():
    result = result_of(data=({"a": 1, "b": 2}, {"b": 3, "c": 4}), noted=())
    assert result.to_csv() == "a,b,c,notes\n1,2,,\n,3,4,\n"


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "html"])
def test_full_adds_tables_and_brief_keeps_the_first(form):
    point, detail = (Table(title=name, header=["x"], rows=[[f"{name}cell"]]) for name in ("Point", "Detail"))
    result = result_of(small_table(), detail, point.replace(essential=True))

    def tables(**options):
        return [name for name in ("Point", "Detail") if f"{name}cell" in result.render(form, **options)]

    assert tables(brief=True) == []
    assert tables() == (["Point", "Detail"] if form == "html" else ["Point"])
    assert tables(full=True) == ["Point", "Detail"]


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_the_answer_comes_before_the_table_and_the_notes(form):
    shown = result_of(small_table(), verdict=["New wins.", "Ship it."]).render(form)
    places = [shown.index(text) for text in ("New wins.", "Ship it.", "0.1250", NOTE)]
    assert places == sorted(places)


def test_markdown_folds_the_details_and_keeps_their_titles_as_text():
    result = result_of(small_table(), small_table().replace(title="<b>By slice"))
    assert "<details><summary>&lt;b&gt;By slice</summary>\n\n|" in result.to_markdown(full=True)


@pytest.mark.parametrize(
    ("means", "value", "expected"),
    [
        ([0.41], 0.0026, "0.0026"),
        ([0.0026, 0.0031], 0.00262, "0.00262"),
        ([1148.2], 1148.2, "1,148"),
        ([1148.2], 0.25, "0.2500"),
        ([41.8], -1.234, "-1.23"),
        ([0.0], 0.0, "0.0000"),
    ],
)
def test_digits_suit_the_measure(means, value, expected):
    assert score(value, places_for(means)).text == expected


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({}, "0.4567 -0.0123 [+0.0010, +inf] 2.5000 0.03"),
        ({"digits": 2}, "0.46 -0.01 [+0.00, +inf] 2.5000 0.03"),
        ({"percent": True}, "45.67 -1.23 [+0.10, +inf] 2.5000 0.03"),
        ({"percent": True, "digits": 0}, "46 -1 [+0, +inf] 2.5000 0.03"),
    ],
)
def test_digits_and_percent_change_scores_alone(style, expected):
    result = one_row(score(0.4567), difference(-0.0123), interval(0.001, inf), number(2.5), pvalue(0.03))
    assert printed(result.styled(**style)) == expected.split()


def test_a_spread_follows_its_score():
    result = one_row(score(0.7123).replace(spread=0.004))
    assert printed(result) == ["0.7123", "±", "0.0040"]
    assert printed(result.styled(percent=True, digits=1)) == ["71.2", "±", "0.4"]
    assert r"0.7123\,$\pm$\,0.0040" in result.to_latex()


def test_percent_is_said():
    assert "multiplied by 100" in str(RESULT.styled(percent=True))
    assert "multiplied by 100" not in str(RESULT.styled(digits=2))


def test_styling_makes_a_copy_with_the_same_data():
    before = str(RESULT)
    copy = RESULT.styled(digits=1, percent=True, transpose=True)
    assert (str(RESULT), copy.to_json(), copy.to_csv()) == (before, RESULT.to_json(), RESULT.to_csv())
    assert str(pickle.loads(pickle.dumps(copy))) == str(copy) != before


def test_styles_add_up():
    assert str(RESULT.styled(digits=1).styled(percent=True)) == str(RESULT.styled(digits=1, percent=True))


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "html"])
def test_a_caption_replaces_the_title_and_keeps_the_key(form):
    text = RESULT.styled(caption="Our main result").render(form, brief=True)
    assert ("Our main result" in text, KEY in text, "Means" in text) == (True, True, False)


@pytest.mark.parametrize(
    "style",
    [
        {"digits": -1},
        {"digits": 16},
        {"digits": 1.5},
        {"percent": "no"},
        {"caption": 3},
        {"label": "a}b"},
        {"label": ""},
        {"markers": "stars"},
        {"transpose": 1},
        {"latex_names": "yes"},
    ],
)
def test_a_bad_style_is_refused_by_name(style):
    with pytest.raises(InputError, match=f"^{next(iter(style))} must be"):
        RESULT.styled(**style)


@pytest.mark.parametrize(
    ("result", "style", "message"),
    [
        (one_row(number(1)), {"digits": 2}, "prints none"),
        (RESULT, {"markers": "letters"}, "no choice of markers"),
        (result_of(), {"caption": "Mine"}, "has none"),
        (result_of(small_table().replace(turnable=False)), {"transpose": True}, "cannot be transposed"),
    ],
)
def test_a_style_without_effect_is_refused(result, style, message):
    with pytest.raises(InputError, match=message):
        result.styled(**style)


def test_the_report_is_told_the_markers():
    class Marked(Specimen):
        def _document(self, style):
            return Document(title="", tables=[small_table().replace(title=f"With {style.markers}")])

    assert str(Marked(shown=None).styled(markers="letters")).startswith("With letters")


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.TEX", "latex"),
        ("a.md", "markdown"),
        ("a.csv.gz", "csv"),
        ("a.htm", "html"),
        ("run.2", "text"),
        ("a", "text"),
    ],
)
def test_the_suffix_gives_the_format(name, form):
    assert Result.format_of(name) == form


@pytest.mark.parametrize("name", ["a.pdf", "a.PNG", "a.tsv.gz", "a.xlsx"])
def test_a_suffix_without_a_format_is_refused_unless_one_is_given(name, tmp_path):
    with pytest.raises(InputError, match="there is no format for"):
        RESULT.write(tmp_path / name)
    assert not list(tmp_path.iterdir())
    assert Result.format_of(name, "csv") == "csv"


def test_write(tmp_path):
    RESULT.write(tmp_path / "a.md.gz", brief=True)
    assert gzip.decompress((tmp_path / "a.md.gz").read_bytes()).decode() == RESULT.to_markdown(brief=True)


def test_unknown_formats_and_plots_list_the_known():
    with pytest.raises(InputError, match="text, markdown, latex"):
        RESULT.render("dict")
    with pytest.raises(InputError, match="differences, forest, topics"):
        RESULT.to_svg("pie")
    with pytest.raises(InputError, match="no plot"):
        result_of().to_svg()


def test_control_characters_are_spelled_out_and_json_keeps_them():
    name = "a\x1b[2J\r\n=c\x9b\u202e\x00"
    table = Table(title=name, caption=name, groups=["", name], header=[name, name], rows=[[name, score(1)]])
    result = result_of(table, verdict=[name], noted=(name,), data=({"system": name},), drawn=plots([name, "b"]))
    for text in (*map(result.render, Result.FORMATS), result.methods(), result._repr_html_()):
        assert text.replace("\n", "").isprintable()
        assert "\n=c" not in text
    assert json.loads(result.to_json())["rows"] == [{"system": name}]
    assert list(csv.reader(io.StringIO(result.to_csv())))[1:] == [[r"a\x1b[2J\r\n=c\x9b\u202e\x00"] * 2]
    ElementTree.fromstring(result.to_svg())


def test_a_plot_is_chosen_by_name(tmp_path):
    RESULT.write(tmp_path / "a.svg", plot="forest")
    assert (tmp_path / "a.svg").read_text(encoding="utf-8") == RESULT.to_svg("forest") != RESULT.to_svg()


def test_a_hint_is_whole_and_stays_out_of_papers_and_data():
    command = "trec-eval diff " + "my_folder/a_run " * 20 + "end"
    hinted = RESULT.with_hint("To see why:", command).styled(digits=2)
    assert [form for form in Result.FORMATS if command in hinted.render(form)] == ["text", "markdown", "html"]
    assert not any("my" in each for each in (hinted.to_latex(), hinted.methods(), hinted.to_text(brief=True)))
