"""What one case earned, how badly it can go, and how far the figures can be trusted."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan, nan, sqrt

import numpy as np

from casino.analysis import luck
from casino.analysis.counters import CounterFigures, counters
from casino.analysis.estimates import (
    Estimate,
    Floats,
    Measured,
    Moments,
    Ratio,
    by_replication,
    proportion,
)
from casino.analysis.means import WHOLE_VISITS, Means, mean_earnings, means_of, totals
from casino.analysis.meters import Meters, is_jackpot
from casino.analysis.periods import Period, period_of
from casino.analysis.quantiles import quantiles, size_for_both_ends
from casino.analysis.queues import Queues, queues
from casino.analysis.trust import Measure
from casino.core.money import UNLIMITED
from casino.floor.stopping import BROKE, REASONS
from casino.scenario.model import Case
from casino.store.reading import Run
from casino.store.tables import Block, select
from casino.wording.amounts import dollars, stated_percent
from casino.wording.keywords import mention

WIN_LEVELS = (0, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 1)
RESERVE_LEVELS = (0.99, 0.999)
FEW_REPLICATIONS = 30


@dataclass(frozen=True)
class GameSummary:
    """Means a replication, in cents. All but `expected` are of what was seen."""

    wagers: float
    handle: float
    win: Estimate
    theo: float
    expected: Estimate  # with no value if it rests on rare outcomes and cannot be calculated
    is_calculated: bool = False  # in whole or in part
    luck_sd: float = nan  # of the win less the meters' growth, in a single logged replication


@dataclass(frozen=True)
class Summary:
    """Money is in cents, and is a mean a replication."""

    case: Case
    replications: int
    games: dict[str, GameSummary]
    total: GameSummary
    profit: Estimate
    expected_profit: Estimate
    median_profit: Estimate
    expected_result: Estimate  # the players', a visit
    rare_outcomes: list[str]  # that the mean win rests on, so that the median must lead
    mean_earnings: Floats | None  # by round from 0, where every group's are calculated
    meter_growth: Estimate | None
    liability: Estimate | None  # what the meters show at the close
    given_back: dict[str, Estimate]  # by column of `runs`, for those that the case has
    win_quantiles: dict[float, Estimate]
    losing: Estimate
    house_broke: Estimate
    reserve: dict[float, Estimate]
    reserves_cut_off: set[float]  # the levels whose reserve is more than the bankroll
    asked_reserve: float | None  # the level that the user asked for
    deepest_loss: int  # at the worst moment of the worst replication
    broke: Estimate
    visits_with_a_bet: int
    endings: dict[str, Counter[str]]  # by group
    queues: Queues | None
    counters: dict[str, CounterFigures]  # by group
    cautions: list[str]
    reserve_cautions: list[str]  # those of `cautions` that concern only the reserve

    @property
    def period(self) -> Period:
        return period_of(self.case)

    @property
    def median_win(self) -> Estimate:
        return self.win_quantiles[0.5]

    @property
    def is_calculated(self) -> bool:
        return self.total.is_calculated

    @property
    def visits(self) -> int:
        return sum(ends.total() for ends in self.endings.values())


def summarise(run: Run, at: int) -> Summary:
    means, days = means_of(run, at), run.replications[at]
    case, sums, loss, losing = means.case, defaultdict[str, Moments](Moments), Ratio(), 0
    for piece in totals(run, at):
        for name in ("win", "profit", "expected_win", "expected_profit"):
            sums[name].add(piece[name])
        loss.add(piece["expected_loss"], piece["visits"])
        losing += int((piece["win"] < 0).sum())
    of_win, of_profit = map(means.expected_judgement, ("expected_win", "expected_profit"))
    games = _games(run, means)
    each = games.values()
    total = GameSummary(
        wagers=sum(game.wagers for game in each),
        handle=sum(game.handle for game in each),
        win=means.seen("win_cents", sums["win"].estimate),
        theo=sum(game.theo for game in each),
        expected=of_win.expected(sums["expected_win"].estimate),
        is_calculated=means.is_calculated() and of_win.holds,
        luck_sd=sqrt(sum(game.luck_sd**2 for game in each)),
    )
    broke, endings, anyone_waited = endings_of(run, case)
    reserves, cut_off = reserve(run, at)
    reserve_cautions = list(_reserve_cautions(run, means, reserves))
    paid, liability = _paid_out(run, means), None
    if growth := paid.pop("meter_cents", None):
        at_close = growth.plus(sum(jackpot.meter for jackpot in case.jackpots))
        liability = at_close.at_least(sum(jackpot.seed for jackpot in case.jackpots))
    return Summary(
        case=case,
        replications=days,
        games=games,
        total=total,
        profit=means.seen("profit_cents", sums["profit"].estimate),
        expected_profit=of_profit.expected(sums["expected_profit"].estimate),
        median_profit=median_profit(run, at),
        expected_result=-of_win.per(loss.bottom / days).expected(loss.estimate(days)),
        rare_outcomes=_rare_outcomes(means),
        mean_earnings=mean_earnings(case, means.calculated),
        meter_growth=growth,
        liability=liability,
        given_back=paid,
        win_quantiles=quantiles(lambda: run.column("runs", "win_cents", at), WIN_LEVELS),
        losing=proportion(losing, days),
        house_broke=house_broke(run, at),
        reserve=reserves,
        reserves_cut_off=cut_off,
        asked_reserve=run.asked_reserve,
        deepest_loss=max(-int(low.min()) for low in run.column("runs", "lowest_cents", at)),
        broke=broke.share(days),
        visits_with_a_bet=int(broke.bottom),
        endings=endings,
        queues=queues(run, at) if anyone_waited or case.has_arrivals else None,
        counters=counters(run, case),
        cautions=[*run.old_rules, *_cautions(means), *reserve_cautions],
        reserve_cautions=reserve_cautions,
    )


def _cautions(means: Means) -> Iterator[str]:
    """Yield what a reader must know beside the figures."""
    period, days = period_of(means.case), means.replications
    if days == 1:
        yield (
            f"One {period.noun} is one draw of luck. For means and risks, play more with "
            f"{mention('precision', '2%')} or {mention('replications')}."
        )
    elif days < FEW_REPLICATIONS:
        yield (
            f"Only {period.counted(days)} were played, so the intervals are themselves rough. "
            f"Play more with {mention('precision', '2%')}."
        )
    has_interval, withheld = means.trust.of(Measure.WIN).holds, []
    if not has_interval:
        withheld.append("the win that was seen has no interval")
    if not means.expected_judgement("expected_win").holds:
        withheld.append("no expected win is given")
    if withheld:
        yield (
            f"The {'expected' if has_interval else 'mean'} win rests on "
            f"{' and '.join(_rare_outcomes(means))}, of which {period.counted(days)} show too "
            f"few. So {', and '.join(withheld)}."
        )


def _reserve_cautions(run: Run, means: Means, reserves: dict[float, Estimate]) -> Iterator[str]:
    """Yield why the reserve that the user asked for has no high end, if it has none."""
    if not (level := run.asked_reserve) or not isnan(reserves[level].high):
        return
    name = f"reserve for {stated_percent(level)}"
    if means.replications < (needed := size_for_both_ends(level)):
        yield (
            f"The {name} needs {needed:,} replications for its interval to have both ends. Leave "
            f"out {mention('replications')}, and enough are played."
        )
    else:
        hidden = "the" if isnan(reserves[level].value) else "the high end of the"
        yield (
            f"The house stops when its bankroll of {dollars(means.case.house.bankroll)} is gone, "
            f"which hides {hidden} {name}. To see it, add "
            f"{mention('set', {'house.bankroll': None})}."
        )


def _rare_outcomes(means: Means) -> list[str]:
    if not means.expected_judgement("expected_win").holds:
        return means.trust.rare_outcomes(Measure.EXPECTED_WIN)
    return [] if means.trust.of(Measure.WIN).holds else means.trust.rare_outcomes(Measure.WIN)


def median_profit(run: Run, case: int) -> Estimate:
    if "profit_cents" in run.corrected:
        return Estimate(nan)
    return quantiles(lambda: run.column("runs", "profit_cents", case), [0.5])[0.5]


def house_broke(run: Run, case: int) -> Estimate:
    if "house_broke" in run.corrected:
        return Estimate(nan)
    times = sum(int(block.sum()) for block in run.column("runs", "house_broke", case))
    return proportion(times, run.replications[case])


def reserve(run: Run, case: int) -> tuple[dict[float, Estimate], set[float]]:
    """Return the cash that covers the worst moment of each share of days, and the shares cut off.

    Nobody knows how much deeper a day would have gone once the house was broke. A reserve or an
    end of its interval that falls on such a day is NaN, as it is where days are too few.
    """
    asked = [run.asked_reserve] if run.asked_reserve else []
    reserves = dict.fromkeys(sorted([*RESERVE_LEVELS, *asked]), Estimate(nan))
    levels = [level for level in reserves if run.replications[case] >= days_for(level)]
    if not levels or "lowest_cents" in run.corrected:
        return reserves, set()
    found = quantiles(
        lambda: (
            np.where(block["house_broke"], UNLIMITED, -block["lowest_cents"])
            for block in run.scan("runs", "lowest_cents house_broke", case)
        ),
        levels,
    )
    cut_off = {level for level in levels if found[level].value == UNLIMITED}
    for level in set(levels) - cut_off:
        reserves[level] = Estimate(*(nan if each == UNLIMITED else each for each in found[level]))
    return reserves, cut_off


def days_for(level: float) -> int:
    return round(1 / (1 - level))


def _games(run: Run, means: Means) -> dict[str, GameSummary]:
    case, days = means.case, means.replications
    names = list(case.games)
    measures = ("wagers", "handle_cents", "theo_cents", "win_cents", "expected_cents")
    # With one game, `runs` has the same sums in far fewer rows.
    by_table = len(names) > 1 or 0 < len(means.calculated_pits) < len(case.pits)
    game_at = {label: names.index(pit.game.name) for label, pit in case.tables.items()}
    sampled = {label for label, pit in case.tables.items() if pit.name not in means.calculated_pits}

    def measure(block: Block) -> Measured:
        *seen, expected = (block[name] for name in measures)
        if not by_table:
            return 0, [*seen, expected if sampled else np.zeros_like(expected)]
        if means.calculated:
            expected = expected * block["table"].among(sampled)
        return block["table"].map(lambda label: game_at.get(label, 0)), [*seen, expected]

    table, kind = ("hours", "table") if by_table else ("runs", "")
    blocks = run.scan(table, " ".join(["replication", kind, *measures]), case.number)
    sizes, moments = np.zeros((3, len(names))), [(Moments(), Moments()) for _ in names]
    for sums in by_replication(blocks, len(names), measure):
        sizes += sums[:3].sum(axis=2)
        for at, (wins, expected) in enumerate(moments):
            wins.add(sums[3, at])
            expected.add(sums[4, at])
    spread: dict[str, float] = defaultdict(lambda: nan)
    if days == 1 and run.logged(case.number):
        spread = _luck_sds(run, case)

    def summary(at: int, name: str) -> GameSummary:
        pits = [pit.name for pit in case.pits if pit.game.name == name]
        wagers, handle, theo = (sizes[:, at] / days).tolist()
        win, sampled_win = (each.pad(days).estimate for each in moments[at])
        expected = means.expected_judgement("expected_win", pits).expected(
            sampled_win.plus(means.calculated_win(pits))
        )
        is_calculated = means.is_calculated(pits) and not isnan(expected.value)
        win = means.seen("win_cents", win, pits)
        return GameSummary(wagers, handle, win, theo, expected, is_calculated, spread[name])

    return {name: summary(at, name) for at, name in enumerate(names)}


def _luck_sds(run: Run, case: Case) -> dict[str, float]:
    """Return the standard deviation of each game's luck in the one logged replication."""
    by_game, meters, from_jackpots = luck.LuckByGame(case), Meters(case), Counter[str]()
    for block in run.scan("wagers", luck.COLUMNS, case.number):
        if case.jackpots:
            is_wager = ~is_jackpot(case, block)
            _, chances, seeds = meters.follow(block, ~is_wager)
            if not is_wager.any():
                continue
            block, chances, seeds = select(block, is_wager), chances[is_wager], seeds[is_wager]
            _, variances = meters.luck(block, by_game.codes.of(block), seeds, chances)
            games = block["game"]
            from_jackpots.update(
                dict(zip(games.names, np.bincount(games.codes, variances), strict=False))
            )
        by_game.add(block, by_game.codes.of(block))
    by_game.follow(
        run.scan("rounds", luck.ROUND_COLUMNS, case.number),
        run.scan("layouts", luck.MOVE_COLUMNS, case.number),
    )
    games = by_game.finish().items()
    return defaultdict(
        float, {name: sqrt(each.sd**2 + from_jackpots[name]) for name, each in games}
    )


