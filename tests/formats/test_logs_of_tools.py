"""A log in the shape of each evaluation tool gives the means that were written into it.

Each writer takes a system's name and its score on each question, and returns the text of that tool's log, with the
other fields that such a log has.
"""

import csv
import hashlib
import io
import json
import shlex
import zipfile
from collections import namedtuple

import pytest
from support import near

from trec_eval import Scores

QUESTIONS = [
    f'What is "{word}", and why?' for word in ["oak", "elm", "ash", "fir", "yew", "box", "bay", "fig", "lime", "pine"]
]
GRADED = {
    "old": [0.5, 0.25, 0.75, 0.0, 1.0, 0.125, 0.5, 0.375, 0.25, 0.25],
    "new": [0.75, 0.25, 1.0, 0.5, 0.875, 0.5, 0.25, 0.625, 0.75, 0.5],
}
BINARY = {"old": [1, 0, 0, 1, 0, 0, 1, 0, 1, 0], "new": [1, 1, 0, 1, 0, 1, 0, 1, 1, 0]}
MEANS = [0.4, 0.6]  # Of old and new, in both kinds of score.


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def as_finished(system, rows):
    """Tools that work in parallel log each question when it is done, so two logs differ in their order."""
    return sorted(rows, key=lambda row: digest(system, row))


def harness_row(at, filter_name, **metrics):
    return {
        "doc_id": at,
        "doc": {"question": QUESTIONS[at], "id": f"Mercury_{at}", "choices": {"text": ["a", "b"]}, "level": at % 3},
        "target": at % 4,
        "arguments": {"gen_args_0": {"arg_0": QUESTIONS[at], "arg_1": " a"}},
        "resps": [[["-4.25", "False"]]],
        "filtered_resps": [["-4.25", "False"]],
        "filter": filter_name,
        "metrics": list(metrics),
        "doc_hash": digest(at),
        "prompt_hash": digest("prompt", at),
        "target_hash": digest(at % 4),
        **metrics,
    }


def harness(system, scores):
    return as_lines(harness_row(at, "none", acc=score, acc_norm=1 - score, f1=[1, at % 2]) for at, score in scores)


def harness_with_filters(system, scores):
    strict = [harness_row(at, "strict-match", exact_match=score) for at, score in scores]
    return as_lines([*(harness_row(at, "flexible-extract", exact_match=1.0) for at, _ in scores), *strict])


def ragas(system, scores):
    return as_csv(
        [
            {
                "user_input": QUESTIONS[at],
                "retrieved_contexts": str(["# A heading\nand text, " * (7000 if at == 3 else 1)]),
                "response": f"{system} says:\n{at}",
                "reference": "1969" if at == 2 else "A tree.",
                "faithfulness": score,
                "answer_relevancy": "" if at == 4 else 0.9 - score / 2,
            }
            for at, score in scores
        ]
    )


def promptfoo_case(at):
    """An assertion has a `metric` and a `value`, as a named score does, but the value is the expected answer."""
    return {"vars": {"question": QUESTIONS[at], "year": 1990 + at}, "assert": [{"metric": "tone", "value": str(at)}]}


def promptfoo_rows(provider, prompt, scores):
    return [
        {
            "cost": 0.0001 * at,
            "gradingResult": {
                "pass": score > 0.4,
                "score": score,
                "componentResults": [{"pass": True, "score": 1, "assertion": {"type": "contains", "value": "a"}}],
            },
            "id": digest(provider, prompt, at),
            "latencyMs": 400 + 37 * at + len(provider),
            "namedScores": {"tone": score},
            "prompt": {"raw": QUESTIONS[at], "label": "{{question}}"},
            "promptId": digest(prompt),
            "promptIdx": prompt,
            "provider": {"id": provider, "label": ""},
            "response": {"output": f"Reply {at}", "tokenUsage": {"total": 30 + at, "prompt": 20, "completion": 10}},
            "score": score,
            "success": score > 0.4,
            "testCase": promptfoo_case(at),
            "testIdx": at,
            "vars": promptfoo_case(at)["vars"],
            "failureReason": 0 if score > 0.4 else 1,
        }
        for at, score in scores
    ]


