"""Fits each bank of machines to its meters."""

from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import softmax

from casino.analysis.estimates import Floats
from casino.core.errors import ScenarioError, Where, quote
from casino.core.long_work import long_work
from casino.fitting import meter_readings
from casino.fitting.crowds import (
    Crowd,
    Guests,
    assumed_habits,
    open_seats,
    pit_as_written,
    refuse_overfull,
    rounds_an_hour,
    significant,
    smoothed,
    spelt_cents,
    week_sums,
)
from casino.fitting.parts import Entries, FitPart, Marked, WeekOfHours
from casino.fitting.seating import SeatsTaken
from casino.games.catalogue import Catalogue
from casino.games.family import Playable
from casino.games.pay_tables.slot import LEAST_PAYBACK, variance_span
from casino.reading.tree import from_python
from casino.reading.values import HOUR_MS, HOURS_A_WEEK, WEEK_MS
from casino.records.model import PitMeters, RecordedPit, Records
from casino.scenario.pit_model import Pit
from casino.wording.amounts import dollars, percent

# What is assumed where the meters cannot tell.
PACE, STAY_MINUTES, SD, OCCUPANCY, PEAK_OCCUPANCY = 600, 20, 8.0, 1 / 3, 0.9
HIT_RATES = (25, 45, 70)  # in percent. The first that allows the deviation is taken
MOST_STAKE_MISS, MOST_HOLD_MISS = 0.03, 0.03  # as shares of the meters' own
# An hour of the week with no play is taken as closed if the others have so many busy readings each.
LEAST_BUSY_READINGS = 20
# Stakes go by the hour only if odd and even weeks agree on it this well, and it is this large.
LEAST_AGREEMENT, LEAST_SWING = 0.4, 0.08
MOST_VISITS_TO_CHECK = 80_000  # in a trial of every bank, so that hundreds of banks stay cheap
UNKNOWNS = (
    "Meters do not tell bankrolls or buy-ins. Guests at machines are given enough for their stay, "
    "so the drop there is assumed, and a higher hold does not shorten their play.",
    "Meters do not tell who found a bank full, how long they would wait, or whether they would "
    "take another machine. Each bank has guests of its own, and its machines are equally popular.",
)


def machine_parts(records: Records) -> list[FitPart]:
    """Return a part for each pit that has meters."""
    banks = [(pit, pit.meters) for pit in records.pits.values() if pit.meters]
    if not banks:
        return []
    habits, parts = _floor_habits([meters for _, meters in banks]), list[FitPart]()
    with long_work("banks fitted", len(banks)) as advance:
        for recorded, meters in banks:
            crowd = _BankFit(records, recorded, _in_first_bets(meters, recorded), habits).crowd()
            visits = min(crowd.visits_to_check, MOST_VISITS_TO_CHECK / len(banks))
            parts.append(replace(crowd, visits_to_check=visits))
            advance(1)
    return parts


def _in_first_bets(meters: PitMeters, recorded: RecordedPit) -> PitMeters:
    """Take out the doubles and raises, which a meter counts in its handle but a `stake` lacks."""
    wager = float(recorded.pit.game.bets[0].mean_wager) if recorded.pit else 1
    if wager == 1:
        return meters
    rows = meters.readings
    return replace(
        meters,
        readings=rows.assign(handle_cents=rows.handle_cents / wager, hold=rows.hold * wager),
        hourly=meters.hourly.assign(handle_cents=meters.hourly.handle_cents / wager),
        hold=meters.hold * wager,
        stake_cents=meters.stake_cents / wager,
    )


class _FloorHabits(NamedTuple):
    is_open: Floats  # by hour of the week
    stake_cents: float  # what is assumed without rounds


def _floor_habits(banks: list[PitMeters]) -> _FloorHabits:
    handles = pd.concat([meters.hourly.handle_cents for meters in banks])
    is_open = (week_sums(handles) > 0) | (week_sums(handles.notna()) == 0)
    busy = sum((meters.readings.handle_cents > 0).sum() for meters in banks)
    if busy < LEAST_BUSY_READINGS * is_open.sum():
        is_open[:] = True
    machine_hours = sum(_machines(meters) * len(meters.hourly) for meters in banks)
    stake = handles.sum() / (machine_hours * is_open.mean() * OCCUPANCY * PACE)
    return _FloorHabits(is_open.astype(float), stake)


def _machines(meters: PitMeters) -> int:
    """Return the most machines at one time, so that one which replaced another counts once."""
    if "table_hours" in meters.hourly:
        return max(1, round(meters.hourly.table_hours.max()))
    return len(meters.machines)


