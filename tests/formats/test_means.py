"""Scores with one mean a collection: tables in each shape, and MTEB's folders."""

import io
import json
from random import Random

import pytest

from trec_eval import InputError, Scores, check_scores, stats

KNOWN = ["ArguAna", "FiQA-2018", "NFCorpus"]
MEANS = {"a": [0.5, 0.25, 0.375], "b": [0.625, 0.5, 0.25]}


def read(text, **options):
    return Scores.read(io.StringIO(text), **options)


def held(scores):
    return {system: dict(scores.table()[system]) for system in scores.systems}


def expected(collections=KNOWN):
    return {system: dict(zip(collections, means)) for system, means in MEANS.items()}


def long(heading, collections=KNOWN):
    rows = [f"{system},{name},{mean}\n" for system in MEANS for name, mean in zip(collections, MEANS[system])]
    return f"model,{heading},ndcg@10\n{''.join(rows)}"


def wide(heading, collections=KNOWN):
    return f"{heading},a,b\n" + "".join(f"{name},{a},{b}\n" for name, a, b in zip(collections, *MEANS.values()))


def turned(heading, collections=KNOWN):
    rows = [",".join([system, *map(str, means)]) for system, means in MEANS.items()]
    return "\n".join([",".join([heading, *collections]), *rows])


@pytest.mark.parametrize("shape", [long, wide])
@pytest.mark.parametrize("heading", ["dataset", "Collection", "benchmark"])
def test_a_heading_marks_collections(shape, heading):
    scores = read(shape(heading, "xyz"))
    assert scores.collections == tuple("xyz")
    assert held(scores) == expected("xyz")
    assert f"one mean for each collection (by {heading})" in scores.notes[0]


@pytest.mark.parametrize(
    "text", [long("task"), wide("task"), wide(""), wide("name"), wide("id"), turned("Model"), turned("")]
)
def test_well_known_names_mark_collections(text):
    assert held(read(text)) == expected()
    assert read(text).collections == tuple(KNOWN)


def test_nested_mappings_of_well_known_collections_are_no_topics():
    assert Scores.read(expected(), "ndcg@10").collections == tuple(KNOWN)
    by_collection = {name: {system: MEANS[system][at] for system in MEANS} for at, name in enumerate(KNOWN)}
    assert Scores.read(by_collection, systems=["a", "b"]).collections == tuple(KNOWN)


@pytest.mark.parametrize("shape", [long, wide])
def test_a_task_may_be_either_so_the_user_says(shape):
    text = shape("task", "xyz")
    with pytest.raises(InputError, match="one topic or a whole collection"):
        read(text)
    assert read(text, columns={"collection": "task"}).collections == tuple("xyz")
    as_topics = read(text, columns={"topic": "task"})
    assert (as_topics.collections, as_topics.topics) == ((), tuple("xyz"))


def test_tasks_that_are_passed_or_failed_are_topics():
    assert read("task,a,b\nx,1,0\ny,1,1\nz,0,0\n").collections == ()


def test_rows_within_collections_stay_topics():
    scores = read("collection,a,b\nx,.1,.2\nx,.3,.4\ny,.5,.6\ny,.7,.9\n")
    assert len(scores.topics) == 4


def test_columns_are_collections_by_the_users_word():
    with pytest.raises(InputError, match="Means will not do"):
        read(turned("model", "xyz"))
    assert held(read(turned("model", "xyz"), columns={"collection": list("xyz")})) == expected("xyz")


def test_summaries_are_no_collections():
    assert held(read(wide("dataset") + "Average,0.375,0.458\n")) == expected()
    assert read("model,Avg.,NQ,FEVER\na,.3,.2,.4\nb,.4,.3,.5\n").collections == ("NQ", "FEVER")


