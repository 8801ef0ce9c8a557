"""The arithmetic on whole columns, against loops over the rows."""

import numpy as np
import pytest

from casino.auditing.sums import Accounts, RowAbove
from casino.core.tallies import distinct
from casino.store.tables import Labels


@pytest.mark.parametrize("spacing", [1, 2**16])  # near keys and far ones are sorted differently
@pytest.mark.parametrize("rows", [0, 1, 200])
def test_accounts(rows, spacing):
    random = np.random.default_rng(1)
    accounts, amounts = random.integers(1, 6, rows) * spacing, random.integers(-9, 9, rows)
    totals, latest = np.arange(6 * spacing), np.arange(6 * spacing)
    due_totals, due_latest, after, before = totals.copy(), latest.copy(), [], []
    for account, amount in zip(accounts, amounts, strict=True):
        due_totals[account] += amount
        after.append(due_totals[account])
        before.append(due_latest[account])
        due_latest[account] = amount
    assert Accounts(accounts).post(totals, amounts).tolist() == after
    assert Accounts(accounts).before(latest, amounts).tolist() == before
    assert (totals == due_totals).all() and (latest == due_latest).all()
    keys, positions = distinct(accounts)
    assert keys.tolist() == sorted(set(accounts)) and (keys[positions] == accounts).all()


def test_texts_are_compared_across_blocks_whose_codes_differ():
    above = RowAbove()
    blocks = [([0, 0, 1], ["a", "b"]), ([0, 1], ["b", "a"]), ([1], ["a", "b"])]
    found = [above.differs("bet", Labels(np.array(c), names)).tolist() for c, names in blocks]
    assert found == [[True, False, True], [False, True], [True]]
