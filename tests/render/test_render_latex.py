"""LaTeX that reads well, compiles, and fits the page."""

import pytest
from specimens import LONG_NAMES, gate, leaderboard, paper_table, result_of, small_table, wide_table
from support import AWKWARD_NAMES
from typesetting import CLASSES, compiled

from trec_eval.render.document import Table, score


def test_the_source_is_plain():
    assert result_of(small_table(), noted=()).styled(percent=True, digits=1, label="tab:a").to_latex().splitlines()[
        4:
    ] == [
        r"  \label{tab:a}",
        r"  \smallskip",
        r"  \begin{tabular}{@{}lllll@{}}",
        r"    \toprule",
        r"     & \multicolumn{2}{c}{news} & \multicolumn{2}{c@{}}{web} \\",
        r"    \cmidrule(lr){2-3} \cmidrule(l){4-5}",
        r"    system & map                  & P\_5              & map                 & P\_5  \\",
        r"    \midrule",
        r"    old    & \phantom{0}5.0       & \underline{25.0}  & 50.0                & --    \\",
        r"    new    & \textbf{12.5}$^{ab}$ & 75.0$^{\uparrow}$ & 37.5$^{\downarrow}$ & 100.0 \\",
        r"    \bottomrule",
        r"  \end{tabular}",
        r"  \par\smallskip\parbox{\linewidth}{\footnotesize Scores and differences are multiplied by 100.}",
        r"\end{table}",
    ]


def test_a_table_takes_a_column_then_a_page_then_turns():
    shapes = [result_of(table).to_latex() for table in (small_table(), paper_table(2), paper_table(5), paper_table(13))]
    assert [r"\begin{table*}" in each for each in shapes[:2]] == [False, True]
    assert [r"\multicolumn" in each for each in shapes] == [True, True, False, False]
    assert [each.count(r"\begin{tabular}") for each in shapes] == [1, 1, 1, 1]


@pytest.mark.parametrize("layout", CLASSES)
def test_tables_fit_the_page(layout, tmp_path):
    six = ["BM25", "DPR", "ANCE", "Contriever", "SPLADE++", "ColBERTv2"]
    tables = [small_table(), paper_table(2), paper_table(5), paper_table(13), paper_table(13, six), wide_table()]
    tables.append(paper_table(3).replace(turnable=False))
    tables += [paper_table(13, LONG_NAMES, ["map", "P_5", "P_10"]), leaderboard(8)]
    results = [*map(result_of, tables), gate(), result_of(paper_table(5)).styled(percent=True, digits=1)]
    text = compiled(tmp_path, results, CLASSES[layout])
    assert all(cell.text in text for table in tables[1:5] for row in table.rows for cell in row[2:])


def test_collections_that_must_stay_columns_fit_a_page_of_two_columns(tmp_path):
    result = result_of(paper_table(5, measures=["map", "ndcg@10"])).styled(percent=True, digits=1, transpose=False)
    assert (result.to_latex().count(r"\multicolumn"), result.to_latex().count(r"\begin{table*}")) == (6, 1)
    assert "Average" in compiled(tmp_path, [result], CLASSES["article in two columns"])


def test_captions_quote_names_and_break_long_ones(tmp_path):
    result = result_of(small_table(), noted=(f"Two topics of 'a' and of {LONG_NAMES[0]} aren't there.",))
    assert "of `a' and" in result.to_latex()
    assert "aren’t" in compiled(tmp_path, [result], CLASSES["article in two columns"])


def test_a_label_is_given_once_however_the_table_is_split():
    source = result_of(wide_table()).styled(label="tab:wide").to_latex()
    assert source.count(r"\label{tab:wide}") == 1 < source.count(r"\caption")


def test_awkward_names_and_endless_notes_compile(tmp_path):
    table = Table(header=["system", "map"], rows=[[name, score(0.5)] for name in AWKWARD_NAMES])
    result = result_of(table, verdict=AWKWARD_NAMES, noted=(" ".join(AWKWARD_NAMES[:-1]), "Il fit. " * 400))
    text = compiled(tmp_path, [result, result.styled(transpose=True, caption="100% & more")])
    assert all(name in text for name in ("=1+1", "b&c%d", "<b>x</b>", "p|q\\r", "[*x*]", "[U+68C0]", "100% & more"))


def test_latex_names_are_left_alone_in_cells_and_captions(tmp_path):
    ours = r"\textsc{Ours}$_{k=3}$"
    table = Table(header=["system", "P_10"], rows=[[ours, score(0.5)]], caption=f"95% against {ours}.")
    result = result_of(table, data=({"system": ours, "measure": "P_10"},)).styled(caption=r"On \emph{web}~data.")
    source = result.styled(latex_names=True).to_latex()
    assert r"\caption{On \emph{web}~data.}" in source
    assert rf"\footnotesize 95\% against {ours}." in source
    assert (source.count(ours), r"P\_10" in source, ours in result.to_latex()) == (2, True, False)
    assert "On web data" in compiled(tmp_path, [result.styled(latex_names=True)])
