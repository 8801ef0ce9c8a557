"""What a sweep varied in one case, in words: "wheel: 4 tables, $10 minimum"."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from casino.core.names import fold
from casino.reading import values
from casino.wording.amounts import counted, exact_dollars

EVERY = {
    "tables": "all tables",
    "players": "all players",
    "games": "all games",
    "jackpots": "all jackpots",
}
COUNTED = {
    "tables.count": "table",
    "tables.seats": "seat",
    "players.count": "player",
    "players.rounds": "round",
    "games.decks": "deck",
    "house.cashiers": "cashier",
}
IN_DOLLARS = {
    "tables.min_bet": "{} minimum",
    "tables.max_bet": "{} maximum",
    "tables.max_total": "{} on the layout at most",
    "tables.cost_per_hour": "cost {} an hour",
    "players.bankroll": "{} bankroll",
    "players.stake": "{} stake",
    "players.stake.base": "{} base stake",
    "players.buy_in": "{} buy-in",
    "players.goal": "{} goal",
    "players.win_goal": "{} win goal",
    "players.stop_loss": "{} stop loss",
    "house.bankroll": "{} bankroll",
    "jackpots.seed": "{} seed",
    "jackpots.must_hit_by": "must hit by {}",
}


def flow(value: Any) -> str:
    """Return a value of a scenario on one line, as YAML would have it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {flow(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(flow, value)) + "]" if isinstance(value, list) else str(value)


def short_names(paths: Collection[str]) -> list[str]:
    """Return the last key of each path, with the one before it where two end alike."""
    steps = [path.split(".") for path in paths]
    ends = [own[-1] for own in steps]
    return [own[-1] if ends.count(own[-1]) == 1 else ".".join(own[-2:]) for own in steps]


def equations(settings: Mapping[str, Any]) -> str:
    """Return values by path as a text such as "count = 3, min_bet = 10"."""
    pairs = zip(short_names(settings), settings.values(), strict=True)
    return ", ".join(f"{name} = {flow(value)}" for name, value in pairs)


def in_words(part: str, key: str, value: Any, is_machine: bool) -> str:
    """Return a phrase for a key and its value under a part, such as `min_bet` under `tables`."""
    path, text = fold(f"{part}.{key}"), flow(value)
    with suppress(ValueError):  # a schedule, a random value or a word stays as it was written
        if path in COUNTED:
            noun = "machine" if is_machine and path == "tables.count" else COUNTED[path]
            return counted(values.whole(0, 2**63)(text), noun)
        if path in IN_DOLLARS:
            return IN_DOLLARS[path].format(exact_dollars(values.money(text)))
    return f"{key.replace('.', ' ').replace('_', ' ')} {text}".strip()


def case_label(
    settings: Mapping[str, Any], definition: Mapping[str, Any], machines: Collection[str]
) -> str:
    """Return a case's settings in words. `machines` names the pits whose tables are machines."""
    phrases: dict[str, list[str]] = {}
    for path, value in settings.items():
        part, _, rest = path.strip().partition(".")
        owner, key = (part, rest) if rest else ("", part)
        if rest and fold(part) in EVERY:
            owner, key = _split_name(rest, definition.get(fold(part), ()))
            owner = EVERY[fold(part)] if owner == "*" else owner
        phrases.setdefault(owner, []).append(in_words(part, key, value, owner in machines))
    return "; ".join(
        f"{owner}: {', '.join(own)}" if owner else ", ".join(own) for owner, own in phrases.items()
    )


def _split_name(path: str, names: Collection[str]) -> tuple[str, str]:
    """Split a path into the name that it starts with, which may hold dots, and the rest."""
    steps, known = path.split("."), {fold(name): name for name in names}
    for length in range(len(steps), 0, -1):
        if name := known.get(fold(".".join(steps[:length]))):
            return name, ".".join(steps[length:])
    return steps[0], ".".join(steps[1:])
