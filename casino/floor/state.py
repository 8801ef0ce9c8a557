"""The records of a floor and its players, which all point at each other.

Money is in cents, and time in ms from the opening.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field
from typing import Final, NamedTuple

from casino.core.money import MAX_TURNOVER_CENTS
from casino.core.pickers import Picker
from casino.core.random_values import RandomValue
from casino.core.records import Resettable, portable, record
from casino.core.streams import Stream, StreamKey
from casino.floor.books import Book
from casino.floor.jackpots import Jackpot
from casino.floor.layouts import GameBet, Layout, Spread
from casino.floor.programme import ArrivalRate, Change, Programme, Shift
from casino.floor.rows import Journal, SittingRow, Totals, VisitRow
from casino.floor.stopping import CLOSING, PLAYING, Plan, Reason, StatedMoney
from casino.floor.strategies import Staking, Strategy
from casino.games.rounds import PlayerState, Rules, Spot

NOT_WANTED = NOT_FREE = NO_BREAK = -1


class Pace(NamedTuple):
    seats_taken: int  # it holds from this many up
    round_ms: int


class Share(NamedTuple):
    parts: int
    whole: int


class Traits(NamedTuple):
    """What is drawn for a player on arrival."""

    bankroll: StatedMoney
    goal: RandomValue
    win_goal: StatedMoney
    stop_loss: StatedMoney
    buy_in: StatedMoney
    patience: RandomValue
    priced_out_at: RandomValue  # in millionths


class Policy(NamedTuple):
    """How a group stakes at one pit, and how long a sitting there lasts."""

    strategy: Strategy
    base: RandomValue
    share: RandomValue  # in parts of `whole`
    whole: int
    ramp: Sequence[int]
    rounds: int
    stay: RandomValue


@record
class Account(Resettable):
    """A player's play so far, since they arrived or, if that is later, since the period began."""

    rounds: int = 0
    wagers: int = 0
    handle: int = 0
    added: int = 0  # of that: to bets during their rounds
    new_chips: int = 0  # bought since the last wager
    # Their theoretical win is the handle times the edge of their first bet, and this much more.
    # With only one edge that is nothing, so an engine may settle many wagers at once.
    edge: float = 0.0
    more_theo: float = 0.0
    breakage: int = 0
    correction: float = 0.0  # their expected win less their theoretical win
    rebate_luck: float = 0.0  # the part of their loss that was luck, and that earns a rebate


@record
class Sitting(Resettable):
    """A player's time in one seat. It is reset as they sit down."""

    preference: Preference = field(init=False)
    table: Table = field(init=False)
    book: Book = field(init=False)  # of the shift in which they sat down
    bet: GameBet = field(init=False)
    stream: Stream = field(init=False)  # of their rounds: the table's, or else their own
    has_layout: bool = False  # so the player's `spread` takes the place of `bet` and `spot`
    has_bet: bool = False  # on the round under way
    needs_chips: bool = False  # for the bets that they have in mind
    lowest: int = 0  # the balance below which they stop
    last_round: int = 0
    deadline_ms: int = 0  # their stay ends, or the sitting is cut short
    is_playing: bool = False  # taking part in the rounds, and so not at the cashier
    next: Player | None = None  # at this table, in seat order
    previous: Player | None = None
    seat: int = 0
    is_seated: bool = False
    has_picked: bool = False  # they have picked one of their `bets`, and it is not yet resolved
    chips_wanted: int = 0  # for all that they are about to have staked
    stay_ends_ms: int = 0
    cut_short: Reason = CLOSING  # why, if the deadline comes before the stay ends
    leaving_for: Reason = PLAYING  # once they have decided, and are playing out their bets
    moving_to: Preference | None = None  # by their behaviour's choice


@record
class SeatSearch(Resettable):
    """One search for a seat. It is reset as the search begins."""

    number: int = 0  # no other on this floor has it
    choice_word: int = 0  # picks among the pits that have a seat
    tickets: Ticket | None = None
    is_waiting: bool = False
    is_out_of_patience: bool = False
    next: Player | None = None  # of all who are waiting
    previous: Player | None = None


@record
class PlayerRoute(Resettable):
    """What a player carries from one sitting to the next. It is reset as they arrive."""

    base_word: int = 0  # draws their stake at every pit
    stay_word: int = 0  # draws the length of the next sitting
    planned_for: Preference | None = None  # the pit that their `plan` has in mind
    bound_for: Preference | None = None  # a newcomer takes any of their group's pits
    is_displaced: bool = False  # their table closed as the pit's count fell
    search_began_ms: int = 0
    joined_line_ms: int = 0  # at the cage
    break_ms: int = NO_BREAK  # that their behaviour has asked for, and that is yet to end
    # Of a guest who came in the warm-up
    early_rounds: int = 0  # played then
    next_early: Player | None = None
    previous_early: Player | None = None


