# SPDX-License-Identifier: MIT
"""The output methods that every result shares."""

from __future__ import annotations

import os

from .. import __version__
from .._checks import one_of, whole
from .._notes import of_kind
from .._records import Record
from ..errors import InputError, quoted, visible
from ..render.document import Style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from typing_extensions import Self

    from ..render.document import Document, Table
    from ..render.plots import Plot

_MARKERS = ("arrows", "letters")
_MOST_DIGITS = 15
# Whoever names such a file expects its format, and would get text that its usual program cannot open.
_FOREIGN_SUFFIXES = ".pdf .png .jpg .jpeg .eps .tsv .xls .xlsx .ods .doc .docx .odt .parquet .jsonl .xml .yaml .yml"
_OTHER_SUFFIXES = {".htm": "html", ".markdown": "markdown", ".latex": "latex"}

_SUFFIXES: Mapping[str, str] = {
    "text": ".txt",
    "markdown": ".md",
    "latex": ".tex",
    "csv": ".csv",
    "json": ".json",
    "html": ".html",
    "svg": ".svg",
}


class Result(Record):
    """What every result can do: print, convert and write itself. Results are read-only.

    `print(result)` shows its tables, verdict and notes, and so does a notebook. `FORMATS` maps the name of each format
    to its suffix.
    """

    FORMATS = _SUFFIXES
    _style = Style()

    # A question's class has its findings as fields, and overrides these methods to say them.

    def _document(self, style: Style) -> Document:
        """Makes the tables and the verdict, for people. The notes are added to it."""
        raise NotImplementedError

    def _rows(self) -> list[dict[str, Any]]:
        """Makes the rows, for programs."""
        raise NotImplementedError

    def _method(self) -> str:
        """Words the methods sentence, without its ending."""
        raise NotImplementedError

    def _columns(self) -> Sequence[str]:
        """Names the keys that rows would have, where there can be no rows."""
        return ()

    def _notes(self) -> Sequence[str]:
        """Gives whole sentences on whatever changes the meaning of the numbers."""
        return ()

    def _settings(self) -> dict[str, Any]:
        """Gives the plain values that hold for all rows."""
        return {}

    def _extras(self) -> dict[str, Any]:
        """Gives what JSON has besides the settings and the rows."""
        return {}

    def _names(self) -> set[str]:
        """Collects the names of systems, measures and collections, which `latex_names` leaves as they are."""
        keys = ("system", "name", "candidate", "baseline", "run", "measure", "group", "collection")
        return {
            value
            for row in (self._settings(), *self._rows())
            for key, value in row.items()
            if isinstance(value, str) and key.startswith(keys)
        }

    def _plots(self) -> list[Plot]:
        """Makes the plots, the most telling one first."""
        return []

    def _appendix(self) -> list[Table]:
        """Makes the tables that only the HTML report has."""
        return []

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on whatever changes the meaning of the numbers. Every format shows them."""
        return tuple(dict.fromkeys(map(str, self._notes())))

    def methods(self) -> str:
        """A sentence for a paper's method section, with the version, options and seed; then the notes."""
        return visible(" ".join([self._method_sentence(), *self.notes]))

    def _method_sentence(self) -> str:
        return f"{self._method()}, using trec_eval for Python {__version__}."

    def styled(
        self,
        *,
        digits: int | None = None,
        percent: bool | None = None,
        caption: str | None = None,
        label: str | None = None,
        markers: str | None = None,
        transpose: bool | None = None,
        latex_names: bool | None = None,
    ) -> Self:
        r"""A copy whose tables print another way. Its numbers, CSV and JSON are the same.

        An option that is None stays as it was.

        Args:
            digits: Decimals of scores and their differences, 0 to 15. By default they suit the measure.
            percent: Multiply those by 100.
            caption: Replaces the caption of the first table. The key to its markers goes under the table.
            label: The `\label` of the first table in LaTeX.
            markers: "arrows", against one baseline, or "letters", which name the systems that each one beats.
            transpose: True turns the columns of the first table into rows, and False never does. By default
                collections become rows where they would not fit.
            latex_names: The caption is LaTeX already, and so is each name of a system, measure or collection that
                has a backslash or a dollar sign. `to_latex` does not escape them.

        Raises:
            InputError: A value is not legal, or this result has nothing that the option could change.

        >>> from trec_eval import compare_scores
        >>> result = compare_scores([0.5, 0.7, 0.9], [0.4, 0.5, 0.5])
        >>> "+23.3" in str(result.styled(percent=True, digits=1))
        True
        """
        given = {
            "digits": digits if digits is None else whole("digits", digits, 0, _MOST_DIGITS),
            "percent": _checked("percent", percent, bool),
            "caption": _checked("caption", caption, str),
            "label": _checked_label(label),
            "markers": markers if markers is None else one_of("markers", markers, _MARKERS),
            "transpose": _checked("transpose", transpose, bool),
            "latex_names": _checked("latex_names", latex_names, bool),
        }
        style = self._style.replace(**{name: value for name, value in given.items() if value is not None})
        if style != self._style:
            _refuse_idle_options(self, style)
        return self._with(style)

    def with_hint(self, text: str, command: str) -> Self:
        """A copy that ends with a sentence and a shell command to run next, in text, Markdown and HTML.

        Unlike a note, it is left out of brief output, LaTeX, data and `methods`, where local paths do not belong.
        """
        return self._with(self._style.replace(hint=(str(text), str(command))))

    def _with(self, style: Style) -> Self:
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _style=style)
        return copy

    def to_dict(self) -> Any:
        """A list of rows, each a dict, at full precision."""
        return self._rows()

    def to_dataframe(self, backend: str | None = None) -> Any:
        """The rows as a "pandas" or "polars" frame; by default, the first of these that is installed.

        Raises `ImportError` if it is not.
        """
        from ..render.data import column_names, data_frame

        rows = self._rows()
        names = column_names(rows) or self._columns()
        return data_frame({name: [row.get(name) for row in rows] for name in names}, backend)

    def to_text(self, *, brief: bool = False, full: bool = False) -> str:
        """Gives aligned text, as `print` shows it: the answer, the main table and the notes.

        `full` adds every other table. `brief` keeps only the first, and leaves out the hints.
        """
        from ..render import text

        return text.render(self._styled_document(brief, full))

    def to_markdown(self, *, brief: bool = False, full: bool = False) -> str:
        """Gives GitHub-flavoured Markdown. `full` adds every other table, folded, and `brief` keeps only the first."""
        from ..render import markdown

        return markdown.render(self._styled_document(brief, full))

    def to_latex(self, *, brief: bool = False, full: bool = False) -> str:
        """Gives floats for a paper that loads booktabs. `full` adds every other table, and `brief` keeps the first."""
        from ..render import latex

        verbatim = []
        if self._style.latex_names:
            # Other names stay escaped: the user did not choose the underscore of P_10.
            verbatim = [name for name in self._names() if "\\" in name or "$" in name]
            verbatim.append((self._style.caption or "").rstrip(". "))
        return latex.render(
            self._styled_document(brief, full), self._style.label, verbatim, wide=self._style.transpose is False
        )

    def to_csv(self) -> str:
        """The rows at full precision, each followed by the settings and the notes."""
        from ..render import data

        return data.to_csv(self._rows(), {**self._settings(), "notes": " ".join(self.notes)}, self._columns())

    def to_json(self) -> str:
        """Strict JSON: the settings, `methods`, `notes` and `rows`. Infinities are "Infinity" and "-Infinity"."""
        from ..render import data

        about = {"methods": self.methods(), "notes": self.notes}
        return data.to_json({**self._settings(), **about, **self._extras(), "rows": self._rows()})

    def to_html(self, *, brief: bool = False) -> str:
        """One page, with plots, that needs no script or network. `brief` keeps the first table and the first plot."""
        from ..render import html
        from ..render.fitting import with_digits

        document = self._styled_document(brief, full=not brief)
        appendix = [] if brief else [with_digits(table, self._style) for table in self._appendix()]
        return html.page(document, self._plots()[: 1 if brief else None], appendix, self._method_sentence())

    def to_svg(self, plot: str | None = None) -> str:
        """One plot, with its caption and the notes. `plot` is its name, such as "topics"; by default the first.

        Raises `InputError`, with the names that it has, if the result has no such plot.
        """
        plots = self._plots()
        if not plots:
            raise InputError("this result has no plot")
        names = [each.name for each in plots]
        at = 0 if plot is None else names.index(one_of("plot", plot, dict.fromkeys(names)))
        return plots[at].to_svg(self.notes)

    def render(self, format: str, *, brief: bool = False, full: bool = False, plot: str | None = None) -> str:
        """The result as "text", "markdown", "latex", "csv", "json", "html" or "svg".

        `brief` and `full` are as for `to_text`, and `plot` as for `to_svg`.
        Formats that have no use for them ignore them.
        Raises `InputError` for an unknown format or plot.

        >>> from trec_eval import demo_scores
        >>> demo_scores().render("csv").splitlines()[0]
        'name,qid,measure,value,notes'
        """
        if one_of("format", format, self.FORMATS) == "svg":
            return self.to_svg(plot)
        if format == "html":
            return self.to_html(brief=brief)
        convert = getattr(self, f"to_{format}")
        return str(convert() if format in ("csv", "json") else convert(brief=brief, full=full))

    @staticmethod
    def format_of(path: str | os.PathLike[str], format: str | None = None) -> str:
        """The format that `write` would use: `format` if given, else that of the suffix, else "text".

        Raises `InputError` for an unknown format, or a suffix that promises another, such as .pdf.

        >>> Result.format_of("table.tex"), Result.format_of("rows.csv.gz"), Result.format_of("log")
        ('latex', 'csv', 'text')
        """
        from ..formats.tables.source import without_compression

        if not isinstance(path, (str, os.PathLike)):
            raise InputError(f"path must name a file; got {quoted(path)}")
        if format is not None:
            return one_of("format", format, Result.FORMATS)
        suffix = os.path.splitext(without_compression(os.fsdecode(path)))[1].lower()
        if suffix in _FOREIGN_SUFFIXES.split():
            usual = ", ".join(Result.FORMATS.values())
            raise InputError(f"there is no format for {suffix}; use one of {usual}, or give the format (--format)")
        return {**{each: name for name, each in Result.FORMATS.items()}, **_OTHER_SUFFIXES}.get(suffix, "text")

    def write(self, path: str | os.PathLike[str], format: str | None = None, **options: Any) -> None:
        """Write the result to a file in UTF-8, whole or not at all: `result.write("report.html")`.

        The options are those of `render`; by default the suffix gives the format. A further .gz, .bz2 or .xz
        compresses, and /dev/stdout and its kin are written as streams. Raises `InputError` if there is no such
        format, or the file is read-only or cannot be written.
        """
        from ..formats.writing import write_text

        write_text(path, self.render(self.format_of(path, format), **options))

    def _styled_document(self, brief: bool = False, full: bool = False) -> Document:
        from ..render.fitting import styled

        if brief and full:
            raise InputError("brief (--brief) and full (--full) exclude each other")
        for_author = of_kind("reading", self._notes())
        document = self._document(self._style).replace(notes=self.notes, notes_for_author=for_author)
        first, later = document.tables[:1], document.tables[1:]
        if brief:
            return styled(document.replace(tables=first), self._style)
        if not full:
            document = document.replace(
                tables=[*first, *(table for table in later if table.essential)],
                left_out=list(dict.fromkeys(table.title for table in later if not table.essential)),
            )
        return styled(document.replace(hint=self._style.hint), self._style)

    def _repr_html_(self) -> str:
        from ..render import html

        return html.fragment(self._styled_document())

    __hash__ = None  # type: ignore[assignment]  # Results hold lists and dicts.

    def __str__(self) -> str:
        return self.to_text().rstrip("\n")

    def __repr__(self) -> str:
        return str(self)


