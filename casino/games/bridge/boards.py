"""Boards in Portable Bridge Notation, and how they play double dummy."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from typing import NamedTuple

from casino.core.errors import ScenarioError, quote
from casino.core.long_work import long_work
from casino.games.bridge.cards import SEATS, Hands, hand_text

PBN_HEADER = "% PBN 2.1\n% EXPORT\n% Dealt by casino-sim\n"
# An export must have all of these, in this order.
PBN_TAGS = (
    *("Event", "Site", "Date", "Board", "West", "North", "East", "South", "Dealer", "Vulnerable"),
    *("Deal", "Scoring", "Declarer", "Contract", "Result"),
)
VULNERABLE = ("None", "NS", "EW", "All")
SOLVED_AT_ONCE = 20
BOOK = 6  # tricks, before those that a contract counts


class Board(NamedTuple):
    number: int
    dealer: str  # N, E, S or W
    vulnerable: str
    deal: str  # as PBN has it


class Contract(NamedTuple):
    level: int
    strain: str  # S, H, D, C or NT
    declarer: int

    def __str__(self) -> str:
        return f"{self.level}{self.strain} by {SEATS[self.declarer].title()}"

    @property
    def tricks(self) -> int:
        return BOOK + self.level


def boards_of(deals: Sequence[Hands], dealer: int | None, vulnerable: str | None) -> list[Board]:
    """Return the boards. A dealer or vulnerability not stated goes round as in duplicate."""
    return [
        Board(
            at + 1,
            SEATS[at % 4 if dealer is None else dealer][0].upper(),
            vulnerable or VULNERABLE[(at + at // 4) % 4],
            "N:" + " ".join(map(hand_text, hands)),
        )
        for at, hands in enumerate(deals)
    ]


def pbn_text(boards: Sequence[Board], seed: int) -> str:
    return PBN_HEADER + "\n".join(_pbn_game(board, seed) for board in boards)


def _pbn_game(board: Board, seed: int) -> str:
    hands, first = board.deal.removeprefix("N:").split(), "NESW".index(board.dealer)
    known = {
        "Event": f"casino-sim, seed {seed}",
        "Date": "????.??.??",
        "Board": board.number,
        "Dealer": board.dealer,
        "Vulnerable": board.vulnerable,
        "Deal": f"{board.dealer}:" + " ".join(hands[first:] + hands[:first]),
    }
    return "".join(f'[{tag} "{known.get(tag, "?")}"]\n' for tag in PBN_TAGS)


def read_contract(text: str) -> Contract:
    """Return the contract. Raise ValueError if it is none, or endplay is not installed."""
    seat = r"N(?:ORTH)?|E(?:AST)?|S(?:OUTH)?|W(?:EST)?"
    match = re.fullmatch(rf"([1-7]) ?(NT?|[SHDC])[ -]?(?:BY )?({seat})?", text.upper().strip())
    if not match:
        raise ValueError(f"{quote(text)} is not a contract, such as 6NT, 4S or '3NT by north'")
    if not find_spec("endplay"):
        raise ValueError(
            "double-dummy play needs the package endplay; install it with: pip install endplay"
        )
    strain = "NT" if match[2].startswith("N") else match[2]
    return Contract(int(match[1]), strain, "NESW".index((match[3] or "S")[0]))


def tricks_taken(boards: Sequence[Board], contract: Contract) -> list[int]:
    """Return the declarer's tricks, with best play on both sides and all cards seen."""
    try:
        from endplay.dds import analyse_all_starts
        from endplay.types import Deal, Denom, Player
    except (ImportError, OSError) as error:
        raise ScenarioError(f"the package endplay does not load: {error}") from None
    leader, trump = Player((contract.declarer + 1) % 4), Denom.find(contract.strain)
    tricks: list[int] = []
    with long_work("boards played double dummy", len(boards)) as tick:
        for first in range(0, len(boards), SOLVED_AT_ONCE):
            some = boards[first : first + SOLVED_AT_ONCE]
            tricks += analyse_all_starts([Deal(each.deal, leader, trump) for each in some])
            tick(len(some))
    return tricks
