# SPDX-License-Identifier: MIT
"""Sort the rows of each source by whose scores they are, and check that they pair up by topic."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain, combinations, compress
from math import isnan
from operator import ne
from shlex import quote

from ...errors import listed, quoted
from ..options import ReadingOptions
from ..roles import is_id, option, plain
from ..tables.column import Column
from . import means, summaries
from .log import (
    COLLECTIONS,
    JOINER,
    KNOWN,
    MEAN,
    NAMING,
    REPEATS,
    SURE_TOPICS,
    Group,
    Log,
    MeasureNames,
    Series,
    is_known,
    is_question,
    picked,
    rows_by_key,
)
from .score_column import Topics

NO_SCORES = "there are no per-topic scores here (trec_eval and ir_measures print them with -q)"
_MOST_COLUMNS_TRIED = 8
_EMPTY = hash("")  # The digest of an empty cell.


def group_rows(logs: Sequence[Log], names: MeasureNames, options: ReadingOptions, *, is_wide: bool) -> list[str]:
    """Fills in the `groups` of each log, and returns notes on what it found."""
    notes, last_topics = [], Topics()
    for log in logs:
        notes += _sort_rows(log, names, last_topics)
        last_topics = log.groups[-1].topics if log.groups else last_topics
    notes += summaries.leave_out([log for log in logs if log.means != "columns"])
    for log in logs:
        _refuse_means(log, names)
    notes += _name_systems(logs)
    notes += means.leave_out_unscored(logs)
    for log in logs:
        if options.systems and not is_wide:
            log.unchosen = [group.series.system for group in log.groups if group.series.system not in options.systems]
            log.groups = [group for group in log.groups if group.series.system in options.systems]
        if log.means:
            notes += means.check_parts(log, options.average_repeats)
        _check_repeats(log, names, options.average_repeats)
    if not any(log.means for log in logs):
        _check_questions(logs)
        _check_sharing(logs)
    return notes


def _sort_rows(log: Log, names: MeasureNames, last_topics: Topics) -> list[str]:
    """Groups the rows of the wanted measures. Returns a note if it left out rows that summarise others."""
    size = log.sheet.rows
    for column in () if log.sheet.table.delimiter else log.roles.get("topic", ()):
        column.ids()  # Refuses floats.
    topics = log.labels_of("topic") if "topic" in log.roles else list(map(str, range(1, size + 1)))
    if log.means == "columns":
        topics = [MEAN] * size
    naming = {role: log.labels_of(role) for role in NAMING if role in log.roles}
    if "" in naming.get("seed", ()):
        naming["seed"] = _with_first_seed(naming["seed"], naming.get("system", [log.system] * size))
    found = rows_by_key(zip(*naming.values())) if naming else {(): range(size)}
    by_series = {Series(**dict(zip(naming, key))): rows for key, rows in found.items()}
    if "measure" in naming:
        by_series = _of_wanted_measures(log, by_series, names)

    labels: set[str] = set()
    for series, rows in by_series.items():
        own = picked(topics, rows)
        is_whole = all(getattr(series, role) for role in naming)
        if not is_whole or "" in own:
            kept = [is_whole and bool(topic) for topic in own]
            labels.update(_summary_label(log, row, topics, naming) for row, keep in zip(rows, kept) if not keep)
            rows, own = list(compress(rows, kept)), list(compress(own, kept))
        if rows:
            # Groups mostly list the same topics, and then one list serves them all.
            last_topics = last_topics if last_topics == own else Topics(own)
            log.groups.append(Group(series=series, rows=rows, topics=last_topics))
    return [summaries.left_out_note(log, labels)] if labels else []


def _with_first_seed(seeds: Sequence[str], systems: Sequence[str]) -> list[str]:
    """A system without any seed ran once."""
    once = {each for each in set(systems).difference(compress(systems, seeds)) if not summaries.is_label(each)}
    return ["1" if system in once else seed for system, seed in zip(systems, seeds)]


def _of_wanted_measures(
    log: Log, by_series: dict[Series, Sequence[int]], names: MeasureNames
) -> dict[Series, Sequence[int]]:
    found = dict.fromkeys(series.measure for series in by_series)
    wanted = {name for name in found if not name or names.is_wanted(name) or (log.is_our_own and not names.asked)}
    log.unasked = [name for name in found if name not in wanted]
    if names.asked and not any(wanted):
        raise log.error(f"no scores for {listed(names.asked)}; found the measures {listed(found)}")
    return {series: rows for series, rows in by_series.items() if series.measure in wanted}


def _summary_label(log: Log, row: int, topics: Sequence[str], naming: dict[str, list[str]]) -> str:
    """A row that lacks a name can be no topic's. It is an error, unless one of its other names is like `Total`."""
    if log.means == "columns":
        raise log.error(f"the {next(role for role in naming if not naming[role][row])} is empty", row)
    cells = {
        "collection" if log.means else "topic id": topics[row],
        **{role: labels[row] for role, labels in naming.items()},
    }
    label = next(filter(summaries.is_label, cells.values()), None)
    if label is None:
        empty = next(role for role in cells if not cells[role])
        is_setting = empty == "system" and len(log.roles["system"]) > 1
        advice = f"; a baseline needs a name in {quoted(log.names_of('system')[0])}" if is_setting else ""
        raise log.error(f"the {empty} is empty{advice}", row)
    return label


