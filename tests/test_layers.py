"""The shape of the package, read from its source. Type-only imports and those inside functions count too."""

import ast
import functools
import graphlib

import pytest
from support import ROOT

import trec_eval

# A row imports only from itself and the rows above it.
DOORS = "evaluator scores stats demo demo_logs"
ROWS = ["", "render", "formats", "measures", "numerics", "scoring", "engine", "questions", DOORS, "cli compat"]
FRONTS = ("cli", "compat")
# These only hand out the names of the rows above, on first use.
FACADES = {"__init__": trec_eval, "stats": trec_eval.stats}
# Public members of the standard library, despite their underscore.
NOT_OURS = {"_exit", "_getframe", "_fields", "_asdict", "_replace", "_make"}


@functools.cache
def package():
    folder = ROOT / "trec_eval"
    paths = sorted(folder.rglob("*.py"))
    return parsed({".".join(path.relative_to(folder).with_suffix("").parts): path.read_bytes() for path in paths})


def parsed(sources):
    return {module: ast.parse(source) for module, source in sources.items()}


def imports(module, trees):
    """Each (module, name) that it imports from the package. The name is None for a whole module."""
    for node in ast.walk(trees[module]):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*module.split(".")[: -node.level], *filter(None, [node.module])]
            for alias in node.names:
                whole = resolved([*base, alias.name], trees)
                assert whole or resolved(base, trees), f"{module} imports from {'.'.join(base)}, which is not there"
                yield (whole, None) if whole else (resolved(base, trees), alias.name)


def resolved(parts, trees):
    return next((name for name in (".".join(parts), ".".join([*parts, "__init__"])) if name in trees), None)


def top(module):
    name = module.split(".")[0]
    return {"__init__": "stats", "__main__": "cli"}.get(name, "" if name == "errors" or name[0] == "_" else name)


def row(module):
    [found] = [at for at, names in enumerate(ROWS) if top(module) in names.split(" ")]
    return found


def needed(module, trees):
    return {target for target, name in imports(module, trees) if name != "__version__"}


def circle(trees):
    try:
        graphlib.TopologicalSorter({module: needed(module, trees) for module in trees}).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


def against_the_layers(trees):
    return [(module, target) for module in trees for target in needed(module, trees) if row(target) > row(module)]


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in NOT_OURS


def defined(tree):
    """Functions, classes, fields and attributes that a module sets, also by `vars(self).update(_name=...)`."""
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self":
            yield node.attr
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "vars(self).update":
            yield from (keyword.arg for keyword in node.keywords)


def private_uses(trees):
    found = set()
    for module, tree in trees.items():
        own = set(defined(tree))
        used = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)} - own
        imported = {name for _, name in imports(module, trees) if name}
        found |= {(module, name) for name in used | imported if is_private(name)}
    return sorted(found)


def behind_the_api(trees):
    def is_public(module, target, name):
        if target in FACADES:
            return name in (None, "__version__", *FACADES[target].__all__)
        return target == "errors" or top(target) == top(module)

    fronts = [module for module in trees if top(module) in FRONTS]
    return [(module, *each) for module in fronts for each in imports(module, trees) if not is_public(module, *each)]


def absolute_imports(trees):
    """These would break a copy that has another name."""
    nodes = [(module, node) for module, tree in trees.items() for node in ast.walk(tree)]
    names = [(module, node.module) for module, node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    names += [(module, alias.name) for module, node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return [(module, name) for module, name in names if name.split(".")[0] == "trec_eval"]


RULES = [circle, against_the_layers, private_uses, behind_the_api, absolute_imports]


@pytest.mark.parametrize("rule", RULES)
def test_the_package_keeps_the_rule(rule):
    assert rule(package()) == []


@pytest.mark.parametrize(
    ("rule", "sources"),
    [
        (circle, {"questions.a": "def f():\n from .b import B", "questions.b": "if TYPE_CHECKING:\n from . import a"}),
        (against_the_layers, {"numerics.models.a": "from ...engine.b import B", "engine.b": ""}),
        (against_the_layers, {"errors": "from . import Scores", "__init__": ""}),
        (private_uses, {"questions.a": "from .b import _B", "questions.b": "_B = 1"}),
        (private_uses, {"questions.a": "def f(b):\n return b._rows()"}),
        (private_uses, {"questions.a": "def f(b):\n b._rows = []"}),
        (behind_the_api, {"cli.a": "from ..questions.scores import Scores", "questions.scores": ""}),
        (behind_the_api, {"compat.a": "from .. import exports", "__init__": ""}),
        (behind_the_api, {"cli.a": "from .. import _checks", "_checks": "", "__init__": ""}),
        (absolute_imports, {"questions.a": "import trec_eval.errors"}),
    ],
)
def test_each_rule_finds_a_breach(rule, sources):
    assert rule(parsed(sources))
