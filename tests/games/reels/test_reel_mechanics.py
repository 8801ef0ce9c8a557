"""Every mechanic of a video slot, alone and in random combinations."""

from collections import Counter
from fractions import Fraction

import pytest
from helpers import assert_near, one_table, result_of, same_rows, texts_of
from hypothesis import HealthCheck, assume, given, reject, settings
from slot_rules import Endless, Stage, chances_of, logged, wager_figures
from small_machines import machines

import casino
from casino.auditing.run import audit
from casino.games.catalogue import load_game
from casino.games.reels import counting, pay_rules, refereeing, scanning, video
from casino.games.reels.refereeing import ReelsReferee


@pytest.mark.long
@settings(max_examples=250, suppress_health_check=list(HealthCheck))
@given(machines())
def test_random_combinations_against_brute_force(machine):
    try:
        paid, free = (Stage(machine, is_free).cycle() for is_free in (False, True))
    except Endless:
        reject()
    assume(sum(more for _, more in free.values()) < 0.6 * len(free))
    game, cap = load_game(machine), Fraction(machine.get("max_win", 0))
    returns = game.returns(game.bets[0])
    rtp, hit_rate, square = wager_figures(paid, free, cap)
    assert [game.bets[0].rtp, returns.mean] == pytest.approx([rtp, rtp], rel=1e-8, abs=1e-9)
    assert returns.hit_rate == pytest.approx(hit_rate, abs=1e-9)
    assert returns.variance == pytest.approx(square - rtp**2, rel=1e-7, abs=1e-8)
    first = Counter()
    for (won, _), chance in chances_of(paid).items():
        first[min(won, cap or won)] += chance
    assert returns.before_free_spins == first

    # The code that spins and the referee, on every paid spin and on some free ones
    ending = [stops for stops, (_, more) in free.items() if not more]
    outcomes = {}
    for at, (stops, (won, more)) in enumerate(paid.items()):
        extra = [ending[(at * 7 + n) % len(ending)] for n in range(more)]
        total = won + sum(free[each][0] for each in extra)
        outcomes[" ".join(map(logged, [stops, *extra]))] = min(total, cap or total) * game.cost
    assert [result_of(game, each) for each in outcomes] == list(outcomes.values())
    credits = ReelsReferee(game.stated).credits(texts_of(outcomes), "spin")
    assert credits.tolist() == list(outcomes.values())


PAYS = {"a": {2: 1, 3: 5, 5: 40}, "b": {2: 2, 4: 20}, "w": {3: 30}}
TWO_WILDS = [{"symbol": "w", "multiplier": 2}, {"symbol": "v", "multiplier": 3}]


def pay_of(window, above="x", **rules):
    """`window` is its rows from the top, and `above` what is on each strip before them."""
    rows = window.split()
    strips = [[*reel, *"axbxwxvxsxtxx", *above] for reel in zip(*rows, strict=True)]
    usual = {"lines": [[1] * len(strips)], "pays": PAYS, "wild": TWO_WILDS, "cost": 1}
    game = load_game({"kind": "reels", "strips": strips, "rows": len(rows), **usual, **rules})
    outcome = logged([0] * len(strips))
    (credits,) = ReelsReferee(game.stated).credits(texts_of([outcome]), "spin")
    assert credits == result_of(game, outcome)
    return Fraction(result_of(game, outcome), game.cost)


@pytest.mark.parametrize(
    ("window", "rules", "credits"),
    [
        ("awvxx", {}, 15),
        ("awvxx", {"wild_multipliers": "product"}, 30),
        ("awvxx", {"wild_multipliers": "sum"}, 25),
        ("wvwxx", {}, 30),
        ("aawbb", {"direction": "both"}, 10 + 2),  # three b have no pay, and are read as two
        ("aaaaa", {"direction": "both"}, 40),
        ("xaaax", {"direction": "both"}, 0),
        ("bbaaa", {"direction": "any"}, 5),
        ("axaxx xwxxx", {"wild": {"symbol": "w", "expands": True}}, 5),
        ("aaaaa aaaaa", {"full_screen": {"symbols": "a", "multiplier": 3}}, 120),
        ("aaaaa aaaab", {"full_screen": {"symbols": ["a", "b"], "multiplier": 3}}, 40),
        ("aaaaa", {"max_win": 12.5}, 12.5),
        ("aaxxx", {"pays": {"a": {2: 0.35}}}, Fraction("0.35")),
        ("stsxt", {"scatter": [{"symbol": n, "pays": {2: p}} for n, p in ("s1", "t4")]}, 5),
        ("aaaxx", {"cascade": True, "above": "xb"}, 5 + 2),
    ],
)
def test_windows_worked_out_by_hand(window, rules, credits):
    assert pay_of(window, **rules) == credits


