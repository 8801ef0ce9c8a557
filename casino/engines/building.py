"""Builds the records of a floor from a case, for any engine."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import TypeVar

from casino.core.pickers import picker_for
from casino.core.streams import word_limits
from casino.floor.books import Book
from casino.floor.jackpots import Jackpot
from casino.floor.layouts import GameBet, Spread, Stack
from casino.floor.programme import UNCHANGED, ArrivalRate, Change, GroupHours, PitHours, Programme
from casino.floor.rows import Journal
from casino.floor.state import (
    NOT_WANTED,
    Floor,
    GroupState,
    Ledger,
    Pace,
    PitState,
    Player,
    Preference,
    Share,
    SpinQueue,
    Table,
    Vacancies,
)
from casino.games.family import Bet, Playable
from casino.reading.values import HOUR_MS, WEEK_MS
from casino.scenario.group_model import Choice, Group
from casino.scenario.layouts import layout_record
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit, Progressive
from casino.scenario.warm_up import hours_before

Engine = TypeVar("Engine", bound=Floor)
MOST_VACANCIES = 32  # for a group; further minimums take turns with them
WIDEST_SD_FOR_REBATES = 6.5  # in stakes. One number at roulette is just within it


def build_floor(
    engine: type[Engine], case: Case, journal: Journal, /, **own_fields: object
) -> Engine:
    """Return the case's floor. `own_fields` are those that the engine adds to a `Floor`."""
    before = hours_before(case) if case.warm_up_ms else None
    pits = _pits(case, before or case)
    jackpots = _jackpots(case)
    named = {pit.name: state for pit, state in zip(case.pits, pits, strict=True)}
    groups = _groups(case, named, BetRecords(case, jackpots))
    longest = max((group.preferences for group in groups), key=len)
    return engine(
        period=_programme(case),
        warm_up=_programme(before) if before else None,
        ledger=Ledger(bankroll=case.house.bankroll),
        journal=journal,
        pits=pits,
        spin_queues=_spin_queues(pits),
        tables=[table for pit in pits for table in pit.tables],
        groups=groups,
        jackpots=jackpots,
        cashiers=case.house.cashiers,
        cashier_time=case.house.service,
        tax=Share(*case.house.tax.as_integer_ratio()),
        changed_pits=[0] * len(pits),
        shortlist=list(longest),
        shortlist_numbers=[0] * len(longest),
        **own_fields,  # type: ignore[arg-type]
    )


def blank_player(case: Case) -> Player:
    """Return a record with room for any of the case's layouts, and for each family's state."""
    player = Player(spread=Spread(stacks=[Stack() for _ in range(case.most_places)]))
    player.game_states = [cls(stream=player.streams.draws) for cls in case.player_states]
    return player


def new_book(pit: PitState, table: int) -> Book:
    return Book(table=table, handles=[0] * len(pit.edges))


def most_books(pit: Pit) -> int:
    """Return how many books a table may have in use at once.

    They are this shift's, the last one's, and one for each player who is left from before.
    """
    if pit.counts.is_steady:
        return min(len(pit.shifts), pit.seats + 2)
    # A table may also open again and again before the hour's books are closed.
    times = [start for start, _, _ in pit.counts.spans(pit.counts.period_ms + HOUR_MS)]
    return (
        pit.seats + 2 + max(bisect_right(times, ms + HOUR_MS) - at for at, ms in enumerate(times))
    )


def _programme(case: Case) -> Programme:
    counts_change = any(pit.spare or not pit.counts.is_steady for pit in case.pits)
    last_shift_ms = max(pit.shifts[-1].opens_ms for pit in case.pits)
    return Programme(
        duration_ms=case.duration_ms,
        last_opening_ms=case.duration_ms - 1 if counts_change else last_shift_ms,
        timetable=_timetable(case),
        pits=[
            PitHours(
                at_opening=Change(0, at, pit.counts.at(0), pit.min_bets.at(0), pit.max_bets.at(0)),
                shifts=pit.shifts,
            )
            for at, pit in enumerate(case.pits)
        ],
        groups=[GroupHours(count=group.count, rates=_rates(group)) for group in case.groups],
    )


def _timetable(case: Case) -> list[Change]:
    changes = []
    for number, pit in enumerate(case.pits):
        schedules = pit.counts, pit.min_bets, pit.max_bets
        by_key = [each.changes(min(WEEK_MS + 1, case.duration_ms)) for each in schedules]
        for at_ms in set[int]().union(*by_key):
            changes.append(Change(at_ms, number, *(key.get(at_ms, UNCHANGED) for key in by_key)))
    return sorted(changes)


