import pytest
from helpers import Collected, one_table, prizes
from hypothesis import given, settings
from hypothesis import strategies as st

import casino
from casino.engines.fast import engine
from casino.engines.floor import floor
from casino.scenario.loading import load_scenario

BETS = {
    "french": ["red", ["red", "black"], ["straight", "dozen:2", "low"], {"top_line": 1, "even": 3}],
    "prime": ["favourite", "favourite:3"],
    "big_six": [["one", "joker"], "two"],
    "coin": ["spin"],
    "orchard": [["coins_1", "coins_3"]],
    "video": ["spin"],
}
GAMES = {
    "french": {"kind": "roulette", "partage": True},
    "coin": prizes(x1="1/10", x2="9/20"),
    "video": {
        "kind": "reels", "rows": 2, "strips": [list("absw"), list("abbs"), list("wabas")],
        "lines": [[1, 1, 1], [2, 1, 2], [2, 2, 2]], "pays": {"a": {3: 4}, "b": {2: 1, 3: 1500}},
        "wild": {"symbol": "w"}, "scatter": {"symbol": "s"},
        "free_spins": {"scatters": 3, "spins": 2, "retrigger": True},
    },
}  # fmt: skip


def dollars(low, high):
    fixed = st.integers(low * 100, high * 100).map(lambda cents: f"{cents / 100:.2f}")
    return fixed | st.sampled_from(
        [
            {"uniform": [low, high]},
            {"exponential": high},
            {"lognormal": {"median": high, "sigma": 1}},
            {"choice": {low: 1, high: 2}},
        ]
    )


STAKES = st.one_of(
    st.integers(1, 30),
    dollars(1, 30),
    st.builds(
        lambda name, base: {"strategy": name, "base": base},
        st.sampled_from(["martingale", "dalembert", "fibonacci", "paroli"]),
        dollars(1, 9),
    ),
    st.sampled_from(["1/3", "10%", {"uniform": ["1%", "90%"]}, {"exponential": "20%"}]).map(
        lambda share: {"strategy": "fraction", "share": share}
    ),
    st.just({"strategy": "bold"}),
)


@st.composite
def scenarios(draw):
    tables, players = {}, {}
    for name in "tuv"[: draw(st.integers(1, 3))]:
        game, count, seats = (
            draw(st.sampled_from(list(BETS))),
            draw(st.integers(1, 3)),
            draw(st.integers(1, 3)),
        )
        tables[name] = {
            "game": game,
            "count": count,
            "seats": seats,
            "pace": draw(st.sampled_from(["1s", "6s", "7s", "60s", "25min", "90min"])),
            "min_bet": draw(st.sampled_from([0, 1, 5])),
            "max_bet": draw(st.sampled_from([5, 40, 10**5])),
            "opens": draw(st.sampled_from([None, None, "00:20", "01:00"])),
            "closes": draw(st.sampled_from([None, None, "01:45", "03:00"])),
            "cost_per_hour": draw(st.sampled_from([0, "45.50"])),
        }
        free = count * seats
        for group in "ab":
            free -= (size := draw(st.integers(min(free, group == "a"), free)))
            stake = draw(STAKES)
            players[name + group] = {
                "count": size,
                "table": name,
                "bankroll": draw(dollars(0, 900)),
                "stake": stake,
                "bets": draw(st.sampled_from(BETS[game])),
                "rounds": draw(st.sampled_from([300, 40, 1500, 1, 0])),
                "goal": 1000
                if stake == {"strategy": "bold"}
                else draw(st.none() | dollars(500, 1500)),
                "stop_loss": draw(st.none() | dollars(20, 300)),
                "buy_in": draw(st.none() | dollars(5, 100)),
                "stay": draw(st.sampled_from([None, None, "1h", "0s", {"exponential": "40min"}])),
            }
    return {
        "seed": draw(st.integers(0, 2**70)),
        "duration": draw(st.sampled_from([None, "2h", "150min", "20h"])),
        "house": {"tax": draw(st.sampled_from([0, "6.75%"]))},
        "games": GAMES,
        "tables": tables,
        "players": players,
    }


@settings(max_examples=200)
@given(scenarios(), st.integers(0, 10**6))
def test_both_engines_give_equal_rows(scenario, first):
    case, slow, fast = load_scenario(scenario).cases[0], Collected(), Collected()
    floor.play(case, range(first, first + 2), False, slow)
    engine.play(case, range(first, first + 2), fast)
    assert len(slow.rows["runs"]) == 2
    assert slow.rows == fast.rows


@pytest.mark.parametrize(
    "scenario",
    [
        one_table(prizes(x1000=1), bankroll="1e16", stake="1e16", rounds=1),
        one_table(prizes(x1=1), bankroll="1e15", stake="1e15", rounds=100),
        one_table(prizes(x3=1), stake={"strategy": "fraction", "share": 1}, rounds=100),
        one_table(prizes(x1=1), {"count": 9}, count=9, bankroll="1e16", rounds=1),
        one_table(prizes(x1=1), {"pace": "1s"}, bankroll="1e12", stake="1e12", rounds=30_000),
    ],
)
def test_too_much_money_is_the_same_error_on_both_engines(scenario, run):
    messages = []
    for name in ("events", "fast"):
        with pytest.raises(casino.RunError, match="too large to store") as error:
            run(scenario, engine=name, log=0)
        messages.append(str(error.value))
    assert messages[0] == messages[1]


@pytest.mark.parametrize("name", ["events", "fast"])
def test_amounts_just_inside_the_limit_are_exact(name, run):
    scenario = one_table(
        prizes(x2=1), bankroll="9999999999999999.99", stake="3333333333333333.33", rounds=3
    )
    assert run(scenario, engine=name, log=0).players().end_cents[0] == 1999999999999999998


def test_an_unfit_scenario(cli):
    options = "friday_night", "--replications", 2, "--set", "duration=3h", "--no-report"
    refused, fallen_back = cli("run", *options, "--engine", "fast"), cli("run", *options)
    assert (
        refused.status == 2
        and "fast engine cannot" in refused.err
        and "finite bankroll" in refused.err
    )
    assert (
        fallen_back.status == 0
        and "events engine" in fallen_back.err
        and "finite bankroll" in fallen_back.err
    )
