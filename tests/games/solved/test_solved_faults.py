"""A faulty rule is refused at its own line, which is marked `# here`."""

import inspect
from types import SimpleNamespace

import pytest
from small_games import saver

import casino
from casino.games.catalogue import load_game
from casino.games.counting import branches
from casino.reading import limits

ANY = {"bet": lambda outcome: "1 to 1"}


def forgets_its_total(chance):
    total = 0
    for lives in (3, 2, 1):
        chance.state(lives)  # here
        total += chance.roll(2)
    return total


def forgets_what_matters_rarely_and_late(chance):
    is_boosted = chance.pick({False: 999, True: 1})
    for step in range(25):
        chance.state(step)  # here
        if chance.roll(10) > 1:
            return 0
    return 2 if is_boosted else 1


def forgets_what_matters_only_to_a_jackpot(chance):
    multiplier = chance.pick({1: 99, 10: 1})
    chance.state()  # here
    is_jackpot = all(chance.roll(10) == 1 for _ in range(7))
    return 10**6 * multiplier if is_jackpot else 0


def forgets_what_an_object_holds(chance):
    held = SimpleNamespace(roll=chance.roll(2))
    chance.state()  # here
    return held.roll


def forgets_whether_to_share(chance):
    is_shared = chance.roll(2) == 2
    chance.state()  # here
    return chance.deck().draw(shared=is_shared)


def forgets_the_odds(chance):
    heads = chance.roll(3)
    chance.state()  # here
    return chance.pick({"heads": heads, "tails": 1})


def waits_for_a_seven(chance):
    while chance.roll() != 7:
        chance.state()  # here


def is_sometimes_stuck(chance):
    at = 0
    while at != 2:
        chance.state(at)  # here
        at = chance.roll(3) if at < 3 else at


def keeps_a_list(chance):
    chance.state([chance.roll()])  # here


def has_no_memory(chance):
    chance.memory = 1  # here


def loses_too_much(chance, player):
    if player.choose("war", "surrender") == "war":
        return -2 if chance.roll() < 3 else 1  # here
    return -1 / 2


def returns_a_word(chance, player):
    if chance.roll() == 6:
        return "win"  # here
    return -1


def has_no_options(chance, player):
    return player.choose(*range(chance.roll() - 1))  # here


def packs_its_options(chance, player):
    return int(player.choose(("hit", "stand")) == "hit")  # here


def offers_a_range(chance, player):
    return int(player.choose(range(1, 7)) == chance.roll())  # here


def draws_two_at_once(chance):
    return chance.deck().draw(2)  # here


def raises_a_half(chance, player):
    player.raise_by(0.5)  # here


def pays_a_side_bet_late(chance, player):
    player.choose("hit", "stand")
    player.side_bet("pair", "5 to 1")  # here


def takes_no_player(chance):  # here
    return 1


def settles_for_good(chance):  # here
    chance.memory = chance.memory or chance.roll(2)
    return chance.memory


def shares_with_a_memory(chance, player):  # here
    deck = chance.deck()
    return int(deck.draw() == deck.draw(shared=True))


def needs_more_cards_than_there_are(chance, player):  # here
    bag = chance.bag([1, 2, 3])
    return len(bag.take(2, shared=bag.draw() == 1))


def is_too_large_to_solve(chance, player):
    total = sum(chance.roll() for _ in range(10))
    return player.choose(total, 30)  # here


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        (forgets_its_total, {"bets": ANY}, "`state` leaves out something"),
        (forgets_what_matters_rarely_and_late, {"bets": ANY}, "`state` leaves out something"),
        (forgets_what_matters_only_to_a_jackpot, {"bets": ANY}, "`state` leaves out something"),
        (forgets_what_an_object_holds, {"bets": ANY}, "`state` leaves out something"),
        (forgets_whether_to_share, {"bets": ANY}, "`state` leaves out something"),
        (forgets_the_odds, {"bets": ANY}, "`state` leaves out something"),
        (waits_for_a_seven, {"bets": ANY}, "the loop never ends"),
        (is_sometimes_stuck, {"bets": ANY}, "never ends: nothing that can follow the state 3"),
        (keeps_a_list, {"bets": ANY}, "cannot hold a list"),
        (has_no_memory, {"bets": ANY}, "needs a first value"),
        (loses_too_much, {}, "returns -2, a loss larger than the 1 that was staked"),
        (returns_a_word, {}, "must return the net result"),
        (has_no_options, {}, "no options"),
        (packs_its_options, {}, "each option by itself"),
        (offers_a_range, {}, "each option by itself"),
        (draws_two_at_once, {"bets": ANY}, "takes 1 positional argument"),
        (raises_a_half, {}, "a whole number"),
        (pays_a_side_bet_late, {}, "before the first `choose`"),
        (takes_no_player, {}, r"takes \(chance, player\)"),
        (settles_for_good, {"bets": ANY, "memory": 0}, "no single long run"),
        (shares_with_a_memory, {"memory": 0}, "cannot share only some"),
        (needs_more_cards_than_there_are, {}, "too small to set aside 2"),
        (is_too_large_to_solve, {}, "best play cannot be found.*too many branches"),
    ],
)
def test_a_fault_names_its_line(rule, options, message, monkeypatch):
    monkeypatch.setattr(limits, "BRANCHES", 5000)
    lines, first = inspect.getsourcelines(rule)
    (line,) = (first + at for at, text in enumerate(lines) if "# here" in text)
    with pytest.raises(casino.ScenarioError, match=f"faults.py, line {line}: .*{message}"):
        load_game(casino.Game("bad", rule, **options))


def test_a_memory_that_grows_for_ever_is_refused(monkeypatch):
    def counts_rounds(chance):
        chance.memory += 1

    monkeypatch.setattr(branches, "MOST_MEMORIES", 50)
    with pytest.raises(casino.ScenarioError, match="over 50 values.*long run is not known"):
        load_game(casino.Game("bad", counts_rounds, ANY, memory=0))


def test_a_memory_whose_long_run_depends_on_where_the_player_leaves_it_is_refused():
    with pytest.raises(casino.ScenarioError, match="no single long run"):
        casino.odds(casino.Game("g", saver, memory=0), play="cash")


def test_a_way_of_playing_that_never_ends_is_refused():
    def rule(chance, player):
        while player.choose("again", "stop") == "again":
            chance.state()
        return 0

    assert casino.odds(casino.Game("g", rule)).bets["play"].edge == 0
    with pytest.raises(casino.ScenarioError, match="played in this way, the loop never ends"):
        casino.odds(casino.Game("g", rule), play="again")


def test_a_stored_graph_cannot_be_edited():
    definition = load_game("red_dog").definition()
    assert load_game(definition).bets == load_game("red_dog").bets
    definition["graph"].pop()
    with pytest.raises(casino.ScenarioError, match="has been changed"):
        load_game(definition)
