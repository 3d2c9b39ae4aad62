# SPDX-License-Identifier: MIT
"""Decide which columns hold the topic, the system, the design and the measures, for all sources at once.

The user's word wins. Otherwise a known name proposes a role, and the data must bear it out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import filterfalse
from math import isnan
from operator import ne

from ..._records import Record
from ...errors import listed, quoted
from ..options import ReadingOptions
from ..roles import is_id, option, plain
from ..tables.column import Column
from ..tables.objects import is_sequence
from .log import (
    DESCRIBING,
    KNOWN,
    LOG_TOPICS,
    NAMING,
    NOT_SCORES,
    SURE_TOPICS,
    Log,
    MeasureNames,
    Series,
    is_index,
    is_known,
    score_name,
)
from .means import find_means
from .series import first_stranger, group_rows, is_equal_for_all, split_by, system_parts

_NUMBER_KINDS = ("number", "verdict")
_FEW_GROUPS = 10
_LOG_LIKELIHOOD = "log_likelihood"


class Layout(Record):
    """How the sources are read. Each log has its `roles`, its `scored` columns and its `groups` of rows."""

    logs: Sequence[Log]
    is_wide: bool  # The columns of the one source are systems.
    system_parts: Mapping[str, Mapping[str, str]]  # By system: its cell in each of the columns that name it.
    used_roles: frozenset[str]  # The user's column roles that had an effect.
    respelled: Mapping[str, str]  # The measures that are read under another name than their column's.
    notes: Sequence[str]


def find_layout(logs: Sequence[Log], names: MeasureNames, options: ReadingOptions, *, is_lone: bool) -> Layout:
    """Gives every column its role. `is_lone` says that there is one source, and no saved result beside it."""
    _check_paths(logs)
    used_roles: set[str] = set()
    for log in logs:
        _settle_short_names(log, names)
        used_roles |= _take_users_word(log, options)
        _check_members_are_rows(log)
        _find_measure_and_value(log, names)
        _find_design(log, names)
        find_means(log, names)
    _check_all_or_none_are_means(logs)
    _find_topics([log for log in logs if not log.means], names)
    for log in logs:
        _find_system(log, names, options, is_lone)
        _check_seed(log)
    _check_datasets(logs)

    is_wide = is_lone and _columns_are_systems(logs[0], names, options)
    if is_wide:
        _find_system_columns(logs[0], options)
    else:
        _find_measures([log for log in logs if log.means != "columns"], names)

    notes = group_rows(logs, names, options, is_wide=is_wide)
    if not is_wide and not names.asked and not any(log.means for log in logs):
        _drop_topic_descriptions(logs, names)
    respelled = {each.name: _LOG_LIKELIHOOD for log in logs for each in log.scored if _is_log_likelihood(log, each)}
    if respelled:
        notes.append(
            f"The column perplexity holds log-likelihoods, where higher is better; it is {_LOG_LIKELIHOOD} here."
        )
    parts = system_parts(logs)
    for log in logs:
        log.forget_labels()
    return Layout(
        logs=logs,
        is_wide=is_wide,
        system_parts=parts,
        used_roles=frozenset(used_roles),
        respelled=respelled,
        notes=notes,
    )


def _settle_short_names(log: Log, names: MeasureNames) -> None:
    """A score in a list or under `scores` may go without its path, unless another such score has the same name."""
    by_short_name: dict[str, list[Column]] = {}
    for column in log.sheet.columns:
        if short := column.path[-1] if column.origin == "named" else score_name(column):
            by_short_name.setdefault(short, []).append(column)
    top_names = {column.name for column in log.sheet.columns if column.origin == "top"}
    for short, columns in by_short_name.items():
        if len(columns) < 2:
            continue
        for column in columns:
            column.name = ".".join(column.path)
        if names.is_asked(short) and short not in top_names:
            paths = listed(column.name for column in columns)
            raise log.error(f"the measure {quoted(short)} could be any of {paths}; give its whole name")


def _check_members_are_rows(log: Log) -> None:
    """Refuses an object whose members are groups, each with a list of rows: their numbers would be means and counts.

    Topics with lists of hits have that shape too, but they have scores, and are seldom both few and long.
    """
    keys = [column for column in log.sheet.columns if column.origin == "key"]
    if not keys or "topic" in log.given or "collection" in log.given:
        return
    has_numbers = any(column.kind in _NUMBER_KINDS for column in log.free() if column not in keys)
    for column in log.sheet.columns:
        items = column.sample if is_sequence(column.sample) else ()
        fields = {plain(str(name)) for item in items[:1] if isinstance(item, Mapping) for name in item}
        are_groups = log.sheet.rows < min(len(items), _FEW_GROUPS) and not fields.isdisjoint(KNOWN["topic"])
        if fields and (are_groups or not has_numbers):
            paths = (".".join(filter(None, [log.sheet.path, key, column.name])) for key in log.labels(keys[0]))
            as_topics = f"; if each key is one topic, pass {option('topic', keys[0].name)}" if has_numbers else ""
            raise log.error(
                f"the rows could be at {listed(paths)}. If they belong together, join them into one list; to read only "
                f"one part, choose it with --rows PATH (rows= in Python){as_topics}"
            )


def _check_paths(logs: Sequence[Log]) -> None:
    """Documents that hold several sets of rows must be read at the same one."""
    paths = {log.sheet.path: log for log in logs if log.sheet.path}
    for log in logs:
        for path in paths.keys() & log.paths - {log.sheet.path}:
            raise log.error(
                f"most of its numbers are under {quoted(log.sheet.path)}, but those of {paths[path].title} are under "
                f"{quoted(path)}; choose the rows with rows= (--rows)"
            )


# The user's word


def _take_users_word(log: Log, options: ReadingOptions) -> set[str]:
    """Gives the roles that the user names, and returns those that had an effect on this source."""
    if not log.sheet.table.named:
        log.roles = {column.name: [column] for column in log.sheet.columns}
        return set()
    used = set()
    log.described = [column for name in options.attributes if (column := column_named(log, name))]
    log.selecting += [column for name in options.where if (column := column_named(log, str(name)))]
    for entry, wanted in options.columns.items():
        role = "value" if entry == "score" else entry
        found = [column for name in wanted if (column := column_named(log, name))]
        if found:
            _check_given(log, role, wanted, found)
            log.roles[role] = found
        if found or not wanted:
            log.given.add(role)
        if found or (not wanted and any(is_known(column, KNOWN[role]) for column in log.sheet.columns)):
            used.add(entry)
    for role, name in log.known_roles.items():
        if _is_open(log, role):
            log.roles[role] = [column for column in log.sheet.columns if column.name == name]
    return used


def column_named(log: Log, name: str) -> Column | None:
    """Finds the column that the user means, whatever its case, spaces, `-` and `_`."""
    alike = (column for column in log.sheet.columns if plain(name) and plain(column.name) == plain(name))
    return log.sheet.column(name) or next(alike, None)


def _check_given(log: Log, role: str, wanted: Sequence[str], found: Sequence[Column]) -> None:
    """Several names for the value are alternatives, one for each source. For other roles they are parts of a name."""
    if role in ("value", "weight"):
        if len(found) > 1:
            raise log.error(f"only one column can be the {role}, not {listed(column.name for column in found)}")
    elif len(found) < len(wanted):
        lacking = next(name for name in wanted if not column_named(log, name))
        raise log.error(f"no column {quoted(lacking)}, which was given as part of the {role}")
    for other, columns in log.roles.items():
        twice = [column for column in found if column in columns]
        if twice and role not in DESCRIBING and other not in DESCRIBING:
            raise log.error(f"the column {quoted(twice[0].name)} is given two roles")


def _is_open(log: Log, role: str) -> bool:
    return role not in log.roles and role not in log.given


def _assign(log: Log, role: str, column: Column) -> None:
    if sum(is_known(other, [plain(column.name)]) for other in log.sheet.columns) > 1 and plain(column.name):
        raise log.error(f"two columns are named {quoted(column.name)}")
    log.roles[role] = [column]


# Long tables and the design


def _find_measure_and_value(log: Log, names: MeasureNames) -> None:
    """A table is long if one column names the measures and another has their values."""
    values = log.roles.get("value") or (log.proposed("value") if _is_open(log, "value") else [])
    if values and _is_open(log, "measure"):
        # `name` is more often the system's, so it counts only if all its cells are named like measures.
        by_name = (column for column in log.free() if is_known(column, ["name"]) and not log.is_our_own)
        found = log.proposed("measure") or [each for each in by_name if all(map(names.is_measure, log.labels(each)))]
        if found:
            _assign(log, "measure", found[0])
    if "measure" in log.roles and "value" not in log.roles:
        if not values:
            raise log.error(f"no column has the values of the measures; name it with {option('value')}")
        _assign(log, "value", values[0])


def _find_design(log: Log, names: MeasureNames) -> None:
    """A column that is named like a part of the design gives it, unless it is asked for as a measure."""
    for role in ("collection", "seed", "assessor", *DESCRIBING):
        found = [column for column in log.proposed(role) if not names.is_asked(column.name)]
        if role not in DESCRIBING:
            found = [column for column in found if column not in log.described]
        if found and _is_open(log, role):
            _assign(log, role, found[0])


def _check_seed(log: Log) -> None:
    """A seed is constant in a system, or makes its topics repeat. A request's own seed would split them."""
    if "seed" not in log.roles or "seed" in log.given or "topic" not in log.roles or log.is_our_own:
        return
    others = [role for role in NAMING if role != "seed"]
    [seed] = log.roles["seed"]
    if _varies_within(log, seed, others) and not _varies_within(log, seed, [*others, "topic"]):
        raise log.error(
            f"no topic has a second {quoted(seed.name)}; if that column only describes each row, pass "
            f"{option('seed', '')}"
        )


