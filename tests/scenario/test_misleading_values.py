"""Values that look as if they said one thing, and would be played as another."""

import pytest
from helpers import one_table, prizes

import casino
from casino.games.catalogue import load_game
from casino.reading.text import read_text
from casino.scenario.loading import load_scenario


def warnings_of(scenario):
    return "\n".join(load_scenario(scenario).warnings)


@pytest.mark.parametrize(
    ("game", "bet"),
    [
        ("european_roulette", "straight:-1"),
        ("european_roulette", "straight: \u20131"),
        ("european_roulette", "split:-1-2"),
        ("european_roulette", "split:1--2"),
        ("sic_bo", "total:-9"),
    ],
)
def test_a_minus_sign_in_a_bet_is_not_dropped(game, bet):
    with pytest.raises(casino.ScenarioError, match="-[129]"):
        load_scenario(one_table(game, bets=bet))


@pytest.mark.parametrize("member", ["2-1", "1 - 2", "1/2", "1, 2", "1\u20132"])
def test_a_dash_between_numbers_still_divides_them(member):
    assert [bet.name for bet in load_game("european_roulette").find_bets(f"split:{member}")] == [
        "split:1-2"
    ]


@pytest.mark.parametrize("goal", ["+200", "+$200", {"uniform": ["+100", "+200"]}])
def test_a_goal_with_a_plus_is_refused(goal):
    with pytest.raises(casino.ScenarioError, match="reads as a gain.*win_goal"):
        load_scenario(one_table("prime", goal=goal))


def test_players_who_start_at_their_goal():
    with pytest.raises(casino.ScenarioError, match="all of p come in with their goal reached"):
        load_scenario(one_table("prime", goal=1000))
    quarter = warnings_of(one_table("prime", bankroll={"uniform": [1, 400]}, goal=301))
    assert any(f"about {share}% of them" in quarter for share in range(22, 29))
    assert not warnings_of(one_table("prime", bankroll={"uniform": [1, 400]}, goal=399))


@pytest.mark.parametrize(
    ("scenario", "taken"),
    [
        (one_table("prime", patience="none"), "default: until closing. Write the value that you"),
        (one_table("prime") | {"house": {"cashiers": "none"}}, "as many as needed"),
        (
            one_table("prime") | {"house": {"bankroll": "None"}},
            "'bankroll', nor true of its default: unlimited",
        ),
        (one_table("baccarat", {"seats": "unlimited"}), "the game's usual, 7"),
        (one_table("prime", {"count": "none"}), "'count', nor true of its default: 1"),
        (one_table(prizes(x1="1/2"), {"min_bet": "none"}), "the game's stake, $1"),
        (one_table(prizes(x1="1/2"), {"min_bet": "unlimited"}), "or 'null' for that default"),
        (one_table({"kind": "bridge", "pays": "none"}), "135 to 1"),
    ],
)
def test_a_word_that_says_otherwise_than_the_default_is_refused(scenario, taken):
    with pytest.raises(casino.ScenarioError) as refusal:
        load_scenario(scenario)
    assert taken in str(refusal.value)


def test_a_word_that_describes_the_default_is_not():
    table = {"max_bet": "none", "min_bet": "none", "cost_per_hour": "none", "seats": None}
    scenario = one_table("prime", table, patience="unlimited", goal="none", stay="unlimited")
    assert not warnings_of(scenario | {"house": {"bankroll": "unlimited", "service": "none"}})
    scenario = one_table("prime", {"min_bet": "unlimited"})
    assert not warnings_of(scenario | {"opens": "none", "replications": "none"})


def test_a_warning_names_its_game_and_its_cases():
    scenario = one_table(prizes(**{"x0.5": "1/2"}), {"min_bet": 0}, stake="0.01")
    found = warnings_of(scenario | {"sweep": {"players.p.stake": ["0.01", "0.02"]}})
    assert "case 0 (p: $0.01 stake): p: on a stake of $0.01, payouts of spin at own round" in found


def test_a_number_of_lines_is_refused_with_its_cause():
    with pytest.raises(casino.ScenarioError, match="a number of lines does not say where"):
        load_game({"kind": "reels", "strips": [["a"]] * 3, "pays": {"a": {3: 1}}, "lines": 20})


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"],
)
@pytest.mark.parametrize(
    "text",
    [
        "time,rate\n9:00,1",
        "caf\xe9,7\n",
        "name: \u20ac5 \u2013 Z\xfcrich\n",
        "x,1\n" * 60_000 + "\xe9",
    ],
    ids=["ascii", "accent", "euro", "late accent"],
)
def test_text_in_any_of_the_usual_encodings(write, encoding, text):
    text = text[-100_000:] if encoding == "utf-32" else text
    assert read_text(write("file", text.encode(encoding))) == text
