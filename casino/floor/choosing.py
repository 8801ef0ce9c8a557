"""A newcomer's pick, by weight, among the pits that have a free seat and that they would play at.

A group may choose among a thousand pits, so the weights are kept as a tree of sums. Entry `n` is
the sum of entries `2n` and `2n + 1`, and the second half holds the preferences' own weights.
"""

from casino.core.money import UNLIMITED
from casino.core.records import portable
from casino.floor.planning import objection, plan_sitting
from casino.floor.queues import has_free_seat
from casino.floor.state import NOT_WANTED, Floor, GroupState, Player, Preference, Vacancies
from casino.floor.stopping import PLAYING, door_reason


@portable
def share_of(word: int) -> float:
    """Return a share, from 0 for the lowest word to 1 for the highest."""
    return word / 2.0**64 + 0.5


@portable
def pull(group: GroupState, preference: Preference) -> float:
    """Return a newcomer's weight for a pit."""
    if group.weighs_seats:
        return preference.weight * preference.pit.count * preference.pit.seats
    return preference.weight


@portable
def _minimums_accepted(player: Player) -> int:
    """Count the group's `minimums` that the player accepts. Who refuses one refuses all above."""
    plan_sitting(player, player.group.preferences[0])
    low, high = 0, len(player.group.minimums)
    while low < high:
        middle = (low + high) // 2
        if door_reason(player.plan, player.balance, player.group.minimums[middle]) == PLAYING:
            low = middle + 1
        else:
            high = middle
    return low


@portable
def pick_free_pit(floor: Floor, player: Player) -> Preference | None:
    """Pick a pit, if any is free. Players who accept as many minimums share one tree."""
    group, accepted = player.group, _minimums_accepted(player)
    vacancies = group.vacancies[accepted % len(group.vacancies)]
    _bring_up_to_date(floor, player, vacancies, accepted)
    sums, at = vacancies.sums, 1
    if not sums[1]:
        return None
    left = share_of(player.search.choice_word) * sums[1]
    while at < len(sums) // 2:
        at *= 2
        if left >= sums[at] and sums[at + 1]:
            left -= sums[at]
            at += 1
    return group.preferences[at - len(sums) // 2]


@portable
def _bring_up_to_date(floor: Floor, player: Player, vacancies: Vacancies, accepted: int) -> None:
    group, missed = player.group, floor.changes - vacancies.changes_seen
    is_stale = floor.now >= vacancies.good_until_ms or vacancies.accepted != accepted
    if is_stale or not len(group.minimums) or missed >= len(group.preferences):
        vacancies.accepted, vacancies.good_until_ms = accepted, UNLIMITED
        for position in range(len(group.preferences)):
            _weigh(floor, player, vacancies, position)
    else:
        for change in range(vacancies.changes_seen, floor.changes):
            position = group.positions[floor.changed_pits[change % len(floor.changed_pits)]]
            if position != NOT_WANTED:
                _weigh(floor, player, vacancies, position)
    vacancies.changes_seen = floor.changes


@portable
def _weigh(floor: Floor, player: Player, vacancies: Vacancies, position: int) -> None:
    preference, sums, weight = player.group.preferences[position], vacancies.sums, 0.0
    if has_free_seat(floor, preference.pit) and objection(player, preference) == PLAYING:
        weight = pull(player.group, preference)
        vacancies.good_until_ms = min(vacancies.good_until_ms, preference.pit.closes_ms)
    at = len(sums) // 2 + position
    if sums[at] != weight:
        sums[at] = weight
        while at > 1:
            at //= 2
            sums[at] = sums[2 * at] + sums[2 * at + 1]
