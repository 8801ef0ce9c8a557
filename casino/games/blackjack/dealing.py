"""A round of blackjack for a whole table, from one shoe and against one dealer's hand."""

from __future__ import annotations

from casino.core.logs import Log
from casino.core.money import BILLION, MAX_TURNOVER_CENTS, scale
from casino.core.records import inlined, record
from casino.core.streams import Stream
from casino.games.blackjack import charts, luck, worths
from casino.games.blackjack import shoe as shoes
from casino.games.blackjack.cards import best_total, value_of
from casino.games.blackjack.charts import DOUBLE, HIT, ROWS, SPLIT, STAND, SURRENDER, ChartRow
from casino.games.blackjack.shoe import Shoe, draw, show, true_count
from casino.games.blackjack.side_bets import side_result
from casino.games.blackjack.state import BlackjackPlayer, BlackjackSpot, StrategyCard
from casino.games.blackjack.worths import GAVE_UP, NATURAL
from casino.games.cards.deck import CARDS
from casino.games.rounds import Rules, note

# In the log of draws, beside the cards.
DOUBLED, SURRENDERED, INSURED, NEXT_HAND, DEALER, END = range(CARDS, CARDS + 6)
PLAY_BITS = 3  # a cell of `StrategyCard.cells` lists its plays from the lowest bits up
# Where a hard or soft total of 0 would stand in `ROWS`, and the pair of twos.
HARD_ROWS, SOFT_ROWS = (ROWS.index(ChartRow(kind, 12)) - 12 for kind in ("hard", "soft"))
PAIR_ROWS, CHART_ROWS = ROWS.index(ChartRow("pair", 2)), len(ROWS)


@record
class BlackjackRules(Rules):
    """One table's house rules and shoe. Its `outcome` is the upcard."""

    shoe: Shoe
    hits_soft_17: bool
    natural_parts: int
    natural_whole: int
    doubles_from: int
    double_after_split: bool
    split_hands: int
    resplit_aces: bool
    surrender: bool
    peeks: bool
    has_cards: bool = False  # the first round brings new ones
    # Of the round under way
    up: int = 0  # its value
    holding: int = 0  # `worths.holding_number`
    has_live_hand: bool = False  # one that the dealer must draw against
    awaits_hole_card: bool = False  # only to see if there is a natural
    watchers: BlackjackSpot | None = None  # who are dealt nothing, and see every card


def play_blackjack(
    rules: BlackjackRules, spots: BlackjackSpot | None, stream: Stream, draws: Log | None
) -> None:
    """Deal, play and pay one round. A player's side bets must come after their hand."""
    shoe, spots = rules.shoe, _spots_to_deal(rules, spots)
    if not rules.has_cards:
        shoes.bring_new_cards(shoe)
        rules.has_cards = True
    shoes.begin_round(shoe, stream)
    _deal_first_cards(shoe, spots, stream)
    up = show(shoe, draw(shoe, stream))
    rules.outcome, rules.up = up, value_of(up)
    luck.weigh_upcard(shoe, spots, up)
    _deal_second_cards(shoe, spots, up, stream)
    if rules.up == 1:
        _offer_insurance(shoe, spots)
    hole = _deal_hole_card(rules, spots, up, stream) if rules.peeks else -1
    rules.holding = worths.holding_number(rules.up, value_of(hole) if rules.peeks else 0)
    rules.has_live_hand = rules.awaits_hole_card = False
    is_over = rules.peeks and _is_natural(up, hole)

    spot, outcome = spots, 0
    while spot:
        if not spot.payoff.side_bet:
            outcome = draws.rows() if draws else 0
            _take_turn(rules, spot, is_over, stream, draws)
        else:
            cards = spot.player_state.cards
            result = side_result(spot.payoff.side_bet, cards[0], cards[1], up)
            spot.payout = scale(spot.stake, spot.payoff.returns[result], 1)
        spot.outcome, spot = outcome, spot.next

    dealer = _play_dealer(rules, spots, hole, stream, draws)
    shoes.end_round(shoe)
    while spots:
        if not spots.payoff.side_bet:
            _pay(rules, spots, dealer)
            shoes.remember_round(shoe, spots.player_state)
        spots = spots.next
    while rules.watchers:
        shoes.remember_round(shoe, rules.watchers.player_state)
        rules.watchers = rules.watchers.next


@inlined
def _spots_to_deal(rules: BlackjackRules, spots: BlackjackSpot | None) -> BlackjackSpot | None:
    """Reverse the spots, since the floor links each in front of the last, and set watchers aside.

    In a round with no bet, the first watcher is dealt a hand for no money. It stands in for the
    other players whom they would look for, and keeps the shoe moving as one player would.
    """
    ordered = None
    while spots:
        following = spots.next
        if spots.stake or not (following or ordered):
            spots.next, ordered = ordered, spots
        else:
            spots.next, rules.watchers = rules.watchers, spots
        spots = following
    return ordered


