"""Reads how a group decides within a round: `play`, `mistakes`, and a counter's `ramp`."""

from collections.abc import Mapping
from fractions import Fraction

from casino.core.errors import Problem, ScenarioError, quote
from casino.floor.strategies import HI_LO, RAMP_COUNTS, RAMP_WHOLE
from casino.games.family import Bet, Playable
from casino.reading import values
from casino.reading.notes import warn
from casino.reading.section import Section
from casino.reading.tree import Node
from casino.scenario.amounts import TIMES, small_share
from casino.scenario.group_model import Choice
from casino.scenario.pit_model import Pit

MOST_RAMP_MULTIPLE = 10_000


def refuse_unused_play(key: str, shared: Mapping[Section, list[Pit]]) -> None:
    """Refuse `play` or `mistakes` where nobody decides. `shared` has each section's pits."""
    for section, own in shared.items():
        if key in section and not any(pit.game.main_bet for pit in own):
            games = " or ".join(dict.fromkeys(pit.game.name for pit in own))
            section.complain(
                key, f"'{key}' is for a game with decisions: a player has none to set at {games}"
            )


def as_played(
    choice: Choice,
    group: Section,
    playing: Section,
    erring: Section,
    betting: Section,
    sharing: list[Pit],
) -> Choice:
    """Return the choice with the game's main bet as this group plays it, and first on a layout.

    `playing`, `erring` and `betting` hold its `play`, `mistakes` and bets at this pit. `sharing`
    are the pits with the same `play`. If that is for another kind of game among them, this game is
    played in its default way, with a warning.
    """
    game, main = choice.pit.game, choice.pit.game.main_bet
    if not main:
        return choice
    sides = [bet.name for bet, _ in choice.bets if bet.name != main]
    if sides and (len(sides) == len(choice.bets) or not choice.layout):
        raise betting["layout" if choice.layout else "bets"].error(
            f"{sides[0]} is a side bet, so it needs a {main} beside it: "
            f"'layout: {{{main}: 25, {sides[0]}: 5}}'"
        )
    play = playing.get("play", lambda node: node, None)
    owner = group.node.key if playing is group else f"{group.node.key} at {choice.pit.name}"
    mistakes = erring.parse("mistakes", small_share)
    try:
        played = game.played_as(play, owner, mistakes)
    except ScenarioError as refusal:
        others = [p.game for p in sharing if p.game.main_bet and type(p.game) is not type(game)]
        if not (play and others):
            raise
        reader = _reader_among(others, play, {game.name: refusal})
        played = game.played_as(None, owner, mistakes)
        if choice.weight or choice.onward:
            warn(
                play.where,
                f"this play is for {reader}, so at {choice.pit.name} they play in the default way; "
                f"to choose for each pit, write 'at: {{{choice.pit.name}: {{play: ...}}}}'",
            )

    def own(bet: Bet) -> Bet:
        return played if bet.name == main else bet

    main_first = sorted(choice.layout, key=lambda entry: entry.name != main)
    return choice._replace(
        bets=tuple((own(bet), share) for bet, share in choice.bets),
        layout=tuple(entry._replace(bets=tuple(map(own, entry.bets))) for entry in main_first),
    )


def _reader_among(games: list[Playable], play: Node, refusals: dict[str, ScenarioError]) -> str:
    """Return the name of the first game that can be played in this way.

    If there is none, nothing tells which was meant, so raise the first problem that each finds.
    """
    for game in games:
        try:
            game.played_as(play, "", Fraction())
        except ScenarioError as refusal:
            refusals[game.name] = refusal
        else:
            return game.name
    firsts = {name: refusal.problems[0] for name, refusal in refusals.items()}
    raise ScenarioError(
        Problem(where, f"if this is for {name}: {cause}") for name, (where, cause) in firsts.items()
    )


def suits(play: Node, game: Playable) -> bool:
    """Return whether the game can be played in this way."""
    try:
        return bool(game.main_bet and game.played_as(play, "", Fraction()))
    except ScenarioError:
        return False


def counts_cards(choice: Choice) -> bool:
    """Return whether the group counts cards there, for their stakes or for their decisions."""
    return choice.policy.strategy == HI_LO or any(bet.counts_cards for bet, _ in choice.bets)


def read_ramp(node: Node) -> tuple[int, ...]:
    """Return, for each of `RAMP_COUNTS`, the multiple of the base in parts of `RAMP_WHOLE`.

    Below the first step it is 1, or 0 if that step is: who sits out at a count does so at a worse.
    """
    if not node.is_mapping:
        raise node.error("a ramp maps true counts to multiples of the base, such as {1: 2, 2: 4}")
    steps = node.read_mapping(_true_count, lambda entry: entry.read(_multiple))
    below = 0 if steps and not steps[min(steps)] else RAMP_WHOLE
    if not below and not any(steps.values()):
        raise node.error(
            "this counter would watch at every count, and never bet; add the count from which "
            "they play, as in {-1: 0, 0: 1}"
        )
    return tuple(
        steps.get(max((at for at in steps if at <= count), default=count), below)
        for count in RAMP_COUNTS
    )


def _true_count(text: str) -> int:
    plain = text.strip().replace("\u2212", "-")
    size = values.whole(0, RAMP_COUNTS[-1])(plain[1:] if plain[0] in "+-" else plain)
    return -size if plain[0] == "-" else size


def _multiple(text: str) -> int:
    parts = values.ratio(text.rstrip(f"{TIMES} "), "a multiple of the base, such as 4") * RAMP_WHOLE
    if parts.denominator > 1 or parts > MOST_RAMP_MULTIPLE * RAMP_WHOLE:
        raise ValueError(
            f"{quote(text)} is above {MOST_RAMP_MULTIPLE:,}, or has over three decimals"
        )
    return int(parts)
