"""A record resets itself and becomes a row in the same way in Python and in a kernel."""

from dataclasses import field
from typing import Final

import numpy as np

from casino.core.compiled.kernels import Kernel
from casino.core.compiled.logs import CompiledLog
from casino.core.compiled.memory import Memory
from casino.core.logs import RowLog
from casino.core.records import Resettable, record


@record
class Tally(Resettable):
    setting: int
    count: int = -1
    share: float = 0.25
    is_new: bool = True


@record
class Owner:
    before: int = 5
    tally: Final[Tally] = field(default_factory=lambda: Tally(setting=7))


def write_before_and_after_a_reset(owner, log):
    tally = owner.tally
    tally.count, tally.share, tally.is_new = owner.before, 2.0, False
    log.write(tally)
    tally.reset()
    log.write(tally)


def test_a_reset_puts_back_the_defaults_and_a_log_takes_fields_by_name():
    columns = ["share", "is_new", "setting", "count"]
    plain, compiled, memory = RowLog(Tally, columns), CompiledLog(2, Tally, columns), Memory()
    write_before_and_after_a_reset(Owner(), plain)
    Kernel(write_before_and_after_a_reset)(memory.copy(Owner()), memory.copy(compiled))
    for log in (plain, compiled):
        shares, *others = log.take()
        assert shares.view(np.float64).tolist() == [2.0, 0.25]
        assert np.array(others).tolist() == [[0, 1], [7, 7], [5, -1]]