def _paid_out(run: Run, means: Means) -> dict[str, Estimate]:
    """Return the mean of each column of meters, jackpots, comps and rebates that the case has."""
    stated = {
        "meter_cents": bool(means.case.jackpots),
        "jackpot_cents": bool(means.case.jackpots),
        "comps_cents": any(group.comps for group in means.case.groups),
        "rebate_cents": any(group.loss_rebate for group in means.case.groups),
    }
    sums = {column: Moments() for column in stated if stated[column]}
    for column, amounts in sums.items():
        for block in run.column("runs", column, means.case.number):
            amounts.add(block)
    return {column: means.seen(column, amounts.estimate) for column, amounts in sums.items()}


def endings_of(run: Run, case: Case) -> tuple[Ratio, dict[str, Counter[str]], bool]:
    """Return the share who went broke, each group's endings, and whether anyone lacked a seat."""
    names = [group.name for group in case.groups]
    counts, broke, waiters = np.zeros(len(names) * len(REASONS), np.int64), Ratio(), 0

    def measure(block: Block) -> Measured:
        reason = block["reason"].map(REASONS.index)
        cells = block["group"].map(names.index) * len(REASONS) + reason
        counts[:] += np.bincount(cells, minlength=len(counts))
        played = block["rounds"] > 0  # who could never afford a bet has not gone broke
        return 0, [played & (reason == BROKE), played, block["waited_ms"] > 0]

    columns = "replication group reason rounds waited_ms"
    blocks = run.scan("players", columns, case.number, arrived_ms=WHOLE_VISITS)
    for (went_broke,), (played,), (waited,) in by_replication(blocks, 1, measure):
        broke.add(went_broke, played)
        waiters += int(waited.sum())
    endings = {
        name: +Counter(dict(zip(REASONS, row, strict=True)))
        for name, row in zip(names, counts.reshape(-1, len(REASONS)).tolist(), strict=True)
    }
    turned_away = any("no_seat" in ends for ends in endings.values())
    return broke, endings, waiters > 0 or turned_away