def _metered_pace(pit: Pit) -> float:
    """Return a seat's bets an hour. A meter counts a bet once, however many rounds it lasts."""
    return rounds_an_hour(pit) / float(pit.game.bets[0].mean_rounds)


class _BankFit:
    """Works out one bank, step by step. It keeps what the meters could not tell."""

    def __init__(
        self, records: Records, recorded: RecordedPit, meters: PitMeters, habits: _FloorHabits
    ) -> None:
        self._records, self._recorded = records, recorded
        self._meters, self._habits = meters, habits
        self._name, self._file = recorded.name, records.exports["meters"].file
        self._has_rounds = bool(meters.stake_cents > 0)
        self._unknowns = list(UNKNOWNS)
        self._weeks = week_sums(meters.hourly.handle_cents.notna())
        self._is_open = habits.is_open
        if "table_hours" in meters.hourly:
            is_listed = (week_sums(meters.hourly.table_hours) > 0) | (self._weeks == 0)
            self._is_open = self._is_open * is_listed

    def crowd(self) -> Crowd:
        meters, recorded, name = self._meters, self._recorded, self._name
        game = recorded.pit.game if recorded.pit else self._stand_in()
        table = self._table(game)
        pit = pit_as_written(self._records, recorded, table, game)
        seats, play = open_seats(pit), self._play_by_hour()
        # What each open seat did in the busiest hour, in rounds or else in cents.
        peak = (play / np.maximum(seats, 1))[seats > 0].max(initial=0)
        played = meter_readings.rounds_by_period(meters, self._is_open)
        if "pace" not in recorded.stated:
            table["pace"] = self._pace(pit, played, peak)
            pit = pit_as_written(self._records, recorded, table, game)
        pace = _metered_pace(pit)
        minutes = meter_readings.measured_stay(played, pace * pit.seats) if played else None
        stay = Marked(STAY_MINUTES, "assumed")
        if minutes and pit.seats == 1:
            stay = Marked(minutes, "measured", "roughly, from the runs of busy periods")

        stake = meters.stake_cents if self._has_rounds else self._assumed_stake(pit, peak)
        wanted = play / pace if self._has_rounds else play / pace / stake
        refuse_overfull(pit, wanted, seats, self._file, "'pace', 'count', limits or opening hours")
        # The last round is finished, which adds half a round to the mean stay.
        seating = SeatsTaken(seats, stay.value / 60 + 0.5 / pace)
        arrivals = self._arrivals(seating, wanted)

        sd = meter_readings.measured_sd(meters, pace * seating.stay_hours)
        games = {}
        if recorded.pit:
            self._compare_holds(pit, stake)
        else:
            games[game.name] = _slot(self._hold(pit, stake), sd)
        habits = assumed_habits(pit, stay, meters.hold, max(sd or SD, 1))
        if not pit.min_bets.is_steady:
            habits["priced_out_at"] = Marked("never", "assumed", "meters show only who played")
        groups = {
            group: Guests(guests.share, guests.keys | habits)
            for group, guests in self._groups(pit, stake, seating, arrivals.value).items()
        }
        settled = Entries(games, {name: table}, unknowns=self._unknowns)
        return Crowd(pit, settled, groups, seating, arrivals, wanted.sum(), is_by_rounds=True)

    def _stand_in(self) -> Playable:
        """Return a machine with the bank's hold, to stand for its game until that is fitted."""
        name, hold = f"{self._name}_slot", self._meters.hold
        while name in self._records.games:
            name += "_fitted"
        if not 0 <= hold < LEAST_PAYBACK:
            raise ScenarioError(
                f"the machines of {quote(self._name)} hold {percent(hold)}, which 'kind: slot' "
                "cannot; correct their hold, or claim them under 'pits' and give their 'game'",
                Where(self._file),
            )
        definition = from_python({"kind": "slot", "hold": f"{hold:.3%}"}, self._file)
        return Catalogue(False, []).build(name, definition)[0]

    def _table(self, game: Playable) -> dict[str, Marked]:
        machines = _machines(self._meters)
        table = {
            "game": Marked(game.name, "stated" if self._recorded.pit else "measured"),
            "count": Marked(machines, "measured"),
        }
        if not self._is_open.all():
            counts = WeekOfHours([machines if is_open else 0 for is_open in self._is_open])
            table["count"] = Marked(counts, "measured", "closed in hours that never had play")
        if game.style.seats > 1:
            table["seats"] = Marked(1, "assumed", "a meter is taken for one seat")
        if game.style.price_cents > (self._meters.machines.stake_cents.min() or 0):
            table["min_bet"] = Marked(0.01, "assumed", "some stakes were below the game's own")
        return table

    def _play_by_hour(self) -> Floats:
        """Return the usual rounds in each hour of the week or, without rounds, the handle."""
        meters = self._meters
        amounts = meters.hourly.rounds if self._has_rounds else meters.hourly.handle_cents
        totals = week_sums(amounts)
        if meters.period_hours > 24:
            return np.full(HOURS_A_WEEK, amounts.mean())
        if meters.period_hours > 1:
            usual = np.full(HOURS_A_WEEK, amounts.mean())
            return np.asarray(np.divide(totals, self._weeks, out=usual, where=self._weeks > 0))
        readings = meters.readings.rounds if self._has_rounds else meters.readings.handle_cents
        lump = (readings**2).sum() / readings.sum() if readings.any() else 1
        return self._is_open * smoothed(totals, self._weeks * self._is_open, lump)

    def _pace(self, pit: Pit, played: meter_readings.RoundsByPeriod | None, peak: float) -> Marked:
        lasting = float(pit.game.bets[0].mean_rounds)
        if played and (found := meter_readings.measured_pace(played)):
            pace = max(1, round(max(found / pit.seats, peak) * lasting))
            return Marked(f"{pace}/h", "measured", "in the busiest periods")
        usual, needed = round(rounds_an_hour(pit)), ceil(peak * lasting / PEAK_OCCUPANCY)
        if self._has_rounds and needed > usual:
            return Marked(f"{needed}/h", "assumed", "enough for the rounds")
        return Marked(f"{usual}/h", "assumed")

    def _assumed_stake(self, pit: Pit, peak_cents: float) -> float:
        self._unknowns.append(
            "Without rounds, meters do not tell stakes or how busy the machines were. Their "
            "handle and expected win are fitted, but their rounds and seat-hours are assumed."
        )
        least = peak_cents / _metered_pace(pit) / PEAK_OCCUPANCY
        stake = ceil(significant(max(self._habits.stake_cents, least), 2))
        return max(min(stake, *pit.max_bets.values), *pit.min_bets.values, 1)

    def _arrivals(self, seating: SeatsTaken, wanted: Floats) -> Marked:
        if self._recorded.has_hourly_shape:
            return Marked(seating.arrivals_for(wanted), "adjusted", "to each hour's play")
        within = "the week" if self._meters.period_hours > 24 else "each reading's period"
        self._unknowns.append(
            f"These meters do not tell the busy hours. Play is assumed to be even through "
            f"{within}, so peaks and queues are understated."
        )
        if seating.seats.any():  # it all took place while the pit was open
            totals = wanted * seating.seats
            wanted = totals * wanted.sum() / (totals.sum() or 1)
        remark = f"to the totals; an even shape through {within} is assumed"
        return Marked(seating.steady_arrivals_for(wanted), "adjusted", remark)

    def _hold(self, pit: Pit, stake: float) -> float:
        """Return the game's own hold. That of the meters is what a jackpot leaves of it."""
        if not pit.jackpot:
            return self._meters.hold
        cost = pit.jackpot.cost_of_wager(pit.game, pit.game.bets[0], Fraction(stake))
        return self._meters.hold + float(cost) / stake

    def _compare_holds(self, pit: Pit, stake: float) -> None:
        hold, edge = self._hold(pit, stake), float(pit.game.bets[0].edge)
        if abs(edge - hold) > MOST_HOLD_MISS * abs(hold):
            self._unknowns.append(
                f"The game stated for {self._name} holds {percent(edge)}, but its meters call for "
                f"{percent(hold)}, so its expected win differs. Remove its 'game' to use theirs."
            )

    def _groups(
        self, pit: Pit, stake: float, seating: SeatsTaken, arrivals: Floats
    ) -> dict[str, Guests]:
        """Return one group or, if stakes go by the hour, one for the low and one for the high."""
        name = f"{self._name}_guests"
        if not self._has_rounds:
            return {name: Guests(1.0, {"stake": Marked(spelt_cents(stake), "assumed")})}
        mix = self._mix(pit, seating.seat_hours(arrivals))
        low, high = mix[mix.index <= stake], mix[mix.index > stake]
        is_steady = pit.min_bets.is_steady and pit.max_bets.is_steady
        if low.empty or high.empty or not is_steady or not _stakes_go_by_hour(self._meters):
            return {name: Guests(1.0, _stake_key(mix))}
        lower, higher = (np.average(each.index, weights=each) for each in (low, high))
        hourly = self._meters.hourly
        rounds, lump = week_sums(hourly.rounds), _metered_pace(pit) * seating.stay_hours
        by_hour = smoothed(week_sums(hourly.handle_cents) / stake, rounds / lump, lump) / lump
        # Guests arrive about a stay before the play that they bring.
        hours = np.arange(HOURS_A_WEEK)
        stakes = np.interp(hours + seating.stay_hours, hours, stake * by_hour, period=HOURS_A_WEEK)
        shares, total = (stakes - lower) / (higher - lower), seating.seat_hours(arrivals).sum()

        def excess(shift: float) -> float:
            theirs = seating.seat_hours(arrivals, np.clip(shares + shift, 0, 1)).sum() / total
            return float(lower + theirs * (higher - lower) - stake)

        shares = np.clip(shares + brentq(excess, -shares.max(), 1 - shares.min()), 0, 1)
        return {
            f"{self._name}_low_stakes": Guests(1 - shares, _stake_key(low)),
            f"{self._name}_high_stakes": Guests(shares, _stake_key(high)),
        }

    def _mix(self, pit: Pit, seat_hours: Floats) -> pd.Series:
        """Return the share of each stake. Within the pit's limits, their mean is the meters'."""
        rounds, stake = meter_readings.measured_stakes(self._meters), self._meters.stake_cents
        rounds = rounds.groupby(
            [max(1, round(significant(each, 2))) for each in rounds.index]
        ).sum()
        if not rounds.index[0] < stake < rounds.index[-1]:
            near = {max(1, floor(stake)), ceil(stake)}
            rounds = pd.Series(1.0, sorted(near))
        stakes, times = rounds.index.to_numpy(), range(0, WEEK_MS, HOUR_MS)
        placed = [np.clip(stakes, pit.min_bets.at(ms), pit.max_bets.at(ms)) for ms in times]
        means = np.average(placed, axis=0, weights=seat_hours + 1e-12)

        def tilted(power: float) -> Floats:
            return np.asarray(softmax(np.log(rounds.to_numpy()) + power * means / means.max()))

        def excess(power: float) -> float:
            return float(tilted(power) @ means / stake - 1)

        far = 1e6
        power = brentq(excess, -far, far) if excess(-far) < 0 < excess(far) else 0
        if abs(excess(power)) > MOST_STAKE_MISS:
            nearest = round(stake * (1 + excess(power)))
            raise ScenarioError(
                f"the mean stake at {quote(self._name)} is {stake / 100:,.4g} dollars, but its "
                f"limits make that {dollars(nearest)}; correct its 'min_bet' "
                "or 'max_bet', or the meters' 'handle', 'rounds' or 'amounts'",
                Where(self._file),
            )
        return pd.Series(tilted(power), stakes).loc[lambda shares: shares > 1e-7]


