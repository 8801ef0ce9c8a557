"""An estimate of the play in one replication. It guides plans, and never enters a result.

It follows a few typical guests of each group. It leaves out time at the cage, a house that goes
broke, and guests who move on from a full pit to another.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.core.money import UNLIMITED
from casino.floor.state import Shift
from casino.floor.stopping import PLAYING, Plan, door_reason
from casino.scenario.arrivals import expected_arrivals
from casino.scenario.long_run import placings, usual_stake_of
from casino.scenario.model import Case, Choice, Group, Pit
from casino.scenario.typical_guests import Door, Guest, typical_guests
from casino.scenario.visit_length import Wagering, mean_layout_rounds, mean_rounds, wagering_of


class Workload(NamedTuple):
    visits: float
    wagers: float


class PitWorkload(NamedTuple):
    pit: Pit
    wagers: float
    open_ms: float  # a table, on average
    bet_rounds: float  # a round for each bet that is on the layout in it, which is the work


class _Sitting(NamedTuple):
    """Guests who would like a seat at one pit."""

    people: float
    guest: Guest
    time_ms: int  # until their stay ends or the pit closes
    rounds: int  # the most that they play


class _Custom(NamedTuple):
    """What one group brings to one pit."""

    group: Group
    door: Door
    choice: Choice
    wagering: Wagering
    sittings: list[_Sitting]


def workload(case: Case) -> Workload:
    visits = sum(g.count + expected_arrivals(g.arrivals, case.duration_ms) for g in case.groups)
    return Workload(visits, sum(each.wagers for each in pit_workloads(case)))


def pit_workloads(case: Case) -> list[PitWorkload]:
    """It is kept on the case, as a `cached_property` would be, and so travels to workers too."""
    known: dict[str, list[PitWorkload]] = vars(case)
    if "workloads" not in known:
        customs: dict[str, list[_Custom]] = defaultdict(list)
        for group in case.groups:
            for name, custom in _customs(group, case.duration_ms):
                customs[name].append(custom)
        known["workloads"] = [_pit_workload(pit, customs[pit.name]) for pit in case.pits]
    return known["workloads"]


def _customs(group: Group, duration_ms: int) -> Iterator[tuple[str, _Custom]]:
    """Guests share themselves among the pits that they can afford and that open soonest."""
    door, sittings = Door(group, duration_ms), defaultdict[str, list[_Sitting]](list)
    spans = {choice.pit.name: _unbroken_spans(choice.pit) for choice in group.choices}
    onward = sum(choice.onward for choice in group.choices)
    # A mover's later sittings count as one long one, so that their money runs out only once.
    goes_on = float(onward / (onward + group.leaves)) if onward else 0
    repeats = 1 / max(1 - goes_on, 1e-9)
    for guest, people in typical_guests(group, door).items():
        known = [
            (c, *hours) for c in group.choices if (hours := _hours(guest, c, spans[c.pit.name]))
        ]
        offers = [offer for offer in known if offer[0].weight]
        soonest = min((sits_ms for _, sits_ms, _ in offers), default=0)
        offers = [offer for offer in offers if offer[1] == soonest]
        weights = sum(float(group.pull(choice)) for choice, _, _ in offers)
        for choice, sits_ms, closes_ms in offers:
            some, time_ms = people * float(group.pull(choice)) / weights, guest.stay_ms(choice)
            sitting = _Sitting(some, guest, min(time_ms, closes_ms - sits_ms), choice.manner.rounds)
            sittings[choice.pit.name].append(sitting)
        for choice, sits_ms, closes_ms in known if offers else ():
            if choice.onward:
                some = people * goes_on * float(choice.onward / onward)
                time_ms = min(int(guest.stay_ms(choice) * repeats), closes_ms - sits_ms)
                sitting = _Sitting(some, guest, time_ms, int(choice.manner.rounds * repeats))
                sittings[choice.pit.name].append(sitting)
    for choice in group.choices:
        if choice.pit.name in sittings:
            here = sittings[choice.pit.name]
            yield choice.pit.name, _Custom(group, door, choice, wagering_of(choice), here)


def _unbroken_spans(pit: Pit) -> list[Shift]:
    """The times in which some table is open."""
    spans: list[Shift] = []
    for opens_ms, closes_ms, _ in pit.open_spans():
        goes_on = spans and spans[-1].closes_ms == opens_ms
        spans.append(Shift(spans.pop().opens_ms if goes_on else opens_ms, closes_ms))
    return spans


def _hours(guest: Guest, choice: Choice, spans: list[Shift]) -> tuple[int, int] | None:
    """When the guest could sit down there, and when it closes."""
    plan = Plan(
        bankroll=guest.bankroll, goal=guest.goal, stop_loss=guest.stop_loss,
        priced_out_at=guest.priced_out_at, strategy=choice.manner.strategy,
        usual_stake=usual_stake_of(choice, guest.purse(choice).base), rounds=choice.manner.rounds,
        stay_ms=guest.stay_ms(choice),
    )  # fmt: skip
    at = bisect_right(spans, guest.arrives_ms, key=lambda span: span.closes_ms)
    min_bet = choice.pit.min_bets.at(guest.arrives_ms)
    if at == len(spans) or door_reason(plan, guest.bankroll, min_bet) != PLAYING:
        return None
    opens_ms, closes_ms = spans[at]
    if opens_ms - guest.arrives_ms > guest.patience_ms:
        return None
    return max(opens_ms, guest.arrives_ms), closes_ms


def _pit_workload(pit: Pit, customs: list[_Custom]) -> PitWorkload:
    table_ms = sum(float(end - start) * count for start, end, count in pit.open_spans())
    open_ms = table_ms / max(1, pit.most_tables)
    has_end = pit.shifts[-1].closes_ms != UNLIMITED
    if not customs:
        return PitWorkload(pit, 0, open_ms * has_end, 0)
    sittings = [sitting for custom in customs for sitting in custom.sittings]
    people, places = np.array([sitting.people for sitting in sittings]), pit.most_tables * pit.seats
    # The pace depends on the seats taken, and they on the pace: begin with that of full tables.
    pace_ms = _pace_ms(pit, pit.seats)
    if len(pit.paces) > 1:
        visit_ms = np.average(_rounds(customs, pace_ms), weights=people) * pace_ms
        present = np.average(_rivals(customs, np.full(len(people), visit_ms)), weights=people)
        pace_ms = _pace_ms(pit, round(present / pit.most_tables))
    rounds = _rounds(customs, pace_ms)
    visit_ms = np.average(rounds, weights=people) * pace_ms
    # While a guest would wait, each seat serves further visits.
    spans_ms = visit_ms + np.array([sitting.guest.patience_ms for sitting in sittings], float)
    seated = people * np.minimum(1, places * spans_ms / visit_ms / _rivals(customs, spans_ms))
    wanted = float(seated @ rounds)
    played = min(wanted, places * (open_ms / pace_ms + len(pit.shifts)))
    if not has_end:
        open_ms = max(float(rounds.max()), played / places) * pace_ms
    a_round = np.array([_a_round(custom.choice) for custom in customs]).T
    a_round = a_round.repeat([len(custom.sittings) for custom in customs], axis=1)
    wagers, bet_rounds = (a_round @ (seated * rounds) * (played / wanted if wanted else 0)).tolist()
    return PitWorkload(pit, wagers, open_ms, bet_rounds)


def _a_round(choice: Choice) -> tuple[float, float]:
    """One player's wagers, and the bets that they have on the layout."""
    if not choice.layouts:
        return 1, 1
    wagers = sum(each.per_round for each in placings(choice, 1))
    return wagers, 1 + sum(entry.most for entry in choice.layouts[0])


