"""Every key of a records file."""

from casino.reading.section import Key
from casino.reading.sheets import FILE_KEYS
from casino.scenario import keys

RECORDS = {
    "ratings": Key("An export with a row for each sitting"),
    "meters": Key("An export with a row for each machine and period"),
    "counts": Key("An export with a row for each pit and hour"),
    "pits": Key("Name: the tables that it claims, and any of a pit's keys"),
    "games": keys.CASE["games"],
    "jackpots": keys.CASE["jackpots"],
}
PIT = {
    "tables": Key("A name, a pattern such as BJ-*, or a list of them", required=True),
    **keys.TABLE,
    "game": Key("A built-in game, a name under games, or a game file (machines need none)"),
}
_EXPORT = {
    "file": Key("A .csv, .csv.gz, .xlsx or .parquet file", required=True),
    "sheet": FILE_KEYS["sheet"],
    "columns": Key("What a column holds: its title", required=True),
    "dates": Key("day_first or month_first (as the dates show)"),
    "decimal": Key("point or comma (as the numbers show)"),
    "time_zone": Key("The floor's, such as America/Chicago (times are as written)"),
    "day_starts": Key("The clock at which a gaming day begins (00:00)"),
    "from": Key("The first day that the export covers (as its rows show)"),
    "until": Key("The last day that the export covers (as its rows show)"),
}
_AMOUNTS = {"amounts": Key("dollars or cents (dollars)")}
_TIME_IS = {"time_is": Key("Whether a row's time is its period's start or end (start)")}
_METERS = {
    "period": Key("What a row covers, such as 15min, 1h, 1d, week or month", required=True),
    "running_totals": Key("Whether each reading includes all before it (false)"),
}
EXPORTS = {
    "ratings": _EXPORT | _AMOUNTS,
    "meters": _EXPORT | _AMOUNTS | _TIME_IS | _METERS,
    "counts": _EXPORT | _TIME_IS,
}
# A column's shape says how it is read. A `time` may be two columns, a date and a time of day.
COLUMNS = {
    "ratings": {
        "table": Key("The table's name", "name", required=True),
        "start": Key("When the sitting began", "time", required=True),
        "end": Key("When it ended", "time", required=True),
        "player": Key("The player's name or number", "player"),
        "average_bet": Key("The mean of the player's first bets", "money"),
        "rounds": Key("The rounds that the player played", "number"),
        "buy_in": Key("The chips that the player bought", "money"),
        "lost": Key("What the player lost", "money"),
        "won": Key("In place of lost: what the player won", "money"),
    },
    "meters": {
        "machine": Key("The machine's name", "name", required=True),
        "handle": Key("All that was staked, or coin-in", "money", required=True),
        "hold": Key("The theoretical hold, as 0.08, 8% or 8", "share"),
        "payback": Key("In place of hold: the theoretical return", "share"),
        "time": Key("When the period began", "time"),
        "rounds": Key("The games played", "number"),
        "win": Key("What the house won", "money"),
        "bank": Key("The machine's bank", "name"),
    },
    "counts": {
        "table": Key("The name of the pit or table", "name", required=True),
        "date": Key("The day", "date", required=True),
        "hour": Key("The hour of that day", "clock", required=True),
        "open": Key("How many tables were open", "number", required=True),
        "heads": Key("How many players were at them", "number"),
    },
}
