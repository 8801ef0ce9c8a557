"""A round at a table: the players bet, the game is played, and the ledger settles.

A player has one bet a round (`single_rounds`) or a layout (`layout_rounds`). Both modules have the
verbs `plays_on`, `place_bets` and `settle_bets`, and this one picks between them.
"""

from casino.core.records import inlined, portable
from casino.floor import layout_rounds, single_rounds
from casino.floor.journal import note_round
from casino.floor.state import Floor, PitState, Player, Table


@portable
def join(player: Player) -> None:
    """Have a seated player take part from the next round on, until the floor releases them."""
    player.sitting.is_playing = True
    player.sitting.table.playing += 1


@portable
def drop_out(floor: Floor, player: Player) -> None:
    player.sitting.is_playing = player.sitting.has_bet = False
    player.sitting.table.playing -= 1
    floor.release(player)


@inlined
def plays_on(floor: Floor, player: Player) -> bool:
    if player.sitting.has_layout:
        return layout_rounds.plays_on(floor, player)
    return single_rounds.plays_on(floor, player)


@inlined
def place_bets(floor: Floor, player: Player) -> bool:
    """Return whether the player is in the round. Whoever stops, or needs a cashier, drops out."""
    sitting, has_behaviour = player.sitting, player.group.has_behaviour
    if has_behaviour:
        floor.consult(player)
    if sitting.has_layout:
        sitting.has_bet = layout_rounds.place_bets(floor, player)
    else:
        sitting.has_bet = single_rounds.place_bets(floor, player)
    if not sitting.has_bet:
        drop_out(floor, player)
    elif has_behaviour:
        floor.note_bets(player)
    return sitting.has_bet


@inlined
def settle_bets(floor: Floor, player: Player) -> None:
    """End the player's round."""
    player.sitting.has_bet = False
    player.account.rounds += 1
    if player.sitting.has_layout:
        layout_rounds.settle_bets(floor, player)
    else:
        single_rounds.settle_bets(floor, player)
    if player.group.has_behaviour:
        floor.note_result(player)


@inlined
def take_bets(floor: Floor, table: Table) -> bool:
    """Take the players' bets in seat order, and return whether anybody is in the round."""
    table.spots, table.began_ms, table.watching = None, floor.now, 0
    player = table.first_seated
    while player:
        if player.sitting.is_playing and place_bets(floor, player):
            if player.sitting.has_layout:
                table.spots = layout_rounds.link_spots(player, table.spots)
            else:
                player.spot.next, table.spots = table.spots, player.spot
        player = player.sitting.next
    table.is_waiting = table.pit.watchers_wait and _has_only_watchers(table.pit)
    return table.playing > 0


@portable
def _has_only_watchers(pit: PitState) -> bool:
    """Return whether no table has a game that a watcher could go and stand behind."""
    for table in pit.tables:  # noqa: SIM110, as portable code has no generators
        if table.playing > table.watching:
            return False
    return True


@inlined
def round_ms(table: Table) -> int:
    """Return the pace for the seats taken. A player at the cashier counts, and a watcher not."""
    paces, at, seats_taken = table.pit.paces, 0, table.seated - table.watching
    while at + 1 < len(paces) and paces[at + 1].seats_taken <= seats_taken:
        at += 1
    return paces[at].round_ms


@inlined
def finish(floor: Floor, table: Table) -> None:
    """Play the round, and settle its bets in seat order. Whoever has had enough drops out."""
    if table.is_waiting:
        _go_on_waiting(floor, table)
        return
    pit, rules, draws = table.pit, table.rules, floor.journal.draws
    if pit.shares_draws:
        rules.play(rules, table.spots, table.stream, draws)
    table.rounds += 1
    if pit.bets_last:
        note_round(floor, table)
    player, is_counted = table.first_seated, False
    while player:
        if player.sitting.has_bet:
            if not is_counted:  # the players may be in the books of two shifts
                player.sitting.book.rounds += 1
                is_counted = True
            if not pit.shares_draws:
                play_alone(floor, player)
            settle_bets(floor, player)
            if not plays_on(floor, player):
                drop_out(floor, player)
        player = player.sitting.next


@portable
def _go_on_waiting(floor: Floor, table: Table) -> None:
    """End a round's time in which nobody bet. It is no round, but a watcher's time may be up."""
    player = table.first_seated
    while player:
        if player.sitting.has_bet:
            player.sitting.has_bet = False
            if not plays_on(floor, player):
                drop_out(floor, player)
        player = player.sitting.next


@inlined
def play_alone(floor: Floor, player: Player) -> None:
    """Play a round that is this player's own. Nothing is drawn for one who sits it out."""
    table, player.spot.next = player.sitting.table, None
    spots = layout_rounds.link_spots(player, None) if player.sitting.has_layout else player.spot
    if spots or table.pit.shares_draws:
        table.rules.play(table.rules, spots, player.sitting.stream, floor.journal.draws)
