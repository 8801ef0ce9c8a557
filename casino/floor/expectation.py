"""The house's expected win on a wager, and the expected rebate: the real ones with luck taken out.

Only amounts whose mean is zero are ever taken out, so both stay true to the mean whatever a player
does next. The expected win is kept as a correction to the theoretical win, since most wagers need
none.
"""

import math

from casino.core.money import CENT_PARTS, UNLIMITED, breakage_of
from casino.core.records import inlined, portable
from casino.floor.jackpots import Jackpot
from casino.floor.layouts import GameBet
from casino.floor.state import Floor, Player
from casino.games.family import BY_RESULT, BY_ROUNDING
from casino.games.rounds import Spot


@inlined
def correct(player: Player, cents: float) -> None:
    """Note that the house's expected win is this much more than its theoretical win."""
    player.account.correction += cents
    player.sitting.book.correction += cents


@portable
def note_settled(player: Player, bet: GameBet, spot: Spot) -> None:
    """Take the luck out of a wager that needs a correction, or whose player has a rebate."""
    win, on_edge = spot.stake + spot.added - spot.payout, spot.stake * bet.edge
    theo, per = on_edge, bet.payoff.denominator
    if len(bet.breakage):
        theo += breakage_of(spot.stake, per, bet.breakage) / CENT_PARTS
    expected = theo
    if bet.luck_removal == BY_ROUNDING:
        expected = on_edge + spot.stake % per * spot.returned % per / per
    elif bet.luck_removal == BY_RESULT:
        expected = win + spot.luck
    correct(player, expected - theo)
    player.account.rebate_luck += spot.rebate_odds * (win - expected)


@inlined
def jackpot_odds(bet: GameBet, jackpot: Jackpot, before: int, after: int) -> tuple[float, float]:
    """Return the chance of a wager that moves the meter so, and the part of a seed that is no luck.

    A jackpot that must hit would have cost a seed by its limit anyway, so a hit is luck only as far
    as it is early. Any part that is fixed beforehand keeps the expected win true. With this one,
    the noise of successive hits cancels, and does not grow with their number.
    """
    limit, began_at = jackpot.must_hit_by, jackpot.began_at
    if not limit:
        return bet.jackpot_chance, 0.0
    way_gone = float(after - began_at) / float(limit - began_at)
    return float(after - before) / float(limit - before), jackpot.seed * way_gone


@portable
def note_taken_down(player: Player, bet: GameBet, spot: Spot, cents: int) -> None:
    """Credit the house with what a bet that is taken down had gained in worth on the layout."""
    if spot.stage:
        expected = cents * bet.gains[spot.stage]
        correct(player, expected)
        player.account.rebate_luck -= spot.rebate_odds * expected


@portable
def weigh_for_rebate(floor: Floor, player: Player, bet: GameBet, spot: Spot) -> None:
    """Estimate, as a bet goes down, the chance that the visit ends in a loss.

    That is the share of the bet's luck that will reach the rebate. The estimate is made before the
    luck is known, so a poor one leaves more noise in the expected rebate, but no bias.
    """
    sitting, spot.rebate_odds = player.sitting, 0.0
    if not bet.sd or not spot.stake or min(sitting.last_round, sitting.deadline_ms) >= UNLIMITED:
        return
    paces = sitting.table.pit.paces
    pace_ms = paces[min(sitting.table.seated, len(paces)) - 1].round_ms
    rounds_in_time = max(0, sitting.deadline_ms - floor.now) // pace_ms + 1
    wagers = min(sitting.last_round - player.account.rounds, rounds_in_time) / bet.mean_rounds
    final_loss = (player.visit.start_cents - player.balance) / spot.stake + wagers * bet.edge
    spot.rebate_odds = 0.5 + 0.5 * math.erf(final_loss / (bet.sd * math.sqrt(2 * wagers)))
