"""Brings a run of an older format up to date, in memory, as it is opened.

`manifest.py` is the step for the manifest, and `columns.py` the step for the rows. Nothing outside
this package knows what an older format lacked, or by which rules and defaults it was played.
"""
