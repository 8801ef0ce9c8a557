"""A machine's bonuses, and its bought free spins."""

import csv
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from helpers import assert_near, one_table, result_of, same_rows, texts_of
from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st
from slot_rules import Endless, Stage, listed, logged, wager_figures
from small_machines import ONE_LINE, PLAIN, VIDEO, machines, wheel, with_bonus

import casino
from casino.auditing.run import audit
from casino.games.catalogue import load_game
from casino.games.reels import bonuses, counting, reel_set, scanning, spinning, video
from casino.games.reels.machines import Machine
from casino.games.reels.refereeing import NO_SUCH_SPIN, ReelsReferee


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Watched(Stage):
    """Keeps every window of the last spin."""

    def window(self, shown):
        self.windows.append([cell for reel in shown for cell in reel])
        return super().window(shown)

    def spin(self, stops):
        self.windows = []
        return super().spin(stops)


def check_against_brute_force(machine, wheels, buy):
    """Each of `wheels` is a symbol, and two equally likely prizes for each listed count."""
    stage, free = Watched(machine, False), Stage(machine, True).cycle()
    paid, texts, started = {}, {}, set()
    for stops in product(*(range(len(strip)) for strip in machine["strips"])):
        won, more = stage.spin(stops)
        for picks in product((0, 1), repeat=len(wheels)):
            total, texts[stops, picks] = won, ""
            for at, (symbol, prizes) in enumerate(wheels):
                counts = (window.count(symbol) for window in stage.windows)
                if count := next((n for n in counts if n >= min(prizes)), 0):
                    prize = prizes[listed(prizes, count)][picks[at]]
                    total += Fraction(prize)
                    texts[stops, picks] += f"; {count} {symbol} pay {prize}"
                    started.add((at, listed(prizes, count)))
            paid[stops, picks] = total, more
    assume(len(started) == sum(len(prizes) for _, prizes in wheels))
    assume(sum(more for _, more in free.values()) < 0.6 * len(free))
    entries = [
        {"symbol": symbol, "count": min(own), "game": {n: wheel(*two) for n, two in own.items()}}
        for symbol, own in wheels
    ]
    has_feature = "free_spins" in machine
    game = load_game({**machine, "bonuses": entries, "buy": buy if has_feature else None})
    cap, ending = Fraction(machine.get("max_win", 0)), [s for s, (_, n) in free.items() if not n]
    wagers = {"spin": (paid, 1)}
    if has_feature:
        spins = machine["free_spins"]["spins"]
        wagers["buy"] = {((), ()): (Fraction(), spins[min(spins)])}, float(buy)
    design = game.odds().design()
    for name, (first, price) in wagers.items():
        bet, (mean, hit_rate, square) = game.named[name], wager_figures(first, free, cap)
        returns = game.returns(bet)
        assert [bet.rtp, returns.mean] == pytest.approx([mean / price] * 2, rel=1e-8, abs=1e-9)
        assert returns.hit_rate == pytest.approx(hit_rate, abs=1e-9)
        variance = (square - mean**2) / price**2
        assert returns.variance == pytest.approx(variance, rel=1e-7, abs=1e-8)
        assert sum(each.returned for each in design.combinations[name]) == bet.rtp

        outcomes = {}
        for at, ((stops, picks), (won, more)) in enumerate(first.items()):
            extra = [ending[(at * 7 + n) % len(ending)] for n in range(more)]
            total = won + sum(free[each][0] for each in extra)
            text = " ".join(map(logged, [stops, *extra])).strip() + texts.get((stops, picks), "")
            outcomes[text] = min(total, cap or total) * game.cost
        due = list(outcomes.values())
        assert ReelsReferee(game.stated).credits(texts_of(outcomes), name).tolist() == due
        if len({symbol for symbol, _ in wheels}) == len(wheels):
            assert [result_of(game, each, name == "buy") for each in outcomes] == due


PAIRS = st.sampled_from([("0", "1"), ("1/3", "2"), ("0.5", "4"), ("3", "3")])
WHEELS = st.tuples(st.sampled_from("abwsx"), st.dictionaries(st.integers(1, 3), PAIRS, min_size=1))


