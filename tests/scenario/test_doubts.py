"""Input that could be read in two ways is read as it was meant, or refused with what to write."""

import json
import re
from fractions import Fraction

import pytest
from helpers import one_table, rows_of

import casino
from casino.games.catalogue import load_game
from casino.scenario.loading import load_scenario

HOUR = 3_600_000
WHEEL = "european_roulette"
LOSE = {"when": "other", "pays": "lose"}
EVENING = {"opens": "18:00", "duration": "6h"}
MARTINGALE = {"strategy": "martingale", "base": 5}


def refusal(source, load=load_scenario):
    with pytest.raises(casino.ScenarioError) as caught:
        load(source)
    return str(caught.value)


def case_of(scenario):
    return load_scenario(scenario).cases[0]


def two_pits(**players):
    scenario = one_table(WHEEL, stay="30min")
    scenario["players"]["p"] |= {"table": "t", **players}
    scenario["tables"]["u"] = {"game": WHEEL}
    return scenario


def wins_on(when, bag="cards", **draw):
    cases = [{"when": when, "pays": "1 for 1"}, LOSE]
    return {"kind": "draws", "bag": bag, "draw": {"cases": cases, **draw}}


def rtp(game):
    return load_game(game).bets[0].rtp


@pytest.mark.parametrize(
    ("keys", "total"),
    [
        ({"then": {"t": "20%", "u": "20%"}}, "40%"),
        ({"then": {"t": 0.3}}, "30%"),
        ({"then": {"t": "99%"}}, "99%"),
        ({"then": {"t": "100%", "leave": "50%"}}, "150%"),
        ({"table": {"t": "20%", "u": "30%"}}, "50%"),
        ({"bets": {"red": "60%", "odd": "60%"}}, "120%"),
        ({"bankroll": {"choice": {100: "10%", 500: "20%"}}}, "30%"),
    ],
)
def test_shares_that_miss_their_total(keys, total):
    assert f"add up to {total}. Make them" in refusal(two_pits(**keys))


def test_shares_that_are_only_rounded_and_plain_weights():
    (group,) = case_of(two_pits(then={"t": "33%", "u": "33%", "leave": "33%"})).groups
    assert [choice.onward / group.leaves for choice in group.choices] == [1, 1]
    (group,) = case_of(two_pits(bets={"red": 0.1, "odd": 0.3})).groups
    assert [share for _, share in group.choices[0].bets] == [Fraction(1, 4), Fraction(3, 4)]
    (group,) = case_of(two_pits(then={"t": 0.1, "u": 0.4, "leave": 0.2})).groups
    assert [choice.onward / group.leaves for choice in group.choices] == [Fraction(1, 2), 2]
    assert not case_of(two_pits(then={"t": 0.7, "u": 0.7})).groups[0].leaves


def test_a_schedule_of_weekdays_needs_the_floors_day():
    scenario = one_table(WHEEL, arrivals={"Fri 18:00": "10/h", "Sat 00:00": "0/h"}) | EVENING
    assert "as in 'opens: Fri 18:00'" in refusal(scenario)
    assert case_of(scenario | {"opens": "Fri 18:00"}).groups[0].arrivals.at(0) * HOUR == 10
    assert not load_scenario(scenario | {"duration": "14d"}).warnings


def test_a_roster_that_begins_on_monday_needs_no_day():
    scenario = one_table(WHEEL, {"count": {"Mon 18:00": 1, "Tue 18:00": 2}}) | EVENING
    assert case_of(scenario | {"duration": "2d"}).pits[0].counts.at(24 * HOUR) == 2
    assert not load_scenario(scenario | {"duration": "2d"}).warnings
    assert "as in 'opens: Mon 18:00'" in refusal(scenario)