STRIPS = [list("aabxwsbxaxvtbbx"), list("baaxsxwbbxavtx"), list("xabsxaawxbvbt"), list("sabxbwxat")]
BASE = {
    "kind": "reels", "rows": 2, "strips": STRIPS, "wild": TWO_WILDS, "max_win": 60,
    "lines": [[1, 1, 1, 1], [2, 2, 2, 2], [1, 2, 2, 1]],
    "pays": {"a": {3: 1.5, 4: 6}, "b": {3: 1, 4: 4}, "w": {3: 10}},
    "scatter": [{"symbol": "s", "pays": {3: 1}}, {"symbol": "t", "pays": {3: 2.5}}],
    "full_screen": {"symbols": ["a", "b"], "multiplier": 2},
    "free_spins": {
        "spins": {3: 2, 4: 5}, "trigger": "s", "retrigger": {3: 1}, "multiplier": 2,
        "not_multiplied": {"w": [3]},
    },
}  # fmt: skip
CASCADE = {**BASE, "cascade": True, "direction": "both", "wild_multipliers": "sum"}
WAYS = {
    **BASE, "lines": "ways", "cost": 10, "direction": "any", "wild_multipliers": "product",
    "wild": [{"symbol": "w", "expands": True}, {"symbol": "v", "multiplier": 2}],
}  # fmt: skip
MIXED = pytest.mark.parametrize(
    "machine",
    [CASCADE, WAYS, {**CASCADE, "lines": "ways", "cost": 10}],
    ids=["cascade", "ways", "cascading ways"],
)


@pytest.mark.long
@MIXED
def test_both_engines_agree_and_the_audit_passes(machine, run):
    scenario = one_table("g", count=4, rounds=2000, stake="0.37", bankroll=5000)
    scenario["games"] = {"g": machine}
    floor, calendar, windows = (
        run(scenario, log=log, engine=engine)
        for engine, log in (("events", "all"), ("fast", "all"), ("fast", 0))
    )
    same_rows(floor.path, calendar.path)
    same_rows(floor.path, windows.path, ["players", "hours", "runs"])
    found = audit(floor.path)
    assert (found.fault, found.wagers) == (None, 8000)


@pytest.mark.long
@MIXED
def test_the_compiled_referee_and_scan_agree_with_plain_python(machine, monkeypatch):
    found = []
    for work in (0, 10**12):
        monkeypatch.setattr(refereeing, "WORK_IN_PYTHON", work)
        monkeypatch.setattr(scanning, "WORK_IN_PYTHON", work)
        found.append(casino.odds(machine, simulate=3000, seed=1))
    assert found[0] == found[1]


@pytest.mark.parametrize("name", ["combined", "_may_start", "longer"])
def test_a_planted_fault_makes_the_simulation_disagree(name, monkeypatch):
    def errors_apart():
        odds = casino.odds(WAYS | {"lines": BASE["lines"]}, simulate=200_000, seed=1)
        seen = odds.simulated.bets["spin"]
        return abs(seen.edge - odds.bets["spin"].edge) / seen.se

    assert errors_apart() < 4
    right = pay_rules.Runs.longer
    faults = {
        "combined": lambda self, so_far, multiplier: so_far,
        "_may_start": lambda self, reel: reel == 0,
        "longer": lambda self, path, shown: None if shown == "v" else right(self, path, shown),
    }
    monkeypatch.setattr(pay_rules.Runs, name, faults[name])
    assert errors_apart() > 6


def test_a_planted_fault_on_one_line_makes_the_simulation_disagree(monkeypatch):
    right = pay_rules.Patterns.step
    monkeypatch.setattr(
        pay_rules.Patterns,
        "step",
        lambda self, state, reel, code: right(self, state[:-1], reel, code),
    )
    with pytest.raises(casino.RunError, match="pays what no counted line does"):
        casino.odds("orchard", simulate=200_000, seed=1)


def test_what_cannot_be_counted_is_simulated_and_called_so(cli, monkeypatch):
    exact = casino.odds("lighthouse").bets["spin"]
    monkeypatch.setattr(counting, "MOST_SPINS", 100)
    monkeypatch.setattr(refereeing, "ESTIMATE_WORK", 10**8)
    assert "simulated, not exact" in cli("odds", "lighthouse", "--par", "par.csv").out
    found = cli("odds", "lighthouse", "--seed", 1, "--json").json
    assert (found["bets"]["spin"]["rtp"], found["bets"]["spin"]["sd"]) == (str(exact.rtp), None)
    assert set(found["estimated"]["spin"]) == {"hit_rate", "sd"}
    for key, interval in found["estimated"]["spin"].items():
        assert abs(interval["value"] - getattr(exact, key)) < interval["high"] - interval["low"]


