"""A machine's PAR sheet: its probability accounting report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import zip_longest
from math import sqrt
from pathlib import Path

from casino.core.errors import ScenarioError
from casino.core.version import __version__
from casino.exact.odds import Odds, estimates
from casino.exact.slots.combinations import combinations
from casino.exact.slots.rules_in_words import game_hash, rules_in_words
from casino.exact.slots.win_sizes import exact_sizes, sizes_of
from casino.games.counting.approximations import Approximation
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Playable, TooLargeToCount
from casino.games.reels.machines import Machine, OneLineMachine
from casino.games.reels.stated import Strips
from casino.games.reels.video import VideoMachine
from casino.games.video_poker.definition import VideoPoker
from casino.store.spreadsheets import write_csv, write_workbook
from casino.wording.worksheet import Amount, Cell, Count, Percent, Worksheet

Z = 1.65  # the trade's usual figure: the band holds about 90% of results
PLAYS = (1_000, 10_000, 100_000, 1_000_000, 10_000_000)
# Cochran's rule: a mean is near enough to normal from 25 times the squared skewness.
COCHRAN = 25
COMBINATION_HEADERS = (
    "Bet, Part, Combination, Hits, Pay, Probability, One in, Return, Share of return"
)
SIZE_HEADERS = "Bet, Win (in total bets), Probability, One in, Return, Share of return, Method"
ESTIMATED = {"rtp": "Return to player", "hit_rate": "Hit rate", "sd": "Standard deviation"}
Rows = Iterator[list[Cell]]
Figures = Iterator[tuple[str, type[Percent | Amount | Count], Fraction | float]]


def volatility_index(sd: float) -> float:
    return Z * sd


def band(rtp: float, sd: float, plays: int) -> tuple[float, float]:
    margin = volatility_index(sd) / sqrt(plays)
    return rtp - margin, rtp + margin


def par_sheets(game: Playable, odds: Odds) -> list[Worksheet]:
    if not game.style.machine:
        raise ScenarioError(f"{game.name} is not a slot machine, so it has no PAR sheet")
    summary, combined, volatility, sizes = (
        Worksheet(
            name,
            headers.split(", "),
            [[bet.name, *row] for bet in game.bets for row in rows(game, bet, odds)],
        )
        for name, headers, rows in (
            ("Summary", "Bet, Figure (amounts are per unit staked), Value, Exactly", _summary),
            ("Combinations", COMBINATION_HEADERS, _combinations),
            ("Volatility", "Bet, Plays, Low return, High return, Warning", _bands),
            ("Win sizes", SIZE_HEADERS, _sizes),
        )
    )
    about = Worksheet("Game", ["Topic", "Rule"], list(_about(game)))
    if not isinstance(game, Machine):
        return [summary, combined, volatility, sizes, about]
    counts, *definition = _machine_sheets(game)
    return [summary, counts, combined, volatility, sizes, about, *definition]


def write_par(game: Playable, odds: Odds, path: Path) -> None:
    sheets = par_sheets(game, odds)
    if path.suffix.lower() == ".xlsx":
        write_workbook(path, sheets)
        return
    rows = [list(row) for sheet in sheets for row in ([sheet.name], sheet.headers, *sheet.rows, [])]
    width = max(map(len, rows))
    write_csv(path, (row + [""] * (width - len(row)) for row in rows))


def _counted(game: Playable, bet: Bet) -> Returns | None:
    with suppress(TooLargeToCount):
        return game.returns(bet)
    return None


def _about(game: Playable) -> Rows:
    yield ["Name", game.title or game.name]
    yield ["SHA-256 of the rules", game_hash(game)]
    yield ["Worked out by", f"casino-sim {__version__}"]
    yield from map(list, rules_in_words(game))


def _summary(game: Playable, bet: Bet, odds: Odds) -> Rows:
    for name, kind, value in _figures(game, bet):
        # A spreadsheet would read 1/8 in a CSV file as a date; with spaces it stays text.
        is_exact = isinstance(value, Fraction) and not isinstance(value, Approximation)
        yield [name, kind(value), str(value).replace("/", " / ") if is_exact else ""]
    for key, (value, low, high) in (
        estimates(odds, bet.name).items() if bet.name in odds.bets else ()
    ):
        interval = f"simulated: 95% interval {low:.6f} to {high:.6f}"
        yield [ESTIMATED[key], Amount(value) if key == "sd" else Percent(value), interval]


def _figures(game: Playable, bet: Bet) -> Figures:
    if not game.return_error:
        yield "Return to player", Percent, bet.rtp
        yield "House edge", Percent, bet.edge
    if returns := _counted(game, bet):
        hit_rate = returns.hit_rate if returns.hit_rate_is_exact else float(returns.hit_rate)
        yield "Hit rate", Percent, hit_rate
        yield "Standard deviation", Amount, returns.sd
        yield f"Volatility index (z = {Z}, 90% confidence)", Amount, volatility_index(returns.sd)
        yield "Top award of one spin, without free spins", Amount, returns.top[0]
        yield "Top award, one in", Amount, 1 / returns.top[1]
    if isinstance(game, VideoPoker):
        yield "Cycle (deals and draws, with the best holds)", Count, game.total
    if isinstance(game, Machine):
        yield "Cycle (combinations of stops)", Count, game.base.cycle
        yield "Cost of a spin, in credits", Count, bet.denominator // game.stated.parts
    if isinstance(game, VideoMachine):
        yield from _video_figures(game, bet)


def _video_figures(game: VideoMachine, bet: Bet) -> Figures:
    parts = dict.fromkeys(("lines", "scatters"), Fraction())
    for each in combinations(game, bet):
        if not each.part.startswith("feature"):
            parts[each.part] = parts.get(each.part, Fraction()) + each.returned
    for part, returned in parts.items():
        is_rough = isinstance(bet.rtp, Approximation) and part == "max_win"
        if game.return_error and (is_rough or (part == "cascades" and not game.has_exact_means)):
            yield f"Return from {part} (simulated)", Percent, float(returned)
        else:
            yield f"Return from {part}", Percent, float(returned) if is_rough else returned
    if game.has_exact_means:
        yield "Return from the feature (free spins)", Percent, game.feature_return
    if game.has_exact_means and (trigger := game.paid_spin.trigger_chance):
        yield "Trigger rate", Percent, trigger
        yield "Trigger, one in", Amount, 1 / trigger
        yield "Mean feature length, in free spins", Amount, game.feature_length
    if game.stated.free:
        yield "Cycle of a free spin", Count, game.free.cycle


def _machine_sheets(game: Machine) -> Iterator[Worksheet]:
    reels = [f"Reel {at + 1}" for at in range(len(game.base.reels))]
    own = {
        part: strips
        for part, strips in game.strip_sets.items()
        if part == "base game" or strips is not game.base.strips
    }
    for name, title, rows in (
        ("Symbol counts", "Symbol", _symbol_counts),
        ("Strips", "Stop", _stops),
    ):
        listed = [[part, *row] for part, strips in own.items() for row in rows(game, strips)]
        yield Worksheet(name, ["Strips", title, *reels], listed)
    yield Worksheet("Pays", ["Part", "Combination", "Pay", "In"], list(_pays(game)))
    if isinstance(game, VideoMachine) and game.stated.lines:
        lines = [[n, *(row + 1 for row in line)] for n, line in enumerate(game.stated.lines, 1)]
        yield Worksheet("Lines", ["Line", *(f"Row on {reel.lower()}" for reel in reels)], lines)


def _symbol_counts(game: Machine, strips: Strips) -> Rows:
    counts = [Counter(strip) for strip in strips]
    for symbol in sorted({symbol for count in counts for symbol in count}):
        yield [game.spelt(symbol), *(Count(count[symbol]) for count in counts)]
    yield ["All stops", *(Count(len(strip)) for strip in strips)]


def _stops(game: Machine, strips: Strips) -> Rows:
    for stop, symbols in enumerate(zip_longest(*strips, fillvalue=""), 1):
        yield [stop, *map(game.spelt, symbols)]


def _pays(game: Machine) -> Rows:
    """As the file states them, also those that can never be won."""
    if isinstance(game, OneLineMachine):
        for at, bet in enumerate(game.bets):
            for name, _, pays in game.stated.patterns:
                yield [bet.name, name, _amount(Fraction(pays[at], game.stated.parts)), "credits"]
    if isinstance(game, VideoMachine):
        rules, base = game.stated, game.stated.base
        for part, mode in zip(game.strip_sets, rules.modes, strict=True):
            if mode is base or (mode.pays, mode.scatters) != (base.pays, base.scatters):
                kinds = (
                    (mode.pays, rules.parts, "credits"),
                    (mode.scatters, rules.cost, "total bets"),
                )
                yield from (
                    [part, f"{count} {game.spelt(symbol)}", _amount(Fraction(pay, per)), unit]
                    for table, per, unit in kinds
                    for symbol, by_count in table.items()
                    for count, pay in sorted(by_count.items(), reverse=True)
                )


def _amount(value: Fraction) -> Cell:
    return Count(value) if value.denominator == 1 else Amount(value)


def _shares(bet: Bet, chance: Fraction | float | None, returned: Fraction | float) -> list[Cell]:
    """The columns Probability, One in, Return and Share of return."""
    odds: list[Cell] = ["", ""] if chance is None else [Percent(chance), ""]
    odds[1] = Amount(1 / chance) if chance else ""
    return [*odds, Percent(returned), Percent(returned / bet.rtp if bet.rtp else 0)]


def _combinations(game: Playable, bet: Bet, odds: Odds) -> Rows:
    for part, name, returned, hits, pay, chance, variant in combinations(game, bet):
        counts = ["", ""] if hits is None or pay is None else [Count(hits), _amount(pay)]
        yield [part, f"{name} {variant}".strip(), *counts, *_shares(bet, chance, returned)]


def _sizes(game: Playable, bet: Bet, odds: Odds) -> Rows:
    returns, method = _counted(game, bet), "calculated"
    sizes = returns and exact_sizes(returns)
    if not sizes and odds.simulated and bet.name in odds.bets:
        plays, seen = odds.simulated.plays, odds.simulated.bets[bet.name].distribution
        sizes = sizes_of((won, times / plays) for won, times in seen.items())
        method = f"simulated, from {plays:,} plays"
    for name, chance, returned in sizes or ():
        yield [name, *_shares(bet, chance, returned), method]
    if not sizes:
        yield [*[""] * 5, "There are too many different wins to calculate; add --simulate"]


def _bands(game: Playable, bet: Bet, odds: Odds) -> Rows:
    if not (returns := _counted(game, bet)):
        yield [
            "",
            "",
            "",
            "The machine is too large to count, so its deviation is not known exactly",
        ]
        return
    enough = COCHRAN * returns.skewness**2
    for plays in PLAYS:
        low, high = band(float(returns.mean), returns.sd, plays)
        warning = (
            "Do not trust this normal band: rare large awards skew the return until about "
            f"{float(f'{enough:.2g}'):,.0f} plays"
        )
        yield [
            Count(plays),
            Percent(low),
            Percent(high),
            warning if plays < enough or low < 0 else "",
        ]
