"""Brings an older run's manifest up to date.

A default that has changed is written into the run's scenario. A column whose rule has been
corrected is marked, and such a run is not played again, unless it can show that it plays the same.
"""

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from casino.core.errors import ScenarioError
from casino.core.money import UNLIMITED
from casino.core.names import fold
from casino.scenario.code import PERMISSIONS
from casino.scenario.loading import restore, stored_form
from casino.scenario.model import Case, Scenario
from casino.scenario.random_arguments import SWITCH, looks_random
from casino.store.manifest import FILE_NAME, Manifest
from casino.store.migrations.spellings import respelt
from casino.store.tables import FORMAT_VERSION

# Why a stored column no longer follows the rule.
METERS_WERE_PROFIT = (
    "This run's format counted the money on a jackpot's meter as the house's own, so its stored "
    "profit and tax are not those of today's rules."
)
BANKROLL_WENT_BY_WIN = (
    "This run's format did not count meters or rebates against the house's bankroll, so it "
    "understates the reserve and how often the house goes broke."
)
INSURANCE_WAS_LATE = (
    "In this run's format, a card counter decided on insurance only after the seats before theirs "
    "had drawn, so their results may differ a little from those of today's rules."
)
CORRECTED_RULES = METERS_WERE_PROFIT, BANKROLL_WENT_BY_WIN, INSURANCE_WAS_LATE
# Why a column cannot be checked, though no rule has changed.
DERIVED = "This run's format did not store it, so it is derived from the stored figures."
NOT_STORED = "This run's format did not store it, and it cannot always be derived."


def migrated(stored: Manifest, folder: Path) -> tuple[Manifest, Scenario | None]:
    """Return the manifest as this release would write it, and its scenario if that was read."""
    if stored.format_version == FORMAT_VERSION:
        return stored, None
    written = stored.stored_scenario
    with_defaults = {
        **written,
        "scenario": _with_old_defaults(written["scenario"]) | {"warm_up": "0s"},
        "cases": [
            case | {"differs": _with_old_defaults(case["differs"])} for case in written["cases"]
        ],
    }
    scenario = _restored(with_defaults, folder)
    if _has_new_decisions(scenario):
        scenario = restore(respelt(with_defaults), str(folder / FILE_NAME))
    corrected = _corrected(scenario, stored.format_version)
    return replace(stored, stored_scenario=stored_form(scenario), corrected=corrected), scenario


def _restored(written: Mapping[str, Any], folder: Path) -> Scenario:
    """Read a stored scenario. Respell it only if need be, so that its file can still resume it."""
    with suppress(ScenarioError):
        return restore(written, str(folder / FILE_NAME))
    return restore(respelt(written), str(folder / FILE_NAME))


def _has_new_decisions(scenario: Scenario) -> bool:
    """Return whether a group's `mistakes` reach a game without state, as they never used to."""
    return any(
        not case.games[game].has_state and bet not in case.games[game].named
        for case in scenario.cases
        for game, bet in case.bets
    )


def _has_mapping_like_random(key: str, value: Any) -> bool:
    """Return whether a group's entry is a behaviour with an argument that would now be drawn."""
    is_behaviour = fold(key) == "behaviour" and isinstance(value, dict)
    return is_behaviour and any(map(looks_random, value.values()))


def undrawn_arguments(stored: Manifest) -> dict[str, str]:
    """Return the settings, by path, with which an older run's own file passes mappings as then."""
    if stored.format_version == FORMAT_VERSION:
        return {}
    written = stored.stored_scenario
    return {
        f"players.{name}.behaviour.{SWITCH}": "false"
        for case in (written["scenario"], *(each["differs"] for each in written["cases"]))
        for name, group in (case.get("players") or {}).items()
        if any(_has_mapping_like_random(*entry) for entry in group.items())
    }