def promptfoo_document(rows, tests=None):
    tests = tests or [promptfoo_case(at) for at in range(len(QUESTIONS))]
    prompts = [{"raw": "{{question}}", "provider": "chat", "metrics": {"score": 4.0, "testPassCount": 5}}]
    results = {"version": 3, "prompts": prompts, "results": rows, "stats": {"successes": 5, "failures": 5}}
    return json.dumps({"evalId": "eval-1", "results": results, "config": {"tests": tests}, "shareableUrl": None})


def promptfoo(system, scores):
    return promptfoo_document(as_finished(system, promptfoo_rows("chat", 0, scores)))


def deepeval_run(system, scores):
    def metric(name, score):
        return {"name": name, "threshold": 0.5, "success": score >= 0.5, "score": score, "strictMode": False}

    cases = [
        {
            "name": f"test_case_{order}",
            "input": QUESTIONS[at],
            "actualOutput": f"{system} says {at}",
            "retrievalContext": ["Some text."],
            "flaky": False,
            "success": score >= 0.5,
            "metricsData": as_finished(system, [metric("Faithfulness", score), metric("Answer Relevancy", 1 - score)]),
            "runDuration": 1.5 + order / 7,
            "evaluationCost": 0.002,
            "order": order,
        }
        for order, (at, score) in enumerate(as_finished(system, scores))
    ]
    totals = [{"metric": "Faithfulness", "scores": [score for _, score in scores], "passes": 5, "fails": 5}]
    return {"testFile": "test_bot.py", "testCases": cases, "conversationalTestCases": [], "metricsScores": totals}


def deepeval(system, scores):
    return json.dumps(deepeval_run(system, scores), indent=2)


def deepeval_wrapped(system, scores):
    return json.dumps({"testRunData": deepeval_run(system, scores)})


def inspect(system, scores, epochs=1):
    samples = [
        {
            "id": at + 1,
            "epoch": epoch,
            "input": QUESTIONS[at],
            "target": "C" if at % 2 else "A",
            "messages": [{"id": digest(system, at), "role": "user", "content": QUESTIONS[at]}],
            "output": {"model": system, "usage": {"input_tokens": 20, "output_tokens": 9 + at}},
            "scores": {"match": {"value": "C" if score else "I", "answer": "A", "history": []}},
            "metadata": {},
            "events": [{"event": "model", "working_start": step / 3} for step in range(12)],
            "model_usage": {system: {"total_tokens": 29 + at}},
            "total_time": 0.8 + at / 9,
            "uuid": digest(system, at, epoch),
        }
        for epoch in range(1, epochs + 1)
        for at, score in scores
    ]
    reduced = [{"value": float(score), "answer": "A", "sample_id": at + 1} for at, score in scores]
    return json.dumps(
        {
            "version": 2,
            "status": "success",
            "eval": {"task": "quiz", "model": system, "dataset": {"samples": 10, "sample_ids": list(range(1, 11))}},
            "results": {"total_samples": 10, "scores": [{"name": "match", "metrics": {"accuracy": {"value": 0.5}}}]},
            "samples": samples,
            "reductions": [{"scorer": "match", "samples": reduced}],
        },
        indent=2,
    )


def inspect_with_epochs(system, scores):
    return inspect(system, scores, epochs=3)


def inspect_frame(system, scores):
    return as_csv(
        [
            {
                "sample_id": digest(system, at),
                "eval_id": digest(system),
                "id": at + 1,
                "epoch": 1,
                "input": QUESTIONS[at],
                "target": "A",
                "score_match": "C" if score else "I",
                "total_time": 0.8 + at / 9,
                "error": "",
            }
            for at, score in scores
        ]
    )


