"""Passes at once over all the spins that end before the main agenda's next event.

Those spins were played ahead, so their order matters in only three ways. The house may reach a new
low among them. One of them may win a jackpot that must hit. And the queues' next events must keep
the order in which they were set in motion. Where any of these is in doubt, nothing is skipped, and
the spins are taken one by one.
"""

from casino.core.records import inlined, portable
from casino.engines.calendar import agenda, spins
from casino.engines.calendar.agenda import Action, Event
from casino.engines.calendar.state import Calendar, SpinProcess
from casino.floor import ledger, machines
from casino.floor.jackpots import meter


@inlined
def next_event(floor: Calendar) -> Event | None:
    """Take the next event of either agenda, after skipping all the spins that can be skipped."""
    spin, other = agenda.first(floor.spin_agenda), agenda.first(floor.agenda)
    if spin and other and max(floor.now, floor.in_order_to_ms) < spin.time_ms < other.time_ms:
        _skip_to(floor, other.time_ms)
        spin = agenda.first(floor.spin_agenda)
    if spin and (not other or agenda.precedes(spin, other)):
        return agenda.take(floor.spin_agenda)
    return agenda.take(floor.agenda)


@portable
def _skip_to(floor: Calendar, until_ms: int) -> None:
    if floor.ledger.is_broke:  # each spin is then its machine's last, or has been called off
        return
    due, growth, loss, is_tied = 0, 0, 0, False
    event = agenda.first(floor.spin_agenda)
    while event and event.time_ms < until_ms:
        process = floor.spin_processes[event.number]
        process.rank, process.win = event.rank, 0
        agenda.take(floor.spin_agenda)
        _survey(process, until_ms)
        growth += process.count * process.most_growth
        if not floor.assumes_worst:
            loss += _add_up(floor, process)
        is_tied = _line_up(floor.due, due, process) or is_tied
        due += 1
        event = agenda.first(floor.spin_agenda)
    if is_tied or not ledger.can_lose(floor, loss + growth) or _may_hit(floor, growth):
        floor.in_order_to_ms = until_ms
        for at in range(due):
            _put_back(floor, floor.due[at])
        return
    for at in range(due):
        process = floor.due[at]
        ledger.defer(floor, process.win)
        spins.pass_spins(floor, process, process.count)
        spins.await_end(floor, process)


@inlined
def _may_hit(floor: Calendar, growth: int) -> bool:
    """Return whether so many more cents could take any meter to a secret point."""
    may_hit = False
    for jackpot in floor.jackpots:
        if jackpot.must_hit_by and meter(jackpot) + growth >= jackpot.point:
            may_hit = True
    return may_hit


@inlined
def _survey(process: SpinProcess, until_ms: int) -> None:
    """Count the queue's spins that end before this time, and find when the last and next end."""
    queue, ends_ms = process.spins, process.spins.ends_ms
    laps = 0  # in which every machine has a spin
    last_ms = ends_ms[machines.place(queue, queue.spinning - 1)]
    if last_ms < until_ms:
        laps = (until_ms - 1 - last_ms) // queue.pace_ms + 1
    later_ms, more = laps * queue.pace_ms, 0
    last_ms += later_ms - queue.pace_ms
    next_ms = ends_ms[queue.first] + later_ms
    while next_ms < until_ms:
        more += 1
        last_ms, next_ms = next_ms, ends_ms[machines.place(queue, more)] + later_ms
    process.count, process.last_ms, process.next_ms = laps * queue.spinning + more, last_ms, next_ms


@portable
def _add_up(floor: Calendar, process: SpinProcess) -> int:
    """Note the house's win on the spins that were counted, and return its losses among them."""
    queue, loss = process.spins, 0
    laps, more = divmod(process.count, queue.spinning)
    for position in range(min(process.count, queue.spinning)):
        first = process.cursors[machines.place(queue, position)]
        for at in range(first, first + laps + (1 if position < more else 0)):
            process.win += floor.wins[at]
            loss += max(0, -floor.wins[at])
    return loss


@inlined
def _line_up(due: list[SpinProcess], length: int, process: SpinProcess) -> bool:
    """Add a queue to those that are due, in the order of their last spins.

    Return whether it ties with another: their last spins end together, and so do their next.
    """
    at, is_tied = length, False
    while at and due[at - 1].last_ms >= process.last_ms:
        other = due[at - 1]
        is_tied = is_tied or (other.last_ms == process.last_ms and other.next_ms == process.next_ms)
        due[at] = other
        at -= 1
    due[at] = process
    return is_tied


@portable
def _put_back(floor: Calendar, process: SpinProcess) -> None:
    ends_ms, number = machines.next_end_ms(process.spins), process.spins.number
    agenda.insert(floor.spin_agenda, ends_ms, process.rank, Action.SPINS_END, number)