@pytest.mark.long
@settings(max_examples=50)
@given(machines(), st.lists(WHEELS, min_size=1, max_size=2), st.sampled_from([1, "2.5", 40]))
def test_random_mixes_against_brute_force(machine, wheels, buy):
    try:
        check_against_brute_force(machine, wheels, buy)
    except Endless:
        reject()


@settings(max_examples=2)
@given(st.booleans())
def test_a_mix_against_brute_force(cascade):
    machine = {
        **PLAIN, "cost": 2, "direction": "left", "wild_multipliers": "highest", "max_win": 9,
        "cascade": cascade, "scatter": [{"symbol": "s"}], "free_spins": VIDEO["free_spins"],
        "wild": [{"symbol": "x", "multiplier": 1}], "pays": {"a": {3: 1}},
    }  # fmt: skip
    check_against_brute_force(machine, [("c", {3: ("0", "1/3"), 4: ("2", "8")})], "2.5")


def test_one_line_against_brute_force():
    game = load_game(ONE_LINE)
    for coins, bet in enumerate(game.bets, 1):
        won, outcomes = Counter(), {}
        for stops, small, large in product(
            product(*(range(len(strip)) for strip in ONE_LINE["strips"])), ("0", "0.5", "1"), (1, 2)
        ):
            line = [strip[at] for strip, at in zip(ONE_LINE["strips"], stops, strict=True)]
            count, text = sum("c" in stop.split("+") for stop in line), logged(stops)
            back = Fraction((2, 5)[coins - 1] * all(stop[0] == "a" for stop in line), coins)
            for fewest, prize in ((2, small), (3, large)):
                if count >= fewest:
                    back, text = back + Fraction(prize), f"{text}; {count} c pay {prize}"
            won[back] += Fraction(1, 36 * 6)
            outcomes[text] = back * bet.denominator
        assert game.returns(bet).before_free_spins == won
        assert bet.rtp == sum(back * chance for back, chance in won.items())
        assert bet.rtp == sum(each.returned for each in game.odds().design().combinations[bet.name])
        due = list(outcomes.values())
        assert [bet.returns[result_of(game, outcome)] for outcome in outcomes] == due
        assert game.referee().credits(texts_of(outcomes), bet.name).tolist() == due


def test_the_referee_refuses_a_bonus_that_the_reels_or_its_game_cannot_give():
    referee = load_game(VIDEO).referee()
    assert referee.credits(texts_of(["4-2-5; 4 c pay 5"]), "spin").tolist() == [30]
    wrong = ["", "; 3 c pay 1", "; 4 c pay 1", "; 4 a pay 5", "; 4 c pay 5" * 2, "; 4 c pay 1/0"]
    outcomes = [*(f"4-2-5{text}" for text in wrong), "2-1-1; 3 c pay 1", "; 4 c pay 5"]
    assert set(referee.credits(texts_of(outcomes), "spin").tolist()) == {NO_SUCH_SPIN}
    bought = referee.credits(texts_of(["1-2-2 2-1-1", "1-2-2"]), "buy")
    assert bought.tolist() == [36, NO_SUCH_SPIN]


def floor_of(machine, rounds):
    first, second = (bet.name for bet in load_game(machine).bets)
    scenario = one_table("g", {"count": 4, "min_bet": 0}, rounds=rounds, stake="0.37")
    guest = scenario["players"]["p"] | {"bankroll": 10_000}
    scenario["players"] = {
        "plain": guest,
        "second": guest | {"bets": second},
        "mixed": guest | {"bets": [first, second]},
    }
    return scenario | {"games": {"g": machine}}


@pytest.mark.parametrize("machine", [VIDEO, ONE_LINE], ids=["video", "one line"])
def test_the_floor_pays_the_exact_odds_and_the_audit_passes(machine, run):
    scenario, game = floor_of(machine, 1500), load_game(machine)
    results = run(scenario, log="all", engine="events")
    wagers = results.wagers()
    assert set(wagers[wagers.group == "plain"].bet) == {game.bets[0].name}
    assert wagers.outcome.astype(str).str.contains("; 3 c pay 1").any()
    for bet in game.bets:
        own, variance = wagers[wagers.bet == bet.name], game.returns(bet).variance
        seen = ((own.payout_cents + 0.25) / own.stake_cents).mean()  # payouts are rounded down
        assert_near(seen, bet.rtp, variance, len(own))
    found = audit(results.path)
    assert (found.fault, found.wagers) == (None, len(wagers))