def _check_datasets(logs: Sequence[Log]) -> None:
    """Collections count equally in an average, so `dataset` makes them unasked only where that changes nothing."""
    proposing = [log for log in logs if "collection" not in log.given and "topic" in log.roles]
    proposing = [log for log in proposing if list(map(plain, log.names_of("collection"))) == ["dataset"]]
    topics = {pair for log in proposing for pair in zip(log.labels_of("collection"), log.labels_of("topic"))}
    sizes = Counter(dataset for dataset, topic in topics if dataset and topic)
    if len(set(sizes.values())) > 1:
        [name] = proposing[0].names_of("collection")
        shown = listed((f"{size:,} in {quoted(dataset)}" for dataset, size in sorted(sizes.items())), 4, str)
        raise proposing[0].error(
            f"the column {quoted(name)} divides the topics unequally ({shown}). To count each topic equally, pass "
            f"{option('collection', '')}; to count each dataset equally, pass {option('collection', name)}"
        )


def _varies_within(log: Log, column: Column, roles: Sequence[str], *more: Column) -> bool:
    """Says whether two rows that agree in these roles and further columns differ in `column`."""
    labels, first = log.labels(column), dict[object, str]()
    return any(map(ne, map(first.setdefault, log.keys(roles, *more), labels), labels))


