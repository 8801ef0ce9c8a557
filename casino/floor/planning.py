"""What a player means to do: a plan for the visit, and within it for each sitting."""

from casino.core.random_values import draw
from casino.core.records import portable
from casino.floor.layouts import usual_stake
from casino.floor.state import Player, Preference
from casino.floor.stopping import Reason, cents_of, door_reason, funds_cents, lower_goal

AS_DRAWN = -1  # in place of a bankroll that a user's process gives


@portable
def plan_visit(player: Player, given_bankroll: int) -> None:
    """Draw the player's traits. Each takes one word, random or not, so none moves another.

    The words after the first seven choose the table, so later traits have a stream of their own.
    """
    group, plan, streams = player.group, player.plan, player.streams
    traits, stream = group.traits, streams.visit
    bankroll = draw(traits.bankroll.amount, stream.word())
    player.route.base_word = stream.word()
    stake, layout = draw(group.usual_base, player.route.base_word), group.usual_layout
    if layout:
        stake = usual_stake(layout, stake)
    plan.bankroll = given_bankroll
    if given_bankroll == AS_DRAWN:
        plan.bankroll = funds_cents(traits.bankroll, bankroll, stake)
    goal = draw(traits.goal, stream.word())
    stop_loss = draw(traits.stop_loss.amount, stream.word())
    player.route.stay_word = stream.word()
    plan.buy_in = funds_cents(traits.buy_in, draw(traits.buy_in.amount, stream.word()), stake)
    plan.patience_ms = draw(traits.patience, stream.word())

    gain_word = multiple_word = 0
    if len(group.plans_key):
        gain_word, multiple_word = streams.plans.word(), streams.plans.word()
    gain = cents_of(traits.win_goal, draw(traits.win_goal.amount, gain_word), plan.bankroll)
    plan.goal = lower_goal(goal, plan.bankroll, gain)
    plan.stop_loss = cents_of(traits.stop_loss, stop_loss, plan.bankroll)
    plan.priced_out_at = draw(traits.priced_out_at, multiple_word)


@portable
def plan_sitting(player: Player, preference: Preference) -> None:
    if player.route.planned_for is not preference:
        plan, policy, player.route.planned_for = player.plan, preference.policy, preference
        plan.strategy, plan.rounds, plan.outlay = policy.strategy, policy.rounds, preference.outlay
        plan.base = plan.usual_stake = draw(policy.base, player.route.base_word)
        if preference.is_layout_stated:
            plan.usual_stake = usual_stake(preference.layouts[0], plan.base)
        plan.stay_ms = draw(policy.stay, player.route.stay_word)


@portable
def objection(player: Player, preference: Preference) -> Reason:
    """Return why a player who has no seat would not take one at this pit now, or PLAYING."""
    plan_sitting(player, preference)
    return door_reason(player.plan, player.balance, preference.pit.min_bet)
