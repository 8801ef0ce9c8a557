"""The floor's state while it plays, against plain readings of it."""

from fractions import Fraction
from itertools import accumulate

import pytest
from floors import many_kinds, numbered_floor
from helpers import one_table, played

from casino.auditing.run import audit
from casino.floor import choosing, day, ledger, visits
from casino.floor.planning import objection
from casino.floor.stopping import PLAYING


@pytest.mark.parametrize("number", [2, 3, 4, 7, 9])
def test_the_books_are_true_after_every_wager(monkeypatch, number):
    everyone, checked = [], []
    arrive, settle = visits.arrive, ledger.settle

    def watch_arrival(floor, group, player):
        arrive(floor, group, player)
        everyone.append(player)

    def watch_settling(floor, *wager):
        settle(floor, *wager)
        books = [book for table in floor.tables for book in table.books[: table.books_in_use]]
        lost = sum(each.plan.bankroll - each.balance for each in everyone)
        assert floor.now == floor.env.now
        assert (
            floor.ledger.win
            == lost
            == floor.totals.win_cents + sum(book.win_cents for book in books)
        )
        assert sum(each.account.handle for each in everyone) == floor.totals.handle_cents + sum(
            sum(book.handles) for book in books
        )
        checked.append(wager)

    monkeypatch.setattr(visits, "arrive", watch_arrival)
    monkeypatch.setattr(ledger, "settle", watch_settling)
    assert (
        len(played("simpy_floor", numbered_floor(number), range(1)).rows["wagers"])
        == len(checked)
        > 0
    )


def test_a_newcomer_picks_among_the_free_pits_by_exact_weight(monkeypatch):
    pick, picks = choosing.pick_free_pit, []

    def watch(floor, player):
        free = [
            (preference, Fraction(1, 1 + preference.pit.number))
            for preference in player.group.preferences
            if floor.now < preference.pit.closes_ms
            and preference.pit.free_seats > preference.pit.queue_length
            and objection(player, preference) == PLAYING
        ]
        sums = list(accumulate(weight for _, weight in free))
        place = Fraction(player.search.choice_word + 2**63, 2**64)
        expected = next(
            (p for (p, _), up_to in zip(free, sums, strict=True) if place * sums[-1] < up_to), None
        )
        picks.append(pick(floor, player))
        assert picks[-1] is expected
        return expected

    monkeypatch.setattr(choosing, "pick_free_pit", watch)
    played("simpy_floor", many_kinds(9))
    assert len(set(picks)) > 35 and None in picks


def test_the_audit_catches_a_fault_in_the_steps(run, monkeypatch):
    scenario = one_table("european_roulette", rounds=50, buy_in=100) | {"house": {"tax": "10%"}}
    tax_on, buy_chips = day.tax_on, ledger.buy_chips

    def buy_and_count_twice(floor, player):
        buy_chips(floor, player)
        player.account.new_chips *= 2

    assert audit(run(scenario, engine="events").path).fault is None
    with monkeypatch.context() as faulty:
        faulty.setattr(day, "tax_on", lambda floor, win: 3 * tax_on(floor, win))
        assert "tax_cents" in audit(run(scenario, engine="events").path).fault
    monkeypatch.setattr(ledger, "buy_chips", buy_and_count_twice)
    assert "drop_cents" in audit(run(scenario, engine="events").path).fault
