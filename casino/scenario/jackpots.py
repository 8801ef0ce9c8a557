"""Reads an entry under `jackpots`, and checks that a game can feed it."""

from fractions import Fraction

from casino.games.family import Playable, TooLargeToCount
from casino.reading import values
from casino.reading.section import Section
from casino.reading.tree import Node
from casino.scenario import keys
from casino.scenario.amounts import stated_share
from casino.scenario.pit_model import Progressive


def read_jackpot(node: Node) -> Progressive:
    name = node.read_key(values.name)
    with Section(node, keys.JACKPOT) as section:
        seed = section.parse("seed", values.money)
        meter = section.value("meter", values.money, seed)
        contribution = section.parse("contribution", stated_share)
        chance = section.value("chance", _chance, None)
        section.get("won_by", lambda way: way.one_of({"top_award": True}, "way to win"), None)
        if not section.problems and ("chance" in section) == ("won_by" in section):
            section.complain("won_by", "give either 'chance' (a wager) or 'won_by: top_award'")
        if not section.problems and not (seed or contribution):
            section.complain("seed", "the meter is always empty; give a 'seed' or a 'contribution'")
        if not section.problems and meter < seed:
            section.complain("meter", "a meter never shows less than its 'seed'")
        return Progressive(name, seed, contribution, chance, meter)


def _chance(text: str) -> Fraction:
    if not (chance := values.probability(text)):
        raise ValueError("a jackpot that can never be won is no jackpot; give a chance above zero")
    return chance


def refusal(jackpot: Progressive, game: Playable) -> str:
    """Return why tables of this game cannot feed the jackpot, or "" if they can."""
    if jackpot.chance:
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
