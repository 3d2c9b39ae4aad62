"""The ranks of deep topics, whose scores stay text where they can, against one plain sort."""

import io
import random

import pytest

from trec_eval import Evaluator, InputError, read_run
from trec_eval.formats.rankings.retrieved import Decimals, Retrieved, scores_of_text
from trec_eval.formats.tables import source

SCORES = {
    "six places": lambda rng: f"{rng.uniform(0, 120):.6f}",
    "one width": lambda rng: f"{rng.random():.4f}",
    "two widths": lambda rng: f"{rng.uniform(5, 30):.3f}",
    "one width, two places": lambda rng: f"{rng.uniform(5, 30):.3f}"[:5],
    "as Python prints them": lambda rng: repr(rng.uniform(0.01, 30)),
    "tied": lambda rng: f"{rng.uniform(8, 12):.1f}",
    "tied in other words": lambda rng: f"{rng.uniform(9, 11):.1f}" + "0" * rng.randrange(3),
    "tied only as doubles": lambda rng: f"0.{rng.randrange(5)}{rng.randrange(1000):025}",
    "padded": lambda rng: "0" * rng.randrange(2) + f"{rng.uniform(0, 20):.2f}",
    "bare points": lambda rng: rng.choice([f"{rng.randrange(20)}.", f".{rng.randrange(99)}"]),
    "negative": lambda rng: f"{rng.uniform(-20, 20):.3f}",
    "exponents": lambda rng: repr(10 ** rng.uniform(-7, 2)),
    "infinite": lambda rng: rng.choice(["inf", "1.5", "2.5", "3"]),
}


def written(rng, make, size):
    """Scores that are best first, but for one swap, sorted as text, or in no order."""
    cells = sorted((make(rng) for _ in range(size)), key=lambda cell: (float(cell), cell), reverse=True)
    change = rng.randrange(6)
    if change == 0:
        one, other = rng.sample(range(size), 2)
        cells[one], cells[other] = cells[other], cells[one]
    elif change == 1:
        cells.sort(reverse=True)
    elif change == 2:
        rng.shuffle(cells)
    return cells


def plain_ranking(documents, cells):
    return [document for _, document in sorted(zip(map(float, cells), documents), reverse=True)]


@pytest.mark.parametrize("kind", SCORES)
def test_ranks_agree_with_a_plain_sort(kind):
    proved = 0
    for seed in range(120):
        rng = random.Random(seed)
        documents = [f"d{number}" for number in rng.sample(range(999), rng.choice([12, 200, 350]))]
        cells = written(rng, SCORES[kind], len(documents))
        grades = {each: rng.randrange(4) for each in [*rng.sample(documents, rng.choice([0, 1, 5, 12])), "absent"]}
        ranking, scores = plain_ranking(documents, cells), scores_of_text(cells)
        retrieved = Retrieved(documents, scores, set(documents))
        expected = [(rank, grades[each]) for rank, each in enumerate(ranking, 1) if each in grades]
        assert retrieved.ranks_of(grades) == expected, seed
        assert retrieved.best_first() == ranking, seed
        assert retrieved.without(ranking[:2]).top(5).best_first() == ranking[2:7], seed
        proved += isinstance(scores, Decimals) and scores.never_rise
    if kind not in ("padded", "bare points", "negative", "exponents", "infinite"):
        assert proved > 20


@pytest.mark.parametrize("kind", SCORES)
def test_deep_files_agree_with_a_plain_reader(kind, monkeypatch):
    for seed in range(15):
        rng = random.Random(seed)
        monkeypatch.setattr(source, "BLOCK", rng.choice([500, 4000, 65536]))
        documents = [f"d{number}" for number in rng.sample(range(999), 220)]
        run = {topic: written(rng, SCORES[kind], 220) for topic in "abc"}
        lines = [f"{topic} Q0 {each} 1 {cell} tag\n" for topic in run for each, cell in zip(documents, run[topic])]
        if seed % 3 == 0:
            lines.append(lines.pop(70))  # The first topic comes back.
        relevant, text = rng.choice(documents), "".join(lines)
        evaluator = Evaluator({topic: [relevant] for topic in run}, "RR", order="score")
        assert evaluator.score_topics(io.StringIO(text)) == {
            topic: (1 / (plain_ranking(documents, cells).index(relevant) + 1),) for topic, cells in run.items()
        }
        assert read_run(io.StringIO(text), order="score") == {
            topic: dict(zip(documents, map(float, cells))) for topic, cells in run.items()
        }


@pytest.mark.parametrize("cell", [".", "1.2.3", "nan", "1_0.5", "1.5x", "1,5", "1.²", "80x.5", "8.0.5"])
@pytest.mark.parametrize("line", [201, 300, 400])
def test_a_bad_score_in_a_deep_unjudged_topic_names_its_line(cell, line):
    lines = [f"{topic} Q0 d{rank} {rank} {900 - rank}.5 tag\n" for topic in "ab" for rank in range(1, 201)]
    lines[line - 1] = f"b Q0 d0 0 {cell} tag\n"
    with pytest.raises(InputError, match="is not a number") as error:
        Evaluator({"a": ["d1"]}, "RR").evaluate(io.StringIO("".join(lines)))
    assert error.value.line == line


@pytest.mark.parametrize("seed", range(20))
def test_the_top_of_scores_that_are_still_text_breaks_ties_by_id(seed):
    rng = random.Random(seed)
    levels, depth = rng.choice([1, 20, 5000]), rng.randint(1, 15)
    cells = [f"{score / 100:.2f}" for score in sorted(rng.choices(range(levels), k=300), reverse=True)]
    documents = list(map(str, rng.sample(range(999), 300)))
    top = Retrieved(documents, scores_of_text(cells), set(documents)).top(depth)
    expected = sorted(zip(map(float, cells), documents), reverse=True)[:depth]
    assert sorted(zip(top.scores, top.documents), reverse=True) == expected
