"""Reads the definition of a reel machine."""

from operator import lt

from casino.core.errors import quote
from casino.core.names import fold
from casino.games.family import GameSection, Kind
from casino.games.reels.bonus_definition import BONUS_KEYS, read_bonuses
from casino.games.reels.machines import Machine, OneLineMachine
from casino.games.reels.mode_definition import FREE_SPINS_KEYS, SCATTER_KEYS, WILD_KEYS
from casino.games.reels.pay_sheets import with_pays_inline
from casino.games.reels.stated import OneLineRules, Pattern, Strips
from casino.games.reels.strip_sheets import with_strips_inline
from casino.games.reels.strips import (
    FINEST_PARTS,
    STRIPS,
    common_step,
    faces_on,
    idle_symbols,
    pay,
    read_strips,
    spellings,
    symbols_on,
)
from casino.games.reels.video_definition import (
    CASCADE_KEYS,
    FULL_SCREEN_KEYS,
    VIDEO_KEYS,
    read_video,
)
from casino.reading import shapes, values
from casino.reading.section import Key, Section
from casino.reading.tree import Node, gather

ONE_LINE_KEYS = {
    "patterns": Key("One line: what pays. Only the best match does", "patterns"),
    "groups": Key("One line: name: symbols, for use in a match", "mapping"),
}
PAY_BEST = Key(
    "Whether a win may be paid as a shorter run or a looser pattern that pays more", default="false"
)
BONUSES = Key("Games that a paid spin can start, whose prizes are in total bets", "bonuses")
PATTERN_KEYS = {
    "match": Key("For each reel a symbol, a group or any", "values", True),
    "pays": Key("Credits handed back, for each number of coins", "values", True),
}


def build(name: str, section: GameSection) -> Machine:
    strips = read_strips(section["strips"])
    one_kind = "a machine has either 'patterns' or 'lines' and 'pays', not both"
    if "patterns" in section:
        for key in VIDEO_KEYS:
            if key in section and (key, section[key].value) != ("rows", "1"):
                section.complain(key, f"{one_kind}; {key!r} is for the second kind")
        machine = _one_line(name, section, strips)
    else:
        for key in filter(section.__contains__, ONE_LINE_KEYS):
            section.complain(key, one_kind)
        machine = read_video(name, section, strips)
    machine.spellings = {**machine.spellings, **spellings(section["strips"])}
    machine.definition = {entry.key: entry.plain() for entry in section.node.entries.values()}
    return machine


def _one_line(name: str, section: GameSection, strips: Strips) -> Machine:
    shown = faces_on(strips)
    symbol = symbols_on(shown)

    def read_group(node: Node) -> frozenset[str]:
        if fold(node.key) in shown | {"any"}:
            raise node.error(f"the group {quote(node.key)} needs a name that no symbol has")
        return frozenset(gather(lambda item: item.read(symbol), node.items))

    # A faulty group still has its name, so that patterns are not blamed for using it.
    named = dict.fromkeys(
        section["groups"].entries if "groups" in section else (), frozenset(shown)
    )
    groups = section.get("groups", lambda node: node.read_mapping(fold, read_group), named)

    def read_place(node: Node) -> frozenset[str] | None:
        if fold(node.text) == "any":
            return None
        return groups.get(fold(node.text)) or frozenset([node.read(symbol)])

    def read_pattern(node: Node) -> Pattern:
        with Section(node, PATTERN_KEYS) as pattern:
            places, pays = pattern["match"].items, pattern["pays"].items
            if len(places) != len(strips):
                pattern.complain("match", f"give one symbol for each of the {len(strips)} reels")
            if len(pays) != coins.setdefault("count", len(pays)):
                pattern.complain("pays", f"the first pattern pays for {coins['count']} coins")
            return Pattern(
                " ".join(place.text for place in places),
                tuple(gather(read_place, places)),
                tuple(gather(lambda amount: amount.read(pay), pays)),
            )

    coins: dict[str, int] = {}
    written = gather(read_pattern, section["patterns"].items)
    if not section.parse("pay_best", values.boolean):
        entries = zip(written, section["patterns"].items, strict=True)
        gather(lambda entry: _refuse_if_outbid(written, *entry), entries)
    bonuses = read_bonuses(section, strips, rows=1, cascade=False)
    prizes = (amount for bonus in bonuses for amount in bonus.amounts(1))
    step = common_step(*prizes, *(amount for pattern in written for amount in pattern.pays))
    patterns = [each._replace(pays=tuple(n // step for n in each.pays)) for each in written]
    parts = FINEST_PARTS // step
    rules = OneLineRules(strips, patterns, parts, tuple(each.stated(parts) for each in bonuses))
    machine = OneLineMachine(name, rules)
    used = {face for pattern in patterns for place in pattern.match for face in place or ()}
    machine.warnings = idle_symbols(shown, used | {bonus.symbol for bonus in bonuses})
    machine.warnings += tuple(warning for bonus in bonuses for warning in bonus.warnings)
    return machine


def _refuse_if_outbid(patterns: list[Pattern], pattern: Pattern, node: Node) -> None:
    """Raise if a looser pattern, which matches whenever this one does, pays more."""
    for other in patterns:
        places = zip(pattern.match, other.match, strict=True)
        is_looser = all(wide is None or (own is not None and own <= wide) for own, wide in places)
        if is_looser and any(map(lt, pattern.pays, other.pays)):
            raise node.error(
                f"{quote(pattern.name)} pays less than {quote(other.name)}, which matches too and "
                "would be paid in its place. If that is meant, add 'pay_best: true'; if not, "
                "narrow the other pattern with a group"
            )


KIND = Kind(
    build,
    {
        "strips": Key(STRIPS, "any", True),
        "pay_best": PAY_BEST,
        **ONE_LINE_KEYS,
        **VIDEO_KEYS,
        "bonuses": BONUSES,
    },
    shapes={
        "patterns": shapes.list_of(shapes.section(PATTERN_KEYS)),
        "wild": shapes.one_or_more(shapes.section(WILD_KEYS)),
        "scatter": shapes.one_or_more(shapes.section(SCATTER_KEYS)),
        "bonuses": shapes.one_or_more(shapes.section(BONUS_KEYS)),
        "free_spins": shapes.section(FREE_SPINS_KEYS),
        "cascade": shapes.either(shapes.ref("value"), shapes.section(CASCADE_KEYS)),
        "full_screen": shapes.section(FULL_SCREEN_KEYS),
    },
    # Pays come first, since the sheet of strips is checked against the symbols that they name.
    inline=lambda definition: with_strips_inline(with_pays_inline(definition)),
)