def _jackpots(case: Case) -> list[Jackpot]:
    return [
        Jackpot(
            bet_number=number,
            seed=each.seed,
            at_opening=each.meter,
            parts=each.contribution.numerator,
            whole=each.contribution.denominator,
            by_top_award=each.by_top_award,
            last_winning_word=int(word_limits([each.chance, 1 - each.chance])[0])
            if each.chance
            else 0,
            must_hit_by=each.must_hit_by or 0,
            points_key=case.key(each.name, "points"),
        )
        for number, each in enumerate(case.jackpots, len(case.bets))
    ]


def _pits(case: Case, warm_up: Case) -> list[PitState]:
    rules = {name: game.rules() for name, game in case.games.items()}
    edges: dict[str, set[float]] = {pit.name: set() for pit in case.pits}
    for group in case.groups:
        for choice in group.choices:
            edges[choice.pit.name].update(float(bet.edge) for bet in group.possible_bets(choice))
    states, tables = list[PitState](), 0
    filled = _filled_at_opening(case)
    for pit, before in zip(case.pits, warm_up.pits, strict=True):
        state = PitState(
            number=len(states),
            bets_last=pit.game.bets_last,
            state_number=case.player_states.index(pit.game.player_state),
            shares_draws=pit.game.style.shared,
            takes_movers=pit.name in case.onward_pits,
            watchers_wait=case.watchers_wait_at(pit),
            tables_key=case.key(pit.name, "table"),
            seats=pit.seats,
            paces=[Pace(*pace) for pace in sorted(pit.paces.items())],
            first_table=tables,
            machines_key=case.key(pit.name, "machines"),
            max_total=pit.max_total,
            cost_per_hour=pit.cost_per_hour,
            edges=sorted(edges[pit.name]),
            emptiest=[0] * 2 * pit.all_tables,
        )
        books_a_table = max(most_books(pit), most_books(before))
        for number in range(tables, tables + pit.all_tables):
            books = [new_book(state, number) for _ in range(books_a_table)]
            own = pit.game.rules() if pit.game.has_state else rules[pit.game.name]
            state.tables.append(Table(number=number, pit=state, rules=own, books=books))
        if _has_like_machines(pit) and pit.name not in filled:
            state.free_machines = list(state.tables)
        states.append(state)
        tables += pit.all_tables
    return states


def _has_like_machines(pit: Pit) -> bool:
    style = pit.game.style
    return style.machine and not style.shared and pit.seats == 1 and pit.all_tables > 1


def _filled_at_opening(case: Case) -> set[str]:
    """Return the pits that are filled by guests who go nowhere else, and so sit in order."""
    guests = Counter[str]()
    for group in case.groups:
        if len(first := [choice for choice in group.choices if choice.weight]) == 1:
            guests[first[0].pit.name] += group.count
    if case.has_arrivals or any(c.onward for group in case.groups for c in group.choices):
        return set()
    return {pit.name for pit in case.pits if guests[pit.name] >= pit.all_tables}


def _spin_queues(pits: list[PitState]) -> list[SpinQueue]:
    spin_queues: dict[int, SpinQueue] = {}
    nobody = Player()
    for pit in pits:
        if pit.seats == 1 and pit.tables and not pit.layouts:
            pace_ms = pit.paces[0].round_ms
            spins = SpinQueue(number=len(spin_queues), pace_ms=pace_ms, players=[], ends_ms=[])
            pit.spin_queue = spin_queues.setdefault(pace_ms, spins)
            pit.spin_queue.players += [nobody] * len(pit.tables)
            pit.spin_queue.ends_ms += [0] * len(pit.tables)
    return list(spin_queues.values())


class BetRecords:
    """The records of a case's bets. Like pits share them."""

    def __init__(self, case: Case, jackpots: list[Jackpot]) -> None:
        self._case, self._jackpots = case, dict(zip(case.jackpots, jackpots, strict=True))
        self._numbers = {key: number for number, key in enumerate(case.bets)}
        self._record = cache(self._new_record)

    def at(self, pit: Pit, state: PitState, bet: Bet) -> GameBet:
        return self._record(pit.game.name, bet.name, tuple(state.edges), pit.jackpot)

    def _new_record(
        self, game: str, name: str, edges: tuple[float, ...], jackpot: Progressive | None
    ) -> GameBet:
        case, bet = self._case, self._case.bets[game, name]
        record = GameBet(
            payoff=bet.payoff,
            terms=bet.terms,
            number=self._numbers[game, name],
            edge=float(bet.edge),
            edge_number=edges.index(float(bet.edge)),
            breakage=case.breakage[game, name] if bet.denominator > 1 else (),
            luck_removal=case.luck_removal(game, name),
            gains=bet.gains,
            mean_rounds=float(bet.mean_rounds),
        )
        if any(group.loss_rebate for group in case.groups):
            record.sd = _sd_for_rebates(case.games[game], bet)
        if jackpot:
            record.jackpot = self._jackpots[jackpot]
            record.jackpot_chance = float(jackpot.chance_on(case.games[game], bet))
            if jackpot.by_top_award:
                record.top_return = int(case.games[game].returns(bet).top[0] * bet.denominator)
        return record


