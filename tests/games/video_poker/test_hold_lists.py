import json
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from helpers import assert_share, one_table

import casino
from casino.core.errors import ScenarioError
from casino.games.cards.deck import card_named
from casino.games.catalogue import load_game
from casino.games.video_poker.hands import paid_as
from casino.games.video_poker.hold_lists import by_list
from casino.games.video_poker.strategy import best_strategy, second_choices
from casino.reading.tree import from_python
from casino.scenario.loading import load_scenario, stored_form
from casino.scenario.prizes import prizes_of
from casino.store.manifest import Manifest
from casino.store.migrations.manifest import as_first_played

JACKS = "jacks_or_better"
# Michael Shackleford's simple strategy for 9/6 Jacks or Better, which he gives as returning 99.46%.
SIMPLE = [
    *("royal flush", "straight flush", "four of a kind", "4 to a royal flush", "full house"),
    *("flush", "three of a kind", "straight", "4 to a straight flush", "two pair", "high pair"),
    *("3 to a royal flush", "4 to a flush", "low pair", "4 to an outside straight"),
    *("2 suited high cards", "3 to a straight flush", "2 unsuited high cards", "Suited 10/J"),
    *("suited QT", "suited TK", "One high card"),
]
JOKER_PAYS = {"royal_flush": 800, "five_of_a_kind": 200, "wild_royal": 100, "straight_flush": 50}
JOKER_PAYS |= {"four_of_a_kind": 20, "full_house": 7, "flush": 5, "straight": 3}
JOKER_PAYS |= {"three_of_a_kind": 2, "two_pair": 1, "kings_or_better": 1}


def played(game, play=None, mistakes=0):
    return game.played_as(play and from_python(play, "test"), "test", Fraction(mistakes))


def held_by(strategy, deal):
    return tuple(np.array(deal)[strategy.kept(np.array([deal]).T)[:, 0]].tolist())


def holds_of(deal):
    return [held for size in range(6) for held in combinations(deal, size)]


def test_the_simple_strategy_has_its_published_return():
    assert round(100 * float(played(load_game(JACKS), SIMPLE).rtp), 2) == 99.46


@pytest.mark.long
def test_discarding_everything_gives_the_chances_of_five_cards():
    table = played(load_game(JACKS), ["discard everything"]).table
    counts = [4, 36, 624, 3744, 5108, 10200, 54912, 123552, 337920, 2062860]
    assert list(table.chances.values()) == [Fraction(count, 2598960) for count in counts]


def simple_line(held):
    """Return the place of some cards in a second writing of the simple strategy, or None."""
    ranks = sorted((card // 4 - 1) % 13 + 2 for card in held)
    size, sets = len(held), sorted(Counter(ranks).values())
    suited, low = len({card % 4 for card in held}) == 1, min(ranks, default=0)
    ace_low = [1 if rank == 14 else rank for rank in ranks]
    run = set(sets) == {1} and any(max(each) - min(each) <= 4 for each in (ranks, ace_low))
    lines = [
        (size == 5 and suited and run) or sets == [4],
        size == 4 and suited and low >= 10,
        size == 5 and (suited or run or sets == [2, 3]),
        sets == [3],
        size == 4 and suited and run,
        sets == [2, 2],
        sets == [2] and low >= 11,
        size == 3 and suited and low >= 10,
        size == 4 and suited,
        sets == [2],
        size == 4 and run and ranks[3] - low == 3 and ranks[3] < 14,
        size == 2 and suited and low >= 11,
        size == 3 and suited and run,
        size == 2 and low >= 11,
        size == 2 and suited and low == 10 and ranks[1] < 14,
        size == 1 and low >= 11,
        size == 0,
    ]
    return lines.index(True) if any(lines) else None


@pytest.mark.long
def test_a_list_picks_the_first_line_among_all_32_holds():
    game, random = load_game(JACKS), np.random.default_rng(1)
    strategy = by_list(game.listed, "none", played(game, SIMPLE).table.holding.lines)
    for _ in range(2000):
        deal = random.permutation(52)[:5].tolist()
        lines = {simple_line(held) for held in holds_of(deal)} - {None}
        assert simple_line(held_by(strategy, deal)) == min(lines), deal


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "lines", "held", "thrown"),
    [
        (JACKS, ["2 unsuited high cards"], "Jc Qd", "Ah 3s 7s"),
        (JACKS, ["4 to an inside straight"], "Jc Qd Kh As", "9s"),
        (JACKS, ["4 to an outside straight"], "", "Ac 2d 3h 4s 9s"),
        (JACKS, ["3 to a straight flush with 1 gap"], "2s 3s 4s", "9h Kd"),
        (JACKS, ["four aces and a kicker of ace to 4"], "Ac Ad Ah As 3c", ""),
        ("deuces_wild", ["4 to a royal flush with 1 wild card"], "2c Ts Js Ks", "2d"),
        ("deuces_wild", ["three of a kind"], "2c 2d 7s", "9h Kd"),
        ("deuces_wild", ["suited 76 and 2 wild cards"], "2c 2d 7s 6s", "Kd"),
    ],
)
def test_what_a_line_means(name, lines, held, thrown):
    game, deal = load_game(name), list(map(card_named, f"{held} {thrown}".split()))
    found = held_by(by_list(game.listed, game.wild, tuple(lines)), deal)
    assert Counter(card // 4 for card in found) == Counter(
        c // 4 for c in deal[: len(held.split())]
    )


