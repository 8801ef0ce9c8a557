"""Every kind of flaw that an export may have, and what is done about it."""

from dataclasses import dataclass

from casino.wording.amounts import counted

LEFT_OUT = "left out"
# Each kind's unit, what is wrong, and what is done.
FLAWS = {
    "no_record": ("row", "of totals, titles or remarks", LEFT_OUT),
    "no_name": ("row", "with no table or machine", LEFT_OUT),
    "no_time": ("row", "with no date or time", LEFT_OUT),
    "other_days": ("row", "outside the chosen days", LEFT_OUT),
    "unclaimed": ("row", "of tables that no pit claims", LEFT_OUT),
    "listed_twice": ("row", "listed twice", "the repeat is left out"),
    "impossible": ("row", "with an impossible value, such as a negative one", LEFT_OUT),
    "missing_hours": ("hour", "missing from the export", "taken as unknown, not as quiet"),
    "empty_days": ("day", "with no rows, as is usual then", "taken as closed or quiet"),
    # Ratings
    "no_player": ("rating", "with no player", "each counts as a different guest's"),
    "shared_card": (
        "rating",
        "under a name that is usually in several seats at once",
        "each counts as a different guest's",
    ),
    "alike": ("rating", "like another, with no player or result to tell them apart", "kept"),
    "past_midnight": ("rating", "with an end earlier on the clock", "taken to end the next day"),
    "begun_before": ("rating", "begun before the first day", "only the time from then counts"),
    "no_length": ("rating", "of no length", "each counts as a sitting, with no time in a seat"),
    "no_end": (
        "rating",
        "with no end, or left open for over a day",
        "each is given the mean length in its pit",
    ),
    "overlapping": (
        "rating",
        "overlapping the player's earlier one at the same table",
        "each counts as a sitting, and the shared time counts once",
    ),
    "two_tables": (
        "rating",
        "overlapping the player's earlier one at another table",
        "both are kept, as a player can hold two seats",
    ),
    "no_average_bet": (
        "rating",
        "with no average bet",
        "each counts, with the mean of that player's other bets in the pit, or else of the pit's",
    ),
    "outsized_bet": ("rating", "with over 1,000 times the pit's usual bet", "kept"),
    "no_rounds": ("rating", "with no rounds, or over one a second", "estimated from the length"),
    "no_buy_in": ("rating", "with an empty or negative buy-in", "it adds nothing to the drop"),
    "no_win": ("row", "with no win or loss", "it adds nothing to the win"),
    # Meters
    "no_handle": ("row", "with no handle", LEFT_OUT),
    "off_the_hour": ("row", "read a little early or late", "taken for the nearest period"),
    "split_period": ("row", "for a machine and period that has a different row", "added together"),
    "first_reading": ("row", "with a running total's first reading", "used only to count from"),
    "meter_reset": ("row", "with a running total that fell", "used only to count from"),
    "long_reading": ("row", "read after skipped periods", "spread evenly over them"),
    "meter_jump": ("row", "with over 100 times any usual handle", "left out as a meter's fault"),
    "no_hold": ("row", "with play but no hold", "given the machine's hold, or else the floor's"),
    "hold_changed": ("machine", "with more than one hold", "each row keeps its own"),
    "no_spins": ("row", "with handle but no rounds", "estimated from the machine's mean stake"),
    "free_spins": ("row", "with rounds but no handle", "kept"),
    "too_fast": ("row", "with more than a round a second", "kept, as a meter catching up"),
    "win_above_handle": ("row", "with a win above the handle", "kept, as meters can lag"),
    "idle_hours": ("hour", "with no row for any machine, as is usual then", "taken as no play"),
    "missing_readings": ("reading", "missing for single machines", "taken as no play"),
    "new_machine": ("machine", "not in the list of banks", "put with those most like it"),
    # Counts
    "no_open": ("row", "with no count of open tables", LEFT_OUT),
    "counted_twice": ("row", "for a table and hour that has a different row", "their mean is used"),
    "heads_at_closed": ("row", "with heads but no open table", "one table is taken as open"),
    "no_heads": ("row", "with open tables but no head count", "its seat-hours are unknown"),
    "over_seats": ("row", "with more heads than the pit's seats allow", "kept"),
    "unlisted_tables": ("table-hour", "with no row", "taken as closed"),
}


@dataclass(frozen=True)
class Flaw:
    """One kind of flaw in one export. As text, it is a sentence with the count."""

    kind: str  # a key of `FLAWS`
    count: int
    is_left_out: bool  # if so, `count` is of rows that are not among those used
    line: int = 0  # of the first such row, if it is about rows
    names: tuple[str, ...] = ()  # the tables, machines or days, where they help. Never players

    def __str__(self) -> str:
        unit, what, done = FLAWS[self.kind]
        names = f" ({listed(self.names)})" if self.names else ""
        return f"{counted(self.count, unit)} {what}{names}: {done}."


def listed(names: tuple[str, ...] | list[str], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
