import json
import re
import unicodedata

import jsonschema
import pytest
from helpers import GAMES, ROOT, same_rows
from ruamel.yaml import YAML

import casino
from casino.scenario.examples import bundled
from casino.scenario.loading import given_settings, load_scenario
from casino.scenario.schema import json_schema

CLEAN = """\
seed: 3
duration: 2h
tables:
  café: {game: american_roulette, pace: 45s, min_bet: 5}
players:
  señores:
    arrivals: 20/h
    table: café
    bankroll: {uniform: [1000, 2000]}
    stake: {strategy: fraction, share: 5%}
    bets: [red, "straight:00"]
"""
SAVED_AS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "empty sections": CLEAN + "house:\n  # tax: 5%\nsweep:\n",
    "crlf": CLEAN.replace("\n", "\r\n"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "letter case": re.sub(
        "[a-z_]+:|red|fraction|american",
        lambda m: m[0].upper(),
        CLEAN.replace("señores:", "señores :"),
    ),
    "spaces before units": CLEAN.replace("45s", "45 s")
    .replace("5%", "5\xa0%")
    .replace("20/h", "20 / h"),
    "other spellings": CLEAN.replace("2h", "1h60min")
    .replace("[1000, 2000]", '[1e3, "$2,000"]')
    .replace("5%", "1 in 20"),
    "anchors": CLEAN.replace("{game:", "{<<: &usual {pace: 1h, min_bet: 5}, game:").replace(
        ", min_bet: 5}\n", "}\n"
    ),
}


@pytest.mark.long_after(3)
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it(way, write, run):
    clean, other = run(write("clean.yaml", CLEAN)), run(write("other.yaml", SAVED_AS[way]))
    assert {"straight:00", "red"} == set(clean.wagers().bet)
    same_rows(clean.path, other.path)


def test_names_in_other_scripts(write, run):
    wagers = run(
        write("s.yaml", CLEAN.replace("café", "ルーレット").replace("señores", "Игроки"))
    ).wagers()
    assert (set(wagers.table), set(wagers.group)) == ({"ルーレット"}, {"Игроки"})


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("[1000, 2000]", "[1,000, 2,000]", 9, "thousands comma"),
        ("[1000, 2000]", "[$1,500,$2,500]", 9, "thousands comma"),
        ("[1000, 2000]", "[2,500]", 9, "thousands comma"),
        ("min_bet: 5", "min_bet: 1,500", 4, "thousands comma"),
        (
            "    table: café",
            "    table: café\n    Table: café",
            9,
            "duplicate key 'Table': it is also on line 8",
        ),
        ("    table: café", "\ttable: café", 8, "tab"),
        ("seed: 3", "seed:\t3", 1, "tab"),
        ("bankroll", "bankrol", 9, "did you mean 'bankroll'"),
        ("american", "european", 11, "no pocket '00'"),
        ("min_bet: 5", "min_bet: 5, max_bet: 4", 4, "minimum is above the maximum"),
        ("american_roulette", "american_rolette", 4, "did you mean 'american_roulette'"),
        ("table: café", "table: cafe", 8, "did you mean 'café'"),
        ("duration: 2h\n", "", 6, "never end"),
        ("pace: 45s", "pace: ", 4, "value is missing"),
        ("5%}", "5%", 11, "not valid YAML.*line 10"),
        ("seed: 3", "seed: !!python/object/apply:os.getcwd []", 1, "tags"),
    ],
)
def test_one_clear_message(cli, write, old, new, line, cause):
    finished = cli("check", write("bad.yaml", CLEAN.replace(old, new)).name)
    assert finished.status == 2 and not finished.out
    assert re.search(f"error: bad.yaml, line {line}: .*{cause}", finished.err)
    assert finished.err.count("error:") == 1 or "thousands" in cause


