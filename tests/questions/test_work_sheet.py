from trec_eval.questions.work_sheet import WorkSheet

TO_JUDGE = [("q2", "b"), ("q1", "a")]


def cells(sheet):
    assert all(list(row) == sheet.columns() for row in sheet.rows())
    return [sheet.columns(), *(list(row.values()) for row in sheet.rows())]


def test_documents_keep_their_order_and_await_a_grade():
    sheet = WorkSheet(to_judge=TO_JUDGE, queries={})
    assert cells(sheet) == [["topic", "document", "grade"], ["q2", "b", None], ["q1", "a", None]]


def test_one_query_gives_every_row_a_cell_for_text():
    assert cells(WorkSheet(to_judge=TO_JUDGE, queries={"q1": "why?"})) == [
        ["topic", "text", "document", "grade"],
        ["q2", None, "b", None],
        ["q1", "why?", "a", None],
    ]
