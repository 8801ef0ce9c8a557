"""A machine's PAR sheet: its probability accounting report."""

from __future__ import annotations

import zipfile
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import sqrt
from pathlib import Path

from casino.core.errors import ScenarioError
from casino.games.counting.pay_table import PayTable
from casino.games.counting.returns import Returns
from casino.games.playable import Bet, Playable, TooLargeToCount
from casino.games.reels.lanes import Ways
from casino.games.reels.machines import Machine, OneLineMachine, Pattern, VideoMachine
from casino.games.reels.reel_set import ReelSet
from casino.games.video_poker.definition import VideoPoker
from casino.store.files import refuse_open
from casino.store.spreadsheets import Cell, Worksheet, write_csv, write_workbook

Z = 1.65  # the trade's usual figure: the band holds about 90% of results
PLAYS = (1_000, 10_000, 100_000, 1_000_000, 10_000_000)
# Cochran's rule: a mean is near enough to normal from 25 times the squared skewness.
COCHRAN = 25
COMBINATION_HEADERS = (
    "Bet, Part, Combination, Hits, Pay, Probability, One in, Return, Share of return"
)


def volatility_index(sd: float) -> float:
    return Z * sd


def band(rtp: float, sd: float, plays: int) -> tuple[float, float]:
    margin = volatility_index(sd) / sqrt(plays)
    return rtp - margin, rtp + margin


def par_sheets(game: Playable) -> list[Worksheet]:
    if not game.style.machine:
        raise ScenarioError(f"{game.name} is not a slot machine, so it has no PAR sheet")
    sheets = [
        Worksheet(
            name,
            headers.split(", "),
            [[bet.name, *row] for bet in game.bets for row in rows(game, bet)],
        )
        for name, headers, rows in (
            ("Summary", "Bet, Figure (amounts are per unit staked), Value, Exactly", _summary),
            ("Combinations", COMBINATION_HEADERS, _combinations),
            ("Volatility", "Bet, Plays, Low return, High return, Warning", _bands),
        )
    ]
    if isinstance(game, Machine):
        reels = [f"Reel {at + 1}" for at in range(len(game.base.reels))]
        rows = [
            [part, *row]
            for part, reel_set in _reel_sets(game)
            for row in _symbol_counts(game, reel_set)
        ]
        sheets.insert(1, Worksheet("Symbol counts", ["Strips", "Symbol", *reels], rows))
    return sheets