def test_all_the_errors_of_a_file_come_together(write):
    text = (
        CLEAN.replace("seed: 3", "sead: 3")
        .replace("45s", "45")
        .replace("red", "rde")
        .replace("5%", "500%")
    )
    with pytest.raises(casino.ScenarioError) as error:
        load_scenario(write("bad.yaml", text))
    assert [problem.where.line for problem in error.value.problems] == [1, 4, 10, 11]


ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "#" * 20_000_000,
        "a: " + "[" * 100_000,
        "".join(" " * depth + "a:\n" for depth in range(200)),
        ALIASES,
        "a: [" + "1, " * 200_000 + "]",
        CLEAN.replace("arrivals: 20/h", "count: 1e9"),
        CLEAN.replace("20/h", "1e12/h"),
        CLEAN.replace("pace: 45s", "count: 1e9"),
        CLEAN.replace("min_bet: 5", "min_bet: 1e999999999"),
        CLEAN.replace("5%", "1e-999999999"),
        CLEAN.replace("seed: 3", "seed: " + "9" * 100_000),
        CLEAN
        + "sweep:\n"
        + "".join(f"  tables.*.{key}: {list(range(1, 41))}\n" for key in ("count", "seats")),
    ],
    ids=range(12),
)
def test_limits(write, text):
    with pytest.raises(casino.ScenarioError, match="limit"):
        load_scenario(write("big.yaml", text))


def test_sweeps_and_settings():
    def rounds(*settings):
        cases = load_scenario("round_caps", given_settings(settings)).cases
        return [[group.rounds for group in case.groups] for case in cases]

    assert rounds() == [[n, n] for n in (1000, 2000, 3000, 4000)]
    assert rounds("players.*.rounds=7") == [[7, 7]]
    assert rounds("sweep.players.*.rounds=[100,200]", "Players.Slot_Players.rounds=5") == [
        [5, 100],
        [5, 200],
    ]
    with pytest.raises(casino.ScenarioError, match="^set .*did you mean 'slot_players'"):
        rounds("players.slot_player.rounds=5")
    labels = [case.label for case in load_scenario("friday_night").cases]
    assert labels[1:3] == ["wheel: 3 tables, $25 minimum", "wheel: 4 tables, $10 minimum"]


def test_a_setting_reaches_into_a_game_file(write):
    write("games/prime.yaml", (GAMES / "prime.game.yaml").read_text())
    text = CLEAN.replace("american_roulette", "own").replace('[red, "straight:00"]', "play")
    scenario = write(
        "s.yaml",
        text + "games: {own: games/prime.yaml}\nsweep: {games.own.replace: [yes, no]}",
    )
    assert [str(case.games["own"].bets[0].edge) for case in load_scenario(scenario).cases] == [
        "3/169",
        "3/221",
    ]


@pytest.mark.parametrize("paired", [True, False])
def test_paired_cases_share_their_draws(run, paired):
    results = run("round_caps", set={"paired": paired, "sweep.players.*.rounds": [30, 60]})
    assert (
        results.balances("slot_players", 0).equals(results.balances("slot_players", 1).loc[:30])
        == paired
    )


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        (["opens=18:00", "tables.slots.opens=next day 17:00"], "slots first opens the next day"),
        (["tables.slots.cost_per_hour=5"], "only until its last player leaves"),
        (
            [
                "games={own: {kind: prizes, stake: 100, prizes: {300: 1/2}}}",
                "tables.roulette.game=own",
                "players.roulette_players.bets=spin",
            ],
            "spin favours the player",
        ),
        (["house.bankroll=1000"], "can cost the house $249,900, a payout that it cannot cover"),
        (["players.slot_players.stake=5"], "priced out of slots"),
        (
            ["tables.slots.max_bet=none", "players.slot_players.stake=200"],
            "scaled for other stakes",
        ),
        (
            [
                "tables.roulette.game=baccarat",
                "players.roulette_players.bets=banker",
                "players.roulette_players.stake=100.10",
            ],
            "round down",
        ),
    ],
)
def test_check_warns(cli, settings, warning):
    finished = cli(
        "check", "classic", *(word for setting in settings for word in ("--set", setting))
    )
    assert finished.status == 0 and warning in finished.err and "3/50" in finished.out


def test_the_schema_is_current_and_fits_the_examples():
    schema = json.loads((ROOT / "casino" / "scenario.schema.json").read_text())
    assert schema == json_schema(), (
        "run: python -m casino.scenario.schema > casino/scenario.schema.json"
    )
    games = {
        file.stem: YAML(typ="base", pure=True).load(file)
        for file in [*GAMES.glob("*.yaml"), *ROOT.glob("casino/games/built_in/*")]
    }
    for file in bundled().values():
        jsonschema.validate(YAML(typ="base", pure=True).load(file) | {"games": games}, schema)
    with pytest.raises(jsonschema.ValidationError, match="bankrol"):
        jsonschema.validate(
            YAML(typ="base", pure=True).load(CLEAN.replace("bankroll", "bankrol")), schema
        )
