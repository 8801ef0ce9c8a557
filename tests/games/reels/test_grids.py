"""Clusters, pays anywhere, drawn heights and multipliers, sticky wilds and rising cascades."""

import csv
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from helpers import one_table, result_of, same_rows, texts_of
from hypothesis import Phase, assume, given, reject, settings
from slot_rules import Endless, TooMany, brute_force, random_wager
from small_machines import FEATURES, MIXED, SMALL, grid_machines

import casino
from casino.auditing.run import audit
from casino.core import kept
from casino.exact.totals import at_most
from casino.games.catalogue import load_game
from casino.games.reels import counting, refereeing
from casino.games.reels.grid import estimating, machine, paying, playing, scanning
from casino.games.reels.grid.machine import GridMachine
from casino.games.reels.refereeing import NO_SUCH_SPIN, ReelsReferee

EACH_FEATURE = pytest.mark.parametrize("name", FEATURES)


@pytest.fixture(autouse=True)
def in_plain_python(monkeypatch):
    """Make simulations too small to be worth compiling."""
    monkeypatch.setattr(estimating, "RETURN_WORK", scanning.WORK_IN_PYTHON)
    monkeypatch.setattr(refereeing, "ESTIMATE_WORK", 0)


def credits_of(game, outcomes):
    return ReelsReferee(game.stated).credits(texts_of(outcomes), "spin").tolist()


def check_wagers(definition, game, wagers):
    random = Random(1)
    played = dict(random_wager(definition, random) for _ in range(wagers))
    due = [won * game.cost for won in played.values()]
    assert [result_of(game, outcome) for outcome in played] == due
    assert credits_of(game, played) == due


def check_figures(game, totals):
    (bet,), mean = game.bets, sum(won * chance for won, chance in totals.items())
    if not game.return_error:
        assert bet.rtp == (pytest.approx(mean, abs=1e-8) if game.stated.max_win else mean)
    odds = game.odds()
    assert float(sum(row.returned for row in odds.design().combinations["spin"])) == pytest.approx(
        float(bet.rtp)
    )
    if odds.is_exact:
        variance = sum(won**2 * chance for won, chance in totals.items()) - mean**2
        assert game.returns(bet).variance == pytest.approx(variance, abs=1e-6)
        assert game.returns(bet).hit_rate == pytest.approx(1 - totals[0])


@EACH_FEATURE
def test_each_feature_against_brute_force(name):
    definition = SMALL | {"strips": [list("awsb"), list("bsaw"), list("asxb")]} | FEATURES[name]
    if name == "sticky":
        definition["strips"] = [list("awsb"), list("bsa"), list("asb")]
    game = load_game(definition)
    assert isinstance(game, GridMachine) and not game.return_error
    definition.setdefault("direction", "left")
    check_wagers(definition, game, 100)
    check_figures(game, totals := brute_force(definition, 20))
    if name != "sticky":
        found = at_most(game.returns(game.bets[0]), 1, Fraction(2)).chance
        assert found == pytest.approx(float(sum(p for won, p in totals.items() if won <= 2)))


@pytest.mark.long
@settings(max_examples=40, phases=[Phase.generate])  # to shrink a machine takes minutes
@given(definition=grid_machines())
def test_random_mixes_against_brute_force(definition, monkeypatch):
    monkeypatch.setattr(counting, "THOROUGH", counting.QUICK)  # which compiles no scan
    monkeypatch.setattr(estimating, "RETURN_WORK", 5000)
    try:
        game = load_game(definition)
    except casino.ScenarioError as error:
        assert any(cause in str(error) for cause in ("end", "never shows", "expands", "only the"))
        reject()
    assume(isinstance(game, GridMachine) and game.free_spin.spins_won < 0.6)
    try:
        check_wagers(definition, game, 30)
        if not game.free_spin.spins_won:
            check_figures(game, brute_force(definition))
    except (Endless, TooMany):
        pass


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("reels", "rows"), [(7, 7), (8, 8), (10, 10)])
def test_large_windows_of_clusters(reels, rows, monkeypatch):
    monkeypatch.setattr(machine, "FEW_STEPS", 0)
    random = Random(reels)
    definition = SMALL | {
        "rows": rows, "lines": "clusters", "max_win": 10**9, "wild_multipliers": "product",
        "strips": [[*random.choices("aaabbbcccddeew", k=30), "s"] for _ in range(reels)],
        "pays": {symbol: {4 + at: 1, 9: 5} for at, symbol in enumerate("wabc")},
        "wild": [{"symbol": "w", "multiplier": {1: 5, 1000: 1}}], "free_spins": {"spins": {6: 1}},
    }  # fmt: skip
    check_wagers(definition, load_game(definition), 10)


