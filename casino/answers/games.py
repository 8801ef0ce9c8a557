"""Opens the game that a command names, with any `--set` applied."""

from __future__ import annotations

from collections.abc import Sequence

from casino.games.catalogue import Catalogue, load_game
from casino.games.family import Playable
from casino.reading.tree import Node
from casino.scenario.overrides import Setting, apply


def game_with(source: object, settings: Sequence[Setting], allow_python: bool) -> Playable:
    def edit(node: Node, catalogue: Catalogue) -> Node:
        for setting in settings:
            node = apply(node, setting, catalogue)
        return node

    return load_game(source, allow_python, edit if settings else None)
