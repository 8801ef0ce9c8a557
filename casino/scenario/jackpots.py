"""Reads an entry under `jackpots`, and checks that a game can feed it."""

from fractions import Fraction

from casino.games.family import Playable, TooLargeToCount
from casino.reading import values
from casino.reading.section import Section
from casino.reading.tree import Node
from casino.scenario import keys
from casino.scenario.amounts import stated_share
from casino.scenario.pit_model import Progressive
from casino.wording.amounts import exact_dollars


def read_jackpot(node: Node) -> Progressive:
    name = node.read_key(values.name)
    with Section(node, keys.JACKPOT) as section:
        seed = section.parse("seed", values.money)
        meter = section.value("meter", values.money, seed)
        contribution = section.parse("contribution", stated_share)
        chance = section.value("chance", _chance, None)
        section.get("won_by", lambda way: way.one_of({"top_award": True}, "way to win"), None)
        limit = section.value("must_hit_by", values.money, None)
        if not section.problems and limit is not None:
            _check_must_hit(section, limit, seed, meter, contribution)
        elif not section.problems and ("chance" in section) == ("won_by" in section):
            ways = "'chance' (a wager), 'won_by: top_award' or 'must_hit_by' (an amount)"
            section.complain("won_by", f"give either {ways}")
        if not section.problems and not (seed or contribution):
            section.complain("seed", "the meter is always empty; give a 'seed' or a 'contribution'")
        if not section.problems and meter < seed:
            section.complain("meter", "a meter never shows less than its 'seed'")
        return Progressive(name, seed, contribution, chance, meter, limit)


def _check_must_hit(section: Section, limit: int, seed: int, meter: int, share: Fraction) -> None:
    if others := [key for key in ("chance", "won_by") if key in section]:
        cause = f"a jackpot is won in one way only; leave out 'must_hit_by' or '{others[0]}'"
    elif limit <= max(seed, meter):
        key = "meter" if meter > seed else "seed"
        cause = f"the amount must be above the '{key}' of {exact_dollars(max(seed, meter))}"
    elif not share:
        cause = "the meter never grows, so it would never be won; give a 'contribution' above zero"
    else:
        return
    section.complain("must_hit_by", cause)


def _chance(text: str) -> Fraction:
    if not (chance := values.probability(text)):
        raise ValueError("a jackpot that can never be won is no jackpot; give a chance above zero")
    return chance


def refusal(jackpot: Progressive, game: Playable) -> str:
    """Return why tables of this game cannot feed the jackpot, or "" if they can."""
    if not jackpot.by_top_award:
        return ""
    try:
        if game.style.shared:
            why = "its players share each draw"
        elif game.has_state:
            why = "its awards depend on earlier rounds"
        elif any(game.returns(bet).has_free_spins for bet in game.bets):
            why = "its free spins can add up to any amount"
        else:
            return ""
    except TooLargeToCount:
        why = "it is too large to count"
    return (
        f"{game.name} has no top award that could win {jackpot.name}, as {why}; give the jackpot a "
        "'chance' instead"
    )
