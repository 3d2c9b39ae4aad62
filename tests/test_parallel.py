"""Executors change the time, and nothing else."""

import io
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from support import random_table

from trec_eval import Evaluator, InputError, ScoreTable, stats
from trec_eval.measures.judgments import Judgments


@pytest.fixture(params=["threads", "spawn", "dask"], scope="module")
def executor(request):
    if request.param == "dask":
        distributed = pytest.importorskip("distributed")
        options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
            yield client.get_executor()
    else:
        spawn = multiprocessing.get_context("spawn")
        with ThreadPoolExecutor(3) if request.param == "threads" else ProcessPoolExecutor(2, spawn) as pool:
            yield pool


def everything(files, executor):
    evaluator = Evaluator(files.qrels, ["map", "ndcg@10"])
    with open(files.pruned) as file:
        runs = {
            **dict(enumerate(files.runs)),
            "open": io.StringIO(file.read()),
            "scored": evaluator.evaluate(files.tweaked),
        }
    table = ScoreTable(random_table(0, 20, 15))
    results = [
        *evaluator.evaluate_many(runs, executor=executor).values(),
        evaluator.compare_against_baseline(
            files.baseline, files.runs[1:], test="permutation", seed=1, executor=executor
        ),
        table.compare_all("bootstrap", "fdr_bh", num_resamples=200, seed=1, executor=executor),
        stats.type1_error(stats.TukeyGH(skewness=1), 500, trials=700, seed=1, executor=executor),
    ]
    return [result.to_json() for result in results]


def test_results_are_identical(files, executor):
    assert everything(files, executor) == everything(files, None)


def test_a_workers_error_arrives_whole(files, executor, write):
    bad = write("bad.run", "q1 Q0 a 1 1 t\nq1 Q0 b 2 oops t\n")
    with pytest.raises(InputError, match="'oops'") as error:
        Evaluator(files.qrels).evaluate_many([files.baseline, bad, "absent"], executor=executor)
    assert (error.value.path, error.value.line) == (bad, 2)


def test_qrels_are_not_sent_with_every_run(files, monkeypatch):
    sent = []
    reduce = Judgments.__reduce__
    monkeypatch.setattr(Judgments, "__reduce__", lambda self: sent.append(1) or reduce(self))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        results = Evaluator(files.qrels).evaluate_many(dict(enumerate(files.runs * 25)), executor=pool)
    assert len(results) == 100
    assert 1 <= len(sent) <= 15


def test_a_dask_client_is_pointed_to_its_executor(files):
    client = SimpleNamespace(submit=print, get_executor=ThreadPoolExecutor)
    with pytest.raises(InputError, match=r"give its get_executor\(\)"):
        Evaluator(files.qrels, "map").scores([files.baseline, files.pruned], executor=client)
