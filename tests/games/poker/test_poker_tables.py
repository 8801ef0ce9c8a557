"""Poker on the floor: the deal, the decisions, players who are short of money, and the referee."""

from fractions import Fraction
from itertools import combinations
from random import Random

import pytest
from helpers import ERRORS, one_table, rewrite, same_rows

import casino
from casino.core.logs import Log
from casino.games.cards.sets import BIT_NAMES
from casino.games.catalogue import load_game
from casino.games.poker import dealing
from casino.games.poker.variants import VARIANTS
from casino.games.referee import LoggedWager, Settlement
from casino.games.rounds import PlayerState, Spot


class StackedDeck:
    def __init__(self, names):
        self._cards = map(BIT_NAMES.index, names)

    def below(self, bound):
        return next(self._cards)


def dealt(game, table, own, spare=100):
    """Return the outcome and the net result in antes of one hand, with the table's cards given."""
    rules, draws, spot = game.rules(), Log(), Spot(stake=100)
    spot.payoff, spot.player_state = (
        game.bets[0].payoff,
        PlayerState(stream=None, spare=100 * spare),
    )
    rules.play(rules, spot, StackedDeck([*table, *own]), draws)
    return game.outcome_text(0, draws.since(0)), Fraction(spot.payout - spot.added - 100, 100)


def decisions_in(outcome):
    return [word for word in outcome.split() if word not in (*BIT_NAMES, "v", "with")]


def settled(game, *outcomes):
    wagers = [LoggedWager(1, at, game.bets[0], 100, each) for at, each in enumerate(outcomes)]
    return game.referee().settle_round(wagers)


@pytest.mark.parametrize("kind", VARIANTS)
def test_no_decision_depends_on_an_unseen_card(kind):
    game, variant, pick, made = load_game(kind), VARIANTS[kind], Random(1), set()
    size = variant.board + variant.dealer
    for _ in range(150):
        own, rest = (deck := pick.sample(BIT_NAMES, 52))[: variant.hole], deck[variant.hole :]
        usual = decisions_in(dealt(game, rest[:size], own)[0])
        made.add(tuple(usual))
        for at, street in enumerate(variant.streets, 1):
            table = rest[: street.shown] + pick.sample(rest[street.shown :], size - street.shown)
            assert decisions_in(dealt(game, table, own)[0])[:at] == usual[:at]
    assert len(made) > 1


@pytest.mark.parametrize(
    "game",
    [
        {"kind": "let_it_ride", "pays": {"straight": "15 to 1", "low_pair": "push"}},
        {"kind": "mississippi_stud", "pays": {"flush": "15 to 1"}},
        "ultimate_holdem",
    ],
)
def test_the_last_decision_is_the_best_by_brute_force(game):
    game, pick, checked = load_game(game), Random(2), 0
    variant, last = game.variant, game.variant.streets[-1]
    size, referee = variant.board + variant.dealer, game.referee()
    while checked < 25:
        own, rest = (deck := pick.sample(BIT_NAMES, 52))[: variant.hole], deck[variant.hole :]
        *before, taken = decisions_in(dealt(game, rest[:size], own)[0])
        if len(before) + 1 < len(variant.streets):
            continue
        worths, shown = dict.fromkeys(last.options, 0), rest[: last.shown]
        for option in worths:
            for hidden in combinations(rest[last.shown :], size - last.shown):
                table = (
                    ["v", *hidden, "with", *shown] if variant.dealer else ["with", *shown, *hidden]
                )
                wager = LoggedWager(
                    1, 0, game.bets[0], 1, " ".join([*own, *before, option, *table])
                )
                (due,) = referee.settle_round([wager])
                worths[option] += Fraction(due.back, due.per) - due.staked
        assert taken == max(worths, key=worths.get)
        checked += 1


@pytest.mark.parametrize(
    ("spare", "decisions", "net"),
    [(9, "3x 3x 3x", 10), (5, "1x 1x 3x", 6), (3, "1x 1x 1x", 4), (2, "fold", -1)],
)
def test_a_short_player_keeps_enough_to_play_a_winner_out(spare, decisions, net):
    found = dealt(load_game("mississippi_stud"), ["2c", "7d", "9h"], ["As", "Ah"], spare)
    assert found == (f"As Ah {decisions} with 2c 7d 9h", net)


@pytest.mark.parametrize("kind", ["ultimate_holdem"])
def test_a_short_player_at_holdem_makes_the_largest_raise_that_they_can(kind):
    game, table = load_game(kind), ["2c", "7d", "9h", "Jc", "4s", "3h", "3d"]
    found = [decisions_in(dealt(game, table, ["As", "Ah"], spare)[0])[-1] for spare in range(1, 6)]
    assert found == ["fold", "1x", "2x", "3x", "4x"]


@pytest.mark.parametrize(
    ("game", "bankroll", "antes"),
    [
        ("let_it_ride", 29, []),
        ("let_it_ride", 30, [1000]),
        ("let_it_ride", 45, [1500]),
        ("let_it_ride", 99, [2000]),
        ("three_card_poker", 19, []),
        ("three_card_poker", 30, [1500]),
        ("mississippi_stud", 60, [1500]),
    ],
)
def test_a_player_needs_the_money_to_play_a_hand_out(run, game, bankroll, antes):
    scenario = one_table(game, {"min_bet": 10}, bankroll=bankroll, stake=20, rounds=1)
    results = run(scenario, engine="events")
    assert list(results.wagers().initial_cents) == antes
    assert antes or list(results.players().reason) == ["broke"]
    assert casino.audit(results).fault is None


