# SPDX-License-Identifier: MIT
"""The output methods that every result shares."""

from __future__ import annotations

from importlib import import_module

from .. import __version__
from .._checks import one_of
from .._records import Frozen
from ..errors import InputError
from ..render.report import Report, Style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..render.document import Document


class Result(Frozen):
    """The output methods that every result shares."""

    _report: Report
    _style: Style

    def __init__(self, report: Report) -> None:
        vars(self).update(_report=report, _style=Style())

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on whatever changes the meaning of the numbers. Every format shows them."""
        return tuple(dict.fromkeys(self._report.notes()))

    def _document(self) -> Document:
        return self._report.document(self._style).replace(notes=self.notes)

    def methods(self) -> str:
        """One sentence for a paper's method section."""
        return f"{self._report.method()}, using trec_eval for Python {__version__}."

    def to_dict(self) -> list[dict[str, Any]]:
        """A list of rows, at full precision."""
        return self._report.rows()

    def to_dataframe(self, backend: str | None = None) -> Any:
        """The rows as a "pandas" or "polars" frame; by default, the first of these that is installed."""
        rows = self.to_dict()
        return data_frame({name: [row[name] for row in rows] for name in rows[0]}, backend)

    def _shown(self, brief: bool) -> Document:
        document = self._document()
        return document.replace(tables=document.tables[:1]) if brief else document

    def to_text(self, *, brief: bool = False) -> str:
        """Aligned text, as `print` shows it. `brief` keeps the first table only."""
        from ..render import text

        return text.render(self._shown(brief))

    def to_markdown(self, *, brief: bool = False) -> str:
        """GitHub-flavoured Markdown. `brief` keeps the first table only."""
        from ..render import markdown

        return markdown.render(self._shown(brief))

    def to_latex(self, *, brief: bool = False) -> str:
        """Floats for a document that loads booktabs. `brief` keeps the first table only."""
        from ..render import latex

        return latex.render(self._shown(brief))

    def to_csv(self) -> str:
        """The rows at full precision, each followed by the settings."""
        from ..render import data

        settings = self._report.settings()
        return data.to_csv({**row, **settings} for row in self._report.rows())

    def to_json(self) -> str:
        """Strict JSON. Infinite values are the strings "Infinity" and "-Infinity"."""
        from ..render import data

        return data.to_json(
            {
                **self._report.settings(),
                "methods": self.methods(),
                "notes": self.notes,
                **self._report.extras(),
                "rows": self._report.rows(),
            }
        )

    def to_html(self) -> str:
        """One self-contained page, with plots, that needs no script or network."""
        from ..render import html

        return html.page(self._document(), self._report.plots(), self._report.appendix(), self.methods())

    def to_svg(self, plot: str | None = None) -> str:
        """One plot by name; by default the first."""
        plots = {each.name: each for each in reversed(self._report.plots())}
        if not plots:
            raise InputError("this result has no plot")
        return plots[list(plots)[-1] if plot is None else one_of("plot", plot, plots)].to_svg()

    def _repr_html_(self) -> str:
        from ..render import html

        return html.fragment(self._document())

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._report == other._report

    def __hash__(self) -> int:
        return hash(self._report)

    def __str__(self) -> str:
        return self.to_text().rstrip("\n")

    def __repr__(self) -> str:
        return str(self)


def data_frame(columns: dict[str, list[Any]], backend: str | None, index: str | None = None) -> Any:
    """The `index` column becomes pandas' index. Polars has none, so there it stays a column."""
    names = ["pandas", "polars"] if backend is None else [one_of("backend", backend, ("pandas", "polars"))]
    for name in names:
        try:
            library = import_module(name)
        except ImportError:
            continue
        if name == "polars":
            return library.DataFrame(columns, strict=False)
        frame = library.DataFrame(columns)
        return frame if index is None else frame.set_index(index)
    raise ImportError(f"to_dataframe needs {' or '.join(names)}; install it, or use to_dict() or to_csv()")
