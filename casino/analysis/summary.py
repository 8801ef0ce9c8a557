"""What one case earned, how badly it can go, and how far the figures can be trusted."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import nan, sqrt

import numpy as np

from casino.analysis import cautions, luck
from casino.analysis.comparison import expected_profit
from casino.analysis.counters import CounterFigures, counters
from casino.analysis.estimates import Estimate, Moments, Ratio, by_replication, proportion
from casino.analysis.lasting_luck import MOVE_COLUMNS, ROUND_COLUMNS
from casino.analysis.meters import Meters, is_jackpot
from casino.analysis.periods import Period, period_of
from casino.analysis.quantiles import quantiles
from casino.analysis.queues import Queues, queues
from casino.floor.stopping import BROKE, REASONS
from casino.scenario.model import Case
from casino.store.reading import Run
from casino.store.tables import select

WIN_LEVELS = (0, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 1)
RESERVE_LEVELS = (0.99, 0.999)


@dataclass(frozen=True)
class GameSummary:
    """Means a replication, in cents. `luck_sd` is known for a single logged replication."""

    wagers: float
    handle: float
    win: Estimate
    theo: float
    luck_sd: float = nan


@dataclass(frozen=True)
class Summary:
    """Money is in cents, and is a mean a replication."""

    case: Case
    replications: int
    games: dict[str, GameSummary]
    total: GameSummary
    profit: Estimate
    expected_profit: Estimate
    given_back: dict[str, Estimate]  # by column of `runs`, for those that the case has
    win_quantiles: dict[float, Estimate]
    losing: Estimate
    house_broke: Estimate
    reserve: dict[float, Estimate]
    deepest_loss: int  # at the worst moment of the worst replication
    broke: Estimate
    visits_with_a_bet: int
    endings: dict[str, Counter[str]]  # by group
    queues: Queues | None
    counters: dict[str, CounterFigures]  # by group
    cautions: list[str]

    @property
    def period(self) -> Period:
        return period_of(self.case)

    @property
    def visits(self) -> int:
        return sum(ends.total() for ends in self.endings.values())


def summarise(run: Run, at: int) -> Summary:
    case, days = run.scenario.cases[at], run.replications[at]
    (win, theo, profit, expected, gap), counts = (Moments() for _ in range(5)), Counter[str]()
    for block in run.scan("runs", "win_cents theo_cents cost_cents profit_cents house_broke", at):
        win.add(block["win_cents"])
        theo.add(block["theo_cents"])
        gap.add(block["win_cents"] - block["theo_cents"])
        expected.add(expected_profit(case, block))
        profit.add(block["profit_cents"])
        counts["losing"] += int((block["win_cents"] < 0).sum())
        counts["house_broke"] += int(block["house_broke"].sum())
    games = _games(run, case)
    each = games.values()
    total = GameSummary(
        wagers=sum(game.wagers for game in each),
        handle=sum(game.handle for game in each),
        win=win.estimate,
        theo=sum(game.theo for game in each),
        luck_sd=sqrt(sum(game.luck_sd**2 for game in each)),
    )
    broke, endings, anyone_waited = _endings(run, case)
    has_queues = anyone_waited or case.has_arrivals
    reserves = reserve(run, at)
    wagers = {name: game.wagers * days for name, game in games.items() if game.handle}
    return Summary(
        case=case,
        replications=days,
        games=games,
        total=total,
        profit=profit.estimate,
        expected_profit=expected.estimate,
        given_back=_given_back(run, case),
        win_quantiles=quantiles(lambda: run.column("runs", "win_cents", at), WIN_LEVELS),
        losing=proportion(counts["losing"], days),
        house_broke=proportion(counts["house_broke"], days),
        reserve=reserves,
        deepest_loss=max(-int(low.min()) for low in run.column("runs", "lowest_cents", at)),
        broke=broke.share(days),
        visits_with_a_bet=int(broke.bottom),
        endings=endings,
        queues=queues(run, at) if has_queues else None,
        counters=counters(run, case),
        cautions=[
            *cautions.few_replications(case, days),
            *cautions.heavy_tails(case, win, theo),
            *cautions.far_from_expected(case, gap, broke.share(days).value),
            *cautions.broke_house(case, counts["house_broke"], reserves),
            *cautions.unseen_prizes(run, case, wagers),
            *cautions.unseen_jackpots(run, case),
        ],
    )


def reserve(run: Run, case: int) -> dict[float, Estimate]:
    """The cash that covers the worst moment of each share of days; NaN where days are too few."""
    found = quantiles(
        lambda: (-low for low in run.column("runs", "lowest_cents", case)), RESERVE_LEVELS
    )
    return {
        level: estimate if run.replications[case] >= days_for(level) else Estimate(nan)
        for level, estimate in found.items()
    }


def days_for(level: float) -> int:
    return round(1 / (1 - level))


def _games(run: Run, case: Case) -> dict[str, GameSummary]:
    names, days = list(case.games), run.replications[case.number]
    measures = ("wagers", "handle_cents", "win_cents", "theo_cents")
    # With one game, `runs` has the same sums in far fewer rows.
    table, kind = ("hours", "game") if len(names) > 1 else ("runs", "")
    blocks = run.scan(table, " ".join(["replication", kind, *measures]), case.number)
    totals, wins = np.zeros((len(measures), len(names))), [Moments() for _ in names]
    for sums in by_replication(
        blocks,
        len(names),
        lambda b: (b[kind].map(names.index) if kind else 0, [b[m] for m in measures]),
    ):
        totals += sums.sum(axis=2)
        for moments, amounts in zip(wins, sums[2], strict=True):
            moments.add(amounts)
    spread: dict[str, float] = defaultdict(lambda: nan)
    if days == 1 and run.logged(case.number):
        spread = _luck_sds(run, case)
    return {
        name: GameSummary(wagers, handle, win.pad(days).estimate, theo, spread[name])
        for name, win, (wagers, handle, _, theo) in zip(
            names, wins, (totals.T / days).tolist(), strict=True
        )
    }


def _luck_sds(run: Run, case: Case) -> dict[str, float]:
    """By game, for the one replication."""
    by_game, meters, from_jackpots = luck.LuckByGame(case), Meters(case), Counter[str]()
    columns = [name for name in luck.COLUMNS.split() if name in run.schema("wagers").names]
    for block in run.scan("wagers", " ".join(columns), case.number):
        if case.jackpots:
            is_wager = ~is_jackpot(case, block)
            prizes, block = meters.follow(block, ~is_wager)[is_wager], select(block, is_wager)
            if not is_wager.any():
                continue
            _, variances = meters.luck(block, by_game.codes.of(block), prizes)
            games = block["game"]
            from_jackpots.update(
                dict(zip(games.names, np.bincount(games.codes, variances), strict=False))
            )
        by_game.add(block, by_game.codes.of(block))
    by_game.follow(
        run.scan("rounds", ROUND_COLUMNS, case.number),
        run.scan("layouts", MOVE_COLUMNS, case.number),
    )
    games = by_game.finish().items()
    return defaultdict(
        float, {name: sqrt(each.sd**2 + from_jackpots[name]) for name, each in games}
    )


def _given_back(run: Run, case: Case) -> dict[str, Estimate]:
    stated = {
        "jackpot_cents": bool(case.jackpots),
        "comps_cents": any(group.comps for group in case.groups),
        "rebate_cents": any(group.loss_rebate for group in case.groups),
    }
    found = {}
    for column in filter(stated.get, stated):
        amounts = Moments()
        for block in run.column("runs", column, case.number):
            amounts.add(block)
        found[column] = amounts.estimate.not_below_zero()
    return found


def _endings(run: Run, case: Case) -> tuple[Ratio, dict[str, Counter[str]], bool]:
    names = [group.name for group in case.groups]
    numbers = {name: at for at, name in enumerate(names)}
    counts, broke, waited = np.zeros(len(names) * len(REASONS), np.int64), Ratio(), [False]

    def measure(block: dict) -> tuple[int, list]:
        reason = block["reason"].map(REASONS.index)
        cells = block["group"].map(numbers.get) * len(REASONS) + reason
        counts[:] += np.bincount(cells, minlength=len(counts))
        waited[0] |= bool(block["waited_ms"].any())
        played = block["rounds"] > 0  # who could never afford a bet has not gone broke
        return 0, [played & (reason == BROKE), played]

    blocks = run.scan("players", "replication group reason rounds waited_ms", case.number)
    for sums in by_replication(blocks, 1, measure):
        broke.add(*sums[:, 0])
    endings = {
        name: +Counter(dict(zip(REASONS, row, strict=True)))
        for name, row in zip(names, counts.reshape(-1, len(REASONS)).tolist(), strict=True)
    }
    turned_away = any("no_seat" in ends for ends in endings.values())
    return broke, endings, waited[0] or turned_away
