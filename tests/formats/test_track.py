import io

import pytest

from trec_eval import InputError
from trec_eval.formats.options import ReadingOptions
from trec_eval.formats.track import TopicList, read_qrels_or_topics, read_teams

RUNS = ["a1", "a2", "b1"]
TEAMS = {"a1": "north", "a2": "north", "b1": "south"}


def read(data):
    return read_qrels_or_topics(io.StringIO(data) if isinstance(data, str) else data, ReadingOptions())


@pytest.mark.parametrize(
    "data",
    ["7\n08\n", "\ufeffqid\r\n7\r\n\r\n08", '"7",,\n"08",,\n', "# test topics\n 7 \n08\n", [7, "08"], '["7", "08"]'],
)
def test_ids_alone_are_a_list_of_topics(data):
    found = read(data)
    assert isinstance(found, TopicList)
    assert (found.topics, found.queries) == ({"7": {}, "08": {}}, {})


@pytest.mark.parametrize(
    "data",
    [
        "7\twhy, then?\n8\thow to\n",
        "qid\tquery\n7\twhy, then?\n8\thow to\n",
        'id,text\n7,"why, then?"\n8,how to\n',
        {7: "why, then?", 8: "how to"},
    ],
)
def test_a_list_of_topics_may_have_their_queries(data):
    assert read(data).queries == {"7": "why, then?", "8": "how to"}


@pytest.mark.parametrize(
    "data", ["7 0 d 1\n", "topic,document,grade\n7,d,1\n", '{"7": {"d": 1}}', {7: {"d": 1}}, [(7, "d", 1)]]
)
def test_qrels_stay_qrels_even_from_a_stream(data):
    found = read(data)
    assert not isinstance(found, TopicList)
    assert found.topics == {"7": {"d": 1}}


def test_topics_and_documents_without_grades_are_no_list():
    with pytest.raises(InputError, match="line 2: topic '7' comes twice"):
        read("7\td1\n7\td2\n")


@pytest.mark.parametrize(
    "data",
    [
        "run,team\na1,north\na2,north\nb1,south\n",
        "Our track\nTeam;Run ID;email\nnorth;a1;x\nnorth;a2;x\nsouth;b1;y\n",
        "a1 north\na2 North\nb1 south\n",
        "runs/a1.run\tnorth\na2.txt.gz\tnorth\nb1\tsouth\nwithdrawn\tsouth\n",
        '{"a1": "north", "a2": "north", "b1": "south"}',
        TEAMS,
        list(TEAMS.items()),
        [{"run": run, "team": team} for run, team in TEAMS.items()],
    ],
)
def test_teams_in_any_form(data):
    assert read_teams(io.StringIO(data) if isinstance(data, str) else data, RUNS) == TEAMS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("run,team\na1,north\na2,\n", "line 3: the run 'a2' has no team"),
        ("a1 north\na2\n", "line 2: the run 'a2' has no team"),
        ("run,team\na1,north\na1,south\n", "line 3: the run 'a1' has two teams"),
        ("run,team\na1,north\na2,north\nbl,south\n", "line 4: there is no run 'bl', and no row gives the team of 'b1'"),
        ("run,lab\na1,north\n", "expected the columns run and team"),
    ],
)
def test_a_fault_in_the_teams_names_its_row(text, message):
    with pytest.raises(InputError, match=message):
        read_teams(io.StringIO(text), RUNS)
