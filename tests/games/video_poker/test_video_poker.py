import json
import pickle
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations

import numpy as np
import pytest
from helpers import DATA, assert_near, assert_share, one_table

import casino
from casino.core.errors import ScenarioError
from casino.core.streams import stream_key
from casino.games.catalogue import load_game
from casino.games.video_poker import strategy
from casino.games.video_poker.deals import all_deals
from casino.games.video_poker.hands import JOKER, paid_as, readings
from casino.games.video_poker.names import (
    LOW_HANDS,
    PAIRS,
    TOP_HANDS,
    USUAL_FOURS,
    from_the_top,
    hand_named,
)
from casino.games.video_poker.referee import JOKER_CARD, final_hand
from casino.scenario.loading import load_scenario

REFERENCE = json.loads((DATA / "video_poker.json").read_text())
CYCLE, TABLES = REFERENCE["cycle"], REFERENCE["games"] | REFERENCE["by_return"]
JACKS, BONUS, DEUCES = "jacks_9_6", "ddb_9_6", "deuces_full_pay"
KINGS, TENS = "joker_kings_or_better", "tens_or_better_6_5"


def game_of(table):
    return load_game({"kind": "video_poker", **{k: TABLES[table][k] for k in ("pays", "wild")}})


def rules_of(table):
    pays = {hand: Fraction(pay) for hand, pay in TABLES[table]["pays"].items()}
    return pays, TABLES[table]["wild"]


def numbers(text, suits="cdhs"):
    """The joker is `**`."""
    ranks = "A23456789TJQK"
    return [JOKER if r == "*" else 4 * ranks.index(r) + suits.index(s) for r, s in text.split()]


