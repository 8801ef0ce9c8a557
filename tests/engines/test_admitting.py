"""Guests whom a process admits, and people who come back."""

import shutil

import pytest
from helpers import one_table, rewrite, rows_of, same_rows
from own_code_floors import COIN, DAY, HOUR, idler, smoker

import casino
from casino.analysis.trust import conducts_in
from casino.scenario.loading import load_scenario
from casino.store.reading import open_run


def club(process, table=None, top=None, **group):
    """A floor whose guests come only when the process admits them."""
    table = {"count": 4, "pace": "1min", **(table or {})}
    scenario = one_table(COIN, table, **{"stake": 1, "rounds": 10, **group})
    del scenario["players"]["p"]["count"]
    processes = [{"function": process, "may_open": False}]
    return scenario | {"seed": 1, "duration": "1h", "processes": processes, **(top or {})}


def test_a_person_brings_their_own_money_and_memory(run):
    def habit(player, diary, person_id, unit=100):
        diary.append(player.start_cents)
        player.record("visits", len(diary) + person_id)
        while True:
            yield unit

    def host(floor):
        diary = []
        for cents in (1500, 2500, 3500):
            visit = yield floor.admit("p", bankroll_cents=cents, person_id=70, diary=diary)
            floor.record("heard", floor.env.now - visit.left_ms)
            floor.record("net", visit.net_cents)
        floor.record("remembered", sum(diary))

    results = run(club(host, behaviour=habit))
    players, records = results.players(), results.records().groupby("name")
    assert list(players.start_cents) == [1500, 2500, 3500] and set(players.person_id) == {70}
    assert records.value.agg(list).to_dict() == {
        "heard": [1, 1, 1],
        "net": list(players.net_cents),
        "remembered": [7500],
        "visits": [71, 72, 73],
    }
    assert records.player.agg(list)["visits"] == [0, 1, 2] and set(records.player.min()) == {-1, 0}
    assert casino.audit(results).ok
    rewrite(results.path, "players", lambda rows: rows.assign(person_id=-9))
    assert "person_id" in casino.audit(results).fault


def test_a_stop_loss_goes_by_the_bankroll_that_was_given():
    def host(floor):
        yield floor.admit("p", bankroll_cents=1000)

    (visit,) = rows_of(club(host, top={"duration": "9h"}, rounds=999, stop_loss="50%"))["players"]
    assert (visit["reason"], visit["end_cents"]) == ("stop_loss", 500)


def test_a_process_hears_of_turn_aways_and_of_visits_that_end_at_closing():
    def host(floor):
        endings = floor.admit("p", 3)
        yield floor.env.all_of(endings)
        for visit in (each.value for each in endings):
            floor.record(visit.reason, visit.rounds)
        floor.admit("p")  # too late
        yield floor.wait("1min")
        floor.record("woke after closing", 1)

    rows = rows_of(club(host, {"count": 2}, rounds=999, patience="0s"))
    heard = [(row["name"], row["value"]) for row in rows["records"]]
    assert heard == [("closing", 60), ("closing", 60), ("no_seat", 0)]
    assert [row["person_id"] for row in rows["players"]] == [-1, -2, -3]


def test_a_visit_that_is_long_over_can_still_be_yielded():
    def host(floor):
        ending = floor.admit("p")
        yield floor.wait("30min")
        floor.record("rounds", (yield ending).rounds)

    assert [(r["time_ms"], r["value"]) for r in rows_of(club(host))["records"]] == [(HOUR / 2, 10)]


def test_a_skipped_visit_leaves_every_other_visit_its_draws(run):
    def host(floor, skips: bool):
        for day in range(4):
            for person in range(3):
                if not (skips and (day, person) == (1, 0)):
                    floor.admit("p", person_id=person)
            yield floor.wait("1d")

    scenario = club(host, top={"duration": "4d", "sweep": {"processes.0.skips": [False, True]}})
    scenario["players"]["p"] |= {"bankroll": {"uniform": [100, 9000]}}
    visits = run(scenario).players().set_index(["case", "person_id", "arrived_ms"])
    visits = visits[["start_cents", "end_cents"]].sort_index()
    assert visits.loc[0].drop((0, DAY)).equals(visits.loc[1])
    assert visits.loc[0].start_cents.nunique() == 12


def test_figures_go_by_the_bankrolls_that_were_given(run):
    def host(floor):
        yield floor.admit("p", bankroll_cents=100_000)

    results = run(club(host, bankroll=1, rounds=50), replications=20)
    guests = results.groups().iloc[0]
    assert guests.mean_net_low < guests.mean_net < -1  # more than the group's bankroll
    stored = open_run(results.path)
    assert conducts_in(stored, stored.scenario.cases[0])["p"].bankroll == 100_000


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"diary": 1, "dairy": 1}, "unexpected keyword argument 'dairy'"),
        ({}, "missing a required argument: 'diary'"),
        ({"diary": 1, "bankroll_cents": 1.5}, "bankroll_cents must be a whole number"),
        ({"diary": 1, "person_id": "Ann"}, "person_id must be a whole number"),
        ({"diary": 1, "person_id": 1, "count": 2}, "for one guest"),
    ],
)
def test_a_mistake_in_admitting_is_named_at_its_line(keywords, cause):
    def habit(player, diary):
        yield 100

    def host(floor):
        yield floor.admit("p", **keywords)

    with pytest.raises(casino.RunError, match=rf"test_admitting.py, line \d+: .*{cause}"):
        rows_of(club(host, behaviour=habit))
    with pytest.raises(casino.ScenarioError, match="needs a value for 'diary'"):
        load_scenario(idler(habit))


def test_a_process_that_retries_at_once_is_stopped():
    def host(floor):
        while True:
            yield floor.admit("p", bankroll_cents=0)

    with pytest.raises(casino.RunError, match="leave at once, again and again"):
        rows_of(club(host))


@pytest.mark.long
def test_workers_and_resuming_change_nothing(run, tmp_path):
    def host(floor):
        for _ in range(5):
            visit = yield floor.admit("p", person_id=1, bankroll_cents=5000)
            floor.record("net", visit.net_cents)

    habit = {"function": smoker, "away": {"exponential": "3min"}}
    scenario = club(host, top={"duration": "4h", "replications": 6}, behaviour=habit)
    alone = run(scenario)
    same_rows(alone, run(scenario, workers=2))
    stopped = shutil.copytree(alone.path, tmp_path / "stopped")
    max(stopped.glob("players/*")).unlink()
    same_rows(alone, casino.run(scenario, stopped, resume=True, workers=1))
