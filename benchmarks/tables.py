"""From files to a finished table, as whole processes, against the scripts that people write for that."""

from . import inputs
from .timing import Outcome, command, default_command, optional, python

# The topics and the judgments a topic of BEIR's 13 public test sets, roughly.
_TOPICS = (6980, 50, 323, 3452, 7405, 648, 1406, 49, 10000, 400, 1000, 6666, 300)
BEIR = list(zip(_TOPICS, (1, 1300, 38, 1, 2, 3, 1, 45, 2, 109, 30, 1, 1)))
_COLLECTIONS = """
import sys, numpy, pytrec_eval, scipy.stats
for name in sys.argv[2].split(","):
    evaluator = pytrec_eval.RelevanceEvaluator(
        pytrec_eval.parse_qrel(open(f"{sys.argv[1]}/{name}.qrels")), {"map", "ndcg_cut.10"}
    )
    results = [evaluator.evaluate(pytrec_eval.parse_run(open(f"{sys.argv[1]}/{name}.{run}"))) for run in "abcde"]
    for measure in ("map", "ndcg_cut_10"):
        base, *others = (numpy.array([each[topic][measure] for topic in sorted(each)]) for each in results)
        print(name, measure, base.mean(), [(each.mean(), scipy.stats.ttest_rel(each, base).pvalue) for each in others])
"""
_RANX = """
import sys, ranx
runs = [ranx.Run.from_file(path, kind="trec", name=path) for path in sys.argv[2:]]
qrels = ranx.Qrels.from_file(sys.argv[1], kind="trec")
print(ranx.compare(qrels, runs, ["map", "mrr", "ndcg@10"], stat_test="student"))
"""


def suite(sizes):
    """A folder of links, NAME.qrels and NAME.a to NAME.e, and the names."""
    folder = inputs.FOLDER / f"suite-{len(sizes)}"
    for name, (topics, judged) in enumerate(sizes):
        paths = [inputs.collection((topics, 100, judged), seed=seed) for seed in range(5)]
        folder.mkdir(exist_ok=True)
        for suffix, path in zip(["qrels", *"abcde"], [paths[0][0], *(run for _, run in paths)]):
            if not (folder / f"c{name}.{suffix}").exists():
                (folder / f"c{name}.{suffix}").symlink_to(path)
    return folder, ",".join(f"c{name}" for name in range(len(sizes)))


def collections():
    folder, names = suite(BEIR)
    runs = [f"{run}={folder}/{{collection}}.{run}" for run in "abcde"]
    ours = default_command("compare", f"{folder}/{{collection}}.qrels", *runs, "--format", "latex", "--brief")
    has_peer = optional("pytrec_eval") and optional("scipy")
    return Outcome(ours, {"pytrec_eval and SciPy": python("-c", _COLLECTIONS, folder, names)} if has_peer else {}, 2)


def letters():
    files = inputs.runs((1000, 100, 5), 10)
    ours = command("pairs", *files, "-m", "map", "-m", "mrr", "-m", "ndcg@10", "--brief")
    if not optional("ranx"):
        return Outcome(ours)
    python("-c", _RANX, *files)  # It may have to compile, which takes too long for a second try.
    return Outcome(ours, {"ranx": python("-c", _RANX, *files)}, 5)


def jobs():
    yield "13 collections of BEIR's sizes × 5 runs of depth 100", collections
    yield "10 runs of 1,000 × 100, 3 measures, with letters", letters
