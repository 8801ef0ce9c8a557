import numpy as np
import pytest
from helpers import assert_share, one_table, prizes, rows_of

MINUTE = 60_000
PUSH, WIN, LOSE = prizes(x1=1), prizes(x2=1), prizes(x0=1)


def two_pits(first=PUSH, second=PUSH, **players):
    group = {"count": 1, "table": "a", "bankroll": 1000, "stake": 10, **players}
    return {
        "seed": 1,
        "games": {"first": first, "second": second},
        "tables": {"a": {"game": "first", "pace": "1min"}, "b": {"game": "second", "pace": "1min"}},
        "players": {"p": group},
    }


def test_moving_guests_fill_each_pit_as_a_jackson_network_predicts(run):
    first, then, minutes = np.array([0.7, 0.3, 0]), np.array([0.1, 0.2, 0.3]), np.array([10, 20, 5])
    scenario = {
        "duration": "30h",
        "games": {"push": PUSH},
        "tables": {name: {"game": "push", "count": 80, "pace": "10s"} for name in "abc"},
        "players": {
            "p": {
                "arrivals": "60/h",
                "bankroll": 10,
                "stake": 1,
                "table": {"a": 7, "b": 3},
                "then": {"a": "10%", "b": "20%", "c": "30%", "leave": "40%"},
                "at": {
                    n: {"stay": {"exponential": f"{60 * m - 5}s"}}
                    for n, m in zip("abc", minutes, strict=True)
                },
            }
        },
    }
    # The traffic equations: each pit's rate is its own arrivals plus its share of all departures.
    rates = np.linalg.solve(np.eye(3) - np.outer(then, np.ones(3)), first)
    results = run(scenario, replications=20, log=0, engine="fast")
    found = results.tables(warm_up="4h")
    seated, margin = 80 * found.occupancy, 80 * (found.occupancy_high - found.occupancy)
    assert (abs(seated - rates * minutes) < 2 * margin).all() and (margin < 0.03 * seated).all()
    sittings = results.players().query("arrived_ms < 20 * 3600000").sittings
    assert_share((sittings == 1).sum(), len(sittings), 0.4)


def test_one_bankroll_and_a_stake_for_each_game():
    at = {"b": {"stake": 300, "rounds": 2}}
    rows = rows_of(two_pits(WIN, LOSE, rounds=3, then="b", at=at, buy_in=100))
    bets = [(row["table"], row["round"], row["stake_cents"] / 100) for row in rows["wagers"]]
    assert bets == [
        ("a", 1, 10),
        ("a", 2, 10),
        ("a", 3, 10),
        ("b", 4, 300),
        ("b", 5, 300),
        ("b", 6, 300),
        ("b", 7, 130),
    ]
    (visit,) = rows["players"]
    assert (visit["sittings"], visit["table"], visit["reason"]) == (3, "b", "broke")


def test_a_guest_who_sits_twice_does_not_see_the_same_cards_twice():
    scenario = one_table("jacks_or_better", rounds=200, then="t", stake=1) | {"seed": 1}
    moving, staying = (
        [
            row["outcome"]
            for row in rows_of({**scenario, "duration": "40min", "players": {"p": keys}})["wagers"]
        ]
        for keys in (scenario["players"]["p"], scenario["players"]["p"] | {"rounds": 400})
    )
    assert len(moving) == 400 and moving[:200] != moving[200:] and moving == staying


def test_each_sitting_draws_its_own_stay():
    rows = rows_of(
        two_pits(stay={"uniform": ["1min", "99min"]}, then=["a", "b"]) | {"duration": "30h"}
    )
    times = [row["time_ms"] for row in rows["events"] if row["event"] == "sit"]
    assert len(set(np.diff(times))) > 15


def test_a_mover_who_finds_no_seat_is_turned_away_and_cashes_out():
    scenario = two_pits(rounds=2, then="b", patience="5min") | {"duration": "1h"}
    scenario["players"]["hog"] = {"count": 1, "table": "b", "bankroll": 10, "stake": 1}
    rows = rows_of(scenario)
    story = [
        (row["event"], row["time_ms"] / MINUTE) for row in rows["events"] if row["player"] == 0
    ]
    assert story[-4:] == [("stand", 2), ("queue", 2), ("cash_out", 7), ("leave", 7)]
    assert (rows["players"][0]["reason"], rows["runs"][0]["turned_away"]) == ("no_seat", 1)


def test_they_move_on_when_their_table_closes_and_go_home_when_all_have():
    scenario = two_pits(then="b") | {"duration": "2h"}
    scenario["tables"]["a"]["closes"] = "00:30"
    (visit,) = rows_of(scenario)["players"]
    assert (visit["sittings"], visit["rounds"], visit["reason"]) == (2, 120, "closing")


def test_a_table_with_no_closing_time_waits_for_movers():
    rows = rows_of(two_pits(second=LOSE, stay="150min", then="b", bankroll=50))
    assert [row["open_ms"] / MINUTE for row in rows["hours"] if row["table"] == "b"] == [60, 60, 35]


@pytest.mark.parametrize(
    ("game", "keys", "ending"),
    [
        (WIN, {"win_goal": 25}, ("goal", 3)),
        (WIN, {"win_goal": "5%"}, ("goal", 5)),
        (WIN, {"win_goal": "200%", "goal": 1020}, ("goal", 2)),
        (WIN, {"win_goal": "4.001%"}, ("goal", 5)),
        (LOSE, {"stop_loss": "25%"}, ("stop_loss", 25)),
        (LOSE, {"stop_loss": "0.25"}, ("stop_loss", 1)),
    ],
)
def test_the_money_rules_end_the_visit(game, keys, ending):
    (visit,) = rows_of(two_pits(game, game, rounds=2, then=["a", "b"], **keys))["players"]
    assert (visit["reason"], visit["rounds"]) == ending


def test_bold_play_aims_at_a_win_goal():
    rows = rows_of(two_pits(WIN, stake={"strategy": "bold"}, win_goal="30%"))
    assert [row["stake_cents"] for row in rows["wagers"]] == [30_000]


@pytest.mark.parametrize(("minimum", "share"), [(15, 0), (20, 1 / 3), (25, 2 / 3), (31, 1)])
def test_demand_falls_smoothly_as_the_minimum_rises(minimum, share):
    table = {"min_bet": minimum, "seats": 2000}
    scenario = one_table(PUSH, table, count=2000, rounds=1, priced_out_at={"uniform": [1.5, 3]})
    assert_share(rows_of(scenario | {"seed": 1})["runs"][0]["priced_out"], 2000, share)


def test_a_new_trait_leaves_the_other_draws_alone():
    def draws(**keys):
        scenario = two_pits({"kind": "roulette"}, table=["a", "b"], count=30, rounds=9, **keys)
        return rows_of(scenario)["wagers"]

    assert draws() == draws(priced_out_at={"uniform": [2, 9]}, win_goal={"uniform": [9000, 9999]})
