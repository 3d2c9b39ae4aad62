# SPDX-License-Identifier: MIT
"""The output methods that every result shares."""

from __future__ import annotations

from .. import __version__
from .._checks import one_of
from ..errors import InputError
from .frames import data_frame as data_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .document import Document, Table
    from .plots import Plot


class Presentable:
    """A subclass gives `_document` for people, `_rows` for programs, and `_method`."""

    def _document(self) -> Document:
        raise NotImplementedError

    def _rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def _method(self) -> str:
        """The methods sentence, without its ending."""
        raise NotImplementedError

    def _settings(self) -> dict[str, Any]:
        """Plain values that hold for all rows."""
        return {}

    def _extras(self) -> dict[str, Any]:
        """What JSON has besides settings and rows."""
        return {}

    def _plots(self) -> list[Plot]:
        return []

    def _appendix(self) -> list[Table]:
        """Tables for the HTML report alone."""
        return []

    def methods(self) -> str:
        """One sentence for a paper's method section."""
        return f"{self._method()}, using trec_eval for Python {__version__}."

    def to_dict(self) -> list[dict[str, Any]]:
        """A list of rows, at full precision."""
        return self._rows()

    def to_dataframe(self, backend: str | None = None) -> Any:
        """The rows as a "pandas" or "polars" frame; by default, the first of these that is installed."""
        rows = self.to_dict()
        return data_frame({name: [row[name] for row in rows] for name in rows[0]}, backend)

    def _shown(self, brief: bool) -> Document:
        document = self._document()
        return document.replace(tables=document.tables[:1]) if brief else document

    def to_text(self, *, brief: bool = False) -> str:
        """Aligned text, as `print` shows it. `brief` keeps the first table only."""
        from . import text

        return text.render(self._shown(brief))

    def to_markdown(self, *, brief: bool = False) -> str:
        """GitHub-flavoured Markdown. `brief` keeps the first table only."""
        from . import markdown

        return markdown.render(self._shown(brief))

    def to_latex(self, *, brief: bool = False) -> str:
        """Floats for a document that loads booktabs. `brief` keeps the first table only."""
        from . import latex

        return latex.render(self._shown(brief))

    def to_csv(self) -> str:
        """The rows at full precision, each followed by the settings."""
        from . import data

        settings = self._settings()
        return data.to_csv(self._rows(), settings)

    def to_json(self) -> str:
        """Strict JSON. Infinite values are the strings "Infinity" and "-Infinity"."""
        from . import data

        return data.to_json({**self._settings(), "methods": self.methods(), **self._extras(), "rows": self._rows()})

    def to_html(self) -> str:
        """One self-contained page, with plots, that needs no script or network."""
        from . import html

        return html.page(self._document(), self._plots(), self._appendix(), self.methods())

    def to_svg(self, plot: str | None = None) -> str:
        """One plot by name; by default the first."""
        plots = {each.name: each for each in reversed(self._plots())}
        if not plots:
            raise InputError("this result has no plot")
        return plots[list(plots)[-1] if plot is None else one_of("plot", plot, plots)].to_svg()

    def _repr_html_(self) -> str:
        from . import html

        return html.fragment(self._document())

    def __str__(self) -> str:
        return self.to_text().rstrip("\n")

    def __repr__(self) -> str:
        return str(self)
