"""A machine plays ahead: it draws, in one tight loop, the spins that will only move money.

Those spins are a *stretch*. Each is followed by the same bet again, and none wins a jackpot. A
stretch stops short of anything else that could matter: the hour, a schedule's change, the player's
own limits, or a need for chips. The spin after it is played in the usual way.

Which spin wins a jackpot that must hit depends on all who feed its meter, so it cannot be known
ahead. That spin cuts its stretch short as it ends.
"""

from casino.core.compiled.streams import position_of, rewind
from casino.core.money import UNLIMITED, scale
from casino.core.pickers import Picker, pick
from casino.core.records import inlined, portable
from casino.engines.calendar.state import STRETCH_ROOM, Calendar, Stretch
from casino.engines.shortcuts import divided_once, steady_gains, take_shortcut
from casino.floor import ledger, machines
from casino.floor.jackpots import reaches_point
from casino.floor.state import Player
from casino.floor.strategies import FLAT, next_stake
from casino.games.family import BY_EDGE
from casino.games.rounds import picker_of
from casino.reading.values import HOUR_MS

MODEST_CENTS = 2**32  # a stretch stakes and gains less, so that no sum of spins can overflow
SPINS_A_ROW = 16  # work counts against the journal's room, so that a call of the kernel ends soon


@inlined
def stretch_of(floor: Calendar, player: Player) -> Stretch:
    return floor.stretches[player.sitting.table.number]


@portable
def play_ahead(floor: Calendar, player: Player, pace_ms: int) -> Stretch:
    """Play a stretch, perhaps of no spins, from the spin that the player has just begun."""
    stretch, bet = stretch_of(floor, player), player.sitting.bet
    stretch.began_ms, stretch.pace_ms, stretch.length = floor.now, pace_ms, 0
    if stretch.is_allowed and _repeats_bet(player):
        stretch.is_plain = not bet.jackpot and bet.luck_removal == BY_EDGE
        rewind(stretch.stream, position_of(player.sitting.stream))
        _draw(floor, player, stretch, _most_spins(floor, player, pace_ms))
        floor.journal.room -= stretch.length // SPINS_A_ROW
        if floor.assumes_worst:
            ledger.defer(floor, stretch.low)
    return stretch


@portable
def _draw(floor: Calendar, player: Player, stretch: Stretch, most: int) -> None:
    # Wins that nobody will read all go to one spare place, and so stay out of the cache's way.
    is_unread = floor.assumes_worst and stretch.is_plain
    stretch.first = len(floor.wins) - STRETCH_ROOM if is_unread else stretch.own_first
    picker = picker_of(player.sitting.table.rules, player.spot.payoff)
    if picker and stretch.is_plain:
        _look_up_spins(floor, player, picker, stretch, most)
    else:
        _play_spins(floor, player, stretch, most)


@inlined
def _repeats_bet(player: Player) -> bool:
    """Return whether each bet will be just like this one, for as long as the chips last."""
    spot, sitting = player.spot, player.sitting
    return (
        player.staking.strategy == FLAT
        and len(sitting.preference.bets) == 1
        and not sitting.bet.sd  # or each bet is weighed for a rebate
        and spot.stake == next_stake(player.staking, UNLIMITED, spot.payoff)
        and spot.stake < MODEST_CENTS
    )


@inlined
def _most_spins(floor: Calendar, player: Player, pace_ms: int) -> int:
    """Return after how many spins in a row the clock and the player's plan allow another."""
    sitting, now = player.sitting, floor.now
    in_time = (min(sitting.deadline_ms, floor.next_change_ms) - 1 - now) // pace_ms
    # The spin that follows must end in the same hour, since the stretch is settled with it.
    hour_ends_ms = (now + pace_ms + HOUR_MS - 1) // HOUR_MS * HOUR_MS
    in_hour = (hour_ends_ms - now) // pace_ms - 1
    in_plan = sitting.last_round - player.account.rounds - 1
    return max(0, min(in_time, in_hour, in_plan, STRETCH_ROOM - 1))


@portable
def _play_spins(floor: Calendar, player: Player, stretch: Stretch, most: int) -> None:
    """Put up to `most` spins in the stretch, and leave the streams just before the next."""
    spot, bet, rules = player.spot, player.sitting.bet, player.sitting.table.rules
    stream, jackpot = player.sitting.stream, bet.jackpot
    least, too_much = steady_gains(player, MODEST_CENTS)
    jackpots_at = position_of(player.streams.jackpots)
    spot.next = None
    gain = peak = played = 0
    while played < most:
        if rules.shortcut and stretch.is_plain:
            gains = least - gain, too_much - gain
            at, end = stretch.first + played, stretch.first + most
            spins, win, low = take_shortcut(
                rules.shortcut, spot, stream, gains, floor.wins, at, end
            )
            gain, peak, played = gain - win, max(peak, gain - low), played + spins
            if played == most:
                break
        before = position_of(stream)
        rules.play(rules, spot, stream, None)
        win = spot.stake - spot.payout
        is_steady = least <= gain - win < too_much and not spot.added and not spot.luck
        if not is_steady or (jackpot and ledger.wins_jackpot(player, bet, spot, jackpot)):
            rewind(stream, before)
            break
        floor.wins[stretch.first + played] = win
        if not stretch.is_plain:
            floor.returns[stretch.first + played] = spot.returned
        gain, peak, played = gain - win, max(peak, gain - win), played + 1
    rewind(player.streams.jackpots, jackpots_at)  # the ledger draws from it as it settles
    spot.added, spot.luck = 0, 0.0
    stretch.length, stretch.win, stretch.low = played, -gain, -peak