@pytest.mark.parametrize(
    "text, message",
    [
        ("model,map,ndcg@10\na,.1,.2\nb,.2,.3\n", "Means will not do"),
        ("model,dataset,map\na,x,.1\nb,x,.2\n", "means on one collection"),
        ("model,Size,NQ,FEVER\na,110,.2,.4\nb,330,.3,.5\n", "'Size' may be something else"),
        ("dataset,queries,a,b\nx,50,.1,.2\ny,50,.3,.4\n", "may be sizes"),
        ("dataset,a,b\nx,.1,.2\nAvg,.9,.9\ny,.3,.4\n", "named like a summary"),
        ("dataset,split,a,b\nx,dev,.1,.2\nx,test,.1,.3\ny,dev,.3,.4\ny,test,.3,.5\n", "'x' has more than one 'split'"),
        ("model,dataset,split,map\na,x,dev,.1\nb,x,test,.2\na,y,test,.1\nb,y,test,.2\n", "'a' has only 'dev'"),
        (long("dataset") + "a,ArguAna,0.1\n", "second mean for 'ArguAna'"),
        (turned("model") + "\na,.1,.2,.3", "'a' has a second row"),
        ("dataset,weight,a,b\nx,.5,.1,.2\ny,.7,.3,.4\n", "can have no weight"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_our_own_csv_and_the_shown_arguments_read_back():
    assert held(read(read(long("dataset")).to_csv())) == expected()
    assert "collection=dataset" in check_scores(io.StringIO(long("dataset"))).arguments


@pytest.mark.parametrize(
    "analysis",
    [
        lambda scores: scores.gate("a", "b", 0.1),
        lambda scores: scores.power(),
        lambda scores: scores.audit(),
        lambda scores: scores.with_topics(cluster=str),
        lambda scores: scores.with_human(scores),
        lambda scores: scores.compare(test="permutation"),
        lambda scores: scores.compare(correction="tukey"),
        lambda scores: Scores.join(scores.split(), weights={"ArguAna": 2}).compare(),
        stats.anova,
    ],
)
def test_analyses_that_need_topics_refuse_by_name(analysis):
    with pytest.raises(InputError, match="one mean a collection"):
        analysis(read(long("dataset")))


def random_means(collections, gaps):
    random = Random(collections)
    return [
        {"model": f"m{at}", "dataset": f"c{place}", "score": 0.1 + gap + random.random() / 10}
        for at, gap in enumerate(gaps)
        for place in range(collections)
    ]


@pytest.mark.parametrize("collections", [2, 9, 10])
def test_claims_take_ten_collections(collections):
    table = Scores.read(random_means(collections, [0, 0.5])).compare()
    assert table["m1", "m0", "score"].significant() == (collections == 10)
    if collections == 10:
        assert table.ranks() == {"m1": (1, 1), "m0": (2, 2)}
        return
    assert "No claim is made" in str(table)
    assert "score by collection" in str(table)
    assert [row["best_rank"] for row in table.leaderboard().to_dict()] == [None, None]
    with pytest.raises(InputError, match="10 or more"):
        table.ranks()


def test_the_test_is_the_one_for_new_collections():
    rows = random_means(12, [0, 0.01, 0.05])
    topics = [{**row, "qid": step, "score": row["score"] * (1 + step / 10)} for row in rows for step in (-1, 1)]
    of_means, of_topics = Scores.read(rows).compare(), Scores.read(topics).compare()
    scipy_stats = pytest.importorskip("scipy.stats")
    for a, b in [("m1", "m0"), ("m2", "m0"), ("m2", "m1")]:
        found = of_means[a, b, "score"]
        assert found.pvalue == pytest.approx(of_topics.across(a, b).new_collections.pvalue)
        student = scipy_stats.ttest_rel(*([row["score"] for row in rows if row["model"] == name] for name in (a, b)))
        assert found.statistic == pytest.approx(student.statistic)
        assert found.pvalue >= student.pvalue * (1 - 1e-9)


def test_seeds_are_averaged_within_collections():
    rows = [
        {**row, "seed": seed, "score": row["score"] + seed / 50}
        for row in random_means(10, [0, 0.5])
        for seed in (0, 1)
    ]
    first = [row["score"] for row in rows if row["model"] == "m0"]
    assert Scores.read(rows).mean("m0").value == pytest.approx(sum(first) / 20)


def test_systems_that_lack_a_collection_get_one_note():
    scores = Scores.read(random_means(10, [0, 0.1, 0.2, 0.3])[9:-1])
    with pytest.raises(InputError, match="--missing skip"):
        scores.compare()
    table = scores.compare(missing="skip")
    assert list(table.ranks()) == ["m2", "m1"]
    assert sum("no average" in note for note in table.notes) == 1
    assert "m2 ranks first" in str(table)


def write_result(folder, model, task, scores, revision="r1"):
    """Writes what mteb's `TaskResult.to_disk` does. `scores` is {split: {subset: main score}}."""
    by_split = {
        split: [
            {
                "ndcg_at_10": value,
                "recall_at_100": value + 0.125,
                "main_score": value,
                "hf_subset": subset,
                "languages": ["eng-Latn"],
            }
            for subset, value in subsets.items()
        ]
        for split, subsets in scores.items()
    }
    path = folder / model / revision / f"{task}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    about = {"dataset_revision": "d", "task_name": task, "mteb_version": "2.28.6", "evaluation_time": 3.5}
    path.write_text(json.dumps({**about, "scores": by_split}, indent=2))
    (path.parent / "model_meta.json").write_text(json.dumps({"name": model, "n_parameters": 5}))


@pytest.fixture
def results(tmp_path):
    for model, means in expected("xyz").items():
        for task, mean in means.items():
            write_result(tmp_path, model, task, {"dev" if task == "x" else "test": {"default": mean}})
    return tmp_path


def test_a_folder_its_models_and_its_files_read_alike(results):
    for sources in (results, sorted(results.iterdir()), sorted(results.glob("*/*/*.json"))):
        scores = Scores.read(sources)
        assert (scores.measures, held(scores)) == (("main_score",), expected("xyz"))
    assert Scores.read({"old": results / "a", "new": results / "b"}).systems == ("old", "new")
    assert Scores.read(results, "recall_at_100").table()["a"]["x"] == 0.625
    assert Scores.read(results, where={"task": ["x", "z"]}).collections == ("x", "z")


def test_two_revisions_of_one_task_are_named(results):
    write_result(results, "b", "y", {"test": {"default": 0.9}}, revision="r2")
    for options in ({}, {"average_repeats": True}):
        with pytest.raises(InputError, match="'b' has results for 'y' from the revisions 'r1', 'r2'"):
            Scores.read(results, **options)
    assert Scores.read(results, columns={"system": ["model", "revision"]}).systems == ("a/r1", "b/r1", "b/r2")
    (results / "b" / "r1" / "y.json").unlink()
    assert any("different revisions" in note for note in Scores.read(results).notes)


def test_splits_are_never_mixed(results):
    write_result(results, "a", "y", {"dev": {"default": 0.9}, "test": {"default": 0.25}})
    with pytest.raises(InputError, match=r"'y' has more than one 'split'.*split=test\), which leaves out 'x';"):
        Scores.read(results, average_repeats=True)
    assert Scores.read(results, where={"split": "test"}).collections == ("y", "z")
    assert held(Scores.read(results, where={"task_split": ["x/dev", "y/test", "z/test"]})) == expected("xyz")


def test_subsets_are_averaged_only_when_asked_and_shared(results):
    write_result(results, "a", "y", {"test": {"de": 0.25, "en": 0.75}})
    write_result(results, "b", "y", {"test": {"en": 0.5}})
    with pytest.raises(InputError, match="'b' has only 'en'"):
        Scores.read(results, average_repeats=True)
    write_result(results, "b", "y", {"test": {"de": 0.25, "en": 0.5}})
    with pytest.raises(InputError, match="--average-repeats"):
        Scores.read(results)
    assert Scores.read(results, average_repeats=True).table()["b"]["y"] == 0.375
    assert "y/de" in Scores.read(results, columns={"collection": ["task", "subset"]}).collections


def test_tasks_of_another_kind_are_left_out_by_name(results):
    for model in "ab":
        splits = {split: [{"main_score": 0.5, "accuracy": 0.5}] for split in ("dev", "test")}
        (results / model / "r1" / "Sorting.json").write_text(json.dumps({"task_name": "Sorting", "scores": splits}))
    scores = Scores.read(results, "ndcg_at_10")
    assert held(scores) == expected("xyz")
    assert "Collections on which no system has a score are left out: Sorting." in scores.notes


def test_a_collection_stays_if_any_cell_of_it_is_filled():
    with pytest.raises(InputError, match="'a' has no scores for 'ndcg@10' on 'NQ'"):
        read(long("dataset") + "a,NQ,\nb,NQ,0.5\n").compare()
    with pytest.raises(InputError, match="'failed' is not a number"):
        read(long("dataset") + "a,NQ,\nb,NQ,failed\n")


def test_skipping_is_not_advised_where_no_system_has_the_measure():
    rows = [
        f"{system},{name},0.{at},{'' if name == 'ArguAna' else 0.5}" for at, system in enumerate("ab") for name in KNOWN
    ]
    scores = read("\n".join(["system,dataset,map,ndcg", *rows]))
    for missing in ("error", "skip"):
        with pytest.raises(InputError, match="no scores for 'ndcg' on 'ArguAna'; choose with -m"):
            scores.compare(missing=missing)


def test_the_check_of_means_says_that_they_can_be_compared(results):
    assert check_scores(results).warning is None
    (results / "b" / "r1" / "y.json").unlink()
    assert "'b' has no scores for 'main_score' on 'y'" in check_scores(results).warning


def test_an_experiment_is_a_system_of_its_own(results):
    write_result(results, "a", "x", {"dev": {"default": 0.75}}, revision="r1/experiments/dim_64")
    assert Scores.read(results).table()["a/dim_64"] == {"x": 0.75}


def test_other_folders_and_measures_are_refused(results):
    with pytest.raises(InputError, match="no scores for 'mrr'"):
        Scores.read(results, "mrr")
    (results / "a" / "r1" / "old.json").write_text('{"mteb_dataset_name": "T", "test": {"ndcg_at_10": 0.5}}')
    with pytest.raises(InputError, match=r"old\.json.*lacks the task_name"):
        Scores.read(results)
