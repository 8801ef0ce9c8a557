"""Stacked shoes for each rule, and the real shoe's shuffling and counting."""

from collections import Counter
from random import Random

import pytest
from helpers import layout_table, one_table, played, rewrite, texts_of

from casino.auditing.run import audit
from casino.core.streams import Stream, stream_key
from casino.games.blackjack import dealing
from casino.games.blackjack import shoe as shoes
from casino.games.blackjack.state import BlackjackPlayer
from casino.games.cards.deck import CARD_NAMES
from casino.scenario.loading import load_scenario

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
COUNTER = {"play": "hi_lo", "stake": {"strategy": "hi_lo", "base": 10, "ramp": {1: 2, 3: 5}}}


def deal(monkeypatch, cards, rules=(), **players):
    """Each wager's outcome, stake and payout. A card with no suit is a spade.

    The order is each seat, the upcard, each seat, the hole card if there is one, and then draws.
    """
    keys = {"kind": "blackjack", **dict(rules)}
    make = layout_table if "layout" in players else one_table
    scenario = make(keys, **{"rounds": 1, **players})
    stack = [CARD_NAMES.index(card.ljust(2, "s")) for card in cards.split()]
    with monkeypatch.context() as patch:
        patch.setattr(dealing, "draw", lambda shoe, stream: stack.pop(0))
        wagers = played("simpy_floor", scenario | {"seed": 1}, range(1)).rows["wagers"]
    assert not stack, "cards are left over"
    game = load_scenario(scenario).cases[0].pits[0].game
    for row in wagers:
        bet = next(bet for bet in game.bets if bet.logged_name == row["bet"])
        assert game.referee().settle(bet, texts_of([row["outcome"]]))[0, 0] >= 0
    return [
        (
            " ".join(word.removesuffix("s") for word in row["outcome"].split()),
            row["stake_cents"] / 100,
            row["payout_cents"] / 100,
        )
        for row in wagers
    ]


EUROPEAN, SURRENDER = {"hole_card": "european"}, {"surrender": True}


@pytest.mark.long_after(3)
@pytest.mark.parametrize(
    ("rules", "cards", "outcome", "stake", "payout"),
    [
        ({}, "T 9 T T", "T T v 9 T", 10, 20),
        ({}, "T 9 9 T", "T 9 v 9 T", 10, 10),
        ({}, "A 6 K 5", "A K v 6 5", 10, 25),  # no hand is live, so the dealer does not draw
        ({"blackjack_pays": "6 to 5"}, "A 9 K T", "A K v 9 T", 10, 22),
        ({}, "A T K A", "A K v T A", 10, 10),
        ({}, "T 7 6 2 K", "T 6 K v 7 2", 10, 0),
        ({}, "T 6 8 A", "T 8 v 6 A", 10, 20),
        ({"soft_17": "hit"}, "T 6 8 A 2", "T 8 v 6 A 2", 10, 0),
        ({}, "6 5 5 T 2 9", "6 5 2 double v 5 T 9", 20, 40),
        ({}, "A 4 7 T 2 3", "A 7 2 double v 4 T 3", 20, 40),
        ({}, "A 4 2 T 5 3", "A 2 5 v 4 T 3", 10, 20),  # soft 18 doubles, or else stands
        ({"double": "9..11"}, "A 4 7 T 3", "A 7 v 4 T 3", 10, 20),  # a range means hard totals
        ({"double": "10..11"}, "5 5 4 T 9 2", "5 4 9 v 5 T 2", 10, 20),
        # A natural ends the round before any decision, unless there is no hole card.
        ({}, "6 T 5 A", "6 5 v T A", 10, 0),
        (EUROPEAN, "6 T 5 K A", "6 5 K v T A", 10, 0),  # so 11 only hits, and 21 still loses
        (EUROPEAN, "A T A 9 9 A", "A 9 / A 9 v T A", 20, 0),
        (EUROPEAN, "T 7 6 K", "T 6 K v 7", 10, 0),
        (EUROPEAN, "A T K 5", "A K v T 5", 10, 25),
        # Split hands face one dealer's hand.
        ({}, "8 6 8 T 3 K T 2", "8 3 K double / 8 T v 6 T 2", 30, 50),
        ({"double_after_split": False}, "8 6 8 T 3 K T 2", "8 3 K / 8 T v 6 T 2", 20, 30),
        ({}, "A 6 A T K 2 4", "A K / A 2 v 6 T 4", 20, 20),  # one card each, and no natural
        ({}, "A 6 A T A 9 K", "A A / A 9 v 6 T K", 20, 40),
        ({"resplit_aces": True}, "A 6 A T A 9 9 9 K", "A 9 / A 9 / A 9 v 6 T K", 30, 60),
        ({}, "8 6 8 T 8 8 8 T T T K", "8 8 / 8 T / 8 T / 8 T v 6 T K", 40, 80),
        ({"split_hands": 2}, "8 6 8 T 8 T K", "8 8 / 8 T v 6 T K", 20, 40),
        (SURRENDER, "T T 6 5", "T 6 surrender v T 5", 10, 5),
        (SURRENDER, "T T 6 A", "T 6 v T A", 10, 0),  # it is late
        (SURRENDER, "T T 2 9 3 6", "T 2 3 6 v T 9", 10, 20),  # only on two cards
        (SURRENDER, "8 T 8 9 7 5 T", "8 7 5 / 8 T v T 9", 20, 20),  # and not after a split
    ],
)
def test_a_hand(monkeypatch, rules, cards, outcome, stake, payout):
    assert deal(monkeypatch, cards, rules) == [(outcome, stake, payout)]


