"""The exact calculator against reference figures, and real dealing against the calculator."""

import json
from fractions import Fraction
from math import sqrt

import pytest
from helpers import DATA, ERRORS, assert_near, one_table

import casino
from casino.auditing.run import audit
from casino.games.blackjack.chart_notation import code_of
from casino.games.blackjack.charts import DOUBLE, HIT, ROWS, SPLIT, STAND, SURRENDER, UPCARDS
from casino.games.blackjack.game import PlayingStrategy, chart_of
from casino.games.catalogue import load_game

FIGURES = json.loads((DATA / "blackjack.json").read_text())
PLAYS = {
    **{"H": (HIT,), "S": (STAND,), "D": (DOUBLE, HIT), "d": (DOUBLE, STAND), "P": (SPLIT,)},
    **{"R": (SURRENDER, HIT), "r": (SURRENDER, STAND), "X": (SURRENDER, SPLIT)},
}


def blackjack(**rules):
    return load_game({"kind": "blackjack", **rules})


def published_chart(soft_17, double_after_split):
    def plays(row, up):
        code = FIGURES["charts"][soft_17][row.kind][str(row.number)][UPCARDS.index(up)]
        if code == "-" or (code == "p" and not double_after_split):
            return plays(row.as_total, up)
        return PLAYS[code.replace("p", "P")]

    return {(row, up): plays(row, up) for row in ROWS for up in UPCARDS}


@pytest.mark.long_after(2)
@pytest.mark.parametrize(("rules", "edge", "sd"), FIGURES["infinite"])
def test_infinite_decks_to_six_figures(rules, edge, sd):
    hand = casino.odds({"kind": "blackjack", **rules}).bets["hand"]
    assert (round(100 * float(hand.edge), 6), round(hand.sd, 6)) == (edge, sd)


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("rules", "with_the_chart", "at_best"), FIGURES["finite"])
def test_a_real_shoe_lies_between_the_two_figures(rules, with_the_chart, at_best):
    assert at_best - 0.002 <= 100 * blackjack(**rules).bets[0].edge <= with_the_chart + 0.002


@pytest.mark.long
@pytest.mark.parametrize(("rules", "edge", "_"), [FIGURES["finite"][at] for at in (0, 4, 18, 22)])
def test_the_published_chart_gives_the_published_edge(rules, edge, _):
    """So resplits are exact, even from a single deck."""
    chart = published_chart(rules["soft_17"], rules["double_after_split"])
    found = blackjack(**rules).hand(PlayingStrategy("published", tuple(chart.items())))
    assert 100 * float(found.edge) == pytest.approx(edge, abs=2e-6)


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("decks", "soft_17", "splits_double"),
    [(6, "stand", True), (8, "stand", True), (4, "hit", True), (6, "hit", True), (8, "hit", False)],
)
def test_the_chart_cell_by_cell(decks, soft_17, splits_double):
    game = blackjack(decks=decks, soft_17=soft_17, surrender=True, double_after_split=splits_double)
    ours, theirs = chart_of(game.stated, PlayingStrategy()), published_chart(soft_17, splits_double)
    differences = {
        (str(row), up): code_of(ours[row, up])
        for row, up in theirs
        if code_of(ours[row, up]) != code_of(theirs[row, up])
    }
    # Two aces that may not be split are worth doubling on a six. And once two-card sixteens have
    # been surrendered, those that are left have many small cards, and do better to stand on a ten.
    expected = {("soft 12", 6): "D", ("hard 16", 10): "Rs"}
    assert differences == expected


@pytest.mark.parametrize(
    ("decks", "pairs", "three"), [(6, "19/311", "4059/125333"), (8, "17/415", "679/24817")]
)
def test_the_side_bets(decks, pairs, three):
    assert [bet.edge for bet in blackjack(decks=decks).bets[1:]] == [
        Fraction(pairs),
        Fraction(three),
    ]


@pytest.mark.long
@pytest.mark.parametrize(
    ("rules", "way"),
    [
        (
            {"decks": 1, "soft_17": "hit", "surrender": True, "resplit_aces": True},
            PlayingStrategy(),
        ),
        (
            {"decks": 1, "hole_card": "european", "surrender": True, "double": "10..11"},
            PlayingStrategy(mistakes=Fraction(1, 2)),
        ),
        (
            {"decks": "infinite", "blackjack_pays": "6 to 5", "split_hands": 2},
            PlayingStrategy("never_bust"),
        ),
        ({"decks": "infinite", "soft_17": "hit"}, PlayingStrategy("mimic_dealer")),
    ],
)
def test_real_dealing_from_fresh_shoes_gives_the_exact_odds(rules, way):
    game, rounds = blackjack(penetration=0, **rules), 6_000_000
    odds = game.odds(played=game.hand(way))
    odds.simulate(rounds, seed=1)
    for name, exact in odds.bets.items():
        seen = odds.simulated.bets[name]
        assert_near(seen.edge, exact.edge, exact.sd**2, rounds)
        fourth = sum(float(p * (back - exact.rtp) ** 4) for back, p in exact.distribution.items())
        assert_near(seen.sd**2, exact.sd**2, fourth - exact.sd**4, rounds)


