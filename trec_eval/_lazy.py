# SPDX-License-Identifier: MIT
"""Keeps start-up short: public names load on first use (PEP 562), and slow modules are not loaded for their types."""

from __future__ import annotations

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from concurrent.futures import Executor as Executor
    from typing import Any as Any
else:
    Any = Executor = object  # These only annotate, and their modules take milliseconds to import.


def exports(
    namespace: dict[str, Any], names_by_module: dict[str, str]
) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """Return `__all__`, `__getattr__` and `__dir__`. A name equal to its module's exports the module."""
    package = __name__.rpartition(".")[0]
    homes = {name: module for module, names in names_by_module.items() for name in names.split()}

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        module = import_module("." + homes[name], package)
        namespace[name] = module if name == homes[name] else getattr(module, name)
        return namespace[name]

    return sorted(homes), load, lambda: sorted({*namespace, *homes})
