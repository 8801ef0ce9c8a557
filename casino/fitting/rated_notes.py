"""Says what ratings cannot tell, and where the fitted model cannot be as they are."""

from collections.abc import Iterator, Mapping, Sequence

from casino.fitting.rated_guests import RatedGroup
from casino.fitting.rated_pits import RatedPit
from casino.records.flaws import listed
from casino.wording.amounts import number, percent

HARMLESS_EDGE = 0.1  # as a share of the model's
HARMLESS_BROKE = 0.25  # as a share of the visits


def cautions(
    pits: Sequence[RatedPit], groups: Sequence[RatedGroup], edges: Mapping[str, float]
) -> Iterator[str]:
    """Yield cautions of the pits whose win, or whose guests' going broke, is not reproduced.

    `edges` are the model's expected win for each unit of handle, at the pits that it has played.
    """
    too_broke = []
    for pit in pits:
        if pit.name not in edges:
            continue
        edge = edges[pit.name]
        if abs(excess := pit.excess_edge(edge)) > HARMLESS_EDGE * abs(edge):
            yield (
                f"{pit.name} won {percent(edge + excess, 1)} of its handle, but the model expects "
                f"{percent(edge, 1)}, a gap beyond luck. {_advice(pit, edge + excess, edge)}"
            )
        own = [group for group in groups if group.home.pit is pit and group.funds.seen_broke]
        if visits := sum(group.rates.sum() for group in own):
            model = sum(g.rates.sum() * g.funds.model_broke for g in own) / visits
            seen = sum(g.rates.sum() * (g.funds.seen_broke or 0) for g in own) / visits
            if model - seen > HARMLESS_BROKE:
                too_broke.append(f"{pit.name} ({model:.0%}, but {seen:.0%} were seen to)")
    if too_broke:
        yield (
            f"to keep the drop as low as recorded, too many go broke at {listed(too_broke, 4)}. So "
            "the model understates what a higher edge or stake would earn there. Check the pace, "
            "and whether 'buy_in' leaves out chips that guests bring."
        )


def _advice(pit: RatedPit, recorded: float, model: float) -> str:
    if recorded <= 0:
        return "Check that the column of results is rightly called 'lost' or 'won'."
    if pit.has_rounds or model <= 0:
        return "Check its game, its rounds and its average bets."
    hours = (pit.sittings.end - pit.sittings.start).dt.total_seconds().sum() / 3600
    pace = pit.sittings.rounds.sum() / hours * recorded / model
    return f"Check its game and its 'pace': {pace:.0f}/h would give that win."


def unknowns(
    pits: Sequence[RatedPit], groups: Sequence[RatedGroup], mistakes: Mapping[str, float]
) -> Iterator[str]:
    def of(names: list[str], what: str, assumed: str) -> Iterator[str]:
        if names:
            where = "" if len(names) == len(pits) else f" at {listed(names, 4)}"
            yield f"{what}{where}. {assumed}"

    yield f"Unrated play, which 'arrivals' leave out.{_rated_share(pits)}"
    yield from of(
        [pit.name for pit in pits if mistakes[pit.name]],
        "Why the win is over that of best play",
        "'mistakes' stands for side bets too, and for any handle that the ratings miss.",
    )
    yield from of(
        [pit.name for pit in pits if pit.pit.game.main_bet and not mistakes[pit.name]],
        "How well guests play",
        "No win shows mistakes beyond luck, so best play is assumed.",
    )
    yield from of(
        [pit.name for pit in pits if not pit.pit.game.main_bet and len(pit.pit.game.bets) > 1],
        "The very bets that guests make",
        "'bets' has only their spread and their edge, at best.",
    )
    yield from of(
        [
            pit.name
            for pit in pits
            if pit.stated.counts is None and "count" not in pit.stated.stated
        ],
        "Tables that were open with no rated play",
        "'count' leaves most of them out.",
    )
    yield from of(
        [pit.name for pit in pits if not pit.has_rounds],
        "The rounds played",
        "The handle rests on 'pace', in the records as in the model.",
    )
    yield from of(
        [pit.name for pit in pits if not pit.has_stakes],
        "The stakes",
        "'stake' is a guess, and so is every figure of money.",
    )
    yield from of(
        [pit.name for pit in pits if not pit.has_drop], "The drop", "'buy_in' is a guess."
    )
    yield from of(
        list(dict.fromkeys(g.home.pit.name for g in groups if not g.funds.seen_broke)),
        "The money that guests bring",
        "'bankroll' is such that few run out.",
    )
    yield from of(
        [pit.name for pit in pits if (pit.sittings.player < 0).all()],
        "Moves between pits",
        "With no players named there is no 'then', and each sitting is a visit.",
    )
    for pit in pits:
        if pit.has_stakes and (rounds := round(float(pit.bet.mean_rounds), 1)) > 1.1:
            yield (
                f"What is on the layout at {pit.name}. A bet lasts {number(rounds)} rounds, so "
                "'stake' is that many times the average bet, to give the same handle."
            )


def _rated_share(pits: Sequence[RatedPit]) -> str:
    """Say what share of the head counts the ratings are, over the hours that have both."""
    rated = counted = 0.0
    for pit in pits:
        if pit.stated.counts is not None and pit.stated.ratings:
            both = pit.stated.counts.join(pit.stated.ratings.hourly.seat_hours).dropna()
            rated, counted = rated + both.seat_hours.sum(), counted + both.heads.sum()
    return f" The ratings are {percent(rated / counted, 0)} of the head counts." if counted else ""
