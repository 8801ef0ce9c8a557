"""Counters whose ramp has a multiple of 0, and who then only watch."""

import json
from collections import defaultdict
from math import sqrt

import pytest
from helpers import ERRORS, assert_near, one_table, played, rewrite, rows_of

import casino
from casino.games.cards.deck import CARD_NAMES
from casino.scenario.loading import load_scenario
from casino.scenario.workload import workload

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TWO_DECKS = {"kind": "blackjack", "decks": 2}
WAITS = {0: 0, 1: 2, 3: 5}
TOURIST = {"count": 1, "bankroll": 10**6, "stake": 10, "stay": "99h"}


def counter(ramp, game=TWO_DECKS, **keys):
    stake = {"strategy": "hi_lo", "base": 10, "ramp": ramp}
    return one_table(game, stake=stake, play="hi_lo", bankroll=10**6, **keys) | {"seed": 1}


def beside_a_tourist(scenario, **tourist):
    return scenario | {"players": scenario["players"] | {"tourist": TOURIST | tourist}}


def cards_of(wagers):
    """Return the cards of one round: each player's own, and the dealer's once."""
    hands = [row["outcome"].partition(" v ") for row in wagers]
    words = " ".join([*(own for own, _, _ in hands), hands[0][2]]).split()
    return [word for word in words if word in CARD_NAMES]


