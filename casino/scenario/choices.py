"""Reads where a group plays, and how they stake and bet at each of those pits."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack, nullcontext, suppress
from fractions import Fraction
from typing import NamedTuple

from casino.core.errors import Problem, ScenarioError, quote
from casino.core.money import UNLIMITED
from casino.core.names import fold
from casino.core.random_values import RandomValue
from casino.floor.state import Policy
from casino.floor.strategies import FLAT, HI_LO, STRATEGIES
from casino.games.family import Bet
from casino.reading import limits, values
from casino.reading.notes import doubt, note_idle_key
from casino.reading.section import Section
from casino.reading.tree import Node, gather
from casino.scenario import keys
from casino.scenario.amounts import (
    read_duration,
    read_money,
    read_positive_money,
    read_share,
    read_weighted,
    wrong_total,
)
from casino.scenario.code import Code, permission
from casino.scenario.group_model import NO_LIMIT, Choice, Entries
from casino.scenario.layouts import odds_without_line, read_layout
from casino.scenario.long_run import shares_of_wagers, usual_stake_of
from casino.scenario.pit_model import Pit
from casino.scenario.pit_names import Pits, entries_by_pit, weights_by_pit
from casino.scenario.playing import as_played, read_ramp, refuse_unused_play

LEAVE = "leave"
_rounds = values.whole(0, limits.ROUNDS)
WeightedBets = list[tuple[list[Bet], Fraction]]
Wagering = tuple[tuple[tuple[Bet, Fraction], ...], Entries]  # as a `Choice` holds them
NOTHING = RandomValue.fixed(0)
ONE_CENT = Policy(FLAT, RandomValue.fixed(1), NOTHING, 1, ramp=(), rounds=UNLIMITED, stay=NO_LIMIT)


class GroupKeys(NamedTuple):
    """A group's keys, and those that its `at` puts in their place at some pits."""

    group: Section
    at: Mapping[str, list[Section]]  # of those for one pit, the first to state a key holds

    def holder(self, pit: Pit, *names: str) -> Section:
        """Return the section that says what holds at the pit, of keys that replace each other."""
        for own in self.at.get(pit.name, ()):
            if any(name in own.node.entries for name in names):
                return own
        return self.group

    def shared_out(self, pits: list[Pit], *names: str) -> dict[Section, list[Pit]]:
        found = defaultdict[Section, list[Pit]](list)
        for pit in pits:
            found[self.holder(pit, *names)].append(pit)
        return found


