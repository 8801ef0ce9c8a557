"""One player's wagers over the rounds of a window."""

from casino.core.money import breakage_of, scale
from casino.core.pickers import Picker, choose, pick
from casino.core.records import inlined, portable
from casino.engines.windows.state import WINDOW_ROUNDS, FlatPlay, PitWindow, Windows
from casino.floor import ledger, rounds
from casino.floor.layouts import GameBet
from casino.floor.state import Player
from casino.games.rounds import resolve

MODEST_CENTS = 2**48  # the most that a flat wager may move


@inlined
def has_money_to_play(player: Player) -> bool:
    return player.lowest <= player.balance < player.plan.goal


@portable
def play_rounds(floor: Windows, window: PitWindow, player: Player, due: int) -> int:
    """Play up to `due` rounds, and say how many. A shared table has dealt them already."""
    flat, picker, played = floor.flat_plays[player.group.number], player.table.rules.picker, 0
    _pick_bets(floor, player, due)
    if window.pit.shares_draws and not len(flat.wins):
        return _play_dealt_rounds(floor, window, player, due)
    while played < due and has_money_to_play(player):
        if picker and _can_look_up(floor, flat, player):
            played = _look_up_wagers(floor, window, player, picker, played, due)
        else:
            _play_wager(floor, window, player, played)
            played += 1
    return played


@portable
def _pick_bets(floor: Windows, player: Player, due: int) -> None:
    """Bets do not depend on money, so a loop of their own can pick them ahead."""
    preference, stream = player.preference, player.bets_stream
    if len(preference.bets) > 1:
        for at in range(due):
            floor.picks[at] = choose(preference.picker, stream)


@inlined
def _bet_at(floor: Windows, player: Player, at: int) -> GameBet:
    bets = player.preference.bets
    return bets[floor.picks[at] if len(bets) > 1 else 0]


@inlined
def _play_wager(floor: Windows, window: PitWindow, player: Player, at: int) -> None:
    rules, spot = player.table.rules, player.spot
    player.bet = _bet_at(floor, player, at)
    rounds.place_stake(floor, player)
    if window.pit.shares_draws:
        resolve(spot, floor.results[at], 0)
    else:
        rules.play(rules, spot, player.draws_stream, None)
    rounds.end_bet(floor, player)
    window.swings[at] += spot.stake - spot.payout


@portable
def _play_dealt_rounds(floor: Windows, window: PitWindow, player: Player, due: int) -> int:
    """A first loop fetches all the returns from memory, without waiting for each in turn."""
    spot = player.spot
    for at in range(due):
        floor.returns[at] = _bet_at(floor, player, at).payoff.returns[floor.results[at]]
    for at in range(due):
        if not has_money_to_play(player):
            return at
        player.bet = _bet_at(floor, player, at)
        rounds.place_stake(floor, player)
        spot.payout = scale(spot.stake, floor.returns[at], spot.payoff.denominator)
        rounds.end_bet(floor, player)
        window.swings[at] += spot.stake - spot.payout
    return due


@inlined
def _can_look_up(floor: Windows, flat: FlatPlay, player: Player) -> bool:
    """Buying chips, and any risk of overflow, are left to the ledger."""
    return (
        len(flat.wins) > 0
        and ledger.chips_of(player) >= flat.stake
        and not player.new_chips
        and floor.ledger.turnover_left > WINDOW_ROUNDS * MODEST_CENTS
    )


@portable
def _look_up_wagers(
    floor: Windows, window: PitWindow, player: Player, picker: Picker, first: int, due: int
) -> int:
    """While the stake cannot change. Gives the position reached."""
    flat, preference = floor.flat_plays[player.group.number], player.preference
    is_shared, bets = window.pit.shares_draws, len(preference.bets)
    lowest, balance, at = max(player.lowest, player.wallet + flat.stake), player.balance, first
    while at < due and lowest <= balance < player.plan.goal:
        cell = floor.results[at] if is_shared else pick(picker, player.draws_stream.word())
        if bets > 1:
            cell = cell * bets + floor.picks[at]
        balance -= flat.wins[cell]
        window.swings[at] += flat.wins[cell]
        at += 1
    _settle_together(floor, player, flat.stake, at - first, player.balance - balance)
    return at


@portable
def _settle_together(floor: Windows, player: Player, stake: int, wagers: int, win: int) -> None:
    """The sum of what `ledger.settle` would post. The player's bets all have one edge."""
    book, bet, handle = player.book, player.bet, wagers * stake
    floor.ledger.turnover_left -= 2 * handle - win
    floor.ledger.win += win
    player.balance -= win
    player.handle += handle
    player.rounds += wagers
    player.wagers += wagers
    book.win += win
    book.handles[bet.edge_number] += handle
    book.wagers += wagers
    if len(bet.breakage):
        breakage = wagers * breakage_of(stake, bet.payoff.denominator, bet.breakage)
        book.breakage += breakage
        player.breakage += breakage
