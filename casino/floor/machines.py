"""A machine is a table with one seat. It has no dealer, so it takes each bet at once."""

from casino.core.records import inlined, portable
from casino.floor import rounds
from casino.floor.state import Bank, Floor, Table


@inlined
def _place(bank: Bank, position: int) -> int:
    """Where the ring holds the spin that has so many ahead of it."""
    at = bank.first + position
    return at if at < len(bank.spins) else at - len(bank.spins)


@inlined
def next_end_ms(bank: Bank) -> int:
    return bank.spins[bank.first].spin_ends_ms


@inlined
def start_spin(floor: Floor, bank: Bank, machine: Table) -> None:
    """If its player bets."""
    if rounds.take_bets(floor, machine):
        machine.spin_ends_ms = floor.now + bank.pace_ms
        bank.spins[_place(bank, bank.spinning)] = machine
        bank.spinning += 1


@inlined
def finish_spins(floor: Floor, bank: Bank) -> None:
    """Settle each spin that ends now, and start its machine's next."""
    while bank.spinning and next_end_ms(bank) == floor.now:
        machine = bank.spins[bank.first]
        bank.first = _place(bank, 1)
        bank.spinning -= 1
        rounds.finish(floor, machine)
        start_spin(floor, bank, machine)


@portable
def call_off_new_spins(floor: Floor, bank: Bank) -> None:
    """The floor has closed in this very instant, so the bets just placed are not taken."""
    while bank.spinning:
        machine = bank.spins[_place(bank, bank.spinning - 1)]
        if machine.spin_ends_ms != floor.now + bank.pace_ms:
            return
        bank.spinning -= 1
        if machine.first_seated:
            rounds.drop_out(floor, machine.first_seated)