@pytest.mark.long_after(2)
@pytest.mark.parametrize(
    ("players", "cards", "outcome"),
    [
        ({"bankroll": 19}, "6 5 5 T 2 9", "6 5 2 v 5 T 9"),  # too poor to double
        ({"bankroll": 19}, "8 6 8 T 9", "8 8 v 6 T 9"),
        ({"mistakes": "100%"}, "K 6 Q T A A 9", "K A / Q A v 6 T 9"),  # any two tens are a pair
        ({"play": "mimic_dealer"}, "8 6 8 T 2 9", "8 8 2 v 6 T 9"),
        ({"play": "never_bust"}, "T T 2 9", "T 2 v T 9"),
    ],
)
def test_a_player(monkeypatch, players, cards, outcome):
    assert deal(monkeypatch, cards, **players)[0][0] == outcome


def test_all_seats_face_one_dealer_who_draws_for_any_live_hand(monkeypatch):
    found = deal(monkeypatch, "T T 7 6 9 2 K T", count=2)
    assert found == [("T 6 K v 7 2 T", 10, 0), ("T 9 v 7 2 T", 10, 10)]


@pytest.mark.parametrize(
    ("cards", "pairs", "three"),
    [
        ("Ts 9h Ts Th", 26, 0),
        ("Ts 9h Tc Th", 13, 0),
        ("Ts Td Th Th", 7, 10),
        ("Qs Ad Kh 9h", 0, 10),
        ("Ts 7s 9s Th", 0, 10),
        ("Ks 2d Ah 9h", 0, 0),
    ],
)
def test_the_side_bets(monkeypatch, cards, pairs, three):
    found = deal(monkeypatch, cards, layout={"21_plus_3": 1, "hand": 10, "perfect_pairs": 1})
    assert [payout for _, _, payout in found[1:]] == [three, pairs]


SMALL_CARDS = "2 3 3 2 4 4 2 5 5 "  # nine of them: 13 v 3 2 2 5 5


def test_a_counter_raises_insures_and_makes_the_index_plays(monkeypatch):
    """From one deck: +9 in 43 unseen cards is a true count of 10."""
    found = deal(monkeypatch, SMALL_CARDS + "T A 6 K T T 6 9", {"decks": 1}, rounds=3, **COUNTER)
    assert found[1:] == [("T 6 insured v A K", 75, 75), ("T 6 v T 9", 50, 0)]