@pytest.mark.parametrize(
    "keys", [{"stake": {"strategy": "fraction", "share": "100%"}}, {"buy_in": 10}]
)
def test_no_hand_is_folded_for_want_of_money_or_chips(run, keys):
    scenario = one_table("three_card_poker", play="never_fold", count=6, rounds=5, **keys)
    results = run(scenario | {"house": {"cashiers": 1, "service": "1min"}}, engine="events")
    wagers = results.wagers()
    assert len(wagers) >= 6 and (wagers.stake_cents == 2 * wagers.initial_cents).all()
    assert casino.audit(results).fault is None


def short_floor(kind, **players):
    layout = {"ante": "1x", **{side.pays.key: 1 for side in VARIANTS[kind].side_bets}}
    bankroll = {"uniform": [10, 120]}
    players = {"count": 5, "rounds": 6, "bankroll": bankroll, "stake": "10.01", **players}
    return one_table(kind, {"min_bet": 5}, layout=layout, mistakes="5%", **players)


@pytest.mark.long
@pytest.mark.parametrize("kind", VARIANTS)
def test_the_expected_win_is_true_for_players_who_are_short(run, kind):
    runs = run(short_floor(kind), replications=40_000, log=0, engine="fast").runs()
    luck, gap = runs.win_cents - runs.expected_cents, runs.expected_cents - runs.theo_cents
    assert abs(luck.mean()) < ERRORS * luck.sem()
    assert runs.expected_cents.std() < runs.win_cents.std() / 3
    if kind in ("mississippi_stud", "ultimate_holdem"):  # where a raise has several sizes
        assert gap.mean() > ERRORS * luck.sem()


@pytest.mark.long
@pytest.mark.parametrize("kind", VARIANTS)
@pytest.mark.parametrize("house", [{"tax": 0}, {"cashiers": 1, "service": "1min"}])
def test_both_engines_agree_on_short_players_who_buy_chips(run, kind, house):
    scenario = short_floor(kind, buy_in=15) | {"house": house}
    slow, fast = (run(scenario, replications=25, log="all", engine=e) for e in ("events", "fast"))
    same_rows(slow.path, fast.path)
    assert casino.audit(fast).fault is None
    assert fast.wagers().balance_cents.min() >= 0


def test_with_money_to_spare_the_expected_win_has_no_luck_in_it(run):
    scenario = one_table("three_card_poker", layout={"ante": 10, "pair_plus": 5}, rounds=30)
    expected = 30 * (1000 * Fraction(686_689, 20_358_520) + 500 * Fraction(402, 5525))
    runs = run(scenario, replications=3, engine="events").runs()
    assert list(runs.expected_cents) == pytest.approx([float(expected)] * 3)


def test_a_table_has_no_more_seats_than_one_deck_serves(run):
    full = one_table("three_card_poker", {"seats": 16}, count=16, rounds=5)
    results = run(full, engine="events")
    for _, outcomes in results.wagers().groupby("table_round").outcome:
        assert len({word for each in outcomes for word in each.split()} & set(BIT_NAMES)) == 51
    with pytest.raises(casino.ScenarioError, match="serves up to 16"):
        run(one_table("three_card_poker", {"seats": 17}, rounds=5))
    assert "up to 9" in load_game("caribbean_stud").refusal_of(10)


def test_the_referee_settles_by_the_cards_and_refuses_what_cannot_be():
    game, lawful = load_game("three_card_poker"), "5s 4h 3d raise v Qc 9d 2s"
    assert settled(game, lawful, "As Ks 2h fold v Qc 9d 2s") == [
        Settlement(5, 1, 2),
        Settlement(0, 1, 1),
    ]
    assert settled(game, lawful, "5s Ks 2h fold v Qc 9d 2s") == [None, None]
    for old, new in ("Qc", "5s"), ("Qc", "9d"), ("raise", "2x"), (" 3d", ""), (" v ", " with "):
        assert settled(game, lawful.replace(old, new)) == [None]


def test_the_audit_catches_a_wrong_showdown_and_a_second_deck(run, monkeypatch):
    scenario = one_table("three_card_poker", count=6, rounds=30)
    with monkeypatch.context() as patch:
        honest = dealing.showdown_of
        patch.setattr(dealing, "showdown_of", lambda own, dealer, least: honest(own, dealer, 0))
        assert "but the game pays" in casino.audit(run(scenario, engine="events")).fault
    results = run(scenario, engine="events")

    def with_one_hand_twice(wagers):
        wagers["outcome"] = [wagers.outcome[1], *wagers.outcome[1:]]
        return wagers

    rewrite(results.path, "wagers", with_one_hand_twice)
    assert "cannot give the outcome" in casino.audit(results.path).fault


@pytest.mark.long
def test_the_bundled_pit_runs_and_audits(run):
    results = run("poker_pit", replications=5, log="all")
    assert set(results.wagers().game) == {"three_card_poker", "caribbean_stud", "ultimate_holdem"}
    assert casino.audit(results).fault is None
