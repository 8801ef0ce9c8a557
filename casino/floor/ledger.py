"""The house ledger: the one thing that everybody shares, and the only place where money moves.

A posting takes no simulated time, so it needs no lock, and the books are true at every instant.
A stake stays in the player's balance until its bet is resolved.

`@portable` and `@inlined` mark a step for the compiled engines. They change nothing in Python.
"""

from casino.core.money import breakage_of, scale
from casino.core.records import inlined, portable
from casino.floor import expectation
from casino.floor.jackpots import Jackpot, meter
from casino.floor.journal import BUY_IN, CASH_OUT, note, note_jackpot, note_wager, theo_of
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
    """As many whole buy-ins as cover the player's next bets, or all the cash that is left."""
    buy_in, chips = player.plan.buy_in, player.wallet
    if buy_in < player.wallet:
        shortfall = player.chips_wanted - chips_of(player)
        chips = min(player.wallet, (shortfall + buy_in - 1) // buy_in * buy_in)
    player.wallet -= chips
    player.new_chips += chips
    note(floor, player, BUY_IN, chips)


@inlined
def settle(floor: Floor, player: Player, bet: GameBet, spot: Spot) -> None:
    """Take the stake, and hand back the payout that the round has put on the spot."""
    ledger, book, stake, payout = floor.ledger, player.book, spot.stake + spot.added, spot.payout

    # The turnover, of stakes, payouts and chips, bounds every total, so none can pass 64 bits.
    ledger.turnover_left -= stake + payout
    if ledger.turnover_left < player.new_chips:
        raise TooMuchMoney

    player.balance += payout - stake
    player.handle += stake
    player.more_theo += spot.stake * bet.edge - stake * player.edge  # an edge is on the initial bet
    player.wagers += 1
    ledger.win += stake - payout

    book.win += stake - payout
    book.handles[bet.edge_number] += spot.stake
    book.added += spot.added
    book.wagers += 1
    if len(bet.breakage):
        breakage = breakage_of(spot.stake, bet.payoff.denominator, bet.breakage)
        book.breakage += breakage
        player.breakage += breakage
    if player.new_chips:  # they count as drop once they reach the table
        book.drop += player.new_chips
        ledger.turnover_left -= player.new_chips
        player.new_chips = 0

    if bet.luck_removal != BY_EDGE or player.has_rebate:
        expectation.note_settled(player, bet, spot)
    note_wager(floor, player, bet, spot)
    if bet.jackpot:
        _play_for_jackpot(floor, player, bet, spot, bet.jackpot)
    _watch_for_new_low(floor)


@inlined
def _watch_for_new_low(floor: Floor) -> None:
    ledger = floor.ledger
    if not ledger.review_is_due and ledger.win - ledger.owed < ledger.lowest:
        ledger.review_is_due = True
        floor.review_later()  # `day.review` records the new low, and sees if the house is broke


@portable
def _play_for_jackpot(
    floor: Floor, player: Player, bet: GameBet, spot: Spot, jackpot: Jackpot
) -> None:
    """The stake goes on the meter before it can win it.

    Money on a meter is owed from the moment at which it goes there. So a win costs the house only
    the new seed.
    """
    before, book = meter(jackpot), player.book
    jackpot.staked += spot.stake + spot.added
    prize = meter(jackpot)
    book.jackpots_due += bet.jackpot_chance * prize
    player.more_theo -= bet.jackpot_chance * prize
    expectation.correct(player, bet.jackpot_chance * (prize - jackpot.seed) - (prize - before))
    if jackpot.by_top_award:
        is_won = spot.returned == bet.top_return
    else:
        is_won = player.jackpots_stream.word() <= jackpot.last_winning_word
    if is_won:
        floor.ledger.turnover_left -= prize
        if floor.ledger.turnover_left < 0:
            raise TooMuchMoney
        jackpot.began_at, jackpot.staked = jackpot.seed, 0
        player.balance += prize
        floor.ledger.win -= prize
        book.win -= prize
        book.jackpots += prize
        note_jackpot(floor, player, jackpot, spot, prize)
    growth = meter(jackpot) - before
    floor.ledger.owed += growth
    book.meters += growth


@portable
def give_back(floor: Floor, player: Player) -> None:
    """As a sitting ends, its table bears what it has added to the visit's comps and rebate.

    They are costs to the house, and never reach the player's balance.
    """
    comps, rebate, book = player.group.comps, player.group.rebate, player.book
    # The millionth of a cent keeps an amount that is exactly whole from being rounded down.
    comps_due = int(max(0.0, theo_of(player)) * comps.parts / comps.whole + 1e-6)
    rebate_due = scale(max(0, player.start - player.balance), rebate.parts, rebate.whole)
    expected_rebate = rebate_due - player.rebate_luck * rebate.parts / rebate.whole
    book.comps += comps_due - player.comps
    book.rebates += rebate_due - player.rebate
    book.expected_rebates += expected_rebate - player.expected_rebate
    floor.ledger.owed += rebate_due - player.rebate
    player.comps, player.rebate, player.expected_rebate = comps_due, rebate_due, expected_rebate
    if player.has_rebate:
        _watch_for_new_low(floor)


@portable
def cash_out(floor: Floor, player: Player) -> None:
    note(floor, player, CASH_OUT, chips_of(player))
    player.wallet = player.balance