@pytest.mark.parametrize(
    ("cards", "outcome"),
    [
        ("2 3 A 4 5 9 K K K", "3 5 K insured v A 9"),
        ("2 3 A 4 5 K", "3 5 insured v A K"),
        ("2 T A 2 9 9 2 3 4 4", "T 9 v A 9"),
    ],
)
def test_insurance_goes_by_the_count_before_any_seat_draws(monkeypatch, cards, outcome):
    """The first seat's draws take the count from +3 down to +1, or from 0 up to +4."""
    assert deal(monkeypatch, cards, {"decks": 1}, count=2, **COUNTER)[1][0] == outcome


@pytest.mark.parametrize("hole", ["2", "K"])
def test_nothing_depends_on_a_card_that_is_not_seen(monkeypatch, hole):
    """16 against a ten stands from a count of 0, which a low hole card would bring it to."""
    (found,) = deal(monkeypatch, f"T T 6 {hole} K", {"decks": 1}, **COUNTER)
    assert found[0].startswith("T 6 K v")


@pytest.mark.long
def test_stakes_follow_the_count_of_the_cards_in_the_log(monkeypatch):
    """So neither the burnt card nor a card still in the shoe can have had a say."""
    shuffled_after, end_round = [], shoes.end_round

    def watched(shoe):
        end_round(shoe)
        shuffled_after.append(shoe.dealt == 0)

    monkeypatch.setattr(shoes, "end_round", watched)
    scenario = one_table({"kind": "blackjack", "decks": 2}, rounds=1500, bankroll=10**6, **COUNTER)
    wagers, seen = played("simpy_floor", scenario | {"seed": 1}, range(1)).rows["wagers"], []
    for row, is_shuffled in zip(wagers, shuffled_after, strict=True):
        count = (
            sum((card[0] in "23456") - (card[0] in "TJQKA") for card in seen)
            * 52
            // (104 - len(seen))
        )
        assert row["initial_cents"] == (5000 if count >= 3 else 2000 if count >= 1 else 1000)
        seen += [word for word in row["outcome"].split() if word in CARD_NAMES]
        assert max(Counter(seen).values()) <= 2
        assert is_shuffled == (len(seen) + 1 >= 78)  # with the burnt card
        seen = [] if is_shuffled else seen


def test_a_ramp_below_the_minimum_is_raised_to_it(run):
    stake = {"strategy": "hi_lo", "base": 25, "ramp": {-9: 0.5, 1: 2}}
    wagers = run(
        one_table("blackjack", {"min_bet": 25}, stake=stake, rounds=200, bankroll=10**5),
        engine="events",
    ).wagers()
    assert len(wagers) == 200 and set(wagers.initial_cents) == {2500, 5000}


def test_players_who_cannot_double_are_not_held_to_the_exact_edge(run):
    results = run(
        one_table("blackjack", count=7, bankroll=10, rounds=1), replications=40, engine="events"
    )
    assert results.summary().expected_win[0] != pytest.approx(
        results.runs().theo_cents.mean() / 100
    )
    assert abs(audit(results.path).gaps[0].z) < 4


def test_a_newcomer_counts_only_from_sitting_down():
    shoe, early, late = (
        shoes.Shoe(cards=[0] * 52, cut=52, cards_left=[], values_left=[]),
        BlackjackPlayer(stream=Stream()),
        BlackjackPlayer(stream=Stream()),
    )
    for present in ([early], [early, late]):
        shoe.running_count, shoe.seen = 4, 13
        for player in present:
            shoes.remember_round(shoe, player)
    assert (early.advantage, late.advantage) == (16, 5)


def test_the_discards_are_shuffled_in_when_the_cards_run_out():
    shoe, stream = (
        shoes.Shoe(cards=[0] * 52, cut=50, cards_left=[], values_left=[]),
        Stream(stream_key(1, "a", "b")),
    )
    shoes.bring_new_cards(shoe)
    discards = [shoes.draw(shoe, stream) for _ in range(45)]
    shoes.begin_round(shoe, stream)
    on_table = [shoes.draw(shoe, stream) for _ in range(30)]
    assert len(set(on_table)) == 30 and set(on_table[7:]) <= set(discards)
    shoes.end_round(shoe)
    assert shoe.dealt == 0 and sorted(shoe.cards) == list(range(52))