def _checked(name: str, value: object, kind: type) -> object:
    if value is not None and not isinstance(value, kind):
        raise InputError(f"{name} must be {'True or False' if kind is bool else 'text'}; got {quoted(value)}")
    return value


def _checked_label(label: object) -> object:
    legal = isinstance(label, str) and label and all(c.isascii() and (c.isalnum() or c in ":-_./+@") for c in label)
    if label is not None and not legal:
        raise InputError(f"label must be ASCII letters, digits and :-_./+@, such as tab:main; got {quoted(label)}")
    return label


def _refuse_idle_options(result: Result, style: Style) -> None:
    from ..render.fitting import has_scores

    tables = result._document(style).tables
    if (style.digits is not None or style.percent) and not any(map(has_scores, tables)):
        raise InputError("digits and percent apply to scores, and this result prints none")
    if not tables and (style.caption or style.label or style.transpose):
        raise InputError("caption, label and transpose apply to a table, and this result has none")
    if style.transpose and tables[0].turnable is False:
        raise InputError("this table cannot be transposed, since its key speaks of rows and columns")
    if style.markers:
        try:
            other = result._document(style.replace(markers=_MARKERS[style.markers == "arrows"])).tables
        except InputError:
            return  # Only the chosen kind is possible here.
        if other == tables:
            raise InputError("this result has no choice of markers")
