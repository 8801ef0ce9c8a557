"""What a chart wins and loses from a fresh shoe, by following every hand that it can reach.

A round's chance depends on which cards are dealt and not on their order. So the dealer may be
taken to draw last, even with a hole card, and a split hand need not know the others' draws. That
makes the mean exact, resplits included. Only the spread takes a shortcut: it treats split hands as
independent once the dealer's ending is known, which is exact only for infinite decks.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations_with_replacement
from math import comb
from typing import NamedTuple

import numpy as np

from casino.games.blackjack.charts import (
    ACE,
    DOUBLE,
    HIT,
    SPLIT,
    STAND,
    SURRENDER,
    TEN,
    UPCARDS,
    Chart,
    ChartPlay,
    ChartRow,
    total_row,
)
from casino.games.blackjack.hands import (
    DECK,
    ENDINGS,
    NATURAL,
    OUTCOMES,
    Floats,
    FreshShoe,
    all_hands,
)
from casino.games.blackjack.house import USUAL_PAY, HouseRules

NETS = np.arange(-2, 3)  # of one hand that is played out, in initial bets
NEGLIGIBLE = 1e-12  # the chance of a hand that is followed no further
Decision = Mapping[ChartPlay, float]  # the chance of each play


class HandResults(NamedTuple):
    """The odds of a hand, in initial bets."""

    mean: float
    mean_wager: float  # with doubles and splits
    chances: dict[Fraction, float]  # of each net result
    # By upcard and dealer's ending: the gap between the mean there and the whole mean, times the
    # square root of the chance. The product of two seats' lists is their covariance.
    shared: Floats
    shared_by_pay: Floats  # what `shared` gains for each bet more that a natural pays

    def paying(self, natural_pays: Fraction) -> "HandResults":
        """Return the odds with this pay for a natural, in place of `USUAL_PAY`."""
        chances, more = dict(self.chances), float(natural_pays - USUAL_PAY)
        natural = chances.pop(USUAL_PAY)
        chances[natural_pays] = chances.get(natural_pays, 0) + natural
        return self._replace(
            mean=self.mean + more * natural,
            chances=dict(sorted(chances.items())),
            shared=self.shared + more * self.shared_by_pay,
        )


class OpeningHand(NamedTuple):
    """Two cards, and their chance."""

    first: int
    second: int
    chance: float

    @property
    def hand(self) -> int:
        children = all_hands().children
        return int(children[children[0, self.first - 1], self.second - 1])

    @property
    def is_21(self) -> bool:
        return {self.first, self.second} == {ACE, TEN}

    @property
    def row(self) -> ChartRow:
        if self.first == self.second:
            return ChartRow("pair", self.first)
        return total_row(self.first + self.second, ACE in (self.first, self.second))


def openings(shoe: FreshShoe) -> Iterator[OpeningHand]:
    first = shoe.next_card(np.array([0]))[0]
    second = shoe.next_card(all_hands().children[0])
    for low, high in combinations_with_replacement(range(10), 2):
        orders = 1 if low == high else 2
        yield OpeningHand(low + 1, high + 1, first[low] * second[low, high] * orders)


def allowed_plays(
    rules: HouseRules, opening: OpeningHand, is_split: bool, has_room: bool
) -> set[ChartPlay]:
    """Return the plays allowed on two cards. `has_room` says if there may be another hand."""
    if opening.is_21:
        return {STAND}
    kind, total = opening.row.as_total
    may_split = opening.first == opening.second and has_room
    if is_split and opening.first == ACE:
        return {STAND, SPLIT} if may_split and rules.resplit_aces else {STAND}
    may_double = rules.may_double(total, kind == "soft") and (
        rules.double_after_split or not is_split
    )
    further = {DOUBLE: may_double, SPLIT: may_split, SURRENDER: rules.surrender and not is_split}
    return {STAND, HIT, *(play for play, is_allowed in further.items() if is_allowed)}


class Against:
    """A player with a chart, against one upcard."""

    def __init__(self, rules: HouseRules, chart: Chart, mistakes: float, up: int) -> None:
        self.rules, self._chart, self._mistakes, self.up = rules, chart, mistakes, up
        self.shoe, hands = FreshShoe(rules, up), all_hands()
        # With a peek, a natural ends the round, so the plays count only against other endings.
        self.counted = (np.arange(ENDINGS) != NATURAL) | (not rules.peeks)
        hits = np.zeros((2, 22))
        for row, _ in (cell for cell in chart if cell[1] == up and cell[0].kind != "pair"):
            hits[int(row.kind == "soft"), row.number] = self._decide(row, {STAND, HIT}).get(HIT, 0)
        self._hits = hits[hands.is_soft.astype(int), hands.totals]

    def _decide(self, row: ChartRow, allowed: set[ChartPlay]) -> Decision:
        if len(allowed) == 1:
            return {STAND: 1}
        plays = [play for play in self._chart[row, self.up] if play in allowed]
        return {plays[0]: 1 - self._mistakes, plays[1]: self._mistakes}

    def decision(self, opening: OpeningHand, is_split: bool, has_room: bool) -> Decision:
        return self._decide(opening.row, allowed_plays(self.rules, opening, is_split, has_room))

    def reach(self, shoe: FreshShoe, hitting: Floats) -> tuple[Floats, Floats]:
        """Return the chances of reaching each hand and of standing on it, from these hits."""
        hands = all_hands()
        reached = np.zeros(hands.bust)
        while len(now := np.flatnonzero(hitting > NEGLIGIBLE)):
            drawn = self._drawn(shoe, now, hitting[now])
            reached += drawn
            hitting = drawn * self._hits
        return reached, reached * (1 - self._hits)

    def _drawn(self, shoe: FreshShoe, now: np.ndarray, chances: Floats) -> Floats:
        """Return the chance of each hand after one more card, short of busting."""
        hands, flows = all_hands(), shoe.next_card(now) * chances[:, None]
        with_bust = np.bincount(hands.children[now].ravel(), flows.ravel(), hands.bust + 1)
        return with_bust[:-1].astype(float)

    def chance_played(self, shoe: FreshShoe, dealt: Floats) -> float:
        """Return the sum of these chances of opening hands, less the part that a peek ends."""
        opened = np.flatnonzero(dealt)
        return float(dealt[opened] @ shoe.dealer(opened) @ self.counted)

    def played_out(self, shoe: FreshShoe, first: Floats) -> Floats:
        """Return the chance of each of the dealer's endings with each of `NETS`.

        `first` has the chance of each play on each opening hand.
        """
        doubling = np.flatnonzero(first[DOUBLE])
        stands = {
            1: first[STAND] + self.reach(shoe, first[HIT])[1],
            2: self._drawn(shoe, doubling, first[DOUBLE, doubling]),
        }
        joint = np.zeros((ENDINGS, len(NETS)))
        for bet, began in ((1, first[STAND] + first[HIT]), (2, first[DOUBLE])):
            opened, stood = np.flatnonzero(began), np.flatnonzero(stands[bet] > NEGLIGIBLE)
            chances = shoe.dealer(stood) * stands[bet][stood, None]
            signs = OUTCOMES[all_hands().totals[stood]]
            wins, pushes = (np.where(signs == sign, chances, 0).sum(axis=0) for sign in (1, 0))
            joint[:, 2 + bet] += wins
            joint[:, 2] += pushes
            joint[:, 2 - bet] += began[opened] @ shoe.dealer(opened) - wins - pushes
        return joint.clip(0)


class Split:
    """One pair, split against one upcard."""

    def __init__(self, player: Against, value: int) -> None:
        self._player, self._pair = player, OpeningHand(value, value, 1)
        self._resplits = player.decision(self._pair, is_split=True, has_room=True).get(SPLIT, 0)
        self._shoe = cache(lambda others: FreshShoe(player.rules, player.up, value, others))
        self._first_plays = cache(self._decide_one_hand)
        self._one_hand = cache(self._play_one_hand)

    def _decide_one_hand(self, others: int, has_room: bool) -> Floats:
        """Return the chance of each play on each hand that a second card makes."""
        value, shoe, hands = self._pair.first, self._shoe(others), all_hands()
        first = np.zeros((len(ChartPlay), hands.bust))
        seconds = shoe.next_card(hands.children[0, value - 1 : value])[0]
        for second, chance in enumerate(seconds.tolist(), 1):
            opening = OpeningHand(value, second, chance)
            for play, share in self._player.decision(opening, True, has_room).items():
                first[play, opening.hand] = chance * share
        return first

    def _play_one_hand(self, others: int, has_room: bool) -> Floats:
        """Play a hand out, with `others` more of the pair's cards gone and no resplit."""
        return self._player.played_out(self._shoe(others), self._first_plays(others, has_room))

    def _in_a_row(self, resplits: int) -> float:
        """Return the chance that so many second cards all lead to a resplit."""
        chance = 1.0
        for gone in range(2, 2 + resplits):
            next_card = self._shoe(gone).next_card(np.array([0]))[0]
            chance *= self._resplits * next_card[self._pair.first - 1]
        return chance

    def _terms(self, resplits: int, kept: int) -> Iterator[tuple[int, float]]:
        """Yield the pair's cards that are gone, and a weight, for inclusion and exclusion.

        `kept` is the number of other hands whose second card led to no resplit.
        """
        for more in range(kept + 1):
            if chance := self._in_a_row(resplits + more):
                yield 1 + resplits + more, (-1) ** more * comb(kept, more) * chance

    def means(self, most_hands: int) -> tuple[float, float]:
        """Return the mean net result and the mean stake, over the dealer's endings that count."""
        mean = staked = 0.0
        for (hands, kept), orders in Counter(_ways_to_split(most_hands)).items():
            for count, has_room in ((kept, True), (hands - kept, False)):
                if not count:
                    continue
                for others, weight in self._terms(hands - 2, kept - 1 if has_room else kept):
                    one = self._player.counted @ self._one_hand(others, has_room) @ NETS
                    mean += orders * count * weight * one
                    first = self._first_plays(others, has_room)
                    bets = first[STAND] + first[HIT] + 2 * first[DOUBLE]
                    stake = self._player.chance_played(self._shoe(others), bets)
                    staked += orders * count * weight * stake
        return mean, staked

    def chances(self, most_hands: int) -> Floats:
        """Return the chance of each dealer's ending with each net result, from the worst up."""
        found = np.zeros((ENDINGS, 4 * most_hands + 1))
        for (hands, kept), orders in Counter(_ways_to_split(most_hands)).items():
            if chance := orders * sum(weight for _, weight in self._terms(hands - 2, kept)):
                each = [self._one_hand(1, at < kept) for at in range(hands)]
                offset = 2 * (most_hands - hands)
                found[:, offset : offset + 4 * hands + 1] += chance * _summed(each)
        return found * self._player.shoe.dealer(np.array([self._pair.hand])).T


