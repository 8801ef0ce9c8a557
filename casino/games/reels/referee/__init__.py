"""Reads a window as a person would, cell by cell, by the rules in docs/slots.md.

It is a second opinion on the code that spins and counts, so it shares no code or tables with that.
The audit and `--simulate` both use it. It is written so that it can be compiled too.
"""