def _refuse_means(log: Log, names: MeasureNames) -> None:
    if not log.groups:
        raise log.sheet.error(NO_SCORES)
    means = [] if log.is_our_own else summaries.measures_among(log.groups[0].topics, names.is_measure)
    if means:
        raise log.error(f"these are means, not per-topic scores: the topics would be {listed(means)}")


# The names of systems


def _name_systems(logs: Sequence[Log]) -> list[str]:
    """A source names its system if it has no system column, if the user named it, or if that column's name is taken."""
    clashing, notes = _clashing_systems(logs), []
    for log in logs:
        systems = list(dict.fromkeys(group.series.system for group in log.groups))
        clashes = "system" in log.roles and not clashing.isdisjoint(systems)
        if "system" in log.roles and not clashes and not log.is_named:
            continue
        if len(systems) == 1:
            renamed = {systems[0]: log.system}
            if clashes and not log.is_named:
                notes.append(f"Several sources hold {listed(systems)}, so each gives its system its own name.")
        elif "system" in log.given:
            renamed = {system: f"{log.system}{JOINER}{system}" for system in systems}
        elif log.is_named:
            raise log.error(f"this holds several systems ({listed(systems, 4)}), so it cannot be {quoted(log.system)}")
        else:
            continue
        log.groups = [
            each.replace(series=each.series.replace(system=renamed[each.series.system])) for each in log.groups
        ]
    return notes


def _clashing_systems(logs: Sequence[Log]) -> set[str]:
    """Finds the names in system columns under which two sources have the same measure for the same topic."""
    held: dict[Series, list[list[str]]] = {}
    for log in logs:
        for group in log.groups if len(logs) > 1 and "system" in log.roles else ():
            for named in log.scored.values():
                series = group.series.replace(measure=(group.series.measure or named.measure).lower())
                held.setdefault(series, []).append(group.topics)
    clashing = set()
    for series, listings in held.items():
        if len(listings) > 1 and series.system not in clashing:
            distinct = list(map(set, listings))
            if len(set().union(*distinct)) < sum(map(len, distinct)):
                clashing.add(series.system)
    return clashing


def system_parts(logs: Sequence[Log]) -> dict[str, dict[str, str]]:
    """Gives each system's cell in each of the columns that name it."""
    return {
        group.series.system: {column.name: log.labels(column)[group.rows[0]] for column in log.roles["system"]}
        for log in logs
        if "system" in log.roles
        for group in log.groups
    }


# Rows that repeat a topic


