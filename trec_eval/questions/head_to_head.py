# SPDX-License-Identifier: MIT
"""Asks which system wins when a judge sees two answers at once, and how far their order swayed the judge."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import fsum

from .._checks import probability
from .._lazy import Any
from .._records import Record
from ..engine.family import is_significant
from ..errors import UnknownName, counted, listed, quoted
from ..formats.options import reading_options
from ..formats.pairwise import read_pairwise
from ..numerics.corrections import CORRECTIONS, adjust_pvalues, correction_name
from ..numerics.differences import mean
from ..numerics.wins import Shares
from ..render.document import MARKERS, Cell, Document, Style, Table, count, p_clause, pvalue, sentences
from ..render.plots import Interval, Intervals, Plot
from .result import Result
from .wording import some

_FEW_PAIRS = 15  # With more, the first table has a row for each system.
_MOST_PLOTTED = 20

Pair = tuple[str, str]
# For each topic of a pair: the shares of its first system in the rows that showed it first, and in the others.
ByTopic = Mapping[Any, tuple[list[float], list[float]]]


class Wins(Record):
    """How one system fared against a rival.

    Attributes:
        system, rival: Their names.
        topics: On how many topics they met.
        wins, ties, losses: The system's outcomes, counted over rows.
        win_rate: Its share of the wins, where a tie is half a win, and each topic and each order counts once.
        pvalue: That of a win rate of one half. It is None if one of the two was always shown first.
        adjusted_pvalue: The p-value after the correction over all pairs that have one.
        first_shown_wins: The share of the rows that the answer shown first won, where a tie is half a win.
        consistent: The share of the topics judged both ways that had the same outcome, or None if there are none.
    """

    system: str
    rival: str
    topics: int
    wins: int
    ties: int
    losses: int
    win_rate: float
    pvalue: float | None
    adjusted_pvalue: float | None
    first_shown_wins: float
    consistent: float | None
    _shares: Shares
    _alpha: float

    def significant(self) -> bool:
        """Tells whether the win rate differs from one half, after the correction."""
        return self.adjusted_pvalue is not None and is_significant(self.adjusted_pvalue, self._alpha)

    def confidence_interval(self, level: float | None = None) -> tuple[float, float] | None:
        """Gives the interval of the win rate, at 1 - alpha by default. It is None if the topics cannot give one."""
        return self._shares.interval(1 - self._alpha if level is None else probability("level", level))

    def _mirrored(self) -> Wins:
        return self.replace(
            system=self.rival,
            rival=self.system,
            wins=self.losses,
            losses=self.wins,
            win_rate=1 - self.win_rate,
            _shares=self._shares.mirrored(),
        )


class HeadToHead(Result):
    """Which system wins when a judge sees two answers at once? It comes from `head_to_head`.

    `result[a, b]` is a's `Wins` against b, for any two that met. Iterating gives each such pair once, leader first.

    Attributes:
        systems: Their names, ordered by how many rivals each beats significantly, less how many beat it.
        first_shown_wins: The share of all rows that the answer shown first won, where a tie is half a win.
        consistent: The share of all topics and pairs judged both ways that had the same outcome, or None.
        correction, alpha: As they were used.
    """

    correction: str
    alpha: float
    _pairs: Mapping[Pair, Wins]  # The leader first.
    _self_matches: int

    def __getitem__(self, pair: Pair) -> Wins:
        if pair in self._pairs:
            return self._pairs[pair]
        if isinstance(pair, tuple) and pair[::-1] in self._pairs:
            return self._pairs[pair[1], pair[0]]._mirrored()
        raise UnknownName(f"expected two systems that met; got {quoted(pair)}, and there are {listed(self.systems)}")

    def __iter__(self) -> Iterator[Pair]:
        return iter(self._pairs)

    def __len__(self) -> int:
        return len(self._pairs)

    def __contains__(self, pair: object) -> bool:
        return pair in self._pairs or (isinstance(pair, tuple) and pair[::-1] in self._pairs)

    @cached_property
    def systems(self) -> tuple[str, ...]:
        """The systems, by how many rivals each beats significantly, less how many beat it."""
        beats, beaten = self._standings
        names = sorted({name for pair in self._pairs for name in pair})
        return tuple(sorted(names, key=lambda name: len(beaten[name]) - len(beats[name])))

    @property
    def first_shown_wins(self) -> float:
        """The share of all rows that the answer shown first won, where a tie is half a win."""
        rows = [(each.first_shown_wins, each.wins + each.ties + each.losses) for each in self._pairs.values()]
        return _weighted(rows)

    @property
    def consistent(self) -> float | None:
        """The share of all topics and pairs judged both ways that had the same outcome, or None."""
        pairs = self._pairs.values()
        shares = [(each.consistent, len(each._shares.both_ways)) for each in pairs if each.consistent is not None]
        return _weighted(shares) if shares else None

    @cached_property
    def _standings(self) -> tuple[Mapping[str, list[str]], Mapping[str, list[str]]]:
        """For each system, the rivals that it beats significantly, and those that beat it."""
        beats, beaten = defaultdict(list), defaultdict(list)
        for each in filter(Wins.significant, self._pairs.values()):
            beats[each.system].append(each.rival)
            beaten[each.rival].append(each.system)
        return beats, beaten

    def _in_order(self) -> list[Wins]:
        place = {name: at for at, name in enumerate(self.systems)}
        return sorted(self._pairs.values(), key=lambda each: (place[each.system], place[each.rival]))

    def _document(self, style: Style) -> Document:
        tables = [self._table_of_pairs()]
        if len(self) > _FEW_PAIRS:
            tables.insert(0, self._table_of_systems())
        verdict = [self._answer(), " ".join(filter(None, [self._sway(), self._next_step()]))]
        return Document(title=f"Head to head: {some(self.systems, 3)}", tables=tables, verdict=verdict)

    def _answer(self) -> str:
        tested = [each for each in self._pairs.values() if each.pvalue is not None]
        if not tested:
            return "No verdict: in each pair one system was always shown first, so the order could explain its wins."
        if len(self) == 1:
            return _answer_for_two(tested[0])
        beats, beaten = self._standings
        found, best = sum(map(len, beats.values())), self.systems[0]
        if not found:
            return f"No system is shown to beat another, in {counted(len(tested), 'pair')}."
        best = best if beats[best] else max(beats, key=lambda name: len(beats[name]))
        losses = f"loses to {some(beaten[best], 3)}" if beaten[best] else "is not shown to lose to any"
        level = [each for each in self.systems if each not in (best, *beats[best], *beaten[best])]
        return sentences(
            f"{best} beats {some(beats[best], 3)}, and {losses}.",
            f"It is not shown to beat {some(level, 3)}." if level else "",
            f"Of {counted(len(tested), 'pair')}, {found:,} {'has' if found == 1 else 'have'} a significant winner.",
        )

    def _sway(self) -> str:
        sway = f"The answer shown first won {self.first_shown_wins:.0%} of the time"
        if all(each.pvalue is None for each in self._pairs.values()):
            return ""  # The judge's taste cannot be told from the systems' merits.
        if self.consistent is None:
            return sway + "."
        differing = f"{1 - self.consistent:.0%} of the topics that were judged in both orders"
        return f"{sway}, and the two outcomes differ on {differing}. The tests allow for the order."

    def _next_step(self) -> str:
        if all(each.significant() for each in self._pairs.values()):
            return "Next: report the win rates with their intervals."
        open_pairs = [each for each in self._pairs.values() if not each.significant()]
        held_back = [each for each in open_pairs if each.pvalue is None or each._shares.is_lopsided]
        if 2 * len(held_back) >= len(open_pairs):
            return "Next: judge each topic in both orders."
        return "To settle more, judge more topics."

    def _table_of_pairs(self) -> Table:
        has_both_ways = self.consistent is not None
        rows: list[list[Cell | str]] = []
        for each in self._in_order():
            ends, adjusted = each.confidence_interval(), each.adjusted_pvalue
            row: list[Cell | str] = [
                each.system,
                each.rival,
                count(each.topics),
                Cell(text=f"{each.wins:,}/{each.ties:,}/{each.losses:,}"),
                _share(each.win_rate).replace(marker=MARKERS[int(each.significant())]),
                Cell(text=f"[{ends[0]:.1%}, {ends[1]:.1%}]" if ends else "n/a"),
                Cell(text="n/a") if adjusted is None else pvalue(adjusted),
                _share(each.first_shown_wins),
            ]
            rows.append([*row, _share(each.consistent)] if has_both_ways else row)
        header = ["system", "rival", "topics", "W/T/L", "win rate", f"{100 * (1 - self.alpha):g}% CI"]
        header += ["adjusted p", "first won"]
        consistent = " Consistent: the same outcome in both orders." if has_both_ways else ""
        return Table(
            title="Each pair",
            header=[*header, "consistent"] if has_both_ways else header,
            rows=rows,
            caption="W/T/L: the judgments that the system won, tied and lost. In the win rate, each topic counts once "
            f"and a tie is half a win; {MARKERS[1]} is significant. First won: the answer shown first.{consistent}",
            footnote=f"Test: {self._test()}.",
        )

    def _table_of_systems(self) -> Table:
        beats, beaten = self._standings
        rivals = Counter(name for pair in self._pairs for name in pair)

        def named(names: Sequence[str]) -> Cell:
            return count(len(names)).replace(more=", ".join(names))

        rows: list[list[Cell | str]] = [
            [name, count(rivals[name]), named(beats[name]), named(beaten[name])] for name in self.systems
        ]
        return Table(
            title="Each system",
            header=["system", "rivals", "beats", "loses to"],
            rows=rows,
            caption="How many rivals each system met, and how many of them it beats or loses to significantly. "
            "Systems that met other rivals, or met them less often, are not ranked by these counts.",
            footnote=f"Test: {self._test()}.",
        )

    def _plots(self) -> list[Plot]:
        pairs = [each for each in self._in_order() if each.pvalue is not None]
        rows = [
            Interval(
                label=f"{each.system} against {each.rival}",
                estimate=each.win_rate,
                low=ends[0],
                high=ends[1],
                direction=int(each.significant()),
                margin=0.5,
            )
            for each in pairs[:_MOST_PLOTTED]
            if (ends := each.confidence_interval())
        ]
        caption = "The dashed line is an even match. Intervals are not corrected; a triangle is significant."
        if len(pairs) > _MOST_PLOTTED:
            caption += f" These are the first {len(rows)} of {len(pairs):,} pairs, those of the leading systems."
        plot = Intervals(
            title="Win rates", caption=caption, rows=rows, axis="Win rate", are_differences=False, name="wins"
        )
        return [plot] if rows else []

    def _test(self) -> str:
        tested = counted(sum(each.pvalue is not None for each in self._pairs.values()), "pair")
        correction = CORRECTIONS[self.correction].title
        return f"two-sided sign-flip test over topics; {correction} over {tested}; alpha = {self.alpha:g}"

    def _method(self) -> str:
        return (
            "Wins, with ties as halves, were averaged within each topic and order of showing, then over orders and "
            f"topics, and tested against one half ({self._test()})"
        )

    def _notes(self) -> Sequence[str]:
        untested = [each for each in self._in_order() if each.pvalue is None]
        lopsided = [each for each in self._in_order() if each.pvalue is not None and each._shares.is_lopsided]
        notes = []
        if untested:
            notes.append(f"Not tested, since one system was always shown first: {_named(untested)}.")
        if lopsided:
            notes.append(
                f"One order was commoner, which may tilt the win rate, for {_named(lopsided)}. There the p-value and "
                "the interval also cover the rate with both orders weighted equally."
            )
        if self._self_matches:
            notes.append(f"Left out: {counted(self._self_matches, 'row')} in which a system met itself.")
        return notes

    def _names(self) -> set[str]:
        return set(self.systems)

    def _settings(self) -> dict[str, Any]:
        return {"correction": self.correction, "alpha": self.alpha}

    def _extras(self) -> dict[str, Any]:
        return {"first_shown_wins": self.first_shown_wins, "consistent": self.consistent}

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for each in self._in_order():
            low, high = each.confidence_interval() or (None, None)
            fields = {name: value for name, value in each.as_dict().items() if not name.startswith("_")}
            rows.append({**fields, "ci_low": low, "ci_high": high, "significant": each.significant()})
        return rows


def _answer_for_two(wins: Wins) -> str:
    evidence = f"{wins.win_rate:.1%} over {counted(wins.topics, 'topic')} ({p_clause(wins.pvalue or 0.0)})"
    if wins.significant():
        return f"{wins.system} beats {wins.rival}, with a win rate of {evidence}."
    return f"Neither is shown to be better: {wins.system} has a win rate against {wins.rival} of {evidence}."


def _named(pairs: Sequence[Wins]) -> str:
    return some((f"{each.system} against {each.rival}" for each in pairs), 3)


def _share(value: float | None) -> Cell:
    return Cell(text="n/a" if value is None else f"{value:.1%}")


def _weighted(shares: Sequence[tuple[float, int]]) -> float:
    return fsum(share * weight for share, weight in shares) / sum(weight for _, weight in shares)


def head_to_head(
    source: Any,
    *,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    correction: str = "holm",
    alpha: float = 0.05,
    rows: str | None = None,
    where: Mapping[str, object] | None = None,
    systems: Iterable[str] | None = None,
    encoding: str = "utf-8",
) -> HeadToHead:
    """Which system wins when a judge sees two answers at once?

    Args:
        source: A file, rows or a frame. A row has a topic, the `first` and the `second` system as they were shown,
            and the `winner`: a system's name, "first", "second" or "tie".
        columns: {role: name}, where those four columns have names that are not known. The topic may have several.
        correction: "holm", "bonferroni", "hochberg", "fdr_bh", "fdr_by" or "none", over the pairs that met.
        alpha: The significance level.
        rows, where, encoding: Which rows are read, and how, as for `Scores.read`.
        systems: Only judgments between two of these are read.

    Raises:
        InputError: A column is missing, or a winner is neither of its row's systems.

    >>> judged = [("q1", "a", "b", "a"), ("q1", "b", "a", "a"), ("q2", "a", "b", "first"), ("q2", "b", "a", "first")]
    >>> wins = head_to_head(judged)["a", "b"]
    >>> wins.win_rate, wins.first_shown_wins, wins.consistent, wins.significant()
    (0.75, 0.75, 0.5, False)
    """
    correction, alpha = correction_name("correction", correction, pooled=False), probability("alpha", alpha)
    options = reading_options(columns=columns, rows=rows, where=where, systems=systems, encoding=encoding)
    judged = read_pairwise(source, options)
    met: dict[Pair, ByTopic] = defaultdict(lambda: defaultdict(lambda: ([], [])))
    for topic, first, second, share in judged.rows:
        if first < second:
            met[first, second][topic][0].append(share)
        else:
            met[second, first][topic][1].append(1 - share)
    pairs = [_wins(pair, met.pop(pair), alpha) for pair in sorted(met)]
    adjusted = iter(adjust_pvalues([each.pvalue for each in pairs if each.pvalue is not None], correction))
    pairs = [each if each.pvalue is None else each.replace(adjusted_pvalue=next(adjusted)) for each in pairs]
    leaders = [each if each.win_rate >= 0.5 else each._mirrored() for each in pairs]
    return HeadToHead(
        correction=correction,
        alpha=alpha,
        _pairs={(each.system, each.rival): each for each in leaders},
        _self_matches=judged.self_matches,
    )


def _wins(pair: Pair, by_topic: ByTopic, alpha: float) -> Wins:
    """Counts and tests the wins of a pair's first system, before any correction."""
    orders = by_topic.values()
    both_ways = [(mean(first), mean(second)) for first, second in orders if first and second]
    shares = Shares(
        both_ways=[(first + second) / 2 for first, second in both_ways],
        only_first=[mean(first) for first, second in orders if not second],
        only_second=[mean(second) for first, second in orders if not first],
    )
    shown_first = [share for first, _ in orders for share in first]
    shown_second = [share for _, second in orders for share in second]
    outcomes = Counter(shown_first + shown_second)
    agreeing = [_outcome(first) == _outcome(second) for first, second in both_ways]
    return Wins(
        system=pair[0],
        rival=pair[1],
        topics=len(by_topic),
        wins=outcomes[1.0],
        ties=outcomes[0.5],
        losses=outcomes[0.0],
        win_rate=mean(shares.by_topic),
        pvalue=shares.pvalue(),
        adjusted_pvalue=None,
        first_shown_wins=mean(shown_first + [1 - share for share in shown_second]),
        consistent=mean(agreeing) if agreeing else None,
        _shares=shares,
        _alpha=alpha,
    )


def _outcome(share: float) -> str:
    if share == 0.5:
        return "tie"
    return "win" if share > 0.5 else "loss"
