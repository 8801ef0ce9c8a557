"""What a user's process sees of the floor, and the changes that it can ask for."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from numbers import Integral
from typing import Any, overload

import numpy as np
import simpy

from casino.core.errors import quote, suggest
from casino.core.money import MAX_CENTS, UNLIMITED
from casino.core.names import fold
from casino.engines.simpy_floor.hosting.faults import Mistake, duration_ms
from casino.engines.simpy_floor.hosting.host import Host
from casino.engines.simpy_floor.hosting.invitations import Invitation
from casino.floor.rows import NO_PLAYER
from casino.floor.state import Floor, PitState
from casino.reading import limits
from casino.scenario.group_model import Group


def _whole(name: str, value: object, most: int) -> int:
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole or not 0 <= value <= most:  # type: ignore[operator]
        raise Mistake(f"{name} must be a whole number from 0 to {most:,}, not {value!r:.60}")
    return int(value)  # type: ignore[call-overload]


def _need_duration(floor: Floor, doing: str) -> None:
    if floor.duration_ms == UNLIMITED:
        raise Mistake(f"to {doing}, the floor needs a 'duration'")


def _behaviours_arguments(
    group: Group, given: dict[str, object], person_id: int | None
) -> dict[str, object]:
    """Check the arguments for a guest's behaviour, and add the `person_id` if it takes one."""
    if not (code := group.behaviour):
        if given:
            raise Mistake(f"{group.name} has no behaviour to take the argument {quote(min(given))}")
        return given
    assert code.function
    signature = inspect.signature(code.function)
    if person_id is not None and "person_id" in signature.parameters:
        given = given | {"person_id": person_id}
    try:
        signature.bind(None, **(code.arguments | code.random_arguments | given))
    except TypeError as error:
        raise Mistake(f"the behaviour {code.name} cannot be called: {error}") from None
    return given


class PitView:
    """The like tables of one entry under `tables`.

    What is set takes effect in this instant, once every process has had its turn.
    """

    __slots__ = ("_asked", "_floor", "_pit", "_spare")

    def __init__(
        self, floor: Floor, pit: PitState, asked: Callable[[bool], dict[str, int]], spare: int
    ) -> None:
        """Wrap a pit. `asked` returns the changes yet to be made, and is told if one is added."""
        self._floor, self._pit, self._asked, self._spare = floor, pit, asked, spare

    @property
    def queue(self) -> int:
        """Return how many wait for a seat here, even while it is closed."""
        return self._pit.tickets_held

    @property
    def seated(self) -> int:
        return sum(table.seated for table in self._pit.tables)

    @property
    def wagers(self) -> int:
        """Return how many wagers have been settled here since the floor opened."""
        tables = self._pit.tables
        return self._pit.wagers + sum(b.wagers for t in tables for b in t.books[: t.books_in_use])

    @property
    def win_cents(self) -> int:
        tables = self._pit.tables
        return self._pit.win + sum(b.win_cents for t in tables for b in t.books[: t.books_in_use])

    @property
    def count(self) -> int:
        """Return how many tables are open, during the pit's opening hours."""
        return self._asked(False).get("count", self._pit.count)

    @count.setter
    def count(self, count: int) -> None:
        if count != self.count:
            _need_duration(self._floor, "change a count")
            if self._floor.journal.searches:  # which only `casino staff` keeps
                raise Mistake("it sets counts, and would overrule any roster; leave it out")
            if not self._spare:
                raise Mistake("to change a count, remove 'may_open: false'")
            self._asked(True)["count"] = _whole("count", count, len(self._pit.tables))

    @property
    def min_bet_cents(self) -> int:
        return self._asked(False).get("min_bet", self._pit.min_bet)

    @min_bet_cents.setter
    def min_bet_cents(self, cents: int) -> None:
        self._asked(True)["min_bet"] = _whole("min_bet_cents", cents, limits.LAYOUT_MINIMUM)

    @property
    def max_bet_cents(self) -> int | None:
        """Return the maximum bet, or None if there is none."""
        cents = self._asked(False).get("max_bet", self._pit.max_bet)
        return None if cents == UNLIMITED else cents

    @max_bet_cents.setter
    def max_bet_cents(self, cents: int | None) -> None:
        most = UNLIMITED if cents is None else _whole("max_bet_cents", cents, MAX_CENTS)
        if not most:
            raise Mistake("max_bet_cents must be above zero; to close the pit, set its count to 0")
        self._asked(True)["max_bet"] = min(most, self._pit.max_total)


