"""Groups the machines that no pit claims into banks, and keeps a list of them for later exports."""

import re
from collections.abc import Collection
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree

from casino.core.errors import ScenarioError, Where
from casino.core.names import fold
from casino.reading.csv_files import read_csv
from casino.reading.tree import Node

MOST_BANKS = 8
LIST_TITLES = ["machine", "bank", "hold", "stake_cents"]


def bank_list(banks: pd.DataFrame) -> str:
    """Return `Records.banks` as the text of a CSV file, which `load_records` can be given."""
    return str(banks.to_csv(float_format="%.6g", lineterminator="\n"))


def read_bank_list(path: Path) -> pd.DataFrame:
    lines, _ = read_csv(Node(str(path), Where(str(path))))
    if not lines or lines[0][1] != LIST_TITLES:
        cause = f"a list of banks begins with the titles {', '.join(LIST_TITLES)}"
        raise ScenarioError(cause, Where(str(path), 1))
    found = {}
    for line, row in lines[1:]:
        try:
            machine, bank, hold, stake = row
            found[fold(machine)] = (bank, float(hold), float(stake or "nan"))
            is_sound = bank and abs(float(hold)) < 1 and 0 < float(stake or 1) < np.inf
        except ValueError:
            is_sound = False
        if not is_sound:
            cause = "a row needs a machine, its bank, its hold as a share and any stake in cents"
            raise ScenarioError(cause, Where(str(path), line))
    return pd.DataFrame(list(found.values()), index=list(found), columns=LIST_TITLES[1:])


def _points(machines: pd.DataFrame) -> np.ndarray:
    """Place machines so that twice the stake is as far off as two more points of hold."""
    return np.column_stack([np.log2(machines.stake_cents).fillna(0), machines.hold / 0.02])


def _named(bank: str) -> str:
    return "bank_" + re.sub(r"^bank(?![a-z])_?", "", re.sub(r"\W+", "_", fold(bank)).strip("_"))


def group_into_banks(machines: pd.DataFrame, taken: Collection[str]) -> pd.Series:
    """Return each machine's bank: the one that the export gives, or else one of like machines.

    No bank gets a name that is `taken`. Those of like machines are numbered by rising stake.
    """
    used, names = set(map(fold, taken)), {}
    for bank in sorted(set(machines.bank) - {""}):
        spellings = (_named(bank) + (f"_{n}" if n > 1 else "") for n in count(1))
        names[bank] = next(name for name in spellings if name not in used)
        used.add(names[bank])
    banks = machines.bank.map(names).astype(object)
    if (is_loose := banks.isna()).any():
        points = _points(machines[is_loose])
        # Machines that are all but alike count as one, so thousands need no table of distances.
        kinds, kind_of = np.unique(np.round(points * 4) / 4, axis=0, return_inverse=True)
        groups = np.ones(1, int)
        if len(kinds) > 1:
            tree = linkage(kinds, "complete")
            groups = fcluster(tree, 0.75, "distance")
            if groups.max() > MOST_BANKS:
                groups = fcluster(tree, MOST_BANKS, "maxclust")
        groups = groups[kind_of.ravel()]
        order = pd.DataFrame(points).groupby(groups).mean().sort_values([0, 1]).index
        free = (name for n in count(1) if (name := f"bank_{n}") not in used)
        banks[is_loose] = pd.Series(groups).map(dict(zip(order, free, strict=False))).to_numpy()
    return banks


def banks_as_listed(machines: pd.DataFrame, listed: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """Return each machine's bank by the list, and the names of those that it lacks.

    Such a one joins the bank that the export gives, if that is listed, or else the bank of the
    listed machine that is most like it.
    """
    banks = pd.Series(machines.index.map(fold).map(listed.bank), machines.index, dtype=object)
    new = machines[banks.isna()]
    if len(new):
        points, others = _points(new), _points(listed)
        if new.stake_cents.isna().all() or listed.stake_cents.isna().all():
            points, others = points[:, 1:], others[:, 1:]
        nearest = listed.bank.to_numpy()[KDTree(others).query(points)[1]]
        given = new.bank.map(_named)
        banks[new.index] = np.where(given.isin(listed.bank), given, nearest)
    return banks, list(new.index)
