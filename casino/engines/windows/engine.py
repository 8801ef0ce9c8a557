"""Plays replications in windows."""

from casino.core.compiled.memory import Memory
from casino.core.money import breakage_of, scale
from casino.engines.building import blank_player, build_floor
from casino.engines.compiled import compiled_journal, drive
from casino.engines.meter import Meter
from casino.engines.rows import RowWriter, Sink, Tick, no_tick
from casino.engines.windows.kernel import play_windows
from casino.engines.windows.state import FlatPlay, PitWindow, Windows
from casino.engines.windows.wagers import MODEST_CENTS
from casino.floor.strategies import FLAT, flat_stake, least_stake
from casino.scenario.group_model import Group
from casino.scenario.model import Case


def play(case: Case, replications: range, sink: Sink, tick: Tick = no_tick) -> None:
    """Play these replications of a case that passes `fits_windows`."""
    journal, players = compiled_journal(case, logged=False), sum(g.count for g in case.groups)
    windows = build_floor(
        Windows,
        case,
        journal,
        replication=replications.start,
        end=replications.stop,
        flat_plays=[_flat_play(case, group) for group in case.groups],
        players=[blank_player(case) for _ in range(players)],
        left_ms=[0] * players,
    )
    windows.windows = [
        PitWindow(pit=pit, opens_ms=hours.shifts[0].opens_ms, pace_ms=pit.paces[0].round_ms)
        for pit, hours in zip(windows.pits, windows.period.pits, strict=True)
    ]
    floor = Memory().copy(windows)

    def advance() -> int:
        before = floor.read("wagers")
        play_windows(floor)
        return floor.read("wagers") - before

    writer = RowWriter(case, "fast", journal, sink)
    drive(case, floor, advance, writer, Meter(case, replications, False, tick))


def _flat_play(case: Case, group: Group) -> FlatPlay:
    """Tabulate a group's wins, if its stake is fixed and modest and its bets are worth the same."""
    (choice,) = group.choices
    pit, base, bets = choice.pit, choice.policy.base, [bet for bet, _ in choice.bets]
    stake = flat_stake(base.typical, least_stake(FLAT, base.typical, pit.min_bet), pit.max_bet)
    worth = {
        (bet.edge, breakage_of(stake, bet.denominator, case.breakage[pit.game.name, bet.name]))
        for bet in bets
    }
    if (
        choice.policy.strategy != FLAT
        or not base.is_fixed
        or len(worth) > 1
        or stake > MODEST_CENTS
    ):
        return FlatPlay(stake=0, wins=[])
    payouts = [
        scale(stake, bet.payoff.returns[result], bet.denominator)
        for result in range(len(bets[0].payoff.returns))
        for bet in bets
    ]
    is_modest = stake + max(payouts, default=0) <= MODEST_CENTS
    return FlatPlay(stake=stake, wins=[stake - payout for payout in payouts] if is_modest else [])
