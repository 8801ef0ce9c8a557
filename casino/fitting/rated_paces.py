"""Fits a pit's pace to its win, where the ratings have no rounds and that win contradicts it.

Such a pit's handle is its average bets times their hours times the pace. A casino's pace is a
convention, but its win was counted, so the win prevails where the two are beyond luck apart.
It does so only if no choice among the game's bets would give that win at the stated pace.
"""

from dataclasses import replace
from fractions import Fraction
from math import inf

from casino.core.errors import ScenarioError, Where, quote
from casino.fitting.rated_pits import RatedPit, rated_pit
from casino.records.model import Records
from casino.wording.amounts import percent

MOST_SPEED = 5  # a pace is not taken to be out by more than this factor, up or down
PASSES = 3  # another pace may show other bets, with another edge


def with_paces_of_the_win(records: Records) -> Records:
    """Return the records at the paces that their wins call for. Refuse a win that none gives."""
    paced = [pit for pit in records.pits.values() if pit.handle_is_from_pace]
    return records.at_speeds(
        {pit.name: _speed(rated_pit(pit), records.exports["ratings"].file) for pit in paced}
    )


def _speed(stated: RatedPit, file: str) -> float:
    """Return the factor of the pace that gives the recorded win, or 1 if it needs none."""
    if not (results := stated.results) or (usual := _edge(stated)) <= 0:
        return 1
    least, most = _edges_of_any_play(stated)
    if not stated.contradicts(min(max(results.edge, least), most)):
        return 1
    pit = stated
    for _ in range(PASSES):
        speed = min(max(results.edge / (_edge(pit) or usual), 1 / MOST_SPEED), MOST_SPEED)
        pit = replace(stated, results=results.at_speed(speed))
    if results.edge <= 0 or pit.contradicts(_edge(pit)):
        raise ScenarioError(
            f"the pit {quote(pit.name)} won {percent(results.edge, 1)} of its handle, but its bets "
            f"hold {percent(usual, 1)}, and neither luck nor a likely 'pace' explains that. Check "
            "its 'game', and that its results are rightly called 'lost' or 'won'. To fit without "
            "them, remove that from 'columns'",
            Where(file),
        )
    return speed


def _edges_of_any_play(rated: RatedPit) -> tuple[float, float]:
    """Return the least and the most that the game holds, however its guests bet and play."""
    game, usual = rated.pit.game, _edge(rated)
    if game.main_bet:  # mistakes and side bets explain any higher win
        return usual, inf
    edges = [float(bet.edge) for bets in game.families.values() for bet in bets]
    given_back = rated.mix.edge - usual
    return min(edges) - given_back, max(edges) - given_back


def _edge(rated: RatedPit) -> float:
    """Return the edge of the bets that the results show, less what a jackpot gives back."""
    if not (jackpot := rated.pit.jackpot):
        return rated.mix.edge
    stake = Fraction(rated.sittings.average_bet_cents.mean())
    return rated.mix.edge - float(jackpot.cost_of_wager(rated.pit.game, rated.bet, stake) / stake)
