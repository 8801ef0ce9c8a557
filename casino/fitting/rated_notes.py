"""Says what ratings cannot tell, and where the fitted model cannot be as they are."""

from collections.abc import Iterator, Mapping, Sequence

from casino.analysis.estimates import around
from casino.fitting.rated_guests import RatedGroup
from casino.fitting.rated_pits import RatedPit
from casino.records.flaws import listed
from casino.wording.amounts import number, percent

HARMLESS_BROKE = 0.25  # as a share of the visits


def cautions(
    pits: Sequence[RatedPit],
    groups: Sequence[RatedGroup],
    edges: Mapping[str, float],
    without_drop: list[str],
) -> Iterator[str]:
    """Yield where the pace, the win, the drop or the guests' going broke is not as recorded.

    `edges` are the model's expected win for each unit of handle, at the pits that it has played.
    """
    for pit in pits:
        if pit.stated.speed != 1:
            yield _of_a_fitted_pace(pit)
        if pit.name not in edges:
            continue
        if pit.results and pit.contradicts(edge := edges[pit.name]):
            advice = "its game, its rounds and its average bets, and which bets its guests make"
            if pit.results.edge <= 0:
                advice = "that the column of results is rightly called 'lost' or 'won'"
            yield (
                f"{pit.name} won {percent(pit.results.edge, 1)} of its handle, but the model "
                f"expects {percent(edge, 1)}, a gap beyond luck. Check {advice}."
            )
    too_broke = [
        f"{group.name} ({group.funds.model_chipless:.0%}, but {seen:.0%} were seen to)"
        for group in groups
        if (seen := group.funds.seen_chipless)
        and group.funds.model_chipless - seen > HARMLESS_BROKE
    ]
    if without_drop:
        yield (
            f"the drop is not fitted at {listed(without_drop, 4)}, where guests bring chips: some "
            "lost more than they bought. A model's guests buy all of theirs, so its drop there "
            "stands for cash and chips together."
        )
    if too_broke:
        yield (
            f"to keep to the records' drop and seat-hours, too many end with no chips among "
            f"{listed(too_broke, 4)}. So the model understates what a higher edge or stake would "
            "earn from them. Check the pace, and whether 'buy_in' leaves out chips that they bring."
        )


def _of_a_fitted_pace(pit: RatedPit) -> str:
    assert pit.results
    hours = (pit.sittings.end - pit.sittings.start).dt.total_seconds().sum() / 3600
    pace, speed = pit.sittings.rounds.sum() / hours, pit.stated.speed
    found = around(pace, pace * pit.results.error(pit.mix) / pit.results.edge, pit.results.days - 1)
    return (
        f"at {pace / speed:.0f} rounds an hour, {pit.name} would have won {1 / speed:.1f} times "
        f"what it did, a gap beyond luck. So its 'pace' and handle are fitted to its win: "
        f"{pace:.0f}/h ({max(found.low, 0):.0f} to {found.high:.0f}). Wrong average bets, or the "
        "wrong game, would look the same."
    )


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
        list(dict.fromkeys(g.home.pit.name for g in groups if not g.funds.seen_chipless)),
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
    return f" The ratings are {rated / counted:.0%} of the head counts." if counted else ""
