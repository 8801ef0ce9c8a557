"""The expected win: rebuilt wager by wager from a log, and bounded row by row without one.

Where it turns on luck that no log holds, such as the cards left in a shoe, it can only be held to
lie near the theoretical win. A wager's *reach* is how near, as its referee's `luck_reach` gives it.
"""

from typing import NamedTuple

import numpy as np

from casino.analysis.luck import BetCodes
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Floats, Ints, Rows
from casino.auditing.scratch import Scratch
from casino.games.family import BY_EDGE, BY_RESULT, BY_ROUNDING
from casino.scenario.pit_model import Pit

# Reaches add up as spreads do, but for this share of each. It allows for a count or a short pocket.
DRIFT = 1 / 30


class ExpectedWins:
    def __init__(self, plan: FloorPlan, codes: BetCodes) -> None:
        case = plan.case
        removals = np.array([case.luck_removal(*bet) for bet in case.bets], int)
        reaches = [plan.referees[game].luck_reach(bet) for (game, _), bet in case.bets.items()]
        self._reaches = np.where(removals == BY_RESULT, reaches, 0.0)
        self._by_rounding = removals == BY_ROUNDING
        self._by_real_win = (removals == BY_RESULT) & (self._reaches == 0)
        self._edges = codes.edges

    def of(self, wagers: Rows, bets: Ints, theo: Floats) -> tuple[Floats, Floats]:
        """Return each wager's expected win without jackpots, and its reach in cents."""
        cents, initial = theo.copy(), wagers["initial_cents"]
        if self._by_rounding.any():
            rounded = initial * self._edges[bets] + wagers["rounding"]
            cents = np.where(self._by_rounding[bets], rounded, cents)
        if self._by_real_win.any():
            win = wagers["stake_cents"] - wagers["payout_cents"]
            cents = np.where(self._by_real_win[bets], win, cents)
        return cents, wagers["stake_cents"] * self._reaches[bets]


class ExpectedSums:
    """What the log gives for each of some accounts, such as visits."""

    def __init__(self, cents: Floats, scratch: Scratch) -> None:
        """Add up in `cents`, which has a zero for each account."""
        self.cents = cents
        self._reaches, self._squares = scratch.columns(2, len(cents), float)

    def add(self, accounts: Ints, cents: Floats, reach: Floats) -> None:
        np.add.at(self.cents, accounts, cents)
        rows = np.flatnonzero(reach > 0)
        np.add.at(self._reaches, accounts[rows], reach[rows])
        np.add.at(self._squares, accounts[rows], reach[rows] ** 2)

    def leeway(self, accounts: Ints) -> Floats:
        """Return how far from `cents` an honest figure can lie."""
        return DRIFT * self._reaches[accounts] + np.sqrt(self._squares[accounts])


class _PitTerms(NamedTuple):
    """What can part a pit's expected win from its theoretical win."""

    is_plain: bool = True  # nothing can
    rounds_payouts: bool = False
    is_real_win: bool = False
    luck_leeway: float = 0.0  # as a share of the handle
    gives_up_bets: bool = False
    has_jackpot: bool = False
    contribution: float = 0.0
    least_edge: float = 0.0
    most_edge: float = 0.0
    least_seed_due: float = 0.0  # a wager's chance of the jackpot, times the seed
    most_seed_due: float = 0.0
    must_hit: bool = False
    seed_a_cent: float = 0.0  # then the seed, over the way from there to the limit
    first_seed: float = 0.0  # and the seed again, if the meter starts with a shorter way to go


def _terms_at(plan: FloorPlan, pit: Pit) -> _PitTerms:
    case, game = plan.case, pit.game
    bets = case.bets_at(pit)
    if not bets:
        return _PitTerms()
    removals = {case.luck_removal(game.name, bet.name) for bet in bets}
    # Such a bet may be taken down once it has gained in worth.
    gives_up_bets = any(len(bet.gains) > 1 and not bet.terms.is_contract for bet in bets)
    reach = max(map(plan.referees[game.name].luck_reach, bets)) if BY_RESULT in removals else 0
    terms = _PitTerms(
        is_plain=removals == {BY_EDGE} and not (gives_up_bets or pit.jackpot),
        rounds_payouts=BY_ROUNDING in removals,
        is_real_win=BY_RESULT in removals and not reach,
        luck_leeway=(1 + DRIFT) * reach,
        gives_up_bets=gives_up_bets,
    )
    if not (jackpot := pit.jackpot):
        return terms
    if jackpot.must_hit_by:
        terms = terms._replace(
            must_hit=True,
            seed_a_cent=jackpot.seed / (jackpot.must_hit_by - jackpot.seed),
            first_seed=jackpot.seed if jackpot.meter > jackpot.seed else 0,
        )
    edges = [float(bet.edge) for bet in bets]
    seeds_due = [float(jackpot.chance_on(game, bet) * jackpot.seed) for bet in bets]
    return terms._replace(
        has_jackpot=True,
        contribution=float(jackpot.contribution),
        least_edge=min(edges),
        most_edge=max(edges),
        least_seed_due=min(seeds_due),
        most_seed_due=max(seeds_due),
    )


