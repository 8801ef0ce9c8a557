"""Reads a machine's `bonuses`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from math import lcm, prod
from typing import Any, NamedTuple

from casino.core.names import fold
from casino.core.streams import whole_weights
from casino.games.family import GameSection, Library
from casino.games.reels.bonus_prizes import PrizeChances, prize_chances
from casino.games.reels.stated import Bonus, Strips
from casino.games.reels.strips import FINEST_PARTS, faces_on, most_shown, symbols_on
from casino.reading import limits, values
from casino.reading.section import Key, Section
from casino.reading.tree import Node, from_python, gather

BONUS_KEYS = {
    "symbol": Key("The symbol that starts it, anywhere in the window", required=True),
    "count": Key("How many must show, at least", required=True),
    "game": Key("A game with one bet, as a file or a definition; or count: game", "any", True),
}
COUNT = "count"  # the key, or the parameter, by which a game is told how many show
symbol_count = values.whole(1, 10_000)


class WrittenBonus(NamedTuple):
    symbol: str
    prizes: Mapping[int, PrizeChances]  # by how many show
    node: Node  # with its game written out, so that it needs no other file and no code
    warnings: tuple[str, ...]

    def amounts(self, cost: int) -> Iterator[Fraction]:
        """Yield each prize in the finest parts of a credit, if a total bet is so many credits."""
        return (prize * (cost * FINEST_PARTS) for prize in set().union(*self.prizes.values()))

    def stated(self, cost: int) -> Bonus:
        """Return the bonus of a machine whose total bet is so many parts of a credit."""
        return Bonus(self.symbol, {n: _weights(own, cost) for n, own in self.prizes.items()})


def _weights(chances: PrizeChances, cost: int) -> dict[int, int]:
    prizes = (int(prize * cost) for prize in chances)
    return dict(zip(prizes, whole_weights(chances.values()), strict=True))


def read_bonuses(
    section: GameSection, strips: Strips, rows: int, cascade: bool
) -> list[WrittenBonus]:
    """Return the bonuses, and write their games out in the section's node. Note any problems."""

    def read_all(node: Node) -> list[WrittenBonus]:
        items = [node] if node.is_mapping else node.items
        if len(items) > limits.BONUSES:
            raise node.error(f"too many bonuses: the limit is {limits.BONUSES}")
        found = gather(read_one, items)
        if prod(map(_common_denominator, found)) >= 10**limits.CHANCE_DIGITS:
            raise node.error(
                "the chances of these prizes are too fine: the limit is fractions of "
                f"{limits.CHANCE_DIGITS:,} digits. Use a smaller game, or rounder chances"
            )
        written_out = replace(node, value=[bonus.node for bonus in found])
        section.node = section.node.with_entry("bonuses", written_out)
        return found

    def read_one(node: Node) -> WrittenBonus:
        with Section(node, BONUS_KEYS) as bonus:
            symbol = bonus["symbol"].read(symbols_on(faces_on(strips)))
            fewest = bonus["count"].read(symbol_count)
            most = sum(most_shown(strip, {symbol}, rows, cascade) for strip in strips)
            if fewest > most:
                raise bonus["count"].error(
                    f"this bonus can never start: the window shows at most {most} "
                    f"{bonus['symbol'].text}. Lower 'count', or put more of them on the strips"
                )
            return _read_games(section.library, bonus, symbol, range(fewest, most + 1))

    return section.get("bonuses", read_all, [])


def _common_denominator(bonus: WrittenBonus) -> int:
    return lcm(*{chance.denominator for own in bonus.prizes.values() for chance in own.values()})


def _read_games(library: Library, bonus: Section, symbol: str, counts: range) -> WrittenBonus:
    """Build the game that each count plays."""
    sources, warnings = _sources(bonus["game"], counts), list[str]()
    prizes, definitions = dict[int, PrizeChances](), dict[int, Any]()
    for count in counts:
        source = sources[max(listed for listed in sources if listed <= count)]
        node = source
        if library.takes(source, COUNT):
            node = library.definition(source).with_entry(COUNT, Node(str(count), source.where))
        game, definition = library.build(f"the {symbol} bonus", node)
        prizes[count] = prize_chances(game, source)
        warnings += (f"{game.name}: {warning}" for warning in game.warnings)
        # A kind is told the count again whenever it is read, so one definition serves every count.
        definition = {key: value for key, value in definition.items() if fold(key) != COUNT}
        if not definitions or definition != definitions[max(definitions)]:
            definitions[count] = definition
    if not any(prize for own in prizes.values() for prize in own):
        raise bonus["game"].error("this bonus never pays: give some prize a chance above zero")
    plain = definitions if len(definitions) > 1 else definitions[counts[0]]
    written_out = bonus.node.with_entry("game", from_python(plain, "", float("inf"), as_text=True))
    return WrittenBonus(symbol, prizes, written_out, tuple(dict.fromkeys(warnings)))


def _sources(node: Node, counts: range) -> dict[int, Node]:
    """Return each game, by the least count that plays it."""
    if node.code and "kind" not in node.entries:
        raise node.error("give the Game that this function returns, or one for each count")
    if not (node.is_mapping and node.entries and all(map(str.isdecimal, node.entries))):
        return {counts[0]: node}
    sources = node.read_mapping(symbol_count, lambda entry: entry)
    if min(sources) != counts[0]:
        raise node.error(f"'count' says {counts[0]}, but these games start at {min(sources)}")
    if max(sources) not in counts:
        raise sources[max(sources)].error(
            f"this game can never start: the window shows at most {counts[-1]} of its symbol"
        )
    return sources