@pytest.mark.parametrize(
    ("ramp", "multiple"),
    [
        (WAITS, lambda count: 5 if count >= 3 else 2 if count >= 1 else 0),
        ({-1: 0, 0: 1}, lambda count: int(count >= 0)),
        ({2: 0, 3: 2, 1: 1}, lambda count: 2 if count >= 3 else int(count != 2)),
    ],
)
def test_a_watcher_bets_by_the_count_of_the_cards_in_the_log(ramp, multiple):
    """The log also accounts for every card up to the cut, so a watcher is dealt none."""
    rounds, seen = defaultdict(list), []
    for row in rows_of(beside_a_tourist(counter(ramp, rounds=400), rounds=400))["wagers"]:
        rounds[row["table_round"]].append(row)
    assert list(rounds) == list(range(1, 401))
    for wagers in rounds.values():
        running = sum((card[0] in "23456") - (card[0] in "TJQKA") for card in seen)
        staked = sum(row["initial_cents"] for row in wagers if row["group"] == "p")
        assert staked == 1000 * multiple(running * 52 // (104 - len(seen)))
        seen += cards_of(wagers)
        if len(seen) + 1 >= 78:  # with the burnt card
            seen = []


def test_alone_they_see_the_shoe_that_one_player_would():
    def hands(ramp):
        rows = rows_of(counter(ramp, rounds=500))
        assert rows["players"][0]["rounds"] == 500
        keys = "round", "time_ms", "outcome", "initial_cents", "payout_cents"
        return [tuple(row[key] for key in keys) for row in rows["wagers"]]

    raised = [hand for hand in hands({1: 2, 3: 5}) if hand[3] > 1000]
    assert hands(WAITS) == raised and len(raised) > 50


def test_watchers_together_share_one_hand_and_one_count():
    def first_bet(count):
        wagers = rows_of(counter(WAITS, count=count, rounds=60))["wagers"]
        return [row["round"] for row in wagers[:count]]

    assert first_bet(3) == first_bet(1) * 3


@pytest.mark.parametrize("tables", [1, 2])
def test_they_wait_and_see_no_cards_once_the_real_players_have_left(tables):
    scenario = beside_a_tourist(counter({0: 0, 50: 1}, stay="1h"), rounds=20) | {"duration": "2h"}
    scenario["tables"]["t"]["count"] = tables
    rows = rows_of(scenario)
    (watcher,) = (row for row in rows["players"] if row["group"] == "p")
    assert (watcher["rounds"], watcher["reason"]) == (20, "stay")
    assert sum(hour["rounds"] for hour in rows["hours"]) == 20 * tables


def test_a_watcher_holds_a_seat_but_does_not_slow_the_table():
    scenario = beside_a_tourist(counter({0: 0, 50: 1}, "blackjack", stay="2h"), stay="2h")
    hour = rows_of(scenario)["hours"][0]
    assert (hour["rounds"], hour["wagers"], hour["seat_ms"]) == (208, 208, 2 * 3_600_000)


@pytest.mark.parametrize(
    ("game", "limit", "reason"),
    [
        ({"penetration": 0}, {"rounds": 30}, "rounds"),
        ({"decks": "infinite"}, {"stay": "10min"}, "stay"),
    ],
)
def test_a_count_that_never_comes_still_ends_the_visit(run, game, limit, reason):
    results = run(
        counter(WAITS, {"kind": "blackjack", **game}, **limit), replications=3, engine="events"
    )
    visit = results.players().iloc[0]
    assert (visit.reason, visit.wagers, visit.expected_cents) == (reason, 0, 0) and visit.rounds > 0
    assert casino.audit(results).fault is None and "Their win" in repr(results)


def test_the_commands_tell_of_the_watching(cli, write, tmp_path):
    alone = counter(WAITS, rounds=100)
    assert "taken to watch one player" in cli("check", write("a.yaml", json.dumps(alone))).err
    scenario = write("b.yaml", json.dumps(beside_a_tourist(alone, rounds=70) | {"duration": "2h"}))
    finished = cli(
        "run",
        scenario,
        "--replications",
        4,
        "--log",
        2,
        "--engine",
        "events",
        "--out",
        "r",
        "--no-report",
    )
    assert "watch one" not in finished.err and "Wagers in 100 rounds" in finished.out
    results = casino.load(tmp_path / "r")
    visits = results.players(group="p")
    assert f"  {100 * visits.wagers.sum() / visits.rounds.sum():.1f}\n" in finished.out
    assert casino.audit(results).fault is None
    rewrite(results.path, "wagers", lambda rows: rows.assign(round=rows["round"] + 1))
    assert "round is" in casino.audit(results).fault  # the tourist's rounds are still exact


def test_the_estimate_of_the_work_allows_for_watching():
    scenario = counter(WAITS, "blackjack", rounds=1000)
    assert workload(load_scenario(scenario).cases[0]).wagers == pytest.approx(270, rel=0.1)


@pytest.mark.long
def test_both_engines_agree_where_watchers_move_on_to_other_games():
    guests = {
        "arrivals": "12/h",
        "bankroll": 300,
        "stake": 5,
        "stay": "25min",
        "loss_rebate": "10%",
    }
    scenario = {
        "seed": 2,
        "duration": "4h",
        "tables": {"cards": {"game": "blackjack", "count": 2}, "dice": {"game": "craps"}},
        "players": {
            "p": guests
            | {"table": "cards", "then": {"cards": 2, "dice": 2, "leave": 1}}
            | {"at": {"cards": {"stake": {"strategy": "hi_lo", "base": 5, "ramp": WAITS}}}}
        },
    }
    scenario["players"]["tourist"] = guests | {"arrivals": "2/h", "table": "cards"}
    slow, fast = (played(engine, scenario).results for engine in ("simpy_floor", "calendar"))
    assert slow == fast and {row["game"] for row in slow["wagers"]} == {"blackjack", "craps"}


@pytest.mark.long
def test_the_counters_figures_follow_from_the_edge_at_each_count(run):
    """A round wins the sum over the counts of share times stake times the player's edge."""
    plays, rounds, days = 12_000_000, 10_000, 800
    at = casino.odds(TWO_DECKS, play="hi_lo", simulate=plays, seed=2).simulated.true_counts
    stakes = {count: 5000 if count >= 3 else 2000 for count in at if count >= 1}
    due = sum(-at[count].edge * at[count].share * cents for count, cents in stakes.items())
    variance = sum(at[count].share * (1.154 * cents) ** 2 for count, cents in stakes.items())
    results = run(counter(WAITS, rounds=rounds), replications=days, log=0, engine="fast")
    win, sd, _, wagers = results._facts.summaries[0].counters["p"]
    error = sqrt(variance / plays + ((win.high - win.low) / 3.92) ** 2)
    assert win.value == pytest.approx(due, abs=ERRORS * error) and win.low > 0
    assert sd.value == pytest.approx(sqrt(variance), rel=ERRORS / sqrt(2 * days))
    # The rounds of one shoe, of which there are about 15, go together.
    share = sum(at[count].share for count in stakes)
    assert_near(wagers.value, share, 15 * share * (1 - share) * 2, rounds * days)
    visits = results.players()
    luck = visits.end_cents - visits.start_cents + visits.expected_cents
    assert_near(luck.mean(), 0, variance * rounds, days)
