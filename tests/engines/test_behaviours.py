import pytest
from helpers import one_table, played, prizes
from week_floors import week_floor

import casino

MINUTE = 60_000


def martingale(player, unit: int = 500):
    stake = unit
    while True:
        net = (yield stake).net_cents
        stake = unit if net > 0 else 2 * stake if net < 0 else stake


def always(player, bets):
    while True:
        yield bets


def rows_of(scenario):
    return played("simpy_floor", {"seed": 1, **scenario}, range(1)).rows


def hosted(game, behaviour, table=None, **players):
    scenario = one_table(game, table, behaviour=behaviour, **players)
    scenario["players"]["p"].pop("stake", None)
    return scenario


def busy(game, seats, **players):
    table = {"count": 3, "seats": seats, "min_bet": 5, "max_bet": 200, "pace": "1min"}
    scenario = one_table(game, table, count=4, arrivals="20/h", buy_in=100, stay="30min", **players)
    return scenario | {"seed": 3, "duration": "3h", "house": {"cashiers": 1, "service": "10s"}}


@pytest.mark.long_after(2)
@pytest.mark.parametrize(
    ("game", "seats", "bets"),
    [
        ("european_roulette", 3, ["red", "dozen"]),
        ("european_roulette", 1, "red"),
        ("lighthouse", 1, "spin"),
        ("craps", 4, ["pass", "field"]),
        ("blackjack", 3, "hand"),
    ],
)
def test_a_martingale_gives_the_rows_of_the_built_in_one(game, seats, bets):
    built_in = busy(game, seats, bets=bets, stake={"strategy": "martingale", "base": 5})
    own = busy(game, seats, bets=bets, stake=5, behaviour=martingale)
    first, second = (played("simpy_floor", each).results for each in (built_in, own))
    assert len(first["wagers"]) > 300 and first == second


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("game", "layout"),
    [
        ("european_roulette", {"red": 10, "straight:17": 1}),
        (
            "craps",
            {
                "pass": 10,
                "pass_odds": "max",
                "come": {"stake": 5, "most": 2},
                "come_odds": 10,
                "place:6": 6,
            },
        ),
        ("blackjack", {"perfect_pairs": 1, "hand": 10}),
    ],
)
def test_a_dict_gives_the_rows_of_a_layout(game, layout):
    def in_cents(amount):
        if isinstance(amount, dict):
            return amount | {"stake": 100 * amount["stake"]}
        return amount if amount == "max" else 100 * amount

    behaviour = {"function": always, "bets": {bet: in_cents(each) for bet, each in layout.items()}}
    first, second = (
        played("simpy_floor", busy(game, 3, **keys)).results
        for keys in ({"layout": layout}, {"behaviour": behaviour})
    )
    assert len(first["wagers"]) > 300 and first == second


@pytest.mark.parametrize("game", ["european_roulette", "lighthouse", "blackjack", "craps"])
def test_results_are_the_log_and_need_none(game):
    heard = []

    def listener(player):
        while True:
            before = player.balance_cents
            heard.append(result := (yield 1000))
            assert player.balance_cents == before + result.net_cents
            assert (min(player.rounds, 40), player.table) == (len(heard), "t")

    scenario = hosted(game, listener, rounds=40) | {"seed": 1}
    wagers = rows_of(scenario)["wagers"]
    told = [wager for result in heard for wager in result.wagers]
    assert told == [(w["bet"], w["stake_cents"], w["payout_cents"]) for w in wagers]
    assert all(heard[w["round"] - 1].outcome == w["outcome"] for w in wagers if w["round"] <= 40)
    logged, heard[:] = heard.copy(), []
    played("simpy_floor", scenario, range(1), logged=False)
    assert heard == logged


@pytest.mark.parametrize("seats", [1, 3])
def test_one_who_sits_out_sees_the_wheel(run, seats):
    seen = []

    def watcher(player):
        for _ in range(5):
            seen.append((yield {}).outcome)
        yield {"red": 500, "odd": 500}

    results = run(hosted("european_roulette", watcher, {"seats": seats}))
    plain = run(one_table("european_roulette", {"seats": seats}, rounds=6)).wagers()
    assert [*seen, *results.wagers().outcome[:1]] == list(plain.outcome)
    visit = results.players().iloc[0]
    assert (visit.reason, visit.rounds, visit.wagers, visit.left_ms) == ("chose", 6, 2, 6 * MINUTE)
    assert casino.audit(results).ok