@pytest.mark.long
@pytest.mark.parametrize("machine", [VIDEO, VIDEO | {"cascade": True, "max_win": 6}, ONE_LINE])
def test_the_engines_agree(machine, run):
    scenario = floor_of(machine, 1500)
    floor, calendar, windows = (
        run(scenario, log=log, engine=engine)
        for engine, log in (("events", "all"), ("fast", "all"), ("fast", 0))
    )
    same_rows(floor.path, calendar.path)
    same_rows(floor.path, windows.path, ["players", "hours", "runs"])
    assert audit(calendar.path).fault is None
    scenario["house"] = {"bankroll": 10**6}  # which takes it to the calendar, to be played ahead
    same_rows(floor.path, run(scenario, log=0, engine="fast").path, ["players", "hours"])


def errors_apart(machine, plays=4000):
    odds = casino.odds(machine, simulate=plays, seed=1)
    seen = odds.simulated.bets
    return {
        name: abs(seen[name].edge - bet.edge) / seen[name].se for name, bet in odds.bets.items()
    }


@pytest.mark.parametrize("machine", [VIDEO, ONE_LINE], ids=["video", "one line"])
def test_a_planted_fault_in_starting_a_bonus_is_caught(machine, monkeypatch, run):
    plays = 200_000 if machine is ONE_LINE else 4000
    assert max(errors_apart(machine, plays).values()) < 4
    right = reel_set.ReelSet.add_bonuses

    def needs_one_more(self, bonuses):
        right(self, bonuses)
        for starts, bonus in zip(self.bonus_starts, bonuses, strict=True):
            starts[starts == bonus.fewest + 1] = 0

    monkeypatch.setattr(reel_set.ReelSet, "add_bonuses", needs_one_more)
    assert max(errors_apart(machine, plays).values()) > 6
    results = run(floor_of(machine, 100), log="all", engine="events")
    assert "cannot give the outcome" in audit(results.path).fault


def test_a_planted_fault_in_paying_a_bonus_is_caught(monkeypatch, run):
    right = spinning.play_bonus
    monkeypatch.setattr(spinning, "play_bonus", lambda *given: 2 * right(*given))
    assert (
        "the game pays" in audit(run(floor_of(VIDEO, 100), log="all", engine="events").path).fault
    )


def test_a_planted_fault_in_buying_is_caught(monkeypatch, run):
    monkeypatch.setattr(Machine, "_bought_spins", property(lambda _: 3, lambda *_: None))
    assert errors_apart(VIDEO)["buy"] > 6
    results = run(floor_of(VIDEO, 20), log="all", engine="events")
    assert "cannot give the outcome" in audit(results.path).fault


@pytest.mark.long
def test_what_cannot_be_counted_is_simulated(monkeypatch):
    machine = VIDEO | {"cascade": True, "max_win": 6}
    exact = casino.odds(machine).bets
    for module, name, value in (
        (scanning, "SAMPLE", 200),
        (scanning, "MOST_WORK", 0),
        (video, "MOST_WAGERS", 100_000),
    ):
        monkeypatch.setattr(module, name, value)
    odds, game = casino.odds(machine, seed=1, simulate=100_000), load_game(machine)
    for name, bet in exact.items():
        assert odds.bets[name].rtp is None
        assert_near(odds.estimated[name]["rtp"]["value"], bet.rtp, bet.sd**2, 100_000)
        assert_near(game.named[name].rtp, bet.rtp, bet.sd**2, 100_000)


def test_too_many_totals_leave_the_return_exact(monkeypatch):
    exact = casino.odds(VIDEO).bets["spin"]
    monkeypatch.setattr(bonuses, "WORK_A_SUM", counting.THOROUGH)
    odds = casino.odds(VIDEO, simulate=1000, seed=1)
    assert (odds.bets["spin"].rtp, odds.bets["spin"].sd) == (exact.rtp, None)


