"""The gate on large logs, against a script of pandas and SciPy that makes plainer bounds."""

from functools import partial

from .logs import log, peers
from .timing import Outcome, command

_RULES = "--better higher --margin quality=2% --margin p5(tail)=50% --missing skip"
_SCRIPT = """
import sys, numpy, pandas, scipy.stats
old, new = (pandas.read_csv(path, index_col="sample_id") for path in sys.argv[1:])
new = new.reindex(old.index).fillna({"quality": 0, "tail": 0})
print(scipy.stats.ttest_rel(new["quality"], 0.98 * old["quality"], alternative="greater").confidence_interval())
for each in (old, new):
    print(scipy.stats.quantile_test(each["tail"].to_numpy(), p=0.05).confidence_interval(0.9))
"""


def shares_and_tails(rows, *options):
    paths = [log(rows, 10, ["quality", "tail"], seed) for seed in (0, 1)]
    return Outcome(command("gate", "--scores", *paths, *_RULES.split(), *options), peers(_SCRIPT, *paths))


def jobs():
    name = "`gate` on a share and a percentile, two logs of 100,000 rows"
    yield name, partial(shares_and_tails, 100_000)
    yield f"{name}, with `--planned`", partial(shares_and_tails, 100_000, "--planned", 120_000)
