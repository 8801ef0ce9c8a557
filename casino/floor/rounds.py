"""A round at a table: the players bet, the game is played, and the ledger settles.

This follows a player with one bet a round. `layout_rounds` follows one with a layout.
"""

from casino.core.pickers import choose
from casino.core.random_values import FIXED, draw
from casino.core.records import inlined, portable
from casino.core.streams import Stream
from casino.floor import expectation, layout_rounds, ledger
from casino.floor.journal import note_round
from casino.floor.state import Floor, Player, Table
from casino.floor.strategies import next_level, next_stake


@inlined
def plays_on(floor: Floor, player: Player) -> bool:
    return (
        player.lowest <= player.balance < player.plan.goal
        and player.rounds < player.last_round
        and floor.now < player.deadline_ms
        and not floor.ledger.is_broke
    )


@portable
def join(player: Player) -> None:
    """A seated player takes part from the next round on, until the floor releases them."""
    player.is_playing = True
    player.table.playing += 1


@portable
def drop_out(floor: Floor, player: Player) -> None:
    player.is_playing = player.has_bet = False
    player.table.playing -= 1
    floor.release(player)


@inlined
def place_bet(floor: Floor, player: Player) -> bool:
    """Put a bet and a stake on the player's spot. False if they must first see a cashier."""
    if player.needs_chips:  # they are back from the cashier, with the bet that they had in mind
        player.needs_chips = False
        return True
    preference = player.preference
    if len(preference.bets) > 1:
        player.bet = preference.bets[choose(preference.picker, player.bets_stream)]
    return place_stake(floor, player)


@inlined
def place_stake(floor: Floor, player: Player) -> bool:
    spot, share = player.spot, player.preference.manner.share
    if share.distribution != FIXED:
        player.staking.share = draw(share, player.shares_stream.word())
    spot.payoff = player.bet.payoff
    spot.stake = next_stake(player.staking, player.balance, spot.payoff)
    if spot.stake > player.balance - player.wallet:
        player.chips_wanted = spot.stake
        if floor.cashier_time:
            player.needs_chips = True
            return False
        ledger.buy_chips(floor, player)  # a cashier who takes no time is never waited for
    return True


@inlined
def take_bet(floor: Floor, player: Player) -> bool:
    """Whoever stops, or needs a cashier, drops out."""
    if player.has_behaviour:
        floor.consult(player)
    if player.has_layout:
        player.has_bet = layout_rounds.take_bets(floor, player)
    else:
        player.has_bet = plays_on(floor, player) and place_bet(floor, player)
        if player.has_rebate and player.has_bet:
            expectation.weigh_for_rebate(floor, player, player.bet, player.spot)
    if not player.has_bet:
        drop_out(floor, player)
    elif player.has_behaviour:
        floor.note_bets(player)
    return player.has_bet


@inlined
def take_bets(floor: Floor, table: Table) -> bool:
    """In seat order. False if nobody bets."""
    table.spots, table.began_ms = None, floor.now
    player = table.first_seated
    while player:
        if player.is_playing and take_bet(floor, player):
            if player.has_layout:
                table.spots = layout_rounds.spots_of(player.spread, table.spots)
            else:
                player.spot.next, table.spots = table.spots, player.spot
        player = player.next_seated
    return table.playing > 0


@inlined
def round_ms(table: Table) -> int:
    """The pace goes by the seats taken, even if their players are at the cashier."""
    found = table.pit.paces[0].round_ms
    for pace in table.pit.paces:
        if pace.seats_taken > table.seated:
            break
        found = pace.round_ms
    return found


@inlined
def finish(floor: Floor, table: Table) -> None:
    """Play the round, and settle its bets in seat order. Whoever has had enough drops out."""
    pit, rules, draws = table.pit, table.rules, floor.journal.draws
    if pit.shares_draws:
        rules.play(rules, table.spots, table.stream, draws)
    table.rounds += 1
    if pit.bets_last:
        note_round(floor, table)
    player, is_counted = table.first_seated, False
    while player:
        if player.has_bet:
            if not is_counted:  # the players may be in the books of two shifts
                player.book.rounds += 1
                is_counted = True
            if not pit.shares_draws:
                play_alone(floor, player, player.draws_stream)
            if player.has_layout:
                layout_rounds.end_round(floor, player)
                goes_on = layout_rounds.stays_on(floor, player)
            else:
                end_bet(floor, player)
                goes_on = plays_on(floor, player)
            if not goes_on:
                drop_out(floor, player)
        player = player.next_seated


@inlined
def play_alone(floor: Floor, player: Player, stream: Stream) -> None:
    """A round that is this player's own. Nothing is drawn for one who sits it out."""
    rules, player.spot.next = player.table.rules, None
    spots = layout_rounds.spots_of(player.spread, None) if player.has_layout else player.spot
    if spots or player.table.pit.shares_draws:
        rules.play(rules, spots, stream, floor.journal.draws)


@inlined
def end_bet(floor: Floor, player: Player) -> None:
    """The player's strategy takes note of the result, and the ledger settles it."""
    staking, spot = player.staking, player.spot
    staking.level = next_level(staking, spot.stake, spot.payout, player.balance)
    player.has_bet = False
    player.rounds += 1
    ledger.settle(floor, player, player.bet, spot)
    if player.has_behaviour:
        floor.note_result(player)