def openai_evals(system, scores):
    run = system  # A `run_id` that is constant in its file names the system.
    lines = [{"spec": {"completion_fns": [system], "eval_name": "quiz.dev.v0", "run_id": run}}]
    lines.append({"final_report": {"accuracy": 0.5, "boostrap_std": 0.1}, "run_id": run})
    for at, score in as_finished(system, scores):
        events = {"sampling": {"prompt": QUESTIONS[at], "sampled": ["A"]}, "match": {"correct": bool(score)}}
        for kind, data in events.items():
            lines.append(
                {"run_id": run, "event_id": len(lines) - 2, "sample_id": f"quiz.dev.{at}", "type": kind, "data": data}
            )
    return as_lines(lines)


def langsmith(system, scores):
    rows = [
        {
            "inputs.question": QUESTIONS[at],
            "outputs.answer": f"{system} says {at}",
            "error": "",
            "reference.answer": "A tree.",
            "feedback.correctness": score,
            "execution_time": 1.25 + at / 8 + score,
            "example_id": digest(at),
            "id": digest(system, at),
        }
        for at, score in scores
    ]
    return as_csv([{"": order, **row} for order, row in enumerate(as_finished(system, rows))])


def phoenix(system, scores, repetitions=1):
    rows = [
        {
            "example_id": f"RGF0YXNldEV4YW1wbGU6{at}",
            "repetition_number": repetition,
            "input": {"question": QUESTIONS[at]},
            "reference_output": {"answer": "A tree."},
            "metadata": {},
            "output": f"{system} says {at}",
            "error": None,
            "latency_ms": 812.5 + at + score,
            "trace_id": digest(system, at, repetition),
            "prompt_token_count": None,
            "annotations": [
                {"name": "helpful", "annotator_kind": "LLM", "label": "fair", "score": score, "error": None},
                {"name": "language", "annotator_kind": "CODE", "label": "en", "score": None, "error": None},
            ],
        }
        for at, score in scores
        for repetition in range(1, repetitions + 1)
    ]
    return json.dumps(rows)


def phoenix_with_repetitions(system, scores):
    return phoenix(system, scores, repetitions=2)


def mlflow(system, scores):
    rows = [
        {
            "trace_id": "tr-" + digest(system, at),
            "correctness/value": "yes" if score else "no",
            "correctness/rationale": "It says so.",
            "client_request_id": "",
            "state": "OK",
            "request_time": 1893456000000 + 1000 * at + len(system),
            "execution_duration": 640 + at + score,
            "request": str({"question": QUESTIONS[at]}),
            "response": f"{system} says {at}",
        }
        for at, score in scores
    ]
    return as_csv(as_finished(system, rows))


def rank_eval(system, scores):
    details = {
        f"query.{at}": {
            "metric_score": score,
            "unrated_docs": [{"_index": "shop", "_id": "9"}],
            "hits": [{"hit": {"_id": str(rank), "_score": 9.5 - rank}, "rating": rank % 3} for rank in range(10)],
            "metric_details": {"precision": {"relevant_docs_retrieved": int(8 * score), "docs_retrieved": 8}},
        }
        for at, score in as_finished(system, scores)
    }
    return json.dumps({"metric_score": 0.5, "details": details, "failures": {}})


def workbench(system, scores):
    hits = [
        {
            "_index": "search-relevance-evaluation-result",
            "_id": digest(system, at),
            "_score": 1.0,
            "_source": {
                "id": digest(system, at),
                "timestamp": "2030-01-02T03:04:05Z",
                "searchConfigurationId": digest(system),
                "experimentId": digest(system, "experiment"),
                "searchText": QUESTIONS[at],
                "judgmentIds": [digest("judgments")],
                "documentIds": ["B01", "B02"],
                "metrics": [{"metric": "Coverage@10", "value": 0.5}, {"metric": "NDCG@10", "value": score}],
            },
        }
        for at, score in as_finished(system, scores)
    ]
    found = {"total": {"value": 10, "relation": "eq"}, "max_score": 1.0, "hits": hits}
    return json.dumps({"took": 3, "timed_out": False, "_shards": {"total": 1, "failed": 0}, "hits": found})


