"""A run of chunks scores as the run of its documents, each where its best chunk is."""

import io
import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import near, qrels_text, random_collection, run_text, triples

from trec_eval import EvalResult, Evaluator, InputError, Scores, TrecEvalWarning, check_runs, read_run
from trec_eval.formats.rankings import pieces
from trec_eval.formats.rankings.runs_and_qrels import RunReader, ranking_options

QRELS = {"1": {"oak": 1, "elm": 1}}
CHUNKS = ["ash#0", "ash#1", "oak#2", "ash#3", "elm#4", "oak#5"]
MAP = {chunk: chunk[:3] for chunk in CHUNKS}
AP = (1 / 2 + 2 / 3) / 2  # The documents are ash, oak, elm.


def average_precision(run, **options):
    return Evaluator(QRELS, "map", **options).evaluate(run)["1"]["map"]


def forms_of(ids):
    scored = [(each, 9.5 - at) for at, each in enumerate(ids)]
    return [
        {"1": ids},
        {"1": scored},
        {"1": [{"doc_id": each, "score": score} for each, score in scored]},
        [("1", *pair) for pair in scored],
        io.StringIO("".join(f"1 Q0 {each} {9.5 - score + 1:.0f} {score} r\n" for each, score in scored[::-1])),
        io.StringIO("".join(f"1 {each} {rank}\n" for rank, each in enumerate(ids, 1))),
        io.StringIO("qid,docno,distance\n" + "".join(f"1,{each},{-score}\n" for each, score in scored)),
        io.StringIO('{"1": {' + ", ".join(f'"{each}": {score}' for each, score in scored) + "}}"),
    ]


@pytest.mark.parametrize(("rule", "ids"), [("#", CHUNKS), (MAP, CHUNKS), ("same", list(MAP.values()))])
def test_every_form_of_run_takes_every_rule(rule, ids):
    for run in forms_of(ids):
        assert average_precision(run, chunks=rule) == near(AP)


@pytest.mark.parametrize("seed", range(30))
def test_random_chunks_score_as_their_documents_do(seed):
    rng = random.Random(seed)
    qrels, documents = random_collection(rng, depth=rng.choice([5, 150]))
    rows = []
    for topic, document, score in triples(documents):
        scores = [score, *(score - rng.choice([0, 0.25, 3]) for _ in range(rng.randrange(3)))]
        rng.shuffle(scores)
        rows += [(topic, f"{document}::{at}", each + 5) for at, each in enumerate(scores)]
    rng.shuffle(rows)
    if seed % 2:
        rows.sort(key=lambda row: (row[0], -row[2]))
    text = "".join(f"{topic} Q0 {chunk} 0 {score} r\n" for topic, chunk, score in rows)
    exclude = {topic: rng.sample(sorted(ranking), 1) for topic, ranking in documents.items()}
    options = {"max_docs_per_topic": rng.choice([None, 3]), "exclude": exclude, "order": "score"}
    measures = ["map", "ndcg", "bpref", "num_ret"]
    expected = Evaluator(qrels, measures, **options).score_topics(documents)
    assert Evaluator(qrels, measures, chunks="::", **options).score_topics(io.StringIO(text)) == expected


def test_the_last_separator_ends_the_id_and_an_id_without_one_is_a_document():
    run = {"1": {"a_b_2": 3, "c": 2, "a_b_1": 4, "_d": 1}}
    assert read_run(run, chunks="_") == {"1": {"a_b": 4, "c": 2, "_d": 1}}


def test_the_reader_names_the_best_chunk_and_keeps_its_rank():
    text = "1 Q0 a#0 3 1 r\n1 Q0 b#0 2 2 r\n1 Q0 a#1 1 3 r\n1 Q0 c 4 0 r\n"
    reader = RunReader(io.StringIO(text), ranking_options(chunks="#"), details=True)
    [(_, retrieved)] = reader.topics()
    assert retrieved.best_chunks() == {"a": "a#1", "b": "b#0"}
    assert list(zip(retrieved.documents, reader.ranks)) == [("a", "1"), ("b", "2"), ("c", "4")]
    checked = check_runs({"1": {"a": 1}}, {"r": io.StringIO(text)}, chunks="#").runs["r"]
    assert (checked.contradictions, checked.max_depth) == (0, 3)


def test_a_reversed_run_of_chunks_is_still_refused():
    text = "".join(f"1 Q0 oak#{rank} {rank} {rank / 10} r\n" for rank in range(1, 12))
    with pytest.raises(InputError, match="reverses the order"):
        average_precision(io.StringIO(text), chunks="#")


def lines(shape, head=""):
    return head + "".join(shape.format(chunk=chunk, document=document) + "\n" for chunk, document in MAP.items())


