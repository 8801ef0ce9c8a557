"""The house ledger: the one thing that everybody shares, and the only place where money moves.

A posting takes no simulated time, so it needs no lock, and the books are true at every instant.
A stake stays in the player's balance until its bet is resolved.

`@portable` and `@inlined` mark a step for the compiled engines. They change nothing in Python.
"""

from casino.core.money import breakage_of
from casino.core.records import inlined, portable
from casino.floor.journal import BUY_IN, CASH_OUT, note, note_wager
from casino.floor.layouts import GameBet
from casino.floor.state import Floor, Player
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

    note_wager(floor, player, bet, spot)
    if not ledger.review_is_due and ledger.win < ledger.worst_win:
        ledger.review_is_due = True
        floor.review_later()  # `day.review` records the new low, and sees if the house is broke


@portable
def cash_out(floor: Floor, player: Player) -> None:
    note(floor, player, CASH_OUT, chips_of(player))
    player.wallet = player.balance
