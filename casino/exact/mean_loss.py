"""What flat bettors lose a round in the long run, for as long as their money lasts."""

from typing import NamedTuple

import numpy as np

from casino.core.money import UNLIMITED, scale
from casino.floor.layouts import Spread, plan_bets
from casino.scenario.flat_stakes import seated_bases
from casino.scenario.group_model import Choice, Group, place_names
from casino.scenario.long_run import is_cut, loss_a_round, placings, spread_of

MOST_POSITIONS = 2000  # for all of a group's stakes together
RESTART = 1e-9


class Down(NamedTuple):
    """A bet on one place of a layout."""

    bet: int  # among those of the place
    stage: int
    stake: int


Position = tuple[int, tuple[Down | None, ...]]  # the table's phase, and each place's bet


def mean_loss_a_round(group: Group, choice: Choice) -> float | None:
    """Return the mean in cents over the guests who sit down, or None if it is not known."""
    if not (bases := seated_bases(group, choice)):
        return None
    mean = 0.0
    for base, share in bases.items():
        placed = placings(choice, base)
        if is_cut(choice, placed) and any(each.bet.lasts for each in placed):
            loss = _loss_within_max_total(choice, base, MOST_POSITIONS // len(bases))
        else:
            loss = loss_a_round(choice, base)
        if loss is None:
            return None
        mean += share * loss
    return mean


def _loss_within_max_total(choice: Choice, base: int, most_positions: int) -> float | None:
    """Solve the layout as one Markov chain, since each bet gets the room that the others leave."""
    game, spread = choice.pit.game, spread_of(choice.pit, choice.layout, base)
    bets = {entry.name: entry.bets for entry in choice.layout}
    offered = [bets[name] for name in place_names(choice.layout)]
    positions: list[Position] = [(0, (None,) * len(spread.stacks))]
    numbers = {positions[0]: 0}
    moves, losses = np.zeros((most_positions, most_positions)), np.zeros(most_positions)
    for at, (phase, downs) in enumerate(positions):  # which grows as it goes
        filled = _with_new_bets(spread, phase, downs)
        placed = [(place, down) for place, down in enumerate(filled) if down]
        stages = [(offered[place][down.bet], down.stage) for place, down in placed]
        for chance, next_phase, returned in game.transitions(phase, stages):
            kept: list[Down | None] = [None] * len(downs)
            for (place, down), (bet, _), back in zip(placed, stages, returned, strict=True):
                if back < 0:
                    kept[place] = down._replace(stage=~back)
                else:
                    losses[at] += chance * (down.stake - scale(down.stake, back, bet.denominator))
            after = next_phase, tuple(kept)
            if after not in numbers:
                if len(positions) == most_positions:
                    return None
                numbers[after] = len(positions)
                positions.append(after)
            moves[numbers[after], at] += chance
    # Early luck may settle for good which bet is cut, so the chain can have several steady states.
    # A very rare fresh start weighs each of them by its chance.
    size = len(positions)
    start = np.eye(1, size)[0]
    shares = np.linalg.solve(np.eye(size) - (1 - RESTART) * moves[:size, :size], start)
    return float(shares @ losses[:size] / shares.sum())


def _with_new_bets(
    spread: Spread, phase: int, downs: tuple[Down | None, ...]
) -> tuple[Down | None, ...]:
    """Return the layout once the player has put down what the floor's own rule lets them."""
    spread.staked = sum(down.stake for down in downs if down)
    for stack, down in zip(spread.stacks, downs, strict=True):
        stack.is_down = down is not None
        if down:
            stack.spot.stage, stack.spot.stake = down.stage, down.stake
    if not plan_bets(spread, phase, UNLIMITED):
        return downs
    filled = list(downs)
    for at, (place, stack) in enumerate(zip(spread.layout.places, spread.stacks, strict=True)):
        if stack.spot.stake and not stack.is_down:
            bet = next(number for number, each in enumerate(place.bets) if each is stack.bet)
            filled[at] = Down(bet, 0, stack.spot.stake)
    return tuple(filled)
