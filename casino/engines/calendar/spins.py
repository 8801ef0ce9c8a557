"""The SimPy floor's `spin`, cut at each point where it waits.

A queue whose machines play ahead has its events in an agenda apart, so that `skipping` can pass
over them. Each of its spins that is not in a stretch puts a mark in the main agenda.
"""

from casino.core.compiled.intrinsics import prefetch
from casino.core.money import scale_up
from casino.core.records import inlined, portable
from casino.engines.calendar import agenda, stretches
from casino.engines.calendar.agenda import Action
from casino.engines.calendar.state import STRETCH_ROOM, Calendar, SpinProcess, schedule
from casino.floor import ledger, machines
from casino.floor.order import Priority
from casino.floor.state import Player, SpinQueue


@portable
def begin(floor: Calendar, process: SpinProcess, player: Player) -> None:
    """Start the machine of a player who has just joined the rounds."""
    spins = process.spins
    machines.start_spin(floor, spins, player)
    if process.plays_ahead and player.sitting.has_bet:
        _play_ahead(floor, process, player)
    if spins.spinning and not process.is_busy:
        process.is_busy = True
        schedule(floor, 0, Priority.MOVES, Action.SPIN_QUEUE_WAKES, spins.number)


@inlined
def await_end(floor: Calendar, process: SpinProcess) -> None:
    spins = process.spins
    if not spins.spinning:
        process.is_busy = False
        return
    rank = agenda.new_rank(floor.agenda, Priority.MOVES)
    events = floor.spin_agenda if process.plays_ahead else floor.agenda
    agenda.insert(events, machines.next_end_ms(spins), rank, Action.SPINS_END, spins.number)


@inlined
def finish(floor: Calendar, process: SpinProcess) -> None:
    """Deal with each spin of the queue that ends now, and wait for the next."""
    if process.plays_ahead:
        _finish_with_stretches(floor, process)
    else:
        machines.finish_spins(floor, process.spins)
        _fetch_ahead(process.spins)
    await_end(floor, process)


@portable
def _finish_with_stretches(floor: Calendar, process: SpinProcess) -> None:
    spins = process.spins
    while spins.spinning and machines.next_end_ms(spins) == floor.now:
        player, at = spins.players[spins.first], process.cursors[spins.first]
        stretch = floor.stretches[at // STRETCH_ROOM]
        if stretches.has_spin_ending(floor, stretch):
            if stretches.is_at_secret_point(player, stretch):
                stretches.cut_short(floor, player, stretch)
                continue  # with the same spin, which is now played in the usual way
            if not floor.assumes_worst:
                ledger.defer(floor, floor.wins[at])
            pass_spins(floor, process, 1)
            if floor.ledger.is_broke:
                machines.call_off_new_spins(floor, spins)
        else:
            stretches.close(floor, player)
            machines.finish_spin(floor, spins)
            if player.sitting.has_bet:
                _play_ahead(floor, process, player)


@portable
def _play_ahead(floor: Calendar, process: SpinProcess, player: Player) -> None:
    """Play a stretch for the player at the back of the queue, and mark the spin that follows it."""
    spins, jackpot = process.spins, player.sitting.bet.jackpot
    stretch = stretches.play_ahead(floor, player, spins.pace_ms)
    process.cursors[machines.place(spins, spins.spinning - 1)] = stretch.own_first
    if stretch.length and not stretch.is_plain:
        process.is_all_plain = False
    if stretch.length and jackpot:
        growth = scale_up(player.spot.stake, jackpot.parts, jackpot.whole)
        process.most_growth = max(process.most_growth, growth)
    delay_ms = (stretch.length + 1) * spins.pace_ms
    schedule(floor, delay_ms, Priority.ENTRANCE, Action.MARK, 0)


@inlined
def pass_spins(floor: Calendar, process: SpinProcess, count: int) -> None:
    """End the queue's next spins, which were played ahead, and begin the spin after each."""
    spins, cursors = process.spins, process.cursors
    players, ends_ms, size = spins.players, spins.ends_ms, len(cursors)
    if not process.is_all_plain:
        _settle_unplain(floor, process, count)
    first, last = spins.first, machines.place(spins, spins.spinning)
    while count:
        run = min(count, size - first, size - last)  # neither end of the ring turns within it
        for step in range(run):
            players[last + step] = players[first + step]
            ends_ms[last + step] = ends_ms[first + step] + spins.pace_ms
            cursors[last + step] = cursors[first + step] + 1
        first = first + run if first + run < size else 0
        last = last + run if last + run < size else 0
        count -= run
    spins.first = first


@portable
def _settle_unplain(floor: Calendar, process: SpinProcess, count: int) -> None:
    """Settle, in order, those of the queue's next spins whose stretches are not plain."""
    spins, laps = process.spins, 0
    while count > 0:
        for position in range(min(count, spins.spinning)):
            place = machines.place(spins, position)
            at = process.cursors[place] + laps
            if not floor.stretches[at // STRETCH_ROOM].is_plain:
                stretches.settle_one(floor, spins.players[place], at)
        count, laps = count - spins.spinning, laps + 1


@inlined
def _fetch_ahead(spins: SpinQueue) -> None:
    """Start to load the next players, as a large floor outgrows the processor's nearest cache."""
    if spins.spinning > 2:
        prefetch(spins.players[machines.place(spins, 2)], 10)
        sitting = spins.players[machines.place(spins, 1)].sitting
        prefetch(sitting.table, 1)
        prefetch(sitting.book, 5)
