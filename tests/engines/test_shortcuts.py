"""The kernels take a machine's shortcut and settle many spins at once. SimPy does neither."""

import pytest
from helpers import played

from casino.core.errors import RunError

CAPPED = {
    "kind": "reels", "strips": [list("aabsxb")] * 3, "lines": [[1, 1, 1], [1, 2, 3], [3, 2, 1]],
    "pays": {"a": {2: 1, 3: 40}, "b": {3: 7}}, "scatter": {"symbol": "s", "pays": {2: "0.2", 3: 2}},
    "free_spins": {"scatters": 3, "spins": 2, "multiplier": 2}, "max_win": 4,
}  # fmt: skip


def floor_of(machine, **group):
    return {
        "seed": 3,
        "games": {"machine": machine},
        "tables": {"t": {"game": "machine", "count": 3}},
        "players": {"p": {"count": 3, "rounds": 1500, **group}},
    }


@pytest.mark.parametrize("engine", ["windows", "calendar"])
@pytest.mark.parametrize(
    "group",
    [
        {"bankroll": 5000, "stake": "1.37"},
        {"bankroll": 60, "buy_in": 7, "stake": 3, "win_goal": 90},
    ],
)
def test_capped_wins_scatters_and_free_spins_are_as_on_simpy(engine, group):
    scenario = floor_of(CAPPED, **group)
    slow, fast = (played(each, scenario, logged=False).results for each in ("simpy_floor", engine))
    assert len(slow["runs"]) == 2 and fast == slow


def test_huge_wins_that_are_settled_together_stop_the_run():
    generous = {"kind": "reels", "strips": [list("aax")] * 3, "rows": 1, "lines": [[1, 1, 1]]}
    scenario = floor_of(generous | {"pays": {"a": {3: 10**9}}}, bankroll=10**12, stake=10**9)
    with pytest.raises(RunError, match="too large"):
        played("windows", scenario, logged=False)
