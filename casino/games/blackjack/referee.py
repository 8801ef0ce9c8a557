"""The referee of blackjack, which settles a hand again from the cards in the log.

It reads card by card, in functions that are compiled once an audit has proved long.
"""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from casino.core.records import portable, record
from casino.core.streams import Words
from casino.core.tallies import loop_on
from casino.core.texts import TextReader, Texts
from casino.games.blackjack.house import HouseRules
from casino.games.family import Bet
from casino.games.referee import IMPOSSIBLE, OutcomeReferee, Settlement

RANKS, SUITS = b"A23456789TJQK", b"shdc"
ACE, QUEEN, KING = map(RANKS.index, b"AQK")
HEARTS, DIAMONDS = map(SUITS.index, b"hd")
SPACE = ord(" ")
MOST_CARDS = 21  # a longer hand has drawn on 21 or more
HAND_REACH, ODD_PLAY_REACH = 6.0, 18.0
ROUNDS_IN_PYTHON = 5_000  # which take about as long as loading Numba


class SettledBet(IntEnum):
    HAND = 0
    PERFECT_PAIRS = 1
    THREE_CARDS = 2


class BlackjackReferee(OutcomeReferee):
    hidden_luck = (
        "The expected win at blackjack depends on the cards left in the shoe, which no log holds."
    )

    def __init__(self, rules: HouseRules, plays_oddly: Callable[[Bet], bool]) -> None:
        """`plays_oddly` says whether a hand is played with mistakes, or by a user's chart."""
        self._rules, self._plays_oddly, self._rounds = rules, plays_oddly, 0

    def settle(self, bet: Bet, outcomes: Texts) -> Words:
        named = {"hand": SettledBet.HAND, "perfect_pairs": SettledBet.PERFECT_PAIRS}
        logged = _empty_round(self._rules, named.get(bet.logged_name, SettledBet.THREE_CARDS))
        settled = np.tile(IMPOSSIBLE, (len(outcomes), 1))
        self._rounds += len(outcomes)
        is_long = self._rounds >= ROUNDS_IN_PYTHON
        loop_on(settle_hands, logged, outcomes.reader(), is_compiled=is_long)(settled)
        return settled

    def shared_part(self, outcome: str) -> str:
        """Return the dealer's cards."""
        return outcome.rpartition(" v ")[2]

    def luck_reach(self, bet: Bet) -> float:
        if bet.logged_name != "hand":
            return max(bet.returns) / bet.denominator
        return ODD_PLAY_REACH if self._plays_oddly(bet) else HAND_REACH


@record
class LoggedHand:
    ranks: list[int]  # by card, as positions in RANKS and SUITS
    suits: list[int]
    cards: int = 0
    is_doubled: bool = False
    is_surrendered: bool = False


@record
class PostedRules:
    """The fields of `HouseRules` that bear on a logged round, in a form that can be compiled."""

    hits_soft_17: bool
    natural_wins: int  # for every `natural_per`
    natural_per: int
    doubles_from: int
    double_after_split: bool
    resplit_aces: bool
    surrender: bool
    peeks: bool


@record
class HandNotation:
    """The characters of an outcome such as `8s 3d Kc double / 8h Td insured v Ah 7c`."""

    ranks: list[int]
    suits: list[int]
    double: list[int]
    surrender: list[int]
    next_hand: list[int]
    insured: list[int]
    against: list[int]


@record
class LoggedRound:
    rules: PostedRules
    notation: HandNotation
    bet: SettledBet
    hands: list[LoggedHand]  # as many as the rules let a player split into
    dealer: LoggedHand
    played: int = 0  # of the hands
    is_insured: bool = False


def _empty_round(rules: HouseRules, bet: SettledBet) -> LoggedRound:
    dealer, *hands = (
        LoggedHand(ranks=[0] * MOST_CARDS, suits=[0] * MOST_CARDS)
        for _ in range(1 + rules.split_hands)
    )
    posted = PostedRules(
        hits_soft_17=rules.hits_soft_17,
        natural_wins=rules.natural_pays.numerator,
        natural_per=rules.natural_pays.denominator,
        doubles_from=rules.doubles_from,
        double_after_split=rules.double_after_split,
        resplit_aces=rules.resplit_aces,
        surrender=rules.surrender,
        peeks=rules.peeks,
    )
    notation = HandNotation(
        ranks=list(RANKS),
        suits=list(SUITS),
        double=list(b" double"),
        surrender=list(b" surrender"),
        next_hand=list(b" / "),
        insured=list(b" insured"),
        against=list(b" v "),
    )
    return LoggedRound(rules=posted, notation=notation, bet=bet, hands=hands, dealer=dealer)