@record
class PlayerStreams:
    """A player's own random streams, which are started as they arrive."""

    draws: Final[Stream] = field(default_factory=Stream)  # for rounds that are theirs alone
    bets: Final[Stream] = field(default_factory=Stream)
    shares: Final[Stream] = field(default_factory=Stream)
    jackpots: Final[Stream] = field(default_factory=Stream)
    visit: Final[Stream] = field(default_factory=Stream)  # the plan, the table, cashiers' times
    plans: Final[Stream] = field(default_factory=Stream)  # the rest of the plan, and later sittings
    index: int = 0  # the player's, within their group; it keys the streams


@record
class Player:
    """One guest. A kernel uses the record again for a later one, so each part is reset in its turn.

    What every wager touches comes first, so that a kernel finds it in few lines of the cache.
    """

    balance: int = 0  # all that the player has
    wallet: int = 0  # the part that is not yet in chips
    number: int = 0  # in order of arrival
    group: GroupState = field(init=False)
    sitting: Final[Sitting] = field(default_factory=Sitting)
    account: Final[Account] = field(default_factory=Account)
    spot: Final[Spot] = field(default_factory=Spot)
    staking: Final[Staking] = field(default_factory=Staking)
    plan: Final[Plan] = field(default_factory=Plan)
    streams: Final[PlayerStreams] = field(default_factory=PlayerStreams)
    spread: Final[Spread] = field(default_factory=Spread)
    game_states: Sequence[PlayerState] = ()  # one for each family that has its own
    search: Final[SeatSearch] = field(default_factory=SeatSearch)
    route: Final[PlayerRoute] = field(default_factory=PlayerRoute)
    visit: Final[VisitRow] = field(default_factory=VisitRow)
    sitting_row: Final[SittingRow] = field(default_factory=SittingRow)
    next_in_line: Player | None = None  # for an engine's own lines


@record
class Preference:
    """A pit where a group plays, how much they like it, and their bets there."""

    pit: PitState
    weight: float
    policy: Policy
    bets: list[GameBet]
    layouts: list[Layout]  # in their place: the group's layout or, in a game with state, one each
    outlay: int  # `Terms.outlay`
    is_layout_stated: bool  # by the scenario
    draws_share: bool  # of the balance, anew for each stake
    picker: Picker


@record
class Ticket:
    """A place in one queue. A waiting player has one for each pit at which they would play."""

    player: Player = field(init=False)
    preference: Preference = field(init=False)
    number: int = 0  # in the order in which tickets joined their queues; 0 if it is in none
    has_seat: bool = False
    next: Ticket | None = None  # of the same player
    ahead: Ticket | None = None  # in the pit's queue
    behind: Ticket | None = None


@record
class Vacancies:
    """The weights of a group's pits that have a free seat, up to one minimum. See `choosing`."""

    sums: list[float]
    accepted: int = 0  # of the group's `minimums`
    changes_seen: int = 0
    good_until_ms: int = 0  # when the first of these pits closes


@record
class GroupState(Resettable):
    number: int
    count: int = 0  # this and `rates` are those of the programme under way
    traits: Traits
    # These two give the usual stake to which a bankroll or a buy-in may be relative.
    usual_base: RandomValue
    usual_layout: Layout | None
    everywhere: list[Preference]  # one for each pit at which they may ever play
    preferences: list[Preference]  # for their first sitting
    weighs_seats: bool  # those weights are multiplied by each pit's open seats
    onward: list[Preference]  # for later ones
    onward_picker: Picker | None  # among those, and after them leaving
    has_behaviour: bool  # a user's function chooses their bets
    has_rebate: bool
    comps: Share
    rebate: Share
    positions: list[int]  # by pit: its place among the preferences, or NOT_WANTED
    # Of those pits, distinct and in order. It is empty if the minimums can change, or if the group
    # stakes differently from pit to pit.
    minimums: list[int]
    vacancies: list[Vacancies]
    visit_key: StreamKey
    # Each of these is empty where the group has no use for the stream.
    plans_key: Sequence[int]
    bets_key: Sequence[int]
    shares_key: Sequence[int]
    draws_key: Sequence[int]
    jackpots_key: Sequence[int]
    admitted: int = 0
    invited: int = 0
    rates: Sequence[ArrivalRate] = ()
    rates_repeat_ms: int
    arrivals_key: StreamKey
    arrivals_stream: Final[Stream] = field(default_factory=Stream)
    periods_passed: int = 0
    last_arrival_ms: float = 0.0


@record
class Table:
    number: int
    pit: PitState
    position: int = 0  # in the pit's `tables`
    free_at: int = NOT_FREE  # in the pit's `free_machines`
    rules: Rules
    books: list[Book]  # those in use come first, oldest first
    books_in_use: int = 0
    is_staffed: bool = False  # one of the pit's `count`, which are open during its shifts
    stream: Final[Stream] = field(default_factory=Stream)  # for rounds that the table shares
    rounds: int = 0
    spots: Spot | None = None  # on the round under way
    began_ms: int = 0  # that round
    seated: int = 0
    playing: int = 0
    watching: int = 0  # of those: the counters who sit out the round under way
    is_waiting: bool = False  # nobody in the pit bets, so nothing is dealt
    first_seated: Player | None = None
    packed_to: Player | None = None  # no seat before this player's is free


