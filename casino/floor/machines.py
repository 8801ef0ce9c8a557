"""A machine is a table with one seat. It has no dealer, so it takes each bet at once."""

from casino.core.records import inlined, portable
from casino.floor import layout_rounds, rounds
from casino.floor.state import Bank, Floor, Player


@inlined
def place(bank: Bank, position: int) -> int:
    """Where the bank's rings hold the spin that has so many ahead of it."""
    at = bank.first + position
    return at if at < len(bank.ends_ms) else at - len(bank.ends_ms)


@inlined
def next_end_ms(bank: Bank) -> int:
    return bank.ends_ms[bank.first]


@inlined
def start_spin(floor: Floor, bank: Bank, player: Player) -> None:
    """If the player bets."""
    if rounds.take_bet(floor, player):
        last = place(bank, bank.spinning)
        bank.players[last], bank.ends_ms[last] = player, floor.now + bank.pace_ms
        bank.spinning += 1


@inlined
def finish_spins(floor: Floor, bank: Bank) -> None:
    """Settle each spin that ends now, and start its machine's next."""
    while bank.spinning and bank.ends_ms[bank.first] == floor.now:
        player = bank.players[bank.first]
        bank.first = place(bank, 1)
        bank.spinning -= 1
        machine = player.table
        stream = machine.stream if machine.pit.shares_draws else player.draws_stream
        rounds.play_alone(floor, player, stream)
        machine.rounds += 1
        player.book.rounds += 1
        if player.has_layout:  # as only a behaviour can have here
            layout_rounds.end_round(floor, player)
        else:
            rounds.end_bet(floor, player)
        start_spin(floor, bank, player)


@portable
def call_off_new_spins(floor: Floor, bank: Bank) -> None:
    """The floor has closed in this very instant, so the bets just placed are not taken."""
    while bank.spinning:
        last = place(bank, bank.spinning - 1)
        if bank.ends_ms[last] != floor.now + bank.pace_ms:
            return
        bank.spinning -= 1
        rounds.drop_out(floor, bank.players[last])