def test_a_table_that_opens_just_before_the_floor():
    def floor(**hours):
        return one_table(WHEEL, hours, rounds=30) | {"opens": "18:00"}

    assert "drop its 'opens'; if it stays shut for 23.0 h" in refusal(floor(opens="17:00"))
    for hours, wait in [
        ({"opens": "next day 17:00"}, 23),
        ({"opens": "01:00"}, 7),
        ({"opens": "17:00", "closes": "23:00"}, 0),
    ]:
        assert case_of(floor(**hours)).pits[0].shifts[0].opens_ms == wait * HOUR
    assert "write 'opens: 19:00'" in refusal(floor(opens="next day 19:00"))


@pytest.mark.parametrize(
    "times",
    [["19:00", "21:00"], ["19:00", "21:00", "00:00"], ["20:00"], ["Fri 19:00", "Fri 21:00"]],
)
def test_a_rate_left_over_from_the_night_before(times):
    floor = one_table(WHEEL, arrivals=dict.fromkeys(times, "40/h")) | EVENING
    assert "no value is given for the opening" in refusal(floor | {"opens": "Fri 18:00"})


@pytest.mark.parametrize(
    ("rates", "duration", "first"),
    [
        ({"06:00": "5/h", "17:00": "9/h"}, "6h", 9),
        ({"00:00": "2/h", "08:00": "4/h", "17:00": "8/h"}, "8h", 8),
        ({"19:00": "5/h", "23:00": "0/h"}, "6h", 0),
        ({"19:00": "5/h", "21:00": "9/h"}, "1d", 9),
    ],
)
def test_a_rate_that_rightly_holds_at_the_opening(rates, duration, first):
    floor = one_table(WHEEL, arrivals=rates, stay="1h") | EVENING | {"duration": duration}
    assert case_of(floor).groups[0].arrivals.at(0) * HOUR == first


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        (two_pits(layout={"red": 5}, stake=MARTINGALE), "'stake' has no effect"),
        (two_pits(layout={"red": 1, "odd": 2}, stake=25), "such as 1x"),
        (two_pits(layout={"red": 5}, stake={"uniform": [5, 50]}), "such as 1x"),
        (two_pits(goal=200), "for a gain, write 'win_goal'"),
        (two_pits(goal=1000), "for a gain, write 'win_goal'"),
        (one_table("craps", layout={"pass": "2x", "pass_odds": "2x"}), "'pass_odds: 2x stake'"),
        (
            one_table("craps", layout={"pass": 10, "pass_odds": "3x"}, stake={"uniform": [5, 15]}),
            "'pass_odds: 3x stake'",
        ),
        (one_table("craps", layout={"pass": 25, "pass_odds": "2x"}), "write both as amounts"),
    ],
)
def test_a_key_that_does_not_do_what_it_says(scenario, cause):
    assert cause in refusal(scenario)


@pytest.mark.parametrize(
    ("keys", "idle", "cause"),
    [
        ({"at": {"u": {"stake": 5}}}, "at", "no 'table' or 'then' leads to u"),
        ({"layout": {"red": 4, "odd": 6}}, "stake", "'stake' has no effect"),
        ({"then": "u", "stay": None}, "then", "never move on from t"),
        ({"then": "u", "stay": None, "at": {"u": {"rounds": 5}}}, "then", "never move on from t"),
    ],
)
def test_a_key_that_only_does_nothing_is_warned_of(keys, idle, cause):
    scenario = two_pits(**keys) | EVENING | {"seed": 1, "duration": "20min"}
    assert cause in load_scenario(scenario).warnings[0]
    wagers = rows_of(scenario)["wagers"]
    scenario["players"]["p"] |= {idle: None, "at": None}
    assert wagers and wagers == rows_of(scenario)["wagers"]


@pytest.mark.parametrize(
    ("keys", "path", "options"),
    [
        ({"at": {"u": {"stake": 5}}}, "table", ["t", "u"]),
        ({"layout": {"red": 5}}, "layout.red", [5, "1x"]),
        ({"goal": 200}, "bankroll", [100, 300]),
    ],
)
def test_a_sweep_may_leave_a_key_idle_in_some_cases(keys, path, options):
    scenario = load_scenario(two_pits(**keys) | {"sweep": {f"players.p.{path}": options}})
    assert len(scenario.cases) == 2 and "in some cases" in scenario.warnings[0]


