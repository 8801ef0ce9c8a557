"""Joins ratings into visits, and sorts the visits into groups by first pit and by stake."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from casino.fitting.rated_pits import RatedPit
from casino.records.hours import seconds, week_hours
from casino.records.model import RecordedPit

LONGEST_BREAK = pd.Timedelta(minutes=30)  # within one visit
NEAR_CLOSING = pd.Timedelta(minutes=3)
TIERS, MIDDLE = range(3), 1
TIER_RANKS = (0.45, 0.8)  # among a pit's stakes, at which the middle and the high tier begin
LEAST_VISITS = 150  # of a tier
LEAST_MOVES, MOST_OTHER_PITS = 10, 3  # of a group, which keep the scenario short
HARMLESS_CHIPS = 0.05  # that are known to have been brought, as a share of the drop


def sittings_in_visits(pits: Sequence[RatedPit], may_move: bool) -> pd.DataFrame:
    """Return every sitting, with those of a visit in order, and with these further columns:

    - `pit`, and `home`, the pit at which its visit began, both as positions in `pits`;
    - `visit`, `is_first` and `tier`;
    - `hours`, `handle_cents` and `stake_cents`, which is what one bet must be to give that handle;
    - `is_broke`, if the visit ended here with all its chips lost;
    - `is_cut_short`, if that or a table's closing ended it, so that the stay was at least so long.
    """
    rows = _in_visits([_of_pit(pit) for pit in pits], may_move)
    visits = rows.groupby("visit")
    rows["home"] = visits.pit.transform("first")
    rows["tier"] = np.digitize(visits.stake_rank.transform("mean").fillna(0.5), TIER_RANKS)

    bought, lost = (visits[column].transform("sum") for column in ("buy_in_cents", "win_cents"))
    is_last = ~rows.visit.duplicated(keep="last")
    rows["is_broke"] = is_last & _is_chipless(bought, lost, rows.least_cents)
    rows["is_cut_short"] |= rows.is_broke
    rows["spent_cents"] = np.maximum(bought, lost)

    is_rare = _is_rare_move(rows)
    rows["visit"] = rows.visit.mask(is_rare, -1 - rows.index.to_series())
    rows["home"] = rows.home.mask(is_rare, rows.pit)
    rows["is_first"] = ~rows.visit.duplicated()
    _merge_thin_tiers(rows)
    return rows


def _is_chipless(bought: pd.Series, lost: pd.Series, least_cents: pd.Series) -> pd.Series:
    return (bought > 0) & (lost > 0) & (bought - lost < least_cents)


def shares_chipless(ratings: pd.DataFrame, pits: Sequence[RatedPit]) -> dict[str, float]:
    """Return the share of each group's visits that a model's `ratings` show to end chipless."""
    visits = ratings.groupby(["replication", "player"])
    ends = visits[["group", "pit", "reason"]].last().astype(str)
    bought, lost = visits.drop_cents.sum(), visits.win_cents.sum()
    is_chipless = _is_chipless(bought, lost, ends.pit.map({p.name: p.least_cents for p in pits}))
    is_chipless |= ends.reason == "broke"  # though some keep chips too few for their next round
    is_whole = (bought > 0) & ~visits.is_carried.any()
    return dict(is_chipless[is_whole].groupby(ends.group[is_whole]).mean())


def _in_visits(by_pit: Sequence[pd.DataFrame], may_move: bool) -> pd.DataFrame:
    rows = pd.concat([sittings.assign(pit=at) for at, sittings in enumerate(by_pit)])
    rows = rows.sort_values(["player", "start"], kind="stable", ignore_index=True)
    free_since = rows.end.groupby(rows.player).cummax().groupby(rows.player).shift()
    goes_on = (rows.player >= 0) & (rows.start - free_since <= LONGEST_BREAK) & may_move
    return rows.assign(visit=(~goes_on).cumsum())


def where_chips_are_brought(pits: Mapping[str, RecordedPit]) -> list[str]:
    """Return the pits whose drop leaves out chips that guests bring, as a model's guests never do.

    The sign is that visits which began there lost more than they bought.
    """
    money, rated = ["buy_in_cents", "win_cents"], {}
    for name, pit in pits.items():
        if pit.ratings and not pit.meters:
            rated[name] = pit.ratings.sittings[["player", "start", "end", *money]]
    if not rated:
        return []
    visits = _in_visits(list(rated.values()), may_move=True).groupby("visit")
    bought, lost, home = *(visits[column].sum() for column in money), visits.pit.first()
    drops, brought = (each.groupby(home).sum() for each in (bought, (lost - bought).clip(lower=0)))
    return [list(rated)[at] for at in drops.index[(drops > 0) & (brought > HARMLESS_CHIPS * drops)]]


def _of_pit(pit: RatedPit) -> pd.DataFrame:
    rows = pit.sittings.drop(columns="table")
    # A bet that lasts is staked once for several rounds.
    stakes = rows.average_bet_cents * float(pit.bet.mean_rounds)
    before, after = (pit.tables[week_hours(rows.end + way * NEAR_CLOSING)] for way in (-1, 1))
    return rows.assign(
        hours=(seconds(rows.end) - seconds(rows.start)) / 3600,
        handle_cents=rows.rounds * rows.average_bet_cents,
        stake_cents=stakes,
        stake_rank=(stakes.rank() - 0.5) / len(stakes),
        least_cents=pit.least_cents,
        is_cut_short=after < before,
    )


def _is_rare_move(rows: pd.DataFrame) -> pd.Series:
    """Return the sittings at pits to which their group seldom goes. Each is taken as a visit."""
    keys = ["home", "tier", "pit"]
    moves = rows[rows.pit != rows.home].groupby(keys).size()
    places = moves.groupby(["home", "tier"]).rank(method="first", ascending=False)
    rare = moves.index[(moves < LEAST_MOVES) | (places > MOST_OTHER_PITS)]
    return pd.Series(pd.MultiIndex.from_frame(rows[keys]).isin(rare), rows.index)


def _merge_thin_tiers(rows: pd.DataFrame) -> None:
    for home, firsts in rows[rows.is_first].groupby("home"):
        visits = np.bincount(firsts.tier, minlength=len(TIERS))
        merged = np.where(visits < LEAST_VISITS, MIDDLE, TIERS)
        if visits[merged == MIDDLE].sum() < LEAST_VISITS and (merged != MIDDLE).any():
            merged[merged == MIDDLE] = merged[merged != MIDDLE][0]
        at_home = rows.home == home
        rows.loc[at_home, "tier"] = merged[rows.tier[at_home]]
