"""One player's wagers over the rounds of a window."""

from casino.core.money import scale
from casino.core.pickers import Picker, choose, pick
from casino.core.records import inlined, portable
from casino.engines.shortcuts import steady_gains, take_shortcut
from casino.engines.windows.state import WINDOW_ROUNDS, FlatPlay, PitWindow, Windows
from casino.floor import ledger, single_rounds
from casino.floor.layouts import GameBet
from casino.floor.state import Player
from casino.games.rounds import Shortcut, picker_of, resolve

MODEST_CENTS = 2**48  # the most that a flat wager may move


@inlined
def has_money_to_play(player: Player) -> bool:
    return player.sitting.lowest <= player.balance < player.plan.goal


@portable
def play_rounds(floor: Windows, window: PitWindow, player: Player, due: int) -> int:
    """Play up to `due` rounds, and say how many. A shared table has dealt them already."""
    flat, rules = floor.flat_plays[player.group.number], player.sitting.table.rules
    _pick_bets(floor, player, due)
    if window.pit.shares_draws and not len(flat.wins):
        return _play_dealt_rounds(floor, window, player, due)
    # A bet with a picker of its own is the only one that its player places.
    picker = picker_of(rules, player.sitting.preference.bets[0].payoff)
    played = 0
    while played < due and has_money_to_play(player):
        is_flat = _can_settle_together(floor, flat, player)
        if is_flat and picker and len(flat.wins):
            played = _look_up_wagers(floor, window, player, picker, played, due)
            continue
        if is_flat and rules.shortcut and len(player.sitting.preference.bets) == 1:
            played = _play_by_shortcut(floor, window, player, rules.shortcut, played, due)
        if played < due:
            _play_wager(floor, window, player, played)
            played += 1
    return played


@portable
def _pick_bets(floor: Windows, player: Player, due: int) -> None:
    """Pick the player's bets ahead, in a loop of their own. They do not depend on money."""
    preference, stream = player.sitting.preference, player.streams.bets
    if len(preference.bets) > 1:
        for at in range(due):
            floor.picks[at] = choose(preference.picker, stream)


@inlined
def _bet_at(floor: Windows, player: Player, at: int) -> GameBet:
    bets = player.sitting.preference.bets
    return bets[floor.picks[at] if len(bets) > 1 else 0]


@inlined
def _play_wager(floor: Windows, window: PitWindow, player: Player, at: int) -> None:
    rules, spot = player.sitting.table.rules, player.spot
    player.sitting.bet = _bet_at(floor, player, at)
    single_rounds.place_stake(floor, player)
    if window.pit.shares_draws:
        resolve(spot, floor.results[at], 0)
    else:
        rules.play(rules, spot, player.streams.draws, None)
    _settle(floor, window, player, at)


@inlined
def _settle(floor: Windows, window: PitWindow, player: Player, at: int) -> None:
    player.account.rounds += 1
    single_rounds.settle_bets(floor, player)
    window.swings[at] += player.spot.stake - player.spot.payout


@portable
def _play_dealt_rounds(floor: Windows, window: PitWindow, player: Player, due: int) -> int:
    """Play a shared table's rounds. A first loop fetches all the returns, so that none waits."""
    spot = player.spot
    for at in range(due):
        floor.returns[at] = _bet_at(floor, player, at).payoff.returns[floor.results[at]]
    for at in range(due):
        if not has_money_to_play(player):
            return at
        player.sitting.bet = _bet_at(floor, player, at)
        single_rounds.place_stake(floor, player)
        spot.payout = scale(spot.stake, floor.returns[at], spot.payoff.denominator)
        _settle(floor, window, player, at)
    return due


@inlined
def _can_settle_together(floor: Windows, flat: FlatPlay, player: Player) -> bool:
    """Return whether the next wagers have one stake, need no new chips, and cannot overflow."""
    return (
        flat.stake > 0
        and ledger.chips_of(player) >= flat.stake
        and not player.account.new_chips
        and floor.ledger.turnover_left > WINDOW_ROUNDS * MODEST_CENTS
    )


@portable
def _look_up_wagers(
    floor: Windows, window: PitWindow, player: Player, picker: Picker, first: int, due: int
) -> int:
    """Play for as long as the stake cannot change, and return the position reached."""
    flat, preference = floor.flat_plays[player.group.number], player.sitting.preference
    is_shared, bets = window.pit.shares_draws, len(preference.bets)
    lowest = max(player.sitting.lowest, player.wallet + flat.stake)
    balance, at = player.balance, first
    while at < due and lowest <= balance < player.plan.goal:
        cell = floor.results[at] if is_shared else pick(picker, player.streams.draws.word())
        if bets > 1:
            cell = cell * bets + floor.picks[at]
        balance -= flat.wins[cell]
        window.swings[at] += flat.wins[cell]
        at += 1
    _settle_together(floor, player, flat.stake, at - first, balance)
    return at


@portable
def _play_by_shortcut(
    floor: Windows, window: PitWindow, player: Player, shortcut: Shortcut, first: int, due: int
) -> int:
    """Play the wagers after which the same one surely follows, and return the position reached."""
    spot, stake = player.spot, floor.flat_plays[player.group.number].stake
    spot.stake, spot.payoff = stake, player.sitting.bet.payoff
    stream, gains, wins = player.streams.draws, steady_gains(player, MODEST_CENTS), floor.wins
    wagers, win, _ = take_shortcut(shortcut, spot, stream, gains, wins, first, due)
    for at in range(first, first + wagers):
        window.swings[at] += wins[at]
    _settle_together(floor, player, stake, wagers, player.balance - win)
    return first + wagers


@inlined
def _settle_together(floor: Windows, player: Player, stake: int, wagers: int, balance: int) -> None:
    """Settle so many wagers of one stake, which leave the player with this balance."""
    player.spot.stake = stake
    player.spot.payout = balance - player.balance + wagers * stake
    player.account.rounds += wagers
    ledger.settle(floor, player, player.sitting.bet, player.spot, wagers)
