"""Bridge deals."""
