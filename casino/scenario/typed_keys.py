"""The types of a scenario as they are at run time. `typed_keys.pyi` has their keys."""

from os import PathLike

ScenarioKeys = TableKeys = GroupKeys = ArrivalSheetKeys = TableSheetKeys = dict
GameSource = str | PathLike[str] | dict
