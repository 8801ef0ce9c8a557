"""The order of things within one instant. It decides who gets a seat, so both engines keep it.

Each event has a priority. What happens next is always of the first priority that has anything left,
and within it is what was set in motion first. So a late event can set off more MOVES: a player who
drops out as bets are taken frees their seat after PATIENCE, too late for those who have given up.

What follows "a turn later" goes to the back of the MOVES:

- A player who stops, or needs a cashier, moves on a turn later.
- A seat that is given up goes to the queue a turn later, or as soon as anyone asks for one there.
- A waiting player looks again two turns after a seat is promised to them, or one of their pits
  opens or closes.
- A cashier who comes free takes the next player a turn later, or as soon as anyone joins the line.
  Service begins a turn after that.
- An idle dealer, or an idle queue of spins, notices a player a turn later.

A schedule's change comes before anything else in its instant, so no seat is promised to anyone
just then, and no bet is taken under the old limits.

The spins of one queue that end together are one event, which is set in motion when its previous
spins end. A machine takes its next bet at once; a dealer waits for the priority BETTING.
"""

from enum import IntEnum


class Priority(IntEnum):
    """The order of events within an instant. The first two are SimPy's URGENT and NORMAL."""

    ENTRANCE = 0  # the floor opens, a schedule changes a pit, or a player comes through the door
    MOVES = 1  # rounds end, players sit and stand, cashiers serve, pits open and close
    PATIENCE = 2  # those whose patience runs out give up
    REVIEW = 3  # the house's balance is judged
    BETTING = 4  # dealers take bets
    BOOKKEEPING = 5  # the hour's books are closed