def read_choices(
    section: Section, pits: Mapping[str, Pit | None], behaviour: Code | None
) -> tuple[tuple[Choice, ...], Fraction, GroupKeys, bool]:
    """Return the choices, the weight of leaving, the keys, and whether a behaviour may move them.

    A faulty one of `pits` is None.
    """
    if not pits:
        raise ScenarioError([])  # the cause is already noted
    first = section.get("table", lambda node: _read_table(node, pits), None)
    if "table" not in section and len(pits) == 1:
        first = dict.fromkeys(pits, Fraction(1))
    elif "table" not in section and not section.problems:
        raise section.node.error(f"'table' is missing; choose from {', '.join(list(pits)[:20])}")
    then = section.get("then", lambda node: _read_then(node, pits), dict[str, Fraction]())
    leaves = then.pop(LEAVE, Fraction()) if "then" in section else Fraction(1)
    if not first or any(pits[name] is None for name in first | then):
        raise ScenarioError([])  # the cause is already noted
    played = [name for weights in (first, then) for name, weight in weights.items() if weight]
    with ExitStack() as stack:
        entries = section.get("at", lambda node: list(node.entries.values()), [])
        by_pit = entries_by_pit(entries, pits)
        sections = {entry.key: stack.enter_context(Section(entry, keys.AT)) for entry in entries}
        at = {name: [sections[entry.key] for entry in own] for name, own in by_pit.items()}
        reached = {entry.key for name in first | then for entry in by_pit.get(name, ())}
        for entry in entries:
            if entry.key not in reached and not behaviour:
                note_idle_key(
                    entry.where,
                    f"'at' has no effect for {section.node.key}, as no 'table' or 'then' leads to "
                    f"{entry.key}; name it in one of them, or remove this entry",
                )
        for each in (section, *sections.values()):
            if behaviour or "layout" in each:
                each.allow_none("bets", "stake")
        may_move = permission(section["behaviour"], "may_move") if behaviour else False
        others = [*at, *(pits if may_move else ())] if behaviour else []
        named = {name: pit for name in played + others if (pit := pits[name])}
        if may_move is None:  # a table with a closing time is ready for movers at no cost
            may_move = not any(pit.is_open_ended for pit in pits.values() if pit)
        chosen = list(filter(None, ({**named, **pits} if may_move else named).values()))
        stated = GroupKeys(section, at)
        betting = _read_betting(stated, chosen, pits.keys() - set(played))
        policies = _read_policies(stated, chosen, betting)
        # The default stake at the named pits does not depend on the rest.
        policies |= _read_policies(stated, list(named.values()), betting)
        choices, by_play = [], stated.shared_out(chosen, "play")
        for pit in chosen:
            weight, onward = first.get(pit.name, Fraction()), then.get(pit.name, Fraction())
            choice = Choice(pit, weight, onward, policies[pit.name], *betting[pit.name])
            playing, erring = stated.holder(pit, "play"), stated.holder(pit, "mistakes")
            holders = playing, erring, stated.holder(pit, "bets", "layout")
            # An unnamed pit that their `play` does not suit is refused only on a move to it.
            with nullcontext() if pit.name in named else suppress(ScenarioError):
                choices.append(as_played(choice, section, *holders, by_play[playing]))
        for key in ("mistakes", "play"):
            refuse_unused_play(key, stated.shared_out(chosen, key))
    return tuple(choices), leaves, stated, may_move


def _read_table(node: Node, pits: Pits) -> dict[str, Fraction]:
    # Without weights, the floor itself weighs each pit by the seats that are open at the time.
    return weights_by_pit(read_weighted(node), pits, is_shared=node.is_mapping)


def _read_then(node: Node, pits: Pits) -> dict[str, Fraction]:
    if LEAVE in map(fold, pits):
        raise node.error(
            f"a table is called {quote(LEAVE)}, which here means going home; rename it"
        )
    advice = f" with the share who go home under '{LEAVE}'"
    weights = weights_by_pit(read_weighted(node, advice), pits, is_shared=True, words=[LEAVE])
    # Without `leave`, even a share that is missed by 1% may be meant for those who go home.
    if LEAVE not in weights and (total := sum(weights.values(), Fraction())) < 1:
        raise wrong_total(node, total, advice)
    return weights


def _read_betting(stated: GroupKeys, chosen: list[Pit], others: set[str]) -> dict[str, Wagering]:
    """Read each pit's bets or layout. At the `others`, `bets` hold only if they are offered."""
    found: dict[str, Wagering] = {}
    for pit in chosen:
        if pit.name in others and stated.holder(pit, "bets", "layout") is stated.group:
            found[pit.name] = _chances(_first_family(pit)), ()
            with suppress(ScenarioError):
                found[pit.name] = _chances(_read_bets(stated.group["bets"], [pit])[pit.name]), ()
    chosen = [pit for pit in chosen if pit.name not in found]

    def add(entry: tuple[Section, list[Pit]]) -> None:
        section, pits = entry
        if "layout" not in section:
            bets = _read_bets(section["bets"], pits) if "bets" in section else {}
            for pit in pits:
                found[pit.name] = _chances(bets.get(pit.name) or _first_family(pit)), ()
            return
        if "bets" in section:
            raise section["layout"].error("give 'bets' (one a round) or 'layout', not both")
        for pit, layout in gather(lambda pit: (pit, read_layout(section["layout"], pit)), pits):
            found[pit.name] = shares_of_wagers(pit, layout), layout

    gather(add, stated.shared_out(chosen, "bets", "layout").items())
    return found


