"""People who come back: `admit` with a person, breaks, records, and arguments drawn by visit."""

import json
import shutil
from fractions import Fraction

import numpy as np
import pytest
from helpers import assert_near, one_table, prizes, rewrite, rows_of, same_rows

import casino
from casino.analysis.trust import conducts_in
from casino.reading import values
from casino.scenario.loading import load_scenario
from casino.store.manifest import Part
from casino.store.migrations.columns import in_format
from casino.store.reading import open_run

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
COIN = prizes(x2="2/5")  # it keeps 20%


def club(process, table=None, top=None, **group):
    """A floor whose guests come only when the process admits them."""
    table = {"count": 4, "pace": "1min", **(table or {})}
    scenario = one_table(COIN, table, **{"stake": 1, "rounds": 10, **group})
    del scenario["players"]["p"]["count"]
    processes = [{"function": process, "may_open": False}]
    return scenario | {"seed": 1, "duration": "1h", "processes": processes, **(top or {})}


def idler(behaviour, table=None, top=None, game="european_roulette", **group):
    scenario = one_table(game, {"pace": "1min", **(table or {})}, behaviour=behaviour, **group)
    return scenario | {"seed": 1, "duration": "2h", **(top or {})}


def steps(rows, player=0):
    return [(r["event"], r["time_ms"] / MINUTE) for r in rows["events"] if r["player"] == player]


# Admitting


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

    with pytest.raises(casino.RunError, match=rf"test_people.py, line \d+: .*{cause}"):
        rows_of(club(host, behaviour=habit))
    with pytest.raises(casino.ScenarioError, match="needs a value for 'diary'"):
        load_scenario(idler(habit))


def test_a_process_that_retries_at_once_is_stopped():
    def host(floor):
        while True:
            yield floor.admit("p", bankroll_cents=0)

    with pytest.raises(casino.RunError, match="leave at once, again and again"):
        rows_of(club(host))


# Breaks


def smoker(player, rounds: int = 2, away: str = "10min"):
    while True:
        for _ in range(rounds):
            yield 500
        yield player.wait(away)


@pytest.mark.parametrize("limit", [{"stay": "3min"}, {"rounds": 3}])
def test_a_break_frees_the_seat_and_stops_the_clock_of_the_stay(limit):
    rows = rows_of(idler(smoker, **limit))
    assert steps(rows) == [
        *[("arrive", 0), ("sit", 0), ("buy_in", 0), ("stand", 2), ("break", 2), ("return", 12)],
        *[("sit", 12), ("stand", 13), ("cash_out", 13), ("leave", 13)],
    ]
    (visit,) = rows["players"]
    assert (visit["reason"], visit["break_ms"], visit["waited_ms"]) == (*limit, 10 * MINUTE, 0)
    assert sum(hour["seat_ms"] for hour in rows["hours"]) == 3 * MINUTE


@pytest.mark.parametrize(("patience", "reason"), [("5min", "no_seat"), ("25min", "rounds")])
def test_who_comes_back_queues_with_fresh_patience(patience, reason):
    scenario = idler(smoker, {"seats": 1}, rounds=3, patience=patience)
    scenario["players"]["other"] = {"count": 1, "bankroll": 900, "stake": 1, "rounds": 30}
    visit = rows_of(scenario)["players"][0]
    assert (visit["reason"], visit["waited_ms"]) == (reason, min(int(patience[:-3]), 20) * MINUTE)


def test_closing_ends_a_break_and_is_no_turn_away():
    rows = rows_of(idler({"function": smoker, "away": "5h"}))
    assert steps(rows)[-3:] == [("return", 120), ("cash_out", 120), ("leave", 120)]
    assert rows["players"][0]["reason"] == "closing" and not rows["runs"][0]["turned_away"]


def test_a_break_goes_on_from_the_warm_up():
    scenario = idler({"function": smoker, "away": "3h"}, top={"warm_up": "1h", "duration": "4h"})
    scenario["players"]["p"] |= {"count": 0, "arrivals": "5/h", "rounds": 3}
    rows = rows_of(scenario)
    early = [row for row in rows["players"] if row["arrived_ms"] < -4 * MINUTE]
    assert early
    for visit in early:  # each waited under a round for their first, and then played two
        assert 2 * MINUTE <= visit["break_ms"] - visit["arrived_ms"] - 3 * HOUR <= 3 * MINUTE
        assert (visit["reason"], visit["rounds"]) == ("rounds", 1)


