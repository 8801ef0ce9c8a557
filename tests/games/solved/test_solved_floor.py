"""Solved games at a table: shared cards, short pockets, memory, stored runs and the audit."""

import inspect
from fractions import Fraction
from itertools import permutations
from math import isfinite, sqrt

import pytest
import small_games
from helpers import assert_near, assert_share, one_table, played, rewrite, same_rows
from small_games import CARDS, high_card, pass_line, piggy_bank, saver

import casino
from casino.games.catalogue import load_game
from casino.games.solved import dealing

HIGH_CARD = casino.Game("high", high_card)


def wagers_of(scenario, days=1):
    return played("simpy_floor", scenario | {"seed": 1}, range(days)).rows["wagers"]


def nets(wagers):
    return [(w["payout_cents"] - w["stake_cents"]) / w["initial_cents"] for w in wagers]


def duel(chance, player):
    bag = chance.bag(CARDS)
    own = sum(bag.take(2))
    return 1 if own > sum(bag.take(2, shared=True)) else -1


def test_seats_share_the_dealers_cards_and_keep_their_own_odds():
    """Seven cards serve six seats, so the dealer's two make a large difference to each."""
    rounds, seats = 1500, 6
    game = casino.Game("duel", duel)
    wagers = wagers_of(one_table(game, count=seats, rounds=rounds, bankroll=10**6))
    dealers = {(w["table_round"], w["outcome"].partition("[")[2]) for w in wagers}
    assert len(dealers) == rounds
    means = []  # of a seat, by the dealer's cards
    for dealer in permutations(range(7), 2):
        hands = list(permutations([c for at, c in enumerate(CARDS) if at not in dealer], 2))
        wins = sum(sum(hand) > sum(CARDS[at] for at in dealer) for hand in hands)
        means.append(2 * wins / len(hands) - 1)
    mean = sum(means) / len(means)
    together = sum((each - mean) ** 2 for each in means) / len(means)
    table = load_game(game)
    shared, own, _ = table.deviations(table.bets)
    assert (shared[0, 0] ** 2, own[0]) == pytest.approx((together, 1 - mean**2 - together))
    variance = together + (1 - mean**2 - together) / seats
    assert_near(sum(nets(wagers)) / len(wagers), mean, variance, rounds)


def test_a_seat_never_holds_a_card_that_the_dealer_has():
    wagers = wagers_of(one_table(HIGH_CARD, count=6, rounds=300, bankroll=10**6))
    tables = {}
    for wager in wagers:
        shown = [word for word in wager["outcome"].split() if word[0] == "["]
        tables[wager["table_round"]] = max(shown, tables.get(wager["table_round"], []), key=len)
    for wager in wagers:
        if (own := wager["outcome"][0]) in "245":
            assert f"[{own}]" not in tables[wager["table_round"]]


def test_the_risk_of_seven_seats_at_casino_war(run):
    """A separate simulation gave about $467. With a dealer for each seat it would be $278."""
    results = run(one_table("casino_war", count=7, rounds=100, bankroll=10**5), engine="events")
    game = load_game("casino_war")
    shared, own, _ = game.deviations(game.bets[:1])
    assert 10 * sqrt(100 * (49 * shared[-1] @ shared[-1] + 7 * own[-1])) == pytest.approx(
        467, abs=2
    )
    assert "Luck moves the win by about $46" in repr(results)
    assert game.deviations(game.bets) is None


@pytest.mark.parametrize("budget", [1, 2, 3, 4])
def test_a_short_pocket_takes_the_best_that_it_can_afford(budget):
    scenario = one_table(HIGH_CARD, {"seats": 1, "count": 200}, count=200, rounds=1)
    scenario["players"]["p"]["bankroll"] = 10 * budget + 9
    rows = played("simpy_floor", scenario | {"seed": 1}, range(5)).rows
    assert max(wager["stake_cents"] for wager in rows["wagers"]) <= 1000 * budget
    (expected,) = {round(visit["expected_cents"], 6) for visit in rows["players"]}
    assert_near(sum(nets(rows["wagers"])) / 1000, -expected / 1000, budget**2, 1000)
    assert (expected > 0) == (budget == 1)


def bold(chance, player, shared=False):
    bets = player.choose(10, 1)
    player.raise_by(bets - 1)
    return chance.bag([-1, 1]).draw(shared=shared) * bets