def write_par(game: Playable, path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise ScenarioError(f"a PAR sheet is written as .xlsx or .csv, not as {path.name!r}")
    refuse_open([path])
    if path.exists() and path.stat().st_size and not _is_par_sheet(path):
        raise ScenarioError(f"{path} exists and is not a PAR sheet, so it is left alone")
    sheets = par_sheets(game)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".xlsx":
        write_workbook(path, sheets)
        return
    rows = [list(row) for sheet in sheets for row in ([sheet.name], sheet.headers, *sheet.rows, [])]
    width = max(map(len, rows))
    write_csv(path, (row + [""] * (width - len(row)) for row in rows))


def _is_par_sheet(path: Path) -> bool:
    """A machine's own strips are likely to have just the name that its PAR sheet would get."""
    if not zipfile.is_zipfile(path):
        return path.read_bytes().removeprefix(BOM_UTF8).startswith(b"Summary,")
    with zipfile.ZipFile(path) as book, suppress(KeyError):
        return all(
            name in book.read("xl/workbook.xml") for name in (b'"Combinations"', b'"Volatility"')
        )
    return False


def _counted(game: Playable, bet: Bet) -> Returns | None:
    with suppress(TooLargeToCount):
        return game.returns(bet)
    return None


def _summary(game: Playable, bet: Bet) -> Iterator[list[Cell]]:
    for name, value in _figures(game, bet):
        # A spreadsheet would read 1/8 in a CSV file as a date; with spaces it stays text.
        exact = str(value).replace("/", " / ") if isinstance(value, Fraction) else ""
        yield [name, value if isinstance(value, int) else float(value), exact]


def _figures(game: Playable, bet: Bet) -> Iterator[tuple[str, Fraction | float]]:
    yield "Return to player", bet.rtp
    yield "House edge", bet.edge
    if returns := _counted(game, bet):
        yield "Hit rate", returns.hit_rate if returns.hit_rate_is_exact else float(returns.hit_rate)
        yield "Standard deviation", returns.sd
        yield f"Volatility index (z = {Z}, 90% confidence)", volatility_index(returns.sd)
        yield "Top award of one spin, without free spins", returns.top[0]
        yield "Top award, one in", 1 / returns.top[1]
    if isinstance(game, VideoPoker):
        yield "Cycle (deals and draws, with the best holds)", game.total
    if isinstance(game, Machine):
        yield "Cycle (combinations of stops)", game.base.cycle
        yield "Cost of a spin, in credits", bet.denominator
    if isinstance(game, VideoMachine):
        yield "Return from lines", game.lane_return(game.base)
        yield "Return from scatters", game.scatter_return(game.base)
        yield "Return from the feature (free spins)", game.feature_return
        if trigger := game.trigger_chance(game.base):
            yield "Trigger rate", trigger
            yield "Trigger, one in", 1 / trigger
            yield "Mean feature length, in free spins", game.feature_length


def _reel_sets(game: Machine) -> list[tuple[str, ReelSet]]:
    return [("base game", game.base), ("free spins", game.free)][: 1 + (game.free is not game.base)]


def _symbol_counts(game: Machine, reels: ReelSet) -> Iterator[list[Cell]]:
    counts = [Counter(strip) for strip in reels.strips]
    for symbol in sorted({symbol for count in counts for symbol in count}):
        yield [game.spellings.get(symbol, symbol), *(count[symbol] for count in counts)]
    yield ["All stops", *map(len, reels.strips)]


def _combinations(game: Playable, bet: Bet) -> Iterator[list[Cell]]:
    """Hits are in one cycle, over all lines. The probability of a line's win is for one line."""

    def row(
        part: str, name: str, hits: int, pay: float, chance: Fraction, back: Fraction
    ) -> list[Cell]:
        share = back / bet.rtp if bet.rtp else 0
        return [part, name, hits, pay, *map(float, (chance, 1 / chance, back, share))]

    if isinstance(game, PayTable):
        for (prize, chance), hits, amount in zip(
            game.chances.items(), game.weights, bet.returns, strict=True
        ):
            pay = Fraction(amount, bet.denominator)
            if pay and isinstance(game, VideoPoker):
                yield row("final hands", prize, hits, float(pay), chance, chance * pay)
            elif pay:
                yield row("prizes", f"prize {prize}", hits, float(pay), chance, chance * pay)
    if isinstance(game, OneLineMachine):
        coins, counted = game.bets.index(bet), Counter[Pattern | None]()
        for award, hits in game.award_hits.items():
            counted[game.awards[award][coins] if award else None] += hits
        for pattern in dict.fromkeys(game.patterns):
            if hits := counted[pattern]:
                chance, credits = Fraction(hits, game.base.cycle), pattern.pays[coins]
                back = chance * credits / bet.denominator
                yield row("lines", pattern.name, hits, credits, chance, back)
    if isinstance(game, VideoMachine):
        feature = [("feature ", game.free, game.free_spins_a_wager, game.feature.multiplier)]
        for prefix, reels, spins, multiplier in [("", game.base, Fraction(1), 1), *feature]:
            for part, name, hits, credits, lines in _video_wins(game, reels) if spins else ():
                back = spins * Fraction(hits * credits * multiplier, reels.cycle * game.cost)
                chance = Fraction(hits, reels.cycle * lines)
                yield row(prefix + part, name, hits, credits * multiplier, chance, back)


def _video_wins(game: VideoMachine, reels: ReelSet) -> Iterator[tuple[str, str, int, int, int]]:
    symbols, lines = list(game.rule.pays), 1 if isinstance(game.rule, Ways) else reels.lanes
    for win in sorted(reels.hits, key=lambda win: (symbols.index(win.symbol), -win.run, win.value)):
        yield (
            "lines",
            f"{win.run} {game.spellings.get(win.symbol, win.symbol)} {win.note}".strip(),
            reels.hits[win],
            win.value,
            lines,
        )
    for count, hits in sorted(reels.scatter_hits.items(), reverse=True):
        if game.scatter_pays[count] or count >= game.feature.scatters:
            yield "scatters", f"{count} scatters", hits, game.scatter_pays[count], 1


def _bands(game: Playable, bet: Bet) -> Iterator[list[Cell]]:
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
        yield [plays, low, high, warning if plays < enough or low < 0 else ""]
