"""Drafts a records file from the titles of an export. It reads no column of players."""

import json
import os
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from casino.core.errors import ScenarioError, Where
from casino.core.names import fold, fold_keyword
from casino.games.catalogue import BUILT_IN
from casino.reading.sheets import words
from casino.reading.tree import Node, from_python
from casino.records import keys
from casino.records.cells import A_PERSON, ExportCells, find_header, read_cells
from casino.records.files import open_export
from casino.records.flaws import listed
from casino.records.numbers import read_numbers
from casino.records.records_file import read_export
from casino.records.stated import DAY_S, HOUR_S, StatedExport
from casino.records.times import read_times

_ID = r"( ?(name|id|no\.?|number|code|#))?"
_NOT_MEASURED = r"(?!.*\b(theo\w*|expected|per|average|avg|percent\w*)\b|.*%)"
_DATE, _CLOCK = r"(.* )?date( .*)?|(gaming |business )?day", r"hour( .*)?|hr|time"
_ROUNDS = _NOT_MEASURED + r".*\b(rounds|hands|spins|decisions|games|pulls|plays)\b.*"
# The titles that a column may have, the likeliest first.
TITLES = {
    "ratings": {
        "table": [f"(.* )?table{_ID}", f"(game|pit|location){_ID}"],
        "start": [r"(?!.*hour).*\b(start\w*|begin|began|time in|opened)\b.*", r".*\bstart\b.*|in"],
        "end": [
            r"(?!.*hour).*\b(end|ended|stop|finish\w*|time out|closed)\b.*",
            r".*\bend\b.*|out",
        ],
        "player": [f"(player|patron|guest|customer|member|card|account){_ID}"],
        "average_bet": [r".*\b(average|avg\.?|mean) (bet|wager|stake)\b.*"],
        "rounds": [_ROUNDS],
        "buy_in": [r"(?!.*chip).*\b(buy[ -]?in|cash in|drop)\b.*"],
        "lost": [_NOT_MEASURED + r"((?!.*\bwin).*\b(lost|loss)|(house|casino) win)\b.*"],
        "won": [_NOT_MEASURED + r"(.*\b(player|patron) (won|win)\b.*|won)"],
    },
    "meters": {
        "machine": [f"(slot machine|machine|slot|asset|egm|terminal){_ID}"],
        "handle": [_NOT_MEASURED + r".*\b(coin[ -]?in|handle|turnover|wagered|bets?)\b.*"],
        "hold": [r".*\b(theo\w*|par|ideal) hold\b.*", r"(?!.*actual).*\b(hold|par)\b.*"],
        "payback": [r"(?!.*actual).*\b(payback|rtp|return)\b.*"],
        "rounds": [_ROUNDS],
        "time": [r"(?!.*played).*\b(time(stamp)?|datetime|hour|date|day|week|month|period)\b.*"],
        "win": [_NOT_MEASURED + r"(?!.*player wi).*\b(win|player lost|revenue|ggr)\b.*"],
        "bank": [f"bank{_ID}"],
    },
    "counts": {
        "table": [f"(table|pit){_ID}", f"game( type)?{_ID}"],
        "date": [_DATE],
        "hour": [_CLOCK],
        "open": [r"(.* )?open( tables)?"],
        "heads": [r".*\bhead ?(s|counts?)\b.*", "players|patrons|guests"],
    },
}
GAMES = {
    "blackjack": "bj|21",
    "american_roulette": "ar|ro?u?|rl|roulette",
    "european_roulette": "er|fr",
    "craps": "cr|dice",
    "baccarat": "ba|bac+|mb|pb",
    "caribbean_stud": "csp?|stud",
    "three_card_poker": "3cp?|tcp",
    "ultimate_holdem": "uth",
    "let_it_ride": "lir",
    "mississippi_stud": "ms",
    "sic_bo": "sb",
    "casino_war": "war",
}


def draft_records_file(export: str | os.PathLike[str]) -> str:
    """Return the text of a records file for an export, with its guesses and its gaps marked."""
    path = Path(os.path.expanduser(export))
    header = find_header(open_export(Node(str(path), Where(str(path)))))
    titles = [title for title in header.titles if title]
    guesses = {kind: _guess_columns(kind, titles) for kind in TITLES}
    kind = min(guesses, key=lambda kind: (len(_gaps(kind, guesses[kind])), -len(guesses[kind])))
    columns, gaps = guesses[kind], _gaps(kind, guesses[kind])
    settings = ["period:  # FILL IN: what a row covers, such as 1h"] if kind == "meters" else []
    pits: list[str] = []
    if not gaps:
        try:
            settings, pits = _from_rows(kind, path, columns)
        except ScenarioError as error:
            settings += [f"# FILL IN: {problem.cause}" for problem in error.problems]
    used = {title for each in columns.values() for title in each}
    unused = [title for title in titles if title not in used]
    lines = [
        "# A draft. Each column is a guess from its title: check them, and mend any FILL IN.",
        f"{kind}:",
        f"  file: {_scalar(path.as_posix())}  # from the folder of this file",
        *(f"  {setting}" for setting in settings),
        "  columns:",
    ]
    for key, about in keys.COLUMNS[kind].items():
        if key in columns:
            lines.append(
                f"    {key}: {_one_or_list(columns[key])}  # guess: {about.meaning.lower()}"
            )
        elif key in gaps:
            lines.append(f"    {key}:  # FILL IN: {about.meaning.lower()}")
    if unused:
        lines.append(f"    # Not used: {listed(unused, 40)}")
    if kind != "meters":
        example = "  # FILL IN, as in  blackjack: {tables: BJ-*, game: blackjack}"
        lines += ["pits:", *(pits or [example])]
    return "\n".join(lines) + "\n"