@pytest.mark.parametrize("shared", [False, True])
def test_the_spread_of_luck_allows_for_what_each_player_could_afford(run, shared):
    game = casino.Game("g", lambda chance, player: bold(chance, player, shared))
    results = run(one_table(game, count=3, bankroll=150, rounds=30), engine="events")
    wagers = results.wagers()
    assert set(wagers.stake_cents) == {1000, 10_000}
    swings = wagers.groupby("table_round").stake_cents.sum() if shared else wagers.stake_cents
    assert casino.audit(results).games[0]["sd_cents"] == pytest.approx(sqrt((swings**2).sum()))


def test_raises_have_no_z_score_on_a_floor_with_a_cashier(run):
    scenario = one_table(casino.Game("g", bold), rounds=5) | {"house": {"service": "1s"}}
    assert casino.audit(run(scenario, engine="events")).games[0]["z"] is None


def test_a_raise_that_cannot_be_met_forfeits_the_bet(run):
    def rule(chance, player):
        while True:
            chance.state()
            if chance.pick({"blind": 10**6, "free": 1}) == "blind":
                player.raise_by(1)
                return 1
            if player.choose("stop", "again") == "stop":
                return -1

    results = run(one_table(casino.Game("g", rule), bankroll=15, rounds=1), engine="events")
    (wager,) = results.wagers().itertuples()
    assert (wager.outcome, wager.stake_cents, wager.payout_cents) == ("blind forfeits", 1000, 0)
    assert casino.audit(results).fault is None


def test_a_player_keeps_back_the_money_for_a_raise_that_a_draw_can_force(run):
    def rule(chance, player):
        if chance.pick({"blind": 10**6, "free": 1}) == "free":
            return 0
        player.raise_by(1)
        return -2

    results = run(one_table(casino.Game("g", rule), {"min_bet": 5}, bankroll=35), engine="events")
    assert list(results.wagers().stake_cents) == [2000, 1500]
    assert casino.audit(results).fault is None


def test_an_option_is_not_affordable_if_a_draw_after_it_can_ask_for_too_much(run):
    def rule(chance, player):
        if player.choose("on", "fold") == "fold":
            return -1
        player.raise_by(chance.pick([0, 1]))
        return 1

    results = run(one_table(casino.Game("g", rule), bankroll=15, rounds=1), engine="events")
    assert list(results.wagers().outcome) == ["fold"]


def test_a_group_plays_its_own_way_with_mistakes():
    wagers = wagers_of(
        one_table("casino_war", play="surrender", mistakes="25%", rounds=6000, bankroll=10**6)
    )
    ties = [wager["outcome"] for wager in wagers if wager["outcome"].count(" ") > 1]
    assert_share(sum("war" in outcome for outcome in ties), len(ties), 0.25)


def test_a_table_starts_in_the_long_run_of_its_memory():
    def rule(chance):
        chance.memory = "rare" if chance.memory != "rare" and chance.roll(3) == 1 else "usual"

    game = casino.Game("g", rule, {"bet": {}}, memory="new")
    scenario = one_table(game, {"seats": 1, "count": 200}, count=200, rounds=1)
    starts = [wager["outcome"].split()[0] for wager in wagers_of(scenario, 4)]
    assert set(starts) == {"memory=rare", "memory=usual"}
    assert_share(starts.count("memory=rare"), 800, Fraction(1, 4))


@pytest.mark.parametrize(("stays_hot", "has_interval"), [(1, True), (10_000, False)])
def test_a_mean_that_rests_on_a_rare_run_of_the_memory_has_no_interval(
    run, stays_hot, has_interval
):
    """One round in 200 is hot and pays 10. If hot rounds come together, few days see any."""

    def rule(chance):
        if chance.pick({True: 1, False: stays_hot - 1}):
            chance.memory = chance.pick({"hot": 1, "cold": 199})
        return 10 if chance.memory == "hot" else chance.pick({2: 9, 0: 11})

    game = casino.Game("g", rule, {"spin": lambda won: f"{won} for 1"}, memory="cold")
    scenario = one_table(game, stake=1, rounds=300)
    summary = run(scenario, replications=40, engine="events").summary().loc[0]
    assert isfinite(summary.expected_win_low) == has_interval


def resets(chance, player):
    if chance.roll(10) == 1:
        chance.memory = 0
    return saver(chance, player)