def test_a_cascade_too_large_to_scan_has_a_simulated_return(run, monkeypatch):
    exact = casino.odds(CASCADE).bets["spin"]
    for module, name, value in (
        (scanning, "SAMPLE", 2000),
        (scanning, "MOST_WORK", 0),
        (video, "MOST_WAGERS", 200_000),
    ):
        monkeypatch.setattr(module, name, value)
    with pytest.warns(UserWarning, match="'plays' needs exact odds"):
        odds = casino.odds(CASCADE, seed=1, plays=10)
    assert (odds.bets["spin"].rtp, odds.bets["spin"].edge) == (None, None)
    assert_near(odds.estimated["spin"]["rtp"]["value"], exact.rtp, exact.sd**2, 200_000)
    game = load_game(CASCADE)
    assert game.return_error == pytest.approx(exact.sd / 200_000**0.5, rel=0.15)
    assert_near(game.bets[0].rtp, exact.rtp, exact.sd**2, 200_000)
    with pytest.warns(UserWarning, match="too large for an exact return"):
        results = run({**one_table("g", stake=1, rounds=50), "games": {"g": CASCADE}})
    assert "The return of g is simulated" in repr(results)


@pytest.mark.long
def test_the_odds_of_a_night_with_a_cap_and_free_spins():
    machine = BASE | {"direction": "left", "wild_multipliers": "highest", "cost": 3}
    machine["strips"] = [strip[:12] for strip in STRIPS]
    paid, free = (Stage(machine, is_free).cycle() for is_free in (False, True))
    # The chance of winning at most 2 is 1 less the slope of the mean as the cap passes 2.
    means = [wager_figures(paid, free, cap)[0] for cap in (2, 2 + Fraction(1, 6))]
    found = casino.odds(machine, plays=1, observed="200%").observed["chance_at_most"]
    assert found == pytest.approx(1 - 6 * (means[1] - means[0]), abs=1e-7)


@pytest.mark.long_after(2)
@pytest.mark.parametrize("cap", [1000, 3000, 10_000, 100_000, "1e9x"])
def test_a_high_cap_takes_almost_nothing_and_adds_nothing(cap):
    whole, cut = (casino.odds("lighthouse", set=s).bets["spin"] for s in ({}, {"max_win": cap}))
    assert -1e-12 < whole.rtp - cut.rtp < (1e-5 if cap == 1000 else 1e-9)
    assert -1e-11 < whole.sd - cut.sd < (1e-2 if cap == 1000 else 1e-6)


ALWAYS_WINS = {"cascade": True, "free_spins": None, "scatter": None}
ALWAYS_WINS["pays"] = {symbol: {1: 1} for symbol in "abxwst"}


def feature(**keys):
    return {"free_spins": {**BASE["free_spins"], **keys}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cascade": True, "wild": WAYS["wild"]}, "'expands' cannot go with 'cascade'"),
        ({"wild": [{"symbol": s, "expands": True} for s in "wa"]}, "two wilds with 'expands'"),
        ({"lines": "ways", "cost": 1, "wild": TWO_WILDS[::-1]}, "only the first 'wild'"),
        ({"scatter": [{"symbol": "s"}, {"symbol": "a"}]}, "'scatter' a cannot be under 'pays'"),
        ({"wild": [{"symbol": "w"}, {"symbol": "W"}]}, "in this list twice"),
        ({"wild": None, "wild_multipliers": "sum"}, "'wild_multipliers' needs a 'wild'"),
        ({"wild": "w"}, "write {symbol: w}"),
        ({"direction": "right"}, "unknown direction 'right'"),
        ({"max_win": 0}, "nothing could be won"),
        ({"pays": {"a": {3: "1.250"}}}, "write 1250 or 1.25"),
        ({"pays": {"a": {3: "0.00001"}}}, "the limit is 4 decimals"),
        (feature(trigger=None), "must say which wins them"),
        (feature(trigger="a"), "'a' is not a scatter here"),
        (feature(scatters=2), "'scatters' says 2, but 'spins' starts at 3"),
        (feature(multiplier=1), "'not_multiplied' needs a 'multiplier'"),
        (feature(not_multiplied={"w": [4]}), "4 of w has no pay"),
        (feature(not_multiplied={"ww": [3]}), "'ww' is on no reel"),
        (feature(scatter="none"), "'retrigger' needs a 'scatter'"),
        (feature(retrigger=5), "as in {3: 5}"),
        (feature(retrigger={1: 9}), "retrigger without end"),
        (ALWAYS_WINS, "cascade can go on without end"),
        ({"patterns": [{"match": ["a"] * 4, "pays": 1}]}, "'full_screen' is for the second kind"),
    ],
)
def test_what_has_no_meaning_is_refused_by_name(change, message):
    with pytest.raises(casino.ScenarioError) as refusal:
        casino.odds(BASE | change)
    assert message in str(refusal.value)


def test_one_line_pays_may_be_decimals():
    patterns = [{"match": ["a", "any"], "pays": [0.5, 1.25]}]
    odds = casino.odds({"kind": "reels", "strips": [["a", "b"]] * 2, "patterns": patterns})
    assert [bet.rtp for bet in odds.bets.values()] == [Fraction(1, 4), Fraction(5, 16)]