@pytest.mark.parametrize(
    ("table", "moves"),
    [
        ({"closes": "20:00"}, True),
        ({"count": {"18:00": 1, "20:00": 0}}, True),
        ({"count": {"18:00": 2, "20:00": 1}}, False),
        ({"closes": "00:00"}, False),
        ({"opens": "19:00"}, False),
    ],
)
def test_guests_with_no_stay_move_on_only_if_their_pit_closes(table, moves):
    scenario = two_pits(then="u", stay=None, bankroll=100_000) | EVENING
    scenario["tables"]["t"] |= table
    if moves:
        assert not load_scenario(scenario).warnings
        assert [visit["sittings"] for visit in rows_of(scenario)["players"]] == [2]
    else:
        assert "'then' has no effect" in load_scenario(scenario).warnings[0]


def test_odds_that_are_a_multiple_of_the_stake_say_so():
    layout = {"pass": 25, "pass_odds": "2x stake"}
    wagers = rows_of(one_table("craps", layout=layout, rounds=40) | {"seed": 1})["wagers"]
    assert {wager["stake_cents"] for wager in wagers} == {2500, 2000}


def test_idle_pits_share_one_warning():
    scenario = two_pits()
    scenario["tables"] |= {f"v{n}": {"game": WHEEL} for n in range(20)}
    (warning,) = load_scenario(scenario).warnings
    assert warning == "nobody plays at u, v0, v1, v2, v3, v4, v5, v6 and 13 more"


def test_a_roster_is_for_one_case_of_a_sweep():
    scenario = one_table(WHEEL, arrivals="3/h", rounds=2) | EVENING
    scenario["sweep"] = {"players.p.stake": [5, 20]}
    assert "sweeps players.p.stake" in refusal(scenario, casino.staff)
    for settings in ({"players.p.stake": 20}, {"sweep": None}):
        assert casino.staff(scenario, set=settings, replications=2, workers=1, seed=1)


def test_a_sweep_of_a_stake_that_is_never_used_is_refused():
    scenario = two_pits(layout={"red": 5}) | {"sweep": {"players.p.stake": [5, 10]}}
    assert "'stake' has no effect" in refusal(scenario)


def test_a_key_that_is_idle_in_every_case_is_warned_of_once():
    scenario = two_pits(layout={"red": 10}) | {"sweep": {"players.p.bankroll": [500, 900]}}
    (warning,) = (each for each in load_scenario(scenario).warnings if "no effect" in each)
    assert "some cases" not in warning


def test_none_where_it_is_true():
    assert case_of(two_pits(layout={"red": 5}, bets="none", stake="none")).groups
    endless = one_table(WHEEL, arrivals="5/h", stay="1h") | {"duration": "2d"}
    assert case_of(endless).warm_up_ms and not case_of(endless | {"warm_up": "none"}).warm_up_ms


def test_two_merges(write):
    text = "tables:\n  a: &a {game: prime}\n  b: &b {game: craps}\n  c:\n    <<: *a\n    <<: *b\n"
    text += "players:\n  g: {count: 1, table: c, bankroll: 50, stake: 5}\n"
    assert "line 6: tables.c: this '<<' and an earlier one" in refusal(write("day.yaml", text))
    listed = write("day.yaml", text.replace("*a\n    <<: *b", "[*b, *a]"))
    assert case_of(listed).pits[2].game.name == "craps"
    apart = text.replace("{game: craps}", "{game: prime, count: 3}")
    assert case_of(write("day.yaml", apart)).pits[2].most_tables == 3
    overruled = text.replace("<<: *b", "<<: *b\n    game: baccarat")
    assert case_of(write("day.yaml", overruled)).pits[2].game.name == "baccarat"