def _read_policies(
    stated: GroupKeys, chosen: list[Pit], betting: dict[str, Wagering]
) -> dict[str, Policy]:
    def follows_stake(pit: Pit) -> bool:
        layout = betting[pit.name][1]
        return not layout or any(entry.multiple for entry in layout)

    stakes, has_behaviour = {}, "behaviour" in stated.group
    for section, pits in stated.shared_out(chosen, "stake").items():
        staked = list(filter(follows_stake, pits))
        usual = min((pit.min_bet for pit in staked), default=1)
        at_minimum = ONE_CENT._replace(base=RandomValue.fixed(usual or 1))
        stake = section.get("stake", _read_stake, at_minimum)
        for pit in staked:
            _doubt_odds_multiples(stated.holder(pit, "bets", "layout"), betting[pit.name][1], stake)
        # Beside a behaviour, a stake also says that a high minimum can price the group out.
        if "stake" in section and not staked and not has_behaviour:
            # Unless the stake only repeats them, the amounts may have been meant as its multiples.
            is_repeat = all(_repeats(stake, betting[pit.name][1]) for pit in pits)
            note = note_idle_key if is_repeat else doubt
            note(
                section["stake"].where,
                f"'stake' has no effect for {stated.group.node.key} at {pits[0].name}, since every "
                "amount of the layout is fixed; remove it, or write an amount as a multiple, such "
                "as 1x, to have it follow the stake",
            )
        if "stake" not in section and not (usual or section.problems or has_behaviour):
            cause = "'stake' is missing, and the table has no min_bet to use instead"
            if any(betting[pit.name][1] for pit in staked):
                cause += (
                    "; an amount such as 2x is a multiple of the group's stake, not of another bet"
                )
            section.complain("stake", cause)
        for pit in pits:
            stakes[pit.name] = stake if follows_stake(pit) else ONE_CENT
    return {
        pit.name: stakes[pit.name]._replace(
            rounds=stated.holder(pit, "rounds").value("rounds", _rounds, UNLIMITED),
            stay=stated.holder(pit, "stay").get("stay", read_duration, NO_LIMIT),
        )
        for pit in chosen
    }


def _repeats(stake: Policy, layout: Entries) -> bool:
    """Return whether the stake is always one of a fixed layout's amounts, or their total."""
    amounts = [entry.cents for entry in layout if entry.cents != UNLIMITED]
    is_steady = stake.strategy == FLAT and stake.base.is_fixed
    return is_steady and stake.base.span[0] in (*amounts, sum(amounts))


def _doubt_odds_multiples(section: Section, layout: Entries, stake: Policy) -> None:
    """Doubt "2x odds", which at a table is twice the line bet, but here twice the stake."""
    entries = {entry.name: entry for entry in layout}
    is_steady = stake.strategy == FLAT and stake.base.is_fixed
    for odds in (entry for entry in layout if entry.line and entry.multiple):
        line = entries[odds.line]
        line_is_the_stake = line.multiple == 1 or (is_steady and line.cents == stake.base.span[0])
        if not (odds.names_stake or line_is_the_stake):
            doubt(
                section["layout"].where,
                f"the multiple on {odds.name} would be of the group's stake, and not of the amount "
                f"on {odds.line}. For odds that follow the line bet, write both as amounts, or "
                f"write '{odds.line}: 1x' and give its amount as the 'stake'. For a multiple of "
                f"the stake, write '{odds.name}: {odds.multiple}x stake'",
            )


def check_policy(section: Section) -> None:
    """Note any fault in `stake`, `rounds` and `stay`, even where no pit has come to read them."""
    section.get("stake", _read_stake, None)
    section.value("rounds", _rounds, None)
    section.get("stay", read_duration, None)