def _guess_columns(kind: str, titles: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    free = {title: words(title) for title in titles}

    def matching(*patterns: str) -> list[str]:
        return [t for pattern in patterns for t in free if re.fullmatch(pattern, free[t])]

    for key, patterns in TITLES[kind].items():
        shape, fitting = keys.COLUMNS[kind][key].shape, matching(*patterns)
        if shape == "name":
            fitting = [title for title in fitting if not A_PERSON.search(free[title])]
        if not fitting or {"won": "lost", "payback": "hold"}.get(key) in found:
            continue
        found[key] = fitting[:1]
        if shape == "time":
            dates = [t for t in fitting if re.fullmatch(_DATE, free[t]) and "time" not in free[t]]
            clocks = [t for t in fitting if not re.search("date|day|week|month|stamp", free[t])]
            dates = dates or matching(r"(\w+ )?date|(gaming |business )day")
            if dates and clocks:
                found[key] = [dates[0], clocks[0]]
        del free[found[key][-1]]
    return found


def _gaps(kind: str, columns: dict[str, list[str]]) -> list[str]:
    gaps = [
        key for key, about in keys.COLUMNS[kind].items() if about.required and key not in columns
    ]
    return [*gaps, "hold"] if kind == "meters" and not {"hold", "payback"} & set(columns) else gaps


def _from_rows(kind: str, path: Path, columns: dict[str, list[str]]) -> tuple[list[str], list[str]]:
    """Return the lines that the rows suggest: the export's further keys, and the pits."""

    def read(**more: str) -> tuple[StatedExport, ExportCells]:
        named = {key: titles for key, titles in columns.items() if key != "player"}
        export = read_export(kind, from_python({"file": path, "columns": named, **more}, str(path)))
        return export, read_cells(export)

    if kind == "meters":
        export, cells = read(period="month")  # with which any date can be read, even "May 2025"
        _swap_hold_if_misnamed(export, cells, columns)
        return [_period(export, cells)], []
    export, cells = read()
    times = [cells.columns[key] for key in ("start", "end") if key in columns]
    settings = []
    try:
        read_times(export, *(times or [cells.columns["date"] + cells.columns["hour"]]))
    except ScenarioError as error:
        settings.append(f"# FILL IN: {error.problems[0].cause}")
    return settings, _pits(cells.columns["table"][0].names()[1])


def _swap_hold_if_misnamed(
    export: StatedExport, cells: ExportCells, columns: dict[str, list[str]]
) -> None:
    """Go by the values: a column that is titled as the payback may be the hold, or the reverse."""
    named, other = ("hold", "payback") if "hold" in columns else ("payback", "hold")
    try:
        read_numbers(cells._replace(columns={named: cells.columns[named]}), export)
    except ScenarioError:
        read_numbers(cells._replace(columns={other: cells.columns[named]}), export)
        columns[other] = columns.pop(named)


def _period(export: StatedExport, cells: ExportCells) -> str:
    gaps = np.empty(0)
    if "time" in cells.columns:
        seconds = read_times(export, cells.columns["time"])[0].seconds
        gaps = np.diff(np.unique(np.round(seconds[np.isfinite(seconds)] / 60) * 60))
    if not len(gaps):
        return "period:  # FILL IN: the time that the totals cover, such as 31d"
    gap = int(np.quantile(gaps, 0.5, method="lower"))
    size, unit = next(u for u in ((DAY_S, "d"), (HOUR_S, "h"), (60, "min")) if gap % u[0] == 0)
    period = "month" if 28 <= gap / DAY_S <= 31 else f"{gap // size}{unit}"
    return f"period: {period}  # guess. If a row's time is its period's end, add  time_is: end"


def _pits(tables: list[str]) -> list[str]:
    """Return a pit for the tables of each prefix. One whose game is not known is a comment."""
    groups = defaultdict(list)
    for table in tables:
        groups[fold(re.sub(r"[\W_]*\d+[a-zA-Z]?$", "", table))].append(table)
    lines, names = [], set[str]()
    for prefix, own in groups.items():
        start = re.sub(r"\d+[a-zA-Z]?$", "", own[0])
        fitting = [table for table in tables if fold(table).startswith(fold(start))]
        is_pattern = len(own) > 1 and fitting == own and not re.search(r"[*?\[]", start)
        claimed = _one_or_list([start + "*"] if is_pattern else own)
        word = re.sub(r"\W+", "_", fold_keyword(prefix if len(own) > 1 else own[0])) or "tables"
        codes = (game for game, code in GAMES.items() if re.fullmatch(code, prefix))
        game = fold_keyword(prefix) if fold_keyword(prefix) in BUILT_IN else next(codes, None)
        name = game if game and game not in names else word
        while name in names:
            name += "_2"
        names.add(name)
        if game:
            lines.append(f"  {name}: {{tables: {claimed}, game: {game}}}  # guess")
        else:
            lines.append(f"  # {name}: {{tables: {claimed}, game: FILL IN}}  # else left out")
    return lines


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"[\w/][\w .*/-]*", text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _one_or_list(texts: list[str]) -> str:
    return _scalar(texts[0]) if len(texts) == 1 else f"[{', '.join(map(_scalar, texts))}]"