def _pace_ms(pit: Pit, seats_taken: int) -> int:
    return pit.paces[max((n for n in pit.paces if n <= seats_taken), default=min(pit.paces))]


def _rounds(customs: list[_Custom], pace_ms: int) -> NDArray[np.float64]:
    found = []
    for _, _, choice, wagering, sittings in customs:
        for _, guest, time_ms, rounds in sittings:
            most = min(rounds, ceil(time_ms / pace_ms))
            if choice.layouts:
                found.append(mean_layout_rounds(guest.purse(choice), choice, most))
            else:
                found.append(mean_rounds(guest.purse(choice), wagering, most))
    return np.array(found, float)


def _rivals(customs: list[_Custom], spans_ms: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each sitting: how many come for a seat in a span of time around it."""
    arrives_ms = [sitting.guest.arrives_ms for custom in customs for sitting in custom.sittings]
    from_ms, rivals = np.array(arrives_ms) - spans_ms / 2, np.zeros(len(spans_ms))
    for group, door, _, _, sittings in customs:
        share = sum(sitting.people for sitting in sittings) / (group.count + door.total)
        arrivals = door.arrived_by(from_ms + spans_ms) - door.arrived_by(from_ms)
        rivals += share * (arrivals + group.count * (from_ms < 0))
    return np.maximum(rivals, 1)
