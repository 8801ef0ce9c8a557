"""What was read rightly in a scenario, but is unusual enough to be pointed out."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

from casino.core.money import CENT_PARTS, MAX_CENTS, MILLION, UNLIMITED, breakage_of
from casino.core.random_values import RandomValue, draw
from casino.core.streams import Stream, stream_key
from casino.floor.stopping import StatedMoney, funds_cents, is_priced_out
from casino.floor.strategies import FLAT, FRACTION, flat_stake
from casino.games.catalogue import BUILT_IN, Catalogue
from casino.games.counting.returns import Approximation
from casino.games.family import Bet, Playable, TooLargeToCount
from casino.reading.tree import from_python
from casino.reading.values import DAY_MS
from casino.scenario import layout_checks
from casino.scenario.flat_stakes import (
    at_each_limit,
    edge_with_jackpot,
    has_known_cost,
    mean_stakes,
)
from casino.scenario.group_model import Choice, Group
from casino.scenario.long_run import funds_span, plan_of, stake_for_funds, typical_stake
from casino.scenario.model import Case, Scenario
from casino.scenario.pit_model import Pit
from casino.scenario.playing import counts_cards
from casino.wording.amounts import dollars, duration, number, percent

MOST_NAMED = 8
LONGEST_FRACTION = 40  # in characters
MANY = 0.05  # of a group's players
SAMPLED_PLAYERS = 2000


def warnings_for(scenario: Scenario) -> tuple[str, ...]:
    """Return the warnings. One that is not true of every case names those of which it is."""
    found: dict[str, list[Case]] = {}
    for case in scenario.cases:
        for text in dict.fromkeys(_of_case(case)):
            found.setdefault(text, []).append(case)
    return tuple(
        text if len(cases) == len(scenario.cases) else f"{_named(cases)}: {text}"
        for text, cases in found.items()
    )


def _named(cases: list[Case]) -> str:
    if len(cases) == 1:
        return f"case {cases[0].number} ({cases[0].label})"
    return f"cases {_first_few([str(case.number) for case in cases])}"


def _first_few(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def game_warnings(game: Playable, bets: Iterable[Bet], is_built_in: bool = False) -> Iterator[str]:
    """Yield the game's own warnings, and one for each of these bets that has no edge.

    A built-in game that nobody has changed gets none of those, since it is generous on purpose.
    """
    yield from (f"{game.name}: {warning}" for warning in game.warnings)
    if is_built_in:
        return
    generous: dict[tuple[str, Fraction], list[Bet]] = {}
    for bet in bets:
        if bet.rtp - 2 * game.return_error >= 1 and not bet.backs:  # odds are meant to be fair
            generous.setdefault((bet.family, bet.rtp), []).append(bet)
    for (family, rtp), members in generous.items():
        name = family if len(members) > 1 else members[0].logged_name
        effect = "favours the player" if rtp > 1 else "gives the house no edge"
        exact = members[0].edge
        is_readable = not isinstance(exact, Approximation) and len(str(exact)) <= LONGEST_FRACTION
        edge = exact if is_readable else percent(exact, 3)
        yield f"{game.name}: the bet {name} {effect}: it returns {percent(rtp)} (edge {edge})"


@lru_cache
def _as_built_in(name: str) -> object:
    return Catalogue(False, []).definition(from_python(name, "")).plain()


def _of_case(case: Case) -> Iterator[str]:
    for name, game in case.games.items():
        choices = (c for group in case.groups for c in group.choices if c.pit.game.name == name)
        bets = {bet.name: bet for choice in choices for bet, _ in choice.bets}.values()
        is_built_in = name in BUILT_IN and case.definition["games"][name] == _as_built_in(name)
        yield from game_warnings(game, bets, is_built_in)
        if game.return_error:
            yield (
                f"{name} is too large for an exact return. A simulation gave "
                f"{percent(game.bets[0].rtp)}, give or take "
                f"{percent(1.96 * game.return_error)} (95%)"
            )
    used = {choice.pit.name for group in case.groups for choice in group.choices}
    if idle := [pit.name for pit in case.pits if pit.name not in used]:
        yield f"nobody plays at {_first_few(idle)}"
    for pit in case.pits:
        yield from _of_hours(case, pit)
    for jackpot in (each for each in case.jackpots if each.seed > case.house.bankroll):
        yield (
            f"the jackpot {jackpot.name} pays at least {dollars(jackpot.seed)}, which the house "
            f"cannot cover with its bankroll of {dollars(case.house.bankroll)}"
        )
    for group in case.groups:
        if (share := _share_at_goal(group)) >= MANY:
            who = "all" if share == 1 else f"about {percent(share, 0)}"
            yield (
                f"{group.name}: {who} of them come in with their goal already reached, and never "
                "bet; 'goal' is a balance, not a gain"
            )
        if not group.behaviour:  # whose stakes are not known
            for choice in group.choices:
                yield from _of_choice(case, group, choice)


def _of_choice(case: Case, group: Group, choice: Choice) -> Iterator[str]:
    game = choice.pit.game
    if counts_cards(choice) and not game.odds_proviso:
        yield f"{group.name}: counting is in vain, as {game.name} always has a fresh shoe"
    if choice.watches and not case.watchers_wait_at(choice.pit):
        yield (
            f"{group.name}: when nobody bets at {choice.pit.name}, they are taken to watch one "
            "player, whose bets are in no figure. To have them wait instead, the pit needs a "
            "closing time, and a group that bets on every round"
        )
    yield from _of_stakes(group, choice)
    if choice.pit.jackpot:
        yield from _of_jackpot(case, group, choice)
    if case.house.bankroll != UNLIMITED:
        yield from _of_cover(case.house.bankroll, group, choice)


def _of_hours(case: Case, pit: Pit) -> Iterator[str]:
    opens_ms, closes_ms = pit.shifts[0]
    if opens_ms > DAY_MS // 2 and case.opening.clock_ms + opens_ms >= DAY_MS:
        yield f"{pit.name} first opens the next day, {duration(opens_ms)} after the floor"
    if pit.cost_per_hour and closes_ms == UNLIMITED:
        yield (
            f"{pit.name} has no closing time, so a table costs money only until its "
            "last player leaves"
        )


def _share_at_goal(group: Group) -> float:
    bankroll, goal = group.traits.bankroll, group.traits.goal
    if funds_span(group, bankroll)[1] < goal.span[0]:
        return 0
    stakes = (0,) * SAMPLED_PLAYERS
    if bankroll.is_relative:
        word = Stream(stream_key(0, "warnings", "stake")).word
        stakes = tuple(stake_for_funds(group, draw(group.usual_base, word())) for _ in stakes)
    return _sampled_share_at_goal(bankroll, goal, stakes)


@lru_cache
def _sampled_share_at_goal(
    bankroll: StatedMoney, goal: RandomValue, stakes: tuple[int, ...]
) -> float:
    word = Stream(stream_key(0, "warnings", "goal")).word
    brought = (funds_cents(bankroll, draw(bankroll.amount, word()), stake) for stake in stakes)
    return sum(cents >= draw(goal, word()) for cents in brought) / len(stakes)


def _of_stakes(group: Group, choice: Choice) -> Iterator[str]:
    pit, base, strategy = choice.pit, choice.policy.base, choice.policy.strategy
    keenest = plan_of(group, choice, MAX_CENTS, base.span[1])
    keenest.priced_out_at = group.traits.priced_out_at.span[1]
    if refused := [least for least in pit.min_bets.values if is_priced_out(keenest, least)]:
        when = "" if min(refused) == pit.min_bet else " for part of the time"
        yield (
            f"{group.name} are priced out of {pit.name}{when}: its minimum of "
            f"{dollars(min(refused))} is more than {number(keenest.priced_out_at / MILLION)} times "
            f"their stake of {dollars(keenest.usual_stake)}"
        )
        if not when:
            return
    if choice.layouts:
        yield from (f"{group.name}: {text}" for text in layout_checks.remarks(group, choice))
        return
    stake = flat_stake(keenest.usual_stake, pit.min_bet, pit.max_bet)
    is_steady = strategy == FLAT and base.is_fixed
    price = pit.game.style.price_cents
    if price and not (pit.min_bet == pit.max_bet == price or (is_steady and stake == price)):
        yield (
            f"{group.name}: the prizes of {pit.game.name} are stated for a stake of "
            f"{dollars(price)}, and are scaled for other stakes"
        )
    if not base.is_fixed or strategy == FRACTION:
        return
    for bet, _ in choice.bets:
        # The rounding is asked for only if there can be any, since it may take some seconds.
        breakage = pit.game.breakage(bet) if stake % bet.denominator else [0]
        if parts := breakage_of(stake, bet.denominator, breakage):
            yield (
                f"{group.name}: on a stake of {dollars(stake)}, payouts of {bet.family} at "
                f"{pit.game.name} round down to a cent, which raises its edge to "
                f"{percent(bet.edge + parts / CENT_PARTS / stake)}"
            )


def _of_jackpot(case: Case, group: Group, choice: Choice) -> Iterator[str]:
    """Warn of an edge that the jackpot takes away.

    It is judged at the lowest minimum, where the seed weighs most. A stake that varies goes by its
    first.
    """
    steady = next(at_each_limit(choice, case.duration_ms))
    pit, stakes = steady.pit, mean_stakes(group, steady)
    first = flat_stake(typical_stake(group, choice), pit.min_bet, pit.max_bet)
    for bet, _ in choice.bets:
        stake = stakes.get(bet.name, first)
        edge = edge_with_jackpot(choice, bet, stake)
        if pit.jackpot and edge is not None and edge <= 0:
            effect = "favours the player" if edge else "gives the house no edge"
            effect += (
                f": on stakes of {dollars(stake)} it returns {percent(1 - edge)} in the long run, "
                "with the meter and its seed"
            )
            if not has_known_cost(case, pit.jackpot):
                effect = "may favour the player, depending on all the stakes that feed its meter"
            yield (
                f"{group.name}: with the jackpot {pit.jackpot.name}, {bet.family} at {pit.name} "
                f"{effect}"
            )


def _of_cover(bankroll: int, group: Group, choice: Choice) -> Iterator[str]:
    pit, is_flat, base = choice.pit, choice.policy.strategy == FLAT, choice.policy.base.span[1]
    stake = pit.max_bet
    if is_flat and base < MAX_CENTS:
        stake = flat_stake(base, max(pit.min_bets.values), pit.max_bet)
    if stake == UNLIMITED:
        yield (
            f"{group.name}: {pit.name} has no max_bet, so a payout may be more than the house's "
            f"bankroll of {dollars(bankroll)} can cover"
        )
        return
    try:
        top = max(pit.game.returns(bet).top[0] for bet, _ in choice.bets)
    except TooLargeToCount:
        yield f"{pit.game.name} is too large to count, so the house may not cover its top payout"
        return
    loss, cause = int(stake * (top - 1)), "one wager"
    if choice.layout:
        steady = base if is_flat else pit.max_bet
        loss, cause = layout_checks.largest_win(choice, min(steady, MAX_CENTS)), "one round"
    if loss <= bankroll and pit.game.style.shared:
        players = pit.seats if group.arrivals else min(pit.seats, group.count)
        loss, cause = loss * players, "one round at a full table"
    if loss > bankroll:
        yield (
            f"{group.name}: {cause} of {pit.name} can cost the house {dollars(loss)}, a payout "
            f"that it cannot cover with its bankroll of {dollars(bankroll)}"
        )
