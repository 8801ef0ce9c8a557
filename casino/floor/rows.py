"""The records from which a floor's rows are written.

A log takes from a record the fields that are named as its table's columns in `store/tables.py`.
A column of text is a number here, which `engines/rows.py` looks up.
"""

from casino.core.logs import Log, RowLog
from casino.core.records import Resettable, portable, record
from casino.floor.stopping import PLAYING, Reason

NO_TABLE = NO_PLAYER = -1


@record
class Figures(Resettable):
    """The columns that `hours` and `runs` share."""

    wagers: int = 0
    win_cents: int = 0
    drop_cents: int = 0
    handle_cents: int = 0
    theo_cents: float = 0.0
    expected_cents: float = 0.0
    jackpot_cents: int = 0  # paid
    meter_cents: int = 0  # their growth
    comps_cents: int = 0
    rebate_cents: int = 0
    expected_rebate_cents: float = 0.0
    cost_cents: int = 0
    tax_cents: int = 0
    profit_cents: int = 0
    replication: int = 0


@portable
def add_figures(total: Figures, part: Figures) -> None:
    total.wagers += part.wagers
    total.win_cents += part.win_cents
    total.drop_cents += part.drop_cents
    total.handle_cents += part.handle_cents
    total.theo_cents += part.theo_cents
    total.expected_cents += part.expected_cents
    total.jackpot_cents += part.jackpot_cents
    total.meter_cents += part.meter_cents
    total.comps_cents += part.comps_cents
    total.rebate_cents += part.rebate_cents
    total.expected_rebate_cents += part.expected_rebate_cents
    total.cost_cents += part.cost_cents
    total.tax_cents += part.tax_cents
    total.profit_cents += part.profit_cents


@record
class Totals(Figures):
    """The row of `runs` so far: the hours that are closed, and the visits that have ended."""

    arrivals: int = 0
    departures: int = 0
    visits: int = 0  # those departures whose visit began in the period
    turned_away: int = 0
    found_closed: int = 0  # of those turned away
    priced_out: int = 0
    ended_ms: int = 0
    lowest_cents: int = 0
    house_broke: bool = False


@record
class VisitRow(Resettable):
    """A row of `players`."""

    # Kept as the visit goes on
    table: int = NO_TABLE
    arrived_ms: int = 0
    waited_ms: int = 0
    cashier_ms: int = 0
    break_ms: int = 0
    person_id: int = 0
    start_cents: int = 0  # what they had on arriving or, if that is later, as the period began
    sittings: int = 0
    reason: Reason = PLAYING
    found_closed: bool = False  # they have looked for a seat, and seen none of their pits open
    comps_cents: int = 0
    rebate_cents: int = 0
    expected_rebate_cents: float = 0.0
    # Filled in as it ends
    replication: int = 0
    player: int = 0
    group: int = 0
    left_ms: int = 0
    end_cents: int = 0
    rounds: int = 0
    wagers: int = 0
    handle_cents: int = 0
    theo_cents: float = 0.0
    expected_cents: float = 0.0
    batch: int = 0  # visits end out of order, and are sorted in batches


@record
class SittingRow:
    """A row of `sittings`, which only a case that `notes_sittings` has, and no run folder."""

    # Filled in as it begins
    replication: int = 0
    player: int = 0
    group: int = 0
    table: int = 0
    from_table: int = NO_TABLE  # where the player last sat in the period
    began_ms: int = 0
    is_displaced: bool = False  # it is the rest of a sitting whose table closed
    is_carried: bool = False  # it is the rest of one that the end of the warm-up interrupted
    # Filled in as it ends. Until then, each amount holds the player's count as they sat down.
    ended_ms: int = 0  # at the table's closing, if the last round went on beyond that
    reason: Reason = PLAYING
    rounds: int = 0
    first_bets_cents: int = 0  # the handle, without what was added to bets during their rounds
    drop_cents: int = 0
    win_cents: int = 0  # the house's


@record
class EventRow:
    """A row of any table that lists what happened at one moment. Each takes some of the fields."""

    replication: int = 0
    time_ms: int = 0
    began_ms: int = 0
    table: int = 0
    table_round: int = 0
    group: int = 0
    player: int = 0
    round: int = 0
    bet: int = 0
    outcome: int = 0
    initial_cents: int = 0
    stake_cents: int = 0
    payout_cents: int = 0
    balance_cents: int = 0
    house_cents: int = 0
    event: int = 0
    amount_cents: int = 0
    move: int = 0
    name: int = 0
    value: float = 0.0
    pit: int = 0
    is_in_vain: bool = False


@record
class Journal:
    """A log for each table of a run. The first five are for a logged replication."""

    wagers: RowLog | None
    draws: Log | None  # outcomes that one number cannot hold. Behaviours need them too
    events: RowLog | None
    rounds: RowLog | None
    layouts: RowLog | None
    players: RowLog
    hours: RowLog
    runs: RowLog
    records: RowLog | None  # only where users' code can write them
    searches: RowLog | None  # for a seat; only `casino staff` asks for them
    sittings: RowLog | None  # only for a model that is set beside a casino's records
    row: EventRow  # the one that is being filled in
    room: int = 0  # the rows that may be noted before the engine must look at the logs
    batches: int = 0  # of visits, ended so far
    batch_size: int
