"""Lays a case out as the records of a floor, for any engine."""

from __future__ import annotations

from typing import TypeVar

from casino.core.pickers import picker_for
from casino.floor.books import Book
from casino.floor.state import (
    ArrivalRate,
    Bank,
    Floor,
    GameBet,
    GroupState,
    Journal,
    Ledger,
    Pace,
    PitState,
    Preference,
    Table,
)
from casino.reading.values import DAY_MS
from casino.scenario.arrivals import periods
from casino.scenario.model import Case, Choice, Group, Pit

Engine = TypeVar("Engine", bound=Floor)


def lay_out(engine: type[Engine], case: Case, journal: Journal, **own_fields: object) -> Engine:
    """`own_fields` are those that the engine adds to a `Floor`."""
    pits = _pits(case)
    groups = _groups(case, {pit.name: state for pit, state in zip(case.pits, pits, strict=True)})
    longest = max((group.preferences for group in groups), key=len)
    return engine(
        duration_ms=case.duration_ms,
        ledger=Ledger(bankroll=case.house.bankroll),
        journal=journal,
        pits=pits,
        banks=_banks(pits),
        tables=[table for pit in pits for table in pit.tables],
        groups=groups,
        cashiers=case.house.cashiers,
        service=case.house.service,
        tax_parts=case.house.tax.numerator,
        tax_whole=case.house.tax.denominator,
        last_opening_ms=max(pit.shifts[-1].opens_ms for pit in case.pits),
        shortlist=list(longest),
        shortlist_numbers=[0] * len(longest),
        **own_fields,  # type: ignore[arg-type]
    )


def most_books(pit: Pit) -> int:
    """At one table: this shift's, the last one's, and one for each player left from before."""
    return min(len(pit.shifts), pit.seats + 2)


def _pits(case: Case) -> list[PitState]:
    rules = {name: game.rules() for name, game in case.games.items()}
    edges: dict[str, set[float]] = {pit.name: set() for pit in case.pits}
    for choice in (choice for group in case.groups for choice in group.choices):
        edges[choice.pit.name].update(float(bet.edge) for bet, _ in choice.bets)
    states, tables = list[PitState](), 0
    for pit in case.pits:
        state = PitState(
            number=len(states),
            rules=rules[pit.game.name],
            shares_draws=pit.game.style.shared,
            tables_key=case.key(pit.name, "table"),
            seats=pit.seats,
            paces=[Pace(*pace) for pace in sorted(pit.paces.items())],
            min_bet=pit.min_bet,
            max_bet=pit.max_bet,
            shifts=pit.shifts,
            cost_per_hour=pit.cost_per_hour,
            edges=sorted(edges[pit.name]),
            emptiest=[0] * 2 * pit.count,
        )
        for number in range(tables, tables + pit.count):
            books = [Book(handles=[0] * len(state.edges)) for _ in range(most_books(pit))]
            state.tables.append(Table(number=number, pit=state, books=books))
        states.append(state)
        tables += pit.count
    return states


def _banks(pits: list[PitState]) -> list[Bank]:
    banks: dict[int, Bank] = {}
    for pit in pits:
        if pit.seats == 1 and pit.tables:
            pace_ms = pit.paces[0].round_ms
            pit.bank = banks.setdefault(pace_ms, Bank(number=len(banks), pace_ms=pace_ms, spins=[]))
            pit.bank.spins += pit.tables
    return list(banks.values())


def _groups(case: Case, pits: dict[str, PitState]) -> list[GroupState]:
    bet_numbers = {key: number for number, key in enumerate(case.bets)}

    def preference(choice: Choice) -> Preference:
        pit, game = pits[choice.pit.name], choice.pit.game.name
        bets = [
            GameBet(
                payoff=bet.payoff,
                number=bet_numbers[game, bet.name],
                edge_number=pit.edges.index(float(bet.edge)),
                breakage=case.breakage[game, bet.name] if bet.denominator > 1 else (),
            )
            for bet, _ in choice.bets
        ]
        picker = picker_for([chance for _, chance in choice.bets])
        return Preference(pit=pit, weight=float(choice.weight), bets=bets, picker=picker)

    return [
        GroupState(
            number=number,
            count=group.count,
            traits=group.traits,
            strategy=group.strategy,
            share=group.share,
            whole=group.whole,
            rounds=group.rounds,
            preferences=list(map(preference, group.choices)),
            visit_key=case.key(group.name, "visit"),
            bets_key=case.key(group.name, "bets"),
            shares_key=case.key(group.name, "shares"),
            draws_key=case.key(group.name, "draws"),
            rates=_rates(group),
            arrivals_key=case.key(group.name, "arrivals"),
        )
        for number, group in enumerate(case.groups)
    ]


def _rates(group: Group) -> list[ArrivalRate]:
    return [
        ArrivalRate(from_ms=start, until_ms=end, per_ms=float(rate))
        for start, end, rate in periods(group.arrivals, DAY_MS)
    ]