@record
class SpinQueue:
    """The spins under way on all machines of one pace, which end in the order that they began."""

    number: int
    pace_ms: int
    players: list[Player]  # two rings, with a place for each machine
    ends_ms: list[int]
    first: int = 0
    spinning: int = 0


@record
class PitState:
    """The like tables of one entry under `tables`, and their one queue."""

    number: int
    bets_last: bool
    state_number: int  # of its game's record, among each player's `game_states`
    shares_draws: bool  # one draw for the whole table, not one for each player
    takes_movers: bool  # some group's `then` leads here
    watchers_wait: bool  # `Case.watchers_wait_at`
    tables_key: StreamKey
    first_table: int  # the lowest of their numbers
    tables: list[Table] = field(default_factory=list)  # the first are the first to fill and to open
    # Where guests spread over like machines: those that are open and free come first, in no order.
    free_machines: list[Table] = field(default_factory=list)
    machines_free: int = 0
    machines_key: StreamKey
    machines_stream: Final[Stream] = field(default_factory=Stream)
    spin_queue: SpinQueue | None = None  # where tables have one seat, and take one bet at a time
    seats: int  # at each table
    paces: list[Pace]
    count: int = 0
    min_bet: int = 0
    max_bet: int = 0
    max_total: int
    layouts: list[Layout] = field(default_factory=list)  # all that are played here
    shifts: Sequence[Shift] = ()  # of the programme under way
    cost_per_hour: int
    edges: list[float]  # of the bets placed here, distinct and in order
    shift_closes_ms: int = 0  # of the latest to begin
    closes_ms: int = 0  # it is open until then, unless its count falls to 0
    last_closes_ms: int = 0
    free_seats: int = 0  # neither taken nor promised to a ticket
    emptiest: list[int] = field(default_factory=list)  # see `seats.rank`
    wagers: int = 0  # in the hours that are closed
    win: int = 0
    tickets_held: int = 0  # they are in the queue only while it is open
    queue_length: int = 0
    first_ticket: Ticket | None = None
    last_ticket: Ticket | None = None


@record
class Ledger(Resettable):
    bankroll: int
    win: int = 0
    owed: int = 0  # of that win: the growth of the meters, rebates, and what `ledger.defer` counts
    lowest: int = 0  # the win less what is owed, at the end of the worst instant
    turnover_left: int = MAX_TURNOVER_CENTS  # until amounts might not fit in 64 bits
    review_is_due: bool = False
    is_broke: bool = False


@record
class Floor:
    """The whole floor. An engine's subclass fills in the methods, which are all that steps need."""

    now: int = 0
    replication: int = 0
    period: Programme
    warm_up: Programme | None
    is_warming_up: bool = False
    # Of the programme under way
    duration_ms: int = 0
    last_opening_ms: int = 0
    timetable: Sequence[Change] = ()
    changes_made: int = 0
    ledger: Final[Ledger]
    journal: Journal
    pits: list[PitState]
    spin_queues: list[SpinQueue]
    tables: list[Table]
    groups: list[GroupState]
    jackpots: list[Jackpot]
    cashiers: int
    cashier_time: RandomValue | None  # None if cashiers take no time
    tax: Share
    totals: Final[Totals] = field(default_factory=Totals)
    first_early: Player | None = None  # of the warm-up's guests who are yet to leave or to go on
    last_early: Player | None = None
    first_waiting: Player | None = None  # in the order in which they last looked for a seat
    last_waiting: Player | None = None
    searches: int = 0
    tickets_issued: int = 0
    changes: int = 0  # to the pits' free seats
    changed_pits: list[int]  # a ring of the latest
    shortlist: list[Preference]  # working space, for the seats promised to one player
    shortlist_numbers: list[int]

    def release(self, player: Player) -> None:
        """Resume, a turn from now, the visit of a player who has dropped out of the rounds."""
        raise NotImplementedError

    # The window kernel needs none of the next three: nobody queues, and it finds each low itself.

    @portable
    def call(self, player: Player) -> None:
        """Have a waiting player look for a seat again, two turns from now."""

    @portable
    def serve_queue_later(self, pit: PitState) -> None:
        """Call `queues.serve` a turn from now."""

    @portable
    def review_later(self) -> None:
        """Call `day.review` in this instant, at the priority REVIEW."""

    @portable
    def consult(self, player: Player) -> None:
        """Ask a player's behaviour for their next bets. Only the SimPy floor has behaviours."""

    @portable
    def note_bets(self, player: Player) -> None:
        """Tell a player's behaviour that their bets are down."""

    @portable
    def note_result(self, player: Player) -> None:
        """Tell a player's behaviour that their round is settled."""

    def new_ticket(self) -> Ticket:
        return Ticket()

    def discard(self, ticket: Ticket) -> None:
        """Take back a ticket. Python frees it by itself, but a kernel must use it again."""
