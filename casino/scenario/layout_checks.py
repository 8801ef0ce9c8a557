"""Faults and oddities in a layout that show only beside its table and its group."""

from collections.abc import Iterator

from casino.core.money import UNLIMITED, scale
from casino.floor.layouts import plan_bets, wanted_on
from casino.floor.strategies import BOLD
from casino.games.rounds import FIRST_PHASE
from casino.reading import limits
from casino.scenario.group_model import Choice, Group, place_names
from casino.scenario.long_run import (
    fullest_total,
    loss_a_round,
    net_results,
    placings,
    spread_of,
    typical_stake,
    usual_stake_of,
)
from casino.wording.amounts import dollars, percent


def faults(choice: Choice) -> Iterator[str]:
    pit = choice.pit
    if choice.layout and choice.policy.strategy == BOLD:
        yield "bold play works out the stake of one bet, so it goes with 'bets', not 'layout'"
    if choice.policy.strategy.parameter == "base" and not choice.policy.base.span[1]:
        yield f"the stake must be above zero at {pit.name}"
    if max(pit.min_bets.values) > limits.LAYOUT_MINIMUM:
        yield f"min_bet at {pit.name} may be at most {dollars(limits.LAYOUT_MINIMUM)} here"
    elif choice.layout:
        yield from _crowded_out(choice)


def _crowded_out(choice: Choice) -> Iterator[str]:
    """Yield a fault if a bet finds no room in the first two phases, even at the lowest stake."""
    pit = choice.pit
    spread = spread_of(pit, choice.layout, max(1, choice.policy.base.span[0]))
    names, wanted, placed = place_names(choice.layout), list[str](), set[str]()
    for phase in (0, 1):
        plan_bets(spread, phase, UNLIMITED)
        for at, (name, stack) in enumerate(zip(names, spread.stacks, strict=True)):
            if not stack.is_down and wanted_on(spread, at, phase):
                wanted.append(name)
            if stack.spot.stake:
                placed.add(name)
        for stack in spread.stacks:  # a bet that is only for the first phase stays for the second
            if stack.spot.stake and stack.bet.terms.phases == FIRST_PHASE and not phase:
                stack.is_down, stack.spot.stage = True, 1
                spread.staked += stack.spot.stake
    if left_out := [name for name in wanted if name not in placed]:
        yield (
            f"this layout can never meet the limits of {pit.name}: the other bets use up its "
            f"max_total of {dollars(pit.max_total)}, and leave nothing for {left_out[0]}"
        )


def _is_one_draw(choice: Choice) -> bool:
    """Return whether one draw from a pay table resolves every bet of the layout."""
    return bool(choice.pit.game.weights) and not choice.why_dependent


def why_endless(group: Group, choice: Choice) -> str:
    """Return why money alone might never end a visit, or "" if it would."""
    placed = placings(choice, typical_stake(group, choice))
    stakes = [(each.bet, each.stake) for each in placed]
    if _is_one_draw(choice) and not any(net_results(choice.pit.game, stakes)):
        return "their bets cancel out"
    if not group.has_goal and loss_a_round(choice, typical_stake(group, choice)) <= 1e-9:
        return "the house has no edge on their bets"
    return ""


def remarks(group: Group, choice: Choice) -> Iterator[str]:
    """Yield warnings of how the table changes the layout's amounts, if the stake is fixed."""
    if not choice.policy.base.is_fixed or choice.policy.strategy.parameter != "base":
        return
    pit, stake = choice.pit, typical_stake(group, choice)
    placed = placings(choice, stake)
    for each in placed:
        if each.stake and (edge := each.loss(pit.game) / each.stake) > float(each.bet.edge) + 1e-12:
            name = each.bet.name if each.bet.backs else each.bet.logged_name
            yield (
                f"on a stake of {dollars(each.stake)}, payouts of {name} at {pit.game.name} round "
                f"down to a cent, which raises its edge from {percent(each.bet.edge, 3)} to "
                f"{percent(edge, 3)}"
            )
    if not choice.layout:
        return
    if (usual := usual_stake_of(choice, stake)) < pit.min_bet:
        raised = [f"{e.bet.logged_name} to {dollars(e.amount)}" for e in placed if not e.bet.backs]
        more = ", ..." if len(raised) > 5 else ""
        yield (
            f"the layout first puts down {dollars(usual)}, which is below the minimum of "
            f"{pit.name}, so it is raised in proportion: {', '.join(raised[:5])}{more}"
        )
    for each in placed:
        if not each.stake or (each.amount != UNLIMITED and each.stake < each.amount):
            name, point = each.bet.logged_name, each.bet.name.partition(":")[2]
            if not each.bet.backs:
                yield f"{name} is cut to {dollars(pit.max_bet)}, the max_bet of {pit.name}"
            elif each.stake:
                yield f"{name} is cut to {dollars(each.stake)} on the {point}, its limit"
            else:
                yield f"{pit.name} allows no odds, so {name} is never put down"
    if fullest_total(placed) > pit.max_total:
        yield (
            f"the layout can come to {dollars(fullest_total(placed))}, so its later bets are cut "
            f"to fit the max_total of {pit.name}, {dollars(pit.max_total)}"
        )


def largest_win(choice: Choice, stake: int) -> int:
    """Return the most cents that a player wins in a round. Bets that last count one at a time."""
    game, placed = choice.pit.game, placings(choice, stake)
    if choice.layout and _is_one_draw(choice):
        return max(net_results(game, [(each.bet, each.stake) for each in placed]))
    return max(scale(e.stake, max(e.bet.returns), e.bet.denominator) - e.stake for e in placed)