@pytest.mark.long
def test_the_par_sheet_keeps_an_exact_buy_beside_a_simulated_spin(monkeypatch):
    machine = VIDEO | {"max_win": 6}
    exact = load_game(machine).named["buy"].rtp
    monkeypatch.setattr(bonuses, "MOST_TOTALS", 0)
    monkeypatch.setattr(video, "MOST_WAGERS", 10_000)
    assert casino.odds(machine, par="par.csv", simulate=100).bets["spin"].rtp is None
    rows = {tuple(row[:2]): row[2] for row in csv.reader(Path("par.csv").read_text().splitlines())}
    assert float(rows["buy", "Return to player"]) == pytest.approx(exact)


def test_only_a_full_screen_is_the_top_award_of_tide_pool():
    game = load_game("tide_pool")
    (bonus,), (hits,) = game.stated.bonuses, game.bonus_hits
    full = sum(
        Fraction(times * weight, game.base.cycle * sum(bonus.prizes[count].values()))
        for count, times in hits.items()
        for prize, weight in bonus.prizes[count].items()
        if prize > 14 * 50 * game.cost
    )
    assert game.returns(game.bets[0]).top == (1000, full)


@pytest.mark.long
def test_a_full_screen_wins_the_bundled_progressive(run):
    results = run("progressive", replications=2, log="all", engine="events")
    wagers = results.wagers()
    won = wagers[wagers.bet == "jackpot:grand"]
    assert len(won) == (wagers[wagers.bet == "spin"].payout_cents == 100_000).sum() > 0
    assert won.outcome.astype(str).str.contains(r"pearl pay 1\d\d\d$").all()
    assert audit(results.path).fault is None


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        (with_bonus("lighthouse"), "its free spins retrigger"),
        (PLAIN | {"buy": 80}, "needs 'free_spins'"),
        (VIDEO | {"buy": 0}, "must be above zero"),
        (ONE_LINE | {"buy": 80}, "'buy' is for the second kind"),
        (with_bonus("keno", 6, cascade=True), "can never start: no window of any cascade"),
    ],
)
def test_other_refusals(machine, cause):
    with pytest.raises(casino.ScenarioError, match=cause):
        load_game(machine)


def test_the_par_sheet_has_lines_for_the_bonus_and_for_buying():
    odds = casino.odds(VIDEO, par="par.csv", against=VIDEO | {"buy": 5})
    rows = {tuple(row[:2]): row[2] for row in csv.reader(Path("par.csv").read_text().splitlines())}
    without = load_game({**VIDEO, "bonuses": None}).bets[0].rtp
    from_bonus = float(rows["spin", "Return from bonus on 3 c"])
    assert from_bonus == pytest.approx(odds.bets["spin"].rtp - without)
    assert float(rows["buy", "Price, in total bets"]) == 2.5
    assert float(rows["buy", "Return to player"]) == pytest.approx(odds.bets["buy"].rtp)
    changes = odds.against.bets["buy"]
    assert changes["rtp"]["after"] == 2 * changes["rtp"]["before"]
    assert "trigger_rate" not in changes
    assert list(casino.odds(VIDEO, bet="buy", simulate=10).bets) == ["buy"]


@pytest.mark.filterwarnings("ignore:.*favours the player")
@pytest.mark.parametrize("cascade", [False, pytest.param(True, marks=pytest.mark.long)])
def test_tuning_moves_the_paid_spin_and_keeps_the_bonus_symbols(cascade):
    Path("wheel.yaml").write_text(str(wheel(0, 1, 2)))
    strips = [list("aabxcsbcxxabxaxbxxa"), list("bacxscxaxbxxaxbax"), list("xabsccbxxaxbaxxaxbxxa")]
    machine = with_bonus("wheel.yaml", strips=strips, cascade=True)
    if not cascade:
        machine = VIDEO | machine | {"cascade": False}
    before = load_game(machine)
    target = round(before.bets[0].rtp + Fraction(1, 20), 2)
    answer = casino.tune(machine, str(target), out="tuned.yaml")
    Path("wheel.yaml").unlink()
    after = load_game("tuned.yaml")
    assert (answer.bet, answer.rtp) == ("spin", str(after.bets[0].rtp))
    assert abs(after.bets[0].rtp - target) <= Fraction(5, 10_000)
    assert not any("c" in (stop["before"], stop["after"]) for stop in answer.stops)
    assert cascade or after.bonus_hits == before.bonus_hits
