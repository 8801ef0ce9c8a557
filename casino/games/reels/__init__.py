"""Slot machines with real reels."""
