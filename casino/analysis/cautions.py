"""When a summary's figures may mislead. Each caution says only what the run or its case shows."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import sqrt

import numpy as np

from casino.analysis.estimates import Dominance, Estimate, Moments
from casino.analysis.periods import period_of
from casino.analysis.theo import USES_REAL_WIN, where_theo_is_near, why_theo_is_off
from casino.core.money import UNLIMITED
from casino.floor.strategies import FRACTION
from casino.games.blackjack.game import HandBet
from casino.games.playable import TooLargeToCount
from casino.scenario.model import Case, Group
from casino.store.reading import Run
from casino.wording.amounts import number, one_in, percent

FEW_REPLICATIONS = 30
# With three expected, there is a 95% chance of having seen the top prize at all.
ENOUGH_TOP_PRIZES = 3
ENOUGH_JACKPOTS = 10


def few_replications(case: Case, count: int) -> Iterator[str]:
    period = period_of(case)
    if count == 1:
        yield (
            f"One {period.noun} is one draw of luck. For means and risks, play more with "
            "--replications."
        )
    elif count < FEW_REPLICATIONS:
        yield f"Only {period.counted(count)} were played, so the intervals are themselves rough."


def heavy_tails(case: Case, win: Moments, theo: Moments) -> Iterator[str]:
    plural = period_of(case).plural

    def share_of(few: Dominance) -> str:
        return f"just {few.few} in {win.count:,} gave {percent(few.share, 0)} of it"

    if few := win.dominance:
        yield (
            f"A few {plural} dominate the variance: {share_of(few)}. With so heavy a tail, the "
            "mean and its interval can mislead; trust the quantiles more."
        )
    elif (few := theo.dominance) and any(map(_can_run_away, _present(case))):
        yield (
            f"A few {plural} dominate the variance of the expected win: {share_of(few)}. Stakes "
            "here grow with a player's winnings, so rarer and far larger wins are possible, and "
            "the mean win and its interval can mislead; trust the quantiles more."
        )
    elif few:
        yield (
            f"A few {plural} dominate the variance of the expected win: {share_of(few)}. So the "
            "handle and the expected win are rough."
        )


def far_from_expected(case: Case, gap: Moments, share_broke: float) -> Iterator[str]:
    """`gap` is each replication's win less its expected win."""
    if causes := why_theo_is_off(case):
        yield " ".join([*causes, USES_REAL_WIN])
    yield from (notes := where_theo_is_near(case))
    if causes or notes:
        return
    if gap.count < FEW_REPLICATIONS or abs(gap.mean) <= 3 * sqrt(gap.variance / gap.count) + 1:
        return
    if case.house.bankroll == UNLIMITED and all(map(_never_leaves_ahead, _present(case))):
        cause = (
            "Nobody here stops while ahead, so it is the expected win that is off: it depends on "
            "rare, very long visits."
        )
    elif gap.mean > 0 and share_broke == 1:
        cause = (
            "Every player went broke, so the run lacks either rare, very long visits, which would "
            "raise the expected win, or a rare player who leaves far ahead."
        )
    elif gap.mean > 0:
        cause = (
            "Most likely the run has not had its share of rare, very large payouts, so the mean "
            "win may be too high and its interval too narrow."
        )
    else:
        cause = (
            "Most likely the run has not had its share of players' rare, very large losses, so "
            "the mean win may be too low and its interval too narrow."
        )
    yield (
        "The mean win is over three standard errors from the expected win, though the two must "
        f"agree in the long run. {cause}"
    )


def broke_house(case: Case, times: int, reserve: Mapping[float, Estimate]) -> Iterator[str]:
    if not times:
        return
    text = f"The house went broke in {period_of(case).counted(times)}, which closed the floor."
    # A reserve within the bankroll rests on replications that were not cut short.
    if any(estimate.value > case.house.bankroll for estimate in reserve.values()):
        text += (
            " That cuts its worst losses short, so a reserve above its bankroll is only a lower "
            "bound; run with an unlimited bankroll to size it."
        )
    yield text


def _present(case: Case) -> list[Group]:
    return [group for group in case.groups if group.count or group.arrivals or case.processes]


