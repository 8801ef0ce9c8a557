from fractions import Fraction

import pytest
from helpers import assert_near, assert_share, one_table, played, prizes

from casino.auditing.run import audit

PUSH, WIN, LOSE = prizes(x1=1), prizes(x2=1), prizes(x0=1)


def linked(game=PUSH, rounds=400, **jackpot):
    tables = {name: {"game": "own", "count": 2, "jackpot": "grand"} for name in "ab"}
    group = {"count": 2, "bankroll": 10_000, "rounds": rounds}
    return {
        "games": {"own": game},
        "jackpots": {"grand": {"seed": 50, "contribution": "2%", **jackpot}},
        "tables": tables,
        "players": {
            "p": {**group, "table": "a", "stake": 1},
            "q": {**group, "table": "b", "stake": 5},
        },
    }


def test_jackpots_paid_and_meters_left_are_the_seeds_and_the_contributions(run):
    results = run(linked(chance="1/100"), replications=3, log="all")
    for replication, wagers in results.wagers().groupby("replication"):
        paid = wagers[wagers.bet == "jackpot:grand"]
        left = 5000 + wagers.stake_cents[wagers.index > paid.index[-1]].sum() // 50
        assert (
            paid.payout_cents.sum() + left
            == 5000 * (len(paid) + 1) + wagers.stake_cents.sum() // 50
        )
        assert (paid.stake_cents == 0).all() and {name[0] for name in paid.table} == {"a", "b"}
        assert (wagers.player[paid.index - 1].to_numpy() == paid.player).all()
        day = results.runs(replication=replication).iloc[0]
        assert day.jackpot_cents == paid.payout_cents.sum() == -day.win_cents
        assert day.meter_cents == left - 5000
        assert day.lowest_cents == day.win_cents - day.meter_cents
    assert audit(results.path).fault is None


def test_the_winning_stake_is_on_the_meter():
    scenario = linked(rounds=1, chance=1, contribution="1/3")
    wagers = played("simpy_floor", scenario, range(1)).rows["wagers"]
    assert [row["payout_cents"] for row in wagers[1::2]] == [5033, 5033, 5166, 5166]


def test_the_theoretical_win_allows_for_the_meter(run):
    """With a steady stake, the meter after k wagers has a mean that a short sum gives."""
    scenario = linked(rounds=50, chance="1/40")
    del scenario["players"]["p"]
    runs = run(scenario, replications=3000, log=0, engine="fast").runs()
    chance, due = Fraction(1, 40), 0
    for wager in range(1, 101):
        due += chance * (5000 + 10 * sum((1 - chance) ** k for k in range(wager)))
    assert_near(runs.theo_cents.mean(), -due, runs.theo_cents.var(), len(runs))
    assert_near(runs.win_cents.mean(), -due, runs.win_cents.var(), len(runs))


def test_the_top_award_wins_it(run):
    wagers = run(linked(prizes(x9="1/20", x1="1/4"), won_by="top_award")).wagers()
    is_top = (wagers.bet == "spin") & (wagers.payout_cents == 9 * wagers.stake_cents)
    assert list(wagers.index[is_top] + 1) == list(wagers.index[wagers.bet == "jackpot:grand"])
    assert_share(is_top.sum(), 1600, 1 / 20)


def test_a_jackpot_leaves_the_games_draws_alone(run):
    scenario = linked(prizes(x2="1/2"), chance="1/50")
    plain = run(scenario, set={"jackpots": None, "tables.*.jackpot": None}).wagers()
    assert list(run(scenario).wagers().query("stake_cents > 0").outcome) == list(plain.outcome)


def test_the_luck_of_one_day_counts_the_jackpot(cli, write):
    text = """
        games: {own: {kind: prizes, stake: 1, prizes: {1: 1}}}
        jackpots: {j: {seed: 100, chance: 10%}}
        tables: {t: {game: own, jackpot: j}}
        players: {p: {count: 1, bankroll: 5, rounds: 100}}
    """
    out = cli("run", write("j.yaml", text.replace("\n        ", "\n")), "--no-report").out
    assert "expected win was -$1,000.\nLuck moves the win by about $300" in out


def test_the_luck_of_one_day_leaves_out_a_meter_that_is_owed_already(run):
    summary = run(linked(rounds=25, seed=100, meter=900, chance="10%"))._facts.summaries[0]
    assert summary.total.luck_sd == pytest.approx(100_00 * (100 * 0.1 * 0.9) ** 0.5)


@pytest.mark.parametrize(
    ("game", "comps", "rebate"),
    [(LOSE, 2000, 1000), (WIN, 0, 0), (PUSH, 0, 0)],
)
def test_comps_and_rebates_are_costs(run, game, comps, rebate):
    scenario = one_table(game, {"cost_per_hour": 60}, rounds=10, comps="20%", loss_rebate="10%")
    results = run(scenario | {"house": {"tax": "50%"}})
    day, visit = results.runs().iloc[0], results.players().iloc[0]
    assert (
        (visit.comps_cents, visit.rebate_cents)
        == (day.comps_cents, day.rebate_cents)
        == (comps, rebate)
    )
    assert day.cost_cents == 100 + comps + rebate
    assert day.profit_cents == day.win_cents // 2 - day.cost_cents
    assert visit.start_cents - visit.end_cents == day.win_cents


def test_a_rebate_is_on_the_loss_of_the_whole_visit(run):
    scenario = {
        "games": {"lose": LOSE, "win": WIN},
        "tables": {"a": {"game": "lose"}, "b": {"game": "win", "closes": "00:01"}},
        "players": {
            "p": {
                "count": 1,
                "table": "a",
                "then": "b",
                "bankroll": 100,
                "stake": 10,
                "rounds": 7,
                "loss_rebate": "10%",
            }
        },
    }
    results = run(scenario)
    assert results.players().rebate_cents[0] == 400
    assert list(results.hours().rebate_cents) == [700, -300]
