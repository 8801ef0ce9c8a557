"""`kind: slot`, against the definitions of its three figures."""

import hashlib
import re
from fractions import Fraction
from itertools import product
from math import sqrt
from pathlib import Path

import pytest
from helpers import assert_near, assert_share, one_table, played, same_rows

from casino.auditing.run import audit
from casino.core.errors import ScenarioError
from casino.games.catalogue import load_game

SLOT = {"kind": "slot", "hold": "8%", "sd": 9, "hit_rate": "30%"}


def table_of(**figures):
    game = load_game(SLOT | figures)
    return {int(outcome[:-1]): chance for outcome, chance in game.chances.items()}


def refusal(**figures):
    with pytest.raises(ScenarioError) as caught:
        load_game(SLOT | figures)
    return str(caught.value)


@pytest.mark.parametrize(
    ("hold", "hit_rate"), list(product(["0", "0.0837", "0.49"], ["0.01", "0.1", "1/3", "0.5"]))
)
def test_the_table_has_the_three_figures_over_the_whole_range_that_is_offered(hold, hit_rate):
    figures = {"hold": hold, "hit_rate": hit_rate}
    least, most = map(float, re.search(r"from (\S+) to (\S+)", refusal(sd=0, **figures)).groups())
    for beyond in (least - 0.011, most + 0.011):
        assert "'sd' can be from" in refusal(sd=f"{beyond:.3f}", **figures)
    for step in range(6):
        sd = round(least * (most / least) ** (step / 5), 2)
        table = table_of(sd=sd, **figures)
        mean = sum(prize * chance for prize, chance in table.items())
        assert sum(table.values()) == 1 and min(table.values()) > 0
        assert (1 - mean, 1 - table[0]) == (Fraction(hold), Fraction(hit_rate))
        variance = sum((prize - mean) ** 2 * chance for prize, chance in table.items())
        assert sqrt(variance) == pytest.approx(sd, abs=1e-4)


def test_it_has_many_small_wins_and_a_long_tail():
    table = table_of()
    assert sum(table[prize] for prize in (1, 2, 3, 5)) > 0.8 * 0.3
    assert max(table) >= 1000 and list(table.values())[-1] < 1e-4


def test_the_table_never_changes_since_a_run_stores_only_its_figures():
    tables = [table_of(), table_of(sd=2), table_of(sd=20, hit_rate="85%")]
    assert hashlib.sha256(repr(tables).encode()).hexdigest()[:16] == "0c1646a181f92916"


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        ({"hold": "92%"}, "looks like a payback.*write 8%"),
        ({"hold": 0.945}, "looks like a payback.*write 5.5%"),
        ({"hold": "101%"}, "looks like a payback"),
        ({"hold": 8}, "with a % sign"),
        ({"hold": None}, "'hold' is missing"),
        ({"hit_rate": "92%"}, "from 1% to under 92%"),
        ({"hit_rate": 0}, "from 1% to under 92%"),
        ({"sd": None, "hit_rate": "1%"}, "'sd' can be from .* and not 8"),
    ],
)
def test_refusals(figures, words):
    assert re.search(words, refusal(**figures))


def test_odds_owns_up_to_the_stand_in_and_to_an_assumed_sd(cli):
    Path("bank.yaml").write_text("{kind: slot, hold: 8%}")
    shown = cli("odds", "bank.yaml", "--simulate", "500", "--seed", "1", "--par", "par.xlsx")
    assert shown.status == 0 and "assumed one of 8 stakes" in shown.err
    assert all(each in shown.out for each in ("stand-in", "2/25", "25.00%", "8.0000"))
    assert "stand-in" in cli("odds", "bank.yaml", "--json").json["caution"]
    assert "caution" not in cli("odds", "european_roulette", "--json").json
    assert "its edge is its 'hold'" in cli("odds", "bank.yaml", "--target-edge", "5%").err


def test_an_odd_stake_is_never_rounded_and_another_hold_moves_few_spins():
    def payouts(hold):
        scenario = one_table(SLOT | {"hold": hold}, stake="0.37", rounds=4000) | {"seed": 1}
        return [w["payout_cents"] for w in played("simpy_floor", scenario, range(1)).rows["wagers"]]

    loose, tight = payouts("6%"), payouts("8%")
    assert not any(cents % 37 for cents in tight)
    assert_share(sum(map(bool, tight)), 4000, 0.3)
    assert_near(sum(tight) / 37 / 4000, 0.92, 81, 4000)
    assert list(map(bool, loose)) == list(map(bool, tight))
    assert 0 < sum(a != b for a, b in zip(loose, tight, strict=True)) < 0.02 * 4000


@pytest.mark.long
def test_the_engines_agree_on_a_fitted_floor_and_the_audit_passes(run):
    guests = {
        "arrivals": "20/h",
        "table": "bank_*",
        "then": {"bank_*": 1, "wheel": 1, "leave": 2},
        "stake": {"lognormal": {"median": "0.37", "sigma": 0.7}},
        "at": {"wh*": {"stake": 1}},
        "bankroll": {"lognormal": {"median": "40x", "sigma": 0.8}},
        "buy_in": "10x",
        "win_goal": "50%",
        "stay": {"exponential": "10min"},
    }
    layout = {"count": 2, "table": "wheel", "layout": {"red": "2x", "odd": 1}, "stake": 2}
    scenario = {
        "duration": "3h",
        "fitted": {"from": "2025-03-03", "until": "2025-04-27"},
        "games": {"g": SLOT},
        "jackpots": {"top": {"seed": 100, "contribution": "1%", "won_by": "top_award"}},
        "tables": {
            "bank_1": {"game": "g", "count": 3},
            "bank_2": {"game": "g", "count": 2, "jackpot": "top"},
            "wheel": {"game": "european_roulette"},
        },
        "players": {"guests": guests, "two": layout | {"bankroll": "9x", "buy_in": "2x"}},
    }
    floor, calendar, ahead = (
        run(scenario, replications=3, log=log, engine=engine)
        for engine, log in (("events", "all"), ("fast", "all"), ("fast", 0))
    )
    same_rows(floor.path, calendar.path)
    same_rows(floor.path, ahead.path, ["players", "hours", "runs"])
    assert audit(floor.path).fault is None
    assert len(floor.summary()) == 1 and len(floor.groups()) == 2