@inlined
def _deal_to(shoe: Shoe, spot: BlackjackSpot, row: int, stream: Stream) -> int:
    """Deal a card face up to a player. `row` has the hand's worths after it."""
    card = show(shoe, draw(shoe, stream))
    luck.weigh(shoe, spot, row, card, spot.stake)
    return card


@inlined
def _deal_first_cards(shoe: Shoe, spot: BlackjackSpot | None, stream: Stream) -> None:
    while spot:
        spot.luck = 0.0
        if not spot.payoff.side_bet:
            spot.player_state.insurance = 0
            spot.player_state.cards[0] = _deal_to(shoe, spot, worths.FIRST_CARD, stream)
        spot = spot.next


@inlined
def _deal_second_cards(shoe: Shoe, spot: BlackjackSpot | None, up: int, stream: Stream) -> None:
    while spot:
        cards = spot.player_state.cards
        if spot.payoff.side_bet:
            luck.weigh_side_bet(shoe, spot, up)
        else:
            row = worths.SECOND_CARD + (value_of(cards[0]) - 1) * 10 + value_of(up) - 1
            cards[1] = _deal_to(shoe, spot, row, stream)
        spot = spot.next


@inlined
def _offer_insurance(shoe: Shoe, spot: BlackjackSpot | None) -> None:
    """Let every seat decide before any draws, since a draw after a peek rules out a natural."""
    while spot:
        player, cents = spot.player_state, spot.stake // 2
        may_insure = spot.payoff.strategy.counts > 0 and 0 < cents <= player.spare
        if may_insure and true_count(shoe, player) >= charts.INSURES_FROM:
            player.insurance = cents
        spot = spot.next


@inlined
def _deal_hole_card(
    rules: BlackjackRules, spot: BlackjackSpot | None, up: int, stream: Stream
) -> int:
    shoe = rules.shoe
    hole = draw(shoe, stream)
    while spot and shoes.is_tracked(shoe):
        if not spot.payoff.side_bet:
            luck.weigh_hole_card(shoe, spot, up, hole)
            if spot.player_state.insurance:
                luck.weigh(shoe, spot, worths.INSURANCE, hole, spot.player_state.insurance)
        spot = spot.next
    return hole


@inlined
def _is_natural(first: int, second: int) -> bool:
    return value_of(first) + value_of(second) == 11 and min(value_of(first), value_of(second)) == 1


@inlined
def _add_to_bet(spot: BlackjackSpot, cents: int) -> None:
    spot.added += cents
    spot.player_state.spare -= cents


@inlined
def _take_turn(
    rules: BlackjackRules, spot: BlackjackSpot, is_over: bool, stream: Stream, draws: Log | None
) -> None:
    player = spot.player_state
    first, second = player.cards[0], player.cards[1]
    spot.added = 0
    if player.insurance:
        rules.awaits_hole_card = True
        _add_to_bet(spot, player.insurance)
        note(draws, INSURED)
    player.hands, player.bets[0] = 1, 1
    if is_over or _is_natural(first, second):
        player.totals[0] = NATURAL if _is_natural(first, second) else 0
        rules.awaits_hole_card = True
        note(draws, first)
        note(draws, second)
    else:
        player.firsts[0], at = first, 0
        while at < player.hands:
            _play_hand(rules, spot, at, stream, draws)
            at += 1
    note(draws, END)


@inlined
def _play_hand(
    rules: BlackjackRules, spot: BlackjackSpot, at: int, stream: Stream, draws: Log | None
) -> None:
    """Play one of a player's hands. One that is split off waits for all those before it."""
    shoe, player = rules.shoe, spot.player_state
    first = player.firsts[at]
    split_row = worths.SPLIT_CARD + rules.holding * 10 + value_of(first) - 1
    second = _deal_to(shoe, spot, split_row, stream) if at else player.cards[1]
    play = _first_play(rules, spot, value_of(first), value_of(second))
    while play == SPLIT:
        player.firsts[player.hands] = second
        player.hands += 1
        _add_to_bet(spot, spot.stake)
        second = _deal_to(shoe, spot, split_row, stream)
        play = _first_play(rules, spot, value_of(first), value_of(second))
    if at:
        note(draws, NEXT_HAND)
    note(draws, first)
    note(draws, second)
    hard, has_ace = value_of(first) + value_of(second), min(value_of(first), value_of(second)) == 1
    player.bets[at] = 1
    while play != STAND and play != SURRENDER:
        row = worths.DOUBLE_CARD if play == DOUBLE else worths.HIT_CARD
        row += rules.holding * worths.UNFINISHED_COUNT + worths.unfinished_number(hard, has_ace)
        card = _deal_to(shoe, spot, row, stream)
        note(draws, card)
        hard, has_ace = hard + value_of(card), has_ace or value_of(card) == 1
        if play == DOUBLE:
            player.bets[at] = 2
            _add_to_bet(spot, spot.stake)
            note(draws, DOUBLED)
        if play == DOUBLE or best_total(hard, has_ace) >= 21:
            break
        play = _decide(rules, spot, _row(hard, has_ace), 1 << STAND | 1 << HIT)
    player.totals[at] = best_total(hard, has_ace)
    if play == SURRENDER:
        player.totals[at], rules.awaits_hole_card = GAVE_UP, True
        note(draws, SURRENDERED)
    elif hard <= 21:
        rules.has_live_hand = True


