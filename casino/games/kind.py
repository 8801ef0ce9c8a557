"""A kind of game definition: the keys that it takes, and how they become a game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from casino.games.family import Playable
from casino.reading.section import Key, Section
from casino.reading.shapes import Schema
from casino.reading.tree import Node


@dataclass(frozen=True)
class Kind:
    """What a family lists in `games/catalogue.py`."""

    build: Callable[[str, Section], Playable]  # from the game's name and its definition
    keys: Mapping[str, Key] = field(default_factory=dict)
    shapes: Mapping[str, Schema] = field(default_factory=dict)  # of its own, that its keys name
    # It puts the contents of any file that a definition names in place of the name.
    inline: Callable[[Node], Node] = lambda definition: definition
    # It rewrites a definition that would be refused as doubtful, to state its literal meaning.
    spell_out: Callable[[Node], Node] = lambda definition: definition
