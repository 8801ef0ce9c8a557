"""What a layout stakes, and how often, for a player whose money and time never run out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from casino.core.money import CENT_PARTS, UNLIMITED, breakage_of, scale
from casino.floor.layouts import Spread, Stack, amount_of, plan_bets, usual_stake, wanted_on
from casino.floor.stopping import Plan, StatedMoney, cents_of, funds_cents, lower_goal
from casino.floor.strategies import FRACTION
from casino.games.family import Bet, Playable
from casino.scenario.group_model import Choice, Entries, Group
from casino.scenario.layouts import layout_record
from casino.scenario.pit_model import Pit

Position = tuple[int, tuple[int, ...]]  # the table's phase, and the stages of one entry's bets


class Placing(NamedTuple):
    """One bet of a layout. Odds are a bet for each point."""

    bet: Bet
    amount: int  # raised to the minimum, if need be
    stake: int  # cut to the bet's own limit, and with any fee
    per_round: float  # how often it is put down, and so resolved
    most_at_once: int

    def loss(self, game: Playable) -> float:
        """Return the player's expected loss on one such bet, in cents."""
        parts = breakage_of(self.stake, self.bet.denominator, game.breakage(self.bet))
        return self.stake * float(self.bet.edge) + parts / CENT_PARTS


def typical_stake(group: Group, choice: Choice) -> int:
    policy = choice.policy
    if policy.strategy == FRACTION:
        stated, stake = group.traits.bankroll, stake_for_funds(group, group.usual_base.typical)
        bankroll = funds_cents(stated, stated.amount.typical, stake)
        return max(1, bankroll * policy.share.typical // policy.whole)
    return max(1, policy.base.typical)


def usual_stake_of(choice: Choice, base: int) -> int:
    return usual_stake(layout_record(choice.pit, choice.layout), base) if choice.layout else base


def stake_for_funds(group: Group, base: int) -> int:
    """Return the stake that a bankroll or buy-in such as 20x goes by, given the `usual_base`."""
    return usual_stake_of(group.usual_choice, base) if group.usual_choice else 0


def funds_span(group: Group, stated: StatedMoney) -> tuple[int, int]:
    """Return the least and the most that the group's bankroll, or its buy-in, can be in cents."""
    least, most = (
        funds_cents(stated, drawn, stake_for_funds(group, base))
        for drawn, base in zip(stated.amount.span, group.usual_base.span, strict=True)
    )
    return least, most


def plan_of(group: Group, choice: Choice, bankroll: int, base: int) -> Plan:
    """Return the plan of a guest with this bankroll and base, whose other traits are typical."""
    traits, policy = group.traits, choice.policy
    gain, loss = (
        cents_of(each, each.amount.typical, bankroll)
        for each in (traits.win_goal, traits.stop_loss)
    )
    return Plan(
        bankroll=bankroll,
        goal=lower_goal(traits.goal.typical, bankroll, gain),
        stop_loss=loss,
        priced_out_at=traits.priced_out_at.typical,
        strategy=policy.strategy,
        base=base,
        usual_stake=usual_stake_of(choice, base),
        outlay=choice.outlay,
        rounds=policy.rounds,
        stay_ms=policy.stay.typical,
    )


def spread_of(pit: Pit, entries: Entries, stake: int) -> Spread:
    """Return a layout with nothing down yet, for a round with this stake."""
    spread = Spread(stake=stake)
    spread.layout = layout_record(pit, entries)
    spread.stacks = [Stack() for _ in spread.layout.places]
    spread.usual = usual_stake(spread.layout, stake)
    return spread


def placings(choice: Choice, stake: int) -> list[Placing]:
    """Return each bet that they place, taking no account of `max_total` or of a betting system."""
    layouts = [_placings(choice.pit, entries, stake) for entries in choice.layouts]
    if choice.layout:
        return layouts[0]
    # With `bets`, one is kept until it is resolved, and then the next is picked.
    picks = [(each, float(p)) for (each,), (_, p) in zip(layouts, choice.bets, strict=True)]
    rounds = sum(chance / each.per_round for each, chance in picks)
    return [each._replace(per_round=chance / rounds) for each, chance in picks]


def _placings(pit: Pit, entries: Entries, stake: int) -> list[Placing]:
    spread, found = spread_of(pit, entries, stake), list[Placing]()
    named, at = {entry.name: entry for entry in entries}, 0
    for entry in entries:
        place, line = spread.layout.places[at], named[entry.line or entry.name]
        rates = _rates(pit.game, line.name, line.most)
        for bet in entry.bets:
            stage = bet.backs[1] if bet.backs else 0
            if bet.backs:
                backed = spread.stacks[place.line]
                backed.spot.stake = _stake_on(spread, place.line, line.bets[0])
                backed.is_down, backed.spot.stage = True, stage
            amount, wanted = amount_of(spread, place), _stake_on(spread, at, bet)
            found.append(Placing(bet, amount, wanted, rates[stage], line.most))
        at += line.most
    return found


def _stake_on(spread: Spread, at: int, bet: Bet) -> int:
    return wanted_on(spread, at, next(phase for phase in count() if bet.terms.phases >> phase & 1))


@lru_cache(1000)
def _rates(game: Playable, name: str, most: int) -> Mapping[int, float]:
    """Return how many bets reach each stage in a round, if `most` of them are kept going."""
    if not game.bets_last:
        return {0: 1.0}
    bet, positions = game.named[name], list[Position]([(0, ())])
    numbers = {positions[0]: 0}
    moves = defaultdict[tuple[int, int], float](float)
    arrivals = defaultdict[tuple[int, int], float](float)  # by position and stage
    for at, (phase, stages) in enumerate(positions):  # which grows as it goes
        if len(stages) < most and bet.terms.phases >> phase & 1:
            stages, arrivals[at, 0] = (*stages, 0), 1
        for chance, next_phase, returned in game.transitions(phase, [(bet, s) for s in stages]):
            kept = [(old, ~back) for old, back in zip(stages, returned, strict=True) if back < 0]
            for old, new in kept:
                if new != old:
                    arrivals[at, new] += chance
            after = next_phase, tuple(sorted(new for _, new in kept))
            if after not in numbers:
                numbers[after] = len(positions)
                positions.append(after)
            moves[numbers[after], at] += chance
    balance = -np.eye(len(positions))
    for cell, chance in moves.items():
        balance[cell] += chance
    balance[0] = 1  # one equation is spare, and gives way to the sum of the shares
    shares = np.linalg.solve(balance, np.eye(len(positions))[0])
    rates = defaultdict[int, float](float)
    for (at, stage), arrived in arrivals.items():
        rates[stage] += float(shares[at]) * arrived
    return rates


def shares_of_wagers(pit: Pit, entries: Entries) -> tuple[tuple[Bet, Fraction], ...]:
    placed = _placings(pit, entries, 1)
    total = sum(each.per_round for each in placed)
    return tuple((each.bet, Fraction(each.per_round / total)) for each in placed)


def loss_a_round(choice: Choice, stake: int) -> float:
    """Return the mean loss in cents. It allows for `max_total` only if no bet lasts."""
    placed = placings(choice, stake)
    if choice.layout and not any(each.bet.lasts for each in placed):
        spread = spread_of(choice.pit, choice.layout, stake)
        plan_bets(spread, 0, UNLIMITED)
        stakes = (stack.spot.stake for stack in spread.stacks)
        placed = [each._replace(stake=cut) for each, cut in zip(placed, stakes, strict=True)]
    return sum(each.per_round * each.loss(choice.pit.game) for each in placed)


def fullest_total(placed: Iterable[Placing]) -> int:
    """Return the most that these can have on the layout at once, or a little more."""
    stakes = defaultdict[str, list[int]](list)
    counts = {}
    for each in placed:
        counts[each.bet.logged_name] = each.most_at_once
        copies = 1 if each.bet.backs else each.most_at_once  # each point has one bet of odds
        stakes[each.bet.logged_name] += [each.stake] * copies
    return sum(sum(sorted(stakes[name])[-most:]) for name, most in counts.items())


def is_cut(choice: Choice, placed: Iterable[Placing]) -> bool:
    """Return whether the pit's `max_total` can leave a bet of the layout short."""
    return bool(choice.layout) and fullest_total(placed) > choice.pit.max_total


def net_results(game: Playable, stakes: Iterable[tuple[Bet, int]]) -> dict[int, Fraction]:
    """Return the chance of each gain or loss in cents, on bets that one draw resolves together."""
    nets, total = [0] * len(game.weights), sum(game.weights)
    for bet, stake in stakes:
        for result in range(len(nets)):
            nets[result] += scale(stake, bet.returns[result], bet.denominator) - stake
    weights = defaultdict[int, int](int)
    for net, weight in zip(nets, game.weights, strict=True):
        weights[net] += weight
    return {net: Fraction(weight, total) for net, weight in weights.items()}