@pytest.mark.parametrize("bag", ["cards", "deck"])
def test_a_comparison_of_cards_gives_both_meanings(bag):
    message = refusal(wins_on(">= 10", bag), load_game)
    assert "[10] for the numbers alone, or [10, A, J, Q, K] with" in message
    assert rtp(wins_on([10], bag)) == Fraction(1, 13)
    assert rtp(wins_on([10, "A", "J", "Q", "K"], bag)) == Fraction(5, 13)


def test_other_comparisons_with_items_that_are_no_numbers():
    assert "whether joker count" in refusal(wins_on("not 2", [1, 2, "joker"]), load_game)
    assert "does not say" in refusal(wins_on(1, score={"count": "even"}), load_game)
    assert rtp(wins_on("even", [1, 2, "joker"])) == Fraction(1, 3)
    assert rtp(wins_on([">= 9", "face"])) == Fraction(5, 13)
    assert rtp(wins_on("exactly 7")) == Fraction(1, 13)


def test_a_draw_that_empties_its_bag():
    coins = wins_on(1, ["heads", "tails"], take=2, score={"count": "heads"})
    assert "write 'replace: true'" in refusal(coins, load_game)
    assert rtp(coins | {"replace": True}) == Fraction(1, 2)
    assert rtp(coins | {"replace": False}) == 1


def test_a_longer_run_that_pays_less():
    machine = {"kind": "reels", "rows": 1, "strips": [["a", "blank"]] * 4}
    lines = machine | {"lines": [[1, 1, 1, 1]], "pays": {"a": {3: 6, 4: 1}}}
    assert "a run of 4 a pays less than a run of 3" in refusal(lines, load_game)
    assert rtp(lines | {"pay_best": True}) == Fraction(6 + 6, 16)
    assert rtp(lines | {"lines": "ways", "cost": 1}) == Fraction(6 + 1, 16)

    def patterns(last):
        three, four = {"match": [*"aaa", last], "pays": 6}, {"match": [*"aaaa"], "pays": 1}
        return machine | {"patterns": [three, four]}

    assert "'a a a a' pays less than 'a a a any'" in refusal(patterns("any"), load_game)
    assert rtp(patterns("any") | {"pay_best": True}) == Fraction(6 + 6, 16)
    assert rtp(patterns("blank")) == Fraction(6 + 1, 16)


def gains(win, loss):
    cases = [{"when": 6, "pays": win}, {"when": "other", "pays": loss}]
    return {"kind": "draws", "bag": "die", "draw": {"cases": cases}}


@pytest.mark.parametrize(("win", "loss"), [("$12", "-$2"), ("+$12", "$-2"), ("$12", "\u2212$2")])
def test_gains_and_losses_need_no_cost(win, loss):
    game = load_game(gains(win, loss))
    assert (game.bets[0].rtp - 1) * game.style.price_cents == Fraction(100, 3)


def test_gains_and_losses_are_shown_as_they_were_written(cli, write):
    write("game.json", json.dumps(gains("$12", "-$2")))
    shown = cli("odds", "game.json", "--target-edge", "0%").out
    assert re.search(r"Net result .*\n1/2/3/4/5 +-\$2 .*\n6 +\+\$12 ", shown)
    assert "the outcome 6 must pay $10." in shown  # five losses of $2 for each win


def test_the_stake_is_the_largest_loss_of_any_stage():
    toss = {"bag": "coin", "cases": [{"when": "heads", "pays": "$0"}, LOSE | {"pays": "-$9"}]}
    game = gains("$12", "-$2")
    game["draw"]["cases"].insert(0, {"when": 1, "draw": toss})
    loaded = load_game(game)
    assert loaded.style.price_cents == 900
    assert (loaded.bets[0].rtp - 1) * 9 == (12 - 4 * 2 - Fraction(9, 2)) / 6
    assert "'3 to 1' has no amount" in refusal(gains("3 to 1", "-$2"), load_game)


def test_a_kind_of_game_leads_to_its_real_games():
    for message in (refusal("roulette", load_game), refusal(one_table("roulette"))):
        assert "american_roulette, european_roulette" in message and "classic" not in message
    assert "jacks_or_better" in refusal("video poker", load_game)
