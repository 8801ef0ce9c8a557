"""A visit to a cashier, where `house.service` makes that take time."""

from casino.core.random_values import RandomValue, draw
from casino.core.records import portable
from casino.floor.state import Floor, Player


@portable
def join_line(floor: Floor, player: Player) -> None:
    player.route.joined_line_ms = floor.now


@portable
def service_ms(service: RandomValue, player: Player) -> int:
    return draw(service, player.streams.visit.word())


@portable
def leave_line(floor: Floor, player: Player) -> None:
    player.visit.cashier_ms += floor.now - player.route.joined_line_ms