@portable
def settle_hands(logged: LoggedRound, outcomes: TextReader, settled: Words) -> None:
    """Fill in the `Settlement` of each outcome that the rules allow, and leave the other rows."""
    for at in range(len(settled)):
        outcomes.turn_to(at)
        if _read_round(logged, outcomes) and _are_lawful(logged) and _dealt_lawfully(logged):
            due = _main_bet(logged) if logged.bet == SettledBet.HAND else _side_bet(logged)
            for column in range(len(due)):
                settled[at, column] = due[column]


# Reading an outcome


@portable
def _read_round(logged: LoggedRound, text: TextReader) -> bool:
    """Read the hands of an outcome, and return whether it is well formed."""
    notation, logged.played = logged.notation, 0
    for hand in logged.hands:
        if not _read_cards(hand, notation, text):
            return False
        hand.is_doubled = text.takes_word(notation.double)
        hand.is_surrendered = not hand.is_doubled and text.takes_word(notation.surrender)
        logged.played += 1
        if not text.takes_word(notation.next_hand):
            logged.is_insured = text.takes_word(notation.insured)
            return (
                text.takes_word(notation.against)
                and _read_cards(logged.dealer, notation, text)
                and text.is_at_end()
            )
    return False  # there are more hands than the rules allow


@portable
def _read_cards(hand: LoggedHand, notation: HandNotation, text: TextReader) -> bool:
    """Read cards up to the first word that is not one, and return whether there were any."""
    hand.cards, after_last = 0, text.at
    while hand.cards < MOST_CARDS and (hand.cards == 0 or text.takes(SPACE)):
        rank = text.take_one_of(notation.ranks)
        suit = text.take_one_of(notation.suits)
        if rank < 0 or suit < 0:
            break
        hand.ranks[hand.cards], hand.suits[hand.cards] = rank, suit
        hand.cards, after_last = hand.cards + 1, text.at
    text.at = after_last
    return hand.cards > 0


# Counting a hand. Where `held` is given, only so many of its first cards count.


@portable
def _value(hand: LoggedHand, card: int) -> int:
    return min(10, hand.ranks[card] + 1)


@portable
def _count(hand: LoggedHand, held: int) -> tuple[int, bool]:
    """Return the total, and whether it is soft."""
    total, has_ace = 0, False
    for card in range(held):
        total += _value(hand, card)
        has_ace |= hand.ranks[card] == ACE
    if has_ace and total <= 11:
        return total + 10, True
    return total, False


@portable
def _total(hand: LoggedHand) -> int:
    return _count(hand, hand.cards)[0]


@portable
def _is_two_card_21(hand: LoggedHand) -> bool:
    return hand.cards == 2 and _total(hand) == 21


# What the rules allow


@portable
def _are_lawful(logged: LoggedRound) -> bool:
    rules, first, is_split = logged.rules, _value(logged.hands[0], 0), logged.played > 1
    is_untouched = each_is_lawful = True
    for at in range(logged.played):
        hand = logged.hands[at]
        if hand.cards < 2 or _value(hand, 0) != first:
            return False
        is_untouched &= hand.cards == 2 and not (hand.is_doubled or hand.is_surrendered)
        each_is_lawful &= _is_lawful(rules, hand, is_split)
    if rules.peeks and _is_two_card_21(logged.dealer):
        return is_untouched and not is_split
    if is_split and first == 1:
        return is_untouched and (logged.played == 2 or rules.resplit_aces)
    return each_is_lawful


