"""Reads a group's `layout`, and turns it into the record that the floor plays."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from casino.core.errors import quote
from casino.core.money import UNLIMITED
from casino.core.names import fold
from casino.floor.layouts import GameBet, Layout, Place
from casino.games.family import Bet, Playable
from casino.games.rounds import FIRST_PHASE
from casino.reading import limits, values
from casino.reading.section import Section
from casino.reading.tree import Node, gather
from casino.scenario import keys
from casino.scenario.group_model import Entries, Entry, place_names
from casino.scenario.pit_model import Pit

AMOUNT = "an amount, a multiple of the stake such as 2x, or max for odds"


def read_layout(node: Node, pit: Pit) -> Entries:
    """Return the entries of a layout, but for those whose amount is 0."""
    if pit.game.style.machine:
        raise node.error(f"{pit.name} is a machine, which takes one bet a spin; use 'bets'")
    if not node.is_mapping:
        raise node.error("a layout maps each bet to its amount, such as {red: 10, 'dozen:1': 5}")
    if len(node.entries) > limits.LAYOUT_BETS:
        raise node.error(f"too many bets: the limit is {limits.LAYOUT_BETS}")
    written: dict[str, tuple[Entry, Node]] = {}

    def add(item: Node) -> None:
        entry = _read_entry(item, item.read_key(partial(find_layout_bet, pit.game)))
        if entry.name in written:
            raise item.error(f"duplicate key: {entry.name} is on the layout already")
        written[entry.name] = entry, item

    gather(add, node.entries.values())
    placed = {name: entry for name, (entry, _) in written.items() if entry.cents or entry.multiple}
    for name, entry in placed.items():
        if entry.line and entry.line not in placed:
            raise written[name][1].error(odds_without_line(entry.bets[0]))
    if not placed:
        raise node.error("the layout has no bet with an amount above zero")
    return tuple(placed.values())


def odds_without_line(odds: Bet) -> str:
    assert odds.backs
    line = odds.backs[0]
    return (
        f"{odds.family} is odds with no line bet: it needs {line} beside it, as in "
        f"'layout: {{{line}: 10, {odds.family}: max}}'"
    )


def find_layout_bet(game: Playable, text: str) -> tuple[Bet, ...]:
    spaced = re.fullmatch(r"([A-Za-z_]+) +(\d[\d-]*)", text.strip())  # such as "place 6"
    if spaced and fold(spaced[1]) in game.families:
        bets = game.find_bets(f"{spaced[1]}:{spaced[2]}")
    else:
        bets = game.find_bets(text)
    if bets[0].backs and len(bets) == 1:
        raise ValueError(f"odds go on whichever point comes, so write {bets[0].family}")
    if len(bets) > 1 and not bets[0].backs:
        raise ValueError(
            f"{quote(text)} is a family of {len(bets)} bets; a layout names each one, such as "
            f"{bets[0].name}"
        )
    return tuple(bets)


def _read_entry(node: Node, bets: tuple[Bet, ...]) -> Entry:
    if not node.is_mapping:
        return node.read(partial(_amount, bets))
    with Section(node, keys.LAYOUT_BET) as section:
        most = section.parse("most", values.whole(1, limits.LAYOUT_BETS))
        if most > (allowed := bets[0].terms.most_at_once):
            advice = "; odds follow their line bets" if bets[0].backs else ""
            section.complain("most", f"'most' can be only up to {allowed} for this bet{advice}")
        return section["stake"].read(partial(_amount, bets))._replace(most=most)


def _amount(bets: tuple[Bet, ...], text: str) -> Entry:
    if fold(text) == "max":
        if not bets[0].backs:
            raise ValueError(
                f"'max' is only for a bet that backs another, as odds do at craps; "
                f"give {bets[0].name} an amount"
            )
        return Entry(bets, cents=UNLIMITED)
    if fold(text) == "none":
        return Entry(bets)
    if times := re.fullmatch(r"(.*?) ?[x\u00d7]([ _]?stake)?", fold(text)):
        multiple = values.ratio(times[1], AMOUNT) if times[1] else Fraction(1)
        if max(multiple.numerator, multiple.denominator) > limits.MULTIPLE:
            raise ValueError(f"{quote(text)} is too large, or too finely divided")
        return Entry(bets, multiple=multiple, names_stake=bool(times[2]))
    if not re.search(r"\d", text) or re.match("[x\u00d7]", fold(text)):
        raise ValueError(f"expected {AMOUNT}, not {quote(text)}")
    return Entry(bets, cents=values.money(text))


def _unlogged(bet: Bet) -> GameBet:
    return GameBet(payoff=bet.payoff, terms=bet.terms, number=0, edge=0, edge_number=0, breakage=())


def layout_record(
    pit: Pit, entries: Entries, game_bet: Callable[[Bet], GameBet] = _unlogged
) -> Layout:
    names = place_names(entries)
    lines = [entry for entry in entries if not entry.line]
    opening = [entry for entry in lines if entry.bets[0].terms.phases & FIRST_PHASE] or lines
    places: list[Place] = []
    for entry in entries:
        place = partial(
            Place,
            bets=list(map(game_bet, entry.bets)),
            cents=entry.cents,
            parts=entry.multiple.numerator,
            whole=entry.multiple.denominator,
        )
        if entry.line:
            places += [place(line=at) for at, name in enumerate(names) if name == entry.line]
        else:
            places.append(place(is_first=entry in opening))
            places += [place(is_repeat=True) for _ in range(entry.most - 1)]
    return Layout(
        places=places, min_total=pit.min_bet, max_bet=pit.max_bet, max_total=pit.max_total
    )
