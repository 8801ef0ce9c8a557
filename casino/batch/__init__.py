"""Cuts a run into shards, and plays them here, on several cores or on a cluster."""