def _check_repeats(log: Log, names: MeasureNames, average_repeats: bool) -> None:
    listings = {id(group.topics): group for group in log.groups}
    for group in () if average_repeats else listings.values():
        if len(set(group.topics)) < len(group.topics):
            first: dict[str, int] = {}
            row, topic = next(
                (row, each) for row, each in zip(group.rows, group.topics) if first.setdefault(each, row) != row
            )
            if log.means:
                raise log.error(_second_mean(log, group, topic, names), row)
            subject = f"system {quoted(group.series.system)} has a second score for topic {quoted(topic)}"
            raise log.error(f"{subject}. {_advice_on_repeats(log, group, names)}", row)


def _second_mean(log: Log, group: Group, collection: str, names: MeasureNames) -> str:
    """Words the error for a system that has two rows for one collection."""
    place = f"mean for {quoted(collection)}" if log.means == "rows" else "row"
    problem = f"system {quoted(group.series.system)} has a second {place}"
    if telling := [column.name for column in _telling_apart(log, group, names)]:
        return f"{problem}. The rows differ in {listed(telling)}; keep one kind with where= (--where COLUMN=VALUE)"
    return f"{problem}. Keep one; or if the rows are topics, name their column with {option('topic')}"


def _advice_on_repeats(log: Log, group: Group, names: MeasureNames) -> str:
    telling = _telling_apart(log, group, names)
    topic = log.names_of("topic")
    if not telling:
        advice = "If the rows are repeats of one question, pass average_repeats=True (--average-repeats)"
        ids = [
            each for each in log.free() if each.origin == "top" and (is_id(each.name) or is_known(each, KNOWN["topic"]))
        ]
        own = next((column.name for column in ids if _tell_apart(log, group, [column])), None)
        if own:
            return f"{advice}; if each is a topic of its own, pass {option('topic', [*topic, own])}"
        return f"{advice}; if each is a topic of its own, it needs an id of its own"
    columns = [column.name for column in telling]
    first = {column.name: log.labels(column)[group.rows[0]] for column in telling}
    typed = " ".join(f"--where {quote(f'{name}={cell}')}" for name, cell in first.items())
    ways = [f"To keep one kind, pass where={first!r} ({typed})"]
    repeats = [name for name in columns if plain(name) in REPEATS]
    collections = [name for name in columns if plain(name) in COLLECTIONS]
    if repeats:
        ways.append(f"for repeats of one system, {option('seed', [*log.names_of('seed'), *repeats])}")
    if collections:
        named = [*log.names_of("collection"), *collections]
        ways.append(f"for collections that count equally, {option('collection', named)}")
    if others := [name for name in columns if name not in repeats]:
        ways.append(f"if they are different systems, {option('system', [*log.names_of('system'), *others])}")
        ways.append(f"if they are different questions, {option('topic', [*topic, *others])}")
    return f"The rows differ in {listed(columns)}. {'; '.join(ways)}"


def _telling_apart(log: Log, group: Group, names: MeasureNames) -> Sequence[Column]:
    """Finds the fewest columns with few values that leave no topic twice. Scores do not count.

    Failing that, it gives the columns of settings, whose rows must not be taken for repeats.
    """
    times = Counter(group.topics)
    most_values = 2 * max(times.values())
    is_usual = 2 * sum(each > 1 for each in times.values()) >= len(times)
    few, settings = [], []
    for column in log.free():
        is_score = names.is_measure(column.name) or is_known(column, KNOWN["value"]) or column.origin == "named"
        # Where a few topics are there twice by accident, any scores might tell their rows apart.
        is_score = is_score or (column in log.scored and not is_usual)
        if not is_score and column.kind in ("number", "text") and not column.is_long:
            cells = picked(log.labels(column), group.rows)
            values = len(set(cells))
            if 1 < values <= most_values and values < len(cells):
                if _holds_settings(group.topics, cells):
                    settings.append(column)
                if column in settings or all(map(float.is_integer, _finite(column))):
                    few.append(column)
    few.sort(key=lambda column: plain(column.name) not in (*REPEATS, *COLLECTIONS))
    choices = chain.from_iterable(combinations(few[:_MOST_COLUMNS_TRIED], size) for size in (1, 2, 3))
    return next((columns for columns in choices if _tell_apart(log, group, columns)), settings)


