import json
import random
import signal
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from helpers import GAMES, one_table, prizes, same_rows

import casino
from casino.games.catalogue import load_game
from casino.games.counting import watchdog
from casino.reading import limits

LOSE = {"when": "other", "pays": "lose"}
COIN = """import casino
from fractions import Fraction

def game(heads: Fraction = Fraction(1, 2), pays="1 to 1"):
    rule = lambda chance: chance.pick({"heads": heads, "tails": 1 - heads})
    return casino.Game("coin", rule, {"heads": {"heads": pays}})
"""


def draws(cases, bag="die", replace=None, **draw):
    return {"kind": "draws", "bag": bag, "replace": replace, "draw": {**draw, "cases": cases}}


def test_prime_without_replacement(write, reference):
    text = (GAMES / "prime.game.yaml").read_text().replace("replace: true", "replace: false")
    edge = casino.odds(write("g.yaml", text)).bets["play"].edge
    assert edge == reference["prime game, face card NOT replaced: house edge"]


def test_sums_of_dice_against_brute_force():
    odds = casino.odds(draws([{"when": ["10..12"], "pays": "1 to 1"}, LOSE], take=4, score="sum"))
    totals = [sum(dice) for dice in product(range(1, 7), repeat=4)]
    assert odds.outcomes == {str(total): Fraction(totals.count(total), 6**4) for total in totals}
    assert odds.bets["play"].hit_rate == Fraction(sum(10 <= total <= 12 for total in totals), 6**4)


def test_a_sum_of_twenty_balls_of_eighty_is_counted_by_classes():
    odds = casino.odds(
        draws([{"when": ["210..809"], "pays": "1 to 1"}, LOSE], "1..80", take=20, score="sum")
    )
    assert 2 * odds.bets["play"].hit_rate + odds.outcomes["810"] == 1  # by symmetry


def test_ranges_in_a_bag():
    game = draws([{"when": [11], "pays": "9 to 1"}, LOSE], {"1..10": 4, 11: 2})
    assert casino.odds(game).bets["play"].hit_rate == Fraction(2, 42)
    with pytest.raises(casino.ScenarioError, match="'J..K' is not a range"):
        casino.odds(draws([LOSE], ["2..10", "J..K"]))


def test_a_later_stage_sees_what_an_earlier_one_took():
    ace = {"cases": [{"when": ["A"], "pays": "10 to 1"}, LOSE]}
    game = draws([{"when": [2], "draw": ace}, LOSE], "deck", take=5, score={"count": ["a"]})
    assert casino.odds(game).bets["play"].hit_rate == Fraction(6 * 17296, 2598960) * Fraction(2, 47)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (prizes(x1="60%", x2="50%"), r"prizes: the probabilities sum to 1\.1"),
        (draws([{"when": [7], "pays": "1 to 1"}, LOSE]), "not in the bag, so it can never happen"),
        (draws([{"when": [13], "pays": "1 to 1"}, LOSE], take=2, score="sum"), "can never happen"),
        (draws([LOSE, {"when": [1], "pays": "push"}]), "can never happen"),
        (draws([{"when": [1, 2], "pays": "1 to 1"}]), "no case covers a draw of 3/4/5/6"),
        (draws([{"when": "other", "pays": 2}]), "bare number '2' is ambiguous"),
        (draws([LOSE], replace=False, take=7, score="sum"), "takes 7 from a bag that holds only 6"),
        (draws([LOSE], "deck", take=2, score="sum"), "cannot sum the item 'A'"),
        (
            draws([{"when": [40], "draw": {"cases": [LOSE]}}, LOSE], "1..80", take=9, score="sum"),
            "too many branches",
        ),
    ],
)
def test_a_faulty_game_is_refused(game, message):
    with pytest.raises(casino.ScenarioError, match=message):
        casino.odds(game)


def test_a_generous_game_is_only_a_warning():
    with pytest.warns(UserWarning, match="favours the player"):
        assert casino.odds(prizes(x3="1/2")).bets["spin"].rtp == Fraction(3, 2)


def until_seven(chance):
    while chance.roll() != 7:
        pass


def forever(chance):
    while True:
        pass


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (until_seven, "never ends"),
        (forever, "never ends"),
        (lambda c: sum(map(c.roll, [6] * 10)) + (random.random() < 1e-9), "its randomness"),
        (lambda chance: (chance.roll(), random.random()), "all its randomness from `chance`"),
        (
            lambda chance: 1 // (chance.roll() - 3),
            r"test_own_games.py, line \d+: ZeroDivisionError",
        ),
        (lambda chance: chance.pick([1, "1"]), "both written '1'"),
    ],
)
def test_a_faulty_rule_is_refused(rule, message, monkeypatch):
    monkeypatch.setattr(limits, "BRANCHES", 5000)
    monkeypatch.setattr(watchdog, "PATIENCE_S", 0.2 if rule in (forever, until_seven) else 60)
    with pytest.raises(casino.ScenarioError, match=message):
        load_game(casino.Game("bad", rule, {"bet": {}}))


def test_a_scenario_runs_no_code_unless_allowed(cli, write, tmp_path):
    write("coin.py", f"open({str(tmp_path / 'ran')!r}, 'w')\n{COIN}")
    write("coin.yaml", "kind: python\nfile: coin.py\nheads: 2/5\n")
    refused = cli("odds", "coin.yaml")
    assert (refused.status, (tmp_path / "ran").exists()) == (2, False)
    assert "coin.yaml, line 1" in refused.err and "--allow-python" in refused.err
    assert (
        cli("odds", "coin.yaml", "--allow-python", "--json").json["bets"]["heads"]["edge"] == "1/5"
    )