def test_the_mean_wager_and_the_cost_of_a_simple_strategy():
    # The reference was simulated to a cut card, which moves it a little.
    wager = FIGURES["hi_lo"]["flat"]["staked_over_initial"]
    hand = casino.odds("blackjack").bets["hand"]
    assert float(hand.mean_wager) == pytest.approx(wager, abs=5e-4)
    assert float(hand.element_of_risk) == pytest.approx(0.00405922 / wager, rel=5e-4)
    mimic = casino.odds("blackjack", play="mimic_dealer")
    assert mimic.bets["hand"].mean_wager == 1 and "Element of risk" not in repr(mimic)
    assert mimic.play_cost.cost == mimic.bets["hand"].edge - hand.edge
    assert "play_cost" not in casino.odds("blackjack", play="hi_lo")


@pytest.mark.long
@pytest.mark.parametrize(
    "rules", [{"decks": 1, "resplit_aces": True}, {"decks": 2, "hole_card": "european"}]
)
def test_the_mean_wager_is_what_real_hands_stake(run, rules):
    game, rounds = {"kind": "blackjack", "penetration": 0, **rules}, 10_000_000
    scenario = one_table(game, mistakes="30%", stake=1, rounds=rounds, bankroll=10**8)
    staked = run(scenario, log=0, engine="fast").runs().handle_cents[0] / 100
    exact = casino.odds(game, mistakes="30%").bets["hand"].mean_wager
    assert_near(staked / rounds, exact, 0.3, rounds)  # the stake's variance is under 0.3


@pytest.mark.long
def test_the_deviation_and_the_covariance_between_seats(run):
    scenario = one_table("blackjack", count=2, rounds=60_000, bankroll=10**6)
    results = run(scenario, engine="fast")
    wagers = results.wagers().assign(
        net=lambda w: (w.payout_cents - w.stake_cents) / w.initial_cents
    )
    seats = wagers.pivot(index="round", columns="player", values="net")
    # A square and a product of two hands have deviations of under 1.7.
    margin = ERRORS * 1.7 / sqrt(len(seats))
    assert seats[0].var() == pytest.approx(1.154**2, abs=margin)
    assert seats[0].cov(seats[1]) == pytest.approx(0.48, abs=margin)
    (luck,) = audit(results.path).luck[0].values()
    assert (luck.sd / 1000) ** 2 / len(seats) == pytest.approx(2 * 1.154**2 + 2 * 0.48, rel=0.01)


@pytest.mark.long
def test_a_counter_gains_about_what_the_reference_found(run):
    stake = {"strategy": "hi_lo", "base": 10, "ramp": {1: 2, 2: 4, 3: 8, 4: 12}}
    scenario = one_table("blackjack", stake=stake, play="hi_lo", rounds=10_000, bankroll=10**7)
    results, due = (
        run(scenario, replications=2500, log=0, engine="fast"),
        FIGURES["hi_lo"]["with_index_plays"],
    )
    win, sd, rounds, _ = results._facts.summaries[0].counters["p"]
    error = sqrt(due["se_per_100"] ** 2 + (100 * due["sd"]) ** 2 / 25e6)
    assert win.value / 10 == pytest.approx(due["win_per_100"], abs=ERRORS * error)
    assert sd.value / 1000 == pytest.approx(due["sd"], rel=ERRORS / sqrt(2 * 2500))
    assert rounds.low < rounds.value < rounds.high and rounds.value == pytest.approx(
        (sd.value / win.value) ** 2
    )
    shown, summary = repr(results), results.summary().iloc[0]
    assert "Rounds to overcome" in shown
    assert summary.expected_win_high < 0 < results.runs().theo_cents.mean()


def test_the_command_shows_the_edge_at_each_count(cli):
    arguments = "odds", "blackjack", "--play", "hi_lo", "--simulate", 4_000_000, "--seed", 1
    found = cli(*arguments, "--json").json
    counts = found["simulated"]["true_counts"]
    assert float(found["bets"]["hand"]["edge"]) == pytest.approx(0.00405922, abs=1e-7)
    assert sum(each["share"] for each in counts.values()) == pytest.approx(1)
    assert counts["-3"]["edge"] > 0.01 and counts["3"]["edge"] < -0.005
    assert "Share of rounds" in cli(*arguments[:5], 2000).out


def test_the_chance_that_the_house_is_ahead_allows_for_lost_doubles(cli):
    found = cli("odds", "blackjack", "--bet", "hand", "--plays", 1, "--json").json
    losing = sum(
        float(p) for back, p in found["bets"]["hand"]["distribution"].items() if Fraction(back) < 1
    )
    assert found["house_ahead"]["bets"]["hand"]["chance"] == pytest.approx(losing)
