"""Reads the definition of a video machine."""

from collections.abc import Iterator
from dataclasses import replace

from casino.core.errors import ScenarioError, quote
from casino.games.family import GameSection
from casino.games.reels.bonus_definition import WrittenBonus, read_bonuses
from casino.games.reels.grid.machine import GridMachine, needs_a_grid
from casino.games.reels.mode_definition import ModeReader, WindowShape, positive
from casino.games.reels.scanning import EndlessCascade
from casino.games.reels.stated import Combining, Direction, Reading, Strips, VideoRules
from casino.games.reels.strips import FINEST_PARTS, SymbolParser, idle_symbols, pay, spellings
from casino.games.reels.tabled_video import TabledVideo
from casino.games.reels.video import EndlessFeature, VideoMachine
from casino.games.reels.weights import read_drawn
from casino.reading import limits, values
from casino.reading.section import Key, Section
from casino.reading.tree import Node, gather

VIDEO_KEYS = {
    "rows": Key(
        "Video: the height of the window; or height: weight, drawn for each reel",
        "keyed",
        default="3",
    ),
    "lines": Key(
        "Video: each line's row on each reel, from 1 at the top; or ways, anywhere or clusters",
        "any",
    ),
    "cost": Key("Video: the credits that a spin costs (one a line)"),
    "pays": Key("Video: symbol: {run length or count: credits}, or a .csv or .xlsx file", "keyed"),
    "direction": Key("Video: where a run may start: left, both or any", default="left"),
    "wild": Key("Video: the symbol that stands in for others, or a list of them", "wild"),
    "wild_multipliers": Key(
        "Video: of several wilds in one run: highest, product or sum", default="highest"
    ),
    "scatter": Key("Video: the symbol that counts anywhere in the window, or a list", "scatter"),
    "free_spins": Key("Video: the feature that scatters trigger", "free_spins"),
    "full_screen": Key("Video: multiplies line wins if one symbol fills the window", "full_screen"),
    "cascade": Key(
        "Video: whether paying cells go, and the window pays again", "cascade", default="false"
    ),
    "max_win": Key(
        "Video: the most that a wager wins, in total bets, free spins included",
        default_is=("none", "unlimited"),
    ),
    "buy": Key("Video: the price of the free spins in total bets, as the second bet 'buy'"),
}
FULL_SCREEN_KEYS = {
    "symbols": Key("Those that count", "values", True),
    "multiplier": Key("Applied to the line wins", required=True),
}
CASCADE_KEYS = {
    "multipliers": Key(
        "For the first window, the second and so on; the last goes on", "values", True
    )
}
READINGS = {"ways": Reading.RUNS, "anywhere": Reading.ANYWHERE, "clusters": Reading.CLUSTERS}
DIRECTIONS = {each.name.lower(): each for each in Direction}
COMBININGS = {each.name.lower(): each for each in Combining}


def read_video(name: str, section: GameSection, strips: Strips) -> VideoMachine:
    shape = _read_shape(section, strips)
    reader, cost = ModeReader(section, strips, shape), shape.cost
    direction, combining = _read_direction(section, shape.reading), _read_combining(section, reader)
    screens, screen_multiplier = section.get(
        "full_screen", lambda node: _read_full_screen(node, reader.symbol), ([], 1)
    )
    max_win, buy = _read_max_win(section), _read_buy(section)
    bonuses = read_bonuses(section, strips, shape.rows, shape.cascade)
    if section.problems:
        raise ScenarioError([])
    prizes = (amount for bonus in bonuses for amount in bonus.amounts(cost))
    base, free, step = reader.modes((max_win or 0) * cost, (buy or 0) * cost, *prizes)
    parts = FINEST_PARTS // step
    base = replace(base, bonuses=tuple(bonus.stated(cost * parts) for bonus in bonuses))
    rules = VideoRules(
        rows=shape.rows,
        lines=shape.lines or [],
        parts=parts,
        cost=cost * parts,
        base=base,
        free=free,
        direction=direction,
        combining=combining,
        full_screen=screens,
        full_screen_multiplier=screen_multiplier,
        cascade=shape.cascade,
        max_win=max_win * cost // step if max_win else None,
        buy=buy * cost // step if buy else None,
        reading=shape.reading,
        heights=shape.heights,
        cascade_multipliers=shape.cascade_multipliers,
    )
    machine = _machine(name, section, rules, bonuses)
    if free and (own := section["free_spins"].entries.get("strips")) and not own.is_absent:
        machine.spellings = spellings(own)
    used = reader.used | {bonus.symbol for bonus in bonuses}
    machine.warnings = tuple(warning for bonus in bonuses for warning in bonus.warnings)
    machine.warnings += idle_symbols(reader.shown, used) + tuple(_idle_rules(machine))
    return machine


def _machine(
    name: str, section: Section, rules: VideoRules, bonuses: list[WrittenBonus]
) -> VideoMachine:
    """Build the machine, and refuse it if a cascade or a feature never ends or never starts."""
    try:
        machine = (GridMachine if needs_a_grid(rules) else TabledVideo)(name, rules)
    except EndlessCascade as error:
        raise section["cascade"].error(str(error)) from None
    except EndlessFeature as error:
        raise section["free_spins"].error(str(error)) from None
    if rules.free and machine.has_exact_triggers and not machine.paid_spin.trigger_chance:
        fewest = min(rules.base.spins)
        raise section["free_spins"].error(f"the window never shows {fewest} scatters")
    for bonus, hits in zip(bonuses, machine.bonus_hits, strict=True):
        if machine.has_exact_triggers and not hits:
            cause = f"no window of any cascade shows {min(bonus.prizes)} {bonus.symbol}"
            raise bonus.node.error(f"this bonus can never start: {cause}. Lower 'count'")
    return machine