def _check_all_or_none_are_means(logs: Sequence[Log]) -> None:
    means, others = [log for log in logs if log.means], [log for log in logs if not log.means]
    if means and others:
        raise others[0].error(f"{means[0].title} has one mean for each collection, and this does not")


# The topic


def _find_topics(logs: Sequence[Log], names: MeasureNames) -> None:
    """Each source takes its best name, passing over a row's own id that the systems do not share."""
    proposals = {log: log.roles.get("topic", [])[:1] or _proposed_topics(log, names) for log in logs}
    proposals = {log: columns for log, columns in proposals.items() if columns}
    tried = dict(proposals)
    while passable := [log for log, columns in tried.items() if len(columns) > 1 and _is_own_id(columns[0])]:
        if _are_shared({log: columns[0] for log, columns in tried.items()}):
            break
        tried.update((log, tried[log][1:]) for log in passable)
    if tried != proposals and not _are_shared({log: columns[0] for log, columns in tried.items()}):
        tried = proposals  # Nothing is better, so an error had best name the first.
    for log, columns in tried.items():
        if "topic" not in log.roles:
            _assign(log, "topic", columns[0])


def _proposed_topics(log: Log, names: MeasureNames) -> list[Column]:
    """Lists the known names, then any other `..._id`, but none that is constant; failing those, a first column."""
    known = log.proposed("topic")
    if known and is_known(known[0], SURE_TOPICS):
        return known[:1]
    free = [column for column in log.free() if not is_known(column, KNOWN["system"])]
    keys = [column for column in free if column.origin == "key"]
    ids = [
        column for column in free if column not in known and _may_hold_ids(column) and not names.is_asked(column.name)
    ]
    varying = [column for column in [*keys, *known, *_lone_fields(free), *ids] if not _is_constant(log, column)]
    first = log.sheet.columns[0]
    # Row numbers cannot pair the rows of a long table, and its first column may well be the system's.
    is_long = "measure" in log.roles or any(column.kind == "text" for column in log.proposed("system"))
    if not varying and not is_long and first in free and (is_index(first.name) or first.kind == "text"):
        varying = [] if _is_constant(log, first) else [first]
    return varying or [*keys, *known][:1]


