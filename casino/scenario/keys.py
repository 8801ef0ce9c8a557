"""Every key of a scenario. The reader and the JSON Schema both work from these."""

from casino.floor.stopping import PRICED_OUT_MULTIPLE
from casino.floor.strategies import STRATEGIES
from casino.games.catalogue import BUILT_IN
from casino.reading.section import Key

# Which of the words for a default are true of it.
NO_LIMIT, NOTHING, ENDLESS, NEITHER = ("none", "unlimited"), ("none",), ("unlimited",), ()

RUN = {
    "name": Key("The scenario's name (the file's stem)"),
    "seed": Key("Fixes every random draw (a fresh one, which is printed and stored)"),
    "replications": Key("How many times each case is played", default="1", default_is=NOTHING),
    "sweep": Key("Path: list of values. Every combination is a case", "sweep"),
    "cases": Key("In place of sweep. Name: {path: value}. The first is the base", "named_cases"),
    "assumptions": Key(
        "Path: list of values, for what is not known. Every case is played under each combination",
        "sweep",
    ),
    "paired": Key("Whether cases share their random draws", default="true"),
}
CASE = {
    "opens": Key(
        "The clock at the start, with or without a weekday", default="00:00", default_is=NOTHING
    ),
    "duration": Key(
        "The time until the floor closes (when the last player leaves)", default_is=NO_LIMIT
    ),
    "warm_up": Key(
        "Time played before the period, and left out of every figure (0s; for a floor that never "
        "closes, long enough to fill it)"
    ),
    "house": Key("The house's money and cashiers", "house"),
    "games": Key("Name: a game definition, or the path of a game file", "games"),
    "jackpots": Key("Name: a progressive jackpot", "jackpots"),
    "tables": Key("Name: tables of one kind; or a sheet of them", "tables", required=True),
    "players": Key("Name: a group of players", "groups", required=True),
    "processes": Key("SimPy processes of your own: a list of {file, function, ...}", "codes"),
    "fitted": Key("The days of the records that it was fitted to. It changes no play", "fitted"),
}
FITTED = {
    "from": Key("The first day, such as 2025-03-03", required=True),
    "until": Key("The last day", required=True),
}
HOUSE = {
    "bankroll": Key(
        "The floor closes once the house has lost more than this (unlimited)", default_is=ENDLESS
    ),
    "cashiers": Key(
        "How many cashiers serve buy-ins and cash-outs (as many as needed)", default_is=ENDLESS
    ),
    "service": Key("The time that a cashier takes", "random", default="0"),
    "tax": Key("The share of the win that goes in tax", default="0"),
}
JACKPOT = {
    "seed": Key("What the meter goes back to when it is won", default="0"),
    "meter": Key("What the meter shows at the start (the seed)"),
    "contribution": Key("The share of each stake that goes on the meter", default="0"),
    "chance": Key("That a wager wins it"),
    "won_by": Key("In place of chance: top_award"),
    "must_hit_by": Key("In place of chance: an amount by which the meter is sure to be won"),
}
TABLE = {
    "game": Key("A built-in game, or a name under games", required=True, examples=tuple(BUILT_IN)),
    "count": Key("How many such tables there are, or a schedule", "schedule", default="1"),
    "seats": Key("Seats at each (the game's usual)"),
    "pace": Key("The time of a round, or seats taken: time (the game's usual)", "any"),
    "min_bet": Key(
        "The table minimum, or a schedule (none; for a prizes game, its stake)",
        "schedule",
        default_is=NO_LIMIT,
    ),
    "max_bet": Key(
        "The table maximum for one bet, or a schedule (none)", "schedule", default_is=NO_LIMIT
    ),
    "max_total": Key("The most that one player has on the layout (none)", default_is=NO_LIMIT),
    "opens": Key("The clock at which it opens (with the floor)"),
    "closes": Key("The clock at which it closes (with the floor)", default_is=NO_LIMIT),
    "cost_per_hour": Key("What each table costs while it is open", default="0"),
    "jackpot": Key("A name under jackpots, whose meter these tables feed"),
}
GROUP = {
    "count": Key("How many are present from the start"),
    "arrivals": Key(
        "A rate such as 40/h, time: rate, a sheet, or {file, sheet, column, per, times}",
        "arrivals",
    ),
    "table": Key(
        "A table's name or a pattern, a list of them (weighted by open seats), or name: weight",
        "any",
        default_is=NEITHER,
    ),
    "then": Key("Table, pattern or leave: weight, drawn when a sitting ends (leave)", "any"),
    "at": Key("Table or pattern: the keys that differ there", "at"),
    "bankroll": Key("The money that each brings, or a multiple of their stake: 20x", "random"),
    "stake": Key("An amount, or a strategy (the table minimum)", "stake", default_is=NEITHER),
    "bets": Key(
        "A bet, a list of bets, or bet: weight (the game's first)", "any", default_is=NEITHER
    ),
    "layout": Key("In place of bets. Bet: an amount, a multiple of the stake, or max", "layout"),
    "behaviour": Key("A generator of your own that bets for them: {file, function, ...}", "code"),
    "play": Key(
        "How they decide: one of the game's ways, as hi_lo is at blackjack, or a chart's file",
        "any",
        default="basic",
    ),
    "mistakes": Key("The share of decisions that go to the second best", default="0"),
    "buy_in": Key(
        "The chips bought at a time, or a multiple of their stake (the whole bankroll)",
        "random",
        default_is=ENDLESS,
    ),
    "patience": Key("How long they wait for a seat (until closing)", "random", default_is=ENDLESS),
    "rounds": Key("End a sitting after this many rounds", default_is=NO_LIMIT),
    "goal": Key("Stop at this balance", "random", default_is=NO_LIMIT),
    "win_goal": Key(
        "Stop after winning this amount, or % of the bankroll", "random", default_is=NO_LIMIT
    ),
    "stop_loss": Key(
        "Stop after losing this amount, or % of the bankroll", "random", default_is=NO_LIMIT
    ),
    "stay": Key("End a sitting this long after it began", "random", default_is=NO_LIMIT),
    "priced_out_at": Key(
        "The multiple of their usual stake above which they refuse a minimum, or never",
        "random",
        default=str(PRICED_OUT_MULTIPLE),
    ),
    "comps": Key("The share of a visit's theoretical win that the house gives back", default="0"),
    "loss_rebate": Key("The share of a visit's loss that the house gives back", default="0"),
}
AT = {key: GROUP[key] for key in ("stake", "bets", "layout", "play", "mistakes", "stay", "rounds")}
STAKE = {
    "strategy": Key(", ".join(STRATEGIES), required=True, examples=tuple(STRATEGIES)),
    "base": Key("The first stake of a progression", "random"),
    "share": Key("For fraction: the share of the balance, drawn each round", "random"),
    "ramp": Key(
        "For hi_lo. True count: the multiple of the base from there up; 0 watches", "mapping"
    ),
}
LAYOUT_BET = {
    "stake": Key("An amount, or a multiple of the group's stake such as 2x", required=True),
    "most": Key("How many such bets are kept going", default="1"),
}
RANDOM = {
    "uniform": Key("[low, high]", "values"),
    "exponential": Key("The mean"),
    "lognormal": Key("{median: m, sigma: s}", "lognormal"),
    "choice": Key("Value: weight", "mapping"),
}
LOGNORMAL = {
    "median": Key("The median", required=True),
    "sigma": Key("The standard deviation of the logarithm", required=True),
}
