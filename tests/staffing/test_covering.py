"""The integer programme, against trying every choice of shifts."""

from itertools import product

import numpy as np
import pytest
import scipy.optimize

from casino.staffing.covering import Covering, Tiers


def covers_of(spans, length, starts):
    covers = np.zeros((spans, len(starts)), bool)
    for shift, start in enumerate(starts):
        covers[np.arange(start, start + length) % spans, shift] = True
    return covers


def small_problem(rng):
    spans, most = int(rng.integers(3, 8)), int(rng.integers(1, 4))
    length = int(rng.integers(1, spans + 1))
    possible = range(spans if rng.random() < 0.5 else spans - length + 1)
    starts = sorted(rng.permutation(possible)[: rng.integers(2, 7)])
    covers, hours = covers_of(spans, length, starts), rng.choice([0.5, 1, 1, 2], spans)
    need = rng.integers(0, most + 1, spans) * (rng.random(spans) < 0.6)
    levels = rng.integers(0, need + 1) + np.arange(3)[:, None]
    takings = -np.sort(-rng.integers(0, 6, (2, spans)), axis=0) * float(rng.random() < 0.7)
    return Covering(covers, hours, int(rng.integers(0, 4)), most), need, Tiers(levels, takings)


def every_choice(covering):
    choices = np.array(list(product(range(covering.most + 1), repeat=covering.covers.shape[1])))
    tables = choices @ covering.covers.T
    is_allowed = tables.max(axis=1) <= covering.most
    return choices[is_allowed], tables[is_allowed]


@pytest.mark.long_after(1)
@pytest.mark.parametrize("seed", range(8))
def test_the_choice_is_the_one_best_of_all(seed):
    rng = np.random.default_rng(seed)
    for _ in range(15):
        covering, need, tiers = small_problem(rng)
        found, (choices, tables) = covering.best(need, tiers), every_choice(covering)
        assert found.tolist() in choices.tolist()
        if not (meets := (tables >= need).all(axis=1)).any():
            # No other choice may be as close in every span, and closer in one.
            met, own = np.minimum(tables, need), np.minimum(covering.tables(found), need)
            assert not ((met >= own).all(axis=1) & (met > own).any(axis=1)).any()
            continue
        choices, tables = choices[meets], tables[meets]
        takings = sum((tables > tiers.levels[k]) * tiers.takings[k] for k in range(2))
        profits = (takings - covering.wage * tables) @ covering.hours
        ranks = [
            (-profit, shifts.sum(), shifts @ np.arange(len(shifts)))
            for profit, shifts in zip(profits, choices, strict=True)
        ]
        assert ranks.count(min(ranks)) == 1
        assert found.tolist() == choices[ranks.index(min(ranks))].tolist()


@pytest.mark.long
def test_a_solver_that_takes_another_path_gives_the_same_week(monkeypatch):
    rng, milp = np.random.default_rng(1), scipy.optimize.milp
    covering = Covering(covers_of(168, 8, range(168)), np.ones(168), 4200, 14)
    need = np.rint(4 + 3 * np.sin(np.arange(168) * np.pi / 12) + rng.random(168)).astype(int)
    tiers = Tiers(np.array([need, need + 1]), rng.choice([0.0, 0, 2100, 8400], (1, 168)))

    def shuffled(aim, *, constraints, bounds, **others):
        order = rng.permutation(len(aim))
        rows = [scipy.optimize.LinearConstraint(c.A[:, order], c.lb, c.ub) for c in constraints]
        bounds = scipy.optimize.Bounds(0, bounds.ub[order])
        found = milp(aim[order], constraints=rows, bounds=bounds, **others)
        found.x = found.x[order.argsort()]
        return found

    usual = covering.best(need).tolist(), covering.best(need, tiers).tolist()
    monkeypatch.setattr(scipy.optimize, "milp", shuffled)
    assert (covering.best(need).tolist(), covering.best(need, tiers).tolist()) == usual


def test_a_shortfall_is_shared_between_the_hours():
    """The two shifts overlap, so together they may have only six tables."""
    covering = Covering(covers_of(3, 2, [0, 1]), np.ones(3), 1, 6)
    assert covering.best(np.array([6, 6, 6])).tolist() == [3, 3]