def test_a_table_with_no_closing_time_waits_for_a_break(run):
    scenario = idler({"function": smoker, "away": "3h"}, top={"duration": None}, rounds=3)
    results = run(scenario)
    assert results.hours().open_ms.sum() == 3 * HOUR + 3 * MINUTE and casino.audit(results).ok
    rewrite(results.path, "players", lambda rows: rows.assign(break_ms=rows.break_ms - 1))
    assert "break_ms" in casino.audit(results).fault


def test_mistakes_with_breaks():
    def forgets(player):
        player.wait("5min")
        yield 500

    with pytest.raises(casino.RunError, match="this wait was never yielded"):
        rows_of(idler(forgets))
    endless = {"function": smoker, "rounds": 0, "may_move": True}
    with pytest.raises(casino.RunError, match="break after break"):
        rows_of(idler(endless, top={"duration": None}))


def restless(player):
    while True:
        if player.random.random() < 0.2:
            yield player.wait(f"{player.random.integers(40)}min")
        yield 1000


BUSY = {"arrivals": "12/h", "stay": {"exponential": "20min"}, "patience": "10min", "buy_in": 20}
FLOORS = [
    ("craps", {"seats": 3}, {"warm_up": "1h", "house": {"service": "1min", "cashiers": 1}}),
    ("european_roulette", {"seats": 3}, {"house": {"bankroll": 30}}),
    ("blackjack", {"seats": 2, "count": {"00:00": 2, "01:00": 0, "01:20": 1}}, {}),
    (COIN, {"count": 3, "min_bet": {"00:00": 1, "01:00": 50}}, {"warm_up": "30min"}),
    ("craps", {"seats": 3, "closes": "01:00"}, {"duration": "26h"}),
]


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("game", "table", "top"), FLOORS)
def test_floors_with_breaks_pass_the_audit(run, game, table, top):
    scenario = idler(restless, table, top, game, **BUSY, loss_rebate="10%")
    results = run(scenario, replications=6, log=3)
    assert casino.audit(results).fault is None
    assert results.players().break_ms.any()
    assert results.runs().house_broke.any() == ("bankroll" in top.get("house", {}))


@pytest.mark.long
def test_littles_law_with_breaks(run):
    """Six rounds of a minute, with two breaks of ten, at 30 arrivals an hour."""
    scenario = idler(smoker, {"count": 25}, {"duration": "10h", "warm_up": "1h"}, COIN, rounds=6)
    scenario["players"]["p"] |= {"count": 0, "arrivals": "30/h"}
    results, arrivals = run(scenario, replications=8, log=0), 8 * 300
    players, hours = results.players(), 8 * 10 * HOUR
    present = (players.left_ms.clip(upper=10 * HOUR) - players.arrived_ms.clip(0)).sum()
    for total, minutes in (results.hours().seat_ms.sum(), 6), (players.break_ms.sum(), 20):
        assert_near(total / hours, minutes / 2, (minutes / 2) ** 2, arrivals)
    assert_near(present / hours, 13, 13**2, arrivals)


def test_a_behaviours_records_are_exported(run, tmp_path):
    def counts(player):
        yield 500
        player.record("rounds", player.rounds)

    casino.export(run(idler(counts)), to="csv", out=tmp_path / "sheets")
    assert "rounds" in next((tmp_path / "sheets").glob("*records*")).read_text()


# Random arguments


def drawn(stated, annotation=None, visits=40, **others):
    seen = []

    def behaviour(player, value, **rest):
        seen.append(value)
        yield from ()

    if annotation:
        behaviour.__annotations__["value"] = annotation
    code = {"function": behaviour, "value": stated, **others}
    rows_of(idler(code, {"seats": visits}, count=visits))
    return seen