def usual_choice(node: Node, stated: GroupKeys, choices: tuple[Choice, ...]) -> Choice:
    """Return the choice whose usual stake a multiple such as 20x, at `node`, goes by.

    That is the one at which they start. Their money is drawn before they pick a pit, so where they
    may start with different stakes, the group's own `stake` takes the place of those.
    """
    section, starts = stated.group, [choice for choice in choices if choice.weight]
    usual = starts[0]
    other = next((each for each in starts if _usual_stakes(each) != _usual_stakes(usual)), None)
    if other and "stake" not in section:
        raise node.error(
            f"this is a multiple of their usual stake, but they may start at {usual.pit.name} or "
            f"at {other.pit.name}, where they stake differently. Give the group a 'stake' of its "
            "own for it to go by, or make a group for each pit, or write an amount"
        )
    if other:
        usual = usual._replace(policy=_read_stake(section["stake"]), layout=())
    strategy = usual.policy.strategy
    has_stake = "stake" in stated.holder(usual.pit, "stake") or usual.layout
    if strategy.parameter != "base":
        why = f"the strategy {strategy.name.lower()} has none; write an amount"
    elif "behaviour" in section and not has_stake:
        why = "a behaviour has none; give the group a 'stake' too, or write an amount"
    elif not usual_stake_of(usual, usual.policy.base.span[0]):
        why = "that can be 0; write an amount"
    else:
        return usual
    raise node.error(f"this is a multiple of their usual stake, but {why}")


def _usual_stakes(choice: Choice) -> tuple[object, ...]:
    """Return a key that is equal for pits at which each guest has the same usual stake."""
    base = choice.policy.base
    stakes = (usual_stake_of(choice, cents) for cents in (*base.span, base.typical))
    return choice.policy.strategy.parameter, None if base.is_fixed else base, *stakes


def _read_stake(node: Node) -> Policy:
    if not node.is_mapping or node.entries.keys() & keys.RANDOM:
        return ONE_CENT._replace(base=read_money(node))
    with Section(node, keys.STAKE) as section:
        strategy = section["strategy"].one_of(STRATEGIES, "strategy")
        needed = strategy.parameter, "ramp" if strategy == HI_LO else None
        for key in ("base", "share", "ramp"):
            if (key in section) != (key in needed) and not section.problems:
                verb = "takes no" if key in section else "needs a"
                section.complain(key, f"the strategy {section['strategy'].text} {verb} '{key}'")
        base = section.get("base", read_positive_money, NOTHING)
        share, whole = section.get("share", read_share, (NOTHING, 1))
        ramp = section.get("ramp", read_ramp, ())
        return ONE_CENT._replace(strategy=strategy, base=base, share=share, whole=whole, ramp=ramp)


def _first_family(pit: Pit) -> WeightedBets:
    return [(next(iter(pit.game.families.values())), Fraction(1))]


def _read_bets(node: Node, pits: list[Pit]) -> dict[str, WeightedBets]:
    """Return, for each pit, those of the group's `bets` that its game offers."""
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
                if weight:
                    wanted[pit.name].append((members, weight))
        if len(refusals) == len(pits):
            raise ScenarioError(refusals)

    gather(add, read_weighted(node))
    for pit in pits:
        if not wanted[pit.name]:
            raise node.error(f"none of these bets is offered at {pit.name} ({pit.game.name})")
    return wanted


def _chances(wanted: WeightedBets) -> tuple[tuple[Bet, Fraction], ...]:
    total = sum(weight for _, weight in wanted)
    chances: dict[str, tuple[Bet, Fraction]] = {}
    for members, weight in wanted:
        each = weight / total / len(members)
        for bet in members:
            chances[bet.name] = bet, chances[bet.name][1] + each if bet.name in chances else each
    return tuple(chances.values())