def _lone_fields(columns: Sequence[Column]) -> list[Column]:
    """Finds the field of an object that has only one and is named like the topic, as in `request.question`."""
    nested = [column for column in columns if column.origin == "nested" and plain(column.path[0]) in KNOWN["topic"]]
    sizes = Counter(column.path[0] for column in nested)
    return [column for column in nested if sizes[column.path[0]] == 1 and column.kind == "text"]


def _may_hold_ids(column: Column) -> bool:
    if column.origin != "top" or not is_id(column.name):
        return False
    return column.kind == "text" or (column.kind == "number" and _is_whole(column))


def _is_constant(log: Log, column: Column) -> bool:
    labels = log.labels(column)
    return len(labels) > 1 and not any(map(labels[0].__ne__, labels))


def _is_own_id(column: Column) -> bool:
    return is_id(column.name) and not is_known(column, SURE_TOPICS)


def _are_shared(topics: Mapping[Log, Column]) -> bool:
    """Says whether the systems would share most of their topics. A lone source has those of a column that recurs."""
    listings = []
    for log, column in topics.items():
        named = log.roles.get("system") or (log.proposed("system") if len(topics) == 1 else [])
        recurring = [each for each in named if _varies_within(log, column, [], each)]
        listings += split_by(log.keys([], *recurring), log.labels(column))
    return first_stranger(listings) is None


# The system


def _find_system(log: Log, names: MeasureNames, options: ReadingOptions, is_lone: bool) -> None:
    """A system column makes topics repeat, or is constant in its source. If two could be the one, ask."""
    if not _is_open(log, "system"):
        return
    named = {*log.described, *(column_named(log, name) for name in options.systems or ())}
    proposed = [column for column in log.proposed("system") if column not in named]
    proposed = [column for column in proposed if not names.is_asked(column.name)]
    if "topic" not in log.roles:
        found = [column for column in proposed if column.kind == "text" or _is_whole(column)]
        if log.means and not found:  # Papers often leave the heading of the systems' column empty.
            found = [column for column in log.sheet.columns[:1] if column.kind == "text"]
    elif log.is_our_own:
        found = proposed[:1]
    else:
        found = _borne_out_systems(log, proposed, is_lone)
    if found:
        _assign(log, "system", found[0])