@pytest.mark.parametrize(
    ("stated", "annotation", "expected"),
    [
        ({"uniform": [-1, 1]}, None, {-1, 0, 1}),
        ({"uniform": ["$5", "$7"]}, None, {"$5", "$6", "$7"}),
        ({"uniform": ["$5", "$5.01"]}, str, {"$5", "$5.01"}),
        ({"uniform": [0, "2ms"]}, None, {"0ms", "1ms", "2ms"}),
        ({"choice": {"red": 1, "5min": 1, "25%": 1, 7: 0}}, None, {"red", "5min", 0.25}),
        ({"choice": {17: 1, "00": 1}}, str, {"17", "00"}),
        ({"choice": {"1/3": 1}}, Fraction, {Fraction(1, 3)}),
    ],
)
def test_a_drawn_argument_arrives_as_a_fixed_one_does(stated, annotation, expected):
    assert {(type(v), v) for v in drawn(stated, annotation)} == {(type(v), v) for v in expected}


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("stated", "annotation", "mean", "variance"),
    [
        ({"exponential": 1}, None, 1, 1 + 1 / 4),  # rounding adds at most a quarter
        ({"uniform": [0, 1]}, float, 1 / 2, 1 / 12),
        ({"exponential": "1min"}, None, MINUTE, MINUTE**2),
        ({"lognormal": {"median": 0.5, "sigma": 0.5}}, None, 0.56657, 0.09117),
    ],
)
def test_drawn_arguments_have_their_means(stated, annotation, mean, variance):
    seen = drawn(stated, annotation, visits=1000)
    amounts = [values.duration(each) if isinstance(each, str) else each for each in seen]
    assert_near(np.mean(amounts), mean, variance, 1000)


def test_each_argument_has_a_stream_of_its_own():
    wide = {"uniform": [0, 10**9]}
    assert drawn(wide) == drawn(wide, another=wide) and len(set(drawn(wide))) == 40


def test_a_mapping_can_still_be_passed():
    stated = {"choice": {"a": 1}}
    assert drawn(stated, dict, 1) == drawn(stated, None, 1, random_arguments=False) == [stated]
    with pytest.raises(casino.ScenarioError, match="random_arguments: false"):
        drawn({"uniform": ["red", "blue"]})


def test_an_older_run_keeps_its_mappings_and_its_records(cli, write, tmp_path):
    write(
        "mine.py",
        "def bet(player, plan):\n    yield plan['uniform'][1]\n"
        "def note(floor):\n    floor.record('one', 1)\n    yield floor.wait('1min')\n",
    )
    write(
        "floor.yaml",
        "seed: 1\nreplications: 2\nprocesses: [{file: mine.py, function: note}]\n"
        "tables: {t: {game: prime}}\nplayers:\n  p:\n    count: 1\n    bankroll: 50\n"
        "    behaviour: {file: mine.py, function: bet, plan: {uniform: [100, 700]}}\n",
    )
    command = "run", "floor.yaml", "--out", "old", "--allow-python", "--no-report"
    assert cli(*command, "--set", "players.p.behaviour.random_arguments=false").status == 0
    manifest = json.loads((file := tmp_path / "old" / "manifest.json").read_text())
    del manifest["scenario"]["players"]["p"]["behaviour"]["random_arguments"]
    del manifest["scenario"]["warm_up"]
    parts = [in_format(2, file.parent, Part(**part))._asdict() for part in manifest["parts"]]
    file.write_text(json.dumps(manifest | {"format_version": 2, "parts": parts}))

    assert list(casino.load("old").records().player) == [-1, -1]
    next(file.parent.glob("wagers/*")).unlink()
    assert (done := cli(*command, "--resume")).status == 0, done.err
    again = casino.replay("old", 1, allow_python=True, out="again")
    assert [*casino.load("old").wagers().stake_cents, *again.wagers().stake_cents] == [700, 700]


# The bundled example


@pytest.mark.long
def test_the_regulars_against_their_rule_and_a_formula(run, tmp_path):
    options = {"allow_python": True, "replications": 4, "set": {"players.regulars.rounds": 20}}
    results = run("regulars", **options)
    assert casino.audit(results).ok
    visits = results.players().assign(month=lambda rows: rows.arrived_ms // (30 * DAY))
    lost = -visits.groupby(["case", "replication", "person_id", "month"]).net_cents.cumsum()
    assert 19_700 < lost[visits.case == 1].max() <= 20_000 < lost[visits.case == 0].max()
    # With no limit, the bankroll covers every spin of every visit.
    a_visit = 20 * 300 * float(next(iter(casino.odds("orchard", stake=3).bets.values())).edge)
    mean, variance = 90 * (2 * 0.7 + 8 * 0.1), 90 * (2 * 0.7 * 0.3 + 8 * 0.1 * 0.9)
    revenue = results.compare(measure=lambda players: players.expected_cents.sum())["mean"][0]
    assert_near(revenue / a_visit, mean, variance, 4)

    again = casino.replay(results, 3, case=1, out=tmp_path / "again", allow_python=True)
    assert again.players().equals(results.players(case=1, replication=3))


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
