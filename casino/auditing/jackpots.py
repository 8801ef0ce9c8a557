"""Rebuilds each meter from the stakes, and checks every jackpot that the log says was paid."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np

from casino.analysis.meters import Meters, is_jackpot
from casino.auditing.floor_plan import FloorPlan
from casino.auditing.rows import Batch, Check, Figures, Flags, Floats, Ints, Rows, allows, never
from casino.auditing.secret_points import SecretPoints
from casino.auditing.sums import Accounts, RowAbove, share_of
from casino.core.errors import quote
from casino.core.money import UNLIMITED

# A jackpot's row repeats these from the wager that won it.
ALIKE = ("replication", "time_ms", "table_round", "player", "round")
ALIKE_TEXTS = ("table", "game", "group", "outcome")
METER_COLUMNS = ("meter_cents", "handle_cents", "jackpot_cents")


class JackpotsAudit:
    def __init__(self, plan: FloorPlan, days: int) -> None:
        self._plan, self.meters, self._above = plan, Meters(plan.case), RowAbove()
        self._numbers = {each.logged_name: at for at, each in enumerate(plan.case.jackpots)}
        self._by_top_award = np.array([each.by_top_award for each in plan.case.jackpots] + [False])
        self._points = {
            at: SecretPoints(plan.case, each)
            for at, each in enumerate(plan.case.jackpots)
            if each.must_hit_by
        }
        # The last entry of each day is for the tables that feed no meter.
        self._seeds = np.array([*(each.seed for each in plan.case.jackpots), 0])
        self._showing = np.tile([*(each.meter for each in plan.case.jackpots), 0], days)

    def wagers(self, blocks: Iterable[Rows]) -> Iterator[Rows]:
        """Yield the rows that are wagers, each with the `jackpot` that it won and its `growth`.

        Where there are jackpots, each also has its meter's `Readings`.
        """
        if not self._numbers:
            for rows in blocks:
                rows.block["jackpot"] = rows.block["growth"] = np.zeros(len(rows), np.int64)
                yield rows
            return
        for block, following in pairwise(chain(map(self._checked, blocks), [None])):
            if block and (wagers := self._joined(block, following)):
                yield wagers

    def _joined(self, rows: Rows, following: Rows | None) -> Rows:
        """Return the wagers with their jackpots, one of which may begin the following block."""
        is_won, prize = (
            np.append(rows[name][1:], following[name][0] if following else False)
            for name in ("is_prize", "payout_cents")
        )
        readings = self.meters.follow(rows.block, is_won)
        meter = readings.meter

        def fault(row: int) -> str:
            return f"its jackpot paid {prize[row]}, but the meter stood at {meter[row]}"

        rows.require((is_won & (prize != meter), fault))
        rows.block.update(jackpot=np.where(is_won, prize, 0), is_won=is_won, **readings._asdict())
        wagers = rows.only(~rows["is_prize"])
        fed = self.meters.fed_by(wagers.block) % len(self._seeds)
        for number, points in self._points.items():
            if (feeds := fed == number).any():
                points.check_wagers(wagers.only(feeds))
        seed = wagers.block["seed"] = self._seeds[fed]
        after = np.where(wagers["is_won"], seed, wagers["meter"])
        accounts = Accounts(wagers["day"] * len(self._seeds) + fed)
        wagers.block["growth"] = accounts.rise(self._showing, after)
        return wagers

    def mean_prizes(self, wagers: Rows, bets: Ints) -> Floats:
        return self.meters.luck(wagers.block, bets, wagers["meter"], wagers["point_chance"])[0]

    def expected_cost(self, wagers: Rows, bets: Ints) -> tuple[Floats, Floats]:
        """Return what each wager put on its meter and is due of a new seed, and its variance."""
        at_stake = wagers["seed_at_stake"]
        no_luck = wagers["growth"] + np.where(wagers["is_won"], wagers["meter"] - at_stake, 0)
        seed_due, variance = self.meters.luck(wagers.block, bets, at_stake, wagers["point_chance"])
        return no_luck + seed_due, variance

    def _checked(self, rows: Rows) -> Rows:
        above, is_prize = self._above, is_jackpot(self._plan.case, rows.block)
        rows.block["is_prize"], prize = is_prize, rows["payout_cents"]
        differs = np.zeros(len(rows), bool)
        for name in ALIKE:
            differs |= above(name, rows[name]) != rows[name]
        for name in ALIKE_TEXTS:
            differs |= above.differs(name, rows[name])
        differs |= above("is_prize", is_prize.astype(np.int64)) != 0
        balance, house = (above(name, rows[name]) for name in ("balance_cents", "house_cents"))
        if not is_prize.any():
            return rows
        faults = {
            "a jackpot does not come right after the wager that won it": differs,
            "this table does not feed that jackpot": (
                rows.numbered("bet", self._numbers) != self.meters.fed_by(rows.block)
            ),
            "a jackpot has no stake": (rows["stake_cents"] != 0) | (rows["initial_cents"] != 0),
            "balance_cents does not rise by the jackpot": rows["balance_cents"] != balance + prize,
            "house_cents does not fall by the jackpot": rows["house_cents"] != house - prize,
        }
        rows.require(*(never(is_prize & bad, fault) for fault, bad in faults.items()))
        return rows

    def check_top_awards(self, wagers: Rows, is_top: Flags) -> None:
        if self._numbers:
            by_top_award = self._by_top_award[self.meters.fed_by(wagers.block)]
            is_won = wagers["is_won"]
            wagers.require(
                never(by_top_award & is_top & ~is_won, "the top award won no jackpot"),
                never(by_top_award & ~is_top & is_won, "only the top award wins the jackpot"),
            )


def check_growth(plan: FloorPlan, hours: Rows, table: Ints) -> Check:
    """Return the check that an hour's stakes and jackpots bound the growth of its meter."""
    paid, wagers, seed = hours["jackpot_cents"], hours["wagers"], plan.seed[table]
    # A meter shows whole cents, so each wager adds its share give or take a cent.
    put_on = hours["handle_cents"] * plan.contribution[table]
    leeway = np.where(seed == UNLIMITED, 0, wagers)
    most_wins = np.minimum(paid // seed.clip(1), wagers)
    # A meter stops at the amount by which it must hit, whatever the winning stake.
    least_put_on = np.where(plan.must_hit[table] & (paid > 0), 0, put_on - leeway)
    least = least_put_on - paid + np.where(paid > 0, seed, 0)
    most = put_on + leeway - paid + seed * most_wins
    rounding = np.abs(put_on) * 1e-12
    return hours.between("meter_cents", least - rounding, most + rounding, "the play")


def check_meters(plan: FloorPlan, batch: Batch, hours: Figures) -> None:
    """Check each meter's growth by day. The handle settles it on a day when nobody won."""
    pits = plan.case.tables.values()
    for jackpot in plan.case.jackpots:
        feeds = np.array([pit.jackpot == jackpot for pit in pits], bool)
        growth, handle, paid = (hours[name][:, feeds].sum(axis=1) for name in METER_COLUMNS)
        most = share_of(handle, *jackpot.contribution.as_integer_ratio())
        least = np.where(paid > 0, jackpot.seed - jackpot.meter, most)
        if not jackpot.seed:  # an empty meter can be won, and its fraction of a cent is then lost
            least = np.minimum(least, 0)
        if (is_wrong := (growth < least) | (growth > most)).any():
            day = int(is_wrong.argmax())
            fault = f"meter_cents of {quote(jackpot.name)} adds up to {growth[day]}, "
            fault += f"but the handle {allows(least[day], most[day])}"
            raise batch.fault("hours", day, fault)
        if jackpot.must_hit_by:
            points = SecretPoints(plan.case, jackpot)
            totals = batch.replications, paid.tolist(), growth.tolist(), most.tolist()
            for day, figures in enumerate(zip(*totals, strict=True)):
                if not points.can_give(*figures):
                    fault = f"the secret points of {quote(jackpot.name)} cannot give jackpot_cents "
                    fault += f"of {paid[day]} and meter_cents of {growth[day]}"
                    raise batch.fault("hours", day, fault)