@pytest.mark.long
@pytest.mark.parametrize("name", [JACKS, "deuces_wild"])
def test_a_mistake_is_the_second_best_hold_by_trying_every_draw(name):
    game = load_game(name)
    pays, deal = dict(game.listed), list(map(card_named, ["2s", "7s", "9s", "Js", "7h"]))
    stub, amounts = np.setdiff1d(range(52), deal), np.array([*map(int, pays.values()), 0])
    draws = [np.array(list(combinations(stub, size)), np.int8).T for size in range(1, 6)]

    def worth(held):
        hands = np.array(held, np.int8)[:, None]
        if len(held) < 5:
            drawn = draws[4 - len(held)]
            hands = np.vstack([hands.repeat(drawn.shape[1], 1), drawn])
        return Fraction(int(amounts[paid_as(hands, pays, game.wild)].sum()), hands.shape[1])

    worths, best = {held: worth(held) for held in holds_of(deal)}, best_strategy(pays, game.wild)
    second = second_choices(game.listed, game.wild, best.holds.tobytes())
    found = [worths[held_by(each, deal)] for each in (second, best)]
    assert found == sorted(worths.values())[-2:]


def test_real_deals_agree_under_a_list_and_mistakes(cli, write):
    write("mine.csv", "\n".join(SIMPLE))
    plays, options = 100_000, ("--play", "mine.csv", "--mistakes", "30%", "--seed", 1, "--json")
    found = cli("odds", JACKS, "--simulate", plays, *options).json
    never, always = (played(load_game(JACKS), SIMPLE, share).edge for share in (0, 1))
    assert Fraction(found["bets"]["play"]["edge"]) == (7 * never + 3 * always) / 10
    for hand, chance in found["outcomes"].items():
        assert_share(found["simulated"]["outcomes"][hand], plays, Fraction(chance))


@pytest.mark.long
@pytest.mark.parametrize(
    ("game", "file"), [(JACKS, "c.csv"), ("deuces_wild", "c.xlsx"), ("joker.yaml", "c.csv")]
)
def test_a_chart_is_close_to_the_best_and_costs_what_it_claims(cli, write, game, file):
    write("joker.yaml", json.dumps({"kind": "video_poker", "wild": "joker", "pays": JOKER_PAYS}))
    claim = cli("odds", game, "--chart", file).out.splitlines()[-1]
    found = cli("odds", game, "--play", file, "--json").json
    cost = Fraction(found["play_cost"]["cost"])
    assert claim.endswith(f"exactly {found['bets']['play']['edge']})")
    assert 0 < cost < 0.0003 and f"{100 * float(cost):.4f} points less" in claim


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("hold\nflush\n4 to a flsh", 3, "did you mean '4 to a flush'?"),
        ("flush\n2 wild cards", 2, "is no hold in this game"),
        ("flush\nlow pair\nFlush", 3, "is higher in the list too"),
        ("hold,share of deals\nflush,straight", 2, "'straight' would be passed over"),
        ("flsh\nlow pair,3%\npair,1%", 1, "did you mean 'flush'?"),
        ("hold,share of deals", 1, "the list has no holds"),
        ("flush\npair\ntwo pair", 3, "can never apply"),
    ],
)
def test_bad_lines(cli, write, text, line, cause):
    write("bad.csv", text)
    finished = cli("odds", JACKS, "--play", "bad.csv")
    assert finished.status and f"bad.csv, line {line}" in finished.err and cause in finished.err


def test_a_par_sheet_is_only_for_the_best_play(cli):
    assert "is for the best play" in cli("odds", JACKS, "--mistakes", "1%", "--par", "p.csv").err


