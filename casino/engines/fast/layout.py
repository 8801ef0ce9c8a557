"""A case as flat arrays of integers, which is all that the kernel sees."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from casino.core.compiled_streams import guided_limits
from casino.core.streams import word_limits
from casino.engines import books
from casino.engines.rows import COLUMNS
from casino.games.dealing import WORK_SIZE
from casino.scenario.model import Case

WINDOW_ROUNDS = 1024  # the most that a table plays before the others catch up
OUTPUT_ROWS = 65_536

# A row of `Plan.pits`. The keys of streams take three entries.
(FIRST_TABLE, TABLES, OPENS, CLOSES, PACE, MIN_BET, MAX_BET, SHARED, PROGRAM, TABLE_KEY) = range(10)
# A row of `Plan.groups`
(PIT, COUNT, STRATEGY, WHOLE, MAX_ROUNDS, FIRST_BET, BETS, PICKER) = range(8)
VISIT_KEY, BETS_KEY, SHARES_KEY, DRAWS_KEY = range(8, 20, 3)
# A row of `Plan.bets`. RETURNS is -1 where a round's result is itself the amount returned.
RETURNS, DENOMINATOR, LEAST_WIN, SLOT = range(4)
SHARE = 7  # follows the traits in `Plan.values`

# A row of `State.players`. Streams take four entries.
(GROUP, TABLE, NEXT_PLAYER, START, BALANCE, WALLET, BUY_IN, ROUNDS, HANDLE, LEVEL) = range(10)
(UNIT, LEAST, LOWEST, GOAL, LAST_ROUND, LEAVES, SAT, LEFT, REASON) = range(10, 19)
BETS_STREAM, SHARES_STREAM, DRAWS_STREAM, PLAYER_SIZE = range(19, 32, 4)
# A row of `State.tables`
FIRST_PLAYER, TABLE_STREAM, TABLE_SIZE = 0, 1, 5
# A row of `State.pits`: the rounds played before this window and in it, and a cursor for merging.
SEATED, PLAYED, DUE, MERGED = range(4)
# `State.day`
(REPLICATION, END, UNDER_WAY, NOW, WIN, WORST, TURNOVER, HOUR_ROWS, PLAYER_ROWS, RUN_ROWS) = range(
    10
)
TAX_PARTS, TAX_WHOLE, TOTALS = range(10, 13)
NOBODY = -1


class Plan(NamedTuple):
    pits: Any
    groups: Any
    values: Any  # by group: each random value
    bets: Any
    numbers: Any  # games' programs, groups' pickers and bets' returns, end to end
    books: Any  # as they stand at opening
    edges: Any


class State(NamedTuple):
    """All that a kernel call leaves for the next one, so that calls can be short."""

    day: Any
    theo: Any
    pits: Any
    tables: Any
    books: Any
    players: Any
    swings: Any  # by pit: the house's win on each round of the window
    results: Any
    picks: Any
    work: Any


class Output(NamedTuple):
    hours: Any
    hours_theo: Any
    players: Any
    runs: Any
    runs_theo: Any


def make_plan(case: Case) -> Plan:
    numbers: list[Any] = []
    size = 0

    def place(values: Any) -> int:
        nonlocal size
        numbers.append(np.asarray(values, np.int64))
        size += len(values)
        return size - len(values)

    edges = books.edges_of(case)
    programs = {name: place(game.program()) for name, game in case.games.items()}
    returns = {key: -1 if b.result_is_return else place(b.returns) for key, b in case.bets.items()}
    pits: list[list[int]] = []
    opening_books: list[list[int]] = []
    for pit in case.pits:
        first, shift = len(opening_books), pit.shifts[0]
        pits.append([
            first, pit.count, *shift, pit.pace_ms(1), pit.min_bet, pit.max_bet,
            pit.game.style.shared, programs[pit.game.name], *case.key(pit.name, "table"),
        ])  # fmt: skip
        opening_books += [
            books.new_book(first + n, pit, shift, len(edges)) for n in range(pit.count)
        ]
    pit_numbers = {pit.name: number for number, pit in enumerate(case.pits)}
    groups: list[list[int]] = []
    bets: list[list[int]] = []
    for group in case.groups:
        pit, _, chances = group.choices[0]
        picker = place(guided_limits(word_limits([chance for _, chance in chances])))
        keys = (case.key(group.name, use) for use in ("visit", "bets", "shares", "draws"))
        groups.append([
            pit_numbers[pit.name], group.count, group.strategy, group.whole, group.rounds, len(bets),
            len(chances), picker, *(word for key in keys for word in key),
        ])  # fmt: skip
        for bet, _ in chances:
            slot = books.HANDLES + edges.index(float(bet.edge))
            bets.append([returns[pit.game.name, bet.name], bet.denominator, bet.least_win, slot])
    random = [(*group.traits, group.share) for group in case.groups]
    width = max(len(value) for values in random for value in values)
    padded = [[[*value, *[0] * (width - len(value))] for value in values] for values in random]
    return Plan(
        np.array(pits, np.int64),
        np.array(groups, np.int64),
        np.array(padded, np.int64),
        np.array(bets, np.int64),
        np.concatenate(numbers),
        np.array(opening_books, np.int64).reshape(-1, books.HANDLES + len(edges)),
        np.array(edges),
    )


def _zeros(*shape: int) -> Any:
    return np.zeros(shape, np.int64)


def make_state(case: Case, plan: Plan, replications: range) -> State:
    day = _zeros(TOTALS + books.TOTALS)
    day[REPLICATION], day[END] = replications.start, replications.stop
    day[TAX_PARTS], day[TAX_WHOLE] = case.house.tax.as_integer_ratio()
    return State(
        day=day,
        theo=np.zeros(1),
        pits=_zeros(len(plan.pits), 4),
        tables=_zeros(len(plan.books), TABLE_SIZE),
        books=plan.books.copy(),
        players=_zeros(sum(group.count for group in case.groups), PLAYER_SIZE),
        swings=_zeros(len(plan.pits), WINDOW_ROUNDS),
        results=_zeros(WINDOW_ROUNDS),
        picks=_zeros(WINDOW_ROUNDS),
        work=_zeros(WORK_SIZE),
    )


def make_output(state: State) -> Output:
    # The odd length keeps columns from competing for the same lines of the processor's cache.
    size = OUTPUT_ROWS + 8 * 37
    hours = _zeros(len(COLUMNS["hours"]), size + len(state.books))
    players = _zeros(len(COLUMNS["players"]), size + len(state.players))
    runs = _zeros(len(COLUMNS["runs"]), size)
    return Output(hours, np.zeros(hours.shape[1]), players, runs, np.zeros(size))
