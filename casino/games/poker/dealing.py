"""A round of poker for a whole table, from one deck that is shuffled for each round.

The log of draws gets, for each player: their cards, the option that they took on each street, and
then the table's cards in the order in which they are turned.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field

from casino.core.logs import Log
from casino.core.money import BILLION, scale
from casino.core.records import inlined, record
from casino.core.streams import Stream
from casino.games.cards.deck import CARDS
from casino.games.cards.strength import hand_strength
from casino.games.poker.orders import has_choice, option_taken
from casino.games.poker.situations import Numbering, situation_of
from casino.games.poker.variants import FOLD, showdown_of
from casino.games.rounds import Payoff, Rules, Spot, note

NOT_ASKED = -1  # in the log, in place of an option


@record
class StreetPlay:
    """One street, and a player's plan for it."""

    numbering: Numbering
    shown: int
    amounts: Sequence[int]
    allowed: Sequence[int]  # `Variant.allowed`, by purse and antes raised
    orders: Sequence[int]  # the plan, with eight orders to a word and the first of them lowest
    purse_step: int  # from one order of the plan to the like one for the next purse
    raised_step: int


@record
class PokerPayoff(Payoff):
    """A side bet's `returns` go by line. The ante has `streets` and `nets` instead."""

    lines: Sequence[int]  # the least strength on each
    is_three_card: bool
    means: Sequence[float]  # the net result of one unit, by purse. A side bet has just one
    takes_dealers_cards: bool = False
    streets: Sequence[StreetPlay] = ()
    nets: Sequence[int] = ()  # `PostedAnte.nets`, flattened
    mistakes: int = 0  # in a billion decisions


@record
class PokerSpot(Spot):
    """A spot as poker sees it. It adds no field, since the floor makes plain spots."""

    payoff: PokerPayoff = field(init=False)
    next: PokerSpot | None = None


@record
class PokerRules(Rules):
    hole: int
    board: int
    has_dealer: bool
    is_three_card: bool
    qualifier: int
    blind: int
    showdowns: int
    # Of the round under way. A card is a set of one.
    cards: list[int]  # the table's: the common cards, and then the dealer's
    dealt: int = 0
    common: int = 0
    dealers: int = 0
    dealers_strength: int = 0


def play_poker(
    rules: PokerRules, spots: PokerSpot | None, stream: Stream, draws: Log | None
) -> None:
    """Deal, play and pay one round. A player's side bets must be linked in front of their ante."""
    rules.dealt = 0
    for at in range(len(rules.cards)):
        rules.cards[at] = _deal(rules, stream)
    rules.common = _first_cards(rules, rules.board)
    rules.dealers = rules.dealt ^ rules.common
    if rules.has_dealer:
        rules.dealers_strength = hand_strength(rules.dealt, rules.is_three_card)
    spot = unpaid = spots
    while spot:
        if len(spot.payoff.streets):
            own = 0
            for _ in range(rules.hole):
                own |= _deal(rules, stream)
            spot.outcome = draws.rows() if draws else 0
            _play_ante(rules, spot, own, draws)
            while unpaid and unpaid is not spot:
                _pay_side_bet(rules, unpaid, own)
                unpaid.outcome, unpaid = spot.outcome, unpaid.next
            unpaid = spot.next
        spot = spot.next


@inlined
def _deal(rules: PokerRules, stream: Stream) -> int:
    """Take any one of the cards that are still in the deck."""
    card = 1 << stream.below(CARDS)
    while card & rules.dealt:
        card = 1 << stream.below(CARDS)
    rules.dealt |= card
    return card


@inlined
def _first_cards(rules: PokerRules, count: int) -> int:
    cards = 0
    for at in range(count):
        cards |= rules.cards[at]
    return cards


@inlined
def _line_of(payoff: PokerPayoff, strength: int) -> int:
    line = 0
    while line + 1 < len(payoff.lines) and strength >= payoff.lines[line + 1]:
        line += 1
    return line


@inlined
def _play_ante(rules: PokerRules, spot: PokerSpot, own: int, draws: Log | None) -> None:
    payoff, stake = spot.payoff, spot.stake
    purse = min(spot.player_state.spare // stake - rules.blind, len(payoff.means) - 1)
    raised, has_folded = 0, False
    note(draws, own)
    for street in payoff.streets:
        allowed = 0 if has_folded else street.allowed[purse * len(payoff.means) + raised]
        option = NOT_ASKED
        if allowed:
            situation = situation_of(street.numbering, own, _first_cards(rules, street.shown))
            at = purse * street.purse_step + raised * street.raised_step + situation
            option = option_taken(_order_at(street, at), allowed, _errs(spot, allowed))
            has_folded = street.amounts[option] == FOLD
            raised += max(0, street.amounts[option])
        note(draws, option)
    for card in rules.cards:
        note(draws, card)
    staked = (1 + rules.blind + raised) * payoff.denominator
    net = -staked if has_folded else _net_at_showdown(rules, payoff, own, raised)
    spot.added = stake * (rules.blind + raised)
    spot.player_state.spare -= spot.added
    _pay(spot, staked + net, net, purse)


@inlined
def _order_at(street: StreetPlay, at: int) -> int:
    return int(street.orders[at >> 3]) >> 8 * (at & 7) & 255


@inlined
def _errs(spot: PokerSpot, allowed: int) -> bool:
    mistakes = spot.payoff.mistakes
    if not mistakes or not has_choice(allowed):
        return False
    return spot.player_state.stream.below(BILLION) < mistakes


@inlined
def _net_at_showdown(rules: PokerRules, payoff: PokerPayoff, own: int, raised: int) -> int:
    strength, showdown = hand_strength(own | rules.common, rules.is_three_card), 0
    if rules.has_dealer:
        showdown = showdown_of(strength, rules.dealers_strength, rules.qualifier)
    row = raised * len(payoff.lines) + _line_of(payoff, strength)
    return payoff.nets[row * rules.showdowns + showdown]


@inlined
def _pay_side_bet(rules: PokerRules, spot: PokerSpot, own: int) -> None:
    payoff, cards = spot.payoff, own | rules.common
    if payoff.takes_dealers_cards:
        cards |= rules.dealers
    back = payoff.returns[_line_of(payoff, hand_strength(cards, payoff.is_three_card))]
    _pay(spot, back, back - payoff.denominator, 0)


@inlined
def _pay(spot: PokerSpot, back: int, net: int, purse: int) -> None:
    """Pay so many parts of the stake. All that is not the exact mean for this purse is luck."""
    payoff = spot.payoff
    spot.payout = scale(spot.stake, back, payoff.denominator)
    spot.luck = spot.stake * (net / payoff.denominator - payoff.means[purse])