def _borne_out_systems(log: Log, proposed: Sequence[Column], is_lone: bool) -> list[Column]:
    sizes = {column: len(set(log.labels(column))) for column in proposed}
    # A column none of whose values has two topics holds the ids of requests, though a long table repeats them.
    topic = log.roles["topic"]
    spanning = [each for each in proposed if any(_varies_within(log, part, [], each) for part in topic)]
    has_one_topic = all(_is_constant(log, part) for part in topic)
    spanning = [each for each in proposed if each in spanning or has_one_topic or plain(each.name) == "system"]
    recurring = [column for column in spanning if sizes[column] > 1]
    # Systems need not share their seeds or assessors.
    repeating = [column for column in recurring if _varies_within(log, column, ["topic", "measure", "collection"])]
    rivals = [column for column in repeating[1:] if _varies_within(log, column, [], repeating[0])]
    rivals += [column for column in repeating[1:] if sizes[column] != sizes[repeating[0]] and column not in rivals]
    if rivals:
        both = [column.name for column in (repeating[0], *rivals)]
        raise log.error(
            f"each of {listed(both)} could name the system. Pass {option('system', both)} if they do so together, or "
            f"name the one that does; if another counts repeats of a system, pass it as {option('seed')}"
        )
    constant = [column for column in proposed if sizes[column] == 1]
    found = repeating or [column for column in recurring if plain(column.name) == "system"] or constant
    doubtful = [column for column in recurring if is_lone and not found and column.kind == "text"]
    if doubtful:
        name = doubtful[0].name
        raise log.error(
            f"no topic has a second {quoted(name)}; if that column only describes each row, pass "
            f"{option('system', '')}, and if it does name the systems, {option('system', name)}"
        )
    return found


def _columns_are_systems(log: Log, names: MeasureNames, options: ReadingOptions) -> bool:
    """Says whether a lone source is a wide table: it has no system column, and no mark of one system's log."""
    if "system" in log.roles or "value" in log.roles or log.is_named or log.means == "columns":
        return False
    if options.systems and any(column_named(log, name) for name in options.systems):
        return True
    numbers = _default_scores(log, names)
    topic = log.roles.get("topic", [])
    marks = (
        any(is_known(column, LOG_TOPICS) or column.origin == "key" for column in topic),
        any(_asked_name(log, column, names) for column in log.free()),
        any(names.is_measure(column.name) or column.origin != "top" for column in numbers),
        _only_value(numbers),
    )
    return not any(marks)


def _find_system_columns(log: Log, options: ReadingOptions) -> None:
    """The systems of a wide table are those named, or its columns of numbers and any that were left empty."""
    if options.systems:
        columns = [column for name in options.systems if (column := column_named(log, name))]
        if lacking := [name for name in options.systems if not column_named(log, name)]:
            raise log.error(f"no column {listed(lacking)}, which was given as a system")
    else:
        plain_columns = [column for column in _possible_scores(log) if column.origin == "top"]
        numbers = [column for column in plain_columns if column.kind in _NUMBER_KINDS]
        if not numbers:
            raise log.error("there are no per-topic scores: no column holds numbers")
        _check_pairing_by_position(log, numbers)
        columns = [column for column in plain_columns if column in numbers or (column.kind == "empty" and column.name)]
    _set_scored(log, {column: Series(system=column.name) for column in columns})


