# SPDX-License-Identifier: MIT
"""The names that files get."""

from __future__ import annotations

from .scoring.naming import named_runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .questions.argument_types import File


def name_runs(paths: Sequence[File]) -> dict[str, File]:
    """{name: path}, as a list of runs or score files would be named. A file that is given twice is kept once.

    Names are those of the files without their suffixes, with as many folders as it takes to tell them apart.

    >>> list(name_runs(["old/bm25.run", "new/bm25.run", "splade.run.gz", "./splade.run.gz"]))
    ['old/bm25', 'new/bm25', 'splade']
    """
    return named_runs(paths, "paths")
