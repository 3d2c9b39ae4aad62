# SPDX-License-Identifier: MIT
"""The roles of a table's columns: by the user's word, or else by the names that other tools use."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence

from ..errors import InputError, listed, quoted
from .tables.batches import Table

# Best name first: PyTerrier's frames have `docno` beside an internal `docid`, and `qid` beside `query`.
_TOPIC = "query_id qid topic_id topic query"
_DOCUMENT = "docno doc_id corpus_id document_id pid passage_id document doc item_id"
_SYSTEM = "system name run run_id method model"
_COLLECTION = "collection collection_id"
_GRADE = "relevance rel label grade judgment judgement rating"
_RANKING = {"score": "score sim similarity", "rank": "rank", "distance": "distance"}
_PAIR = {"topic": f"{_TOPIC} user_id", "document": _DOCUMENT}
_JUDGMENT = {**_PAIR, "grade": f"{_GRADE} score", "subtopic": "subtopic_id subtopic nugget_id iteration"}
_NAMES = {
    "run": {**_PAIR, **_RANKING, "system": _SYSTEM},
    "qrels": _JUDGMENT,
    "labelled": {**_JUDGMENT, "stratum": "stratum", "group": "group", "subgroup": "subgroup"},
    "scores": {
        "topic": f"{_TOPIC} question_id sample_id example_id test_idx user_input doc_id user_id id question input "
        "query_text search_text _source.searchText request",
        "system": _SYSTEM,
        "measure": "measure metric",
        "value": "value score",
        "collection": f"{_COLLECTION} dataset",
        "assessor": "assessor assessor_id",
        **{role: role for role in ("seed", "cluster", "weight", "slice")},
    },
    "attributes": {
        "topic": "query_id qid topic_id sample_id example_id question_id id topic query user_input doc_id user_id "
        "question",
        "collection": _COLLECTION,
    },
    "teams": {"run": "run run_id run_name run_tag system tag name", "team": "team team_id team_name group group_id"},
    "pairwise": {
        "topic": "query_id qid topic_id question_id prompt_id sample_id example_id topic id query question prompt",
        "first": "first model_a system_a model_1 system_1",
        "second": "second model_b system_b model_2 system_2",
        "winner": "winner preferred preference verdict choice",
    },
}
# The roles that say what a row is about, by which a header is known.
_KEYS = {"topic", "document", "run", "team", "first", "second"}


def plain(name: object) -> str:
    """`Query-ID`, `query id` and `queryId` are one name."""
    return "".join(filter(str.isalnum, str(name).lower()))


def known_names(kind: str) -> dict[str, list[str]]:
    """Lists each role's known names in a kind of source, best first, as `plain` gives them."""
    return {role: list(map(plain, names.split())) for role, names in _NAMES[kind].items()}


def option(role: str, names: str | Sequence[str] = "NAME") -> str:
    """Says how to give one column or several their role, in the library and on the command line."""
    from shlex import quote

    several = [names] if isinstance(names, str) else list(names)
    given = several if len(several) > 1 else "".join(several)
    return f"columns={{{role!r}: {given!r}}} (--column {role}={quote(as_record(several)) if given else ''})"


def as_record(names: Sequence[str]) -> str:
    """Joins names with commas as the command takes them, which is as one record of CSV."""
    return ",".join('"' + name.replace('"', '""') + '"' if "," in name or '"' in name else name for name in names)


def names_grades(header: Iterable[str]) -> bool:
    return not set(_GRADE.split()).isdisjoint(map(plain, header))


def checked_columns(columns: object, kinds: Iterable[str]) -> dict[str, str]:
    """The user's {role: column name}, for sources of these kinds."""
    if columns is None:
        return {}
    if not isinstance(columns, Mapping) or not all(isinstance(name, str) for name in columns.values()):
        raise InputError(f"columns must map roles to column names, as in {{'topic': 'id'}}; got {quoted(columns)}")
    check_roles(columns, kinds)
    return dict(columns)


