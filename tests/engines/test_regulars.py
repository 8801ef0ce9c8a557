"""The bundled example of people who come back."""

import pytest
from helpers import assert_near
from own_code_floors import DAY

import casino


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