@inlined
def _row(hard: int, has_ace: bool) -> int:
    return SOFT_ROWS + hard + 10 if has_ace and hard <= 11 else HARD_ROWS + hard


@inlined
def _first_play(rules: BlackjackRules, spot: BlackjackSpot, first: int, second: int) -> int:
    """Return the player's decision on two cards of these values."""
    hard, has_ace, hands = first + second, min(first, second) == 1, spot.player_state.hands
    can_pay, allowed = spot.player_state.spare >= spot.stake, 1 << STAND
    may_split = hands < rules.split_hands and (first != 1 or hands == 1 or rules.resplit_aces)
    if first == second and can_pay and may_split:
        allowed |= 1 << SPLIT
    if best_total(hard, has_ace) < 21 and (hands == 1 or first != 1):  # split aces get one card
        is_in_range = not rules.doubles_from or (not has_ace and rules.doubles_from <= hard <= 11)
        allowed |= 1 << HIT
        if can_pay and is_in_range and (hands == 1 or rules.double_after_split):
            allowed |= 1 << DOUBLE
        if rules.surrender and hands == 1:
            allowed |= 1 << SURRENDER
    if allowed == 1 << STAND:
        return STAND.value
    row = PAIR_ROWS + (first + 8) % 10 if first == second else _row(hard, has_ace)
    return _decide(rules, spot, row, allowed)


@inlined
def _decide(rules: BlackjackRules, spot: BlackjackSpot, row: int, allowed: int) -> int:
    """Return the first play of the chart's cell that is allowed or, by mistake, the second."""
    strategy, player = spot.payoff.strategy, spot.player_state
    cell = (_chart_for(rules.shoe, strategy, player) * CHART_ROWS + row) * 10 + rules.up - 1
    plays = strategy.cells[cell]
    errs = strategy.mistakes > 0 and player.stream.below(BILLION) < strategy.mistakes
    while True:
        play = plays & (1 << PLAY_BITS) - 1
        if allowed >> play & 1:
            if not errs:
                return play
            errs = False
        plays >>= PLAY_BITS


@inlined
def _chart_for(shoe: Shoe, strategy: StrategyCard, player: BlackjackPlayer) -> int:
    if not strategy.counts:
        return 0
    return min(max(true_count(shoe, player) - charts.LOWEST_INDEX, 0), strategy.counts - 1)


@inlined
def _play_dealer(
    rules: BlackjackRules, spots: BlackjackSpot | None, hole: int, stream: Stream, draws: Log | None
) -> int:
    """Play the dealer's hand, and return its total or NATURAL."""
    shoe, hard, has_ace, cards = rules.shoe, rules.up, rules.up == 1, 1
    note(draws, DEALER)
    note(draws, rules.outcome)
    may_be_natural = rules.awaits_hole_card and (rules.up == 1 or rules.up == 10)
    goes_on = rules.peeks or rules.has_live_hand or may_be_natural
    while goes_on:
        if cards == 1 and rules.peeks:
            card = show(shoe, hole)
        else:
            card = show(shoe, draw(shoe, stream))
            luck.weigh_dealers_card(shoe, spots, hard, has_ace, cards == 1, card)
        note(draws, card)
        hard, has_ace, cards = hard + value_of(card), has_ace or value_of(card) == 1, cards + 1
        is_soft_17 = has_ace and hard == 7
        is_short = best_total(hard, has_ace) < 17 or (is_soft_17 and rules.hits_soft_17)
        goes_on = is_short and rules.has_live_hand
    note(draws, END)
    total = best_total(hard, has_ace)
    return NATURAL if cards == 2 and total == 21 else total


@inlined
def _pay(rules: BlackjackRules, spot: BlackjackSpot, dealer: int) -> None:
    player, stake = spot.player_state, spot.stake
    if player.totals[0] == NATURAL:
        back = rules.natural_parts + rules.natural_whole
        spot.payout = stake if dealer == NATURAL else scale(stake, back, rules.natural_whole)
    elif dealer == NATURAL:
        spot.payout = 0
    elif player.totals[0] == GAVE_UP:
        spot.payout = stake // 2
    else:
        spot.payout = scale(stake, _stakes_back(player, dealer), 1)
    if dealer == NATURAL:
        spot.payout = min(spot.payout + scale(player.insurance, 3, 1), MAX_TURNOVER_CENTS + 1)


@inlined
def _stakes_back(player: BlackjackPlayer, dealer: int) -> int:
    back = 0
    for at in range(player.hands):
        total = player.totals[at]
        if total <= 21 and (total > dealer or dealer > 21):
            back += 2 * player.bets[at]
        elif total <= 21 and total == dealer:
            back += player.bets[at]
    return back