def test_the_mean_of_six_reels_of_up_to_seven_rows_is_exact():
    strips = [list("abc")] * 6
    rows = dict.fromkeys(range(2, 8), 1)
    definition = {"kind": "reels", "strips": strips, "rows": rows, "lines": "ways", "cost": 1}
    # A reel shows 1.5 of the symbol on average.
    assert load_game(definition | {"pays": {"a": {6: 1}}}).bets[0].rtp == Fraction(3, 2) ** 6


def test_a_machine_with_a_drawn_multiplier_as_a_bonus():
    inner = SMALL | FEATURES["feature"] | {"direction": "left", "strips": [list("awsb")] * 3}
    game = load_game(SMALL | {"bonuses": [{"symbol": "x", "count": 3, "game": inner}]})
    weights = game.stated.bonuses[0].prizes[3]
    chances = {
        Fraction(n, game.cost): Fraction(w, sum(weights.values())) for n, w in weights.items()
    }
    assert chances == brute_force(inner)


def test_a_drawn_multiplier_that_decides_what_falls_in():
    # Wild, a is a tie: at 1 the longer run goes, and at 4 the one that is multiplied.
    definition = {
        "kind": "reels", "rows": 1, "strips": [list("swxax"), list("saxbs"), list("sxb")],
        "lines": [[1, 1, 1]], "pays": {"w": {1: 2}, "a": {2: 2}}, "wild": {"symbol": "w"},
        "scatter": {"symbol": "s"}, "cascade": True, "buy": 3,
    }  # fmt: skip
    feature = {"spins": {2: 2}, "retrigger": True, "not_multiplied": {"a": [2]}}
    drawn, high, low = (
        load_game(definition | {"free_spins": feature | own})
        for own in ({"multiplier": {1: 1, 4: 1}}, {"multiplier": 4}, {"not_multiplied": None})
    )
    assert high.bought_length != low.bought_length
    assert 2 * drawn.bought_length == high.bought_length + low.bought_length
    for name, bet in drawn.named.items():
        assert 2 * bet.rtp == high.named[name].rtp + low.named[name].rtp
        assert sum(row.returned for row in drawn.odds().design().combinations[name]) == bet.rtp


def test_a_log_with_other_draws_is_impossible():
    game = load_game(SMALL | FEATURES["heights"] | FEATURES["wilds"])
    wrong = [
        "4-2-4/1/1/1",
        "4-2-4/1/1/1x3",
        "4-2-4/1/1/1x5x5",
        "4-2-4/1/3/1x5",
        "4-2-4x5",
        "*2 4-2-4",
    ]
    assert credits_of(game, ["4-2-4/1/1/1x5", *wrong]) == [20, *[NO_SUCH_SPIN] * len(wrong)]


def floor_of(definition, rounds=400, **players):
    scenario = one_table("g", count=2, rounds=rounds, stake="0.37", bankroll=5000, **players)
    return scenario | {"games": {"g": definition}}


@pytest.mark.long
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "definition",
    [MIXED, SMALL | FEATURES["sticky"] | {"max_win": 9, "buy": 5, "lines": "clusters"}],
)
def test_both_engines_agree_and_the_audit_passes(definition, run):
    floor, calendar, fast = (
        run(floor_of(definition, bets=["spin", "buy"]), log=log, engine=engine)
        for engine, log in (("events", "all"), ("fast", "all"), ("fast", 0))
    )
    same_rows(floor.path, calendar.path)
    same_rows(floor.path, fast.path, ["players", "hours", "runs"])
    found = audit(floor.path)
    assert (found.fault, found.wagers) == (None, 800)


def plant_a_fault(name, monkeypatch):
    def faulty(rules, mode, *more):
        grid = right(rules, mode, *more)
        grid.cascade = grid.cascade[:1]
        grid.heights.values = [1] * len(grid.heights.values)
        grid.feature_multipliers.values = [1] * len(grid.feature_multipliers.values)
        for wild in grid.wilds:
            wild.is_sticky = False
        return grid

    right = playing.grid_of
    for module in (playing, scanning):
        monkeypatch.setattr(module, "grid_of", faulty)
    if name in ("anywhere", "clusters"):
        monkeypatch.setattr(paying, "_counting_as", lambda symbol, wilds: paying.cells_of(symbol))
    if name == "wilds":
        monkeypatch.setattr(paying, "_wilds_up_to", lambda grid, wilds, reel, most: (0, 0))