def _check_pairing_by_position(log: Log, numbers: Sequence[Column]) -> None:
    """Without a topic column, a column of distinct whole numbers may be the ids, so ask."""
    topic = log.roles.get("topic")
    counts = [column.name for column in numbers if log.means and _is_whole(column)]
    if 0 < len(counts) < len(numbers):
        raise log.error(
            f"only {listed(counts)} has whole numbers, which may be sizes and not means; name the columns of scores "
            "with systems= (--systems)"
        )
    if topic and ("topic" in log.given or not _counts_rows(log, topic[0])):
        return
    # Rows that are objects may each be one system's {topic: value}, or one set of means.
    if not topic and not log.sheet.table.delimiter and len(numbers) > log.sheet.rows:
        raise _no_topic(log)
    for column in numbers:
        if log.sheet.rows > 2 and _is_whole(column) and len(set(column.numbers())) == log.sheet.rows:
            raise log.error(
                f"cannot tell whether the column {quoted(column.name)} holds topic ids or scores; pass "
                f"{option('topic', column.name)}, or name the columns of scores with systems= (--systems)"
            )


def _counts_rows(log: Log, column: Column) -> bool:
    """Says whether a column only numbers the rows, as the default index of a frame does."""
    start = 0 if log.labels(column)[0] == "0" else 1
    return is_index(column.name) and log.labels(column) == list(map(str, range(start, start + log.sheet.rows)))


def _no_topic(log: Log) -> Exception:
    return log.error(
        f"no topic column, such as query_id, qid or id; name it with {option('topic')}. Means will not do: a test "
        "needs per-topic scores, or a mean for each of several collections. For those, name the column of collections, "
        f"or all the columns that are collections, with {option('collection')}"
    )


# The measures


def _find_measures(logs: Sequence[Log], names: MeasureNames) -> None:
    """The measures are those asked for, or else the columns that hold numbers in any source."""
    defaults = {log: [] if "value" in log.roles else _default_scores(log, names) for log in logs}
    anywhere = {names.key(measure_name(log, column)) for log in logs for column in defaults[log]}
    for log in logs:
        if "topic" not in log.roles:
            raise _no_topic(log)
        if "value" in log.roles:
            [value] = log.roles["value"]
            is_named = "measure" not in log.roles and names.is_measure(value.name)
            log.scored = {value: Series(measure=value.name if is_named else "")}
            continue
        if names.asked:
            found = {column: name for column in log.free() if (name := _asked_name(log, column, names))}
        else:
            named = {column: measure_name(log, column) for column in _possible_scores(log)}
            found = {column: name for column, name in named.items() if names.key(name) in anywhere}
        if _only_value(list(found) or defaults[log]) and not (names.asked and found):
            found = dict.fromkeys(found or defaults[log], "")  # It takes the name that -m gives.
        if not found:
            raise _no_measures(log, defaults[log], names)
        _set_scored(log, {column: Series(measure=name) for column, name in found.items()})
        log.unasked = [measure_name(log, column) for column in defaults[log] if column not in found]
    _check_a_measure_is_shared(logs, names)


def _possible_scores(log: Log) -> list[Column]:
    """Lists the free columns that count without being asked for by name, should they hold numbers."""
    free = [column for column in log.unexplained() if column.name not in NOT_SCORES]
    if listed_names := _listed_metrics(log):
        return [column for column in free if column.name in listed_names]
    placed = (column for column in free if column.origin in ("top", "named") or score_name(column))
    return [column for column in placed if not _is_bookkeeping(log, column)]


def _default_scores(log: Log, names: MeasureNames) -> list[Column]:
    """Lists the columns of numbers. One that is named like a measure needs only one number, so that errors show."""
    possible = _possible_scores(log)
    return [each for each in possible if each.kind in _NUMBER_KINDS or (names.is_measure(each.name) and each.numeric)]


def _is_bookkeeping(log: Log, column: Column) -> bool:
    """Says whether a column has row numbers, a seed or further ids. A system called `gen_id` has scores instead."""
    if column.origin != "top":
        return False
    if (column is log.sheet.columns[0] and is_index(column.name)) or is_known(column, [*KNOWN["topic"], "seed"]):
        return True
    return _may_hold_ids(column) and not set(filterfalse(isnan, column.numbers())) <= {0, 1}


