"""The referee of blackjack, which settles a hand again from the cards in the log."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from casino.games.blackjack.house import HouseRules
from casino.games.family import Bet
from casino.games.referee import OutcomeReferee, Settlement

RANKS = "A23456789TJQK"
_HAND = r"[A2-9TJQK][shdc](?: [A2-9TJQK][shdc])*"
_PLAYED = rf"{_HAND}(?: double| surrender)?"
OUTCOME = re.compile(rf"({_PLAYED}(?: / {_PLAYED})*)( insured)? v ({_HAND})")
HAND_REACH, ODD_PLAY_REACH = 6.0, 18.0


class BlackjackReferee(OutcomeReferee):
    hidden_luck = (
        "The expected win at blackjack depends on the cards left in the shoe, which no log holds."
    )

    def __init__(self, rules: HouseRules, plays_oddly: Callable[[Bet], bool]) -> None:
        """`plays_oddly` says whether a hand is played with mistakes, or by a user's chart."""
        self._rules, self._plays_oddly = rules, plays_oddly

    def settle(self, bet: Bet, outcomes: Sequence[str]) -> list[Settlement | None]:
        return [settle(self._rules, bet.logged_name, outcome) for outcome in outcomes]

    def shared_part(self, outcome: str) -> str:
        """Return the dealer's cards."""
        return outcome.rpartition(" v ")[2]

    def luck_reach(self, bet: Bet) -> float:
        if bet.logged_name != "hand":
            return max(bet.returns) / bet.denominator
        return ODD_PLAY_REACH if self._plays_oddly(bet) else HAND_REACH


class LoggedHand(NamedTuple):
    cards: list[str]
    play: str = ""  # double or surrender

    @property
    def values(self) -> list[int]:
        return [min(10, RANKS.index(card[0]) + 1) for card in self.cards]

    @property
    def is_soft(self) -> bool:
        return 1 in self.values and sum(self.values) <= 11

    @property
    def total(self) -> int:
        return sum(self.values) + (10 if self.is_soft else 0)

    @property
    def is_two_card_21(self) -> bool:
        return len(self.cards) == 2 and self.total == 21


def settle(rules: HouseRules, bet: str, outcome: str) -> Settlement | None:
    """Return the bet's settlement, or None if the rules do not allow such a round."""
    if not (match := OUTCOME.fullmatch(outcome)):
        return None
    hands, dealer = list(map(_hand, match[1].split(" / "))), LoggedHand(match[3].split())
    is_insured = bool(match[2])
    if not (
        _are_lawful(rules, hands, dealer) and _dealt_lawfully(rules, hands, dealer, is_insured)
    ):
        return None
    if bet != "hand":
        # After a split, the second card of the deal is the first of the second hand.
        second = hands[1].cards[0] if len(hands) > 1 else hands[0].cards[1]
        return Settlement(_side_back(bet, hands[0].cards[0], second, dealer.cards[0]))
    back = sum(_back(rules, hand, dealer, len(hands) > 1) for hand in hands)
    staked = sum(2 if hand.play == "double" else 1 for hand in hands)
    insurance_back = 3 if is_insured and dealer.is_two_card_21 else 0
    return Settlement(back.numerator, back.denominator, staked, int(is_insured), insurance_back)


def _hand(text: str) -> LoggedHand:
    *cards, last = text.split()
    return LoggedHand(cards, last) if len(last) > 2 else LoggedHand([*cards, last])


def _back(
    rules: HouseRules, hand: LoggedHand, dealer: LoggedHand, is_split: bool
) -> Fraction | int:
    if hand.is_two_card_21 and not is_split:
        return 1 if dealer.is_two_card_21 else 1 + rules.natural_pays
    if dealer.is_two_card_21 or hand.total > 21:
        return 0
    if hand.play == "surrender":
        return Fraction(1, 2)
    bet = 2 if hand.play == "double" else 1
    if dealer.total > 21 or hand.total > dealer.total:
        return 2 * bet
    return bet if hand.total == dealer.total else 0


def _are_lawful(rules: HouseRules, hands: list[LoggedHand], dealer: LoggedHand) -> bool:
    is_split, firsts = len(hands) > 1, {hand.values[0] for hand in hands}
    if len(hands) > rules.split_hands or len(firsts) > 1 or min(len(h.cards) for h in hands) < 2:
        return False
    is_untouched = all(len(hand.cards) == 2 and not hand.play for hand in hands)
    if rules.peeks and dealer.is_two_card_21:
        return is_untouched and not is_split
    if is_split and firsts == {1}:
        return is_untouched and (len(hands) == 2 or rules.resplit_aces)
    return all(_is_lawful(rules, hand, is_split) for hand in hands)


def _is_lawful(rules: HouseRules, hand: LoggedHand, is_split: bool) -> bool:
    if any(LoggedHand(hand.cards[:held]).total >= 21 for held in range(2, len(hand.cards))):
        return False
    if hand.play == "surrender":
        return rules.surrender and not is_split and len(hand.cards) == 2 and hand.total < 21
    if hand.play == "double":
        first_two = LoggedHand(hand.cards[:2])
        is_in_range = not first_two.is_soft and rules.doubles_from <= first_two.total <= 11
        return (
            len(hand.cards) == 3
            and (is_in_range or not rules.doubles_from)
            and (rules.double_after_split or not is_split)
        )
    return True


def _dealt_lawfully(
    rules: HouseRules, hands: list[LoggedHand], dealer: LoggedHand, is_insured: bool
) -> bool:
    def must_draw(hand: LoggedHand) -> bool:
        return hand.total < 17 or (hand.total == 17 and hand.is_soft and rules.hits_soft_17)

    if is_insured and dealer.values[0] != 1:
        return False
    if not all(must_draw(LoggedHand(dealer.cards[:held])) for held in range(1, len(dealer.cards))):
        return False
    if not must_draw(dealer):
        return True
    # The dealer may stop early only if this player has nothing left to play for.
    is_natural = len(hands) == 1 and hands[0].is_two_card_21
    if not is_natural and any(hand.total <= 21 and hand.play != "surrender" for hand in hands):
        return False
    awaits_natural = is_insured or any(hand.total <= 21 for hand in hands)
    needs_two = rules.peeks or (awaits_natural and dealer.values[0] in (1, 10))
    return len(dealer.cards) == 2 if needs_two else len(dealer.cards) <= 2


def _side_back(bet: str, first: str, second: str, up: str) -> int:
    if bet == "perfect_pairs":
        if first[0] != second[0]:
            return 0
        if first == second:
            return 26
        is_one_colour = (first[1] in "hd") == (second[1] in "hd")
        return 13 if is_one_colour else 7
    ranks, suits = ({card[at] for card in (first, second, up)} for at in (0, 1))
    is_straight = any(ranks == set(f"{RANKS}A"[low : low + 3]) for low in range(12))
    return 10 if is_straight or len(ranks) == 1 or len(suits) == 1 else 0