def refereed(cards, pays, wild):
    seen = [JOKER_CARD if c == JOKER else ((c // 4 - 1) % 13 + 2, c % 4) for c in cards]
    return final_hand(seen, pays, wild)


def both_readings(text, pays, wild):
    (place,) = paid_as(np.array([numbers(text)]).T, pays, wild)
    return {[*pays, "nothing"][place], refereed(numbers(text), pays, wild)}


@pytest.mark.parametrize("table", REFERENCE["games"])
def test_returns_are_the_references(table):
    game, known = game_of(table), TABLES[table]
    (bet,) = game.bets
    assert (bet.name, bet.rtp, game.total) == ("play", Fraction(known["returned"], CYCLE), CYCLE)
    assert round(float(game.returns(bet).variance), 6) in known["variances"]
    if table != DEUCES:  # whose counts depend on the order of tied holds
        assert dict(zip(game.outcomes, game.weights, strict=True)) == known["counts"]


def test_joker_poker_has_the_exact_return():
    assert game_of(KINGS).bets[0].rtp == Fraction(TABLES[KINGS]["rtp"])


@pytest.mark.long
def test_tens_or_better_has_the_published_return():
    assert round(100 * float(game_of(TENS).bets[0].rtp), 2) == TABLES[TENS]["percent"]


@pytest.mark.long
def test_fours_by_rank_divide_those_of_the_reference():
    pays = dict(TABLES[BONUS]["pays"])
    pays |= dict.fromkeys(["four_5_to_9", "four_tens", "Four J to K"], pays.pop("four_of_a_kind"))
    game = load_game({"kind": "video_poker", "pays": pays})
    counts = dict(zip(game.outcomes, game.weights, strict=True))
    assert game.bets[0].rtp == Fraction(TABLES[BONUS]["returned"], CYCLE)
    parts = counts["four_5_to_9"], counts["four_tens"], counts["four_j_to_k"]
    assert sum(parts) == TABLES[BONUS]["counts"]["four_of_a_kind"]


def test_spellings_and_the_order_of_hands():
    written = "10s or better, four 5 to T, four Jack to A, four_8s_with_a, four 7 to 7, four aces"
    assert from_the_top(map(hand_named, [*written.split(", "), "flush", "K_or_better"])) == [
        *("four_eights_with_ace", "four_aces", "four_sevens", "four_j_to_ace", "four_5_to_10"),
        *("flush", "kings_or_better", "tens_or_better"),
    ]
    assert from_the_top(reversed(TABLES[BONUS]["pays"])) == list(TABLES[BONUS]["pays"])


@pytest.mark.parametrize(("name", "table"), [("jacks_or_better", JACKS), ("deuces_wild", DEUCES)])
def test_the_built_in_games(name, table):
    game = load_game(name)
    assert game.bets[0].rtp == Fraction(TABLES[table]["returned"], CYCLE)
    assert (game.style.machine, game.style.seats, game.style.pace_ms) == (True, 1, 6000)
    assert not game.warnings


def test_the_order_of_outcomes_and_of_tied_holds_never_changes():
    """Seeded runs depend on both."""
    game = load_game("deuces_wild")
    assert game.outcomes == tuple(TABLES[DEUCES]["counts"])
    assert game.weights == (
        *(440202756, 4060462824, 35796957696, 63818309856, 82122481680, 1294427430576),
        *(423165297240, 332198134884, 1125820337196, 5671888316712, 10899492585780),
    )
    backwards = dict(reversed(TABLES[DEUCES]["pays"].items()))
    written_backwards = load_game({"kind": "video_poker", "wild": "deuces", "pays": backwards})
    assert list(written_backwards.chances.items()) == list(game.chances.items())


def test_the_deals_are_those_of_poker():
    deals = all_deals(52)
    assert (len(deals.copies), deals.copies.sum()) == (134_459, 2_598_960)
    pays, _ = rules_of(JACKS)
    dealt = np.bincount(paid_as(deals.cards, pays, "none"), deals.copies).tolist()
    assert dealt[:-1] == [4, 36, 624, 3744, 5108, 10_200, 54_912, 123_552, 337_920]


def test_the_deals_with_a_joker():
    deals, (pays, wild) = all_deals(53), rules_of(KINGS)
    assert (len(deals.copies), deals.copies.sum()) == (134_459 + 16_432, 2_869_685)
    dealt = np.bincount(paid_as(deals.cards, pays, wild), deals.copies).tolist()
    # A joker completes any four cards of a royal, and any four of a kind.
    assert dealt[:3] == [4, 13, 4 * 5]
    assert dealt[4:6] == [624 + 13 * 4 * 48, 3744 + 78 * 6 * 6]  # fours and full houses


@pytest.mark.parametrize(
    ("table", "cards", "hand"),
    [
        (JACKS, "Ts Js Qs Ks As", "royal_flush"),
        (JACKS, "As 2s 3s 4s 5s", "straight_flush"),
        (JACKS, "Ah 2s 3s 4s 5s", "straight"),
        (JACKS, "Qh Ks As 2s 3s", "nothing"),
        (JACKS, "Th Ts As Ks Qs", "nothing"),
        (JACKS, "Jh Js 2s 3s 4s", "jacks_or_better"),
        (JACKS, "Jh Js 2s 2h 4s", "two_pair"),
        (JACKS, "Jh Js 2s 2h 2d", "full_house"),
        (BONUS, "Ac Ad Ah As 4s", "four_aces_with_2_to_4"),
        (BONUS, "Ac Ad Ah As 5s", "four_aces"),
        (BONUS, "3c 3d 3h 3s As", "four_2_to_4_with_ace_to_4"),
        (BONUS, "4c 4d 4h 4s 2s", "four_2_to_4_with_ace_to_4"),
        (BONUS, "2c 2d 2h 2s Ks", "four_2_to_4"),
        (BONUS, "5c 5d 5h 5s As", "four_of_a_kind"),
        (DEUCES, "Ts Js Qs Ks As", "royal_flush"),
        (DEUCES, "2c 2d 2h 2s As", "four_deuces"),
        (DEUCES, "2c 2d 2h Ts As", "wild_royal"),
        (DEUCES, "2c 2d 2h Ad As", "five_of_a_kind"),
        (DEUCES, "2c 2d 2h 5s As", "straight_flush"),
        (DEUCES, "2c 2d 2h 6s As", "four_of_a_kind"),
        (DEUCES, "2c 7d 7h Ks Kd", "full_house"),
        (DEUCES, "2c 7d 9d Jd Kd", "flush"),
        (DEUCES, "2c Ad 3h 4s 5d", "straight"),
        (DEUCES, "2c 2d 3h 8s Kd", "three_of_a_kind"),
        (DEUCES, "Ac Ad Kh Ks 5d", "nothing"),
        (KINGS, "Ts Js Qs Ks As", "royal_flush"),
        (KINGS, "Ts Js ** Ks As", "wild_royal"),
        (KINGS, "2c 2d 2h 2s **", "five_of_a_kind"),
        (KINGS, "Ah 2h ** 4h 5h", "straight_flush"),
        (KINGS, "2c 2d ** 8s 9s", "three_of_a_kind"),
        (KINGS, "Kc 2d ** 8s 9s", "kings_or_better"),
        (KINGS, "Qc 2d ** 8s 9s", "nothing"),
        (TENS, "Th Ts As Ks Qs", "tens_or_better"),
        (TENS, "9h 9s As Ks Qs", "nothing"),
    ],
)
def test_hands(table, cards, hand):
    assert both_readings(cards, *rules_of(table)) == {hand}


def test_a_hand_pays_its_best_listed_reading():
    assert both_readings("Ts Js Qs Ks As", {"flush": 6, "straight": 7}, "none") == {"straight"}
    assert both_readings("Ts Js Qs Ks As", {"flush": 6, "straight": 6}, "none") == {"flush"}
    assert both_readings("Jh Js 2s 2h 2d", {"jacks_or_better": 1}, "none") == {"jacks_or_better"}
    assert both_readings("Jh Js Jc Jd 2d", {"two_pair": 1}, "none") == {"nothing"}


@pytest.mark.long_after(1)
@pytest.mark.parametrize("wild", ["none", "deuces", "joker"])
def test_the_counting_and_the_referee_agree_on_every_reading(wild):
    hands = []
    for ranks in combinations_with_replacement(range(13), 5):
        suited = [4 * rank + ranks[:at].count(rank) for at, rank in enumerate(ranks)]
        mixed = [4 * rank + at % 4 for at, rank in enumerate(ranks)]
        hands += [suited, mixed] if len(set(ranks)) > 1 else []
    if wild == "joker":  # in place of the highest card, which gives every four ranks
        hands = sorted({(*cards[:4], JOKER) for cards in hands})
    listed = [*TOP_HANDS, *LOW_HANDS, "twos_or_better", "jacks_or_better", "aces_or_better"]
    if wild == "joker":
        listed += PAIRS
    if wild != "deuces":
        listed += [*USUAL_FOURS, "four_sixes_with_10", "four_ace_to_3", "four_j_to_k_with_j_to_ace"]
    can_be = readings(np.array(hands).T, listed, wild)
    for hand in listed:
        assert can_be[hand].tolist() == [refereed(c, {hand: 1}, wild) == hand for c in hands], hand


@pytest.mark.parametrize(
    ("table", "held", "thrown"),
    [
        (JACKS, "Ts Js Qs Ks", "3s"),  # one royal in 47 is worth 17, and the flush 6
        (JACKS, "9s Ts Js Qs Ks", ""),  # but the straight flush is worth 50
        (JACKS, "Jh Js", "3s 7s 9s"),  # 1.54, against 1.21 for the flush draw
        (JACKS, "3s 7s 9s Js", "3h"),  # 1.21, against 0.82 for the low pair
        (JACKS, "", "2c 4d 7h 9s Tc"),
        (JACKS, "Ac Ad Ah 9s 9c", ""),
        (JACKS, "8c 8d 8h 8s 3c", ""),  # a tie, so the most cards
        (BONUS, "Ac Ad Ah", "9s 9c"),
        (BONUS, "Ac Ad Ah As", "9c"),
        (DEUCES, "2c 2d 2h", "7s 7c"),  # 15.06, against 15 for five of a kind
        (DEUCES, "2c 2d 2h Ts Tc", ""),  # with two tens gone, wild royals are fewer
        (DEUCES, "", "Ac Kd 8h 5s 3c"),
        (KINGS, "** 7c 7d", "Ks 2h"),
        (KINGS, "Ts Js Qs **", "3h"),
    ],
)
def test_best_holds_in_any_suits_and_order(table, held, thrown):
    best, keep = strategy.best_strategy(*rules_of(table)), len(held.split())
    deals = np.array([numbers(f"{held} {thrown}", suits) for suits in permutations("cdhs")]).T
    for order in [0, 1, 2, 3, 4], [3, 0, 4, 2, 1]:
        assert ((np.array(order) < keep) == best.kept(deals[order]).T).all()


def test_a_hold_is_the_best_by_trying_every_draw():
    pays, deal = {"flush": Fraction(7, 2), "two_pair": Fraction(3)}, numbers("3s 7s 9s Js 3h")
    stub = [card for card in range(52) if card not in deal]

    def worth(held):
        draws = list(combinations(stub, 5 - len(held)))
        return sum(pays.get(refereed(held + d, pays, "none"), 0) for d in draws) / len(draws)

    holds = [held for size in (2, 3, 4) for held in combinations(deal, size) if deal[0] in held]
    kept = strategy.best_strategy(pays, "none").kept(np.array([deal]).T)[:, 0]
    assert tuple(np.array(deal)[kept]) == max(holds, key=worth)


@pytest.mark.parametrize("table", [BONUS, DEUCES, KINGS])
def test_real_deals_agree_with_the_count(table):
    game, plays, ticks = game_of(table), 300_000, []
    (bet,), seen = game.bets, game.tally(plays, stream_key(1, "test", "deals"), ticks.append)
    assert seen.total() == sum(ticks) == plays and len(ticks) > 1
    for result, chance in enumerate(game.chances.values()):
        assert_share(seen[result], plays, chance)
    back = sum(bet.returns[result] * times for result, times in seen.items())
    assert_near(back / plays, bet.rtp, game.returns(bet).variance, plays)


def test_the_largest_pays_are_still_exact():
    scale = strategy.LARGEST_PAY // 800
    pays = {hand: pay * scale for hand, pay in TABLES[JACKS]["pays"].items()}
    assert load_game({"kind": "video_poker", "pays": pays}).weights == game_of(JACKS).weights


def test_a_pay_table_is_counted_once(monkeypatch):
    game = game_of(JACKS)
    monkeypatch.setattr(strategy, "all_deals", None)
    scenario = one_table("jacks_or_better") | {"sweep": {"players.p.stake": [1, 2]}}
    assert len(load_scenario(scenario).cases) == 2
    sent = pickle.dumps(game)
    assert len(sent) < 2000 and pickle.loads(sent).weights == game.weights


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("pays:\n  flush: 6\n  full_hose: 9", 4, "did you mean 'full_house'?"),
        ("pays:\n  wild_royal: 25", 3, "needs 'wild: deuces'"),
        ("wild: deuces\npays:\n  four_aces: 80", 4, "four_aces is not for 'wild: deuces'"),
        ("wild: joker\npays:\n  four_deuces: 80", 4, "not wild, write four_twos"),
        ("pays:\n  four_2_to_6: 80\n  four_5_to_k: 50", 4, "four_5_to_k overlaps four_2_to_6"),
        ("pays:\n  four_aces_with_2: 8\n  four_aces_with_ace_to_2: 5", 4, "overlaps"),
        ("pays:\n  four_k_to_j: 80", 3, "run downward; write j_to_k"),
        ("pays:\n  four_aces_with_ace: 80", 3, "no five cards make four_aces_with_ace"),
        ("pays:\n  four_2_to_ace: 80", 3, "write four_of_a_kind"),
        ("pays:\n  four_j_to_k: 80\n  four_jack_to_king: 70", 4, "duplicate key"),
        ("pays:\n  elevens_or_better: 1", 3, "unknown hand 'elevens_or_better'"),
        ("wild: jokers\npays:\n  wild_royal: 25", 2, "unknown wild card 'jokers'"),
        ("pays: {}", 2, "no hand pays"),
        ("pays:", 2, "no hand pays"),
        ("wild: none", 1, "'pays' is missing"),
        ("pays:\n  flush: six", 3, "is not an amount for 1"),
        ("pays:\n  flush: -6", 3, "is negative"),
        ("pays:\n  royal_flush: 4.000", 3, "is ambiguous"),
        ("pays:\n  full house: 9\n  full_house: 8", 4, "duplicate key"),
        ("pays: {flush: 1e13}", 2, "too large, or too finely divided"),
        ("pays: {flush: 6, straight: 1e-12}", 2, "too large, or too finely divided"),
    ],
)
def test_errors(cli, write, text, line, cause):
    write("bad.yaml", f"kind: video_poker\n{text}\n")
    finished = cli("odds", "bad.yaml")
    assert finished.status and len(finished.err.splitlines()) == 1
    assert f"bad.yaml, line {line}" in finished.err and cause in finished.err


def test_a_hand_that_is_never_paid_is_refused_unless_that_is_meant():
    pays = {"four_aces": 20, "four_of_a_kind": "24 to 1"}
    with pytest.raises(ScenarioError, match="four_aces is never paid"):
        load_game({"kind": "video_poker", "pays": pays})
    game = load_game({"kind": "video_poker", "pays": pays, "pay_best": True})
    assert (game.outcomes, game.bets[0].returns) == (("four_of_a_kind", "nothing"), (25, 0))


def test_target_edge_is_refused(cli):
    finished = cli("odds", "jacks_or_better", "--target-edge", "2%")
    assert finished.status and "changes the best holds" in finished.err


def test_the_par_sheet_and_the_chance_that_the_house_is_ahead(cli, tmp_path):
    found = cli("odds", "jacks_or_better", "--par", "par.csv", "--plays", 1, "--json").json
    lost = TABLES[JACKS]["counts"]["nothing"] / CYCLE
    assert found["house_ahead"]["bets"]["play"]["chance"] == pytest.approx(lost)
    sheet = (tmp_path / "par.csv").read_text("utf-8")
    assert "play,final hands,royal_flush,493512264,800" in sheet and str(CYCLE) in sheet


@pytest.mark.long
def test_joker_poker_on_the_floor(run):
    game = {"kind": "video_poker", "wild": "joker", "pays": TABLES[KINGS]["pays"]}
    with pytest.warns(UserWarning, match="favours the player"):
        results = run(one_table(game, stake=1, rounds=3000, bankroll=10**4), engine="events")
    seen = results.wagers().outcome.value_counts()
    assert_share(seen["kings_or_better"], 3000, game_of(KINGS).chances["kings_or_better"])
    assert casino.audit(results).fault is None


def test_ruin(cli, write):
    write("one.yaml", json.dumps(one_table("jacks_or_better", bankroll=1, stake=1, rounds=1)))
    assert "54.5435%" in cli("ruin", "one.yaml").out  # the chance of nothing