def _never_leaves_ahead(group: Group) -> bool:
    return not (group.has_goal or group.behaviour) and not _runs_out_of_time(group)


def _runs_out_of_time(group: Group) -> bool:
    closes = any(choice.pit.shifts[-1].closes_ms != UNLIMITED for choice in group.choices)
    return closes or not all(choice.has_no_limit for choice in group.choices)


def _can_run_away(group: Group) -> bool:
    """Whether stakes can compound to more than a whole bankroll, and the winnings be kept."""
    compounds = any(
        choice.manner.strategy == FRACTION and choice.pit.max_bet > group.traits.bankroll.typical
        for choice in group.choices
    )
    return compounds and not group.has_goal and _runs_out_of_time(group)


def unseen_prizes(run: Run, case: Case, wagers: Mapping[str, float]) -> Iterator[str]:
    """`wagers` has the total in the run of each game that was played for money."""
    placed: Counter[tuple[str, str]] | None = None
    for name in wagers:
        game = case.games[name]
        choices = [(g, c) for g in _present(case) for c in g.choices if c.pit.game.name == name]
        if any(group.behaviour for group, _ in choices):
            continue  # only the log says which bets it placed
        if len(choices) == 1 or any(group.moves for group, _ in choices):
            # `players` does not say where a mover bet, so the groups are taken to share alike.
            played = [(choice, wagers[name] / len(choices)) for _, choice in choices]
        else:
            placed = placed or _wagers_by_group_and_pit(run, case)
            played = [(choice, placed[group.name, choice.pit.name]) for group, choice in choices]
        by_bet: dict[str, float] = defaultdict(float)
        for choice, count in played:
            for bet, chance in choice.bets:
                if not isinstance(bet, HandBet):  # whose largest win hardly adds to its return
                    by_bet[bet.name] += count * chance
        try:
            tops = [(*game.returns(case.bets[name, b]).top, n) for b, n in by_bet.items() if n]
        except TooLargeToCount:
            yield f"{name} is too large to count, so the run may not have seen its top prize."
            continue
        top = max((amount for amount, _, _ in tops), default=0)
        due = sum(hit * count for amount, hit, count in tops if amount == top)
        if top > 2 and due < ENOUGH_TOP_PRIZES:
            yield (
                f"The run is too short for the top prize of {name}: {number(top)} stakes, on "
                f"{one_in(due / wagers[name])} wagers. Fewer than three were due."
            )


def unseen_jackpots(run: Run, case: Case) -> Iterator[str]:
    if not case.jackpots:
        return
    wagers = Counter[str]()
    for block in run.scan("hours", "table wagers", case.number):
        sums = np.bincount(block["table"].codes, block["wagers"])
        for label, count in zip(block["table"].names, sums.tolist(), strict=False):
            wagers[case.tables[label].name if count else ""] += int(count)
    for jackpot in case.jackpots:
        chances = {  # of the likeliest bet at each pit
            pit.name: max(jackpot.chance_on(pit.game, bet) for bet in pit.game.bets)
            for pit in case.pits
            if pit.jackpot == jackpot
        }
        due = float(sum(wagers[name] * chance for name, chance in chances.items()))
        if due < ENOUGH_JACKPOTS:
            yield (
                f"The run is short for the jackpot {jackpot.name}: only about {due:.2g} were due. "
                "The mean win and the reserve turn on how many came. The expected win does not."
            )


def _wagers_by_group_and_pit(run: Run, case: Case) -> Counter[tuple[str, str]]:
    wagers = Counter[tuple[str, str]]()
    count = "wagers" if "wagers" in run.schema("players").names else "rounds"
    for block in run.scan("players", f"group table {count}", case.number):
        groups, tables = block["group"], block["table"]
        cells = groups.codes.astype(np.int64) * len(tables.names) + tables.codes
        distinct, positions = np.unique(cells, return_inverse=True)
        for cell, placed in zip(distinct, np.bincount(positions, block[count]), strict=True):
            group, table = divmod(cell, len(tables.names))
            if pit := case.tables.get(tables.names[table]):
                wagers[groups.names[group], pit.name] += int(placed)
    return wagers
