import os
import subprocess
import sys

import pytest
from floors import Maker
from helpers import ROOT, one_table, played, prizes, same_rows
from hypothesis import given, settings
from hypothesis import strategies as st

import casino
from casino.core.compiled.kernels import Kernel
from casino.core.compiled.memory import Memory
from casino.core.records import portable
from casino.engines import compiled
from casino.floor.books import Book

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
def independent_players(draw):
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
                else draw(st.none() | dollars(901, 1500)),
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


@pytest.mark.long
@settings(max_examples=150)
@given(independent_players(), st.integers(0, 10**6))
def test_the_window_kernel_gives_the_rows_of_the_floor(scenario, first):
    slow, fast = (
        played(engine, scenario, range(first, first + 2), logged=False).results
        for engine in ("simpy_floor", "windows")
    )
    assert len(slow["runs"]) == 2
    assert slow == fast


@pytest.mark.long
@settings(max_examples=200)
@given(st.randoms(use_true_random=True), st.booleans(), st.integers(0, 10**6))
def test_the_calendar_gives_the_rows_of_any_floor(random, tied, first):
    scenario = Maker(lambda *items: random.choice(items), tied).floor()
    slow, fast = (
        played(engine, scenario, range(first, first + 2)).results
        for engine in ("simpy_floor", "calendar")
    )
    assert len(slow["runs"]) == 2
    assert slow == fast
    ahead = played("calendar", scenario, range(first, first + 2), logged=False).results
    assert all(ahead[table] == slow[table] for table in ("runs", "hours", "players"))


@pytest.mark.long
def test_the_kernels_stay_within_bounds():
    tests = "gives_the_rows or past_the_end or crowd"
    finished = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-W",
            "error::pytest.PytestUnraisableExceptionWarning",
            __file__,
            str(ROOT / "tests" / "engines" / "test_playing_ahead.py"),
            str(ROOT / "tests" / "floor" / "test_layouts.py"),
            str(ROOT / "tests" / "floor" / "test_schedules.py"),
            "-m",
            "",
            "-k",
            tests,
        ],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0 and "35 passed" in finished.stdout, finished.stdout


@Kernel
def read_past_the_end(book):
    return book.handles[len(book.handles)]


@pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="run by the test above")
def test_a_read_past_the_end_is_caught():
    with pytest.raises(IndexError):
        read_past_the_end(Memory().copy(Book(table=0, handles=[1])))


@portable
def book_if_unused(book):
    if book.rounds:
        return None
    return book


@Kernel
def is_itself(book):
    return book_if_unused(book) is book and book is book_if_unused(book)


def test_a_record_that_might_have_been_none_is_still_itself():
    assert is_itself(Memory().copy(Book(table=0, handles=[])))
    assert not is_itself(Memory().copy(Book(table=0, handles=[], rounds=1)))


def test_a_crowd_that_is_woken_all_at_once():
    """One event then adds an entry for each player, and the calendar's records have to grow."""
    scenario = one_table(
        "european_roulette", {"seats": 300, "opens": "00:10"}, count=700, rounds=2, buy_in=10
    )
    scenario |= {"seed": 1, "house": {"cashiers": 2, "service": "1s"}}
    slow, fast = (played(engine, scenario).results for engine in ("simpy_floor", "calendar"))
    assert len(slow["players"]) == 1400
    assert slow == fast


@pytest.mark.long
def test_a_saturday_is_the_same_to_the_cent(run):
    settings = {"duration": "7h", "house.bankroll": 500_000}
    slow, fast = (run("saturday", set=settings, engine=name) for name in ("events", "fast"))
    assert slow.runs().wagers[0] > 200_000
    same_rows(slow.path, fast.path)


def test_too_many_draws_to_log_is_a_clear_error(run, monkeypatch):
    monkeypatch.setattr(compiled, "MOST_DRAWS", 1)
    with pytest.raises(casino.RunError, match="use engine='events' and overwrite=True"):
        run(one_table("lighthouse", {"count": 500}, count=500, rounds=1), engine="fast")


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
    for name, log in (("events", 0), ("fast", 0), ("fast", 1)):
        with pytest.raises(casino.RunError, match="too large to store") as error:
            run(scenario, engine=name, log=log)
        messages.append(str(error.value))
    assert len(set(messages)) == 1


@pytest.mark.parametrize("name", ["events", "fast"])
def test_amounts_just_inside_the_limit_are_exact(name, run):
    scenario = one_table(
        prizes(x2=1), bankroll="9999999999999999.99", stake="3333333333333333.33", rounds=3
    )
    assert run(scenario, engine=name, log=0).players().end_cents[0] == 1999999999999999998
