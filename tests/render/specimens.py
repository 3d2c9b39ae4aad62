"""Hand-built results, with every feature of a table and a plot and with the sizes that strain a page."""

import random
from math import inf

from support import AWKWARD_NAMES

from trec_eval.questions.result import Result
from trec_eval.render.document import HIGHER, LOWER, Cell, Document, Table, difference, interval, pvalue, score
from trec_eval.render.plots import HeatMap, Interval, Intervals, Scatter, TopicBars

NOTE = "Two topics went unanswered."
KEY = "Letters name the systems that this one beats."
LONG_NAMES = [f"msmarco-v2-passage.splade_pp_ensemble_distil.{word}.rerank_monoT5-3B_top1000" for word in "ABC"]
BEIR = [
    *("TREC-COVID", "NFCorpus", "NQ", "HotpotQA", "FiQA-2018", "ArguAna", "Touche-2020", "Quora", "DBPedia"),
    *("SCIDOCS", "FEVER", "Climate-FEVER", "SciFact"),
]
MANY_MEASURES = [
    f"{name}_{depth}" for name in ("P", "recall", "ndcg_cut", "map_cut", "success") for depth in range(1, 6)
]


class Specimen(Result):
    shown: Document
    data: tuple = ({"system": "x", "mean": 0.5},)
    drawn: tuple = ()
    noted: tuple = (NOTE,)

    def _document(self, style):
        return self.shown

    def _rows(self):
        return list(self.data)

    def _columns(self):
        return ["system", "mean"]

    def _method(self):
        return "We compared them"

    def _notes(self):
        return self.noted

    def _plots(self):
        return list(self.drawn)


def result_of(*tables, verdict=(), outcome="", **fields):
    return Specimen(shown=Document(title="A specimen", tables=tables, verdict=verdict, outcome=outcome), **fields)


def small_table():
    return Table(
        title="Means",
        groups=["", "news", "news", "web", "web"],
        header=["system", "map", "P_5", "map", "P_5"],
        rows=[
            ["old", score(0.05), score(0.25).replace(underline=True), score(0.5), score(None)],
            [
                "new",
                score(0.125).replace(bold=True, letters="ab"),
                score(0.75).replace(marker=HIGHER, tone=1),
                score(0.375).replace(marker=LOWER, tone=-1),
                score(1),
            ],
        ],
        caption=KEY,
        emphasis="Bold: best.",
    )


def paper_table(collections, systems=("BM25", "SPLADE++", "ColBERTv2"), measures=("ndcg@10", "recall@100")):
    rng = random.Random(0)
    groups = [name for name in (*BEIR[:collections], "Average") for _ in measures]
    rows = [
        [
            f"({'abcdef'[at]})",
            name,
            *(
                score(rng.uniform(0.02, 0.9)).replace(
                    bold=at == 2, underline=at == 1, letters="ab"[: rng.randrange(3)] if at > 1 else ""
                )
                for _ in groups
            ),
        ]
        for at, name in enumerate(systems)
    ]
    header = ["", "system", *measures * (collections + 1)]
    return Table(title="Mean scores", groups=["", "", *groups], header=header, rows=rows, caption=KEY)


def wide_table():
    rows = [[name, *(score(at / 100).replace(marker=HIGHER) for at in range(25))] for name in LONG_NAMES]
    return Table(title="Mean scores", header=["system", *MANY_MEASURES], rows=rows, caption=KEY)


def leaderboard(systems=129):
    names = [f"system{at}" for at in range(systems)]
    rows = [
        [f"{at + 1}", name, score(0.5 - at / 400), interval(0.1, 0.6, ""), ", ".join(names[max(at - 25, 0) : at + 25])]
        for at, name in enumerate(names)
    ]
    return Table(title="Ranking", header=["rank", "system", "map", "95% CI", "not separated from"], rows=rows)


def gate(outcome="regression"):
    baseline, candidate, _ = LONG_NAMES
    evidence = [score(0.41), score(0.38), difference(-0.03), difference(-0.05), pvalue(1.2e-5)]
    table = Table(
        title="Gate",
        header=["measure", baseline, candidate, "diff", "lower bound", "p worse", "outcome"],
        rows=[[name, *evidence, Cell(text=outcome, tone=-1, bold=True)] for name in MANY_MEASURES],
        caption=KEY,
    )
    verdict = [f"{outcome.upper()}: {candidate} is 0.0300 below {baseline} on P_0; the margin is 0.01."]
    return result_of(table, verdict=verdict, outcome=outcome, drawn=plots(LONG_NAMES))


def plots(names=AWKWARD_NAMES):
    about = {"title": " minus ".join(names[:2]), "caption": "What it shows."}
    rows = [
        Interval(
            label=name, estimate=0.02 * at, low=0.02 * at - 0.03, high=inf, direction=at > 1, tone=at > 1, margin=-0.01
        )
        for at, name in enumerate(names)
    ]
    forest = [
        Interval(label="news (50)", estimate=-0.02, low=-0.03, high=-0.01, direction=-1, tone=-1),
        Interval(label="These collections", estimate=0.02, low=0.01, high=0.03, direction=1, tone=1, shape="diamond"),
        Interval(label="New collections", estimate=0.02, low=-0.01, high=0.05, shape="diamond"),
        Interval(label="One more collection", estimate=0.02, low=-0.04, high=0.08, shape="bar"),
    ]
    places = range(len(names))
    return (
        Intervals(rows=rows, axis="Mean difference", **about),
        Intervals(rows=forest, axis="Mean difference", name="forest", **about),
        TopicBars(topics=names, differences=[at / 10 - 0.15 for at in places], axis="Difference", **about),
        HeatMap(systems=names, directions=[[(a < b) - (a > b) for b in places] for a in places], **about),
        Scatter(points=[(names[at], at / 10, at / 12) for at in places], x_axis="human", y_axis="model", **about),
    )