@pytest.mark.long
def test_a_list_that_can_never_make_some_hand_is_refused():
    low_cards = [f"1 {rank}" for rank in "two three four five six seven eight nine".split()]
    with pytest.raises(ScenarioError, match="only one of the two ever makes royal_flush"):
        played(
            load_game(JACKS),
            [*low_cards, "pair", "2 unsuited high cards", "unsuited JT", "3 to a royal flush"],
        )


def mixed_floor(**keys):
    scenario = one_table(JACKS, table=None, rounds=30, count=2, **keys)
    scenario["tables"]["cards"] = {"game": "blackjack"}
    scenario["players"]["p"]["table"] = ["t", "cards"]
    return scenario


def bet_names(scenario):
    return [name for _, name in load_scenario(scenario).cases[0].bets]


@pytest.mark.long
def test_a_play_holds_at_the_kind_of_game_that_it_is_for(write, tmp_path):
    write("mine.csv", "\n".join(SIMPLE))
    assert bet_names(mixed_floor(play="hi_lo")) == ["play", "hand:hi_lo"]
    assert bet_names(mixed_floor(play=str(tmp_path / "mine.csv"))) == ["play:chart of p", "hand"]
    for scenario in mixed_floor(play="hilo"), one_table(JACKS, rounds=1, play="hi_lo"):
        with pytest.raises(ScenarioError, match="played by a list of holds"):
            load_scenario(scenario)


@pytest.mark.long
def test_a_play_for_one_game_is_not_dropped_at_another_in_silence(write, tmp_path):
    assert not load_scenario(mixed_floor(play="basic")).warnings
    (warning,) = load_scenario(mixed_floor(play="never_bust")).warnings
    assert "is for blackjack, so at t they play in the default way" in warning
    with pytest.raises(ScenarioError, match="for blackjack: .* did you mean 'hi_lo'"):
        load_scenario(mixed_floor(play="hilo"))
    write("mine.csv", "flush\nlow pear")
    with pytest.raises(ScenarioError, match="line 2: if this is for jacks_or_better: 'low pear'"):
        load_scenario(mixed_floor(play=str(tmp_path / "mine.csv")))


@pytest.mark.long
def test_a_sweep_of_one_groups_list_gives_each_case_its_own_prizes():
    scenario = one_table(JACKS, rounds=1, play="best")
    scenario["sweep"] = {"players.p.play": [["discard everything"], SIMPLE]}
    for case in load_scenario(scenario).cases:
        (choice,) = case.groups[0].choices
        prizes = prizes_of(choice, 100)
        assert np.dot(prizes.nets, prizes.chances) == pytest.approx(-float(choice.edge))


@pytest.mark.long
def test_an_older_run_made_no_mistakes_at_video_poker_and_resumes_so(tmp_path):
    given = load_scenario(mixed_floor(mistakes="10%"))
    stored = replace(Manifest(stored_form(given), 0, [], ""), format_version=2)
    older = as_first_played(given, stored, tmp_path)
    assert [name for _, name in older.cases[0].bets] == ["play", "hand:basic with mistakes 1/10"]


@pytest.mark.long
def test_each_group_has_its_own_odds_on_every_engine(run, write, tmp_path):
    write("mine.csv", "discard everything")
    game, rounds = load_game(JACKS), 3000
    styles = {"p": {}, "slips": {"mistakes": "100%"}, "list": {"play": str(tmp_path / "mine.csv")}}
    bets = [played(game), played(game, None, 1), played(game, ["discard everything"])]
    scenario = one_table(JACKS, {"count": 3}, stake=1, rounds=rounds, bankroll=10**4)
    scenario["players"] = {name: scenario["players"]["p"] | own for name, own in styles.items()}
    slow, fast = (run(scenario, engine=engine) for engine in ("events", "fast"))
    unlogged = run(scenario, engine="fast", log=0)
    scenario["house"] = {"bankroll": 10**6}  # which leaves it to the calendar
    ahead = run(scenario, engine="fast", log=0)
    (tmp_path / "mine.csv").unlink()
    wagers = slow.wagers()
    for (name, _), bet in zip(styles.items(), bets, strict=True):
        own, returns = wagers[wagers.group == name], game.returns(bet)
        assert set(own.bet) == {"play"}
        assert_share((own.outcome != "nothing").sum(), rounds, returns.hit_rate)
    for results in fast, unlogged, ahead:
        assert results.players().equals(slow.players())
    for results in slow, fast:
        assert casino.audit(results.path).fault is None
