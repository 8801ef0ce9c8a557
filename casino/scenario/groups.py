"""Reads an entry under `players`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from casino.core.errors import Problem, ScenarioError, quote
from casino.core.money import UNLIMITED
from casino.core.random_values import RandomValue
from casino.floor.state import Traits
from casino.floor.strategies import BOLD, FLAT, HI_LO, STRATEGIES, Strategy, least_stake
from casino.games.playable import Bet
from casino.reading import limits, values
from casino.reading.notes import is_stored_run, warn
from casino.reading.section import Section
from casino.reading.tree import Node, gather
from casino.scenario import keys, layout_checks
from casino.scenario.amounts import (
    read_duration,
    read_money,
    read_random,
    read_share,
    read_weighted,
)
from casino.scenario.arrivals import expected_arrivals, read_arrivals
from casino.scenario.layouts import odds_without_line, read_layout
from casino.scenario.long_run import shares_of_wagers
from casino.scenario.model import NO_LIMIT, Choice, Group, Pit
from casino.scenario.playing import counts_cards, read_ramp, with_way_of_playing

NOTHING = RandomValue.fixed(0)
UNUSED_STAKE = (
    "'stake' has no effect, since every amount of the layout is fixed; write an amount as a "
    "multiple, such as 1x, to have it follow the stake"
)


class Stake(NamedTuple):
    strategy: Strategy = FLAT
    base: RandomValue = NOTHING
    share: RandomValue = NOTHING
    whole: int = 1
    ramp: tuple[int, ...] = ()


def read_group(
    section: Section, pits: Mapping[str, Pit | None], opens_clock_ms: int, duration_ms: int
) -> Group:
    """Problems are left in `section`. A pit that had problems of its own is None."""
    name = section.node.key
    with section.noting():
        name = section.node.read_key(values.name)
    choices: tuple[Choice, ...] = ()
    with section.noting():
        choices = with_way_of_playing(section, _read_choices(section, pits))
    usual = min((choice.pit.min_bet for choice in choices), default=1)
    stake = section.get("stake", _read_stake, Stake(base=RandomValue.fixed(usual or 1)))
    if choices and choices[0].layout and not any(each.multiple for each in choices[0].layout):
        if "stake" in section:
            warn(section["stake"].where, UNUSED_STAKE)
        stake, usual = Stake(base=RandomValue.fixed(1)), 1
    traits = Traits(
        bankroll=section.get("bankroll", read_money, NOTHING),
        base=stake.base,
        goal=section.get("goal", lambda node: read_random(node, _goal, round_step=100), NO_LIMIT),
        stop_loss=section.get("stop_loss", _read_positive_money, NO_LIMIT),
        stay=section.get("stay", read_duration, NO_LIMIT),
        buy_in=section.get("buy_in", _read_positive_money, NO_LIMIT),
        patience=section.get("patience", read_duration, NO_LIMIT),
    )
    group = Group(
        name=name,
        count=section.value("count", values.whole(0, limits.PLAYERS), 0),
        arrivals=section.get("arrivals", lambda node: read_arrivals(node, opens_clock_ms), ()),
        choices=choices,
        traits=traits,
        strategy=stake.strategy,
        share=stake.share,
        whole=stake.whole,
        ramp=stake.ramp,
        rounds=section.value("rounds", values.whole(0, limits.ROUNDS), UNLIMITED),
    )
    # A misspelt or faulty key would make these checks complain of the same fault twice.
    if not section.problems:
        _check_complete(section, group, usual)
    if not section.problems:
        _check_ends(section, group, duration_ms)
    return group


def _goal(text: str) -> int:
    if text.lstrip("$ ").startswith("+") and not is_stored_run():
        raise ValueError(
            f"{quote(text)} reads as a gain, but 'goal' is the balance at which to stop. There is "
            "no 'win_goal', so give the bankroll plus the gain, without the sign"
        )
    return values.money(text)


def _read_positive_money(node: Node) -> RandomValue:
    if not (amount := read_money(node)).span[0]:
        raise node.error("the amount must be above zero")
    return amount


def _read_stake(node: Node) -> Stake:
    if not node.is_mapping or node.entries.keys() & keys.RANDOM:
        return Stake(base=read_money(node))
    with Section(node, keys.STAKE) as section:
        strategy = section["strategy"].one_of(STRATEGIES, "strategy")
        needed = strategy.parameter, "ramp" if strategy == HI_LO else None
        for key in ("base", "share", "ramp"):
            if (key in section) != (key in needed) and not section.problems:
                verb = "takes no" if key in section else "needs a"
                section.complain(key, f"the strategy {section['strategy'].text} {verb} '{key}'")
        base = section.get("base", _read_positive_money, NOTHING)
        share = section.get("share", read_share, (NOTHING, 1))
        return Stake(strategy, base, *share, section.get("ramp", read_ramp, ()))


def _read_choices(section: Section, pits: Mapping[str, Pit | None]) -> tuple[Choice, ...]:
    if "table" in section:
        weighted = read_weighted(section["table"])
        names = {name: name for name in pits}
        named = gather(lambda item: item[0].one_of(names, "table"), weighted)
        weights: dict[str, Fraction] = defaultdict(Fraction)
        for name, (_, weight) in zip(named, weighted, strict=True):
            weights[name] += weight
    elif len(pits) == 1:
        weights = dict.fromkeys(pits, Fraction(1))
    elif section.problems or not pits:
        return ()
    else:
        raise section.node.error(f"'table' is missing; choose from {', '.join(list(pits)[:20])}")
    chosen = [pit for name, weight in weights.items() if weight and (pit := pits[name])]
    if any(pits[name] is None for name in weights):
        return ()
    if "layout" in section:
        if "bets" in section:
            raise section["layout"].error("give 'bets' (one a round) or 'layout', not both")
        layouts = gather(lambda pit: (pit, read_layout(section["layout"], pit)), chosen)
        return tuple(
            Choice(pit, weights[pit.name], shares_of_wagers(pit, entries), entries)
            for pit, entries in layouts
        )
    bets = _read_bets(section["bets"], chosen) if "bets" in section else {}
    return tuple(
        Choice(pit, weights[pit.name], _shared_out(bets.get(pit.name) or _first_family(pit)))
        for pit in chosen
    )


WeightedBets = list[tuple[list[Bet], Fraction]]


def _first_family(pit: Pit) -> WeightedBets:
    return [(next(iter(pit.game.families.values())), Fraction(1))]


def _read_bets(node: Node, pits: list[Pit]) -> dict[str, WeightedBets]:
    """At each table, the group picks among those of its bets that the game there offers."""
    wanted: dict[str, WeightedBets] = {pit.name: [] for pit in pits}

    def add(entry: tuple[Node, Fraction]) -> None:
        item, weight = entry
        refusals: list[Problem] = []
        for pit in pits:
            try:
                members = item.read(pit.game.find_bets)
            except ScenarioError as error:
                refusals += error.problems
            else:
                if members[0].backs:
                    raise item.error(odds_without_line(members[0]))
                wanted[pit.name] += [(members, weight)] if weight else []
        if len(refusals) == len(pits):
            raise ScenarioError(refusals)

    gather(add, read_weighted(node))
    for pit in pits:
        if not wanted[pit.name]:
            raise node.error(f"none of these bets is offered at {pit.name} ({pit.game.name})")
    return wanted


def _shared_out(wanted: WeightedBets) -> tuple[tuple[Bet, Fraction], ...]:
    total = sum(weight for _, weight in wanted)
    chances: dict[str, tuple[Bet, Fraction]] = {}
    for members, weight in wanted:
        each = weight / total / len(members)
        for bet in members:
            chances[bet.name] = bet, chances[bet.name][1] + each if bet.name in chances else each
    return tuple(chances.values())


def _check_complete(section: Section, group: Group, usual_stake: int) -> None:
    if "count" not in section and "arrivals" not in section:
        section.complain("count", "give 'count' (present from the start) or 'arrivals'")
    if "stake" not in section and not usual_stake:
        cause = "'stake' is missing, and the table has no min_bet to use instead"
        if "layout" in section:
            cause += "; an amount such as 2x is a multiple of the group's stake, not of another bet"
        section.complain("stake", cause)
    if "bankroll" not in section and (group.strategy, group.traits.base) != (FLAT, NOTHING):
        section.complain("bankroll", "'bankroll' is missing; it needs an amount")
    if group.strategy == BOLD and "goal" not in section:
        section.complain(
            "stake", "bold play stakes what would reach the goal, so it needs a 'goal'"
        )
    for pit in (choice.pit for choice in group.choices if not choice.pit.game.has_decisions):
        if group.strategy == HI_LO:
            section.complain(
                "stake", f"hi_lo counts the cards at blackjack, but {pit.name} has none"
            )
    for choice in (choice for choice in group.choices if choice.layouts):
        for fault in layout_checks.faults(group, choice):
            section.complain("layout" if choice.layout else "stake", fault)


def _why_endless(group: Group, choice: Choice, least: int, has_goal: bool) -> str:
    if counts_cards(group, choice) and not has_goal:
        return "a counter may have the edge"
    if choice.layout:
        return layout_checks.why_endless(group, choice, has_goal)
    if not least:
        return "they stake nothing"
    if choice.edge == 0 and not any(choice.pit.game.returns(b).variance for b, _ in choice.bets):
        return "their bets always push"
    return "the house has no edge on their bets" if choice.edge <= 0 and not has_goal else ""


def _check_ends(section: Section, group: Group, duration_ms: int) -> None:
    if group.arrivals and duration_ms == UNLIMITED:
        section.complain("arrivals", "arrivals never end without a 'duration' for the floor")
    elif expected_arrivals(group.arrivals, duration_ms) > limits.ARRIVALS:
        section.complain("arrivals", f"too many players: the limit is {limits.ARRIVALS:,} arrivals")
    for choice in group.choices:
        pit = choice.pit
        least = least_stake(group.strategy, group.traits.base.span[0], pit.min_bet)
        if least > pit.max_bet:
            section.complain("stake", f"{pit.name} has max_bet 0, so it takes only 'stake: 0'")
        if "rounds" in section or "stay" in section or not pit.shifts:
            continue
        if pit.shifts[-1].closes_ms != UNLIMITED:
            continue
        if not (why := _why_endless(group, choice, least, "goal" in section)):
            continue
        cause = f"this visit could never end, as {why}; give 'rounds' or 'stay', or a 'duration'"
        section.problems.append(Problem(section.node.where, cause))
