"""How a chart writes hands, upcards and plays."""

import re

from casino.core.names import fold
from casino.games.blackjack.charts import ACE, TEN, ChartPlay, ChartRow, Plays
from casino.games.cards.deck import RANK_NAMES

CODES: dict[str, Plays] = {
    "H": (ChartPlay.HIT,),
    "S": (ChartPlay.STAND,),
    "D": (ChartPlay.DOUBLE, ChartPlay.HIT),
    "Ds": (ChartPlay.DOUBLE, ChartPlay.STAND),
    "P": (ChartPlay.SPLIT,),
    "R": (ChartPlay.SURRENDER, ChartPlay.HIT),
    "Rs": (ChartPlay.SURRENDER, ChartPlay.STAND),
    "Rp": (ChartPlay.SURRENDER, ChartPlay.SPLIT),
}
IF_DOUBLES_FOLLOW, AS_TOTAL = "Ph", "-"  # only for pairs
# A play in words is shortened before it is looked up, so that "double down/stand" is Ds.
INITIALS = {
    **{"hit": "h", "stand": "s", "stay": "s", "double down": "d", "double": "d", "split": "p"},
    **{"surrender": "r", "surr": "r", "sur": "r", "sr": "r", "su": "r", "sp": "p", "yes": "y"},
    **{"no": "n", "or": "", "else": "", "otherwise": ""},
}
SPELLINGS = {
    **{fold(code): code for code in (*CODES, IF_DOUBLES_FOLLOW, AS_TOTAL)},
    **{"dh": "D", "rh": "R", "y": "P", "n": AS_TOTAL, "yn": IF_DOUBLES_FOLLOW},
}
CARD_VALUES = {
    **{name: value for value in range(2, 11) for name in (RANK_NAMES[value - 1], str(value))},
    **dict.fromkeys(("t", "j", "q", "k", "jack", "queen", "king"), TEN),
    **dict.fromkeys(("a", "ace", "11", "1"), ACE),
}
CARD = f"({'|'.join(CARD_VALUES)})"
AT_MOST = r"^(?:<=|\u2264) ?(\d+)$|^(\d+) (?:or|and) (?:less|under|lower)$"
AT_LEAST = r"^(?:>=|\u2265) ?(\d+)$|^(\d+) ?(?:\+|(?:or|and) (?:more|up|over|higher))$"
LEGEND = (
    "H hit, S stand, P split. D double, or else hit; Ds double, or else stand. R surrender, or "
    "else hit; Rs, or else stand; Rp, or else split."
)


def code_of(plays: Plays) -> str:
    return next(code for code, stated in CODES.items() if plays[: len(stated)] == stated)


def initials(play: object) -> str:
    """Return the form in which a play is looked up in `SPELLINGS`."""
    parts = re.findall(r"double down|[^\s/,]+", fold(str(play)))
    return "".join(INITIALS.get(part, part) for part in parts)


def upcard(title: str) -> int | None:
    return CARD_VALUES.get(re.sub(r"^(dealer('s)?|vs?\.?|up(card)?) ?|\.0+$", "", title))


def kinds(heading: str) -> list[str]:
    """Return the kinds of hand that a heading such as "soft totals" announces."""
    text = re.sub(r"\(.*?\)", "", heading).strip()
    if re.search(r"\d", text) or hands(text):
        return []
    return re.findall(r"\b(hard|soft|pair|surrender)s?\b", re.sub("^split", "pair ", text))


def with_kind(label: str, kind: str) -> str:
    """Return the label, with its heading's kind of hand if it names none itself."""
    text = fold(label)
    is_bare = re.match(rf"\d|[<>\u2264\u2265]|{CARD}'?s?$", text)
    is_marked = _two_cards(text) or re.fullmatch(r"\d+ ?(hard|soft|h)", text)
    return f"{kind} {label}" if kind in ("soft", "pair") and is_bare and not is_marked else label


def hands(label: str) -> list[ChartRow]:
    """Return the rows that a label covers. These may include 21, and totals that nobody holds."""
    text = fold(label).replace("\u2013", "-")
    if pair := re.fullmatch(rf"(?:pairs?[ _]?(?:of )?|p ?){CARD}(?:'?s|[, -]\1)?", text):
        return [ChartRow("pair", CARD_VALUES[pair[1]])]
    if row := _two_cards(text):
        return [row]
    # Such as A2-A3, A,8-10 or A,8+.
    if aces := re.fullmatch(r"a[, -]?([2-9])(?: ?(?:-|to) ?(?:a[, -]?)?([2-9]|10)| ?\+)", text):
        text = f"soft {11 + int(aces[1])}-{11 + int(aces[2] or 9)}"
    if named := re.fullmatch(r"(hard|soft|h|s)[ _]?(.+)|(\d+) ?(hard|soft|h|s)", text):
        word, text = named[1] or named[4], named[2] or named[3]
    kind, lowest = ("soft", 12) if named and word.startswith("s") else ("hard", 1)
    text = re.sub(AT_MOST, rf"{lowest}-\1\2", re.sub(AT_LEAST, r"\1\2-21", text))
    span = re.fullmatch(r"(\d\d?)(?: ?(?:-|\.\.|to) ?(\d\d?))?", text)
    if span and lowest <= int(span[1]) <= int(span[2] or span[1]) <= 21:
        return [ChartRow(kind, total) for total in range(int(span[1]), int(span[2] or span[1]) + 1)]
    return []


def _two_cards(text: str) -> ChartRow | None:
    """Return the row of text such as A,7 or TT. Two bare digits that differ, or 11, have none."""
    match = re.fullmatch(rf"{CARD} ?[,/+& -]? ?{CARD}", text)
    if not match or text == "11" or (text.isdigit() and match[1] != match[2]):
        return None
    low, high = sorted(CARD_VALUES[card] for card in match.groups())
    if low == high:
        return ChartRow("pair", low)
    return ChartRow("soft", 11 + high) if low == ACE and "a" in text else None