def _with_old_defaults(case: Mapping[str, Any]) -> dict[str, Any]:
    """Say outright what each group's `table` and `behaviour` used to mean."""

    def outright(key: str, value: Any) -> Any:
        if _has_mapping_like_random(key, value):
            return value | {SWITCH: "false"}
        if fold(key) != "table" or not isinstance(value, list):
            return value
        names = list(map(fold, value))  # seats used to make no difference to their weights
        return {name: str(names.count(name)) for name in names}

    if not case.get("players"):
        return dict(case)
    groups = {
        name: {key: outright(key, value) for key, value in group.items()}
        for name, group in case["players"].items()
    }
    return {**case, "players": groups}


def _corrected(scenario: Scenario, version: int) -> dict[str, str]:
    corrected = dict.fromkeys(["expected_cents", "expected_rebate_cents"], DERIVED)
    if version == 1:
        corrected |= dict.fromkeys(["found_closed", "players.theo_cents"], NOT_STORED)
    has_jackpots = any(case.jackpots for case in scenario.cases)
    if has_jackpots:
        corrected["meter_cents"] = NOT_STORED
        corrected |= dict.fromkeys(["profit_cents", "tax_cents"], METERS_WERE_PROFIT)
    if has_jackpots or any(group.loss_rebate for case in scenario.cases for group in case.groups):
        corrected |= dict.fromkeys(["lowest_cents", "house_broke"], BANKROLL_WENT_BY_WIN)
    if any(map(shared_by_counters, scenario.cases)):
        corrected["insurance"] = INSURANCE_WAS_LATE  # no column, so the audit still checks them all
    return corrected


def shared_by_counters(case: Case) -> frozenset[str]:
    """Return the tables at which a player who decides by the count may have company."""
    guests, counted = Counter[str](), set[str]()
    for group in case.groups:
        for choice in group.choices:
            guests[choice.pit.name] += UNLIMITED if group.arrivals or case.codes else group.count
            if choice.pit.seats > 1 and any(bet.counts_cards for bet, _ in choice.bets):
                counted.add(choice.pit.name)
    shared = {name for name in counted if guests[name] > 1}
    return frozenset(table for table, pit in case.tables.items() if pit.name in shared)


def old_rules(corrected: Mapping[str, str]) -> list[str]:
    """Return a sentence for each rule that a run's stored figures follow, and today's do not."""
    return [reason for reason in CORRECTED_RULES if reason in corrected.values()]


def refuse_old_rules(manifest: Manifest, folder: Path, verb: str, but: str = "") -> None:
    """Raise ScenarioError if the run followed a rule that has been corrected, `but` for one."""
    if reasons := [reason for reason in old_rules(manifest.corrected) if reason != but]:
        raise ScenarioError(
            f"cannot {verb} {folder}: casino-sim {manifest.version} played it by rules that have "
            f"since been corrected. {' '.join(reasons)} Run it afresh, into another folder: "
            f"{manifest.command}"
        )


def as_first_played(scenario: Scenario, stored: Manifest, folder: Path) -> Scenario:
    """Return the scenario with which to resume a run: the given one, with the run's own defaults.

    A scenario that is not the run's own comes back as it is, and the folder then refuses it.
    """
    manifest, then = migrated(stored, folder)
    if not then:
        return scenario
    refuse_old_rules(manifest, folder, "resume")
    as_read_today = _restored(stored.stored_scenario, folder)
    if _less_permissions(scenario) != _less_permissions(as_read_today):
        return scenario
    # A stored case knows the user's functions only by name.
    pairs = zip(then.cases, scenario.cases, strict=True)
    return replace(scenario, cases=tuple(old.with_codes(new.codes) for old, new in pairs))


def _less_permissions(scenario: Scenario) -> object:
    """Return the stored form without the keys of code that a release or a migration writes in."""
    text, added = json.dumps(stored_form(scenario)), (*PERMISSIONS, SWITCH)
    return json.loads(text, object_hook=lambda d: {k: d[k] for k in d if k not in added})