def test_the_pace_falls_as_seats_fill(run):
    for count, rounds in ((1, 209), (3, 105), (7, 52)):
        hours = run(
            one_table("blackjack", count=count, stay="2h", bankroll=10**5), engine="events"
        ).hours()
        assert abs(hours.rounds[0] - rounds) <= 1


def blackjack_floor(number):
    pick = Random(number)
    watches = {"stake": COUNTER["stake"] | {"ramp": {-1: 0, 0: 1, 2: 5}}} if number >= 15 else {}
    rules = [{}, {"decks": 1, "soft_17": "hit", "surrender": True, "resplit_aces": True}, EUROPEAN][
        number % 3
    ]

    def group():
        keys = {"bankroll": pick.choice([30, 200, 900]), "buy_in": pick.choice([7, 25, 1000])}
        keys |= pick.choice([{"count": 3}, {"arrivals": "9/h", "stay": "20min"}])
        keys |= pick.choice(
            [
                COUNTER,
                {"stake": "5.55"},
                {"stake": {"strategy": "martingale", "base": 5}, "play": "mimic_dealer"},
            ]
        )
        keys |= pick.choice([{}, {"layout": {"perfect_pairs": 1, "hand": "1x", "21_plus_3": 2}}])
        return keys | ({"mistakes": "30%"} if not rules and "play" not in keys else {})

    return {
        "seed": number,
        "duration": "3h",
        "house": pick.choice([{}, {"service": "1min"}, {"bankroll": 100}]),
        "games": {"g": {"kind": "blackjack", **rules}},
        "tables": {
            "t": {
                "game": "g",
                "count": 2,
                "seats": pick.choice([1, 4, 7]),
                "min_bet": 5,
                "max_bet": 60,
            }
        },
        "players": {"a": group(), "b": group() | watches},
    }


@pytest.mark.long
@pytest.mark.parametrize("number", range(23))
def test_the_calendar_gives_the_rows_of_simpy_and_the_audit_passes(run, number):
    slow, fast = (
        played(engine, blackjack_floor(number)).results for engine in ("simpy_floor", "calendar")
    )
    assert slow == fast and slow["wagers"]
    alone = played("calendar", blackjack_floor(number), range(1, 2)).results
    assert alone["runs"] == fast["runs"][1:]  # no shoe carries over into the next replication
    assert (
        audit(run(blackjack_floor(number), replications=4, log=2, engine="fast").path).fault is None
    )


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("hits_soft_17", True),
        ("natural_parts", 2),
        ("surrender", True),
        ("split_hands", 4),
        ("doubles_from", 0),
        ("peeks", False),
    ],
)
def test_the_audit_finds_a_table_that_breaks_its_rules(run, monkeypatch, rule, value):
    game = {"kind": "blackjack", "decks": "infinite", "split_hands": 2, "double": "10..11"}
    scenario = one_table(game, count=5, rounds=600, bankroll=10**6, mistakes="20%")
    scenario["players"]["p"]["play"] = {
        f"{kind} {totals}": "R D H H H H H H H H"
        for kind, totals in (("hard", "4-16"), ("soft", "12-17"))
    } | {
        **dict.fromkeys(("hard 17+", "soft 18+"), "S " * 10),
        **{f"pair {card}": "P " * 10 for card in "23456789TA"},
    }
    rules = dealing.BlackjackRules
    monkeypatch.setattr(dealing, "BlackjackRules", lambda **keys: rules(**keys | {rule: value}))
    assert "the game" in audit(run(scenario, engine="events").path).fault


@pytest.mark.parametrize("column", ["initial_cents", "stake_cents", "payout_cents", "outcome"])
def test_the_audit_finds_an_altered_hand(run, column):
    folder = run(one_table("blackjack", count=2, rounds=50), engine="events").path
    assert audit(folder).fault is None

    def alter(wagers):
        cell = wagers.loc[41, column]
        wagers.loc[41, column] = (
            cell[:-1] + "cd"[cell[-1] == "c"] if column == "outcome" else cell + 1
        )
        return wagers

    rewrite(folder, "wagers", alter)
    assert "row 41" in audit(folder).fault