def _sd_for_rebates(game: Playable, bet: Bet) -> float:
    """Return the bet's SD, or 0 if rare prizes would add noise to an expected rebate."""
    if game.style.machine or game.return_error:
        return 0.0
    sd = game.returns(bet).sd
    return sd if sd <= WIDEST_SD_FOR_REBATES else 0.0


def _groups(case: Case, pits: dict[str, PitState], records: BetRecords) -> list[GroupState]:
    def preference(choice: Choice) -> Preference:
        pit = pits[choice.pit.name]
        here = partial(records.at, choice.pit, pit)
        layouts = [layout_record(choice.pit, layout, here) for layout in choice.layouts]
        pit.layouts += layouts
        return Preference(
            pit=pit,
            weight=float(choice.weight),
            policy=choice.policy,
            bets=[] if layouts else [here(bet) for bet, _ in choice.bets],
            layouts=layouts,
            outlay=choice.outlay,
            is_layout_stated=bool(choice.layout),
            draws_share=not choice.policy.share.is_fixed,
            picker=shared_picker((1,) if choice.layout else tuple(p for _, p in choice.bets)),
        )

    shared_picker = cache(picker_for)
    return [
        _group(case, number, group, list(map(preference, group.choices)))
        for number, group in enumerate(case.groups)
    ]


def _group(case: Case, number: int, group: Group, everywhere: list[Preference]) -> GroupState:
    pairs = list(zip(group.choices, everywhere, strict=True))
    preferences = [preference for choice, preference in pairs if choice.weight]
    onward = {preference: choice.onward for choice, preference in pairs if choice.onward}
    positions = [NOT_WANTED] * len(case.pits)
    for position, preference in enumerate(preferences):
        positions[preference.pit.number] = position
    minimums = [] if case.processes else _minimums(group)
    leaves = 1 << (len(preferences) - 1).bit_length()
    traits, pits = group.traits, [choice.pit for choice in group.choices]
    has_random_plans = not (traits.win_goal.amount.is_fixed and traits.priced_out_at.is_fixed)
    onward_weights = [*onward.values(), group.leaves] if group.leaves else list(onward.values())
    usual, usual_layout = group.usual_choice, None
    if usual and usual.layout:
        usual_layout = next(own.layouts[0] for c, own in pairs if c.pit.name == usual.pit.name)

    def key(purpose: str, is_used: bool) -> Sequence[int]:
        return case.key(group.name, purpose) if is_used else ()

    return GroupState(
        number=number,
        traits=traits,
        usual_base=group.usual_base,
        usual_layout=usual_layout,
        everywhere=everywhere,
        preferences=preferences,
        weighs_seats=group.weighs_seats,
        onward=list(onward),
        onward_picker=picker_for(onward_weights) if onward else None,
        has_behaviour=bool(group.behaviour),
        has_rebate=group.loss_rebate > 0,
        comps=Share(*group.comps.as_integer_ratio()),
        rebate=Share(*group.loss_rebate.as_integer_ratio()),
        positions=positions,
        minimums=minimums,
        vacancies=[Vacancies(sums=[0.0] * 2 * leaves) for _ in minimums[:MOST_VACANCIES] or [0]],
        visit_key=case.key(group.name, "visit"),
        plans_key=key("plans", group.moves or has_random_plans),
        bets_key=key("bets", any(len(each.bets) + len(each.layouts) > 1 for each in everywhere)),
        shares_key=key("shares", any(each.draws_share for each in everywhere)),
        draws_key=key("draws", any(p.game.has_state or not p.game.style.shared for p in pits)),
        jackpots_key=key("jackpots", any(pit.jackpot for pit in pits)),
        rates_repeat_ms=group.arrivals.period_ms if group.arrivals else 0,
        arrivals_key=case.key(group.name, "arrivals"),
    )


def _minimums(group: Group) -> list[int]:
    """Return the group's `GroupState.minimums`."""
    first = [choice for choice in group.choices if choice.weight]
    ways = {
        (each.policy, each.outlay, *((one.name, one.cents, one.multiple) for one in each.layout))
        for each in first
    }
    if len(ways) > 1 or not all(each.pit.week.min_bets.is_steady for each in first):
        return []
    return sorted({each.pit.min_bet for each in first})


def _rates(group: Group) -> list[ArrivalRate]:
    spans = group.arrivals.spans(group.arrivals.period_ms) if group.arrivals else ()
    return [
        ArrivalRate(from_ms=start, until_ms=end, per_ms=float(rate)) for start, end, rate in spans
    ]