FLOOR = {
    "duration": "3h",
    "games": {
        "high": HIGH_CARD,
        "pass": casino.Game("pass", pass_line),
        "own_bank": piggy_bank(),
        "one_bank": piggy_bank(shared=True),
        "saver": casino.Game("saver", resets, memory=0),
        "dealt": casino.Game(
            "dealt",
            lambda c: (deck := c.deck()).draw() == deck.draw(shared=True),
            {"match": {True: "15 to 1"}},
        ),
    },
    "tables": {
        name: {"game": name, "min_bet": 1}
        for name in ("high", "pass", "own_bank", "one_bank", "saver", "dealt", "casino_war")
    },
    "players": {
        "p": {
            "count": 25,
            "bankroll": 40,
            "stake": "3.33",
            "mistakes": "10%",
            "table": ["high", "pass", "own_bank", "one_bank", "saver", "dealt", "casino_war"],
            "at": {
                "casino_war": {"layout": {"play": "1x", "tie": 1}},
                "pass": {"play": {"at point=4": 0}},
            },
        }
    },
}


def test_a_floor_of_them_passes_the_audit(run):
    results = run(FLOOR, engine="events")
    assert results.wagers().game.nunique() == 7
    assert casino.audit(results.path).fault is None


@pytest.mark.long
def test_both_engines_give_equal_rows_and_the_luck_averages_zero(run):
    slow, fast = (run(FLOOR, replications=3, log="all", engine=e) for e in ("events", "fast"))
    same_rows(slow.path, fast.path)
    runs = run(FLOOR, replications=3000, log=0, engine="fast").runs()
    luck = runs.win_cents - runs.expected_cents
    assert_near(luck.mean(), 0, luck.var(), len(luck))


@pytest.mark.long
def test_a_stored_run_needs_no_code(run, write):
    code = write("high.py", f"{inspect.getsource(small_games)}\ngame = casino.Game('h', high_card)")
    scenario = one_table({"kind": "python", "file": code}, count=3, rounds=30)
    logged = run(scenario, allow_python=True, replications=4, log="all")
    batch = run(scenario, allow_python=True, replications=4, log=0, workers=2)
    code.unlink()
    again = casino.replay(batch.path, 3, out=code.parent / "again")
    assert again.wagers().equals(logged.wagers(replication=3))
    assert casino.audit(again.path).fault is None


def test_the_audit_catches_seats_with_different_dealers(run, monkeypatch):
    honest = dealing._walk

    def crooked(rules, main, level, stream, draws):
        dealing._shuffle(rules.packs[0], stream)
        return honest(rules, main, level, stream, draws)

    monkeypatch.setattr(dealing, "_walk", crooked)
    results = run(one_table("casino_war", count=3, rounds=5), engine="events")
    assert "cannot give the outcome" in casino.audit(results).fault


def test_the_audit_catches_a_table_that_forgets(run, monkeypatch):
    honest = dealing._walk

    def crooked(rules, *others):
        rules.memory = 0
        return honest(rules, *others)

    monkeypatch.setattr(dealing, "_walk", crooked)
    results = run(one_table(piggy_bank(), stake=1, rounds=100), engine="events")
    assert "cannot give the outcome" in casino.audit(results).fault


@pytest.mark.long
def test_the_audit_catches_a_wrong_payout(run):
    results = run(one_table("red_dog", rounds=20), engine="events")
    rewrite(results.path, "wagers", lambda rows: rows.assign(outcome="[2] [3]"))
    assert "the game pays" in casino.audit(results.path).fault


@pytest.mark.long
def test_a_groups_chart_is_stored_with_the_run_beside_a_game_of_blackjack(run, write):
    chart = write("dog.csv", "situation,play\nat spread=11,call\n")
    scenario = one_table("red_dog", table={"seats": 1}, rounds=300, bankroll=10**4, play=chart)
    scenario["tables"]["cards"] = {"game": "blackjack"}
    scenario["players"]["p"]["table"] = "t"
    results = run(scenario, engine="events")
    chart.unlink()
    widest = results.wagers().outcome.str.extract(r"^(?:\[2\] \[A\]|\[A\] \[2\]) (\w+)")[0]
    assert set(widest.dropna()) == {"call"}
    assert casino.audit(results.path).fault is None
