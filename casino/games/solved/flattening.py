"""Lays out a stated game, and each way of playing it, as the records that `dealing` reads."""

from collections.abc import Sequence
from fractions import Fraction

from casino.core.money import BILLION
from casino.core.streams import word_limits
from casino.games.counting.graph import CHOICE, DRAW, END, RAISE, SHARED
from casino.games.solved.dealing import NO_PACK, FlatGraph, PlayTable, TablePack
from casino.games.solved.stated import Pack, StatedGame
from casino.games.solved.strategy import ChosenPlay, Solver


def flat_graph(stated: StatedGame, shares: Sequence[Fraction]) -> FlatGraph:
    """`shares` are those of the memory's values in the long run."""
    nodes, ends = stated.graph.nodes, stated.graph.of_kind(END)
    numbers = {at: n for ats in (ends, stated.graph.of_kind(CHOICE)) for n, at in enumerate(ats)}
    places = [{item: at for at, item in enumerate(pack.items)} for pack in stated.packs]
    firsts, details, limits, faces = [0], [], list[int](), list[int]()
    for at, (kind, items, weights, _, about) in enumerate(nodes):
        is_dealt = kind in (DRAW, SHARED) and about is not None
        firsts.append(firsts[-1] + len(items))
        details.append(about if is_dealt or kind is RAISE else numbers.get(at, NO_PACK))
        limits += word_limits(weights).tolist() if kind is DRAW and not is_dealt else weights
        faces += (places[about][item] if is_dealt else 0 for item in items)
    return FlatGraph(
        roots=stated.graph.roots,
        root_limits=_limits_with_gaps(shares),
        kinds=[int(node.kind) for node in nodes],
        firsts=firsts,
        details=details,
        targets=[target for node in nodes for target in node.targets],
        limits=limits,
        faces=faces,
        stakes=[nodes[at].about.staked for at in ends],
        memories=[nodes[at].about.memory for at in ends],
    )


def _limits_with_gaps(shares: Sequence[Fraction]) -> list[int]:
    """Return `word_limits` for shares of which some are zero. Those at the front take one word."""
    first = next(at for at, share in enumerate(shares) if share)
    return [-(2**63)] * first + word_limits(shares[first:]).tolist()


def table_pack(pack: Pack) -> TablePack:
    return TablePack(
        copies=pack.copies,
        size=sum(pack.copies),
        replace=pack.replace,
        cards=[0] * pack.most_shared,
        hidden=[0] * len(pack.copies),
    )


def play_table(solver: Solver, play: ChosenPlay) -> PlayTable:
    by_budget = (solver.options(play, budget).values() for budget in solver.budgets)
    return PlayTable(
        budgets=solver.budgets,
        options=[option for pairs in by_budget for pair in pairs for option in pair],
        choices=len(solver.choices),
        mistakes=round(play.mistakes * BILLION),
    )
