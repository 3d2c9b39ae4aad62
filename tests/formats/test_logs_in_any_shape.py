"""Known scores, written in random shapes, come back as those scores or as an error, and never as other numbers."""

import csv
import io
import json
import random

import pytest

from trec_eval import InputError, Scores

SHAPES = 300
TOPIC_NAMES = ["query_id", "qid", "Topic", "question_id", "example_id", "sample_id", "id", "testIdx", "input", "doc_id"]
FRESH_ID_NAMES = ["id", "sample_id", "trace_id", "run_id", "name", "uuid"]


class Shape:
    """One random way to log the scores of a few systems. All its files are alike, as one tool's are."""

    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        self.form = rng.choice(["csv", "tsv", "lines", "list", "keyed"])
        self.is_text = self.form in ("csv", "tsv")
        self.system_column = None if self.form == "keyed" else rng.choice([None, None, "system", "model", "method"])
        self.topic_column = rng.choice(TOPIC_NAMES)
        self.fresh_ids = rng.sample([name for name in FRESH_ID_NAMES if name != self.topic_column], rng.randint(0, 2))
        self.nesting = rng.choice(["flat", "long"] if self.is_text else ["flat", "metrics", "value", "named"])
        self.wrappers = rng.sample(["results", "data", "samples", "run"], rng.randint(0, 3))
        self.extras = rng.sample(["answer", "error", "k", "usage", "order", "hits", "length"], rng.randint(0, 4))
        self.names_measure = rng.random() < 0.6
        self.verdicts = rng.choice([None, None, None, (False, True), ("no", "yes"), ("FAIL", "PASS"), ("I", "C")])

        label = rng.choice([int, "q{}".format, "Why {}, then?".format])
        self.topics = [label(number) for number in rng.sample(range(60), rng.randint(4, 12))]
        self.truth = {
            system: {measure: {topic: self._score() for topic in self.topics} for measure in ("tone", "depth")}
            for system in ["old", "new", "third"][: rng.randint(2, 3)]
        }

    def _score(self):
        return self.rng.randint(0, 1) if self.verdicts else self.rng.randint(0, 1000) / 1000

    def column_of(self, measure):
        return {"metrics": f"metrics.{measure}", "value": f"scores.{measure}.value"}.get(self.nesting, measure)

    def _score_fields(self, system, topic):
        """Returns the fields of each row that holds this system's scores on this topic."""
        scores = {measure: column[topic] for measure, column in self.truth[system].items()}
        if self.nesting == "long":
            return [{"metric": measure, "value": score} for measure, score in scores.items()]
        if self.verdicts:
            scores = {measure: self.verdicts[score] for measure, score in scores.items()}
        if self.nesting == "named":
            named = [{"name": measure, "threshold": 0.5, "score": score} for measure, score in scores.items()]
            return [{"checks": self.rng.sample(named, len(named))}]
        if self.nesting == "value":
            return [{"scores": {measure: {"value": score, "why": "Fine."} for measure, score in scores.items()}}]
        return [{"metrics": scores} if self.nesting == "metrics" else scores]

    def _other_fields(self, topic, order):
        rng = self.rng
        clutter = {
            "answer": rng.choice(['It is, "so".', "Two\nlines", "# Not a comment", "Never."]),
            "error": None,
            "k": 10,
            "usage": {"tokens": rng.randint(1, 99), "score": rng.random()},
            "order": order,
            "hits": [{"doc": f"d{rank}", "score": rng.random()} for rank in range(15)],
            "length": len(str(topic)),
        }
        fresh_ids = {name: f"x{rng.getrandbits(48):x}" for name in self.fresh_ids}
        return {**fresh_ids, **{name: clutter[name] for name in self.extras}}

    def _rows(self, systems):
        pairs = [(system, topic) for system in systems for topic in self.topics]
        self.rng.shuffle(pairs)
        rows = []
        for order, (system, topic) in enumerate(pairs):
            keys = {self.topic_column: topic, **({self.system_column: system} if self.system_column else {})}
            others = self._other_fields(topic, order)
            rows += [{**keys, **others, **fields} for fields in self._score_fields(system, topic)]
        names = self.rng.sample(list(rows[0]), len(rows[0]))
        return [{name: row[name] for name in names} for row in rows]

    def text(self, systems):
        rows = self._rows(systems)
        if self.is_text:
            text = io.StringIO()
            writer = csv.DictWriter(text, list(rows[0]), delimiter="," if self.form == "csv" else "\t")
            writer.writeheader()
            writer.writerows(rows)
            return text.getvalue()
        if self.form == "lines":
            return "".join(json.dumps(row) + "\n" for row in rows)
        document = {row.pop(self.topic_column): row for row in rows} if self.form == "keyed" else rows
        for key in self.wrappers:
            prompts = [{"text": f"Prompt {at}", "label": "a"} for at in range(50)]
            beside = self.rng.choice([{}, {"summary": {"tone": 0.5, "count": 9}}, {"version": 2, "prompts": prompts}])
            document = {**beside, key: document}
        return json.dumps(document, indent=self.rng.choice([None, 1]))

    def files(self, folder):
        groups = {"log": list(self.truth)} if self.system_column else {system: [system] for system in self.truth}
        suffix = {"lines": "jsonl", "list": "json", "keyed": "json"}.get(self.form, self.form)
        folder.mkdir()
        for name, systems in groups.items():
            (folder / f"{name}.{suffix}").write_bytes(self.text(systems).encode())
        return [folder / f"{name}.{suffix}" for name in groups]


def read_or_refused(shape, folder):
    """Returns the error, or None after asserting that the scores are the ones that were written."""
    measures = ["tone"] if shape.names_measure else ["tone", "depth"]
    try:
        scores = Scores.read(shape.files(folder), shape.column_of("tone") if shape.names_measure else None)
    except InputError as error:
        return error
    assert set(scores.systems) == set(shape.truth), folder
    for measure in measures:
        written = {
            system: {str(topic): score for topic, score in columns[measure].items()}
            for system, columns in shape.truth.items()
        }
        if shape.column_of(measure) in scores.measures:
            table = scores.table(shape.column_of(measure))
            assert {system: dict(column) for system, column in table.items()} == written, folder
        else:  # Only a column that is the same for all systems may be taken to describe the topics.
            assert not shape.names_measure, folder
            assert all(column == written["old"] for column in written.values()), folder
    return None


@pytest.mark.filterwarnings("ignore::trec_eval.TrecEvalWarning")
def test_scores_come_back_or_are_refused(tmp_path):
    errors = [read_or_refused(Shape(seed), tmp_path / str(seed)) for seed in range(SHAPES)]
    refused = [str(error) for error in errors if error]
    assert len(refused) <= SHAPES // 10, refused[:5]