def _holds_settings(topics: Sequence[str], cells: list[str]) -> bool:
    """Says whether most topics have the same several values in a column, as they do for a factor of a sweep."""
    by_topic = [tuple(sorted(own)) for own in split_by(topics, cells)]
    [(usual, times)] = Counter(by_topic).most_common(1)
    return len(set(usual)) > 1 and times > 1 and 4 * times >= 3 * len(by_topic)


def _finite(column: Column) -> Iterable[float]:
    return (number for number in column.numbers() if not isnan(number))


def _tell_apart(log: Log, group: Group, columns: Sequence[Column]) -> bool:
    cells = (picked(log.labels(column), group.rows) for column in columns)
    return len(set(zip(group.topics, *cells))) == len(group.rows)


# Whether the rows belong together


def _check_questions(logs: Sequence[Log]) -> None:
    """Rows that are paired must not differ in a column that holds the question, unless the user named the topic."""
    holders: dict[str, list[tuple[Log, Column]]] = {}
    for log in logs:
        for column in _question_columns(log) if log.groups and "topic" not in log.given else ():
            holders.setdefault(plain(column.name), []).append((log, column))
    for columns in holders.values():
        digests = {log: column.digests() for log, column in columns}
        seen: dict[str, dict[str, int]] = {}
        for log, column in columns:
            for group in log.groups:
                place = _first_other_question(seen.setdefault(group.series.collection, {}), group, digests[log])
                if place is not None:
                    _refuse_other_question(log, column, group, place, digests)
                    break


def _question_columns(log: Log) -> list[Column]:
    """Lists those that are named like the question. Failing those, any short text may show that row numbers mispair."""
    free = [column for column in log.free() if column not in log.scored]
    named = [column for column in free if is_question(column)]
    topic = log.roles.get("topic", [])
    are_row_numbers = any(str(column.sample).isdecimal() and not is_known(column, SURE_TOPICS) for column in topic)
    if named or not are_row_numbers:
        return named
    return [
        column for column in free if (not column.is_long or plain(column.name) == "prompt") and column.kind == "text"
    ]


def _first_other_question(seen: dict[str, int], group: Group, digests: array[int]) -> int | None:
    """Adds a group's questions to those `seen`, by topic. Returns the place of the first that is not as it was."""
    own = picked(digests, group.rows)
    topics: Sequence[str] = group.topics
    places: Sequence[int] = range(len(own))
    if _EMPTY in own:
        filled = list(map(_EMPTY.__ne__, own))
        own, topics, places = (
            list(compress(own, filled)),
            list(compress(topics, filled)),
            list(compress(places, filled)),
        )
    return next(compress(places, map(ne, map(seen.setdefault, topics, own), own)), None)


def _refuse_other_question(log: Log, column: Column, group: Group, place: int, digests: dict[Log, array[int]]) -> None:
    """Any other text than the question's counts only if both systems have the same distinct cells in another order."""
    first_log = next(iter(digests))
    earlier, own = set(picked(digests[first_log], first_log.groups[0].rows)), set(picked(digests[log], group.rows))
    if not is_question(column) and not (own == earlier and len(own) == len(group.rows)):
        return
    where = "an earlier row" if log is first_log else first_log.title
    problem = f"topic {quoted(group.topics[place])} has another {quoted(column.name)} in {where}"
    if log.seed and log.system == first_log.system and log is not first_log:
        advice = "Such files are no repeats: put {collection} in their path, or use Scores.join"
    elif 2 * len(own & earlier) >= len(own) and group is not first_log.groups[0]:
        advice = f"To pair rows by that column, pass {option('topic', column.name)}"
    else:
        advice = "They seem to be different questions"
    belong = option("topic", log.names_of("topic"))
    raise log.error(f"{problem}. {advice}; if the rows do belong together, pass {belong}", group.rows[place])