def quepid(system, scores):
    return as_csv(
        [
            {
                "Team Name": "Search",
                "Case Name": "Shop",
                "Case ID": 7,
                "Query Text": QUESTIONS[at],
                "Score": score,
                "Date Last Scored": "2030-01-02 03:04:05 UTC",
                "Count": 120 + at,
                "Information Need": "",
                "Notes": "",
                "Options": "",
            }
            for at, score in scores
        ]
    )


Log = namedtuple("Log", "writer suffix scores measure options", defaults=[""])
LOGS = [
    Log(harness, "jsonl", BINARY, "acc"),
    Log(harness_with_filters, "jsonl", BINARY, "exact_match", "--where filter=strict-match"),
    Log(ragas, "csv", GRADED, "faithfulness"),
    Log(promptfoo, "json", GRADED, "score"),
    Log(promptfoo, "json", GRADED, "namedScores.tone"),
    Log(deepeval, "json", GRADED, "Faithfulness"),
    Log(deepeval_wrapped, "json", GRADED, "faithfulness"),
    Log(inspect, "json", BINARY, "scores.match.value"),
    Log(inspect_with_epochs, "json", BINARY, "scores.match.value", "--column seed=epoch"),
    Log(inspect_frame, "csv", BINARY, "score_match"),
    Log(openai_evals, "jsonl", BINARY, "data.correct", "--where type=match"),
    Log(langsmith, "csv", GRADED, "feedback.correctness"),
    Log(phoenix, "json", GRADED, "helpful"),
    Log(phoenix_with_repetitions, "json", GRADED, "helpful", "--column seed=repetition_number"),
    Log(mlflow, "csv", BINARY, "correctness/value"),
    Log(rank_eval, "json", GRADED, "metric_score"),
    Log(workbench, "json", GRADED, "NDCG@10"),
    Log(quepid, "csv", GRADED, "Score"),
]
each_log = pytest.mark.parametrize("log", LOGS, ids=lambda log: f"{log.writer.__name__}-{log.measure}")


@pytest.fixture
def written(write):
    def write_both(log):
        return [
            write(f"{system}.{log.suffix}", log.writer(system, list(enumerate(scores))))
            for system, scores in log.scores.items()
        ]

    return write_both


@pytest.fixture
def compared(command):
    def compare(*words):
        result = command("compare", "--scores", *words, "--format", "json")
        assert result.status == 0, result.err
        return json.loads(result.out)["rows"]

    return compare


def assert_is_right(row, scores):
    """The wins and losses show that the right questions were paired, which the means cannot."""
    differences = [new - old for old, new in zip(*scores.values())]
    assert [row["baseline_score"], row["candidate_score"]] == near(MEANS)
    assert row["topics"] == len(QUESTIONS)
    assert (row["wins"], row["losses"]) == (
        sum(each > 0 for each in differences),
        sum(each < 0 for each in differences),
    )


@each_log
def test_a_log_gives_its_means(log, written, compared):
    [row] = compared(*written(log), "-m", log.measure, *log.options.split())
    assert (row["baseline"], row["candidate"]) == ("old", "new")
    assert_is_right(row, log.scores)


@each_log
def test_the_score_is_found_without_its_name(log, written, compared):
    if log.writer is openai_evals:
        pytest.skip("a nested field counts only by name")
    rows = compared(*written(log), *log.options.split(), "--missing", "skip")
    [row] = [row for row in rows if row["measure"].lower() == log.measure.lower()]
    assert_is_right(row, log.scores)