def test_a_stored_run_needs_the_code_no_more(cli, write, run):
    code = write("coin.py", COIN)
    scenario = one_table({"kind": "python", "file": code, "heads": "45%"}, rounds=50)
    logged = run(scenario, allow_python=True, replications=4, log="all")
    batch = run(scenario, allow_python=True, replications=4, log=0, workers=2)
    code.unlink()
    same_rows(logged.path, batch.path, ["players", "runs"])
    assert (
        cli("replay", batch.path, "--replication", 3, "--out", "again", "--no-report").status == 0
    )
    assert casino.load("again").wagers().equals(logged.wagers(replication=3))
    assert cli("audit", "again").status == 0


def two_bags(chance):
    chance.bag({"a": 1, "b": 1}).draw()
    return chance.bag({"b": 1, "a": 1}).take(2)


@pytest.mark.parametrize(
    ("rule", "outcomes"),
    [
        (two_bags, ["b-a"]),
        (lambda c: (c.roll(1), c.pick(np.array([1, 2, 3]))), ["1-1", "1-2", "1-3"]),
        (lambda c: (c.roll(1), c.bag(np.array([1, 2])).draw()), ["1-1", "1-2"]),
        (lambda c: (c.pick([0]), c.pick([False]), c.pick([0.0])), ["0-False-0.0"]),
        (lambda c: (c.bag([1]).draw(), c.bag([True]).draw()), ["1-True"]),
        (lambda c: str([c.pick([(1, 0)]), c.pick([(True, 0)])]), ["[(1, 0), (True, 0)]"]),
        (lambda c: (c.pick([np.int64(1)]), c.pick([(1, 2)])), ["1-1-2"]),
        (lambda c: (c.pick({1: 1}), c.pick([1, 1]), c.pick(n for n in [2])), ["1-1-2"]),
        (lambda c: str([c.bag([1, 1]).total(2, as_) for as_ in (int, float)]), ["[2, 2.0]"]),
        (lambda c: 1 if c.roll(100) == 1 else 1.0, ["1"]),
    ],
)
def test_lists_that_are_equal_but_not_the_same(rule, outcomes):
    odds = casino.odds(casino.Game("g", rule, {"bet": {}}), simulate=100, seed=1)
    assert list(odds.outcomes) == outcomes
    assert all(odds.simulated.outcomes.values())


def test_a_list_that_a_rule_changes_is_read_again():
    def rule(chance):
        left = [1, 2]
        left.remove(first := chance.pick(left))
        return first, chance.pick(left)

    odds = casino.odds(casino.Game("g", rule, {"bet": {}}), simulate=100, seed=1)
    assert odds.outcomes == {"1-2": Fraction(1, 2), "2-1": Fraction(1, 2)}


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="the watchdog needs Unix")
def test_the_watchdog_blames_only_a_call_that_goes_on():
    def look_twice(returned):
        signal.raise_signal(signal.SIGVTALRM)
        signal.raise_signal(signal.SIGVTALRM)
        return returned

    class SlowToRead:
        def __str__(self):
            return look_twice("1 to 1")

    def look_once(outcome):
        signal.raise_signal(signal.SIGVTALRM)

    bets = {"listed": {6: SlowToRead()}, "called": look_once}
    assert casino.odds(casino.Game("g", lambda c: c.roll(), bets)).bets["listed"].rtp * 3 == 1
    with pytest.raises(casino.ScenarioError, match="the bet 'stuck' never gives its pays"):
        casino.odds(casino.Game("g", lambda c: c.roll(), {"stuck": look_twice}))


def test_a_python_file_is_a_game(cli, write, tmp_path):
    write("games/coin.py", f"open({str(tmp_path / 'ran')!r}, 'w')\n{COIN}")
    refused = cli("odds", "games/coin.py")
    assert (refused.status, (tmp_path / "ran").exists()) == (2, False)
    assert "coin.py" in refused.err and "--allow-python" in refused.err
    assert cli("odds", "games/coin.py", "--allow-python", "--json").json["bets"]["heads"]["sd"] == 1
    write("games/s.yaml", json.dumps(one_table("own", rounds=1) | {"games": {"own": "coin.py"}}))
    found = cli("ruin", "games/s.yaml", "--allow-python", "--set", "games.own.heads=1/4", "--json")
    assert found.json["groups"]["p"]["mean_net"] == -5
    write("needy.py", "def game(sides): ...")
    assert "needs a value for 'sides'" in cli("odds", "needy.py", "--allow-python").err


@pytest.mark.parametrize(("replace", "hit_rate"), [(False, "1"), (True, "1/2")])
def test_odds_say_whether_items_go_back(cli, write, replace, hit_rate):
    cases = [{"when": [1], "pays": "1 to 2"}, LOSE]
    game = draws(cases, ["heads", "tails"], replace, take=2, score={"count": ["heads"]})
    file = write("coins.yaml", json.dumps(game))
    shown, content = cli("odds", file), cli("odds", file, "--json").json
    assert ("with replacement" if replace else "without replacement") in shown.out
    assert (content["replace"], content["bets"]["play"]["hit_rate"]) == (bool(replace), hit_rate)


def test_a_later_draw_may_empty_the_bag():
    cases = [{"when": [1], "draw": {"cases": [LOSE]}}, LOSE]
    assert not load_game(draws(cases, "1..3")).warnings
    with pytest.raises(casino.ScenarioError, match="empties the bag"):
        load_game(draws(cases, "1..2"))


def test_an_item_may_look_like_a_comparison():
    game = draws([{"when": "10+", "pays": "1 to 1"}, LOSE], ["<5", "5 to 9", "10+"])
    assert casino.odds(game).bets["play"].hit_rate == Fraction(1, 3)
