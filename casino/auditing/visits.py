"""What the `players` table settles, or bounds, without a log."""

import numpy as np

from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import FLOAT_SUMS, Flags, Ints, Rows, never, zeros
from casino.core.money import UNLIMITED
from casino.store.tables import Block, select

COUNTED_REASONS = {"turned_away": "no_seat", "priced_out": "priced_out"}
# The columns of `hours` that add up to the same as the visits, and those that they only bound.
SUMS = ("wagers", "handle_cents", "win_cents", "comps_cents", "rebate_cents", *FLOAT_SUMS)
BOUNDED_SUMS = ("drop_cents", "seat_ms")


class Visits:
    """Totals by day, and the range in which each sum of `hours` must lie by day and table.

    A table stands for its whole pool, which is itself alone unless players can move.
    """

    def __init__(self, plan: FloorPlan, house_broke: Flags) -> None:
        self._plan, self._house_broke = plan, house_broke
        days, size = len(house_broke), len(house_broke) * len(plan.tables)
        self.by_day = zeros(["visits", *COUNTED_REASONS, "ended_ms", "found_closed"], days)
        self.last_player = np.full(days, -1)
        self.least = zeros([*SUMS, *BOUNDED_SUMS], size)
        self.leeway = {name: np.zeros(size) for name in self.least}  # it can outgrow 64 bits
        # The earliest and the latest that each can have been. UNLIMITED stands for never.
        self._last_stood = np.zeros((2, size), np.int64)
        self.house_broke_at = np.tile(np.where(house_broke, 0, UNLIMITED), (2, 1))

    def add(self, rows: Rows) -> None:
        plan, day = self._plan, rows["day"]
        table, group = plan.table_in(rows), rows.numbered("group", plan.groups)
        # The figures of a guest from the warm-up count from the start of the period.
        sat, never_sat = rows["arrived_ms"].clip(0) + rows["waited_ms"], rows.says("table", "")
        is_refused = rows.says("reason", *COUNTED_REASONS.values())
        has_played = (rows["handle_cents"] != 0) | (rows["start_cents"] != rows["end_cents"])
        may_move = plan.moves[group] | np.append(plan.has_roster, False)[table]
        # Who has sat down may yet find no next seat, or be priced out of the one that they have.
        must_stay = ~may_move & (rows.says("reason", "no_seat") | (not plan.limits_change))
        must_stay &= ~never_sat
        is_early = rows["arrived_ms"] < -plan.case.warm_up_ms
        rows.require(
            never(group < 0, "the scenario has no such group"),
            never((table < 0) & ~never_sat, "the scenario has no such table"),
            never(is_early, "they arrived before any warm-up began"),
            never(never_sat & (rows["rounds"] != 0), "they played without a seat"),
            never(has_played & (rows["rounds"] <= 0), "their money moved without a wager"),
            never(is_refused & must_stay, "they sat down, which their reason for leaving denies"),
            never((rows["waited_ms"] < 0) | (rows["cashier_ms"] < 0), "a wait is negative"),
            never(sat + rows["cashier_ms"] > rows["left_ms"], "their waits outlast their visit"),
        )
        self._check_own_code(rows, group, rows["left_ms"] - sat - rows["cashier_ms"])
        self._check_figures(rows, group, table, may_move)
        is_whole = rows["arrived_ms"] >= 0
        np.add.at(self.by_day["visits"], day[is_whole], 1)
        for name, reason in COUNTED_REASONS.items():
            np.add.at(self.by_day[name], day[is_whole & rows.says("reason", reason)], 1)
        np.add.at(self.by_day["found_closed"], day[is_whole & rows["found_closed"]], 1)
        np.maximum.at(self.by_day["ended_ms"], day, rows["left_ms"])
        np.maximum.at(self.last_player, day, rows["player"])
        # Nobody comes in, waits or sits down once the house is broke.
        np.maximum.at(self.house_broke_at[0], day, sat)

        known = {"table": table, "group": group, "sat": sat, "may_move": may_move}
        seated = select(rows.block | known, ~never_sat)
        shift = plan.shift_at(seated["table"], seated["sat"])
        opens, closes = plan.opens[shift], plan.closes[shift]
        is_shut = np.zeros(len(rows), bool)
        is_shut[~never_sat] = (seated["sat"] < opens) | (seated["sat"] >= closes)
        rows.require(never(is_shut & ~may_move, "they sat down at a closed table"))
        at = plan.table_day(seated["day"], plan.pool[seated["table"]])
        seated["win_cents"] = seated["start_cents"] - seated["end_cents"]
        for name in SUMS:
            np.add.at(self.least[name], at, seated[name])
        ranges = self._drop(seated), self._add_times(seated, at, closes)
        for name, (least, most) in zip(BOUNDED_SUMS, ranges, strict=True):
            np.add.at(self.least[name], at, least)
            np.add.at(self.leeway[name], at, (most - least).astype(float))

    def _check_own_code(self, rows: Rows, group: Ints, spare_ms: Ints) -> None:
        """Check the columns that only a behaviour or a process can set."""
        plan = self._plan
        longest = np.where(plan.has_behaviour[group] & plan.moves[group], spare_ms, 0)
        is_named = (rows["person_id"] >= 0) & bool(plan.case.processes)
        person = np.where(is_named, rows["person_id"], -1 - rows["player"])
        rows.require(
            rows.equal("break_ms", rows["break_ms"].clip(0, longest), "their visit has room for"),
            rows.equal("person_id", person, "for a guest whom no process named it is"),
        )

    def _check_figures(self, rows: Rows, group: Ints, table: Ints, may_move: Flags) -> None:
        plan, has_sat, rebate = self._plan, table >= 0, rows["rebate_cents"]
        has_layout = plan.has_layout(group, table) | (may_move & plan.has_some_layout[group])
        sittings = np.where(may_move & has_sat, rows["sittings"].clip(1), has_sat)
        theo = np.where(has_sat, rows["theo_cents"], 0)
        earned = plan.given_back(group, theo, rows["start_cents"] - rows["end_cents"])
        has_luck = has_sat & (plan.rebate[0, group] > 0) & ~plan.only_machines[group]
        rows.require(
            rows.equal("sittings", sittings, "their table makes that"),
            never(~has_layout & (rows["wagers"] != rows["rounds"]), "wagers and rounds differ"),
            rows.equal("theo_cents", theo, "without a seat it is"),
            *(rows.equal(name, cents, "their visit earns") for name, cents in earned.items()),
            rows.equal(
                "expected_rebate_cents",
                np.where(has_luck, rows["expected_rebate_cents"], rebate),
                "no luck is taken out of theirs, and their rebate is",
            ),
        )

    def _add_times(self, seated: Block, at: Ints, closes: Ints) -> tuple[Ints, Ints]:
        """Note when they stood up, and return the least and the most time that they sat."""
        day, sat, latest = seated["day"], seated["sat"], seated["left_ms"]
        # They stand up before they cash out, and `cashier_ms` may be all or none of that.
        earliest = np.where(seated["end_cents"] > 0, latest - seated["cashier_ms"], latest)
        may_move, own = seated["may_move"], self._plan.table_day(day, seated["table"])
        np.maximum.at(self._last_stood[0], own, np.where(may_move, 0, earliest))
        np.maximum.at(self._last_stood[1], at, latest)
        # When the house goes broke, they stay only for the round under way and for cashiers.
        still_open = latest - seated["cashier_ms"] - self._plan.longest_round[seated["table"]]
        # Contract bets can take any time to play out.
        still_open = np.where(self._plan.bets_last[seated["table"]], sat, still_open)
        np.maximum.at(self.house_broke_at[0], day, still_open)
        np.maximum.at(self.house_broke_at[1], day, latest)
        until = np.where(self._house_broke[day], still_open, earliest)
        least, most = ((np.minimum(end, closes) - sat).clip(0) for end in (until, latest))
        # A mover may have spent any of the visit at a table that had closed.
        present = latest - sat - seated["break_ms"]
        return np.where(may_move, 0, least), np.where(may_move, present, most)

    @property
    def last_stood(self) -> Ints:
        """Return the earliest and the latest time at which each day's tables can have emptied."""
        earliest, latest = self._last_stood
        latest = latest.reshape(len(self._house_broke), len(self._plan.tables))
        return np.array([earliest, latest[:, self._plan.pool].ravel()])

    def _drop(self, seated: Block) -> tuple[Ints, Ints]:
        """Return bounds on each drop, which covers the most that was lost and staked at once."""
        plan, table, group = self._plan, seated["table"], seated["group"]
        start, handle = seated["start_cents"], seated["handle_cents"]
        is_carried_over = seated["arrived_ms"] < 0  # and so they may hold chips already
        loss, rounds = start - seated["end_cents"], seated["rounds"].clip(1)
        in_doubt = seated["may_move"] | plan.may_buy_in_vain[group] | plan.limits_change
        in_doubt |= is_carried_over
        top_stake = np.minimum(plan.max_bet[table], handle - (rounds - 1) * plan.min_bet[table])
        # At worst all the losses came first. It took at least this much to win the payouts.
        winning_stakes = (handle - loss) // plan.top_return[group, plan.pit[table]]
        deepest_loss = np.minimum(handle - winning_stakes, plan.most_loss[group] - 1)
        worst = np.minimum(deepest_loss + top_stake, handle)
        whole_pocket = np.where(handle > 0, start, 0)
        worst = np.where(plan.has_layout(group, table) | in_doubt, whole_pocket, worst)
        # Winnings can pay for a large stake, so only the loss and the first stake are sure.
        first_stake = np.where(in_doubt, 1, plan.min_bet[table].clip(1))
        mildest = np.maximum(loss, np.where(handle > 0, first_stake, 0))
        least, _ = plan.chips_bought(group, mildest, start)
        _, most = plan.chips_bought(group, worst, start)
        return np.where(is_carried_over, 0, least), most