class ExpectedBounds:
    """What a row's other figures say of its expected win, once its table is known to exist."""

    def __init__(self, plan: FloorPlan) -> None:
        self._plan, case = plan, plan.case
        terms = {pit.name: _terms_at(plan, pit) for pit in case.pits}
        columns = [(name, type(default)) for name, default in _PitTerms._field_defaults.items()]
        # The last entry is for a guest who never sat down.
        self._by_pit = np.rec.fromrecords([*terms.values(), _PitTerms()], columns)
        self._is_plain_group = np.array(
            [all(terms[c.pit.name].is_plain for c in group.choices) for group in case.groups], bool
        )

    def theo_is_expected(self) -> set[str]:
        """Return the games whose expected win is everywhere their theoretical win."""
        pits = zip(self._plan.case.pits, self._by_pit.is_plain, strict=False)
        return set(self._plan.games) - {pit.game.name for pit, is_plain in pits if not is_plain}

    def check_hours(self, rows: Rows) -> None:
        game_win = rows["win_cents"] + rows["jackpot_cents"]
        pit = self._plan.pit_in(rows)
        least, most = self._bounds(rows, pit, game_win, game_win, rows["jackpot_cents"])
        rows.require(rows.between("expected_cents", least, most, "the play"))

    def check_visits(self, rows: Rows) -> None:
        """Check the visits, which name only their last table and do not list their jackpots."""
        pit, group = self._plan.pit_in(rows), rows.numbered("group", self._plan.groups)
        loss = rows["start_cents"] - rows["end_cents"]
        most_win = np.where(self._by_pit.has_jackpot[pit], rows["handle_cents"], loss)
        least, most = self._bounds(rows, pit, loss, most_win, rows["handle_cents"] - loss)
        is_unknown = self._plan.moves[group] & (rows["sittings"] > 1) & ~self._is_plain_group[group]
        least[is_unknown], most[is_unknown] = -np.inf, np.inf
        rows.require(rows.between("expected_cents", least, most, "the play"))

    def _bounds(
        self, rows: Rows, pit: Ints, least_win: Ints, most_win: Ints, most_paid: Ints
    ) -> Floats:
        """Return each row's least and most expected win.

        The two wins are before any jackpot, and `most_paid` is what jackpots can have paid.
        """
        bounds = np.array([rows["theo_cents"]] * 2)
        if self._by_pit.is_plain.all():
            return bounds
        terms = self._by_pit[pit].view(np.recarray)
        handle, wagers = rows["handle_cents"], rows["wagers"]
        either_way = np.array([[-1], [1]])
        # The theoretical win at a jackpot's table depends on the meter, so it is of no use there.
        on_edges = [handle * terms.least_edge, handle * terms.most_edge + wagers]
        bounds = np.where(terms.has_jackpot, on_edges, bounds)
        bounds += either_way * np.where(terms.rounds_payouts, wagers, 0)
        bounds += either_way * handle * terms.luck_leeway
        bounds = np.where(terms.is_real_win, [least_win, most_win], bounds)
        # A meter shows whole cents, so each wager adds its share give or take a cent.
        bounds += either_way * np.where(terms.has_jackpot, wagers, 0) - handle * terms.contribution
        bounds -= wagers * np.array([terms.most_seed_due, terms.least_seed_due])
        # One that must hit is due a seed over the way to its limit, and a hit costs as much again
        # for the way gone. The winning stake's share may not all fit on the meter.
        put_on = handle * terms.contribution
        bounds[0] -= terms.seed_a_cent * (put_on + wagers + most_paid) + terms.first_seed
        bounds[1] += np.where(terms.must_hit & (most_paid > 0), put_on, 0)
        # A bet that is taken down is in no handle.
        bounds[1] = np.where(terms.gives_up_bets, np.inf, bounds[1])
        return bounds