def _stakes_go_by_hour(meters: PitMeters) -> bool:
    """Return whether the mean stake rises and falls alike in the odd weeks and the even."""
    hourly = meters.hourly
    is_odd = (hourly.index - hourly.index[0]).days // 7 % 2 == 1
    halves = [hourly[is_odd], hourly[~is_odd]]
    rounds = np.array([week_sums(half.rounds) for half in halves])
    handles = np.array([week_sums(half.handle_cents) for half in halves])
    is_played = (rounds * handles).all(axis=0)
    if meters.period_hours > 1 or is_played.sum() < meter_readings.LEAST_READINGS:
        return False
    logs = np.log(handles[:, is_played] / rounds[:, is_played])
    (odd, both), (_, even) = np.cov(logs, aweights=rounds.sum(axis=0)[is_played])
    return bool(both > max(LEAST_SWING**2, LEAST_AGREEMENT * sqrt(odd * even)))


def _stake_key(mix: pd.Series) -> dict[str, Marked]:
    weights = {
        spelt_cents(stake): significant(100 * share / mix.sum(), 3) for stake, share in mix.items()
    }
    stake = {"choice": weights} if len(weights) > 1 else next(iter(weights))
    return {"stake": Marked(stake, "measured")}


def _slot(hold: float, sd: float | None) -> dict[str, Marked]:
    """Return the game with this hold, and with the deviation nearest to `sd` that it can have."""
    spelt = f"{significant(100 * hold, 4):g}"
    exact, wanted = Fraction(spelt) / 100, significant(sd or SD, 2)
    for hit_rate in (rate for rate in HIT_RATES if rate < 100 * (1 - exact)):
        least, most = map(sqrt, variance_span(exact, Fraction(hit_rate, 100)))
        if wanted >= least:
            break
    possible = min(max(wanted, ceil(10 * least) / 10), floor(most))
    deviation = Marked(possible, "measured", "from the win") if sd else Marked(possible, "assumed")
    if sd and possible != wanted:
        deviation = Marked(possible, "adjusted", f"the nearest possible to the measured {wanted:g}")
    return {
        "kind": Marked("slot", "assumed", "a stand-in for the real pay tables"),
        "hold": Marked(f"{spelt}%", "measured", "weighted by handle"),
        "sd": deviation,
        "hit_rate": Marked(f"{hit_rate}%", "assumed"),
    }
