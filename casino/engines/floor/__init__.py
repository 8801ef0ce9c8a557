"""The event engine: the floor as SimPy processes around one ledger."""