@portable
def _look_up_spins(
    floor: Calendar, player: Player, picker: Picker, stretch: Stretch, most: int
) -> None:
    """Do as `_play_spins` does, several times as fast, where a spin is one pick from a table."""
    stream, stake, payoff = player.sitting.stream, player.spot.stake, player.spot.payoff
    least, too_much = steady_gains(player, MODEST_CENTS)
    cents, per = divided_once(stake, payoff.denominator)
    gain = peak = played = 0
    while played < most:
        before = position_of(stream)
        win = stake - scale(cents, payoff.returns[pick(picker, stream.word())], per)
        if not least <= gain - win < too_much:
            rewind(stream, before)
            break
        floor.wins[stretch.first + played] = win
        gain, peak, played = gain - win, max(peak, gain - win), played + 1
    stretch.length, stretch.win, stretch.low = played, -gain, -peak


@inlined
def has_spin_ending(floor: Calendar, stretch: Stretch) -> bool:
    """Return whether the machine's spin that ends now is one of this stretch."""
    return stretch.length > 0 and floor.now <= stretch.began_ms + stretch.length * stretch.pace_ms


@inlined
def has_spins_left(floor: Calendar, stretch: Stretch) -> bool:
    return stretch.length > 0 and floor.now < stretch.began_ms + stretch.length * stretch.pace_ms


@inlined
def is_at_secret_point(player: Player, stretch: Stretch) -> bool:
    """Return whether the stretch's next spin would win a jackpot that must hit."""
    if stretch.is_plain:
        return False
    jackpot = player.sitting.bet.jackpot
    return reaches_point(jackpot, player.spot.stake) if jackpot else False


@portable
def cut_short(floor: Calendar, player: Player, stretch: Stretch) -> None:
    """Take back the spin that ends now, and all after it, from a stretch that is not plain."""
    rules, stream = player.sitting.table.rules, player.sitting.stream
    ended, win = _ended(floor, stretch)
    if floor.assumes_worst:
        ledger.defer(floor, win - floor.wins[stretch.first + ended - 1] - stretch.low)
    rewind(stream, position_of(stretch.stream))
    for _ in range(ended - 1):
        rules.play(rules, player.spot, stream, None)
    stretch.length = 0


@portable
def settle_one(floor: Calendar, player: Player, at: int) -> None:
    """Settle a spin of a stretch that is not plain, as that spin ends."""
    player.spot.returned = floor.returns[at]
    machines.settle_deferred(floor, player, 1, floor.wins[at])


@portable
def close(floor: Calendar, player: Player) -> None:
    """Settle what has ended of the player's stretch: all of it, unless the house has gone broke."""
    stretch = stretch_of(floor, player)
    if not stretch.length:
        return
    ended, win = _ended(floor, stretch)
    if floor.assumes_worst:
        ledger.defer(floor, win - stretch.low)
    if ended and stretch.is_plain:
        machines.settle_deferred(floor, player, ended, win)
    stretch.length = 0


@inlined
def _ended(floor: Calendar, stretch: Stretch) -> tuple[int, int]:
    """Return how many of the stretch's spins have ended, and the house's win on them."""
    ended, win = min(stretch.length, (floor.now - stretch.began_ms) // stretch.pace_ms), stretch.win
    for at in range(stretch.first + ended, stretch.first + stretch.length):
        win -= floor.wins[at]
    return ended, win


@portable
def assume_worst_if_safe(floor: Calendar) -> None:
    """Count each stretch at its lowest, if that leaves the house well above its own low.

    Its spins then need not be counted as they end. Call this once the instant's spins have ended.
    """
    if floor.assumes_worst or floor.ledger.is_broke:
        return
    at_risk = _at_risk(floor)
    if ledger.can_lose(floor, 2 * at_risk):
        floor.assumes_worst = True
        ledger.defer(floor, -at_risk)


@portable
def count_truly(floor: Calendar) -> None:
    """Undo `assume_worst_if_safe`, so that the house's balance is exact again."""
    if floor.assumes_worst:
        floor.assumes_worst = False
        for table in floor.tables:
            player, stretch = table.first_seated, floor.stretches[table.number]
            if player and stretch.first != stretch.own_first and has_spins_left(floor, stretch):
                rewind(player.sitting.stream, position_of(stretch.stream))
                _draw(floor, player, stretch, stretch.length)
        ledger.defer(floor, _at_risk(floor))


@portable
def _at_risk(floor: Calendar) -> int:
    """Return by how much the stretches stand above their lowest, for the house."""
    cents = 0
    for stretch in floor.stretches:
        if stretch.length:
            cents += _ended(floor, stretch)[1] - stretch.low
    return cents
