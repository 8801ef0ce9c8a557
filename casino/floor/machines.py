"""A machine is a table with one seat. It has no dealer, so it takes each bet at once."""

from casino.core.records import inlined, portable
from casino.floor import ledger, rounds
from casino.floor.state import Floor, Player, SpinQueue


@inlined
def place(spins: SpinQueue, position: int) -> int:
    """Return where the queue's rings hold the spin that has so many ahead of it."""
    at = spins.first + position
    return at if at < len(spins.ends_ms) else at - len(spins.ends_ms)


@inlined
def next_end_ms(spins: SpinQueue) -> int:
    return spins.ends_ms[spins.first]


@inlined
def start_spin(floor: Floor, spins: SpinQueue, player: Player) -> None:
    """Start the player's machine, unless they stop or must see a cashier."""
    if rounds.place_bets(floor, player):
        last = place(spins, spins.spinning)
        spins.players[last], spins.ends_ms[last] = player, floor.now + spins.pace_ms
        spins.spinning += 1


@inlined
def finish_spins(floor: Floor, spins: SpinQueue) -> None:
    """Settle each spin that ends now, and start its machine's next."""
    while spins.spinning and spins.ends_ms[spins.first] == floor.now:
        finish_spin(floor, spins)


@portable
def finish_spin(floor: Floor, spins: SpinQueue) -> None:
    player = spins.players[spins.first]
    spins.first = spins.first + 1 if spins.first + 1 < len(spins.ends_ms) else 0
    spins.spinning -= 1
    rounds.play_alone(floor, player)
    player.sitting.table.rounds += 1
    player.sitting.book.rounds += 1
    rounds.settle_bets(floor, player)
    start_spin(floor, spins, player)


@portable
def settle_deferred(floor: Floor, player: Player, spins: int, win: int) -> None:
    """Settle spins of the player's present bet, on which `ledger.defer` has counted this win."""
    player.sitting.table.rounds += spins
    player.sitting.book.rounds += spins
    player.account.rounds += spins
    ledger.settle_deferred(floor, player, spins, win)


@portable
def call_off_new_spins(floor: Floor, spins: SpinQueue) -> None:
    """Call off the spins that began in this very instant, in which the floor has closed."""
    while spins.spinning:
        last = place(spins, spins.spinning - 1)
        if spins.ends_ms[last] != floor.now + spins.pace_ms:
            return
        spins.spinning -= 1
        rounds.drop_out(floor, spins.players[last])