@pytest.mark.long_after(1)
@pytest.mark.filterwarnings("ignore")
@EACH_FEATURE
def test_a_planted_fault_is_caught_by_the_simulation_and_the_audit(name, monkeypatch, run):
    # With a `max_win`, the return comes from the code that plays.
    definition = SMALL | FEATURES[name] | {"max_win": 9, "strips": [list("aawsb")] * 3}

    def gap():
        odds = casino.odds(definition, simulate=3000, seed=1)
        seen, game = odds.simulated.bets["spin"], odds.odds.game
        return abs(1 - seen.edge - game.bets[0].rtp) / np.hypot(seen.se, game.return_error)

    assert gap() < 4
    plant_a_fault(name, monkeypatch)
    if name == "feature":  # whose count only scales that of a paid spin
        monkeypatch.setattr(GridMachine, "_multipliers", [(1, Fraction(1))])
    assert gap() > 5
    if name in ("heights", "feature"):  # the log would show what was played, so hide that too
        monkeypatch.setattr(playing, "_value_of", lambda weighted, source: weighted.values[0])
    assert audit(run(floor_of(definition), log="all", engine="events").path).fault


def test_a_long_count_is_kept(monkeypatch, tmp_path):
    monkeypatch.setattr(kept, "_folder", lambda: tmp_path / "results" / "these")
    monkeypatch.setattr(kept, "WORTH_KEEPING_S", 0)
    definitions = [SMALL | FEATURES["cascade"], SMALL | {"cascade": True}]
    first = [load_game(each).bets for each in definitions]
    monkeypatch.setattr(scanning, "_scan", None)
    monkeypatch.setattr("casino.games.reels.scanning._scan", None)
    assert [load_game(each).bets for each in definitions] == first
    assert first[0] != first[1]


def test_the_par_sheet_covers_each_feature(tmp_path):
    casino.odds(
        MIXED | {"strips": [list("awsx"), list("xasb"), list("sbxa")]}, par=tmp_path / "p.csv"
    )
    text = (tmp_path / "p.csv").read_text("utf-8-sig")
    for part in ("height is drawn", "draws a multiplier", "one draw for them all", "1, 4 times"):
        assert part in text
    assert ["Height of a reel", "2", "2"] in [row[:3] for row in csv.reader(text.splitlines())]


STICKY = {"symbol": "w", "sticky": True}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rows": {2: 0, 3: 0}}, "the weights are all zero"),
        ({"wild": {"symbol": "w", "multiplier": {2: 0}}}, "the weights are all zero"),
        ({"free_spins": {"spins": {2: 1}, "multiplier": {2: 0}}}, "the weights are all zero"),
        ({"lines": "clusters", "cost": None}, "give its 'cost'"),
        ({"lines": "clusters", "direction": "both"}, "'direction' is for runs"),
        ({"lines": "clusters", "rows": {1: 1, 2: 1}}, "drawn 'rows' go only with"),
        ({"lines": [[1, 1, 1]], "rows": {1: 1, 2: 1}}, "drawn 'rows' go only with"),
        ({"wild": STICKY}, "give it under 'free_spins'"),
        (FEATURES["sticky"] | FEATURES["cascade"], "'sticky' cannot go with 'cascade'"),
        (FEATURES["sticky"] | FEATURES["heights"], "'sticky' cannot go with drawn 'rows'"),
        (
            {"free_spins": {"spins": {3: 1}, "retrigger": True, "wild": STICKY | {"symbol": "s"}}},
            "may never end",
        ),
        ({"free_spins": {"spins": {1: 9}, "retrigger": True, "wild": STICKY}}, "without end"),
        (
            {"lines": "anywhere", "cascade": True, "pays": {s: {1: 1} for s in "abxw"}}
            | {"scatter": {"symbol": "s", "pays": {1: 1}}},
            "cascade can go on without end",
        ),
        (
            {"lines": "anywhere", "wild_multipliers": "product", "cascade": True}
            | {"wild": {"symbol": "w", "multiplier": 10_000}},
            "give a 'max_win'",
        ),
    ],
)
def test_what_has_no_meaning_or_no_end_is_refused(change, message):
    with pytest.raises(casino.ScenarioError) as refusal:
        load_game(SMALL | change)
    assert message in str(refusal.value)