def _read_shape(section: Section, strips: Strips) -> WindowShape:
    for key in ("lines", "pays"):
        if key not in section:
            section.complain(key, f"{quote(key)} is missing; a one-line machine has 'patterns'")
    rows, heights = section.read(
        "rows", lambda node: read_drawn(node, values.whole(1, limits.ROWS))
    )
    if "rows" in section and section["rows"].is_mapping and section.problems:
        rows = limits.ROWS  # so that a fault in the weights is not laid on the pays too
    has_weights = any(reel.is_mapping for reel in section["strips"].items)
    if rows > 1 and has_weights:
        section.complain("strips", "weights give no order of stops; list each reel's symbols")
    lines, reading = section.get(
        "lines", lambda node: _read_lines(node, rows, len(strips)), (None, Reading.RUNS)
    )
    if lines == [] and "cost" not in section:
        machine_is = "a ways machine" if reading == Reading.RUNS else "this machine"
        section.complain("lines", f"{machine_is} has no lines to count, so give its 'cost'")
    if heights and (lines or reading == Reading.CLUSTERS):
        cause = "a line may miss a short reel" if lines else "'clusters' need level rows"
        section.complain("rows", f"drawn 'rows' go only with 'ways' or 'anywhere', since {cause}")
    cost = section.value("cost", positive, len(lines or ()))
    cascade, cascade_multipliers = section.read("cascade", _read_cascade)
    if cascade and rows == 1 and has_weights:
        section.complain("cascade", "'cascade' needs the order of stops, which weights do not give")
    return WindowShape(rows, heights, lines, reading, cost, cascade, cascade_multipliers)


def _read_direction(section: Section, reading: Reading) -> Direction:
    direction = section.read("direction", lambda node: node.one_of(DIRECTIONS, "direction"))
    if "direction" in section and reading != Reading.RUNS:
        cause = f"'direction' is for runs, and with '{reading.name.lower()}' there are none"
        section.complain("direction", f"{cause}; leave it out")
    return direction


def _read_combining(section: Section, reader: ModeReader) -> Combining:
    combining = section.read("wild_multipliers", lambda node: node.one_of(COMBININGS, "rule"))
    has_wilds = any(mode.wilds for mode in reader.written)
    if "wild_multipliers" in section and not section.problems and not has_wilds:
        section.complain("wild_multipliers", "'wild_multipliers' needs a 'wild'")
    return combining


def _read_max_win(section: Section) -> int | None:
    if (max_win := section.value("max_win", _total_bets, None)) == 0:
        section.complain("max_win", "nothing could be won; leave 'max_win' out for no limit")
    return max_win


def _read_buy(section: Section) -> int | None:
    if (buy := section.value("buy", _total_bets, None)) == 0:
        section.complain("buy", "the price must be above zero; leave 'buy' out to sell nothing")
    if "buy" in section and "free_spins" not in section:
        section.complain("buy", "'buy' sells the free spins, so it needs 'free_spins'")
    return buy


def _total_bets(text: str) -> int:
    bare = text.strip("xX\u00d7 ")
    values.decimal(bare, "a number of total bets, such as 5000")
    return pay(bare)


def _idle_rules(machine: VideoMachine) -> Iterator[str]:
    rules, free = machine.stated, machine.stated.free
    if rules.full_screen and not (rules.cascade or machine.can_fill_the_window):
        yield "no symbol under 'full_screen' can fill the window"
    if free and free.spins and machine.has_exact_length and not machine.free_spin.trigger_chance:
        yield f"a free spin never shows {min(free.spins)} scatters, so none retriggers"
    if free and (most := max({*rules.base.spins, *free.spins})) > rules.rows * rules.reels:
        yield f"'free_spins' lists {most} scatters, which is more than the window has cells"


def _read_cascade(node: Node) -> tuple[bool, tuple[int, ...]]:
    """Return whether there is a cascade, and its multipliers unless they are all 1."""
    if not node.is_mapping:
        return node.read(values.boolean), ()
    with Section(node, CASCADE_KEYS) as cascade:
        if len(items := cascade["multipliers"].items) > limits.CASCADE_MULTIPLIERS:
            raise node.error(f"too many multipliers: the limit is {limits.CASCADE_MULTIPLIERS}")
        multipliers = tuple(gather(lambda item: item.read(positive), items))
        return True, multipliers if max(multipliers) > 1 else ()


def _read_lines(node: Node, rows: int, reels: int) -> tuple[list[list[int]], Reading]:
    """Return the rows of each line, from 0, if the machine has lines, and what it pays for."""
    if node.is_text and node.text.isdecimal():
        raise node.error(
            "a number of lines does not say where they run. List each line's row on each reel, "
            "as in [[2, 2, 2], [1, 2, 3]], or write 'ways'"
        )
    if node.is_text:
        return [], node.one_of(READINGS, "kind of lines")
    if len(node.items) > limits.LINES:
        raise node.error(f"too many lines: the limit is {limits.LINES}")

    def read_line(line: Node) -> list[int]:
        if len(line.items) != reels:
            raise line.error(f"a line is a list of one row for each of the {reels} reels")
        for row in (line_rows := [item.read(values.whole(0, 10**12)) for item in line.items]):
            if not 1 <= row <= rows:
                raise line.error(f"row {row} is outside the window, whose rows are 1 to {rows}")
        return [row - 1 for row in line_rows]

    return gather(read_line, node.items), Reading.RUNS


def _read_full_screen(node: Node, symbol: SymbolParser) -> tuple[list[str], int]:
    with Section(node, FULL_SCREEN_KEYS) as screen:
        multiplier = screen.value("multiplier", positive, 1)
        return gather(lambda item: item.read(symbol), screen["symbols"].items), multiplier
