"""Opens the game that a command names, with any `--set` applied."""

from __future__ import annotations

from casino.games.catalogue import Catalogue, load_game
from casino.games.family import Playable
from casino.options import Changes
from casino.reading.tree import Node
from casino.scenario.loading import given_settings
from casino.scenario.overrides import apply


def game_with(source: object, changes: Changes, allow_python: bool) -> Playable:
    settings = given_settings(changes)

    def edit(node: Node, catalogue: Catalogue) -> Node:
        for setting in settings:
            node = apply(node, setting, catalogue)
        return node

    return load_game(source, allow_python, edit if settings else None)
