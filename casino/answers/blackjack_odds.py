"""What `casino odds` adds for blackjack."""

from __future__ import annotations

from casino.exact.odds import BlackjackSimulation, Odds
from casino.games.blackjack.game import Blackjack, PlayingStrategy
from casino.games.blackjack.house import INFINITE
from casino.games.blackjack.simulating import HIGHEST_COUNT
from casino.wording.amounts import counted, percent
from casino.wording.text_table import TextTable

STYLE_NAMES = {
    "basic": "basic strategy",
    "hi_lo": "basic strategy",
    "mimic_dealer": "mimicking the dealer",
    "never_bust": "never busting",
}


def rules_in_words(game: Blackjack) -> str:
    rules = game.stated
    pays, hands = rules.natural_pays, rules.split_hands
    return ", ".join([
        "infinite decks" if rules.decks == INFINITE else counted(rules.decks, "deck"),
        f"dealer {'hits' if rules.hits_soft_17 else 'stands on'} soft 17",
        f"a natural pays {pays.numerator} to {pays.denominator}",
        f"double on {rules.doubles_from} to 11" if rules.doubles_from else "double on any two",
        "double after a split" if rules.double_after_split else "no double after a split",
        f"split to {hands} hands" if hands > 1 else "no splitting",
        "aces may be resplit" if rules.resplit_aces else "no resplitting aces",
        "late surrender" if rules.surrender else "no surrender",
        "the dealer peeks" if rules.peeks else "no hole card",
    ])  # fmt: skip


def way_in_words(way: PlayingStrategy) -> str:
    return STYLE_NAMES.get(way.style, f"the {way.style}")


def notes(game: Blackjack, way: PlayingStrategy, odds: Odds) -> list[str | TextTable]:
    lines = [
        f"Rules: {rules_in_words(game)}.",
        f"The exact figures are for {way_in_words(way)} on a fresh shoe, per initial bet. A hand "
        "that is doubled or split can lose more than that bet, so it hands back less than 0.",
    ]
    if game.stated.decks != INFINITE:
        lines.append(
            "The edge is exact to the digits shown, resplits included. The SD and the distribution "
            "take split hands to be independent given the dealer's total, which is very nearly so."
        )
    if game.carries_over:
        lines.append(
            f"Simulations deal to a cut card at {percent(game.penetration, 0)}, which adds about "
            "0.02 points to the edge with six decks, and over 0.1 with one."
        )
    if way.counts:
        lines.append(
            "Counting has no exact figure. A simulation adds insurance and the index plays, on a "
            "flat bet."
        )
    simulated = odds.simulated
    if not (isinstance(simulated, BlackjackSimulation) and way.counts):
        return ["\n".join(lines)]
    ends = {-HIGHEST_COUNT: " or less", HIGHEST_COUNT: " or more"}
    rows = [
        [
            f"{count:+d}{ends.get(count, '')}" if count else "0",
            percent(at.share, 3),
            percent(at.edge),
            percent(at.se),
        ]
        for count, at in simulated.true_counts.items()
    ]
    headers = ["True count", "Share of rounds", "House edge", "Standard error"]
    return ["\n".join(lines), TextTable(headers, rows)]