def _ways_to_split(most: int, hands: int = 2, kept: int = 0) -> Iterator[tuple[int, int]]:
    """Yield, for each course of resplits, the hands and how many had room but were kept."""
    if hands in (most, kept):
        yield hands, kept
    else:
        yield from _ways_to_split(most, hands + 1, kept)
        yield from _ways_to_split(most, hands, kept + 1)


def _summed(hands: list[Floats]) -> Floats:
    """Return the chances of the sum of independent hands, by the dealer's ending."""
    given = [joint / joint.sum(axis=1, keepdims=True).clip(1e-300) for joint in hands]
    return np.array([reduce(np.convolve, rows) for rows in zip(*given, strict=True)])


def _against(player: Against) -> tuple[float, float, dict[Fraction, Floats]]:
    """Return the mean, the mean wager, and each net result's chance with each dealer's ending."""
    rules, shoe, is_natural = player.rules, player.shoe, np.arange(ENDINGS) == NATURAL
    found: dict[Fraction, Floats] = defaultdict(lambda: np.zeros(ENDINGS))
    first, splits = np.zeros((len(ChartPlay), all_hands().bust)), list[tuple[int, float]]()
    for opening in openings(shoe):
        dealer = opening.chance * shoe.dealer(np.array([opening.hand]))[0]
        if opening.is_21:
            found[USUAL_PAY] += dealer * ~is_natural
            found[Fraction(0)] += dealer * is_natural
            continue
        found[Fraction(-1)] += dealer * ~player.counted
        decision = player.decision(opening, is_split=False, has_room=rules.split_hands > 1)
        for play, share in decision.items():
            first[play, opening.hand] = opening.chance * share
        # A surrender is late, so a natural takes the whole bet even where there is no hole card.
        found[Fraction(-1, 2)] += decision.get(SURRENDER, 0) * dealer * ~is_natural
        found[Fraction(-1)] += decision.get(SURRENDER, 0) * dealer * is_natural * player.counted
        if decision.get(SPLIT):
            splits.append((opening.first, opening.chance * decision[SPLIT]))
    for net, chances in zip(NETS.tolist(), player.played_out(shoe, first).T, strict=True):
        found[Fraction(net)] += chances * player.counted
    mean = sum(float(net) * chances.sum() for net, chances in found.items())
    # A double adds one bet. A pair that is split gives up its own, for those of its hands.
    wager = 1 + player.chance_played(shoe, first[DOUBLE] - first[SPLIT])
    for value, chance in splits:
        split = Split(player, value)
        split_mean, split_stake = split.means(rules.split_hands)
        mean += chance * split_mean
        wager += chance * split_stake
        for net, chances in enumerate(split.chances(rules.split_hands).T, -2 * rules.split_hands):
            found[Fraction(net)] += chance * chances * player.counted
    return mean, wager, found


def results_of(rules: HouseRules, chart: Chart, mistakes: float) -> HandResults:
    """Return the odds of a chart that has been `filled_out`, if a natural has `USUAL_PAY`."""
    mean, wager, chances = 0.0, 0.0, defaultdict[Fraction, float](float)
    endings, sums, naturals = np.zeros((3, len(UPCARDS), ENDINGS))
    for at, up in enumerate(UPCARDS):
        share = DECK[up - 1] / DECK.sum()
        own_mean, own_wager, found = _against(Against(rules, chart, mistakes, up))
        mean += share * own_mean
        wager += share * own_wager
        naturals[at] = share * found[USUAL_PAY]
        for net, joint in found.items():
            chances[net] += share * float(joint.sum())
            endings[at] += share * joint
            sums[at] += share * float(net) * joint
    roots = np.sqrt(endings.clip(1e-300))
    shared = (sums - mean * endings) / roots
    by_pay = (naturals - naturals.sum() * endings) / roots
    likely = {net: chance for net, chance in sorted(chances.items()) if chance > 1e-13}
    return HandResults(float(mean), float(wager), likely, shared.ravel(), by_pay.ravel())