@each_log
@pytest.mark.parametrize("names_measure", [True, False])
def test_the_options_that_check_prints_give_the_same_comparison(log, names_measure, written, compared, command):
    files, options = written(log), log.options.split()
    if names_measure or log.writer is openai_evals:
        options += ["-m", log.measure]
    checked = command("check", "--scores", *files, *options)
    assert checked.status == 0, checked.out + checked.err
    pasted = shlex.split(checked.out.partition("outright:")[2])
    assert "-m" in pasted
    assert compared(*files, *pasted, "--missing", "skip") == compared(*files, *options, "--missing", "skip")


@pytest.mark.parametrize("log", [log for log in LOGS if log.suffix == "csv"], ids=lambda log: log.writer.__name__)
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_gives_its_means(library, log, written):
    frames = map(pytest.importorskip(library).read_csv, written(log))
    scores = Scores.read(dict(zip(log.scores, frames)), log.measure)
    [row] = json.loads(scores.compare("old").to_json())["rows"]
    assert_is_right(row, log.scores)


def test_one_promptfoo_file_holds_a_system_for_each_provider_and_prompt(write, compared):
    old, new = (list(enumerate(scores)) for scores in GRADED.values())
    rows = [*promptfoo_rows("chat", 0, old), *promptfoo_rows("chat", 1, new), *promptfoo_rows("other", 2, new)]
    path = write("output.json", promptfoo_document(sorted(rows, key=lambda row: row["testIdx"])))
    found = compared(path, "-m", "score", "--column", "system=provider.id,promptIdx")
    assert len(found) == 2
    for row in found:
        assert_is_right(row, GRADED)


def test_a_longer_list_of_test_cases_is_not_taken_for_the_rows(write, compared):
    tests = [{"vars": {"question": f"Question {at}"}, "threshold": 0.5} for at in range(40)]
    paths = [
        write(f"{system}.json", promptfoo_document(promptfoo_rows("chat", 0, list(enumerate(scores))), tests))
        for system, scores in GRADED.items()
    ]
    [row] = compared(*paths, "-m", "score")
    assert_is_right(row, GRADED)


def test_an_expected_answer_is_not_read_as_the_score_of_the_same_name(written, command, compared):
    paths = written(Log(promptfoo, "json", GRADED, "tone"))
    refused = command("compare", "--scores", *paths, "-m", "tone")
    assert refused.status == 2
    assert "'tone' could be any of 'namedScores.tone', 'testCase.assert.tone'" in refused.err
    assert "The rows are those under 'results.results'; --rows PATH" in refused.err
    assert "tone" not in [row["measure"] for row in compared(*paths)]


def test_only_the_metrics_of_a_harness_log_are_measures(written, compared):
    assert [row["measure"] for row in compared(*written(LOGS[0]))] == ["acc", "acc_norm"]


def test_the_perplexity_of_a_harness_log_is_a_log_likelihood(write, compared):
    paths = [
        write(f"{system}.jsonl", as_lines(harness_row(at, "none", perplexity=each - 2) for at, each in enumerate(row)))
        for system, row in GRADED.items()
    ]
    [row] = compared(*paths)
    assert (row["measure"], row["baseline_score"], row["wins"]) == ("log_likelihood", near(-1.6), 7)


def test_partial_credit_and_no_answer_in_an_inspect_log(write, compared):
    paths = [
        write(f"{system}.jsonl", as_lines({"id": at, "scores": {"qa": {"value": x}}} for at, x in enumerate(marks)))
        for system, marks in {"old": "CIPNP", "new": "CCCII"}.items()
    ]
    [row] = compared(*paths)
    assert [row["baseline_score"], row["candidate_score"]] == near(MEANS)


def test_an_inspect_archive_must_be_converted(tmp_path, command):
    with zipfile.ZipFile(tmp_path / "quiz.eval", "w") as archive:
        archive.writestr("header.json", "{}")
    result = command("check", "--scores", tmp_path / "quiz.eval")
    assert result.status == 2
    assert "JSON" in result.err