def test_limits_and_stop_rules_still_hold():
    def wild(player):
        for stake in (1, 10**30, 0, 2500.0):
            _ = yield stake

    table = {"min_bet": 5, "max_bet": 30}
    rows = rows_of(hosted(prizes(x0=1), wild, table, bankroll=50))
    assert [row["stake_cents"] for row in rows["wagers"]] == [500, 3000, 500, 1000]
    (visit,) = rows_of(hosted(prizes(x0=1), wild, table, stop_loss=20))["players"]
    assert (visit["reason"], visit["rounds"]) == ("stop_loss", 2)


def test_one_who_leaves_craps_plays_out_the_line():
    def brief(player):
        while (yield {"pass": 500, "place:6": 600}).wagers:
            pass

    rows = rows_of(hosted("craps", brief))
    assert rows["wagers"][-1]["bet"] == "pass" and rows["players"][0]["reason"] == "chose"


def test_moving_even_after_hours_of_no_custom(run):
    def tourist(player):
        for _ in range(90):
            yield 500
        yield player.move("Slots")
        assert player.table == "slots"
        yield {"coins_3": 300}

    scenario = hosted("european_roulette", {"function": tourist, "may_move": True}, bets="red")
    scenario["tables"]["slots"], scenario["players"]["p"]["table"] = {"game": "orchard"}, "t"
    results = run(scenario)
    assert results.wagers().bet.value_counts().to_dict() == {"red": 90, "coins_3": 1}
    assert results.players().sittings[0] == 2 and casino.audit(results).ok


def test_its_randomness_is_its_own(run):
    def gambler(player, draws: int = 1):
        while True:
            yield int(player.random.integers(500, 1000, draws)[0])

    def wagers(**options):
        scenario = hosted("jacks_or_better", gambler, {"count": 3}, count=2, rounds=20)
        scenario["players"]["q"] = {"count": 1, "bankroll": 100, "stake": 1, "rounds": 20}
        return run(scenario, **options).wagers()

    first, again, greedy = wagers(), wagers(), wagers(set={"players.p.behaviour.draws": 9})
    assert first.equals(again) and first.outcome.equals(greedy.outcome)
    assert first.stake_cents[0] != first.stake_cents[1]
    assert not first.stake_cents.equals(greedy.stake_cents)
    assert not first.stake_cents.equals(wagers(seed=2).stake_cents)


def test_each_visit_has_its_own_copy_of_a_list():
    def spender(player, stakes=[100, 200]):  # noqa: B006
        while stakes:
            yield stakes.pop()

    rows = rows_of(hosted("prime", spender, count=2))
    assert [row["handle_cents"] for row in rows["players"]] == [300, 300]


def erratic(player):
    """It does all that a behaviour can, on any of the week's generated floors."""
    bets = {
        "french": ["red", "straight:3"],
        "prison": ["red", "odd"],
        "dice": ["pass", "come", "field", "place:8"],
        "cards": ["hand"],
        "own": ["first", "last"],
    }
    random = player.random
    while (choice := random.integers(30)) > 0:
        names = bets.get(player.table[:-1], ["spin"])
        if choice == 1:
            yield player.move(player.table)
        elif choice < 6:
            yield {}
        elif choice < 16:
            yield {name: random.integers(3000) for name in names if random.random() < 0.7}
        else:
            yield random.integers(3000)


def restless(floor):
    while True:
        yield floor.env.timeout(floor.random.choice([1, 5, 10]) * MINUTE)
        for pit in floor.pits.values():
            pit.count = floor.random.integers(4)
            pit.min_bet_cents, pit.max_bet_cents = (
                floor.random.choice([100, 500, 2000]),
                floor.random.choice([2000, 9000]),
            )
        floor.admit("a", floor.random.integers(2))


def hosting_floor(number):
    scenario = week_floor(number)
    if scenario["duration"] == "26h":
        scenario["duration"] = "4h"
    group = scenario["players"]["a"]
    group |= {"behaviour": {"function": erratic, "may_move": True}, "stake": 5}
    for keys in group["at"].values():
        keys.pop("stake", None)
    return scenario | ({"processes": [restless]} if scenario["duration"] and number % 2 else {})


@pytest.mark.long
@pytest.mark.parametrize("first", range(0, 60, 15))
def test_user_code_cannot_break_the_books(run, first):
    for number in range(first, first + 15):
        results = run(hosting_floor(number), seed=number, replications=2)
        assert casino.audit(results).fault is None, number
        visits = results.players()
        assert (visits.start_cents - visits.end_cents).sum() == results.runs().win_cents.sum()


def test_a_behaviours_records_are_exported(run, tmp_path):
    def counts(player):
        yield 500
        player.record("rounds", player.rounds)

    casino.export(run(hosted("prime", counts, {"min_bet": 1})), to="csv", out=tmp_path / "sheets")
    assert "rounds" in next((tmp_path / "sheets").glob("*records*")).read_text()