@portable
def _is_lawful(rules: PostedRules, hand: LoggedHand, is_split: bool) -> bool:
    for held in range(2, hand.cards):
        if _count(hand, held)[0] >= 21:
            return False
    if hand.is_surrendered:
        return rules.surrender and not is_split and hand.cards == 2 and _total(hand) < 21
    if hand.is_doubled:
        first_two, is_soft = _count(hand, 2)
        is_in_range = not is_soft and rules.doubles_from <= first_two <= 11
        return (
            hand.cards == 3
            and (is_in_range or not rules.doubles_from)
            and (rules.double_after_split or not is_split)
        )
    return True


@portable
def _must_draw(logged: LoggedRound, held: int) -> bool:
    total, is_soft = _count(logged.dealer, held)
    return total < 17 or (total == 17 and is_soft and logged.rules.hits_soft_17)


@portable
def _dealt_lawfully(logged: LoggedRound) -> bool:
    dealer, up = logged.dealer, _value(logged.dealer, 0)
    if logged.is_insured and up != 1:
        return False
    for held in range(1, dealer.cards):
        if not _must_draw(logged, held):
            return False
    if not _must_draw(logged, dealer.cards):
        return True
    # The dealer may stop early only if this player has nothing left to play for.
    is_natural = logged.played == 1 and _is_two_card_21(logged.hands[0])
    awaits_natural = logged.is_insured
    for at in range(logged.played):
        if _total(logged.hands[at]) <= 21:
            if not (is_natural or logged.hands[at].is_surrendered):
                return False
            awaits_natural = True
    needs_two = logged.rules.peeks or (awaits_natural and up in (1, 10))
    return dealer.cards == 2 if needs_two else dealer.cards <= 2


# What a round pays


@portable
def _main_bet(logged: LoggedRound) -> Settlement:
    per = 2 * logged.rules.natural_per  # so that a natural and a surrender are both whole
    back = staked = 0
    for at in range(logged.played):
        back += _back(logged, logged.hands[at], per)
        staked += 2 if logged.hands[at].is_doubled else 1
    insurance_back = 3 if logged.is_insured and _is_two_card_21(logged.dealer) else 0
    return Settlement(back, per, staked, 1 if logged.is_insured else 0, insurance_back)


@portable
def _back(logged: LoggedRound, hand: LoggedHand, initial: int) -> int:
    """Return what one hand gets back, if its initial bet was so much."""
    rules, dealer = logged.rules, logged.dealer
    if _is_two_card_21(hand) and logged.played == 1:
        won = initial * rules.natural_wins // rules.natural_per
        return initial if _is_two_card_21(dealer) else initial + won
    if _is_two_card_21(dealer) or _total(hand) > 21:
        return 0
    if hand.is_surrendered:
        return initial // 2
    bet = 2 * initial if hand.is_doubled else initial
    if _total(dealer) > 21 or _total(hand) > _total(dealer):
        return 2 * bet
    return bet if _total(hand) == _total(dealer) else 0


@portable
def _side_bet(logged: LoggedRound) -> Settlement:
    hand, dealer = logged.hands[0], logged.dealer
    # After a split, the second card of the deal is the first of the second hand.
    other, second = (logged.hands[1], 0) if logged.played > 1 else (hand, 1)
    ranks = hand.ranks[0], other.ranks[second], dealer.ranks[0]
    suits = hand.suits[0], other.suits[second], dealer.suits[0]
    if logged.bet == SettledBet.PERFECT_PAIRS:
        return Settlement(_pair_back(ranks, suits), 1, 1, 0, 0)
    return Settlement(_three_cards_back(ranks, suits), 1, 1, 0, 0)


@portable
def _pair_back(ranks: tuple[int, int, int], suits: tuple[int, int, int]) -> int:
    if ranks[0] != ranks[1]:
        return 0
    if suits[0] == suits[1]:
        return 26
    is_one_colour = (suits[0] in (HEARTS, DIAMONDS)) == (suits[1] in (HEARTS, DIAMONDS))
    return 13 if is_one_colour else 7


@portable
def _three_cards_back(ranks: tuple[int, int, int], suits: tuple[int, int, int]) -> int:
    low, high = min(ranks), max(ranks)
    middle = ranks[0] + ranks[1] + ranks[2] - low - high
    is_straight = low + 1 == middle == high - 1 or (low, middle, high) == (ACE, QUEEN, KING)
    return 10 if is_straight or low == high or min(suits) == max(suits) else 0
