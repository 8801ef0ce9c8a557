"""A case as arrays of integer records, which is all that the kernel sees."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from casino.core.compiled_streams import STREAM_SIZE, guided_limits
from casino.core.money import breakage_of, scale
from casino.core.strategies import FLAT, flat_stake
from casino.core.streams import bits_a_choice, word_limits
from casino.core.visits import STREAM_USES, TRAITS, least_stake
from casino.engines import books
from casino.engines.rows import COLUMNS
from casino.games.dealing import WORK_SIZE
from casino.scenario.model import Case, Group

WINDOW_ROUNDS = 1024  # the most that a table plays before the others catch up
OUTPUT_ROWS = 65_536
MODEST_CENTS = 2**48  # a window of such wagers needs no check for overflow on each
COMMON_RESULTS = 2048  # where results have no bound, those that get a place in a look-up table
NONE = -1


def _record(integers: str, **arrays: int) -> np.dtype[Any]:
    fields: list[Any] = [(name, np.int64) for name in integers.split()]
    return np.dtype(
        [*fields, *((name, np.int64, size) for name, size in arrays.items())], align=True
    )


# Fields that end in `_at` are positions in `Floor.numbers`, or NONE.
PIT = _record(
    "first_table tables opens closes pace min_bet max_bet shared program_at "
    "seated played due merged",  # the rounds before this window, in it, and put in time order
    key=3,
    swings=WINDOW_ROUNDS,  # the house's win on each round of the window
)
GROUP = _record(
    "pit count strategy whole max_rounds first_bet bets choice_bits "
    "picker_at share_at flat_wins_at flat_wins_end",
    traits_at=len(TRAITS),
    visit_key=3,
    bets_key=3,
    shares_key=3,
    draws_key=3,
)
BET = _record("returns_at denominator least_win slot breakage_at breakage_end")
TABLE = _record("first_player", stream=STREAM_SIZE)
PLAYER = _record(
    "group table next_player start balance wallet buy_in rounds handle level unit least most "
    "lowest goal last_round leaves sat left reason",
    bets=STREAM_SIZE,
    shares=STREAM_SIZE,
    draws=STREAM_SIZE,
)
DAY = _record(
    "replication end under_way now win worst turnover tax_parts tax_whole hours players runs",
    totals=books.TOTALS,
    results=WINDOW_ROUNDS,
    picks=WINDOW_ROUNDS,
    work=WORK_SIZE,
)


class Floor(NamedTuple):
    """The case, and all that a kernel call leaves for the next one, so that calls can be short."""

    pits: Any
    groups: Any
    bets: Any
    tables: Any
    players: Any
    books: Any
    numbers: Any  # games' programs, random values, pickers and returns, end to end


class Output(NamedTuple):
    """Rows, a column to a line. `DAY` counts how many of each are filled."""

    hours: Any
    hours_theo: Any
    players: Any
    runs: Any
    runs_theo: Any


class _Numbers:
    def __init__(self) -> None:
        self.parts: list[Any] = []
        self._size = 0

    def place(self, values: Any) -> int:
        self.parts.append(np.asarray(values, np.int64))
        self._size += len(values)
        return self._size - len(values) if len(values) else NONE


def _fill(record: Any, **fields: Any) -> None:
    for name, value in fields.items():
        record[name] = value


def make_floor(case: Case) -> Floor:
    numbers, edges = _Numbers(), books.edges_of(case)
    programs = {name: numbers.place(game.program()) for name, game in case.games.items()}
    pits, opening_books = np.zeros(len(case.pits), PIT), list[list[int]]()
    for record, pit in zip(pits, case.pits, strict=True):
        first, shift = len(opening_books), pit.shifts[0]
        _fill(record, first_table=first, tables=pit.count, pace=pit.pace_ms(1))
        _fill(record, opens=shift.opens_ms, closes=shift.closes_ms, key=case.key(pit.name, "table"))
        _fill(record, min_bet=pit.min_bet, max_bet=pit.max_bet)
        _fill(record, shared=pit.game.style.shared, program_at=programs[pit.game.name])
        opening_books += [
            books.new_book(first + n, pit, shift, len(edges)) for n in range(pit.count)
        ]
    pit_numbers = {pit.name: number for number, pit in enumerate(case.pits)}
    returns = {
        key: NONE if bet.result_is_return else numbers.place(bet.returns)
        for key, bet in case.bets.items()
    }
    groups, bets = np.zeros(len(case.groups), GROUP), list[tuple[int, ...]]()
    for record, group in zip(groups, case.groups, strict=True):
        pit, _, chances = group.choices[0]
        limits = word_limits([chance for _, chance in chances])
        _fill(record, pit=pit_numbers[pit.name], count=group.count, max_rounds=group.rounds)
        _fill(
            record, strategy=group.strategy, share_at=numbers.place(group.share), whole=group.whole
        )
        _fill(record, first_bet=len(bets), bets=len(chances), choice_bits=bits_a_choice(limits))
        _fill(record, picker_at=numbers.place(guided_limits(limits)))
        at = numbers.place(wins := _flat_wins(case, group))
        _fill(record, flat_wins_at=at, flat_wins_end=at + len(wins))
        _fill(record, traits_at=[numbers.place(trait) for trait in group.traits])
        for use in STREAM_USES:
            record[f"{use}_key"] = case.key(group.name, use)
        for bet, _ in chances:
            key, slot = (pit.game.name, bet.name), books.slot_of(bet, edges)
            span = (at := numbers.place(case.breakage[key])), at + len(case.breakage[key])
            bets.append((returns[key], bet.denominator, bet.least_win, slot, *span))
    return Floor(
        pits=pits,
        groups=groups,
        bets=np.array(bets, BET),
        tables=np.zeros(len(opening_books), TABLE),
        players=np.zeros(sum(group.count for group in case.groups), PLAYER),
        books=np.array(opening_books, np.int64).reshape(-1, books.HANDLES + len(edges)),
        numbers=np.concatenate(numbers.parts),
    )


def _flat_wins(case: Case, group: Group) -> list[int]:
    """For a fixed, modest stake at one edge: it, then the house's win by result and bet."""
    pit, _, chances = group.choices[0]
    bets, base = [bet for bet, _ in chances], group.traits.base
    if group.strategy != FLAT or not base.is_fixed:
        return []
    least = least_stake(FLAT, base.typical, pit.min_bet)
    stake = flat_stake(base.typical, least, pit.max_bet)
    payouts = [
        scale(stake, bet.returns[result], bet.denominator)
        for result in range(COMMON_RESULTS if bets[0].result_is_return else len(bets[0].returns))
        for bet in bets
    ]
    worth = {
        (b.edge, breakage_of(stake, b.denominator, case.breakage[pit.game.name, b.name]))
        for b in bets
    }
    if len(worth) > 1 or stake + max(payouts) > MODEST_CENTS:
        return []
    return [stake, *(stake - payout for payout in payouts)]


def make_day(case: Case, replications: range) -> Any:
    day, tax = np.zeros(1, DAY), case.house.tax
    _fill(day, replication=replications.start, end=replications.stop)
    _fill(day, tax_parts=tax.numerator, tax_whole=tax.denominator)
    return day


def make_output(floor: Floor) -> Output:
    # The odd length keeps columns from competing for the same lines of the processor's cache.
    size = OUTPUT_ROWS + 8 * 37
    hours, players, runs = (
        np.zeros((len(COLUMNS[table]), size + more), np.int64)
        for table, more in (
            ("hours", len(floor.books)),
            ("players", len(floor.players)),
            ("runs", 0),
        )
    )
    return Output(hours, np.zeros(hours.shape[1]), players, runs, np.zeros(size))