def _listed_metrics(log: Log) -> set[str]:
    """Gives the columns that a list under `metrics` names as the scores, which other numbers then are not."""
    lists = (column for column in log.sheet.columns if column.name == "metrics" and column.kind == "list")
    entries = {entry for column in lists for entry in column.sample if isinstance(entry, str)}
    return entries.intersection(column.name for column in log.sheet.columns) if entries else entries


def _is_log_likelihood(log: Log, column: Column) -> bool:
    """lm-evaluation-harness logs each document's log-likelihood under the name of the aggregate."""
    return column.name == "perplexity" and column.name in _listed_metrics(log)


def measure_name(log: Log, column: Column) -> str:
    return _LOG_LIKELIHOOD if _is_log_likelihood(log, column) else column.name


def _asked_name(log: Log, column: Column, names: MeasureNames) -> str:
    """Gives the name by which a column is asked for, or "" if it is not. A nested score may go without its path."""
    spellings = [measure_name(log, column), column.name, ".".join(column.path)]
    if short := score_name(column):
        spellings.append(f"{column.path[0]}.{short}")
        if not any(other.name.lower() == short.lower() for other in log.sheet.columns):
            spellings.append(short)
    name = next(filter(names.is_asked, spellings), "")
    return _LOG_LIKELIHOOD if name and _is_log_likelihood(log, column) else name


def _only_value(columns: Sequence[Column]) -> bool:
    return len(columns) == 1 and is_known(columns[0], KNOWN["value"])


def _no_measures(log: Log, numbers: Sequence[Column], names: MeasureNames) -> Exception:
    if not names.asked:
        return log.error("there are no per-topic scores: no column holds numbers. Name a nested one with -m")
    if not numbers:
        return log.error(f"no scores for {listed(names.asked)}")
    return log.error(
        f"no scores for {listed(names.asked)}; the columns of numbers are "
        f"{listed(measure_name(log, column) for column in numbers)}. If one is that measure, pass {option('value')}"
    )


def _set_scored(log: Log, scored: dict[Column, Series]) -> None:
    for series, times in Counter(scored.values()).items():
        if times > 1:
            raise log.error(f"two columns are named {quoted(series.measure or series.system)}")
    if not all(column.name for column in scored):
        raise log.error("a column has scores but no name")
    log.scored = scored


def _check_a_measure_is_shared(logs: Sequence[Log], names: MeasureNames) -> None:
    """Sources that each have one column of scores, under different names, do not say that they measure one thing."""
    if (
        names.asked
        or not logs
        or any(len(log.scored) > 1 or "value" in log.roles or "system" in log.roles for log in logs)
    ):
        return
    found = {names.key(series.measure): column.name for log in logs for column, series in log.scored.items()}
    if len(found) > 1 and not any(map(names.in_catalog, found.values())):
        columns = list(found.values())
        raise logs[-1].error(
            f"the sources have no measure in common; if {listed(columns)} are one measure, pass "
            f"{option('value', columns)}"
        )


def _drop_topic_descriptions(logs: Sequence[Log], names: MeasureNames) -> None:
    """A column outside the catalog that is equal for all systems, while others differ, describes the topic."""
    held: dict[object, list[tuple[Log, Column]]] = {}
    for log in logs:
        if "value" in log.roles:
            return
        for column, series in log.scored.items():
            held.setdefault(names.key(series.measure), []).append((log, column))
    if len(held) < 2:
        return
    equal = [columns for columns in held.values() if is_equal_for_all(columns)]
    for columns in equal if len(equal) < len(held) else ():
        for log, column in columns:
            if not names.in_catalog(log.scored[column].measure) and len(log.scored) > 1:
                del log.scored[column]


def _is_whole(column: Column) -> bool:
    return all(map(float.is_integer, filterfalse(isnan, column.numbers())))