def _check_sharing(logs: Sequence[Log]) -> None:
    """The systems must share most of their topics, unless the user named the column, or one table surely names it."""
    topics = [column for log in logs for column in log.roles.get("topic", ())]
    if any("topic" in log.given for log in logs) or (
        len(logs) == 1 and all(is_known(each, SURE_TOPICS) for each in topics)
    ):
        return
    listings: dict[str, dict[int, list[str]]] = {}
    homes: dict[str, Log] = {}
    for log in logs:
        for group in log.groups:
            listings.setdefault(group.series.system, {})[id(group.topics)] = group.topics
            homes.setdefault(group.series.system, log)
    systems = list(listings)
    pooled = [list(chain.from_iterable(each.values())) for each in listings.values()]
    pair = first_stranger(pooled)
    if pair is not None:
        (one, other), log = pair, homes[systems[pair[1]]]
        cause = unlike_ids(pooled[one], pooled[other]) or f"If another column names them, pass {option('topic')}"
        raise log.error(
            f"{quoted(systems[one])} and {quoted(systems[other])} share less than half of their topics in "
            f"{listed(log.names_of('topic'))}, which start with {quoted(pooled[one][0])} and "
            f"{quoted(pooled[other][0])}. {cause}"
        )


def split_by(keys: Iterable[Hashable], cells: list[str]) -> list[list[str]]:
    return [picked(cells, rows) for rows in rows_by_key(keys).values()]


def first_stranger(listings: Sequence[list[str]]) -> tuple[int, int] | None:
    """Finds the longest list of topics, and the first other that has less than half of its own in common with it."""
    longest = max(range(len(listings)), key=lambda at: len(listings[at]), default=0)
    unequal = [at for at, each in enumerate(listings) if each != listings[longest]]
    known = set(listings[longest]) if unequal else set()
    for at in unequal:
        own = set(listings[at])
        shared = len(own) - len(own - known)  # The difference is mostly far smaller than the intersection.
        if 2 * shared < min(len(own), len(known)):
            return longest, at
    return None


def unlike_ids(one: Collection[str], other: Collection[str]) -> str:
    """Says so if ids that these two do not share differ only in letter case, spaces or Unicode form."""
    from unicodedata import normalize

    def folded(topic: str) -> str:
        return "".join(normalize("NFKC", topic).casefold().split())

    unmatched = {folded(topic): topic for topic in sorted(set(one).difference(other))}
    for topic in sorted(set(other).difference(one)):
        if (twin := unmatched.get(folded(topic))) is not None:
            return (
                f"The ids {twin!a} and {topic!a} differ only in letter case, spaces or Unicode form; write them alike"
            )
    return ""


def is_equal_for_all(columns: Sequence[tuple[Log, Column]]) -> bool:
    """Says whether several systems have these columns, and all have the same cell for each topic."""
    held = [(group, column) for log, column in columns for group in log.groups]
    if len({group.series.system for group, _ in held}) < 2:
        return False
    first: dict[tuple[str, str, str], tuple[Topics, array[float]]] = {}
    for group, column in held:
        cells, series = picked(column.numbers(), group.rows), group.series
        topics, earlier = first.setdefault((series.collection, series.seed, series.assessor), (group.topics, cells))
        # As bits, empty cells are equal too.
        earlier_bits, bits = (memoryview(each).cast("B").cast("q") for each in (earlier, cells))
        # Most columns differ on the first topic, which spares a table of where each topic stands.
        if cells and group.topics[0] in topics and earlier_bits[topics.index(group.topics[0])] != bits[0]:
            return False
        positions = topics.positions_of(group.topics)
        if positions is None:
            is_equal = earlier_bits == bits
        else:
            is_equal = all(position < 0 or earlier_bits[position] == own for position, own in zip(positions, bits))
        if not is_equal:
            return False
    return len(first) < len(held)
