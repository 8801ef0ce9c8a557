import pytest
from helpers import layout_table, one_table

from casino import ScenarioError
from casino.scenario.loading import load_scenario

WHEEL = "european_roulette"


def file_with(write, game, table, keys):
    return write(
        "day.yaml",
        f"duration: 1h\ntables:\n  t: {{game: {game}, {table}}}\nplayers:\n  p:\n    count: 1\n"
        f"    bankroll: 500\n    {keys}\n",
    )


@pytest.mark.parametrize(
    ("game", "table", "keys", "cause"),
    [
        ("craps", "", "layout: {pass_odds: max}", "odds with no line bet: it needs pass"),
        ("craps", "", "layout: {pass: 10, come_odds: max}", "it needs come"),
        ("craps", "", "layout: {pass: 0, pass_odds: 10, field: 1}", "no line bet"),
        ("craps", "min_bet: 5", "bets: dont_pass_odds", "it needs dont_pass"),
        ("craps", "", "layout: {'place:7': 10}", "'7' is not a place bet of craps; try place:4"),
        ("craps", "", "layout: {'hard:5': 10}", "'5' is not a hard bet"),
        ("craps", "", "layout: {place: 10}", "names each one, such as place:4"),
        ("craps", "", "layout: {pass: 10, 'pass_odds:4': 10}", "so write pass_odds"),
        ("craps", "", "layout: {pass: max}", "only for a bet that backs another"),
        ("craps", "", "layout: {pass: {stake: 5, most: 2}}", "only up to 1"),
        ("craps", "", "layout: {come: {stake: 5, most: 8}}", "only up to 7"),
        ("craps", "", "layout: {come: {most: 2}}", "'stake' is missing"),
        ("craps", "", "layout: {pass: x2}", "a multiple of the stake such as 2x"),
        ("craps", "", "layout: {pass: -5}", "negative"),
        ("craps", "", "layout: {pass: 0}", "no bet with an amount"),
        ("craps", "", "layout: [pass, field]", "maps each bet to its amount"),
        ("craps", "", "stake: 0", "above zero"),
        (WHEEL, "", "layout: {'split:1-2': 1, 'split:2-1': 1}", "on the layout already"),
        (WHEEL, "max_total: 10", "layout: {red: 10, odd: 5}", "can never meet the limits"),
        ("craps", "max_total: 10", "layout: {field: 10, come: 10}", "nothing for come"),
        ("craps", "max_total: 10", "layout: {pass: 10, pass_odds: max}", "nothing for pass_odds"),
        (WHEEL, "", "layout: {red: 1}\n    bets: red", "not both"),
        (WHEEL, "", "layout: {red: 1x}\n    stake: {strategy: bold}\n    goal: 900", "bold play"),
        ("classic_slots", "", "layout: {play: 1}", "is a machine"),
    ],
)
def test_a_fault_is_named_with_its_line(write, game, table, keys, cause):
    with pytest.raises(ScenarioError, match=r"day\.yaml, line 8") as raised:
        load_scenario(file_with(write, game, table, keys))
    assert cause in str(raised.value)


def test_limits_that_nothing_can_meet(write):
    with pytest.raises(ScenarioError, match=r"day\.yaml, line 3.*min_bet \$20.* above max_total"):
        load_scenario(file_with(write, WHEEL, "min_bet: 20, max_total: 10", "layout: {red: 20}"))


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ({"kind": "craps", "odds": "345"}, "ambiguous"),
        ({"kind": "craps", "odds": "2-3-4"}, "3-4-5, or one multiple"),
        ({"kind": "craps", "field_12": "3"}, "ambiguous as pays"),
        ({"kind": "roulette", "prison": True, "partage": True}, "drop 'partage'"),
    ],
)
def test_faults_of_the_game(game, cause):
    with pytest.raises(ScenarioError, match=cause):
        load_scenario(one_table(game, rounds=1))


def test_bets_that_cancel_out_need_an_end():
    coin = {"kind": "pay_table", "outcomes": ["h", "t"], "weights": [1, 1], "shared": True}
    coin["returns"] = {"heads": [2, 0], "tails": [0, 2]}
    with pytest.raises(ScenarioError, match="could never end, as their bets cancel out"):
        load_scenario(layout_table(coin, {"heads": 1, "tails": 1}, goal=2000))


@pytest.mark.parametrize(
    ("game", "table", "keys", "warning"),
    [
        ("craps", "", "layout: {'place:6': 10}", "raises its edge from 1.515% to 1.545%"),
        ("craps", "", "bets: 'place:6'\n    stake: 10", "round down to a cent"),
        ("craps", "", "layout: {pass: 10, pass_odds: 35}", "cut to $30 on the 4"),
        ("craps", "max_total: 40", "layout: {pass: 10, pass_odds: max}", "can come to $60"),
        ("craps", "min_bet: 10", "layout: {come: 25, hard 8: 4}", "come to $62.50, hard:8 to $10"),
        (WHEEL, "max_bet: 5", "layout: {red: 10}", "red is cut to $5"),
        (WHEEL, "min_bet: 25", "layout: {red: 5, odd: 3}", "their stake of $8"),
    ],
)
def test_warnings(write, game, table, keys, warning):
    assert warning in "\n".join(load_scenario(file_with(write, game, table, keys)).warnings)


@pytest.mark.parametrize(
    "layout",
    [
        "{pass: 10, pass_odds: max, 'place:6': 12}",
        "{Pass: $10.00, Pass Odds: MAX, place:6: 12}",
        "{pass: 1 X, pass-odds: max, 'place: 6': 1.2\u00d7, field: 0}",
    ],
)
def test_spellings_of_one_layout_need_no_warning(run, write, layout):
    file = file_with(write, "craps", "min_bet: 10", f"layout: {layout}")
    assert not load_scenario(file).warnings
    found = run(file).layouts().groupby("bet").stake_cents.max()
    assert (found["pass"], found["place:6"], found["pass_odds:6"]) == (1000, 1200, 5000)