def check_roles(columns: Mapping[str, Sequence[str]], kinds: Iterable[str]) -> None:
    """Refuses a role that sources of these kinds do not have, and a topic or document that is said to be absent."""
    roles = {role: None for kind in kinds for role in _NAMES["labelled" if kind == "qrels" else kind]}
    for role, names in columns.items():
        if role not in roles and (role != "score" or "value" not in roles):
            raise InputError(f"a column's role must be one of {', '.join(roles)}; got {quoted(role)}")
        if not names and role in ("topic", "document"):
            raise InputError(f"the name of the {role} column is empty")


def require_used(columns: Mapping[str, str] | None, used: Container[str]) -> None:
    """Sources share one `columns`, so an entry may miss some of them, but not all."""
    for role, name in (columns or {}).items():
        if role not in used:
            raise idle_column(role, [name] if name else [])


def idle_column(role: str, names: Sequence[str]) -> InputError:
    """Makes the error for an entry of `columns` that had no effect on any source."""
    problem = f"a column {listed(names)} to serve as" if names else "a column that would serve as"
    return InputError(f"{option(role, names)} has no effect: no input has {problem} its {role}")


def is_id(name: str) -> bool:
    """Says whether this is `id`, or ends in it as `trace_id` and `traceId` do."""
    if name.lower() == "id" or name.lower().endswith(("_id", "-id", " id")):
        return True
    return name.endswith(("Id", "ID")) and name[-3].islower()


def names_a_row(name: str) -> bool:
    """Says whether a column of a log is named like an id or a topic, so that its numbers are no scores."""
    return is_id(name) or plain(name) in known_names("scores")["topic"]


class Roles:
    """Gives roles to the columns of one kind of source. `used` collects the user's entries that had an effect."""

    def __init__(self, kind: str, columns: Mapping[str, str] | None = None) -> None:
        self._names, self._columns = _NAMES[kind], checked_columns(columns, _NAMES)
        # A score file's `value` may be called its `score`.
        self._entries = {"value" if (kind, role) == ("scores", "score") else role: role for role in self._columns}
        self.keys = _KEYS & self._names.keys()
        self.used: set[str] = set()

    def given(self, role: str) -> str | None:
        """The user's name for this column; "" says that there is none."""
        return self._columns[self._entries[role]] if role in self._entries else None

    def among(self, header: Sequence[object]) -> dict[str, int]:
        """The position of each role that these names have. A column has one role."""
        names = list(map(plain, header))
        found = {role: at for role in self._names if (at := self._named_by_user(role, header, names)) is not None}
        for role, known in self._names.items():
            if role not in found and self.given(role) != "":
                positions = (names.index(name) for name in map(plain, known.split()) if name in names)
                at = next((at for at in positions if at not in found.values()), None)
                if at is not None:
                    found[role] = at
        return found

    def _named_by_user(self, role: str, header: Sequence[object], names: list[str]) -> int | None:
        name = self.given(role)
        if name and name in header:
            return header.index(name)
        return names.index(plain(name)) if name and plain(name) and plain(name) in names else None

    def of(self, table: Table) -> dict[str, int]:
        if not table.named:
            return table.positions()
        found, names = self.among(table.header), list(map(plain, table.header))
        for role, at in found.items():
            name = table.header[at]
            if self.is_given(role, name):
                self.used.add(self._entries[role])
            if (table.header.count(name) if self.given(role) == name else names.count(names[at])) > 1:
                raise table.error(f"two columns are named {quoted(name)}")
            if list(found.values()).count(at) > 1:
                raise table.error(f"the column {quoted(name)} is given two roles")
        for role, known in self._names.items():
            if self.given(role) == "" and not set(known.replace("_", "").split()).isdisjoint(names):
                self.used.add(self._entries[role])
        return found

    def is_given(self, role: str, name: str) -> bool:
        return bool(self.given(role)) and plain(self.given(role)) == plain(name)

    def require(self, table: Table, found: Mapping[str, int], role: str, advice: str = "") -> int:
        if role in found:
            return found[role]
        columns = listed(filter(None, table.header), 20)
        if self.given(role):
            raise table.error(f"no column {quoted(self.given(role))}, which was given as the {role}; found {columns}")
        known = ", ".join(self._names[role].split()[:5])
        raise table.error(f"no {role} column, such as {known}; found {columns}. Name it with {option(role)}{advice}")


def find(header: Iterable[object], role: str) -> int | None:
    """The position of a run's column with this role."""
    return Roles("run").among(list(header)).get(role)
