"""Reads an entry under `players`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import chain

from casino.core.errors import Problem, quote
from casino.core.money import MILLION, UNLIMITED
from casino.core.names import fold
from casino.core.random_values import RandomValue
from casino.floor.state import Traits
from casino.floor.stopping import MOST_MULTIPLE, StatedMoney
from casino.floor.strategies import BOLD, FLAT, HI_LO, least_stake
from casino.reading import limits, values
from casino.reading.notes import doubt, note_idle_key
from casino.reading.section import Section
from casino.reading.tree import Node
from casino.scenario import layout_checks
from casino.scenario.amounts import (
    millionths,
    read_duration,
    read_funds,
    read_margin,
    read_money,
    read_positive_money,
    read_random,
    stated_share,
)
from casino.scenario.choices import NOTHING, GroupKeys, check_policy, read_choices, usual_choice
from casino.scenario.code import Code
from casino.scenario.group_model import NO_LIMIT, Choice, Group
from casino.scenario.long_run import funds_span
from casino.scenario.pit_model import Pit
from casino.scenario.playing import counts_cards
from casino.scenario.schedules import Opening, expected_arrivals, read_schedule


def read_group(
    section: Section,
    pits: Mapping[str, Pit | None],
    opening: Opening,
    behaviour: Code | None,
    has_processes: bool,
) -> Group:
    """Return the group, and leave its problems in `section`. A faulty one of `pits` is None."""
    name = section.node.key
    with section.noting():
        name = section.node.read_key(values.name)
    choices: tuple[Choice, ...] = ()
    leaves, stated, may_move = Fraction(1), GroupKeys(section, {}), False
    with section.noting():
        choices, leaves, stated, may_move = read_choices(section, pits, behaviour)
    check_policy(section)
    traits = Traits(
        bankroll=section.get(
            "bankroll", lambda node: read_funds(node, read_money), StatedMoney(NOTHING)
        ),
        goal=section.get("goal", lambda node: read_random(node, _goal, round_step=100), NO_LIMIT),
        win_goal=section.get("win_goal", read_margin, StatedMoney(NO_LIMIT)),
        stop_loss=section.get("stop_loss", _read_stop_loss, StatedMoney(NO_LIMIT)),
        buy_in=section.get(
            "buy_in", lambda node: read_funds(node, read_positive_money), StatedMoney(NO_LIMIT)
        ),
        patience=section.get("patience", read_duration, NO_LIMIT),
        priced_out_at=section.read("priced_out_at", _read_multiple),
    )
    usual = None
    if (
        choices
        and not section.problems
        and (traits.bankroll.is_relative or traits.buy_in.is_relative)
    ):
        key = "bankroll" if traits.bankroll.is_relative else "buy_in"
        usual = section.get(key, lambda node: usual_choice(node, stated, choices), None)
    has_stake = any("stake" in each for each in chain([section], *stated.at.values()))
    if behaviour and not has_stake and "priced_out_at" not in section:  # it has no usual stake
        traits = traits._replace(priced_out_at=RandomValue.fixed(MOST_MULTIPLE))
    group = Group(
        name=name,
        count=section.value("count", values.whole(0, limits.PLAYERS), 0),
        arrivals=section.get(
            "arrivals", lambda node: read_schedule(node, values.rate, opening), None
        ),
        choices=choices,
        leaves=leaves,
        traits=traits,
        comps=section.parse("comps", stated_share),
        loss_rebate=section.parse("loss_rebate", stated_share),
        behaviour=behaviour,
        may_move=may_move,
        weighs_seats=len(choices) > 1 and "table" in section and not section["table"].is_mapping,
        usual_choice=usual,
    )
    # A pit that no key names, and that does not suit them, is refused only on a move to it.
    named = {*stated.at, *(each.pit.name for each in choices if each.weight or each.onward)}
    suitable = (c for c in choices if c.pit.name in named or not any(_faults(group, c)))
    group = replace(group, choices=tuple(suitable))
    # A misspelt or faulty key would make these checks complain of the same fault twice.
    if not section.problems:
        _check_complete(stated, group, has_processes)
    starts_at_goal = (
        "goal" in section and funds_span(group, traits.bankroll)[0] >= traits.goal.span[1]
    )
    if starts_at_goal and not section.problems:
        doubt(
            section["goal"].where,
            f"all of {name} come in with their goal reached, and never bet. 'goal' is the "
            "balance at which to stop; for a gain, write 'win_goal'",
        )
    if not section.problems:
        _check_ends(section, group, opening.duration_ms)
    if not section.problems and not has_processes:  # a process may close any pit
        _note_idle_then(section, group, opening.duration_ms)
    return group


def _goal(text: str) -> int:
    if text.lstrip("$ ").startswith("+"):
        raise ValueError(
            f"{quote(text)} reads as a gain, but 'goal' is the balance at which to stop; for a "
            "gain, write 'win_goal'"
        )
    return values.money(text)


def _read_stop_loss(node: Node) -> StatedMoney:
    margin = read_margin(node)
    if margin.is_relative and margin.amount.typical > MILLION:
        raise node.error("nobody can lose more than 100% of their bankroll")
    return margin


def _read_multiple(node: Node) -> RandomValue:
    return read_random(
        node, lambda text: MOST_MULTIPLE if fold(text) == "never" else millionths(text)
    )


def _check_complete(stated: GroupKeys, group: Group, has_processes: bool) -> None:
    section = stated.group
    if "count" not in section and "arrivals" not in section and not has_processes:
        section.complain("count", "give 'count' (present from the start) or 'arrivals'")
    for choice in group.choices:
        pit, policy = choice.pit, choice.policy
        if "bankroll" not in section and (policy.strategy, policy.base) != (FLAT, NOTHING):
            section.complain("bankroll", "'bankroll' is missing; it needs an amount")
        for key, cause in _faults(group, choice):
            node = stated.holder(pit, key).node
            section.problems.append(Problem(node.entries.get(key, node).where, cause))


def _faults(group: Group, choice: Choice) -> Iterator[tuple[str, str]]:
    """Yield the key and the cause of each fault in how the group bets at one pit."""
    pit, strategy = choice.pit, choice.policy.strategy
    if group.behaviour and strategy != FLAT:
        yield "stake", "a behaviour chooses the stakes, so there can be no strategy too"
    if strategy == BOLD and not group.has_goal:
        yield "stake", "bold play stakes what would reach the goal, so it needs a 'goal'"
    if strategy == HI_LO and not pit.game.keeps_count:
        yield "stake", f"hi_lo counts the cards, as at blackjack, but {pit.name} keeps no count"
    if _least_stake(choice) and 0 in pit.max_bets.values:
        yield "stake", f"{pit.name} has max_bet 0, so it takes only 'stake: 0'"
    if choice.layouts:
        for cause in layout_checks.faults(choice):
            yield "layout" if choice.layout else "stake", cause


def _least_stake(choice: Choice) -> int:
    return least_stake(choice.policy.strategy, choice.policy.base.span[0], choice.pit.min_bet)


def _why_endless(group: Group, choice: Choice) -> str:
    """Return why money alone might never end their play there, or "" if it would."""
    if group.behaviour:
        return ""  # it can return
    if choice.watches:
        return "the count at which they bet may never come"
    if counts_cards(choice) and not group.has_goal:
        return "a counter may have the edge"
    if choice.layout:
        return layout_checks.why_endless(group, choice)
    if not _least_stake(choice):
        return "they stake nothing"
    if choice.edge == 0 and not any(choice.pit.game.returns(b).variance for b, _ in choice.bets):
        return "their bets always push"
    if choice.edge <= 0 and not group.has_goal:
        return "the house has no edge on their bets"
    return ""


def _check_ends(section: Section, group: Group, duration_ms: int) -> None:
    if group.arrivals and duration_ms == UNLIMITED:
        section.complain("arrivals", "arrivals never end without a 'duration' for the floor")
    elif expected_arrivals(group.arrivals, duration_ms) > limits.ARRIVALS:
        section.complain("arrivals", f"too many players: the limit is {limits.ARRIVALS:,} arrivals")
    open_ended = [c for c in group.choices if c.pit.is_open_ended]
    for choice in open_ended:
        if choice.has_no_limit and (why := _why_endless(group, choice)):
            cause = (
                f"this visit could never end, as {why}; give 'rounds' or 'stay', or a 'duration'"
            )
            section.problems.append(Problem(section.node.where, cause))
    # Without `leave`, only money ends the visit. Pits at which it stands still do no harm.
    onward = [each for each in open_ended if each.onward]
    whys = [why for each in onward if (why := _why_endless(group, each))]
    is_drained = len(whys) < len(onward) and (group.has_goal or min(e.edge for e in onward) >= 0)
    if not group.leaves and whys and not is_drained:
        section.complain(
            "then",
            f"these guests can never leave: 'then' has no weight for 'leave', and {whys[0]}. Add "
            "'leave', or give the floor a 'duration'",
        )


def _note_idle_then(section: Section, group: Group, duration_ms: int) -> None:
    """Note a `then` that is never drawn, since no time, rounds or closing ends a sitting."""
    firsts = [choice for choice in group.choices if choice.weight or group.wanders]
    if any(choice.onward for choice in group.choices) and all(
        choice.has_no_limit and not choice.pit.closes_before(duration_ms) for choice in firsts
    ):
        note_idle_key(
            section["then"].where,
            f"'then' has no effect for {group.name}, who would never move on from "
            f"{firsts[0].pit.name}: they have no 'stay' or 'rounds' there, and it does not close "
            "before the floor. Give one of those, or remove 'then'",
        )
