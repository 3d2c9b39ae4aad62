"""Tables in text and Markdown, and the layout that all formats share."""

import random

import pytest
from specimens import KEY, leaderboard, paper_table, result_of, small_table, wide_table

from trec_eval.render.document import Cell, Table, score
from trec_eval.render.fitting import split_to_fit, transposed


def test_text_has_grouped_headings_and_aligned_digits():
    assert str(result_of(small_table(), noted=())).splitlines() == [
        "Means",
        "               news                web",
        "        -------------------  ----------------",
        "system     map        P_5       map       P_5",
        "------  ---------  --------  --------  ------",
        "old     0.0500     0.2500    0.5000         -",
        "new     0.1250 ab  0.7500 ▲  0.3750 ▼  1.0000",
        KEY,
    ]


def test_a_long_group_heading_widens_its_columns():
    table = Table(groups=["", "a long heading", "b"], header=["s", "m", "m"], rows=[["x", score(1), score(0)]])
    assert len({len(line) for line in str(result_of(table, noted=())).splitlines()[1:]}) == 1


def test_grouped_columns_become_grouped_rows():
    assert [line.split() for line in str(result_of(small_table()).styled(transpose=True)).splitlines()[3:7]] == [
        ["news", "map", "0.0500", "0.1250", "ab"],
        ["P_5", "0.2500", "0.7500", "▲"],
        ["web", "map", "0.5000", "0.3750", "▼"],
        ["P_5", "-", "1.0000"],
    ]


def test_transposing_keeps_all_that_names_a_row():
    assert transposed(paper_table(2)).header[2:] == ["(a) BM25", "(b) SPLADE++", "(c) ColBERTv2"]


def test_text_turns_collections_only_if_they_do_not_fit_and_may():
    def widest(result):
        return max(map(len, str(result).splitlines()))

    assert "ndcg@10  recall@100" in " ".join(str(result_of(paper_table(2))).replace("   ", " ").splitlines())
    assert widest(result_of(paper_table(13))) < 80
    assert widest(result_of(paper_table(13)).styled(transpose=False)) > 300
    assert widest(result_of(wide_table().replace(turnable=True))) < widest(result_of(wide_table()))


def test_text_wraps_long_cells_and_loses_no_name():
    table = leaderboard(40)
    text = str(result_of(table))
    assert max(map(len, text.splitlines())) <= 120
    assert text.count("system") == 1 + sum(1 + row[-1].count("system") for row in table.rows)


def test_markdown():
    assert result_of(small_table(), noted=()).to_markdown().splitlines()[2:] == [
        r"| system | news map | news P\_5 | web map | web P\_5 |",
        "| :--- | ---: | ---: | ---: | ---: |",
        "| old | 0.0500 | <ins>0.2500</ins> | 0.5000 | - |",
        "| new | **0.1250**<sup>ab</sup> | 0.7500 ▲ | 0.3750 ▼ | 1.0000 |",
        "",
        f"Bold: best. {KEY}",
    ]


def test_words_with_emphasis_are_still_text():
    result = result_of(Table(header=["a", "b"], rows=[["x", Cell(text="inf|<i>-_", bold=True)]]))
    assert "| :--- | :--- |\n| x | **inf\\|\\<i\\>-\\_** |" in result.to_markdown()
    assert r"\textbf{inf\textbar{}\textless{}i\textgreater{}-\_}" in result.to_latex()
    assert "<b>inf|&lt;i&gt;-_</b>" in result.to_html()


@pytest.mark.parametrize("seed", range(20))
def test_splitting_keeps_every_column_once_and_groups_whole(seed):
    rng = random.Random(seed)
    measures, room = "mnop"[: rng.randint(1, 4)], rng.randint(3, 12)
    table = paper_table(rng.randint(1, 13), measures=measures)
    parts = split_to_fit(table, lambda each: len(each.header), room)
    assert all(len(part.header) <= room and part.rows[1][:2] == table.rows[1][:2] for part in parts)
    assert [cell for part in parts for cell in part.rows[1][2:]] == table.rows[1][2:]
    assert [name for part in parts for name in part.groups[2:]] == table.groups[2:]
    if 2 + len(measures) <= room:
        assert all(len(part.header[2:]) % len(measures) == 0 for part in parts)


def test_scores_stay_aligned_beside_a_spread():
    rows = [["a", score(0.5).replace(spread=0.01, bold=True, letters="b")], ["b", score(0.25)]]
    result = result_of(Table(header=["s", "m"], rows=rows))
    assert str(result).splitlines()[2:4] == ["a  0.5000 ± 0.0100 b", "b  0.2500"]
    assert "**0.5000** ± 0.0100<sup>b</sup>" in result.to_markdown()
    assert "± 0.0100<sup>b</sup>" in result.to_html()
