"""Builds the records of a floor from a case, for any engine."""

from __future__ import annotations

from functools import cache
from typing import TypeVar

from casino.core.pickers import picker_for
from casino.floor.books import Book
from casino.floor.layouts import GameBet
from casino.floor.state import (
    NOT_WANTED,
    ArrivalRate,
    Bank,
    Floor,
    GroupState,
    Journal,
    Ledger,
    Pace,
    PitState,
    Player,
    Preference,
    Table,
    Vacancies,
)
from casino.games.playable import Bet
from casino.reading.values import DAY_MS
from casino.scenario.arrivals import periods
from casino.scenario.layouts import layout_record
from casino.scenario.model import Case, Choice, Group, Pit

Engine = TypeVar("Engine", bound=Floor)
MOST_VACANCIES = 32  # for a group; further minimums take turns with them


def build_floor(engine: type[Engine], case: Case, journal: Journal, **own_fields: object) -> Engine:
    """`own_fields` are those that the engine adds to a `Floor`."""
    pits = _pits(case)
    groups = _groups(case, {pit.name: state for pit, state in zip(case.pits, pits, strict=True)})
    longest = max((group.preferences for group in groups), key=len)
    return engine(
        duration_ms=case.duration_ms,
        ledger=Ledger(bankroll=case.house.bankroll),
        journal=journal,
        pits=pits,
        banks=_banks(pits, groups),
        tables=[table for pit in pits for table in pit.tables],
        groups=groups,
        most_places=case.most_places,
        cashiers=case.house.cashiers,
        cashier_time=case.house.service,
        tax_parts=case.house.tax.numerator,
        tax_whole=case.house.tax.denominator,
        last_opening_ms=max(pit.shifts[-1].opens_ms for pit in case.pits),
        changed_pits=[0] * len(pits),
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
            bets_last=pit.game.bets_last,
            has_decisions=pit.game.has_decisions,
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
            own = pit.game.rules() if pit.game.has_state else rules[pit.game.name]
            state.tables.append(Table(number=number, pit=state, rules=own, books=books))
        states.append(state)
        tables += pit.count
    return states


def _banks(pits: list[PitState], groups: list[GroupState]) -> list[Bank]:
    with_layouts = {each.pit for group in groups for each in group.preferences if each.layouts}
    banks: dict[int, Bank] = {}
    nobody = Player()
    for pit in pits:
        if pit.seats == 1 and pit.tables and pit not in with_layouts:
            pace_ms = pit.paces[0].round_ms
            bank = Bank(number=len(banks), pace_ms=pace_ms, players=[], ends_ms=[])
            pit.bank = banks.setdefault(pace_ms, bank)
            pit.bank.players += [nobody] * len(pit.tables)
            pit.bank.ends_ms += [0] * len(pit.tables)
    return list(banks.values())


def _groups(case: Case, pits: dict[str, PitState]) -> list[GroupState]:
    bet_numbers = {key: number for number, key in enumerate(case.bets)}

    @cache  # like pits share one record
    def game_bet(game: str, name: str, edges: tuple[float, ...]) -> GameBet:
        bet = case.bets[game, name]
        return GameBet(
            payoff=bet.payoff,
            terms=bet.terms,
            number=bet_numbers[game, name],
            edge=float(bet.edge),
            edge_number=edges.index(float(bet.edge)),
            breakage=case.breakage[game, name] if bet.denominator > 1 else (),
        )

    def preference(choice: Choice) -> Preference:
        pit = pits[choice.pit.name]

        def here(bet: Bet) -> GameBet:
            return game_bet(choice.pit.game.name, bet.name, tuple(pit.edges))

        return Preference(
            pit=pit,
            weight=float(choice.weight),
            bets=[] if choice.layouts else [here(bet) for bet, _ in choice.bets],
            layouts=[layout_record(choice.pit, layout, here) for layout in choice.layouts],
            picker=shared_picker((1,) if choice.layout else tuple(p for _, p in choice.bets)),
        )

    shared_picker = cache(picker_for)
    return [
        _group(case, number, group, list(map(preference, group.choices)))
        for number, group in enumerate(case.groups)
    ]


def _group(case: Case, number: int, group: Group, preferences: list[Preference]) -> GroupState:
    positions = [NOT_WANTED] * len(case.pits)
    for position, preference in enumerate(preferences):
        positions[preference.pit.number] = position
    minimums = sorted({preference.pit.min_bet for preference in preferences})
    leaves = 1 << (len(preferences) - 1).bit_length()
    return GroupState(
        number=number,
        count=group.count,
        traits=group.traits,
        layout=preferences[0].layouts[0] if group.choices[0].layout else None,
        strategy=group.strategy,
        share=group.share,
        whole=group.whole,
        ramp=group.ramp,
        rounds=group.rounds,
        preferences=preferences,
        positions=positions,
        minimums=minimums,
        vacancies=[Vacancies(sums=[0.0] * 2 * leaves) for _ in minimums[:MOST_VACANCIES]],
        visit_key=case.key(group.name, "visit"),
        bets_key=case.key(group.name, "bets"),
        shares_key=case.key(group.name, "shares"),
        draws_key=case.key(group.name, "draws"),
        rates=_rates(group),
        arrivals_key=case.key(group.name, "arrivals"),
    )


def _rates(group: Group) -> list[ArrivalRate]:
    return [
        ArrivalRate(from_ms=start, until_ms=end, per_ms=float(rate))
        for start, end, rate in periods(group.arrivals, DAY_MS)
    ]
