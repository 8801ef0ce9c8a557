"""The house ledger: the one thing that everybody shares, and the only place where money moves.

A posting takes no simulated time, so it needs no lock, and the books are true at every instant.
A stake stays in the player's balance until its bet is resolved.

`@portable` and `@inlined` mark a step for the compiled engines. They change nothing in Python.
"""

from casino.core.money import breakage_of, scale
from casino.core.records import inlined, portable
from casino.floor import expectation
from casino.floor.jackpots import Jackpot, meter, reaches_point, restart
from casino.floor.journal import BUY_IN, CASH_OUT, note, note_wager, theo_of
from casino.floor.layouts import GameBet
from casino.floor.state import Floor, Player
from casino.games.family import BY_EDGE
from casino.games.rounds import Spot


class TooMuchMoney(Exception):
    """A replication has moved more than `money.MAX_TURNOVER_CENTS`."""


@inlined
def chips_of(player: Player) -> int:
    return player.balance - player.wallet


@portable
def buy_chips(floor: Floor, player: Player) -> None:
    """Buy as many whole buy-ins as cover the player's next bets, or spend all their cash."""
    buy_in, chips = player.plan.buy_in, player.wallet
    if buy_in < player.wallet:
        shortfall = player.sitting.chips_wanted - chips_of(player)
        chips = min(player.wallet, (shortfall + buy_in - 1) // buy_in * buy_in)
    player.wallet -= chips
    player.account.new_chips += chips
    note(floor, player, BUY_IN, chips)


@portable
def get_chips_at_once(floor: Floor, player: Player, wanted: int) -> bool:
    """Buy chips for a player who has too few, or return False if they must wait for a cashier."""
    player.sitting.chips_wanted = wanted
    if floor.cashier_time:
        player.sitting.needs_chips = True
        return False
    buy_chips(floor, player)
    return True


@inlined
def settle(floor: Floor, player: Player, bet: GameBet, spot: Spot, wagers: int = 1) -> None:
    """Take the stake, and hand back the payout that the round has put on the spot.

    A compiled engine settles several plain wagers of one stake at once, with their total payout.
    """
    ledger, account, book = floor.ledger, player.account, player.sitting.book
    initial = spot.stake * wagers
    stake = initial + spot.added
    win = stake - spot.payout

    # The turnover, of stakes, payouts and chips, bounds every total, so none can pass 64 bits.
    ledger.turnover_left -= stake + spot.payout
    if ledger.turnover_left < account.new_chips:
        raise TooMuchMoney

    player.balance -= win
    ledger.win += win
    account.handle += stake
    account.wagers += wagers
    book.win_cents += win
    book.handles[bet.edge_number] += initial
    book.wagers += wagers
    # Where a pit's edges differ, adding a zero is quicker than a branch that cannot be predicted.
    is_mixed = wagers == 1 and len(book.handles) > 1
    if is_mixed or spot.added or bet.edge != account.edge:  # an edge is on the initial bet
        book.added += spot.added
        account.added += spot.added
        for _ in range(wagers):  # one by one, so that the sum is rounded alike on every engine
            account.more_theo += spot.stake * bet.edge - (spot.stake + spot.added) * account.edge
    if len(bet.breakage):
        breakage = wagers * breakage_of(spot.stake, bet.payoff.denominator, bet.breakage)
        book.breakage += breakage
        account.breakage += breakage
    if account.new_chips:  # they count as drop once they reach the table
        book.drop_cents += account.new_chips
        ledger.turnover_left -= account.new_chips
        account.new_chips = 0

    if bet.luck_removal != BY_EDGE or player.group.has_rebate:
        expectation.note_settled(player, bet, spot)
    floor.journal.room -= 1  # logged or not, so that the engine pauses to show progress
    if floor.journal.wagers:
        note_wager(floor, player, bet.number, spot)
    if bet.jackpot:
        _play_for_jackpot(floor, player, bet, spot, bet.jackpot)
    if ledger.win - ledger.owed < ledger.lowest:
        _ask_for_review(floor)


@inlined
def defer(floor: Floor, win: int) -> None:
    """Count in the house's balance its win on wagers that have ended, but are settled later."""
    floor.ledger.owed -= win
    if not can_lose(floor, 0):
        _ask_for_review(floor)


@inlined
def settle_deferred(floor: Floor, player: Player, wagers: int, win: int) -> None:
    """Settle so many wagers of the stake on the player's spot, whose win was deferred."""
    floor.ledger.owed += win
    player.spot.payout = player.spot.stake * wagers - win
    settle(floor, player, player.sitting.bet, player.spot, wagers)


@inlined
def can_lose(floor: Floor, cents: int) -> bool:
    """Return whether the house can lose this much more without reaching a new low."""
    return floor.ledger.win - floor.ledger.owed - cents >= floor.ledger.lowest


@inlined
def _ask_for_review(floor: Floor) -> None:
    """Have `day.review` record the house's new low, and see whether it is broke."""
    if not floor.ledger.review_is_due:
        floor.ledger.review_is_due = True
        floor.review_later()


@portable
def _play_for_jackpot(
    floor: Floor, player: Player, bet: GameBet, spot: Spot, jackpot: Jackpot
) -> None:
    """Put the stake's share on the meter, and then pay the jackpot if this wager wins it.

    Money on a meter is owed from the moment at which it goes there. So a win costs the house only
    the new seed.
    """
    before, book = meter(jackpot), player.sitting.book
    jackpot.staked += spot.stake + spot.added
    prize = meter(jackpot)
    chance, foreseen = expectation.jackpot_odds(bet, jackpot, before, prize)
    book.jackpots_due += chance * prize
    player.account.more_theo -= chance * prize
    expectation.correct(player, chance * (prize - jackpot.seed + foreseen) - (prize - before))
    if wins_jackpot(player, bet, spot, jackpot):
        expectation.correct(player, -foreseen)
        floor.ledger.turnover_left -= prize
        if floor.ledger.turnover_left < 0:
            raise TooMuchMoney
        restart(jackpot, jackpot.seed)
        player.balance += prize
        floor.ledger.win -= prize
        book.win_cents -= prize
        book.jackpot_cents += prize
        jackpot.spot.payout, jackpot.spot.outcome = prize, spot.outcome
        floor.journal.room -= 1
        note_wager(floor, player, jackpot.bet_number, jackpot.spot)
    growth = meter(jackpot) - before
    floor.ledger.owed += growth
    book.meter_cents += growth


@inlined
def wins_jackpot(player: Player, bet: GameBet, spot: Spot, jackpot: Jackpot) -> bool:
    """Return whether the wager wins it. Where that is up to the meter, its stake must be on it."""
    if jackpot.must_hit_by:
        return reaches_point(jackpot, 0)
    if jackpot.by_top_award:
        return spot.returned == bet.top_return
    return player.streams.jackpots.word() <= jackpot.last_winning_word


@portable
def give_back(floor: Floor, player: Player) -> None:
    """Charge a table with what the sitting that ends has added to the visit's comps and rebate.

    They are costs to the house, and never reach the player's balance.
    """
    comps, rebate = player.group.comps, player.group.rebate
    ledger, book, visit = floor.ledger, player.sitting.book, player.visit
    # The millionth of a cent keeps an amount that is exactly whole from being rounded down.
    comps_due = int(max(0.0, theo_of(player.account)) * comps.parts / comps.whole + 1e-6)
    rebate_due = scale(max(0, visit.start_cents - player.balance), rebate.parts, rebate.whole)
    expected_rebate = rebate_due - player.account.rebate_luck * rebate.parts / rebate.whole
    book.comps_cents += comps_due - visit.comps_cents
    book.rebate_cents += rebate_due - visit.rebate_cents
    book.expected_rebate_cents += expected_rebate - visit.expected_rebate_cents
    ledger.owed += rebate_due - visit.rebate_cents
    visit.comps_cents, visit.rebate_cents = comps_due, rebate_due
    visit.expected_rebate_cents = expected_rebate
    if player.group.has_rebate and not can_lose(floor, 0):
        _ask_for_review(floor)


@portable
def cash_out(floor: Floor, player: Player) -> None:
    note(floor, player, CASH_OUT, chips_of(player))
    player.wallet = player.balance
