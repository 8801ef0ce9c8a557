"""Games with decisions, shared cards or a memory: counted from a rule, and played as data."""
