"""A Python game is watched through `sys.setprofile`, which a profiler needs too."""

import cProfile
import pstats

import pytest

import casino


def afterwards():
    pass


def test_a_python_game_is_counted_or_refused_under_cprofile_which_then_carries_on():
    die = casino.Game("die", lambda chance: chance.roll(), {"six": {6: "4 to 1"}})
    faulty = casino.Game("faulty", lambda chance, player: "no number")
    with cProfile.Profile() as profile:
        assert "16.667%" in str(casino.odds(die))
        with pytest.raises(casino.ScenarioError, match="no number"):
            casino.odds(faulty)
        afterwards()
    assert "afterwards" in pstats.Stats(profile).get_stats_profile().func_profiles