@pytest.mark.parametrize(
    "text",
    [
        lines("{chunk} {document}"),
        lines("{chunk}\t{document}\r", "\ufeff# a remark\n\n"),
        lines('"{chunk}","{document}"'),
        lines("{document};{chunk}", "doc_id;piece\n"),
        lines('"some, text",{document},{chunk}', "text,Document ID,chunk_id\n"),
        lines('{{"doc_id": "{document}", "id": "{chunk}", "text": "x"}}'),
        json.dumps(MAP, indent=1),
        json.dumps([{"chunk": chunk, "doc": document} for chunk, document in MAP.items()]),
    ],
)
def test_forms_of_a_chunk_map(write, text):
    assert average_precision({"1": CHUNKS}, chunks=Path(write("map", text))) == near(AP)


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ({"ash#0": "ash"}, "topic '1': the chunk map lacks the chunk 'ash#1'"),
        (io.StringIO("a x\nb y\na z\n"), "line 3: the chunk 'a' has two documents"),
        (io.StringIO("a x\nb y z\n"), "line 2: expected 2 columns"),
        (io.StringIO("a,x\nb,\n"), "line 2"),
        (io.StringIO("doc_id,a,b\n1,2,3\n"), "needs the columns chunk_id and doc_id"),
        (io.StringIO('{"a": "x", "a": "y"}'), "two documents"),
        (io.StringIO(""), "empty"),
        ({"ash": ["ash#0"]}, "id in the chunk map"),
        ({}, "empty"),
        ("", "empty"),
        (__file__, "is a file"),
        (True, "must be a separator"),
    ],
)
def test_a_bad_rule_is_refused(rule, problem):
    with pytest.raises(InputError, match=problem):
        average_precision({"1": CHUNKS}, chunks=rule)


def test_messages_about_a_run_of_chunks_point_to_the_option():
    with pytest.raises(InputError, match=r"ranked twice.*--chunks same"):
        average_precision({"1": list(MAP.values())})
    topics = list(map(str, range(10)))
    with pytest.warns(TrecEvalWarning, match="--chunks"):
        Evaluator(dict.fromkeys(topics, QRELS["1"]), "map").evaluate(dict.fromkeys(topics, CHUNKS))


def test_results_under_different_rules_are_not_compared(tmp_path):
    rules = [None, "#", "same", MAP, {**MAP, "oak#2": "ash"}]
    paths = [tmp_path / f"{at}.json" for at in range(len(rules))]
    for rule, path in zip(rules, paths):
        Evaluator(QRELS, "map", chunks=rule).evaluate({"1": CHUNKS}).save(path)
    assert "chunks" not in json.loads(paths[0].read_text())["options"]
    for rule, own in zip(rules, paths):
        evaluator = pickle.loads(pickle.dumps(Evaluator(QRELS, "map", chunks=rule)))
        assert evaluator.evaluate(own)["1"] == EvalResult.read(own)["1"]
        for other in set(paths) - {own}:
            with pytest.raises(InputError, match="the rule for chunks is"):
                evaluator.evaluate(other)
            with pytest.raises(InputError, match="the rule for chunks is"):
                Scores.read([own, other])
    Evaluator(QRELS, "map", chunks=dict(reversed(MAP.items()))).evaluate(paths[3])


def test_a_file_in_pieces_gives_the_same_scores(write, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 500)
    run = {str(topic): {chunk: 9 - at for at, chunk in enumerate(CHUNKS)} for topic in range(60)}
    path = write("run", run_text(run))
    assert len(pieces.pieces(path)) > 5
    with ThreadPoolExecutor(2) as pool:
        result = Evaluator(dict.fromkeys(run, QRELS["1"]), "map", chunks="#").evaluate(path, executor=pool)
    assert result.aggregate() == {"map": near(AP)}


@pytest.mark.parametrize("words", ["", "compare", "pairs", "gate --margin 2", "diff", "check", "agree"])
def test_every_command_for_runs_takes_both_options(command, write, words):
    topics = ["1", "2", "3"]
    qrels = write("qrels", qrels_text(dict.fromkeys(topics, QRELS["1"])))
    ranking = {chunk: 9 - at for at, chunk in enumerate(CHUNKS)}
    runs = [write(name, run_text({"1": ranking, "2": ranking, "3": {name: 1}})) for name in ("ash#0", "oak#2")]
    files = {"": [qrels, runs[0]], "agree": [qrels, qrels, *runs]}.get(words, [qrels, *runs])
    by_rule = command(*words.split(), *files, "--chunks", "#", "--jobs", "2")
    by_map = command(*words.split(), *files, "--chunk-map", write("map", json.dumps(MAP)))
    assert by_rule.status == by_map.status != 2
    assert by_rule.out.split("trec-eval diff")[0] == by_map.out.split("trec-eval diff")[0]
    assert by_rule.out != command(*words.split(), *files).out
    assert "exclude each other" in command(*words.split(), *files, "--chunks", "#", "--chunk-map", qrels).err