class Pits(Mapping[str, PitView]):
    def __init__(self, views: dict[str, PitView]) -> None:
        self._views, self._names = views, {fold(name): name for name in views}

    def __getitem__(self, name: str) -> PitView:
        if fold(str(name)) not in self._names:
            raise KeyError(f"unknown table {quote(str(name))}; {suggest(str(name), self._views)}")
        return self._views[self._names[fold(name)]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._views)

    def __len__(self) -> int:
        return len(self._views)


class FloorView:
    """The argument of a process. A process acts first in its instant, before any round ends."""

    __slots__ = ("_admit", "_env", "_host", "_pits", "_random")

    def __init__(
        self,
        host: Host,
        env: simpy.Environment,
        pits: Pits,
        random: np.random.Generator,
        admit: Callable[[Invitation], simpy.Event],
    ) -> None:
        self._host, self._env, self._pits = host, env, pits
        self._random, self._admit = random, admit

    @property
    def env(self) -> simpy.Environment:
        """Return the environment of all your processes. Its time is in ms since the opening."""
        return self._env

    @property
    def pits(self) -> Mapping[str, PitView]:
        return self._pits

    @property
    def win_cents(self) -> int:
        """Return the house's win so far."""
        return self._host.floor.ledger.win

    @property
    def random(self) -> np.random.Generator:
        """Return this process's own generator. The seed fixes it, and it moves no other draw."""
        return self._random

    @property
    def shared(self) -> dict[Any, Any]:
        """Return a dict that processes and behaviours share. It starts each replication empty."""
        return self._host.shared

    def wait(self, duration: str) -> simpy.Event:
        """Yield this to sleep for a time such as "5min"."""
        return self._env.timeout(duration_ms(duration))

    @overload
    def admit(
        self,
        group: str,
        count: None = None,
        *,
        bankroll_cents: int | None = None,
        person_id: int | None = None,
        **arguments: object,
    ) -> simpy.Event: ...
    @overload
    def admit(
        self, group: str, count: int, *, bankroll_cents: int | None = None, **arguments: object
    ) -> list[simpy.Event]: ...
    def admit(
        self,
        group: str,
        count: int | None = None,
        *,
        bankroll_cents: int | None = None,
        person_id: Any = None,
        **arguments: object,
    ) -> simpy.Event | list[simpy.Event]:
        """Let a guest of a group come in now, and return an event whose value is their `Visit`.

        With a `count`, return a list of so many. `person_id` goes into the guest's row of
        `players`. The `arguments` go to their behaviour, and are not copied.
        """
        _need_duration(self._host.floor, "admit guests")
        names = [each.name for each in self._host.case.groups]
        if fold(str(group)) not in map(fold, names):
            raise Mistake(f"unknown group {quote(str(group))}; {suggest(str(group), names)}")
        number = [*map(fold, names)].index(fold(str(group)))
        if bankroll_cents is not None:
            bankroll_cents = _whole("bankroll_cents", bankroll_cents, MAX_CENTS)
        if person_id is not None:
            person_id = _whole("person_id", person_id, MAX_CENTS)
            if count is not None:
                raise Mistake("a person_id is for one guest, so give no count with it")
        arguments = _behaviours_arguments(self._host.case.groups[number], arguments, person_id)
        guest = Invitation(self._host.floor.groups[number], person_id, bankroll_cents, arguments)
        if count is None:
            return self._admit(guest)
        count = _whole("the number of guests", count, limits.PLAYERS)
        return [self._admit(guest) for _ in range(count)]

    def record(self, name: str, value: float) -> None:
        """Write a row for `results.records()`."""
        self._host.record(name, value, NO_PLAYER)
